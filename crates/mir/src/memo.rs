//! Small caches for the reader and the printer. Most opcodes, classes, types and constants recur
//! many times in a file, so each is parsed or spelled once and then only looked up.

use std::sync::{Mutex, PoisonError};

const SLOTS: usize = 4096;

pub(crate) trait Key: PartialEq {
    /// Differs for most keys, in any of its bits.
    fn digest(&self) -> u64;
}

/// A newer key pushes out an older one with the same hash.
pub(crate) struct Memo<K, V> {
    /// By hash, an index into `entries`, or one beyond them.
    slots: [u16; SLOTS],
    entries: Vec<(K, V)>,
}

impl<K, V> Default for Memo<K, V> {
    fn default() -> Self {
        Memo { slots: [u16::MAX; SLOTS], entries: Vec::new() }
    }
}

impl<K: Key, V> Memo<K, V> {
    #[inline(always)]
    fn slot(key: &K) -> usize {
        (key.digest().wrapping_mul(0x9e37_79b9_7f4a_7c15) >> (u64::BITS - SLOTS.ilog2())) as usize
    }

    #[inline(always)]
    pub fn recall(&self, key: &K) -> Option<&V> {
        let (known, value) = self.entries.get(usize::from(self.slots[Self::slot(key)]))?;
        (known == key).then_some(value)
    }

    pub fn remember(&mut self, key: K, value: V) {
        let slot = &mut self.slots[Self::slot(&key)];
        match self.entries.get_mut(usize::from(*slot)) {
            Some(entry) => *entry = (key, value),
            None => {
                *slot = self.entries.len() as u16;
                self.entries.push((key, value));
            }
        }
    }
}

/// Keeps memos from one function to the next: one for each thread that is at work.
#[derive(Default)]
pub(crate) struct Shelf<T>(Mutex<Vec<Box<T>>>);

impl<T: Default> Shelf<T> {
    pub fn lend<R>(&self, work: impl FnOnce(&mut T) -> R) -> R {
        let spares = || self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let mut item = spares().pop().unwrap_or_default();
        let result = work(&mut item);
        spares().push(item);
        result
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    impl Key for usize {
        fn digest(&self) -> u64 {
            *self as u64
        }
    }

    #[test]
    fn only_the_same_key_is_recalled() {
        let mut memo = Memo::default();
        for number in 0..4 * SLOTS {
            assert_eq!(memo.recall(&number), None);
            memo.remember(number, !number);
            assert_eq!(memo.recall(&number), Some(&!number));
        }
    }
}
