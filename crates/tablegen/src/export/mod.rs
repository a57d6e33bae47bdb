//! From checked rules to TableGen, and to LLVM IR for Alive2.

mod alive2;
mod apply;
mod combine_rule;
mod expressions;
mod operators;
mod pattern;

use rllc_facts::Facts;
use rllc_rules::formula::Contract;
use rllc_rules::table::Program;
use rllc_rules::{CheckedRule, Compiler, Extern, RuleKind};

pub use alive2::Alive2;

/// The error says why the rule cannot be exported, as the rest of a sentence about it.
type Outcome<T> = Result<T, String>;

/// What the rules that a compiler has checked refer to.
pub struct Exporter<'a> {
    facts: &'a Facts,
    program: Program,
    externs: Vec<Extern>,
    contracts: Vec<Option<Contract>>,
}

impl<'a> Exporter<'a> {
    pub fn new(
        compiler: &Compiler<'_>,
        facts: &'a Facts,
    ) -> Result<Exporter<'a>, rllc_rules::Error> {
        let externs = compiler.externs().map(|(function, _)| function.clone()).collect();
        Ok(Exporter {
            facts,
            program: compiler.program(),
            externs,
            contracts: compiler.contracts()?,
        })
    }

    /// A `GICombineRule` called `name`, or a group of that name with one for each arm. The error says
    /// why there is none.
    pub fn tablegen(&self, rule: &CheckedRule, name: &str) -> Result<String, String> {
        if rule.kind != RuleKind::Combine {
            return Err("it is not a combine".into());
        }
        let mut arms: Vec<_> = rule.arms.iter().map(|(arm, _)| arm).collect();
        arms.sort_by_key(|arm| -arm.rank);
        let bodies = arms.into_iter().map(|arm| combine_rule::body(self, arm));
        let bodies: indexmap::IndexSet<String> = bodies.collect::<Outcome<_>>()?;
        let definition =
            |name: &str, body: &str| format!("def {name} : GICombineRule<\n{body}>;\n");
        if bodies.len() == 1 {
            return Ok(definition(name, &bodies[0]));
        }
        let names: Vec<_> = (1..=bodies.len()).map(|number| format!("{name}_{number}")).collect();
        let parts: Vec<_> =
            names.iter().zip(&bodies).map(|(name, body)| definition(name, body)).collect();
        Ok(format!(
            "{}\ndef {name} : GICombineGroup<[\n  {}]>;\n",
            parts.join("\n"),
            names.join(",\n  ")
        ))
    }

    fn function(&self, index: u16) -> &Extern {
        &self.externs[usize::from(index)]
    }
}
