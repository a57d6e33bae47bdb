//! Proves rules, from the same checked arms that the matcher runs.
//!
//! An arm is checked case by case. A case fixes the types and predicates; constants, flags and the
//! values of registers stay unknown. A rule is proved at a type if every case of every arm is.

mod externs;
mod graph;
mod matching;
mod rewriting;
mod shapes;
mod tape;

use std::fmt;

use indexmap::IndexMap;
use rllc_mir::{Facts, Type};
use rllc_rules::table::{Action, Program, Step};
use rllc_rules::{CheckedArm, Compiler, Extern};

use crate::term;
use crate::verdict::{Counterexample, Options};
use matching::Case;
use shapes::{FURTHER_TYPES, MAIN_TYPES, Shapes};
use tape::Tape;

/// Of one arm at one type.
const MAX_CASES: usize = 50_000;

/// What compiled rules refer to.
pub struct RuleBook<'a> {
    facts: &'a Facts,
    program: Program,
    externs: Vec<Extern>,
}

/// Why a case was not followed to its end.
enum Exit {
    /// An expression has failed, or the arm does not match.
    NoMatch,
    /// No function is as the tape describes it.
    Impossible,
    Unsupported(String),
    /// The arm builds this, which is not valid.
    IllTyped(String),
}

impl Exit {
    fn unsupported(reason: &str) -> Exit {
        Exit::Unsupported(reason.to_owned())
    }

    fn no_semantics(name: &str) -> Exit {
        Exit::Unsupported(format!("{name} has no semantics in rules"))
    }
}

enum Outcome {
    Holds,
    Fails(Counterexample),
    Undecided,
}

/// From best to worst.
#[derive(Clone, PartialEq, Eq, Debug)]
pub enum Status {
    NeverApplicable,
    Proved,
    Unknown(String),
    /// With the line of the arm.
    Refuted(usize, Counterexample),
}

impl Status {
    fn rank(&self) -> u8 {
        match self {
            Status::NeverApplicable => 0,
            Status::Proved => 1,
            Status::Unknown(_) => 2,
            Status::Refuted(..) => 3,
        }
    }
}

#[derive(Clone, Debug)]
pub enum RuleReport {
    /// The rule has only arms that this Rust function applies.
    InRust(String),
    ByType(IndexMap<Type, Status>),
}

impl RuleReport {
    /// The worst status at any type; `None` for a rule in Rust.
    pub fn status(&self) -> Option<&Status> {
        let RuleReport::ByType(statuses) = self else { return None };
        statuses.values().rev().max_by_key(|status| status.rank())
    }
}

impl fmt::Display for RuleReport {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let statuses = match self {
            RuleReport::InRust(action) => {
                return write!(out, "not declarative: it calls {action}()");
            }
            RuleReport::ByType(statuses) => statuses,
        };
        let types = |wanted: &dyn Fn(&Status) -> bool| {
            let types = statuses.iter().filter(|(_, status)| wanted(status));
            types.map(|(ty, _)| ty.to_string()).collect::<Vec<_>>().join(", ")
        };
        let proved = types(&|status| *status == Status::Proved);
        match self.status() {
            None | Some(Status::NeverApplicable) => write!(out, "never applicable"),
            Some(Status::Proved) => write!(out, "proved at {proved}"),
            Some(worst @ Status::Refuted(line, counterexample)) => {
                let at = types(&|status| status == worst);
                write!(out, "refuted at {at}, in the arm on line {line}{counterexample}")
            }
            Some(Status::Unknown(reason)) => {
                let at = types(&|status| matches!(status, Status::Unknown(_)));
                match proved.is_empty() {
                    true => write!(out, "unknown: {reason}"),
                    false => write!(out, "unknown at {at}: {reason}; proved at {proved}"),
                }
            }
        }
    }
}

impl<'a> RuleBook<'a> {
    /// For the rules that `compiler` has checked so far.
    pub fn new(compiler: &Compiler<'_>, facts: &'a Facts) -> RuleBook<'a> {
        let externs = compiler.externs().map(|(function, _)| function.clone()).collect();
        RuleBook { facts, program: compiler.program(), externs }
    }

    /// Checks the arms of one rule, each given with its line.
    pub fn check(&self, arms: &[(CheckedArm, usize)], options: &Options) -> RuleReport {
        let rust_action = |arm: &CheckedArm| {
            arm.actions.iter().find_map(|action| match action {
                Action::Call { action, .. } => Some(&self.externs[usize::from(*action)].name),
                _ => None,
            })
        };
        let actions: Option<Vec<_>> = arms.iter().map(|(arm, _)| rust_action(arm)).collect();
        if let Some(action) = actions.and_then(|actions| actions.into_iter().next()) {
            return RuleReport::InRust(action.clone());
        }
        let mut statuses: IndexMap<Type, Status> = IndexMap::new();
        for (arm, line) in arms {
            let named = arm.steps.iter().filter_map(|(step, _)| match *step {
                Step::Type { ty, .. } => Some(Type::from_raw(ty)),
                _ => None,
            });
            let named: Vec<Type> = named.collect();
            let mut shapes = Shapes::new(self.facts, named.clone());
            let (mut tried, mut applies) = (Vec::new(), false);
            for types in [&[&MAIN_TYPES[..], &named].concat()[..], &FURTHER_TYPES] {
                for &ty in if applies { &[] } else { types } {
                    let known = statuses.entry(ty).or_insert(Status::NeverApplicable);
                    if tried.contains(&ty) || matches!(known, Status::Unknown(_)) && ty.bits() > 8 {
                        applies |= !tried.contains(&ty);
                        continue;
                    }
                    tried.push(ty);
                    let status = self.check_arm(arm, *line, ty, &mut shapes, options);
                    applies |= status != Status::NeverApplicable;
                    if status.rank() > known.rank() {
                        *known = status;
                    }
                    if matches!(known, Status::Refuted(..)) {
                        return RuleReport::ByType(statuses);
                    }
                }
            }
        }
        RuleReport::ByType(statuses)
    }

    fn check_arm<'b>(
        &'b self,
        arm: &CheckedArm,
        line: usize,
        ty: Type,
        shapes: &mut Shapes<'b>,
        options: &Options,
    ) -> Status {
        let (mut tape, mut status) = (Tape::default(), Status::NeverApplicable);
        for _ in 0..MAX_CASES {
            let outcome = term::scope(|| {
                let mut case = Case::new(self, options.conventions, &mut tape, shapes);
                case.match_root(arm.root, ty)?;
                case.check(arm, options.solver(), status != Status::NeverApplicable)
            });
            match outcome {
                Err(Exit::NoMatch | Exit::Impossible) => {}
                Ok(Outcome::Holds) if status == Status::NeverApplicable => status = Status::Proved,
                Ok(Outcome::Holds) => {}
                Ok(Outcome::Fails(counterexample)) => return Status::Refuted(line, counterexample),
                Ok(Outcome::Undecided) => {
                    return Status::Unknown("the solver ran out of time".to_owned());
                }
                Err(Exit::Unsupported(reason)) => status = Status::Unknown(reason),
                Err(Exit::IllTyped(what)) => {
                    status = Status::Unknown(format!("it may build {what}"))
                }
            }
            if !tape.advance() {
                return status;
            }
        }
        Status::Unknown("it has too many cases".to_owned())
    }
}
