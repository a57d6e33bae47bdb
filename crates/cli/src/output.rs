//! Output that is written whole or not at all, and that ends quietly when its reader has left.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use tempfile::TempPath;

/// A file that takes its new contents only on [`commit`](Self::commit). It is not buffered.
///
/// An existing file keeps its permissions, and a symbolic link stays a link. What is not a regular
/// file, such as `/dev/null`, cannot be replaced and is written directly.
pub struct AtomicFile {
    file: File,
    /// The temporary file, and the name that it takes.
    pending_rename: Option<(TempPath, PathBuf)>,
}

impl AtomicFile {
    pub fn create(path: &Path) -> io::Result<Self> {
        let existing = fs::metadata(path).ok();
        if existing.as_ref().is_some_and(|metadata| !metadata.is_file()) {
            return Ok(Self { file: File::create(path)?, pending_rename: None });
        }
        let target =
            if existing.is_some() { fs::canonicalize(path) } else { std::path::absolute(path) }?;
        let folder = target.parent().ok_or(io::ErrorKind::IsADirectory)?;
        let temporary = tempfile::Builder::new().make_in(folder, |path| File::create_new(path))?;
        let (file, temporary_path) = temporary.into_parts();
        if let Some(metadata) = existing {
            file.set_permissions(metadata.permissions())?;
        }
        Ok(Self { file, pending_rename: Some((temporary_path, target)) })
    }

    pub fn commit(self) -> io::Result<()> {
        match self.pending_rename {
            Some((temporary, target)) => Ok(temporary.persist(target)?),
            None => Ok(()),
        }
    }

    /// As [`commit`](Self::commit), but a power failure may lose both versions. Renaming over a
    /// file makes ext4 start writing to the disk, which takes as long as running a small test.
    pub fn commit_lazily(self) -> io::Result<()> {
        #[cfg(target_os = "linux")]
        if let Some((temporary, target)) = &self.pending_rename {
            use rustix::fs::{CWD, RenameFlags, renameat_with};
            // The old contents get the temporary name, and go with it.
            if renameat_with(CWD, &**temporary, CWD, target, RenameFlags::EXCHANGE).is_ok() {
                return Ok(());
            }
        }
        self.commit()
    }
}

impl Write for AtomicFile {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.file.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.file.flush()
    }
}

/// Replaces the file at `path` with `contents`, or leaves it as it was.
pub fn write_atomically(path: &Path, contents: &[u8]) -> io::Result<()> {
    let mut file = AtomicFile::create(path)?;
    file.write_all(contents)?;
    file.commit()
}

/// Writes to standard output. A closed pipe is no error.
pub fn write_stdout(contents: &[u8]) -> io::Result<()> {
    let mut stdout = io::stdout().lock();
    ignore_closed_pipe(stdout.write_all(contents).and_then(|()| stdout.flush()))
}

/// Turns the failure to write to a closed pipe into success: the reader has seen all it wants.
pub fn ignore_closed_pipe(result: io::Result<()>) -> io::Result<()> {
    match result {
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(()),
        other => other,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_file_changes_only_on_commit() -> io::Result<()> {
        let folder = tempfile::tempdir()?;
        let path = folder.path().join("out");
        write_atomically(&path, b"old")?;
        AtomicFile::create(&path)?.write_all(b"abandoned")?;
        assert_eq!(fs::read(&path)?, b"old");
        assert_eq!(fs::read_dir(folder.path())?.count(), 1);
        write_atomically(&path, b"new")?;
        assert_eq!(fs::read(&path)?, b"new");
        AtomicFile::create(&path)?.commit_lazily()?;
        assert_eq!((fs::read(&path)?, fs::read_dir(folder.path())?.count()), (vec![], 1));
        Ok(())
    }
}
