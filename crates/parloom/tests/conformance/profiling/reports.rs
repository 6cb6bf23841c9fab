//! The summary and the trace.

use serde_json::Value;

use super::{ODD_LABEL, ODD_LABEL_AS_TEXT, is_on_host, run};

/// The cells of the one line that has `word` among them and ends with `label`.
#[track_caller]
fn row<'a>(printed: &'a str, word: &str, label: &str) -> Vec<&'a str> {
    let lines = printed.lines().filter(|line| line.ends_with(&format!(" {label}")) && line.starts_with(' '));
    let cells = |line: &'a str| line.split("  ").map(str::trim).filter(|cell| !cell.is_empty()).collect::<Vec<_>>();
    let found: Vec<_> = lines.filter(|line| line.contains(word)).map(cells).collect();
    assert_eq!(found.len(), 1, "rows of {word} {label} in {printed}");
    found[0].clone()
}

#[test]
fn the_summary_counts_kernels_copies_regions_and_memory() {
    let printed = run("steps", &[("PARLOOM_PROFILE", "1")]);
    for (kind, label, calls, bytes) in [
        ("scan", "prefix", "12", "-"),
        ("reduce", "total", "12", "-"),
        ("for ", "(unnamed)", "1", "-"),
        ("for ", ODD_LABEL_AS_TEXT, "1", "-"),
        ("zero", "work", "12", "9.6 kB"),
        ("upload", "u", "1", "800 B"),
        ("download", "u", "1", "800 B"),
        ("download", "work", "12", "96 B"),
    ] {
        let cells = row(&printed, kind, label);
        assert_eq!((cells[0], cells[4]), (calls, bytes), "{printed}");
        assert!(cells[1].parse::<f64>().is_ok(), "{label} has no device time in {printed}");
    }
    for (label, totals) in [
        ("run", ["1", "24", "896 B", "1.6 kB"]),
        ("   step", ["12", "24", "96 B", "1.6 kB"]),
        ("     check", ["12", "12", "0 B", "1.6 kB"]),
        ("last", ["1", "2", "800 B", "1.6 kB"]),
    ] {
        let cells = row(&printed, "", label);
        assert_eq!([cells[0], cells[3], cells[4], cells[5]], totals, "{printed}");
    }
    assert_eq!(row(&printed, "", "(pinned)")[..3], ["1", "800 B", "0 B"]);
    let hints: Vec<_> = printed.lines().filter(|line| line.starts_with("parloom: hint: ")).collect();
    assert_eq!(hints.len(), 2, "{printed}");
    assert!(hints[0].contains("`work` is allocated on every `step` (12 times"), "{printed}");
    assert!(hints[1].contains("`work` is copied to the host 12 times"), "{printed}");
}

#[test]
fn the_trace_is_json_with_the_labels_as_they_were() {
    let folder = tempfile::tempdir().unwrap();
    let printed = run("steps", &[("PARLOOM_TRACE", folder.path().join("%p.json").to_str().unwrap())]);
    assert!(!printed.contains("parloom: profile"), "{printed}");
    let file = std::fs::read_dir(&folder).unwrap().next().unwrap().unwrap();
    let events: Vec<Value> = serde_json::from_slice(&std::fs::read(file.path()).unwrap()).unwrap();
    assert_eq!(file.file_name().to_str().unwrap(), format!("{}.json", events[0]["pid"]));
    let count = |kind: &str, name: &str| events.iter().filter(|one| one["cat"] == kind && one["name"] == name).count();
    // On a GPU there is the host's call, and the kernel on its queue's track.
    let tracks = if is_on_host() { 1 } else { 2 };
    assert_eq!([count("scan", "prefix"), count("for", ODD_LABEL)], [12 * tracks, tracks]);
    assert_eq!([count("region", "step"), count("region", ODD_LABEL), count("region", "never closed")], [12, 1, 1]);
    let live = events.iter().filter(|one| one["ph"] == "C").map(|one| one["args"]["bytes"].as_u64().unwrap());
    assert_eq!(live.max(), Some(1600));
}

#[test]
fn a_trace_that_another_process_is_writing_is_left_alone() {
    let folder = tempfile::tempdir().unwrap();
    let (path, old) = (folder.path().join("trace.json"), "x".repeat(1 << 20));
    std::fs::write(&path, &old).unwrap();
    let (other, setting) = (std::fs::File::open(&path).unwrap(), [("PARLOOM_TRACE", path.to_str().unwrap())]);
    other.lock().unwrap();
    assert!(run("steps", &setting).contains("another process is writing the trace"));
    assert!(std::fs::read_to_string(&path).unwrap() == old);
    other.unlock().unwrap();
    run("steps", &setting);
    let parse =
        |file: std::fs::DirEntry| serde_json::from_slice::<Value>(&std::fs::read(file.path()).unwrap()).unwrap();
    assert_eq!(std::fs::read_dir(&folder).unwrap().map(|file| parse(file.unwrap())).filter(Value::is_array).count(), 2);
}

#[test]
fn recordings_and_fusion_do_the_same_when_profiled() {
    let [plain, profiled] = ["0", "summary"].map(|setting| run("held", &[("PARLOOM_PROFILE", setting)]));
    let counts = |printed: &str| printed.split_once("Counts").unwrap().1.lines().next().unwrap().to_owned();
    assert_eq!(counts(&plain), counts(&profiled));
    assert!(!plain.contains("parloom: profile"), "{plain}");
    assert_eq!(["kick", "part"].map(|label| row(&profiled, "for ", label)[0]), ["20", "80"]);
    assert_ne!(row(&profiled, "for ", "pending")[1], "-");
    if !is_on_host() {
        assert_eq!((row(&profiled, "fused", "part")[0], row(&profiled, "for ", "part")[1]), ("20", "-"));
    }
    if !counts(&plain).contains("graphs: 0") {
        assert_eq!(row(&profiled, "recorded", "kick + drift")[0], "20");
    }
}

#[test]
fn threads_have_their_own_regions_and_finishing_reports_once() {
    let printed = run("threads", &[("PARLOOM_PROFILE", "summary")]);
    let worker = row(&printed, "", "worker");
    assert_eq!([row(&printed, "for ", "shared")[0], worker[0], worker[3]], ["100"; 3]);
}
