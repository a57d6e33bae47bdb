//! AMDGPU's legality table.

mod atomics;
mod bits;
mod float;
mod integer;
pub mod memory;
mod registers;
mod values;
mod vectors;

use rllc_amdgpu_facts::feature;
use rllc_mir::op::*;
use rllc_mir::{Subtarget, Type};
use rllc_passes::legality::types::*;
use rllc_passes::legality::{Action, Clauses, Query};

use crate::addressing::{self, CONSTANT, CONSTANT_32_BIT, FLAT, GLOBAL, LOCAL, PRIVATE, REGION};
use crate::subtarget::Generation;
pub use memory::tolerates_misalignment;
pub use registers::*;

pub fn has_16_bit(subtarget: &Subtarget) -> bool {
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

/// Pads a short vector of an odd number of small lanes by one lane.
fn pad_odd_vector<'a>(clauses: Clauses<'a>, query: &Query, index: usize) -> Clauses<'a> {
    let ty = query.types[index];
    let is_odd = ty.is_vector()
        && ty.lanes() % 2 == 1
        && (2..32).contains(&ty.element_bits())
        && !ty.bits().is_multiple_of(32);
    clauses.action_if(is_odd, Action::MoreElements(index, ty.with_lanes(ty.lanes() + 1)))
}

/// The table under `-amdgpu-global-isel-new-legality`, in which a load or store may have any type
/// that fills registers.
pub fn action_with_any_access_type(query: &Query, subtarget: &Subtarget) -> Action {
    match query.opcode {
        G_LOAD | G_STORE => memory::load_or_store(query, subtarget, false),
        _ => action(query, subtarget),
    }
}

