//! Reads a trace one frame at a time, and applies the filter.

use std::collections::BTreeSet;

use super::cells::{self, NamedValue};
use super::filter::Filter;
use crate::engine::{Platform, Registry};
use crate::error::{Result, bail};
use crate::text::short_list;
use crate::trace::{
    Body, Clock, Event, EventNames, FRAMES_PER_SECOND, Listener, MAX_RUN, Source, StateTable,
    too_long,
};

/// A frame with more events than this is handed on in parts.
const MAX_EVENTS: usize = 100_000;
/// The limit on tracks, columns or signals. The largest known driver state has about 25,000 fields.
pub const MAX_NAMES: usize = 1 << 16;
/// How many names an error lists.
const LISTED: usize = 60;

/// An event that the filter lets through.
pub struct KeptEvent {
    pub t: u64,
    pub event: Event,
    pub track: Option<String>,
}

pub struct Frame<'a> {
    pub number: u32,
    /// The cycle at which the frame begins.
    pub t: u64,
    /// Whether the frame lies within the filter's time. Earlier frames matter only for the values
    /// that they leave set.
    pub is_shown: bool,
    pub events: &'a [KeptEvent],
    /// The pitch and level of each track at the end of the frame.
    pub notes: Vec<NamedValue>,
}

pub struct FrameReader<'a> {
    filter: &'a Filter,
    platform: &'static dyn Platform,
    pub clock: Clock,
    pub event_names: Box<dyn EventNames>,
    listener: Option<Box<dyn Listener>>,
    state_table: StateTable,
    has_frames: bool,
    tracks: BTreeSet<String>,
}

impl<'a> FrameReader<'a> {
    pub fn new(source: &dyn Source, filter: &'a Filter) -> Result<Self> {
        let registry = Registry::builtin();
        let platform = registry.platform_of(source.header())?;
        let (clock, event_names) =
            (platform.clock_of(source.header())?, registry.event_names(source.header()));
        let (listener, state_table, tracks) =
            (event_names.listener(), StateTable::default(), BTreeSet::new());
        Ok(Self {
            filter,
            platform,
            clock,
            event_names,
            listener,
            state_table,
            has_frames: true,
            tracks,
        })
    }

    fn frame_start(&self, number: u32) -> u64 {
        if self.has_frames {
            return self.platform.frame_start(number).unwrap_or(0);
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
                bail!(
                    "there is no track `{wanted}`; the trace has {}",
                    short_list(self.tracks.iter(), LISTED)
                )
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
                self.state_table.set_reference(state, number)?;
            }
        }
        let (start, mut events) = (self.frame_start(number), Vec::new());
        for event in held.drain(..) {
            let track = self.event_names.track(&event, &self.state_table);
            self.tracks.extend(track.clone().filter(|_| self.tracks.len() < MAX_NAMES));
            if self.is_wanted(track.as_deref())
                && (self.filter.kinds.is_empty() || self.filter.kinds.contains(&event.kind()))
            {
                events.push(KeptEvent { t: event.t.unwrap_or(start), event, track });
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
    pub fn shown<'b>(&self, frame: &Frame<'b>) -> impl Iterator<Item = &'b KeptEvent> {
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

/// Picks the values that the filter names, and remembers the other names for an error message.
pub struct FieldPicker<'a> {
    wanted: &'a [String],
    found: Vec<bool>,
    others: BTreeSet<String>,
}

impl<'a> FieldPicker<'a> {
    pub fn new(filter: &'a Filter) -> Self {
        Self {
            wanted: &filter.fields,
            found: vec![false; filter.fields.len()],
            others: BTreeSet::new(),
        }
    }

    pub fn picks(&mut self, cell: &NamedValue) -> bool {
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
        match self.wanted.iter().zip(self.found).find(|(_, is_found)| !is_found) {
            Some((wanted, _)) => {
                bail!(
                    "there is no field `{wanted}`; the trace has {}",
                    short_list(self.others.iter(), LISTED)
                )
            }
            None => Ok(()),
        }
    }
}
