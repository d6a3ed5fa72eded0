//! Results as text for people and as JSON for programs.

mod divergence;
mod findings;
mod listing;
mod text;

pub use findings::{findings_json, findings_text};
pub use listing::{Listed, Listing};
pub use text::{printable, time};
