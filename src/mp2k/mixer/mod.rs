//! The software mixers, which turn the PCM channels into a frame of samples.
//!
//! Each mixer is one file that implements [`Mixer`], and one line of `Revision::ALL`. The other
//! files hold what mixers share: the `envelope`, the `sampler` that reads a wave at a pitch,
//! the `dpcm` decoder, Camelot's `synth` and `packed` sums, and the channel loop and reverb of the
//! mixers that came with the `library`.

pub mod camelot;
mod dpcm;
mod envelope;
pub mod hq;
mod interface;
mod library;
pub mod mono;
mod packed;
pub mod pokemon;
mod sampler;
pub mod stereo;
mod synth;

pub use interface::{MixInput, Mixer, Ring};
pub use sampler::{ONE_SAMPLE, Sampler};
