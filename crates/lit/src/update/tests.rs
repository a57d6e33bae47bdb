//! Generated checks pass on the output that they came from, and are stable.

use proptest::collection::vec;
use proptest::prelude::*;
use rllc_filecheck::Verdict;

use super::*;

/// A line of a body, rich in what FileCheck and the runner take for syntax.
const LINE: &str = concat!(
    r"((dead )?%1?[0-2](:_\(s8\))?(, %[0-2])? = (nuw )?(G_ADD|COPY|ZIP1)|RET)",
    r#"( |%1?[0-2]|[\[\]{}]{1,3}|[$@#:.*\\"é]|RUN:|CHECK-NOT:|END\.){0,8}"#,
    "|",
);

fn function() -> impl Strategy<Value = String> {
    vec(vec(LINE, 0..4), 1..3).prop_map(|blocks| {
        let mut body = String::new();
        for (number, lines) in blocks.iter().enumerate() {
            body += &format!("  bb.{number}:\n");
            body.extend(lines.iter().map(|line| format!("    {line}\n")));
        }
        format!("---\nname: f\nbody: |\n{body}...\n")
    })
}

/// `test` with checks for RUN lines of the given prefixes and output, and the warnings.
fn update(test: &str, runs: &[(&[&str], &str)]) -> (String, Vec<String>) {
    let runs = runs.iter().zip(1..).map(|(&(prefixes, output), line)| RunOutput {
        line,
        prefixes: prefixes.iter().map(|&prefix| prefix.to_owned()).collect(),
        functions: functions::printed_functions(output, &[]),
    });
    let (note, mut warnings) = (Note::find(test).unwrap(), Vec::new());
    let runs: Vec<_> = runs.collect();
    (rewrite::rewrite(test, &runs, &Style::default(), &note, &mut warnings).unwrap(), warnings)
}

#[test]
fn no_run_line_sees_two_blocks() {
    let text = "---\nname: f\nbody: |\n  bb.0:\n    RET\n...\n";
    let runs: [(&[&str], _); 3] = [(&["A", "B"], text), (&["A", "C"], text), (&["B"], text)];
    let (updated, warnings) = update(text, &runs);
    for (prefixes, _) in runs {
        let has_block = |prefix: &&&str| updated.contains(&format!("{prefix}-LABEL"));
        assert_eq!(prefixes.iter().filter(has_block).count(), 1, "{updated}");
    }
    assert!(!warnings.iter().any(|warning| warning.contains("conflicts")), "{warnings:?}");
}

proptest! {
    #[test]
    fn checks_pass_on_their_output(test in function(), output in function()) {
        // The input's own lines are no checks, and must not look like any.
        let test = test.replace("CHECK", "").replace("RUN", "");
        let (updated, warnings) = update(&test, &[(&["CHECK"], &output)]);
        prop_assert!(warnings.is_empty() && !updated.contains("RUN:"));
        let report = rllc_filecheck::check(&updated, output.as_str(), &Default::default());
        prop_assert_eq!(report.verdict, Verdict::Passed, "{}\n{}", updated, report);
        prop_assert_eq!(&update(&updated, &[(&["CHECK"], &output)]).0, &updated);
    }
}
