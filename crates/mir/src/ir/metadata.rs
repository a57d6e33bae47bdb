//! Numbers metadata nodes as llc does: in the order that a walk from the module's roots meets them.
//!
//! llc drops the nodes that only MIR refers to, and then prints their addresses. Here they take the
//! numbers after the others, so that the output can be read again.

use std::ops::Range;

use rustc_hash::{FxHashMap, FxHashSet};

use super::lexer::Lexer;
use crate::read::cursor::{Cursor, is_name_byte};
use crate::read::error::{Result, fail};

/// Inline nodes that nest deeper than this are not numbered.
const MAX_DEPTH: usize = 32;

/// A node's numbers in the output. They differ if it is uniqued with an earlier, equal node.
#[derive(Clone, Copy)]
struct Numbers {
    reference: u32,
    definition: u32,
}

/// Ranges are offsets in the file.
#[derive(Default)]
pub(crate) struct Metadata {
    /// Each `!N = ...` after its `=`; by the file's numbers at first, and then by the output's.
    pub nodes: FxHashMap<u32, Range<usize>>,
    /// Each `!name = ...` after its `=`.
    pub named: Vec<(String, Range<usize>)>,
    /// The definitions that may have nodes attached.
    pub variables: Vec<Range<usize>>,
    pub functions: Vec<Range<usize>>,
    /// Each `!` of the module that starts a node, with its number unless it is written in place.
    mentions: Vec<(usize, Option<u32>)>,
    /// By the file's number.
    numbers: FxHashMap<u32, Numbers>,
    is_renumbered: bool,
    /// All numbers below this one have a node that keeps it, as in a file that llc has printed.
    kept_below: u32,
    /// The first number of a node that llc would drop.
    pub first_unreachable: u32,
    /// The first number that no node has.
    pub first_free: u32,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Node<'a> {
    Numbered(u32),
    InPlace(&'a str),
}

impl Cursor<'_> {
    /// Moves past the next `!` that is outside strings and comments; false if there is none.
    fn find_bang(&mut self) -> bool {
        // As in `!tbaa !1` and `!{!1, !2}`.
        if self.eat_prefix(" !") || self.eat_prefix(", !") {
            return true;
        }
        while let Some(found) = memchr::memchr3(b'!', b'"', b';', self.rest()) {
            self.advance(found);
            if self.eat(b'!') {
                return true;
            }
            if self.peek() == b';' || self.delimited("\"").is_err() {
                self.skip_line();
            }
        }
        false
    }

    fn node_id(&mut self) -> Option<u32> {
        self.unsigned()?.try_into().ok()
    }

    /// Moves past the next `!N`, or up to the bracket of a node that is written in place. Gives the
    /// offset of the `!`, and any `N`.
    fn find_node(&mut self) -> Option<(usize, Option<u32>)> {
        while self.find_bang() {
            let start = self.offset() - 1;
            if let Some(id) = self.peek().is_ascii_digit().then(|| self.node_id()).flatten() {
                return Some((start, Some(id)));
            }
            self.skip_while(is_name_byte);
            if matches!(self.peek(), b'{' | b'(') {
                return Some((start, None));
            }
        }
        None
    }
}

/// The nodes that `text` mentions, each with the offset of its `!`.
fn mentions(text: &str) -> impl Iterator<Item = (usize, Node<'_>)> {
    let mut lexer = Lexer::new(text, 0);
    std::iter::from_fn(move || match lexer.cursor.find_node()? {
        (start, Some(id)) => Some((start, Node::Numbered(id))),
        (start, None) => {
            lexer.skip_item().ok()?;
            Some((start, Node::InPlace(lexer.cursor.since(start))))
        }
    })
}

/// The operands of a node, in the order in which LLVM stores them.
fn operands(node: &str) -> Vec<Node<'_>> {
    let (kind, fields) = node.split_once(['{', '(']).unwrap_or_default();
    let scope_is_first =
        ["Variable", "Label", "ImportedEntity"].iter().any(|end| kind.ends_with(end));
    if !fields.contains(':') {
        return mentions(fields).map(|(_, node)| node).collect();
    }
    let mut operands: Vec<_> = mentions(fields).collect();
    operands.sort_by_key(|&(offset, _)| {
        let before = fields[..offset].trim_end().strip_suffix(':').unwrap_or_default();
        match before.rsplit([' ', ',']).next() {
            Some("scope") if scope_is_first => -2,
            Some("file") if !kind.ends_with("ImportedEntity") => -1,
            Some("containingType") => 1,
            Some("templateParams") if kind.ends_with("Subprogram") => 2,
            _ => 0,
        }
    });
    operands.into_iter().map(|(_, node)| node).collect()
}

