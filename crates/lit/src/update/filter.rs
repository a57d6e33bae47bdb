//! Chooses the lines of a function that get checks.

use regex_lite::Regex;

/// `--filter` or `--filter-out`.
#[derive(Clone, Debug)]
pub struct Filter {
    pub regex: Regex,
    /// Whether the lines that match are the ones to check.
    pub keeps: bool,
}

impl PartialEq for Filter {
    fn eq(&self, other: &Self) -> bool {
        (self.regex.as_str(), self.keeps) == (other.regex.as_str(), other.keeps)
    }
}

/// The first filter that matches decides. If none does, the line is kept unless there is a
/// `--filter`.
pub fn keeps(filters: &[Filter], line: &str) -> bool {
    match filters.iter().find(|filter| filter.regex.is_match(line)) {
        Some(filter) => filter.keeps,
        None => !filters.iter().any(|filter| filter.keeps),
    }
}
