//! How many leading bits of a register are known to equal its sign bit, with llc's precision.

use rllc_mir::{Inst, Int, VReg, op};

use super::{Query, ValueTracking, def_if, direct_constant};
use crate::BooleanContents;

/// What a definition says of its result's sign bits.
enum Count {
    Final(u32),
    /// A lower bound, which the result's known bits may improve on.
    AtLeast(u32),
}

use Count::{AtLeast, Final};

impl ValueTracking<'_> {
    /// At least 1, since the sign bit counts itself.
    #[doc(alias = "computeNumSignBits")]
    pub fn sign_bits(&self, reg: VReg) -> u32 {
        self.sign_bits_in(reg, &self.query(reg))
    }

    pub fn sign_bits_in(&self, reg: VReg, query: &Query) -> u32 {
        if let Some(value) = direct_constant(self.func, reg) {
            return value.sign_bits();
        }
        if query.reach == 0 || !self.func.ty(reg).is_valid() {
            return 1;
        }
        let Some((reg, inst)) = self.origin(reg) else { return 1 };
        match self.sign_bits_of_result(inst, reg, query) {
            Final(count) => count.max(1),
            AtLeast(count) => count.max(self.known_bits_in(reg, query).sign_bits()),
        }
    }

    fn sign_bits_of_result(&self, inst: Inst, reg: VReg, query: &Query) -> Count {
        let (opcode, ty) = (self.func.opcode(inst), self.func.ty(reg));
        let width = ty.element_bits();
        let deeper = query.operand();
        let input = |index| self.sign_bits_in(self.func.vreg(inst, index), &deeper);
        let lesser = |first, second| match input(first) {
            1 => 1,
            count => count.min(input(second)),
        };
        let source_width = || self.func.operand_type(inst, 1).element_bits();
        let booleans = || self.pass.lowering.boolean_contents(ty.is_vector(), opcode == op::G_FCMP);
        match opcode {
            op::G_SEXT => Final(input(1) + width - source_width()),
            op::G_SEXT_INREG | op::G_ASSERT_SEXT => {
                let kept = self.func.operand(inst, 2).as_imm().map_or(width, |kept| kept as u32);
                Final(input(1).max(width.saturating_sub(kept) + 1))
            }
            op::G_TRUNC | op::G_SPLAT_VECTOR => {
                match (input(1) + width).checked_sub(source_width()) {
                    Some(count @ 1..) => Final(count),
                    _ => AtLeast(1),
                }
            }
            op::G_LOAD if ty.is_vector() && !query.lanes.is_one() => AtLeast(1),
            op::G_LOAD | op::G_SEXTLOAD | op::G_ZEXTLOAD => Final(self.sign_bits_of_load(inst)),
            op::G_AND | op::G_OR | op::G_XOR => AtLeast(lesser(1, 2)),
            op::G_SELECT => Final(lesser(3, 2)),
            op::G_SMIN | op::G_SMAX | op::G_UMIN | op::G_UMAX => Final(lesser(2, 1)),
            op::G_ADD | op::G_SUB => self.sign_bits_of_sum(inst, query),
            op::G_ASHR => {
                let (least, _) = self.shift_amounts(inst, &deeper).unwrap_or_default();
                AtLeast(width.min(input(1) + least))
            }
            op::G_SHL => self.sign_bits_of_left_shift(inst, &deeper).map_or(AtLeast(1), Final),
            op::G_ICMP | op::G_FCMP => match booleans() {
                BooleanContents::ZeroOrAllOnes => Final(width),
                BooleanContents::ZeroOrOne => Final(width - 1),
                BooleanContents::Undefined => Final(1),
            },
            // llc gives up on a shuffle that takes nothing from its first input.
            op::G_SHUFFLE_VECTOR if !self.shuffles_first_input(inst, query) => AtLeast(1),
            op::G_BUILD_VECTOR | op::G_CONCAT_VECTORS | op::G_SHUFFLE_VECTOR => {
                let sources = self.lane_sources(inst, query).unwrap_or_default();
                let counts =
                    sources.iter().map(|(source, query)| self.sign_bits_in(*source, query));
                AtLeast(counts.min().unwrap_or(1))
            }
            _ if self.is_overflow_flag(inst, reg)
                && booleans() == BooleanContents::ZeroOrAllOnes =>
            {
                Final(width)
            }
            _ => AtLeast(self.pass.lowering.sign_bits(self, inst, reg, query)),
        }
    }

    fn shuffles_first_input(&self, shuffle: Inst, query: &Query) -> bool {
        let first = 0..self.func.operand_type(shuffle, 1).lanes() as i32;
        let mask = self.func.shuffle_mask(self.func.operand(shuffle, 3)).unwrap_or_default();
        (0..).zip(mask).any(|(lane, source)| query.lanes.bit(lane) && first.contains(source))
    }

    fn sign_bits_of_load(&self, load: Inst) -> u32 {
        let (opcode, ty) = (self.func.opcode(load), self.func.operand_type(load, 0));
        let stored = self.func.memory(load).first().map_or(0, |access| access.ty.element_bits());
        let extension = ty.element_bits().saturating_sub(stored);
        if stored == 0 || if opcode == op::G_LOAD { extension > 0 } else { ty.is_vector() } {
            return 1;
        }
        let ranges = self.loaded_ranges(load);
        let counts = ranges.iter().map(|range| match opcode {
            op::G_ZEXTLOAD => range.unsigned_max().leading_zeros(),
            _ => range.signed_min().sign_bits().min(range.signed_max().sign_bits()),
        });
        extension + counts.min().unwrap_or((opcode != op::G_ZEXTLOAD).into())
    }

    /// A carry costs one sign bit, except in `0 - x` and `x + -1` when `x` is not negative.
    fn sign_bits_of_sum(&self, inst: Inst, query: &Query) -> Count {
        let is_add = self.func.opcode(inst) == op::G_ADD;
        let (left, right) = (self.func.vreg(inst, 1), self.func.vreg(inst, 2));
        let right_count = self.sign_bits_in(right, &query.operand());
        if right_count <= if is_add { 2 } else { 1 } {
            return Final(1);
        }
        let left_count = self.sign_bits_in(left, &query.operand());
        if is_add && left_count == 1 {
            return Final(1);
        }
        let width = self.func.ty(left).element_bits();
        let (fixed, expected, varying, count) =
            if is_add { (right, -1, left, left_count) } else { (left, 0, right, right_count) };
        if self.known_bits_in(fixed, query).as_constant() == Some(Int::new(width, expected)) {
            let known = self.known_bits_in(varying, query);
            if known.active_bits() <= 1 {
                return Final(width);
            } else if known.is_non_negative() {
                return AtLeast(count);
            }
        }
        if left_count == 1 { Final(1) } else { AtLeast(left_count.min(right_count) - 1) }
    }

    fn sign_bits_of_left_shift(&self, shift: Inst, deeper: &Query) -> Option<u32> {
        let (least, most) = self.shift_amounts(shift, deeper)?;
        let left_over = |count: u32| count.checked_sub(most).filter(|&count| count > 0);
        let value = self.func.vreg(shift, 1);
        // `G_ZEXT` and `G_ANYEXT` count as `G_SEXT` if all the bits that they add are shifted out.
        if let Some(extend) = self.func.def(value)
            && matches!(self.func.opcode(extend), op::G_SEXT | op::G_ZEXT | op::G_ANYEXT)
            && let narrow = self.func.vreg(extend, 1)
            && let added = self.func.ty(value).element_bits() - self.func.ty(narrow).element_bits()
            && added <= least
            && let Some(count) = left_over(added + self.sign_bits_in(narrow, deeper))
        {
            return Some(count);
        }
        left_over(self.sign_bits_in(value, deeper))
    }

    /// The least and greatest amount of a shift, if all are below the width of their own type.
    fn shift_amounts(&self, shift: Inst, query: &Query) -> Option<(u32, u32)> {
        let amount = self.func.vreg(shift, 2);
        let limit = self.func.ty(amount).element_bits();
        let constant = |reg| Some(direct_constant(self.func, reg)?.at_most(limit));
        let of_lanes = || {
            let lanes = self.lane_sources(def_if(self.func, amount, op::G_BUILD_VECTOR)?, query)?;
            lanes.iter().try_fold((limit, 0), |(least, most), &(lane, _)| {
                constant(lane).map(|by| (by.min(least), by.max(most)))
            })
        };
        let (least, most) =
            constant(amount).map(|by| (by, by)).or_else(of_lanes).unwrap_or_else(|| {
                let known = self.known_bits_in(amount, query);
                (known.min().at_most(limit), known.max().at_most(limit))
            });
        (most < limit).then_some((least, most))
    }
}
