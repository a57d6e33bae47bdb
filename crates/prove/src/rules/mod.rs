//! Proves rules, from the same checked arms that the matcher runs.
//!
//! An arm is checked case by case. A case fixes the types and predicates; constants, flags and the
//! values of registers stay unknown. A rule is proved at a type if every case of every arm is.

mod conformance;
mod contraction;
mod contracts;
mod emitted;
mod graph;
mod instructions;
mod judging;
mod matching;
mod memory;
mod report;
mod rewriting;
mod selection;
mod shapes;
mod solving;
mod tape;
mod types;
mod values;

use std::cell::OnceCell;

use indexmap::{IndexMap, IndexSet};
use rllc_mir::ir::DataLayout;
use rllc_mir::{Facts, Feature, Opcode, Subtarget, Type};
use rllc_rules::formula::Contract;
use rllc_rules::table::{Action, Program, Step};
use rllc_rules::{CheckedArm, Compiler, Extern};

use crate::formula::Exit;
use crate::semantics::{Conventions, is_float_operand, relaxed};
use crate::solver::why_undecided;
use crate::term;
use crate::verdict::{Counterexample, Options};
pub use conformance::{Call, Given};
use emitted::Selection;
pub use instructions::possible_flags;
use judging::Rewrite;
use matching::Case;
pub use report::{RuleReport, Status, UndefCaveat};
use selection::Selecting;
pub use selection::{Legality, LegalityQuestion};
use shapes::Shapes;
use solving::Lemmas;
use tape::Tape;
use types::Grid;

/// Of one arm at one type.
const MAX_CASES: usize = 200_000;
/// Once a rule cannot be proved, it gets this part of the limits: a fault is quickly found.
const SEARCH_SHARE: u32 = 10;
/// Pointers of other widths are looked for in the address spaces below this.
const ADDRESS_SPACES: u32 = 16;
/// The prelude's test for what the reader of TableGen does not understand.
const UNREAD_GUARD: &str = "unread_guard";

/// What compiled rules refer to.
pub struct RuleBook<'a> {
    facts: &'a Facts,
    program: Program,
    externs: Vec<Extern>,
    contracts: Vec<Option<Contract>>,
}

/// The machine for which rules are proved, and at which types.
pub struct RuleTarget<'a> {
    pub conventions: Conventions,
    pub data_layout: &'a DataLayout,
    pub lane_index: Type,
    pub subtarget: &'a Subtarget,
    /// Whether the user has chosen the features. If not, any are possible but `fixed_features`.
    pub has_subtarget: bool,
    pub fixed_features: &'a [Feature],
    /// Runs an extern whose arguments and result are words.
    pub call: &'a dyn Fn(u16, &[i64]) -> Option<i64>,
    /// The best answer on any of the subtargets that are possible.
    pub legality: &'a dyn Fn(&LegalityQuestion) -> Legality,
    /// To try beside the usual ones.
    pub extra_types: &'a [Type],
    /// Of a lane of the root.
    pub max_width: u32,
}

enum Outcome {
    Holds,
    Fails(Counterexample),
    /// It fails, unless the test with this name and no contract excludes the case.
    FailsUnless(String, Counterexample),
    Undecided,
}

impl RuleTarget<'_> {
    fn pointer(&self, address_space: u32) -> Type {
        Type::pointer(address_space, self.data_layout.pointer_bits(address_space))
    }

    /// One for each width of a plain address.
    fn pointers(&self) -> IndexSet<Type> {
        let mut by_width = IndexMap::new();
        for pointer in (0..ADDRESS_SPACES).map(|space| self.pointer(space)) {
            by_width.entry(pointer.bits()).or_insert(pointer);
        }
        by_width.into_values().filter(|pointer| pointer.bits() <= 64).collect()
    }
}

/// The check of one rule.
struct Run<'a> {
    book: &'a RuleBook<'a>,
    target: &'a RuleTarget<'a>,
    options: &'a Options,
    is_selection: bool,
    lemmas: Lemmas,
    unguarded: OnceCell<Counterexample>,
    report: RuleReport,
}

