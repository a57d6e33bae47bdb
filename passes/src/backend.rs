//! What a target gives to the passes and the driver.

use rllc_mir::{Function, Target, Triple};

use crate::rules::{Library, generic};
use crate::{OptLevel, Options, Pass, RelocationModel, TargetLowering};

pub trait Backend: Sync {
    /// What the reader, printer and verifier need.
    fn target(&self) -> &'static dyn Target;

    fn lowering(&self) -> &'static dyn TargetLowering;

    /// The facts that its rules are compiled against.
    fn rule_facts(&self) -> &'static rllc_mir::Facts;

    /// The path and text of each file that says what the target's own opcodes do.
    fn semantics(&self) -> &'static [(&'static str, &'static str)];

    /// The passes that rllc has for this target.
    fn passes(&self) -> &'static [&'static Pass];

    /// The target's rules and externs, which build on the generic ones.
    fn library(&self) -> &'static Library {
        let mut libraries = self.passes().iter().filter_map(|pass| Some(pass.rules?.library));
        libraries.find(|library| library.base.is_some()).unwrap_or(&generic::LIBRARY)
    }

    /// What the legalizer needs beyond the legality table; `None` if the target lacks that pass.
    fn legalizer(&self) -> Option<&'static dyn crate::legalizer::LegalizerHooks> {
        None
    }

    /// The register banks that instructions want; `None` if the target lacks `regbankselect`.
    fn register_bank_info(&self) -> Option<&'static dyn crate::reg_bank_select::RegisterBankInfo> {
        None
    }

    fn localizer_policy(&self) -> crate::localizer::Policy {
        crate::localizer::constants_and_addresses
    }

    /// The names of llc's GlobalISel passes in order, including those that rllc lacks.
    fn pipeline(&self, level: OptLevel) -> &'static [&'static str];

    /// The same, where options choose other passes.
    fn pipeline_for(&self, options: &Options) -> &'static [&'static str] {
        self.pipeline(options.opt_level)
    }

    /// What becomes of a function that a pass gives up on, unless the command line says.
    fn default_abort_mode(&self, _level: OptLevel) -> crate::AbortMode {
        crate::AbortMode::Abort
    }

    /// What llc's translator knows of the function for its later passes, and MIR text does not say.
    fn state_lost_in_text(&self, _func: &Function, _options: &Options) -> Option<&'static str> {
        None
    }

    /// Restates selected code so that llc, on reading it, has the state that its own selector leaves.
    fn prepare_for_llc(&self, _func: &mut Function) {}

    /// What `-target-abi` can name.
    fn abi_names(&self, _triple: &Triple) -> &'static [&'static str] {
        &[]
    }

    /// The relocation model that is in force when `requested` is asked for.
    fn relocation_model(&self, _triple: &Triple, requested: RelocationModel) -> RelocationModel {
        requested
    }

    /// Which generic instructions are legal, and what to do about the others.
    fn legality(&self) -> crate::legality::Table {
        |_, _| crate::legality::Action::Unknown
    }

    /// The same, where an option of the legalizer chooses another table.
    fn legality_under(&self, _options: &crate::Options) -> crate::legality::Table {
        self.legality()
    }

    fn selector(&self) -> &'static dyn crate::select::InstructionSelector;
}
