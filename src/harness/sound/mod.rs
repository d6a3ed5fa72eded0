//! Any trace as a stream of PCM. Both engines and stored traces are heard through this.

#[cfg(feature = "sdl")]
mod live;
mod playback;
mod stems;

use std::collections::VecDeque;
use std::ops::Range;
use std::time::Duration;

use self::playback::Plan;
pub use self::playback::Playback;
pub use self::stems::Stems;
use super::Entry;
use crate::audio::{Credit, Labels, Stereo};
use crate::engine::{DEFAULT_FADE, File, Game, Length, Platform, Registry, Synth};
use crate::error::{Result, bail};
use crate::trace::{Body, Clock, EngineKind, Event, Header, Kind, MAX_RUN, Source, too_long};

/// Sound is made this much at a time. The emulator and the resampler each fill the CPU's first
/// cache, so they should not take turns often.
const BLOCK: Duration = Duration::from_millis(500);
/// The synth keeps a block's events until it renders them. The fastest emulated CPU would make
/// 8 million if it did nothing but write.
const MAX_EVENTS_PER_BLOCK: usize = 10_000_000;
/// How long the last event of a trace with no seal is heard.
const UNSEALED_TAIL: Duration = Duration::from_millis(80);
const AUDIBLE: [Kind; 5] = [Kind::Cue, Kind::Write, Kind::Toggle, Kind::Mix, Kind::Dac];

/// PCM on demand.
pub struct Sound {
    source: Box<dyn Source>,
    platform: &'static dyn Platform,
    synth: Box<dyn Synth>,
    clock: Clock,
    events: Vec<Event>,
    /// The events that have been fed, for whoever follows the notes.
    overheard: Option<VecDeque<Event>>,
    /// Whether only frame, order and value count, as when a native driver is compared with its original.
    is_framed: bool,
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
    /// Whether the end of a run that was cut short is an error.
    must_be_whole: bool,
}

impl Sound {
    /// Sounds an item of a game.
    pub fn of_entry(entry: &Entry, playback: &Playback) -> Result<Self> {
        let (clock, tags) = (entry.game.clock(), entry.game.tags(&entry.id));
        let Plan { end, fade, looping } = playback.plan(entry)?;
        let length = end.map_or(Length::Loops(playback.loops), Length::Cycles);
        let playback = Playback { fade, volume: playback.volume.or(tags.volume), ..*playback };
        let recorded = entry.game.abilities().recorded_music;
        let quick = recorded
            .filter(|_| playback.engine != Some(EngineKind::Emulated))
            .and_then(|game| game.start_to_hear(&entry.id, length));
        let source = quick.unwrap_or_else(|| entry.start(playback.engine, length))?;
        let sound = Self::of_game(entry.game, source, end, &playback)?;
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
        credits.extend(sound.labels.credits.iter().cloned());
        if credits.iter().all(|(credit, _)| *credit != Credit::Title) {
            credits.insert(0, (Credit::Title, tags.name.unwrap_or(format!("Item {}", entry.id))));
        }
        Ok(Self { labels: Labels { credits, looping, ..sound.labels }, ..sound })
    }

    /// Sounds a stored trace, to its end or for `playback.length`. Recorded music that it only
    /// cues is sought in `files`.
    pub fn of_trace(trace: Box<dyn Source>, files: &[File], playback: &Playback) -> Result<Self> {
        Self::of_trace_in(&Registry::builtin(), trace, files, playback)
    }

    /// As [`Self::of_trace`], among the platforms and drivers of `registry`.
    pub fn of_trace_in(
        registry: &Registry,
        trace: Box<dyn Source>,
        files: &[File],
        playback: &Playback,
    ) -> Result<Self> {
        if playback.fade.is_some() && playback.length.is_none() {
            bail!(Usage, "a trace does not say where it loops, so --fade needs --length");
        }
        let platform = registry.platform_of(trace.header())?;
        let clock = platform.clock_of(trace.header())?;
        let end = playback.length.map(|length| length.cycles(clock)).transpose()?;
        Self::new(platform, trace, end, playback, |header, rate| {
            registry.synth(header, files, rate)
        })
    }

    /// Sounds a run of `game`, up to cycle `end` if that is given.
    pub(super) fn of_game(
        game: &dyn Game,
        run: Box<dyn Source>,
        end: Option<u64>,
        playback: &Playback,
    ) -> Result<Self> {
        Self::new(game.platform(), run, end, playback, |header, rate| {
            match game.abilities().recorded_music {
                Some(game) => game.synth(header, rate),
                None => game.platform().synth(header, rate),
            }
        })
    }

