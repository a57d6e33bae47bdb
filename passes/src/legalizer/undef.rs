//! Each use of an undef may see another value. An expansion that reads an input twice could then
//! give what the operation cannot, such as a maximum below its other operand, so such an input is
//! frozen first.
//!
//! Only the program's own undefs count: nothing reads the lanes that the legalizer pads with.

use cranelift_entity::SecondaryMap;
use rllc_mir::op::*;
use rllc_mir::{Change, Function, Inst, Opcode, Position, VReg};
use rustc_hash::FxHashSet;

use super::operands::{input_indices, map_input};
use crate::analysis::{constant_value, def_through_copies_if, may_load};
use crate::legality::{Action, Query};
use crate::{MachineIRBuilder, operands};

/// One bit for each lane. Longer vectors have all or none.
type Lanes = u64;
const ALL: Lanes = Lanes::MAX;

/// The lanes of each register that are computed from a `G_IMPLICIT_DEF`.
#[derive(Default)]
pub(super) struct UndefLanes {
    lanes: SecondaryMap<VReg, Lanes>,
    is_any: bool,
}

impl UndefLanes {
    pub fn new(func: &Function, mut pending: Vec<Inst>) -> UndefLanes {
        let mut undef = UndefLanes { is_any: !pending.is_empty(), ..UndefLanes::default() };
        while let Some(inst) = pending.pop() {
            if undef.update(func, inst) {
                pending.extend(func.results(inst).flat_map(|result| func.users(result)));
            }
        }
        undef
    }

    pub fn reaches(&self, func: &Function, inst: Inst) -> bool {
        self.is_any && func.results(inst).chain(func.inputs(inst)).any(|reg| self.lanes[reg] != 0)
    }

    /// Propagates undef lanes through the instructions built since this place in the journal.
    pub fn follow(&mut self, func: &Function, place: usize) {
        let mut wide = FxHashSet::default();
        for &change in &func.changes()[place..] {
            if let Change::Created(inst) | Change::Changed(inst) = change
                && !func.is_erased(inst)
                && (!func.is_wide(inst) || wide.insert(inst))
            {
                self.update(func, inst);
            }
        }
    }

    /// Freezes those inputs of the root that `action` must not read twice.
    pub fn freeze_inputs(&self, b: &mut MachineIRBuilder<'_>, action: Action) {
        let (root, opcode) = (b.root, b.func.opcode(b.root));
        let is_undef = |reg| def_through_copies_if(b.func, reg, G_IMPLICIT_DEF).is_some();
        if gives_any_value(opcode) && b.func.inputs(root).all(is_undef) {
            return;
        }
        let is_reversed = (opcode, action) == (G_FSHL, Action::Lower)
            && b.context().legality().is_legal(G_FSHR, &Query::of(b.func, root).types);
        for (input, index) in input_indices(&b.context()).enumerate() {
            let value = b.func.vreg(root, index);
            let is_harmless = tolerates_plain_undef(opcode, input)
                && def_through_copies_if(b.func, value, G_IMPLICIT_DEF).is_some();
            let is_read_twice = reads_twice(opcode, action, input) || input == 0 && is_reversed;
            if self.lanes[value] != 0 && is_read_twice && !is_harmless {
                map_input(b, index, |b, old| b.build(G_FREEZE, b.func.ty(old), operands![old]));
            }
        }
    }

    /// The parts of a `G_SEXT` are found apart, and must agree on the sign. If the root splits one,
    /// this freezes what it extends.
    pub fn freeze_split_sign(&self, b: &mut MachineIRBuilder<'_>) {
        if b.func.opcode(b.root) == G_UNMERGE_VALUES
            && let whole = b.func.vreg(b.root, b.func.def_count(b.root))
            && b.func.ty(whole).is_scalar()
            && let Some(extension) = def_through_copies_if(b.func, whole, G_SEXT)
            && let narrow = b.func.vreg(extension, 1)
            && self.lanes[narrow] != 0
        {
            let frozen = b.at(Position::Before(extension), |b| {
                b.build(G_FREEZE, b.func.ty(narrow), operands![narrow])
            });
            b.func.set_reg(extension, 1, frozen);
        }
    }

    /// Whether more lanes of the results are now undef.
    fn update(&mut self, func: &Function, inst: Inst) -> bool {
        let mut has_grown = false;
        let for_all = func.is_wide(inst).then(|| self.of_any_input(func, inst));
        for (index, result) in func.results(inst).enumerate() {
            let lanes = for_all.unwrap_or_else(|| self.of_result(func, inst, index));
            let lanes = lanes & first_lanes(func.ty(result).lanes());
            has_grown |= lanes & !self.lanes[result] != 0;
            self.lanes[result] |= lanes;
        }
        has_grown
    }

    fn of_any_input(&self, func: &Function, inst: Inst) -> Lanes {
        if func.inputs(inst).any(|reg| self.lanes[reg] != 0) { ALL } else { 0 }
    }

