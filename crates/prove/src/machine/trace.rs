//! What can be observed of a run, and when the observations of two runs agree.

use indexmap::IndexSet;

use super::access::{Access, is_in_frame};
use super::storage::{Byte, Memory};
use crate::semantics::{Evaluator, Lane};
use crate::term::{Model, Term};

/// A return, a call, a volatile access, or any other instruction with an effect.
pub struct Event {
    pub name: String,
    pub operands: Vec<(String, Vec<Lane>)>,
    pub when: Term,
    /// How many events come before it in a run that has it.
    pub position: Term,
    pub memory_version: usize,
    pub sees_memory: bool,
    pub is_exit: bool,
    /// Whether nothing is known of what it does.
    pub is_opaque: bool,
}

impl Event {
    pub fn new(name: String, operands: Vec<(String, Vec<Lane>)>) -> Event {
        Event {
            name,
            operands,
            when: Term::TRUE,
            position: Term::FALSE,
            memory_version: 0,
            sees_memory: false,
            is_exit: false,
            is_opaque: false,
        }
    }
}

#[derive(Default)]
pub struct Trace {
    pub events: Vec<Event>,
    pub memory: Memory,
    pub accesses: Vec<Access>,
    pub has_call: bool,
    /// The address after the last stack object.
    pub frame_end: i64,
    /// A reason why a difference between the runs may not be a fault.
    pub caveat: Option<String>,
}

/// The comparison of a run before a rewrite with the run after it.
pub struct Observation<'a> {
    before: &'a Trace,
    after: &'a Trace,
    /// Where either run stores.
    addresses: IndexSet<Term>,
}

impl<'a> Observation<'a> {
    pub fn new(before: &'a Trace, after: &'a Trace) -> Observation<'a> {
        let addresses = before.memory.written_addresses().chain(after.memory.written_addresses());
        Observation { before, after, addresses: addresses.collect() }
    }

    /// Why the runs might differ although the rewrite is right.
    pub fn caveat(&self) -> Option<String> {
        let new_in = |one: &'a Trace, other: &Trace| {
            let known: IndexSet<&str> = other.events.iter().map(|event| &*event.name).collect();
            one.events.iter().find(|event| event.is_opaque && !known.contains(&*event.name))
        };
        // An instruction that merely vanishes, such as a call, is a fault whatever it means.
        let replaced =
            || new_in(self.before, self.after).filter(|event| event.name.starts_with("G_"));
        let event = new_in(self.after, self.before).or_else(replaced);
        let unknown = event.map(|event| format!("{} has no semantics", event.name));
        self.before.caveat.clone().or(unknown)
    }

    /// The conditions that all hold if the second run may stand for the first.
    pub fn goals(&self, evaluator: &mut Evaluator) -> Vec<Term> {
        let mut goals = self.strays().into_iter().map(|(_, strays)| !strays).collect::<Vec<_>>();
        // Each run ends with an exit, so one that is longer or shorter meets a different event.
        for old in &self.before.events {
            for new in &self.after.events {
                let meet = old.when & new.when & old.position.equals(new.position);
                if meet != Term::FALSE {
                    let agreement = self.agreement(evaluator, old, new);
                    goals.extend(agreement.into_iter().map(|goal| meet.implies(goal)));
                }
            }
        }
        goals
    }

    fn agreement(&self, evaluator: &mut Evaluator, old: &Event, new: &Event) -> Vec<Term> {
        if old.name != new.name || old.operands.len() != new.operands.len() {
            return vec![Term::FALSE];
        }
        let operands = old.operands.iter().zip(&new.operands);
        let mut goals: Vec<Term> =
            operands.flat_map(|(a, b)| Lane::refinement(&a.1, &b.1)).collect();
        for &address in self.addresses.iter().filter(|_| old.sees_memory) {
            // No callee knows of a temporary that the rewrite has added.
            let is_new = !address.ult(address.like(self.before.frame_end));
            let is_dead = is_in_frame(address) & (is_new | old.is_exit.into());
            if is_dead != Term::TRUE {
                let before = contents(self.before, evaluator, old, address);
                let after = contents(self.after, evaluator, new, address);
                goals.extend(Lane::refinement(&before, &after).iter().map(|&same| is_dead | same));
            }
        }
        goals
    }

    /// The bytes that the second run touches, each with whether the first leaves it alone.
    fn strays(&self) -> Vec<(Term, Term)> {
        let mut strays = Vec::new();
        for access in self.after.accesses.iter().filter(|access| !access.is_safe) {
            let encloses = |old: &Access| {
                let room = old.safe_size.checked_sub(access.size);
                [Term::TRUE, access.when].contains(&old.when)
                    && room.is_some_and(|room| {
                        (access.address - old.address).is_below(room + 1) == Term::TRUE
                    })
            };
            if self.before.accesses.iter().any(encloses) {
                continue;
            }
            for offset in 0..access.size {
                let address = access.address + access.address.like(offset.into());
                let covers =
                    |old: &Access| old.when & (address - old.address).is_below(old.safe_size);
                strays.push((
                    address,
                    access.when & !Term::any(self.before.accesses.iter().map(covers)),
                ));
            }
        }
        strays
    }

    /// What each run does under `model`, a line for each thing observed.
    pub fn describe(&self, evaluator: &mut Evaluator, model: &mut Model) -> [Vec<String>; 2] {
        let mut addresses: Vec<u64> =
            self.addresses.iter().filter_map(|&address| model.value(address).to_u64()).collect();
        addresses.sort_unstable();
        addresses.dedup();
        let mut lines = [self.before, self.after].map(|trace| {
            let mut lines = Vec::new();
            for event in &trace.events {
                if model.value(event.when).is_zero() {
                    continue;
                }
                let operands = event.operands.iter();
                let operands =
                    operands.map(|(n, lanes)| format!("{n} = {}", Lane::describe(lanes, model)));
                let operands = operands.collect::<Vec<_>>().join(", ");
                let name = if event.is_exit { "returns" } else { &event.name };
                lines.push(format!("{name} {operands}").trim_end().to_owned());
                let runs = addresses.chunk_by(|low, high| low + 1 == *high);
                for run in runs.filter(|_| event.sees_memory) {
                    let terms = run.iter().map(|&address| Term::int(64, address as i64));
                    let bytes: Vec<Lane> =
                        terms.flat_map(|at| contents(trace, evaluator, event, at)).collect();
                    lines.push(format!(
                        "  with memory at {:#x} = {}",
                        run[0],
                        Lane::describe(&bytes, model)
                    ));
                }
            }
            lines
        });
        if let Some(&(at, _)) = self.strays().iter().find(|stray| model.value(stray.1).is_one()) {
            let address = model.value(at).to_unsigned();
            lines[1].insert(0, format!("touches {address:#x}, which may not exist"));
        }
        lines
    }
}

fn contents(trace: &Trace, evaluator: &mut Evaluator, event: &Event, address: Term) -> Vec<Lane> {
    Byte::join(&[trace.memory.read(evaluator, event.memory_version, address)])
}
