//! Files of measurements, read, compared and shown.

use std::fs;

use super::{assert_holds, assert_refused, command};
use crate::Outcome;
use crate::results::{self, Limits, Row};

const OURS: &str = "kernel,variant,device,problem_size,reps,time_us,check,format
Stream_ADD,Parloom,cuda:0,1000000,10,1.5,passed,1
Stream_ADD,Parloom,cuda:0,1000000,10,3.5,passed,1
Stream_DOT,Parloom,cuda:0,1000000,10,1250.5,passed,1
";

fn compare(first: impl AsRef<[u8]>, second: &str) -> Outcome<String> {
    let folder = tempfile::tempdir()?;
    fs::write(folder.path().join("a"), first)?;
    fs::write(folder.path().join("b"), second)?;
    let text = command("compare {}/a {}/b", folder.path())?;
    Ok(text.split_whitespace().collect::<Vec<_>>().join(" "))
}

#[test]
fn two_runs_are_paired_like_with_like() -> Outcome {
    let second = OURS.replace("3.5", "8.5").replace("1250.5,passed", "1.0,FAILED");
    let text = compare(OURS, &(second + "Stream_ADD,Parloom,cuda:1,1000000,10,0.1,passed,1"))?;
    assert_holds(&text, "Stream_ADD 1000000 2.500 5.000 2.00x Parloom cuda:0");
    assert_holds(&text, "FAILED its checksum geometric mean: 2.00x over 1 rows");
    assert_refused(compare(OURS, &OURS.replace("1000000", "5")), "no kernel at the same size");
    Ok(())
}

#[test]
fn a_kernel_that_did_not_run_can_be_excluded() -> Outcome {
    let folder = tempfile::tempdir()?;
    fs::write(folder.path().join("a"), OURS)?;
    assert_holds(&command("compare {}/a {}/a -ek DOT EMPTY", folder.path())?, "1.00x over 1 rows");
    assert_refused(command("compare {}/a {}/a -ek DOTT", folder.path()), "the nearest are Stream_DOT");
    Ok(())
}

#[test]
fn each_file_has_a_report_of_its_own_whose_mean_is_of_real_work() -> Outcome {
    let folder = tempfile::tempdir()?;
    let more = "Stream_ADD,Base_Seq,serial,1000000,10,10,passed,1
Basic_EMPTY,Base_Seq,serial,1000000,10,0.001,passed,1
Basic_EMPTY,Parloom,cuda:0,1000000,10,4,passed,1";
    for (results, page) in [("results.previous.csv", "report.previous.html"), ("monday.csv", "report.monday.html")] {
        fs::write(folder.path().join(results), format!("{OURS}{more}"))?;
        command(&format!("report {{}}/{results}"), folder.path())?;
        assert_holds(&fs::read_to_string(folder.path().join(page))?, "Parloom cuda:0</a><td>3<td>0<td>0<td>4.00×");
    }
    assert!(!folder.path().join("report.html").exists());
    Ok(())
}

#[test]
fn a_peer_counts_with_its_fastest_correct_tuning() -> Outcome {
    let rajaperf = "Kernels run without MPI
Kernel       , Variant   , Tuning    , Problem size , Checksum , Mean time per rep (sec.) , Mean flops (gigaFLOP per sec.)
Stream_ADD   , Base_CUDA , block_256 ,      1000000 , PASSED   ,              1.00000e-05 ,    100.000
Stream_ADD   , RAJA_CUDA , block_256 ,      1000000 , PASSED   ,              7.50000e-06 ,    133.333
Stream_ADD   , RAJA_CUDA , block_128 ,      1000000 , FAILED   ,              1.00000e-06 ,    1000.00
Stream_ADD   , RAJA_CUDA , block_64  ,      1000000 , PASSED   ,                  0.00000 ,        inf
";
    let text = compare(OURS, rajaperf)?;
    assert_holds(&text, "2.500 7.500 3.00x RAJA_CUDA block_256");
    assert_holds(&text, "not in the second file at this size: Stream_DOT");

    let best =
        "kernel,problem_size,base_cuda_us,raja_cuda_us\nStream_ADD,1000000,10,\nStream_DOT,1000000,2000,1250.5\n";
    assert_holds(&compare(OURS, best)?, "1.00x RAJA_CUDA geometric mean: 2.00x over 2 rows");
    Ok(())
}

#[test]
fn a_spreadsheets_copy_reads_the_same() -> Outcome {
    let expected = compare(OURS, OURS)?;
    for saved in [
        format!("\u{feff}{}", OURS.replace('\n', "\r\n")),
        OURS.replace(',', ";").replace('.', ","),
        OURS.replace(',', "\t"),
        OURS.replace("1000000", "1000000.00"),
        format!("Monday's run,,\n\n{OURS},,,,\n"),
        OURS.replace("kernel", "Kernel").replace("1250.5", "\"1.2505E+03\"").replace('\n', ",,\n"),
    ] {
        assert_eq!(compare(&saved, OURS)?, expected, "{saved}");
    }
    Ok(())
}

#[test]
fn a_doubtful_file_is_refused_with_the_cause() {
    for (saved, cause) in [
        (OURS.replace("1250.5", "\"1,250\""), "line 4: `time_us` is `1,250`"),
        (OURS.replace(',', ";").replace("1250.5", "1,250"), "line 4: `time_us` is `1,250`"),
        (OURS.replace("1250.5", "1,250"), "line 4: the header has 8 cells and this line has 9"),
        (OURS.replace("1000000", "1.00E+06"), "line 2: `problem_size` is `1.00E+06`"),
        (OURS.replace("3.5", "0.00"), "too few digits"),
        (OURS.replace("passed,1", "passed,2"), "reads format 1"),
        (OURS.replace("device", "where"), "no column `device`"),
        (OURS.replace("reps", "time_us"), "two columns"),
        (OURS[..OURS.len() - 12].into(), "line 4: the header has 8 cells"),
        (OURS.lines().take(1).collect(), "no measurements"),
        ("Mean Runtime Report (sec.) , \nVariant , Base_Seq\n".into(), "kernel-run-data.csv"),
    ] {
        assert_refused(compare(saved, OURS), cause);
    }
    assert_refused(compare([0xff, 0xfe, b'k', 0], OURS), "save it as CSV UTF-8");
}

#[test]
fn labels_stay_text() -> Outcome {
    let (folder, label) = (tempfile::tempdir()?, "=1+1,\"<b>&");
    let [kernel, variant, device, model] = [label; 4].map(String::from);
    let limits = Some(Limits { gb_per_second: 10.0, gflops: 20.0 });
    let row = Row { kernel, variant, device, model, time_us: 0.5, bytes: 8, flops: 2, limits, ..Row::default() };
    let mut writer = results::Writer::create(folder.path())?;
    writer.append(&row)?;
    // The writer is still open, as when a run is killed.
    assert_eq!(results::read(writer.path())?, [row]);
    assert_eq!(fs::read_to_string(writer.path())?.matches("\"'=1+1").count(), 4);

    command("report {}/results.csv", folder.path())?;
    let page = fs::read_to_string(folder.path().join("report.html"))?;
    assert_holds(&page, "<title>=1+1,&quot;&lt;b&gt;&amp;");
    assert!(!page.contains("\"<b>"), "{page}");
    Ok(())
}
