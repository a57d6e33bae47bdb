//! Floating-point constants, kept as bit patterns so that every NaN survives.

use crate::Int;

#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub enum FloatFormat {
    Half,
    BFloat,
    Single,
    Double,
    X87,
    Quad,
    PpcDoubleDouble,
}

impl FloatFormat {
    /// The format that a scalar of this width stands for.
    pub fn of_width(bits: u32) -> Option<FloatFormat> {
        match bits {
            16 => Some(Self::Half),
            32 => Some(Self::Single),
            64 => Some(Self::Double),
            128 => Some(Self::Quad),
            _ => None,
        }
    }

    pub fn bits(self) -> u32 {
        match self {
            Self::Half | Self::BFloat => 16,
            Self::Single => 32,
            Self::Double => 64,
            Self::X87 => 80,
            Self::Quad | Self::PpcDoubleDouble => 128,
        }
    }
}

/// Equality is of bit patterns: `-0.0 != 0.0`, and a NaN equals itself.
#[doc(alias = "APFloat")]
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub struct Float {
    pub format: FloatFormat,
    pub bits: u128,
}

impl Float {
    pub fn from_f32(value: f32) -> Float {
        Float { format: FloatFormat::Single, bits: value.to_bits().into() }
    }

    pub fn from_f64(value: f64) -> Float {
        Float { format: FloatFormat::Double, bits: value.to_bits().into() }
    }

    pub fn to_bits(self) -> Int {
        Int::from_u128(self.format.bits(), self.bits)
    }
}
