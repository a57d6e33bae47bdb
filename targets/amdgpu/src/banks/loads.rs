//! Which loads the scalar unit can do, and the sizes that each unit loads.

use rllc_amdgpu_facts::bank::{SGPR, VGPR};
use rllc_amdgpu_facts::{feature, op};
use rllc_mir::ir::Parameter;
use rllc_mir::{Constraint, Function, Inst, MemFlags, MemOperand, MemSource, Type};
use rllc_passes::analysis::{has_ir_metadata, ir_parameter};
use rllc_passes::legality::Action;
use rllc_passes::legalizer::{Outcome, apply, pieces, registers, replaced};
use rllc_passes::{Context, MachineIRBuilder, operands};

use super::{on_bank, registers_since};
use crate::addressing::{BUFFERS, CONSTANT, CONSTANT_32_BIT, FLAT, GLOBAL};
use crate::function_info::Convention;
use crate::subtarget::Generation;

/// `"amdgpu-noclobber"`: nothing in the function has written this memory before.
const NO_CLOBBER: MemFlags = MemFlags::TARGET_1;

/// The widest load of the vector unit.
pub const MAX_VECTOR_LOAD_BITS: u32 = 128;

/// Whether pointers into `space` are 64-bit addresses of global memory.
#[doc(alias = "isFlatGlobalAddrSpace")]
pub fn is_global_space(space: u32) -> bool {
    matches!(space, FLAT | GLOBAL | CONSTANT) || space > *BUFFERS.end()
}

/// Whether the scalar cache cannot hold a stale copy of what `access` reads.
fn is_unchanging(access: &MemOperand) -> bool {
    let is_constant = matches!(access.address_space, CONSTANT | CONSTANT_32_BIT);
    let is_unwritten = access.flags.intersects(MemFlags::INVARIANT | NO_CLOBBER);
    !access.is_atomic() && (is_constant || is_unwritten && !access.is_volatile())
}

/// Whether `access` is one of the byte and short loads that the scalar unit has from GFX12 on.
fn is_scalar_subword(func: &Function, access: &MemOperand) -> bool {
    let bytes = access.ty.bytes();
    Generation::of(&func.subtarget) >= Generation::Gfx12
        && matches!(bytes, 1 | 2)
        && access.align() >= bytes.into()
}

/// Whether the scalar unit can do `load`, if its address is in SGPRs.
#[doc(alias = "isScalarLoadLegal")]
pub fn can_be_scalar(cx: &Context<'_>, load: Inst) -> bool {
    let [access] = cx.func.memory(load) else { return false };
    (access.align() >= 4 || is_scalar_subword(cx.func, access))
        && is_unchanging(access)
        && has_uniform_address(cx, access)
}

/// Whether the IR shows that all lanes access the same address.
#[doc(alias = "isUniformMMO")]
fn has_uniform_address(cx: &Context<'_>, access: &MemOperand) -> bool {
    match access.source {
        MemSource::Global(_) | MemSource::IrConstant(_) => true,
        MemSource::ConstantPool | MemSource::Stack | MemSource::Got | MemSource::JumpTable => true,
        MemSource::IrValue(_) if access.address_space == CONSTANT_32_BIT => true,
        MemSource::IrValue(name) => match ir_parameter(cx.func, name) {
            Some(parameter) => is_passed_in_sgprs(cx.func, parameter),
            None => has_ir_metadata(cx, name, "!amdgpu.uniform"),
        },
        _ => false,
    }
}

fn is_passed_in_sgprs(func: &Function, parameter: &Parameter) -> bool {
    match Convention::of(func) {
        Convention::Kernel => true,
        Convention::Callable => parameter.attributes.has("inreg"),
        _ => parameter.attributes.has("inreg") || parameter.attributes.has("byval"),
    }
}

/// Gives the root, a scalar load, a size that the scalar unit has. `split` loads three words as
/// two and one.
pub fn fit_scalar_load(
    b: &mut MachineIRBuilder<'_>,
    split: fn(&mut MachineIRBuilder<'_>) -> Outcome,
) -> Outcome {
    let (&[access], ty) = (b.func.memory(b.root), b.func.operand_type(b.root, 0)) else {
        return Ok(());
    };
    on_bank(b, SGPR, |b| match ty.bits() {
        32 if access.ty.bits() < 32 && !ty.is_vector() && !is_scalar_subword(b.func, &access) => {
            load_whole_word(b, access)
        }
        96 if b.func.subtarget.has(feature::SCALAR_DWORDX3_LOADS) => Ok(()),
        96 if access.align() < 16 => split(b),
        96 => load_four_words(b, access),
        _ => Ok(()),
    })
}

/// A type of `bits` bits with the lanes of `ty`.
pub fn resized(ty: Type, bits: u32) -> Type {
    if ty.is_vector() { ty.with_lanes(bits / ty.element_bits()) } else { Type::scalar(bits) }
}

/// Loads the aligned word that holds the root's byte or short.
fn load_whole_word(b: &mut MachineIRBuilder<'_>, access: MemOperand) -> Outcome {
    let ([result, address], bits) = (registers(&b.context()), i64::from(8 * access.ty.bytes()));
    let (opcode, wide) = (b.func.opcode(b.root), access.part(0, Type::S32));
    if opcode == op::G_LOAD {
        b.load(opcode, result, address, wide);
        return replaced(b);
    }
    let word = b.load(op::G_LOAD, Type::S32, address, wide);
    if opcode == op::G_SEXTLOAD {
        b.build(op::G_SEXT_INREG, result, operands![word, bits]);
    } else {
        let mask = b.constant(Type::S32, (1 << bits) - 1);
        b.build(op::G_AND, result, operands![word, mask]);
    }
    replaced(b)
}

/// Loads the aligned four words that hold the root's three.
fn load_four_words(b: &mut MachineIRBuilder<'_>, access: MemOperand) -> Outcome {
    let [result, address] = registers(&b.context());
    let wide = resized(b.func.ty(result), 128);
    let value = b.load(op::G_LOAD, wide, address, access.part(0, wide));
    if wide.is_vector() {
        pieces::trim(b, result, value);
    } else {
        b.build(op::G_TRUNC, result, operands![value]);
    }
    replaced(b)
}

/// Splits the root, a load that is too wide for the vector unit.
pub fn split_vector_load(b: &mut MachineIRBuilder<'_>) -> Outcome {
    let ty = b.func.operand_type(b.root, 0);
    let part = resized(ty, MAX_VECTOR_LOAD_BITS);
    let split = if ty.is_vector() { Action::FewerElements } else { Action::NarrowScalar };
    let first = b.func.vreg_count();
    apply(b, split(0, part))?;
    // The new addresses are computed per lane, wherever their base is.
    for reg in registers_since(b.func, first) {
        b.func.set_constraint(reg, Constraint::Bank(VGPR));
    }
    Ok(())
}
