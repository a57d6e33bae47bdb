//! The built-in rules as the interpreter runs them, to test that compiled probes mean the same.

use std::collections::HashMap;
use std::sync::{Mutex, PoisonError};

use rllc_rules::Compiler;
use rllc_rules::match_table::{Probes, Table};
use rllc_rules::table::Program;

use super::{RuleTable, Rules};
use crate::Backend;

type Recompiled = (Program, Table, Probes);

/// Each table is compiled from its rule files on first use, and never freed.
#[derive(Debug, Default)]
pub struct RecompiledRules(Mutex<HashMap<usize, &'static Recompiled>>);

impl RecompiledRules {
    pub(super) fn twin(
        &self,
        built_in: &'static RuleTable,
        backend: &dyn Backend,
    ) -> Rules<'static> {
        let mut known = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let (program, table, probes) =
            *known.entry(std::ptr::from_ref(built_in).addr()).or_insert_with(|| {
                let mut compiler =
                    Compiler::new(built_in.library.all_sources(), backend.rule_facts());
                let (table, probes) =
                    compiler.table(built_in.name).expect("the build has compiled it");
                Box::leak(Box::new((compiler.program(), table, probes)))
            });
        Rules { program, table, probes: Some(probes), ..built_in.with_disabled(&[]) }
    }
}
