//! The legalizer's loop. Ordinary instructions go first, users before definitions, so that an
//! artifact has its partner beside it by the time it is looked at.

use rllc_mir::{Change, Function, Inst, Properties, op};

use super::progress::Progress;
use super::undef::UndefLanes;
use super::{INSERT_OPTION, Outcome, SHARING_OPTION, apply, artifacts, hooks, require};
use crate::analysis::post_order;
use crate::legality::{Action, Query};
use crate::worklist::Worklist;
use crate::{Context, PassContext, PassError, Settings, Stage};

/// Actions that artifact combines undo must end in an error, not in a hang.
const STEPS_PER_INSTRUCTION: usize = 1 << 10;
const SPARE_STEPS: usize = 1 << 20;

pub(super) fn run(function: &mut Function, pass: &PassContext<'_>) -> Result<(), PassError> {
    function.properties.remove(Properties::NO_PHIS | Properties::NO_VREGS);
    let simplify = pass.options.switch(SHARING_OPTION).unwrap_or(true);
    let settings = Settings { stage: Stage::AfterLegalizer, simplify, dominators: false };
    let mut driver = Driver {
        steps_left: SPARE_STEPS + STEPS_PER_INSTRUCTION * function.inst_capacity(),
        inserts_are_artifacts: pass.options.switch(INSERT_OPTION).unwrap_or(true),
        cx: Context::new(function, pass, settings),
        ordinary: Worklist::default(),
        artifacts: Worklist::default(),
        undef: UndefLanes::default(),
        progress: Progress::default(),
        seen: 0,
    };
    driver.run().map_err(|inst| driver.cx.give_up("unable to legalize instruction", inst))
}

struct Driver<'a> {
    cx: Context<'a>,
    ordinary: Worklist,
    artifacts: Worklist,
    inserts_are_artifacts: bool,
    undef: UndefLanes,
    progress: Progress,
    /// How much of the journal has been queued.
    seen: usize,
    steps_left: usize,
}

