//! Any trace as a stream of PCM. Both engines and stored traces are heard through this.

use std::ops::Range;
use std::time::Duration;

use super::library::{Entry, system_of};
use crate::audio::{Credit, Labels, Stereo};
use crate::engine::{File, Length, MAX_RUN, Span, Synth, System};
use crate::error::{Result, bail};
use crate::trace::{Clock, EngineKind, Event, Header, Kind, Source, too_long};

const DEFAULT_FADE: Duration = Duration::from_secs(10);
/// Sound is made this much at a time. The emulator and the resampler each fill the CPU's first
/// cache, so they should not take turns often.
const BLOCK: Duration = Duration::from_millis(500);
/// How long the last event of a trace with no seal is heard.
const UNSEALED_TAIL: Duration = Duration::from_millis(80);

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
    /// Samples a second. By default 48,000, or a CD's own 44,100.
    pub rate: Option<u32>,
}

impl Default for Playback {
    fn default() -> Self {
        Self { engine: None, length: None, loops: 2, fade: None, volume: None, rate: None }
    }
}

/// PCM on demand.
pub struct Sound {
    source: Box<dyn Source>,
    system: &'static dyn System,
    synth: Box<dyn Synth>,
    clock: Clock,
    events: Vec<Event>,
    block_cycles: u64,
    limit_cycles: u64,
    /// The cycle of the latest event; `None` once the source has ended.
    fed: Option<u64>,
    rendered: u64,
    /// The last cycle, once it is known.
    end: Option<u64>,
    fade_samples: Range<u64>,
    samples_read: u64,
    volume: f32,
    labels: Labels,
}

impl Sound {
    /// Sounds an item of a game.
    pub fn of_entry(entry: &Entry, playback: &Playback) -> Result<Self> {
        let (clock, tags) = (entry.game.clock(), entry.game.tags(&entry.id));
        let (end, fade, looping) = if let Some(length) = playback.length {
            // An item that cannot be measured can still be heard for a given time.
            let looping = entry.game.item(&entry.id, 1).ok().and_then(|item| item.looping);
            (Some(length.cycles(clock)?), playback.fade, looping)
        } else {
            let item = entry.game.item(&entry.id, playback.loops)?;
            let own_fade = tags.fade.or(item.looping.map(|_| DEFAULT_FADE));
            let fade = own_fade.map(|own| playback.fade.unwrap_or(own));
            (fade.map(|fade| item.cycles + clock.cycles(fade)), fade, item.looping)
        };
        let length = end.map_or(Length::Loops(playback.loops), Length::Cycles);
        let playback = Playback { fade, volume: playback.volume.or(tags.volume), ..*playback };
        let quick = (playback.engine != Some(EngineKind::Emulated))
            .then(|| entry.game.start_to_hear(&entry.id, length));
        let source = quick.flatten().unwrap_or_else(|| entry.start(playback.engine, length))?;
        let sound =
            Self::new(source, end, &playback, |header, rate| entry.game.synth(header, rate))?;
        let samples = |cycles| clock.samples(cycles, sound.labels.rate);
        let looping =
            looping.map(|it| samples(it.start_cycles)..samples(it.start_cycles + it.cycles));
        // A loop that is cut or faded would not join up.
        let looping = looping.filter(|it| {
            !it.is_empty()
                && it.end <= sound.fade_samples.start + 1
                && Some(it.end) <= sound.samples()
        });
        let mut credits = tags.credits;
        if credits.iter().all(|it| it.0 != Credit::Title) {
            credits
                .insert(0, (Credit::Title, entry.name().unwrap_or(format!("Item {}", entry.id))));
        }
        Ok(Self { labels: Labels { credits, looping, ..sound.labels }, ..sound })
    }

    /// Sounds a stored trace, to its end or for `playback.length`. Recorded music that it only
    /// cues is sought in `files`.
    pub fn of_trace(trace: Box<dyn Source>, files: &[File], playback: &Playback) -> Result<Self> {
        if playback.fade.is_some() && playback.length.is_none() {
            bail!("a trace does not say where it loops, so --fade needs --length");
        }
        let system = system_of(trace.header())?;
        let clock = trace.header().clock.unwrap_or(system.clock());
        let end = playback.length.map(|length| length.cycles(clock)).transpose()?;
        Self::new(trace, end, playback, |header, rate| system.synth(header, files, rate))
    }

