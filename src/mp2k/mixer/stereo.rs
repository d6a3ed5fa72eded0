//! The library's usual mixer: two sides, summed in 8 bits, with reverb.

use super::interface::{MixInput, Mixer};
use super::library::{self, LibraryMixer};
use crate::Result;
use crate::trace::Mix;

#[derive(Default)]
pub struct StereoMixer;

impl Mixer for StereoMixer {
    fn mix(&mut self, input: MixInput<'_>) -> Result<Mix> {
        library::mix(self, input)
    }
}

impl LibraryMixer for StereoMixer {}
