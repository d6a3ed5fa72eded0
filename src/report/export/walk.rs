//! Takes a trace a frame at a time, and leaves out what the filter does.

use std::collections::BTreeSet;

use super::Filter;
use super::cells::{self, Cell};
use crate::engine::{Platform, Registry};
use crate::error::{Result, bail};
use crate::trace::{
    Body, Clock, Event, FRAMES_PER_SECOND, Ledger, Legend, Listener, MAX_RUN, Source, too_long,
};

/// A frame with more is handed on in parts.
const MAX_EVENTS: usize = 100_000;
/// Tracks, columns or signals. MP2K's state has at most some 25,000 fields.
pub const MAX_NAMES: usize = 1 << 16;
/// How many names an error lists.
const LISTED: usize = 60;

/// An event that the filter lets through.
pub struct Kept {
    pub t: u64,
    pub event: Event,
    pub track: Option<String>,
}

pub struct Frame<'a> {
    pub number: u32,
    /// Where it begins.
    pub t: u64,
    /// Whether it lies within the filter's time. Earlier ones matter only for what they leave set.
    pub is_shown: bool,
    pub events: &'a [Kept],
    /// The pitch and level of each track, at its end.
    pub notes: Vec<Cell>,
}

pub struct Walk<'a> {
    filter: &'a Filter,
    system: &'static dyn Platform,
    pub clock: Clock,
    pub legend: Box<dyn Legend>,
    listener: Option<Box<dyn Listener>>,
    ledger: Ledger,
    has_frames: bool,
    tracks: BTreeSet<String>,
}

impl<'a> Walk<'a> {
    pub fn new(source: &dyn Source, filter: &'a Filter) -> Result<Self> {
        let registry = Registry::builtin();
        let system = registry.platform_of(source.header())?;
        let (clock, legend) = (system.clock_of(source.header())?, registry.legend(source.header()));
        let (listener, ledger, tracks) = (legend.listener(), Ledger::default(), BTreeSet::new());
        Ok(Self { filter, system, clock, legend, listener, ledger, has_frames: true, tracks })
    }

    fn frame_start(&self, number: u32) -> u64 {
        if self.has_frames {
            return self.system.frame_start(number).unwrap_or(0);
        }
        (u128::from(number) * u128::from(self.clock.0))
            .div_ceil(u128::from(self.clock.1) * u128::from(FRAMES_PER_SECOND)) as u64
    }

    fn is_shown(&self, t: u64) -> bool {
        (self.filter.time.start.as_secs_f64()..self.filter.time.end.as_secs_f64())
            .contains(&self.clock.seconds(t))
    }

    fn is_wanted(&self, track: Option<&str>) -> bool {
        let is_called = |wanted: &String| track.is_some_and(|track| is_called(track, wanted));
        self.filter.tracks.is_empty() || self.filter.tracks.iter().any(is_called)
    }

    /// Hands every frame up to the filter's end to `take`, also those with no event.
    pub fn run(
        &mut self,
        source: &mut dyn Source,
        mut take: impl FnMut(&Self, Frame) -> Result<()>,
    ) -> Result<()> {
        let (mut number, mut held, mut batch) = (0, Vec::new(), Vec::new());
        'trace: loop {
            let end = source.advance(&mut batch)?;
            let stamps = batch.drain(..).map(|event| (event.frame, event.t, Some(event)));
            for (frame, t, event) in stamps.chain(end.map(|end| (end.frame, end.t, None))) {
                self.has_frames = frame.is_some();
                let frame =
                    frame.map_or(self.clock.samples(t.unwrap_or(0), FRAMES_PER_SECOND), u64::from);
                if frame > u64::from(FRAMES_PER_SECOND) * (MAX_RUN.as_secs() + 60) {
                    return Err(too_long("the trace"));
                }
                while u64::from(number) < frame + u64::from(event.is_none()) {
                    self.finish(number, &mut held, &mut take)?;
                    number += 1;
                    if self.clock.seconds(self.frame_start(number))
                        >= self.filter.time.end.as_secs_f64()
                    {
                        if end.is_none() {
                            source.abandon()?;
                        }
                        break 'trace;
                    }
                }
                let Some(event) = event else { break 'trace };
                held.push(event);
                if held.len() == MAX_EVENTS {
                    self.finish(number, &mut held, &mut take)?;
                }
            }
        }
        let is_known = |wanted: &&String| self.tracks.iter().any(|track| is_called(track, wanted));
        match self.filter.tracks.iter().find(|wanted| !is_known(wanted)) {
            Some(wanted) => {
                bail!("there is no track `{wanted}`; the trace has {}", listing(&self.tracks))
            }
            None => Ok(()),
        }
    }

