//! From level changes to PCM, and from PCM to files and the sound card.

mod audit;
mod credits;
mod decode;
mod file;
mod guard;
mod kernel;
mod media;
pub mod null;
mod resample;
#[cfg(feature = "sdl")]
mod speaker;
mod steps;

pub use credits::{Credit, Credits, Labels};
pub use decode::{Codec, Decoder, RATES};
pub use file::Format;
pub use resample::Resampler;
#[cfg(feature = "sdl")]
pub use speaker::Speaker;
pub use steps::Steps;

/// One 16-bit sample of each side: left, right.
pub type Stereo = [i16; 2];

/// Scales `samples` by `volume` / 127, as the volume controls of the DOS games go.
pub fn attenuate(samples: &mut [i16], volume: u8) {
    if volume < 127 {
        samples.iter_mut().for_each(|it| *it = (i32::from(*it) * i32::from(volume) / 127) as i16);
    }
}
