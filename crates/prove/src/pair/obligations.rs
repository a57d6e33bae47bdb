//! The conditions under which one run may stand for another.

use indexmap::IndexSet;
use rustc_hash::FxHashSet;

use crate::machine::{
    Address, Event, Object, Observed, Origin, Side, Sight, Trace, Wish, World, is_at_least,
};
use crate::semantics::Lane;
use crate::term::{self, Choice, Op, Term};

/// What an obligation is about. Events go by their indices, the old one first.
#[derive(Clone, Copy)]
pub enum Subject {
    Event([usize; 2]),
    Operand([usize; 2], usize),
    Memory([usize; 2], Address),
    UndefinedBehaviour,
    /// A byte that the new code has no right to read, or to write.
    Stray {
        address: Address,
        is_write: bool,
    },
    /// Something that no run can show, and why a proof fails for it.
    Promise(&'static str),
}

pub struct Obligation {
    pub premise: Term,
    pub goal: Term,
    pub subject: Subject,
}

/// The runs of both sides in one world.
pub struct Runs<'a> {
    pub world: World<'a>,
    pub before: Trace,
    pub after: Trace,
    /// When each has undefined behaviour.
    pub undefined: [Term; 2],
}

fn disjuncts(condition: Term) -> Vec<Term> {
    let joints = term::subterms_where(&[condition], |term| term.op() == Op::Or);
    let parts = joints.into_iter().flat_map(Term::arguments).chain([condition]);
    parts.filter(|part| part.op() != Op::Or && *part != Term::FALSE).collect()
}

