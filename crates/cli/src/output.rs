//! Atomic output files, and standard output that tolerates a closed pipe.

use std::fs::{self, File, Metadata};
use std::io::{self, Seek, Write};
use std::os::fd::AsFd;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

/// A longer write makes Linux take huge pages for its cache, and a virtual machine's host is ten
/// times slower to supply those.
const LONGEST_WRITE: usize = 512 * 1024;

/// A file that takes its new contents only on [`commit`](Self::commit). It is not buffered.
///
/// Until then the contents are in an unnamed temporary file, so a run that is killed leaves nothing
/// behind. A file keeps its links, owner and permissions. What is not a regular file, such as
/// `/dev/null`, and an open descriptor, such as `/dev/stdout`, are written directly.
pub struct AtomicFile {
    file: File,
    pending: Pending,
}

enum Pending {
    Nothing,
    /// On commit, the temporary file is renamed to this path.
    Rename(PathBuf),
    /// On commit, it is copied into this file, since a rename would lose its links or owner.
    Copy(File),
}

impl AtomicFile {
    pub fn create(path: &Path) -> io::Result<Self> {
        let existing = match fs::metadata(path) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => None,
            other => Some(other?),
        };
        let target = follow_links(path)?;
        if is_descriptor(&target) || existing.as_ref().is_some_and(|old| !old.is_file()) {
            return Ok(Self { file: open_directly(&target)?, pending: Pending::Nothing });
        }
        let beside = tempfile::tempfile_in(folder_of(&target));
        let Some(existing) = existing else {
            return Ok(Self { file: beside?, pending: Pending::Rename(target) });
        };
        if existing.permissions().readonly() {
            return Err(io::Error::new(io::ErrorKind::PermissionDenied, "the file is read-only"));
        }
        let old = File::options().write(true).open(&target)?;
        Ok(match beside {
            Ok(file) if existing.nlink() == 1 && copy_access(&existing, &file).is_ok() => {
                Self { file, pending: Pending::Rename(target) }
            }
            other => {
                Self { file: other.or_else(|_| tempfile::tempfile())?, pending: Pending::Copy(old) }
            }
        })
    }

    pub fn commit(self) -> io::Result<()> {
        self.finish(false)
    }

    /// As [`commit`](Self::commit), but a power failure may lose both versions. Renaming over a
    /// file makes ext4 start writing to the disk, which takes as long as running a small test.
    pub fn commit_lazily(self) -> io::Result<()> {
        self.finish(true)
    }

    fn finish(self, is_lazy: bool) -> io::Result<()> {
        let Self { mut file, pending } = self;
        with_signals_held(|| match pending {
            Pending::Nothing => Ok(()),
            Pending::Copy(mut old) => copy_contents(&mut file, &mut old),
            Pending::Rename(target) => {
                let named = tempfile::Builder::new()
                    .make_in(folder_of(&target), |path| give_name(&mut file, path))?;
                // After the two names are swapped, dropping the temporary file deletes the old
                // contents.
                if is_lazy && exchange(named.path(), &target) {
                    return Ok(());
                }
                Ok(named.persist(target)?)
            }
        })
    }
}

impl Write for AtomicFile {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.file.write(&bytes[..bytes.len().min(LONGEST_WRITE)])
    }

    fn flush(&mut self) -> io::Result<()> {
        self.file.flush()
    }
}

fn folder_of(path: &Path) -> &Path {
    path.parent().unwrap_or(path)
}

/// Where the symbolic links from `path` lead, whether or not anything is there. The caller has
/// ruled out a cycle.
fn follow_links(path: &Path) -> io::Result<PathBuf> {
    let mut path = std::path::absolute(path)?;
    while path.is_symlink() && !is_descriptor(&path) {
        path = folder_of(&path).join(fs::read_link(&path)?);
    }
    Ok(path)
}

fn is_descriptor(path: &Path) -> bool {
    let lists_descriptors =
        |folder: PathBuf| folder.starts_with("/proc") || folder == Path::new("/dev/fd");
    let folder = folder_of(path);
    folder.ends_with("fd") && fs::canonicalize(folder).is_ok_and(lists_descriptors)
}

/// An open descriptor such as `/dev/stdout` is appended to, not truncated.
fn open_directly(path: &Path) -> io::Result<File> {
    let is_own = |number: &str| {
        ["/dev/fd", "/proc/self/fd"].iter().any(|folder| path == Path::new(folder).join(number))
    };
    if is_own("1") {
        io::stdout().as_fd().try_clone_to_owned().map(File::from)
    } else if is_own("2") {
        io::stderr().as_fd().try_clone_to_owned().map(File::from)
    } else {
        File::options().append(true).open(path)
    }
}

fn copy_access(from: &Metadata, to: &File) -> io::Result<()> {
    std::os::unix::fs::fchown(to, Some(from.uid()), Some(from.gid()))?;
    to.set_permissions(from.permissions())
}

fn copy_contents(from: &mut File, to: &mut File) -> io::Result<()> {
    from.rewind()?;
    let length = io::copy(from, to)?;
    to.set_len(length)
}

/// Only some systems can link a file that has no name; the others get a copy.
fn give_name(file: &mut File, path: &Path) -> io::Result<()> {
    #[cfg(target_os = "linux")]
    {
        use rustix::fs::{AtFlags, CWD, linkat};
        let descriptor = format!("/proc/self/fd/{}", std::os::fd::AsRawFd::as_raw_fd(file));
        if linkat(CWD, descriptor, CWD, path, AtFlags::SYMLINK_FOLLOW).is_ok() {
            return Ok(());
        }
    }
    let mut copy = File::create_new(path)?;
    let copied =
        copy_access(&file.metadata()?, &copy).and_then(|()| copy_contents(file, &mut copy));
    copied.inspect_err(|_| _ = fs::remove_file(path))
}

#[cfg(target_os = "linux")]
fn exchange(one: &Path, other: &Path) -> bool {
    use rustix::fs::{CWD, RenameFlags, renameat_with};
    renameat_with(CWD, one, CWD, other, RenameFlags::EXCHANGE).is_ok()
}

#[cfg(not(target_os = "linux"))]
fn exchange(_: &Path, _: &Path) -> bool {
    false
}

/// Runs `work` with signals blocked; one that arrives meanwhile is delivered afterwards.
#[allow(unsafe_code)]
fn with_signals_held<T>(work: impl FnOnce() -> T) -> T {
    // SAFETY: zeros are a valid set of signals, and each pointer is to a local.
    let before = unsafe {
        let (mut all, mut before) = std::mem::zeroed();
        libc::sigfillset(&mut all);
        libc::pthread_sigmask(libc::SIG_BLOCK, &all, &mut before);
        before
    };
    let result = work();
    // SAFETY: as above.
    unsafe { libc::pthread_sigmask(libc::SIG_SETMASK, &before, std::ptr::null_mut()) };
    result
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

    #[test]
    fn unfinished_contents_have_no_name() -> io::Result<()> {
        let folder = tempfile::tempdir()?;
        let mut file = AtomicFile::create(&folder.path().join("out"))?;
        file.write_all(b"half")?;
        assert_eq!(fs::read_dir(folder.path())?.count(), 0);
        Ok(())
    }
}
