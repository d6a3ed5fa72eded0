//! The library's mono mixer, which has one ring, one FIFO and one DMA.
//!
//! We mix two equal sides. The stereo reverb then gives the same result as the mono one.

use super::interface::{MixInput, Mixer};
use super::library::{self, LibraryMixer};
use crate::Result;
use crate::mp2k::state::Pcm;
use crate::trace::Mix;

#[derive(Default)]
pub struct MonoMixer;

impl Mixer for MonoMixer {
    fn mix(&mut self, input: MixInput<'_>) -> Result<Mix> {
        library::mix(self, input)
    }
}

impl LibraryMixer for MonoMixer {
    /// The mean of the two sides is stored as the right gain. The left gain is never written.
    fn set_gains(&self, pcm: &mut Pcm, [right, left]: [u32; 2]) -> [u8; 2] {
        pcm.right_gain = ((right + left) >> 9) as u8;
        [pcm.right_gain; 2]
    }
}
