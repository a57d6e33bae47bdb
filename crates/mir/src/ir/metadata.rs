//! Numbers metadata nodes as llc does: in the order that a walk from the module's roots meets them.
//!
//! llc drops the nodes that only MIR refers to, and then prints their addresses. Here they take the
//! numbers after the others, so that the output can be read again.

use std::ops::Range;

use rustc_hash::{FxHashMap, FxHashSet};

use super::lexer::Lexer;
use crate::read::cursor::Cursor;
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
    /// By the file's number.
    numbers: FxHashMap<u32, Numbers>,
    is_renumbered: bool,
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

    /// Moves past the next `!N`, and gives `N` with the place of its digits.
    fn find_node_id(&mut self) -> Option<(u32, Range<usize>)> {
        while self.find_bang() {
            let start = self.offset();
            if let Some(id) = self.node_id() {
                return Some((id, start..self.offset()));
            }
        }
        None
    }
}

/// The nodes that `text` mentions, each with the offset of its `!`.
fn mentions(text: &str) -> impl Iterator<Item = (usize, Node<'_>)> {
    let mut cursor = Cursor::new(text, 0);
    std::iter::from_fn(move || {
        while cursor.find_bang() {
            let start = cursor.offset() - 1;
            if let Some(id) = cursor.node_id() {
                return Some((start, Node::Numbered(id)));
            }
            cursor.word();
            if matches!(cursor.peek(), b'{' | b'(') {
                let mut lexer = Lexer { cursor };
                lexer.skip_item().ok()?;
                cursor = lexer.cursor;
                return Some((start, Node::InPlace(cursor.since(start))));
            }
        }
        None
    })
}

/// The operands of a node, in the order in which LLVM stores them.
fn operands(node: &str) -> Vec<Node<'_>> {
    let (kind, fields) = node.split_once(['{', '(']).unwrap_or_default();
    let scope_is_first =
        ["Variable", "Label", "ImportedEntity"].iter().any(|end| kind.ends_with(end));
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
    /// Rejects a reference to an undefined node, which renumbering could make refer to another.
    pub fn check_references(&self, text: &str, offset: usize) -> Result<()> {
        let mut cursor = Cursor::new(text, offset);
        while let Some((id, digits)) = cursor.find_node_id() {
            if !self.nodes.contains_key(&id) {
                return fail(digits.start - 1, format!("use of undefined metadata '!{id}'"));
            }
        }
        Ok(())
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
        for (_, root) in roots.flat_map(|range| mentions(source.get(range).unwrap_or_default())) {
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
        (self.first_unreachable, self.first_free, self.nodes) = (slots.len() as u32, next, nodes);
    }

    /// The number in the output of what the file calls `!id`.
    #[inline]
    pub fn number_of(&self, id: u32) -> Option<u32> {
        self.numbers.get(&id).map(|numbers| numbers.reference)
    }

    /// The numbers in `range` of `source` that change, each with its new text.
    pub fn edits(&self, source: &str, range: Range<usize>) -> Vec<(Range<usize>, String)> {
        let mut edits = Vec::new();
        if !self.is_renumbered {
            return edits;
        }
        let mut cursor = Cursor::new(&source[range.clone()], range.start);
        while let Some((id, digits)) = cursor.find_node_id() {
            if let Some(numbers) = self.numbers.get(&id) {
                cursor.skip_spaces();
                let number =
                    if cursor.peek() == b'=' { numbers.definition } else { numbers.reference };
                edits.push((digits, number.to_string()));
            }
        }
        edits
    }
}
