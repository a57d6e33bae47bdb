//! Results as text, and in lit's JSON and xUnit formats. No output of a test can break a report.

use std::collections::BTreeMap;
use std::io;
use std::time::Duration;

use quick_xml::Writer;
use quick_xml::events::{BytesDecl, BytesText, Event};
use serde_json::json;

use crate::{Outcome, Test, Verdict};

pub type Results<'a> = [(&'a Test, Outcome)];

impl Verdict {
    /// lit's name for the verdict.
    pub fn code(self) -> &'static str {
        self.names().0
    }

    fn names(self) -> (&'static str, &'static str) {
        match self {
            Self::Excluded => ("EXCLUDED", "Excluded"),
            Self::FlakyPass => ("FLAKYPASS", "Passed With Retry"),
            Self::Unsupported => ("UNSUPPORTED", "Unsupported"),
            Self::Pass => ("PASS", "Passed"),
            Self::ExpectedFailure => ("XFAIL", "Expectedly Failed"),
            Self::SharedFailure => ("XFAIL", "Failed With The Reference llc Too"),
            Self::Unresolved => ("UNRESOLVED", "Unresolved"),
            Self::Timeout => ("TIMEOUT", "Timed Out"),
            Self::Fail => ("FAIL", "Failed"),
            Self::UnexpectedPass => ("XPASS", "Unexpectedly Passed"),
            Self::Skipped => ("SKIPPED", "Skipped"),
        }
    }
}

/// The names of the tests that failed or have a verdict that is `shown`, and then the number of
/// tests with each verdict. Without `elapsed`, only failures are counted.
pub fn summary(results: &Results, shown: &[Verdict], elapsed: Option<Duration>) -> String {
    let mut by_verdict: BTreeMap<Verdict, Vec<&Test>> = BTreeMap::new();
    for (test, outcome) in results {
        by_verdict.entry(outcome.verdict).or_default().push(test);
    }
    let mut text = String::new();
    for (verdict, tests) in &by_verdict {
        if verdict.is_failure() || shown.contains(verdict) {
            text += &format!("\n{} Tests ({}):\n", verdict.names().1, tests.len());
            text.extend(tests.iter().map(|test| format!("  {}\n", test.name())));
        }
    }
    match elapsed {
        Some(time) => text += &format!("\nTotal: {} in {}s\n", results.len(), seconds(time)),
        None => by_verdict.retain(|verdict, _| verdict.is_failure()),
    }
    for (verdict, tests) in &by_verdict {
        text += &format!("  {}: {}\n", verdict.names().1, tests.len());
    }
    text + &elapsed.map(|_| work_of_installed_llc(results)).unwrap_or_default()
}

/// A pass says nothing of rllc where the installed llc has done the work.
fn work_of_installed_llc(results: &Results) -> String {
    let ran = || results.iter().map(|(_, outcome)| outcome).filter(|at| !did_not_run(at.verdict));
    let [installed, own]: [usize; 2] =
        [ran().map(|at| at.routes.installed).sum(), ran().map(|at| at.routes.rllc).sum()];
    let is_llc_alone = |at: &&Outcome| at.routes.installed > 0 && at.routes.rllc == 0;
    let passed = ran().filter(is_llc_alone).filter(|at| at.verdict == Verdict::Pass).count();
    match installed {
        0 => String::new(),
        _ => format!(
            "\n{installed} of {} llc commands use no GlobalISel pass, and went to the installed \
             llc.\n{passed} of the tests that passed have no other.\n",
            installed + own
        ),
    }
}

/// The tests that took longest, with their times.
pub fn slowest(results: &Results) -> String {
    const LISTED: usize = 20;
    let mut timed: Vec<_> =
        results.iter().filter(|(_, outcome)| !did_not_run(outcome.verdict)).collect();
    timed.sort_by_key(|(_, outcome)| std::cmp::Reverse(outcome.elapsed));
    let row = |(test, outcome): &&(&Test, Outcome)| {
        format!("  {}s: {}\n", seconds(outcome.elapsed), test.name())
    };
    format!("\nSlowest Tests:\n{}", timed.iter().take(LISTED).map(row).collect::<String>())
}

