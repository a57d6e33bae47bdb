//! The combiner passes. Their rules are listed in rules/combine/passes.rules.

use rllc_passes::Pass;
use rllc_passes::combine::{Combiner, Requeue};

use crate::rules;

/// Revisits little after a rewrite, and makes up for it by sweeping until nothing changes.
const UNTIL_STABLE: Combiner = Combiner {
    requeue: Requeue::Simple,
    removes_dead_code: true,
    repeats: true,
    ..Combiner::AFTER_LEGALIZER
};

pub static PRELEGALIZER: Pass = Pass::combiner(
    "riscv-prelegalizer-combiner",
    "Combine before legalization",
    &rules::PRELEGALIZER,
    |func, pass| Combiner::BEFORE_LEGALIZER.run(func, pass),
);

pub static O0_PRELEGALIZER: Pass = Pass::combiner(
    "riscv-O0-prelegalizer-combiner",
    "Combine only what -O0 needs",
    &rules::O0_PRELEGALIZER,
    |func, pass| Combiner::UNOPTIMIZED.run(func, pass),
);

pub static POSTLEGALIZER: Pass = Pass::combiner(
    "riscv-postlegalizer-combiner",
    "Combine after legalization",
    &rules::POSTLEGALIZER,
    |func, pass| UNTIL_STABLE.run(func, pass),
);
