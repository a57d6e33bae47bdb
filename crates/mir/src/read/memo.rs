//! A small cache from text to its parsed value. Most opcodes, classes and constants recur many
//! times in a function, and a lookup here compares whole words instead of bytes.

const ENTRIES: usize = 256;

/// The bytes before the first delimiter, padded with zeros.
#[derive(Clone, Copy)]
pub(super) struct Piece<const WORDS: usize> {
    words: [u64; WORDS],
    pub length: usize,
}

impl<const WORDS: usize> Piece<WORDS> {
    /// A piece ends at a comma, or at a byte below `least`. `None` if it is empty or does not fit.
    #[inline(always)]
    pub fn of(text: &[u8], least: u8) -> Option<Self> {
        const EACH_BYTE: u64 = u64::MAX / 0xff;
        // Marks the first byte that is below `bound`, and perhaps some after it.
        let below = |word: u64, bound: u8| {
            word.wrapping_sub(EACH_BYTE * u64::from(bound)) & !word & EACH_BYTE << 7
        };
        let mut words = [0; WORDS];
        for (index, chunk) in text.as_chunks().0.first_chunk::<WORDS>()?.iter().enumerate() {
            let word = u64::from_le_bytes(*chunk);
            let ends = below(word, least) | below(word ^ (EACH_BYTE * u64::from(b',')), 1);
            if ends != 0 {
                let bytes = ends.trailing_zeros() as usize / 8;
                words[index] = word & ((1 << (8 * bytes)) - 1);
                return (words[0] != 0).then_some(Piece { words, length: 8 * index + bytes });
            }
            words[index] = word;
        }
        None
    }

    #[inline(always)]
    fn slot(&self) -> usize {
        let mix = |hash: u64, word: &u64| (hash ^ word).wrapping_mul(0x9e37_79b9_7f4a_7c15);
        (self.words.iter().fold(0, mix) >> (u64::BITS - ENTRIES.ilog2())) as usize
    }
}

/// A newer piece pushes out an older one with the same hash.
pub(super) struct Memo<T, const WORDS: usize> {
    /// By hash, an index into `entries`, or one beyond them.
    slots: [u16; ENTRIES],
    entries: Vec<([u64; WORDS], T)>,
}

impl<T, const WORDS: usize> Default for Memo<T, WORDS> {
    fn default() -> Self {
        Memo { slots: [u16::MAX; ENTRIES], entries: Vec::with_capacity(ENTRIES / 8) }
    }
}

impl<T: Copy, const WORDS: usize> Memo<T, WORDS> {
    #[inline(always)]
    pub fn recall(&self, piece: &Piece<WORDS>) -> Option<T> {
        let (words, value) = self.entries.get(usize::from(self.slots[piece.slot()]))?;
        let difference = words.iter().zip(&piece.words).fold(0, |bits, (a, b)| bits | a ^ b);
        (difference == 0).then_some(*value)
    }

    pub fn remember(&mut self, piece: &Piece<WORDS>, value: T) {
        let slot = &mut self.slots[piece.slot()];
        match self.entries.get_mut(usize::from(*slot)) {
            Some(entry) => *entry = (piece.words, value),
            None => {
                *slot = self.entries.len() as u16;
                self.entries.push((piece.words, value));
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn piece(text: &str) -> Option<Piece<2>> {
        Piece::of(format!("{text:<32}").as_bytes(), b'!')
    }

    #[test]
    fn a_piece_ends_at_its_first_delimiter() {
        let lengths = ["G_ADD %0", "gpr64all,", "é-\n", "ADJCALLSTACKDOWN", ", x"]
            .map(|text| piece(text).map(|piece| piece.length));
        assert_eq!(lengths, [Some(5), Some(8), Some(3), None, None]);
    }

    #[test]
    fn only_the_same_text_is_recalled() {
        let mut memo = Memo::default();
        for number in 0..2000 {
            let piece = piece(&format!("name_of_{number}")).unwrap();
            assert_eq!(memo.recall(&piece), None);
            memo.remember(&piece, number);
            assert_eq!(memo.recall(&piece), Some(number));
        }
    }
}
