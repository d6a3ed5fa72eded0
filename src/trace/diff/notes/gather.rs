//! Reads the notes of a trace, each with its start and its end in seconds.

use std::collections::{BTreeMap, HashMap};

use crate::error::{Error, ErrorKind, Result, bail};
use crate::trace::diff::groups::Stamp;
use crate::trace::diff::{Rules, Timebase};
use crate::trace::source::StampLimit;
use crate::trace::{Body, End, EngineKind, Event, Kind, NoteEvent, Source, Timing};

/// About 150 MiB. Six hours of busy music have a million notes.
pub(super) const MAX_NOTES: usize = 1 << 21;

/// How much later than the end of the reference the first note of an endless candidate is waited for.
const MAX_DELAY_SECONDS: f64 = 60.0;

pub(super) struct PlayedNote {
    pub event: NoteEvent,
    pub stamp: Stamp,
    pub start: f64,
    /// When its key was next released, and when that key was let go by every note that held it. They
    /// differ where notes of one key overlap, and programs disagree on which is that note's end.
    pub ends: [Option<f64>; 2],
    /// Whether its key was struck again at the very moment of its start.
    pub is_doubled: bool,
}

impl PlayedNote {
    /// A note of no length never sounds by itself, and some programs drop it.
    pub fn has_length(&self) -> bool {
        self.ends.iter().any(|&end| end != Some(self.start))
    }
}

pub(super) struct Performance {
    /// Each track's notes, in order.
    pub tracks: BTreeMap<u16, Vec<PlayedNote>>,
    /// How long it lasts, or how far it was read.
    pub seconds: f64,
    pub end: End,
    pub is_sealed: bool,
    /// The length of a frame, if its times are only as exact as that.
    pub frame_seconds: Option<f64>,
}

/// A key that is down: its latest note, and how many notes hold it.
struct HeldKey {
    note: usize,
    holders: u32,
}

impl Performance {
    /// Reads `source` up to `reach` seconds after its first note, and hands each of its `call` events to `on_call`.
    pub fn gather(
        source: &mut dyn Source,
        rules: &Rules,
        keeps_tracks: bool,
        reach: f64,
        on_call: &mut dyn FnMut(&Event),
    ) -> Result<Self> {
        source.keep_only(&[Kind::Note]);
        let header = source.header().clone();
        let clock = header.clock.or(rules.timebase.map(|it| it.clock));
        // An original's cycles say when its driver happened to run, and only its frames are the song's.
        let has_own_times = header.timing == Timing::Cycle && header.engine != EngineKind::Emulated;
        let frames = rules.timebase.filter(|it| !has_own_times && it.frame_seconds().is_some());
        let seconds = |frame: Option<u32>, t: Option<u64>| {
            let by_frame =
                frames.zip(frame).and_then(|(timebase, frame)| timebase.seconds_of(frame));
            by_frame.or_else(|| Some(clock?.seconds(t?))).ok_or_else(|| {
                Error::of_kind(
                    ErrorKind::NotComparable,
                    "a trace needs a `clock` for its notes to be compared",
                )
            })
        };
        let mut played = Self {
            tracks: BTreeMap::new(),
            seconds: 0.0,
            end: End::default(),
            is_sealed: header.sealed,
            frame_seconds: frames.and_then(Timebase::frame_seconds),
        };
        let (limit, mut held, mut batch, mut count) =
            (StampLimit::new(clock), HashMap::new(), Vec::new(), 0);
        let mut first_start = None;
        while played.seconds <= reach + first_start.unwrap_or(MAX_DELAY_SECONDS) {
            let end = source.advance(&mut batch)?;
            for event in batch.drain(..) {
                limit.check(&event)?;
                played.seconds = seconds(event.frame, event.t)?;
                match event.body {
                    Body::Note(note) => {
                        first_start.get_or_insert(played.seconds);
                        count += usize::from(note.velocity > 0);
                        let track = if keeps_tracks { note.track } else { 0 };
                        played.take(track, note, (event.frame, event.t), &mut held);
                    }
                    Body::Call(_) => on_call(&event),
                    _ => {}
                }
            }
            if count > MAX_NOTES {
                bail!(Limit, "a trace has more than the limit of {MAX_NOTES} notes");
            }
            if let Some(end) = end {
                if header.sealed {
                    let after = seconds(end.frame.map(|last| last.saturating_add(1)), end.t);
                    played.seconds = played.seconds.max(after.unwrap_or(0.0));
                }
                return Ok(Self { end, ..played });
            }
        }
        source.abandon()?;
        Ok(played)
    }

    fn take(
        &mut self,
        track: u16,
        event: NoteEvent,
        stamp: Stamp,
        held: &mut HashMap<(u16, u8), HeldKey>,
    ) {
        let (now, key) = (self.seconds, held.remove(&(track, event.key)));
        if key.is_none() && event.velocity == 0 {
            return;
        }
        let notes = self.tracks.entry(track).or_default();
        let holders = key.as_ref().map_or(0, |key| key.holders);
        if let Some(key) = &key {
            // A key that is struck again ends its earlier note.
            let PlayedNote { start, ends: [first, last], is_doubled, .. } = &mut notes[key.note];
            *is_doubled = event.velocity > 0 && first.is_none() && *start >= now;
            (*first, *last) =
                (first.or(Some(now)), (event.velocity > 0 || holders == 1).then_some(now));
        }
        let key = if event.velocity > 0 {
            notes.push(PlayedNote { event, stamp, start: now, ends: [None; 2], is_doubled: false });
            Some(HeldKey { note: notes.len() - 1, holders: holders + 1 })
        } else {
            key.filter(|_| holders > 1).map(|key| HeldKey { holders: holders - 1, ..key })
        };
        held.extend(key.map(|key| ((track, event.key), key)));
    }

    pub fn notes(&self) -> impl Iterator<Item = &PlayedNote> {
        self.tracks.values().flatten()
    }

    pub fn has_notes(&self) -> bool {
        !self.tracks.is_empty()
    }
}
