//! The Apple II as a platform, and the options of any run on it.

use super::{NTSC, PAL, Speaker, SpeakerNames};
use crate::engine::{Options, Platform, Stepped, Synth};
use crate::error::{Result, bail};
use crate::trace::{Clock, EventNames, Header};

/// The Apple II, with its speaker.
pub struct Apple2;

impl Apple2 {
    /// The clock with which a trace was made, so that it can be made again.
    pub fn exact_clock_of(header: &Header) -> Result<Clock> {
        let clock = header.clock.unwrap_or(NTSC);
        if ![NTSC, PAL].contains(&clock) {
            bail!("header: the clock is neither NTSC's nor PAL's");
        }
        Ok(clock)
    }
}

impl Platform for Apple2 {
    fn name(&self) -> &'static str {
        "apple2"
    }

    fn clock(&self) -> Clock {
        NTSC
    }

    fn is_emulated(&self) -> bool {
        true
    }

    fn synth(&self, header: &Header, rate: u32) -> Result<Box<dyn Synth>> {
        Ok(Box::new(Stepped::new(Speaker::new(), header.clock.unwrap_or(NTSC), rate)))
    }

    fn event_names(&self) -> Box<dyn EventNames> {
        Box::new(SpeakerNames)
    }
}

/// The options of any run on the Apple II.
#[derive(Clone, Copy, Debug, Default)]
pub struct Apple2Options {
    /// Use the European clock.
    pub pal: bool,
}

impl Apple2Options {
    /// The clock that they choose.
    pub fn clock(self) -> Clock {
        if self.pal { PAL } else { NTSC }
    }
}

impl Options for Apple2Options {
    fn first_given(&self) -> Option<&'static str> {
        self.pal.then_some("--pal")
    }
}
