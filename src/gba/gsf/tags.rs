//! The `name=value` lines at the end of a PSF file.

use std::collections::HashMap;
use std::time::Duration;

use encoding_rs::UTF_8;

use crate::audio::{Credit, Credits};
use crate::engine::{parse_time, parse_volume};
use crate::error::{Place, Result};
use crate::text::decode_unlabelled;

pub const MARKER: &[u8] = b"[TAG]";
/// The format's own limit. The rest is not read.
const MAX_BYTES: usize = 50_000;
const CREDITS: [(&str, Credit); 8] = [
    ("title", Credit::Title),
    ("artist", Credit::Artist),
    ("game", Credit::Album),
    ("year", Credit::Date),
    ("genre", Credit::Genre),
    ("comment", Credit::Comment),
    ("copyright", Credit::Copyright),
    ("gsfby", Credit::Ripper),
];

/// Values by lower-case name. They hold no control character but the line feed.
#[derive(Default)]
pub struct PsfTags(HashMap<String, String>);

impl PsfTags {
    /// Reads what follows the program. Anything but a tag section has no tags.
    pub fn new(tail: &[u8]) -> Self {
        match tail.split_at_checked(MARKER.len()) {
            Some((marker, bytes)) if marker.eq_ignore_ascii_case(MARKER) => {
                let bytes = &bytes[..bytes.len().min(MAX_BYTES)];
                let as_utf8 = Self::parse(&UTF_8.decode_with_bom_removal(bytes).0);
                if as_utf8.0.contains_key("utf8") || bytes.starts_with("\u{FEFF}".as_bytes()) {
                    as_utf8
                } else {
                    Self::parse(&decode_unlabelled(bytes))
                }
            }
            _ => Self::default(),
        }
    }

    fn parse(text: &str) -> Self {
        let tidy = |text: &str| {
            let text = text.trim_matches(|c| c <= ' ').replace('\t', " ");
            text.replace(char::is_control, "\u{FFFD}")
        };
        let mut values = HashMap::<String, String>::new();
        for (name, value) in text.split(['\n', '\r']).filter_map(|line| line.split_once('=')) {
            let value = tidy(value);
            // A repeated name continues a value of several lines.
            let entry = values.entry(tidy(name).to_lowercase());
            entry.and_modify(|lines| lines.extend(["\n", &value])).or_insert(value);
        }
        Self(values)
    }

    /// An empty value counts as none.
    pub fn get(&self, name: &str) -> Option<&str> {
        self.0.get(name).map(String::as_str).filter(|value| !value.is_empty())
    }

    pub fn credits(&self) -> Credits {
        let credit = |&(name, credit)| Some((credit, self.get(name)?.to_owned()));
        CREDITS.iter().filter_map(credit).collect()
    }

    pub fn time(&self, name: &str) -> Result<Option<Duration>> {
        self.get(name).map(parse_time).transpose().at(format_args!("tag `{name}`"))
    }

    pub fn volume(&self) -> Result<Option<f32>> {
        self.get("volume").map(parse_volume).transpose().at("tag `volume`")
    }
}
