//! Finds the functions of a test in LLVM IR, by its lines alone.

use std::sync::LazyLock;

use regex_lite::{Captures, Regex};

use super::functions::Site;

/// Whether the test has IR functions, and not in a YAML document.
pub fn is_ir(lines: &[&str]) -> bool {
    !lines.iter().any(|line| line.starts_with("---"))
        && lines.iter().any(|line| defined_name(line).is_some())
}

/// Checks stand after the `define` and the comments that follow it.
pub fn sites(lines: &[&str]) -> Vec<Site> {
    let is_comment = |line: &&&str| line.trim_start().starts_with(';');
    let site = |(index, line): (usize, &&str)| {
        let name = defined_name(line)?;
        let (start, rest) = (index + 1, &lines[index + 1..]);
        let (heading, length) = if ends_function(line) {
            (0, rest.iter().take_while(is_comment).count())
        } else {
            let heading = rest.iter().take_while(|line| is_comment(line) || line.trim().is_empty());
            let end =
                rest.iter().position(|line| ends_function(line) || defined_name(line).is_some());
            (heading.count(), end.unwrap_or(rest.len()))
        };
        let (extent, position) = (start..start + length, start + heading);
        Some(Site { name, extent, position, first_label: true, margin: 2 })
    };
    lines.iter().enumerate().filter_map(site).collect()
}

fn ends_function(line: &str) -> bool {
    let code = line.split(';').next().unwrap_or(line).trim();
    code == "}" || code.starts_with("define") && code.ends_with('}')
}

/// As MIR spells it between its quotes.
fn defined_name(line: &str) -> Option<String> {
    static DEFINITION: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r#"^\s*define\s[^@]*@(?:([-\w.$]+)|"([^"]*)")"#).expect("valid regex")
    });
    static ESCAPES: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"(?:\\[[:xdigit:]]{2})+").expect("valid regex"));
    let found = line.trim_start().starts_with("define").then(|| DEFINITION.captures(line))??;
    let name = found.get(1).or(found.get(2))?.as_str().replace('\'', "''");
    let respell = |escapes: &Captures| {
        let bytes = escapes[0].split('\\').filter_map(|hex| u8::from_str_radix(hex, 16).ok());
        let text = String::from_utf8_lossy(&bytes.collect::<Vec<_>>()).into_owned();
        let spell = |c: char| if c < ' ' { format!("\\x{:02X}", u32::from(c)) } else { c.into() };
        text.chars().map(spell).collect::<String>()
    };
    Some(ESCAPES.replace_all(&name, respell).into_owned())
}
