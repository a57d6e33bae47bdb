//! The verdict on a rule.

use std::fmt;

use indexmap::IndexMap;
use rllc_mir::Type;

use crate::verdict::Counterexample;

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
    pub(super) fn rank(&self) -> u8 {
        match self {
            Status::NeverApplicable => 0,
            Status::Proved => 1,
            Status::Unknown(_) => 2,
            Status::Refuted(..) => 3,
        }
    }
}

/// A proof holds only while an input is not undef.
#[derive(Clone, Debug)]
pub struct UndefCaveat {
    pub input: String,
    /// Whether the rule is wrong otherwise, rather than not proved.
    pub is_wrong: bool,
}

#[derive(Clone, Debug, Default)]
pub struct RuleReport {
    /// Of the declarative arms, by the type of the root.
    pub statuses: IndexMap<Type, Status>,
    /// A Rust function that rewrites for some arm, which is then not checked.
    pub rust_action: Option<String>,
    pub undef: Option<UndefCaveat>,
    /// Whether it is a `select` rule for accesses, whose atomic orderings are not looked at.
    pub(super) leaves_out_atomics: bool,
    /// Whether it is a `select` rule for strict float operations, which are taken for plain ones.
    pub(super) relaxes_floats: bool,
    /// Unknown, if no type has reached some arm.
    pub(super) gap: Option<Status>,
    /// A case in which the rule is wrong, unless a test without a contract excludes it.
    pub(super) unguarded: Option<Box<Counterexample>>,
}

impl RuleReport {
    /// The worst status at any type; `None` if an arm is in Rust and no other is refuted.
    pub fn status(&self) -> Option<&Status> {
        self.worst()
            .filter(|worst| self.rust_action.is_none() || matches!(worst, Status::Refuted(..)))
    }

    pub(super) fn worst(&self) -> Option<&Status> {
        let worst = self.statuses.values().rev().max_by_key(|status| status.rank());
        self.gap.as_ref().filter(|_| worst == Some(&Status::Proved)).or(worst)
    }

    fn types(&self, wanted: impl Fn(&Status) -> bool) -> String {
        let types = self.statuses.iter().filter(|(_, status)| wanted(status));
        let mut types: Vec<Type> = types.map(|(&ty, _)| ty).collect();
        types.sort_by_key(|ty| (ty.lanes(), ty.has_pointers(), ty.address_space(), ty.bits()));
        types.iter().map(Type::to_string).collect::<Vec<_>>().join(", ")
    }
}

impl fmt::Display for RuleReport {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let (Some(action), None) = (&self.rust_action, self.status()) {
            let rest = if self.statuses.is_empty() { "" } else { "; its other arms: " };
            write!(out, "not declarative: it calls {action}(){rest}")?;
        }
        let proved = self.types(|status| *status == Status::Proved);
        let undef = match &self.undef {
            Some(UndefCaveat { input, is_wrong: true }) => {
                format!(", but wrong if {input} is undef")
            }
            Some(UndefCaveat { input, .. }) => format!(", and undecided if {input} is undef"),
            None if self.leaves_out_atomics => ", for accesses that are not atomic".to_owned(),
            None if self.relaxes_floats => {
                ", for the default rounding, and apart from exceptions".to_owned()
            }
            None => String::new(),
        };
        match self.worst() {
            None if self.rust_action.is_some() => Ok(()),
            None | Some(Status::NeverApplicable) => write!(out, "never applicable"),
            Some(Status::Proved) => write!(out, "proved at {proved}{undef}"),
            Some(worst @ Status::Refuted(line, counterexample)) => {
                let at = self.types(|status| status == worst);
                write!(out, "refuted at {at}, in the arm on line {line}{counterexample}")
            }
            Some(Status::Unknown(reason)) if proved.is_empty() => write!(out, "unknown: {reason}"),
            Some(Status::Unknown(reason)) => {
                match self.types(|status| matches!(status, Status::Unknown(_))).as_str() {
                    "" => write!(out, "unknown: {reason}; the others hold at {proved}{undef}"),
                    at => write!(out, "unknown at {at}: {reason}; proved at {proved}{undef}"),
                }
            }
        }?;
        match (&self.unguarded, self.worst()) {
            (Some(case), Some(Status::Unknown(_))) => {
                write!(out, "\n  the guard must exclude:{case}")
            }
            _ => Ok(()),
        }
    }
}
