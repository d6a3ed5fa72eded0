//! The chip's sound at any sample rate.

use super::{CLOCK, Opl, RATE};
use crate::Result;
use crate::audio::{Resampler, Stereo};
use crate::engine::Synth;
use crate::trace::Event;

/// Turns a trace's writes into PCM.
pub struct OplSynth {
    chip: Opl,
    resampler: Resampler,
    rate: u32,
    samples_rendered: u64,
}

impl OplSynth {
    /// For `rate` samples a second.
    pub fn new(rate: u32) -> Self {
        Self {
            chip: Opl::default(),
            resampler: Resampler::new(RATE, rate),
            rate,
            samples_rendered: 0,
        }
    }
}

impl Synth for OplSynth {
    fn lookahead_cycles(&self) -> u64 {
        CLOCK.cycles(Resampler::LOOKAHEAD)
    }

    fn feed(&mut self, event: &Event) {
        self.chip.feed(event);
    }

    fn mute(&mut self, tracks: &[String]) -> bool {
        self.chip.mute(tracks);
        true
    }

    fn render(&mut self, until: u64, _: bool, pcm: &mut Vec<Stereo>) -> Result<()> {
        let end = CLOCK.samples(until, self.rate);
        let count = end - std::mem::replace(&mut self.samples_rendered, end);
        self.resampler.pull(count as usize, pcm, |count, pcm| {
            self.chip.generate(count, pcm);
            Ok(())
        })
    }
}
