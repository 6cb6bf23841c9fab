//! Choosing kernels by name.

use clap::Args;

use crate::{Outcome, suite};

#[derive(Args)]
pub struct Selection {
    /// Only these kernels or groups, as in Stream_TRIAD, TRIAD or Stream
    #[arg(short, long, value_name = "NAME", num_args = 1.., value_delimiter = ',')]
    kernels: Vec<String>,
    /// All but these kernels or groups (-ek)
    #[arg(long, value_name = "NAME", num_args = 1.., value_delimiter = ',')]
    exclude_kernels: Vec<String>,
}

/// The full name, and the group and the short name.
fn spellings(kernel: &str) -> impl Iterator<Item = &str> {
    kernel.splitn(2, '_').chain([kernel])
}

fn names(word: &str, kernel: &str) -> bool {
    spellings(kernel).any(|spelling| spelling.eq_ignore_ascii_case(word))
}

fn nearest(word: &str, known: &[&str]) -> String {
    let likeness = |name: &str| strsim::normalized_damerau_levenshtein(&word.to_lowercase(), &name.to_lowercase());
    let mut ranked: Vec<(f64, &str)> = Vec::new();
    for kernel in known {
        let (group, short) = kernel.split_once('_').unwrap_or((kernel, kernel));
        ranked.extend([(likeness(kernel).max(likeness(short)), *kernel), (likeness(group), group)]);
    }
    ranked.sort_by(|a, b| b.0.total_cmp(&a.0).then(a.1.cmp(b.1)));
    ranked.dedup();
    ranked.iter().take(3).map(|(_, name)| *name).collect::<Vec<_>>().join(", ")
}

impl Selection {
    /// Keeps the items of the chosen kernels. A word that names none of them is an error, unless it excludes a kernel of
    /// the suite that is absent anyway.
    pub fn retain<T>(&self, items: &mut Vec<T>, kernel: impl Fn(&T) -> &str) -> Outcome {
        let known: Vec<&str> = items.iter().map(&kernel).collect();
        let is_foreign = |word: &&String| !suite::all().any(|entry| names(word, entry.name));
        for word in self.kernels.iter().chain(self.exclude_kernels.iter().filter(is_foreign)) {
            if !known.iter().any(|kernel| names(word, kernel)) {
                Err(format!("no kernel or group is called `{word}`; the nearest are {}", nearest(word, &known)))?;
            }
        }
        items.retain(|item| {
            let among = |words: &[String]| words.iter().any(|word| names(word, kernel(item)));
            (self.kernels.is_empty() || among(&self.kernels)) && !among(&self.exclude_kernels)
        });
        if items.is_empty() {
            Err("--exclude-kernels leaves no kernel; exclude fewer")?;
        }
        Ok(())
    }
}
