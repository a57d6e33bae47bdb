//! Blocks: their labels, edges, live-ins and bundles.

use super::Printer;
use super::text::{Separator, put};
use crate::edges::{are_uniform, evident_successors, unknown_share};
use crate::header::BlockFlags;
use crate::ir::names::unspell;
use crate::read::cursor::is_name_byte;
use crate::{Block, InstFlags};

impl Printer<'_> {
    pub(super) fn body(&mut self, simplify: bool) {
        let function = self.function;
        for (index, &block) in function.blocks().iter().enumerate() {
            put!(self.out, if index == 0 { "  " } else { "  \n  " });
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
        let (function, out) = (self.function, &mut *self.out);
        let attributes = &function.block(block).attributes;
        let mut separator = Separator(" (");
        put!(out, "bb.", block.as_u32());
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

    fn successors(&mut self, block: Block, simplify: bool) {
        let successors = self.function.successors(block);
        let shows_probabilities = !(successors.is_empty() || simplify && are_uniform(successors));
        let blocks = successors.iter().map(|each| each.block);
        if !shows_probabilities && blocks.eq(evident_successors(self.function, block)) {
            return;
        }
        put!(self.out, "    successors:");
        let (mut separator, share) = (Separator(" "), unknown_share(successors));
        for successor in successors {
            put!(self.out, &mut separator);
            self.block_reference(successor.block);
            if shows_probabilities {
                let probability = successor.probability.unwrap_or(share);
                let digit =
                    |place: u32| b"0123456789abcdef"[(probability >> (4 * place)) as usize % 16];
                put!(self.out, "(0x");
                self.out.extend_from_slice(&[7, 6, 5, 4, 3, 2, 1, 0].map(digit));
                put!(self.out, ")");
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

    fn instructions(&mut self, block: Block) {
        let function = self.function;
        let mut in_bundle = false;
        for inst in function.insts(block) {
            put!(self.out, "    ");
            if in_bundle {
                put!(self.out, "  ");
            }
            self.instruction(inst);
            let continues = function.flags(inst).contains(InstFlags::BUNDLED_WITH_NEXT)
                && function.next_inst(inst).is_some();
            match (std::mem::replace(&mut in_bundle, continues), continues) {
                (false, true) => put!(self.out, " {\n"),
                (true, false) => put!(self.out, "\n    }\n"),
                _ => put!(self.out, "\n"),
            }
        }
    }
}
