//! The grammar that DMAPINFO and UMAPINFO share: `kind ARGUMENTS { key = VALUES  flag }`.

use std::iter::Peekable;
use std::vec::IntoIter;

use super::tokens::{InfoToken, Position, TokenKind, tokens};
use crate::error::Result;

/// Finding the routes takes time in proportion to episodes times maps, so the blocks are limited.
const MAX_BLOCKS: usize = 2048;

type Tokens = Peekable<IntoIter<InfoToken>>;

pub struct InfoBlock {
    /// In lower case.
    pub kind: String,
    pub at: Position,
    pub arguments: Vec<InfoToken>,
    pub entries: Vec<InfoEntry>,
}

pub struct InfoEntry {
    /// In lower case.
    pub key: String,
    pub at: Position,
    pub values: Vec<InfoToken>,
}

impl InfoBlock {
    /// Returns the block's arguments, which must number `N`. `usage` describes them in the error.
    pub fn header<const N: usize>(&self, usage: &str) -> Result<&[InfoToken; N]> {
        let wrong = |_| self.at.error(format!("this block must begin `{} {usage} {{`", self.kind));
        self.arguments[..].try_into().map_err(wrong)
    }

    pub fn unknown(&self) -> String {
        self.at.says(format!("unknown block `{}` is ignored", self.kind))
    }
}

impl InfoEntry {
    pub fn value(&self) -> Result<&InfoToken> {
        match &self.values[..] {
            [value] => Ok(value),
            _ => Err(self.at.error(format!("`{}` takes `=` and one value", self.key))),
        }
    }

    /// Reads the value as the name of a lump or a map. An empty name gives `None`, like an absent
    /// key.
    pub fn name(&self) -> Result<Option<String>> {
        Ok(Some(self.value()?.name()).filter(|name| !name.is_empty()))
    }

    pub fn integer(&self, least: i32) -> Result<i32> {
        let value = self.value()?;
        let wrong = || value.unexpected(&format!("a whole number from {least} for `{}`", self.key));
        value.integer().filter(|&number| number >= least).ok_or_else(wrong)
    }

    /// Each string is a line, or several if it holds line breaks.
    pub fn lines(&self) -> Vec<String> {
        self.values.iter().flat_map(|value| value.text.split('\n')).map(str::to_owned).collect()
    }

    pub fn unknown(&self) -> String {
        self.at.says(format!("unknown key `{}` is ignored", self.key))
    }
}

pub fn blocks(text: &str) -> Result<Vec<InfoBlock>> {
    let mut tokens = tokens(text)?.into_iter().peekable();
    let mut blocks = Vec::new();
    while let Some(first) = tokens.next() {
        if first.kind != TokenKind::Word {
            return Err(first.unexpected("a block such as `map`"));
        }
        if blocks.len() == MAX_BLOCKS {
            return Err(first.at.error(format!("more than the limit of {MAX_BLOCKS} blocks")));
        }
        let kind = first.text.to_lowercase();
        let arguments = std::iter::from_fn(|| tokens.next_if(|it| !it.is_mark())).collect();
        let entries = match tokens.next() {
            Some(open) if open.kind == TokenKind::Mark('{') => entries(&mut tokens, open.at)?,
            Some(other) => return Err(other.unexpected("`{`")),
            None => return Err(first.at.error("this block has no `{`")),
        };
        blocks.push(InfoBlock { kind, at: first.at, arguments, entries });
    }
    Ok(blocks)
}

fn entries(tokens: &mut Tokens, open: Position) -> Result<Vec<InfoEntry>> {
    let mut entries = Vec::new();
    while let Some(key) = tokens.next() {
        match key.kind {
            TokenKind::Mark('}') => return Ok(entries),
            TokenKind::Word => {
                let values = values(tokens, &key)?;
                entries.push(InfoEntry { key: key.text.to_lowercase(), at: key.at, values });
            }
            _ => return Err(key.unexpected("a key or `}`")),
        }
    }
    Err(open.error("this `{` has no `}`"))
}

/// Reads the values of a key. Commas separate values, except that DMAPINFO writes lines of text as
/// strings with nothing between them.
fn values(tokens: &mut Tokens, key: &InfoToken) -> Result<Vec<InfoToken>> {
    let mut values = Vec::new();
    let mut mark = '=';
    while tokens.next_if(|it| it.kind == TokenKind::Mark(mark)).is_some() {
        let value = tokens.next_if(|it| !it.is_mark());
        // If `=` follows this token, the token is the next key and the value is missing.
        let value =
            value.filter(|_| tokens.peek().is_none_or(|it| it.kind != TokenKind::Mark('=')));
        let missing = || key.at.error(format!("`{}` lacks a value after `{mark}`", key.text));
        values.push(value.ok_or_else(missing)?);
        values.extend(std::iter::from_fn(|| tokens.next_if(|it| it.kind == TokenKind::Quoted)));
        mark = ',';
    }
    Ok(values)
}
