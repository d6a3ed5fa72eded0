//! A machine that makes sound, apart from any game's code.

use super::{CaptureFormat, Synth};
use crate::error::{Result, bail};
use crate::trace::{Clock, EventNames, Header, Kind, Timebase};

/// A machine: its clock, its sound hardware, and the names of its registers. Any number of
/// [drivers](super::Driver) can run on one platform.
pub trait Platform: Sync {
    /// Its name, such as `gba`.
    fn name(&self) -> &'static str;

    /// The `system` in the headers of the traces that its drivers make. A header may also give
    /// [`Self::name`].
    fn system(&self) -> &'static str {
        self.name()
    }

    /// The clock of a trace whose header gives none.
    fn clock(&self) -> Clock;

    /// The clock of one of its traces. PAL and NTSC differ by half a percent. A clock that is far
    /// off the platform's would ask for endless work, and is refused.
    fn clock_of(&self, header: &Header) -> Result<Clock> {
        let clock = header.clock.unwrap_or(self.clock());
        if !(0.5..2.0).contains(&(clock.seconds(1) / self.clock().seconds(1))) {
            bail!("the clock of {}/{} Hz is not that of the {}", clock.0, clock.1, self.system());
        }
        Ok(clock)
    }

    /// Whether its CPU is emulated, so that a game's original code can be run. If it is not,
    /// references come from other programs.
    fn is_emulated(&self) -> bool;

    /// The cycle at which a frame begins, or `None` if the platform's drivers do not work in
    /// frames. Every event of a trace must then give its cycle.
    fn frame_start(&self, _frame: u32) -> Option<u64> {
        None
    }

    /// Whether its drivers work in frames.
    fn has_frames(&self) -> bool {
        self.frame_start(0).is_some()
    }

    /// Its clock and its frames, as a comparison needs them.
    fn timebase(&self) -> Timebase {
        /// Enough for the mean length of frames that are no whole number of cycles.
        const FRAMES: u32 = 1 << 16;
        let starts = self.frame_start(1).zip(self.frame_start(1 + FRAMES));
        let frames =
            starts.map(|(first, later)| (first, (later - first) as f64 / f64::from(FRAMES)));
        Timebase { clock: self.clock(), frames }
    }

    /// The samples a second at which it is heard by default.
    fn rate(&self) -> u32 {
        48_000
    }

    /// The sound hardware at power-on, for the trace with this header.
    fn synth(&self, header: &Header, rate: u32) -> Result<Box<dyn Synth>>;

    /// The parts of its sound that a report shows separately, given the kinds of event that were
    /// compared and the kind in which the first difference lies.
    fn sound_parts(&self, _compared: &[Kind], _differing: Option<Kind>) -> Vec<SoundPart> {
        vec![SoundPart { source: None, kinds: &[Kind::Cue, Kind::Write, Kind::Toggle] }]
    }

    /// The names of its registers.
    fn event_names(&self) -> Box<dyn EventNames>;

    /// The formats in which other programs log its sound hardware.
    fn captures(&self) -> Option<&'static dyn CaptureFormat> {
        None
    }
}

/// A part of a platform's sound that can be heard by itself.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct SoundPart {
    /// What makes it, such as "the mixer". `None` means that it is the whole sound.
    pub source: Option<&'static str>,
    /// The kinds of event that it is made from.
    pub kinds: &'static [Kind],
}
