//! Reads a file, and detects another process writing to it meanwhile.

use std::borrow::Cow;
use std::fs::{File, Metadata};
use std::io::{self, BufRead, BufReader, Read, Seek};
use std::path::Path;
use std::time::Duration;

use memmap2::MmapMut;

/// The coarsest resolution of modification times: two writes this close may leave the same time.
const CLOCK_STEP: Duration = Duration::from_secs(2);
const COMPARED_BYTES: usize = 1 << 16;
const HUGE_PAGE_BYTES: usize = 2 << 20;

/// The contents of the file at `path`, or an error if they changed while they were read.
pub fn read_unchanged(path: &Path) -> io::Result<Vec<u8>> {
    let mut file = File::open(path)?;
    let before = file.metadata()?;
    read_to_vec(&mut file, &before)
}

/// As [`read_unchanged`], for a file that is needed until the process ends. A large one goes to huge
/// pages, since the faults of small ones take longer than reading it. Those are never freed.
pub fn read_for_good(path: &Path) -> io::Result<Cow<'static, [u8]>> {
    let mut file = File::open(path)?;
    let before = file.metadata()?;
    if !before.is_file() || before.len() < HUGE_PAGE_BYTES as u64 {
        return read_to_vec(&mut file, &before).map(Cow::Owned);
    }
    let length: usize = before.len().try_into().map_err(io::Error::other)?;
    // The kernel aligns only a mapping of whole huge pages. The last, partial one stays small.
    let pages = Box::leak(Box::new(MmapMut::map_anon(length.next_multiple_of(HUGE_PAGE_BYTES))?));
    // Only advice: the kernel may have no huge pages.
    #[cfg(target_os = "linux")]
    let _ = pages.advise_range(memmap2::Advice::HugePage, 0, length - length % HUGE_PAGE_BYTES);
    let contents = &mut pages[..length];
    match file.read_exact(contents) {
        Err(error) if error.kind() == io::ErrorKind::UnexpectedEof => Err(changed()),
        Err(error) => Err(error),
        Ok(()) if has_changed(&mut file, &before, contents)? => Err(changed()),
        Ok(()) => Ok(Cow::Borrowed(contents)),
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
        let contents = b"odd".repeat(HUGE_PAGE_BYTES / 2 + 1);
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
