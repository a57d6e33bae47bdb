//! Heuristics for whether a scalar belongs in the FPR bank.

use rllc_aarch64_facts::bank::FPR;
use rllc_aarch64_facts::{feature, intrinsic, op};
use rllc_mir::{Inst, Intrinsic, VReg};
use rllc_passes::Context;
use rllc_passes::analysis::holds_ir_float;
use rllc_passes::reg_bank_select::is_float_arithmetic;

/// How many PHIs without a bank are looked through.
const PHI_REACH: u32 = 3;

#[derive(Clone, Copy)]
pub(super) struct Hints<'a>(pub &'a Context<'a>);

impl Hints<'_> {
    pub fn reads_floats(self, inst: Inst) -> bool {
        self.reads_floats_within(inst, PHI_REACH)
    }

    pub fn writes_float(self, inst: Inst) -> bool {
        self.writes_float_within(inst, PHI_REACH)
    }

    pub fn is_read_as_float(self, reg: VReg) -> bool {
        self.0.func.users(reg).any(|user| self.reads_floats(user))
    }

    pub fn is_written_as_float(self, reg: VReg) -> bool {
        self.0.func.def(reg).is_some_and(|def| self.writes_float(def))
    }

    /// Atomic loads exist only for general registers.
    pub fn loads_float(self, load: Inst) -> bool {
        let cx = self.0;
        let wants_float = |user| self.prefers_floats(user) || self.feeds_floats(user, PHI_REACH);
        !cx.func.memory(load).iter().any(|access| access.is_atomic())
            && (cx.func.users(cx.func.vreg(load, 0)).any(wants_float)
                || self.accesses_ir_float(load))
    }

    pub fn accesses_ir_float(self, inst: Inst) -> bool {
        self.0.func.memory(inst).first().is_some_and(|access| holds_ir_float(self.0, access.source))
    }

    /// A conversion between a float and an integer of one size has a form with both in `fpr`.
    pub fn keeps_size(self, inst: Inst, source: usize) -> bool {
        let cx = self.0;
        cx.func.operand_type(inst, 0).bits() == cx.func.operand_type(inst, source).bits()
    }

    /// Whether a conversion can leave its integer in `fpr`, and all users want it there.
    pub fn keeps_integer_in_fpr(self, inst: Inst, source: usize) -> bool {
        (self.keeps_size(inst, source) || self.0.func.subtarget.has(feature::FPRCVT))
            && self.0.func.users(self.0.func.vreg(inst, 0)).all(|user| self.prefers_floats(user))
    }

    fn prefers_floats(self, user: Inst) -> bool {
        match self.0.func.opcode(user) {
            op::G_SITOFP | op::G_UITOFP => self.keeps_size(user, 1),
            _ => self.reads_floats(user) || self.writes_float(user),
        }
    }

    /// Whether `phi` is a PHI whose value ends up being read as a float.
    fn feeds_floats(self, phi: Inst, reach: u32) -> bool {
        let cx = self.0;
        let leads_on =
            |user| self.reads_floats_within(user, reach - 1) || self.feeds_floats(user, reach - 1);
        cx.func.is_phi(phi) && reach > 0 && cx.func.users(cx.func.vreg(phi, 0)).any(leads_on)
    }

    fn reads_floats_within(self, inst: Inst, reach: u32) -> bool {
        match self.0.func.opcode(inst) {
            op::G_FCMP
            | op::G_FPTOSI
            | op::G_FPTOUI
            | op::G_FPTOSI_SAT
            | op::G_FPTOUI_SAT
            | op::G_LROUND
            | op::G_LLROUND
            | op::G_PMULL => true,
            op::G_INTRINSIC
                if self.0.func.intrinsic(inst).is_some_and(is_conversion_to_integer) =>
            {
                true
            }
            _ => self.stays_in_fpr(inst, reach),
        }
    }

    fn writes_float_within(self, inst: Inst, reach: u32) -> bool {
        match self.0.func.opcode(inst) {
            op::G_SITOFP
            | op::G_UITOFP
            | op::G_EXTRACT_VECTOR_ELT
            | op::G_INSERT_VECTOR_ELT
            | op::G_BUILD_VECTOR
            | op::G_BUILD_VECTOR_TRUNC
            | op::G_DUP
            | op::G_SADDLP
            | op::G_UADDLP => true,
            op::G_INTRINSIC_W_SIDE_EFFECTS => {
                self.0.func.intrinsic(inst).is_some_and(is_structure_load)
            }
            _ => self.stays_in_fpr(inst, reach),
        }
    }

    /// Whether both the inputs and the result of `inst` belong in `fpr`.
    fn stays_in_fpr(self, inst: Inst, reach: u32) -> bool {
        let cx = self.0;
        match cx.func.opcode(inst) {
            op::G_SLI | op::G_SRI => true,
            op::G_INTRINSIC if cx.func.intrinsic(inst) == Some(intrinsic::aarch64_neon_saddlv) => {
                let source = cx.func.operand_type(inst, 2);
                source.element_bits() >= 16 && source.lanes() >= 4
            }
            op::G_INTRINSIC => cx.func.intrinsic(inst).is_some_and(has_scalars_in_fpr),
            opcode if opcode == op::COPY || opcode.is_hint() || cx.func.is_phi(inst) => {
                if let Some(bank) =
                    cx.func.operand(inst, 0).as_reg().and_then(|result| cx.func.bank(result))
                {
                    return bank == FPR;
                }
                let mut defs = cx.func.inputs(inst).filter_map(|input| cx.func.def(input));
                cx.func.is_phi(inst)
                    && reach > 0
                    && defs.any(|def| self.writes_float_within(def, reach - 1))
            }
            opcode => is_float_arithmetic(opcode),
        }
    }
}

