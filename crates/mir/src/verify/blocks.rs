//! The control-flow graph, the order of instructions in a block, and PHIs.

use rllc_facts::{OpcodeInfo, PhysReg, Property, op};
use smallvec::SmallVec;

use super::{Reservation, TerminatorKind, Verifier};
use crate::header::BlockFlags;
use crate::{Block, Inst, InstFlags, Operand, Properties, RegFlags, Use, print};

/// What has been seen so far in a block.
#[derive(Default)]
pub(super) struct InstructionOrder {
    pub past_phis: bool,
    pub first_terminator: Option<Inst>,
}

/// Where the terminators of a block send control.
#[derive(Default)]
struct Exits {
    conditional: Option<Block>,
    jump: Option<Block>,
}

#[inline]
fn has_repeats<T>(items: &[T], block: impl Fn(&T) -> Block) -> bool {
    match items {
        [] | [_] => false,
        [first, second] => block(first) == block(second),
        _ => {
            let mut blocks: SmallVec<[Block; 8]> = items.iter().map(block).collect();
            blocks.sort_unstable();
            blocks.windows(2).any(|pair| pair[0] == pair[1])
        }
    }
}

impl Verifier<'_> {
    /// Whether control can get here other than by a branch.
    fn is_entered_abnormally(&self, block: Block) -> bool {
        let flags = self.function.block(block).attributes.flags;
        flags.intersects(BlockFlags::LANDING_PAD | BlockFlags::INLINE_ASM_BR_TARGET)
    }

    /// In SSA form only the entry and landing pads may have allocatable live-ins.
    pub(super) fn check_live_ins(&mut self, block: Block) {
        let (function, facts) = (self.function, self.facts);
        if self.has(Properties::NO_PHIS)
            || !self.has(Properties::TRACKS_LIVENESS)
            || block == function.blocks()[0]
            || self.is_entered_abnormally(block)
        {
            return;
        }
        for &(register, _) in &function.block(block).live_ins {
            if self.is_allocatable(register) {
                let message = "MBB has allocatable live-in, but isn't entry, landing-pad, or \
                               inlineasm-br-indirect-target.";
                let note = format!("- p. register: ${}", facts.register_name(register));
                self.report_with(block, message, note);
            }
        }
    }

    pub(super) fn is_allocatable(&self, register: PhysReg) -> bool {
        let mut classes = self.facts.all_classes().map(|class| self.facts.class(class));
        self.target.reservation(self.function, register) == Reservation::Free
            && classes.any(|class| class.is_allocatable() && class.contains(register))
    }

    pub(super) fn check_edges(&mut self, block: Block) {
        let function = self.function;
        let successors = || function.successors(block).iter().map(|successor| successor.block);
        let repeats = has_repeats(function.predecessors(block), |&from| from);
        self.expect(!repeats, block, "MBB has duplicate entries in its predecessor list.");
        let repeats = has_repeats(function.successors(block), |to| to.block);
        self.expect(!repeats, block, "MBB has duplicate entries in its successor list.");

        let Some(Exits { conditional, jump }) = self.exits(block) else { return };
        let is_successor = |target| successors().any(|successor| successor == target);
        let mut targets = conditional.into_iter().chain(jump);
        self.expect(
            targets.next().is_none_or(is_successor),
            block,
            "MBB exits via jump or conditional branch, but its target isn't a CFG successor!",
        );
        self.expect(
            targets.next().is_none_or(is_successor),
            block,
            "MBB exits via conditional branch, but its target isn't a CFG successor!",
        );

        // Without a branch a block may also end in a call that never returns, and go nowhere.
        let next = function.next_block(block).filter(|_| jump.is_none());
        match (conditional, jump, next) {
            (Some(_), None, None) => {
                self.report(block, "MBB conditionally falls through out of function!");
            }
            (Some(_), None, Some(next)) if !is_successor(next) => self.report(
                block,
                "MBB exits via conditional branch/fall-through but the CFG successors don't match \
                 the actual successors!",
            ),
            _ => {}
        }
        for successor in successors() {
            self.expect(
                [conditional, jump, next].contains(&Some(successor))
                    || self.is_entered_abnormally(successor),
                block,
                "MBB has unexpected successors which are not branch targets, fallthrough, EHPads, \
                 or inlineasm_br targets.",
            );
        }
    }

    /// `None` unless the block ends in at most a conditional branch and then a jump.
    fn exits(&self, block: Block) -> Option<Exits> {
        let function = self.function;
        let mut exits = Exits::default();
        for inst in function.insts_reversed(block).filter(|&inst| !function.is_debug(inst)) {
            if function.flags(inst).contains(InstFlags::BUNDLED_WITH_PREVIOUS) {
                return None;
            }
            if !function.is_terminator(inst) {
                break;
            }
            let target = || function.operands(inst).iter().find_map(|operand| operand.as_block());
            match (self.target.terminator_kind(function, inst), exits.conditional, exits.jump) {
                (TerminatorKind::NoTransfer, ..) => {}
                (TerminatorKind::Jump, None, None) => exits.jump = Some(target()?),
                (TerminatorKind::Conditional, None, _) => exits.conditional = Some(target()?),
                _ => return None,
            }
        }
        Some(exits)
    }

    /// A bundle counts as a terminator if any of its instructions is one.
    fn starts_terminator_bundle(&self, mut inst: Inst) -> bool {
        while !self.function.is_terminator(inst) {
            let continues = self.function.flags(inst).contains(InstFlags::BUNDLED_WITH_NEXT);
            match self.function.next_inst(inst).filter(|_| continues) {
                Some(next) => inst = next,
                None => return false,
            }
        }
        true
    }

    #[inline]
    pub(super) fn check_position(
        &mut self,
        inst: Inst,
        info: OpcodeInfo,
        order: &mut InstructionOrder,
    ) {
        let function = self.function;
        if !function.flags(inst).contains(InstFlags::BUNDLED_WITH_PREVIOUS) {
            let is_bundle = function.flags(inst).contains(InstFlags::BUNDLED_WITH_NEXT);
            if info.is(Property::Terminator) || is_bundle && self.starts_terminator_bundle(inst) {
                order.first_terminator.get_or_insert(inst);
            } else if let Some(first) = order.first_terminator
                && function.opcode(first) != op::G_INVOKE_REGION_START
            {
                let first = print::instruction(function, first);
                let note = format!("First terminator was:\t{first}");
                self.report_with(
                    inst,
                    "Non-terminator instruction after the first terminator",
                    note,
                );
            }
        }
        if !function.is_phi(inst) {
            order.past_phis = true;
            return;
        }
        let allowed = !self.has(Properties::NO_PHIS);
        self.expect(allowed, inst, "Found PHI instruction with NoPHIs property set");
        self.expect(!order.past_phis, inst, "Found PHI instruction after non-PHI");
    }

    /// Searches the shorter list: a switch has many successors, and its join many predecessors.
    pub(super) fn is_edge(&self, from: Block, to: Block) -> bool {
        let (outgoing, incoming) = (self.function.successors(from), self.function.predecessors(to));
        match outgoing.len() < incoming.len() {
            true => outgoing.iter().any(|successor| successor.block == to),
            false => incoming.contains(&from),
        }
    }

    pub(super) fn check_phis(&mut self, block: Block) {
        let function = self.function;
        for phi in function.insts(block).take_while(|&inst| function.is_phi(inst)) {
            self.check_phi(phi);
        }
    }

    fn check_phi(&mut self, inst: Inst) {
        let function = self.function;
        let block = function.block_of(inst);
        let at = |index| Use { inst, index };
        let [result, inputs @ ..] = function.operands(inst) else { return };
        let Some(result) = result.as_reg_operand().filter(|result| result.is_def()) else {
            return self.report(at(0), "Expected first PHI operand to be a register def");
        };
        let unusual = RegFlags::IMPLICIT | RegFlags::INTERNAL | RegFlags::EARLY_CLOBBER;
        let is_plain = !result.flags.intersects(unusual) && result.tied_to.is_none();
        self.expect(is_plain, at(0), "Unexpected flag on PHI operand");
        let is_virtual = result.reg.is_virtual();
        self.expect(is_virtual, at(0), "Expected first PHI operand to be a virtual register");

        let mut sources = SmallVec::<[Block; 8]>::new();
        for (pair, index) in inputs.chunks(2).zip((1..).step_by(2)) {
            let Operand::Reg(value) = pair[0] else {
                self.report(at(index), "Expected PHI operand to be a register");
                continue;
            };
            let is_plain = !value.flags.intersects(unusual) && value.tied_to.is_none();
            self.expect(is_plain, at(index), "Unexpected flag on PHI operand");
            let last = at(index + pair.len() - 1);
            let Some(source) = pair.get(1).and_then(|source| source.as_block()) else {
                self.report(last, "Expected PHI operand to be a basic block");
                continue;
            };
            let is_in_order = function.predecessors(block).get(index / 2) == Some(&source);
            if self.expect(
                is_in_order || self.is_edge(source, block),
                last,
                "PHI input is not a predecessor block",
            ) {
                sources.push(source);
                self.note_phi_input(at(index), value, source);
            }
        }
        if !self.dominators.is_reachable(block) || *sources == *function.predecessors(block) {
            return;
        }
        sources.sort_unstable();
        for &predecessor in function.predecessors(block) {
            if sources.binary_search(&predecessor).is_err() {
                let note = format!("{predecessor} is a predecessor according to the CFG.");
                self.report_with(inst, "Missing PHI operand", note);
            }
        }
    }
}
