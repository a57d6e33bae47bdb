//! The parts of operands that do not fit in one: names, wide constants and lists.

use std::hash::BuildHasher;
use std::ops::Range;

use hashbrown::HashTable;
use hashbrown::hash_table::Entry;
use indexmap::IndexSet;
use rustc_hash::FxBuildHasher;

use super::Function;
use crate::{Float, Int, Operand, Symbol, digits};

#[derive(Clone, Default)]
pub(super) struct Pools {
    strings: Strings,
    wide_ints: IndexSet<Int, FxBuildHasher>,
    floats: IndexSet<Float, FxBuildHasher>,
    lists: IndexSet<Box<[i32]>, FxBuildHasher>,
}

/// All in one buffer: most memory operands and blocks have a name of their own.
#[derive(Clone, Default)]
struct Strings {
    joined: String,
    /// By symbol, from the first that is no number.
    ranges: Vec<Range<usize>>,
    table: HashTable<Symbol>,
}

#[inline]
fn place(symbol: Symbol) -> usize {
    (symbol.as_u32() - digits::LIMIT) as usize
}

impl Pools {
    pub fn reserve_strings(&mut self, count: usize) {
        if self.strings.ranges.is_empty() {
            const BYTES_PER_NAME: usize = 12;
            self.strings.joined.reserve(count * BYTES_PER_NAME);
            self.strings.ranges.reserve(count);
            self.strings.table = HashTable::with_capacity(count);
        }
    }
}

impl Function {
    pub fn intern(&mut self, text: &str) -> Symbol {
        if let Some((number, [])) = digits::plain_number(text.as_bytes())
            && let Some(symbol) = Symbol::of_number(number)
        {
            return symbol;
        }
        let Strings { joined, ranges, table } = &mut self.pools.strings;
        let hash = |text: &str| FxBuildHasher.hash_one(text);
        let known = |symbol: &Symbol| &joined[ranges[place(*symbol)].clone()];
        match table.entry(hash(text), |each| known(each) == text, |each| hash(known(each))) {
            Entry::Occupied(entry) => *entry.get(),
            Entry::Vacant(entry) => {
                let symbol = Symbol::from_u32(digits::LIMIT + ranges.len() as u32);
                entry.insert(symbol);
                ranges.push(joined.len()..joined.len() + text.len());
                joined.push_str(text);
                symbol
            }
        }
    }

    #[inline]
    pub fn text(&self, symbol: Symbol) -> &str {
        let strings = &self.pools.strings;
        match symbol.as_number() {
            Some(number) => digits::text(number),
            None => &strings.joined[strings.ranges[place(symbol)].clone()],
        }
    }

    /// The operand of a `G_CONSTANT` of this value.
    #[inline]
    pub fn int_operand(&mut self, value: &Int) -> Operand {
        match value.to_i64() {
            Some(small) if value.width() <= 64 => {
                Operand::Int { width: value.width(), value: small }
            }
            _ => Operand::WideInt(self.pools.wide_ints.insert_full(value.clone()).0 as u32),
        }
    }

    /// The value of a typed integer operand.
    #[inline]
    pub fn int(&self, operand: Operand) -> Option<Int> {
        match operand {
            Operand::Int { width, value } => Some(Int::new(width, value)),
            Operand::WideInt(index) => Some(self.pools.wide_ints[index as usize].clone()),
            _ => None,
        }
    }

    pub fn float_operand(&mut self, value: Float) -> Operand {
        Operand::Float(self.pools.floats.insert_full(value).0 as u32)
    }

    pub fn float(&self, operand: Operand) -> Option<Float> {
        match operand {
            Operand::Float(index) => Some(self.pools.floats[index as usize]),
            _ => None,
        }
    }

    /// The id of a list, for a shuffle mask or a set of registers.
    pub fn intern_list(&mut self, items: &[i32]) -> u32 {
        self.pools.lists.insert_full(items.into()).0 as u32
    }

    pub fn list(&self, id: u32) -> &[i32] {
        &self.pools.lists[id as usize]
    }

    pub fn shuffle_mask_operand(&mut self, lanes: &[i32]) -> Operand {
        Operand::ShuffleMask(self.intern_list(lanes))
    }

    pub fn shuffle_mask(&self, operand: Operand) -> Option<&[i32]> {
        match operand {
            Operand::ShuffleMask(id) => Some(self.list(id)),
            _ => None,
        }
    }
}
