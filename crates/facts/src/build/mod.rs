//! Turns a `.facts` file into static tables and constants. For build scripts.
//!
//! `utils/target-facts/README.md` describes the text.

mod emit;
mod opcodes;
mod processors;
mod registers;
mod text;

use std::path::{Path, PathBuf};
use std::{env, fs, io};

use emit::Emitter;
use text::Text;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("{path}: {source}")]
    Io { path: PathBuf, source: io::Error },
    #[error("line {line}: unexpected `{word}`")]
    Syntax { line: usize, word: String },
    #[error("a table of {0} rows is too long for 16-bit ids")]
    TooManyRows(usize),
    #[error("OUT_DIR is not set: this runs in a build script")]
    NoOutputDirectory,
}

type Result<T> = std::result::Result<T, Error>;

/// Which opcodes get a constant in `op`. Every opcode can be found by name.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Constants {
    AllOpcodes,
    /// For a target that selects only pseudos and has several encodings of each.
    PseudoOpcodes,
}

/// Writes `$OUT_DIR/facts.rs`, with a function per mode that returns its `Facts` and the modules
/// of constants. `library` is the path by which that code reaches this crate.
pub fn compile(path: &str, library: &str, constants: Constants) -> Result<()> {
    println!("cargo::rerun-if-changed={path}");
    let directory = PathBuf::from(env::var_os("OUT_DIR").ok_or(Error::NoOutputDirectory)?);
    let source = fs::read_to_string(path).map_err(io_error(Path::new(path)))?;
    let mut out = Emitter::new(library);
    for (mode, line) in Text::new(&source, 0).lines("mode").iter().enumerate() {
        let text = Text::new(&source, mode);
        let classes = registers::compile(&text, &mut out)?;
        opcodes::compile(&text, &classes, constants, &mut out)?;
        opcodes::compile_intrinsics(&text, &mut out)?;
        processors::compile(&text, &mut out)?;
        out.finish_mode(line.word(0)?);
    }
    for (name, bytes) in out.into_files() {
        let file = directory.join(name);
        fs::write(&file, bytes).map_err(io_error(&file))?;
    }
    Ok(())
}

fn io_error(path: &Path) -> impl FnOnce(io::Error) -> Error {
    move |source| Error::Io { path: path.to_owned(), source }
}
