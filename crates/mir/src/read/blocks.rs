//! Blocks: their labels, edges, live-ins and bundles.

use std::borrow::Cow;

use memchr::arch::all::packedpair::HeuristicFrequencyRank;
use memchr::memmem::FinderBuilder;
use smallvec::SmallVec;

use super::Reader;
use super::cursor::{Cursor, byte_set};
use super::error::{Result, fail};
use super::operand::ir_block;
use super::yaml::Scalar;
use crate::edges::{evident_successors, normalize};
use crate::header::{BlockAttributes, BlockFlags};
use crate::ir::locals::Local;
use crate::ir::names::spell;
use crate::{Block, InstFlags, Successor};

static STARTS_INSTRUCTION: [bool; 256] = byte_set(b"%$ABCDEFGHIJKLMNOPQRSTUVWXYZ");

/// Has the search for labels look at their first bytes, in which they differ from references.
struct LabelRanks;

impl HeuristicFrequencyRank for LabelRanks {
    fn rank(&self, byte: u8) -> u8 {
        u8::from(byte == b'.')
    }
}

impl Reader<'_> {
    /// Creates the blocks in text order, so that a branch can name a later one. Gives the place
    /// after each label.
    pub(super) fn declare_blocks<'c>(&mut self, body: &'c Scalar<'_>) -> Result<Vec<Cursor<'c>>> {
        // In a literal block scalar, labels are found by a search for `bb.` at the start of a line.
        let is_literal = matches!(body.text, Cow::Borrowed(text) if text.starts_with(' '));
        let (body, text) = (body.cursor(), body.text.as_bytes());
        let prefix =
            if is_literal && memchr::memchr(b'\t', text).is_none() { " bb." } else { "bb." };
        let finder = FinderBuilder::new().build_forward_with_ranker(LabelRanks, prefix);
        let places: SmallVec<[usize; 64]> = finder.find_iter(text).collect();
        let mut starts = Vec::with_capacity(places.len());
        self.function.reserve_blocks(places.len());
        for found in places {
            let found = found + prefix.len() - "bb.".len();
            let before = text[..found].iter().rfind(|byte| !matches!(byte, b' ' | b'\t'));
            if before.is_none_or(|&byte| byte == b'\n') {
                let mut cursor = body;
                cursor.advance(found);
                self.label(&mut cursor)?;
                starts.push(cursor);
            }
        }
        let mut first = body;
        first.skip_lines();
        if !first.at_end() && !first.starts_with("bb.") {
            return first.fail("expected a basic block definition before instructions");
        }
        Ok(starts)
    }

    fn label(&mut self, cursor: &mut Cursor<'_>) -> Result<()> {
        let start = cursor.offset();
        cursor.advance("bb.".len());
        let id = cursor.id()?;
        let block = self.function.add_block();
        if let Some((name, rest)) = self.plain_ir_block(cursor.rest()) {
            self.function.block_mut(block).attributes.ir_block = Some(name);
            cursor.skip_to(rest);
        } else {
            self.function.block_mut(block).attributes = self.block_attributes(cursor, start)?;
        }
        if !self.blocks.insert(id, block) {
            return fail(start, format!("redefinition of machine basic block with id #{id}"));
        }
        Ok(())
    }

    /// The rest of the label that is at `start`, from after its number.
    fn block_attributes(
        &mut self,
        cursor: &mut Cursor<'_>,
        start: usize,
    ) -> Result<BlockAttributes> {
        let mut attributes = BlockAttributes::default();
        if cursor.eat(b'.') {
            let name = cursor.word();
            let spelling = spell(name);
            if self.locals.get(&spelling)? != Some(Local::Block) {
                let function = &self.function.name;
                return fail(
                    start,
                    format!("basic block '{name}' is not defined in the function '{function}'"),
                );
            }
            attributes.ir_block = Some(self.function.intern(&spelling));
        }
        cursor.skip_gap();
        if cursor.peek() == b'(' {
            cursor.list(|cursor| self.block_attribute(cursor, &mut attributes))?;
        }
        cursor.expect(b':').map(|()| attributes)
    }

    fn block_attribute(
        &mut self,
        cursor: &mut Cursor<'_>,
        attributes: &mut BlockAttributes,
    ) -> Result<()> {
        if cursor.peek() == b'%' {
            attributes.ir_block = Some(self.function.intern(&ir_block(cursor, &self.locals)?));
            return Ok(());
        }
        let start = cursor.offset();
        match cursor.identifier() {
            "ir-block-address-taken" => {
                let name = ir_block(cursor, &self.locals)?;
                attributes.address_taken_ir_block = Some(self.function.intern(&name));
            }
            "align" => attributes.alignment = Some(cursor.alignment()?).filter(|&bytes| bytes > 1),
            "bbsections" => {
                let is_section = |word: &str| {
                    matches!(word, "Exception" | "Cold") || word.parse::<u32>().is_ok()
                };
                let intern = |word: &str| is_section(word).then(|| self.function.intern(word));
                attributes.section = Some(cursor.known(intern, |_| "Unknown Section ID".into())?);
            }
            "bb_id" => {
                let original = cursor.integer()?;
                let clone = if cursor.peek().is_ascii_digit() { cursor.integer()? } else { 0 };
                attributes.id = Some((original, clone));
            }
            "call-frame-size" => attributes.call_frame_size = cursor.integer()?,
            word => match BlockFlags::KEYWORDS.iter().find(|(keyword, _)| *keyword == word) {
                Some(&(_, flag)) => attributes.flags |= flag,
                None => return fail(start, "expected a basic block attribute"),
            },
        }
        Ok(())
    }

    pub(super) fn block_reference(&self, cursor: &mut Cursor<'_>) -> Result<Block> {
        let start = cursor.offset();
        if !cursor.eat_prefix("%bb.") {
            return cursor.fail("expected a machine basic block reference");
        }
        let id = cursor.id()?;
        let Some(block) = self.blocks.get(id) else {
            return fail(start, format!("use of undefined machine basic block #{id}"));
        };
        if cursor.eat(b'.') {
            let (name, actual) = (cursor.word(), self.function.block(block).attributes.ir_block);
            if actual.is_none_or(|actual| self.function.text(actual) != spell(name)) {
                return fail(
                    start,
                    format!("the name of machine basic block #{id} isn't '{name}'"),
                );
            }
        }
        cursor.skip_gap();
        Ok(block)
    }

    /// Reads from after the block's label up to the next label.
    pub(super) fn block(&mut self, block: Block, cursor: &mut Cursor<'_>) -> Result<()> {
        let mut listed = self.plain_successors(cursor);
        loop {
            cursor.skip_lines();
            if cursor.keyword("successors") {
                let successors = listed.get_or_insert_default();
                line_of(cursor, |cursor| self.successor(cursor).map(|each| successors.push(each)))?;
                normalize(successors);
            } else if cursor.keyword("liveins") {
                line_of(cursor, |cursor| self.live_in(block, cursor))?;
            } else {
                break;
            }
        }
        self.instructions(block, cursor)?;
        let successors = listed.unwrap_or_else(|| {
            let blocks = evident_successors(&self.function, block).into_iter();
            blocks.map(|block| Successor { block, probability: None }).collect()
        });
        successors.iter().for_each(|&successor| self.function.add_successor(block, successor));
        Ok(())
    }

    fn successor(&self, cursor: &mut Cursor<'_>) -> Result<Successor> {
        let block = self.block_reference(cursor)?;
        let weight =
            if cursor.peek() == b'(' { cursor.parenthesized(Cursor::integer)? } else { 0 };
        Ok(Successor { block, probability: (weight != u32::MAX).then_some(weight) })
    }

    fn live_in(&mut self, block: Block, cursor: &mut Cursor<'_>) -> Result<()> {
        let register = self.physical_register(cursor)?;
        let lanes = if cursor.mark(b':') { cursor.integer()? } else { u64::MAX };
        self.function.block_mut(block).live_ins.push((register, lanes));
        Ok(())
    }

    #[inline(never)]
    fn instructions(&mut self, block: Block, cursor: &mut Cursor<'_>) -> Result<()> {
        let mut in_bundle = false;
        while !cursor.at_end() && !cursor.starts_with("bb.") {
            if cursor.peek() == b'}' {
                if !std::mem::take(&mut in_bundle) {
                    return cursor.fail("extraneous closing brace ('}')");
                }
                cursor.advance(1);
            } else {
                let mut flags = InstFlags::empty();
                if in_bundle && let Some(previous) = self.function.last_inst(block) {
                    self.function.set_flags(
                        previous,
                        self.function.flags(previous) | InstFlags::BUNDLED_WITH_NEXT,
                    );
                    flags = InstFlags::BUNDLED_WITH_PREVIOUS;
                }
                loop {
                    self.instruction(cursor, block, flags)?;
                    // Most instructions are followed at once by the next.
                    let Some((b"\n    ", next @ [first, ..])) = cursor.rest().split_first_chunk()
                    else {
                        break;
                    };
                    if in_bundle || !STARTS_INSTRUCTION[usize::from(*first)] {
                        break;
                    }
                    cursor.skip_to(next);
                }
                match cursor.peek() {
                    b'{' if in_bundle => {
                        return cursor.fail("nested instruction bundles are not allowed");
                    }
                    b'{' => in_bundle = cursor.eat(b'{'),
                    b':' => return cursor.fail("expected the end of the instruction"),
                    _ => {}
                }
            }
            cursor.skip_gap();
            if cursor.starts_with("bb.") {
                return cursor
                    .fail("basic block definition should be located at the start of the line");
            }
            cursor.skip_lines();
        }
        if in_bundle { cursor.fail("expected '}'") } else { Ok(()) }
    }
}

/// Reads `: a, b, c` up to the end of the line.
fn line_of<'c>(
    cursor: &mut Cursor<'c>,
    mut item: impl FnMut(&mut Cursor<'c>) -> Result<()>,
) -> Result<()> {
    cursor.expect(b':')?;
    let mut has_more = !cursor.at_line_end();
    while has_more {
        item(cursor)?;
        has_more = cursor.mark(b',');
    }
    if cursor.at_line_end() {
        Ok(())
    } else {
        cursor.fail("expected line break at the end of a list")
    }
}
