//! The document that holds the IR module.
//!
//! An embedded module is copied. It changes only to state the triple, data layout and attributes
//! that were in force, so that the output means the same without the command line, to number its
//! metadata as llc does, and to declare the symbols that selection introduces.

use std::io::{self, Write};
use std::ops::Range;

use crate::Module;
use crate::ir::names::quote;
use crate::ir::{Attributes, Global};
use crate::source::edited;

/// Writes the first document of the output. `declarations` are lines of IR for the symbols that
/// passes introduce.
pub fn module(module: &Module, declarations: &[String], out: &mut dyn Write) -> io::Result<()> {
    match module.source.ir_range.clone() {
        Some(range) if !module.source()[range.clone()].trim_ascii().is_empty() => {
            let indent = module.source.ir_indent.map(|indent| indent.to_string());
            writeln!(out, "--- |{}", indent.unwrap_or_default())?;
            embedded(module, range, out)?
        }
        _ => {
            writeln!(out, "--- |")?;
            stub(module, out)?
        }
    }
    let indent = indent(module);
    declarations.iter().try_for_each(|line| writeln!(out, "{:indent$}{line}", ""))?;
    writeln!(out, "...")
}

/// The spaces before each top-level line of the IR.
fn indent(module: &Module) -> usize {
    let ir = &module.source()[module.source.ir_range.clone().unwrap_or_default()];
    let first_line = ir.lines().find(|line| !line.trim().is_empty());
    first_line.map_or(2, |line| line.len() - line.trim_start_matches(' ').len())
}

fn target_statements(module: &Module) -> [String; 2] {
    let data_layout = module.machine.target.data_layout(module.triple());
    [
        format!("target datalayout = \"{data_layout}\""),
        format!("target triple = {}", quote(&module.triple().to_string())),
    ]
}

/// Each with a space before it.
fn attribute_list(attributes: &Attributes) -> String {
    let mut attributes: Vec<_> = attributes.iter().collect();
    attributes.sort_unstable();
    attributes.iter().map(|(name, value)| format!(" {}={}", quote(name), quote(value))).collect()
}

fn embedded(module: &Module, range: Range<usize>, out: &mut dyn Write) -> io::Result<()> {
    let (source, ir) = (module.source(), &module.source.ir);
    let range = range.start..range.start + source[range].trim_ascii_end().len();
    let mut edits = ir.metadata.edits(source, range.clone());
    let statements = target_statements(module);
    if !ir.target_statements.iter().map(|range| &source[range.clone()]).eq(&statements) {
        let indent = indent(module);
        let lines = statements.map(|statement| format!("{:indent$}{statement}\n", ""));
        edits.push((range.start..range.start, lines.concat()));
        edits.extend(ir.target_statements.iter().map(|range| (range.clone(), String::new())));
    }
    for (offset, attributes) in &module.added_attributes {
        edits.push((*offset..*offset, attribute_list(attributes)));
    }
    if let Some(features) = module.machine.attributes.get("target-features") {
        let features = format!(",{}", quote(features).trim_matches('"'));
        edits.extend(ir.feature_ends.iter().map(|&end| (end..end, features.clone())));
    }
    edits.retain(|(range, text)| !range.is_empty() || !text.is_empty());
    let dropped = module.dropped.iter().map(|&global| as_declaration(source, &ir.globals[global]));
    let dropped: Vec<_> = dropped.collect();
    edits.retain(|(edit, _)| {
        let next = dropped.partition_point(|(definition, _)| definition.end <= edit.start);
        dropped.get(next).is_none_or(|(definition, _)| !definition.contains(&edit.start))
    });
    edits.extend(dropped);
    edited(source, range, edits).try_for_each(|piece| out.write_all(piece.as_bytes()))?;
    writeln!(out)
}

/// The edit that leaves of a function's definition its name and type.
fn as_declaration(source: &str, function: &Global) -> (Range<usize>, String) {
    const LINKAGES: [&str; 6] =
        ["internal", "private", "weak", "weak_odr", "linkonce", "linkonce_odr"];
    let header = source[function.header_offset..function.attributes_offset].trim();
    let start = source[..function.header_offset].rfind("define").unwrap_or(function.header_offset);
    let (first, rest) = header.split_once(' ').unwrap_or_default();
    let header = if LINKAGES.contains(&first) { rest } else { header };
    (start..function.body.end + 1, format!("declare {header}"))
}

fn stub(module: &Module, out: &mut dyn Write) -> io::Result<()> {
    let file = &module.source.file;
    let [data_layout, triple] = target_statements(module);
    writeln!(out, "  ; ModuleID = '{}'", file.replace(char::is_control, "?"))?;
    writeln!(out, "  source_filename = {}\n  {data_layout}\n  {triple}", quote(file))?;
    let attributes = attribute_list(&module.machine.attributes);
    let group = if attributes.is_empty() { "" } else { " #0" };
    let is_kept = |(index, _): &(usize, _)| module.dropped.binary_search(index).is_err();
    for (_, global) in module.globals().enumerate().filter(is_kept) {
        writeln!(
            out,
            "  \n  define void @{}(){group} {{\n  entry:\n    unreachable\n  }}",
            global.name
        )?;
    }
    if !attributes.is_empty() {
        writeln!(out, "  \n  attributes #0 = {{{attributes} }}")?;
    }
    Ok(())
}
