//! The combiner passes, and the Rust side of the rules in rules/combine.

pub mod canonical;
pub mod clamps;
pub mod float;
pub mod narrow;
pub mod negation;

use rllc_passes::combine::Combiner;
use rllc_passes::{Pass, PassKind, Settings};

use crate::rules;

/// After the legalizer, the builder does no constant folding or CSE.
const LATE: Combiner = Combiner {
    settings: Settings { simplify: false, ..Combiner::AFTER_LEGALIZER.settings },
    ..Combiner::AFTER_LEGALIZER
};

pub static PRELEGALIZER: Pass = Pass::combiner(
    "amdgpu-prelegalizer-combiner",
    "Combine before legalization",
    &rules::PRELEGALIZER,
    |func, pass| Combiner::BEFORE_LEGALIZER.run(func, pass),
);

pub static POSTLEGALIZER: Pass = Pass::combiner(
    "amdgpu-postlegalizer-combiner",
    "Combine after legalization",
    &rules::POSTLEGALIZER,
    |func, pass| LATE.run(func, pass),
);

pub static REGBANK: Pass = Pass {
    kind: PassKind::RegBankCombiner,
    ..Pass::combiner(
        "amdgpu-regbank-combiner",
        "Combine after register bank selection",
        &rules::REGBANK,
        |func, pass| LATE.run(func, pass),
    )
};
