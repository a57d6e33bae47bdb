//! The combiner passes, and the Rust side of the rules in rules/combine.

pub mod checked_sums;
pub mod globals;

use rllc_passes::Pass;
use rllc_passes::combine::Combiner;

use crate::rules;

pub static PRELEGALIZER: Pass = Pass {
    rules: Some(&rules::PRELEGALIZER),
    ..Pass::new("aarch64-prelegalizer-combiner", "Combine before legalization", |function, pass| {
        Combiner::BEFORE_LEGALIZER.run(function, pass)
    })
};

pub static O0_PRELEGALIZER: Pass = Pass {
    rules: Some(&rules::O0_PRELEGALIZER),
    ..Pass::new(
        "aarch64-O0-prelegalizer-combiner",
        "Combine only what -O0 needs",
        |function, pass| Combiner::UNOPTIMIZED.run(function, pass),
    )
};
