//! What passes assume although llc's verifier does not check it. llc crashes or hangs without it.

use rllc_facts::{OpcodeInfo, Property};
use rustc_hash::FxHashMap;

use super::Verifier;
use super::virtuals::reads;
use crate::{Block, Inst, Properties, Use};

#[derive(PartialEq)]
enum Visit {
    Open,
    Closed,
}

impl Verifier<'_> {
    /// The operands that a target's own generic opcode declares with a type do have one.
    #[inline]
    pub(super) fn check_target_generic(&mut self, inst: Inst, info: OpcodeInfo) {
        let (function, opcode) = (self.function, self.function.opcode(inst));
        if !self.for_passes || !info.is(Property::PreIsel) {
            return;
        }
        let operands = function.operands(inst).iter().zip(info.operands());
        for (index, (operand, expected)) in operands.enumerate() {
            if expected.type_index().is_some() && !self.target.may_lack_type(opcode, index) {
                let is_typed = operand.as_reg().is_some_and(|reg| self.type_of(reg).is_valid());
                let message = "Generic instruction is missing a virtual register type";
                self.expect(is_typed, Use { inst, index }, message);
            }
        }
    }

    /// No value is computed from itself, except through a PHI: walks up the definitions must end.
    /// A cycle has a use that its definition does not dominate, or lies in code where dominance
    /// says nothing or was not checked.
    pub(super) fn check_cycles(&mut self) {
        let function = self.function;
        let tracked = self.has(Properties::TRACKS_LIVENESS);
        let is_unchecked = |block: &Block| !tracked || !self.dominators.is_reachable(*block);
        let unchecked = function.blocks().iter().copied().filter(is_unchecked);
        let suspects = unchecked.flat_map(|block| function.insts(block));
        let suspects = suspects.chain(self.doubtful.iter().filter_map(|&reg| function.def(reg)));

        let mut visits = FxHashMap::default();
        let mut pending: Vec<_> = suspects.map(|inst| (inst, Visit::Open)).collect();
        while let Some((inst, visit)) = pending.pop() {
            if visit == Visit::Closed {
                visits.insert(inst, visit);
                continue;
            }
            match visits.get(&inst) {
                Some(Visit::Open) => return self.report(inst, "Value is computed from itself"),
                None if !function.is_phi(inst) => {}
                _ => continue,
            }
            visits.insert(inst, Visit::Open);
            pending.push((inst, Visit::Closed));
            let operands = function.operands(inst).iter().filter_map(|each| each.as_reg_operand());
            let inputs = operands.filter(|&each| !each.is_def() && reads(each));
            let defs = inputs.filter_map(|input| function.def(input.reg.as_virtual()?));
            pending.extend(defs.map(|def| (def, Visit::Open)));
        }
    }
}
