//! Division by a constant as a multiplication, and pairing a division with its remainder.
//!
//! Each sequence has every step that any lane could need. Other combines remove the no-op steps.

use rllc_mir::{Function, Inst, InstFlags, Int, Opcode, Predicate, Type, VReg, op};

use super::common::{constant_lanes, same_value};
use super::costs::amount_type;
use super::division_magic;
use crate::legality::{Action, Query};
use crate::{Context, MachineIRBuilder, operands};

pub fn known_power_of_two(cx: &Context<'_>, reg: VReg) -> bool {
    cx.values().is_known_power_of_two(reg)
}

pub fn lanes_are_powers_of_two(func: &Function, reg: VReg, or_negated: bool) -> bool {
    let qualifies = |lane: &Int| lane.is_power_of_two() || or_negated && (-lane).is_power_of_two();
    !func.ty(reg).is_scalable()
        && constant_lanes(func, reg).is_some_and(|lanes| lanes.iter().all(qualifies))
}

pub fn has_signed_high_multiply(cx: &Context<'_>, ty: Type) -> bool {
    let wide = [ty.with_element_bits(2 * ty.element_bits())];
    cx.legality().is_legal(op::G_SMULH, &[ty])
        || matches!(
            cx.legality().action(&Query::new(op::G_MUL, &wide)),
            Action::Legal | Action::WidenScalar(..)
        )
}

/// Builds `N` constants of the given types, whose lanes follow from those of `divisor`.
fn constants_by_lane<const N: usize>(
    b: &mut MachineIRBuilder<'_>,
    divisor: VReg,
    types: [Type; N],
    mut values_for: impl FnMut(&Int) -> [Int; N],
) -> [VReg; N] {
    let mut columns = types.map(|ty| (ty, Vec::new()));
    for lane in constant_lanes(b.func, divisor).expect("the rule has matched constants") {
        for ((ty, column), value) in columns.iter_mut().zip(values_for(&lane)) {
            column.push(b.int_constant(ty.element(), &value));
        }
    }
    columns.map(|(ty, column)| if ty.is_vector() { b.merge(ty, &column) } else { column[0] })
}

fn number(value: impl Into<i64>) -> Int {
    Int::new(64, value.into())
}

fn binary(b: &mut MachineIRBuilder<'_>, opcode: Opcode, left: VReg, right: VReg) -> VReg {
    b.build(opcode, b.func.ty(left), operands![left, right])
}

/// For an exact division: shift out the divisor's trailing zeros, then multiply by the modular
/// inverse of its odd part.
pub fn exact_quotient(
    b: &mut MachineIRBuilder<'_>,
    x: VReg,
    divisor: VReg,
    right_shift: Opcode,
) -> VReg {
    let (ty, mut any_even) = (b.func.ty(x), false);
    let [twos, inverse] =
        constants_by_lane(b, divisor, [amount_type(&b.context(), ty), ty], |lane| {
            let twos = lane.trailing_zeros();
            let odd = if right_shift == op::G_ASHR { lane.ashr(twos) } else { lane.lshr(twos) };
            any_even |= twos > 0;
            [number(twos), division_magic::modular_inverse(&odd)]
        });
    let shifted = match any_even {
        true => b.build_with(right_shift, ty, operands![x, twos], InstFlags::EXACT),
        false => x,
    };
    binary(b, op::G_MUL, shifted, inverse)
}

pub fn unsigned_quotient(b: &mut MachineIRBuilder<'_>, x: VReg, divisor: VReg) -> VReg {
    let (ty, leading_zeros) = (b.func.ty(x), b.context().values().known_bits(x).leading_zeros());
    let (amounts, mut any_overflows) = (amount_type(&b.context(), ty), false);
    let [before, multiplier, half, after] =
        constants_by_lane(b, divisor, [amounts, ty, ty, amounts], |lane| {
            if lane.is_one() {
                return [0; 4].map(number);
            }
            let plan = division_magic::unsigned(lane, leading_zeros);
            any_overflows |= plan.overflows;
            let half = if plan.overflows { Int::signed_min(lane.width()) } else { number(0) };
            [number(plan.before), plan.multiplier, half, number(plan.after)]
        });
    let shifted = binary(b, op::G_LSHR, x, before);
    let mut high = binary(b, op::G_UMULH, shifted, multiplier);
    if any_overflows {
        // The NPQ fixup: `(x - high) / 2 + high`. Vectors halve with `G_UMULH`, so that a factor of
        // 0 can switch it off in a lane.
        let gap = binary(b, op::G_SUB, x, high);
        let (halve, by) =
            if ty.is_vector() { (op::G_UMULH, half) } else { (op::G_LSHR, b.constant(amounts, 1)) };
        let half_gap = binary(b, halve, gap, by);
        high = binary(b, op::G_ADD, half_gap, high);
    }
    let quotient = binary(b, op::G_LSHR, high, after);
    let one = b.constant(ty, 1);
    let is_one =
        b.build(op::G_ICMP, ty.with_element_bits(1), operands![Predicate::Eq, divisor, one]);
    b.build(op::G_SELECT, ty, operands![is_one, x, quotient])
}

pub fn signed_quotient(b: &mut MachineIRBuilder<'_>, x: VReg, divisor: VReg) -> VReg {
    let ty = b.func.ty(x);
    let amounts = amount_type(&b.context(), ty);
    let [multiplier, correction, after, rounds] =
        constants_by_lane(b, divisor, [ty, ty, amounts, ty], |lane| {
            if lane.abs().is_one() {
                return [number(0), lane.clone(), number(0), number(0)];
            }
            let plan = division_magic::signed(lane);
            [plan.multiplier, number(plan.correction), number(plan.after), number(-1)]
        });
    let high = binary(b, op::G_SMULH, x, multiplier);
    let correction = binary(b, op::G_MUL, x, correction);
    let corrected = binary(b, op::G_ADD, high, correction);
    let floor = binary(b, op::G_ASHR, corrected, after);
    let sign_position = b.constant(amounts, i64::from(ty.element_bits()) - 1);
    let sign = binary(b, op::G_LSHR, floor, sign_position);
    let towards_zero = binary(b, op::G_AND, sign, rounds);
    binary(b, op::G_ADD, floor, towards_zero)
}

pub fn matching_div_rem(func: &Function, inst: Inst, opcode: Opcode) -> Option<Inst> {
    func.users(func.vreg(inst, 1)).find(|&other| {
        let agree = |index| {
            let (first, second) = (func.vreg(inst, index), func.vreg(other, index));
            same_value(func, first, second) && same_value(func, second, first)
        };
        func.opcode(other) == opcode
            && func.block_of(other) == func.block_of(inst)
            && agree(1)
            && agree(2)
    })
}

/// The `G_*DIVREM` goes where the earlier of the two was, since its operands are defined there.
pub fn combine_div_rem(
    b: &mut MachineIRBuilder<'_>,
    both: Opcode,
    division: Inst,
    remainder: Inst,
) {
    let first = if b.func.precedes(division, remainder) { division } else { remainder };
    let results = [division, remainder].map(|inst| b.func.vreg(inst, 0).into());
    b.build_before(first);
    b.build_raw(
        both,
        &results,
        &[b.func.operand(first, 1), b.func.operand(first, 2)],
        InstFlags::empty(),
    );
    b.func.erase(division);
    b.func.erase(remainder);
}
