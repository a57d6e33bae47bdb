//! The combiner's loop: visit each instruction, fire one rule on it, and revisit what that touched.
//!
//! The order of visits decides which rule gets to an instruction first, and so is llc's.

use indexmap::IndexSet;
use rllc_mir::{Change, Function, Inst, Module, VReg, is_float_operand, op};

use crate::analysis::is_trivially_dead;
use crate::rules::{Observer, apply_pass_rules};
use crate::worklist::Worklist;
use crate::{MachineIRBuilder, PassContext, PassError, Settings, Stage, erase_dead};

/// Real code needs fewer than one rewrite for each instruction; far more means that rules cycle.
const REWRITES_PER_INSTRUCTION: usize = 100;
const REWRITES_FOR_ANY_FUNCTION: usize = 10_000;
/// How many further rewrites are watched, to name the rules of a cycle.
const CYCLE_SAMPLE: usize = 200;
/// Some rules scan all uses of their root's result. A definition with more uses than this is not
/// revisited each time it loses one, which would take quadratic time.
const MANY_USES: usize = 1024;

/// What is visited again after a rewrite.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Requeue {
    /// The instructions that were created or changed.
    Simple,
    /// Those, their users, and definitions that lost a use. Dead instructions are erased at once.
    Tracked,
}

/// How one combiner pass runs its rules.
#[derive(Clone, Copy)]
pub struct Combiner {
    pub settings: Settings,
    pub requeue: Requeue,
    /// Whether each sweep starts by removing dead code.
    pub removes_dead_code: bool,
    /// Whether to sweep again until nothing changes.
    pub repeats: bool,
}

impl Combiner {
    pub const BEFORE_LEGALIZER: Combiner = Combiner {
        settings: Settings { stage: Stage::BeforeLegalizer, simplify: true, dominators: true },
        requeue: Requeue::Tracked,
        removes_dead_code: true,
        repeats: false,
    };

    pub const UNOPTIMIZED: Combiner = Combiner {
        settings: Settings { stage: Stage::BeforeLegalizer, simplify: false, dominators: false },
        requeue: Requeue::Simple,
        ..Combiner::BEFORE_LEGALIZER
    };

    pub const AFTER_LEGALIZER: Combiner = Combiner {
        settings: Settings { stage: Stage::AfterLegalizer, simplify: true, dominators: true },
        removes_dead_code: false,
        ..Combiner::BEFORE_LEGALIZER
    };

    pub fn run(self, func: &mut Function, pass: &PassContext<'_>) -> Result<(), PassError> {
        let mut run = Run {
            combiner: self,
            spares_floats: func.has_typed_scalars()
                && func.vregs().any(|reg| func.has_ambiguous_float(reg)),
            budget: REWRITES_FOR_ANY_FUNCTION + REWRITES_PER_INSTRUCTION * func.inst_capacity(),
            builder: MachineIRBuilder::new(func, pass, self.settings),
            worklist: Worklist::default(),
            postponed: Worklist::default(),
            seen: 0,
            touched: Worklist::default(),
            lost_uses: Worklist::default(),
            suspects: Vec::new(),
        };
        while run.sweep()? && self.repeats {}
        Ok(())
    }
}

/// Whether the format of a float may matter to a rule for this root. It does not to the sign bit.
fn computes_with_floats(func: &Function, inst: Inst) -> bool {
    let opcode = func.opcode(inst);
    let has_floats = (0..2).any(|position| is_float_operand(opcode, position));
    (has_floats || opcode == op::G_SELECT || func.ambiguous_float(inst).is_some())
        && !matches!(opcode, op::G_FNEG | op::G_FABS)
}

struct Run<'a> {
    combiner: Combiner,
    /// Whether the function has a `bf16`, which a rule on floats would take for a half.
    spares_floats: bool,
    builder: MachineIRBuilder<'a>,
    worklist: Worklist,
    /// Instructions to revisit once the worklist is empty.
    postponed: Worklist,
    /// How much of the journal has been acted on.
    seen: usize,
    touched: Worklist,
    lost_uses: Worklist<VReg>,
    /// The rewrites left before a cycle is assumed.
    budget: usize,
    suspects: Vec<String>,
}

