//! Lints a check file and runs it. The first byte chooses the options, and a NUL ends the checks;
//! without one they are their own input, as in many tests.

#![no_main]

use rllc_filecheck::{Dump, Options, Verbosity, check, lint};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let Some((choices, text)) = bytes.split_first() else { return };
    let mut parts = text.splitn(2, |&byte| byte == 0);
    let (checks, input) = (parts.next().unwrap_or(text), parts.next().unwrap_or(text));
    let chosen = |bit: u8| choices >> bit & 1 == 1;
    let options = Options {
        allow_dag_overlap: chosen(0),
        enable_var_scope: chosen(1),
        ignore_case: chosen(2),
        match_full_lines: chosen(3),
        strict_whitespace: chosen(4),
        diff: chosen(5),
        verbosity: if chosen(6) { Verbosity::Searches } else { Verbosity::Errors },
        dump: if chosen(6) { Dump::Always } else { Dump::Fail },
        implicit_check_not: chosen(7).then(|| "{{b+a}}".into()).into_iter().collect(),
        ..Options::default()
    };
    lint(checks, &options);
    check(checks, input, &options);
});
