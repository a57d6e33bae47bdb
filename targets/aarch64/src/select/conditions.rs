//! Setting the flags just before the instruction that reads them.

use rllc_aarch64_facts::{class, op, reg};
use rllc_mir::{Inst, InstFlags, Operand, Predicate, Type, VReg};
use rllc_passes::Context;
use rllc_passes::rules::RuleTable;

use super::chains::Chain;
use super::code::Code;
use super::operands::known_number;
use crate::rules::{FOLDING_COMPARES, PLAIN_COMPARES};

pub fn is_scalar_compare(cx: &Context<'_>, inst: Inst) -> bool {
    let compared = || cx.operand_type(inst, 2);
    match cx.opcode(inst) {
        op::G_ICMP => !compared().is_vector() && matches!(compared().bits(), 32 | 64),
        op::G_FCMP => matches!(compared(), Type::S16 | Type::S32 | Type::S64),
        _ => false,
    }
}

pub(super) fn predicate_of(cx: &Context<'_>, compare: Inst) -> Option<Predicate> {
    is_scalar_compare(cx, compare).then(|| cx.operand(compare, 1).as_predicate())?
}

/// The code for `predicate` on the operands of `compare`.
pub(super) fn code_of(cx: &Context<'_>, compare: Inst, predicate: Predicate) -> Option<Code> {
    // Against zero the sign alone decides, which lets later passes reuse more flags.
    let is_against_zero = || known_number(cx, cx.vreg(compare, 3)) == Some(0);
    match predicate {
        Predicate::Slt if is_against_zero() => Some(Code::Mi),
        Predicate::Sge if is_against_zero() => Some(Code::Pl),
        _ => Code::of(predicate),
    }
}

pub fn compare_code(cx: &Context<'_>, compare: Inst) -> Option<i64> {
    let predicate = predicate_of(cx, compare)?;
    let is_negation = |index| movable_negation(cx, cx.vreg(compare, index), predicate).is_some();
    let predicate = if is_negation(2) && !is_negation(3) { predicate.swapped() } else { predicate };
    Some(code_of(cx, compare, predicate)? as i64)
}

pub fn movable_negation(cx: &Context<'_>, reg: VReg, predicate: Predicate) -> Option<VReg> {
    let negation = cx.def_through_copies_if(reg, op::G_SUB)?;
    let keeps_order = matches!(predicate, Predicate::Eq | Predicate::Ne)
        || predicate.is_signed() && cx.flags(negation).contains(InstFlags::NSW);
    (keeps_order && known_number(cx, cx.vreg(negation, 1)) == Some(0)).then(|| cx.vreg(negation, 2))
}

pub fn either_code(predicate: Predicate) -> Option<(i64, i64)> {
    Code::either(predicate).map(|[first, second]| (first as i64, second as i64))
}

pub fn set_flags(cx: &mut Context<'_>, compare: Inst) {
    set_flags_by(cx, compare, &FOLDING_COMPARES);
}

pub(super) fn set_flags_by(cx: &mut Context<'_>, compare: Inst, rules: &'static RuleTable) {
    let reader = std::mem::replace(&mut cx.root, compare);
    let fired = cx.apply_rules(rules);
    debug_assert!(fired.is_some(), "each table covers all scalar compares");
    cx.root = reader;
}

pub fn code_if(cx: &mut Context<'_>, condition: VReg, is_true: bool) -> i64 {
    let code = fold_condition(cx, condition).unwrap_or_else(|| {
        const LOWEST_BIT: Operand = Operand::Imm(0);
        cx.emit(op::ANDSWri, &[class::GPR32.into()], &[condition.into(), LOWEST_BIT]);
        Code::Ne as i64
    });
    code ^ i64::from(!is_true)
}

/// Redoes the compares behind a condition that only selects read, so that its value can die.
fn fold_condition(cx: &mut Context<'_>, condition: VReg) -> Option<i64> {
    let def = cx.def(condition)?;
    if !is_scalar_compare(cx, def) {
        return Chain::of(cx, condition).map(|chain| chain.emit(cx) as i64);
    } else if cx.users(condition).any(|user| cx.opcode(user) != op::G_SELECT) {
        return None;
    }
    let code = compare_code(cx, def)?;
    let is_float = cx.opcode(def) == op::G_FCMP;
    set_flags_by(cx, def, if is_float { &PLAIN_COMPARES } else { &FOLDING_COMPARES });
    Some(code)
}

pub fn set_if_used(cx: &mut Context<'_>, result: VReg, code: i64) {
    if cx.uses(result).next().is_some() {
        let inputs = [reg::WZR.into(), reg::WZR.into(), (code ^ 1).into()];
        cx.emit(op::CSINCWr, &[result.into()], &inputs);
    }
}

pub fn load_carry(cx: &mut Context<'_>, carry: VReg, is_borrow: bool) {
    let producers = if is_borrow { [op::G_USUBO, op::G_USUBE] } else { [op::G_UADDO, op::G_UADDE] };
    let previous = cx.previous_inst(cx.root);
    let unused = [class::GPR32.into()];
    match previous.filter(|&inst| producers.contains(&cx.opcode(inst)) && cx.vreg(inst, 1) == carry)
    {
        // It leaves the carry in the flags. Saying so keeps it alive if its results are unused.
        Some(producer) => cx.add_operand(producer, Operand::implicit_def(reg::NZCV)),
        None if is_borrow => _ = cx.emit(op::SUBSWrr, &unused, &[reg::WZR.into(), carry.into()]),
        None => _ = cx.emit(op::SUBSWri, &unused, &[carry.into(), 1.into(), 0.into()]),
    }
}
