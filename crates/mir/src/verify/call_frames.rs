//! Call-frame setup and destroy pseudos pair up, and all paths into a block agree on the open
//! frame.

use cranelift_entity::SecondaryMap;
use rllc_facts::Property;

use super::Verifier;
use crate::frame::FrameFlags;
use crate::{Block, Inst, Properties, post_order};

/// The bytes that the open call sequence has reserved.
type OpenFrame = Option<i64>;

/// A quick test during the walk: nearly always each block closes the sequences that it opens, and
/// then no path needs following.
#[derive(Default)]
pub(super) struct LocalSequences {
    open: OpenFrame,
    is_in_doubt: bool,
}

impl LocalSequences {
    #[inline]
    pub fn end_block(&mut self) {
        self.is_in_doubt |= self.open.take().is_some();
    }
}

impl Verifier<'_> {
    pub(super) fn note_call_frame(&mut self, inst: Inst) {
        let (reported, mut open) = (self.violations.len(), self.call_sequences.open);
        self.step_call_frame(inst, &mut open);
        self.call_sequences.open = open;
        // Only the walk along the paths can tell whether these are violations.
        if self.violations.len() > reported {
            self.violations.truncate(reported);
            self.call_sequences.is_in_doubt = true;
        }
    }

    pub(super) fn check_call_frames(&mut self) {
        let function = self.function;
        let declared_size = |block| i64::from(function.block(block).attributes.call_frame_size);
        if !self.call_sequences.is_in_doubt
            && function.blocks().iter().all(|&b| declared_size(b) == 0)
        {
            return;
        }
        let mut on_entry = SecondaryMap::<Block, Option<OpenFrame>>::new();
        for block in post_order(function).into_iter().rev() {
            let mut open = *on_entry[block].get_or_insert(None);
            if declared_size(block) != open.unwrap_or(0) {
                let message =
                    "Call frame size on entry does not match value computed from predecessor";
                self.report(block, message);
            }
            for inst in function.insts(block) {
                self.step_call_frame(inst, &mut open);
            }
            for successor in function.successors(block) {
                let agrees = *on_entry[successor.block].get_or_insert(open) == open;
                let message = "The exit stack state of a predecessor is inconsistent.";
                self.expect(agrees, successor.block, message);
            }
            if function
                .last_inst(block)
                .is_some_and(|last| function.info(last).is(Property::Return))
            {
                self.expect(open.is_none(), block, "A return block ends with a FrameSetup.");
                let message = "A return block ends with a nonzero stack adjustment.";
                self.expect(open.unwrap_or(0) == 0, block, message);
            }
        }
    }

    fn step_call_frame(&mut self, inst: Inst, open: &mut OpenFrame) {
        let function = self.function;
        let (setup, destroy) = self.call_frame;
        let opcode = function.opcode(inst);
        if opcode != setup && opcode != destroy {
            return;
        }
        let amount =
            |index: usize| function.operands(inst).get(index).and_then(|o| o.as_imm()).unwrap_or(0);
        if opcode == setup {
            let earlier = open.replace(amount(0).wrapping_add(amount(1)));
            self.expect(earlier.is_none(), inst, "FrameSetup is after another FrameSetup");
        } else {
            match open.take() {
                None => self.report(inst, "FrameDestroy is not after a FrameSetup"),
                Some(size) if size != amount(0) => {
                    let note =
                        format!("FrameDestroy <{}> is after FrameSetup <{size}>.", amount(0));
                    self.report_with(inst, "FrameDestroy <n> is after FrameSetup <m>", note);
                }
                Some(_) => {}
            }
        }
        self.expect(
            self.has(Properties::IS_SSA)
                || function.frame.flags.contains(FrameFlags::ADJUSTS_STACK),
            inst,
            "AdjustsStack not set in presence of a frame pseudo instruction.",
        );
    }
}
