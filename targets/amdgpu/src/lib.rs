//! The AMDGPU target. Internal to rllc; the `rllc` crate holds the stable API.

mod addressing;
mod banks;
mod combine;
mod delay;
mod divergence;
mod function_info;
mod implicit_vcc;
mod lane_masks;
mod legality;
mod legalize;
mod mode;
mod resources;
mod resume;
mod select;
mod subtarget;
mod target;
mod target_lowering;
mod values;
mod verify;

/// The tables and externs of this target's rules folder.
pub mod rules {
    include!(concat!(env!("OUT_DIR"), "/rules.rs"));
}

use rllc_mir::{Function, Target, Triple};
use rllc_passes::reg_bank_select::RegisterBankInfo;
use rllc_passes::{Backend, OptLevel, Pass, RelocationModel, TargetLowering};

pub struct AmdGpu;

pub static BACKEND: AmdGpu = AmdGpu;

static PASSES: &[&Pass] = &[
    // One to a line, in pipeline order.
    &combine::PRELEGALIZER,
    &rllc_passes::localizer::PASS,
    &legalize::PASS,
    &combine::POSTLEGALIZER,
    &divergence::LOWERING,
    &banks::classic::PASS,
    &banks::by_uniformity::SELECT,
    &banks::by_uniformity::LEGALIZE,
    &combine::REGBANK,
    &select::PASS,
    &rllc_passes::analysis::REPORT,
    &divergence::REPORT,
];

/// llc's passes at every level, around those that select register banks.
macro_rules! pipeline {
    ($($banks:literal),*) => {
        &[
            "irtranslator",
            "amdgpu-prelegalizer-combiner",
            "localizer",
            "legalizer",
            "amdgpu-postlegalizer-combiner",
            "amdgpu-global-isel-divergence-lowering",
            $($banks,)*
            "amdgpu-regbank-combiner",
            "instruction-select",
            "finalize-isel",
        ]
    };
}

impl Backend for AmdGpu {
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
        rllc_amdgpu_facts::wave64()
    }

    fn selector(&self) -> &'static dyn rllc_passes::select::InstructionSelector {
        &BACKEND
    }

    fn passes(&self) -> &'static [&'static Pass] {
        PASSES
    }

    fn legality(&self) -> rllc_passes::legality::Table {
        legality::action
    }

    fn legality_under(&self, options: &rllc_passes::Options) -> rllc_passes::legality::Table {
        match options.switch(legalize::NEW_LEGALITY) {
            Some(true) => legality::action_with_any_access_type,
            _ => legality::action,
        }
    }

    fn legalizer(&self) -> Option<&'static dyn rllc_passes::legalizer::LegalizerHooks> {
        Some(&BACKEND)
    }

    fn register_bank_info(&self) -> Option<&'static dyn RegisterBankInfo> {
        Some(&BACKEND)
    }

    fn prepare_for_llc(&self, func: &mut Function) {
        resume::prepare_for_llc(func);
    }

    fn relocation_model(&self, _triple: &Triple, _requested: RelocationModel) -> RelocationModel {
        RelocationModel::Pic
    }

    fn pipeline(&self, _level: OptLevel) -> &'static [&'static str] {
        pipeline!["regbankselect"]
    }

    fn pipeline_for(&self, options: &rllc_passes::Options) -> &'static [&'static str] {
        match options.switch(banks::by_uniformity::SWITCH.name) {
            Some(true) => pipeline!["amdgpu-regbankselect", "amdgpu-regbanklegalize"],
            _ => self.pipeline(options.opt_level),
        }
    }
}
