//! Appending text and numbers to a buffer, without the cost of `core::fmt`.

use std::io::Write;

use crate::{Int, Type};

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
    fn put(self, out: &mut Vec<u8>) {
        put!(out, if self { "true" } else { "false" });
    }
}

/// The digits of each small number in memory order, with their count in the top byte.
static SMALL_NUMBERS: [u32; 1000] = {
    let mut table = [0; 1000];
    let mut number = 0;
    while number < 1000 {
        let digits = u32::from_le_bytes([
            b'0' + (number / 100) as u8,
            b'0' + (number / 10 % 10) as u8,
            b'0' + (number % 10) as u8,
            0,
        ]);
        let length = 1 + (number >= 10) as u32 + (number >= 100) as u32;
        table[number] = digits >> (8 * (3 - length)) | length << 24;
        number += 1;
    }
    table
};

/// Up to eight bytes, assembled in a `u64` so that appending them needs no `memcpy` call.
#[derive(Clone, Copy)]
pub(super) struct Short {
    bytes: u64,
    length: u32,
}

impl Short {
    #[inline(always)]
    pub fn byte(byte: u8) -> Short {
        Short { bytes: byte.into(), length: 1 }
    }

    #[inline(always)]
    pub fn of<const LENGTH: usize>(text: &[u8; LENGTH]) -> Short {
        let mut bytes = [0; 8];
        bytes[..LENGTH].copy_from_slice(text);
        Short { bytes: u64::from_le_bytes(bytes), length: LENGTH as u32 }
    }

    /// `None` from seven digits on.
    #[inline(always)]
    pub fn number(number: u64) -> Option<Short> {
        let small = |number: u64| {
            let entry = *SMALL_NUMBERS.get(number as usize)?;
            Some(Short { bytes: (entry & 0xff_ffff).into(), length: entry >> 24 })
        };
        small(number).or_else(|| {
            let digit = |place: u64| Short::byte(b'0' + (number / place % 10) as u8);
            Some(small(number / 1000)?.then(digit(100)).then(digit(10)).then(digit(1)))
        })
    }

    #[inline(always)]
    pub fn then(self, next: Short) -> Short {
        let bytes = self.bytes | next.bytes << (8 * self.length);
        Short { bytes, length: self.length + next.length }
    }
}

impl Text for Short {
    #[inline(always)]
    fn put(self, out: &mut Vec<u8>) {
        let end = out.len() + self.length as usize;
        out.extend_from_slice(&self.bytes.to_le_bytes());
        out.truncate(end);
    }
}

impl Text for u64 {
    #[inline(always)]
    fn put(self, out: &mut Vec<u8>) {
        match Short::number(self) {
            Some(digits) => digits.put(out),
            None => format_args!("{self}").put(out),
        }
    }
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
