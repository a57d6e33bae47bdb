//! Finding and running llvm-tblgen.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use rllc_facts::Facts;

use super::cache::Entry;
use super::unit::Unit;
use super::{RULE, Records};
use crate::Error;

const NAME: &str = "llvm-tblgen";
const CLASH: &str = "def already exists: ";

/// How to read TableGen.
#[derive(Clone, Debug, Default)]
pub struct TableGen {
    /// By default, the newest llvm-tblgen on `PATH`.
    pub tool: Option<PathBuf>,
    /// They are searched after the file's own folder, and before the one beside the tool.
    pub includes: Vec<PathBuf>,
}

pub(super) fn io_error(action: &'static str, path: &Path) -> impl FnOnce(std::io::Error) -> Error {
    let path = path.display().to_string();
    move |error| Error::Io { action, path, error }
}

fn on_path() -> Vec<PathBuf> {
    env::split_paths(&env::var_os("PATH").unwrap_or_default()).collect()
}

/// The release of a program called `llvm-tblgen` or `llvm-tblgen-22`.
fn release(tool: &Path) -> Option<u32> {
    match tool.file_name()?.to_str()?.strip_prefix(NAME)? {
        "" => {
            let output = Command::new(tool).arg("--version").output().ok()?;
            let text = String::from_utf8_lossy(&output.stdout);
            text.split_once("version ")?.1.split('.').next()?.parse().ok()
        }
        suffix => suffix.strip_prefix('-')?.parse().ok(),
    }
}

impl TableGen {
    fn find_tool(&self) -> Result<PathBuf, Error> {
        let tool = match &self.tool {
            Some(name) if name.components().count() == 1 && !name.is_file() => {
                let found = on_path().into_iter().map(|at| at.join(name)).find(|at| at.is_file());
                found.unwrap_or_else(|| name.clone())
            }
            Some(path) => path.clone(),
            None => {
                // Of equals the last wins, so the end of `PATH` goes first.
                let folders = on_path().into_iter().rev().filter_map(|at| fs::read_dir(at).ok());
                let programs = folders.flatten().flatten().map(|entry| entry.path());
                let tools = programs.filter_map(|path| Some((release(&path)?, path)));
                tools.max_by_key(|&(release, _)| release).ok_or(Error::NoTool)?.1
            }
        };
        tool.canonicalize().map_err(io_error("run", &tool))
    }

    /// The records of `file`, with those of LLVM's includes that it refers to.
    pub(crate) fn read(&self, file: &Path, facts: &Facts) -> Result<Records, Error> {
        let tool = self.find_tool()?;
        let beside_tool = tool.ancestors().nth(2).map(|prefix| prefix.join("include"));
        let unit = Unit::read(file, self.includes.iter().cloned().chain(beside_tool), facts)?;
        let age = fs::metadata(&tool).and_then(|data| data.modified()).ok();
        let entry = Entry::new(&unit.main, (&tool, age, &unit));
        let records = match entry.load() {
            Some(records) => records,
            None => run(&tool, &unit, file).inspect(|records| _ = entry.store(records))?,
        };
        Ok(Records { files: unit.users_files, ..records })
    }
}

fn run(tool: &Path, unit: &Unit, file: &Path) -> Result<Records, Error> {
    let folder = tempfile::tempdir().map_err(io_error("write to", &env::temp_dir()))?;
    let (mut replaced, path) = (BTreeSet::new(), file.display().to_string());
    let json = loop {
        let top =
            unit.write(folder.path(), &replaced).map_err(io_error("write to", folder.path()))?;
        let mut command = Command::new(tool);
        for include in &unit.folders {
            command.arg("-I").arg(include);
        }
        let output = command.arg("--dump-json").arg(top).current_dir(&folder).output();
        let output = output.map_err(io_error("run", tool))?;
        if output.status.success() {
            break output.stdout;
        }
        // A name that a loop pastes together shows only now.
        let messages = String::from_utf8_lossy(&output.stderr);
        let clash = messages.split_once(CLASH).and_then(|(_, rest)| rest.split_whitespace().next());
        if !clash.is_some_and(|name| replaced.insert(name.to_owned())) {
            return Err(Error::Refused { messages: unit.tidy(&messages, &path), path });
        }
    };
    let bad_answer = |problem| Error::Answer { tool: tool.display().to_string(), problem };
    let records = Records::parse(&json).map_err(|error| bad_answer(error.to_string()))?;
    if records.by_name.values().any(|each| each.class == RULE && each.places().next().is_none()) {
        return Err(bad_answer("its records have no places".into()));
    }
    Ok(records)
}