impl Metadata {
    /// Finds the mentions of nodes in the module's `text`, which starts at `offset`. Rejects a
    /// reference to an undefined node, which renumbering could make refer to another.
    pub fn find_mentions(&mut self, text: &str, offset: usize) -> Result<()> {
        let mut cursor = Cursor::new(text, offset);
        while let Some((start, id)) = cursor.find_node() {
            if let Some(id) = id.filter(|id| !self.nodes.contains_key(id)) {
                return fail(start, format!("use of undefined metadata '!{id}'"));
            }
            self.mentions.push((start, id));
        }
        Ok(())
    }

    /// As [`mentions`] of a `range` of `source`, which is in the module.
    fn mentions_in<'a>(
        &self,
        source: &'a str,
        range: Range<usize>,
    ) -> impl Iterator<Item = Node<'a>> {
        let first = self.mentions.partition_point(|mention| mention.0 < range.start);
        let inside = self.mentions[first..].iter().take_while(move |each| each.0 < range.end);
        let mut done = range.start;
        let nodes = inside.map_while(move |&(start, id)| match id {
            _ if start < done => Some(None),
            Some(id) => Some(Some(Node::Numbered(id))),
            None => {
                let (_, node) = mentions(source.get(start..range.end)?).next()?;
                if let Node::InPlace(text) = node {
                    done = start + text.len();
                }
                Some(Some(node))
            }
        });
        nodes.flatten()
    }

    /// Gives the nodes their numbers, once all of `source` has been read.
    pub fn number(&mut self, source: &str) {
        if self.nodes.is_empty() {
            return;
        }
        // Nodes with the same text are uniqued, unless they are `distinct`.
        let identify = |node| match node {
            Node::Numbered(id) => {
                self.nodes.get(&id).map(|range| &source[range.clone()]).map(|text| {
                    (if text.starts_with("distinct") { node } else { Node::InPlace(text) }, text)
                })
            }
            Node::InPlace(text) => Some((node, text)),
        };
        let named = self.named.iter().map(|(_, range)| range.start + 1..range.end);
        let roots =
            self.variables.iter().cloned().chain(named).chain(self.functions.iter().cloned());
        let (mut slots, mut visited, mut pending) =
            (FxHashMap::default(), FxHashSet::default(), Vec::new());
        for root in roots.flat_map(|range| self.mentions_in(source, range)) {
            pending.push((root, 0));
            while let Some((node, depth)) = pending.pop() {
                let is_new = depth < MAX_DEPTH && visited.insert(node);
                let Some((identity, text)) = is_new.then(|| identify(node)).flatten() else {
                    continue;
                };
                if text.starts_with("!DIExpression")
                    || text.starts_with("!DIArgList")
                    || slots.contains_key(&identity)
                {
                    continue;
                }
                slots.insert(identity, slots.len() as u32);
                let depth = if let Node::InPlace(_) = node { depth + 1 } else { 0 };
                pending.extend(operands(text).into_iter().rev().map(|operand| (operand, depth)));
            }
        }

        let mut ids: Vec<_> = self.nodes.keys().copied().collect();
        ids.sort_unstable();
        let (mut nodes, mut next) = (FxHashMap::default(), slots.len() as u32);
        for id in ids {
            let slot = identify(Node::Numbered(id))
                .and_then(|(identity, _)| slots.get(&identity).copied());
            let definition = slot.filter(|slot| !nodes.contains_key(slot)).unwrap_or_else(|| {
                next += 1;
                next - 1
            });
            self.is_renumbered |= definition != id || slot.is_some_and(|slot| slot != id);
            nodes.insert(definition, self.nodes[&id].clone());
            self.numbers.insert(id, Numbers { reference: slot.unwrap_or(definition), definition });
        }
        self.kept_below = if self.is_renumbered || nodes.len() != next as usize { 0 } else { next };
        (self.first_unreachable, self.first_free, self.nodes) = (slots.len() as u32, next, nodes);
    }

    /// The number in the output of what the file calls `!id`.
    #[inline]
    pub fn number_of(&self, id: u32) -> Option<u32> {
        if id < self.kept_below { Some(id) } else { Some(self.numbers.get(&id)?.reference) }
    }

    /// The numbers in `range` of `source` that change, each with its new text.
    pub fn edits(&self, source: &str, range: Range<usize>) -> Vec<(Range<usize>, String)> {
        let mut edits = Vec::new();
        if !self.is_renumbered {
            return edits;
        }
        let mut cursor = Cursor::new(&source[range.clone()], range.start);
        while let Some((start, id)) = cursor.find_node() {
            if let Some(numbers) = id.and_then(|id| self.numbers.get(&id)) {
                let digits = start + 1..cursor.offset();
                cursor.skip_spaces();
                let number =
                    if cursor.peek() == b'=' { numbers.definition } else { numbers.reference };
                edits.push((digits, number.to_string()));
            }
        }
        edits
    }
}
