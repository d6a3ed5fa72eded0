//! Turns level changes into PCM, and reads, writes, plays and compares PCM.

mod audit;
mod codec;
mod credits;
mod decode;
mod file;
mod guard;
mod kernel;
mod media;
pub mod null;
#[cfg(feature = "sdl")]
mod output;
mod resample;
mod steps;

pub use codec::Codec;
pub use credits::{Credit, Credits, Labels};
pub use decode::{Decoder, RATES};
pub use file::AudioFormat;
pub use guard::silence_decoder_panics;
#[cfg(feature = "sdl")]
pub use output::AudioOutput;
pub use resample::Resampler;
pub use steps::Steps;

/// One 16-bit sample of each side: left, right.
pub type Stereo = [i16; 2];

/// Scales `samples` by `volume` / 127, as the volume controls of the DOS games do.
pub fn attenuate(samples: &mut [i16], volume: u8) {
    if volume < 127 {
        samples.iter_mut().for_each(|it| *it = (i32::from(*it) * i32::from(volume) / 127) as i16);
    }
}
