//! Small pieces of text that all reports share.

use crate::text::{format_millis, printable};

/// Spells out or replaces the characters that must not appear in HTML or XML. The libraries that
/// write those formats escape `<` and `&`, but would keep or silently drop control characters.
pub(super) fn document_text(text: &str) -> String {
    // XML has no way to write these two code points.
    printable(text).replace(['\u{FFFE}', '\u{FFFF}'], "\u{FFFD}")
}

/// Formats seconds as `m:ss.mmm`.
pub fn time(seconds: f64) -> String {
    format_millis((seconds * 1000.0).round() as u64)
}

/// `1 note`, `2 notes`.
pub(super) fn count(number: u64, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

/// A report under construction. Every line passes through [`printable`].
#[derive(Default)]
pub(super) struct TextReport(pub String);

impl TextReport {
    pub fn push(&mut self, line: &str) {
        self.0 += &printable(line.trim_end());
        self.0.push('\n');
    }

    /// An indented line with a label in the margin.
    pub fn detail(&mut self, label: &str, text: &str) {
        self.push(&format!("  {label:<11} {text}"));
    }
}
