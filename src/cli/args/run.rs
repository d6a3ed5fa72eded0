//! Which engine runs, for how long, and how it is heard.

use std::time::Duration;

use clap::ValueEnum;

use crate::audio::RATES;
use crate::engine::{Length, Registry, Span, parse_time, parse_volume};
use crate::error::{Result, bail};
use crate::harness::{Entry, Playback};
use crate::trace::{Cut, EngineKind, Source};

#[derive(clap::Args)]
pub struct Extent {
    /// Run exactly this long, as 90, 1.5 or 2:30 [default: to the item's end, or through its loops]
    #[arg(long, value_name = "TIME", value_parser = positive_time)]
    length: Option<Duration>,
    /// Run exactly this many of the system's cycles
    #[arg(long, value_name = "N", conflicts_with_all = ["length", "loops"], value_parser = clap::value_parser!(u64).range(1..))]
    cycles: Option<u64>,
    /// Passes through an item's loop [default: 2]
    #[arg(long, value_name = "N", conflicts_with = "length", value_parser = clap::value_parser!(u32).range(1..))]
    loops: Option<u32>,
}

pub fn positive_time(text: &str) -> Result<Duration> {
    let time = parse_time(text)?;
    if time < Duration::from_millis(1) {
        bail!("the least is a millisecond");
    }
    Ok(time)
}

impl Extent {
    pub fn is_given(&self) -> bool {
        self.span().is_some() || self.has_loops()
    }

    pub fn has_loops(&self) -> bool {
        self.loops.is_some()
    }

    /// A stored trace, for no longer than the user asked.
    pub fn cut(&self, trace: Box<dyn Source>) -> Result<Box<dyn Source>> {
        let Some(span) = self.span() else { return Ok(trace) };
        let cycles = span
            .cycles(Registry::builtin().platform_of(trace.header())?.clock_of(trace.header())?)?;
        Ok(Box::new(Cut::new(trace, cycles)))
    }

    pub fn span(&self) -> Option<Span> {
        self.length.map(Span::Time).or(self.cycles.map(Span::Cycles))
    }

    pub fn of(&self, entry: &Entry) -> Result<Length> {
        Ok(self.as_given(entry)?.unwrap_or(Length::DEFAULT))
    }

    /// The length of a run of `entry`, if the user gave one.
    pub fn as_given(&self, entry: &Entry) -> Result<Option<Length>> {
        let cycles = self.span().map(|span| span.cycles(entry.game.clock())).transpose()?;
        Ok(cycles.map(Length::Cycles).or(self.loops.map(Length::Loops)))
    }
}

#[derive(Clone, Copy, ValueEnum)]
enum EngineName {
    /// The game's own driver, on an emulated CPU
    Emulated,
    /// Our Rust driver
    Native,
}

#[derive(clap::Args)]
pub struct Engine {
    /// The engine to run [default: emulated, where there is one]
    #[arg(long, ignore_case = true)]
    engine: Option<EngineName>,
}

impl Engine {
    pub fn get(&self) -> Option<EngineKind> {
        self.engine.map(|name| match name {
            EngineName::Emulated => EngineKind::Emulated,
            EngineName::Native => EngineKind::Native,
        })
    }
}

#[derive(clap::Args)]
pub struct Listening {
    #[command(flatten)]
    engine: Engine,
    #[command(flatten)]
    extent: Extent,
    /// Fade out over this long: after the loops [default: 10, or a GSF's own], or within --length [default: 0]
    #[arg(long, value_name = "TIME", value_parser = parse_time)]
    fade: Option<Duration>,
    /// Multiply the amplitude by this [default: 1, or a GSF's own]
    #[arg(long, value_name = "FACTOR", value_parser = parse_volume)]
    volume: Option<f32>,
    /// Samples a second [default: 48000, or a CD's own 44100]
    #[arg(long, value_name = "HZ", value_parser = clap::value_parser!(u32).range(i64::from(*RATES.start())..=i64::from(*RATES.end())))]
    rate: Option<u32>,
}

impl Listening {
    /// The length of a run that is not heard, to which the other options do not apply.
    pub fn for_traces(&self) -> Result<&Extent> {
        if self.engine.get().is_some()
            || self.fade.is_some()
            || self.volume.is_some()
            || self.rate.is_some()
        {
            bail!(Usage, "--engine, --fade, --volume and --rate apply only --against a recording");
        }
        Ok(&self.extent)
    }

    pub fn playback(&self) -> Playback {
        let (length, loops) =
            (self.extent.span(), self.extent.loops.unwrap_or(Playback::default().loops));
        let Self { fade, volume, rate, .. } = *self;
        Playback { engine: self.engine.get(), length, loops, fade, volume, rate }
    }
}
