//! Replacing each use of a named pattern by one of its cases.
//!
//! An arm becomes one arm for each combination of cases, so the checker, the executor and the
//! prover never see a named pattern. A case's names are made local to the use, and each result's
//! name is tied to the pattern that the caller wrote for it.

use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::arms::{parse_arm, parse_case, split};
use super::ast::{Arm, Case, Clause, Form, LOCAL_MARK, Line, Name, Term, spelling};
use super::expand::{Budget, paste_into};
use super::items::{Items, NamedPattern, Rule};
use super::loops::Unroller;
use crate::Span;
use crate::diagnostic::{Mistake, Result, counted};

/// The most `{a, b}` in one arm, since each doubles it.
const EITHER_LIMIT: u32 = 8;
/// Bounds the depth of an inlined term, and so of all recursion on it.
const DEPTH_LIMIT: usize = 200;

/// The arms of `rule`, with loops and named patterns written out. Each arm as written gives its
/// repetitions, or its first mistake.
pub(crate) fn expand_rule(items: &Items, rule: &Rule, span: Span) -> Vec<Result<Vec<Arm>>> {
    let mut inliner = Inliner::new(items, Budget::new(span, rule.family_size));
    let arms = split(&rule.body, "match").into_iter().map_while(|tokens| {
        let tokens = [&rule.header, tokens].concat();
        (!inliner.budget.is_spent()).then(|| {
            let written =
                Unroller { items, span, budget: &mut inliner.budget }.unroll(&tokens, parse_arm)?;
            let mut arms = Vec::new();
            written.into_iter().try_for_each(|arm| inliner.combinations(arm, &mut arms))?;
            Ok(arms)
        })
    });
    arms.collect()
}

/// Finds the mistakes in a pattern that show without a use of it.
pub(crate) fn check_pattern(items: &Items, declared: &(Span, NamedPattern)) -> Result<()> {
    Inliner::new(items, Budget::new(declared.0, 1)).cases(declared).map(drop)
}

struct Inliner<'a> {
    items: &'a Items,
    budget: Budget,
    parsed: FxHashMap<Span, Rc<[Case]>>,
    /// For each use met in the arm, the case taken and the number of cases.
    choices: Vec<(usize, usize)>,
    /// What the cases taken so far add to the arm.
    added: Additions,
}

#[derive(Default)]
struct Additions {
    uses: usize,
    priority: i64,
    either_count: u32,
    clauses: Vec<Clause>,
    /// The operand to build for each name that a `yield` gives.
    yields: FxHashMap<Name, Term>,
}

impl<'a> Inliner<'a> {
    fn new(items: &'a Items, budget: Budget) -> Self {
        let (parsed, choices, added) = Default::default();
        Inliner { items, budget, parsed, choices, added }
    }

    fn cases(&mut self, (span, pattern): &(Span, NamedPattern)) -> Result<Rc<[Case]>> {
        if let Some(cases) = self.parsed.get(span) {
            return Ok(cases.clone());
        }
        let mut unroller = Unroller { items: self.items, span: *span, budget: &mut self.budget };
        let mut cases = Vec::new();
        for tokens in split(&pattern.body, "case") {
            cases.extend(unroller.unroll(tokens, parse_case)?);
        }
        if cases.is_empty() {
            return span.fail("this pattern has no case");
        }
        cases.iter_mut().try_for_each(|case| check_results(case, &pattern.results))?;
        Ok(self.parsed.entry(*span).or_insert(cases.into()).clone())
    }

    /// Adds the arm once for each choice of cases; those of the first use vary slowest.
    fn combinations(&mut self, arm: Arm, arms: &mut Vec<Arm>) -> Result<()> {
        self.choices.clear();
        loop {
            arms.push(self.inline_arm(arm.clone())?);
            while self.choices.pop_if(|(taken, count)| *taken + 1 == *count).is_some() {}
            match self.choices.last_mut() {
                Some((taken, _)) => *taken += 1,
                None => return Ok(()),
            }
        }
    }

    fn inline_arm(&mut self, mut arm: Arm) -> Result<Arm> {
        self.added = Additions { either_count: arm.either_count, ..Additions::default() };
        arm.lines.iter_mut().try_for_each(|line| self.line(line))?;
        self.clauses(arm.clauses, 0)?;
        let mut added = std::mem::take(&mut self.added);
        if added.either_count > EITHER_LIMIT {
            return arm
                .span
                .fail(format!("more than {EITHER_LIMIT} operand pairs in either order"));
        } else if added.uses > 0 {
            let lines = arm.lines.iter_mut().flat_map(Line::terms_mut);
            for term in lines.chain(added.clauses.iter_mut().flat_map(Clause::terms_mut)) {
                reject_yielded(term, &added.yields)?;
            }
            for term in arm.statements.iter_mut().flat_map(|statement| statement.terms_mut()) {
                substitute(term, &added.yields, &mut self.budget, 0)?;
            }
        }
        let Additions { priority, either_count, clauses, .. } = added;
        Ok(Arm { priority: arm.priority + priority, either_count, clauses, ..arm })
    }

