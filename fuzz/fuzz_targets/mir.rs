//! Reads, verifies and prints MIR. What is printed must read back to the same text.

#![no_main]

use rllc::{Failure, Module, Options};

fn reprint(mir: &[u8], triple: &str, simplify: bool) -> Result<String, Failure> {
    let options = Options::new().triple(triple);
    let options = if simplify { options.simplify_output() } else { options };
    Module::read("fuzz.mir", mir, options)?.run(&["none"])
}

/// Like llc's, the reader numbers the registers that a `registers` list has before the named ones,
/// and works out a call frame's size only for a function that has MIR.
fn unnumbered(text: &str) -> String {
    let may_change = |line: &&str| line.contains(", class: ") || line.contains("maxCallFrameSize:");
    let lines = text.split_inclusive('\n').filter(|line| !may_change(line));
    let pieces = lines.flat_map(|line| line.split_inclusive('%'));
    pieces.map(|piece| piece.trim_start_matches(|letter: char| letter.is_ascii_digit())).collect()
}

fn assert_same(old: &str, new: &str) {
    let changed = || old.lines().zip(new.lines()).find(|(old, new)| old != new);
    assert!(old == new, "the output reads back differently: {:?}", changed());
}

libfuzzer_sys::fuzz_target!(|mir: &[u8]| {
    // As in a test's RUN line, the text says which target it is for.
    let text = String::from_utf8_lossy(mir);
    let triple = ["riscv32", "riscv64", "amdgcn"].into_iter().find(|name| text.contains(name));
    let (triple, simplify) = (triple.unwrap_or("aarch64"), mir.len() % 2 == 1);
    let first = match reprint(mir, triple, simplify) {
        Ok(first) => first,
        Err(error) => return drop(error.to_string()),
    };
    let read_back = |text: &str| {
        reprint(text.as_bytes(), triple, simplify)
            .unwrap_or_else(|error| panic!("the output does not read back: {error}"))
    };
    let second = read_back(&first);
    if second != first {
        assert_same(&unnumbered(&first), &unnumbered(&second));
        assert_same(&second, &read_back(&second));
    }
});