impl Runs<'_> {
    /// Pairs the events by their order in the code. `None` if the two have different events.
    pub fn in_lockstep(&mut self) -> Option<Vec<Obligation>> {
        let [old, new] =
            [&self.before, &self.after].map(|at| at.events.iter().map(|at| &at.identity));
        if !old.eq(new) {
            return None;
        }
        let (mut all, mut faults, mut accesses) = (Vec::new(), FxHashSet::default(), 0);
        for index in 0..self.before.events.len() {
            let (old, new) = (&self.before.events[index], &self.after.events[index]);
            let (premise, when) = (self.world.is_possible & !old.undefined, old.when);
            let mut goals = vec![(when.equals(new.when), Subject::Event([index; 2]))];
            faults.extend(disjuncts(old.undefined));
            let fresh = disjuncts(new.undefined).into_iter().filter(|&fault| faults.insert(fault));
            goals.extend(fresh.map(|fault| (!fault, Subject::UndefinedBehaviour)));
            let recent = std::mem::replace(&mut accesses, new.access_count)..new.access_count;
            goals.extend(self.coverage(recent));
            all.extend(obligations(premise, goals));
            all.extend(obligations(premise & when, self.agreement([index; 2])));
        }
        all.extend(obligations(self.world.is_possible & !self.undefined[0], self.promises()));
        Some(all)
    }

    /// Pairs the events by how many come before them in a run.
    pub fn by_position(&mut self) -> Vec<Obligation> {
        let (mut all, is_concrete) = (Vec::new(), self.world.is_concrete());
        let is_defined = self.world.is_possible & !self.undefined[0];
        // A counterexample does not rely on a call that never returns.
        let is_judged_whole = is_concrete && !self.before.is_cut_short;
        if is_judged_whole {
            all.extend(obligations(
                is_defined,
                vec![(!self.undefined[1], Subject::UndefinedBehaviour)],
            ));
        }
        // Each run ends with an exit, so one that is longer or shorter meets a different event.
        for old_index in 0..self.before.events.len() {
            for new_index in 0..self.after.events.len() {
                let (old, new) = (&self.before.events[old_index], &self.after.events[new_index]);
                let meet = old.position.equals(new.position) & old.when & new.when;
                if meet == Term::FALSE {
                    continue;
                }
                let premise =
                    if is_concrete { is_defined } else { self.world.is_possible & !old.undefined };
                let mut goals = vec![(!new.undefined, Subject::UndefinedBehaviour)];
                goals.extend(self.coverage(0..if is_concrete { 0 } else { new.access_count }));
                goals.extend(self.agreement([old_index, new_index]));
                all.extend(obligations(premise & meet, goals));
            }
        }
        let rest = match is_concrete {
            true => self.coverage(0..if is_judged_whole { self.after.accesses.len() } else { 0 }),
            false => self.promises(),
        };
        all.extend(obligations(is_defined, rest));
        all
    }

    pub fn events(&self, [old, new]: [usize; 2]) -> [&Event; 2] {
        [&self.before.events[old], &self.after.events[new]]
    }

    /// The operand of the new event that holds `wanted` of the old, perhaps as its low part.
    pub fn counterpart(&self, new: &Event, wanted: &Observed) -> Option<Vec<Lane>> {
        let facts = self.world.plan.side(Side::Before).code.function.facts();
        let width = Lane::total_width(&wanted.lanes);
        let holds = |operand: &&Observed| {
            let part =
                operand.register.zip(wanted.register).and_then(|(a, b)| facts.subreg_index(a, b));
            operand.name == wanted.name || part.is_some_and(|part| facts.subreg_offset(part) == 0)
        };
        let found = new.operands.iter().find(holds)?;
        let may_be_wider = found.register.is_some() || self.world.plan.is_selection;
        let is_wider = may_be_wider && Lane::total_width(&found.lanes) > width;
        Some(if is_wider { vec![Lane::slice(&found.lanes, 0, width)] } else { found.lanes.clone() })
    }

    fn agreement(&mut self, events: [usize; 2]) -> Vec<(Term, Subject)> {
        let [old, new] = self.events(events);
        let is_ordered = (0..2).all(|at| is_at_least(new.orderings[at], old.orderings[at]));
        let counterparts: Option<Vec<_>> =
            old.operands.iter().map(|at| self.counterpart(new, at)).collect();
        let Some(counterparts) =
            counterparts.filter(|_| old.identity == new.identity && is_ordered)
        else {
            return vec![(Term::FALSE, Subject::Event(events))];
        };
        let mut goals = Vec::new();
        for (index, (operand, lanes)) in old.operands.iter().zip(counterparts).enumerate() {
            let refines = Lane::refinement(&operand.lanes, &lanes);
            goals.extend(refines.into_iter().map(|goal| (goal, Subject::Operand(events, index))));
        }
        if old.sight != Sight::Nothing {
            goals.extend(self.same_memory(events));
        }
        goals
    }

    pub fn contents(&mut self, [old, new]: [usize; 2], address: Address) -> [Term; 2] {
        [&self.before.events[old], &self.after.events[new]]
            .map(|event| self.world.read_memory(&event.memory, address, Wish::default()).bits())
    }

    /// Whether the byte at `address` is the same at both events, or is not seen there.
    pub fn same_byte(&mut self, events: [usize; 2], address: Address) -> Term {
        let (world, sight) = (&self.world, self.events(events)[0].sight);
        let is_private =
            if sight == Sight::Everything { Term::FALSE } else { world.is_private(address) };
        if is_private == Term::TRUE {
            return Term::TRUE;
        }
        let [old, new] = self.contents(events, address);
        let dies =
            |object: &Object| sight == Sight::Caller && object.is_local() && !object.is_private;
        match old == new {
            true => Term::TRUE,
            false => {
                is_private | self.world.meets(address, address.base.like(1), dies) | old.equals(new)
            }
        }
    }

    fn same_memory(&mut self, events: [usize; 2]) -> Vec<(Term, Subject)> {
        let (mut addresses, layout) = (IndexSet::new(), &self.world.plan.layout);
        let mut is_complete = false;
        if self.world.sweep.is_none() {
            let listed = self.events(events).map(|event| event.memory.list_written(&mut addresses));
            is_complete = listed == [true; 2] || self.world.is_concrete();
        }
        let listed_count = addresses.len();
        if !is_complete {
            let anywhere = Term::apply("any address", &[], layout.address_width);
            addresses.insert(Address::new(anywhere, Origin::Unknown));
            let is_seen = self.events(events)[0].sight == Sight::Everything;
            let private = layout
                .objects()
                .filter(|(_, at)| is_seen && at.is_private && at.is_named == [true; 2]);
            addresses
                .extend(private.map(|(number, _)| Address::new(anywhere, Origin::Object(number))));
        }
        let goal = |(index, address)| match self.same_byte(events, address) {
            // One choice has to serve for all addresses, which a goal about any one does not say.
            goal if index >= listed_count && goal.depends_on(Choice::SOURCE) => {
                (Term::FALSE, Subject::Promise("a long block of memory holds an undef"))
            }
            goal => (goal, Subject::Memory(events, address)),
        };
        addresses.into_iter().enumerate().map(goal).collect()
    }
}

fn obligations(premise: Term, goals: Vec<(Term, Subject)>) -> impl Iterator<Item = Obligation> {
    let open =
        goals.into_iter().filter(move |&(goal, _)| goal != Term::TRUE && premise != Term::FALSE);
    open.map(move |(goal, subject)| Obligation { premise, goal, subject })
}
