//! Constant folding of generic opcodes.
//!
//! Each function gives `None` for an opcode that is not of its kind, or a result that is undefined.

use std::cmp::{Ordering, max_by, min_by};

use rllc_mir::{Float, FloatFormat, Int, Opcode, Rounding, op};

/// A shift by the width or more is poison, and is folded as if all bits were shifted out.
#[doc(alias = "ConstantFoldBinOp")]
pub fn int_binary(opcode: Opcode, left: &Int, right: &Int) -> Option<Int> {
    let width = left.width();
    let rotation = || {
        Some(
            right
                .zext(right.width().max(32))
                .urem(&Int::from_u64(32, width.into()))?
                .at_most(width),
        )
    };
    Some(match opcode {
        op::G_ADD => left + right,
        op::G_PTR_ADD => left + &right.sext(width),
        op::G_SUB => left - right,
        op::G_MUL => left * right,
        op::G_AND => left & right,
        op::G_OR => left | right,
        op::G_XOR => left ^ right,
        op::G_SHL => left.shl(right.at_most(width)),
        op::G_LSHR => left.lshr(right.at_most(width)),
        op::G_ASHR => left.ashr(right.at_most(width)),
        op::G_ROTL => left.rotate_left(rotation()?),
        op::G_ROTR => left.rotate_left(width - rotation()?),
        op::G_UDIV => left.udiv(right)?,
        op::G_SDIV => left.sdiv(right)?,
        op::G_UREM => left.urem(right)?,
        op::G_SREM => left.srem(right)?,
        op::G_SMIN => min_by(left, right, |a, b| a.signed_cmp(b)).clone(),
        op::G_SMAX => max_by(left, right, |a, b| a.signed_cmp(b)).clone(),
        op::G_UMIN => min_by(left, right, |a, b| a.unsigned_cmp(b)).clone(),
        op::G_UMAX => max_by(left, right, |a, b| a.unsigned_cmp(b)).clone(),
        _ => return None,
    })
}

/// Casts, counts and permutations of bits, with a result of `width` bits.
pub fn int_unary(opcode: Opcode, value: &Int, width: u32) -> Option<Int> {
    let count = |count: u32| Int::from_u64(width, count.into());
    Some(match opcode {
        op::G_SEXT => value.sext(width),
        op::G_ZEXT | op::G_ANYEXT | op::G_TRUNC => value.zext(width),
        op::G_CTLZ | op::G_CTLZ_ZERO_UNDEF => count(value.leading_zeros()),
        op::G_CTTZ | op::G_CTTZ_ZERO_UNDEF => count(value.trailing_zeros()),
        op::G_CTPOP => count(value.count_ones()),
        op::G_ABS => value.abs(),
        op::G_BSWAP => value.swap_bytes(),
        op::G_BITREVERSE => value.reverse_bits(),
        _ => return None,
    })
}

/// The wrapped result of a `G_*ADDO`, `G_*SUBO` or `G_*MULO`, and whether it overflowed.
pub fn overflowing(opcode: Opcode, left: &Int, right: &Int) -> Option<(Int, bool)> {
    let (plain, extend): (Opcode, fn(&Int, u32) -> Int) = match opcode {
        op::G_UADDO => (op::G_ADD, Int::zext),
        op::G_SADDO => (op::G_ADD, Int::sext),
        op::G_USUBO => (op::G_SUB, Int::zext),
        op::G_SSUBO => (op::G_SUB, Int::sext),
        op::G_UMULO => (op::G_MUL, Int::zext),
        op::G_SMULO => (op::G_MUL, Int::sext),
        _ => return None,
    };
    let wide = 2 * left.width();
    let exact = int_binary(plain, &extend(left, wide), &extend(right, wide))?;
    let wrapped = exact.zext(left.width());
    let overflowed = extend(&wrapped, wide) != exact;
    Some((wrapped, overflowed))
}

/// As in llc, the `_IEEE` minimum and maximum are not folded.
#[doc(alias = "ConstantFoldFPBinOp")]
pub fn float_binary(opcode: Opcode, left: Float, right: Float) -> Option<Float> {
    Some(match opcode {
        op::G_FCOPYSIGN => left.with_sign_of(right),
        _ if left.format != right.format => return None,
        op::G_FADD => left.plus(right),
        op::G_FSUB => left.minus(right),
        op::G_FMUL => left.times(right),
        op::G_FDIV => left.divided_by(right),
        op::G_FREM => left.remainder(right),
        op::G_FMINNUM => left.extreme_number(right, Ordering::Less),
        op::G_FMAXNUM => left.extreme_number(right, Ordering::Greater),
        op::G_FMINIMUM => left.extreme(right, Ordering::Less),
        op::G_FMAXIMUM => left.extreme(right, Ordering::Greater),
        _ => return None,
    })
}

/// `width` is that of the result. Roots and logarithms are taken in double precision, and so are
/// not folded in wider formats.
pub fn float_unary(opcode: Opcode, value: Float, width: u32) -> Option<Float> {
    let through_double = |func: fn(f64) -> f64| {
        (value.format.bits() <= 64).then(|| match func(value.to_f64()) {
            _ if value.is_nan() => value.quieted(),
            result if result.is_nan() => Float::nan(value.format),
            result => Float::nearest(value.format, result),
        })
    };
    Some(match opcode {
        op::G_FNEG => value.negated(),
        op::G_FABS => value.abs(),
        op::G_FPEXT | op::G_FPTRUNC => value.convert(FloatFormat::of_width(width)?),
        op::G_FSQRT => through_double(f64::sqrt)?,
        op::G_FLOG2 => through_double(f64::log2)?,
        op::G_FCEIL => value.rounded(Rounding::Up),
        op::G_FFLOOR => value.rounded(Rounding::Down),
        op::G_INTRINSIC_TRUNC => value.rounded(Rounding::TowardZero),
        op::G_INTRINSIC_ROUND => value.rounded(Rounding::TiesAway),
        op::G_INTRINSIC_ROUNDEVEN | op::G_FRINT | op::G_FNEARBYINT => {
            value.rounded(Rounding::TiesToEven)
        }
        _ => return None,
    })
}

/// `G_FMA` rounds once, `G_FMAD` twice.
pub fn float_ternary(opcode: Opcode, left: Float, right: Float, addend: Float) -> Option<Float> {
    match opcode {
        _ if left.format != right.format || left.format != addend.format => None,
        op::G_FMA => Some(left.fused_multiply_add(right, addend)),
        op::G_FMAD => Some(left.times(right).plus(addend)),
        _ => None,
    }
}

/// `G_SITOFP` or `G_UITOFP`, to the format of `width` bits.
pub fn int_to_float(opcode: Opcode, value: &Int, width: u32) -> Option<Float> {
    let format = FloatFormat::of_width(width)?;
    matches!(opcode, op::G_SITOFP | op::G_UITOFP)
        .then(|| Float::from_int(format, value, opcode == op::G_SITOFP))
}
