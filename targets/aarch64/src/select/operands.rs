//! The complex operands of integer instructions: immediates, shifts and extensions.

use rllc_aarch64_facts::{bank, op, reg};
use rllc_mir::{Function, Inst, Int, Operand, VReg};
use rllc_passes::Context;
use rllc_passes::analysis::{
    constant_value, def_if, def_through_copies, may_load, may_store, skip_copies,
};

use crate::immediates::is_logical_immediate;

/// The constant in `reg`, sign-extended.
pub fn known_number(func: &Function, reg: VReg) -> Option<i64> {
    constant_value(func, reg)?.to_i64()
}

pub fn split_immediate(value: i64) -> Option<(i64, i64)> {
    [0, 12].into_iter().find(|shift| value & !(0xfff << shift) == 0).map(|by| (value >> by, by))
}

pub fn arith_immediate(func: &Function, reg: VReg) -> Option<(i64, i64)> {
    split_immediate(known_number(func, reg)?)
}

pub fn negated_immediate(func: &Function, reg: VReg) -> Option<(i64, i64)> {
    split_immediate(known_number(func, reg).filter(|&value| value != 0)?.wrapping_neg())
}

/// The fields `N:immr:imms`: the period and the length of the run, and how far it is rotated.
pub fn logical_immediate(value: &Int) -> Option<i64> {
    let (width, bits) = (value.width(), value.to_u64()?);
    if !matches!(width, 32 | 64) || !is_logical_immediate(bits, width) {
        return None;
    }
    let bits = if width == 32 { bits << 32 | bits } else { bits };
    let starts = bits & !bits.rotate_left(1);
    let (period, start) = (64 / starts.count_ones(), starts.trailing_zeros());
    let ones = bits.rotate_right(start).trailing_ones();
    let size_and_length = (!(2 * period - 1) | (ones - 1)) & 0x3f;
    Some(i64::from(
        u32::from(period == 64) << 12 | ((period - start) % period) << 6 | size_and_length,
    ))
}

/// Whether to fold the definition of `reg`: it then becomes dead, or the function is optimized for
/// size, or all its users are accesses that can fold it too.
pub fn is_worth_folding(func: &Function, reg: VReg) -> bool {
    is_free_to_fold(func, reg)
        || func.users(reg).all(|user| may_load(func, user) || may_store(func, user))
}

pub fn is_free_to_fold(func: &Function, reg: VReg) -> bool {
    func.has_one_use(reg) || func.header.ir.optimizes_for_size()
}

pub fn rotated_register(func: &Function, reg: VReg) -> Option<(VReg, i64)> {
    let shift = func.def(reg)?;
    let kinds = [op::G_SHL, op::G_LSHR, op::G_ASHR, op::G_ROTR];
    let kind = kinds.iter().position(|&kind| kind == func.opcode(shift))? as i64;
    let amount = known_number(func, func.vreg(shift, 2))? & i64::from(func.ty(reg).bits() - 1);
    is_worth_folding(func, reg).then(|| (func.vreg(shift, 1), kind << 6 | amount))
}

pub fn shifted_register(func: &Function, reg: VReg) -> Option<(VReg, i64)> {
    rotated_register(func, reg).filter(|_| def_if(func, reg, op::G_ROTR).is_none())
}

/// An instruction that extends the low 8, 16 or 32 bits of its source.
#[derive(Clone, Copy)]
pub struct Extension {
    pub source: VReg,
    pub bits: u32,
    pub is_signed: bool,
}

impl Extension {
    pub fn of(func: &Function, inst: Inst) -> Option<Extension> {
        let opcode = func.opcode(inst);
        let bits = match opcode {
            op::G_SEXT | op::G_ZEXT | op::G_ANYEXT => func.operand_type(inst, 1).bits(),
            op::G_SEXT_INREG => func.operand(inst, 2).as_imm()? as u32,
            op::G_AND => {
                let mask = known_number(func, func.vreg(inst, 2))?;
                (mask.trailing_ones() == mask.count_ones()).then(|| mask.count_ones())?
            }
            _ => return None,
        };
        let is_signed = matches!(opcode, op::G_SEXT | op::G_SEXT_INREG);
        matches!(bits, 8 | 16 | 32).then(|| Extension {
            source: func.vreg(inst, 1),
            bits,
            is_signed,
        })
    }

    fn encoding(self) -> i64 {
        i64::from(self.is_signed) << 2 | i64::from((self.bits / 8).ilog2())
    }
}

pub fn extended_register(func: &Function, reg: VReg) -> Option<(VReg, i64)> {
    let reg = skip_copies(func, reg);
    let def = func.def(reg)?;
    let (extension, amount) = if func.opcode(def) == op::G_SHL {
        let amount =
            known_number(func, func.vreg(def, 2)).filter(|amount| (0..=4).contains(amount))?;
        (Extension::of(func, def_through_copies(func, func.vreg(def, 1))?)?, amount)
    } else {
        let extension = Extension::of(func, def)?;
        if !extension.is_signed && extension.bits == 32 && clears_top_half(func, extension.source) {
            return None;
        }
        (extension, 0)
    };
    is_worth_folding(func, reg).then(|| (extension.source, extension.encoding() << 3 | amount))
}

/// Whether a real 32-bit instruction defines `reg`, which makes its zero extension free.
fn clears_top_half(func: &Function, reg: VReg) -> bool {
    let only_renames =
        |def| matches!(func.opcode(def), op::COPY | op::G_BITCAST | op::G_TRUNC | op::G_PHI);
    func.ty(reg).bits() == 32 && !func.def(reg).is_some_and(only_renames)
}

pub fn has_clear_top_half(cx: &Context<'_>, reg: VReg) -> bool {
    cx.values().known_bits(reg).zeros.leading_ones() >= 32
}

pub fn zero_register_or(func: &Function, value: VReg) -> Operand {
    let is_part =
        |copy| func.operand(copy, 1).as_reg_operand().is_some_and(|from| from.subreg.0 != 0);
    let is_zero = known_number(func, value) == Some(0)
        && func.bank(value) == Some(bank::GPR)
        && !def_if(func, value, op::COPY).is_some_and(is_part);
    match (is_zero, func.ty(value).bits()) {
        (true, 64) => reg::XZR.into(),
        (true, _) => reg::WZR.into(),
        _ => value.into(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn encodes_logical_immediates() {
        let cases = [
            (32, 1, 0x000),
            (32, 0xffff_0000, 0x40f),
            (32, 0x8000_0001, 0x041),
            (64, 0xff, 0x1007),
            (64, 0x5555_5555_5555_5555, 0x03c),
            (64, 0xf0f0_f0f0_f0f0_f0f0, 0x133),
        ];
        for (width, value, encoding) in cases {
            assert_eq!(logical_immediate(&Int::from_u64(width, value)), Some(encoding));
        }
        assert_eq!(logical_immediate(&Int::new(32, 5)), None);
    }
}
