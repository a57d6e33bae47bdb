//! Splits a file into its documents.

use std::ops::Range;

use super::Yaml;
use crate::read::cursor::line_length;

/// How many bytes are tested at once.
const CHUNK: usize = 256;

/// Where a document is in its file, without its `---` and `...` markers.
#[derive(Clone, Debug)]
pub(crate) struct Extent {
    pub range: Range<usize>,
    /// The lines that start after this offset all start with two spaces, or are blank.
    pub(super) last_outdented: usize,
}

/// Each non-empty document of `source`, which starts at `offset` in its file.
pub(crate) fn documents(source: &str, offset: usize) -> Vec<(&str, Extent)> {
    let bytes = source.as_bytes();
    let outdented = outdented_lines(bytes);
    let is_marker = |&at: &usize| match &bytes[at..] {
        [b'-', b'-', b'-', rest @ ..] | [b'.', b'.', b'.', rest @ ..] => {
            (at == 0 || bytes[at - 1] == b'\n') && rest.first().is_none_or(u8::is_ascii_whitespace)
        }
        _ => false,
    };
    let markers = outdented.iter().copied().filter(is_marker).chain([bytes.len()]);
    let mut start = 0;
    let ranges = markers.map(|end| {
        let range = std::mem::replace(&mut start, end + 3)..end;
        let precedes_document = bytes.get(end) == Some(&b'-');
        if precedes_document { without_directives(source, range) } else { range }
    });
    ranges
        .map(|range| {
            let before_end = &outdented[..outdented.partition_point(|&line| line < range.end)];
            let last_outdented = offset + before_end.last().copied().unwrap_or(0);
            let in_file = offset + range.start..offset + range.end;
            (&source[range], Extent { range: in_file, last_outdented })
        })
        .filter(|(text, extent)| {
            let mut yaml = Yaml::new(text, extent);
            yaml.skip_blanks();
            !yaml.cursor.at_end()
        })
        .collect()
}

/// `%YAML` and `%TAG` lines belong to the next document, and change nothing in it.
fn without_directives(source: &str, mut range: Range<usize>) -> Range<usize> {
    let mut line_start = range.end;
    for line in source[range.clone()].split_inclusive('\n').rev() {
        line_start -= line.len();
        if line.starts_with("%YAML") || line.starts_with("%TAG") {
            range.end = line_start;
        } else if !line.starts_with('#') && !line.trim_ascii().is_empty() {
            break;
        }
    }
    range
}

/// The start of the first line, and of the others that do not start with two spaces. Some blank
/// ones may be missing.
fn outdented_lines(text: &[u8]) -> Vec<usize> {
    // Without branches, so that it compiles to vector instructions. A NUL makes a line blank.
    let is_indented = |window: &[u8; CHUNK + 2]| {
        (0..CHUNK).fold(true, |all, at| {
            all & ((window[at] != b'\n') | (window[at + 1] | window[at + 2] == b' '))
        })
    };
    let (mut starts, mut rest) = (vec![0], text);
    loop {
        while rest.first_chunk().is_some_and(is_indented) {
            rest = &rest[CHUNK..];
        }
        let after_chunk = rest.len().saturating_sub(CHUNK);
        while rest.len() >= after_chunk {
            let Some(next) = rest.get(line_length(rest) + 1..) else { return starts };
            if !next.starts_with(b"  ") {
                starts.push(text.len() - next.len());
            }
            rest = next;
        }
    }
}
