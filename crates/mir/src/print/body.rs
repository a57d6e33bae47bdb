//! Blocks: their labels, edges, live-ins and bundles.

use std::cell::LazyCell;

use super::Printer;
use super::text::{Separator, Short, put};
use crate::edges::{are_uniform, evident_successors, unknown_share};
use crate::header::{BlockAttributes, BlockFlags};
use crate::ir::names::unspell;
use crate::read::cursor::is_name_byte;
use crate::{Block, InstFlags, Symbol};

impl Printer<'_> {
    pub(super) fn body(&mut self, simplify: bool) {
        let function = self.function;
        for (index, &block) in function.blocks().iter().enumerate() {
            put!(self.out, if index == 0 { Short::of(b"  ") } else { Short::of(b"  \n  ") });
            self.block(block, simplify);
        }
    }

    pub(super) fn block(&mut self, block: Block, simplify: bool) {
        self.label(block);
        let length = self.out.len();
        self.successors(block, simplify);
        self.live_ins(block);
        if self.out.len() > length && self.function.first_inst(block).is_some() {
            put!(self.out, "  \n");
        }
        self.instructions(block);
    }

    fn label(&mut self, block: Block) {
        let attributes = &self.function.block(block).attributes;
        put!(self.out, "bb.", block.as_u32());
        let usual = BlockAttributes { ir_block: attributes.ir_block, ..Default::default() };
        match attributes.ir_block.and_then(Symbol::as_number) {
            Some(number) if *attributes == usual => put!(self.out, " (%ir-block.", number, "):\n"),
            _ => self.attributes(attributes),
        }
    }

    /// The rest of a label.
    #[cold]
    fn attributes(&mut self, attributes: &BlockAttributes) {
        let (function, out) = (self.function, &mut *self.out);
        let mut separator = Separator(" (");
        if let Some(spelling) = attributes.ir_block.map(|name| function.text(name)) {
            let name = unspell(spelling);
            if !spelling.starts_with(|first: char| first.is_ascii_digit())
                && name.bytes().all(is_name_byte)
            {
                put!(out, ".", &*name);
            } else {
                put!(out, &mut separator, "%ir-block.", spelling);
            }
        }
        for (keyword, flag) in BlockFlags::KEYWORDS {
            if attributes.flags.contains(flag) {
                put!(out, &mut separator, keyword);
            }
            if let Some(name) =
                attributes.address_taken_ir_block.filter(|_| flag == BlockFlags::ADDRESS_TAKEN)
            {
                put!(out, &mut separator, "ir-block-address-taken %ir-block.", function.text(name));
            }
        }
        if let Some(alignment) = attributes.alignment {
            put!(out, &mut separator, "align ", alignment);
        }
        if let Some(section) = attributes.section {
            put!(out, &mut separator, "bbsections ", function.text(section));
        }
        match attributes.id {
            Some((original, 0)) => put!(out, &mut separator, "bb_id ", original),
            Some((original, clone)) => put!(out, &mut separator, "bb_id ", original, " ", clone),
            None => {}
        }
        if attributes.call_frame_size != 0 {
            put!(out, &mut separator, "call-frame-size ", attributes.call_frame_size);
        }
        put!(out, if separator.was_used() { "):\n" } else { ":\n" });
    }

    #[inline(never)]
    fn successors(&mut self, block: Block, simplify: bool) {
        let successors = self.function.successors(block);
        let shows_probabilities = !(successors.is_empty() || simplify && are_uniform(successors));
        let blocks = successors.iter().map(|each| each.block);
        if !shows_probabilities && blocks.eq(evident_successors(self.function, block)) {
            return;
        }
        put!(self.out, "    successors:");
        let share = LazyCell::new(|| unknown_share(successors));
        for (index, successor) in successors.iter().enumerate() {
            put!(self.out, if index == 0 { Short::of(b" ") } else { Short::of(b", ") });
            self.block_reference(successor.block);
            if shows_probabilities {
                let probability = successor.probability.unwrap_or_else(|| *share);
                put!(self.out, "(0x", Short::hexadecimal(probability), ")");
            }
        }
        put!(self.out, "\n");
    }

    fn live_ins(&mut self, block: Block) {
        let mut separator = Separator("    liveins: ");
        for &(register, lanes) in &self.function.block(block).live_ins {
            put!(self.out, &mut separator);
            self.register(register.into());
            if lanes != u64::MAX {
                put!(self.out, format_args!(":0x{lanes:016X}"));
            }
        }
        if separator.was_used() {
            put!(self.out, "\n");
        }
    }

    #[inline(never)]
    fn instructions(&mut self, block: Block) {
        let function = self.function;
        let mut in_bundle = false;
        put!(self.out, "    ");
        // Each line brings the indentation of the next, and the last is taken back.
        for inst in function.insts(block) {
            let continues = function.flags(inst).contains(InstFlags::BUNDLED_WITH_NEXT)
                && function.next_inst(inst).is_some();
            self.instruction(inst);
            match (std::mem::replace(&mut in_bundle, continues), continues) {
                (false, false) => put!(self.out, Short::of(b"\n    ")),
                (false, true) => put!(self.out, " {\n      "),
                (true, true) => put!(self.out, "\n      "),
                (true, false) => put!(self.out, "\n    }\n    "),
            }
        }
        self.out.truncate(self.out.len() - "    ".len());
    }
}
