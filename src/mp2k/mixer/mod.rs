//! The software mixers, which turn the PCM channels into a frame of samples.
//!
//! Each mixer is one file that implements [`Mixer`], and one line of `Revision::ALL`. The other
//! files hold what mixers share: the `envelope`, the `sampler` that reads a wave at a pitch,
//! Camelot's `synth`, and the channel loop and reverb of the mixers that came with the `library`.

pub mod camelot;
mod envelope;
mod interface;
mod library;
pub mod mono;
pub mod pokemon;
mod sampler;
pub mod stereo;
mod synth;

pub use interface::{MixInput, Mixer, Ring};
pub use sampler::{ONE_SAMPLE, Sampler};
