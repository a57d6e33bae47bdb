//! A MIR file, split into its documents, before its target is known.

mod stored;
#[cfg(test)]
mod tests;

use std::borrow::Cow;
use std::ops::Range;

pub use stored::StoredFile;

use crate::ir::IrModule;
use crate::ir::lexer::blank_block_comments;
use crate::read::ReadError;
use crate::read::error::{Result, SyntaxError, fail};
use crate::read::yaml::{Extent, Yaml, documents};

/// Offsets into a function are kept in 32 bits.
const MAX_FILE_BYTES: usize = u32::MAX as usize;

const IR_OPENINGS: [&str; 5] = ["define ", "declare ", "target ", "source_filename ", "@"];
const HOW_TO_MAKE_MIR: &str =
    "make MIR of it with `llc -global-isel -stop-after=irtranslator FILE -o FILE.mir`";

/// One function's document. Ranges and offsets are places in the file.
pub(crate) struct Document {
    pub name: String,
    pub name_offset: usize,
    pub extent: Extent,
}

impl Document {
    fn new(text: &str, extent: Extent) -> Result<Document> {
        let mut yaml = Yaml::new(text, &extent);
        let start = yaml.offset();
        let name = yaml.find_scalar("name").or_else(|error| {
            let is_ir = |line: &str| IR_OPENINGS.iter().any(|word| line.starts_with(word));
            match text.lines().any(is_ir) {
                true => fail(start, format!("this is LLVM IR, not MIR; {HOW_TO_MAKE_MIR}")),
                false => Err(error),
            }
        })?;
        Ok(Document { name: name.text.into_owned(), name_offset: name.offset, extent })
    }
}

pub enum Contents {
    Bytes(Vec<u8>),
    Stored(StoredFile),
}

impl<Bytes: Into<Vec<u8>>> From<Bytes> for Contents {
    fn from(bytes: Bytes) -> Self {
        Contents::Bytes(bytes.into())
    }
}

impl Contents {
    /// The length in bytes.
    pub fn size(&self) -> usize {
        match self {
            Contents::Bytes(bytes) => bytes.len(),
            Contents::Stored(stored) => stored.length,
        }
    }
}

pub struct Source {
    pub(crate) file: String,
    /// The whole file, or only its start if the other documents are in `stored`.
    pub(crate) text: String,
    stored: Option<StoredFile>,
    /// Where the embedded IR is, if there is any.
    pub(crate) ir_range: Option<Range<usize>>,
    /// The indentation that the IR's document states, as in `--- |2`.
    pub(crate) ir_indent: Option<usize>,
    pub(crate) ir: IrModule,
    pub(crate) documents: Vec<Document>,
}

fn is_bitcode(bytes: &[u8]) -> bool {
    bytes.starts_with(b"BC\xc0\xde") || bytes.starts_with(b"\xde\xc0\x17\x0b")
}

fn has_carriage_return(text: &str) -> bool {
    memchr::memchr(b'\r', text.as_bytes()).is_some()
}

/// An error about the file as a whole.
fn refusal(file: &str, reason: impl ToString) -> ReadError {
    SyntaxError::new(0, reason.to_string()).locate(file, "")
}

/// Whether a file whose name does not tell is LLVM IR or bitcode, and not MIR.
pub fn is_ir(bytes: &[u8]) -> bool {
    let text = bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(bytes);
    let kind = |line: &[u8]| {
        let starts = |words: &[&str]| words.iter().any(|word| line.starts_with(word.as_bytes()));
        (starts(&["---", "name:"]) || starts(&IR_OPENINGS)).then(|| starts(&IR_OPENINGS))
    };
    is_bitcode(bytes) || text.split(|&byte| byte == b'\n').find_map(kind) == Some(true)
}

impl Source {
    /// Reads the IR module and the names of the functions. `file` is for messages.
    pub fn read(file: &str, contents: Contents) -> std::result::Result<Source, ReadError> {
        if contents.size() > MAX_FILE_BYTES {
            return Err(refusal(file, "the file is larger than 4 GiB"));
        }
        let stored = match contents {
            Contents::Bytes(bytes) => return Source::of_bytes(file, bytes),
            Contents::Stored(stored) => stored,
        };
        let unreadable = |error| refusal(file, error);
        let head = stored.head().map_err(unreadable)?;
        if head.len() == stored.length {
            return Source::of_bytes(file, head);
        }
        match Source::of_stored(file, head, &stored) {
            Some(source) => Ok(Source { stored: Some(stored), ..source }),
            None => Source::of_bytes(file, stored.whole().map_err(unreadable)?),
        }
    }

