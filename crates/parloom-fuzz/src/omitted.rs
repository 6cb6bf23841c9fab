//! The constructs that a run leaves out.

use std::collections::BTreeSet;

use crate::generate::constructs;

const UNSUPPORTED: &str = include_str!("unsupported.txt");

pub struct Omitted {
    names: BTreeSet<&'static str>,
    /// The options that choose the same again, each after a space.
    pub options: String,
}

impl Omitted {
    /// What parloom lacks, less `with`, and then `without`.
    pub fn new(with: &[String], without: &[String]) -> Self {
        let named = |patterns: &[String], name| patterns.iter().any(|pattern| matches(pattern, name));
        let mut names = constructs();
        names.retain(|name| {
            named(without, name) || !named(with, name) && unsupported().any(|pattern| matches(pattern, name))
        });
        let given = [("with", with), ("without", without)].into_iter().filter(|(_, patterns)| !patterns.is_empty());
        Self {
            names,
            options: given.map(|(option, patterns)| format!(" --{option} '{}'", patterns.join(","))).collect(),
        }
    }

    pub fn contains(&self, construct: &str) -> bool {
        self.names.contains(construct)
    }

    pub fn count(&self) -> usize {
        self.names.len()
    }
}

fn unsupported() -> impl Iterator<Item = &'static str> {
    UNSUPPORTED.lines().filter(|line| !line.starts_with('#')).flat_map(str::split_whitespace)
}

/// A pattern is a construct's name, the group before its dot, or a prefix and `*`.
fn matches(pattern: &str, construct: &str) -> bool {
    match pattern.strip_suffix('*') {
        Some(prefix) => construct.starts_with(prefix),
        None => construct.strip_prefix(pattern).is_some_and(|rest| rest.is_empty() || rest.starts_with('.')),
    }
}

pub fn matches_any_construct(pattern: &str) -> bool {
    constructs().into_iter().any(|construct| matches(pattern, construct))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_unsupported_name_is_a_construct() {
        assert_eq!(unsupported().find(|pattern| !matches_any_construct(pattern)), None);
    }

    #[test]
    fn without_overrides_with() {
        let omitted = Omitted::new(&["*".into()], &["int.add".into(), "view".into(), "int.checked_*".into()]);
        assert!(["int.add", "view.gather", "int.checked_mul"].iter().all(|name| omitted.contains(name)));
        assert!(!["int.and", "view_array.built", "int.checked"].iter().any(|name| omitted.contains(name)));
    }
}
