//! Moving a negation from the result of an instruction to its inputs.
//!
//! Most float instructions can negate an input with a source modifier, at the price of the 64-bit
//! VOP3 encoding. A `G_FNEG` is pushed into its source when its users lack the modifier, or would
//! need the longer encoding for it.

use rllc_amdgpu_facts::intrinsic;
use rllc_amdgpu_facts::op::{G_AMDGPU_FMAX_LEGACY, G_AMDGPU_FMIN_LEGACY, G_AMDGPU_RCP_IFLAG};
use rllc_mir::op::*;
use rllc_mir::{Function, Inst, InstFlags, Opcode, VReg};
use rllc_passes::analysis::{def_if, float_or_splat};
use rllc_passes::{Context, MachineIRBuilder, operands};

use crate::subtarget::is_inverse_two_pi;

/// How many users may grow to VOP3 in order to fold a negation whose source has other users.
const GROWING_USERS: usize = 4;

const MINIMUMS_AND_MAXIMUMS: [(Opcode, Opcode); 4] = [
    (G_FMINNUM, G_FMAXNUM),
    (G_FMINNUM_IEEE, G_FMAXNUM_IEEE),
    (G_FMINIMUM, G_FMAXIMUM),
    (G_AMDGPU_FMIN_LEGACY, G_AMDGPU_FMAX_LEGACY),
];

/// How to negate an instruction's result by changing its inputs.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Negation {
    /// Every input is negated.
    Odd,
    /// Every input is negated. That gets the sign of a zero result wrong, so it needs `nsz`.
    Sum,
    /// One factor is negated.
    Product,
    /// One factor and the addend are negated. This too needs `nsz`.
    MultiplyAdd,
    /// Every input is negated, and the opcode becomes this one.
    Mirror(Opcode),
}

fn negation_of(func: &Function, inst: Inst) -> Option<Negation> {
    Some(match (func.opcode(inst), func.intrinsic(inst)) {
        (G_FADD | G_FSUB, _) => Negation::Sum,
        (G_FMUL, _) | (_, Some(intrinsic::amdgcn_fmul_legacy)) => Negation::Product,
        (G_FMA | G_FMAD, _) | (_, Some(intrinsic::amdgcn_fma_legacy)) => Negation::MultiplyAdd,
        (G_FPEXT | G_FPTRUNC | G_FCANONICALIZE | G_FSIN | G_AMDGPU_RCP_IFLAG, _)
        | (G_FRINT | G_FNEARBYINT, _)
        | (G_INTRINSIC_TRUNC | G_INTRINSIC_ROUND | G_INTRINSIC_ROUNDEVEN, _)
        | (
            _,
            Some(
                intrinsic::amdgcn_rcp
                | intrinsic::amdgcn_rcp_legacy
                | intrinsic::amdgcn_sin
                | intrinsic::amdgcn_fmed3,
            ),
        ) => Negation::Odd,
        (opcode, _) => {
            let pairs = MINIMUMS_AND_MAXIMUMS.into_iter();
            let mut both_ways = pairs.flat_map(|(min, max)| [(min, max), (max, min)]);
            Negation::Mirror(both_ways.find(|&(from, _)| from == opcode)?.1)
        }
    })
}

fn has_source_modifiers(func: &Function, inst: Inst) -> bool {
    let lacks_them = matches!(
        (func.opcode(inst), func.intrinsic(inst)),
        (COPY | G_PHI | G_SELECT | G_BITCAST | G_ANYEXT | G_BUILD_VECTOR | G_BUILD_VECTOR_TRUNC, _)
            | (G_FDIV | G_FREM | INLINEASM | INLINEASM_BR, _)
            | (G_INTRINSIC_W_SIDE_EFFECTS | G_INTRINSIC_CONVERGENT_W_SIDE_EFFECTS, _)
            | (
                _,
                Some(
                    intrinsic::amdgcn_interp_p1
                        | intrinsic::amdgcn_interp_p2
                        | intrinsic::amdgcn_interp_mov
                )
            )
            | (
                _,
                Some(
                    intrinsic::amdgcn_interp_p1_f16
                        | intrinsic::amdgcn_interp_p2_f16
                        | intrinsic::amdgcn_div_scale
                )
            )
    );
    !lacks_them && func.memory(inst).is_empty()
}

