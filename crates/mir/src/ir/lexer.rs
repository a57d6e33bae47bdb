//! Tokens of LLVM IR: just enough structure to find definitions and to skip the rest.

use std::borrow::Cow;

use crate::read::cursor::{Cursor, is_name_byte};
use crate::read::error::{Result, fail};

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Token<'a> {
    /// A keyword, a type name or a number.
    Word(&'a str),
    /// A spelling after `@`, `%`, `!` or `#`. It is empty for the `!` of `!{`.
    Name(u8, Cow<'a, str>),
    Text(Cow<'a, str>),
    Mark(u8),
    End,
}

#[derive(Clone, Copy)]
pub(crate) struct Lexer<'a> {
    pub cursor: Cursor<'a>,
}

impl<'a> Lexer<'a> {
    pub fn new(text: &'a str, offset: usize) -> Self {
        Self { cursor: Cursor::new(text, offset) }
    }

    /// Skips blanks and comments, and gives the first byte of the next token.
    #[inline]
    pub fn peek_byte(&mut self) -> u8 {
        match *self.cursor.rest() {
            [next, ..] if next > b' ' && next != b';' => next,
            [b' ', next, ..] if next > b' ' && next != b';' => {
                self.cursor.advance(1);
                next
            }
            _ => self.skip_blanks(),
        }
    }

    fn skip_blanks(&mut self) -> u8 {
        loop {
            self.cursor.skip_while(|byte| byte.is_ascii_whitespace());
            match self.cursor.peek() {
                b';' => self.cursor.skip_line(),
                byte => return byte,
            }
        }
    }

    /// Where the next token starts.
    pub fn offset(&mut self) -> usize {
        self.peek_byte();
        self.cursor.offset()
    }

    pub fn next(&mut self) -> Result<Token<'a>> {
        Ok(match self.peek_byte() {
            _ if self.cursor.at_end() => Token::End,
            b'"' => Token::Text(self.cursor.name()?),
            byte if is_name_byte(byte) => {
                Token::Word(self.cursor.take_while(|byte| is_name_byte(byte) || byte == b'+'))
            }
            b'!' if self.cursor.peek_at(1) == b'"' => {
                self.cursor.advance(1);
                Token::Text(self.cursor.name()?)
            }
            sigil @ (b'@' | b'%' | b'!' | b'#') => {
                self.cursor.advance(1);
                Token::Name(sigil, self.cursor.spelling()?)
            }
            mark => {
                self.cursor.advance(1);
                Token::Mark(mark)
            }
        })
    }

    pub fn peek(&self) -> Result<Token<'a>> {
        { *self }.next()
    }

    pub fn peek_word(&mut self) -> &'a str {
        self.peek_byte();
        { self.cursor }.word()
    }

    #[inline]
    pub fn eat(&mut self, mark: u8) -> bool {
        self.peek_byte();
        self.cursor.eat(mark)
    }

    #[inline]
    pub fn eat_word(&mut self, word: &str) -> bool {
        self.peek_byte();
        self.cursor.eat_word(word)
    }

    pub fn expect(&mut self, mark: u8) -> Result<()> {
        if self.eat(mark) { Ok(()) } else { self.fail(format!("expected '{}'", char::from(mark))) }
    }

    pub fn number<T: TryFrom<u64>>(&mut self) -> Result<T> {
        let offset = self.offset();
        let number = self.cursor.unsigned().and_then(|number| number.try_into().ok());
        number.map_or_else(|| fail(offset, "expected an integer"), Ok)
    }

    pub fn text(&mut self) -> Result<Cow<'a, str>> {
        if self.peek_byte() == b'"' { self.cursor.name() } else { self.fail("expected a string") }
    }

    /// An optional `addrspace(N)`.
    pub fn address_space(&mut self) -> Result<Option<u32>> {
        let mut ahead = *self;
        if !ahead.eat_word("addrspace") {
            return Ok(None);
        }
        ahead.expect(b'(')?;
        let space = ahead.number()?;
        ahead.expect(b')')?;
        *self = ahead;
        Ok(Some(space))
    }

    /// Skips one token, or a whole bracketed group, and gives its text.
    pub fn skip_item(&mut self) -> Result<&'a str> {
        let start = self.offset();
        if self.cursor.peek() == b'"' {
            return self.cursor.delimited("\"").map(|_| self.cursor.since(start));
        }
        match self.next()? {
            Token::Mark(b'(') => self.close(b'(', b')', start)?,
            Token::Mark(b'[') => self.close(b'[', b']', start)?,
            Token::Mark(b'{') => self.close(b'{', b'}', start)?,
            Token::Mark(b'<') => self.close(b'<', b'>', start)?,
            _ => {}
        }
        Ok(self.cursor.since(start))
    }

    /// Finds the bracket that closes the one at `start` without looking at each token, since
    /// function bodies are most of a module.
    fn close(&mut self, open: u8, close: u8, start: usize) -> Result<()> {
        let mut depth = 1usize;
        while depth > 0 {
            let rest = self.cursor.rest();
            let Some(found) = memchr::memchr3(open, close, b'"', rest) else {
                return fail(start, format!("this '{}' is never closed", char::from(open)));
            };
            self.cursor.advance(found);
            let before = memchr::memrchr2(b';', b'\n', &rest[..found]);
            if before.is_some_and(|index| rest[index] == b';') {
                self.cursor.skip_line();
            } else if rest[found] == b'"' {
                self.cursor.delimited("\"")?;
            } else {
                depth = if rest[found] == open { depth + 1 } else { depth - 1 };
                self.cursor.advance(1);
            }
        }
        Ok(())
    }

    /// Whether the next token starts a top-level entity, or the module ends.
    pub fn at_entity(&self) -> Result<bool> {
        let mut ahead = *self;
        // A string can be long, and need not be decoded.
        if ahead.peek_byte() == b'"' {
            return ahead.skip_item().map(|_| false);
        }
        Ok(match ahead.next()? {
            Token::End => true,
            Token::Word("define" | "declare" | "attributes" | "source_filename" | "module") => true,
            Token::Word("target") => ahead.peek_byte() != b'(',
            Token::Word("uselistorder" | "uselistorder_bb") | Token::Mark(b'^') => true,
            Token::Word("$") => matches!(ahead.next()?, Token::Text(_)) && ahead.eat(b'='),
            Token::Word(word) => word.starts_with('$') && ahead.eat(b'='),
            Token::Name(..) => ahead.eat(b'='),
            _ => false,
        })
    }

    pub fn fail<T>(&mut self, message: impl Into<String>) -> Result<T> {
        fail(self.offset(), message)
    }
}

