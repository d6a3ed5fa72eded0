//! The jobs that users ask for: recognise inputs, then compare, record, verify or render.

mod capture;
mod cross_check;
#[cfg(feature = "sdl")]
pub(crate) mod deck;
mod demand;
mod exhibit;
mod finding;
mod goldens;
mod library;
mod log;
mod output;
mod pipe;
mod port;
mod process;
mod program;
mod recording;
mod sound;
mod stored;
mod trial;
mod verify;

pub use cross_check::Cores;
pub use exhibit::{Exhibit, Line, Part, Row, Stroke, Voices};
pub use finding::{Finding, Inquiry, Verdict};
pub use goldens::find_goldens;
pub(crate) use library::system_of;
pub use library::{Entry, Library};
pub use log::vgm;
pub use output::Output;
pub use port::{Port, assert_port_matches, verify_port};
pub use program::Program;
pub use recording::{Heard, is_recording};
pub use sound::{Playback, Sound, Stems};
pub use stored::{Stored, is_trace, open_trace};
pub use trial::{Side, Trial, compare};
pub use verify::Verification;
