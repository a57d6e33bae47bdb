//! The legalizer's loop. Ordinary instructions are legalized first, bottom-up, so that by the time
//! an artifact is visited, the one that it cancels against exists.

use rllc_mir::{Change, Function, Inst, Opcode, Properties, op};

use super::progress::Progress;
use super::undef::UndefLanes;
use super::{CSE_OPTION, INSERT_OPTION, Outcome, apply, artifacts, hooks, require};
use crate::analysis::is_trivially_dead;
use crate::legality::{Action, Query};
use crate::rules::trace;
use crate::worklist::Worklist;
use crate::{MachineIRBuilder, PassContext, PassError, Settings, Stage, erase_dead};

/// A limit on steps, so that an action which an artifact combine undoes gives an error and not a
/// hang.
const STEPS_PER_INSTRUCTION: usize = 1 << 10;
const SPARE_STEPS: usize = 1 << 20;

pub(super) fn run(func: &mut Function, pass: &PassContext<'_>) -> Result<(), PassError> {
    func.properties.remove(Properties::NO_PHIS | Properties::NO_VREGS);
    let simplify = pass.options.switch(CSE_OPTION).unwrap_or(true);
    let settings = Settings { stage: Stage::AfterLegalizer, simplify, dominators: false };
    let capacity = func.inst_capacity();
    let mut driver = Driver {
        steps_left: SPARE_STEPS + STEPS_PER_INSTRUCTION * capacity,
        builder: MachineIRBuilder::new(func, pass, settings),
        queues: Queues {
            ordinary: Worklist::default(),
            artifacts: Worklist::default(),
            inserts_are_artifacts: pass.options.switch(INSERT_OPTION).unwrap_or(true),
        },
        undef: UndefLanes::default(),
        progress: Progress::new(capacity),
        seen: 0,
    };
    let outcome = driver.run();
    pass.scratch.check_last_rewrite()?;
    outcome
        .map_err(|inst| pass.give_up(driver.builder.func, "unable to legalize instruction", inst))
}

fn is_intrinsic(opcode: Opcode) -> bool {
    matches!(
        opcode,
        op::G_INTRINSIC
            | op::G_INTRINSIC_W_SIDE_EFFECTS
            | op::G_INTRINSIC_CONVERGENT
            | op::G_INTRINSIC_CONVERGENT_W_SIDE_EFFECTS
    )
}

struct Driver<'a> {
    builder: MachineIRBuilder<'a>,
    queues: Queues,
    undef: UndefLanes,
    progress: Progress,
    /// How much of the journal has been queued.
    seen: usize,
    steps_left: usize,
}

