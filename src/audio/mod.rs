//! From level changes to PCM, and from PCM to files and the sound card.

mod credits;
mod file;
mod kernel;
#[cfg(feature = "sdl")]
mod speaker;
mod steps;

pub use credits::{Credit, Credits};
pub use file::Format;
#[cfg(feature = "sdl")]
pub use speaker::Speaker;
pub use steps::Steps;

/// One 16-bit sample of each side: left, right.
pub type Stereo = [i16; 2];
