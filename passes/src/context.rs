//! The view of a function that rules and passes work through.

use std::ops::{Deref, DerefMut};

use rllc_mir::{Extras, Function, Inst, Position};

use crate::analysis::Analyses;
use crate::builder::{Cse, Sharing};
use crate::{OptLevel, PassContext, PassError};

/// Where in the pipeline a pass runs.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Stage {
    /// Any instruction may be created, since the legalizer is still to come.
    BeforeLegalizer,
    /// A combine may create only what is legal.
    AfterLegalizer,
    Selection,
}

#[derive(Clone, Copy, Debug)]
pub struct Settings {
    pub stage: Stage,
    /// Whether the builder folds constants and reuses equal instructions.
    pub simplify: bool,
    /// Without a dominator tree, dominance is known only within a block.
    pub dominators: bool,
}

/// A function under a pass, with its analyses and a builder. It dereferences to the function.
///
/// Matching gets `&Context` and so can change nothing; rewriting gets `&mut Context`.
pub struct Context<'a> {
    pub function: &'a mut Function,
    pub pass: &'a PassContext<'a>,
    pub settings: Settings,
    /// The instruction being rewritten.
    pub root: Inst,
    /// Where the builder puts new instructions.
    pub position: Position,
    pub(crate) analyses: Analyses,
    pub(crate) cse: Cse,
    /// Where rules keep their captures; here so that it is allocated once.
    pub(crate) slots: std::cell::RefCell<Vec<crate::rules::Value>>,
    pub(crate) listing: crate::rules::Listing,
    /// The debug location and such that new instructions get.
    pub(crate) inherited: Option<Extras>,
}

impl<'a> Context<'a> {
    /// Starts the function's journal afresh. Call [`Context::focus`] before building.
    pub fn new(function: &'a mut Function, pass: &'a PassContext<'a>, settings: Settings) -> Self {
        function.record_changes(true);
        let sharing = match (settings.simplify, pass.options.opt_level) {
            (false, _) => Sharing::Nothing,
            (true, OptLevel::O0) => Sharing::Constants,
            (true, _) => Sharing::All,
        };
        let root = Inst::from_u32(0);
        Context {
            cse: Cse::new(function, sharing),
            function,
            pass,
            settings,
            root,
            position: Position::Before(root),
            analyses: Analyses::default(),
            slots: Default::default(),
            listing: Default::default(),
            inherited: None,
        }
    }

    /// Makes `inst` the root, and builds just before it.
    #[inline]
    pub fn focus(&mut self, inst: Inst) {
        self.root = inst;
        self.build_before(inst);
    }

    /// Builds just before `inst`, with its debug location.
    #[inline]
    pub fn build_before(&mut self, inst: Inst) {
        self.position = Position::Before(inst);
        self.inherited = self.has_extras(inst).then(|| {
            let Extras { debug_location, pc_sections, mmra, deactivation_symbol, .. } =
                *self.extras(inst);
            Extras { debug_location, pc_sections, mmra, deactivation_symbol, ..Extras::default() }
        });
    }

    /// Builds between `inst` and what now follows it.
    pub fn build_after(&mut self, inst: Inst) {
        self.position = self.after(inst);
    }

    pub fn pointer_type(&self, address_space: u32) -> rllc_mir::Type {
        rllc_mir::Type::pointer(
            address_space,
            self.subtarget.data_layout.pointer_bits(address_space),
        )
    }

    /// The instruction as diagnostics show it.
    pub fn describe(&self, inst: Inst) -> String {
        rllc_mir::print::instruction(self, inst)
    }

    /// The error for giving up on the function because of `inst`.
    pub fn give_up(&self, problem: &str, inst: Inst) -> PassError {
        let text = rllc_mir::print::instruction_without_location(self, inst);
        let reason = format!("{problem}: {text}");
        let location = self.extras(inst).debug_location;
        match location.and_then(|node| self.pass.module.source_position(self, node)) {
            Some(position) => PassError::UnsupportedAt(reason, position),
            None => PassError::Unsupported(reason),
        }
    }

    /// Runs `build` at another position, then goes back.
    pub fn at<T>(&mut self, position: Position, build: impl FnOnce(&mut Self) -> T) -> T {
        let saved = std::mem::replace(&mut self.position, position);
        let result = build(self);
        self.position = saved;
        result
    }
}

impl Deref for Context<'_> {
    type Target = Function;

    #[inline]
    fn deref(&self) -> &Function {
        self.function
    }
}

impl DerefMut for Context<'_> {
    #[inline]
    fn deref_mut(&mut self) -> &mut Function {
        self.function
    }
}
