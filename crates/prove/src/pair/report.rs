//! A counterexample shows the first thing that differs, and the inputs that matter to it.

use rllc_mir::Int;

use super::Pair;
use super::obligations::{Runs, Subject};
use crate::machine::{ADDRESS_OF, Address, CHANGED, Event, INITIAL};
use crate::semantics::{DRAWN, Lane};
use crate::term::{Choice, Model, Unknown};
use crate::verdict::{Counterexample, Trial, shrink};

/// The most bytes of memory that are shown to differ.
const MAX_BYTES: i64 = 16;

fn describe_event(event: &Event, choices: &mut Model) -> String {
    let operands = event.operands.iter();
    let operands =
        operands.map(|at| format!("{} = {}", at.name, Lane::describe(&at.lanes, choices)));
    format!("{} {}", event.label, operands.collect::<Vec<_>>().join(", ")).trim_end().to_owned()
}

impl Runs<'_> {
    /// Says in a few words what an obligation is about.
    pub fn name(&self, subject: Subject) -> String {
        match subject {
            Subject::Event(events) => format!("when it {}", self.events(events)[0].action()),
            Subject::Operand(events, index) => {
                let event = self.events(events)[0];
                format!("{} as it {}", event.operands[index].name, event.action())
            }
            Subject::Memory(events, _) => {
                format!("memory as it {}", self.events(events)[0].action())
            }
            Subject::UndefinedBehaviour => "undefined behaviour".to_owned(),
            Subject::Stray { .. } => "the bytes that it touches".to_owned(),
            Subject::Promise(reason) => reason.to_owned(),
        }
    }

    /// What each side does about a broken obligation.
    pub fn describe(&mut self, subject: Subject, choices: &mut Model) -> Counterexample {
        let hex = |address: Address, choices: &mut Model| {
            format!("{:#x}", choices.value(address.term()).to_unsigned())
        };
        let [before, after] = match subject {
            Subject::Event(events) => {
                self.events(events).map(|event| vec![describe_event(event, choices)])
            }
            Subject::Operand(events, index) => {
                let [old, new] = self.events(events);
                let operand = &old.operands[index];
                [operand.lanes.clone(), self.counterpart(new, operand).unwrap_or_default()].map(
                    |lanes| {
                        vec![format!(
                            "{} {} = {}",
                            old.label,
                            operand.name,
                            Lane::describe(&lanes, choices)
                        )]
                    },
                )
            }
            Subject::Memory(events, start) => {
                let addresses = (0..MAX_BYTES).map(|offset| start.plus(offset));
                let differing: Vec<Address> = addresses
                    .take_while(|&at| choices.value(self.same_byte(events, at)).is_zero())
                    .collect();
                let bytes: Vec<_> =
                    differing.into_iter().map(|at| self.contents(events, at)).collect();
                [0, 1].map(|side| {
                    let lanes: Vec<Lane> = bytes.iter().map(|pair| pair[side].into()).collect();
                    let (label, at) = (&self.events(events)[side].label, hex(start, choices));
                    vec![format!(
                        "{label} with memory at {at} = {}",
                        Lane::describe(&lanes, choices)
                    )]
                })
            }
            Subject::UndefinedBehaviour => {
                [vec!["is well defined".to_owned()], vec!["has undefined behaviour".to_owned()]]
            }
            Subject::Stray { address, is_write } => {
                let (at, verb) = (hex(address, choices), if is_write { "write" } else { "read" });
                let risk = if is_write { "be read-only or shared" } else { "not exist" };
                [
                    vec![format!("does not {verb} {at}")],
                    vec![format!("{verb}s {at}, which may {risk}")],
                ]
            }
            Subject::Promise(reason) => [Vec::new(), vec![reason.to_owned()]],
        };
        Counterexample { inputs: Vec::new(), before, after }
    }
}

