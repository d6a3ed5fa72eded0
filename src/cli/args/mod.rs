//! Options that several commands share.

mod inputs;
mod options;
mod recordings;
mod run;

pub use inputs::{Inputs, read_files};
pub use options::ArmCores;
pub use recordings::{ToleranceArgs, recording_at};
pub use run::{Engine, Extent, Listening, positive_time};