impl Run<'_> {
    /// Returns whether a rule fired.
    fn sweep(&mut self) -> Result<bool, PassError> {
        self.fill_worklist();
        self.seen = self.builder.func.changes().len();

        let (mut changed, observer) = (false, self.builder.pass.options.observer.as_deref());
        while !observer.is_some_and(Observer::is_spent)
            && let Some(inst) = self.next_root()
        {
            if self.spares_floats && computes_with_floats(self.builder.func, inst) {
                continue;
            }
            self.builder.focus(inst);
            let Some(fired) = apply_pass_rules(&mut self.builder) else { continue };
            // A watcher must see an invalid rewrite too.
            let (func, pass) = (&*self.builder.func, self.builder.pass);
            pass.scratch.check_last_rewrite().inspect_err(|_| pass.rewritten(func, &fired))?;
            changed = true;
            if observer.is_some_and(Observer::count_combine) {
                self.builder.pass.log(format_args!(
                    "{}: the last rewrite is by {fired}",
                    self.builder.func.name
                ));
            }
            match self.budget.checked_sub(1) {
                Some(budget) => self.budget = budget,
                None => self.suspect(fired.to_string())?,
            }
            self.read_journal();
            self.requeue();
            self.builder.pass.rewritten(self.builder.func, &fired);
        }
        Ok(changed)
    }

    #[inline(never)]
    fn fill_worklist(&mut self) {
        let (func, module) = (&mut *self.builder.func, self.builder.pass.module);
        if !self.combiner.removes_dead_code {
            return self.worklist.fill(func, |_, _| true);
        }
        self.worklist.fill(func, |func, inst| !erase_if_dead(func, module, inst));
    }

    /// Instructions without rules are queued all the same: an edit in place may give them some.
    #[inline(always)]
    fn next_root(&mut self) -> Option<Inst> {
        let (func, roots) = (&*self.builder.func, self.builder.pass.rules.unchanged());
        let is_wanted = |inst| {
            roots.is_none_or(|rules| rules.table.has_root(func.opcode(inst).0))
                && !func.is_erased(inst)
        };
        self.worklist.pop_where(is_wanted).or_else(|| self.postponed.pop(func))
    }

    fn suspect(&mut self, rule: String) -> Result<(), PassError> {
        self.suspects.push(rule);
        if self.suspects.len() < CYCLE_SAMPLE {
            return Ok(());
        }
        let rules: Vec<String> =
            self.suspects.drain(..).collect::<IndexSet<_>>().into_iter().collect();
        let (rules, func) = (rules.join(", "), &self.builder.func.name);
        Err(PassError::Fatal(format!(
            "these rules rewrite without end: {rules} (in function: {func})"
        )))
    }

    fn read_journal(&mut self) {
        let changes = self.builder.func.changes();
        for &change in &changes[self.seen..] {
            match (self.combiner.requeue, change) {
                (Requeue::Simple, Change::Created(inst) | Change::Changed(inst)) => {
                    self.worklist.push(inst)
                }
                (Requeue::Tracked, Change::Created(inst) | Change::Changed(inst)) => {
                    self.touched.push(inst);
                }
                (Requeue::Tracked, Change::LostUse(reg)) => {
                    self.lost_uses.push(reg);
                }
                _ => {}
            }
        }
        self.seen = changes.len();
    }

    #[inline(never)]
    fn requeue(&mut self) {
        while let Some(inst) = self.touched.pop_any() {
            if self.builder.func.is_erased(inst) || self.erase_if_dead(inst) {
                self.read_journal();
                continue;
            }
            for result in self.builder.func.results(inst) {
                self.worklist.extend(self.builder.func.users(result));
            }
            self.worklist.push(inst);
        }
        while let Some(reg) = self.lost_uses.pop_any() {
            let Some(def) = self.builder.func.def(reg) else { continue };
            if self.erase_if_dead(def) {
                self.read_journal();
                continue;
            }
            if self.builder.func.use_count(reg) > MANY_USES {
                self.postponed.push(def);
                continue;
            }
            // Many rules need `one_use`, which may have just become true for the remaining user.
            self.worklist.extend(self.builder.func.only_user(reg));
            self.worklist.push(def);
        }
    }

    #[inline(always)]
    fn erase_if_dead(&mut self, inst: Inst) -> bool {
        erase_if_dead(self.builder.func, self.builder.pass.module, inst)
    }
}

#[inline(always)]
fn erase_if_dead(func: &mut Function, module: &Module, inst: Inst) -> bool {
    let is_dead = is_trivially_dead(func, inst);
    if is_dead {
        erase_dead(func, module, inst);
    }
    is_dead
}