#[rustfmt::skip]
#[allow(non_upper_case_globals)]
pub(super) fn is_conversion_to_integer(id: Intrinsic) -> bool {
    use intrinsic::*;
    matches!(
        id,
        aarch64_neon_fcvtas | aarch64_neon_fcvtau | aarch64_neon_fcvtms | aarch64_neon_fcvtmu
            | aarch64_neon_fcvtns | aarch64_neon_fcvtnu | aarch64_neon_fcvtps
            | aarch64_neon_fcvtpu | aarch64_neon_fcvtzs | aarch64_neon_fcvtzu
    )
}

#[rustfmt::skip]
#[allow(non_upper_case_globals)]
fn is_structure_load(id: Intrinsic) -> bool {
    use intrinsic::*;
    matches!(
        id,
        aarch64_neon_ld1x2 | aarch64_neon_ld1x3 | aarch64_neon_ld1x4 | aarch64_neon_ld2
            | aarch64_neon_ld2lane | aarch64_neon_ld2r | aarch64_neon_ld3 | aarch64_neon_ld3lane
            | aarch64_neon_ld3r | aarch64_neon_ld4 | aarch64_neon_ld4lane | aarch64_neon_ld4r
    )
}

/// Reductions, and the scalar forms of vector instructions.
#[rustfmt::skip]
#[allow(non_upper_case_globals)]
fn has_scalars_in_fpr(id: Intrinsic) -> bool {
    use intrinsic::*;
    matches!(
        id,
        aarch64_neon_faddv | aarch64_neon_fmaxnmv | aarch64_neon_fmaxv | aarch64_neon_fminnmv
            | aarch64_neon_fminv | aarch64_neon_saddv | aarch64_neon_smaxv | aarch64_neon_sminv
            | aarch64_neon_uaddlv | aarch64_neon_uaddv | aarch64_neon_umaxv | aarch64_neon_uminv
            | aarch64_neon_fabd | aarch64_neon_facge | aarch64_neon_facgt | aarch64_neon_fmulx
            | aarch64_neon_frecpe | aarch64_neon_frecps | aarch64_neon_frecpx
            | aarch64_neon_frsqrte | aarch64_neon_frsqrts | aarch64_neon_sqadd
            | aarch64_neon_sqsub | aarch64_neon_sqrdmlah | aarch64_neon_sqrdmlsh
            | aarch64_neon_sqrdmulh | aarch64_neon_sshl | aarch64_neon_ushl | aarch64_neon_srshl
            | aarch64_neon_urshl | aarch64_neon_sqshl | aarch64_neon_uqshl | aarch64_neon_sqrshl
            | aarch64_neon_uqrshl | aarch64_neon_sqshrn | aarch64_neon_sqshrun
            | aarch64_neon_uqshrn | aarch64_neon_sqrshrn | aarch64_neon_sqrshrun
            | aarch64_neon_uqrshrn | aarch64_sisd_fabd | aarch64_sisd_fcvtxn
            | aarch64_crypto_sha1c | aarch64_crypto_sha1h | aarch64_crypto_sha1m
            | aarch64_crypto_sha1p
    )
}
