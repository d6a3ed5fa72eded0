//! How an item is to be sounded, and how long that lasts.

use std::time::Duration;

use crate::audio::check_rate;
use crate::engine::{DEFAULT_FADE, Loop, MAX_VOLUME, Span};
use crate::error::{Error, ErrorKind, Result, bail};
use crate::harness::Entry;
use crate::trace::EngineKind;

/// How to sound an item.
#[derive(Clone, Copy, Debug)]
pub struct Playback {
    /// By default, the emulated one where there is one.
    pub engine: Option<EngineKind>,
    /// Exactly this long, whatever the item does.
    pub length: Option<Span>,
    /// Passes through a loop, ahead of the fade.
    pub loops: u32,
    /// Added to what loops (10 s by default) or has a fade of its own, or taken from the end of
    /// `length` (none by default).
    pub fade: Option<Duration>,
    /// A factor on the amplitude. By default, the item's own, or 1.
    pub volume: Option<f32>,
    /// Samples a second. By default 48,000, or the rate of a platform that plays stored samples.
    pub rate: Option<u32>,
}

impl Default for Playback {
    fn default() -> Self {
        Self { engine: None, length: None, loops: 2, fade: None, volume: None, rate: None }
    }
}

/// What a [`Playback`] comes to for one item.
pub(crate) struct Plan {
    /// With the fade.
    pub cycles: u64,
    /// Whether the sound stops there, rather than when it has died away.
    pub is_cut: bool,
    pub fade: Option<Duration>,
    pub looping: Option<Loop>,
}

impl Playback {
    pub(crate) fn check(&self) -> Result<()> {
        let usage = |cause: Error| Error::of_kind(ErrorKind::Usage, cause.to_string());
        self.rate.map_or(Ok(()), check_rate).map_err(usage)?;
        let volumes = -MAX_VOLUME..=MAX_VOLUME;
        if let Some(volume) = self.volume.filter(|volume| !volumes.contains(volume)) {
            bail!(Usage, "the volume {volume} is not a factor of at most {MAX_VOLUME}");
        }
        Ok(())
    }

    pub(crate) fn plan(&self, entry: &Entry) -> Result<Plan> {
        let clock = entry.game.clock();
        if let Some(length) = self.length {
            // An item that cannot be measured can still be heard for a given time.
            let looping = entry.game.item(&entry.id, 1).ok().and_then(|item| item.looping);
            return Ok(Plan {
                cycles: length.cycles(clock)?,
                is_cut: true,
                fade: self.fade,
                looping,
            });
        }
        let item = entry.game.item(&entry.id, self.loops)?;
        let own_fade = entry.game.tags(&entry.id).fade.or(item.looping.map(|_| DEFAULT_FADE));
        let fade = own_fade.map(|own| self.fade.unwrap_or(own));
        let cycles = item.cycles + clock.cycles(fade.unwrap_or_default());
        Ok(Plan { cycles, is_cut: fade.is_some(), fade, looping: item.looping })
    }
}
