//! The machine verifier.
//!
//! It gathers every violation in a function, in llc's words, and accepts whatever llc accepts.
//! Passes may rely on what it checks:
//!
//! - `blocks`: edges match branches, terminators come last, PHIs come first and name each
//!   predecessor;
//! - `instructions`, `operands`: operand counts, kinds, classes, banks and types;
//! - `generic`: each generic opcode's type rules;
//! - `physical`, `virtuals`: under `tracksRegLiveness`, a register has a value where it is read;
//! - `call_frames`: call sequences pair up;
//! - `convergence`: convergence tokens are used in well-nested regions;
//! - whatever the target adds through [`TargetChecks`];
//! - `assumptions`, only for code that a pass is to see: what llc takes on trust.
//!
//! It runs on every load, so valid code takes one walk over the instructions, and `glance` clears
//! most operands. Messages are built, and slow exact analyses run, only once a quick test has failed.

mod assumptions;
mod blocks;
mod call_frames;
mod convergence;
mod edits;
mod generic;
mod glance;
mod hooks;
mod instructions;
mod operands;
mod physical;
mod report;
mod virtuals;

use std::borrow::Cow;

use rllc_facts::{Facts, Opcode};

pub use edits::edits_look_valid;
pub use hooks::{Reservation, TargetChecks, TerminatorKind, Verdict, require};
pub use report::Report;

use crate::{Block, Dominators, Function, Inst, InstFlags, Module, Properties, VReg};
use report::{Place, Violation};

/// Checks a function against the rules for its [`Properties`], and with `for_passes` also against
/// what passes assume beyond them.
pub fn verify(function: &Function, module: &Module, for_passes: bool) -> Result<(), Report> {
    // What a failed selection leaves behind is about to be thrown away.
    if function.properties.contains(Properties::FAILED_ISEL) {
        return Ok(());
    }
    let mut verifier = Verifier::new(function, module, for_passes);
    verifier.values.resize(function.vreg_count(), Default::default());
    for &block in function.blocks() {
        verifier.check_block(block);
    }
    for &block in function.blocks() {
        verifier.check_phis(block);
    }
    if for_passes {
        verifier.check_cycles();
        verifier.check_tokens();
    }
    verifier.check_doubtful_registers();
    verifier.check_call_frames();
    verifier.check_convergence();
    match &verifier.violations[..] {
        [] => Ok(()),
        violations => Err(Report::new(function, violations)),
    }
}

struct Verifier<'a> {
    function: &'a Function,
    module: &'a Module,
    facts: &'static Facts,
    target: &'static dyn TargetChecks,
    for_passes: bool,
    dominators: &'a Dominators,
    live: physical::LiveRegisters,
    /// Of the current block.
    scope: glance::Scope,
    /// By virtual register, during a walk over the whole function.
    values: Vec<glance::Value>,
    /// Virtual registers that need a full liveness analysis, with repeats.
    doubtful: Vec<VReg>,
    /// The opcodes that open and close a call sequence.
    call_frame: (Opcode, Opcode),
    call_sequences: call_frames::LocalSequences,
    has_tokens: bool,
    violations: Vec<Violation>,
}

type Message = Cow<'static, str>;

impl<'a> Verifier<'a> {
    fn new(function: &'a Function, module: &'a Module, for_passes: bool) -> Self {
        let target: &dyn TargetChecks = function.subtarget.target;
        Verifier {
            function,
            module,
            facts: function.facts(),
            target,
            for_passes,
            dominators: function.dominators(),
            live: physical::LiveRegisters::new(function.facts()),
            scope: Default::default(),
            values: Vec::new(),
            doubtful: Vec::new(),
            call_frame: target.call_frame_opcodes(),
            call_sequences: Default::default(),
            has_tokens: false,
            violations: Vec::new(),
        }
    }

    #[inline]
    fn has(&self, property: Properties) -> bool {
        self.function.properties.contains(property)
    }

    #[cold]
    fn report(&mut self, place: impl Into<Place>, message: impl Into<Message>) {
        self.violations.push(Violation {
            place: place.into(),
            message: message.into(),
            note: None,
        });
    }

    /// Reports a violation with a line that explains it.
    #[cold]
    fn report_with(&mut self, place: impl Into<Place>, message: &'static str, note: String) {
        let (place, message) = (place.into(), message.into());
        self.violations.push(Violation { place, message, note: Some(note) });
    }

    /// Reports `message` unless the condition holds, and returns the condition.
    #[inline]
    fn expect(&mut self, holds: bool, place: impl Into<Place>, message: &'static str) -> bool {
        if !holds {
            self.report(place, message);
        }
        holds
    }

    #[inline(never)]
    fn check_block(&mut self, block: Block) {
        self.check_live_ins(block);
        self.check_edges(block);
        self.enter_block(block);
        let (rank, blocks) = (self.dominators.rank(block), self.dominators.subtree_size(block));
        self.scope = glance::Scope { rank, blocks };
        let mut order = blocks::InstructionOrder::default();
        let (function, facts) = (self.function, self.facts);
        for inst in function.insts(block) {
            let info = facts.opcode(function.opcode(inst));
            if !self.check_plain_generic(function, inst, info, &mut order) {
                self.check_inst(inst, &mut order);
            }
        }
        self.leave_block(block);
        self.call_sequences.end_block();
    }

    #[inline(never)]
    fn check_inst(&mut self, inst: Inst, order: &mut blocks::InstructionOrder) {
        let info = self.function.info(inst);
        self.check_position(inst, info, order);
        self.check_instruction(inst, info);
        self.check_operands(inst, info);
        if !self.function.flags(inst).contains(InstFlags::BUNDLED_WITH_NEXT) {
            self.live.finish_bundle(self.function);
        }
    }
}
