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
    /// The cycle at which the sound stops, after the fade. `None` if it goes on until it has died away.
    pub end: Option<u64>,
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
        let (game, clock) = (entry.game, entry.game.clock());
        if let Some(length) = self.length {
            // An item that cannot be measured can still be heard for a given time.
            let item = game.has_loops().then(|| game.item(&entry.id, 1).ok()).flatten();
            let looping = item.and_then(|item| item.looping);
            return Ok(Plan { end: Some(length.cycles(clock)?), fade: self.fade, looping });
        }
        let own_fade = game.tags(&entry.id).fade;
        if own_fade.is_none() && !game.has_loops() {
            return Ok(Plan { end: None, fade: None, looping: None });
        }
        let item = game.item(&entry.id, self.loops)?;
        let fade =
            own_fade.or(item.looping.map(|_| DEFAULT_FADE)).map(|own| self.fade.unwrap_or(own));
        Ok(Plan {
            end: fade.map(|fade| item.cycles + clock.cycles(fade)),
            fade,
            looping: item.looping,
        })
    }

    /// How long the item is heard, with its fade. One that has no fade may ring on beyond that.
    #[cfg(feature = "sdl")]
    pub(crate) fn cycles(&self, entry: &Entry) -> Result<u64> {
        let end = self.plan(entry)?.end;
        end.map_or_else(|| Ok(entry.game.item(&entry.id, self.loops)?.cycles), Ok)
    }
}
