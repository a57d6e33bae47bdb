//! Low-level types: `s32`, `p0`, `<4 x s16>`, `<vscale x 2 x p1>`.

use std::fmt;

/// The type of a generic virtual register or a memory access, packed in 64 bits.
///
/// Sizes of scalable vectors are their minimum, for `vscale = 1`.
#[doc(alias = "LLT")]
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Default)]
pub struct Type(u64);

// The low 40 bits hold a scalar's width, or a pointer's width and address space.
const POINTER_WIDTH: u64 = 0xffff;
const ADDRESS_SPACE_SHIFT: u32 = 16;
const LANES_SHIFT: u32 = 40;
const LANES: u64 = 0xffff << LANES_SHIFT;
const SCALABLE: u64 = 1 << 56;
const POINTER: u64 = 1 << 57;
const SCALAR: u64 = 1 << 58;

impl Type {
    /// The type of a register that has none.
    pub const NONE: Type = Type(0);
    /// `s0`, the type of a convergence control token.
    pub const TOKEN: Type = Type::scalar(0);
    pub const S1: Type = Type::scalar(1);
    pub const S8: Type = Type::scalar(8);
    pub const S16: Type = Type::scalar(16);
    pub const S32: Type = Type::scalar(32);
    pub const S64: Type = Type::scalar(64);
    pub const S128: Type = Type::scalar(128);

    pub const fn scalar(bits: u32) -> Type {
        Type(SCALAR | bits as u64)
    }

    pub const fn pointer(address_space: u32, bits: u32) -> Type {
        let address_space = (address_space as u64 & 0xff_ffff) << ADDRESS_SPACE_SHIFT;
        Type(POINTER | address_space | (bits as u64 & POINTER_WIDTH))
    }

    /// A fixed vector. There are no one-lane fixed vectors: one lane gives `element`.
    pub const fn vector(lanes: u32, element: Type) -> Type {
        let lanes = if lanes == 1 { 0 } else { (lanes as u64) << LANES_SHIFT };
        Type(element.element().0 | (lanes & LANES))
    }

    pub const fn scalable(lanes: u32, element: Type) -> Type {
        Type(element.element().0 | SCALABLE | (((lanes as u64) << LANES_SHIFT) & LANES))
    }

    pub const fn is_valid(self) -> bool {
        self.0 != 0
    }

    /// False for pointers and vectors.
    pub const fn is_scalar(self) -> bool {
        self.0 & (SCALAR | LANES) == SCALAR
    }

    /// False for vectors of pointers.
    pub const fn is_pointer(self) -> bool {
        self.0 & (POINTER | LANES) == POINTER
    }

    /// A pointer, or a vector of them.
    pub const fn has_pointers(self) -> bool {
        self.0 & POINTER != 0
    }

    pub const fn is_vector(self) -> bool {
        self.0 & LANES != 0
    }

    pub const fn is_scalable(self) -> bool {
        self.0 & SCALABLE != 0
    }

    pub const fn is_fixed_vector(self) -> bool {
        self.is_vector() && !self.is_scalable()
    }

    /// 1 for a type that is not a vector.
    pub const fn lanes(self) -> u32 {
        match (self.0 & LANES) >> LANES_SHIFT {
            0 => 1,
            lanes => lanes as u32,
        }
    }

    /// The type itself, if it is not a vector.
    pub const fn element(self) -> Type {
        Type(self.0 & !(LANES | SCALABLE))
    }

    pub const fn element_bits(self) -> u32 {
        if self.has_pointers() { (self.0 & POINTER_WIDTH) as u32 } else { self.0 as u32 }
    }

    pub const fn bits(self) -> u32 {
        self.element_bits().saturating_mul(self.lanes())
    }

    /// Rounded up to whole bytes.
    pub const fn bytes(self) -> u32 {
        self.bits().div_ceil(8)
    }

    pub const fn address_space(self) -> u32 {
        if self.has_pointers() { (self.0 >> ADDRESS_SPACE_SHIFT) as u32 & 0xff_ffff } else { 0 }
    }

    /// The same shape, of other elements.
    pub const fn with_element(self, element: Type) -> Type {
        Type((self.0 & (LANES | SCALABLE)) | element.element().0)
    }

    /// The same shape, of scalars of this width.
    pub const fn with_element_bits(self, bits: u32) -> Type {
        self.with_element(Type::scalar(bits))
    }

    pub const fn with_lanes(self, lanes: u32) -> Type {
        if self.is_scalable() { Type::scalable(lanes, self) } else { Type::vector(lanes, self) }
    }

    /// The same shape and size, with scalars in place of pointers.
    pub const fn as_integers(self) -> Type {
        self.with_element_bits(self.element_bits())
    }

    /// The packed form, for static tables.
    pub const fn to_raw(self) -> u64 {
        self.0
    }

    pub const fn from_raw(raw: u64) -> Type {
        Type(raw)
    }
}

impl fmt::Display for Type {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.is_vector() {
            let scale = if self.is_scalable() { "vscale x " } else { "" };
            write!(out, "<{scale}{} x {}>", self.lanes(), self.element())
        } else if self.is_pointer() {
            write!(out, "p{}", self.address_space())
        } else if self.is_valid() {
            write!(out, "s{}", self.bits())
        } else {
            out.write_str("LLT_invalid")
        }
    }
}

impl fmt::Debug for Type {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, out)
    }
}
