//! Constants, undefined values, and integer extensions and truncations of scalars.

use rllc_mir::ir::Constant;
use rllc_mir::op::*;
use rllc_mir::{Int, MemFlags, MemOperand, MemSource, Operand, Type, VReg};

use super::stack::pointer_type;
use crate::legalizer::operands::{cast_input, cast_result, widen_result};
use crate::legalizer::{Outcome, Unable, immediate, pieces, registers, replaced, require};
use crate::{Context, MachineIRBuilder, operands};

fn integer(cx: &Context<'_>) -> Outcome<Int> {
    cx.func.int(cx.func.operand(cx.root, 1)).ok_or(Unable)
}

/// Also for `G_VSCALE`, whose operand is a constant factor.
pub fn widen_constant(b: &mut MachineIRBuilder<'_>, wide: Type) -> Outcome {
    let (root, value) = (b.root, integer(&b.context())?);
    let extension =
        if b.func.operand_type(root, 0).bits().is_multiple_of(8) { G_SEXT } else { G_ZEXT };
    let value = match (b.func.opcode(root), extension) {
        (G_CONSTANT, G_ZEXT) => value.zext(wide.bits()),
        _ => value.sext(wide.bits()),
    };
    let operand = b.func.int_operand(&value);
    b.func.set_operand(root, 1, operand);
    widen_result(b, 0, wide);
    Ok(())
}

/// Widens a `G_FCONSTANT` as an integer. Unlike a wider float and `G_FPTRUNC`, that keeps a NaN's
/// payload.
pub fn float_constant_as_integer(b: &mut MachineIRBuilder<'_>) -> Outcome {
    let value = b.func.float(b.func.operand(b.root, 1)).ok_or(Unable)?;
    b.int_constant(b.func.vreg(b.root, 0), &value.to_bits());
    replaced(b)
}

pub fn narrow_constant(b: &mut MachineIRBuilder<'_>, narrow: Type) -> Outcome {
    let ([result], value) = (registers(&b.context()), integer(&b.context())?);
    let mut parts = Vec::new();
    for (ty, index) in pieces::piece_types(b.func.ty(result), narrow).into_iter().zip(0..) {
        parts.push(b.int_constant(ty, &value.extract(index * narrow.bits(), ty.bits())));
    }
    pieces::join(b, result, &parts);
    replaced(b)
}

/// Replaces a `G_CONSTANT` or `G_FCONSTANT` by a load.
pub fn load_from_constant_pool(b: &mut MachineIRBuilder<'_>) -> Outcome {
    let ([result], operand) = (registers(&b.context()), b.func.operand(b.root, 1));
    let value =
        b.func.int(operand).map(Constant::Int).or(b.func.float(operand).map(Constant::Float));
    let value = value.ok_or(Unable)?;
    let alignment = b.func.subtarget.data_layout.layout(&value.ty()).ok_or(Unable)?.alignment;
    let entry = Operand::ConstantPool {
        index: b.func.frame.add_constant(value, alignment),
        offset: 0,
        flags: 0,
    };
    let address = b.build(G_CONSTANT_POOL, pointer_type(b.func), &[entry]);
    let access =
        MemOperand::new(MemFlags::LOAD, b.func.ty(result), MemSource::ConstantPool, alignment);
    b.load(G_LOAD, result, address, access);
    replaced(b)
}

/// `vscale` itself fits in the narrow type; only its product with the factor needs the wide one.
pub fn narrow_vscale(b: &mut MachineIRBuilder<'_>, narrow: Type) -> Outcome {
    let ([result], factor) = (registers(&b.context()), integer(&b.context())?);
    let one = b.func.int_operand(&Int::new(narrow.bits(), 1));
    let scale = b.build(G_VSCALE, narrow, &[one]);
    let scale = b.build(G_ZEXT, b.func.ty(result), operands![scale]);
    let factor = b.int_constant(b.func.ty(result), &factor);
    b.build(G_MUL, result, operands![scale, factor]);
    replaced(b)
}

pub fn narrow_undef(b: &mut MachineIRBuilder<'_>, narrow: Type) -> Outcome {
    let [result] = registers(&b.context());
    let ty = b.func.ty(result);
    if ty.is_vector() || !ty.bits().is_multiple_of(narrow.bits()) {
        let undefined = b.undef(ty.with_element(narrow));
        b.build(G_ANYEXT, result, operands![undefined]);
    } else {
        let undefined = b.undef(narrow);
        pieces::merge_into(b, result, &vec![undefined; (ty.bits() / narrow.bits()) as usize]);
    }
    replaced(b)
}

pub fn narrow_extension(b: &mut MachineIRBuilder<'_>, narrow: Type) -> Outcome {
    let [result, value] = registers(&b.context());
    let ty = b.func.ty(result);
    let unit = pieces::gcd_type(pieces::gcd_type(b.func.ty(value), narrow), ty);
    let units = pieces::unmerge(b, value, unit);
    let parts = pieces::regroup(b, &units, ty, narrow, b.func.opcode(b.root));
    pieces::join_lowest(b, result, &parts);
    replaced(b)
}

pub fn narrow_truncation(b: &mut MachineIRBuilder<'_>, half: Type) -> Outcome {
    let [result, value] = registers(&b.context());
    require(b.func.ty(value).bits() == 2 * half.bits() && b.func.ty(result).bits() <= half.bits())?;
    let low = b.unmerge(half, value)[0];
    b.ext_or_trunc(G_ANYEXT, result, low);
    replaced(b)
}

pub fn narrow_sext_inreg(b: &mut MachineIRBuilder<'_>, narrow: Type) -> Outcome {
    let ([result, value], bits) = (registers(&b.context()), immediate(&b.context(), 2)?);
    if bits < narrow.bits() {
        cast_input(b, 1, narrow, G_TRUNC);
        cast_result(b, 0, narrow, G_SEXT);
        return Ok(());
    }
    require(b.func.ty(value).bits().is_multiple_of(narrow.bits()))?;
    let mut parts: Vec<VReg> = pieces::split_evenly(b, value, narrow);
    let sign_position = b.constant(narrow, i64::from(narrow.bits() - 1));
    let (signed, spare) = (((bits - 1) / narrow.bits()) as usize, bits % narrow.bits());
    if spare != 0 {
        parts[signed] = b.build(G_SEXT_INREG, narrow, operands![parts[signed], i64::from(spare)]);
    }
    if signed + 1 < parts.len() {
        let sign = b.build(G_ASHR, narrow, operands![parts[signed], sign_position]);
        parts[signed + 1..].fill(sign);
    }
    b.merge(result, &parts);
    replaced(b)
}
