//! RISC-V's legality table: which generic instructions the selector takes, and how the others
//! get there. The functions of the submodules are its rows.

mod bits;
mod float;
mod integer;
mod isa;
mod memory;
mod values;
mod vector;

use rllc_mir::op::*;
use rllc_mir::{Subtarget, Type};
use rllc_passes::legality::types::*;
use rllc_passes::legality::{Action, Query};
use rllc_riscv_facts::feature;

pub(crate) use isa::{Isa, VECTOR_BLOCK_BITS};

pub fn action(query: &Query, subtarget: &Subtarget) -> Action {
    let isa = Isa::of(subtarget);
    let (xlen, pointer) = (isa.xlen, isa.pointer);
    match query.opcode {
        G_CONSTANT => values::constant(query, isa),
        G_IMPLICIT_DEF | G_CONSTANT_FOLD_BARRIER | G_FREEZE => values::undef_or_freeze(query, isa),
        G_PHI => values::phi(query, isa),
        G_SELECT => values::select(query, isa),
        G_MERGE_VALUES => values::merge(query, isa, 0, 1),
        G_UNMERGE_VALUES => values::merge(query, isa, 1, 0),
        G_BRCOND => query.clauses().legal_for(&[xlen]).min_scalar(0, xlen).end(),
        G_BRJT => query.clauses().custom_for_pairs(&[(pointer, xlen)]).end(),
        G_GLOBAL_VALUE | G_JUMP_TABLE | G_CONSTANT_POOL | G_FRAME_INDEX | G_BRINDIRECT => {
            query.clauses().legal_for(&[pointer]).end()
        }
        G_PTR_ADD | G_PTRMASK => query.clauses().legal_for_pairs(&[(pointer, xlen)]).end(),
        G_PTRTOINT => values::pointer_cast(query, isa, 0, 1),
        G_INTTOPTR => values::pointer_cast(query, isa, 1, 0),

        G_ADD | G_SUB => integer::add(query, isa),
        G_AND | G_OR | G_XOR => integer::logic(query, isa),
        G_MUL => integer::multiply(query, isa),
        G_SMULH | G_UMULH => integer::multiply_high(query, isa),
        G_SMULO | G_UMULO => integer::multiply_with_overflow(query, isa),
        G_SDIV | G_UDIV | G_UREM | G_SREM => integer::divide(query, isa),
        G_ABS => integer::absolute(query, isa),
        G_ABDS | G_ABDU => integer::absolute_difference(query, isa),
        G_SMIN | G_SMAX | G_UMIN | G_UMAX => integer::min_max(query, isa),
        G_ICMP => integer::compare(query, isa),
        G_SADDO | G_SSUBO | G_SADDE | G_SSUBE => {
            query.clauses().min_scalar(0, xlen).otherwise(Action::Lower)
        }
        G_UADDE | G_UADDO | G_USUBE | G_USUBO | G_UADDSAT | G_SADDSAT | G_USUBSAT | G_SSUBSAT
        | G_USHLSAT | G_SSHLSAT | G_SDIVREM | G_UDIVREM | G_SCMP | G_UCMP => Action::Lower,

        G_SHL | G_LSHR | G_ASHR => bits::shift(query, isa),
        G_ROTL | G_ROTR => bits::rotate(query, isa),
        G_FSHL | G_FSHR => Action::Lower,
        G_ZEXT | G_SEXT | G_ANYEXT => bits::extend(query, isa),
        G_TRUNC => query.clauses().legal_if(query.types[0].is_scalar()).end(),
        G_SEXT_INREG => bits::sext_inreg(query, isa),
        G_BSWAP => bits::bswap(query, isa),
        G_BITREVERSE => query.clauses().max_scalar(0, xlen).otherwise(Action::Lower),
        G_CTLZ | G_CTTZ | G_CTLZ_ZERO_UNDEF | G_CTTZ_ZERO_UNDEF => bits::count_zeros(query, isa),
        G_CTPOP => bits::ctpop(query, isa),

        G_FADD | G_FSUB | G_FMUL | G_FDIV | G_FMA | G_FSQRT | G_FMAXNUM | G_FMINNUM
        | G_FMAXIMUMNUM | G_FMINIMUMNUM => float::arithmetic(query, isa),
        G_FNEG | G_FABS => float::sign_operation(query, isa),
        G_FCOPYSIGN => float::copysign(query, isa),
        G_FREM => float::remainder(query, isa),
        G_FPTRUNC => float::resize(query, isa, 0, 1),
        G_FPEXT => float::resize(query, isa, 1, 0),
        G_FCMP => float::compare(query, isa),
        G_IS_FPCLASS => float::classify(query, isa),
        G_FCONSTANT => float::constant(query, isa),
        G_FPTOSI | G_FPTOUI => float::to_integer(query, isa),
        G_SITOFP | G_UITOFP => float::from_integer(query, isa),
        G_FCEIL
        | G_FFLOOR
        | G_FRINT
        | G_FNEARBYINT
        | G_INTRINSIC_TRUNC
        | G_INTRINSIC_ROUND
        | G_INTRINSIC_ROUNDEVEN => float::round(query, isa),
        G_FMAXIMUM | G_FMINIMUM => float::propagating_min_max(query, isa),
        G_FCOS | G_FSIN | G_FTAN | G_FPOW | G_FLOG | G_FLOG2 | G_FLOG10 | G_FEXP | G_FEXP2
        | G_FEXP10 | G_FACOS | G_FASIN | G_FATAN | G_FATAN2 | G_FCOSH | G_FSINH | G_FTANH
        | G_FMODF => query.clauses().libcall_if(isa.has_float_library(query.types[0])).end(),
        G_FPOWI | G_FLDEXP => float::with_exponent(query, isa),
        G_FCANONICALIZE => query.clauses().legal_if(isa.is_float(query.types[0])).end(),

        G_LOAD | G_STORE => memory::load_or_store(query, isa),
        G_SEXTLOAD | G_ZEXTLOAD => memory::extending_load(query, isa),
        G_ATOMIC_CMPXCHG | G_ATOMICRMW_ADD | G_ATOMICRMW_SUB => memory::atomic(query, isa),
        G_ATOMIC_CMPXCHG_WITH_SUCCESS => memory::cmpxchg_with_success(query, isa),
        G_MEMCPY | G_MEMMOVE | G_MEMSET => Action::Libcall,
        G_VASTART => query.clauses().custom_for(&[pointer]).end(),
        G_VAARG => memory::vaarg(query, isa),
        G_DYN_STACKALLOC | G_STACKSAVE | G_STACKRESTORE | G_READ_REGISTER | G_WRITE_REGISTER => {
            Action::Lower
        }

        G_VSCALE => query.clauses().clamp_scalar(0, xlen, xlen).custom_for(&[xlen]).end(),
        G_BITCAST => vector::bitcast(query, isa),
        G_SPLAT_VECTOR => vector::splat(query, isa),
        G_EXTRACT_SUBVECTOR => vector::extract_subvector(query, isa),
        G_INSERT_SUBVECTOR => vector::insert_subvector(query, isa),
        G_INSERT_VECTOR_ELT => vector::insert_element(query, isa),

        G_RESET_FPENV
        | G_RESET_FPMODE
        | G_BR
        | G_FENCE
        | G_TRAP
        | G_DEBUGTRAP
        | G_UBSANTRAP
        | G_INVOKE_REGION_START => Action::Legal,
        _ => Action::Unsupported,
    }
}
