//! The contracts of chip models.

use crate::Result;
use crate::audio::{Steps, Stereo};
use crate::trace::{Clock, Event};

/// Turns events into PCM.
pub trait Synth: Send {
    /// How many cycles past a moment its events may still arrive.
    fn lookahead_cycles(&self) -> u64;

    /// Takes the next event of the trace, which has a cycle. Kinds that make no sound are ignored.
    fn feed(&mut self, event: &Event);

    /// Silences these tracks and no others from the next sample on, if it can tell tracks apart.
    /// Where it cannot, that is left to [`crate::trace::Source::mute`].
    fn mute(&mut self, _tracks: &[String]) -> bool {
        false
    }

    /// Appends samples from before cycle `until`: all that are left if `is_end`, and otherwise
    /// those that are settled. All events before `until + lookahead_cycles()` have been fed.
    fn render(&mut self, until: u64, is_end: bool, pcm: &mut Vec<Stereo>) -> Result<()>;
}

/// Turns events into the level changes at a system's audio output.
pub trait Chip: Send {
    /// How many cycles past a moment its events may still arrive.
    fn lookahead_cycles(&self) -> u64;

    /// Takes the next event of the trace. Kinds that make no sound are ignored.
    fn feed(&mut self, event: &Event);

    /// Adds every level change before cycle `until` that it has not yet added.
    /// All events before `until + lookahead_cycles()` have been fed, or the trace has ended.
    fn render(&mut self, until: u64, steps: &mut Steps);
}

/// A [`Chip`] heard through band-limited steps.
pub struct Stepped<C> {
    chip: C,
    steps: Steps,
}

impl<C> Stepped<C> {
    /// For `rate` samples a second.
    pub fn new(chip: C, clock: Clock, rate: u32) -> Self {
        Self { chip, steps: Steps::new(clock, rate) }
    }
}

impl<C: Chip> Synth for Stepped<C> {
    fn lookahead_cycles(&self) -> u64 {
        self.chip.lookahead_cycles()
    }

    fn feed(&mut self, event: &Event) {
        self.chip.feed(event);
    }

    fn render(&mut self, until: u64, is_end: bool, pcm: &mut Vec<Stereo>) -> Result<()> {
        self.chip.render(until, &mut self.steps);
        if is_end {
            self.steps.finish(until, pcm)
        } else {
            self.steps.read(until, pcm)
        }
        Ok(())
    }
}
