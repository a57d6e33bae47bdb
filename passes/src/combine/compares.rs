//! Negating trees of compares, merging pairs of compares, and inverting conditional branches.

use rllc_mir::{Function, Inst, InstFlags, Int, Opcode, Predicate, VReg, op};

use crate::analysis::{
    ConstantRange, KnownBits, constant_value, def_through_copies, def_through_copies_if,
};
use crate::{Context, MachineIRBuilder, operands};

pub fn known_compare(
    cx: &Context<'_>,
    predicate: Predicate,
    left: VReg,
    right: VReg,
) -> Option<bool> {
    // Constants are on the right, so most compares are dismissed without a look at the left.
    let right = cx.values().known_bits_if_any(right, &cx.values().query(right))?;
    match cx.values().known_bits_if_any(left, &cx.values().query(left)) {
        Some(left) => left.compare(predicate, &right),
        None if predicate.is_equality() => None,
        None => KnownBits::unknown(right.width()).compare(predicate, &right),
    }
}

/// The compares, ands and ors of a tree, parents first.
pub struct Negation(Vec<Inst>);

pub fn negation(cx: &Context<'_>, tree: VReg, truth: &Int) -> Option<Negation> {
    let member = |reg| cx.func.def(reg).filter(|_| cx.func.has_one_use(reg));
    let (mut members, mut compare) = (vec![member(tree)?], None);
    let mut next = 0;
    while let Some(&inst) = members.get(next) {
        match cx.func.opcode(inst) {
            op::G_AND | op::G_OR => {
                members.extend([member(cx.func.vreg(inst, 1))?, member(cx.func.vreg(inst, 2))?]);
            }
            // Integer and float compares may differ in what they give for true.
            opcode @ (op::G_ICMP | op::G_FCMP) if *compare.get_or_insert(opcode) == opcode => {}
            _ => return None,
        }
        next += 1;
    }
    let expected = cx.pass.lowering.true_value(cx.func.ty(tree), compare? == op::G_FCMP);
    (*truth == Int::new(truth.width(), expected)).then_some(Negation(members))
}

pub fn negate(func: &mut Function, Negation(members): &Negation) {
    for &inst in members {
        if let Some(predicate) = func.operand(inst, 1).as_predicate() {
            func.set_operand(inst, 1, predicate.inverse().into());
        } else {
            let dual = if func.opcode(inst) == op::G_AND { op::G_OR } else { op::G_AND };
            let flags = func.flags(inst) - InstFlags::POISON;
            func.set_opcode(inst, dual);
            func.set_flags(inst, flags);
        }
    }
}

/// The fact that a register's value is in a range.
struct Membership {
    value: VReg,
    range: ConstantRange,
}

impl Membership {
    /// What a compare with a constant says, if nothing else uses it.
    fn of(func: &Function, result: VReg) -> Option<Membership> {
        let compare = def_through_copies_if(func, result, op::G_ICMP)?;
        let (predicate, value) = (func.operand(compare, 1).as_predicate()?, func.vreg(compare, 2));
        let bound = constant_value(func, func.vreg(compare, 3))?;
        (func.has_one_use(func.vreg(compare, 0)) && func.ty(value).is_scalar())
            .then(|| Membership { value, range: ConstantRange::satisfying(predicate, &bound) })
    }

    /// The same fact about `x`, where the value is `x + c`.
    fn without_offset(self, func: &Function) -> Membership {
        let shifted = def_through_copies_if(func, self.value, op::G_ADD).and_then(|sum| {
            let offset = constant_value(func, func.vreg(sum, 2))?;
            Some(Membership { value: func.vreg(sum, 1), range: self.range.subtract(&offset) })
        });
        shifted.unwrap_or(self)
    }
}

