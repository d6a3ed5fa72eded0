//! A CD player as a platform.

use super::{CLOCK, RATE};
use crate::engine::{Platform, Synth};
use crate::error::{Result, bail};
use crate::trace::{Clock, EventNames, Header, Plain};

/// A drive that plays a disc's audio tracks when it is told to.
pub struct CdPlayer;

impl Platform for CdPlayer {
    fn name(&self) -> &'static str {
        "cd"
    }

    /// Trace format 1 names this platform after its first game.
    fn system(&self) -> &'static str {
        "redguard"
    }

    fn clock(&self) -> Clock {
        CLOCK
    }

    fn is_emulated(&self) -> bool {
        false
    }

    fn rate(&self) -> u32 {
        RATE
    }

    /// All of the sound is on the disc, which only a driver can find.
    fn synth(&self, _: &Header, _: u32) -> Result<Box<dyn Synth>> {
        bail!(
            Usage,
            "the trace only cues its tracks; give the cue sheet or the folder that it was made from"
        )
    }

    fn event_names(&self) -> Box<dyn EventNames> {
        Box::new(Plain)
    }
}
