//! Register classes and flags, and the instructions that only move values: copies and PHIs.

use rllc_amdgpu_facts::class::*;
use rllc_amdgpu_facts::{bank, feature, op, reg};
use rllc_mir::{
    Constraint, Function, Inst, RegBank, RegClass, RegFlags, RegOperand, SubReg, Type, VReg,
};
use rllc_passes::{Context, MachineIRBuilder};

/// The classes of one size: SGPR, VGPR, even-aligned VGPR, AGPR and even-aligned AGPR.
const TUPLES: &[[RegClass; 5]] = &[
    [SReg_32, VGPR_32, VGPR_32, AGPR_32, AGPR_32],
    [SReg_64, VReg_64, VReg_64_Align2, AReg_64, AReg_64_Align2],
    [SGPR_96, VReg_96, VReg_96_Align2, AReg_96, AReg_96_Align2],
    [SGPR_128, VReg_128, VReg_128_Align2, AReg_128, AReg_128_Align2],
    [SGPR_160, VReg_160, VReg_160_Align2, AReg_160, AReg_160_Align2],
    [SGPR_192, VReg_192, VReg_192_Align2, AReg_192, AReg_192_Align2],
    [SGPR_224, VReg_224, VReg_224_Align2, AReg_224, AReg_224_Align2],
    [SGPR_256, VReg_256, VReg_256_Align2, AReg_256, AReg_256_Align2],
    [SGPR_288, VReg_288, VReg_288_Align2, AReg_288, AReg_288_Align2],
    [SGPR_320, VReg_320, VReg_320_Align2, AReg_320, AReg_320_Align2],
    [SGPR_352, VReg_352, VReg_352_Align2, AReg_352, AReg_352_Align2],
    [SGPR_384, VReg_384, VReg_384_Align2, AReg_384, AReg_384_Align2],
    [SGPR_512, VReg_512, VReg_512_Align2, AReg_512, AReg_512_Align2],
    [SGPR_1024, VReg_1024, VReg_1024_Align2, AReg_1024, AReg_1024_Align2],
];

/// Whether a 16-bit value has half a vector register to itself.
pub fn has_true16(func: &Function) -> bool {
    func.subtarget.has(feature::TRUE16) && func.subtarget.has(feature::REAL_TRUE16)
}

fn class_on(func: &Function, bank: RegBank, bits: u32) -> Option<RegClass> {
    let aligned = usize::from(func.subtarget.has(feature::VGPR_ALIGN2));
    let column = match bank {
        bank::VCC if func.subtarget.has(feature::WAVEFRONTSIZE32) => {
            return Some(SReg_32_XM0_XEXEC);
        }
        bank::VCC => return Some(SReg_64_XEXEC),
        bank::VGPR if bits <= 16 && has_true16(func) => return Some(VGPR_16),
        bank::SGPR => 0,
        bank::VGPR => 1 + aligned,
        _ => 3 + aligned,
    };
    let row = TUPLES.iter().find(|row| func.facts().class(row[0]).size() == bits.max(32))?;
    Some(row[column])
}

pub fn natural_class(func: &Function, reg: VReg) -> Option<RegClass> {
    match func.constraint(reg) {
        Constraint::None => None,
        Constraint::Bank(bank) => class_on(func, bank, func.ty(reg).bits()),
        Constraint::Class(class) => func.facts().allocatable_class(class),
    }
}

pub fn class_beside(func: &Function, reg: VReg, bits: i64) -> Option<RegClass> {
    class_on(func, func.bank(reg)?, bits.try_into().ok()?)
}

pub fn part_at(func: &Function, offset: i64, bits: i64) -> Option<SubReg> {
    func.facts().subreg_covering(offset.try_into().ok()?, bits.try_into().ok()?)
}

pub fn class_with_part(func: &Function, whole: VReg, part: SubReg) -> Option<RegClass> {
    let class = class_beside(func, whole, func.register_bits(whole).into())?;
    func.facts().subclass_with_subreg(class, part)
}

