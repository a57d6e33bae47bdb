//! Reads a file, and detects another process writing to it meanwhile.

use std::borrow::Cow;
use std::fs::{File, Metadata};
use std::io::{self, BufRead, BufReader, Read, Seek};
use std::path::Path;
use std::time::Duration;

use memmap2::MmapOptions;

/// The coarsest resolution of modification times: two writes this close may leave the same time.
const CLOCK_STEP: Duration = Duration::from_secs(2);
const COMPARED_BYTES: usize = 1 << 16;
const LARGE_FILE_BYTES: usize = 1 << 20;

/// The contents of the file at `path`, or an error if they changed while they were read.
pub fn read_unchanged(path: &Path) -> io::Result<Vec<u8>> {
    let mut file = File::open(path)?;
    let before = file.metadata()?;
    read_to_vec(&mut file, &before)
}

/// As [`read_unchanged`], for a file that is needed until the process ends. The pages for a large
/// one are asked for at once, since a fault for each takes longer than reading. They are never freed.
///
/// A mapping of the file itself would give a mix or a SIGBUS if the file changed. Huge pages take
/// twice as long on a virtual machine that returns its free memory to the host.
pub fn read_for_good(path: &Path) -> io::Result<Cow<'static, [u8]>> {
    let mut file = File::open(path)?;
    let before = file.metadata()?;
    if !before.is_file() || before.len() < LARGE_FILE_BYTES as u64 {
        return read_to_vec(&mut file, &before).map(Cow::Owned);
    }
    let length = before.len().try_into().map_err(io::Error::other)?;
    let mut pages = MmapOptions::new().len(length).populate().map_anon()?;
    match file.read_exact(&mut pages) {
        Err(error) if error.kind() == io::ErrorKind::UnexpectedEof => Err(changed()),
        Err(error) => Err(error),
        Ok(()) if has_changed(&mut file, &before, &pages)? => Err(changed()),
        Ok(()) => Ok(Cow::Borrowed(&Box::leak(Box::new(pages))[..])),
    }
}

fn read_to_vec(file: &mut File, before: &Metadata) -> io::Result<Vec<u8>> {
    let mut contents = Vec::new();
    file.read_to_end(&mut contents)?;
    if before.is_file() && has_changed(file, before, &contents)? {
        return Err(changed());
    }
    Ok(contents)
}

fn changed() -> io::Error {
    io::Error::other("the file changed while it was being read")
}

fn has_changed(file: &mut File, before: &Metadata, contents: &[u8]) -> io::Result<bool> {
    let is_settled = before.modified()?.elapsed().is_ok_and(|age| age > CLOCK_STEP);
    if !is_settled && !holds(file, contents)? {
        return Ok(true);
    }
    let after = file.metadata()?;
    Ok((before.len(), before.modified()?) != (after.len(), after.modified()?))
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
    fn a_large_file_is_read_whole() -> io::Result<()> {
        let path = tempfile::NamedTempFile::new()?.into_temp_path();
        let contents = b"odd".repeat(LARGE_FILE_BYTES / 2 + 1);
        std::fs::write(&path, &contents)?;
        assert!(read_for_good(&path)? == contents);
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
