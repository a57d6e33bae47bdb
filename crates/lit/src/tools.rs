//! Decides which program a name in a RUN line means.

use std::env;
use std::ffi::OsString;
use std::path::PathBuf;

#[derive(Clone, Debug)]
pub struct Tools {
    /// Folders that are searched first. Like the other paths here, they are absolute.
    pub folders: Vec<PathBuf>,
    /// The folder of this project's commands.
    pub own_folder: PathBuf,
    /// What `llc` and `rllc` mean, whatever the folders hold.
    pub llc: Option<PathBuf>,
}

impl Tools {
    /// The program called `name`, or `None` to leave it to `PATH`.
    pub fn resolve(&self, name: &str) -> Option<PathBuf> {
        if name.contains('/') {
            return None;
        }
        let own = own_command(name);
        if own == Some("rllc") && self.llc.is_some() {
            return self.llc.clone();
        }
        let mut candidates = self.folders.iter().map(|folder| folder.join(name));
        candidates.find(|path| path.is_file()).or_else(|| Some(self.own_folder.join(own?)))
    }

    /// Whether `llc` means this project's rllc.
    pub fn llc_is_rllc(&self) -> bool {
        self.resolve("llc") == Some(self.own_folder.join("rllc"))
    }

    /// `PATH` for the tests, so that the scripts they start find the same tools.
    pub(crate) fn search_path(&self) -> Option<OsString> {
        let inherited: Vec<_> = env::split_paths(&env::var_os("PATH")?).collect();
        let folders = self.folders.iter().chain([&self.own_folder]).chain(&inherited);
        env::join_paths(folders).ok()
    }
}

/// The command of this project that `name` stands for.
pub(crate) fn own_command(name: &str) -> Option<&'static str> {
    match name {
        "llc" | "rllc" => Some("rllc"),
        "FileCheck" | "rfilecheck" => Some("rfilecheck"),
        "rprove" => Some("rprove"),
        "rlit" => Some("rlit"),
        _ => None,
    }
}
