//! Integer operations in sizes that their unit lacks. The scalar unit has nothing below 32 bits,
//! and the vector unit has little above.

use rllc_amdgpu_facts::bank::{SGPR, VGPR};
use rllc_amdgpu_facts::op::*;
use rllc_mir::{Opcode, Type, VReg};
use rllc_passes::analysis::constant_value;
use rllc_passes::legality::Action;
use rllc_passes::legalizer::operands::input_indices;
use rllc_passes::legalizer::shorthand::{binary, with_constant};
use rllc_passes::legalizer::{Outcome, Unable, apply, immediate, registers, replaced, require};
use rllc_passes::reg_bank_select::Repairs;
use rllc_passes::{Dest, MachineIRBuilder, Operand, operands};

use super::halves;
use crate::banks::{is_on, on, on_bank, unmerge_on};

/// Does a bitwise operation or a select on each half.
pub fn by_halves(b: &mut MachineIRBuilder<'_>, repairs: &Repairs) -> Outcome {
    let (opcode, flags) = (b.func.opcode(b.root), b.func.flags(b.root));
    let inputs = input_indices(&b.context()).map(|index| match (opcode, index) {
        (G_SELECT, 1) => [b.func.vreg(b.root, index); 2],
        _ => halves(b, repairs, index),
    });
    let inputs: Vec<[VReg; 2]> = inputs.collect();
    for (half, &result) in repairs.parts(0).iter().enumerate() {
        let inputs: Vec<Operand> = inputs.iter().map(|input| input[half].into()).collect();
        b.build_with(opcode, result, &inputs, flags);
    }
    replaced(b)
}

pub fn abs_by_maximum(b: &mut MachineIRBuilder<'_>) -> Outcome {
    let [result, input] = registers(&b.context());
    on_bank(b, VGPR, |b| {
        let zero = b.constant(b.func.ty(result), 0);
        let negated = binary(b, G_SUB, zero, input);
        b.build(G_SMAX, result, operands![input, negated]);
    });
    replaced(b)
}

