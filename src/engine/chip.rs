//! The contract of a chip model.

use crate::audio::Steps;
use crate::trace::Event;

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