pub fn action(query: &Query, subtarget: &Subtarget) -> Action {
    let (first, clauses) = (query.types[0], query.clauses());
    let points_into = |space| first.is_pointer() && first.address_space() == space;
    let scalarize_and_lower = || clauses.scalarize(0).otherwise(Action::Lower);
    match query.opcode {
        G_CONSTANT => values::constant(query),
        G_FCONSTANT => clauses.legal_for(&[S16, S32, S64]).clamp_scalar(0, S16, S64).end(),
        G_IMPLICIT_DEF | G_FREEZE => values::undefined(query, subtarget),
        G_PHI => values::phi(query),
        G_SELECT => values::select(query),
        G_BITCAST => values::bitcast(query, subtarget),
        G_MERGE_VALUES | G_UNMERGE_VALUES => values::merge(query, subtarget),
        G_EXTRACT | G_INSERT => values::field(query),

        G_BUILD_VECTOR => vectors::build_vector(query, subtarget),
        G_BUILD_VECTOR_TRUNC => vectors::build_vector_trunc(query, subtarget),
        G_CONCAT_VECTORS => vectors::concatenate(query, subtarget),
        G_EXTRACT_VECTOR_ELT | G_INSERT_VECTOR_ELT => vectors::lane(query, subtarget),
        G_VECREDUCE_SMIN | G_VECREDUCE_SMAX | G_VECREDUCE_UMIN | G_VECREDUCE_UMAX
        | G_VECREDUCE_ADD | G_VECREDUCE_MUL | G_VECREDUCE_FMUL | G_VECREDUCE_FMIN
        | G_VECREDUCE_FMAX | G_VECREDUCE_FMINIMUM | G_VECREDUCE_FMAXIMUM | G_VECREDUCE_OR
        | G_VECREDUCE_AND | G_VECREDUCE_XOR => clauses.scalarize(1).otherwise(Action::Lower),

        G_PTR_ADD => values::pointer_add(query),
        G_PTRMASK => values::pointer_mask(query),
        G_PTRTOINT | G_INTTOPTR => values::pointer_cast(query),
        G_ADDRSPACE_CAST => clauses.scalarize(0).otherwise(Action::Custom),
        G_GLOBAL_VALUE => clauses.custom_if(!points_into(PRIVATE)).end(),
        G_BLOCK_ADDR => clauses.legal_if(points_into(FLAT)).end(),
        G_FRAME_INDEX | G_STACKRESTORE => clauses.legal_if(points_into(PRIVATE)).end(),
        G_STACKSAVE => clauses.custom_if(points_into(PRIVATE)).end(),
        G_DYN_STACKALLOC => clauses.legal_if(points_into(PRIVATE) && query.types[1] == S32).end(),

        G_ADD | G_SUB | G_MUL => integer::arithmetic(query, subtarget),
        G_AND | G_OR | G_XOR => integer::logic(query),
        G_SDIV | G_UDIV | G_SREM | G_UREM | G_SDIVREM | G_UDIVREM => integer::divide(query),
        G_UMULH | G_SMULH => integer::multiply_high(query, subtarget),
        G_UMULO | G_SMULO => integer::multiply_overflow(query),
        G_UADDO | G_USUBO | G_UADDE | G_SADDE | G_USUBE | G_SSUBE => integer::add_with_carry(query),
        G_UADDSAT | G_USUBSAT | G_SADDSAT | G_SSUBSAT => integer::saturating(query, subtarget),
        G_SMIN | G_SMAX | G_UMIN | G_UMAX | G_ABS => integer::min_max(query, subtarget),
        G_ICMP => integer::compare(query, subtarget),
        G_SEXT | G_ZEXT | G_ANYEXT => integer::extend(query),
        G_TRUNC => integer::truncate(query),
        G_SEXT_INREG => integer::sext_inreg(query, subtarget),

        G_SHL | G_LSHR | G_ASHR => bits::shift(query, subtarget),
        G_SSHLSAT | G_USHLSAT => {
            clauses.min_scalar(0, narrowest(subtarget)).scalarize(0).otherwise(Action::Lower)
        }
        G_FSHL | G_FSHR => bits::funnel_shift(query, subtarget),
        G_SBFX | G_UBFX => bits::extract_bits(query),
        G_BSWAP => bits::bswap(query, subtarget),
        G_BITREVERSE => bits::bitreverse(query),
        G_CTPOP => bits::count_ones(query),
        G_CTLZ | G_CTTZ | G_CTLZ_ZERO_UNDEF | G_CTTZ_ZERO_UNDEF => bits::count_zeros(query),

        G_FADD | G_FMUL | G_FMA | G_FCANONICALIZE | G_STRICT_FADD | G_STRICT_FMUL
        | G_STRICT_FMA => float::arithmetic(query, subtarget),
        G_FSUB | G_STRICT_FSUB => float::subtract(query, subtarget),
        G_FMAD => float::multiply_add(query, subtarget),
        G_FNEG | G_FABS => float::sign_operation(query),
        G_FMINNUM | G_FMAXNUM | G_FMINIMUMNUM | G_FMAXIMUMNUM | G_FMINNUM_IEEE | G_FMAXNUM_IEEE => {
            float::min_max_number(query, subtarget)
        }
        G_FMINIMUM | G_FMAXIMUM => float::min_max(query, subtarget),
        G_FCMP => float::compare(query, subtarget),
        G_IS_FPCLASS => float::class_test(query, subtarget),
        G_FDIV | G_FSIN | G_FCOS => float::expanded(query, subtarget),
        G_FREM => float::remainder(query, subtarget),
        G_FSQRT => float::square_root(query, subtarget),
        G_FLOG | G_FLOG2 | G_FLOG10 | G_FEXP | G_FEXP2 | G_FEXP10 | G_FPOW => {
            float::transcendental(query, subtarget)
        }
        G_FPOWI => clauses.clamp_scalar(0, narrowest(subtarget), S32).otherwise(Action::Lower),
        G_FFLOOR | G_FCEIL | G_INTRINSIC_TRUNC | G_INTRINSIC_ROUNDEVEN => {
            float::round(query, subtarget)
        }
        G_FLDEXP | G_STRICT_FLDEXP => float::scale(query, subtarget),
        G_FFREXP => float::split_exponent(query, subtarget),
        G_FPEXT => float::extend(query),
        G_FPTRUNC => float::truncate(query, subtarget),
        G_INTRINSIC_FPTRUNC_ROUND => {
            clauses.legal_for(&[S16, S32]).scalarize(0).otherwise(Action::Lower)
        }
        G_SITOFP | G_UITOFP => float::from_integer(query, subtarget),
        G_FPTOSI | G_FPTOUI => float::to_integer(query, subtarget),
        G_LROUND | G_LLROUND | G_INTRINSIC_LRINT | G_INTRINSIC_LLRINT => {
            clauses.clamp_scalar(0, S16, S64).scalarize(0).otherwise(Action::Lower)
        }
        G_ROTL | G_ROTR | G_INTRINSIC_ROUND | G_FRINT | G_FNEARBYINT => scalarize_and_lower(),

        G_LOAD | G_STORE => memory::load_or_store(query, subtarget, true),
        G_SEXTLOAD | G_ZEXTLOAD => memory::extending_load(query, subtarget),
        G_ATOMIC_CMPXCHG => atomics::compare_exchange(query),
        G_ATOMICRMW_NAND | G_ATOMICRMW_FSUB => Action::Lower,
        opcode if (G_ATOMICRMW_XCHG..=G_ATOMICRMW_USUB_SAT).contains(&opcode) => {
            clauses.legal_if(atomics::is_native(query, subtarget)).end()
        }

        G_BRCOND => clauses.legal_for(&[S1, S32]).end(),
        G_READCYCLECOUNTER | G_READSTEADYCOUNTER => clauses.legal_for(&[S64]).end(),
        G_GET_FPENV | G_SET_FPENV => clauses.custom_for(&[S64]).end(),
        G_BR
        | G_FENCE
        | G_PREFETCH
        | G_INVOKE_REGION_START
        | G_RESET_FPENV
        | G_RESET_FPMODE
        | G_UBSANTRAP => Action::Legal,
        G_TRAP | G_DEBUGTRAP => Action::Custom,
        G_SHUFFLE_VECTOR
        | G_FCOPYSIGN
        | G_ATOMIC_CMPXCHG_WITH_SUCCESS
        | G_READ_REGISTER
        | G_WRITE_REGISTER
        | G_SADDO
        | G_SSUBO
        | G_MEMCPY
        | G_MEMCPY_INLINE
        | G_MEMMOVE
        | G_MEMSET => Action::Lower,
        _ => Action::Unsupported,
    }
}
