//! The effect of rules, as a table and as JSON.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::fmt;
use std::path::Path;

use serde_json::{Value, json};

use super::{Comparison, Measure, Size};

/// How many rules, and how many functions in each direction, the table lists.
const LISTED: usize = 10;

/// A figure by default, and with the changed rules.
type Pair = [u64; 2];

/// A file or a function.
struct Row {
    file: String,
    function: Option<String>,
    sizes: [Size; 2],
}

pub struct Report {
    /// The rules whose counts differ most come first.
    rules: Vec<((&'static str, String), Pair)>,
    files: Vec<Row>,
    /// Those that have changed, from the one that grew most.
    functions: Vec<Row>,
    has_bytes: bool,
}

fn difference([old, new]: Pair) -> i64 {
    new as i64 - old as i64
}

fn total(sizes: impl Iterator<Item = Size>) -> Size {
    sizes.fold(Size::default(), |sum, size| Size {
        instructions: sum.instructions + size.instructions,
        bytes: sum.bytes + size.bytes,
    })
}

fn percent(ratio: f64) -> String {
    format!("{:+.3}%", 100.0 * (ratio - 1.0))
}

impl Row {
    fn instructions(&self) -> Pair {
        self.sizes.map(|size| size.instructions)
    }

    fn bytes(&self) -> Pair {
        self.sizes.map(|size| size.bytes)
    }

    fn growth(&self) -> (i64, i64) {
        (difference(self.bytes()), difference(self.instructions()))
    }
}

impl Report {
    pub(super) fn new(comparisons: &[Comparison], has_bytes: bool) -> Report {
        let (mut rules, mut files, mut functions) = (BTreeMap::<_, Pair>::new(), vec![], vec![]);
        for Comparison { path, sides, .. } in comparisons {
            let file = || path.display().to_string();
            for (side, measure) in sides.iter().enumerate() {
                for (rule, count) in &measure.firings {
                    rules.entry(rule.clone()).or_default()[side] += count;
                }
            }
            let sizes = sides.each_ref().map(|side| total(side.functions.values().copied()));
            files.push(Row { file: file(), function: None, sizes });
            for name in sides[0].functions.keys() {
                let size = |side: &Measure| side.functions.get(name).copied().unwrap_or_default();
                let row = Row {
                    file: file(),
                    function: Some(name.clone()),
                    sizes: sides.each_ref().map(size),
                };
                functions.extend((row.growth() != (0, 0)).then_some(row));
            }
        }
        let mut rules: Vec<_> = rules.into_iter().collect();
        // A rule that fires on one side alone is the cause; the others' counts are its effects.
        rules.sort_by_key(|(_, counts)| (!counts.contains(&0), Reverse(difference(*counts).abs())));
        functions.sort_by_key(|row| Reverse(row.growth()));
        Report { rules, files, functions, has_bytes }
    }

    /// Of the ratios of the files that have code.
    fn geometric_mean(&self, figure: fn(&Row) -> Pair) -> f64 {
        let pairs = self.files.iter().map(figure).filter(|pair| !pair.contains(&0));
        let logarithms: Vec<f64> = pairs.map(|[old, new]| (new as f64 / old as f64).ln()).collect();
        (logarithms.iter().sum::<f64>() / logarithms.len().max(1) as f64).exp()
    }

    pub fn json(&self, failed: &[(&Path, String)]) -> String {
        let pair = |[default, changed]: Pair| json!({ "default": default, "changed": changed });
        let row = |row: &Row| {
            let bytes = self.has_bytes.then(|| pair(row.bytes()));
            let mut entry = json!({ "file": row.file, "instructions": pair(row.instructions()), "bytes": bytes });
            row.function.iter().for_each(|name| entry["function"] = name.as_str().into());
            entry
        };
        let rule = |((pass, rule), counts): &((&str, String), Pair)| json!({ "pass": pass, "rule": rule, "fired": pair(*counts) });
        let failure = |(path, error): &(&Path, String)| json!({ "file": path.display().to_string(), "error": error });
        let report = json!({
            "rules": self.rules.iter().map(rule).collect::<Value>(),
            "files": self.files.iter().map(row).collect::<Value>(),
            "geometric_mean": {
                "instructions": self.geometric_mean(Row::instructions),
                "bytes": self.has_bytes.then(|| self.geometric_mean(Row::bytes)),
            },
            "functions": self.functions.iter().map(row).collect::<Value>(),
            "failed": failed.iter().map(failure).collect::<Value>(),
        });
        format!("{report:#}\n")
    }

    /// One line: a cell for the instructions, one for the bytes if they are known, and a name.
    fn line(&self, out: &mut fmt::Formatter<'_>, cells: [String; 2], name: &str) -> fmt::Result {
        let shown = &cells[..1 + usize::from(self.has_bytes)];
        shown.iter().try_for_each(|cell| write!(out, "{cell:>30}"))?;
        writeln!(out, "  {}", name.replace(char::is_control, "?"))
    }

    fn table<'a>(
        &self,
        out: &mut fmt::Formatter<'_>,
        title: &str,
        rows: impl Iterator<Item = &'a Row>,
    ) -> fmt::Result {
        let mut rows = rows.peekable();
        if rows.peek().is_some() {
            writeln!(out)?;
            self.line(out, ["instructions", "bytes"].map(String::from), title)?;
        }
        rows.try_for_each(|row| {
            let cell = |[old, new]: Pair| match old == new || old == 0 {
                true => format!("{old} -> {new} {:>9}", ""),
                false => format!("{old} -> {new} {:>9}", percent(new as f64 / old as f64)),
            };
            let name = row.function.as_ref().map(|name| format!("{name} in {}", row.file));
            self.line(
                out,
                [row.instructions(), row.bytes()].map(cell),
                name.as_ref().unwrap_or(&row.file),
            )
        })
    }
}

impl fmt::Display for Report {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let changed: Vec<_> = self.rules.iter().filter(|(_, [old, new])| old != new).collect();
        writeln!(out, "{:>10}{:>10}  rewrites", "default", "changed")?;
        for ((pass, rule), [old, new]) in changed.iter().take(LISTED) {
            writeln!(out, "{old:10}{new:10}  {rule} in {pass}")?;
        }
        match changed.len() {
            0 => writeln!(out, "{:22}every rule fires as often as before", "")?,
            count if count > LISTED => writeln!(out, "{:22}and {} more rules", "", count - LISTED)?,
            _ => {}
        }
        let sizes = [0, 1].map(|side| total(self.files.iter().map(|row| row.sizes[side])));
        let sum = Row { file: "total".to_owned(), function: None, sizes };
        self.table(out, "file", self.files.iter().chain([&sum]))?;
        let means =
            [Row::instructions, Row::bytes].map(|figure| percent(self.geometric_mean(figure)));
        self.line(out, means, "geometric mean")?;
        let grown = self.functions.iter().filter(|row| row.growth() > (0, 0));
        self.table(out, "grew most", grown.take(LISTED))?;
        let shrunk = self.functions.iter().rev().filter(|row| row.growth() < (0, 0));
        self.table(out, "shrank most", shrunk.take(LISTED))
    }
}