pub fn range_test(func: &Function, logic: Inst) -> Option<(VReg, Int, Int, Predicate, Int)> {
    let mut left = Membership::of(func, func.vreg(logic, 1))?;
    let mut right = Membership::of(func, func.vreg(logic, 2))?;
    if left.value != right.value {
        (left, right) = (left.without_offset(func), right.without_offset(func));
    }
    if left.value != right.value {
        return None;
    }
    // By De Morgan's law, an and is the negated union of the negated ranges.
    let is_and = func.opcode(logic) == op::G_AND;
    let oriented = |range: ConstantRange| if is_and { range.inverse() } else { range };
    let (mask, union) = masked_union(oriented(left.range), oriented(right.range))?;
    let (predicate, bound, offset) = oriented(union).as_compare();
    Some((left.value, mask, offset, predicate, bound))
}

/// A mask and a range such that `x & mask` is in it just when `x` is in one of the two.
fn masked_union(first: ConstantRange, second: ConstantRange) -> Option<(Int, ConstantRange)> {
    let width = first.width();
    if let Some(union) = first.exact_union(&second) {
        return Some((Int::all_ones(width), union));
    }
    // Two ranges that differ in one bit coincide once it is cleared.
    let bit = first.lower() ^ second.lower();
    let coincide = !first.is_wrapped()
        && !second.is_wrapped()
        && bit.is_power_of_two()
        && bit == &first.unsigned_max() ^ &second.unsigned_max()
        && first.size() == second.size();
    let lower = if first.lower().unsigned_cmp(second.lower()).is_lt() { first } else { second };
    coincide.then(|| (!&bit, lower))
}

pub fn masked_and_offset(
    b: &mut MachineIRBuilder<'_>,
    mut value: VReg,
    mask: &Int,
    offset: &Int,
) -> VReg {
    let ty = b.func.ty(value);
    let steps = [(op::G_AND, mask, mask.is_all_ones()), (op::G_ADD, offset, offset.is_zero())];
    for (opcode, constant, _) in steps.into_iter().filter(|&(.., is_identity)| !is_identity) {
        let constant = b.int_constant(ty, constant);
        value = b.build(opcode, ty, operands![value, constant]);
    }
    value
}

/// A float predicate's number is the set of outcomes that it accepts.
pub fn joined_predicate(logic: Opcode, first: Predicate, second: Predicate) -> Predicate {
    let (first, second) = (first as usize, second as usize);
    Predicate::ALL[if logic == op::G_AND { first & second } else { first | second }]
}

pub fn float_test(
    b: &mut MachineIRBuilder<'_>,
    predicate: Predicate,
    first: VReg,
    second: VReg,
) -> VReg {
    let ty = b.func.ty(first);
    let [first, second] = [first, second]
        .map(|reg| def_through_copies(b.func, reg).expect("both are matched compares"));
    match predicate {
        Predicate::FloatFalse => b.constant(ty, 0),
        Predicate::FloatTrue => b.constant(ty, b.pass.lowering.true_value(ty, true)),
        _ => {
            let inputs = [predicate.into(), b.func.operand(first, 2), b.func.operand(first, 3)];
            b.build_with(op::G_FCMP, ty, &inputs, b.func.flags(first) | b.func.flags(second))
        }
    }
}

pub fn branch_to_next_block(func: &Function, jump: Inst) -> Option<Inst> {
    let conditional = func.insts_before(jump).find(|&inst| !func.is_debug(inst))?;
    let next = func.next_block(func.block_of(jump))?;
    (func.opcode(conditional) == op::G_BRCOND
        && func.operand(conditional, 1).as_block() == Some(next)
        && func.operand(jump, 0).as_block() != Some(next))
    .then_some(conditional)
}

pub fn swap_branches(b: &mut MachineIRBuilder<'_>, jump: Inst, conditional: Inst) {
    let (condition, far) = (b.func.vreg(conditional, 0), b.func.operand(jump, 0));
    let (ty, next) = (b.func.ty(condition), b.func.operand(conditional, 1));
    b.build_before(conditional);
    let truth = b.constant(ty, b.pass.lowering.true_value(ty, false));
    let negated = b.build(op::G_XOR, ty, operands![condition, truth]);
    b.func.set_operand(jump, 0, next);
    b.func.set_operands(conditional, operands![negated, far]);
}
