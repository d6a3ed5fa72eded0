//! How a capture's clock relates to another trace's: a steady drift, and the ticks of a timer.

use super::{BANK, CLOCK, OPL3_MODE};
use crate::Result;
use crate::trace::{Body, Event, EventIter, IntoEvents, Source};

/// By how much a captured write may be off. DRO counts whole milliseconds, and a real driver needs
/// a few to load a chord's patches; a note that is one MUS tick late is 7.1 ms off.
pub const TOLERANCE_MICROS: u64 = 5_000;

/// DMX runs on a timer of this rate. DOS Doom converts a MIDI song to MUS, and so to these ticks,
/// where Chocolate Doom and our driver keep its exact times.
/// Evidence: the reports in chocolate-doom/chocolate-doom#472, #643 and #706.
pub const TIMER_HZ: u64 = 140;

/// The least time between two moments that are timed. A song that bends a note every millisecond
/// would otherwise hide the timer's steps among changes that are too small to tell from jitter.
const MOMENT_MICROS: u64 = 3 * CLOCK.0 / TIMER_HZ / 2;
/// Twice what DRO's whole milliseconds can make an offset change by.
const JUMP_MICROS: f64 = 2_000.0;

/// Which tick of the timer a time between two goes to. What DOS Doom does is not known.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Rounding {
    /// The tick before.
    Down,
    /// The same, but a time that is exactly on a tick may go to the one before that, as it does
    /// with inexact arithmetic.
    DownInexactly,
    /// The nearer tick.
    Nearest,
    /// The tick after.
    Up,
}

impl Rounding {
    /// Every way.
    pub const ALL: [Self; 4] = [Self::Down, Self::DownInexactly, Self::Nearest, Self::Up];

    fn apply(self, t: u64) -> u64 {
        let bias = match self {
            // A trace's times are themselves rounded down, by less than a microsecond.
            Self::Down => TIMER_HZ - 1,
            Self::DownInexactly => 0,
            Self::Nearest => CLOCK.0 / 2,
            Self::Up => CLOCK.0 - 1,
        };
        let tick = t.saturating_mul(TIMER_HZ).saturating_add(bias) / CLOCK.0;
        tick * CLOCK.0 / TIMER_HZ
    }
}

/// What is done to one side's times before they are compared.
#[derive(Clone, Copy, Debug)]
pub struct Retiming {
    /// Puts them on the timer's ticks.
    pub rounding: Option<Rounding>,
    /// By how much they are too long, in parts per million.
    pub drift_ppm: f64,
}

impl Retiming {
    /// Leaves them as they are.
    pub const NONE: Self = Self { rounding: None, drift_ppm: 0.0 };

    /// The time from `start` to `t`.
    pub(super) fn since(self, start: u64, t: u64) -> u64 {
        let round = |t| self.rounding.map_or(t, |rounding| rounding.apply(t));
        let elapsed = round(t).saturating_sub(round(start));
        (elapsed as f64 / (1.0 + self.drift_ppm / 1e6)).round() as u64
    }
}

/// How well two sides agree, over the writes that they have in common from their start.
///
/// A moment is a time at which the other side writes. Only its first write is timed,
/// since a real driver needs milliseconds for the rest of a chord. An offset is the capture's time less
/// the other side's.
#[derive(Clone, Copy, Debug, Default)]
pub struct Agreement {
    /// The writes in common.
    pub writes: u64,
    /// Their moments.
    pub moments: u64,
    /// Whether they reach to the end of one side.
    pub is_whole: bool,
    /// The time of the last.
    pub micros: u64,
    /// The largest offset of any write.
    pub worst_micros: u64,
    /// How often the offset jumps from one moment to the next, which drift does not make it do.
    pub jumps: u64,
    /// The slope of the offsets, in parts per million.
    pub drift_ppm: f64,
    /// Whether the capture, and the other side, have switched an OPL3 on by their first note.
    pub is_opl3: [bool; 2],
}

impl Agreement {
    /// Pairs the writes of two sides, one of which must end.
    pub fn of(capture: Box<dyn Source>, other: Box<dyn Source>) -> Result<Self> {
        let (mut found, mut slope) = (Self::default(), Slope::default());
        let (mut capture, mut other) = (Writes::new(capture)?, Writes::new(other)?);
        found.is_opl3 = [capture.is_opl3, other.is_opl3];
        let (mut last_offset, mut next_moment) = (0.0, 0);
        found.is_whole = loop {
            let Some((captured, own)) = capture.next()?.zip(other.next()?) else { break true };
            if !captured.body.matches(&own.body) {
                break false;
            }
            let (captured, t) = (captured.t.unwrap_or(0), own.t.unwrap_or(0));
            if t >= next_moment {
                next_moment = t.saturating_add(MOMENT_MICROS);
                let offset = captured as f64 - t as f64;
                let change = offset - std::mem::replace(&mut last_offset, offset);
                found.jumps += u64::from(change.abs() > JUMP_MICROS);
                slope.add(t as f64, offset);
                found.moments += 1;
            }
            (found.writes, found.micros) = (found.writes + 1, t);
            found.worst_micros = found.worst_micros.max(captured.abs_diff(t));
        };
        found.drift_ppm = slope.value() * 1e6;
        Ok(found)
    }
}

/// A least-squares slope that a jump in the offsets does not tilt. A plain one would turn a lost
/// tick into drift and two errors of half a tick, which are within the tolerance. So the points
/// are split at each jump, and the pieces share a slope but not a height.
#[derive(Default)]
struct Slope {
    /// The points in the latest piece, their means, and a mean of its last few offsets.
    count: f64,
    mean_t: f64,
    mean_offset: f64,
    recent_offset: f64,
    /// Sums over all pieces, each about its own means.
    variance: f64,
    covariance: f64,
}

impl Slope {
    fn add(&mut self, t: f64, offset: f64) {
        const RECENT_POINTS: f64 = 8.0;
        if (offset - self.recent_offset).abs() > TOLERANCE_MICROS as f64 {
            self.count = 0.0;
        }
        self.count += 1.0;
        self.recent_offset += (offset - self.recent_offset) / self.count.min(RECENT_POINTS);
        let (step_t, step_offset) = (t - self.mean_t, offset - self.mean_offset);
        self.mean_t += step_t / self.count;
        self.mean_offset += step_offset / self.count;
        let weight = 1.0 - 1.0 / self.count;
        self.variance += weight * step_t * step_t;
        self.covariance += weight * step_t * step_offset;
    }

    fn value(&self) -> f64 {
        if self.variance > 0.0 { self.covariance / self.variance } else { 0.0 }
    }
}

/// A side's writes, one at a time.
struct Writes {
    start: std::vec::IntoIter<Event>,
    rest: EventIter<Box<dyn Source>>,
    /// Whether it has switched an OPL3 on by its first note.
    is_opl3: bool,
}

impl Writes {
    fn new(source: Box<dyn Source>) -> Result<Self> {
        let mut rest = source.events();
        // The registers as they stand at the first note come first, one write for each at most.
        let start = rest.by_ref().take(2 * usize::from(BANK)).collect::<Result<Vec<_>>>()?;
        let is_mode = |event: &Event| matches!(event.body, Body::Write(it) if it.addr == u32::from(OPL3_MODE));
        let is_opl3 = start.iter().any(is_mode);
        Ok(Self { start: start.into_iter(), rest, is_opl3 })
    }

    fn next(&mut self) -> Result<Option<Event>> {
        self.start.next().map(Ok).or_else(|| self.rest.next()).transpose()
    }
}
