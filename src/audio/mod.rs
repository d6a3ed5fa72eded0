//! Turns level changes into PCM, and reads, writes, plays and compares PCM.

#[cfg(feature = "recordings")]
mod audit;
mod codec;
mod credits;
#[cfg(feature = "recordings")]
mod decode;
#[cfg(feature = "recordings")]
mod file;
#[cfg(feature = "recordings")]
mod guard;
mod kernel;
#[cfg(feature = "recordings")]
mod media;
#[cfg(feature = "recordings")]
pub mod null;
#[cfg(feature = "sdl")]
mod output;
mod resample;
mod steps;

pub use codec::Codec;
pub use credits::{Credit, Credits, Labels};
#[cfg(feature = "recordings")]
pub use decode::Decoder;
#[cfg(feature = "recordings")]
pub use file::AudioFormat;
#[cfg(feature = "recordings")]
pub use guard::silence_decoder_panics;
#[cfg(feature = "sdl")]
pub use output::AudioOutput;
pub use resample::Resampler;
pub use steps::Steps;

use crate::error::bail;

/// The sample rates that can be read and written.
pub const RATES: std::ops::RangeInclusive<u32> = 1_000..=384_000;

/// Refuses a rate that is not among [`RATES`].
pub(crate) fn check_rate(rate: u32) -> crate::Result<()> {
    if !RATES.contains(&rate) {
        bail!("the rate of {rate} Hz is not from {} to {}", RATES.start(), RATES.end());
    }
    Ok(())
}

/// One 16-bit sample of each side: left, right.
pub type Stereo = [i16; 2];

/// Scales `samples` by `volume` / 127, as the volume controls of the DOS games do.
pub fn attenuate(samples: &mut [i16], volume: u8) {
    if volume < 127 {
        samples.iter_mut().for_each(|it| *it = (i32::from(*it) * i32::from(volume) / 127) as i16);
    }
}
