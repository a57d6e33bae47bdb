//! Whether `G_FCANONICALIZE` would leave a value as it is.

use rllc_amdgpu_facts::intrinsic::*;
use rllc_amdgpu_facts::{feature, op as target};
use rllc_mir::ir::DenormalMode;
use rllc_mir::op::*;
use rllc_mir::{Float, Function, Intrinsic, Opcode, VReg};
use rllc_passes::analysis::{float_or_splat, splat_source};

use crate::mode;

/// The depth limit for looking through sign operations, minimums, maximums and vectors.
const DEPTH_LIMIT: u32 = 5;

/// Arithmetic, which quiets NaNs and obeys the denormal mode.
#[rustfmt::skip]
const CANONICAL_OPCODES: &[Opcode] = &[
    G_FADD, G_FSUB, G_FMUL, G_FDIV, G_FREM, G_FMA, G_FMAD,
    G_FSQRT, G_FPOW, G_FLOG, G_FLOG2, G_FLOG10,
    G_FCEIL, G_FFLOOR, G_FRINT, G_FNEARBYINT, G_INTRINSIC_TRUNC, G_INTRINSIC_ROUNDEVEN,
    G_FPEXT, G_FPTRUNC, G_INTRINSIC_FPTRUNC_ROUND, target::G_AMDGPU_RCP_IFLAG,
    target::G_AMDGPU_CVT_F32_UBYTE0, target::G_AMDGPU_CVT_F32_UBYTE1,
    target::G_AMDGPU_CVT_F32_UBYTE2, target::G_AMDGPU_CVT_F32_UBYTE3,
];

#[rustfmt::skip]
const CANONICAL_INTRINSICS: &[Intrinsic] = &[
    amdgcn_fmul_legacy, amdgcn_fmad_ftz, amdgcn_fmed3, amdgcn_fdot2,
    amdgcn_div_scale, amdgcn_div_fmas, amdgcn_div_fixup,
    amdgcn_rcp, amdgcn_rcp_legacy, amdgcn_sqrt, amdgcn_rsq, amdgcn_rsq_clamp, amdgcn_rsq_legacy,
    amdgcn_sin, amdgcn_cos, amdgcn_tanh, amdgcn_trig_preop,
    amdgcn_log, amdgcn_log_clamp, amdgcn_exp2,
    amdgcn_fract, amdgcn_frexp_mant, amdgcn_cvt_pkrtz,
    amdgcn_cubeid, amdgcn_cubema, amdgcn_cubesc, amdgcn_cubetc,
];

pub fn is_canonical(func: &Function, reg: VReg) -> bool {
    is_canonical_within(func, reg, DEPTH_LIMIT)
}

pub fn is_canonical_float(func: &Function, value: Float) -> bool {
    let mode = || func.header.ir.denormal_mode(value.format.bits());
    !value.is_signaling() && (!value.is_denormal() || mode() == DenormalMode::default())
}

fn is_canonical_within(func: &Function, reg: VReg, reach: u32) -> bool {
    let Some(inst) = func.def(reg) else { return false };
    let width = func.ty(reg).element_bits();
    // An undef lane may be a signalling NaN.
    let has_no_undef = || !func.ty(reg).is_vector() || splat_source(func, reg, false).is_some();
    if let Some(value) = float_or_splat(func, reg).filter(|_| has_no_undef()) {
        return is_canonical_float(func, value);
    }
    let follows = |input| is_canonical_within(func, input, reach - 1);
    match func.opcode(inst) {
        G_FCANONICALIZE => true,
        _ if reach == 0 => false,
        G_FNEG | G_FABS | G_FCOPYSIGN => follows(func.vreg(inst, 1)),
        G_BUILD_VECTOR => func.inputs(inst).all(follows),
        // Before GFX9 these let denormals through whatever the mode.
        G_FMINNUM | G_FMAXNUM | G_FMINNUM_IEEE | G_FMAXNUM_IEEE | G_FMINIMUM | G_FMAXIMUM
        | G_FMINIMUMNUM | G_FMAXIMUMNUM => {
            func.subtarget.has(feature::GFX9_INSTS)
                || !mode::flushes_denormals(func, width)
                || func.inputs(inst).all(follows)
        }
        opcode => {
            CANONICAL_OPCODES.contains(&opcode)
                || func.intrinsic(inst).is_some_and(|called| CANONICAL_INTRINSICS.contains(&called))
        }
    }
}
