//! What a pass is, and how one is run on a function.

use std::cell::RefCell;
use std::fmt::{self, Write};

use rllc_mir::debug_info::SourcePosition;
use rllc_mir::{Function, Inst, Module, Properties, Type, print};

use crate::analysis::Analyses;
use crate::rules::{ActiveRules, RuleTable, Scratch};
use crate::select::InstructionSelector;
use crate::{AbortMode, Backend, MachineIRBuilder, Options, Settings, Stage, TargetLowering};

pub struct Pass {
    /// llc's name for it.
    pub name: &'static str,
    pub kind: PassKind,
    pub description: &'static str,
    pub options: &'static [PassOption],
    /// What [`crate::rules::apply_pass_rules`] runs.
    pub rules: Option<&'static RuleTable>,
    /// Set afterwards, also on a function that this pass or an earlier one gave up on.
    pub establishes: Properties,
    pub run: Run,
}

type Run = fn(&mut Function, &PassContext<'_>) -> Result<(), PassError>;

/// What a pass does to a function, which decides how its work can be checked.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum PassKind {
    /// Runs combine rules on generic code.
    Combiner,
    /// The same, once every register has a bank.
    RegBankCombiner,
    /// Any other pass from generic code to generic code.
    Generic,
    RegBankSelect,
    /// Selects target instructions, or improves those that were selected.
    Selection,
    /// Changes nothing.
    Analysis,
}

impl PassKind {
    pub fn is_combiner(self) -> bool {
        matches!(self, PassKind::Combiner | PassKind::RegBankCombiner)
    }
}

/// A command-line option that belongs to a pass. Read it through [`Options`].
pub struct PassOption {
    pub name: &'static str,
    /// The name of its value in the help, or `None` for a switch.
    pub value: Option<&'static str>,
    pub help: &'static str,
}

#[derive(Debug, thiserror::Error)]
pub enum PassError {
    /// The pass cannot handle this function; the abort mode decides what follows.
    #[error("{0}")]
    Unsupported(String),
    /// The same, for an instruction that has a source position.
    #[error("{0}")]
    UnsupportedAt(String, SourcePosition),
    /// The run must end. Printed after `LLVM ERROR: `, as tests expect.
    #[error("{0}")]
    Fatal(String),
    /// A user's rule, which is named, has built invalid code.
    #[error("{0} has built invalid code{1}")]
    Invalid(String, rllc_mir::verify::Report),
    /// An option of the pass has a bad value.
    #[error("{0}")]
    BadOption(String),
    /// A file of rules does not compile.
    #[error(transparent)]
    BadRules(rllc_rules::Error),
}

/// A callback that sees the function after each rewrite, with the name of the rule.
pub type Watcher<'a> = &'a dyn Fn(&Function, &dyn fmt::Display);

/// One run of a pass on one function: what it may know beyond the function, and what it caches.
pub struct PassContext<'a> {
    pub name: &'static str,
    pub module: &'a Module,
    pub options: &'a Options,
    pub backend: &'static dyn Backend,
    pub lowering: &'static dyn TargetLowering,
    pub(crate) selector: &'static dyn InstructionSelector,
    pub(crate) legality: crate::legality::Table,
    pub(crate) rules: &'a ActiveRules,
    pub(crate) analyses: Analyses,
    pub(crate) scratch: Scratch,
    log: RefCell<String>,
    watcher: Option<Watcher<'a>>,
}

impl<'a> PassContext<'a> {
    fn new(
        name: &'static str,
        module: &'a Module,
        options: &'a Options,
        backend: &'static dyn Backend,
        rules: &'a ActiveRules,
        watcher: Option<Watcher<'a>>,
    ) -> Self {
        let (analyses, scratch, log) = Default::default();
        let lowering = backend.lowering();
        PassContext {
            name,
            module,
            options,
            backend,
            lowering,
            selector: backend.selector(),
            legality: backend.legality_under(options),
            rules,
            analyses,
            scratch,
            log,
            watcher,
        }
    }

    /// Empties the function's journal, and forgets how far the trace had read it.
    pub(crate) fn restart_journal(&self, func: &mut Function) {
        func.record_changes(true);
        self.scratch.listing.take();
    }

    /// The ABI that the command line names, or else the module.
    pub fn requested_abi(&self) -> Option<&'a str> {
        self.options.target_abi.as_deref().or_else(|| self.module.flag("target-abi"))
    }

    /// The type of the index of `G_EXTRACT_VECTOR_ELT` and `G_INSERT_VECTOR_ELT`.
    #[doc(alias = "getVectorIdxLLT")]
    pub fn lane_index_type(&self, func: &Function) -> Type {
        Type::scalar(self.backend.target().vector_index_bits(func))
    }

    /// The error for giving up on the function because of `inst`.
    #[doc(alias = "reportGISelFailure")]
    pub fn give_up(&self, func: &Function, problem: &str, inst: Inst) -> PassError {
        let reason = format!("{problem}: {}", print::instruction_without_location(func, inst));
        let location = func.extras(inst).debug_location;
        match location.and_then(|node| self.module.source_position(func, node)) {
            Some(position) => PassError::UnsupportedAt(reason, position),
            None => PassError::Unsupported(reason),
        }
    }

    /// Whether anything wants to know of each rewrite.
    #[inline]
    pub(crate) fn is_watched(&self) -> bool {
        self.watcher.is_some() || self.options.observer.is_some()
    }

    /// Reports that `rule` has just rewritten the function, which is consistent again.
    #[inline]
    pub fn rewritten(&self, func: &Function, rule: &dyn fmt::Display) {
        if let Some(watcher) = self.watcher {
            watcher(func, rule);
        }
    }

    /// Adds a line for standard error. Lines come out in the order of the functions.
    pub fn log(&self, line: fmt::Arguments<'_>) {
        // Writing to a string cannot fail.
        let _ = writeln!(self.log.borrow_mut(), "{line}");
    }
}