pub fn json(results: &Results, elapsed: Duration) -> String {
    let entry = |(test, outcome): &(&Test, Outcome)| {
        json!({
            "name": test.name(),
            "code": outcome.verdict.code(),
            "output": outcome.output,
            "elapsed": outcome.elapsed.as_secs_f64(),
        })
    };
    let tests: Vec<_> = results.iter().map(entry).collect();
    // The version is that of the lit whose format this is.
    let report =
        json!({ "__version__": [22, 1, 0], "elapsed": elapsed.as_secs_f64(), "tests": tests });
    format!("{report:#}\n")
}

pub fn xunit(results: &Results, elapsed: Duration) -> io::Result<Vec<u8>> {
    let mut writer = Writer::new_with_indent(Vec::new(), b' ', 2);
    writer.write_event(Event::Decl(BytesDecl::new("1.0", Some("UTF-8"), None)))?;
    let root = writer.create_element("testsuites").with_attribute(("time", &*seconds(elapsed)));
    root.write_inner_content(|writer| {
        results
            .chunk_by(|(a, _), (b, _)| a.suite.name == b.suite.name)
            .try_for_each(|suite| write_suite(writer, suite))
    })?;
    writer.get_mut().push(b'\n');
    Ok(writer.into_inner())
}

fn write_suite(writer: &mut Writer<Vec<u8>>, results: &Results) -> io::Result<()> {
    let count = |counts: fn(Verdict) -> bool| {
        results.iter().filter(|(_, outcome)| counts(outcome.verdict)).count().to_string()
    };
    let element = writer.create_element("testsuite").with_attributes([
        ("name", &*xml_characters(&results[0].0.suite.name)),
        ("tests", &*count(|_| true)),
        ("failures", &*count(Verdict::is_failure)),
        ("skipped", &*count(did_not_run)),
        ("time", &*seconds(results.iter().map(|(_, outcome)| outcome.elapsed).sum())),
    ]);
    element.write_inner_content(|writer| {
        results.iter().try_for_each(|(test, outcome)| write_case(writer, test, outcome))
    })?;
    Ok(())
}

fn write_case(writer: &mut Writer<Vec<u8>>, test: &Test, outcome: &Outcome) -> io::Result<()> {
    let path = test.path_in_suite().to_string_lossy();
    let (folder, name) = path.rsplit_once('/').unwrap_or((&test.suite.name, &path));
    // Readers of xUnit split a class name at its dots.
    let class = format!("{}.{}", test.suite.name.replace('.', "-"), folder.replace('.', "_"));
    let element = writer.create_element("testcase").with_attributes([
        ("classname", &*xml_characters(&class)),
        ("name", &*xml_characters(name)),
        ("time", &*seconds(outcome.elapsed)),
    ]);
    let output = xml_characters(&outcome.output);
    if outcome.verdict.is_failure() {
        element.write_inner_content(|writer| {
            writer.create_element("failure").write_text_content(BytesText::new(&output)).map(drop)
        })?;
    } else if did_not_run(outcome.verdict) {
        element.write_inner_content(|writer| {
            let skipped = writer.create_element("skipped");
            skipped.with_attribute(("message", output.trim_end())).write_empty().map(drop)
        })?;
    } else {
        element.write_empty()?;
    }
    Ok(())
}

fn did_not_run(verdict: Verdict) -> bool {
    matches!(verdict, Verdict::Excluded | Verdict::Unsupported | Verdict::Skipped)
}

fn seconds(duration: Duration) -> String {
    format!("{:.2}", duration.as_secs_f64())
}

/// Replaces the characters that XML cannot hold, even escaped.
fn xml_characters(text: &str) -> String {
    let is_forbidden = |c| !matches!(c, '\t' | '\n' | '\r' | ' '..='\u{fffd}' | '\u{10000}'..);
    text.replace(is_forbidden, "\u{fffd}")
}
