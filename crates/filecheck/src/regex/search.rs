//! Finds a sequence of literals and regexes in a text.
//!
//! Literals choose where a match can start. From there the ways to split the text among the
//! elements are tried longest first, so the first split to reach the furthest end is POSIX's.

use std::borrow::Cow;
use std::ops::Range;

use memchr::{memchr, memchr2_iter, memmem, memrchr};

use super::execute::Machine;
use super::{Regex, TooMuchWork};

#[derive(PartialEq, Eq, Hash)]
pub enum Element<'a> {
    Literal(Cow<'a, [u8]>),
    Regex(&'a Regex),
    /// The text that the element with this index took.
    SameAs(usize),
}

/// Keeps its buffers from one search to the next.
#[derive(Default)]
pub struct Searcher {
    ignore_case: bool,
    machine: Machine,
    ends: Vec<usize>,
    /// Splits still to try: an element, and where it starts.
    choices: Vec<(usize, usize)>,
    /// Where each element starts in the split being tried, and where the last one ends.
    split: Vec<usize>,
    best_split: Vec<usize>,
}

impl Searcher {
    pub fn new(ignore_case: bool) -> Self {
        Self { ignore_case, ..Self::default() }
    }

    /// Where each element of the first match starts, and then where the match ends.
    pub fn find(
        &mut self,
        elements: &[Element<'_>],
        text: &[u8],
    ) -> Result<Option<&[usize]>, TooMuchWork> {
        self.machine.start_search(text.len());
        self.split.resize(elements.len() + 1, 0);
        let anchor = Anchor::choose(elements);
        let dependent = dependent_elements(elements);
        let mut from = 0;
        while let Some(starts) = self.next_starts(anchor, text, from) {
            from = starts.end;
            for start in starts {
                if self.match_at(elements, &dependent, text, start)? {
                    return Ok(Some(&self.best_split));
                }
            }
        }
        Ok(None)
    }

    /// The next run of positions, at `from` or later, where a match might start.
    fn next_starts(&self, anchor: Anchor<'_>, text: &[u8], from: usize) -> Option<Range<usize>> {
        let rest = text.get(from..)?;
        let (first, last) = match anchor {
            Anchor::None => (0, rest.len()),
            Anchor::Prefix(literal) => self.find_literal(rest, literal).map(|at| (at, at))?,
            Anchor::OnFirstLine(literal) => {
                let at = self.find_literal(rest, literal)?;
                (memrchr(b'\n', &rest[..at]).map_or(0, |line_end| line_end + 1), at)
            }
        };
        Some(from + first..from + last + 1)
    }

    fn find_literal(&self, text: &[u8], literal: &[u8]) -> Option<usize> {
        match literal {
            [first, ..] if self.ignore_case => {
                memchr2_iter(first.to_ascii_lowercase(), first.to_ascii_uppercase(), text)
                    .find(|&at| self.starts_with(&text[at..], literal))
            }
            _ => memmem::find(text, literal),
        }
    }

    fn starts_with(&self, text: &[u8], literal: &[u8]) -> bool {
        text.get(..literal.len()).is_some_and(|start| {
            if self.ignore_case { start.eq_ignore_ascii_case(literal) } else { start == literal }
        })
    }

    fn match_at(
        &mut self,
        elements: &[Element<'_>],
        dependent: &Range<usize>,
        text: &[u8],
        start: usize,
    ) -> Result<bool, TooMuchWork> {
        let mut furthest_end = None;
        self.choices.clear();
        self.choices.push((0, start));
        while let Some((index, position)) = self.choices.pop() {
            self.split[index] = position;
            let rest = &text[position..];
            let (length, is_there) = match elements.get(index) {
                None => {
                    if Some(position) > furthest_end {
                        furthest_end = Some(position);
                        self.best_split.clone_from(&self.split);
                    }
                    continue;
                }
                Some(Element::Regex(regex)) => {
                    let memory_key = (!dependent.contains(&index)).then_some(index);
                    self.ends.clear();
                    self.machine.run(regex, text, position, memory_key, &mut self.ends)?;
                    self.ends.sort_unstable();
                    self.ends.dedup();
                    self.choices.extend(self.ends.iter().map(|&end| (index + 1, end)));
                    continue;
                }
                Some(Element::Literal(literal)) => (literal.len(), self.starts_with(rest, literal)),
                Some(&Element::SameAs(earlier)) => {
                    let taken = &text[self.split[earlier]..self.split[earlier + 1]];
                    (taken.len(), rest.starts_with(taken))
                }
            };
            self.machine.spend(1 + length / 64)?;
            if is_there {
                self.choices.push((index + 1, position + length));
            }
        }
        Ok(furthest_end.is_some())
    }
}

/// The range from the first element that a later one refers to, up to the last such reference.
/// Within it, whether the rest matches depends on earlier captures, so memoization is not valid.
fn dependent_elements(elements: &[Element<'_>]) -> Range<usize> {
    let spans = elements.iter().enumerate().filter_map(|(index, element)| match element {
        &Element::SameAs(earlier) => Some(earlier..index),
        _ => None,
    });
    spans.reduce(|first, later| first.start.min(later.start)..later.end).unwrap_or_default()
}

/// A literal that every match holds.
#[derive(Clone, Copy)]
enum Anchor<'a> {
    Prefix(&'a [u8]),
    /// Nothing before it in the match can hold a line end.
    OnFirstLine(&'a [u8]),
    None,
}

impl<'a> Anchor<'a> {
    fn choose(elements: &'a [Element<'_>]) -> Self {
        if let Some(Element::Literal(literal)) = elements.first()
            && !literal.is_empty()
        {
            return Self::Prefix(literal);
        }
        let on_first_line = elements.iter().take_while(|element| match element {
            Element::Literal(literal) => memchr(b'\n', literal).is_none(),
            Element::Regex(regex) => !regex.can_match_line_end,
            Element::SameAs(_) => true,
        });
        let literals = on_first_line.filter_map(|element| match element {
            Element::Literal(literal) => Some(&**literal),
            _ => None,
        });
        literals.max_by_key(|literal| literal.len()).map_or(Self::None, Self::OnFirstLine)
    }
}
