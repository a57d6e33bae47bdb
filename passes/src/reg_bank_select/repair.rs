//! Bringing an operand's value to the bank that a mapping wants, whole or in parts.

use rllc_mir::{Constraint, Function, Inst, InstFlags, Operand, Position, Type, VReg, op};
use smallvec::SmallVec;

use super::mapping::ValueMapping;
use crate::{Dest, MachineIRBuilder};

type Parts = SmallVec<[VReg; 2]>;

/// The new registers of one instruction's repaired operands. The code that connects them to the
/// old ones is in place, but the instruction itself is unchanged.
#[doc(alias = "OperandsMapper")]
#[derive(Default)]
pub struct Repairs(Vec<(usize, Parts)>);

impl Repairs {
    /// The operand's new registers, lowest first; none if it needed no repair.
    pub fn parts(&self, index: usize) -> &[VReg] {
        self.0.iter().find(|(each, _)| *each == index).map_or(&[], |(_, parts)| parts)
    }

    /// Puts the new register in each operand that was repaired in one piece.
    #[doc(alias = "applyDefaultMapping")]
    #[inline]
    pub fn substitute(&self, func: &mut Function, inst: Inst) {
        if !self.0.is_empty() {
            self.substitute_all(func, inst);
        }
    }

    #[inline(never)]
    fn substitute_all(&self, func: &mut Function, inst: Inst) {
        for (index, parts) in &self.0 {
            if let [new] = parts[..] {
                func.set_reg(inst, *index, new);
            }
        }
    }

    /// Adds a copy, or a merge after a definition, or an unmerge before a use.
    #[doc(alias = "repairReg")]
    pub fn add(&mut self, b: &mut MachineIRBuilder<'_>, index: usize, to: ValueMapping) {
        let (func, inst) = (&mut *b.func, b.root);
        let (old, is_def) = (func.vreg(inst, index), func.operand(inst, index).is_def());
        let (whole, bank) = (func.ty(old), Constraint::Bank(to.bank));
        let part = part_type(whole, to.parts.into());
        let parts: Parts = (0..to.parts).map(|_| func.new_constrained_vreg(part, bank)).collect();
        let opcode = match (to.parts, is_def) {
            (1, _) => op::COPY,
            (_, false) => op::G_UNMERGE_VALUES,
            _ if part.is_vector() => op::G_CONCAT_VECTORS,
            _ if whole.is_vector() => op::G_BUILD_VECTOR,
            _ => op::G_MERGE_VALUES,
        };
        let (defs, uses) = if is_def { (&[old][..], &parts[..]) } else { (&parts[..], &[old][..]) };
        let defs: SmallVec<[Dest; 2]> = defs.iter().map(|&reg| reg.into()).collect();
        let uses: SmallVec<[Operand; 2]> = uses.iter().map(|&reg| reg.into()).collect();
        if is_def && func.constraint(old) == Constraint::None {
            func.set_constraint(old, bank);
        }
        let position = position(func, inst, index);
        b.at(position, |b| b.build_raw(opcode, &defs, &uses, InstFlags::empty()));
        self.0.push((index, parts));
    }
}

/// The type of one of `count` equal parts of a value. A vector is split between its lanes.
pub fn part_type(whole: Type, count: u32) -> Type {
    match count {
        1 => whole,
        _ if whole.lanes().is_multiple_of(count) => whole.with_lanes(whole.lanes() / count),
        _ => Type::scalar(whole.bits() / count),
    }
}

fn position(func: &Function, inst: Inst, index: usize) -> Position {
    let block = func.block_of(inst);
    let incoming = func.operands(inst).get(index + 1).and_then(|operand| operand.as_block());
    match (func.operand(inst, index).is_def(), incoming) {
        (true, _) if func.is_phi(inst) => func.after_phis(block),
        (true, _) => func.after(inst),
        (false, Some(from)) if func.is_phi(inst) => {
            func.before_leaving(from, func.vreg(inst, index))
        }
        (false, _) if func.is_terminator(inst) => func.before_terminators(block),
        (false, _) => Position::Before(inst),
    }
}