    pub(super) fn new(
        mut source: Box<dyn Source>,
        end: Option<u64>,
        playback: &Playback,
        synth: impl FnOnce(&Header, u32) -> Result<Box<dyn Synth>>,
    ) -> Result<Self> {
        let Playback { fade, volume, rate, .. } = *playback;
        source.keep_only(&[Kind::Cue, Kind::Write, Kind::Toggle, Kind::Mix, Kind::Dac]);
        if source.header().digest {
            bail!("a trace of digests holds no sound");
        }
        let system = system_of(source.header())?;
        let clock = source.header().clock.unwrap_or(system.clock());
        // PAL and NTSC differ by half a percent; a header far off that would ask for endless work.
        if !(0.5..2.0).contains(&(clock.seconds(1) / system.clock().seconds(1))) {
            bail!("the clock of {}/{} Hz is not that of the {}", clock.0, clock.1, system.name());
        }
        let rate = rate.unwrap_or(system.rate());
        let last = end.unwrap_or(0);
        let fade_start = last.saturating_sub(clock.cycles(fade.unwrap_or_default()));
        Ok(Self {
            synth: synth(source.header(), rate)?,
            source,
            system,
            clock,
            fade_samples: clock.samples(fade_start, rate)..clock.samples(last, rate),
            events: Vec::new(),
            block_cycles: clock.cycles(BLOCK),
            limit_cycles: clock.cycles(MAX_RUN + DEFAULT_FADE),
            fed: Some(0),
            rendered: 0,
            end,
            samples_read: 0,
            volume: volume.unwrap_or(1.0),
            labels: Labels { rate, ..Labels::default() },
        })
    }

    /// The number of samples, where it is known ahead.
    pub fn samples(&self) -> Option<u64> {
        self.end.map(|end| self.clock.samples(end, self.labels.rate))
    }

    /// Samples a second.
    pub fn rate(&self) -> u32 {
        self.labels.rate
    }

    /// What a file of it is to be labelled with.
    pub fn labels(&self) -> &Labels {
        &self.labels
    }

    /// Appends the next samples. Returns false with the last of them.
    pub fn read(&mut self, pcm: &mut Vec<Stereo>) -> Result<bool> {
        let until = self.rendered + self.block_cycles;
        while self.fed.is_some_and(|fed| fed <= until + self.synth.lookahead_cycles()) {
            self.feed()?;
        }
        self.rendered = until.min(self.end.unwrap_or(u64::MAX));
        let (start, more) = (pcm.len(), Some(self.rendered) != self.end);
        self.synth.render(self.rendered, !more, pcm)?;
        if !more && self.fed.take().is_some() {
            self.source.abandon()?;
        }
        self.apply_gain(&mut pcm[start..]);
        Ok(more)
    }

    fn feed(&mut self) -> Result<()> {
        let end = self.source.advance(&mut self.events)?;
        let mut latest = self.fed.unwrap_or(0);
        for mut event in self.events.drain(..) {
            let t =
                *event.t.get_or_insert_with(|| self.system.frame_start(event.frame.unwrap_or(0)));
            latest = latest.max(t);
            self.synth.feed(&event);
        }
        self.fed = end.is_none().then_some(latest);
        if let Some(end) = end {
            // Without a seal a trace has no length, so its last event is given time to be heard.
            let sealed = end.t.filter(|_| self.source.header().sealed);
            latest =
                sealed.unwrap_or(latest.saturating_add(self.system.clock().cycles(UNSEALED_TAIL)));
            self.end.get_or_insert(latest.max(self.rendered));
        }
        if latest > self.limit_cycles && self.end.is_none_or(|end| end > self.limit_cycles) {
            return Err(too_long("the sound"));
        }
        Ok(())
    }

    /// The volume and the fade, which is linear in amplitude, as players of game music have it.
    fn apply_gain(&mut self, pcm: &mut [Stereo]) {
        let Range { start, end } = self.fade_samples;
        let first = self.samples_read;
        self.samples_read += pcm.len() as u64;
        if (start == end || self.samples_read <= start) && self.volume.to_bits() == 1f32.to_bits() {
            return;
        }
        for (sample, index) in pcm.iter_mut().zip(first..) {
            let is_fading = (start..end).contains(&index);
            let fade = if is_fading { (end - index) as f32 / (end - start) as f32 } else { 1.0 };
            *sample = sample.map(|side| (f32::from(side) * (fade * self.volume)) as i16);
        }
    }
}
