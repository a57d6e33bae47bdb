//! The AArch64 target. Internal to rllc; the `rllc` crate holds the stable API.

mod calls;
mod combine;
mod global_references;
#[doc(alias = "AArch64ExpandImm")]
mod immediates;
mod legality;
mod legalize;
mod localizer;
mod reg_bank_select;
mod select;
mod target;
mod target_lowering;
mod verify;

/// The tables and externs of this target's rules folder.
pub mod rules {
    include!(concat!(env!("OUT_DIR"), "/rules.rs"));
}

use rllc_mir::{Function, Target, Triple};
use rllc_passes::{AbortMode, Backend, OptLevel, Options, Pass, RelocationModel, TargetLowering};

pub struct AArch64;

pub static BACKEND: AArch64 = AArch64;

static PASSES: &[&Pass] = &[
    // One to a line, in pipeline order.
    &combine::PRELEGALIZER,
    &combine::O0_PRELEGALIZER,
    &rllc_passes::localizer::PASS,
    &rllc_passes::store_merging::PASS,
    &rllc_passes::legalizer::PASS,
    &combine::POSTLEGALIZER,
    &combine::POSTLEGALIZER_LOWERING,
    &rllc_passes::reg_bank_select::PASS,
    &select::PASS,
    &select::POST_SELECT_OPTIMIZE,
    &rllc_passes::analysis::REPORT,
];

impl Backend for AArch64 {
    fn target(&self) -> &'static dyn Target {
        &BACKEND
    }

    fn lowering(&self) -> &'static dyn TargetLowering {
        &BACKEND
    }

    fn semantics(&self) -> &'static [(&'static str, &'static str)] {
        include!(concat!(env!("OUT_DIR"), "/semantics.rs"))
    }

    fn rule_facts(&self) -> &'static rllc_mir::Facts {
        rllc_aarch64_facts::facts()
    }

    fn selector(&self) -> &'static dyn rllc_passes::select::InstructionSelector {
        &BACKEND
    }

    fn register_bank_info(
        &self,
    ) -> Option<&'static dyn rllc_passes::reg_bank_select::RegisterBankInfo> {
        Some(&BACKEND)
    }

    fn localizer_policy(&self) -> rllc_passes::localizer::Policy {
        localizer::is_worth_repeating
    }

    fn passes(&self) -> &'static [&'static Pass] {
        PASSES
    }

    fn legalizer(&self) -> Option<&'static dyn rllc_passes::legalizer::LegalizerHooks> {
        Some(&BACKEND)
    }

    fn legality(&self) -> rllc_passes::legality::Table {
        legality::action
    }

    fn default_abort_mode(&self, level: OptLevel) -> AbortMode {
        if level == OptLevel::O0 { AbortMode::Warn } else { AbortMode::Abort }
    }

    fn state_lost_in_text(&self, func: &Function, options: &Options) -> Option<&'static str> {
        let ir = &func.header.ir;
        let callee_pops = match ir.calling_convention.as_str() {
            "tailcc" | "swifttailcc" => true,
            "fastcc" => options.switch("tailcallopt") == Some(true),
            _ => false,
        };
        let is_windows = func.subtarget.triple.is_windows() || ir.calling_convention == "win64cc";
        if callee_pops && !func.frame.fixed_objects.is_empty() {
            Some("how many bytes of arguments it pops")
        } else if is_windows && ir.is_variadic {
            Some("where it saves its variadic arguments")
        } else if ir.parameters.iter().any(|parameter| parameter.attributes.has("swiftasync")) {
            Some("its Swift async context")
        } else {
            None
        }
    }

    fn relocation_model(&self, triple: &Triple, requested: RelocationModel) -> RelocationModel {
        match requested {
            _ if triple.is_darwin() || triple.is_windows() => RelocationModel::Pic,
            RelocationModel::DynamicNoPic => RelocationModel::Static,
            _ => requested,
        }
    }

    fn pipeline(&self, level: OptLevel) -> &'static [&'static str] {
        match level {
            OptLevel::O0 => &[
                "irtranslator",
                "aarch64-O0-prelegalizer-combiner",
                "localizer",
                "legalizer",
                "aarch64-postlegalizer-lowering",
                "regbankselect",
                "instruction-select",
                "finalize-isel",
            ],
            _ => &[
                "irtranslator",
                "aarch64-prelegalizer-combiner",
                "localizer",
                "loadstore-opt",
                "legalizer",
                "aarch64-postlegalizer-combiner",
                "aarch64-postlegalizer-lowering",
                "regbankselect",
                "instruction-select",
                "aarch64-post-select-optimize",
                "finalize-isel",
            ],
        }
    }
}
