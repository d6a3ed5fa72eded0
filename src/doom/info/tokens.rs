//! Splits an info lump into words, quoted strings and marks.

use std::fmt::{self, Display};

use crate::error::{Error, Result};

const MARKS: [char; 4] = ['{', '}', '=', ','];

/// A position in a text. Lines and columns count from 1, and columns count characters.
#[derive(Clone, Copy, Debug)]
pub struct Position {
    pub line: usize,
    pub column: usize,
}

impl Display for Position {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "line {}, column {}", self.line, self.column)
    }
}

impl Position {
    pub fn says(self, message: impl Display) -> String {
        format!("{self}: {message}")
    }

    pub fn error(self, cause: impl Display) -> Error {
        Error::new(cause).at(self)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TokenKind {
    Word,
    Quoted,
    Mark(char),
}

#[derive(Clone, Debug)]
pub struct InfoToken {
    pub kind: TokenKind,
    /// Without quotes and escapes.
    pub text: String,
    pub at: Position,
}

impl InfoToken {
    pub fn is_mark(&self) -> bool {
        matches!(self.kind, TokenKind::Mark(_))
    }

    /// The token as the name of a lump or a map: trimmed, and in upper case.
    pub fn name(&self) -> String {
        self.text.trim().to_uppercase()
    }

    /// The token as a decimal number. Some ports read `010` as octal, but real lumps pad decimal
    /// numbers with zeros.
    pub fn integer(&self) -> Option<i32> {
        self.text.trim().parse().ok()
    }

    pub fn unexpected(&self, expected: &str) -> Error {
        let shown: String = self.text.chars().take(40).collect();
        self.at.error(format!("expected {expected}, but found `{}`", shown.escape_debug()))
    }
}

struct Lexer<'a> {
    rest: &'a str,
    at: Position,
}

impl Lexer<'_> {
    fn peek(&self) -> Option<char> {
        self.rest.chars().next()
    }

    /// The next character, with every kind of line end as `\n`.
    fn take(&mut self) -> Option<char> {
        let next = self.peek()?;
        self.rest = &self.rest[next.len_utf8()..];
        if next == '\r' {
            self.rest = self.rest.strip_prefix('\n').unwrap_or(self.rest);
        } else if next != '\n' {
            self.at.column += 1;
            return Some(next);
        }
        self.at = Position { line: self.at.line + 1, column: 1 };
        Some('\n')
    }

    fn at_line_comment(&self) -> bool {
        self.rest.starts_with("//") || self.rest.starts_with(';')
    }

    fn block_comment(&mut self) -> Result<()> {
        let Some(length) = self.rest[2..].find("*/") else {
            return Err(self.at.error("this comment has no `*/`"));
        };
        let after = self.rest.len() - length - "/**/".len();
        while self.rest.len() > after {
            self.take();
        }
        Ok(())
    }

    /// Reads a quoted string. Returns `None` if the text ends before the closing quote.
    fn quoted(&mut self) -> Option<String> {
        let mut text = String::new();
        self.take();
        loop {
            match (self.take()?, self.peek()) {
                ('"', _) => return Some(text),
                ('\\', Some('"' | '\\')) => text.extend(self.take()),
                ('\\', Some('n')) => text.extend(self.take().map(|_| '\n')),
                (other, _) => text.push(other),
            }
        }
    }

    fn word(&mut self) -> String {
        let mut text = String::new();
        while self.peek().is_some_and(|it| !is_blank(it) && it != '"' && !MARKS.contains(&it))
            && !self.at_line_comment()
            && !self.rest.starts_with("/*")
        {
            text.extend(self.take());
        }
        text
    }
}

/// Editors pad lumps with NULs, and DOS ends a text with Ctrl-Z.
fn is_blank(character: char) -> bool {
    character.is_whitespace() || character.is_control()
}

/// Splits `text` into tokens. Comments are `//`, `/* */` and `;`, which together cover all the
/// ports. A `#` also begins a comment, but only where a word could begin.
pub fn tokens(text: &str) -> Result<Vec<InfoToken>> {
    let mut lexer = Lexer { rest: text, at: Position { line: 1, column: 1 } };
    let mut tokens = Vec::<InfoToken>::new();
    // After a missing quote, the remaining quotes pair up wrongly. The error therefore blames the
    // first string that spans lines.
    let mut suspect = None;
    while let Some(next) = lexer.peek() {
        let at = lexer.at;
        if is_blank(next) {
            lexer.take();
        } else if lexer.at_line_comment() || next == '#' {
            let comment = lexer.rest.split(['\r', '\n']).next().unwrap_or_default();
            // People who write C end an assignment with a semicolon.
            let ends_assignment = matches!(&tokens[..], [.., equals, value] if equals.kind == TokenKind::Mark('=') && value.at.line == at.line);
            if next == ';' && ends_assignment && comment.contains(['=', '}']) {
                return Err(
                    at.error("`;` begins a comment, which would hide the rest of this line")
                );
            }
            while lexer.take().is_some_and(|it| it != '\n') {}
        } else if lexer.rest.starts_with("/*") {
            lexer.block_comment()?;
        } else if next == '"' {
            let unclosed = || suspect.unwrap_or(at).error("this string has no closing quote");
            let text = lexer.quoted().ok_or_else(unclosed)?;
            suspect = suspect.or((lexer.at.line > at.line).then_some(at));
            tokens.push(InfoToken { kind: TokenKind::Quoted, text, at });
        } else if MARKS.contains(&next) {
            lexer.take();
            tokens.push(InfoToken { kind: TokenKind::Mark(next), text: next.into(), at });
        } else {
            tokens.push(InfoToken { kind: TokenKind::Word, text: lexer.word(), at });
        }
    }
    Ok(tokens)
}
