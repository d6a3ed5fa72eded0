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
pub use playlist::{Song, playlist};
pub use text::printable;