impl<'a> RuleBook<'a> {
    /// For the rules that `compiler` has checked so far.
    pub fn new(
        compiler: &Compiler<'_>,
        facts: &'a Facts,
    ) -> Result<RuleBook<'a>, rllc_rules::Error> {
        let externs = compiler.externs().map(|(function, _)| function.clone()).collect();
        Ok(RuleBook {
            facts,
            program: compiler.program(),
            externs,
            contracts: compiler.contracts()?,
        })
    }

    /// Checks the arms of one rule, each given with its line.
    pub fn check(
        &self,
        arms: &[(CheckedArm, usize)],
        is_selection: bool,
        target: &RuleTarget<'_>,
        options: &Options,
    ) -> RuleReport {
        let mut run = Run {
            book: self,
            target,
            options,
            is_selection,
            lemmas: Lemmas::default(),
            unguarded: OnceCell::new(),
            report: RuleReport::default(),
        };
        for orders in arms.chunk_by(|_, (next, _)| next.is_reordering) {
            let (arm, line) = &orders[0];
            if let Some(action) = self.rust_action(arm) {
                run.report.rust_action.get_or_insert_with(|| action.to_owned());
                continue;
            }
            let reached = orders.iter().filter(|(arm, line)| run.check_arm(arm, *line)).count();
            if reached == 0 {
                let reason = format!("no type that was tried reaches the arm on line {line}");
                run.report.gap.get_or_insert(Status::Unknown(reason));
            }
        }
        if is_selection && matches!(run.report.status(), Some(Status::NeverApplicable)) {
            let reason = "no legal type that was tried reaches it".to_owned();
            run.report
                .statuses
                .values_mut()
                .for_each(|status| *status = Status::Unknown(reason.clone()));
        }
        RuleReport { unguarded: run.unguarded.into_inner().map(Box::new), ..run.report }
    }

    /// An action of the arm that has no contract.
    pub fn rust_action(&self, arm: &CheckedArm) -> Option<&str> {
        let called = arm.actions.iter().filter_map(|action| match action {
            Action::Call { action, .. } => Some(usize::from(*action)),
            _ => None,
        });
        let unknown = called.into_iter().find(|&action| self.contracts[action].is_none());
        unknown.map(|action| self.externs[action].name.as_str())
    }

    fn is_evaluated(&self, function: u16) -> bool {
        self.contracts[usize::from(function)] == Some(Contract::Evaluated)
    }
}

/// One arm at one type.
#[derive(Clone, Copy)]
struct Task<'a> {
    arm: &'a CheckedArm,
    line: usize,
    ty: Type,
    tries_undef: bool,
    sketches_floats: bool,
    /// Of the root of a `select` rule.
    least: Legality,
    is_lax: bool,
}

fn matched_opcodes(arm: &CheckedArm) -> impl Iterator<Item = Opcode> {
    let inner = arm.steps.iter().filter_map(|&(step, _)| match step {
        Step::Def { opcode, .. } => Some(Opcode(opcode)),
        _ => None,
    });
    inner.chain([arm.root])
}

impl<'a> Run<'a> {
    /// Whether any type reaches the arm.
    fn check_arm(&mut self, arm: &CheckedArm, line: usize) -> bool {
        let grid = Grid::new(self.book, self.target, arm);
        if self.is_selection {
            self.check_selection(arm, line, grid);
            return true;
        }
        let (roots, last_resorts) = (grid.roots(), grid.last_resorts());
        let mut shapes = Shapes::new(self.book.facts, self.target, grid);
        let mut tried: IndexMap<Type, bool> = IndexMap::new();
        let mut applies_at = |ty: Type| {
            // Undefs are tried in long vectors only where nothing shorter fits.
            let tries_undef = ty.lanes() <= 2 || !tried.values().any(|&applies| applies);
            let task = Task {
                arm,
                line,
                ty,
                tries_undef,
                sketches_floats: false,
                least: Legality::Illegal,
                is_lax: true,
            };
            *tried.entry(ty).or_insert_with(|| self.check_type(task, &mut shapes))
        };
        let reached = roots.iter().filter(|types| types.iter().any(|&ty| applies_at(ty))).count();
        reached > 0 || last_resorts.into_iter().filter(|&ty| applies_at(ty)).count() > 0
    }

    /// Checks a `select` arm at each type that a register can hold.
    fn check_selection(&mut self, arm: &CheckedArm, line: usize, grid: Grid) {
        let (types, grid) = (grid.register_types(), grid.with_words());
        let mut shapes = Shapes::new(self.book.facts, self.target, grid);
        let accesses = |opcode| memory::address_position(opcode).is_some();
        self.report.leaves_out_atomics |= matched_opcodes(arm).any(accesses);
        self.report.relaxes_floats |= matched_opcodes(arm).any(|opcode| relaxed(opcode) != opcode);
        let task = |ty, least, is_lax| Task {
            arm,
            line,
            ty,
            tries_undef: false,
            sketches_floats: false,
            least,
            is_lax,
        };
        let is_reached = [Legality::Legal, Legality::Custom].into_iter().any(|least| {
            types.iter().filter(|&&ty| self.check_type(task(ty, least, false), &mut shapes)).count()
                > 0
        });
        if is_reached {
            return;
        }
        // What is illegal here may be legal with a feature that no instruction's entry names, so
        // the arm must still hold: with a legal root if there is one, or else with any.
        let mut applicable = |least| {
            let statuses = types
                .iter()
                .map(|&ty| (ty, self.check_cases(task(ty, least, true), &mut shapes).0));
            let mut statuses = statuses.filter(|at| at.1 != Status::NeverApplicable).peekable();
            statuses.peek()?;
            Some(statuses.find(|(_, status)| *status != Status::Proved))
        };
        if let Some(Some((ty, _))) =
            applicable(Legality::Legal).or_else(|| applicable(Legality::Illegal))
        {
            self.report.gap.get_or_insert(Status::Unknown(format!(
                "no legal type that was tried reaches the arm on line {line}, and it is not proved \
                 at {ty}"
            )));
        }
    }

