//! An arm as `src` and `tgt` functions of LLVM IR, for Alive2.
//!
//! IR has no symbolic types, predicates or flags. So an arm is written at the first scalar types
//! that it fits, once for each predicate, and once for each least set of flags that gives another `tgt`.

mod case;
mod expressions;
mod ir;
mod opcodes;

use indexmap::{IndexMap, IndexSet};
use rllc_mir::{InstFlags, Predicate, Type, op};
use rllc_prove::{RuleTarget, is_well_typed, possible_flags};
use rllc_rules::table::Step;
use rllc_rules::{CheckedRule, RuleKind};

use super::pattern::{Pattern, Place};
use super::{Exporter, Outcome};
use crate::type_classes::type_index;
use case::{Case, Choice, Stop};
use ir::Pair;

const WIDTHS: [u32; 5] = [32, 64, 16, 8, 1];
/// Of the choices of types, and likewise of predicates and of flags.
const CHOICE_LIMIT: usize = 20_000;

/// A file for Alive2, as it is written rule by rule.
#[derive(Default)]
pub struct Alive2 {
    pairs: usize,
    declarations: IndexSet<String>,
}

impl Alive2 {
    /// The functions for a rule. The first two of a file are called just `src` and `tgt`. The error
    /// says why there are none.
    pub fn rule(
        &mut self,
        exporter: &Exporter<'_>,
        rule: &CheckedRule,
        target: &RuleTarget<'_>,
    ) -> Result<String, String> {
        if rule.kind == RuleKind::Selection {
            return Err("it builds machine instructions".into());
        }
        let mut pairs = IndexSet::new();
        for (arm, _) in &rule.arms {
            pairs.extend(pairs_of(Pattern::new(exporter, arm)?, target)?);
        }
        let mut parts = Vec::new();
        for (index, pair) in pairs.iter().enumerate() {
            let suffix = if self.pairs == 0 {
                String::new()
            } else {
                format!("_{}.{}", rule.name, index + 1)
            };
            self.pairs += 1;
            self.declarations.extend(pair.declarations.iter().cloned());
            parts.push(pair.functions(&suffix));
        }
        Ok(parts.join("\n"))
    }

    /// What ends the file.
    pub fn declarations(&self) -> String {
        self.declarations.iter().map(|line| format!("{line}\n")).collect()
    }
}

/// Each way to take one of each list's options, the earlier options first.
fn combinations<T: Clone>(options: &[Vec<T>]) -> Outcome<Vec<Vec<T>>> {
    options.iter().try_fold(vec![Vec::new()], |lists, own| {
        if lists.len() * own.len() > CHOICE_LIMIT {
            return Err("it has too many types, predicates or flags to choose".to_owned());
        }
        Ok(lists
            .iter()
            .flat_map(|list| own.iter().map(|next| [list.clone(), vec![next.clone()]].concat()))
            .collect())
    })
}

fn pairs_of(mut pattern: Pattern<'_>, target: &RuleTarget<'_>) -> Outcome<Vec<Pair>> {
    let predicates = pattern.instructions.iter().map(|matched| {
        let is_float = matched.opcode == op::G_FCMP;
        match matched.opcode {
            op::G_ICMP | op::G_FCMP => {
                Predicate::ALL.into_iter().filter(|each| each.is_float() == is_float).collect()
            }
            _ => vec![Predicate::Eq],
        }
    });
    let predicates = combinations(&predicates.collect::<Vec<_>>())?;
    let flags = pattern.instructions.iter().map(|matched| {
        let own = possible_flags(matched.opcode) & (InstFlags::POISON | InstFlags::NSZ);
        own.iter().fold(vec![InstFlags::empty()], |sets, flag| {
            sets.iter().flat_map(|&set| [set, set | flag]).collect()
        })
    });
    let flags = combinations(&flags.collect::<Vec<_>>())?;
    for types in typings(&mut pattern, target)? {
        let mut pairs = Vec::new();
        for predicates in &predicates {
            let mut least: Vec<(&[InstFlags], Pair)> = Vec::new();
            for flags in &flags {
                let pair =
                    match Case::new(&pattern, target, Choice { types: &types, predicates, flags })
                        .pair()
                    {
                        Ok(pair) => pair,
                        Err(Stop::NoMatch) => continue,
                        Err(Stop::Refused(reason)) => return Err(reason),
                    };
                let says_more = |(fewer, other): &(&[InstFlags], Pair)| {
                    other.has_same_target(&pair)
                        && fewer.iter().zip(flags).all(|(&few, &many)| many.contains(few))
                };
                if !least.iter().any(says_more) {
                    least.push((flags, pair));
                }
            }
            pairs.extend(least.into_iter().map(|(_, pair)| pair));
        }
        if !pairs.is_empty() {
            return Ok(pairs);
        }
    }
    Err("it fits no scalar types of LLVM IR".into())
}

/// The well-typed choices of a scalar for each class of registers, the usual widths first.
fn typings(
    pattern: &mut Pattern<'_>,
    target: &RuleTarget<'_>,
) -> Outcome<Vec<IndexMap<Place, Type>>> {
    let mut operands = Vec::new();
    for (index, matched) in pattern.instructions.iter().enumerate() {
        let info = pattern.exporter.facts.opcode(matched.opcode);
        opcodes::check(info, matched.results)?;
        let typed =
            (0..matched.count).filter(|&at| type_index(info, matched.results, at).is_some());
        operands.push((
            matched.opcode,
            typed.map(|at| pattern.register((index, at))).collect::<Vec<_>>(),
        ));
    }
    for (_, places) in operands.iter().filter(|(opcode, _)| opcodes::has_amount(*opcode)) {
        pattern.types.join(places[0], places[places.len() - 1]);
    }
    let classes: IndexSet<Place> =
        operands.iter().flat_map(|(_, places)| places).map(|at| pattern.types.leader(at)).collect();
    let named = pattern.tests.iter().filter_map(|step| match *step {
        Step::Type { ty, .. } => Some(Type::from_raw(ty)),
        _ => None,
    });
    let types = target.extra_types.iter().copied().chain(WIDTHS.map(Type::scalar)).chain(named);
    let types: IndexSet<Type> =
        types.filter(|ty| ty.is_scalar() && ty.bits() <= i64::BITS).collect();
    let choices = combinations(&vec![Vec::from_iter(types); classes.len()])?.into_iter();
    let choices =
        choices.map(|types| classes.iter().copied().zip(types).collect::<IndexMap<_, _>>());
    let fits = |choice: &IndexMap<Place, Type>| {
        operands.iter().all(|(opcode, places)| {
            let types: Vec<Type> =
                places.iter().map(|at| choice[&pattern.types.leader(at)]).collect();
            is_well_typed(*opcode, &types)
        })
    };
    Ok(choices.filter(fits).collect())
}
