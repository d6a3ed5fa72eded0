//! The syntax of the game's INI files.
//!
//! We do not use an INI crate, because they do not keep the line numbers that our warnings and
//! errors give.

use std::fmt::Display;

use crate::engine::File;
use crate::error::{Result, bail};

/// The game's larger file has 18,913 bytes.
const MAX_BYTES: u64 = 1 << 20;
/// DOS editors end a file with this.
const END_OF_FILE: char = '\x1A';

/// A line that is neither a section's heading nor a comment.
#[derive(Debug)]
pub struct IniEntry {
    /// Counted from 1.
    pub line: usize,
    /// In lower case.
    pub key: String,
    /// `None` if the line has no `=`. A backslash is never an escape.
    pub value: Option<String>,
}

/// A file's entries, in order, with its duplicates.
#[derive(Debug)]
pub struct Ini {
    name: String,
    /// Each section's name in lower case, and its entries. The entries before the first heading
    /// have an empty name.
    sections: Vec<(String, Vec<IniEntry>)>,
}

impl Ini {
    /// Reads a whole file.
    pub fn read(file: &File) -> Result<Self> {
        if file.size() > MAX_BYTES {
            let name = file.path().display();
            bail!(Limit, "{name}: an INI file is limited to {} MiB", MAX_BYTES >> 20);
        }
        Ok(Self::parse(file, file.bytes()?))
    }

    /// Reads only the start of a file, which may be of any kind.
    pub fn peek(file: &File) -> Self {
        Self::parse(file, file.head())
    }

    fn parse(file: &File, bytes: &[u8]) -> Self {
        let text = encoding_rs::UTF_8.decode(bytes).0;
        let text = text.split(END_OF_FILE).next().unwrap_or_default();
        let mut sections = Vec::new();
        let mut section = (String::new(), Vec::new());
        for (line, content) in (1..).zip(text.lines().flat_map(|line| line.split('\r'))) {
            let content = content.split(';').next().unwrap_or_default().trim();
            if let Some((name, _)) = content.strip_prefix('[').and_then(|it| it.split_once(']')) {
                let next = (name.trim().to_lowercase(), Vec::new());
                sections.push(std::mem::replace(&mut section, next));
            } else if !content.is_empty() && !content.starts_with('#') {
                let mut sides = content.splitn(2, '=').map(str::trim);
                let key = sides.next().unwrap_or_default().to_lowercase();
                section.1.push(IniEntry { line, key, value: sides.next().map(str::to_owned) });
            }
        }
        sections.push(section);
        Self { name: file.path().display().to_string(), sections }
    }

    /// The file's path, for messages.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// Every entry, with its section's name.
    pub fn entries(&self) -> impl Iterator<Item = (&str, &IniEntry)> {
        self.sections.iter().flat_map(|(name, entries)| entries.iter().map(|it| (&**name, it)))
    }

    /// The entries that give `key` of `section` a value.
    pub fn find(&self, section: &str, key: &str) -> impl Iterator<Item = &IniEntry> {
        self.entries()
            .filter(move |(name, entry)| *name == section && entry.key == key)
            .map(|(_, entry)| entry)
            .filter(|entry| entry.value.is_some())
    }

    /// Prefixes `text` with the file and line of `entry`.
    pub fn remark(&self, entry: &IniEntry, text: impl Display) -> String {
        format!("{}: line {}: {text}", self.name, entry.line)
    }

    /// Reads a value as the engine does, which treats numbers and switches alike.
    pub fn number(&self, entry: &IniEntry) -> Result<i32> {
        match entry.text().to_lowercase().as_str() {
            "true" | "yes" | "on" => Ok(1),
            "false" | "no" | "off" | "" => Ok(0),
            // How the engine reads any other text is unknown, so we refuse it rather than guess.
            digits => digits.parse().or_else(|_| {
                let (key, text) = (&entry.key, entry.text());
                let cause = format!("{key} is `{text:.40}`; write a whole number, `on` or `off`");
                bail!("{}", self.remark(entry, cause))
            }),
        }
    }
}

impl IniEntry {
    /// The value, which is empty if there is none.
    pub fn text(&self) -> &str {
        self.value.as_deref().unwrap_or_default()
    }

    /// The key's first word, and N if the key is `name[N]`.
    pub fn name_and_index(&self) -> (&str, Option<u32>) {
        let end = self.key.find(|it: char| !it.is_alphanumeric() && it != '_');
        let (name, rest) = self.key.split_at(end.unwrap_or(self.key.len()));
        let index = rest.trim().strip_prefix('[').and_then(|it| it.strip_suffix(']'));
        (name, index.and_then(|it| it.trim().parse().ok()))
    }
}