    fn line(&mut self, line: &mut Line) -> Result<()> {
        line.defs
            .iter_mut()
            .chain(&mut line.operands)
            .try_for_each(|term| self.pattern(term, 0))?;
        let span = line.opcode.span;
        if self.declaration(&line.opcode).is_none() {
            return Ok(());
        }
        self.pattern(&mut line.opcode, 0)?;
        let Form::Inst(inner) = std::mem::replace(&mut line.opcode.form, Form::Wildcard) else {
            return span.fail("as a line of its own, a pattern needs an instruction in each case");
        };
        let (defs, flags) = (std::mem::take(&mut line.defs), line.flags | inner.flags);
        *line = Line { defs, flags, through_copies: line.through_copies, ..*inner };
        Ok(())
    }

    /// Adds these clauses, each `let` followed by those of the cases in it.
    fn clauses(&mut self, clauses: Vec<Clause>, depth: usize) -> Result<()> {
        for mut clause in clauses {
            let place = self.added.clauses.len();
            if let Clause::Let(patterns, _) = &mut clause {
                patterns.iter_mut().try_for_each(|pattern| self.pattern(pattern, depth))?;
            }
            self.added.clauses.insert(place, clause);
        }
        Ok(())
    }

    fn declaration(&self, term: &Term) -> Option<&'a (Span, NamedPattern)> {
        match &term.form {
            Form::Call { name, .. } => self.items.pattern(name, term.span),
            // Without arguments, the name of a pattern that takes some is free for a capture.
            Form::Name(name) => self
                .items
                .pattern(spelling(name), term.span)
                .filter(|(_, found)| found.parameters.is_empty() && found.results.is_empty()),
            _ => None,
        }
    }

    fn pattern(&mut self, term: &mut Term, depth: usize) -> Result<()> {
        check_depth(term, depth)?;
        let Some(declared) = self.declaration(term) else {
            let mut parts = term.subpatterns_mut().into_iter();
            return parts.try_for_each(|part| self.pattern(part, depth + 1));
        };
        let (parameters, results) = arguments(term, declared)?;
        let (mut case, number) = self.next_case(declared)?;
        let local = |name: &str| Name::from(format!("{name}{LOCAL_MARK}{number}"));

        let words = declared.1.parameters.iter().zip(&parameters);
        let words: Vec<_> = words.filter_map(|(name, value)| Some((name, word(value)?))).collect();
        let parameters = declared.1.parameters.iter().map(|name| local(name)).zip(parameters);
        let parameters = parameters.collect();
        let clauses = case.clauses.iter_mut().flat_map(Clause::terms_mut);
        for part in clauses.chain([&mut case.pattern]).chain(case.yields.iter_mut().flatten()) {
            paste(part, &words)?;
            localize(part, &local, self.added.either_count);
            substitute(part, &parameters, &mut self.budget, depth)?;
        }
        self.added.either_count += case.either_count;
        self.added.priority += case.priority;

        let mut yielded = Vec::new();
        for (name, wanted) in declared.1.results.iter().map(|name| local(name)).zip(results) {
            match binding(&mut case, &name) {
                Some(place) => {
                    let (span, form) = (wanted.span, Form::Both(Box::new([place.clone(), wanted])));
                    *place = Term { form, span };
                }
                None => yielded.push((name, wanted)),
            }
        }
        *term = case.pattern;
        self.pattern(term, depth + 1)?;
        self.clauses(case.clauses, depth + 1)?;
        for [result, mut operand] in case.yields {
            substitute(&mut operand, &self.added.yields, &mut self.budget, depth)?;
            for (_, wanted) in yielded.iter().filter(|(name, _)| result.name() == Some(name)) {
                self.name_operand(wanted, &operand)?;
            }
        }
        Ok(())
    }

    /// The case to take at the next use, and the number of that use.
    fn next_case(&mut self, declared: &(Span, NamedPattern)) -> Result<(Case, usize)> {
        let (cases, number) = (self.cases(declared)?, self.added.uses);
        if number == self.choices.len() {
            self.choices.push((0, cases.len()));
        }
        self.added.uses += 1;
        Ok((cases[self.choices[number].0].clone(), number))
    }

    /// Lets the names in `wanted` stand for an operand that is yet to be built.
    fn name_operand(&mut self, wanted: &Term, operand: &Term) -> Result<()> {
        match &wanted.form {
            Form::Wildcard => Ok(()),
            Form::Both(parts) => parts.iter().try_for_each(|part| self.name_operand(part, operand)),
            Form::Name(name) | Form::Reg(name) if !self.added.yields.contains_key(name) => {
                self.added.yields.insert(name.clone(), operand.clone());
                Ok(())
            }
            _ => Err(built_later(wanted, "so it needs a new name here, not a pattern", operand)),
        }
    }
}

