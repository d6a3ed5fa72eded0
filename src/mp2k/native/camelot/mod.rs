//! Golden Sun: The Broken Seal, which keeps the library's sequencer and PSG but has a mixer of
//! Camelot's own, and takes requests through a wrapper.
//!
//! The mixer sums into one 32-bit word a sample, the right side in the low half and the left in
//! the high. One multiplication serves both, so a negative right side borrows 1 from the left.

mod output;
mod requests;
pub(super) mod voices;

use self::voices::Voice;
use super::{Driver, envelope};
use crate::error::{Place, Result};
use crate::trace::Mix;

/// The preset in the code that the game boots with.
const FIRST_ECHO: u8 = 2;

pub struct Camelot {
    /// Never cleared: the output stage leaves the next frame's echo here.
    sums: Vec<u32>,
    /// 0 to 4.
    pub echo: u8,
}

impl Camelot {
    pub fn new(samples_per_frame: usize) -> Self {
        Self { sums: vec![0; samples_per_frame], echo: FIRST_ECHO }
    }
}

impl Driver {
    /// Master volume, the song's reverb and the scanline limit play no part.
    pub(super) fn mix_camelot(&mut self) -> Result<Mix> {
        let (mode, globals) = (self.profile.mode, self.state.globals);
        for index in 0..globals.channel_count.into() {
            let (channel, pcm) = (&mut self.state.channels[index], &mut self.state.pcm[index]);
            if !channel.in_use() {
                continue;
            }
            let wave = self.data.wave(channel.wave);
            if envelope::step(channel, pcm, &wave, 0, self.quirks) {
                let step = mode.step_factor().wrapping_mul(channel.frequency);
                let voice =
                    Voice { data: &self.data, wave, channel, pcm, step, quirks: self.quirks };
                voice
                    .add_to(&mut self.camelot.sums, &mut self.ring.samples)
                    .at(format_args!("PCM channel {index}"))?;
            }
        }
        let segment = mode.segment(globals.dma_countdown);
        let (right, left) = (&mut self.ring.right[segment.clone()], &mut self.ring.left[segment]);
        output::run(&mut self.camelot.sums, right, left, self.camelot.echo, self.quirks);
        Ok(Mix { left: left.to_vec(), right: right.to_vec(), period: mode.sample_cycles() })
    }
}
