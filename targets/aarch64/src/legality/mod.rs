//! AArch64's legality table: which generic instructions the selector takes, and how the others
//! get there. The functions of the submodules are its rows.

mod bits;
mod casts;
mod float;
mod integer;
mod memory;
mod reductions;
mod values;
mod vector;

use rllc_aarch64_facts::feature;
use rllc_mir::op::*;
use rllc_mir::{Subtarget, Type};
use rllc_passes::legality::types::*;
use rllc_passes::legality::{Action, Query};

pub(crate) const P0: Type = Type::pointer(0, 64);
const V2P0: Type = Type::vector(2, P0);

/// The vectors that fill a D register.
const D_VECTORS: &[Type] = &[V8S8, V4S16, V2S32];
/// The vectors that fill a Q register, without and with pointers.
const Q_VECTORS: &[Type] = &[V16S8, V8S16, V4S32, V2S64];
const Q_VALUES: &[Type] = &[V16S8, V8S16, V4S32, V2S64, V2P0];
/// The vectors that fill an SVE register.
const Z_VECTORS: &[Type] = &[
    Type::scalable(16, S8),
    Type::scalable(8, S16),
    Type::scalable(4, S32),
    Type::scalable(2, S64),
];
/// The scalars that fill a general-purpose register.
const WORDS: &[Type] = &[S32, S64];

/// A vector of integers that fills a D or Q register.
fn is_neon(ty: Type) -> bool {
    D_VECTORS.contains(&ty) || Q_VECTORS.contains(&ty)
}

/// A vector that fills an SVE register, on a processor that has them.
fn is_sve(ty: Type, subtarget: &Subtarget) -> bool {
    subtarget.has(feature::SVE) && Z_VECTORS.contains(&ty)
}

/// The scalar of the same size.
fn as_scalar(ty: Type) -> Type {
    Type::scalar(ty.bits())
}

