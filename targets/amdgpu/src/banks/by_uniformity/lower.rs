//! The rewrites that only `amdgpu-regbanklegalize` does. The others are in [`crate::banks::lower`].

use rllc_amdgpu_facts::bank::{SGPR, VGPR};
use rllc_amdgpu_facts::class;
use rllc_amdgpu_facts::op::*;
use rllc_mir::{Constraint, Predicate, RegBank, Type, VReg};
use rllc_passes::legalizer::operands::{input_indices, widen_result};
use rllc_passes::legalizer::shorthand::{binary, compare_into, select, with_constant};
use rllc_passes::legalizer::{Outcome, Unable, immediate, pieces, registers, replaced, require};
use rllc_passes::{Dest, MachineIRBuilder, operands};

use crate::banks::lower::arithmetic;
use crate::banks::{bank_of, is_on, loads, on, on_bank, unmerge_on};
use crate::divergence::after_definition;

fn result_bank(b: &MachineIRBuilder<'_>) -> RegBank {
    if is_on(b.func, b.func.vreg(b.root, 0), SGPR) { SGPR } else { VGPR }
}

/// A PHI takes inputs from any bank. One of lane masks should have been lowered already.
pub fn phi(b: &mut MachineIRBuilder<'_>) -> Outcome {
    if b.func.operand_type(b.root, 0) != Type::S1 {
        return Ok(());
    }
    require(result_bank(b) == SGPR)?;
    on_bank(b, SGPR, |b| {
        widen_result(b, 0, Type::S32);
        for index in input_indices(&b.context()) {
            let input = b.func.vreg(b.root, index);
            b.position = after_definition(b.func, input);
            let word = b.build(G_ANYEXT, Type::S32, operands![input]);
            b.func.set_reg(b.root, index, word);
        }
    });
    Ok(())
}

pub fn widen_constant(b: &mut MachineIRBuilder<'_>) -> Outcome {
    let value = b.func.int(b.func.operand(b.root, 1)).ok_or(Unable)?;
    let result = b.func.vreg(b.root, 0);
    // Otherwise CSE would take the root for the constant that is asked for.
    b.build_after(b.root);
    b.erase_root();
    b.int_constant(result, &value.zext(32));
    Ok(())
}

pub fn test_lowest_bit(b: &mut MachineIRBuilder<'_>) -> Outcome {
    let [result, source] = registers(&b.context());
    let ty = b.func.ty(source);
    on_bank(b, VGPR, |b| {
        let bit = if ty == Type::S64 {
            let words = unmerge_on(b, VGPR, Type::S32, source);
            let masked =
                [(words[0], 1), (words[1], 0)].map(|(it, mask)| with_constant(b, G_AND, it, mask));
            b.merge(ty, &masked)
        } else {
            with_constant(b, G_AND, source, 1)
        };
        let zero = b.constant(ty, 0);
        compare_into(b, result, Predicate::Ne, bit, zero);
    });
    replaced(b)
}

pub fn extend_boolean(b: &mut MachineIRBuilder<'_>) -> Outcome {
    let (extension, [result, condition]) = (b.func.opcode(b.root), registers(&b.context()));
    let is_split = result_bank(b) == VGPR && b.func.ty(result) == Type::S64;
    let ty = if is_split { Type::S32 } else { b.func.ty(result) };
    on_bank(b, result_bank(b), |b| {
        let set = b.constant(ty, if extension == G_SEXT { -1 } else { 1 });
        let clear = b.constant(ty, 0);
        if !is_split {
            return b.build(G_SELECT, result, operands![condition, set, clear]);
        }
        let low = select(b, condition, set, clear);
        let high = match extension {
            G_SEXT => low,
            G_ZEXT => clear,
            _ => b.undef(ty),
        };
        b.merge(result, &[low, high])
    });
    replaced(b)
}

/// An extension from 32 to 64 bits.
pub fn extend(b: &mut MachineIRBuilder<'_>) -> Outcome {
    let [result, low] = registers(&b.context());
    require(b.func.ty(low) == Type::S32)?;
    let high = on_bank(b, result_bank(b), |b| match b.func.opcode(b.root) {
        G_SEXT => with_constant(b, G_ASHR, low, 31),
        G_ZEXT => b.constant(Type::S32, 0),
        _ => b.undef(Type::S32),
    });
    b.merge(result, &[low, high]);
    replaced(b)
}

