//! Multiplications with a 64-bit result.

use rllc_amdgpu_facts::bank::{SGPR, VCC, VGPR};
use rllc_amdgpu_facts::class;
use rllc_amdgpu_facts::op::*;
use rllc_mir::{Constraint, InstFlags, Predicate, Type, VReg};
use rllc_passes::analysis::direct_constant;
use rllc_passes::legalizer::shorthand::{binary, compare_into, with_flag};
use rllc_passes::legalizer::{Outcome, Unable, registers, replaced};
use rllc_passes::reg_bank_select::Repairs;
use rllc_passes::{Dest, MachineIRBuilder, operands};

use super::halves;
use crate::banks::waterfall::read_first_lane;
use crate::banks::{copy_to, is_on, on, on_bank, unmerge_on};
use crate::subtarget::Generation;

pub fn by_halves(b: &mut MachineIRBuilder<'_>, repairs: &Repairs) -> Outcome {
    let &[low, high] = repairs.parts(0) else { return Err(Unable) };
    let [[left_low, left_high], [right_low, right_high]] = [1, 2].map(|it| halves(b, repairs, it));
    on_bank(b, VGPR, |b| {
        let carried = binary(b, G_UMULH, left_low, right_low);
        let first = binary(b, G_MUL, left_low, right_high);
        let sum = binary(b, G_ADD, carried, first);
        let second = binary(b, G_MUL, left_high, right_low);
        b.build(G_ADD, high, operands![sum, second]);
        b.build(G_MUL, low, operands![left_low, right_low]);
    });
    replaced(b)
}

/// A product of factors that are known to be extended from 32 bits.
pub fn of_extended_words(b: &mut MachineIRBuilder<'_>) -> Outcome {
    let [result, left, right] = registers(&b.context());
    if is_on(b.func, result, SGPR) {
        b.func.set_opcode(b.root, S_MUL_U64);
        for reg in [result, left, right] {
            b.func.set_constraint(reg, Constraint::Class(class::SGPR_64));
        }
        return Ok(());
    }
    let word = Dest::New(Type::S32, Constraint::Class(class::VGPR_32));
    let [left, right] = [left, right].map(|factor| b.build(G_TRUNC, word, operands![factor]));
    let zero = b.constant(Dest::New(Type::S64, Constraint::Class(class::VReg_64)), 0);
    let is_signed = b.func.opcode(b.root) == G_AMDGPU_S_MUL_I64_I32;
    let opcode = if is_signed { G_AMDGPU_MAD_I64_I32 } else { G_AMDGPU_MAD_U64_U32 };
    let dests = [result.into(), class::VReg_64.into()];
    b.build_raw(opcode, &dests, operands![left, right, zero], InstFlags::empty());
    replaced(b)
}

/// Expands a multiply-add of scalar factors. Its second result is bit 64 of the exact sum: the
/// carry, and for signed numbers the parity of that and the signs of the two terms.
pub fn and_add(b: &mut MachineIRBuilder<'_>) -> Outcome {
    let [result, top_bit, left, right, addend] = registers(&b.context());
    if !is_on(b.func, left, SGPR) {
        return Ok(());
    }
    let is_signed = b.func.opcode(b.root) == G_AMDGPU_MAD_I64_I32;
    let bank = if is_on(b.func, addend, SGPR) { SGPR } else { VGPR };
    let flag_on = |bank| if bank == SGPR { on(SGPR, Type::S32) } else { on(VCC, Type::S1) };
    let (word, flag) = (on(bank, Type::S32), flag_on(bank));

    let mut product = scalar_product(b, [left, right], is_signed);
    if bank == SGPR {
        product[1] = read_first_lane(b, product[1]);
    }
    let high_bank = if is_on(b.func, product[1], SGPR) { SGPR } else { VGPR };
    let zero = is_signed.then(|| b.constant(on(high_bank, Type::S32), 0));
    let mut parity = zero.map(|zero| {
        let sign = compare_into(b, flag_on(high_bank), Predicate::Slt, product[1], zero);
        if high_bank == bank { sign } else { b.build(G_TRUNC, flag, operands![sign]) }
    });
    if bank == VGPR || direct_constant(b.func, addend).is_none_or(|value| !value.is_zero()) {
        if bank == VGPR {
            product = product.map(|half| copy_to(b, VGPR, half));
        }
        let addend = unmerge_on(b, bank, Type::S32, addend);
        if let Some((sign, zero)) = parity.zip(zero) {
            let other = compare_into(b, flag, Predicate::Slt, addend[1], zero);
            parity = Some(b.build(G_XOR, flag, operands![sign, other]));
        }
        let (low, carry) = with_flag(b, G_UADDO, [word, flag], [product[0], addend[0]]);
        let (high, carry) = with_flag(b, G_UADDE, [word, flag], [product[1], addend[1], carry]);
        product = [low, high];
        parity = Some(parity.map_or(carry, |signs| b.build(G_XOR, flag, operands![signs, carry])));
    }
    let parity = parity.unwrap_or_else(|| b.constant(flag, 0));
    b.merge(result, &product);
    b.ext_or_trunc(G_ANYEXT, top_bit, parity);
    replaced(b)
}

/// The halves of the product of two SGPRs. Before GFX9 only the vector unit gives the high one.
fn scalar_product(b: &mut MachineIRBuilder<'_>, factors: [VReg; 2], is_signed: bool) -> [VReg; 2] {
    let low = b.build_from(G_MUL, on(SGPR, Type::S32), &factors);
    let (bank, factors) = match Generation::of(&b.func.subtarget) >= Generation::Gfx9 {
        true => (SGPR, factors),
        false => (VGPR, factors.map(|factor| copy_to(b, VGPR, factor))),
    };
    [low, b.build_from(if is_signed { G_SMULH } else { G_UMULH }, on(bank, Type::S32), &factors)]
}
