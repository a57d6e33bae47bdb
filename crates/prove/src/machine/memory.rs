//! The contents of memory: plain bits, never poison or undef.

use std::collections::BTreeMap;

use indexmap::IndexSet;
use rllc_mir::Int;

use super::World;
use super::history::{Byte, History, Reader};
use super::pointers::Origin;
use crate::term::{Term, Unknown};

pub const INITIAL: &str = "memory";
pub const CHANGED: &str = "memory after event";
/// How many bytes at each end of a long range are compared in a run on constants.
const SAMPLED_BYTES: u64 = 64;

/// An address, with its constant part set aside: most questions of overlap need only that.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Address {
    pub base: Term,
    pub offset: i64,
    pub origin: Origin,
}

impl Address {
    pub fn new(address: Term, origin: Origin) -> Address {
        let (base, offset) = address.split_offset();
        Address { base, offset, origin }
    }

    pub fn plus(self, bytes: i64) -> Address {
        let unused = 64 - self.base.width().min(64);
        Address { offset: self.offset.wrapping_add(bytes) << unused >> unused, ..self }
    }

    pub fn term(self) -> Term {
        self.base + self.base.like(self.offset)
    }

    /// How far it lies above `start`.
    pub fn above(self, start: Address) -> Term {
        self.base - start.base + self.base.like(self.offset.wrapping_sub(start.offset))
    }
}

pub enum Contents {
    Repeated(Byte),
    Copied {
        memory: Memory,
        source: Address,
    },
    /// Those of a stack object outside its lifetime, after this marker.
    Dead {
        marker: Term,
        position: Term,
    },
}

pub enum Write {
    /// Stores near one address. They are kept together, so that their sizes and order do not show.
    Bytes {
        base: Term,
        origin: Origin,
        bytes: BTreeMap<i64, Byte>,
    },
    Range {
        start: Address,
        size: Term,
        contents: Contents,
    },
    /// The event at this position may have changed all but the function's private objects.
    Shared {
        position: Term,
    },
    /// Earlier trips of this loop may have changed anything.
    Everything {
        header: Term,
    },
}

pub type Memory = History<Write>;

impl Memory {
    pub fn store(&mut self, start: Address, stored: &[Byte]) {
        let stored = (0..).zip(stored).map(|(at, &byte)| (start.plus(at).offset, byte));
        match self.last_mut() {
            Some(Write::Bytes { base, origin, bytes })
                if (*base, *origin) == (start.base, start.origin) =>
            {
                bytes.extend(stored);
            }
            _ => {
                let Address { base, origin, .. } = start;
                self.push(Write::Bytes { base, origin, bytes: stored.collect() });
            }
        }
    }

    /// Adds the addresses that were stored to since memory was last seen by others. Returns whether
    /// that is all of them.
    pub fn list_written(&self, addresses: &mut IndexSet<Address>) -> bool {
        let mut is_complete = true;
        self.walk(|write| {
            match *write {
                Write::Bytes { base, origin, ref bytes } => {
                    addresses.extend(bytes.keys().map(|&offset| Address { base, offset, origin }));
                }
                // Both sides have the same markers, or there is no proof.
                Write::Range { contents: Contents::Dead { .. }, .. } => {}
                Write::Range { start, size, .. } => {
                    is_complete = false;
                    let size = size.value().and_then(|size| size.to_u64()).unwrap_or(0);
                    let ends = (0..size.min(SAMPLED_BYTES)).flat_map(|at| [at, size - 1 - at]);
                    addresses.extend(ends.map(|at| start.plus(at as i64)));
                }
                Write::Shared { .. } | Write::Everything { .. } => return false,
            }
            true
        });
        is_complete
    }
}

/// What a search for inputs would like a byte to hold, if nothing has settled that yet.
#[derive(Clone, Default)]
pub struct Wish {
    pub value: Option<Int>,
    /// Whether the last call should have put it there.
    pub is_recent: bool,
}

struct Load<'a, 'w> {
    world: &'a mut World<'w>,
    address: Address,
    wish: Wish,
}

impl World<'_> {
    pub fn read_memory(&mut self, memory: &Memory, address: Address, wish: Wish) -> Byte {
        match self.constant_at(address, &wish) {
            Some(bits) => Byte::of(bits, 0),
            None => memory.read(&mut Load { world: self, address, wish }),
        }
    }
}

impl Load<'_, '_> {
    fn may_alias(&self, base: Term, origin: Origin) -> bool {
        base == self.address.base || self.world.plan.layout.may_alias(origin, self.address.origin)
    }

    /// In a run on constants, an event changes only the bytes that the inputs name.
    fn changed_by(&mut self, position: Term) -> Option<Term> {
        let arguments = [position, self.address.term()];
        let values = arguments.iter().map(|argument| argument.value()).collect();
        if let (Some(inputs), Some(arguments)) = (&mut self.world.evaluator.inputs, values) {
            let unknown = Unknown { name: CHANGED.into(), arguments, width: 8 };
            let wanted = self.wish.value.clone().filter(|_| self.wish.is_recent);
            match wanted.filter(|_| !self.world.unchanged.contains(&unknown)) {
                Some(value) => _ = inputs.unknowns.entry(unknown).or_insert(value),
                None if inputs.unknowns.contains_key(&unknown) => {}
                None => {
                    self.world.unchanged.insert(unknown);
                    return None;
                }
            }
        }
        Some(self.world.evaluator.input(CHANGED, &arguments, 8))
    }
}

impl Reader<Write> for Load<'_, '_> {
    fn effects(&mut self, write: &Write, effects: &mut Vec<(Term, Byte)>) {
        let address = self.address;
        match *write {
            Write::Bytes { base, ref bytes, .. } if base == address.base => {
                effects.extend(bytes.get(&address.offset).map(|&byte| (Term::TRUE, byte)));
            }
            Write::Bytes { base, origin, ref bytes } if self.may_alias(base, origin) => {
                let gap = address.base - base;
                let hits = |at: i64| gap.equals(gap.like(at.wrapping_sub(address.offset)));
                effects.extend(bytes.iter().map(|(&at, &byte)| (hits(at), byte)));
            }
            Write::Range { start, size, ref contents }
                if self.may_alias(start.base, start.origin) =>
            {
                let index = address.above(start);
                let hits = index.ult(size);
                let byte = match *contents {
                    _ if hits == Term::FALSE => return,
                    Contents::Repeated(byte) => byte,
                    Contents::Copied { ref memory, source } => {
                        let source = Address::new(source.term() + index, source.origin);
                        self.world.read_memory(memory, source, self.wish.clone())
                    }
                    Contents::Dead { marker, position } => {
                        Byte::of(Term::apply("dead object", &[marker, position, index], 8), 0)
                    }
                };
                effects.push((hits, byte));
            }
            Write::Bytes { .. } | Write::Range { .. } => {}
            Write::Shared { position } => {
                let hits = !self.world.is_private(address);
                let changed = (hits != Term::FALSE).then(|| self.changed_by(position)).flatten();
                effects.extend(changed.map(|bits| (hits, Byte::of(bits, 0))));
            }
            Write::Everything { header } => {
                let bits = Term::apply("memory in loop", &[header, address.term()], 8);
                effects.push((Term::TRUE, Byte::of(bits, 0)));
            }
        }
    }

    fn initial(&mut self) -> Byte {
        let wish = self.wish.value.clone();
        Byte::of(self.world.input(INITIAL, &[self.address.term()], 8, wish), 0)
    }
}
