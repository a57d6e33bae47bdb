//! The magic numbers for division by a constant.
//!
//! With `m = ceil(2^p / d)`, the error `m * d - 2^p` is multiplied by the dividend. The quotient
//! `x * m >> p` is right for all dividends if that product stays below `2^p` for the worst one,
//! which is the largest that leaves a remainder of `d - 1` (Granlund and Montgomery, 1994).

use rllc_mir::Int;

/// `x / d` is `umulh(x >> before, multiplier) >> after`.
#[derive(PartialEq, Debug)]
pub struct Unsigned {
    pub before: u32,
    pub multiplier: Int,
    /// The multiplier needs one more bit than its type has, so the product needs the NPQ fixup.
    pub overflows: bool,
    pub after: u32,
}

/// `x / d` is `(smulh(x, multiplier) + correction * x) >> after`, plus one if that is negative.
#[derive(PartialEq, Debug)]
pub struct Signed {
    pub multiplier: Int,
    pub correction: i64,
    pub after: u32,
}

/// Extends `value` enough to hold `2^p`, where `p` is at most twice the width.
fn roomy(value: &Int) -> Int {
    value.zext(2 * value.width() + 2)
}

/// Finds the smallest `p` that works for dividends below `limit`. Gives `p - width` and the
/// multiplier `floor(2^p / divisor) + 1`, without the `+ 1` if `may_be_exact` and the division is
/// exact. Both arguments come from [`roomy`].
fn search(divisor: &Int, limit: &Int, width: u32, may_be_exact: bool) -> (u32, Int) {
    let divide = |value: &Int| value.udiv(divisor).expect("no divisor is zero");
    let one = Int::new(divisor.width(), 1);
    let worst = &(&divide(limit) * divisor) - &one;
    let mut extra = 0;
    loop {
        let scale = one.shl(width + extra);
        let multiplier = &divide(&if may_be_exact { &scale - &one } else { scale.clone() }) + &one;
        let error = &(&multiplier * divisor) - &scale;
        if extra == width || (&error * &worst).unsigned_cmp(&scale).is_lt() {
            return (extra, multiplier);
        }
        extra += 1;
    }
}

/// For a divisor above one, and dividends with that many leading zeros.
pub fn unsigned(divisor: &Int, leading_zeros: u32) -> Unsigned {
    let (width, wide) = (divisor.width(), roomy(divisor));
    let leading_zeros = leading_zeros.min(divisor.leading_zeros());
    let limit = Int::one_bit(wide.width(), width - leading_zeros);
    let (extra, multiplier) = search(&wide, &limit, width, true);
    let (overflows, before) = (multiplier.bit(width), divisor.trailing_zeros());
    // For an even divisor, shifting first makes the dividends small enough for the multiplier to
    // fit.
    if overflows && before > 0 {
        return Unsigned { before, ..unsigned(&divisor.lshr(before), leading_zeros + before) };
    }
    let after = extra - u32::from(overflows);
    Unsigned { before: 0, multiplier: multiplier.zext(width), overflows, after }
}

/// For a divisor other than 0, 1 and -1, of at least three bits.
pub fn signed(divisor: &Int) -> Signed {
    let (width, magnitude) = (divisor.width(), roomy(&divisor.abs()));
    let negative = Int::new(magnitude.width(), divisor.is_negative().into());
    let limit = &Int::one_bit(magnitude.width(), width - 1) + &negative;
    let (after, multiplier) = search(&magnitude, &limit, width, false);
    let multiplier = if divisor.is_negative() { -&multiplier } else { multiplier }.zext(width);
    // A multiplier that has wrapped to the wrong sign is off by 2^width.
    let correction = i64::from(multiplier.is_negative()) - i64::from(divisor.is_negative());
    Signed { multiplier, correction, after }
}

/// The inverse of an odd number modulo `2^width`, by Newton's method.
pub fn modular_inverse(odd: &Int) -> Int {
    let two = Int::new(odd.width(), 2);
    let mut inverse = odd.clone();
    while !(odd * &inverse).is_one() {
        inverse = &inverse * &(&two - &(odd * &inverse));
    }
    inverse
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn unsigned_reciprocals_divide_every_byte() {
        for (divisor, leading_zeros) in (2..256).flat_map(|d| (0..4).map(move |zeros| (d, zeros))) {
            let plan = unsigned(&Int::new(8, divisor), leading_zeros);
            let multiplier = plan.multiplier.to_u64().unwrap() as i64;
            for x in 0..256 >> leading_zeros {
                let high = ((x >> plan.before) * multiplier) >> 8;
                let sum = if plan.overflows { (x - high) / 2 + high } else { high };
                assert_eq!(sum >> plan.after, x / divisor, "{x} / {divisor}");
            }
        }
    }

    #[test]
    fn signed_reciprocals_divide_every_byte() {
        for divisor in (-128..128_i64).filter(|divisor| divisor.abs() > 1) {
            let plan = signed(&Int::new(8, divisor));
            for x in -128..128 {
                let high = (x * plan.multiplier.to_i64().unwrap()) >> 8;
                let floor = i64::from((high + plan.correction * x) as i8) >> plan.after;
                assert_eq!(floor + i64::from(floor < 0), x / divisor, "{x} / {divisor}");
            }
        }
    }

    #[test]
    fn inverses_multiply_to_one() {
        for odd in [1, 3, 25, -7].map(|value| Int::new(200, value)) {
            assert!((&odd * &modular_inverse(&odd)).is_one());
        }
    }
}
