//! The RISC-V target. Internal to rllc; the `rllc` crate holds the stable API.

mod calls;
mod combine;
mod legality;
mod legalize;
#[doc(alias = "RISCVMatInt")]
mod materialize;
mod reg_bank_select;
mod select;
mod target;
mod target_lowering;
mod verify;

/// The tables and externs of this target's rules folder.
pub mod rules {
    include!(concat!(env!("OUT_DIR"), "/rules.rs"));
}

use rllc_mir::ir::IrType;
use rllc_mir::{Function, Target};
use rllc_passes::{Backend, OptLevel, Options, Pass, TargetLowering};

pub struct RiscV;

pub static BACKEND: RiscV = RiscV;

static PASSES: &[&Pass] = &[
    // One to a line, in pipeline order.
    &combine::PRELEGALIZER,
    &combine::O0_PRELEGALIZER,
    &rllc_passes::localizer::PASS,
    &rllc_passes::legalizer::PASS,
    &combine::POSTLEGALIZER,
    &rllc_passes::reg_bank_select::PASS,
    &select::PASS,
    &rllc_passes::analysis::REPORT,
];

impl Backend for RiscV {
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
        rllc_riscv_facts::rv64()
    }

    fn selector(&self) -> &'static dyn rllc_passes::select::InstructionSelector {
        &BACKEND
    }

    fn register_bank_info(
        &self,
    ) -> Option<&'static dyn rllc_passes::reg_bank_select::RegisterBankInfo> {
        Some(&BACKEND)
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

    fn state_lost_in_text(&self, func: &Function, _options: &Options) -> Option<&'static str> {
        let ir = &func.header.ir;
        let mut types = ir.parameters.iter().map(|each| &each.ty).chain([&ir.return_type]);
        types
            .any(|ty| matches!(ty, IrType::Vector { .. }))
            .then_some("that it has the calling convention for vectors")
    }

    fn abi_names(&self, triple: &rllc_mir::Triple) -> &'static [&'static str] {
        calls::abi_names(triple)
    }

    fn pipeline(&self, level: OptLevel) -> &'static [&'static str] {
        match level {
            OptLevel::O0 => &[
                "irtranslator",
                "riscv-O0-prelegalizer-combiner",
                "legalizer",
                "regbankselect",
                "instruction-select",
                "finalize-isel",
            ],
            _ => &[
                "irtranslator",
                "riscv-prelegalizer-combiner",
                "legalizer",
                "riscv-postlegalizer-combiner",
                "regbankselect",
                "instruction-select",
                "finalize-isel",
            ],
        }
    }
}