fn built_later(place: &Term, consequence: &str, operand: &Term) -> Mistake {
    let message = format!("this result is built only in `emit`, {consequence}");
    place.span.mistake(message).see(operand.span, "by this `yield`")
}

fn check_depth(term: &Term, depth: usize) -> Result<()> {
    if depth > DEPTH_LIMIT {
        let message = format!("patterns nest over {DEPTH_LIMIT} deep, or this one uses itself");
        return term.span.fail(message);
    }
    Ok(())
}

/// Takes from a use what it gives for the parameters, and its patterns for the results.
fn arguments(
    term: &mut Term,
    (declared, pattern): &(Span, NamedPattern),
) -> Result<(Vec<Term>, Vec<Term>)> {
    let Form::Call { name, parameters, args } = &mut term.form else {
        return Ok(Default::default());
    };
    let (takes, gives) = (pattern.parameters.len(), pattern.results.len());
    let message = if parameters.len() != takes {
        format!(
            "`{name}` takes {} in `[...]`, not {}",
            counted(takes, "parameter"),
            parameters.len()
        )
    } else if args.len() != gives {
        format!("`{name}` has {}, not {}", counted(gives, "result"), args.len())
    } else {
        return Ok((std::mem::take(parameters), std::mem::take(args)));
    };
    Err(term.span.mistake(message).see(*declared, "declared here"))
}

/// Each result must be bound by the case's pattern or a `let`, or else be yielded.
fn check_results(case: &mut Case, results: &[Name]) -> Result<()> {
    let mut unbound: Vec<&Name> = results.iter().filter(|r| binding(case, r).is_none()).collect();
    for [result, _] in &case.yields {
        let Some(index) = unbound.iter().position(|&name| result.name() == Some(name)) else {
            return result.span.fail("expected a result of the pattern that has no value yet");
        };
        unbound.remove(index);
    }
    match unbound.first() {
        Some(name) => case.pattern.span.fail(format!("this case gives `{name}` no value")),
        None => Ok(()),
    }
}

/// The place where a case binds a name.
fn binding<'c>(case: &'c mut Case, name: &Name) -> Option<&'c mut Term> {
    fn within<'t>(pattern: &'t mut Term, name: &Name) -> Option<&'t mut Term> {
        if pattern.name() == Some(name) {
            return Some(pattern);
        }
        pattern.subpatterns_mut().into_iter().find_map(|part| within(part, name))
    }
    let lets = case.clauses.iter_mut().flat_map(|clause| match clause {
        Clause::Let(patterns, _) => &mut patterns[..],
        Clause::When(_) => &mut [],
    });
    [&mut case.pattern].into_iter().chain(lets).find_map(|pattern| within(pattern, name))
}

/// The text of a parameter that can be pasted into a name. As in a loop, `""` is none.
fn word(value: &Term) -> Option<String> {
    match &value.form {
        Form::Name(name) => Some(spelling(name).into()),
        Form::Number(number) => Some(number.to_string()),
        Form::Feature(text) if text.is_empty() => Some(String::new()),
        _ => None,
    }
}

/// Replaces `{PARAMETER}` within each name.
fn paste(term: &mut Term, words: &[(&Name, String)]) -> Result<()> {
    if let Form::Name(name) = &mut term.form
        && name.contains('{')
    {
        for (parameter, text) in words {
            paste_into(name, parameter, || text.clone(), term.span)?;
        }
    }
    term.parts_mut().into_iter().try_for_each(|part| paste(part, words))
}

/// Marks each name as local, and numbers each `{a, b}` after those that the arm already has.
fn localize(term: &mut Term, local: &impl Fn(&str) -> Name, either_count: u32) {
    match &mut term.form {
        Form::Name(name) | Form::Reg(name) => *name = local(name),
        Form::Inst(line) => line.either.iter_mut().for_each(|(_, pair)| *pair += either_count),
        _ => {}
    }
    term.parts_mut().into_iter().for_each(|part| localize(part, local, either_count));
}

fn substitute(
    term: &mut Term,
    values: &FxHashMap<Name, Term>,
    budget: &mut Budget,
    depth: usize,
) -> Result<()> {
    check_depth(term, depth)?;
    budget.spend(1)?;
    let (nothing, mut values) = (FxHashMap::default(), values);
    if let Some(value) = term.name().and_then(|name| values.get(name)) {
        // The value is walked too, but only to hold it to the limits.
        (*term, values) = (value.clone(), &nothing);
    }
    term.parts_mut().into_iter().try_for_each(|part| substitute(part, values, budget, depth + 1))
}

fn reject_yielded(term: &mut Term, yields: &FxHashMap<Name, Term>) -> Result<()> {
    if let Some(operand) = term.name().and_then(|name| yields.get(name)) {
        return Err(built_later(term, "so the match cannot use it", operand));
    }
    term.parts_mut().into_iter().try_for_each(|part| reject_yielded(part, yields))
}
