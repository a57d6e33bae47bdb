use std::io;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use super::stored::STEP_BYTES;
use super::*;

const IR: &str = "--- |\n  @g = global i8 0\n...\n";

fn function(name: &str, lines: usize) -> String {
    format!("---\nname: {name}\nbody: |\n{}...\n", "  ; é\n".repeat(lines))
}

/// Many small functions, around one that takes several steps to read.
fn functions() -> String {
    let lines = |index: usize| if index == 200 { STEP_BYTES / 2 } else { index % 300 };
    (0..400).map(|index| function(&format!("f{index}"), lines(index))).collect()
}

/// The flag makes every later read fail.
fn stored(bytes: &[u8]) -> (Contents, Arc<AtomicBool>) {
    let (bytes, has_changed) = (bytes.to_vec(), Arc::new(AtomicBool::new(false)));
    let flag = has_changed.clone();
    let file = StoredFile::new(bytes.len(), move |buffer, at| {
        buffer.copy_from_slice(&bytes[at..][..buffer.len()]);
        if flag.load(Ordering::Relaxed) { Err(io::Error::other("changed")) } else { Ok(()) }
    });
    (Contents::Stored(file), has_changed)
}

/// Each function's name, its place in a message, and its text.
fn view(source: &Source) -> Vec<(String, usize, String)> {
    let of = |document: &Document| {
        let text = source.with_text(document.extent.range.clone(), |text| text.trim().to_owned());
        (document.name.clone(), document.name_offset, text.unwrap())
    };
    source.documents.iter().map(of).collect()
}

/// Checks that it reads as it does from memory, and tells whether its functions stay on disk.
fn stays_on_disk(bytes: &[u8]) -> bool {
    let [whole, pieces] = [bytes.into(), stored(bytes).0].map(|each| Source::read("a.mir", each));
    assert!(pieces.as_ref().map(view) == whole.as_ref().map(view));
    pieces.is_ok_and(|source| source.stored.is_some())
}

#[test]
fn clean_functions_stay_on_disk() {
    let functions = functions();
    assert!(stays_on_disk(format!("{IR}{functions}").as_bytes()));
    assert!(stays_on_disk(functions.as_bytes()));
    assert!(stays_on_disk(format!("{IR}{functions}%YAML 1.2\n---\nname: last").as_bytes()));
}

#[test]
fn a_step_may_end_anywhere_in_the_line_that_ends_a_document() {
    for padding in STEP_BYTES - 48..STEP_BYTES {
        let comment = format!("#{}\n", "x".repeat(padding));
        let rest = ["f", "g", "h"].map(|name| function(name, 1)).concat();
        assert!(stays_on_disk(format!("{comment}{IR}{rest}").as_bytes()));
        assert!(stays_on_disk(format!("{IR}{comment}{rest}").as_bytes()));
    }
}

#[test]
fn a_file_that_needs_editing_or_has_an_error_is_read_whole() {
    let clean = format!("{IR}{}", functions());
    for text in [
        format!("\u{feff}{clean}"),
        clean.replace('\n', "\r\n"),
        clean.replace("f399\n", "f399\r\n"),
        clean.replace("...\n", ""),
        clean.replace("name: f399", "mane: f399"),
        format!("# nothing\n...\n{clean}"),
    ] {
        assert!(!stays_on_disk(text.as_bytes()));
    }
    assert!(!stays_on_disk(&[clean.as_bytes(), b"# \xff"].concat()));
}

#[test]
fn an_error_has_its_line_until_the_file_changes() {
    let text = format!("{IR}{}{}", function("f", 2), function("g", 0));
    let (contents, has_changed) = stored(text.as_bytes());
    let source = Source::read("a.mir", contents).unwrap();
    let message = || source.locate(SyntaxError::new(source.documents[1].name_offset, "bad"));
    assert_eq!(message().to_string(), "a.mir:11:7: bad\nname: g\n      ^");
    has_changed.store(true, Ordering::Relaxed);
    assert_eq!(message().message, "changed");
    assert!(source.with_text(source.documents[1].extent.range.clone(), str::len).is_err());
}