    fn of_bytes(file: &str, bytes: Vec<u8>) -> std::result::Result<Source, ReadError> {
        if is_bitcode(&bytes) {
            return Err(refusal(file, format!("this is LLVM bitcode, not MIR; {HOW_TO_MAKE_MIR}")));
        }
        let mut text = String::from_utf8(bytes).map_err(|error| {
            SyntaxError::new(error.utf8_error().valid_up_to(), "the text is not UTF-8")
                .locate(file, &String::from_utf8_lossy(error.as_bytes()))
        })?;
        if text.starts_with('\u{feff}') {
            text.remove(0);
        }
        if has_carriage_return(&text) {
            text = text.replace("\r\n", "\n").replace('\r', "\n");
        }
        let (stored, ir_range, ir_indent, ir, documents) = Default::default();
        let file = file.to_owned();
        let mut source = Source { file, text, stored, ir_range, ir_indent, ir, documents };
        match source.split() {
            Ok(()) => Ok(source),
            Err(error) => Err(source.locate(error)),
        }
    }

    /// `None` if the file has an error, or text that must be edited before it is read.
    fn of_stored(file: &str, head: Vec<u8>, stored: &StoredFile) -> Option<Source> {
        let length = head.len();
        let mut source = Source::of_bytes(file, head).ok().filter(|it| it.text.len() == length)?;
        stored.scan(length, |bytes, offset| {
            let text = simdutf8::basic::from_utf8(bytes).ok();
            let text = text.filter(|text| !has_carriage_return(text))?;
            documents(text, offset).into_iter().try_for_each(|(text, extent)| {
                Document::new(text, extent).ok().map(|each| source.documents.push(each))
            })
        })?;
        Some(source)
    }

    /// The triple that the IR module states.
    pub fn triple(&self) -> Option<&str> {
        self.ir.triple.as_deref().filter(|triple| !triple.is_empty())
    }

    /// The length of the file in bytes.
    pub(crate) fn size(&self) -> usize {
        self.stored.as_ref().map_or(self.text.len(), |stored| stored.length)
    }

    /// Lends `work` the text of a range that is in one document, or is the whole file.
    pub(crate) fn with_text<T>(
        &self,
        range: Range<usize>,
        work: impl FnOnce(&str) -> T,
    ) -> std::result::Result<T, ReadError> {
        match self.stored.as_ref().filter(|_| range.end > self.text.len()) {
            Some(stored) => stored.with_text(range, work).map_err(|why| refusal(&self.file, why)),
            None => Ok(work(&self.text[range])),
        }
    }

    pub(crate) fn locate(&self, error: SyntaxError) -> ReadError {
        let located = self.with_text(0..self.size(), |text| error.locate(&self.file, text));
        located.unwrap_or_else(|unreadable| unreadable)
    }

    fn split(&mut self) -> Result<()> {
        let extents: Vec<_> = documents(&self.text, 0).into_iter().map(|each| each.1).collect();
        for (index, extent) in extents.into_iter().enumerate() {
            if index > 0 || !self.read_ir(&extent)? {
                self.documents.push(Document::new(&self.text[extent.range.clone()], extent)?);
            }
        }
        Ok(())
    }

    /// Tells whether `document` is an IR module.
    fn read_ir(&mut self, document: &Extent) -> Result<bool> {
        let mut yaml = Yaml::new(&self.text[document.range.clone()], document);
        let Some(block) = yaml.block_scalar()? else { return Ok(false) };
        yaml.finish()?;
        let (text, start) = (block.in_place(), block.offset);
        let range = start..start + text.len();
        self.ir_indent = block.stated_indent;
        if let Cow::Owned(text) = blank_block_comments(text, start)? {
            // The first line no longer shows the indentation if a comment stood there.
            self.ir_indent = Some(block.indent.min(9));
            self.text.replace_range(range.clone(), &text);
        }
        self.ir = IrModule::read(&self.text[range.clone()], start)?;
        self.ir.metadata.number(&self.text);
        self.ir_range = Some(range);
        Ok(true)
    }
}

/// The pieces of `range` of `source`, with replacements that do not overlap.
pub(crate) fn edited(
    source: &str,
    range: Range<usize>,
    mut edits: Vec<(Range<usize>, String)>,
) -> impl Iterator<Item = Cow<'_, str>> {
    edits.sort_by_key(|(replaced, _)| (replaced.start, replaced.end));
    edits.push((range.end..range.end, String::new()));
    let mut copied = range.start;
    edits.into_iter().flat_map(move |(replaced, text)| {
        [source[std::mem::replace(&mut copied, replaced.end)..replaced.start].into(), text.into()]
    })
}
