//! Invariants that passes rely on, and that llc's verifier does not check. llc crashes or hangs on
//! input that breaks them.

use rllc_facts::{Opcode, OpcodeInfo, Property, op};
use rustc_hash::FxHashMap;

use super::Verifier;
use super::virtuals::reads;
use crate::{Block, Inst, Properties, Use};

#[derive(PartialEq)]
enum Visit {
    Open,
    Closed,
}

/// Whether passes look through this opcode with no depth limit.
fn is_looked_through(opcode: Opcode) -> bool {
    use rllc_facts::op::*;
    match opcode {
        COPY | G_FREEZE | G_BITCAST | G_INTTOPTR | G_PTRTOINT | G_PTR_ADD => true,
        G_TRUNC | G_ANYEXT | G_ZEXT | G_SEXT | G_SEXT_INREG => true,
        G_AND | G_OR | G_XOR | G_SHL | G_LSHR | G_ASHR => true,
        G_MERGE_VALUES | G_UNMERGE_VALUES | G_EXTRACT | G_INSERT => true,
        G_BUILD_VECTOR | G_CONCAT_VECTORS | G_INSERT_VECTOR_ELT | G_SHUFFLE_VECTOR => true,
        _ => opcode.is_hint(),
    }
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

    /// Only implicit operands and the opcodes of convergence control take a token, which has no bits.
    pub(super) fn check_tokens(&mut self) {
        let function = self.function;
        for token in function.vregs().filter(|&reg| function.ty(reg) == crate::Type::TOKEN) {
            for at in function.defs(token).chain(function.uses(token)) {
                let is_value = function.info(at.inst).is(Property::PreIsel)
                    && !function.operand(at.inst, at.index).is_implicit();
                self.expect(!is_value, at, "Generic instruction cannot take a token as a value");
            }
        }
    }

    /// Rejects a cycle of such instructions, which would hang a walk up the definitions. Other
    /// cycles are accepted, since some of LLVM's tests have one. Only uses that are not known to be
    /// dominated by their definition can be on a cycle.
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
                None if is_looked_through(function.opcode(inst)) => {}
                _ => continue,
            }
            visits.insert(inst, Visit::Open);
            pending.push((inst, Visit::Closed));
            // No walk goes on through a shift's amount.
            let is_shift = matches!(function.opcode(inst), op::G_SHL | op::G_LSHR | op::G_ASHR);
            let operands =
                function.operands(inst).iter().take(if is_shift { 2 } else { usize::MAX });
            let operands = operands.filter_map(|each| each.as_reg_operand());
            let inputs = operands.filter(|&each| !each.is_def() && reads(each));
            let defs = inputs.filter_map(|input| function.def(input.reg.as_virtual()?));
            pending.extend(defs.map(|def| (def, Visit::Open)));
        }
    }
}
