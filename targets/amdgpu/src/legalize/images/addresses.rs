//! The addresses of an image instruction. Halves go in pairs; and the registers form one tuple,
//! unless the non-sequential address (NSA) encoding can name each.

use std::ops::Range;

use rllc_amdgpu_facts::feature;
use rllc_mir::{Operand, Subtarget, Type, VReg};
use rllc_passes::legality::types::{S16, S32, V2S16};
use rllc_passes::legalizer::{Outcome, Unable, require};
use rllc_passes::{Context, MachineIRBuilder};

use super::{Layout, clear};
use crate::legalize::{NSA_THRESHOLD, option, register};
use crate::subtarget::Generation;

pub(super) struct Addresses {
    /// Where they are among the root's operands.
    places: Range<usize>,
    values: Vec<VReg>,
    has_half_coordinates: bool,
    has_half_gradients: bool,
}

/// The most registers that the NSA encoding names.
#[doc(alias = "getNSAMaxSize")]
pub(super) fn most_separate(subtarget: &Subtarget, has_sampler: bool) -> usize {
    match Generation::of(subtarget) {
        _ if !subtarget.has(feature::NSA_ENCODING) => 0,
        Generation::Gfx10 if subtarget.has(feature::GFX10_3_INSTS) => 13,
        Generation::Gfx12 if has_sampler => 4,
        _ => 5,
    }
}

/// The fewest addresses that are worth the longer encoding. GFX12 has no other.
#[doc(alias = "getNSAThreshold")]
fn least_separate(cx: &Context<'_>) -> usize {
    let attribute = || u32::try_from(cx.func.header.ir.attributes.number(NSA_THRESHOLD)?).ok();
    match Generation::of(&cx.func.subtarget) {
        Generation::Gfx12 => 0,
        _ => option(cx, NSA_THRESHOLD).or_else(attribute).unwrap_or(0).max(2) as usize,
    }
}

impl Addresses {
    pub fn of(cx: &Context<'_>, layout: &Layout<'_>, start: usize) -> Outcome<Addresses> {
        let (operands, subtarget) = (cx.func.explicit_operands(cx.root), &cx.func.subtarget);
        let places = start..operands.len().saturating_sub(layout.trailing_count());
        let values =
            operands.get(places.clone()).ok_or(Unable)?.iter().map(|&it| register(cx.func, it));
        let values = values.collect::<Outcome<Vec<VReg>>>()?;
        require(values.iter().all(|&value| [S16, S32].contains(&cx.func.ty(value))))?;
        let is_half = |index| values.get(index).map(|&it| cx.func.ty(it) == S16).ok_or(Unable);
        let gradients = 2 * layout.gradients_per_axis();
        let has_half_coordinates = is_half(layout.extra_count() + gradients)?;
        // Without G16, one bit says both.
        let has_half_gradients =
            is_half(layout.extra_count())? && (gradients > 0 || !subtarget.has(feature::G16));
        require(subtarget.has(feature::G16) || has_half_gradients == has_half_coordinates)?;
        require(
            !has_half_coordinates
                || subtarget.has(feature::A16)
                || subtarget.has(feature::R128_A16),
        )?;
        Ok(Addresses { places, values, has_half_coordinates, has_half_gradients })
    }

    /// Each register as two halves. No pair spans two groups.
    fn as_pairs(&self, b: &mut MachineIRBuilder<'_>, layout: &Layout<'_>) -> Vec<VReg> {
        let (extras, rest) = self.values.split_at(layout.extra_count());
        let (gradients, coordinates) = rest.split_at(2 * layout.gradients_per_axis());
        let groups = extras.chunks(1).chain(gradients.chunks(layout.gradients_per_axis().max(1)));
        let mut pairs = Vec::new();
        for mut group in groups.chain([coordinates]) {
            while let Some(&first) = group.split_off_first() {
                pairs.push(if b.func.ty(first) == S16 {
                    let second = group.split_off_first().copied().unwrap_or_else(|| b.undef(S16));
                    b.merge(V2S16, &[first, second])
                } else {
                    b.cast(V2S16, first)
                });
            }
        }
        pairs
    }

    /// Also adds the operand that says which addresses are halves.
    pub fn pack(self, b: &mut MachineIRBuilder<'_>, layout: &Layout<'_>) {
        let has_halves = self.has_half_coordinates || self.has_half_gradients;
        let mut registers = if has_halves { self.as_pairs(b, layout) } else { self.values };
        let most = most_separate(&b.func.subtarget, layout.has_sampler());
        let separate = match registers.len() {
            count if count < least_separate(&b.context()) => 1,
            count if count <= most || b.func.subtarget.has(feature::PARTIAL_NSA_ENCODING) => most,
            _ => 1,
        };
        if registers.len() > separate.max(1) {
            let rest = registers.split_off(separate.max(1) - 1);
            let part = b.func.ty(rest[0]);
            registers.push(b.merge(Type::vector(part.lanes() * rest.len() as u32, part), &rest));
        }
        for (index, place) in self.places.enumerate() {
            match registers.get(index) {
                Some(&register) => b.func.set_reg(b.root, place, register),
                None => clear(b, place),
            }
        }
        let halves = i64::from(self.has_half_coordinates) | i64::from(self.has_half_gradients) << 1;
        b.func.add_operand(b.root, Operand::Imm(halves));
    }
}
