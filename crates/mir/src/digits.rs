//! Fast reading and writing of short numbers, which nearly all in MIR are.

/// The numbers below this are in a table.
pub(crate) const LIMIT: u32 = 10_000;

/// Each number as a register in a list, such as `%12, `, and in the last byte its digits less one.
static SPELLINGS: &str = {
    const TABLE: &[[u8; 8]] = &{
        let (mut table, mut number) = ([[0; 8]; LIMIT as usize], 0);
        while number < LIMIT {
            let last = if number == 0 { 0 } else { number.ilog10() };
            let (mut text, mut rest) = (u16::from_le_bytes(*b", ") as u64, number);
            while rest >= 10 {
                (text, rest) = (text << 8 | (b'0' as u32 + rest % 10) as u64, rest / 10);
            }
            text = text << 8 | (b'0' as u32 + rest) as u64;
            table[number as usize] = (b'%' as u64 | text << 8 | (last as u64) << 56).to_le_bytes();
            number += 1;
        }
        table
    };
    match str::from_utf8(TABLE.as_flattened()) {
        Ok(text) => text,
        Err(_) => unreachable!(),
    }
};

/// For a number below [`LIMIT`]: a `%`, the digits and `, ` in memory order, and how many digits.
#[inline(always)]
pub(crate) fn spelling(number: u32) -> (u64, usize) {
    let entry = u64::from_le_bytes(SPELLINGS.as_bytes().as_chunks().0[number as usize]);
    // The mask changes nothing, but shows the compiler that the count is small.
    (entry, ((entry >> 56) as usize & 3) + 1)
}

/// The text of a number below [`LIMIT`].
pub(crate) fn text(number: u32) -> &'static str {
    &SPELLINGS[8 * number as usize + 1..][..spelling(number).1]
}

/// The number of at most nine digits that `text` starts with, and the text after it.
#[inline(always)]
pub(crate) fn short_number(text: &[u8]) -> Option<(u32, &[u8])> {
    let Some(start) = text.first_chunk::<6>() else { return long_number(text) };
    let mut number = 0;
    for (length, byte) in start.iter().enumerate() {
        match u32::from(*byte).wrapping_sub(b'0'.into()) {
            digit @ 0..=9 => number = number * 10 + digit,
            _ => return (length > 0).then(|| (number, &text[length..])),
        }
    }
    long_number(text)
}

#[inline(always)]
fn long_number(text: &[u8]) -> Option<(u32, &[u8])> {
    let (mut number, mut rest) = (0u32, text);
    while let [digit @ b'0'..=b'9', after @ ..] = rest {
        (number, rest) = (number.wrapping_mul(10).wrapping_add((digit - b'0').into()), after);
    }
    (1..=9).contains(&(text.len() - rest.len())).then_some((number, rest))
}

/// As [`short_number`], but only without leading zeros.
#[inline(always)]
pub(crate) fn plain_number(text: &[u8]) -> Option<(u32, &[u8])> {
    if let [b'0', b'0'..=b'9', ..] = text { None } else { short_number(text) }
}

/// Eight digits in lower case.
#[inline]
pub(crate) fn hexadecimal(digits: [u8; 8]) -> Option<u32> {
    const INVALID: u8 = 0x10;
    static VALUES: [u8; 256] = {
        let (mut table, mut value) = ([INVALID; 256], 0);
        while value < 16 {
            table[b"0123456789abcdef"[value] as usize] = value as u8;
            value += 1;
        }
        table
    };
    let values = digits.map(|digit| u32::from(VALUES[usize::from(digit)]));
    let is_valid = values.iter().fold(0, |all, value| all | value) < INVALID.into();
    is_valid.then(|| values.iter().fold(0, |number, value| number << 4 | value))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numbers_are_written_and_read_as_the_library_does() {
        for number in (0..LIMIT + 100).chain([999_999_999]) {
            assert!(number >= LIMIT || text(number) == number.to_string());
            for after in ["", ":gpr", "/ 1234", "é1234"] {
                let text = format!("{number}{after}");
                assert_eq!(plain_number(text.as_bytes()), Some((number, after.as_bytes())));
            }
        }
        for text in ["", "x1234", "007, ", "1000000000"] {
            assert_eq!(plain_number(text.as_bytes()), None);
        }
    }
}
