//! Splits a `.facts` file into lines and words, as one hardware mode sees it.

use std::collections::HashMap;
use std::str::FromStr;

use super::{Error, Result};

pub struct Text<'a> {
    by_keyword: HashMap<&'a str, Vec<Line<'a>>>,
}

/// The words after a line's keyword.
pub struct Line<'a> {
    number: usize,
    pub words: Vec<&'a str>,
}

impl<'a> Text<'a> {
    pub fn new(source: &'a str, mode: usize) -> Self {
        let mut by_keyword: HashMap<_, Vec<_>> = HashMap::new();
        for (line, number) in source.lines().zip(1..) {
            let in_mode = |word: &'a str| word.split('|').nth(mode).unwrap_or(word);
            let mut words = line.split_ascii_whitespace().map(in_mode);
            if let Some(keyword) = words.next() {
                by_keyword
                    .entry(keyword)
                    .or_default()
                    .push(Line { number, words: words.collect() });
            }
        }
        Self { by_keyword }
    }

    pub fn lines(&self, keyword: &str) -> &[Line<'a>] {
        self.by_keyword.get(keyword).map_or(&[], Vec::as_slice)
    }

    /// The first word of every line with this keyword.
    pub fn names(&self, keyword: &str) -> Result<Vec<&'a str>> {
        self.lines(keyword).iter().map(|line| line.word(0)).collect()
    }
}

impl<'a> Line<'a> {
    pub fn unexpected(&self, word: &str) -> Error {
        Error::Syntax { line: self.number, word: word.to_owned() }
    }

    pub fn word(&self, at: usize) -> Result<&'a str> {
        self.words.get(at).copied().ok_or_else(|| self.unexpected("end of line"))
    }

    pub fn parse<T: FromStr>(&self, word: &str) -> Result<T> {
        word.parse().map_err(|_| self.unexpected(word))
    }

    pub fn number<T: FromStr>(&self, at: usize) -> Result<T> {
        self.parse(self.word(at)?)
    }

    pub fn number_or<T: FromStr>(&self, at: usize, absent: T) -> Result<T> {
        if self.word(at)? == "-" { Ok(absent) } else { self.number(at) }
    }

    pub fn hexadecimal(&self, at: usize) -> Result<u64> {
        let word = self.word(at)?;
        u64::from_str_radix(word, 16).map_err(|_| self.unexpected(word))
    }

    pub fn list(&self, at: usize) -> Result<impl Iterator<Item = &'a str> + use<'a>> {
        Ok(self.word(at)?.split(',').filter(|&item| item != "-"))
    }

    /// A list of numbers and inclusive ranges.
    pub fn numbers(&self, at: usize) -> Result<Vec<u16>> {
        let mut numbers = Vec::new();
        for item in self.list(at)? {
            let (first, last) = item.split_once('-').unwrap_or((item, item));
            numbers.extend(self.parse::<u16>(first)?..=self.parse(last)?);
        }
        Ok(numbers)
    }

    pub fn position(&self, known: &[&str], word: &str) -> Result<usize> {
        known.iter().position(|&name| name == word).ok_or_else(|| self.unexpected(word))
    }

    /// Reads a list of words as a bit mask, in which bit `i` stands for `known[i]`.
    pub fn traits(&self, at: usize, known: &[&str]) -> Result<u32> {
        self.list(at)?.try_fold(0, |bits, word| Ok(bits | 1 << self.position(known, word)?))
    }
}
