//! A MIR file, split into its documents, before its target is known.

use std::borrow::Cow;
use std::ops::Range;
use std::str::Utf8Error;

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

pub struct Source {
    pub(crate) file: String,
    pub(crate) text: Cow<'static, str>,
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
    pub fn read(file: &str, bytes: Cow<'static, [u8]>) -> std::result::Result<Source, ReadError> {
        let refuse = |message: String| Err(SyntaxError::new(0, message).locate(file, ""));
        if is_bitcode(&bytes) {
            return refuse(format!("this is LLVM bitcode, not MIR; {HOW_TO_MAKE_MIR}"));
        }
        if bytes.len() > MAX_FILE_BYTES {
            return refuse("the file is larger than 4 GiB".into());
        }
        let not_utf8 = |bytes: &[u8], error: Utf8Error| {
            let invalid = SyntaxError::new(error.valid_up_to(), "the text is not UTF-8");
            invalid.locate(file, &String::from_utf8_lossy(bytes))
        };
        let mut text: Cow<str> = match bytes {
            Cow::Borrowed(bytes) if let Ok(text) = simdutf8::basic::from_utf8(bytes) => text.into(),
            Cow::Borrowed(bytes) => str::from_utf8(bytes).map_err(|e| not_utf8(bytes, e))?.into(),
            Cow::Owned(bytes) => {
                String::from_utf8(bytes).map_err(|e| not_utf8(e.as_bytes(), e.utf8_error()))?.into()
            }
        };
        if text.starts_with('\u{feff}') {
            text.to_mut().remove(0);
        }
        if memchr::memchr(b'\r', text.as_bytes()).is_some() {
            text = text.replace("\r\n", "\n").replace('\r', "\n").into();
        }
        let (ir_range, ir_indent, ir, documents) = Default::default();
        let mut source = Source { file: file.to_owned(), text, ir_range, ir_indent, ir, documents };
        match source.split() {
            Ok(()) => Ok(source),
            Err(error) => Err(source.locate(error)),
        }
    }

    /// The triple that the IR module states.
    pub fn triple(&self) -> Option<&str> {
        self.ir.triple.as_deref().filter(|triple| !triple.is_empty())
    }

    pub(crate) fn locate(&self, error: SyntaxError) -> ReadError {
        error.locate(&self.file, &self.text)
    }

    fn split(&mut self) -> Result<()> {
        for (index, extent) in documents(&self.text).into_iter().enumerate() {
            if index == 0 && self.read_ir(&extent)? {
                continue;
            }
            let mut yaml = Yaml::new(&self.text, &extent);
            let start = yaml.offset();
            let name = yaml.find_scalar("name").or_else(|error| {
                let is_ir = |line: &str| IR_OPENINGS.iter().any(|word| line.starts_with(word));
                match self.text[extent.range.clone()].lines().any(is_ir) {
                    true => fail(start, format!("this is LLVM IR, not MIR; {HOW_TO_MAKE_MIR}")),
                    false => Err(error),
                }
            })?;
            self.documents.push(Document {
                name: name.text.into_owned(),
                name_offset: name.offset,
                extent,
            });
        }
        Ok(())
    }

    /// Tells whether `document` is an IR module.
    fn read_ir(&mut self, document: &Extent) -> Result<bool> {
        let mut yaml = Yaml::new(&self.text, document);
        let Some(block) = yaml.block_scalar()? else { return Ok(false) };
        yaml.finish()?;
        let (text, start) = (block.in_place(), block.offset);
        let range = start..start + text.len();
        self.ir_indent = block.stated_indent;
        if let Cow::Owned(text) = blank_block_comments(text, start)? {
            // The first line no longer shows the indentation if a comment stood there.
            self.ir_indent = Some(block.indent.min(9));
            self.text.to_mut().replace_range(range.clone(), &text);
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
