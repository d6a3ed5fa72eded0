//! Options that several commands share.

mod apple2;
mod criteria;
mod inputs;
mod options;
mod recordings;
mod run;

pub use criteria::CriteriaArgs;
pub use inputs::{Inputs, read_files};
pub use options::ArmCores;
pub use recordings::recording_at;
pub use run::{Engine, Extent, Listening, positive_time};