    fn finish(
        &mut self,
        number: u32,
        held: &mut Vec<Event>,
        take: &mut impl FnMut(&Self, Frame) -> Result<()>,
    ) -> Result<()> {
        // A frame's state comes after the writes that it explains.
        for event in &*held {
            self.listener.iter_mut().for_each(|listener| listener.hear(event));
            if let Body::State(state) = &event.body {
                self.ledger.set_reference(state, number)?;
            }
        }
        let (start, mut events) = (self.frame_start(number), Vec::new());
        for event in held.drain(..) {
            let track = self.legend.track(&event, &self.ledger);
            self.tracks.extend(track.clone().filter(|_| self.tracks.len() < MAX_NAMES));
            if self.is_wanted(track.as_deref())
                && (self.filter.kinds.is_empty() || self.filter.kinds.contains(&event.kind()))
            {
                events.push(Kept { t: event.t.unwrap_or(start), event, track });
            }
        }
        let notes = self
            .listener
            .as_ref()
            .map(|it| it.notes(self.frame_start(number + 1)))
            .unwrap_or_default();
        self.tracks.extend(notes.iter().map(|note| note.track.clone()));
        let wanted = self.tracks.iter().filter(|track| self.is_wanted(Some(track)));
        let notes = wanted.flat_map(|track| cells::of_track(track, &notes)).collect();
        take(
            self,
            Frame { number, t: start, is_shown: self.is_shown(start), events: &events, notes },
        )
    }

    /// The events of a frame that lie within the filter's time.
    pub fn shown<'b>(&self, frame: &Frame<'b>) -> impl Iterator<Item = &'b Kept> {
        frame.events.iter().filter(|kept| self.is_shown(kept.t))
    }
}

/// `3` stands for `track3` of any player, and for `channel3`.
fn is_called(track: &str, wanted: &str) -> bool {
    let last = track.rsplit('.').next().unwrap_or(track);
    [track, last, last.trim_start_matches(char::is_alphabetic)]
        .iter()
        .any(|name| name.eq_ignore_ascii_case(wanted.trim()))
}

/// Picks the cells that the filter names, and remembers what else there was.
pub struct Picker<'a> {
    wanted: &'a [String],
    found: Vec<bool>,
    others: BTreeSet<String>,
}

impl<'a> Picker<'a> {
    pub fn new(filter: &'a Filter) -> Self {
        Self {
            wanted: &filter.fields,
            found: vec![false; filter.fields.len()],
            others: BTreeSet::new(),
        }
    }

    pub fn picks(&mut self, cell: &Cell) -> bool {
        let mut is_picked = self.wanted.is_empty();
        for (wanted, found) in self.wanted.iter().zip(&mut self.found) {
            let is_called = cell.is_called(wanted.trim());
            (*found, is_picked) = (*found || is_called, is_picked || is_called);
        }
        if !is_picked && self.others.len() < MAX_NAMES && !self.others.contains(&*cell.field) {
            self.others.insert(cell.field.to_string());
        }
        is_picked
    }

    /// Refuses a name that picked nothing.
    pub fn finish(self) -> Result<()> {
        match self.wanted.iter().zip(self.found).find(|it| !it.1) {
            Some((wanted, _)) => {
                bail!("there is no field `{wanted}`; the trace has {}", listing(&self.others))
            }
            None => Ok(()),
        }
    }
}

fn listing(names: &BTreeSet<String>) -> String {
    let shown: Vec<&str> = names.iter().take(LISTED).map(String::as_str).collect();
    match names.len() {
        0 => "none".to_owned(),
        1..=LISTED => shown.join(", "),
        count => format!("{} and {} more", shown.join(", "), count - LISTED),
    }
}
