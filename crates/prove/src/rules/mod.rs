//! Proves rules, from the same checked arms that the matcher runs.
//!
//! An arm is checked case by case. A case fixes the types and predicates; constants, flags and the
//! values of registers stay unknown. A rule is proved at a type if every case of every arm is.

mod analyses;
mod externs;
mod graph;
mod matching;
mod rewriting;
mod shapes;
mod tape;

use std::fmt;

use indexmap::{IndexMap, IndexSet};
use rllc_mir::{Facts, Type};
use rllc_rules::table::{Action, Program, Step};
use rllc_rules::{CheckedArm, Compiler, Extern};

use crate::term;
use crate::verdict::{Counterexample, GAVE_UP, Options};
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

#[derive(Clone, Debug, Default)]
pub struct RuleReport {
    /// Of the declarative arms, by the type of the root.
    pub statuses: IndexMap<Type, Status>,
    /// A Rust function that rewrites for some arm, which is then not checked.
    pub rust_action: Option<String>,
}

impl RuleReport {
    /// The worst status at any type; `None` if an arm is in Rust and no other is refuted.
    pub fn status(&self) -> Option<&Status> {
        self.worst()
            .filter(|worst| self.rust_action.is_none() || matches!(worst, Status::Refuted(..)))
    }

    fn worst(&self) -> Option<&Status> {
        self.statuses.values().rev().max_by_key(|status| status.rank())
    }

    fn types(&self, wanted: impl Fn(&Status) -> bool) -> String {
        let types = self.statuses.iter().filter(|(_, status)| wanted(status));
        types.map(|(ty, _)| ty.to_string()).collect::<Vec<_>>().join(", ")
    }
}

impl fmt::Display for RuleReport {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let (Some(action), None) = (&self.rust_action, self.status()) {
            let rest = if self.statuses.is_empty() { "" } else { "; its other arms: " };
            write!(out, "not declarative: it calls {action}(){rest}")?;
        }
        let proved = self.types(|status| *status == Status::Proved);
        match self.worst() {
            None if self.rust_action.is_some() => Ok(()),
            None | Some(Status::NeverApplicable) => write!(out, "never applicable"),
            Some(Status::Proved) => write!(out, "proved at {proved}"),
            Some(worst @ Status::Refuted(line, counterexample)) => {
                let at = self.types(|status| status == worst);
                write!(out, "refuted at {at}, in the arm on line {line}{counterexample}")
            }
            Some(Status::Unknown(reason)) if proved.is_empty() => write!(out, "unknown: {reason}"),
            Some(Status::Unknown(reason)) => {
                let at = self.types(|status| matches!(status, Status::Unknown(_)));
                write!(out, "unknown at {at}: {reason}; proved at {proved}")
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

    /// Checks the arms of one rule, each given with its line, at roots with lanes of at most
    /// `max_width` bits.
    pub fn check(
        &self,
        arms: &[(CheckedArm, usize)],
        max_width: u32,
        options: &Options,
    ) -> RuleReport {
        let mut report = RuleReport::default();
        for (arm, line) in arms {
            if let Some(action) = self.rust_action(arm) {
                report.rust_action.get_or_insert_with(|| action.to_owned());
                continue;
            }
            let named = arm.steps.iter().filter_map(|(step, _)| match *step {
                Step::Type { ty, .. } => Some(Type::from_raw(ty)),
                _ => None,
            });
            let named: IndexSet<Type> = named.collect();
            let first: IndexSet<Type> = MAIN_TYPES.into_iter().chain(named.clone()).collect();
            let mut shapes = Shapes::new(self.facts, named.into_iter().collect());
            let mut applies = false;
            for (index, &ty) in first.iter().chain(&FURTHER_TYPES).enumerate() {
                if applies && index == first.len() {
                    break;
                } else if ty.element_bits() > max_width {
                    continue;
                }
                let known = report.statuses.entry(ty).or_insert(Status::NeverApplicable);
                // Another arm has used up the time at this type; the narrow ones find most faults.
                let is_lost = *known == Status::Unknown(GAVE_UP.to_owned()) && ty.bits() > 8;
                let status = if is_lost {
                    known.clone()
                } else {
                    self.check_arm(arm, *line, ty, &mut shapes, options)
                };
                applies |= status != Status::NeverApplicable;
                if status.rank() > known.rank() {
                    *known = status;
                }
                if matches!(known, Status::Refuted(..)) {
                    return report;
                }
            }
        }
        report
    }

    fn rust_action(&self, arm: &CheckedArm) -> Option<&str> {
        let called = arm.actions.iter().filter_map(|action| match action {
            Action::Call { action, .. } => Some(self.externs[usize::from(*action)].name.as_str()),
            _ => None,
        });
        called.into_iter().find(|name| !rewriting::KNOWN_ACTIONS.contains(name))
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
                    return Status::Unknown(GAVE_UP.to_owned());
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