pub fn action(query: &Query, subtarget: &Subtarget) -> Action {
    // GlobalISel does not support a processor without floating point and NEON.
    if !subtarget.has(feature::NEON) || !subtarget.has(feature::FP_ARMV8) {
        return query.clauses().legal_if(!query.types[0].is_valid()).end();
    }
    match query.opcode {
        G_IMPLICIT_DEF | G_FREEZE | G_CONSTANT_FOLD_BARRIER => values::undef_or_freeze(query),
        G_PHI => values::phi(query),
        G_CONSTANT => values::constant(query),
        G_FCONSTANT => values::float_constant(query),
        G_SELECT => values::select(query),
        G_MERGE_VALUES => values::merge(query, 0, 1),
        G_UNMERGE_VALUES => values::merge(query, 1, 0),
        G_INSERT => values::insert(query),
        G_EXTRACT => values::extract(query),
        G_BRCOND => values::brcond(query),
        G_FRAME_INDEX | G_BLOCK_ADDR | G_JUMP_TABLE | G_BRINDIRECT | G_VASTART => {
            query.clauses().legal_for(&[P0]).end()
        }
        G_GLOBAL_VALUE => Action::Custom,
        G_PTRAUTH_GLOBAL_VALUE => query.clauses().legal_for_pairs(&[(P0, P0)]).end(),
        G_BRJT => query.clauses().legal_for_pairs(&[(P0, S64)]).end(),
        G_PTR_ADD => values::ptr_add(query),
        G_PTRMASK => query.clauses().legal_for_pairs(&[(P0, S64)]).end(),

        G_ADD | G_SUB | G_AND | G_OR | G_XOR => integer::add_or_logic(query, subtarget),
        G_MUL => integer::arithmetic(query),
        G_SDIV | G_UDIV => integer::divide(query),
        G_SREM | G_UREM | G_SDIVREM | G_UDIVREM => integer::remainder(query),
        G_SMULO | G_UMULO => integer::multiply_with_overflow(query),
        G_SMULH | G_UMULH => integer::multiply_high(query),
        G_SMIN | G_SMAX | G_UMIN | G_UMAX => integer::min_max(query, subtarget),
        G_ABS => integer::absolute(query, subtarget),
        G_ABDS | G_ABDU | G_SAVGFLOOR | G_UAVGFLOOR | G_SAVGCEIL | G_UAVGCEIL => {
            integer::average_or_abd(query)
        }
        G_SADDE | G_SSUBE | G_UADDE | G_USUBE | G_SADDO | G_SSUBO | G_UADDO | G_USUBO => {
            integer::add_with_carry(query)
        }
        G_UADDSAT | G_SADDSAT | G_USUBSAT | G_SSUBSAT => integer::saturating(query, subtarget),
        G_ICMP => integer::compare(query),
        G_SCMP | G_UCMP => Action::Lower,

        G_SHL | G_LSHR | G_ASHR => bits::shift(query),
        G_FSHL | G_FSHR => bits::funnel_shift(query),
        G_ROTR => bits::rotate_right(query),
        G_ROTL => Action::Lower,
        G_SBFX | G_UBFX => query.clauses().custom_for_pairs(&[(S32, S32), (S64, S64)]).end(),
        G_SEXT_INREG => bits::sext_inreg(query),
        G_BSWAP => bits::bswap(query),
        G_BITREVERSE => bits::bitreverse(query),
        G_CTPOP => bits::ctpop(query, subtarget),
        G_CTLZ => bits::ctlz(query),
        G_CTTZ => bits::cttz(query, subtarget),
        G_CTLZ_ZERO_UNDEF | G_CTTZ_ZERO_UNDEF => Action::Lower,

        G_FADD
        | G_FSUB
        | G_FMUL
        | G_FDIV
        | G_FMA
        | G_FSQRT
        | G_FMAXNUM
        | G_FMINNUM
        | G_FMAXIMUM
        | G_FMINIMUM
        | G_FCEIL
        | G_FFLOOR
        | G_FRINT
        | G_FNEARBYINT
        | G_INTRINSIC_TRUNC
        | G_INTRINSIC_ROUND
        | G_INTRINSIC_ROUNDEVEN => float::arithmetic(query, subtarget),
        G_FABS | G_FNEG => float::sign_operation(query, subtarget),
        G_FCOPYSIGN => float::copysign(query),
        G_FREM => float::remainder(query),
        G_FCOS | G_FSIN | G_FPOW | G_FLOG | G_FLOG2 | G_FLOG10 | G_FTAN | G_FEXP | G_FEXP2
        | G_FEXP10 | G_FACOS | G_FASIN | G_FATAN | G_FATAN2 | G_FCOSH | G_FSINH | G_FTANH
        | G_FMODF => float::math_libcall(query),
        G_FPOWI | G_FLDEXP => float::with_exponent(query),
        G_LROUND | G_INTRINSIC_LRINT | G_LLROUND | G_INTRINSIC_LLRINT => {
            float::round_to_integer(query, subtarget)
        }
        G_FCMP => float::compare(query, subtarget),
        G_FMAD | G_IS_FPCLASS => Action::Lower,
        G_GET_FPENV | G_SET_FPENV | G_RESET_FPENV | G_GET_FPMODE | G_SET_FPMODE
        | G_RESET_FPMODE => Action::Libcall,

        G_ZEXT | G_SEXT | G_ANYEXT => casts::extend(query),
        G_TRUNC => casts::truncate(query),
        G_TRUNC_SSAT_S | G_TRUNC_SSAT_U | G_TRUNC_USAT_U => casts::saturating_truncate(query),
        G_FPTRUNC => casts::fptrunc(query),
        G_FPEXT => casts::fpext(query),
        G_FPTOSI | G_FPTOUI => casts::float_to_integer(query, subtarget),
        G_FPTOSI_SAT | G_FPTOUI_SAT => casts::float_to_saturated_integer(query, subtarget),
        G_SITOFP | G_UITOFP => casts::integer_to_float(query, subtarget),
        G_PTRTOINT => casts::ptrtoint(query),
        G_INTTOPTR => casts::inttoptr(query),
        G_BITCAST => casts::bitcast(query),

        G_LOAD => memory::load(query),
        G_STORE => memory::store(query),
        G_SEXTLOAD | G_ZEXTLOAD => memory::extending_load(query),
        G_INDEXED_LOAD => memory::indexed_load(query),
        G_INDEXED_STORE => memory::indexed_store(query),
        G_INDEXED_SEXTLOAD | G_INDEXED_ZEXTLOAD => memory::indexed_extending_load(query),
        G_ATOMIC_CMPXCHG_WITH_SUCCESS => memory::cmpxchg_with_success(query),
        G_ATOMIC_CMPXCHG => memory::cmpxchg(query, subtarget),
        G_ATOMICRMW_XCHG | G_ATOMICRMW_ADD | G_ATOMICRMW_SUB | G_ATOMICRMW_AND | G_ATOMICRMW_OR
        | G_ATOMICRMW_XOR => memory::outlinable_atomic(query, subtarget),
        G_ATOMICRMW_MIN | G_ATOMICRMW_MAX | G_ATOMICRMW_UMIN | G_ATOMICRMW_UMAX => {
            memory::atomic(query)
        }
        G_MEMCPY | G_MEMMOVE | G_MEMSET | G_BZERO | G_MEMCPY_INLINE => {
            memory::memcpy_family(query, subtarget)
        }
        G_VAARG => memory::vaarg(query),
        G_DYN_STACKALLOC | G_PREFETCH => Action::Custom,
        G_STACKSAVE | G_STACKRESTORE => Action::Lower,

        G_EXTRACT_VECTOR_ELT => vector::extract_element(query, subtarget),
        G_INSERT_VECTOR_ELT => vector::insert_element(query, subtarget),
        G_BUILD_VECTOR => vector::build(query),
        G_SHUFFLE_VECTOR => vector::shuffle(query),
        G_CONCAT_VECTORS => vector::concatenate(query),
        G_EXTRACT_SUBVECTOR => vector::extract_subvector(query),
        G_SPLAT_VECTOR => vector::splat(query, subtarget),
        G_BUILD_VECTOR_TRUNC | G_VECTOR_COMPRESS => Action::Lower,

        G_VECREDUCE_FADD => reductions::float_add(query, subtarget),
        G_VECREDUCE_FMUL => reductions::float_multiply(query, subtarget),
        G_VECREDUCE_FMIN | G_VECREDUCE_FMAX | G_VECREDUCE_FMINIMUM | G_VECREDUCE_FMAXIMUM => {
            reductions::float_min_max(query, subtarget)
        }
        G_VECREDUCE_SEQ_FADD | G_VECREDUCE_SEQ_FMUL => {
            query.clauses().scalarize(2).otherwise(Action::Lower)
        }
        G_VECREDUCE_ADD => reductions::add(query),
        G_VECREDUCE_MUL => reductions::multiply(query),
        G_VECREDUCE_SMIN | G_VECREDUCE_SMAX | G_VECREDUCE_UMIN | G_VECREDUCE_UMAX => {
            reductions::min_max(query)
        }
        G_VECREDUCE_OR | G_VECREDUCE_AND | G_VECREDUCE_XOR => reductions::logic(query),

        G_BR | G_FENCE | G_TRAP | G_DEBUGTRAP | G_UBSANTRAP | G_INVOKE_REGION_START => {
            Action::Legal
        }
        _ => Action::Unsupported,
    }
}
