//! The shapes of shuffle masks; rules/combine/shuffle_lowering.rules documents them.

use rllc_aarch64_facts::op;
use rllc_mir::{Function, Opcode, Operand};

fn length(func: &Function, mask: Operand) -> i64 {
    func.shuffle_mask(mask).map_or(0, |lanes| lanes.len() as i64)
}

/// Each defined lane of the result, with the lane that it reads.
fn reads(func: &Function, mask: Operand) -> impl Iterator<Item = (i64, i64)> {
    let sources = func.shuffle_mask(mask).unwrap_or_default().iter().map(|&source| source.into());
    (0..).zip(sources).filter(|&(_, source)| source >= 0)
}

fn has_shape(func: &Function, mask: Operand, source_of: impl Fn(i64) -> i64) -> bool {
    reads(func, mask).all(|(lane, source)| source == source_of(lane))
}

pub fn splat_lane(func: &Function, mask: Operand) -> Option<i64> {
    let source = reads(func, mask).next().map_or(0, |(_, source)| source);
    has_shape(func, mask, |_| source).then_some(source)
}

pub fn is_rev_mask(func: &Function, mask: Operand, lanes: i64) -> bool {
    has_shape(func, mask, |lane| lane ^ lanes.wrapping_sub(1))
}

pub fn ext_mask_start(func: &Function, mask: Operand, period: i64) -> Option<i64> {
    let (lane, source) = reads(func, mask).next()?;
    let start = (source - lane).checked_rem_euclid(period)?;
    has_shape(func, mask, |lane| (start + lane) % period).then_some(start)
}

pub fn permutes_like(func: &Function, mask: Operand, opcode: Opcode, is_swapped: bool) -> bool {
    let count = length(func, mask);
    let part = i64::from(matches!(opcode, op::G_ZIP2 | op::G_UZP2 | op::G_TRN2));
    let source_of = |lane: i64| match opcode {
        op::G_ZIP1 | op::G_ZIP2 => part * count / 2 + lane / 2 + lane % 2 * count,
        op::G_UZP1 | op::G_UZP2 => part + 2 * lane,
        _ => part + (lane & !1) + lane % 2 * count,
    };
    let offset = if is_swapped { count } else { 0 };
    count % 2 == 0
        && reads(func, mask).next().is_some()
        && has_shape(func, mask, |lane| (source_of(lane) + offset) % (2 * count))
}

pub fn ins_mask_lane(func: &Function, mask: Operand, first: i64) -> Option<i64> {
    let mut strays = reads(func, mask).filter(|&(lane, source)| source != first + lane);
    let (lane, _) = strays.next()?;
    strays.next().is_none().then_some(lane)
}
