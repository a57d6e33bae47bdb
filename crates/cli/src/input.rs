//! Reads a file, and detects another process writing to it meanwhile.

use std::fs::{File, Metadata};
use std::io::{self, BufRead, BufReader, Read, Seek};
use std::os::unix::fs::FileExt;
use std::path::Path;
use std::time::Duration;

/// The coarsest resolution of modification times: two writes this close may leave the same time.
const CLOCK_STEP: Duration = Duration::from_secs(2);
const COMPARED_BYTES: usize = 1 << 16;
const LARGE_FILE_BYTES: u64 = 1 << 20;

/// The contents of the file at `path`, or an error if they changed while they were read.
pub fn read_unchanged(path: &Path) -> io::Result<Vec<u8>> {
    let mut file = File::open(path)?;
    let before = file.metadata()?;
    let mut contents = Vec::new();
    file.read_to_end(&mut contents)?;
    if before.is_file() && has_changed(&mut file, &before, &contents)? {
        return Err(changed());
    }
    Ok(contents)
}

/// A file that is read in pieces. A mapping would give a mix or a SIGBUS if the file changed.
pub struct LargeFile {
    file: File,
    before: Metadata,
}

impl LargeFile {
    /// `None` unless it is large, and old enough for any change to show in its time.
    pub fn open(path: &Path) -> Option<LargeFile> {
        let suits = |it: &Metadata| it.is_file() && it.len() >= LARGE_FILE_BYTES && is_settled(it);
        // Opening a named pipe and closing it again would cut its writer off.
        let file = path.metadata().ok().filter(suits).and_then(|_| File::open(path).ok())?;
        Some(LargeFile { before: file.metadata().ok().filter(suits)?, file })
    }

    pub fn size(&self) -> usize {
        self.before.len().try_into().unwrap_or(usize::MAX)
    }

    /// Fills `bytes`, or fails if the file has changed since it was opened.
    pub fn read_at(&self, bytes: &mut [u8], offset: usize) -> io::Result<()> {
        let outcome = self.file.read_exact_at(bytes, offset as u64);
        if looks_changed(&self.file, &self.before)? { Err(changed()) } else { outcome }
    }
}

fn changed() -> io::Error {
    io::Error::other("the file changed while it was being read")
}

fn is_settled(file: &Metadata) -> bool {
    file.modified().is_ok_and(|time| time.elapsed().is_ok_and(|age| age > CLOCK_STEP))
}

fn looks_changed(file: &File, before: &Metadata) -> io::Result<bool> {
    let after = file.metadata()?;
    Ok((before.len(), before.modified()?) != (after.len(), after.modified()?))
}

fn has_changed(file: &mut File, before: &Metadata, contents: &[u8]) -> io::Result<bool> {
    Ok(!is_settled(before) && !holds(file, contents)? || looks_changed(file, before)?)
}

fn holds(file: &mut File, mut contents: &[u8]) -> io::Result<bool> {
    file.rewind()?;
    let mut reader = BufReader::with_capacity(COMPARED_BYTES.min(contents.len() + 1), file);
    loop {
        let piece = reader.fill_buf()?;
        let length = piece.len();
        match contents.strip_prefix(piece) {
            Some(rest) if length > 0 => contents = rest,
            rest => return Ok(rest.is_some_and(<[u8]>::is_empty)),
        }
        reader.consume(length);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_large_file_is_read_in_pieces_until_it_changes() -> io::Result<()> {
        let file = tempfile::NamedTempFile::new()?;
        std::fs::write(&file, b"odd".repeat(LARGE_FILE_BYTES as usize / 2))?;
        assert!(LargeFile::open(file.path()).is_none());
        file.as_file().set_modified(std::time::UNIX_EPOCH)?;
        let (large, mut piece) = (LargeFile::open(file.path()).unwrap(), [0; 4]);
        large.read_at(&mut piece, 3002)?;
        assert_eq!(&piece, b"dodd");
        file.as_file().write_all_at(b"x", 0)?;
        assert_eq!(large.read_at(&mut piece, 3002).unwrap_err().to_string(), changed().to_string());
        Ok(())
    }

    #[test]
    fn a_change_is_seen_even_if_the_time_stays() -> io::Result<()> {
        let path = tempfile::NamedTempFile::new()?.into_temp_path();
        for (new, expected) in [("old", false), ("new", true), ("ol", true), ("older", true)] {
            std::fs::write(&path, "old")?;
            let mut file = File::options().read(true).write(true).open(&path)?;
            let before = file.metadata()?;
            std::fs::write(&path, new)?;
            file.set_modified(before.modified()?)?;
            assert_eq!(has_changed(&mut file, &before, b"old")?, expected, "{new}");
        }
        Ok(())
    }
}
