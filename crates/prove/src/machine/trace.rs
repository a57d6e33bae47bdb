//! What can be observed of a run.

use std::rc::Rc;

use rllc_mir::{AtomicOrdering, MemFlags, PhysReg};
use rustc_hash::FxHashSet;

use super::Machine;
use super::memory::{Address, Memory};
use crate::semantics::Lane;
use crate::term::Term;

/// A value that an event is given.
pub struct Observed {
    pub name: String,
    pub register: Option<PhysReg>,
    pub lanes: Vec<Lane>,
}

impl Observed {
    pub fn new(name: impl Into<String>, lanes: &[Lane]) -> Observed {
        Observed { name: name.into(), register: None, lanes: lanes.to_vec() }
    }
}

/// The memory that an event depends on.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Sight {
    Nothing,
    /// What outlives the function.
    Caller,
    /// All but the function's private objects.
    Callee,
    Everything,
}

/// A return, a call, a volatile access, any other instruction with an effect, or a loop's header.
pub struct Event {
    /// Equal for two events that do the same with the same operands.
    pub identity: Rc<str>,
    /// What a counterexample calls it.
    pub label: String,
    pub operands: Vec<Observed>,
    /// New code may ask for more than the old.
    pub orderings: [AtomicOrdering; 2],
    pub sight: Sight,
    /// Whether nothing is known of what it does.
    pub is_opaque: bool,
    pub when: Term,
    /// How many events come before it in a run that has it.
    pub position: Term,
    pub memory: Memory,
    /// When there has been undefined behaviour before it. It may never return, so what comes later
    /// is no excuse.
    pub undefined: Term,
    /// How many of the trace's accesses come before it.
    pub access_count: usize,
}

impl Event {
    /// The label as what a function does.
    pub fn action(&self) -> String {
        let is_verb = self.label.starts_with("returns") || self.label.starts_with("reaches");
        if is_verb { self.label.clone() } else { format!("runs {}", self.label) }
    }

    pub fn new(label: String, operands: Vec<Observed>, sight: Sight) -> Event {
        Event {
            identity: label.as_str().into(),
            label,
            operands,
            orderings: Default::default(),
            sight,
            is_opaque: false,
            when: Term::TRUE,
            position: Term::FALSE,
            memory: Memory::default(),
            undefined: Term::FALSE,
            access_count: 0,
        }
    }
}

/// Bytes that a run reads or writes.
pub struct Access {
    pub when: Term,
    pub era: Term,
    pub start: Address,
    pub size: Term,
    pub alignment: u64,
    pub flags: MemFlags,
    pub is_write: bool,
    pub is_atomic: bool,
    /// What its memory operand tells alias analysis, a text for each kind of metadata.
    pub alias_claims: Vec<Rc<str>>,
    /// The IR value that it says it goes through, and the address that this value then has.
    pub pointer_claim: Option<(Rc<str>, Term)>,
}

/// A result that fast-math flags allow later passes to change.
pub struct Licence {
    pub when: Term,
    pub flags: rllc_mir::InstFlags,
    pub bits: Term,
}

#[derive(Default)]
pub struct Trace {
    pub events: Vec<Event>,
    pub accesses: Vec<Access>,
    pub licences: Vec<Licence>,
    /// The labels, lifetime markers and unordered atomics. A proof needs them to stay as they are.
    pub fixtures: Vec<String>,
    /// The operations without semantics whose results were used.
    pub unknown_functions: FxHashSet<Rc<str>>,
    /// When each block was reached, by its rank.
    pub blocks: rustc_hash::FxHashMap<usize, Term>,
    /// Whether a run on constants was stopped before its end.
    pub is_cut_short: bool,
    /// A reason why a difference between the runs may not be a fault.
    pub caveat: Option<String>,
    /// A reason why their agreement is no proof.
    pub gap: Option<String>,
}

impl Machine<'_, '_> {
    /// Adds an event where the run is now, and returns its position.
    pub(super) fn record(&mut self, event: Event) -> Term {
        let position = self.state.position;
        self.trace.events.push(Event {
            when: self.world.evaluator.reached,
            position,
            memory: self.state.memory.clone(),
            undefined: self.world.evaluator.undefined,
            access_count: self.trace.accesses.len(),
            ..event
        });
        self.state.position = position + position.like(1);
        position
    }

    pub(super) fn start_era(&mut self) {
        self.state.era = self.state.era + self.state.era.like(1);
    }

    pub(super) fn add_fixture(&mut self, text: &str) {
        if !self.world.is_concrete() {
            let (blocks, events) = (self.trace.blocks.len(), self.trace.events.len());
            self.trace.fixtures.push(format!("{text} in block {blocks} after {events} events"));
        }
    }
}
