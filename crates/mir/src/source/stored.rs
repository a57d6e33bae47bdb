//! A large file whose functions stay on disk until they are needed.
//!
//! Reading a function's text twice is quicker than getting the memory for all of it.

use std::io;
use std::ops::Range;

use memchr::memmem;

use crate::memo::Shelf;

/// How much is read at once. It fits in the processor's cache.
pub(super) const STEP_BYTES: usize = 192 * 1024;
/// How llc ends each document.
const DOCUMENT_END: &[u8] = b"\n...\n";

type ReadAt = dyn Fn(&mut [u8], usize) -> io::Result<()> + Send + Sync;

/// A file that can be read in any order, and again.
pub struct StoredFile {
    pub(super) length: usize,
    read_at: Box<ReadAt>,
    buffers: Shelf<Vec<u8>>,
}

impl StoredFile {
    /// `read_at` fills a buffer from an offset. It must fail if the file has changed.
    pub fn new(
        length: usize,
        read_at: impl Fn(&mut [u8], usize) -> io::Result<()> + Send + Sync + 'static,
    ) -> Self {
        StoredFile { length, read_at: Box::new(read_at), buffers: Shelf::default() }
    }

    pub(super) fn whole(&self) -> io::Result<Vec<u8>> {
        let mut bytes = vec![0; self.length];
        (self.read_at)(&mut bytes, 0).map(|()| bytes)
    }

    pub(super) fn with_text<T>(
        &self,
        range: Range<usize>,
        work: impl FnOnce(&str) -> T,
    ) -> io::Result<T> {
        self.buffers.lend(|buffer| {
            let bytes = room(buffer, 0..range.len());
            (self.read_at)(bytes, range.start)?;
            simdutf8::basic::from_utf8(bytes).map(work).map_err(io::Error::other)
        })
    }

    /// The file up to the end of its first document, or of a later one if a step divides that line.
    pub(super) fn head(&self) -> io::Result<Vec<u8>> {
        // Only the part that is filled takes memory.
        let (mut head, mut length) = (vec![0; self.length], 0);
        for step in head.chunks_mut(STEP_BYTES) {
            (self.read_at)(step, length)?;
            let end = first_end(step);
            length += end.unwrap_or(step.len());
            if end.is_some() {
                break;
            }
        }
        head.truncate(length);
        head.shrink_to_fit();
        Ok(head)
    }

    /// Gives `visit` the file from `start` on in runs of whole documents, each with its offset.
    pub(super) fn scan(
        &self,
        mut start: usize,
        mut visit: impl FnMut(&[u8], usize) -> Option<()>,
    ) -> Option<()> {
        let mut filled = 0;
        self.buffers.lend(|buffer| {
            while start < self.length {
                let left = self.length - start;
                let step = filled..left.min(filled + STEP_BYTES);
                (self.read_at)(room(buffer, step.clone()), start + filled).ok()?;
                let whole = match late_end(&buffer[step.clone()]) {
                    _ if step.end == left => left,
                    Some(end) => filled + end,
                    None => {
                        filled = step.end;
                        continue;
                    }
                };
                visit(&buffer[..whole], start)?;
                (start, filled) = (start + whole, 0);
            }
            Some(())
        })
    }
}

/// The place after the first line in `text` that ends a document.
fn first_end(text: &[u8]) -> Option<usize> {
    memmem::find(text, DOCUMENT_END).map(|start| start + DOCUMENT_END.len())
}

/// The same for one of the last such lines. A search backwards would not use vector instructions.
fn late_end(text: &[u8]) -> Option<usize> {
    const PIECE_BYTES: usize = 8 * 1024;
    let mut pieces = text.chunks(PIECE_BYTES).enumerate().rev();
    pieces.find_map(|(index, piece)| Some(index * PIECE_BYTES + first_end(piece)?))
}

/// The buffer never shrinks, so that it is zeroed only once.
fn room(buffer: &mut Vec<u8>, range: Range<usize>) -> &mut [u8] {
    buffer.resize(buffer.len().max(range.end), 0);
    &mut buffer[range]
}
