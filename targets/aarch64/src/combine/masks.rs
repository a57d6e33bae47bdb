//! The shapes of shuffle masks; rules/combine/shuffle_lowering.rules documents them.

use rllc_aarch64_facts::op;
use rllc_mir::{Opcode, Operand};
use rllc_passes::Context;

fn length(cx: &Context<'_>, mask: Operand) -> i64 {
    cx.shuffle_mask(mask).map_or(0, |lanes| lanes.len() as i64)
}

/// Each defined lane of the result, with the lane that it reads.
fn reads(cx: &Context<'_>, mask: Operand) -> impl Iterator<Item = (i64, i64)> {
    let sources = cx.shuffle_mask(mask).unwrap_or_default().iter().map(|&source| source.into());
    (0..).zip(sources).filter(|&(_, source)| source >= 0)
}

fn has_shape(cx: &Context<'_>, mask: Operand, source_of: impl Fn(i64) -> i64) -> bool {
    reads(cx, mask).all(|(lane, source)| source == source_of(lane))
}

pub fn splat_lane(cx: &Context<'_>, mask: Operand) -> Option<i64> {
    let source = reads(cx, mask).next().map_or(0, |(_, source)| source);
    has_shape(cx, mask, |_| source).then_some(source)
}

pub fn reverses_blocks(cx: &Context<'_>, mask: Operand, lanes: i64) -> bool {
    has_shape(cx, mask, |lane| lane ^ lanes.wrapping_sub(1))
}

pub fn window_start(cx: &Context<'_>, mask: Operand, period: i64) -> Option<i64> {
    let (lane, source) = reads(cx, mask).next()?;
    let start = (source - lane).checked_rem_euclid(period)?;
    has_shape(cx, mask, |lane| (start + lane) % period).then_some(start)
}

pub fn permutes_like(cx: &Context<'_>, mask: Operand, opcode: Opcode, is_swapped: bool) -> bool {
    let count = length(cx, mask);
    let part = i64::from(matches!(opcode, op::G_ZIP2 | op::G_UZP2 | op::G_TRN2));
    let source_of = |lane: i64| match opcode {
        op::G_ZIP1 | op::G_ZIP2 => part * count / 2 + lane / 2 + lane % 2 * count,
        op::G_UZP1 | op::G_UZP2 => part + 2 * lane,
        _ => part + (lane & !1) + lane % 2 * count,
    };
    let offset = if is_swapped { count } else { 0 };
    count % 2 == 0
        && reads(cx, mask).next().is_some()
        && has_shape(cx, mask, |lane| (source_of(lane) + offset) % (2 * count))
}

pub fn stray_lane(cx: &Context<'_>, mask: Operand, first: i64) -> Option<i64> {
    let mut strays = reads(cx, mask).filter(|&(lane, source)| source != first + lane);
    let (lane, _) = strays.next()?;
    strays.next().is_none().then_some(lane)
}
