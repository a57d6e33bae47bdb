//! The combiner passes, and the Rust side of the rules in rules/combine.

pub mod checked_sums;
pub mod compares;
pub mod globals;
pub mod lanes;
pub mod masks;
pub mod reductions;
mod store_runs;
pub mod stores;

use rllc_mir::Function;
use rllc_passes::combine::{Combiner, FORCE_INDEXING, POST_INDEX_USE_LIMIT, post_index_use_limit};
use rllc_passes::{Pass, PassContext, PassError, PassOption, Settings};

use crate::rules;

pub static PRELEGALIZER: Pass = Pass {
    rules: Some(&rules::PRELEGALIZER),
    ..Pass::new("aarch64-prelegalizer-combiner", "Combine before legalization", |func, pass| {
        Combiner::BEFORE_LEGALIZER.run(func, pass)
    })
};

pub static O0_PRELEGALIZER: Pass = Pass {
    rules: Some(&rules::O0_PRELEGALIZER),
    ..Pass::new("aarch64-O0-prelegalizer-combiner", "Combine only what -O0 needs", |func, pass| {
        Combiner::UNOPTIMIZED.run(func, pass)
    })
};

const REBASE_STORES: PassOption = PassOption {
    name: "aarch64-postlegalizer-consecutive-memops",
    value: None,
    help: "Give runs of stores a base from which STP can reach them (default: true)",
};

pub static POSTLEGALIZER: Pass = Pass {
    rules: Some(&rules::POSTLEGALIZER),
    options: &[FORCE_INDEXING, POST_INDEX_USE_LIMIT, REBASE_STORES],
    ..Pass::new("aarch64-postlegalizer-combiner", "Combine after legalization", combine_legal_code)
};

fn combine_legal_code(func: &mut Function, pass: &PassContext<'_>) -> Result<(), PassError> {
    post_index_use_limit(pass.options)?;
    let combiner = Combiner::AFTER_LEGALIZER;
    combiner.run(func, pass)?;
    if pass.options.switch(REBASE_STORES.name).unwrap_or(true) {
        store_runs::rebase(func, pass, combiner.settings);
    }
    Ok(())
}

const LOWERING: Combiner = Combiner {
    settings: Settings { simplify: false, dominators: false, ..Combiner::AFTER_LEGALIZER.settings },
    ..Combiner::AFTER_LEGALIZER
};

pub static POSTLEGALIZER_LOWERING: Pass = Pass {
    rules: Some(&rules::POSTLEGALIZER_LOWERING),
    ..Pass::new(
        "aarch64-postlegalizer-lowering",
        "Rewrite legal instructions into the forms that selection expects",
        |func, pass| LOWERING.run(func, pass),
    )
};
