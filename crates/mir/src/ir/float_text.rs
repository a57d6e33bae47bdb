//! Floating-point literals as LLVM spells them. Every bit pattern reads back unchanged.

use std::fmt;

use num_bigint::BigUint;
use rustc_apfloat::ieee::{BFloat, Double, Half, Single};
use rustc_apfloat::{Float as _, FloatConvert};

use super::types::float_type_name;
use crate::{Float, FloatFormat};

/// The letter after `0x` for formats that are written as their own bits.
const HEX_LETTERS: [(char, FloatFormat); 5] = [
    ('H', FloatFormat::Half),
    ('R', FloatFormat::BFloat),
    ('K', FloatFormat::X87),
    ('L', FloatFormat::Quad),
    ('M', FloatFormat::PpcDoubleDouble),
];

/// `None` unless `text` is a literal whose value `format` holds exactly.
pub(crate) fn parse_float(format: FloatFormat, text: &str) -> Option<Float> {
    let double = match text.strip_prefix("0x") {
        Some(hex)
            if let Some(&(_, lettered)) = HEX_LETTERS.iter().find(|h| hex.starts_with(h.0)) =>
        {
            let bits = u128::from_str_radix(&hex[1..], 16).ok()?;
            // The low word comes first; a short literal is all high word.
            let bits = match (format.bits(), hex.len() - 1) {
                (128, digits @ 16..) => {
                    let high_bits = 4 * (digits - 16).min(16);
                    (bits >> high_bits) | (bits & ((1 << high_bits) - 1)) << 64
                }
                (128, _) => bits << 64,
                _ => bits,
            };
            let fits = u128::BITS - bits.leading_zeros() <= format.bits();
            return (lettered == format && fits).then_some(Float { format, bits });
        }
        Some(hex) => u64::from_str_radix(hex, 16).ok()?,
        None if text.contains('.') => text.parse::<f64>().ok()?.to_bits(),
        None => return None,
    };
    let bits = match format {
        FloatFormat::Double => double.into(),
        FloatFormat::Single => narrow::<Single>(double)?,
        FloatFormat::Half => narrow::<Half>(double)?,
        FloatFormat::BFloat => narrow::<BFloat>(double)?,
        _ => return None,
    };
    Some(Float { format, bits })
}

fn narrow<T: rustc_apfloat::Float>(double: u64) -> Option<u128>
where
    Double: FloatConvert<T>,
{
    let (wide, mut loses_bits) = (Double::from_bits(double.into()), false);
    let narrow: T = wide.convert(&mut loses_bits).value;
    // Conversion makes a signalling NaN quiet.
    let quiet_bit = u128::from(wide.is_signaling()) << (T::PRECISION - 2);
    (!loses_bits).then_some(narrow.to_bits() & !quiet_bit)
}

fn widen(single: u32) -> f64 {
    let value = f32::from_bits(single);
    if !value.is_nan() {
        return value.into();
    }
    let bits = u64::from(single);
    f64::from_bits((bits >> 31) << 63 | 0x7ff << 52 | (bits & 0x7f_ffff) << 29)
}

/// Six significant digits, if they read back as `value`.
fn short_decimal(value: f64) -> Option<String> {
    let text = format!("{value:.5e}");
    if !value.is_finite() || text.parse() != Ok(value) {
        return None;
    }
    let (mantissa, exponent) = text.split_once('e')?;
    let exponent: i32 = exponent.parse().ok()?;
    (!loses_rounding_digit(value, mantissa)).then(|| format!("{mantissa}0e{exponent:+03}"))
}

/// llc cuts the exact decimal expansion to about 20 bits before it rounds. When no seventh digit is
/// left, a value just under its short form, such as 1e-6, is not rounded up and prints in hex.
fn loses_rounding_digit(value: f64, mantissa: &str) -> bool {
    if value == 0.0 {
        return false;
    }
    let (field, fraction) = ((value.to_bits() >> 52) as i32 & 0x7ff, value.to_bits() << 12 >> 12);
    let significand = fraction | u64::from(field != 0) << 52;
    let exponent = field.max(1) - 1075 + significand.trailing_zeros() as i32;
    let base = BigUint::from(if exponent < 0 { 5u8 } else { 2 });
    let digits = base.pow(exponent.unsigned_abs()) * (significand >> significand.trailing_zeros());
    let dropped = digits.bits().saturating_sub(20) * 59 / 196;
    let kept = (digits / BigUint::from(10u8).pow(dropped as u32)).to_string();
    kept.len() <= 6 && !mantissa.replace(['-', '.'], "").starts_with(&kept)
}

/// With its type, as in `float 1.500000e+00`.
impl fmt::Display for Float {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Float { format, bits } = *self;
        write!(out, "{} ", float_type_name(format))?;
        if let Some((letter, _)) = HEX_LETTERS.iter().find(|(_, each)| *each == format) {
            let bits = if format.bits() == 128 { bits.rotate_left(64) } else { bits };
            return write!(out, "0x{letter}{bits:0width$X}", width = format.bits() as usize / 4);
        }
        let is_single = format == FloatFormat::Single;
        let value = if is_single { widen(bits as u32) } else { f64::from_bits(bits as u64) };
        match short_decimal(value) {
            Some(text) => out.write_str(&text),
            None => write!(out, "0x{:X}", value.to_bits()),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn short_forms_are_decimal() {
        assert_eq!(Float::from_f64(0.1).to_string(), "double 1.000000e-01");
        assert_eq!(Float::from_f64(-1e100).to_string(), "double -1.000000e+100");
        assert_eq!(Float::from_f32(0.1).to_string(), "float 0x3FB99999A0000000");
        assert_eq!(Float::from_f64(1e-6).to_string(), "double 0x3EB0C6F7A0B5ED8D");
    }

    #[test]
    fn bit_patterns_read_back() {
        let formats = HEX_LETTERS.map(|(_, format)| format);
        for format in formats.into_iter().chain([FloatFormat::Single, FloatFormat::Double]) {
            let spread =
                (1..2000u128).map(|n| n.wrapping_mul(0x9e37_79b9_7f4a_7c15_f39c_c060_5ced_c835));
            for pattern in spread.chain([0, 1 << 127, 0x7f80_0001 << 96]) {
                let float = Float { format, bits: pattern >> (128 - format.bits()) };
                let text = float.to_string();
                assert_eq!(
                    parse_float(format, text.split_once(' ').unwrap().1),
                    Some(float),
                    "{text}"
                );
            }
        }
    }
}
