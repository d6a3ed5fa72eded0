//! The input of a null test.

use crate::audio::Decoder;
use crate::error::Result;

/// Sound that can be read from its start any number of times.
pub trait Recording: Sync {
    /// Returns the recording's name, for error messages.
    fn name(&self) -> String;
    /// Starts a new pass over the recording. Every pass must give the same samples.
    fn open(&self) -> Result<Box<dyn Pcm + '_>>;
}

/// One pass over a [`Recording`]. Doubles hold 24- and 32-bit samples exactly.
pub trait Pcm: Send {
    /// Samples a second.
    fn rate(&self) -> u32;
    /// Appends samples, scaled so that full scale is 1. Returns false once there are no more.
    fn read(&mut self, pcm: &mut Vec<[f64; 2]>) -> Result<bool>;
}

impl Pcm for Decoder {
    fn rate(&self) -> u32 {
        self.rate()
    }

    fn read(&mut self, pcm: &mut Vec<[f64; 2]>) -> Result<bool> {
        self.read_audited(pcm)
    }
}

/// Runs `work` on A and on B in parallel.
pub fn both<T: Send, U: Send>(
    [a, b]: [T; 2],
    work: impl Fn(T) -> Result<U> + Sync,
) -> Result<[U; 2]> {
    let (a, b) = rayon::join(|| work(a), || work(b));
    Ok([a?, b?])
}
