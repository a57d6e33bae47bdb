//! Finding the rule that matches the builder's root, and firing it.

use std::cell::{Cell, RefCell};

use rllc_mir::verify::{edits_look_valid, verify};
use rllc_rules::match_table::{Arm, Test};

use super::interpreter::Interpreter;
use super::observer::{Listing, observe};
use super::{Fired, RuleTable, Rules, apply, paths};
use crate::{Context, MachineIRBuilder, PassError};

/// What the executor keeps from one rewrite of a function to the next.
#[derive(Default)]
pub(crate) struct Scratch {
    has_invalid_rewrite: Cell<bool>,
    invalid_rewrite: Cell<Option<PassError>>,
    pub listing: RefCell<Listing>,
}

/// Rewrites the root by the first of the pass's rules that matches it; a user's come first.
#[inline(always)]
pub fn apply_pass_rules<'a>(b: &mut MachineIRBuilder<'a>) -> Option<Fired<'a>> {
    match b.pass.rules.unchanged() {
        Some(table) => apply_rules(b, table),
        None => apply_chosen_rules(b),
    }
}

/// Rewrites the root by the first rule of a table that options do not affect.
#[inline(always)]
pub fn apply_rules<'a>(
    b: &mut MachineIRBuilder<'a>,
    table: &'static RuleTable,
) -> Option<Fired<'a>> {
    if let Some(recompiled) = b.pass.options.recompiled_rules {
        return interpret(b, recompiled.twin(table, b.pass.backend));
    }
    let arm = find_built_in(b, table)?;
    fire(b, &table.with_disabled(&[]), arm);
    Some(Fired { table: &table.table, arm })
}

#[inline(never)]
fn find_built_in(b: &mut MachineIRBuilder<'_>, table: &'static RuleTable) -> Option<&'static Arm> {
    let cx = &Context { func: b.func, pass: b.pass, settings: b.settings, root: b.root };
    paths::find(cx, table, b.slots.top())
}

fn find<'a>(b: &mut MachineIRBuilder<'_>, rules: &Rules<'a>) -> Option<&'a Arm> {
    let cx = &Context { func: b.func, pass: b.pass, settings: b.settings, root: b.root };
    let (slots, library) = (b.slots.top(), rules.library);
    let (opcode, registers) = (cx.func.opcode(cx.root).0, slots.bind_root(cx.func, cx.root));
    slots.copy_root_to_values();
    let probe = |test: &Test| match rules.probes {
        None => library.probes[test.probe as usize](cx, slots, &test.arguments),
        Some(probes) => Interpreter { cx, library, program: &probes.program, slots }
            .probe(&probes.list[test.probe as usize]),
    };
    let is_enabled = |arm: &Arm| rules.disabled.get(arm.rule as usize) != Some(&true);
    rules.table.find(opcode, registers, probe, is_enabled)
}

#[cold]
fn interpret<'a>(b: &mut MachineIRBuilder<'a>, rules: Rules<'a>) -> Option<Fired<'a>> {
    let arm = find(b, &rules)?;
    fire(b, &rules, arm);
    Some(Fired { table: rules.table, arm })
}

#[cold]
fn apply_chosen_rules<'a>(b: &mut MachineIRBuilder<'a>) -> Option<Fired<'a>> {
    let active = b.pass.rules;
    let mut tables = active.user().into_iter().chain(active.built_in());
    let found = tables.find_map(|rules| Some((rules, find(b, &rules)?)));
    let fired = found.map(|(rules, arm)| Fired { table: rules.table, arm });
    active.explain(&b.context(), fired);
    if let Some(((rules, arm), fired)) = found.zip(fired) {
        let seen = b.func.changes().len();
        fire(b, &rules, arm);
        if active.user().is_some_and(|user| std::ptr::eq(user.table, rules.table)) {
            let error = verify_rewrite(&b.context(), seen, fired).err();
            b.pass.scratch.has_invalid_rewrite.set(error.is_some());
            b.pass.scratch.invalid_rewrite.set(error);
        }
    }
    fired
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
        self.has_invalid_rewrite.get()
    }

    /// Fails if the last rewrite has left invalid code, on which the pass must not go on.
    #[inline]
    pub fn check_last_rewrite(&self) -> Result<(), PassError> {
        if !self.has_invalid_rewrite.replace(false) {
            return Ok(());
        }
        self.invalid_rewrite.take().map_or(Ok(()), Err)
    }
}

/// Runs the actions of the arm that has just matched.
#[inline(never)]
fn fire(b: &mut MachineIRBuilder<'_>, rules: &Rules<'_>, arm: &Arm) {
    let mut slots = b.slots.pop();
    let mut rewrite = |b: &mut MachineIRBuilder<'_>| apply::apply(b, rules, arm, &mut slots);
    match &b.pass.options.observer {
        Some(observer) => observe(b, observer, Fired { table: rules.table, arm }, rewrite),
        None => rewrite(b),
    }
    b.slots.push(slots);
}