/// Whether the instruction needs the VOP3 encoding even without a modifier.
fn needs_vop3(func: &Function, inst: Inst) -> bool {
    let operands = func.operands(inst).len() - usize::from(func.intrinsic(inst).is_some());
    operands > 3 || func.operand_type(inst, 0).element_bits() == 64
}

fn users_can_negate(func: &Function, reg: VReg, may_grow: usize) -> bool {
    let mut growing = 0;
    func.users(reg).all(|user| {
        growing += usize::from(!needs_vop3(func, user));
        has_source_modifiers(func, user) && growing <= may_grow
    })
}

/// Zero and 1/2π are inline constants, but their negations are not.
fn opposite_is_literal(func: &Function, reg: VReg) -> bool {
    float_or_splat(func, reg)
        .is_some_and(|value| value.bits == 0 || is_inverse_two_pi(&func.subtarget, value))
}

fn ignores_sign_of_zero(func: &Function, inst: Inst) -> bool {
    func.flags(inst).contains(InstFlags::NSZ)
        || func.header.ir.attributes.is_true("no-signed-zeros-fp-math")
}

/// The legacy minimum and maximum may break a tie of +0 and -0 in opposite ways.
fn may_change_tie(func: &Function, inst: Inst) -> bool {
    let is_nonzero = |reg| float_or_splat(func, reg).is_some_and(|value| value.to_f64() != 0.0);
    matches!(func.opcode(inst), G_AMDGPU_FMIN_LEGACY | G_AMDGPU_FMAX_LEGACY)
        && !ignores_sign_of_zero(func, inst)
        && !func.inputs(inst).any(is_nonzero)
}

pub fn absorbs_negation(cx: &Context<'_>, source: VReg) -> bool {
    let Some(inst) = cx.func.def(source) else { return false };
    let is_possible = match negation_of(cx.func, inst) {
        None => false,
        Some(Negation::Odd | Negation::Product) => true,
        Some(Negation::Sum | Negation::MultiplyAdd) => ignores_sign_of_zero(cx.func, inst),
        Some(Negation::Mirror(_)) => {
            !opposite_is_literal(cx.func, cx.func.vreg(inst, 2)) && !may_change_tie(cx.func, inst)
        }
    };
    let negated = cx.func.vreg(cx.root, 0);
    // The source's other users get a new `G_FNEG`. It must be free for them, or it would be pushed
    // back.
    is_possible
        && match cx.func.has_one_use(source) {
            true => !users_can_negate(cx.func, negated, 0),
            false => {
                !users_can_negate(cx.func, negated, GROWING_USERS)
                    && users_can_negate(cx.func, source, GROWING_USERS)
            }
        }
}

fn negate_input(b: &mut MachineIRBuilder<'_>, inst: Inst, index: usize) {
    let input = b.func.vreg(inst, index);
    let opposite = match def_if(b.func, input, G_FNEG) {
        Some(negation) => b.func.vreg(negation, 1),
        None => b.build(G_FNEG, b.func.ty(input), operands![input]),
    };
    b.func.set_reg(inst, index, opposite);
}

pub fn negate_definition(b: &mut MachineIRBuilder<'_>, source: VReg) {
    let Some(inst) = b.func.def(source) else { return };
    let Some(negation) = negation_of(b.func, inst) else { return };
    let first = 1 + usize::from(b.func.intrinsic(inst).is_some());
    let kept_factor = matches!(negation, Negation::Product | Negation::MultiplyAdd)
        .then(|| first + usize::from(def_if(b.func, b.func.vreg(inst, first), G_FNEG).is_some()));
    b.build_before(inst);
    for index in (first..b.func.explicit_operands(inst).len()).filter(|&i| Some(i) != kept_factor) {
        negate_input(b, inst, index);
    }
    if let Negation::Mirror(opcode) = negation {
        b.func.set_opcode(inst, opcode);
    }

    if b.func.has_one_use(source) {
        b.build_before(b.root);
        return b.replace_root(source);
    }
    let opposite = b.func.new_vreg_like(source);
    b.func.set_reg(inst, 0, opposite);
    let negated = b.func.vreg(b.root, 0);
    b.replace_reg(negated, opposite);
    b.build_after(inst);
    let flags = b.func.flags(b.root);
    b.build_with(G_FNEG, source, operands![opposite], flags);
    b.erase_root();
}