impl Driver<'_> {
    /// The error is the instruction that cannot be made legal.
    fn run(&mut self) -> Result<(), Inst> {
        let (func, mut undefs) = (&*self.builder.func, Vec::new());
        self.queues.ordinary.reserve(func.inst_capacity());
        self.queues.artifacts.reserve(func.inst_capacity());
        for &block in func.post_order().iter().rev() {
            for inst in func.insts(block) {
                self.queues.push(func, inst);
                if func.opcode(inst) == op::G_IMPLICIT_DEF {
                    undefs.push(inst);
                }
            }
        }
        self.undef = UndefLanes::new(self.builder.func, undefs);
        trace(self.builder.func, self.builder.pass, format_args!("start"));
        loop {
            self.legalize_ordinary()?;
            self.combine_artifacts()?;
            if self.queues.ordinary.is_empty(self.builder.func) {
                return Ok(());
            }
        }
    }

    fn legalize_ordinary(&mut self) -> Result<(), Inst> {
        let mut stuck = Vec::new();
        while let Some(inst) = self.queues.ordinary.pop(self.builder.func) {
            if !self.visit(inst)? {
                continue;
            }
            let query = Query::of(self.builder.func, inst);
            let action = match is_intrinsic(query.opcode) {
                true => Action::Custom,
                false => self.builder.context().legality().action(&query),
            };
            if matches!(action, Action::Legal) {
                continue;
            }
            let changes = self.builder.func.changes().len();
            // Only the artifact combiner erases what has lost its last use.
            self.builder.func.record_lost_uses(false);
            let outcome = match is_intrinsic(query.opcode) {
                true => hooks(self.builder.pass).intrinsic(&mut self.builder),
                false => self.act(inst, &query, action),
            };
            self.builder.func.record_lost_uses(true);
            if self.builder.pass.scratch.has_invalid_rewrite() {
                return Err(inst);
            }
            self.queue_changes(Some(inst));
            if outcome.is_ok() && self.seen == changes {
                continue;
            }
            self.report("legalize", query.opcode);
            match outcome {
                Ok(()) => {}
                Err(_) if self.queues.is_artifact(self.builder.func.opcode(inst)) => {
                    stuck.push(inst)
                }
                Err(_) => return Err(inst),
            }
        }
        // An artifact with no legal form may still cancel against one that has just appeared.
        stuck.retain(|&inst| !self.builder.func.is_erased(inst));
        match stuck.first() {
            Some(&first) if self.queues.artifacts.is_empty(self.builder.func) => return Err(first),
            _ => self.queues.artifacts.extend(stuck.into_iter().rev()),
        }
        Ok(())
    }

    #[inline(never)]
    fn act(&mut self, inst: Inst, query: &Query, action: Action) -> Outcome {
        let b = &mut self.builder;
        let start = b.func.changes().len();
        require(!self.progress.is_stalled(inst, query, action))?;
        let has_undef = self.undef.reaches(b.func, inst);
        if has_undef {
            self.undef.freeze_inputs(b, action);
        }
        let outcome = apply(b, action);
        if has_undef {
            self.undef.follow(b.func, start);
        }
        self.progress.record(inst, query, &b.func.changes()[start..]);
        outcome
    }

    fn combine_artifacts(&mut self) -> Result<(), Inst> {
        let mut updated = Vec::new();
        let mut postponed = Worklist::default();
        while let Some(inst) = self
            .queues
            .artifacts
            .pop(self.builder.func)
            .or_else(|| postponed.pop(self.builder.func))
        {
            // Postpone a merge with very many inputs, which would otherwise be revisited for each
            // of them.
            let is_wide_merge =
                self.builder.func.is_wide(inst) && self.builder.func.operand(inst, 1).is_use();
            if is_wide_merge && !self.queues.artifacts.is_empty(self.builder.func) {
                postponed.push(inst);
                continue;
            } else if !self.visit(inst)? {
                continue;
            }
            let (start, original) = (self.seen, self.builder.func.opcode(inst));
            let has_undef = self.undef.reaches(self.builder.func, inst);
            if has_undef {
                self.undef.freeze_split_sign(&mut self.builder);
            }
            let combined = artifacts::combine(&mut self.builder, &mut updated);
            if has_undef {
                self.undef.follow(self.builder.func, start);
            }
            self.queue_changes(None);
            artifacts::affected_users(self.builder.func, &mut updated, &mut self.queues.artifacts);
            if combined {
                self.erase_dead_inputs(start);
                self.report("combine", original);
            } else {
                self.queues.ordinary.push(inst);
            }
        }
        Ok(())
    }

    /// Tells `-trace-rules` and the watcher of a step on an instruction that had this opcode.
    #[inline(always)]
    fn report(&self, step: &str, opcode: Opcode) {
        let (func, pass) = (&*self.builder.func, self.builder.pass);
        if pass.is_watched() {
            let name = func.facts().opcode_name(opcode);
            trace(func, pass, format_args!("{step} {name}"));
            pass.rewritten(func, &format_args!("for {name}"));
        }
    }

    /// Makes `inst` the root, or erases it and returns false if it is dead.
    #[inline(always)]
    fn visit(&mut self, inst: Inst) -> Result<bool, Inst> {
        self.steps_left = self.steps_left.checked_sub(1).ok_or(inst)?;
        self.builder.focus(inst);
        if !is_trivially_dead(self.builder.func, inst) {
            return Ok(true);
        }
        self.erase_dead_code(inst);
        Ok(false)
    }

    fn erase_dead_code(&mut self, inst: Inst) {
        erase_dead(self.builder.func, self.builder.pass.module, inst);
        self.erase_dead_inputs(self.seen);
        trace(self.builder.func, self.builder.pass, format_args!("erase dead code"));
    }

    /// Erases whatever has lost its last use since this place in the journal.
    fn erase_dead_inputs(&mut self, mut place: usize) {
        while let Some(&change) = self.builder.func.changes().get(place) {
            place += 1;
            if let Change::LostUse(reg) = change
                && self.builder.func.use_count(reg) == 0
                && let Some(def) = self.builder.func.def(reg)
                && is_trivially_dead(self.builder.func, def)
            {
                self.builder.func.erase(def);
            }
        }
        self.seen = place;
    }

    /// An instruction that was edited in place is queued `last`, after what was built for it.
    fn queue_changes(&mut self, last: Option<Inst>) {
        let mut edited = None;
        let func = &*self.builder.func;
        for &change in &func.changes()[self.seen..] {
            match change {
                Change::Changed(inst) if Some(inst) == last => edited = last,
                Change::Created(inst) | Change::Changed(inst) => self.queues.push(func, inst),
                Change::Erased(_) | Change::LostUse(_) | Change::Flow(_) => {}
            }
        }
        self.seen = func.changes().len();
        edited.into_iter().for_each(|inst| self.queues.push(func, inst));
    }
}

struct Queues {
    ordinary: Worklist,
    artifacts: Worklist,
    inserts_are_artifacts: bool,
}

impl Queues {
    #[inline(always)]
    fn push(&mut self, func: &Function, inst: Inst) {
        let opcode = func.opcode(inst);
        if self.is_artifact(opcode) {
            self.artifacts.push(inst);
        } else if opcode.is_generic() {
            self.ordinary.push(inst);
        }
    }

    #[inline(always)]
    fn is_artifact(&self, opcode: Opcode) -> bool {
        use op::*;
        match opcode {
            G_TRUNC | G_ZEXT | G_SEXT | G_ANYEXT | G_MERGE_VALUES | G_UNMERGE_VALUES
            | G_CONCAT_VECTORS | G_BUILD_VECTOR | G_EXTRACT => true,
            G_INSERT => self.inserts_are_artifacts,
            _ => false,
        }
    }
}
