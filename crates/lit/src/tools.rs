//! Decides which program a name in a RUN line means.

use std::env;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

#[derive(Clone, Debug)]
pub struct Tools {
    /// Folders that are searched first. Like the other paths here, they are absolute.
    pub folders: Vec<PathBuf>,
    /// The folder of this project's commands.
    pub own_folder: PathBuf,
    /// What `llc` and `rllc` mean, whatever the folders hold.
    pub llc: Option<PathBuf>,
    /// Whether rllc has a pass. With this, `llc` commands that use none go to the installed llc.
    pub is_own_pass: Option<fn(&str) -> bool>,
    /// Looked for when it is first needed.
    installed: OnceLock<Option<PathBuf>>,
}

impl Tools {
    pub fn new(own_folder: PathBuf) -> Tools {
        let (folders, installed) = Default::default();
        Tools { folders, own_folder, llc: None, is_own_pass: None, installed }
    }

    pub(crate) fn installed_llc(&self) -> Option<&Path> {
        self.installed.get_or_init(|| rllc_cli::find_llc(None).ok()).as_deref()
    }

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
        let of_llvm = || {
            let is_llvm_tool = name == "opt" || name.starts_with("llvm-");
            rllc_cli::tool_beside(is_llvm_tool.then(|| self.installed_llc())??, name)
        };
        let found = candidates.find(|path| path.is_file());
        found.or_else(|| Some(self.own_folder.join(own?))).or_else(of_llvm)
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
