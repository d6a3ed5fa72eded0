//! The library's usual mixer: two sides, summed in 8 bits, with reverb.

use super::interface::{Fingerprint, MixInput, Mixer};
use super::library::{self, LibraryMixer};
use crate::Result;
use crate::trace::Mix;

#[derive(Default)]
pub struct StereoMixer;

impl Mixer for StereoMixer {
    /// Taken from Sonic Advance 2.
    fn fingerprint(&self) -> Fingerprint {
        Fingerprint { code_bytes: 0x3A4, digest_start: "5162e5287ed89237" }
    }

    fn mix(&mut self, input: MixInput<'_>) -> Result<Mix> {
        library::mix(self, input)
    }
}

impl LibraryMixer for StereoMixer {}
