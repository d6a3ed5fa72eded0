//! A sound card with an OPL as a platform, and its capture formats.

use std::io::Read;
use std::ops::Range;

use super::fit::Fit;
use super::{
    CLOCK, Capture, Changes, Levels, OplNames, PLATFORM_NAME, TOLERANCE_MICROS, tic_start,
    write_vgm,
};
use crate::Result;
use crate::audio::Credit;
use crate::engine::{CaptureFormat, CaptureSetting, Fitted, Platform, StartSides, Synth};
use crate::trace::{Clock, EventNames, Header, Source};

/// A PC's sound card with an OPL2 or OPL3. The PC itself is not emulated.
pub struct OplCard;

impl Platform for OplCard {
    fn name(&self) -> &'static str {
        PLATFORM_NAME
    }

    /// Trace format 1 names this platform after its first game.
    fn system(&self) -> &'static str {
        "doom"
    }

    fn clock(&self) -> Clock {
        CLOCK
    }

    fn is_emulated(&self) -> bool {
        false
    }

    fn frame_start(&self, frame: u32) -> Option<u64> {
        Some(tic_start(frame.into()))
    }

    #[cfg(feature = "opl-sound")]
    fn synth(&self, _: &Header, rate: u32) -> Result<Box<dyn Synth>> {
        Ok(Box::new(super::OplSynth::new(rate)))
    }

    #[cfg(not(feature = "opl-sound"))]
    fn synth(&self, _: &Header, _: u32) -> Result<Box<dyn Synth>> {
        crate::error::bail!(
            Unsupported,
            "this build cannot sound an OPL; it lacks the feature `opl-sound`"
        )
    }

    fn event_names(&self) -> Box<dyn EventNames> {
        Box::new(OplNames)
    }

    fn captures(&self) -> Option<&'static dyn CaptureFormat> {
        Some(&DroAndVgm)
    }
}

/// It reads both formats, and writes VGM.
struct DroAndVgm;

impl CaptureFormat for DroAndVgm {
    fn recognises(&self, head: &[u8]) -> bool {
        Capture::recognises(head)
    }

    fn read(&self, name: &str, input: Box<dyn Read + Send>) -> Result<Box<dyn Source>> {
        Ok(Box::new(Capture::new(name, input)?))
    }

    fn write(
        &self,
        source: &mut dyn Source,
        looping: Option<Range<u64>>,
        credits: &[(Credit, String)],
    ) -> Result<Vec<u8>> {
        write_vgm(source, looping, credits, |frame| tic_start(frame.into()))
    }

    fn tolerance_cycles(&self) -> u64 {
        TOLERANCE_MICROS
    }

    fn reduce(&self, source: Box<dyn Source>) -> Box<dyn Source> {
        Box::new(Changes::new(source, Levels::Compared))
    }

    fn fit(&self, setting: Option<CaptureSetting>, start: StartSides) -> Result<Box<dyn Fitted>> {
        Ok(Box::new(Fit::find(setting, start)?))
    }
}
