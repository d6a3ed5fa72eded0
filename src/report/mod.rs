//! Results as text for people and as JSON for programs.

mod divergence;
mod findings;
mod listing;
mod playlist;
mod text;

pub use findings::{findings_json, findings_text};
pub use listing::{Listed, Listing};
pub use playlist::{Song, playlist};
pub use text::{printable, time};
