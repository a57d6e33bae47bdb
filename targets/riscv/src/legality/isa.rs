//! The types that a choice of extensions has registers and instructions for.

use rllc_mir::Feature;

use super::*;

/// The bits of a vector register for each unit of `vscale`.
pub const VECTOR_BLOCK_BITS: u32 = 64;

#[derive(Clone, Copy)]
pub struct Isa<'a> {
    subtarget: &'a Subtarget,
    /// The scalar that fills an integer register.
    pub xlen: Type,
    pub pointer: Type,
}

impl<'a> Isa<'a> {
    pub fn of(subtarget: &'a Subtarget) -> Self {
        let bits = if subtarget.has(feature::_64BIT) { 64 } else { 32 };
        Isa { subtarget, xlen: Type::scalar(bits), pointer: Type::pointer(0, bits) }
    }

    pub fn has(self, feature: Feature) -> bool {
        self.subtarget.has(feature)
    }

    pub fn is_64_bit(self) -> bool {
        self.xlen == S64
    }

    /// The scalar that fills two integer registers.
    pub fn pair(self) -> Type {
        Type::scalar(2 * self.xlen.bits())
    }

    /// The type of RV64's `W` instructions.
    pub fn is_word(self, ty: Type) -> bool {
        self.is_64_bit() && ty == S32
    }

    /// A format that the processor computes in.
    pub fn is_float(self, ty: Type) -> bool {
        match ty {
            S16 => self.has(feature::ZFH),
            S32 => self.has(feature::F),
            S64 => self.has(feature::D),
            _ => false,
        }
    }

    /// A format that has soft-float libcalls.
    pub fn has_float_library(self, ty: Type) -> bool {
        ty == S32 || ty == S64 || (ty == S128 && self.is_64_bit())
    }

    /// A shape that a group of vector registers holds, whatever the lanes mean.
    fn fits_vector_registers(self, ty: Type) -> bool {
        ty.is_scalable()
            && self.has(feature::ZVE32X)
            && ty.lanes().is_power_of_two()
            && ty.lanes() <= VECTOR_BLOCK_BITS
            && ty.bits() <= 8 * VECTOR_BLOCK_BITS
            && (self.has(feature::ZVE64X) || ty.lanes() > 1)
    }

    /// A scalable vector of integers or floats.
    pub fn is_data_vector(self, ty: Type) -> bool {
        let has_element = match ty.element() {
            S8 | S16 | S32 => true,
            S64 => self.has(feature::ZVE64X),
            _ => false,
        };
        has_element && self.fits_vector_registers(ty)
    }

    pub fn is_mask(self, ty: Type) -> bool {
        ty.element() == S1 && self.fits_vector_registers(ty)
    }

    pub fn is_pointer_vector(self, ty: Type) -> bool {
        ty.element() == self.pointer && self.is_data_vector(ty.as_integers())
    }

    pub fn is_data_or_mask(self, ty: Type) -> bool {
        self.is_data_vector(ty) || self.is_mask(ty)
    }
}
