//! A trace as music: which notes sound, on which tracks.

use super::Event;

/// What one channel of the hardware or the mixer is sounding.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Note {
    /// The song's track, such as `player0.track3`; where the trace does not tell, the channel.
    pub track: String,
    /// Such as `psg2` or `voice7`.
    pub channel: String,
    /// The pitch with all bends, where 6000 is middle C.
    pub cents: i32,
    /// Roughly its amplitude, of 255.
    pub level: u8,
    /// Whether it has been released, and only rings on.
    pub is_released: bool,
}

impl Note {
    /// [`Self::cents`] of a frequency. It is for people to read, and feeds no trace.
    pub fn cents_of(hz: f64) -> i32 {
        (6900.0 + 1200.0 * (hz.max(1.0) / 440.0).log2()).round() as i32
    }
}

/// Follows a trace from its start.
pub trait Listener: Send {
    /// Takes the next event.
    fn hear(&mut self, event: &Event);

    /// The notes at cycle `t`, up to which all events have been heard.
    fn notes(&self, t: u64) -> Vec<Note>;
}
