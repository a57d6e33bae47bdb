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

/// For what is rare.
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

impl Text for u64 {
    #[inline(always)]
    fn put(self, out: &mut Vec<u8>) {
        if self >= 1000 {
            return put_large(self, out);
        }
        let entry = SMALL_NUMBERS[self as usize];
        // A copy of fixed length needs no call.
        let end = out.len() + (entry >> 24) as usize;
        out.extend_from_slice(&entry.to_le_bytes());
        out.truncate(end);
    }
}

fn put_large(number: u64, out: &mut Vec<u8>) {
    put!(out, number / 1000);
    out.extend([100, 10, 1].map(|place| b'0' + (number % 1000 / place % 10) as u8));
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
