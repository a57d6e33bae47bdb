//! How a number is written: the `%#.8x` of a numeric block.

use std::fmt;

use num_bigint::{BigInt, Sign};

use super::MAX_VALUE_BITS;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Format {
    pub conversion: Conversion,
    /// The least number of digits.
    pub precision: u8,
    /// Whether `0x` comes before the digits.
    pub prefixed: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Conversion {
    #[default]
    Unsigned,
    Signed,
    LowerHex,
    UpperHex,
}

impl Format {
    pub fn radix(self) -> u32 {
        match self.conversion {
            Conversion::Unsigned | Conversion::Signed => 10,
            Conversion::LowerHex | Conversion::UpperHex => 16,
        }
    }

    /// A regex for every number in this format.
    pub fn regex(self) -> String {
        let (sign, letters) = match self.conversion {
            Conversion::Unsigned => ("", ""),
            Conversion::Signed => ("-?", ""),
            Conversion::LowerHex => ("", "a-f"),
            Conversion::UpperHex => ("", "A-F"),
        };
        let prefix = self.prefix();
        match self.precision {
            0 => format!("{sign}{prefix}[0-9{letters}]+"),
            n => format!("{sign}{prefix}([1-9{letters}][0-9{letters}]*)?[0-9{letters}]{{{n}}}"),
        }
    }

    /// None for a negative value in a format without a sign.
    pub fn write(self, value: &BigInt) -> Option<String> {
        let sign = match (value.sign(), self.conversion) {
            (Sign::Minus, Conversion::Signed) => "-",
            (Sign::Minus, _) => return None,
            _ => "",
        };
        let mut digits = value.magnitude().to_str_radix(self.radix());
        if self.conversion == Conversion::UpperHex {
            digits.make_ascii_uppercase();
        }
        Some(format!("{sign}{}{digits:0>width$}", self.prefix(), width = self.precision.into()))
    }

    /// The value of a text that [`regex`](Self::regex) matched, unless it is too wide.
    pub fn read(self, text: &[u8]) -> Option<BigInt> {
        read_digits(&text[self.prefix().len()..], self.radix())
    }

    fn prefix(self) -> &'static str {
        if self.prefixed { "0x" } else { "" }
    }
}

/// None if there are no digits or the value is too wide.
pub fn read_digits(digits: &[u8], radix: u32) -> Option<BigInt> {
    // Conversion is quadratic, so the length is tested first.
    if digits.len() as u64 > MAX_VALUE_BITS {
        return None;
    }
    BigInt::parse_bytes(digits, radix).filter(|value| value.bits() <= MAX_VALUE_BITS)
}

impl fmt::Display for Format {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(if self.prefixed { "%#" } else { "%" })?;
        if self.precision != 0 {
            write!(f, ".{}", self.precision)?;
        }
        f.write_str(match self.conversion {
            Conversion::Unsigned => "u",
            Conversion::Signed => "d",
            Conversion::LowerHex => "x",
            Conversion::UpperHex => "X",
        })
    }
}
