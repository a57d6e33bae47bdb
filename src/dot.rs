//! `dot-machine-cfg`: a function's control flow as a Graphviz file.

use std::fmt::Write;

use rllc_mir::{Function, print};

use crate::Error;

pub const PASS_NAME: &str = "dot-machine-cfg";

#[derive(Clone, Debug, Default)]
pub struct Drawing {
    /// The file of a function `f` is `PREFIX.f.dot`.
    pub prefix: String,
    /// Only the functions whose names contain this are drawn.
    pub name_part: String,
    /// Whether blocks show their names alone.
    pub omits_code: bool,
}

impl Drawing {
    pub(crate) fn draw(&self, function: &Function, log: &mut String) -> Result<(), Error> {
        if !function.name.contains(&self.name_part) {
            return Ok(());
        }
        // A function's name must not lead to another folder.
        let name = function.name.replace('/', "%2F").replace('\0', "%00");
        let path = format!("{}.{name}.dot", self.prefix);
        *log +=
            &format!("Writing Machine CFG for function {}\nWriting '{path}'...\n", function.name);
        rllc_cli::write_atomically(path.as_ref(), self.graph(function).as_bytes())
            .map_err(|error| Error::Usage(format!("cannot write '{path}': {error}")))
    }

    fn graph(&self, function: &Function) -> String {
        let title = escaped(&format!("Machine CFG for '{}' function", function.name), "\"\\");
        let mut graph = format!("digraph \"{title}\" {{\n\tlabel=\"{title}\";\n\n");
        for &block in function.blocks() {
            let text = print::block_with_code(function, block);
            let line = |line: &str| escaped(line.strip_prefix("  ").unwrap_or(line), "\"\\{}<>|");
            let mut lines = text.lines().filter(|line| !line.trim().is_empty()).map(line);
            let label = lines.next().unwrap_or_default();
            let label = match self.omits_code {
                true => label.trim_end_matches(':').to_owned(),
                false => {
                    format!("{label}\\l|{}", lines.map(|line| line + "\\l").collect::<String>())
                }
            };
            let node = block.as_u32();
            _ = writeln!(graph, "\tNode{node} [shape=record,label=\"{{{label}}}\"];");
            for successor in function.successors(block) {
                _ = writeln!(graph, "\tNode{node} -> Node{};", successor.block.as_u32());
            }
        }
        graph + "}\n"
    }
}

/// Graphviz also reads HTML's entities in a label.
fn escaped(text: &str, special: &str) -> String {
    let spell = |letter: char| match letter {
        '&' => "&amp;".to_owned(),
        _ if letter.is_control() => " ".to_owned(),
        _ if special.contains(letter) => format!("\\{letter}"),
        _ => letter.to_string(),
    };
    text.chars().map(spell).collect()
}
