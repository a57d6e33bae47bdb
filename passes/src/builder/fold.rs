//! Constant folding in the builder.
//!
//! An operand must be defined directly by a constant: as in llc, a copy blocks the fold.

use rllc_mir::{Function, Int, Opcode, Operand, VReg, op};
use smallvec::SmallVec;

use crate::analysis::{
    def_through_copies_if, direct_bits, direct_constant, direct_float, evaluate,
};
use crate::{Dest, MachineIRBuilder};

type Lanes = SmallVec<[Int; 2]>;

/// Builds the constant that the instruction would compute, if it is one that the builder folds.
#[inline(always)]
pub(super) fn fold(
    b: &mut MachineIRBuilder<'_>,
    opcode: Opcode,
    dest: Dest,
    inputs: &[Operand],
) -> Option<VReg> {
    // Most of what is built is a constant or a cast, and neither folds.
    let is_common =
        matches!(opcode, op::G_CONSTANT | op::G_ANYEXT | op::G_ZEXT | op::G_SEXT | op::G_TRUNC);
    if is_common { None } else { fold_operation(b, opcode, dest, inputs) }
}

#[inline(never)]
fn fold_operation(
    b: &mut MachineIRBuilder<'_>,
    opcode: Opcode,
    dest: Dest,
    inputs: &[Operand],
) -> Option<VReg> {
    let input = |index: usize| inputs.get(index)?.as_vreg();
    let ty = b.dest_type(dest);
    let width = ty.element_bits();
    let lanes = match opcode {
        _ if !ty.is_valid() => return None,
        op::G_PTR_ADD if !b.pass.lowering.is_integral_pointer(ty) => return None,
        op::G_ADD
        | op::G_SUB
        | op::G_MUL
        | op::G_PTR_ADD
        | op::G_AND
        | op::G_OR
        | op::G_XOR
        | op::G_SHL
        | op::G_LSHR
        | op::G_ASHR
        | op::G_UDIV
        | op::G_SDIV
        | op::G_UREM
        | op::G_SREM
        | op::G_SMIN
        | op::G_SMAX
        | op::G_UMIN
        | op::G_UMAX => {
            // A user's rule may mix widths, which is for the verifier to report.
            let may_differ = matches!(opcode, op::G_PTR_ADD | op::G_SHL | op::G_LSHR | op::G_ASHR);
            let combine = |left: &Int, right: &Int| {
                let is_valid = left.width() == width && (may_differ || right.width() == width);
                is_valid.then(|| evaluate::int_binary(opcode, left, right))?
            };
            lane_by_lane(b.func, [input(0)?, input(1)?], direct_bits, combine)?
        }
        op::G_ICMP => {
            let predicate = inputs.first()?.as_predicate()?;
            let truth = b.pass.lowering.true_value(ty, false);
            let compare = |left: &Int, right: &Int| {
                let holds = || predicate.compare(left, right);
                (left.width() == right.width())
                    .then(|| Int::new(width, if holds() { truth } else { 0 }))
            };
            lane_by_lane(b.func, [input(1)?, input(2)?], direct_constant, compare)?
        }
        op::G_CTLZ | op::G_CTTZ => constant_lanes(b.func, input(0)?, direct_constant)?
            .iter()
            .map(|lane| evaluate::int_unary(opcode, lane, width))
            .collect::<Option<_>>()?,
        op::G_SEXT_INREG => {
            let kept =
                inputs.get(1)?.as_imm().filter(|kept| (1..width.into()).contains(kept))? as u32;
            let value = direct_constant(b.func, input(0)?)?.zext(kept);
            return Some(b.int_constant(dest, &value));
        }
        op::G_SITOFP | op::G_UITOFP => {
            let value =
                evaluate::int_to_float(opcode, &direct_constant(b.func, input(0)?)?, width)?;
            return Some(b.float_constant(dest, value));
        }
        op::G_FADD
        | op::G_FSUB
        | op::G_FMUL
        | op::G_FDIV
        | op::G_FREM
        | op::G_FCOPYSIGN
        | op::G_FMINNUM
        | op::G_FMAXNUM
        | op::G_FMINIMUM
        | op::G_FMAXIMUM => {
            let (left, right) =
                (direct_float(b.func, input(0)?)?, direct_float(b.func, input(1)?)?);
            return Some(b.float_constant(dest, evaluate::float_binary(opcode, left, right)?));
        }
        _ => return None,
    };
    if !ty.is_vector() {
        return Some(b.int_constant(dest, lanes.first()?));
    }
    let lanes: Vec<VReg> = lanes.iter().map(|lane| b.int_constant(ty.element(), lane)).collect();
    Some(b.build_from(op::G_BUILD_VECTOR, dest, &lanes))
}

/// The lanes of a vector that is built of constants, or a scalar constant as one lane.
fn constant_lanes(
    func: &Function,
    reg: VReg,
    read: impl Fn(&Function, VReg) -> Option<Int>,
) -> Option<Lanes> {
    if !func.ty(reg).is_vector() {
        return Some(Lanes::from_iter([read(func, reg)?]));
    }
    let vector = def_through_copies_if(func, reg, op::G_BUILD_VECTOR)?;
    func.inputs(vector).map(|lane| read(func, lane)).collect()
}

fn lane_by_lane(
    func: &Function,
    [left, right]: [VReg; 2],
    read: impl Fn(&Function, VReg) -> Option<Int> + Copy,
    combine: impl Fn(&Int, &Int) -> Option<Int>,
) -> Option<Lanes> {
    let (left, right) = (constant_lanes(func, left, read)?, constant_lanes(func, right, read)?);
    left.iter().zip(&right).map(|(left, right)| combine(left, right)).collect()
}
