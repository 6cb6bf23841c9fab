//! The checksums that RAJAPerf 2025.12 printed for its `Base_Seq` variant.

use super::entry::Entry;

const TABLE: &str = include_str!("../../data/rajaperf-checksums.csv");

/// One run of RAJAPerf's.
#[derive(Clone, Copy, Debug)]
pub struct Reference {
    /// The size that was asked for.
    pub size: usize,
    pub reps: usize,
    #[cfg(test)]
    pub problem_size: usize,
    #[cfg(test)]
    pub tolerance: f64,
    pub checksum: f64,
}

/// The runs of one kernel: a small one, and then one at the default size.
pub fn references(entry: &Entry) -> impl Iterator<Item = Reference> {
    TABLE.lines().filter_map(|line| line.strip_prefix(entry.name)?.strip_prefix(',')).map(|line| {
        let number = |cell| if cell == "default" { Ok(entry.default_size as f64) } else { str::parse(cell) };
        let cells: Vec<f64> = line.split(',').map(|cell| number(cell).expect("the table holds numbers")).collect();
        Reference {
            size: cells[0] as usize,
            reps: cells[1] as usize,
            #[cfg(test)]
            problem_size: cells[2] as usize,
            #[cfg(test)]
            tolerance: cells[3],
            checksum: cells[4],
        }
    })
}