    /// Whether the arm applies.
    fn check_type(&mut self, task: Task<'_>, shapes: &mut Shapes<'a>) -> bool {
        let is_refuted = matches!(self.report.worst(), Some(Status::Refuted(..)));
        if is_refuted || task.ty.element_bits() > self.target.max_width {
            return false;
        }
        let sketched = matched_opcodes(task.arm)
            .any(|opcode| [0, 1].iter().any(|&at| is_float_operand(relaxed(opcode), at)))
            .then(|| self.check_cases(Task { sketches_floats: true, ..task }, shapes));
        let (status, undef) = match sketched {
            Some(settled @ (Status::Proved | Status::NeverApplicable, _)) => settled,
            _ => self.check_cases(task, shapes),
        };
        self.report.undef = self.report.undef.take().or(undef);
        let applies = status != Status::NeverApplicable;
        let known = self.report.statuses.entry(task.ty).or_insert(Status::NeverApplicable);
        if status.rank() > known.rank() {
            *known = status;
        }
        applies
    }

    fn check_cases(
        &self,
        task: Task<'_>,
        shapes: &mut Shapes<'a>,
    ) -> (Status, Option<UndefCaveat>) {
        let Task { arm, line, ty, sketches_floats, least, is_lax, .. } = task;
        let conventions = Conventions { sketches_floats, ..self.target.conventions };
        let (mut tape, mut status, mut undef) = (Tape::default(), Status::NeverApplicable, None);
        let tries_undef = task.tries_undef && self.report.undef.is_none();
        let is_lost =
            self.report.statuses.values().any(|status| matches!(status, Status::Unknown(_)));
        let share = if is_lost { SEARCH_SHARE } else { 1 };
        let options = Options {
            time_limit: self.options.time_limit / share,
            work_limit: self.options.work_limit.map(|limit| limit.div_ceil(share.into())),
            ..*self.options
        };
        for _ in 0..MAX_CASES {
            let outcome = term::scope(|| {
                let mut case =
                    Case { conventions, ..Case::new(self.book, self.target, &mut tape, shapes) };
                case.selecting =
                    self.is_selection.then(|| Selecting { least, is_lax, asked: Vec::new() });
                case.graph.relaxes_floats = self.report.relaxes_floats;
                case.match_root(arm.root, ty)?;
                arm.steps.iter().try_for_each(|&(step, _)| case.step(step))?;
                case.name_registers(arm);
                case.settle_constants();
                let mut matched = case.graph.clone();
                let failure = case.run(&arm.actions).err();
                let failure = failure.or_else(|| case.check_root_is_selected().err());
                case.add_found_registers(&mut matched);
                case.settle_unread_splats(&mut matched);
                let selection = self.is_selection.then(|| {
                    let (subtarget, matched) = (self.target.subtarget, matched.instructions.len());
                    case.erase_dead(matched);
                    Selection { subtarget, features: case.known_features(matched), matched }
                });
                let rewrite = Rewrite {
                    facts: self.book.facts,
                    conventions,
                    lemmas: &self.lemmas,
                    before: &matched,
                    after: &case.graph,
                    guard: case.guard,
                    observed: &case.observed,
                    guess: case.guess.as_deref(),
                    selection: selection.as_ref(),
                };
                let outcome =
                    rewrite.judge(failure, options.solver(), status != Status::NeverApplicable)?;
                if matches!(outcome, Outcome::Holds) && tries_undef && undef.is_none() {
                    undef = rewrite.judge_undefs(options.solver().share(2));
                }
                Ok(outcome)
            });
            match outcome {
                Err(Exit::NoMatch | Exit::Impossible) => {}
                Ok(Outcome::Holds) if status == Status::NeverApplicable => status = Status::Proved,
                Ok(Outcome::Holds) => {}
                Ok(Outcome::Fails(counterexample)) => {
                    return (Status::Refuted(line, counterexample), None);
                }
                Ok(Outcome::FailsUnless(test, counterexample)) => {
                    if !sketches_floats {
                        self.unguarded.get_or_init(|| counterexample);
                    }
                    let reason = match &*test {
                        UNREAD_GUARD => "it depends on a guard that is not understood".into(),
                        _ => format!("{test}() has no contract"),
                    };
                    return (Status::Unknown(reason), undef);
                }
                Ok(Outcome::Undecided) => return (Status::Unknown(why_undecided()), undef),
                Err(Exit::Unsupported(reason)) => status = Status::Unknown(reason),
                Err(Exit::IllTyped(what)) => {
                    status = Status::Unknown(format!("it may build {what}"))
                }
            }
            if !tape.advance() || sketches_floats && matches!(status, Status::Unknown(_)) {
                return (status, undef);
            }
        }
        (Status::Unknown("it has too many cases".to_owned()), undef)
    }
}
