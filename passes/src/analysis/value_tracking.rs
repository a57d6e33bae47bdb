//! The known bits of a register, found by walking back through its definitions.
//!
//! Which opcodes are understood, and how deep the walk goes, decide which combines fire, so both
//! are exactly llc's. For a vector the answer holds for every demanded lane.

use rllc_mir::{Inst, Int, Operand, VReg, op};

use super::{ConstantRange, KnownBits, Query, ValueTracking, def_through_copies, direct_constant};
use crate::BooleanContents;

impl ValueTracking<'_> {
    #[doc(alias("getKnownBits", "computeKnownBits"))]
    pub fn known_bits(&self, reg: VReg) -> KnownBits {
        self.known_bits_in(reg, &self.query(reg))
    }

    /// Whether the bits of `mask` are known to be zero in `reg`.
    #[doc(alias = "maskedValueIsZero")]
    pub fn are_bits_zero(&self, reg: VReg, mask: &Int) -> bool {
        mask.is_subset_of(&self.known_bits(reg).zeros)
    }

    #[inline]
    pub fn known_bits_in(&self, reg: VReg, query: &Query) -> KnownBits {
        let unknown = || KnownBits::unknown(self.func.ty(reg).element_bits().max(1));
        self.known_bits_if_any(reg, query).unwrap_or_else(unknown)
    }

    /// `None` if nothing is known, which is the usual answer and costs nothing to build.
    pub fn known_bits_if_any(&self, reg: VReg, query: &Query) -> Option<KnownBits> {
        let is_asked = query.reach > 0 && self.func.ty(reg).element_bits() > 0;
        let (reg, inst) = is_asked.then(|| self.origin(reg))??;
        // Most walks end at one of these, which need no query for their operands.
        match self.func.opcode(inst) {
            op::G_CONSTANT => {
                Some(KnownBits::constant(&self.func.int(self.func.operand(inst, 1))?))
            }
            op::G_LOAD | op::G_SEXTLOAD if self.func.memory(inst).first()?.range.is_none() => None,
            _ => self.bits_of_result(inst, reg, query).filter(|known| !known.is_unknown()),
        }
    }

    fn frame_object_alignment(&self, inst: Inst) -> Option<u64> {
        let Operand::FrameIndex(index) = self.func.operand(inst, 1) else { return None };
        Some(self.func.frame.object(index).alignment)
    }

    /// The ranges that a load's `!range` allows for each lane in memory.
    pub(super) fn loaded_ranges(&self, load: Inst) -> Vec<ConstantRange> {
        let Some(access) = self.func.memory(load).first() else { return Vec::new() };
        let fits = |(lower, _): &(Int, Int)| lower.width() == access.ty.element_bits();
        let Some(node) = access.range else { return Vec::new() };
        let bounds = self.pass.module.value_ranges(node);
        let bounds = bounds.filter(|bounds| bounds.iter().all(fits)).unwrap_or_default();
        bounds.into_iter().map(|(lower, upper)| ConstantRange::new(lower, upper)).collect()
    }

    #[inline(never)]
    fn bits_of_result(&self, inst: Inst, reg: VReg, query: &Query) -> Option<KnownBits> {
        let (opcode, ty) = (self.func.opcode(inst), self.func.ty(reg));
        let width = ty.element_bits();
        let deeper = query.operand();
        let input = |index| self.known_bits_in(self.func.vreg(inst, index), &deeper);
        // If nothing is known of one operand of an add or xor, nothing is known of the result, so
        // the other operand is skipped.
        let telling = |index| self.known_bits_if_any(self.func.vreg(inst, index), &deeper);
        let or_unknown = |known: Option<_>| known.unwrap_or_else(|| KnownBits::unknown(width));
        let immediate = || self.func.operand(inst, 2).as_imm();
        let lowering = self.pass.lowering;
        Some(match opcode {
            op::G_FRAME_INDEX => KnownBits::aligned(width, self.frame_object_alignment(inst)?)
                .cleared(&Int::high_bits(
                    width,
                    lowering.frame_address_leading_zeros(&self.func.subtarget),
                )),
            op::G_ASSERT_ALIGN => KnownBits::aligned(width, immediate()? as u64),
            op::G_PHI | op::PHI if self.is_induction_variable(inst, reg) => return None,
            op::G_PHI | op::PHI => {
                let mut incoming = (1..self.func.operands(inst).len()).step_by(2).map(|index| {
                    self.known_bits_if_any(self.whole_input(inst, index, ty)?, &deeper)
                });
                let first = incoming.next()??;
                incoming.try_fold(first, |common, next| {
                    Some(common.either(&next?)).filter(|known| !known.is_unknown())
                })?
            }
            op::G_SELECT => telling(3)?.either(&telling(2)?),

            op::G_PTR_ADD | op::G_INTTOPTR | op::G_PTRTOINT if ty.is_vector() => return None,
            op::G_PTR_ADD if !self.pass.lowering.is_integral_pointer(ty) => return None,
            op::G_PTR_ADD => &telling(1)? + &telling(2)?.anyext(width),
            op::G_ADD => &telling(1)? + &telling(2)?,
            op::G_SUB => &telling(1)? - &telling(2)?,
            op::G_MUL => match (telling(1), telling(2)) {
                (None, None) => return None,
                (left, right) => &or_unknown(left) * &or_unknown(right),
            },
            op::G_AND => match (telling(1), telling(2)) {
                (Some(left), Some(right)) => &left & &right,
                (left, right) => KnownBits::with_zeros(left.or(right)?.zeros),
            },
            op::G_OR => match (telling(1), telling(2)) {
                (Some(left), Some(right)) => &left | &right,
                (left, right) => !&KnownBits::with_zeros(left.or(right)?.ones),
            },
            op::G_XOR => &telling(1)? ^ &telling(2)?,
            op::G_UMULH | op::G_SMULH => input(1).multiply_high(&input(2), opcode == op::G_SMULH),
            op::G_SMIN => input(1).smin(&input(2)),
            op::G_SMAX => input(1).smax(&input(2)),
            op::G_UMIN => input(1).umin(&input(2)),
            op::G_UMAX => input(1).umax(&input(2)),
            op::G_SHL => input(1).shl(&input(2)),
            op::G_LSHR => input(1).lshr(&input(2)),
            op::G_ASHR => input(1).ashr(&input(2)),
            op::G_UBFX | op::G_SBFX => {
                input(1).bit_field(&input(2), &input(3), opcode == op::G_SBFX)
            }
            op::G_ABS => {
                let sign_bits = self.sign_bits_in(self.func.vreg(inst, 1), &deeper);
                input(1).abs().cleared(&Int::high_bits(width, sign_bits - 1))
            }
            op::G_BSWAP => input(1).rearranged(Int::swap_bytes),
            op::G_BITREVERSE => input(1).rearranged(Int::reverse_bits),
            op::G_CTPOP => KnownBits::at_most(width, input(1).max().count_ones().into()),
            op::G_CTLZ | op::G_CTLZ_ZERO_UNDEF => {
                KnownBits::at_most(width, input(1).min().leading_zeros().into())
            }

            op::G_ZEXT | op::G_INTTOPTR | op::G_PTRTOINT => match telling(1) {
                Some(known) => known.zext(width),
                None => {
                    let narrow = self.func.operand_type(inst, 1).element_bits().max(1);
                    KnownBits::with_zeros(Int::high_bits(width, width.checked_sub(narrow)?))
                }
            },
            op::G_SEXT => telling(1)?.sext(width),
            op::G_ANYEXT | op::G_TRUNC => telling(1)?.anyext(width),
            op::G_SEXT_INREG | op::G_ASSERT_SEXT => {
                telling(1)?.zext(immediate()? as u32).sext(width)
            }
            op::G_ASSERT_ZEXT => input(1).zext(immediate()? as u32).zext(width),
            op::G_LOAD | op::G_SEXTLOAD | op::G_ZEXTLOAD => self.bits_of_load(inst, reg)?,

            op::G_ICMP | op::G_FCMP if ty.is_vector() => return None,
            op::G_ICMP | op::G_FCMP => self.bits_of_boolean(reg, opcode == op::G_FCMP)?,
            _ if self.is_overflow_flag(inst, reg) => self.bits_of_boolean(reg, false)?,
            op::G_UADDO | op::G_SADDO => &input(2) + &input(3),
            op::G_UADDE | op::G_SADDE => {
                let carry = input(4).zext(1).as_constant().map(|carry| carry.is_one());
                input(2).add_with_carry(&input(3), carry)
            }

            op::G_MERGE_VALUES => {
                let part_width = self.func.operand_type(inst, 1).bits();
                (0..).zip(self.func.inputs(inst)).fold(
                    KnownBits::unknown(width),
                    |whole, (index, part)| {
                        whole.insert(index * part_width, &self.known_bits_in(part, &deeper))
                    },
                )
            }
            op::G_UNMERGE_VALUES => self.bits_of_part(inst, reg, query)?,
            op::G_BUILD_VECTOR | op::G_CONCAT_VECTORS | op::G_SHUFFLE_VECTOR => {
                let sources = self.lane_sources(inst, query)?.into_iter();
                KnownBits::any_of(
                    sources.map(|(source, query)| self.known_bits_in(source, &query)),
                )?
            }
            op::G_SPLAT_VECTOR => input(1).zext(width),
            op::G_EXTRACT_VECTOR_ELT => {
                let vector = self.func.vreg(inst, 1);
                let lanes = Some(self.func.ty(vector)).filter(|ty| ty.is_fixed_vector())?.lanes();
                let asked = match direct_constant(self.func, self.func.vreg(inst, 2))
                    .map(|i| i.at_most(lanes))
                {
                    Some(index) if index < lanes => Int::one_bit(lanes, index),
                    _ => Int::all_ones(lanes),
                };
                self.known_bits_in(vector, &query.operand_lanes(asked)).anyext(width)
            }
            _ => lowering.known_bits(self, inst, reg, query)?,
        })
    }

    /// Whether one of the first inputs of `phi` is its own result plus or minus something. The walk
    /// would go round that loop to its depth limit, and learn nothing.
    fn is_induction_variable(&self, phi: Inst, result: VReg) -> bool {
        self.func.inputs(phi).take(2).filter_map(|input| self.func.def(input)).any(|step| {
            matches!(self.func.opcode(step), op::G_ADD | op::G_SUB | op::G_PTR_ADD)
                && self.func.vreg(step, 1) == result
        })
    }

    /// Whether `reg` is the second result of arithmetic that reports overflow.
    pub(super) fn is_overflow_flag(&self, inst: Inst, reg: VReg) -> bool {
        matches!(
            self.func.opcode(inst),
            op::G_UADDO
                | op::G_SADDO
                | op::G_UADDE
                | op::G_SADDE
                | op::G_USUBO
                | op::G_SSUBO
                | op::G_USUBE
                | op::G_SSUBE
                | op::G_UMULO
                | op::G_SMULO
        ) && self.func.vreg(inst, 1) == reg
    }

    fn bits_of_boolean(&self, reg: VReg, is_float: bool) -> Option<KnownBits> {
        let ty = self.func.ty(reg);
        (self.pass.lowering.boolean_contents(ty.is_vector(), is_float)
            == BooleanContents::ZeroOrOne)
            .then(|| KnownBits::at_most(ty.element_bits(), 1))
    }

    fn bits_of_load(&self, load: Inst, reg: VReg) -> Option<KnownBits> {
        let ty = self.func.ty(reg);
        let stored_width =
            Some(self.func.memory(load).first()?.ty.element_bits()).filter(|&n| n > 0)?;
        let stored = KnownBits::any_of(self.loaded_ranges(load).iter().map(|r| r.known_bits()));
        if stored.is_none() && self.func.opcode(load) != op::G_ZEXTLOAD {
            return None;
        }
        let stored = stored.unwrap_or_else(|| KnownBits::unknown(stored_width));
        match self.func.opcode(load) {
            op::G_LOAD => Some(stored.anyext(ty.element_bits())),
            _ if ty.is_vector() => None,
            op::G_SEXTLOAD => Some(stored.sext(ty.bits())),
            _ => Some(stored.zext(ty.bits())),
        }
    }

    fn bits_of_part(&self, unmerge: Inst, part: VReg, query: &Query) -> Option<KnownBits> {
        let source = self.func.inputs(unmerge).next()?;
        let (ty, source_type) = (self.func.ty(part), self.func.ty(source));
        let index = self.func.results(unmerge).position(|result| result == part)? as u32;
        if source_type.is_fixed_vector() && source_type.element() == ty.element() {
            let lanes = query.lanes.zext(source_type.lanes()).shl(index * ty.lanes());
            Some(self.known_bits_in(source, &query.operand_lanes(lanes)))
        } else if source_type.is_vector() || ty.is_vector() {
            None
        } else {
            Some(self.known_bits_in(source, &query.operand()).extract(index * ty.bits(), ty.bits()))
        }
    }

    /// Whether exactly one bit is set in every lane, unless the value is poison.
    #[doc(alias = "isKnownToBeAPowerOfTwo")]
    pub fn is_known_power_of_two(&self, reg: VReg) -> bool {
        let Some(inst) = def_through_copies(self.func, reg) else { return false };
        let width = self.func.ty(reg).element_bits();
        let shifts = |bit| {
            direct_constant(self.func, self.func.vreg(inst, 1)) == Some(Int::one_bit(width, bit))
        };
        match self.func.opcode(inst) {
            op::G_SHL if shifts(0) => true,
            op::G_LSHR if shifts(width - 1) => true,
            op::G_BUILD_VECTOR => {
                self.func.inputs(inst).all(|lane| self.is_known_power_of_two(lane))
            }
            op::G_BUILD_VECTOR_TRUNC => self.func.inputs(inst).all(|lane| {
                direct_constant(self.func, lane)
                    .is_some_and(|value| value.zext(width).is_power_of_two())
            }),
            _ => self.known_bits(reg).as_constant().is_some_and(|value| value.is_power_of_two()),
        }
    }
}
