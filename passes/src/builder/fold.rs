//! Folding an instruction whose operands are constants, instead of building it.
//!
//! Only a constant's own register counts: as in llc, a copy of it blocks the fold.

use rllc_mir::{Int, Opcode, Operand, VReg, op};
use smallvec::SmallVec;

use crate::analysis::evaluate;
use crate::{Context, Dest};

type Lanes = SmallVec<[Int; 2]>;

/// Builds the constant that the instruction would compute, if it is one that the builder folds.
pub(super) fn fold(
    cx: &mut Context<'_>,
    opcode: Opcode,
    dest: Dest,
    inputs: &[Operand],
) -> Option<VReg> {
    let input = |index: usize| inputs.get(index)?.as_vreg();
    let ty = cx.dest_type(dest);
    let width = ty.element_bits();
    let lanes = match opcode {
        _ if !ty.is_valid() => return None,
        op::G_PTR_ADD if !cx.is_integral_pointer(ty) => return None,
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
            let combine = |left: &Int, right: &Int| evaluate::int_binary(opcode, left, right);
            lane_by_lane(cx, [input(0)?, input(1)?], Context::direct_bits, combine)?
        }
        op::G_ICMP => {
            let predicate = inputs.first()?.as_predicate()?;
            let truth = cx.true_value(ty, false);
            let compare = |left: &Int, right: &Int| {
                Some(Int::new(width, if predicate.compare(left, right) { truth } else { 0 }))
            };
            lane_by_lane(cx, [input(1)?, input(2)?], Context::direct_constant, compare)?
        }
        op::G_CTLZ | op::G_CTTZ => constant_lanes(cx, input(0)?, Context::direct_constant)?
            .iter()
            .map(|lane| evaluate::int_unary(opcode, lane, width))
            .collect::<Option<_>>()?,
        op::G_SEXT_INREG => {
            let kept = inputs.get(1)?.as_imm()? as u32;
            let value = cx.direct_constant(input(0)?)?.zext(kept);
            return Some(cx.int_constant(dest, &value));
        }
        op::G_SITOFP | op::G_UITOFP => {
            let value = evaluate::int_to_float(opcode, &cx.direct_constant(input(0)?)?, width)?;
            return Some(cx.float_constant(dest, value));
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
            let (left, right) = (cx.direct_float(input(0)?)?, cx.direct_float(input(1)?)?);
            return Some(cx.float_constant(dest, evaluate::float_binary(opcode, left, right)?));
        }
        _ => return None,
    };
    if !ty.is_vector() {
        return Some(cx.int_constant(dest, lanes.first()?));
    }
    let lanes: Vec<VReg> = lanes.iter().map(|lane| cx.int_constant(ty.element(), lane)).collect();
    Some(cx.build_from(op::G_BUILD_VECTOR, dest, &lanes))
}

/// The lanes of a vector that is built of constants, or a scalar constant as one lane.
fn constant_lanes<'a>(
    cx: &Context<'a>,
    reg: VReg,
    read: impl Fn(&Context<'a>, VReg) -> Option<Int>,
) -> Option<Lanes> {
    if !cx.ty(reg).is_vector() {
        return Some(Lanes::from_iter([read(cx, reg)?]));
    }
    let vector = cx.def_through_copies_if(reg, op::G_BUILD_VECTOR)?;
    cx.inputs(vector).map(|lane| read(cx, lane)).collect()
}

fn lane_by_lane<'a>(
    cx: &Context<'a>,
    [left, right]: [VReg; 2],
    read: impl Fn(&Context<'a>, VReg) -> Option<Int> + Copy,
    combine: impl Fn(&Int, &Int) -> Option<Int>,
) -> Option<Lanes> {
    let (left, right) = (constant_lanes(cx, left, read)?, constant_lanes(cx, right, read)?);
    left.iter().zip(&right).map(|(left, right)| combine(left, right)).collect()
}
