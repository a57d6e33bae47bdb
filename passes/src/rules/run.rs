//! Finding the rule that matches the builder's root, and firing it.

use std::cell::RefCell;

use rllc_mir::verify::{edits_look_valid, verify};

use super::observer::{Listing, observe};
use super::{Fired, RuleTable, Rules, Value, apply, matcher};
use crate::{Context, MachineIRBuilder, PassError};

/// What the executor keeps from one rewrite of a function to the next.
#[derive(Default)]
pub(crate) struct Scratch {
    /// Where rules keep their captures; here so that it is allocated once.
    slots: RefCell<Vec<Value>>,
    invalid_rewrite: RefCell<Option<PassError>>,
    pub listing: RefCell<Listing>,
}

/// Rewrites the root by the first of the pass's rules that matches it; a user's come first.
#[inline]
pub fn apply_pass_rules<'a>(b: &mut MachineIRBuilder<'a>) -> Option<Fired<'a>> {
    b.pass.rules.may_concern(b.func.opcode(b.root)).then(|| try_pass_rules(b))?
}

fn try_pass_rules<'a>(b: &mut MachineIRBuilder<'a>) -> Option<Fired<'a>> {
    let active = b.pass.rules;
    let Some(rules) = active.alone() else { return try_all_rules(b) };
    // Most walks find nothing, and leave the slots in place.
    let mut slots = b.pass.scratch.slots.borrow_mut();
    let fired = matcher::find(&b.context(), &rules, &mut slots)?;
    drop(slots);
    Some(with_slots(b, |b, slots| fire(b, rules, fired, slots)))
}

#[cold]
fn try_all_rules<'a>(b: &mut MachineIRBuilder<'a>) -> Option<Fired<'a>> {
    let active = b.pass.rules;
    with_slots(b, |b, slots| {
        let mut find = |rules| Some((rules, matcher::find(&b.context(), &rules, slots)?));
        let found = active.user().and_then(&mut find).or_else(|| find(active.built_in()?));
        active.explain(&b.context(), found.map(|(_, fired)| fired));
        let seen = b.func.changes().len();
        let fired = found.map(|(rules, fired)| fire(b, rules, fired, slots))?;
        if active.user().is_some_and(|user| std::ptr::eq(user.table, fired.table)) {
            b.pass.scratch.invalid_rewrite.replace(verify_rewrite(&b.context(), seen, fired).err());
        }
        Some(fired)
    })
}

/// Verifies what a user's rule has built: it may be invalid, and the passes rely on valid MIR.
fn verify_rewrite(cx: &Context<'_>, seen: usize, fired: Fired<'_>) -> Result<(), PassError> {
    let (func, module) = (cx.func, cx.pass.module);
    if edits_look_valid(func, module, &func.changes()[seen..]) {
        return Ok(());
    }
    verify(func, module, true).map_err(|report| PassError::Invalid(fired.to_string(), report))
}

impl Scratch {
    #[inline]
    pub fn has_invalid_rewrite(&self) -> bool {
        self.invalid_rewrite.borrow().is_some()
    }

    /// Fails if the last rewrite has left invalid code, on which the pass must not go on.
    #[inline]
    pub fn check_last_rewrite(&self) -> Result<(), PassError> {
        if !self.has_invalid_rewrite() {
            return Ok(());
        }
        self.invalid_rewrite.take().map_or(Ok(()), Err)
    }
}

/// Rewrites the root by the first rule of a table that options do not affect.
pub fn apply_rules<'a>(
    b: &mut MachineIRBuilder<'a>,
    table: &'static RuleTable,
) -> Option<Fired<'a>> {
    let rules = table.with_disabled(&[]);
    with_slots(b, |b, slots| {
        matcher::find(&b.context(), &rules, slots).map(|fired| fire(b, rules, fired, slots))
    })
}

/// The slots are taken out of the scratch space, since an action may run rules of its own.
#[inline]
fn with_slots<'a, T>(
    b: &mut MachineIRBuilder<'a>,
    run: impl FnOnce(&mut MachineIRBuilder<'a>, &mut Vec<Value>) -> T,
) -> T {
    let mut slots = b.pass.scratch.slots.take();
    let result = run(b, &mut slots);
    b.pass.scratch.slots.replace(slots);
    result
}

fn fire<'a>(
    b: &mut MachineIRBuilder<'a>,
    rules: Rules<'_>,
    fired: Fired<'a>,
    slots: &mut [Value],
) -> Fired<'a> {
    let mut rewrite = |b: &mut MachineIRBuilder<'a>| apply::apply(b, rules, fired.arm, slots);
    match &b.pass.options.observer {
        Some(observer) => observe(b, observer, fired, rewrite),
        None => rewrite(b),
    }
    fired
}
