//! Whether a float can be a NaN.

use rllc_mir::{InstFlags, VReg, op};

use super::{ValueTracking, direct_float};

/// The depth limit for looking through minimums and maximums.
const DEPTH_LIMIT: u32 = 10;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Nans {
    None,
    Quiet,
    Any,
}

impl ValueTracking<'_> {
    #[doc(alias = "isKnownNeverNaN")]
    pub fn is_never_nan(&self, reg: VReg) -> bool {
        self.possible_nans(reg, DEPTH_LIMIT) == Nans::None
    }

    #[doc(alias = "isKnownNeverSNaN")]
    pub fn is_never_signaling_nan(&self, reg: VReg) -> bool {
        self.possible_nans(reg, DEPTH_LIMIT) <= Nans::Quiet
    }

    fn possible_nans(&self, reg: VReg, reach: u32) -> Nans {
        let Some(inst) = self.func.def(reg).filter(|_| reach > 0) else { return Nans::Any };
        if self.func.flags(inst).contains(InstFlags::NNAN) || self.pass.options.float.no_nans {
            return Nans::None;
        }
        let inputs = self.func.inputs(inst).map(|input| self.possible_nans(input, reach - 1));
        match self.func.opcode(inst) {
            op::G_FCONSTANT => match direct_float(self.func, reg) {
                Some(value) if !value.is_nan() => Nans::None,
                Some(value) if !value.is_signaling() => Nans::Quiet,
                _ => Nans::Any,
            },
            op::G_BUILD_VECTOR => inputs.max().unwrap_or(Nans::Any),
            op::G_FMINNUM | op::G_FMAXNUM => inputs.min().unwrap_or(Nans::Any),
            op::G_FMINNUM_IEEE | op::G_FMAXNUM_IEEE => {
                // A quiet NaN is ignored in favour of a number; a signalling NaN gives a quiet one.
                let (best, worst) = inputs.fold((Nans::Quiet, Nans::None), |(best, worst), n| {
                    (n.min(best), n.max(worst))
                });
                if worst == Nans::Any { Nans::Quiet } else { best }
            }
            op::G_FADD
            | op::G_FSUB
            | op::G_FMUL
            | op::G_FDIV
            | op::G_FREM
            | op::G_FMA
            | op::G_FMAD
            | op::G_FSIN
            | op::G_FCOS
            | op::G_FTAN
            | op::G_FASIN
            | op::G_FACOS
            | op::G_FATAN
            | op::G_FATAN2
            | op::G_FSINH
            | op::G_FCOSH
            | op::G_FTANH
            | op::G_FPEXT
            | op::G_FPTRUNC
            | op::G_FCANONICALIZE => Nans::Quiet,
            _ => Nans::Any,
        }
    }
}
