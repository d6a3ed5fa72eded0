//! The jobs that users ask for: recognise inputs, then compare, record, verify or render.

mod comparison;
mod entry;
mod goldens;
mod item_result;
mod library;
mod log;
mod output;
mod pipe;
#[cfg(feature = "sdl")]
pub(crate) mod player;
mod port;
mod port_check;
mod process;
mod program;
#[cfg(feature = "recordings")]
mod recording;
mod report_data;
mod required_length;
mod sound;
mod stored;
mod verify;

pub use comparison::{Comparison, Side, compare};
pub use entry::Entry;
pub use goldens::find_goldens;
pub use item_result::{CompareOptions, ItemResult, Verdict};
pub use library::Library;
pub use log::vgm;
pub use output::Output;
pub use port::Port;
pub use port_check::{assert_port_matches, verify_port};
pub use program::Program;
#[cfg(feature = "recordings")]
pub use recording::SoundInput;
pub use report_data::{EventText, NoteSpan, Part, ReportData, Row};
pub use sound::{Playback, Sound, Stems};
pub use stored::{StoredTrace, open_trace, open_trace_in};
pub use verify::Verification;
