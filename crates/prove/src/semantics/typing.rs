//! The types at which an opcode has a meaning.

use rllc_mir::{Opcode, Type, is_float_operand, op};

use super::Format;

/// Wider values are not worth a circuit.
const MAX_BITS: u32 = 4096;

pub fn is_modelled(ty: Type) -> bool {
    ty.is_valid() && !ty.is_scalable() && (1..=MAX_BITS).contains(&ty.bits())
}

/// Whether the register operands of an instruction, results first, may have these types. That
/// operands with the same type index agree is for the caller to ensure.
pub fn is_well_typed(opcode: Opcode, types: &[Type]) -> bool {
    let same_shape = || types.iter().all(|ty| ty.lanes() == types[0].lanes());
    let plain = || same_shape() && !types.iter().any(|ty| ty.has_pointers());
    let all_equal = |types: &[Type]| types.iter().all(|&ty| ty == types[0]);
    let lacks_format = |ty: &Type| Format::of_width(ty.element_bits()).is_none();
    if types.iter().enumerate().any(|(at, ty)| is_float_operand(opcode, at) && lacks_format(ty)) {
        return false;
    }
    match (opcode, types) {
        (op::COPY | op::G_BITCAST, &[to, from]) => to.bits() == from.bits(),
        (op::G_CONSTANT | op::G_FCONSTANT | op::G_IMPLICIT_DEF | op::G_FREEZE, _) => true,
        (op::G_ZEXT | op::G_SEXT | op::G_ANYEXT | op::G_FPEXT, &[to, from]) => {
            plain() && to.bits() > from.bits()
        }
        (
            op::G_TRUNC
            | op::G_FPTRUNC
            | op::G_TRUNC_SSAT_S
            | op::G_TRUNC_SSAT_U
            | op::G_TRUNC_USAT_U,
            &[to, from],
        ) => plain() && to.bits() < from.bits(),
        (op::G_PTRTOINT, &[integer, pointer]) | (op::G_INTTOPTR, &[pointer, integer]) => {
            same_shape() && pointer.has_pointers() && !integer.has_pointers()
        }
        (op::G_PTR_ADD | op::G_PTRMASK, &[pointer, _, integer]) => {
            same_shape() && pointer.has_pointers() && !integer.has_pointers()
        }
        (op::G_ICMP, &[result, ..]) => same_shape() && !result.has_pointers(),
        (op::G_SCMP | op::G_UCMP, &[result, ..]) => plain() && result.element_bits() > 1,
        (op::G_SELECT, &[result, condition, ..]) => {
            !condition.has_pointers() && [1, result.lanes()].contains(&condition.lanes())
        }
        (op::G_MERGE_VALUES | op::G_CONCAT_VECTORS, [whole, parts @ ..])
        | (op::G_UNMERGE_VALUES, [parts @ .., whole]) => {
            let has_lanes = opcode == op::G_CONCAT_VECTORS;
            parts.len() > 1
                && all_equal(parts)
                && whole.bits() == parts.iter().map(|ty| ty.bits()).sum::<u32>()
                && (opcode == op::G_UNMERGE_VALUES
                    || types.iter().all(|ty| ty.is_vector() == has_lanes))
        }
        (op::G_BUILD_VECTOR, [vector, parts @ ..]) => {
            vector.is_vector()
                && vector.lanes() as usize == parts.len()
                && parts.iter().all(|&part| part == vector.element())
        }
        (op::G_BUILD_VECTOR_TRUNC, [vector, parts @ ..]) => {
            vector.is_vector()
                && vector.lanes() as usize == parts.len()
                && parts.iter().all(|part| part.is_scalar() && part.bits() > vector.element_bits())
        }
        (op::G_SPLAT_VECTOR, &[vector, element]) => {
            vector.is_vector() && element.is_scalar() && element.bits() >= vector.element_bits()
        }
        (op::G_EXTRACT_VECTOR_ELT, &[element, vector, index])
        | (op::G_INSERT_VECTOR_ELT, &[vector, _, element, index]) => {
            vector.is_vector() && element == vector.element() && index.is_scalar()
        }
        (op::G_SHUFFLE_VECTOR | op::G_EXTRACT_SUBVECTOR | op::G_INSERT_SUBVECTOR, _) => {
            types.iter().all(|ty| ty.element() == types[0].element())
        }
        (op::G_EXTRACT, &[part, whole]) | (op::G_INSERT, &[whole, _, part]) => {
            part.bits() < whole.bits()
        }
        (op::G_BSWAP, &[ty, _]) => plain() && ty.element_bits().is_multiple_of(16),
        (op::G_ASSERT_ALIGN | op::G_CONSTANT_FOLD_BARRIER, _) => true,
        (op::G_FPOWI | op::G_UBFX | op::G_SBFX, &[_, _, .., count]) => count.is_scalar(),
        (_, &[result, .., vector]) if is_reduction(opcode) => {
            vector.is_vector() && result == vector.element()
        }
        _ => plain(),
    }
}

/// The opcode that a strict float operation stands for in the default environment, or else itself.
pub fn relaxed(opcode: Opcode) -> Opcode {
    match opcode {
        op::G_STRICT_FADD => op::G_FADD,
        op::G_STRICT_FSUB => op::G_FSUB,
        op::G_STRICT_FMUL => op::G_FMUL,
        op::G_STRICT_FDIV => op::G_FDIV,
        op::G_STRICT_FMA => op::G_FMA,
        op::G_STRICT_FSQRT => op::G_FSQRT,
        op::G_STRICT_FLDEXP => op::G_FLDEXP,
        other => other,
    }
}

fn is_reduction(opcode: Opcode) -> bool {
    (op::G_VECREDUCE_SEQ_FADD.0..=op::G_VECREDUCE_UMIN.0).contains(&opcode.0)
}
