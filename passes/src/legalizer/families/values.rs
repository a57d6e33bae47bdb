//! Constants, undefined values, and integer extensions and truncations of scalars.

use rllc_mir::ir::Constant;
use rllc_mir::op::*;
use rllc_mir::{Int, MemFlags, MemOperand, MemSource, Operand, Type, VReg};

use super::stack::pointer_type;
use crate::legalizer::operands::{cast_input, cast_result, widen_result};
use crate::legalizer::{Outcome, Unable, immediate, pieces, registers, replaced, require};
use crate::{Context, operands};

fn integer(cx: &Context<'_>) -> Outcome<Int> {
    cx.int(cx.operand(cx.root, 1)).ok_or(Unable)
}

/// Also for `G_VSCALE`, whose operand is a constant factor.
pub fn widen_constant(cx: &mut Context<'_>, wide: Type) -> Outcome {
    let (root, value) = (cx.root, integer(cx)?);
    let extension = if cx.operand_type(root, 0).bits().is_multiple_of(8) { G_SEXT } else { G_ZEXT };
    let value = match (cx.opcode(root), extension) {
        (G_CONSTANT, G_ZEXT) => value.zext(wide.bits()),
        _ => value.sext(wide.bits()),
    };
    let operand = cx.int_operand(&value);
    cx.set_operand(root, 1, operand);
    widen_result(cx, 0, wide);
    Ok(())
}

/// Unlike a wider float and a truncation, this keeps every bit of a NaN.
pub fn float_constant_as_integer(cx: &mut Context<'_>) -> Outcome {
    let value = cx.float(cx.operand(cx.root, 1)).ok_or(Unable)?;
    cx.int_constant(cx.vreg(cx.root, 0), &value.to_bits());
    replaced(cx)
}

pub fn narrow_constant(cx: &mut Context<'_>, narrow: Type) -> Outcome {
    let ([result], value) = (registers(cx), integer(cx)?);
    let mut parts = Vec::new();
    for (ty, index) in pieces::piece_types(cx.ty(result), narrow).into_iter().zip(0..) {
        parts.push(cx.int_constant(ty, &value.extract(index * narrow.bits(), ty.bits())));
    }
    pieces::join(cx, result, &parts);
    replaced(cx)
}

/// Replaces a `G_CONSTANT` or `G_FCONSTANT` by a load.
pub fn load_from_constant_pool(cx: &mut Context<'_>) -> Outcome {
    let ([result], operand) = (registers(cx), cx.operand(cx.root, 1));
    let value = cx.int(operand).map(Constant::Int).or(cx.float(operand).map(Constant::Float));
    let value = value.ok_or(Unable)?;
    let alignment = cx.subtarget.data_layout.layout(&value.ty()).ok_or(Unable)?.alignment;
    let entry = Operand::ConstantPool {
        index: cx.frame.add_constant(value, alignment),
        offset: 0,
        flags: 0,
    };
    let address = cx.build(G_CONSTANT_POOL, pointer_type(cx), &[entry]);
    let access = MemOperand::new(MemFlags::LOAD, cx.ty(result), MemSource::ConstantPool, alignment);
    cx.load(G_LOAD, result, address, access);
    replaced(cx)
}

/// The scale itself is small; only its product with the factor needs the wide type.
pub fn narrow_vector_scale(cx: &mut Context<'_>, narrow: Type) -> Outcome {
    let ([result], factor) = (registers(cx), integer(cx)?);
    let one = cx.int_operand(&Int::new(narrow.bits(), 1));
    let scale = cx.build(G_VSCALE, narrow, &[one]);
    let scale = cx.build(G_ZEXT, cx.ty(result), operands![scale]);
    let factor = cx.int_constant(cx.ty(result), &factor);
    cx.build(G_MUL, result, operands![scale, factor]);
    replaced(cx)
}

pub fn narrow_undefined(cx: &mut Context<'_>, narrow: Type) -> Outcome {
    let [result] = registers(cx);
    let ty = cx.ty(result);
    if ty.is_vector() || !ty.bits().is_multiple_of(narrow.bits()) {
        let undefined = cx.undef(ty.with_element(narrow));
        cx.build(G_ANYEXT, result, operands![undefined]);
    } else {
        let undefined = cx.undef(narrow);
        pieces::merge_into(cx, result, &vec![undefined; (ty.bits() / narrow.bits()) as usize]);
    }
    replaced(cx)
}

pub fn narrow_extension(cx: &mut Context<'_>, narrow: Type) -> Outcome {
    let [result, value] = registers(cx);
    let ty = cx.ty(result);
    let unit = pieces::common_piece(pieces::common_piece(cx.ty(value), narrow), ty);
    let units = pieces::unmerge(cx, value, unit);
    let parts = pieces::regroup(cx, &units, ty, narrow, cx.opcode(cx.root));
    pieces::join_lowest(cx, result, &parts);
    replaced(cx)
}

pub fn narrow_truncation(cx: &mut Context<'_>, half: Type) -> Outcome {
    let [result, value] = registers(cx);
    require(cx.ty(value).bits() == 2 * half.bits() && cx.ty(result).bits() <= half.bits())?;
    let low = cx.unmerge(half, value)[0];
    cx.resize(G_ANYEXT, result, low);
    replaced(cx)
}

pub fn narrow_sign_extension_in_register(cx: &mut Context<'_>, narrow: Type) -> Outcome {
    let ([result, value], bits) = (registers(cx), immediate(cx, 2)?);
    if bits < narrow.bits() {
        cast_input(cx, 1, narrow, G_TRUNC);
        cast_result(cx, 0, narrow, G_SEXT);
        return Ok(());
    }
    require(cx.ty(value).bits().is_multiple_of(narrow.bits()))?;
    let mut parts: Vec<VReg> = pieces::split_evenly(cx, value, narrow);
    let sign_position = cx.constant(narrow, i64::from(narrow.bits() - 1));
    let (signed, spare) = (((bits - 1) / narrow.bits()) as usize, bits % narrow.bits());
    if spare != 0 {
        parts[signed] = cx.build(G_SEXT_INREG, narrow, operands![parts[signed], i64::from(spare)]);
    }
    if signed + 1 < parts.len() {
        let sign = cx.build(G_ASHR, narrow, operands![parts[signed], sign_position]);
        parts[signed + 1..].fill(sign);
    }
    cx.merge(result, &parts);
    replaced(cx)
}
