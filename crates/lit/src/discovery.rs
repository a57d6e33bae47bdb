//! Finds the tests under the paths that a user names: each file once, in a stable order.

use std::collections::HashSet;
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use walkdir::{DirEntry, WalkDir};

use crate::config::{self, Config};
use crate::error::Error;

/// A folder of tests with one configuration.
#[derive(Debug)]
pub struct Suite {
    pub name: String,
    root: PathBuf,
    pub(crate) config: Config,
}

impl Suite {
    /// The suite of the nearest `rlit.toml` at or above `folder`, or else `folder` itself.
    fn containing(folder: &Path) -> Result<Self, Error> {
        let (root, config) = match folder.ancestors().find(|folder| is_suite_root(folder)) {
            Some(root) => (root, Config::read(&root.join(config::FILE_NAME))?),
            None => (folder, Config::default()),
        };
        let folder_name = || root.file_name().unwrap_or_default().to_string_lossy().into_owned();
        let name = config.name.clone().unwrap_or_else(folder_name);
        Ok(Self { name, root: root.to_owned(), config })
    }

    fn excludes(&self, entry: &DirEntry) -> bool {
        let name = entry.file_name().to_string_lossy();
        name.starts_with('.') || self.config.excludes.iter().any(|excluded| *excluded == name)
    }

    fn has_test_suffix(&self, path: &Path) -> bool {
        self.config.suffixes.iter().any(|suffix| path.to_string_lossy().ends_with(suffix))
    }
}

#[derive(Clone, Debug)]
pub struct Test {
    pub suite: Arc<Suite>,
    /// An absolute path.
    pub path: PathBuf,
}

impl Test {
    /// The test that `path` is, whatever its suffix.
    fn at(path: &Path) -> Result<Self, Error> {
        let absolute = std::path::absolute(path).map_err(Error::io(path))?;
        // A linked file is a test of the folder that the link is in.
        let folder = absolute.parent().unwrap_or(&absolute);
        let folder = fs::canonicalize(folder).map_err(Error::io(path))?;
        let path = folder.join(absolute.file_name().unwrap_or_default());
        Ok(Self { suite: Arc::new(Suite::containing(&folder)?), path })
    }

    pub fn path_in_suite(&self) -> &Path {
        self.path.strip_prefix(&self.suite.root).unwrap_or(&self.path)
    }

    /// Whether `name` is the test's name or its path in the suite.
    pub(crate) fn is_called(&self, name: &str) -> bool {
        name == self.name() || Path::new(name) == self.path_in_suite()
    }

    /// The name in reports: `SUITE :: PATH`.
    pub fn name(&self) -> String {
        format!("{} :: {}", self.suite.name, self.path_in_suite().display())
    }
}

pub fn discover(paths: &[PathBuf]) -> Result<Vec<Test>, Error> {
    let mut tests = Vec::new();
    for path in paths {
        if fs::metadata(path).map_err(Error::io(path))?.is_dir() {
            search(&fs::canonicalize(path).map_err(Error::io(path))?, &mut tests)?;
        } else {
            tests.push(Test::at(path)?);
        }
    }
    let mut seen = HashSet::new();
    tests.retain(|test| seen.insert(test.path.clone()));
    Ok(tests)
}

fn search(start: &Path, tests: &mut Vec<Test>) -> Result<(), Error> {
    let mut pending = vec![start.to_owned()];
    while let Some(folder) = pending.pop() {
        let suite = Arc::new(Suite::containing(&folder)?);
        let mut entries = WalkDir::new(&folder)
            .min_depth(1)
            .sort_by_file_name()
            .into_iter()
            .filter_entry(|entry| !suite.excludes(entry));
        while let Some(entry) = entries.next() {
            let entry = entry.map_err(|error| Error::file(&folder, error.to_string()))?;
            if entry.file_type().is_dir() && is_suite_root(entry.path()) {
                entries.skip_current_dir();
                pending.push(entry.into_path());
            } else if suite.has_test_suffix(entry.path()) && entry.path().is_file() {
                tests.push(Test { suite: suite.clone(), path: entry.into_path() });
            }
        }
    }
    Ok(())
}

fn is_suite_root(folder: &Path) -> bool {
    folder.join(config::FILE_NAME).is_file()
}
