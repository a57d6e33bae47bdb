//! Appending text and numbers to a buffer, without the cost of `core::fmt`.

use std::io::Write;

use crate::{Int, Type, digits};

pub(super) trait Text {
    fn put(self, out: &mut Vec<u8>);
}

/// Appends each piece in turn.
macro_rules! put {
    ($out:expr, $($piece:expr),+ $(,)?) => {{
        $($crate::print::text::Text::put($piece, $out);)+
    }};
}
pub(super) use put;

impl Text for &str {
    #[inline(always)]
    fn put(self, out: &mut Vec<u8>) {
        match self.as_bytes() {
            &[byte] => out.push(byte),
            bytes => out.extend_from_slice(bytes),
        }
    }
}

/// Formatting machinery, for rare cases where speed does not matter.
impl Text for std::fmt::Arguments<'_> {
    fn put(self, out: &mut Vec<u8>) {
        // Writing to a vector cannot fail.
        _ = out.write_fmt(self);
    }
}

impl Text for bool {
    #[inline]
    fn put(self, out: &mut Vec<u8>) {
        put!(out, if self { Short::of(b"true") } else { Short::of(b"false") });
    }
}

/// Up to eight bytes in a `u64`, so that appending them needs no `memcpy` call.
#[derive(Clone, Copy)]
pub(super) struct Short {
    /// Those beyond the length mean nothing.
    bytes: u64,
    length: usize,
}

impl Short {
    #[inline(always)]
    pub fn of<const LENGTH: usize>(text: &[u8; LENGTH]) -> Short {
        let mut bytes = [0; 8];
        bytes[..LENGTH].copy_from_slice(text);
        Short { bytes: u64::from_le_bytes(bytes), length: LENGTH }
    }

    /// `%12`, for a number below [`digits::LIMIT`].
    #[inline(always)]
    pub fn register(number: u32) -> Short {
        let (bytes, digits) = digits::spelling(number);
        Short { bytes, length: "%".len() + digits }
    }

    #[inline(always)]
    pub fn register_and_comma(number: u32) -> Short {
        let Short { bytes, length } = Short::register(number);
        Short { bytes, length: length + ", ".len() }
    }

    #[inline(always)]
    pub fn number_and_comma(number: u32) -> Option<Short> {
        let Short { bytes, length } =
            (number < digits::LIMIT).then(|| Short::register_and_comma(number))?;
        Some(Short { bytes: bytes >> 8, length: length - "%".len() })
    }

    /// All eight digits, in lower case.
    #[inline(always)]
    pub fn hexadecimal(number: u32) -> Short {
        const EACH_BYTE: u64 = u64::MAX / 0xff;
        // Spreads the digits over the bytes.
        let halves = (u64::from(number) | u64::from(number) << 16) & 0x0000_ffff_0000_ffff;
        let pairs = (halves | halves << 8) & 0x00ff_00ff_00ff_00ff;
        let digits = (pairs | pairs << 4) & (0xf * EACH_BYTE);
        let letters = ((digits + 6 * EACH_BYTE) >> 4) & EACH_BYTE;
        let bytes = digits + u64::from(b'0') * EACH_BYTE + letters * u64::from(b'a' - b'9' - 1);
        Short { bytes: bytes.swap_bytes(), length: 8 }
    }
}

impl Text for Short {
    #[inline(always)]
    fn put(self, out: &mut Vec<u8>) {
        put_start(&self.bytes.to_le_bytes(), self.length, out);
    }
}

/// Appends the first `length` of the bytes. A copy of a fixed size needs no call.
#[inline(always)]
pub(super) fn put_start<const SIZE: usize>(bytes: &[u8; SIZE], length: usize, out: &mut Vec<u8>) {
    out.extend_from_slice(bytes);
    out.truncate(out.len() - SIZE + length);
}

impl Text for u64 {
    #[inline(always)]
    fn put(self, out: &mut Vec<u8>) {
        if self >= digits::LIMIT.into() {
            return put_long(self, out);
        }
        let (bytes, length) = digits::spelling(self as u32);
        Short { bytes: bytes >> 8, length }.put(out);
    }
}

#[inline(never)]
fn put_long(number: u64, out: &mut Vec<u8>) {
    (number / 10).put(out);
    out.push(b'0' + (number % 10) as u8);
}

impl Text for i64 {
    #[inline]
    fn put(self, out: &mut Vec<u8>) {
        if self < 0 {
            out.push(b'-');
        }
        self.unsigned_abs().put(out);
    }
}

macro_rules! widened {
    ($($narrow:ty => $wide:ty),*) => {$(
        impl Text for $narrow {
            #[inline]
            fn put(self, out: &mut Vec<u8>) {
                (self as $wide).put(out);
            }
        }
    )*};
}
widened!(u16 => u64, u32 => u64, usize => u64, i32 => i64);

/// Signed.
impl Text for &Int {
    fn put(self, out: &mut Vec<u8>) {
        put!(out, format_args!("{self}"));
    }
}

impl Text for Type {
    #[inline(always)]
    fn put(self, out: &mut Vec<u8>) {
        if self.is_scalar() {
            put!(out, "s", self.bits());
        } else if self.is_pointer() {
            put!(out, "p", self.address_space());
        } else {
            put!(out, format_args!("{self}"));
        }
    }
}

/// ` + 8`, ` - 8` or nothing.
pub(super) struct Displacement(pub i64);

impl Text for Displacement {
    #[inline]
    fn put(self, out: &mut Vec<u8>) {
        if self.0 != 0 {
            put!(out, if self.0 < 0 { " - " } else { " + " }, self.0.unsigned_abs());
        }
    }
}

/// Gives its opening text the first time, and a comma from then on.
pub(super) struct Separator(pub &'static str);

impl Separator {
    pub fn was_used(&self) -> bool {
        self.0 == ", "
    }
}

impl Text for &mut Separator {
    #[inline]
    fn put(self, out: &mut Vec<u8>) {
        put!(out, std::mem::replace(&mut self.0, ", "));
    }
}
