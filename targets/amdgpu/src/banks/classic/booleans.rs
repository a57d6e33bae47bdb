//! Booleans that are not lane masks take a whole register, so their instructions work on `s32`.

use rllc_amdgpu_facts::bank::{SGPR, VCC, VGPR};
use rllc_amdgpu_facts::op::*;
use rllc_mir::{Int, Opcode, RegBank, Type, VReg};
use rllc_passes::analysis::direct_constant;
use rllc_passes::legalizer::operands::{cast_input, input_indices, map_input, widen_result};
use rllc_passes::legalizer::{Outcome, registers, replaced, require};
use rllc_passes::reg_bank_select::Repairs;
use rllc_passes::{Dest, MachineIRBuilder, operands};

use crate::banks::lower::arithmetic::sign_word;
use crate::banks::{bank_of, is_on, moved_to, on_bank};

/// The bank of the root's operand `index`, if it is a boolean but not a lane mask.
fn word_boolean(b: &MachineIRBuilder<'_>, index: usize) -> Option<RegBank> {
    let reg = b.func.vreg(b.root, index);
    bank_of(b.func, reg).filter(|&bank| bank != VCC && b.func.ty(reg) == Type::S1)
}

pub fn widen_constant(b: &mut MachineIRBuilder<'_>) -> Outcome {
    let Some(bank) = word_boolean(b, 0) else { return Ok(()) };
    if let Some(value) = direct_constant(b.func, b.func.vreg(b.root, 0)) {
        let wide = b.func.int_operand(&value.zext(32));
        b.func.set_operand(b.root, 1, wide);
    }
    on_bank(b, bank, |b| widen_result(b, 0, Type::S32));
    Ok(())
}

/// A scalar condition is compared with zero as a whole.
pub fn widen_condition(b: &mut MachineIRBuilder<'_>, index: usize) -> Outcome {
    if word_boolean(b, index) == Some(SGPR) {
        on_bank(b, SGPR, |b| cast_input(b, index, Type::S32, G_ZEXT));
    }
    Ok(())
}

/// For a compare or an operation with a carry, whose flag is result `flag`.
pub fn widen_flags(b: &mut MachineIRBuilder<'_>, flag: usize, carry_in: Option<usize>) -> Outcome {
    if word_boolean(b, flag) == Some(SGPR) {
        on_bank(b, SGPR, |b| widen_result(b, flag, Type::S32));
    }
    carry_in.map_or(Ok(()), |index| widen_condition(b, index))
}

/// The inputs of a PHI of booleans are converted in the blocks that they come from.
pub fn fit_phi(b: &mut MachineIRBuilder<'_>) -> Outcome {
    match word_boolean(b, 0) {
        Some(bank) => widen(b, bank),
        None if b.func.operand_type(b.root, 0) == Type::S1 => {
            for index in input_indices(&b.context()) {
                map_input(b, index, |b, input| moved_to(b, VCC, input));
            }
        }
        None => {}
    }
    Ok(())
}

/// The scalar unit has no 16-bit logic either.
pub fn fit_logic(b: &mut MachineIRBuilder<'_>) -> Outcome {
    let [result, _, right] = registers(&b.context());
    if let Some(bank) = word_boolean(b, 0) {
        widen(b, bank);
    } else if b.func.ty(result) == Type::S16 && is_on(b.func, result, SGPR) {
        // A `not` stays one if its -1 is sign-extended.
        let is_not = b.func.opcode(b.root) == G_XOR
            && direct_constant(b.func, right).as_ref().is_some_and(Int::is_all_ones);
        on_bank(b, SGPR, |b| {
            cast_input(b, 1, Type::S32, G_ANYEXT);
            cast_input(b, 2, Type::S32, if is_not { G_SEXT } else { G_ANYEXT });
            widen_result(b, 0, Type::S32);
        });
    }
    Ok(())
}

/// Makes the root work on words in place of booleans.
fn widen(b: &mut MachineIRBuilder<'_>, bank: RegBank) {
    on_bank(b, bank, |b| {
        for index in input_indices(&b.context()) {
            map_input(b, index, |b, input| extend_to_word(b, G_ANYEXT, Type::S32.into(), input));
        }
        widen_result(b, 0, Type::S32);
    });
}

/// An extension to 32 bits. That of a lane mask is a select.
fn extend_to_word(
    b: &mut MachineIRBuilder<'_>,
    extension: Opcode,
    dest: Dest,
    value: VReg,
) -> VReg {
    if !is_on(b.func, value, VCC) {
        return b.ext_or_trunc(extension, dest, value);
    }
    let set = b.constant(Type::S32, if extension == G_SEXT { -1 } else { 1 });
    let clear = b.constant(Type::S32, 0);
    b.build(G_SELECT, dest, operands![value, set, clear])
}

/// Rewrites an extension of a lane mask, or one to two VGPRs.
pub fn fit_extension(b: &mut MachineIRBuilder<'_>, repairs: &Repairs) -> Outcome {
    let (extension, [result, source]) = (b.func.opcode(b.root), registers(&b.context()));
    let is_mask = is_on(b.func, source, VCC);
    require(repairs.parts(0).len() < 2 || b.func.ty(source).bits() <= 32)?;
    on_bank(b, VGPR, |b| {
        match repairs.parts(0) {
            &[low, high] => {
                extend_to_word(b, extension, low.into(), source);
                match extension {
                    G_ZEXT => b.constant(high, 0),
                    G_ANYEXT => b.undef(high),
                    _ if is_mask => b.build(COPY, high, operands![low]),
                    _ => sign_word(b, high.into(), low),
                }
            }
            _ if !is_mask => return Ok(()),
            _ if b.func.ty(result) == Type::S32 => {
                extend_to_word(b, extension, result.into(), source)
            }
            _ => {
                let word = extend_to_word(b, extension, Type::S32.into(), source);
                b.ext_or_trunc(extension, result, word)
            }
        };
        replaced(b)
    })
}