pub fn sext_inreg(b: &mut MachineIRBuilder<'_>) -> Outcome {
    let ([result, source], bits) =
        (registers(&b.context()), i64::from(immediate(&b.context(), 2)?));
    let words = on_bank(b, VGPR, |b| {
        let words = unmerge_on(b, VGPR, Type::S32, source);
        if bits > 32 {
            return [words[0], b.build(G_SEXT_INREG, Type::S32, operands![words[1], bits - 32])];
        }
        // The low half is read twice, so it is frozen.
        let mut low = b.build(G_FREEZE, Type::S32, operands![words[0]]);
        if bits < 32 {
            low = b.build(G_SEXT_INREG, Type::S32, operands![low, bits]);
        }
        let amount = b.constant(on(SGPR, Type::S32), 31);
        [low, binary(b, G_ASHR, low, amount)]
    });
    b.merge(result, &words);
    replaced(b)
}

pub fn by_unpacked_lanes(b: &mut MachineIRBuilder<'_>) -> Outcome {
    arithmetic::by_unpacked_lanes(b, |b, word| {
        [with_constant(b, G_AND, word, 0xffff), with_constant(b, G_LSHR, word, 16)]
    })
}

/// Copies keep the classes of the scalar instruction off the generic ones around it.
pub fn extract_field(b: &mut MachineIRBuilder<'_>, is_signed: bool) -> Outcome {
    arithmetic::require_field_operands(b)?;
    if result_bank(b) == VGPR {
        return arithmetic::extract_field_per_lane(b, is_signed);
    }
    let [result, source] = registers(&b.context());
    let (opcode, field) = arithmetic::scalar_field(b, is_signed);
    let in_class = |ty: Type| {
        Dest::New(
            ty,
            Constraint::Class(if ty == Type::S64 { class::SReg_64 } else { class::SReg_32 }),
        )
    };
    let inputs = [source, field].map(|it| b.build(COPY, in_class(b.func.ty(it)), operands![it]));
    let extracted = b.build_from(opcode, in_class(b.func.ty(result)), &inputs);
    b.copy(result, extracted);
    replaced(b)
}

pub fn scalar_load(b: &mut MachineIRBuilder<'_>) -> Outcome {
    loads::fit_scalar_load(b, |b| load_in_parts(b, 64))
}

pub fn vector_load(b: &mut MachineIRBuilder<'_>) -> Outcome {
    match b.func.operand_type(b.root, 0).bits() {
        ..=loads::MAX_VECTOR_LOAD_BITS => Ok(()),
        _ => load_in_parts(b, loads::MAX_VECTOR_LOAD_BITS),
    }
}

/// The addresses of the parts stay on the bank of the root's.
fn load_in_parts(b: &mut MachineIRBuilder<'_>, bits: u32) -> Outcome {
    let (&[access], [result, base]) = (b.func.memory(b.root), registers(&b.context())) else {
        return Err(Unable);
    };
    let (ty, bank) = (b.func.ty(result), result_bank(b));
    require(!access.is_atomic() && bits.is_multiple_of(ty.element_bits()) || !ty.is_vector())?;
    let types = pieces::piece_types(ty, loads::resized(ty, bits));
    let mut parts: Vec<VReg> = Vec::new();
    for (offset, &part) in (0..).step_by(bits as usize / 8).zip(&types) {
        let address_bank = bank_of(b.func, base).ok_or(Unable)?;
        let address = on_bank(b, address_bank, |b| b.object_ptr_offset(base, offset));
        parts.push(b.load(G_LOAD, on(bank, part), address, access.part(offset, part)));
    }
    if types.first() != types.last() {
        let is_wide = ty.is_vector() && ty.element_bits() > 32;
        let unit = if is_wide { ty.element() } else { loads::resized(ty, 32) };
        parts = parts.iter().flat_map(|&part| unmerge_on(b, bank, unit, part)).collect();
    }
    b.merge(result, &parts);
    replaced(b)
}
