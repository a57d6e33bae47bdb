//! Finds the "possible intended match" of a pattern that was not found.

use memchr::memchr;

use crate::source::is_blank;

/// How far into the text the guess may lie.
const MAX_OFFSET: usize = 4096;
/// How much of a pattern is compared.
const MAX_LENGTH: usize = 1024;
/// One edit costs as much as this many lines of distance.
const EDIT_COST: usize = 100;
/// A guess must cost less.
const COST_LIMIT: usize = 50 * EDIT_COST;

/// The offset of the part of `text` that is most like `wanted`, unless that is the very start.
pub fn find(wanted: &[u8], text: &[u8]) -> Option<usize> {
    let wanted = &wanted[..wanted.len().min(MAX_LENGTH)];
    let (mut best, mut best_cost) = (0, COST_LIMIT);
    let mut lines_skipped = 0;
    let mut row = Vec::new();
    for (offset, &byte) in text.iter().enumerate().take(MAX_OFFSET) {
        lines_skipped += usize::from(byte == b'\n');
        if lines_skipped >= best_cost {
            break;
        }
        if is_blank(byte) {
            continue;
        }
        let window = &text[offset..text.len().min(offset + wanted.len())];
        let candidate = &window[..memchr(b'\n', window).unwrap_or(window.len())];
        let most_edits = (best_cost - lines_skipped - 1) / EDIT_COST;
        if let Some(edits) = edit_distance(candidate, wanted, most_edits, &mut row) {
            (best, best_cost) = (offset, edits * EDIT_COST + lines_skipped);
        }
    }
    (best != 0).then_some(best)
}

/// Levenshtein's distance if it is at most `limit`. Only that band of the table is computed.
fn edit_distance(a: &[u8], b: &[u8], limit: usize, row: &mut Vec<usize>) -> Option<usize> {
    if a.len().abs_diff(b.len()) > limit {
        return None;
    }
    row.clear();
    row.extend(0..=b.len());
    for (i, &from) in a.iter().enumerate() {
        let first = i.saturating_sub(limit);
        // Left of the band, any value above the limit will do.
        let mut diagonal = std::mem::replace(&mut row[first], i + 1);
        let mut lowest = i + 1;
        for j in first..b.len().min(i + limit + 1) {
            let cost = (diagonal + usize::from(from != b[j])).min(row[j].min(row[j + 1]) + 1);
            diagonal = std::mem::replace(&mut row[j + 1], cost);
            lowest = lowest.min(cost);
        }
        if lowest > limit {
            return None;
        }
    }
    Some(row[b.len()]).filter(|&distance| distance <= limit)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    proptest! {
        #[test]
        fn the_band_is_exact(a in "[ab]{0,9}", b in "[ab]{0,9}", limit in 0..6_usize) {
            let expected = Some(strsim::levenshtein(&a, &b)).filter(|&edits| edits <= limit);
            let banded = super::edit_distance(a.as_bytes(), b.as_bytes(), limit, &mut Vec::new());
            prop_assert_eq!(banded, expected);
        }
    }
}
