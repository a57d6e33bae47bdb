//! Makes a whole TableGen program of a user's file, which may be a few lines cut from a patch.
//!
//! The program starts with LLVM's Target.td and Combine.td, and the user's own includes of those two
//! find empty files. The text is only searched for words here; llvm-tblgen parses it.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::{fs, io};

use indexmap::IndexMap;
use rllc_facts::Facts;

use super::RULE;
use super::tool::io_error;
use crate::Error;

const TARGET: &str = "llvm/Target/Target.td";
const COMBINE: &str = "llvm/Target/GlobalISel/Combine.td";
/// Our copy of Combine.td, in which what the user defines anew has another name.
pub(crate) const SUPPLIED: &str = "supplied-Combine.td";
const TOP: &str = "supplied-top.td";

#[derive(Hash)]
pub(super) struct Unit {
    /// Like all paths here, it is absolute.
    pub main: PathBuf,
    pub folders: Vec<PathBuf>,
    /// The main file and what it includes, apart from LLVM's headers, as messages name them.
    pub users_files: Vec<PathBuf>,
    /// What goes before the user's file.
    prelude: String,
    combine: String,
    /// The names that the user's files define.
    defined: BTreeSet<String>,
    /// Of every file that takes part.
    texts: Vec<String>,
}

fn is_name_letter(letter: char) -> bool {
    letter.is_ascii_alphanumeric() || letter == '_'
}

fn code_lines(text: &str) -> impl Iterator<Item = &str> {
    text.lines().filter_map(|line| line.split("//").next())
}

fn words(text: &str) -> impl Iterator<Item = &str> {
    let words = code_lines(text).flat_map(|line| line.split(|letter| !is_name_letter(letter)));
    words.filter(|word| !word.is_empty())
}

fn definitions(text: &str) -> impl Iterator<Item = &str> {
    let is_keyword = |word| matches!(word, "def" | "class" | "multiclass" | "defvar");
    words(text).zip(words(text).skip(1)).filter(move |pair| is_keyword(pair.0)).map(|pair| pair.1)
}

fn includes(text: &str) -> impl Iterator<Item = &str> {
    let tails = text.match_indices("include").map(|(at, word)| &text[at + word.len()..]);
    tails.filter_map(|tail| tail.trim_start().strip_prefix('"')?.split('"').next())
}

/// The names in each `Predicates = [...]`.
fn predicates(text: &str) -> impl Iterator<Item = &str> {
    let lists = text.split("Predicates").skip(1).filter_map(|tail| {
        tail.trim_start().strip_prefix('=')?.trim_start().strip_prefix('[')?.split(']').next()
    });
    lists.flat_map(words)
}

fn read_text(path: &Path) -> Result<String, Error> {
    let bytes = fs::read(path).map_err(io_error("read", path))?;
    Ok(String::from_utf8_lossy(&bytes).into_owned())
}

/// `first` and all that it includes, directly or not, of the includes that `is_wanted` accepts.
fn with_includes(
    first: &Path,
    folders: &[PathBuf],
    is_wanted: impl Fn(&str) -> bool,
) -> Result<IndexMap<PathBuf, String>, Error> {
    let mut files = IndexMap::from([(first.to_owned(), read_text(first)?)]);
    let mut done = 0;
    while let Some((_, text)) = files.get_index(done) {
        let names = includes(text).filter(|name| is_wanted(name));
        for path in names.filter_map(|name| find(name, folders)).collect::<Vec<_>>() {
            if !files.contains_key(&path) {
                files.insert(path.clone(), read_text(&path)?);
            }
        }
        done += 1;
    }
    Ok(files)
}

fn find(name: &str, folders: &[PathBuf]) -> Option<PathBuf> {
    folders.iter().map(|folder| folder.join(name)).find(|path| path.is_file())
}