impl Pair<'_> {
    /// Makes the inputs of a failing trial few and small, and adds those that matter to `found`.
    pub(super) fn simplify(
        &self,
        mut found: Counterexample,
        mut inputs: Model,
        drawn: Choice,
    ) -> Counterexample {
        let solver = self.options.solver().share(8);
        let trial = |inputs| self.trial(inputs, None, drawn, solver).0;
        inputs.sampler = None;
        // An input that is left out is zero, or has its usual value.
        let mut length = inputs.unknowns.len();
        while length > 0 && !solver.is_late() {
            let all: Vec<Unknown> = inputs.unknowns.keys().cloned().collect();
            for part in all.chunks(length).take_while(|_| !solver.is_late()) {
                let mut fewer = inputs.clone();
                fewer.unknowns.retain(|unknown, value| {
                    value.is_zero() && &*unknown.name != CHANGED || !part.contains(unknown)
                });
                if fewer.unknowns.len() < inputs.unknowns.len()
                    && let Trial::Differs(simpler, read) = trial(fewer)
                {
                    (found, inputs) = (simpler, read);
                }
            }
            length /= 4;
        }
        (found, inputs) = shrink(found, inputs, solver, trial);
        found.inputs = describe_inputs(&self.relevant(&found, inputs, drawn));
        found
    }

    /// Leaves out the inputs that can change without changing what `found` shows.
    fn relevant(
        &self,
        found: &Counterexample,
        inputs: Model,
        drawn: Choice,
    ) -> Vec<(Unknown, Int)> {
        let solver = self.options.solver().share(8);
        let matters = |(unknown, value): &(&Unknown, &Int)| {
            let width = value.width();
            let flips =
                [Int::one_bit(width, width / 4), Int::one_bit(width, 0), Int::all_ones(width)];
            // The last is an aligned pointer.
            let others = flips
                .iter()
                .map(|flip| *value ^ flip)
                .chain([Int::zero(width), Int::from_u64(width, 1 << 20)]);
            let mut outcomes = others.map(|other| {
                let mut changed = inputs.clone();
                changed.unknowns[*unknown] = other;
                self.trial(changed, None, drawn, solver).0
            });
            let is_usual = value.is_zero() || unknown.name.starts_with(ADDRESS_OF);
            match solver.is_late() {
                _ if unknown.name.starts_with(DRAWN) => false,
                true => !is_usual,
                false => outcomes.any(|outcome| match outcome {
                    Trial::Differs(other, _) => other != *found,
                    Trial::Vacuous => false,
                    Trial::Agrees | Trial::Inconclusive(_) => true,
                }),
            }
        };
        inputs
            .unknowns
            .iter()
            .filter(matters)
            .map(|(unknown, value)| (unknown.clone(), value.clone()))
            .collect()
    }
}

/// The registers, addresses and results of events, and then memory.
fn describe_inputs(inputs: &[(Unknown, Int)]) -> Vec<String> {
    let (mut lines, mut memory) = (Vec::new(), Vec::new());
    for (Unknown { name, arguments, .. }, value) in inputs {
        let value = format!("{:#x}", value.to_unsigned());
        match (&**name, &arguments[..]) {
            (INITIAL, [address]) => memory.push((None, address.to_u64().unwrap_or(0), value)),
            (CHANGED, [position, address]) => {
                memory.push((position.to_u64(), address.to_u64().unwrap_or(0), value))
            }
            (_, [position]) => lines.push(format!("{name} {position} = {value}")),
            _ => lines.push(format!("{name} = {value}")),
        }
    }
    memory.sort_unstable();
    for run in memory.chunk_by(|low, high| low.0 == high.0 && low.1 + 1 == high.1) {
        let bytes: Vec<&str> = run.iter().map(|(.., byte)| byte.as_str()).collect();
        let time = run[0].0.map(|position| format!(" after event {position}")).unwrap_or_default();
        lines.push(format!("memory at {:#x}{time} = <{}>", run[0].1, bytes.join(", ")));
    }
    lines
}
