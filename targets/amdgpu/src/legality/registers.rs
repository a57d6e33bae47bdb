//! The types that registers and their tuples hold.

use super::*;

/// The widest tuple of registers.
pub const MAX_REGISTER_BITS: u32 = 1024;

/// Whether there is a tuple of registers of this size.
pub fn is_tuple_size(bits: u32) -> bool {
    bits.is_multiple_of(32) && matches!(bits / 32, 1..=12 | 16 | 32)
}

/// Whether this many bits fill whole registers, or with true16 half of one.
pub fn is_register_size(bits: u32, subtarget: &Subtarget) -> bool {
    bits.is_multiple_of(32) && bits <= MAX_REGISTER_BITS
        || bits == 16 && subtarget.has(feature::REAL_TRUE16)
}

/// Whether the type fills registers, with no lane split between two.
#[doc(alias = "isRegisterType")]
pub fn fills_registers(ty: Type, subtarget: &Subtarget) -> bool {
    let has_even_lanes = !ty.is_vector() || matches!(ty.element_bits(), 16 | 32 | 64 | 128 | 256);
    is_register_size(ty.bits(), subtarget) && has_even_lanes
}

/// A type that a register class lists.
#[doc(alias = "isRegisterClassType")]
pub fn has_class(ty: Type, subtarget: &Subtarget) -> bool {
    match (ty.element_bits(), ty.lanes()) {
        (16, 1) => subtarget.has(feature::REAL_TRUE16),
        (bits, 1) => bits.is_multiple_of(32) && matches!(bits / 32, 1..=8 | 16 | 32),
        (16, lanes) => matches!(lanes, 2 | 4 | 6 | 8 | 10 | 12 | 16),
        (32 | 64, _) => is_word_vector(ty.as_integers()),
        (128, lanes) => matches!(lanes, 2 | 4),
        _ => false,
    }
}

/// A vector of `s32` or `s64` that a register class lists.
pub fn is_word_vector(ty: Type) -> bool {
    ty.is_vector()
        && match ty.element() {
            S32 => is_tuple_size(ty.bits()),
            S64 => matches!(ty.lanes(), 2..=8 | 16),
            _ => false,
        }
}

/// The vector of `s32` with the same bits, or a scalar if those fit one register.
pub fn as_words(ty: Type) -> Type {
    if ty.bits() <= 32 { Type::scalar(ty.bits()) } else { Type::vector(ty.bits() / 32, S32) }
}

/// Whether the type is a buffer descriptor (`p8`) or a vector of them. Selection takes those only
/// as vectors of `s32`.
pub fn has_descriptors(ty: Type) -> bool {
    ty.has_pointers() && ty.address_space() == addressing::BUFFER_RESOURCE
}
