//! Whether a value can be undef or poison.

use rllc_mir::{Function, Inst, InstFlags, VReg, op};

use super::{constant_value, def_through_copies_if};

const DEPTH_LIMIT: u32 = 6;

#[doc(alias = "isGuaranteedNotToBePoison")]
pub fn is_never_poison(func: &Function, reg: VReg) -> bool {
    is_well_defined(func, reg, true, DEPTH_LIMIT)
}

#[doc(alias = "isGuaranteedNotToBeUndefOrPoison")]
pub fn is_never_undef_or_poison(func: &Function, reg: VReg) -> bool {
    is_well_defined(func, reg, false, DEPTH_LIMIT)
}

fn is_well_defined(func: &Function, reg: VReg, allow_undef: bool, reach: u32) -> bool {
    let Some(inst) = func.def(reg).filter(|_| reach > 0) else { return false };
    match func.opcode(inst) {
        op::G_FREEZE | op::G_CONSTANT | op::G_FCONSTANT => true,
        op::G_IMPLICIT_DEF => allow_undef,
        _ => {
            !can_create_undef_or_poison(func, inst, true)
                && func.inputs(inst).all(|x| is_well_defined(func, x, allow_undef, reach - 1))
        }
    }
}

/// Whether `inst` can give an undefined or poison result for operands that are neither.
/// Without `with_flags`, the answer is for the instruction stripped of its poison flags.
#[doc(alias = "canCreateUndefOrPoison")]
pub fn can_create_undef_or_poison(func: &Function, inst: Inst, with_flags: bool) -> bool {
    if with_flags && func.flags(inst).intersects(InstFlags::POISON) {
        return true;
    }
    let ty = |index| func.operand_type(inst, index);
    let exceeds = |index, limit| !is_constant_below(func, func.vreg(inst, index), limit);
    match func.opcode(inst) {
        op::G_SHL | op::G_LSHR | op::G_ASHR | op::G_SSHLSAT | op::G_USHLSAT => {
            exceeds(2, ty(0).element_bits().min(ty(2).element_bits()))
        }
        op::G_INSERT_VECTOR_ELT => exceeds(3, ty(1).lanes()),
        op::G_EXTRACT_VECTOR_ELT => exceeds(2, ty(1).lanes()),
        op::G_SHUFFLE_VECTOR => {
            func.shuffle_mask(func.operand(inst, 3)).is_none_or(|mask| mask.contains(&-1))
        }
        op::G_PHI
        | op::G_SELECT
        | op::G_FREEZE
        | op::G_CONSTANT_FOLD_BARRIER
        | op::G_BUILD_VECTOR
        | op::G_ICMP
        | op::G_FCMP
        | op::G_SCMP
        | op::G_UCMP => false,
        // Integer arithmetic. Division by zero is undefined behaviour, not a poison result.
        op::G_ADD
        | op::G_SUB
        | op::G_MUL
        | op::G_SDIV
        | op::G_UDIV
        | op::G_SREM
        | op::G_UREM
        | op::G_SMIN
        | op::G_SMAX
        | op::G_UMIN
        | op::G_UMAX
        | op::G_ABS
        | op::G_PTR_ADD
        | op::G_SADDO
        | op::G_UADDO
        | op::G_SSUBO
        | op::G_USUBO
        | op::G_SMULO
        | op::G_UMULO
        | op::G_SADDSAT
        | op::G_UADDSAT
        | op::G_SSUBSAT
        | op::G_USUBSAT => false,
        // Operations on bits.
        op::G_AND
        | op::G_OR
        | op::G_XOR
        | op::G_PTRMASK
        | op::G_CTLZ
        | op::G_CTTZ
        | op::G_CTPOP
        | op::G_BSWAP
        | op::G_BITREVERSE
        | op::G_FSHL
        | op::G_FSHR
        | op::G_SBFX
        | op::G_UBFX => false,
        // Float arithmetic.
        op::G_FNEG
        | op::G_FADD
        | op::G_FSUB
        | op::G_FMUL
        | op::G_FDIV
        | op::G_FREM
        | op::G_FPOW
        | op::G_FMINNUM
        | op::G_FMAXNUM
        | op::G_FMINNUM_IEEE
        | op::G_FMAXNUM_IEEE
        | op::G_FMINIMUM
        | op::G_FMAXIMUM => false,
        // Casts that have a result for every input.
        op::G_SEXT
        | op::G_ZEXT
        | op::G_ANYEXT
        | op::G_TRUNC
        | op::G_TRUNC_SSAT_S
        | op::G_TRUNC_SSAT_U
        | op::G_TRUNC_USAT_U
        | op::G_FPEXT
        | op::G_FPTRUNC
        | op::G_SITOFP
        | op::G_UITOFP
        | op::G_FPTOSI_SAT
        | op::G_FPTOUI_SAT
        | op::G_INTTOPTR
        | op::G_PTRTOINT
        | op::G_ADDRSPACE_CAST => false,
        _ => true,
    }
}

/// Whether every lane of `reg` is a constant below `limit`.
fn is_constant_below(func: &Function, reg: VReg, limit: u32) -> bool {
    let is_below = |reg| constant_value(func, reg).is_some_and(|n| n.at_most(limit) < limit);
    match def_through_copies_if(func, reg, op::G_BUILD_VECTOR) {
        Some(vector) => func.inputs(vector).all(is_below),
        None => is_below(reg),
    }
}
