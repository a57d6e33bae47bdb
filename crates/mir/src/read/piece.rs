//! Short texts as keys of a memo, which are found and compared by whole words instead of bytes.

use crate::memo::Key;

/// The start of a text, padded with zeros.
#[derive(Clone, Copy)]
pub(super) struct Piece<const WORDS: usize> {
    words: [u64; WORDS],
    digest: u64,
}

const EACH_BYTE: u64 = u64::MAX / 0xff;

/// Marks the first byte that is below `bound`, and perhaps some after it.
#[inline(always)]
pub(super) fn below(word: u64, bound: u8) -> u64 {
    word.wrapping_sub(EACH_BYTE * u64::from(bound)) & !word & EACH_BYTE << 7
}

impl<const WORDS: usize> Piece<WORDS> {
    const EMPTY: Self = Piece { words: [0; WORDS], digest: 0 };

    #[inline(always)]
    fn set(&mut self, index: usize, word: u64) {
        self.words[index] = word;
        self.digest = self.digest.rotate_left(19) ^ word;
    }

    /// The text up to `delimiter` or the end of the line, and the rest. `None` if it does not fit.
    #[inline(always)]
    pub fn until(delimiter: u8, text: &[u8]) -> Option<(Self, &[u8])> {
        let delimiters = EACH_BYTE * u64::from(delimiter);
        let mut piece = Self::EMPTY;
        for (index, chunk) in text.get(..8 * WORDS)?.as_chunks().0.iter().enumerate() {
            let word = u64::from_le_bytes(*chunk);
            let ends = below(word, b' ') | below(word ^ delimiters, 1);
            if ends != 0 {
                let bytes = ends.trailing_zeros() as usize / 8;
                piece.set(index, word & ((1 << (8 * bytes)) - 1));
                return Some((piece, &text[8 * index + bytes..]));
            }
            piece.set(index, word);
        }
        None
    }

    /// The text up to and including the first `%`, `@` or end of a line, or as much as fits.
    #[inline(always)]
    pub fn through_sigil(text: &[u8]) -> Option<Self> {
        // This swaps `%` with the space, and keeps the control characters below both.
        const SWAP: u64 = EACH_BYTE * (b'%' ^ b' ') as u64;
        let mut piece = Self::EMPTY;
        for (index, chunk) in text.get(..8 * WORDS)?.as_chunks().0.iter().enumerate() {
            let word = u64::from_le_bytes(*chunk);
            let ends = below(word ^ SWAP, b'!') | below(word ^ (EACH_BYTE * u64::from(b'@')), 1);
            if ends != 0 {
                piece.set(index, word & (ends ^ (ends - 1)));
                break;
            }
            piece.set(index, word);
        }
        Some(piece)
    }

    pub fn len(&self) -> usize {
        self.words.iter().map(|word| 8 - word.leading_zeros() as usize / 8).sum()
    }
}

impl<const WORDS: usize> PartialEq for Piece<WORDS> {
    #[inline(always)]
    fn eq(&self, other: &Self) -> bool {
        self.words.iter().zip(&other.words).fold(0, |bits, (a, b)| bits | (a ^ b)) == 0
    }
}

impl<const WORDS: usize> Key for Piece<WORDS> {
    #[inline(always)]
    fn digest(&self) -> u64 {
        self.digest
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_piece_ends_at_its_first_delimiter() {
        let length = |text: &str| {
            let text = format!("{text:x<32}");
            Piece::<2>::until(b',', text.as_bytes()).map(|(_, rest)| text.len() - rest.len())
        };
        let lengths = ["i32 7\n", "gpr64all,", "é-\n", "ADJCALLSTACKDOWN,", ", x"].map(length);
        assert_eq!(lengths, [Some(5), Some(8), Some(3), None, Some(0)]);
    }
}
