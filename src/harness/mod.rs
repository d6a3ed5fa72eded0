//! The jobs that users ask for: recognise inputs, then compare, record, verify or render.

mod capture;
mod compare;
mod cross_check;
mod finding;
mod library;
mod output;
mod sound;
mod stored;
mod verify;

pub use compare::{compare, compare_against, diff_files};
pub use cross_check::Cores;
pub use finding::{Finding, Verdict};
pub use library::{Entry, Library};
pub use output::Output;
pub use sound::{Playback, Sound};
pub use stored::{is_trace, open_trace};
pub use verify::{find_goldens, verify};