impl Unit {
    pub fn read(
        file: &Path,
        folders: impl Iterator<Item = PathBuf>,
        facts: &Facts,
    ) -> Result<Unit, Error> {
        let own_folder = file.parent().map(|folder| folder.join("."));
        let folders: Vec<PathBuf> = own_folder.into_iter().chain(folders).collect();
        let users = with_includes(file, &folders, |name| !name.starts_with("llvm/"))?;
        let absolute = |path: &Path| std::path::absolute(path).map_err(io_error("find", path));
        let llvm = |name| absolute(&find(name, &folders).ok_or(Error::NoInclude(name))?);
        let (target, combine) = (llvm(TARGET)?, read_text(&llvm(COMBINE)?)?);

        let text = users.values().map(String::as_str).collect::<Vec<_>>().join("\n");
        let defined: BTreeSet<String> = definitions(&text).map(str::to_owned).collect();
        let mut prelude = String::new();
        // The intrinsics are nine tenths of llvm-tblgen's work.
        if !words(&text).any(|word| word.starts_with("int_")) {
            prelude += "#define TEST_INTRINSICS_SUPPRESS_DEFS\n";
        }
        prelude += &format!("include \"{}\"\n", target.display());
        if !defined.contains(RULE) {
            prelude += &format!("include \"{SUPPLIED}\"\n");
        }
        if !includes(&text).any(|name| name == TARGET) {
            prelude += &stand_ins(&text, &defined, facts);
        }
        let mut texts = Vec::new();
        for first in [file, &target] {
            texts.extend(with_includes(first, &folders, |_| true)?.into_values());
        }
        Ok(Unit {
            main: absolute(file)?,
            folders: [PathBuf::from(".")]
                .map(Ok)
                .into_iter()
                .chain(folders.iter().map(|each| absolute(each)))
                .collect::<Result<_, _>>()?,
            users_files: users.into_keys().map(|path| path.components().collect()).collect(),
            prelude,
            combine,
            defined,
            texts,
        })
    }

    /// Writes the program into `folder`, and returns its top file. `replaced` are further names of
    /// Combine.td that the user defines anew.
    pub fn write(&self, folder: &Path, replaced: &BTreeSet<String>) -> io::Result<&'static str> {
        let anew = definitions(&self.combine).filter(|name| self.defined.contains(*name));
        let anew: BTreeSet<&str> = anew.chain(replaced.iter().map(String::as_str)).collect();
        let rename = |piece: &str| {
            let is_replaced = anew.contains(piece.trim_end_matches(|last| !is_name_letter(last)));
            format!("{}{piece}", if is_replaced { "replaced_" } else { "" })
        };
        let pieces = self.combine.split_inclusive(|letter| !is_name_letter(letter));
        fs::write(folder.join(SUPPLIED), pieces.map(rename).collect::<String>())?;
        for shadow in [TARGET, COMBINE].map(|name| folder.join(name)) {
            shadow.parent().map_or(Ok(()), fs::create_dir_all)?;
            fs::write(shadow, "")?;
        }
        let top = format!("{}include \"{}\"\n", self.prelude, self.main.display());
        fs::write(folder.join(TOP), top).map(|()| TOP)
    }

    /// llvm-tblgen's messages, as if it had been given the file called `name` alone.
    pub fn tidy(&self, messages: &str, name: &str) -> String {
        let lines = messages.lines().filter(|line| !line.contains(TOP)).collect::<Vec<_>>();
        let mut text = lines.join("\n").replace(&*self.main.to_string_lossy(), name);
        if text.contains("Variable not defined: 'G_") {
            text += "\nnote: a target's own opcodes are known only with its -mtriple";
        }
        text
    }
}

/// Definitions of the target's opcodes and predicates that `text` mentions, which the target's other
/// files would have given.
fn stand_ins(text: &str, defined: &BTreeSet<String>, facts: &Facts) -> String {
    let is_own = |word: &&str| {
        facts.find_opcode(word).is_some() && rllc_facts::generic().find_opcode(word).is_none()
    };
    let opcodes = words(text).filter(is_own).map(|name| (name, "Instruction"));
    let predicates = predicates(text).map(|name| (name, "Predicate<\"\">"));
    let missing = opcodes.chain(predicates).filter(|(name, _)| !defined.contains(*name));
    let missing: BTreeSet<_> = missing.collect();
    missing.iter().map(|(name, class)| format!("def {name} : {class};\n")).collect()
}
