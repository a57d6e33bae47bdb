//! Parses a test's directives, with their conditions, substitutions and shell syntax. Nothing runs.

#![no_main]

use std::path::Path;

use rllc_lit::script::{Context, Script};

libfuzzer_sys::fuzz_target!(|text: &str| {
    let context = Context {
        source: Path::new("/tests/a 'b' é.mir"),
        scratch: Path::new("/scratch"),
        features: ["true", "asserts"].into(),
        substitutions: &[["%legalize".into(), "llc -run-pass=legalizer %s".into()]],
    };
    if let Err(error) = Script::parse(text, &context) {
        assert!(error.position.line <= text.lines().count(), "no such line: {error}");
    }
});
