//! AMDGPU's legality table, as far as the combiners and the selector need it.
//!
//! There is no legalizer for AMDGPU. An opcode without a row is [`Action::Unknown`], and so are the
//! illegal forms of memory accesses and of operations on the shape of vectors.

mod float;
mod integer;
mod memory;
mod values;

use rllc_amdgpu_facts::feature;
use rllc_mir::op::*;
use rllc_mir::{Subtarget, Type};
use rllc_passes::legality::types::*;
use rllc_passes::legality::{Action, Clauses, Query};

pub use memory::tolerates_misalignment;

/// The widest tuple of registers.
const MAX_REGISTER_BITS: u32 = 1024;

fn has_16_bit(subtarget: &Subtarget) -> bool {
    subtarget.has(feature::_16_BIT_INSTS)
}

/// Whether there are instructions on two 16-bit lanes.
fn has_packed(subtarget: &Subtarget) -> bool {
    subtarget.has(feature::VOP3P)
}

/// The narrowest scalar that the processor computes in.
fn narrowest(subtarget: &Subtarget) -> Type {
    if has_16_bit(subtarget) { S16 } else { S32 }
}

/// Whether there is a tuple of registers of this size.
fn is_tuple_size(bits: u32) -> bool {
    bits.is_multiple_of(32) && matches!(bits / 32, 1..=12 | 16 | 32)
}

/// A type that a register class holds.
fn is_register(ty: Type) -> bool {
    match ty.element_bits() {
        _ if !ty.is_vector() => is_tuple_size(ty.bits()) || (ty.is_pointer() && ty.bits() == 160),
        16 => matches!(ty.lanes(), 2 | 4 | 6 | 8 | 10 | 12 | 16),
        32 | 64 => is_tuple_size(ty.bits()),
        128 => !ty.has_pointers() && matches!(ty.lanes(), 2 | 4),
        _ => false,
    }
}

/// Pads a short vector of an odd number of small lanes by one lane.
fn pad_odd_vector<'a>(clauses: Clauses<'a>, query: &Query) -> Clauses<'a> {
    let ty = query.types[0];
    let is_odd = ty.is_vector()
        && ty.lanes() % 2 == 1
        && (2..32).contains(&ty.element_bits())
        && !ty.bits().is_multiple_of(32);
    clauses.action_if(is_odd, Action::MoreElements(0, ty.with_lanes(ty.lanes() + 1)))
}

/// For a row that lists only what is legal.
fn legal_or_unknown(is_legal: bool) -> Action {
    if is_legal { Action::Legal } else { Action::Unknown }
}

pub fn action(query: &Query, subtarget: &Subtarget) -> Action {
    let [first, second, ..] = query.types;
    match query.opcode {
        G_CONSTANT => values::constant(query),
        G_FCONSTANT => query.clauses().legal_for(&[S16, S32, S64]).clamp_scalar(0, S16, S64).end(),
        G_IMPLICIT_DEF | G_FREEZE => {
            legal_or_unknown(is_register(first) || first == S1 || first == S16)
        }
        G_SELECT => values::select(query),
        G_BITCAST => values::bitcast(query, subtarget),
        G_MERGE_VALUES => values::merge(first, second, subtarget),
        G_UNMERGE_VALUES => values::merge(second, first, subtarget),
        G_BUILD_VECTOR => values::build_vector(query, subtarget),
        G_BUILD_VECTOR_TRUNC => values::build_vector_trunc(query, subtarget),
        G_CONCAT_VECTORS => {
            legal_or_unknown(values::fills_registers(first) && values::fills_registers(second))
        }
        G_PTR_ADD => legal_or_unknown(first.is_pointer() && second == first.as_integers()),
        G_PTRTOINT => legal_or_unknown(first.is_scalar() && first.bits() == second.bits()),
        G_INTTOPTR => legal_or_unknown(second.is_scalar() && first.bits() == second.bits()),

        G_ADD | G_SUB | G_MUL => integer::arithmetic(query, subtarget),
        G_AND | G_OR | G_XOR => integer::logic(query),
        G_SDIV | G_UDIV | G_SREM | G_UREM | G_SDIVREM | G_UDIVREM => integer::divide(query),
        G_UMULH | G_SMULH => integer::multiply_high(query, subtarget),
        G_UADDO | G_USUBO | G_UADDE | G_SADDE | G_USUBE | G_SSUBE => integer::add_with_carry(query),
        G_UADDSAT | G_USUBSAT | G_SADDSAT | G_SSUBSAT => integer::saturating(query, subtarget),
        G_SMIN | G_SMAX | G_UMIN | G_UMAX | G_ABS => integer::min_max(query, subtarget),
        G_ICMP => integer::compare(query, subtarget),
        G_SHL | G_LSHR | G_ASHR => integer::shift(query, subtarget),
        G_FSHL | G_FSHR => integer::funnel_shift(query, subtarget),
        G_ROTL | G_ROTR => query.clauses().scalarize(0).otherwise(Action::Lower),
        G_SBFX | G_UBFX => integer::extract_bits(query),
        G_SEXT | G_ZEXT | G_ANYEXT => integer::extend(query),
        G_TRUNC => legal_or_unknown(integer::is_direct_truncation(query)),
        G_SEXT_INREG => integer::sext_inreg(query, subtarget),
        G_BSWAP => integer::bswap(query, subtarget),
        G_BITREVERSE => integer::bitreverse(query),
        G_CTPOP | G_CTTZ_ZERO_UNDEF | G_CTLZ_ZERO_UNDEF => {
            legal_or_unknown(query.is_in_product(&[S32], &[S32, S64]))
        }
        G_SADDO | G_SSUBO => Action::Lower,
        G_SCMP | G_UCMP | G_ABDS | G_ABDU | G_TRUNC_SSAT_S | G_TRUNC_SSAT_U | G_TRUNC_USAT_U => {
            Action::Unsupported
        }

        G_FADD | G_FMUL | G_FMA | G_FCANONICALIZE => float::arithmetic(query, subtarget),
        G_FSUB => float::subtract(query, subtarget),
        G_FMAD => float::multiply_add(query, subtarget),
        G_FNEG | G_FABS => float::sign_operation(query),
        G_FMINNUM | G_FMAXNUM | G_FMINNUM_IEEE | G_FMAXNUM_IEEE | G_FMINIMUM | G_FMAXIMUM => {
            float::min_max(query, subtarget)
        }
        G_FCMP => float::compare(query, subtarget),
        G_FPEXT => legal_or_unknown(query.is_pair(&[(S64, S32), (S32, S16)])),
        G_FPTRUNC => float::truncate(query, subtarget),
        G_FLDEXP => float::scale(query, subtarget),

        G_LOAD | G_STORE => legal_or_unknown(memory::is_single_access(query, subtarget)),
        G_SEXTLOAD | G_ZEXTLOAD => legal_or_unknown(memory::is_extending_load(query, subtarget)),
        G_INDEXED_LOAD | G_INDEXED_SEXTLOAD | G_INDEXED_ZEXTLOAD | G_INDEXED_STORE => {
            Action::Unsupported
        }
        _ => Action::Unknown,
    }
}