impl Driver<'_> {
    /// The error is the instruction that cannot be made legal.
    fn run(&mut self) -> Result<(), Inst> {
        let mut undefs = Vec::new();
        for block in post_order(&self.cx).into_iter().rev() {
            let mut next = self.cx.first_inst(block);
            while let Some(inst) = next {
                self.queue(inst);
                if self.cx.opcode(inst) == op::G_IMPLICIT_DEF {
                    undefs.push(inst);
                }
                next = self.cx.next_inst(inst);
            }
        }
        self.undef = UndefLanes::new(&self.cx, undefs);
        self.cx.trace(format_args!("start"));
        loop {
            self.legalize_ordinary()?;
            self.combine_artifacts()?;
            if self.ordinary.is_empty(&self.cx) {
                return Ok(());
            }
        }
    }

    fn legalize_ordinary(&mut self) -> Result<(), Inst> {
        let mut stuck = Vec::new();
        while let Some(inst) = self.ordinary.pop(&self.cx) {
            if !self.visit(inst)? {
                continue;
            }
            let (original, changes) = (self.cx.info(inst), self.cx.changes().len());
            let outcome = self.step(inst);
            self.queue_changes(Some(inst));
            if outcome.is_ok() && self.seen == changes {
                continue;
            }
            self.cx.trace(format_args!("legalize {}", original.name()));
            self.cx.pass.rewritten(&self.cx, &format_args!("for {}", original.name()));
            match outcome {
                Ok(()) => {}
                Err(_) if self.is_artifact(inst) => stuck.push(inst),
                Err(_) => return Err(inst),
            }
        }
        // An artifact with no legal form may still cancel against one that has just appeared.
        stuck.retain(|&inst| !self.cx.is_erased(inst));
        match stuck.first() {
            Some(&first) if self.artifacts.is_empty(&self.cx) => return Err(first),
            _ => self.artifacts.extend(stuck.into_iter().rev()),
        }
        Ok(())
    }

    fn step(&mut self, inst: Inst) -> Outcome {
        let cx = &mut self.cx;
        match cx.opcode(inst) {
            op::G_INTRINSIC
            | op::G_INTRINSIC_W_SIDE_EFFECTS
            | op::G_INTRINSIC_CONVERGENT
            | op::G_INTRINSIC_CONVERGENT_W_SIDE_EFFECTS => hooks(cx).intrinsic(cx),
            _ => match cx.legality_of(inst) {
                // Most are, and the call has a large frame.
                Action::Legal => Ok(()),
                action => self.act(inst, action),
            },
        }
    }

    fn act(&mut self, inst: Inst, action: Action) -> Outcome {
        let cx = &mut self.cx;
        let (start, query) = (cx.changes().len(), Query::of(cx, inst));
        require(!self.progress.is_stalled(inst, &query, action))?;
        let has_undef = self.undef.reaches(cx, inst);
        if has_undef {
            self.undef.freeze_inputs(cx, action);
        }
        let outcome = apply(cx, action);
        if has_undef {
            self.undef.follow(cx, start);
        }
        self.progress.record(inst, query, &cx.changes()[start..]);
        outcome
    }

    fn combine_artifacts(&mut self) -> Result<(), Inst> {
        let mut updated = Vec::new();
        let mut postponed = Worklist::default();
        while let Some(inst) = self.artifacts.pop(&self.cx).or_else(|| postponed.pop(&self.cx)) {
            // A wide merge would come back for each of its inputs.
            let is_wide_merge = self.cx.is_wide(inst) && self.cx.operand(inst, 1).is_use();
            if is_wide_merge && !self.artifacts.is_empty(&self.cx) {
                postponed.push(inst);
                continue;
            } else if !self.visit(inst)? {
                continue;
            }
            let (start, original) = (self.seen, self.cx.info(inst));
            let has_undef = self.undef.reaches(&self.cx, inst);
            let combined = artifacts::combine(&mut self.cx, &mut updated);
            if has_undef {
                self.undef.follow(&self.cx, start);
            }
            self.queue_changes(None);
            artifacts::affected_users(&self.cx, &mut updated, &mut self.artifacts);
            if combined {
                self.erase_dead_inputs(start);
                self.cx.trace(format_args!("combine {}", original.name()));
                self.cx.pass.rewritten(&self.cx, &format_args!("for {}", original.name()));
            } else {
                self.ordinary.push(inst);
            }
        }
        Ok(())
    }

    /// Makes `inst` the root, or erases it and returns false if it is dead.
    #[inline]
    fn visit(&mut self, inst: Inst) -> Result<bool, Inst> {
        self.steps_left = self.steps_left.checked_sub(1).ok_or(inst)?;
        self.cx.focus(inst);
        if !self.cx.is_dead(inst) {
            return Ok(true);
        }
        self.cx.erase_dead(inst);
        self.erase_dead_inputs(self.seen);
        self.cx.trace(format_args!("erase dead code"));
        Ok(false)
    }

    /// Erases whatever has lost its last use since this place in the journal.
    fn erase_dead_inputs(&mut self, mut place: usize) {
        while let Some(&change) = self.cx.changes().get(place) {
            place += 1;
            if let Change::LostUse(reg) = change
                && self.cx.use_count(reg) == 0
                && let Some(def) = self.cx.def(reg)
                && self.cx.is_dead(def)
            {
                self.cx.erase(def);
            }
        }
        self.seen = place;
    }

    /// An instruction that was edited in place is queued `last`, after what was built for it.
    fn queue_changes(&mut self, last: Option<Inst>) {
        let mut edited = None;
        while let Some(&change) = self.cx.changes().get(self.seen) {
            self.seen += 1;
            match change {
                Change::Changed(inst) if Some(inst) == last => edited = last,
                Change::Created(inst) | Change::Changed(inst) => self.queue(inst),
                Change::Erased(_) | Change::LostUse(_) => {}
            }
        }
        edited.into_iter().for_each(|inst| self.queue(inst));
    }

    #[inline]
    fn queue(&mut self, inst: Inst) {
        if self.is_artifact(inst) {
            self.artifacts.push(inst);
        } else if self.cx.opcode(inst).is_generic() {
            self.ordinary.push(inst);
        }
    }

    fn is_artifact(&self, inst: Inst) -> bool {
        use op::*;
        match self.cx.opcode(inst) {
            G_TRUNC | G_ZEXT | G_SEXT | G_ANYEXT | G_MERGE_VALUES | G_UNMERGE_VALUES
            | G_CONCAT_VECTORS | G_BUILD_VECTOR | G_EXTRACT => true,
            G_INSERT => self.inserts_are_artifacts,
            _ => false,
        }
    }
}
