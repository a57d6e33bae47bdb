//! Showing functions between passes.

use rllc_mir::{Function, print};
use rllc_passes::Pass;
use similar::TextDiff;

/// How to show a function that a pass has changed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Changes {
    /// As a diff, and not as the new text.
    pub as_diff: bool,
    /// Without a line for each pass that changes nothing.
    pub quiet: bool,
}

/// Which functions to show, around which passes.
#[derive(Clone, Debug, Default)]
pub struct Dumps {
    pub before: Vec<String>,
    pub after: Vec<String>,
    pub before_all: bool,
    pub after_all: bool,
    pub changes: Option<Changes>,
    /// If not empty, only these functions are shown.
    pub functions: Vec<String>,
}

impl Dumps {
    /// Calls `run`, adding to `log` what was asked for.
    pub(crate) fn around<E>(
        &self,
        pass: &Pass,
        function: &mut Function,
        log: &mut String,
        run: impl FnOnce(&mut Function, &mut String) -> Result<(), E>,
    ) -> Result<(), E> {
        if !self.functions.is_empty() && !self.functions.contains(&function.name) {
            return run(function, log);
        }
        let is_listed = |names: &[String]| names.iter().any(|name| name == pass.name);
        if self.before_all || is_listed(&self.before) {
            *log += &section("Before", pass, function, &print::body(function));
        }
        let watched = self.changes.map(|changes| (changes, print::body(function)));
        run(function, log)?;
        if self.after_all || is_listed(&self.after) {
            *log += &section("After", pass, function, &print::body(function));
        }
        if let Some((changes, old)) = watched {
            let new = print::body(function);
            if new != old {
                *log += &section(
                    "After",
                    pass,
                    function,
                    &if changes.as_diff { diff(&old, &new) } else { new },
                );
            } else if !changes.quiet {
                *log += &format!(
                    "# *** IR Dump After {} on {} omitted because no change ***\n",
                    pass.name, function.name
                );
            }
        }
        Ok(())
    }
}

fn section(when: &str, pass: &Pass, function: &Function, text: &str) -> String {
    format!("# *** IR Dump {when} {} on {} ***:\n{text}\n", pass.name, function.name)
}

fn diff(old: &str, new: &str) -> String {
    let diff = TextDiff::from_lines(old, new);
    diff.iter_all_changes().map(|change| format!("{}{}", change.tag(), change.value())).collect()
}
