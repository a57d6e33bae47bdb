//! Scalars that start with `|` or `>`.

use std::borrow::Cow;

use super::{Scalar, Yaml};
use crate::read::error::Result;

pub(crate) struct BlockScalar<'a> {
    /// As they stand in the file.
    lines: &'a str,
    pub offset: usize,
    /// The indentation that the header states. llc counts it from the margin.
    pub stated_indent: Option<usize>,
    pub indent: usize,
    is_folded: bool,
    /// `-` drops the final line breaks and `+` keeps them all. Otherwise one is kept.
    chomping: Option<u8>,
}

impl<'a> Yaml<'a> {
    /// The next value, if it is a block scalar.
    pub fn block_scalar(&mut self) -> Result<Option<BlockScalar<'a>>> {
        if !self.has_content() || self.in_flow || !matches!(self.cursor.peek(), b'|' | b'>') {
            return Ok(None);
        }
        let style = self.cursor.peek();
        self.cursor.advance(1);
        let header = self.cursor.take_while(|byte| matches!(byte, b'+' | b'-' | b'1'..=b'9'));
        self.cursor.skip_spaces();
        let chomping = header.bytes().find(|byte| !byte.is_ascii_digit());
        let stated_indent = header.bytes().find(u8::is_ascii_digit).map(|d| usize::from(d - b'0'));
        let known = usize::from(chomping.is_some()) + usize::from(stated_indent.is_some());
        if header.len() > known || !matches!(self.cursor.peek(), b'#' | b'\n' | 0) {
            let style = char::from(style);
            return self.cursor.fail(format!("expected a line break after '{style}'"));
        }
        self.cursor.skip_line();
        self.cursor.advance(1);
        let offset = self.cursor.offset();
        let indent = self.skip_block_lines(stated_indent);
        let (lines, is_folded) = (self.cursor.since(offset), style == b'>');
        Ok(Some(BlockScalar { lines, offset, stated_indent, indent, is_folded, chomping }))
    }

    /// Gives the lines' indentation.
    fn skip_block_lines(&mut self, stated_indent: Option<usize>) -> usize {
        let least = self.indent.max(1);
        let mut indent = stated_indent.map(|indent| indent.max(least));
        while !self.cursor.at_end() {
            if indent.is_some_and(|indent| indent <= 2)
                && self.cursor.offset() > self.last_outdented
            {
                self.cursor.advance(self.cursor.rest().len());
                break;
            }
            let depth = self.cursor.rest().iter().take_while(|&&byte| byte == b' ').count();
            let is_blank = matches!(self.cursor.peek_at(depth), b'\n' | 0);
            if !is_blank && depth < *indent.get_or_insert(depth.max(least)) {
                break;
            }
            self.cursor.skip_line();
            self.cursor.advance(1);
        }
        self.line_start = self.cursor.offset();
        indent.unwrap_or(usize::MAX)
    }

    /// A scalar in which indentation and blank lines mean nothing, such as a function's body.
    pub fn code(&mut self) -> Result<Scalar<'a>> {
        match self.block_scalar()? {
            Some(block) => Ok(Scalar { text: block.in_place(), offset: block.offset }),
            None => self.scalar(),
        }
    }
}

impl<'a> BlockScalar<'a> {
    fn content(&self, line: &'a str) -> &'a str {
        line.get(self.indent..).unwrap_or_default()
    }

    /// Unlike the YAML standard, llc folds lines that are indented further too.
    pub(super) fn value(&self) -> String {
        let mut text = String::new();
        let mut breaks = 0;
        for line in self.lines.lines().map(|line| self.content(line)) {
            if !line.is_empty() {
                match breaks {
                    _ if !self.is_folded || text.trim_ascii().is_empty() => {
                        text += &"\n".repeat(breaks);
                    }
                    1 if line.trim_ascii().is_empty() => text += "\n",
                    1 => text += " ",
                    _ => text += &"\n".repeat(breaks - 1),
                }
                text += line;
                breaks = 0;
            }
            breaks += 1;
        }
        let kept = match self.chomping {
            Some(b'+') => breaks,
            Some(_) => 0,
            None => usize::from(!text.is_empty()),
        };
        text + &"\n".repeat(kept)
    }

    /// The value with its indentation, padded so that each line keeps its offset and its number.
    pub fn in_place(&self) -> Cow<'a, str> {
        if !self.is_folded {
            return self.lines.into();
        }
        let lines: Vec<_> = self.lines.split('\n').collect();
        let has_text = |line: &&str| !self.content(line).trim_ascii().is_empty();
        let paragraphs = lines.chunk_by(|a, b| has_text(a) && has_text(b)).map(|lines| {
            let mut text = lines[0].to_owned();
            text.extend(lines[1..].iter().flat_map(|line| [" ", self.content(line)]));
            let folds = lines.len() - 1;
            text + &" ".repeat(folds * (self.indent - 1)) + &"\n".repeat(folds)
        });
        paragraphs.collect::<Vec<_>>().join("\n").into()
    }
}
