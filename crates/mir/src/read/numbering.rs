//! A map from the numbers in a file, which are nearly always small, to what they stand for.

use rustc_hash::FxHashMap;

/// How far beyond twice its length the table grows for one number.
const DENSE_REACH: usize = 4096;

pub(super) struct Numbering<T> {
    dense: Vec<Option<T>>,
    sparse: FxHashMap<u32, T>,
    count: usize,
}

impl<T> Default for Numbering<T> {
    fn default() -> Self {
        Self { dense: Vec::new(), sparse: FxHashMap::default(), count: 0 }
    }
}

impl<T: Copy> Numbering<T> {
    #[inline]
    pub fn get(&self, number: u32) -> Option<T> {
        match self.dense.get(number as usize) {
            Some(&Some(value)) => Some(value),
            _ => self.sparse.get(&number).copied(),
        }
    }

    /// False if the number was taken.
    #[inline(always)]
    pub fn insert(&mut self, number: u32, value: T) -> bool {
        match self.dense.get_mut(number as usize) {
            Some(entry @ None) if self.sparse.is_empty() => {
                *entry = Some(value);
                self.count += 1;
                true
            }
            _ => self.insert_beyond(number, value),
        }
    }

    #[inline(never)]
    fn insert_beyond(&mut self, number: u32, value: T) -> bool {
        if self.get(number).is_some() {
            return false;
        }
        let index = number as usize;
        self.count += 1;
        if index > 2 * self.count + DENSE_REACH {
            self.sparse.insert(number, value);
        } else {
            if index >= self.dense.len() {
                self.dense.resize(2 * index + 64, None);
            }
            self.dense[index] = Some(value);
        }
        true
    }
}