/// `text`, which starts at `offset` in its file, with spaces in place of each `/* */` comment.
pub(crate) fn blank_block_comments(text: Cow<'_, str>, offset: usize) -> Result<Cow<'_, str>> {
    // A search for one byte is much the faster, and IR has few slashes.
    let bytes = text.as_bytes();
    if !memchr::memchr_iter(b'/', bytes).any(|slash| bytes.get(slash + 1) == Some(&b'*')) {
        return Ok(text);
    }
    let mut cursor = Cursor::new(&text, offset);
    let mut blanked = String::with_capacity(text.len());
    while !cursor.at_end() {
        let start = cursor.offset();
        if cursor.eat_prefix("/*") {
            let Some(length) = memchr::memmem::find(cursor.rest(), b"*/") else {
                return fail(start, "unterminated comment");
            };
            cursor.advance(length + "*/".len());
            let comment = cursor.since(start).bytes();
            blanked.extend(comment.map(|byte| if byte == b'\n' { '\n' } else { ' ' }));
            continue;
        }
        match cursor.peek() {
            b';' => cursor.skip_line(),
            b'"' => _ = cursor.delimited("\"")?,
            _ => cursor.advance(1),
        }
        cursor.skip_while(|byte| !b";\"/".contains(&byte));
        blanked += cursor.since(start);
    }
    Ok(blanked.into())
}