/// Does a scalar operation on `<2 x s16>` in two words. llc's selectors take a word apart into
/// `unsigned_lanes` in different orders.
pub fn by_unpacked_lanes(
    b: &mut MachineIRBuilder<'_>,
    unsigned_lanes: fn(&mut MachineIRBuilder<'_>, VReg) -> [VReg; 2],
) -> Outcome {
    let (root, opcode) = (b.root, b.func.opcode(b.root));
    on_bank(b, SGPR, |b| {
        let packed: Vec<VReg> = b.func.inputs(root).collect();
        let unpack = |(place, input)| {
            let word = b.cast(Type::S32, input);
            match opcode {
                G_ASHR | G_SMIN | G_SMAX | G_ABS => {
                    let low = b.build(G_SEXT_INREG, Type::S32, operands![word, 16]);
                    [low, with_constant(b, G_ASHR, word, 16)]
                }
                G_LSHR | G_UMIN | G_UMAX => unsigned_lanes(b, word),
                // Selection drops the mask again, since the machine reads only five bits.
                G_SHL if place == 1 => unsigned_lanes(b, word),
                _ => [word, with_constant(b, G_LSHR, word, 16)],
            }
        };
        let inputs: Vec<[VReg; 2]> = packed.into_iter().enumerate().map(unpack).collect();
        let lanes = [0, 1].map(|lane| {
            let inputs: Vec<VReg> = inputs.iter().map(|input| input[lane]).collect();
            b.build_from(opcode, Type::S32, &inputs)
        });
        b.build_from(G_BUILD_VECTOR_TRUNC, b.func.vreg(root, 0), &lanes);
    });
    replaced(b)
}

/// The word that sign-extends `low`.
pub fn sign_word(b: &mut MachineIRBuilder<'_>, dest: Dest, low: VReg) -> VReg {
    let amount = b.constant(Type::S32, 31);
    b.build(G_ASHR, dest, operands![low, amount])
}

pub fn sext_inreg_by_halves(b: &mut MachineIRBuilder<'_>, repairs: &Repairs) -> Outcome {
    let (&[low, high], [source_low, source_high]) = (repairs.parts(0), halves(b, repairs, 1))
    else {
        return Err(Unable);
    };
    on_bank(b, VGPR, |b| {
        // The low half is read twice, so it is frozen.
        match i64::from(immediate(&b.context(), 2)?) {
            32 => b.build(G_FREEZE, low, operands![source_low]),
            bits @ ..32 => {
                let frozen = b.build(G_FREEZE, Type::S32, operands![source_low]);
                b.build(G_SEXT_INREG, low, operands![frozen, bits])
            }
            bits => {
                b.copy(low, source_low);
                b.build(G_SEXT_INREG, high, operands![source_high, bits - 32]);
                return replaced(b);
            }
        };
        sign_word(b, high.into(), low);
        replaced(b)
    })
}

pub fn narrow_on_vector_unit(b: &mut MachineIRBuilder<'_>) -> Outcome {
    let source = b.func.vreg(b.root, 1);
    if is_on(b.func, source, SGPR) || b.func.ty(source).bits() <= 32 {
        return Ok(());
    }
    on_bank(b, VGPR, |b| apply(b, Action::NarrowScalar(1, Type::S32)))
}

/// A search of a word gives -1 if it finds nothing, so the least result is the first find.
pub fn find_bit_by_halves(b: &mut MachineIRBuilder<'_>, repairs: &Repairs) -> Outcome {
    let (opcode, [low, high]) = (b.func.opcode(b.root), halves(b, repairs, 1));
    let (find, words) = match opcode {
        G_AMDGPU_FFBH_U32 | G_CTLZ_ZERO_UNDEF => (G_AMDGPU_FFBH_U32, [high, low]),
        _ => (G_AMDGPU_FFBL_B32, [low, high]),
    };
    on_bank(b, VGPR, |b| {
        let [near, far] = words.map(|word| b.build(find, Type::S32, operands![word]));
        let far = with_constant(b, if opcode == find { G_UADDSAT } else { G_ADD }, far, 32);
        b.build(G_UMIN, b.func.vreg(b.root, 0), operands![near, far]);
        replaced(b)
    })
}

/// The verifier does not count the arguments of an intrinsic.
pub fn require_field_operands(b: &MachineIRBuilder<'_>) -> Outcome {
    require(b.func.results(b.root).count() == 1 && b.func.inputs(b.root).count() == 3)
}

/// The scalar opcode for the root, a bit-field extract, and its operand that has the offset in
/// bits 0 to 5 and the width from bit 16 on.
pub fn scalar_field(b: &mut MachineIRBuilder<'_>, is_signed: bool) -> (Opcode, VReg) {
    let [result, _, offset, width] = registers(&b.context());
    let opcode = match (b.func.ty(result) == Type::S64, is_signed) {
        (false, false) => S_BFE_U32,
        (false, true) => S_BFE_I32,
        (true, false) => S_BFE_U64,
        (true, true) => S_BFE_I64,
    };
    on_bank(b, SGPR, |b| {
        let offset = with_constant(b, G_AND, offset, 0x3f);
        let width = with_constant(b, G_SHL, width, 16);
        (opcode, binary(b, G_OR, offset, width))
    })
}

/// For `G_SBFX`, `G_UBFX` and their intrinsics.
pub fn extract_field_per_lane(b: &mut MachineIRBuilder<'_>, is_signed: bool) -> Outcome {
    match b.func.operand_type(b.root, 0) {
        Type::S64 => on_bank(b, VGPR, |b| extract_wide_field(b, is_signed)),
        _ => Ok(()),
    }
}

fn extract_wide_field(b: &mut MachineIRBuilder<'_>, is_signed: bool) -> Outcome {
    let [result, source, offset, width] = registers(&b.context());
    let (shift, extract) = if is_signed { (G_ASHR, G_SBFX) } else { (G_LSHR, G_UBFX) };
    let shifted = binary(b, shift, source, offset);
    let Some(bits) = constant_value(b.func, width).and_then(|width| width.to_i64()) else {
        let all = b.constant(on(SGPR, Type::S32), 64);
        let unused = binary(b, G_SUB, all, width);
        let topmost = binary(b, G_SHL, shifted, unused);
        b.build(shift, result, operands![topmost, unused]);
        return replaced(b);
    };
    let words = unmerge_on(b, VGPR, Type::S32, shifted);
    let zero = b.constant(Type::S32, 0);
    // The vector instruction takes widths modulo 32, so a whole word is not extracted.
    let field = |b: &mut MachineIRBuilder<'_>, word, width| match bits % 32 {
        0 if bits > 0 => word,
        _ => b.build(extract, Type::S32, operands![word, zero, width]),
    };
    let words = if bits <= 32 {
        let low = field(b, words[0], width);
        [low, if is_signed { sign_word(b, Type::S32.into(), low) } else { zero }]
    } else {
        let rest = b.constant(Type::S32, bits - 32);
        [words[0], field(b, words[1], rest)]
    };
    b.merge(result, &words);
    replaced(b)
}
