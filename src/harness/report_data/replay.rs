//! Runs the two sides again for a report, as the comparison saw them.

use std::sync::{Arc, OnceLock};
use std::time::Duration;

use crate::Result;
use crate::engine::{Platform, Span};
use crate::harness::{Comparison, Side};
use crate::trace::{
    Clock, Difference, End, Event, EventNames, Header, Kind, MAX_RUN, Outcome, Source, Timing,
    for_each_event,
};

pub const SIDES: [Side; 2] = [Side::Reference, Side::Candidate];
/// The time that a report shows. It is long enough to hear a phrase, and its clips still fit a page.
pub const WINDOW_SECONDS: f64 = 4.0;
/// Bounds the memory for the reference's inputs. It is over an hour of a driver that reads NR52 for
/// every PSG channel in every frame.
const MAX_INPUTS: usize = 1 << 20;

/// Starts either side as often as is needed.
pub struct Rerunner<'a> {
    pub comparison: &'a Comparison<'a>,
    pub outcome: &'a Outcome,
    pub headers: [Header; 2],
    /// The reference's inputs. Without them a native driver would not play as it did in the comparison.
    inputs: Vec<Event>,
    /// Where the comparison stopped. There is no bound if one side ended early.
    last: End,
    failure: Arc<OnceLock<String>>,
}

impl<'a> Rerunner<'a> {
    pub fn new(comparison: &'a Comparison<'a>, outcome: &'a Outcome) -> Result<Self> {
        let mut reference = comparison.start(Side::Reference)?;
        let mut inputs = Vec::new();
        let end = for_each_event(&mut *reference, |event| {
            let is_kept = event.kind().is_input() && inputs.len() < MAX_INPUTS;
            inputs.extend(is_kept.then_some(event));
            Ok(())
        })?;
        let last = match &outcome.divergence {
            Some(it) if it.difference == Difference::EndedEarly => End::default(),
            Some(it) => End { t: end.t.max(it.t), frame: end.frame.max(it.frame), ..end },
            None => end,
        };
        let headers =
            [reference.header().clone(), comparison.start(Side::Candidate)?.header().clone()];
        Ok(Self { comparison, outcome, headers, inputs, last, failure: Arc::default() })
    }

    pub fn platform(&self) -> Result<&'static dyn Platform> {
        self.comparison.registry().platform_of(&self.headers[0])
    }

    pub fn clock(&self) -> Result<Clock> {
        let own = self.platform()?.clock();
        Ok(self.headers[0].clock.or(self.headers[1].clock).unwrap_or(own))
    }

    pub fn event_names(&self) -> Box<dyn EventNames> {
        self.comparison.event_names(&self.headers[0])
    }

    pub fn is_by_frame(&self) -> bool {
        self.outcome.timing == Timing::Frame
    }

    /// Refuses a divergence that lies beyond the longest run.
    pub fn moment_seconds(&self) -> Result<Option<f64>> {
        let Some(divergence) = &self.outcome.divergence else { return Ok(None) };
        let cycle = stamp(self.platform()?, self.is_by_frame(), divergence.frame, divergence.t);
        let clock = self.clock()?;
        Ok(Some(clock.seconds(Span::Cycles(cycle).cycles(clock)?)))
    }

    /// Where the comparison stopped.
    pub fn end_seconds(&self) -> Result<f64> {
        let platform = self.platform()?;
        let by_frame =
            self.last.frame.and_then(|frame| platform.frame_start(frame.saturating_add(1)));
        Ok(self.clock()?.seconds(self.last.t.or(by_frame).unwrap_or(u64::MAX)))
    }

    /// The events that were compared, as they are. It may be endless.
    pub fn start(&self, side: Side) -> Result<Replay> {
        let mut source = self.comparison.start(side)?;
        if self.outcome.kinds.contains(&Kind::Note) {
            source.add_notes();
        }
        if side == Side::Candidate {
            self.inputs.iter().for_each(|input| source.tell(input));
        }
        let t = self.last.t.filter(|_| !self.is_by_frame());
        Ok(Replay {
            source,
            kinds: Kind::ALL.to_vec(),
            last: End { t, ..self.last },
            stamps: None,
            failure: Arc::clone(&self.failure),
        })
    }

    /// Its events of `kinds` up to `seconds`, each with the cycle at which it is shown and heard.
    pub fn start_timed(&self, side: Side, kinds: &[Kind], seconds: f64) -> Result<Replay> {
        let replay = self.start(side)?;
        let until = self.clock()?.cycles(duration(seconds));
        let last = End { t: Some(replay.last.t.map_or(until, |t| t.min(until))), ..replay.last };
        let stamps = Some((self.platform()?, self.is_by_frame()));
        Ok(Replay { kinds: kinds.to_vec(), last, stamps, ..replay })
    }

    /// The error that stopped a side early when it was run again, if there was one.
    pub fn mishap(&self) -> Option<String> {
        self.failure.get().map(|cause| {
            format!("When run again for this page, a side stopped, and is shown that far: {cause}.")
        })
    }
}

/// Converts `seconds`, up to twice the longest run, so that too long a time is still refused later.
pub fn duration(seconds: f64) -> Duration {
    Duration::try_from_secs_f64(seconds).unwrap_or(Duration::MAX).min(2 * MAX_RUN)
}

/// Where cycles were not compared, both sides' events are put at the start of their frame. At their
/// own cycles, free-running waves that are `same` would differ in phase, and that would drown a real fault.
fn stamp(platform: &dyn Platform, is_by_frame: bool, frame: Option<u32>, t: Option<u64>) -> u64 {
    let start = frame.and_then(|frame| platform.frame_start(frame));
    if is_by_frame { start.or(t) } else { t.or(start) }.unwrap_or(0)
}

/// One side, which ends where the comparison did and is read no further.
pub struct Replay {
    source: Box<dyn Source>,
    kinds: Vec<Kind>,
    last: End,
    /// The first arguments of [`stamp`].
    stamps: Option<(&'static dyn Platform, bool)>,
    failure: Arc<OnceLock<String>>,
}

impl Source for Replay {
    fn header(&self) -> &Header {
        self.source.header()
    }

    fn advance(&mut self, events: &mut Vec<Event>) -> Result<Option<End>> {
        let mut batch = Vec::new();
        let outcome = self.source.advance(&mut batch);
        for mut event in batch {
            if let Some((platform, is_by_frame)) = self.stamps {
                event.t = Some(stamp(platform, is_by_frame, event.frame, event.t));
            }
            let End { t, frame, .. } = self.last;
            if (t.is_some() && event.t > t) || (frame.is_some() && event.frame > frame) {
                return Ok(Some(self.last));
            }
            events.extend(self.kinds.contains(&event.kind()).then_some(event));
        }
        // A program may fail on a later run, and what it gave until then is still worth showing.
        outcome.or_else(|cause| {
            self.failure.get_or_init(|| cause.to_string());
            Ok(Some(End::default()))
        })
    }
}