/// Whether `reg` is a lane mask. Once it has a class it looks like a scalar `s1`, so its definition
/// decides.
pub fn is_lane_mask(func: &Function, reg: VReg) -> bool {
    let freeze = func.def(reg).filter(|&def| func.opcode(def) == op::G_FREEZE);
    let reg = freeze.filter(|_| func.class(reg).is_some()).map_or(reg, |def| func.vreg(def, 1));
    let Some(class) = func.class(reg) else { return func.bank(reg) == Some(bank::VCC) };
    let masks = if func.subtarget.has(feature::WAVEFRONTSIZE32) { SReg_32 } else { SReg_64 };
    func.ty(reg) == Type::S1
        && func.facts().is_subclass(class, masks)
        && func.def(reg).is_none_or(|def| func.opcode(def) != op::G_TRUNC)
}

/// Whether the root is a copy of a scalar or per-lane boolean into a lane mask.
pub fn makes_lane_mask(cx: &Context<'_>) -> bool {
    let is_mask =
        |index| cx.func.operand(cx.root, index).as_vreg().is_some_and(|r| is_lane_mask(cx.func, r));
    is_mask(0) && !is_mask(1) && cx.func.operand(cx.root, 1).as_reg() != Some(reg::SCC.into())
}

pub(super) fn give_natural_class(func: &mut Function, inst: Inst, index: usize) {
    if let Some(reg) = func.operand(inst, index).as_vreg()
        && let Some(class) = natural_class(func, reg)
    {
        func.constrain(reg, class);
    }
}

/// A lane mask's source is not constrained here, since its definition may allow a wider class.
pub fn select_copy(b: &mut MachineIRBuilder<'_>) {
    let root = b.root;
    let is_mask =
        b.func.operand(root, 0).as_vreg().is_some_and(|result| is_lane_mask(b.func, result));
    give_natural_class(b.func, root, 0);
    if !is_mask {
        give_natural_class(b.func, root, 1);
    }
}

/// A PHI of lane masks cannot be selected directly, since each path sets the bits of different
/// lanes. The divergence lowering pass has to rewrite it first.
pub fn select_phi(b: &mut MachineIRBuilder<'_>) -> bool {
    let (phi, result) = (b.root, b.func.vreg(b.root, 0));
    if b.func.ty(result) == Type::S1 || natural_class(b.func, result).is_none() {
        return false;
    }
    b.func.set_opcode(phi, op::PHI);
    for index in 0..b.func.operands(phi).len() {
        give_natural_class(b.func, phi, index);
    }
    true
}

/// Adds `flag` to the operands of `inst` that name `reg`.
fn mark(func: &mut Function, inst: Option<Inst>, reg: VReg, flag: RegFlags) {
    let Some(inst) = inst else { return };
    for index in 0..func.operands(inst).len() {
        if let Some(old) = func.operand(inst, index).as_reg_operand()
            && old.reg == reg.into()
        {
            func.set_operand(inst, index, RegOperand { flags: old.flags | flag, ..old }.into());
        }
    }
}

pub fn mark_early_clobber(func: &mut Function, reg: VReg) {
    mark(func, func.def(reg), reg, RegFlags::EARLY_CLOBBER);
}

pub fn mark_last_use(func: &mut Function, reg: VReg) {
    let user = func.users(reg).next();
    mark(func, user, reg, RegFlags::KILL);
}

pub fn keep_rest_of(func: &mut Function, result: VReg, old: VReg) {
    let Some(inst) = func.def(result) else { return };
    let last = func.operands(inst).len() as u16;
    let tied = |reg, flags, to| RegOperand { tied_to: Some(to), ..RegOperand::new(reg, flags) };
    func.add_operand(inst, tied(old, RegFlags::IMPLICIT, 0).into());
    func.set_operand(inst, 0, tied(result, RegFlags::DEF, last).into());
}

pub fn also_reads(func: &mut Function, result: VReg, input: VReg) {
    let Some(inst) = func.def(result) else { return };
    func.add_operand(inst, RegOperand::new(input, RegFlags::IMPLICIT).into());
}
