//! Choosing the passes to run.

use std::sync::Arc;

use rllc_passes::{OptLevel, Options, ScheduledPass};

use crate::error::unknown;
use crate::{Error, Input, dot};

/// One end of a part of the target's pipeline.
#[derive(Clone, Copy, Debug)]
pub enum Bound<'a> {
    Before(&'a str),
    After(&'a str),
}

impl<'a> Bound<'a> {
    pub fn pass(self) -> &'a str {
        let (Bound::Before(name) | Bound::After(name)) = self;
        name
    }
}

/// Passes with their options, ready to run on an input.
pub struct Pipeline<'a> {
    pub(crate) input: &'a Input,
    pub(crate) steps: Arc<[Step]>,
    pub(crate) options: Options,
}

pub(crate) enum Step {
    Pass(Box<ScheduledPass>),
    Verify,
    Draw,
}

impl<'a> Pipeline<'a> {
    /// The passes with these names, as `-run-pass` takes them.
    pub fn of_passes(
        input: &'a Input,
        names: &[impl AsRef<str>],
        mut options: Options,
    ) -> Result<Self, Error> {
        options.relocation_model =
            input.backend.relocation_model(input.module.triple(), options.relocation_model);
        let mut steps = Vec::new();
        for name in names.iter().map(AsRef::as_ref) {
            match input.backend.passes().iter().find(|pass| pass.name == name) {
                Some(pass) => {
                    steps.push(Step::Pass(pass.schedule(input.backend, &options)?.into()))
                }
                None if name == "none" => {}
                None if name == "machineverifier" => steps.push(Step::Verify),
                None if name == dot::PASS_NAME => steps.push(Step::Draw),
                None => return Err(input.missing_pass(name)),
            }
        }
        let pipeline = Pipeline { input, steps: steps.into(), options };
        check_rule_options(&pipeline).map(|()| pipeline)
    }

    pub(crate) fn passes(&self) -> impl Iterator<Item = &ScheduledPass> {
        self.steps.iter().filter_map(|step| match step {
            Step::Pass(scheduled) => Some(&**scheduled),
            Step::Verify | Step::Draw => None,
        })
    }

    pub fn last_pass(&self) -> Option<&'static str> {
        self.passes().last().map(|scheduled| scheduled.pass.name)
    }

    /// The rules of all its passes.
    pub(crate) fn rules(&self) -> impl Iterator<Item = rllc_rules::match_table::RuleEntry<'_>> {
        self.passes().flat_map(ScheduledPass::rules)
    }

    /// About the user's rules, each once.
    pub fn warnings(&self) -> indexmap::IndexSet<&rllc_rules::Diagnostic> {
        self.passes().flat_map(ScheduledPass::warnings).collect()
    }

    /// A part of the target's GlobalISel pipeline. It starts by default after the IR translator,
    /// and stops by default after the last pass before `finalize-isel`.
    pub fn of_range(
        input: &'a Input,
        start: Option<Bound<'_>>,
        stop: Option<Bound<'_>>,
        options: Options,
    ) -> Result<Self, Error> {
        let all = input.backend.pipeline_for(&options);
        let position = |bound: Bound<'_>| {
            let name = bound.pass();
            match all.iter().position(|each| *each == name) {
                Some(index) => Ok(index + usize::from(matches!(bound, Bound::After(_)))),
                None => Err(Error::Usage(format!(
                    "'{name}' is not in the pipeline at -{:?}, which is: {}",
                    options.opt_level,
                    all.join(", ")
                ))),
            }
        };
        let start = position(start.unwrap_or(Bound::After("irtranslator")))?;
        let stop = position(stop.unwrap_or(Bound::Before("finalize-isel")))?;
        let names = all
            .get(start..stop)
            .ok_or_else(|| Error::Usage("the range stops before it starts".into()))?;
        Self::of_passes(input, names, Options { is_pipeline: true, ..options })
    }
}

/// Whether rllc has this pass for some target.
pub fn is_own_pass(name: &str) -> bool {
    crate::input::BACKENDS
        .iter()
        .any(|backend| backend.passes().iter().any(|pass| pass.name == name))
}

/// Rejects a rule file or a rule to explain that none of the passes would use.
fn check_rule_options(pipeline: &Pipeline<'_>) -> Result<(), Error> {
    let (rules, options) = (|| pipeline.rules(), &pipeline.options);
    if let Some(file) =
        options.rule_files.iter().find(|file| !rules().any(|rule| rule.path == file.source.path))
    {
        return Err(Error::Usage(format!(
            "none of the passes to run takes a rule of '{}'; the combiners take each `rule`, the \
             legalizer each `lower`, and instruction-select each `select`",
            file.source.path
        )));
    }
    match options.observer.as_ref().and_then(|observer| observer.explained.as_deref()) {
        Some(name) if !rules().any(|rule| rule.name == name) => {
            Err(Error::Usage(unknown("rule of these passes", name, rules().map(|rule| rule.name))))
        }
        _ => Ok(()),
    }
}

impl Input {
    pub(crate) fn missing_pass(&self, name: &str) -> Error {
        let target = self.backend.target().name();
        let is_planned = [OptLevel::O0, OptLevel::O2]
            .iter()
            .any(|&level| self.backend.pipeline(level).contains(&name));
        Error::Usage(if is_planned || is_own_pass(name) {
            format!("rllc has no '{name}' pass for {target}; -list-passes shows those that it has")
        } else {
            let known = self.backend.passes().iter().map(|pass| pass.name);
            unknown("pass", name, known.chain(["none", "machineverifier", dot::PASS_NAME]))
        })
    }
}
