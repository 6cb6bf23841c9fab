//! The constructs that a run leaves out.

use std::collections::BTreeSet;

use crate::generate::constructs;

pub struct Omitted {
    names: BTreeSet<&'static str>,
    /// The option that chooses the same again, after a space.
    pub options: String,
}

impl Omitted {
    pub fn new(patterns: &[String]) -> Self {
        let mut names = constructs();
        names.retain(|name| patterns.iter().any(|pattern| matches(pattern, name)));
        let options = if patterns.is_empty() { String::new() } else { format!(" --without '{}'", patterns.join(",")) };
        Self { names, options }
    }

    pub fn contains(&self, construct: &str) -> bool {
        self.names.contains(construct)
    }

    pub fn count(&self) -> usize {
        self.names.len()
    }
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
    fn a_pattern_is_a_name_a_group_or_a_prefix() {
        let omitted = Omitted::new(&["int.add".into(), "view".into(), "int.checked_*".into()]);
        assert!(["int.add", "view.gather", "int.checked_mul"].iter().all(|name| omitted.contains(name)));
        assert!(!["int.and", "view_array.built", "int.checked"].iter().any(|name| omitted.contains(name)));
    }
}
