//! From level changes to PCM, and from PCM to files and the sound card.

mod steps;

pub use steps::Steps;

/// One 16-bit sample of each side: left, right.
pub type Stereo = [i16; 2];