    fn new(
        platform: &'static dyn Platform,
        source: Box<dyn Source>,
        end: Option<u64>,
        playback: &Playback,
        synth: impl FnOnce(&Header, u32) -> Result<Box<dyn Synth>>,
    ) -> Result<Self> {
        playback.check()?;
        let Playback { fade, volume, rate, .. } = *playback;
        if source.header().digest {
            bail!(Unsupported, "a trace of digests holds no sound");
        }
        let clock = platform.clock_of(source.header())?;
        let rate = rate.unwrap_or(platform.rate());
        let cut_short = source.header().cut_short.as_ref();
        let end = end.map(|end| cut_short.map_or(end, |cut| cut.t.min(end)));
        let comments =
            cut_short.map(ToString::to_string).into_iter().chain(source.header().caveats.clone());
        let comment = comments.reduce(|first, second| format!("{first}. {second}"));
        let credits = comment.map(|text| (Credit::Comment, text)).into_iter().collect();
        let last = end.unwrap_or(0);
        let fade_start = last.saturating_sub(clock.cycles(fade.unwrap_or_default()));
        Ok(Self {
            synth: synth(source.header(), rate)?,
            source,
            platform,
            clock,
            fade_samples: clock.samples(fade_start, rate)..clock.samples(last, rate),
            events: Vec::new(),
            overheard: None,
            is_framed: false,
            block_cycles: clock.cycles(BLOCK),
            limit_cycles: clock.cycles(MAX_RUN + DEFAULT_FADE),
            fed: Some(0),
            rendered: 0,
            end,
            samples_read: 0,
            volume: volume.unwrap_or(1.0),
            labels: Labels { rate, credits, looping: None },
            must_be_whole: true,
        })
    }

    /// The header of the trace that is heard.
    pub fn header(&self) -> &Header {
        self.source.header()
    }

    /// Lets a run that was [cut short](Header::cut_short) end like any other. Otherwise
    /// [`Self::read`] gives its failure as an error, after the last samples.
    pub fn accept_cut_short(&mut self) {
        self.must_be_whole = false;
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

    /// Silences these tracks and no others from here on. They keep their channels, so the rest
    /// sound as they would have.
    pub fn mute(&mut self, tracks: &[String]) -> Result<()> {
        if self.synth.mute(tracks) { Ok(()) } else { self.source.mute(tracks) }
    }

    /// Appends the next samples. Returns false with the last of them.
    pub fn read(&mut self, pcm: &mut Vec<Stereo>) -> Result<bool> {
        let failure = self.header().check_whole().err().filter(|_| self.must_be_whole);
        let will_fail = failure.is_some();
        if let Some(failure) = failure.filter(|_| Some(self.rendered) == self.end) {
            return Err(failure);
        }
        if self.rendered == 0 && self.overheard.is_none() {
            self.source.keep_only(&AUDIBLE);
        }
        let until = self.rendered + self.block_cycles;
        let mut events = 0;
        while self.fed.is_some_and(|fed| fed <= until + self.synth.lookahead_cycles()) {
            events += self.feed()?;
            if events > MAX_EVENTS_PER_BLOCK {
                bail!(
                    Limit,
                    "half a second has more than the limit of {MAX_EVENTS_PER_BLOCK} events"
                );
            }
        }
        self.rendered = until.min(self.end.unwrap_or(u64::MAX));
        let (start, more) = (pcm.len(), Some(self.rendered) != self.end);
        self.synth.render(self.rendered, !more, pcm)?;
        if !more && self.fed.take().is_some() {
            self.source.abandon()?;
        }
        self.apply_gain(&mut pcm[start..]);
        Ok(more || will_fail)
    }

    /// Returns how many events it fed.
    fn feed(&mut self) -> Result<usize> {
        let end = self.source.advance(&mut self.events)?;
        let count = self.events.len();
        let mut latest = self.fed.unwrap_or(0);
        for mut event in self.events.drain(..) {
            if self.is_framed {
                if matches!(event.body, Body::Dac(_)) {
                    continue;
                }
                event.t = None;
            }
            let t = *event.t.get_or_insert_with(|| {
                self.platform.frame_start(event.frame.unwrap_or(0)).unwrap_or(0)
            });
            latest = latest.max(t);
            self.synth.feed(&event);
            if let Some(overheard) = &mut self.overheard {
                overheard.push_back(event);
            }
        }
        self.fed = end.is_none().then_some(latest);
        if let Some(end) = end {
            // Without a seal a trace has no length, so its last event is given time to be heard.
            let sealed = end.t.filter(|_| self.source.header().sealed);
            latest = sealed
                .unwrap_or(latest.saturating_add(self.platform.clock().cycles(UNSEALED_TAIL)));
            self.end.get_or_insert(latest.max(self.rendered));
        }
        if latest > self.limit_cycles && self.end.is_none_or(|end| end > self.limit_cycles) {
            return Err(too_long("the sound"));
        }
        Ok(count)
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
