//! Building a division by constants out of a multiplication, and pairing it with its remainder.
//!
//! Each sequence has every step that any lane could need. Other rules remove the idle ones.

use rllc_mir::{Inst, InstFlags, Int, Opcode, Predicate, Type, VReg, op};

use super::common::{constant_lanes, same_value};
use super::hooks::amount_type;
use super::reciprocal;
use crate::legality::{Action, Query};
use crate::{Context, operands};

pub fn known_power_of_two(cx: &Context<'_>, reg: VReg) -> bool {
    cx.is_known_power_of_two(reg)
}

pub fn lanes_are_powers_of_two(cx: &Context<'_>, reg: VReg, or_negated: bool) -> bool {
    let qualifies = |lane: &Int| lane.is_power_of_two() || or_negated && (-lane).is_power_of_two();
    !cx.ty(reg).is_scalable()
        && constant_lanes(cx, reg).is_some_and(|lanes| lanes.iter().all(qualifies))
}

pub fn has_signed_high_multiply(cx: &Context<'_>, ty: Type) -> bool {
    let wide = [ty.with_element_bits(2 * ty.element_bits())];
    cx.is_legal(op::G_SMULH, &[ty])
        || matches!(
            cx.legality(&Query::new(op::G_MUL, &wide)),
            Action::Legal | Action::WidenScalar(..)
        )
}

/// Builds `N` constants of the given types, whose lanes follow from those of `divisor`.
fn constants_by_lane<const N: usize>(
    cx: &mut Context<'_>,
    divisor: VReg,
    types: [Type; N],
    mut values_for: impl FnMut(&Int) -> [Int; N],
) -> [VReg; N] {
    let mut columns = types.map(|ty| (ty, Vec::new()));
    for lane in constant_lanes(cx, divisor).expect("the rule has matched constants") {
        for ((ty, column), value) in columns.iter_mut().zip(values_for(&lane)) {
            column.push(cx.int_constant(ty.element(), &value));
        }
    }
    columns.map(|(ty, column)| if ty.is_vector() { cx.merge(ty, &column) } else { column[0] })
}

fn number(value: impl Into<i64>) -> Int {
    Int::new(64, value.into())
}

fn binary(cx: &mut Context<'_>, opcode: Opcode, left: VReg, right: VReg) -> VReg {
    cx.build(opcode, cx.ty(left), operands![left, right])
}

/// With nothing left over, the twos shift out and the odd rest has an inverse.
pub fn exact_quotient(cx: &mut Context<'_>, x: VReg, divisor: VReg, right_shift: Opcode) -> VReg {
    let (ty, mut any_even) = (cx.ty(x), false);
    let [twos, inverse] = constants_by_lane(cx, divisor, [amount_type(cx, ty), ty], |lane| {
        let twos = lane.trailing_zeros();
        let odd = if right_shift == op::G_ASHR { lane.ashr(twos) } else { lane.lshr(twos) };
        any_even |= twos > 0;
        [number(twos), reciprocal::modular_inverse(&odd)]
    });
    let shifted = match any_even {
        true => cx.build_with(right_shift, ty, operands![x, twos], InstFlags::EXACT),
        false => x,
    };
    binary(cx, op::G_MUL, shifted, inverse)
}

pub fn unsigned_quotient(cx: &mut Context<'_>, x: VReg, divisor: VReg) -> VReg {
    let (ty, leading_zeros) = (cx.ty(x), cx.known_bits(x).leading_zeros());
    let (amounts, mut any_overflows) = (amount_type(cx, ty), false);
    let [before, multiplier, half, after] =
        constants_by_lane(cx, divisor, [amounts, ty, ty, amounts], |lane| {
            if lane.is_one() {
                return [0; 4].map(number);
            }
            let plan = reciprocal::unsigned(lane, leading_zeros);
            any_overflows |= plan.overflows;
            let half = if plan.overflows { Int::signed_min(lane.width()) } else { number(0) };
            [number(plan.before), plan.multiplier, half, number(plan.after)]
        });
    let shifted = binary(cx, op::G_LSHR, x, before);
    let mut high = binary(cx, op::G_UMULH, shifted, multiplier);
    if any_overflows {
        // The average of `x` and `high`, without overflow. A multiplication can leave lanes out.
        let gap = binary(cx, op::G_SUB, x, high);
        let (halve, by) = if ty.is_vector() {
            (op::G_UMULH, half)
        } else {
            (op::G_LSHR, cx.constant(amounts, 1))
        };
        let half_gap = binary(cx, halve, gap, by);
        high = binary(cx, op::G_ADD, half_gap, high);
    }
    let quotient = binary(cx, op::G_LSHR, high, after);
    let one = cx.constant(ty, 1);
    let is_one =
        cx.build(op::G_ICMP, ty.with_element_bits(1), operands![Predicate::Eq, divisor, one]);
    cx.build(op::G_SELECT, ty, operands![is_one, x, quotient])
}

pub fn signed_quotient(cx: &mut Context<'_>, x: VReg, divisor: VReg) -> VReg {
    let ty = cx.ty(x);
    let amounts = amount_type(cx, ty);
    let [multiplier, correction, after, rounds] =
        constants_by_lane(cx, divisor, [ty, ty, amounts, ty], |lane| {
            if lane.abs().is_one() {
                return [number(0), lane.clone(), number(0), number(0)];
            }
            let plan = reciprocal::signed(lane);
            [plan.multiplier, number(plan.correction), number(plan.after), number(-1)]
        });
    let high = binary(cx, op::G_SMULH, x, multiplier);
    let correction = binary(cx, op::G_MUL, x, correction);
    let corrected = binary(cx, op::G_ADD, high, correction);
    let floor = binary(cx, op::G_ASHR, corrected, after);
    let sign_position = cx.constant(amounts, i64::from(ty.element_bits()) - 1);
    let sign = binary(cx, op::G_LSHR, floor, sign_position);
    let towards_zero = binary(cx, op::G_AND, sign, rounds);
    binary(cx, op::G_ADD, floor, towards_zero)
}

pub fn twin(cx: &Context<'_>, inst: Inst, opcode: Opcode) -> Option<Inst> {
    cx.users(cx.vreg(inst, 1)).find(|&other| {
        let agree = |index| {
            let (first, second) = (cx.vreg(inst, index), cx.vreg(other, index));
            same_value(cx, first, second) && same_value(cx, second, first)
        };
        cx.opcode(other) == opcode
            && cx.block_of(other) == cx.block_of(inst)
            && agree(1)
            && agree(2)
    })
}

/// The pair goes where the earlier one was, whose operands are defined by then.
pub fn merge_twins(cx: &mut Context<'_>, both: Opcode, division: Inst, remainder: Inst) {
    let first = if cx.precedes(division, remainder) { division } else { remainder };
    let results = [division, remainder].map(|inst| cx.vreg(inst, 0).into());
    cx.build_before(first);
    cx.build_raw(both, &results, &[cx.operand(first, 1), cx.operand(first, 2)], InstFlags::empty());
    cx.erase(division);
    cx.erase(remainder);
}
