//! Arithmetic that has no operator.

use rllc_mir::{Float, FloatFormat, Int, Type};

use super::checked_width;

pub fn signed(bits: &Int) -> Option<i64> {
    bits.to_i64()
}

pub fn unsigned(bits: &Int) -> Option<i64> {
    bits.to_u64()?.try_into().ok()
}

pub fn low_word(bits: &Int) -> i64 {
    bits.zext(64).to_i64().unwrap_or_default()
}

pub fn bits(value: i64, width: i64) -> Option<Int> {
    Some(Int::new(checked_width(width)?, value))
}

pub fn zext(bits: &Int, width: i64) -> Option<Int> {
    Some(bits.zext(checked_width(width)?))
}

pub fn sext(bits: &Int, width: i64) -> Option<Int> {
    Some(bits.sext(checked_width(width)?))
}

pub fn ashr(bits: &Int, amount: i64) -> Option<Int> {
    Some(bits.ashr(amount.try_into().ok()?))
}

pub fn low_bits(count: i64, width: i64) -> Option<Int> {
    Some(Int::low_bits(checked_width(width)?, count.try_into().ok()?))
}

pub fn high_bits(count: i64, width: i64) -> Option<Int> {
    Some(Int::high_bits(checked_width(width)?, count.try_into().ok()?))
}

pub fn is_negative(bits: &Int) -> bool {
    bits.is_negative()
}

pub fn is_power_of_two(bits: &Int) -> bool {
    bits.is_power_of_two()
}

pub fn is_mask(bits: &Int) -> bool {
    bits.is_mask()
}

pub fn is_shifted_mask(bits: &Int) -> bool {
    bits.is_shifted_mask()
}

pub fn log2(bits: &Int) -> Option<i64> {
    bits.is_power_of_two().then(|| bits.trailing_zeros().into())
}

pub fn count_ones(bits: &Int) -> i64 {
    bits.count_ones().into()
}

pub fn leading_zeros(bits: &Int) -> i64 {
    bits.leading_zeros().into()
}

pub fn trailing_zeros(bits: &Int) -> i64 {
    bits.trailing_zeros().into()
}

pub fn active_bits(bits: &Int) -> i64 {
    bits.active_bits().into()
}

pub fn float_bits(float: Float) -> Int {
    float.to_bits()
}

pub fn float_from_double(double: i64, ty: Type) -> Option<Float> {
    Some(Float::nearest(FloatFormat::of_width(ty.element_bits())?, f64::from_bits(double as u64)))
}

pub fn is_exactly(float: Float, double: i64) -> bool {
    !float.is_nan() && float.is_exactly(f64::from_bits(double as u64))
}
