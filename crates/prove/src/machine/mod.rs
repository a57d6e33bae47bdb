//! Runs a function, on constants or on unknowns, and records what can be observed of it.
//!
//! Blocks run in reverse post-order, each under the condition that it is reached, so one run covers
//! all paths of a function without loops. [`Mode`] says what becomes of a loop.

mod access;
mod atomics;
mod carriers;
mod control;
mod copies;
mod draws;
mod history;
mod identity;
mod layout;
mod libcalls;
mod loops;
mod memory;
mod opaque;
mod plan;
mod pointers;
mod registers;
mod selected;
mod step;
mod subregisters;
mod sweep;
mod trace;

use rllc_mir::{Function, Int, Module, PhysReg, VReg};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::semantics::{Evaluator, Value};
use crate::term::{Term, Unknown};
pub use atomics::is_at_least;
pub use draws::Draws;
pub use layout::{ADDRESS_OF, Object, Storage};
use memory::Memory;
pub use memory::{Address, CHANGED, INITIAL, Wish};
pub use plan::Plan;
pub use pointers::Origin;
use registers::Registers;
pub use sweep::Sweep;
pub use trace::{Access, Event, Observed, Sight, Trace};

/// A function, with the module that holds its metadata.
#[derive(Clone, Copy)]
pub struct Code<'a> {
    pub function: &'a Function,
    pub module: &'a Module,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Side {
    Before,
    After,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Mode {
    /// On constants. Loops are followed, up to a limit.
    Concrete,
    /// On unknowns. A loop is entered in any state, and left at its back edges.
    Inductive,
    /// On unknowns, along the paths that take no back edge.
    FirstTrip,
}

/// Why a run did not end.
#[derive(Clone, PartialEq, Eq, Debug, thiserror::Error)]
pub enum Stop {
    #[error("{0}")]
    Loop(&'static str),
    #[error("it is too large")]
    TooLarge,
    #[error("{0} is not modelled with these operands")]
    Unsupported(&'static str),
}

/// What the runs of both sides share. It lives in one [scope](crate::term::scope) of terms.
pub struct World<'a> {
    pub plan: &'a Plan<'a>,
    pub evaluator: Evaluator,
    pub mode: Mode,
    /// When the objects lie where they can.
    pub is_possible: Term,
    /// Present when the old code runs second, and follows the new.
    pub sweep: Option<Sweep>,
    draws: Option<Draws>,
    /// Each object's pointer, and its address in the default address space.
    objects: Vec<(Term, Term)>,
    /// The bytes that an event was found to leave alone.
    unchanged: FxHashSet<Unknown>,
}

impl<'a> World<'a> {
    pub fn new(plan: &'a Plan, evaluator: Evaluator, mode: Mode, draws: Option<Draws>) -> Self {
        let mut world = World {
            plan,
            evaluator,
            mode,
            is_possible: Term::TRUE,
            sweep: None,
            draws,
            objects: Vec::new(),
            unchanged: FxHashSet::default(),
        };
        world.is_possible = world.place_objects();
        world
    }

    pub fn is_concrete(&self) -> bool {
        self.mode == Mode::Concrete
    }

    /// A run on constants has the addresses themselves, and trusts no reasoning about origins.
    pub fn traced(&self, origin: Origin) -> Origin {
        if self.is_concrete() { Origin::Irrelevant } else { origin }
    }

    /// An input, which takes the value `wish` if a run on constants has none for it yet.
    fn input(&mut self, name: &str, arguments: &[Term], width: u32, wish: Option<Int>) -> Term {
        let values = arguments.iter().map(|argument| argument.value()).collect();
        if let (Some(inputs), Some(arguments), Some(wish)) =
            (&mut self.evaluator.inputs, values, wish)
        {
            inputs.unknowns.entry(Unknown { name: name.into(), arguments, width }).or_insert(wish);
        }
        self.evaluator.input(name, arguments, width)
    }

    pub fn run(&mut self, side: Side) -> Result<Trace, Stop> {
        let Code { function, module } = self.plan.side(side).code;
        let mut machine = Machine {
            function,
            module,
            side,
            world: self,
            values: FxHashMap::default(),
            register_widths: FxHashMap::default(),
            state: State {
                memory: Memory::default(),
                registers: Registers::default(),
                position: Term::zero(32),
                era: Term::zero(32),
            },
            trace: Trace::default(),
        };
        machine.run_blocks()?;
        Ok(machine.trace)
    }
}

/// What goes along an edge from one block to the next.
#[derive(Clone)]
struct State {
    memory: Memory,
    registers: Registers,
    /// How many events there have been.
    position: Term,
    /// How many times memory may have been allocated, freed, or handed to another thread.
    era: Term,
}

struct Register {
    value: Value,
    was_read: bool,
}

struct Machine<'a, 'w> {
    function: &'w Function,
    module: &'w Module,
    side: Side,
    world: &'a mut World<'w>,
    values: FxHashMap<VReg, Register>,
    /// How many bits each physical register was last given.
    register_widths: FxHashMap<PhysReg, u32>,
    state: State,
    trace: Trace,
}
