//! The jobs that users ask for: recognise inputs, then compare, record, verify or render.

#[cfg(feature = "sdl")]
pub(crate) mod deck;
mod demand;
mod entry;
mod exhibit;
mod finding;
mod goldens;
mod library;
mod log;
mod output;
mod pipe;
mod port;
mod port_check;
mod process;
mod program;
mod recording;
mod sound;
mod stored;
mod trial;
mod verify;

pub use entry::Entry;
pub use exhibit::{Exhibit, Line, Part, Row, Stroke};
pub use finding::{Finding, Inquiry, Verdict};
pub use goldens::find_goldens;
pub use library::Library;
pub use log::vgm;
pub use output::Output;
pub use port::Port;
pub use port_check::{assert_port_matches, verify_port};
pub use program::Program;
pub use recording::Heard;
pub use sound::{Playback, Sound, Stems};
pub use stored::{Stored, open_trace, open_trace_in};
pub use trial::{Side, Trial, compare};
pub use verify::Verification;