    fn of_result(&self, func: &Function, inst: Inst, index: usize) -> Lanes {
        let count = |reg: VReg| func.ty(reg).lanes();
        let input = |index: usize| self.lanes[func.vreg(inst, index)];
        let spread = |lanes: Lanes| if lanes == 0 { 0 } else { ALL };
        let lane_at = |index| Some(constant_value(func, func.vreg(inst, index))?.at_most(63));
        let Some(result) = func.operand(inst, index).as_vreg() else { return 0 };
        let is_short = |reg| count(reg) < Lanes::BITS && !func.ty(reg).is_scalable();
        match func.opcode(inst) {
            G_IMPLICIT_DEF => ALL,
            G_FREEZE => 0,
            _ if may_load(func, inst) => 0,
            _ if !func.inputs(inst).chain([result]).all(is_short) => self.of_any_input(func, inst),
            G_BUILD_VECTOR | G_BUILD_VECTOR_TRUNC | G_CONCAT_VECTORS => {
                let parts = func.inputs(inst).zip(0..);
                parts.fold(0, |all, (part, n)| all | self.lanes[part] << (n * count(part)))
            }
            G_UNMERGE_VALUES => {
                let whole = func.vreg(inst, func.def_count(inst));
                match func.ty(whole).element() == func.ty(result).element() {
                    true => self.lanes[whole] >> (index as u32 * count(result)),
                    false => spread(self.lanes[whole]),
                }
            }
            G_EXTRACT_VECTOR_ELT if let Some(lane) = lane_at(2) => input(1) >> lane,
            G_INSERT_VECTOR_ELT if let Some(lane) = lane_at(3) => {
                input(1) & !(1 << lane) | input(2) << lane
            }
            G_SHUFFLE_VECTOR if let Some(mask) = func.shuffle_mask(func.operand(inst, 3)) => {
                let both = u128::from(input(1)) | u128::from(input(2)) << count(func.vreg(inst, 1));
                let picks_undef = |&from: &i32| from >= 0 && both >> from & 1 != 0;
                mask.iter().rev().fold(0, |all, from| all << 1 | Lanes::from(picks_undef(from)))
            }
            opcode => func.inputs(inst).fold(0, |all, reg| {
                let keeps_lanes = count(reg) == count(result)
                    && (opcode == COPY || super::elements::is_lanewise(opcode));
                all | if keeps_lanes { self.lanes[reg] } else { spread(self.lanes[reg]) }
            }),
        }
    }
}

fn first_lanes(count: u32) -> Lanes {
    ALL.checked_shl(count.max(1)).map_or(ALL, |others| !others)
}

/// Whether the expansion reads this input, or something that it computes from it, more than once.
fn reads_twice(opcode: Opcode, action: Action, input: usize) -> bool {
    let has_overflow = matches!(
        opcode,
        G_UADDO | G_USUBO | G_SADDO | G_SSUBO | G_UADDE | G_USUBE | G_SADDE | G_SSUBE
    ) || matches!(opcode, G_UMULO | G_SMULO);
    match (action, opcode) {
        (Action::Lower | Action::Custom, G_FSHL | G_FSHR) => input == 2,
        (Action::Lower | Action::Custom, G_ABS) => true,
        (Action::Custom, G_SDIV | G_UDIV | G_SREM | G_UREM | G_SDIVREM | G_UDIVREM) => input == 0,
        (Action::Lower, G_SELECT) => input == 0,
        (Action::Lower, G_VECTOR_COMPRESS) => input == 1,
        (Action::Lower, G_SREM | G_UREM | G_SMIN | G_SMAX | G_UMIN | G_UMAX | G_ABDS | G_ABDU)
        | (Action::Lower, G_SCMP | G_UCMP | G_ROTL | G_ROTR | G_BSWAP | G_BITREVERSE)
        | (Action::Lower, G_UADDSAT | G_SADDSAT | G_USUBSAT | G_SSUBSAT | G_USHLSAT | G_SSHLSAT)
        | (Action::Lower, G_CTLZ | G_CTTZ | G_CTPOP | G_IS_FPCLASS)
        | (Action::Lower | Action::NarrowScalar(0, _), G_FPTOSI_SAT | G_FPTOUI_SAT) => true,
        (Action::Lower | Action::WidenScalar(0, _), _) => has_overflow,
        (Action::NarrowScalar(0, _), G_SELECT) => input == 0,
        (Action::NarrowScalar(0, _), G_MUL | G_UMULH | G_SHL | G_LSHR | G_ASHR | G_SEXT_INREG)
        | (Action::NarrowScalar(1, _), G_CTLZ | G_CTLZ_ZERO_UNDEF | G_CTTZ | G_CTTZ_ZERO_UNDEF)
        | (Action::NarrowScalar(1, _), G_ICMP) => true,
        _ => false,
    }
}

/// Whether the expansion gives a possible result even unfrozen, if this input is a plain
/// `G_IMPLICIT_DEF`.
fn tolerates_plain_undef(opcode: Opcode, input: usize) -> bool {
    match opcode {
        G_BSWAP | G_BITREVERSE | G_MUL | G_ICMP | G_SCMP | G_UCMP | G_IS_FPCLASS => true,
        G_ROTL | G_ROTR | G_SHL | G_LSHR | G_FSHL => input == 0,
        _ => false,
    }
}

/// Whether every result is possible if all the inputs are undef.
fn gives_any_value(opcode: Opcode) -> bool {
    matches!(opcode, G_SMIN | G_SMAX | G_UMIN | G_UMAX | G_SELECT | G_SHL | G_LSHR | G_ASHR)
        || matches!(opcode, G_UADDSAT | G_SADDSAT | G_USUBSAT | G_SSUBSAT)
        || matches!(opcode, G_UADDO | G_USUBO | G_SADDO | G_SSUBO | G_UMULO | G_SMULO)
}
