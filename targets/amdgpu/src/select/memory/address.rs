//! Taking an address apart.

use rllc_amdgpu_facts::{bank, feature, op};
use rllc_mir::{Function, Inst, InstFlags, Operand, Type, VReg};
use rllc_passes::Context;
use rllc_passes::analysis::{
    constant_value, def_if, def_through_copies, def_through_copies_if, direct_constant,
};

/// The bit of the cache policy that multiplies the offset register by the size of the access.
const SCALE_OFFSET: i64 = 1 << 11;

/// A `G_PTR_ADD`.
#[derive(Clone, Copy)]
pub(super) struct Sum {
    pub base: VReg,
    pub offset: VReg,
    pub flags: InstFlags,
}

impl Sum {
    pub fn of(func: &Function, inst: Inst) -> Sum {
        Sum { base: func.vreg(inst, 1), offset: func.vreg(inst, 2), flags: func.flags(inst) }
    }

    /// Looks through copies.
    pub fn defining(func: &Function, address: VReg) -> Option<Sum> {
        def_through_copies_if(func, address, op::G_PTR_ADD).map(|inst| Sum::of(func, inst))
    }

    /// The same, if the offset is a constant.
    pub fn with_constant(func: &Function, address: VReg) -> Option<(Sum, i64)> {
        let sum = Sum::defining(func, address)?;
        Some((sum, constant_value(func, sum.offset)?.to_i64()?))
    }
}

pub fn base_and_offset(func: &Function, address: VReg) -> Option<(VReg, i64)> {
    let (sum, offset) = Sum::with_constant(func, address)?;
    (offset != 0).then_some((sum.base, offset))
}

/// An integer as a register plus an unsigned constant. An addition must have the `needed` flags.
pub(super) fn split_constant(
    cx: &Context<'_>,
    sum: VReg,
    needed: InstFlags,
) -> Option<(VReg, i64)> {
    let func = cx.func;
    let inst = def_through_copies(func, sum)?;
    let [_, base, constant] = func.operands(inst) else { return None };
    let (base, constant) = (base.as_vreg()?, constant_value(func, constant.as_vreg()?)?);
    let is_sum = match func.opcode(inst) {
        op::G_ADD => func.flags(inst).contains(needed),
        op::G_OR => cx.values().are_bits_zero(base, &constant),
        _ => false,
    };
    is_sum.then_some((base, constant.to_u64()? as i64))
}

pub(super) fn is_scalar(func: &Function, reg: VReg) -> bool {
    func.bank(reg) == Some(bank::SGPR)
}

pub(super) fn is_non_negative(cx: &Context<'_>, reg: VReg) -> bool {
    cx.values().known_bits(reg).is_non_negative()
}

pub(super) fn direct_integer(func: &Function, reg: VReg) -> Option<i64> {
    direct_constant(func, reg)?.to_i64()
}

pub(super) fn is_zero(func: &Function, reg: VReg) -> bool {
    constant_value(func, reg).is_some_and(|value| value.is_zero())
}

/// The stack object whose address `reg` is.
pub(super) fn frame_index(func: &Function, reg: VReg) -> Option<Operand> {
    Some(func.operand(def_if(func, reg, op::G_FRAME_INDEX)?, 1))
}

/// How an instruction widens its 32-bit offset register.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Extension {
    Zero,
    Sign,
}

/// The 32-bit register that gives `offset` when it is extended.
pub(super) fn narrow_offset(cx: &Context<'_>, offset: VReg, how: Extension) -> Option<VReg> {
    let func = cx.func;
    if func.ty(offset) == Type::S32 {
        return Some(offset);
    }
    let cast = if how == Extension::Zero { op::G_ZEXT } else { op::G_SEXT };
    if let Some(cast) = def_if(func, offset, cast) {
        return Some(func.vreg(cast, 1)).filter(|&source| func.ty(source) == Type::S32);
    }
    // Bank selection turns an extension into a merge.
    let merge = def_through_copies_if(func, offset, op::G_MERGE_VALUES)?;
    let [_, low, high] = func.operands(merge) else { return None };
    let (low, high) = (low.as_vreg()?, high.as_vreg()?);
    let is_sign_of_low =
        |shift| func.vreg(shift, 1) == low && direct_integer(func, func.vreg(shift, 2)) == Some(31);
    let is_extension = match how {
        Extension::Zero => direct_integer(func, high) == Some(0),
        Extension::Sign => {
            def_if(func, high, op::G_ASHR).is_some_and(is_sign_of_low)
                || direct_integer(func, high) == Some(0) && is_non_negative(cx, low)
        }
    };
    is_extension.then_some(low)
}

/// The index that gives `offset` when it is multiplied by the size of the root's access.
fn index_of(cx: &Context<'_>, offset: VReg, how: Extension) -> Option<VReg> {
    let func = cx.func;
    let size = u64::from(func.memory(cx.root).first()?.ty.bytes());
    let product = def_through_copies(func, narrow_offset(cx, offset, how).unwrap_or(offset))?;
    let constant = |index| constant_value(func, func.vreg(product, index))?.to_u64();
    let is_wide_product =
        |index: usize| constant(index + 1) == Some(size) && constant(index + 2) == Some(0);
    let index = match (func.opcode(product), how) {
        (op::G_SHL, _) if size.is_power_of_two() && constant(2) == Some(size.ilog2().into()) => 1,
        (op::G_MUL, _)
        | (op::S_MUL_U64, Extension::Zero)
        | (op::S_MUL_I64_I32_PSEUDO, Extension::Sign)
            if constant(2) == Some(size) =>
        {
            1
        }
        (op::G_AMDGPU_MAD_U64_U32, Extension::Zero)
        | (op::G_AMDGPU_MAD_I64_I32, Extension::Sign)
            if is_wide_product(2) =>
        {
            2
        }
        (op::G_AMDGPU_MAD_U64_U32, _)
            if is_wide_product(2) && is_non_negative(cx, func.vreg(product, 2)) =>
        {
            2
        }
        _ => return None,
    };
    Some(func.vreg(product, index))
}

/// The register that an instruction adds to its base to add `offset`, and the cache policy that
/// goes with it. GFX1250 can scale the register.
pub(super) fn offset_register(
    cx: &Context<'_>,
    offset: VReg,
    how: Extension,
) -> Option<(VReg, i64)> {
    let can_scale = cx.func.subtarget.has(feature::GFX1250_INSTS);
    match can_scale.then(|| index_of(cx, offset, how)).flatten() {
        Some(index) => Some((narrow_offset(cx, index, how)?, SCALE_OFFSET)),
        None => Some((narrow_offset(cx, offset, how)?, 0)),
    }
}
