//! Whether a value can be undefined or poison.

use rllc_mir::{Inst, InstFlags, VReg, op};

use crate::{Context, operands};

const DEPTH_LIMIT: u32 = 6;

impl Context<'_> {
    pub fn is_never_poison(&self, reg: VReg) -> bool {
        self.is_well_defined(reg, true, DEPTH_LIMIT)
    }

    pub fn is_never_undef_or_poison(&self, reg: VReg) -> bool {
        self.is_well_defined(reg, false, DEPTH_LIMIT)
    }

    fn is_well_defined(&self, reg: VReg, allow_undef: bool, reach: u32) -> bool {
        let Some(inst) = self.def(reg).filter(|_| reach > 0) else { return false };
        match self.opcode(inst) {
            op::G_FREEZE | op::G_CONSTANT | op::G_FCONSTANT => true,
            op::G_IMPLICIT_DEF => allow_undef,
            _ => {
                !self.can_create_undef_or_poison(inst, true)
                    && self.inputs(inst).all(|x| self.is_well_defined(x, allow_undef, reach - 1))
            }
        }
    }

    /// `index`, frozen if this function's own arithmetic may have made it poison. A lane at such an
    /// index is merely poison, but an access through it is undefined, however it is clamped.
    pub fn frozen_index(&mut self, index: VReg) -> VReg {
        match self.is_plain_bits(index, DEPTH_LIMIT) {
            true => index,
            false => self.build(op::G_FREEZE, self.ty(index), operands![index]),
        }
    }

    /// Physical registers and memory hold bits, and never poison.
    fn is_plain_bits(&self, reg: VReg, reach: u32) -> bool {
        let Some(inst) = self.def(reg).filter(|_| reach > 0) else { return false };
        let passes_bits_on = match self.opcode(inst) {
            op::G_FREEZE | op::G_CONSTANT | op::G_IMPLICIT_DEF => return true,
            op::G_LOAD | op::G_SEXTLOAD | op::G_ZEXTLOAD => return true,
            op::COPY | op::G_ASSERT_SEXT | op::G_ASSERT_ZEXT | op::G_SEXT_INREG => true,
            op::G_BITCAST | op::G_MERGE_VALUES | op::G_UNMERGE_VALUES => true,
            _ => !self.can_create_undef_or_poison(inst, true),
        };
        passes_bits_on && self.inputs(inst).all(|input| self.is_plain_bits(input, reach - 1))
    }

    /// Whether `inst` can give an undefined or poison result for operands that are neither.
    /// Without `with_flags`, the answer is for the instruction stripped of its poison flags.
    pub fn can_create_undef_or_poison(&self, inst: Inst, with_flags: bool) -> bool {
        if with_flags && self.flags(inst).intersects(InstFlags::POISON) {
            return true;
        }
        let ty = |index| self.operand_type(inst, index);
        let exceeds = |index, limit| !self.is_constant_below(self.vreg(inst, index), limit);
        match self.opcode(inst) {
            op::G_SHL | op::G_LSHR | op::G_ASHR | op::G_SSHLSAT | op::G_USHLSAT => {
                exceeds(2, ty(0).element_bits().min(ty(2).element_bits()))
            }
            op::G_INSERT_VECTOR_ELT => exceeds(3, ty(1).lanes()),
            op::G_EXTRACT_VECTOR_ELT => exceeds(2, ty(1).lanes()),
            op::G_SHUFFLE_VECTOR => {
                self.shuffle_mask(self.operand(inst, 3)).is_none_or(|mask| mask.contains(&-1))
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
    fn is_constant_below(&self, reg: VReg, limit: u32) -> bool {
        let is_below = |reg| self.constant_value(reg).is_some_and(|n| n.at_most(limit) < limit);
        match self.def_through_copies_if(reg, op::G_BUILD_VECTOR) {
            Some(vector) => self.inputs(vector).all(is_below),
            None => is_below(reg),
        }
    }
}
