//! The combiner passes, and the Rust side of the rules in rules/combine.

pub mod canonical;
pub mod clamps;
pub mod float;
pub mod narrow;
pub mod negation;

use rllc_passes::combine::Combiner;
use rllc_passes::{Pass, Settings};

use crate::rules;

/// After the legalizer, the builder neither folds nor shares.
const LATE: Combiner = Combiner {
    settings: Settings { simplify: false, ..Combiner::AFTER_LEGALIZER.settings },
    ..Combiner::AFTER_LEGALIZER
};

pub static PRELEGALIZER: Pass = Pass {
    rules: Some(&rules::PRELEGALIZER),
    ..Pass::new("amdgpu-prelegalizer-combiner", "Combine before legalization", |func, pass| {
        Combiner::BEFORE_LEGALIZER.run(func, pass)
    })
};

pub static POSTLEGALIZER: Pass = Pass {
    rules: Some(&rules::POSTLEGALIZER),
    ..Pass::new("amdgpu-postlegalizer-combiner", "Combine after legalization", |func, pass| {
        LATE.run(func, pass)
    })
};

pub static REGBANK: Pass = Pass {
    rules: Some(&rules::REGBANK),
    ..Pass::new("amdgpu-regbank-combiner", "Combine once banks are known", |func, pass| {
        LATE.run(func, pass)
    })
};
