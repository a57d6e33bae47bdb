//! Encodable immediates, and the cost of materializing a constant.

use rllc_mir::Float;

const HALFWORDS: [u32; 4] = [0, 16, 32, 48];

/// The number of instructions that build `value` in a register of 32 or 64 bits, where 3 stands
/// for three or four.
pub(crate) fn move_length(value: u64, width: u32) -> u32 {
    // MOVZ or MOVN sets one halfword and fills the others; each further one takes a MOVK.
    let halfwords = &HALFWORDS[..width as usize / 16];
    let differing = |fill| halfwords.iter().filter(|&&at| (value >> at) as u16 != fill).count();
    match differing(0).min(differing(u16::MAX)) {
        0 | 1 => 1,
        _ if is_logical_immediate(value, width) => 1,
        2 => 2,
        _ if is_mask_but_for_a_halfword(value) || is_made_of_two_masks(value) => 2,
        _ => 3,
    }
}

/// Whether `value` is a logical (bitmask) immediate: one rotated run of ones, repeated.
pub(crate) fn is_logical_immediate(value: u64, width: u32) -> bool {
    let value = if width == 32 { value << 32 | value & 0xffff_ffff } else { value };
    let runs = (value & !value.rotate_left(1)).count_ones();
    runs.is_power_of_two() && value.rotate_left(64 / runs) == value
}

/// Whether `value` is an FMOV immediate: a sign, three bits of exponent and four of fraction.
pub(crate) fn is_float_immediate(value: Float) -> bool {
    let magnitude = value.to_f64().abs();
    (0.125..=31.0).contains(&magnitude) && magnitude.to_bits().trailing_zeros() >= 48
}

/// Whether an ORR of a logical immediate and one MOVK build `value`.
fn is_mask_but_for_a_halfword(value: u64) -> bool {
    HALFWORDS.iter().any(|at| {
        let hole = 0xffff << at;
        let fillings = [0, hole, value.rotate_left(32) & hole];
        fillings.iter().any(|filling| is_logical_immediate(value & !hole | filling, 64))
    })
}

/// Whether two logical immediates build `value`: an ORR, then an ORR, AND or EOR.
fn is_made_of_two_masks(value: u64) -> bool {
    let is_union = |value: u64| {
        let parts: Vec<u64> = widest_masks_within(value).collect();
        parts.iter().any(|first| parts.iter().any(|second| first | second == value))
    };
    is_union(value) || is_union(!value) || is_difference_of_masks(value)
}

/// Whether an EOR of two logical immediates builds `value`.
fn is_difference_of_masks(value: u64) -> bool {
    // The halves of a mask differ in at most one run, so those of `value` do in at most two.
    let halves = value as u32 ^ (value >> 32) as u32;
    (halves ^ halves.rotate_left(1)).count_ones() <= 4
        && all_masks().any(|mask| is_logical_immediate(mask ^ value, 64))
}

/// For each period, the runs of ones that `value` has in every repeat.
fn widest_masks_within(value: u64) -> impl Iterator<Item = u64> {
    PERIODS.into_iter().flat_map(move |period| {
        let common = (0..64 / period).fold(value, |all, n| all & value.rotate_left(n * period));
        let starts = common & !common.rotate_left(1);
        (0..period)
            .filter(move |start| starts >> start & 1 == 1)
            .map(move |start| mask(period, common.rotate_right(start).trailing_ones(), start))
    })
}

const PERIODS: [u32; 6] = [2, 4, 8, 16, 32, 64];

fn all_masks() -> impl Iterator<Item = u64> {
    PERIODS.into_iter().flat_map(|period| {
        (1..period).flat_map(move |ones| (0..period).map(move |start| mask(period, ones, start)))
    })
}

/// `ones` ones from bit `start` on, in every `period` bits.
fn mask(period: u32, ones: u32, start: u32) -> u64 {
    let each_period = u64::MAX / (u64::MAX >> (64 - period));
    (((1 << ones) - 1) * each_period).rotate_left(start)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn recognises_exactly_the_logical_masks() {
        assert_eq!(all_masks().filter(|&mask| is_logical_immediate(mask, 64)).count(), 5334);
        assert!(
            ![0, u64::MAX, 5, 0x0101_0101_0101_0100].iter().any(|&v| is_logical_immediate(v, 64))
        );
    }

    #[test]
    fn counts_instructions() {
        let cases = [
            (0x1234_0000, 1),
            (0xffff_ffff_1234_ffff, 1),
            (0x00ff_00ff_00ff_00ff, 1),
            (0x1234_5678, 2),
            (0x00ff_1234_00ff_00ff, 2),
            (0x5555_55ff_ffd5_5555, 2),
            (0x1234_5678_9abc, 3),
        ];
        for (value, length) in cases {
            assert_eq!(move_length(value, 64), length, "{value:#x}");
        }
    }
}
