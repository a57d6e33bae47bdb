//! Setting NZCV just before the instruction that reads it.

use rllc_aarch64_facts::{class, op, reg};
use rllc_mir::{Function, Inst, InstFlags, Operand, Predicate, Type, VReg};
use rllc_passes::MachineIRBuilder;
use rllc_passes::analysis::def_through_copies_if;
use rllc_passes::rules::{RuleTable, apply_rules};
use rllc_passes::select::emit;

use super::ccmp::Conjunction;
use super::cond_code::CondCode;
use super::operands::known_number;
use crate::rules::{FOLDING_COMPARES, PLAIN_COMPARES};

pub fn is_scalar_compare(func: &Function, inst: Inst) -> bool {
    let compared = || func.operand_type(inst, 2);
    match func.opcode(inst) {
        op::G_ICMP => !compared().is_vector() && matches!(compared().bits(), 32 | 64),
        op::G_FCMP => matches!(compared(), Type::S16 | Type::S32 | Type::S64),
        _ => false,
    }
}

pub(super) fn predicate_of(func: &Function, compare: Inst) -> Option<Predicate> {
    is_scalar_compare(func, compare).then(|| func.operand(compare, 1).as_predicate())?
}

/// The code for `predicate` on the operands of `compare`.
pub(super) fn code_of(func: &Function, compare: Inst, predicate: Predicate) -> Option<CondCode> {
    // Against zero, MI and PL read only N, which lets later passes fold the compare into more
    // instructions.
    let is_against_zero = || known_number(func, func.vreg(compare, 3)) == Some(0);
    match predicate {
        Predicate::Slt if is_against_zero() => Some(CondCode::Mi),
        Predicate::Sge if is_against_zero() => Some(CondCode::Pl),
        _ => CondCode::of(predicate),
    }
}

pub fn compare_code(func: &Function, compare: Inst) -> Option<i64> {
    let predicate = predicate_of(func, compare)?;
    let is_negation =
        |index| movable_negation(func, func.vreg(compare, index), predicate).is_some();
    let predicate = if is_negation(2) && !is_negation(3) { predicate.swapped() } else { predicate };
    Some(code_of(func, compare, predicate)? as i64)
}

pub fn movable_negation(func: &Function, reg: VReg, predicate: Predicate) -> Option<VReg> {
    let negation = def_through_copies_if(func, reg, op::G_SUB)?;
    let keeps_order = matches!(predicate, Predicate::Eq | Predicate::Ne)
        || predicate.is_signed() && func.flags(negation).contains(InstFlags::NSW);
    (keeps_order && known_number(func, func.vreg(negation, 1)) == Some(0))
        .then(|| func.vreg(negation, 2))
}

pub fn either_code(predicate: Predicate) -> Option<(i64, i64)> {
    CondCode::either(predicate).map(|[first, second]| (first as i64, second as i64))
}

pub fn set_flags(b: &mut MachineIRBuilder<'_>, compare: Inst) {
    set_flags_by(b, compare, &FOLDING_COMPARES);
}

pub(super) fn set_flags_by(b: &mut MachineIRBuilder<'_>, compare: Inst, rules: &'static RuleTable) {
    let reader = std::mem::replace(&mut b.root, compare);
    let fired = apply_rules(b, rules);
    debug_assert!(fired.is_some(), "each table covers all scalar compares");
    b.root = reader;
}

pub fn code_if(b: &mut MachineIRBuilder<'_>, condition: VReg, is_true: bool) -> i64 {
    let code = fold_condition(b, condition).unwrap_or_else(|| {
        const LOWEST_BIT: Operand = Operand::Imm(0);
        emit(b, op::ANDSWri, &[class::GPR32.into()], &[condition.into(), LOWEST_BIT]);
        CondCode::Ne as i64
    });
    code ^ i64::from(!is_true)
}

/// Re-emits the compares that define a condition, so that its users can read NZCV and the boolean
/// becomes dead. Gives the condition code.
fn fold_condition(b: &mut MachineIRBuilder<'_>, condition: VReg) -> Option<i64> {
    let def = b.func.def(condition)?;
    if !is_scalar_compare(b.func, def) {
        return Conjunction::of(b.func, condition).map(|chain| chain.emit(b) as i64);
    } else if b.func.users(condition).any(|user| b.func.opcode(user) != op::G_SELECT) {
        return None;
    }
    let code = compare_code(b.func, def)?;
    let is_float = b.func.opcode(def) == op::G_FCMP;
    set_flags_by(b, def, if is_float { &PLAIN_COMPARES } else { &FOLDING_COMPARES });
    Some(code)
}

pub fn set_if_used(b: &mut MachineIRBuilder<'_>, result: VReg, code: i64) {
    if b.func.uses(result).next().is_some() {
        let inputs = [reg::WZR.into(), reg::WZR.into(), (code ^ 1).into()];
        emit(b, op::CSINCWr, &[result.into()], &inputs);
    }
}

pub fn load_carry(b: &mut MachineIRBuilder<'_>, carry: VReg, is_borrow: bool) {
    let producers = if is_borrow { [op::G_USUBO, op::G_USUBE] } else { [op::G_UADDO, op::G_UADDE] };
    let previous = b.func.previous_inst(b.root);
    let unused = [class::GPR32.into()];
    match previous
        .filter(|&inst| producers.contains(&b.func.opcode(inst)) && b.func.vreg(inst, 1) == carry)
    {
        // The producer leaves the carry in NZCV. The implicit def keeps it alive if its results are
        // unused.
        Some(producer) => b.func.add_operand(producer, Operand::implicit_def(reg::NZCV)),
        None if is_borrow => _ = emit(b, op::SUBSWrr, &unused, &[reg::WZR.into(), carry.into()]),
        None => _ = emit(b, op::SUBSWri, &unused, &[carry.into(), 1.into(), 0.into()]),
    }
}
