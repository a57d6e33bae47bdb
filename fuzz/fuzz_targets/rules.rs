//! Compiles a user's rule file beside the prelude, down to its match tables.

#![no_main]

use rllc_rules::{Compiler, Error, Layer, RuleKind, Source};

const PRELUDE: &str = include_str!("../../passes/rules/prelude.rules");

fn compile(text: &str) -> Result<(), Error> {
    let prelude = Source { layer: Layer::Generic, ..Source::new("prelude.rules", PRELUDE) };
    let sources = vec![prelude, Source::new("fuzz.rules", text)];
    let mut compiler = Compiler::new(sources, rllc_aarch64_facts::facts());
    compiler.check(1..)?;
    for kind in [RuleKind::Combine, RuleKind::Lowering, RuleKind::Selection] {
        compiler.table_of_sources(1.., kind)?;
    }
    compiler.table_names(1..).iter().try_for_each(|name| compiler.table(name).map(drop))
}

libfuzzer_sys::fuzz_target!(|text: &str| {
    if let Err(error) = compile(text) {
        assert!(error.to_string().contains(".rules:"), "an error has no place: {error}");
    }
});
