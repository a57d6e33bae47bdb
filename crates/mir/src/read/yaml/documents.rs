//! Splits a file into its documents.

use std::ops::Range;

use super::{CHUNK, Yaml};

/// The extent of each non-empty document, without its `---` and `...` markers.
pub(crate) fn documents(source: &str) -> Vec<Range<usize>> {
    let bytes = source.as_bytes();
    let is_marker = |&at: &usize| match &bytes[at..] {
        [b'-', b'-', b'-', rest @ ..] | [b'.', b'.', b'.', rest @ ..] => {
            (at == 0 || bytes[at - 1] == b'\n') && rest.first().is_none_or(u8::is_ascii_whitespace)
        }
        _ => false,
    };
    let markers = places_for_markers(bytes).flatten().filter(is_marker).chain([bytes.len()]);
    let mut start = 0;
    let ranges = markers.map(|end| {
        let range = std::mem::replace(&mut start, end + 3)..end;
        let precedes_document = bytes.get(end) == Some(&b'-');
        if precedes_document { without_directives(source, range) } else { range }
    });
    ranges
        .filter(|range| {
            let mut yaml = Yaml::new(source, range.clone());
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

/// The chunks of `text` in which a line may start with `-` or `.`.
fn places_for_markers(text: &[u8]) -> impl Iterator<Item = Range<usize>> {
    let has_one = |window: &[u8; CHUNK + 1]| {
        // Without branches, so that it compiles to vector instructions.
        (0..CHUNK).fold(false, |any, at| {
            any | ((window[at] == b'\n') & matches!(window[at + 1], b'-' | b'.'))
        })
    };
    (0..text.len())
        .step_by(CHUNK)
        .filter(move |&start| start == 0 || text[start - 1..].first_chunk().is_none_or(has_one))
        .map(|start| start..text.len().min(start + CHUNK))
}
