//! The jobs that users ask for: recognise inputs, then compare, record, verify or render.

mod compare_options;
mod comparison;
mod entry;
mod goldens;
mod item_result;
mod library;
mod log;
mod notes_length;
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
mod rules_file;
mod sound;
mod stored;
mod verify;

pub use compare_options::CompareOptions;
pub use comparison::{Comparison, Side, compare};
pub use entry::Entry;
pub use goldens::find_goldens;
pub use item_result::{ItemResult, Verdict};
pub use library::Library;
pub use log::vgm;
pub use output::Output;
pub use port::Port;
pub use port_check::{assert_port_matches, assert_port_matches_with, verify_port};
pub use program::Program;
#[cfg(feature = "recordings")]
pub use recording::SoundInput;
pub use report_data::{EventText, NoteSpan, Part, ReportData, Row};
#[cfg(feature = "cli")]
pub(crate) use rules_file::parse_decibels;
pub use sound::{Playback, Sound, Stems};
pub use stored::{StoredTrace, open_trace, open_trace_in};
pub use verify::Verification;