impl Pass {
    /// The defaults, for struct update syntax.
    pub const fn new(
        name: &'static str,
        kind: PassKind,
        description: &'static str,
        run: Run,
    ) -> Pass {
        let establishes = Properties::empty();
        Pass { name, kind, description, options: &[], rules: None, establishes, run }
    }

    pub const fn combiner(
        name: &'static str,
        description: &'static str,
        rules: &'static RuleTable,
        run: Run,
    ) -> Pass {
        Pass { rules: Some(rules), ..Pass::new(name, PassKind::Combiner, description, run) }
    }

    /// Checks the pass's options, once for all functions.
    pub fn schedule(
        &'static self,
        backend: &'static dyn Backend,
        options: &Options,
    ) -> Result<ScheduledPass, PassError> {
        Ok(ScheduledPass { pass: self, backend, rules: ActiveRules::new(self, backend, options)? })
    }
}

/// Gives `work` a builder on `func` outside any pass, as a combiner before the legalizer has.
pub fn outside_any_pass<T>(
    func: &mut Function,
    module: &Module,
    backend: &'static dyn Backend,
    work: impl FnOnce(&mut MachineIRBuilder<'_>) -> T,
) -> T {
    let (options, rules) = (Options::default(), ActiveRules::default());
    let pass = PassContext::new("", module, &options, backend, &rules, None);
    let settings = Settings { stage: Stage::BeforeLegalizer, simplify: false, dominators: false };
    work(&mut MachineIRBuilder::new(func, &pass, settings))
}

/// A pass that is ready to run on any number of functions, from any thread.
pub struct ScheduledPass {
    pub pass: &'static Pass,
    backend: &'static dyn Backend,
    rules: ActiveRules,
}

impl ScheduledPass {
    /// The rules that it runs, a user's first.
    pub fn rules(&self) -> impl Iterator<Item = rllc_rules::match_table::RuleEntry<'_>> {
        self.rules.entries()
    }

    /// About the user's rules.
    pub fn warnings(&self) -> &[rllc_rules::Diagnostic] {
        &self.rules.warnings
    }

    /// Runs the pass, adding to `log` what belongs on standard error.
    pub fn run(
        &self,
        func: &mut Function,
        module: &Module,
        options: &Options,
        log: &mut String,
    ) -> Result<(), PassError> {
        self.run_watched(func, module, options, log, None)
    }

    /// Legality tables and selection rules go by widths, and would take a `bf16` for a half.
    fn check_floats(&self, func: &Function, context: &PassContext<'_>) -> Result<(), PassError> {
        let goes_by_widths = Properties::LEGALIZED | Properties::SELECTED;
        if !func.has_typed_scalars() || !self.pass.establishes.intersects(goes_by_widths) {
            return Ok(());
        }
        let found = func.all_insts().find_map(|inst| Some((inst, func.ambiguous_float(inst)?)));
        found.map_or(Ok(()), |(inst, ty)| {
            Err(context.give_up(func, &format!("llc 22's passes cannot compute with {ty}"), inst))
        })
    }

    pub fn run_watched(
        &self,
        func: &mut Function,
        module: &Module,
        options: &Options,
        log: &mut String,
        watcher: Option<Watcher<'_>>,
    ) -> Result<(), PassError> {
        let context =
            PassContext::new(self.pass.name, module, options, self.backend, &self.rules, watcher);
        let mut outcome = Ok(());
        if !func.properties.contains(Properties::FAILED_ISEL) {
            if !self.pass.kind.is_combiner() {
                func.copy_between_kinds();
            }
            outcome =
                self.check_floats(func, &context).and_then(|()| (self.pass.run)(func, &context));
            func.record_changes(false);
            func.infer_scalar_kinds();
        }
        log.push_str(&context.log.take());
        func.properties |= self.pass.establishes;
        let (reason, position) = match outcome {
            Err(PassError::Unsupported(reason)) => (reason, None),
            Err(PassError::UnsupportedAt(reason, position)) => (reason, Some(position)),
            _ => return outcome,
        };
        let message = format!("{reason} (in function: {})", func.name);
        if options.abort_mode == AbortMode::Abort {
            return Err(PassError::Fatal(message));
        }
        func.properties |= Properties::FAILED_ISEL;
        *log += &match (options.report_missed, position) {
            (true, Some(position)) => format!("remark: {position}: {reason}\n"),
            (true, None) => format!("remark: <unknown>:0:0: {message}\n"),
            _ if options.abort_mode == AbortMode::Continue => return Ok(()),
            (false, Some(position)) => format!("warning: {position}: {message}\n"),
            (false, None) => format!("warning: {message}\n"),
        };
        Ok(())
    }
}
