//! Trees and pairs of compares, and turning a pair of branches round.

use rllc_mir::{Inst, InstFlags, Int, Opcode, Predicate, VReg, op};

use crate::analysis::ConstantRange;
use crate::{Context, operands};

pub fn known_compare(
    cx: &Context<'_>,
    predicate: Predicate,
    left: VReg,
    right: VReg,
) -> Option<bool> {
    // Constants are on the right, so most compares are dismissed without a look at the left.
    let right = cx.telling_bits(right, &cx.query(right))?;
    cx.known_bits(left).compare(predicate, &right)
}

/// The compares, ands and ors of a tree, parents first.
pub struct Negation(Vec<Inst>);

pub fn negation(cx: &Context<'_>, tree: VReg, truth: &Int) -> Option<Negation> {
    let member = |reg| cx.def(reg).filter(|_| cx.has_one_use(reg));
    let (mut members, mut compare) = (vec![member(tree)?], None);
    let mut next = 0;
    while let Some(&inst) = members.get(next) {
        match cx.opcode(inst) {
            op::G_AND | op::G_OR => {
                members.extend([member(cx.vreg(inst, 1))?, member(cx.vreg(inst, 2))?]);
            }
            // Integer and float compares may differ in what they give for true.
            opcode @ (op::G_ICMP | op::G_FCMP) if *compare.get_or_insert(opcode) == opcode => {}
            _ => return None,
        }
        next += 1;
    }
    let expected = cx.true_value(cx.ty(tree), compare? == op::G_FCMP);
    (*truth == Int::new(truth.width(), expected)).then_some(Negation(members))
}

pub fn negate(cx: &mut Context<'_>, Negation(members): &Negation) {
    for &inst in members {
        if let Some(predicate) = cx.operand(inst, 1).as_predicate() {
            cx.set_operand(inst, 1, predicate.inverse().into());
        } else {
            let dual = if cx.opcode(inst) == op::G_AND { op::G_OR } else { op::G_AND };
            let flags = cx.flags(inst) - InstFlags::POISON;
            cx.set_opcode(inst, dual);
            cx.set_flags(inst, flags);
        }
    }
}

/// That a register's value is in a range.
struct Membership {
    value: VReg,
    range: ConstantRange,
}

impl Membership {
    /// What a compare with a constant says, if nothing else uses it.
    fn of(cx: &Context<'_>, result: VReg) -> Option<Membership> {
        let compare = cx.def_through_copies_if(result, op::G_ICMP)?;
        let (predicate, value) = (cx.operand(compare, 1).as_predicate()?, cx.vreg(compare, 2));
        let bound = cx.constant_value(cx.vreg(compare, 3))?;
        (cx.has_one_use(cx.vreg(compare, 0)) && cx.ty(value).is_scalar())
            .then(|| Membership { value, range: ConstantRange::satisfying(predicate, &bound) })
    }

    /// The same fact about `x`, where the value is `x + c`.
    fn without_offset(self, cx: &Context<'_>) -> Membership {
        let shifted = cx.def_through_copies_if(self.value, op::G_ADD).and_then(|sum| {
            let offset = cx.constant_value(cx.vreg(sum, 2))?;
            Some(Membership { value: cx.vreg(sum, 1), range: self.range.subtract(&offset) })
        });
        shifted.unwrap_or(self)
    }
}

pub fn range_test(cx: &Context<'_>, logic: Inst) -> Option<(VReg, Int, Int, Predicate, Int)> {
    let mut left = Membership::of(cx, cx.vreg(logic, 1))?;
    let mut right = Membership::of(cx, cx.vreg(logic, 2))?;
    if left.value != right.value {
        (left, right) = (left.without_offset(cx), right.without_offset(cx));
    }
    if left.value != right.value {
        return None;
    }
    // Both hold unless either fails.
    let is_and = cx.opcode(logic) == op::G_AND;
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

pub fn masked_and_offset(cx: &mut Context<'_>, mut value: VReg, mask: &Int, offset: &Int) -> VReg {
    let ty = cx.ty(value);
    let steps = [(op::G_AND, mask, mask.is_all_ones()), (op::G_ADD, offset, offset.is_zero())];
    for (opcode, constant, _) in steps.into_iter().filter(|&(.., is_identity)| !is_identity) {
        let constant = cx.int_constant(ty, constant);
        value = cx.build(opcode, ty, operands![value, constant]);
    }
    value
}

/// A float predicate's number is the set of outcomes that it accepts.
pub fn joined_predicate(logic: Opcode, first: Predicate, second: Predicate) -> Predicate {
    let (first, second) = (first as usize, second as usize);
    Predicate::ALL[if logic == op::G_AND { first & second } else { first | second }]
}

pub fn float_test(cx: &mut Context<'_>, predicate: Predicate, first: VReg, second: VReg) -> VReg {
    let ty = cx.ty(first);
    let [first, second] =
        [first, second].map(|reg| cx.def_through_copies(reg).expect("both are matched compares"));
    match predicate {
        Predicate::FloatFalse => cx.constant(ty, 0),
        Predicate::FloatTrue => cx.constant(ty, cx.true_value(ty, true)),
        _ => {
            let inputs = [predicate.into(), cx.operand(first, 2), cx.operand(first, 3)];
            cx.build_with(op::G_FCMP, ty, &inputs, cx.flags(first) | cx.flags(second))
        }
    }
}

pub fn branch_to_next_block(cx: &Context<'_>, jump: Inst) -> Option<Inst> {
    let conditional = cx.insts_before(jump).find(|&inst| !cx.is_debug(inst))?;
    let next = cx.next_block(cx.block_of(jump))?;
    (cx.opcode(conditional) == op::G_BRCOND
        && cx.operand(conditional, 1).as_block() == Some(next)
        && cx.operand(jump, 0).as_block() != Some(next))
    .then_some(conditional)
}

pub fn swap_branches(cx: &mut Context<'_>, jump: Inst, conditional: Inst) {
    let (condition, far) = (cx.vreg(conditional, 0), cx.operand(jump, 0));
    let (ty, next) = (cx.ty(condition), cx.operand(conditional, 1));
    cx.build_before(conditional);
    let truth = cx.constant(ty, cx.true_value(ty, false));
    let negated = cx.build(op::G_XOR, ty, operands![condition, truth]);
    cx.set_operand(jump, 0, next);
    cx.set_operands(conditional, operands![negated, far]);
}
