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
    #[inline]
    fn put(self, out: &mut Vec<u8>) {
        out.extend_from_slice(self.as_bytes());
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

impl Text for u64 {
    #[inline]
    fn put(self, out: &mut Vec<u8>) {
        if self >= 100_000_000 {
            return put!(out, format_args!("{self}"));
        }
        // A copy of fixed length needs no call.
        let (mut rest, mut digits, mut length) = (self as u32, 0u64, 0);
        while rest > 0 || length == 0 {
            digits = digits << 8 | u64::from(b'0' + (rest % 10) as u8);
            (rest, length) = (rest / 10, length + 1);
        }
        let end = out.len() + length;
        out.extend_from_slice(&digits.to_le_bytes());
        out.truncate(end);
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
        put!(out, format_args!("{}", self.to_signed()));
    }
}

impl Text for Type {
    #[inline]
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
