//! UDMF's syntax: `key = value;` and `name { key = value; ... }`, with C's comments and strings.
//!
//! Nothing is copied or decoded, and lines are counted only for an error.

use std::fmt::Display;

use memchr::{memchr2, memchr3, memmem};

use crate::error::{Error, Result};

/// A name, a number, a keyword, or a string with its quotes.
#[derive(Clone, Copy)]
pub struct UdmfToken<'a> {
    pub text: &'a [u8],
    pub offset: usize,
}

impl UdmfToken<'_> {
    /// Whether the token is `word`, in any letter case.
    pub fn is(self, word: &str) -> bool {
        self.text.eq_ignore_ascii_case(word.as_bytes())
    }
}

pub struct Scanner<'a> {
    text: &'a [u8],
    offset: usize,
}

impl<'a> Scanner<'a> {
    pub fn new(text: &'a [u8]) -> Self {
        Self { text: text.strip_prefix("\u{FEFF}".as_bytes()).unwrap_or(text), offset: 0 }
    }

    /// Enters the next block and returns its name. Assignments between blocks are skipped.
    pub fn block(&mut self) -> Result<Option<UdmfToken<'a>>> {
        while self.peek()?.is_some() {
            let name = self.word("a name")?;
            if self.accept(b'{')? {
                return Ok(Some(name));
            }
            self.assignment("`=` or `{`")?;
        }
        Ok(None)
    }

    /// Reads the block's next key and value. Returns `None` at the end of the block.
    pub fn field(&mut self) -> Result<Option<(UdmfToken<'a>, UdmfToken<'a>)>> {
        if self.accept(b'}')? {
            return Ok(None);
        }
        Ok(Some((self.word("a key or `}`")?, self.assignment("`=`")?)))
    }

    /// Skips the rest of `block` without checking its fields, which is several times faster than
    /// reading them.
    pub fn skip(&mut self, block: UdmfToken) -> Result<()> {
        while let Some(distance) = memchr3(b'}', b'"', b'/', self.rest()) {
            self.offset += distance;
            if self.text[self.offset] == b'}' {
                self.offset += 1;
                return Ok(());
            } else if self.text[self.offset] == b'"' {
                self.skip_string()?;
            } else if !self.skip_comment()? {
                self.offset += 1;
            }
        }
        Err(self.error(block.offset, "this block is never closed"))
    }

    /// An error at `offset`, by line and column.
    pub fn error(&self, offset: usize, cause: impl Display) -> Error {
        let before = &self.text[..offset];
        let line = memchr::memchr_iter(b'\n', before).count() + 1;
        let start = memchr::memrchr(b'\n', before).map_or(0, |it| it + 1);
        let column = String::from_utf8_lossy(&before[start..]).chars().count() + 1;
        Error::new(cause).at(format_args!("line {line}, column {column}"))
    }

    fn rest(&self) -> &'a [u8] {
        &self.text[self.offset..]
    }

    fn expected(&self, what: &str) -> Error {
        let found = match self.rest().first() {
            Some(byte) => format!("`{}`", byte.escape_ascii()),
            None => "the end of the lump".into(),
        };
        self.error(self.offset, format_args!("expected {what}, found {found}"))
    }

    fn assignment(&mut self, opening: &str) -> Result<UdmfToken<'a>> {
        if !self.accept(b'=')? {
            return Err(self.expected(opening));
        }
        let value = if self.peek()? == Some(b'"') {
            let offset = self.offset;
            self.skip_string()?;
            UdmfToken { text: &self.text[offset..self.offset], offset }
        } else {
            self.word("a value")?
        };
        if self.accept(b';')? { Ok(value) } else { Err(self.expected("`;`")) }
    }

    fn word(&mut self, what: &str) -> Result<UdmfToken<'a>> {
        self.peek()?;
        let is_part = |byte: &&u8| byte.is_ascii_alphanumeric() || b"_+-.".contains(byte);
        let (offset, length) = (self.offset, self.rest().iter().take_while(is_part).count());
        if length == 0 {
            return Err(self.expected(what));
        }
        self.offset += length;
        Ok(UdmfToken { text: &self.text[offset..self.offset], offset })
    }

    fn accept(&mut self, byte: u8) -> Result<bool> {
        let found = self.peek()? == Some(byte);
        self.offset += usize::from(found);
        Ok(found)
    }

    /// Moves to the next byte that is neither space nor comment.
    fn peek(&mut self) -> Result<Option<u8>> {
        loop {
            match self.text.get(self.offset) {
                // As in ZDoom, every control character counts as white space, including a final
                // NUL.
                Some(0..=b' ') => self.offset += 1,
                Some(b'/') if self.skip_comment()? => {}
                byte => return Ok(byte.copied()),
            }
        }
    }

    /// Skips a comment if one begins here, and returns whether it did.
    fn skip_comment(&mut self) -> Result<bool> {
        self.offset += match self.rest() {
            [b'/', b'/', rest @ ..] => 2 + memchr2(b'\n', b'\r', rest).unwrap_or(rest.len()),
            [b'/', b'*', rest @ ..] => match memmem::find(rest, b"*/") {
                Some(length) => length + 4,
                None => return Err(self.error(self.offset, "this comment is never closed")),
            },
            _ => return Ok(false),
        };
        Ok(true)
    }

    fn skip_string(&mut self) -> Result<()> {
        let mut offset = self.offset + 1;
        while let Some(&byte) = self.text.get(offset) {
            offset += if byte == b'\\' { 2 } else { 1 };
            if byte == b'"' {
                self.offset = offset;
                return Ok(());
            }
        }
        Err(self.error(self.offset, "this string is never closed"))
    }
}
