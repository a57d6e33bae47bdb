//! The combiner passes, and the Rust side of the rules in rules/combine.

pub mod checked_sums;
pub mod compares;
mod consecutive_stores;
pub mod globals;
pub mod lanes;
pub mod masks;
pub mod reductions;
pub mod stores;

use rllc_mir::Function;
use rllc_passes::combine::{Combiner, FORCE_INDEXING, POST_INDEX_USE_LIMIT, post_index_use_limit};
use rllc_passes::{Pass, PassContext, PassError, PassOption, Settings};

use crate::rules;

pub static PRELEGALIZER: Pass = Pass::combiner(
    "aarch64-prelegalizer-combiner",
    "Combine before legalization",
    &rules::PRELEGALIZER,
    |func, pass| Combiner::BEFORE_LEGALIZER.run(func, pass),
);

pub static O0_PRELEGALIZER: Pass = Pass::combiner(
    "aarch64-O0-prelegalizer-combiner",
    "Combine only what -O0 needs",
    &rules::O0_PRELEGALIZER,
    |func, pass| Combiner::UNOPTIMIZED.run(func, pass),
);

const REBASE_STORES: PassOption = PassOption {
    name: "aarch64-postlegalizer-consecutive-memops",
    value: None,
    help: "Give runs of stores a base from which STP can reach them (default: true)",
};

pub static POSTLEGALIZER: Pass = Pass {
    options: &[FORCE_INDEXING, POST_INDEX_USE_LIMIT, REBASE_STORES],
    ..Pass::combiner(
        "aarch64-postlegalizer-combiner",
        "Combine after legalization",
        &rules::POSTLEGALIZER,
        combine_legal_code,
    )
};

fn combine_legal_code(func: &mut Function, pass: &PassContext<'_>) -> Result<(), PassError> {
    post_index_use_limit(pass.options)?;
    let combiner = Combiner::AFTER_LEGALIZER;
    combiner.run(func, pass)?;
    if pass.options.switch(REBASE_STORES.name).unwrap_or(true) {
        consecutive_stores::rebase(func, pass, combiner.settings);
    }
    Ok(())
}

const LOWERING: Combiner = Combiner {
    settings: Settings { simplify: false, dominators: false, ..Combiner::AFTER_LEGALIZER.settings },
    ..Combiner::AFTER_LEGALIZER
};

pub static POSTLEGALIZER_LOWERING: Pass = Pass::combiner(
    "aarch64-postlegalizer-lowering",
    "Rewrite legal instructions into the forms that selection expects",
    &rules::POSTLEGALIZER_LOWERING,
    |func, pass| LOWERING.run(func, pass),
);
