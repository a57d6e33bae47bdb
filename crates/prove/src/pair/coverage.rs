//! New code may read only what the old code shows to be readable, write only what it writes, and
//! promise later passes only what it promised.

use std::ops::Range;

use rllc_mir::MemFlags;
use rustc_hash::{FxHashMap, FxHashSet};

use super::obligations::{Runs, Subject};
use crate::machine::{Access, Address, Origin, Side, Storage};
use crate::term::Term;

/// No fault can come from the rest of an aligned block that is no larger than a page.
const PAGE_SIZE: u64 = 4096;
/// A longer access is checked at one byte that stands for all.
const MAX_LISTED: u64 = 512;
/// The flags of a memory operand that make no promise.
const HARMLESS: MemFlags =
    MemFlags::LOAD.union(MemFlags::STORE).union(MemFlags::VOLATILE).union(MemFlags::NON_TEMPORAL);

fn constant_size(access: &Access) -> Option<u64> {
    access.size.value()?.to_u64()
}

/// How many bytes from its start `old` shows to be there for `new`.
fn reach(old: &Access, new: &Access) -> Term {
    let rounded = |size: u64| size.checked_next_multiple_of(old.alignment.min(PAGE_SIZE));
    match constant_size(old).and_then(rounded) {
        Some(size) if !new.is_write => old.size.like(size as i64),
        _ => old.size,
    }
}

fn keeps_promises(old: &Access, new: &Access) -> bool {
    old.flags.contains(new.flags - HARMLESS)
        && new.alias_claims.iter().all(|claim| old.alias_claims.contains(claim))
        && (new.is_atomic || !old.is_atomic)
}

impl Runs<'_> {
    /// The goals for these accesses of the new code.
    pub fn coverage(&self, accesses: Range<usize>) -> Vec<(Term, Subject)> {
        let key = |at: &Access| (at.when, at.era, at.start, at.size, at.is_write);
        let mut twins: FxHashMap<_, Vec<&Access>> = FxHashMap::default();
        for old in self.before.accesses.iter().filter(|_| !accesses.is_empty()) {
            twins.entry(key(old)).or_default().push(old);
        }
        let (mut goals, mut seen) = (Vec::new(), FxHashSet::default());
        for new in &self.after.accesses[accesses] {
            let is_alike = |old: &&Access| self.world.is_concrete() || keeps_promises(old, new);
            if twins.get(&key(new)).is_some_and(|twins| twins.iter().any(is_alike)) {
                continue;
            }
            for (applies, address) in self.bytes_of(new) {
                let goal = (new.when & applies).implies(self.is_covered(new, address));
                if seen.insert(goal) {
                    goals.push((goal, Subject::Stray { address, is_write: new.is_write }));
                }
                if goal == Term::FALSE {
                    return goals;
                }
            }
        }
        goals
    }

    /// Bytes that stand for all of an access, each with when it is one of them.
    fn bytes_of(&self, access: &Access) -> Vec<(Term, Address)> {
        let listed = |offset: u64| (Term::TRUE, access.start.plus(offset as i64));
        match constant_size(access) {
            Some(size) if size <= MAX_LISTED => (0..size).map(listed).collect(),
            Some(size) if self.world.is_concrete() => vec![listed(0), listed(size - 1)],
            _ if self.world.is_concrete() => Vec::new(),
            _ => {
                let offset = Term::apply("any offset", &[], access.size.width());
                let address = Address::new(access.start.term() + offset, access.start.origin);
                vec![(offset.ult(access.size), address)]
            }
        }
    }

    fn is_covered(&self, new: &Access, address: Address) -> Term {
        let (world, one) = (&self.world, new.size.like(1));
        let is_concrete = world.is_concrete();
        // An object that is always there needs no witness.
        let is_free = |&(number, object): &(usize, &crate::machine::Object)| {
            let makes_promise = !new.alias_claims.is_empty()
                || new.flags.contains(MemFlags::INVARIANT) && object.storage != Storage::Constant;
            (object.is_private || !new.is_write)
                && (is_concrete
                    || address.origin == Origin::Object(number)
                        && !object.has_lifetime_markers
                        && !makes_promise)
        };
        let free = world.plan.layout.objects().filter(is_free);
        let mut covered =
            Term::any(free.map(|(number, _)| world.is_inside(number, Side::After, address, one)));
        // The new code's reads have relied on the origin of this pointer.
        let keeps_origin = || match address.origin {
            Origin::Object(number) if world.plan.layout.object(number).is_bounded => {
                world.is_inside(number, Side::After, address, one)
            }
            Origin::Argument => !world.meets(address, one, |at| at.is_local() && !at.is_private),
            _ => Term::TRUE,
        };
        let witnesses = self.before.accesses.iter().filter(|old| old.is_write || !new.is_write);
        let witnesses = witnesses.filter(|old| is_concrete || keeps_promises(old, new));
        let (near, far): (Vec<_>, Vec<_>) =
            witnesses.partition(|old| old.start.base == address.base);
        for old in near.into_iter().chain(far) {
            let is_lasting =
                is_concrete || old.flags.contains(MemFlags::DEREFERENCEABLE) && !new.is_write;
            let is_timely = Term::from(is_lasting) | old.era.equals(new.era);
            if covered == Term::TRUE || is_timely == Term::FALSE {
                continue;
            }
            let mut covers = is_timely & address.above(old.start).ult(reach(old, new));
            if covers != Term::FALSE && old.start.origin != address.origin {
                covers &= keeps_origin();
            }
            covered |= if old.when == new.when { covers } else { covers & old.when };
        }
        covered
    }

    /// The goals that say that the new code gives later passes no more freedom than the old.
    pub fn promises(&self) -> Vec<(Term, Subject)> {
        let mut goals = Vec::new();
        for new in &self.after.licences {
            let peers = self.before.licences.iter();
            let peers = peers.filter(|old| {
                old.flags.contains(new.flags) && old.bits.width() == new.bits.width()
            });
            let is_granted = Term::any(peers.map(|old| old.bits.equals(new.bits)));
            goals.push((new.when.implies(is_granted), Subject::Promise("a fast-math flag is new")));
        }
        for new in &self.after.accesses {
            let Some((name, address)) = &new.pointer_claim else { continue };
            let claims = self
                .before
                .accesses
                .iter()
                .filter_map(|old| Some((old.when, old.pointer_claim.as_ref()?)));
            let peers = claims.filter(|(_, claim)| claim.0 == *name);
            let is_true = Term::any(
                peers.map(|(when, claim)| claim.1.equals(*address) & new.when.implies(when)),
            );
            let subject = Subject::Promise("a memory operand names another IR value");
            goals.push((new.when.implies(is_true), subject));
        }
        goals
    }

    /// Whether the old code's own metadata rules out how its accesses overlap in a run on
    /// constants. Only code that is reordered can have relied on that.
    pub fn may_break_alias_claims(&self) -> bool {
        let [old, new] = [Side::Before, Side::After].map(|side| {
            let function = self.world.plan.side(side).code.function;
            function.all_insts().flat_map(|inst| function.memory(inst)).map(|at| (at.flags, at.ty))
        });
        let mut earlier: FxHashMap<Address, &Access> = FxHashMap::default();
        let mut claimed = self.before.accesses.iter().filter(|at| !at.alias_claims.is_empty());
        !old.eq(new)
            && claimed.any(|access| {
                self.bytes_of(access).into_iter().any(|(_, address)| {
                    earlier.insert(address, access).is_some_and(|other| {
                        (other.is_write || access.is_write)
                            && other.alias_claims != access.alias_claims
                    })
                })
            })
    }
}
