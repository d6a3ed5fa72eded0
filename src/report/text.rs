//! Small pieces of text that all reports share.

use crate::text::printable;

/// `text` as it must be written within an HTML or XML element or quoted attribute.
pub(super) fn markup(text: &str) -> String {
    // XML has no way to write the last two.
    html_escape::encode_quoted_attribute(&printable(text))
        .replace(['\u{FFFE}', '\u{FFFF}'], "\u{FFFD}")
}

/// `m:ss.mmm`.
pub fn time(seconds: f64) -> String {
    let millis = (seconds * 1000.0).round() as u64;
    format!("{}:{:02}.{:03}", millis / 60_000, millis / 1000 % 60, millis % 1000)
}

/// `1 note`, `2 notes`.
pub(super) fn count(number: u64, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

/// A report under construction. Every line passes through [`printable`].
#[derive(Default)]
pub(super) struct Lines(pub String);

impl Lines {
    pub fn push(&mut self, line: &str) {
        self.0 += &printable(line.trim_end());
        self.0.push('\n');
    }

    /// An indented line with a label in the margin.
    pub fn detail(&mut self, label: &str, text: &str) {
        self.push(&format!("  {label:<11} {text}"));
    }
}
