//! Results as text for people and as JSON for programs.

mod divergence;
mod export;
mod findings;
mod html;
mod junit;
mod listing;
mod null;
mod playlist;
mod text;

pub use export::{Filter, TextFormat};
pub use findings::{findings_json, findings_text};
pub use html::findings_html;
pub use junit::findings_junit;
pub use listing::{Listed, Listing};
pub use playlist::{Song, playlist, updated_playlist};

pub use crate::text::printable;

/// Whether a file that begins with `head` is a page or a JUnit file that Earwitness wrote.
pub(crate) fn is_report(head: &[u8]) -> bool {
    let text = String::from_utf8_lossy(head);
    (text.starts_with("<?xml") && text.contains(junit::ROOT))
        || (text.starts_with("<!doctype html>") && text.contains(html::TITLE_END))
}
