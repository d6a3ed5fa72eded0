//! One of the two traces in a comparison, with a little lookahead.

use std::collections::VecDeque;
use std::time::Duration;

use crate::error::{Result, bail};
use crate::trace::{Clock, End, Event, Header, Kind, MAX_RUN, Source, too_long};

/// A busy MP2K frame has about 100 events.
const MAX_EVENTS_PER_FRAME: usize = 100_000;
/// A run may finish its last frame, or fade, past the limit.
const SLACK: Duration = Duration::from_mins(1);
/// No system has more than 60 frames a second.
const LAST_FRAME: u32 = 60 * (MAX_RUN.as_secs() + SLACK.as_secs()) as u32;

pub(super) struct Side<'a> {
    source: &'a mut dyn Source,
    wanted: &'a [Kind],
    /// An engine on the other side would have to run all the way to a stamp, however far.
    last_cycle: u64,
    batch: Vec<Event>,
    /// Events of the wanted kinds, read but not yet compared.
    queue: VecDeque<Event>,
    /// The stamps of the latest event read, of any kind.
    latest: End,
    /// Events read so far, by kind.
    counts: [u64; Kind::ALL.len()],
    /// Cutoffs that have been read but not passed on.
    cutoffs: Vec<Event>,
    pub end: Option<End>,
}

impl<'a> Side<'a> {
    pub fn new(
        source: &'a mut dyn Source,
        wanted: &'a [Kind],
        clock: Option<Clock>,
    ) -> Result<Self> {
        source.keep_only(wanted);
        let mut side = Self {
            source,
            wanted,
            last_cycle: clock.map_or(u64::MAX, |clock| clock.cycles(MAX_RUN + SLACK)),
            batch: Vec::new(),
            queue: VecDeque::new(),
            latest: End::default(),
            counts: Default::default(),
            cutoffs: Vec::new(),
            end: None,
        };
        side.read_while(|side| side.counts.iter().all(|&count| count == 0))?;
        Ok(side)
    }

    pub fn header(&self) -> &Header {
        self.source.header()
    }

    pub fn count(&self, kind: Kind) -> u64 {
        self.counts[kind as usize]
    }

    /// An empty trace counts as having frames: it can be compared either way.
    pub fn has_frames(&self) -> bool {
        self.latest.frame.is_some() || self.latest.t.is_none()
    }

    /// Whether nothing is left to compare.
    pub fn is_spent(&self) -> bool {
        self.end.is_some() && self.queue.is_empty()
    }

    /// The last cycle of a run that has ended, unless nothing could have followed it. A run ends
    /// ahead of the cycle that it states, or with its last event.
    pub fn cut_at(&self) -> Option<u64> {
        let end = self.end.filter(|end| !end.is_final)?;
        Some(end.t.unwrap_or(0).saturating_sub(1).max(self.latest.t.unwrap_or(0)))
    }

    fn read_while(&mut self, more: impl Fn(&Self) -> bool) -> Result<()> {
        while self.end.is_none() && more(self) {
            if self.queue.len() > MAX_EVENTS_PER_FRAME {
                bail!("a frame has more than the limit of {MAX_EVENTS_PER_FRAME} events");
            }
            self.end = self.source.advance(&mut self.batch)?;
            for event in self.batch.drain(..) {
                self.latest = End { t: event.t, frame: event.frame, ..End::default() };
                if event.t > Some(self.last_cycle) || event.frame > Some(LAST_FRAME) {
                    return Err(too_long("the trace"));
                }
                self.counts[event.kind() as usize] += 1;
                if event.kind() == Kind::Cutoff && self.cutoffs.len() < MAX_EVENTS_PER_FRAME {
                    self.cutoffs.push(event.clone());
                }
                if self.wanted.contains(&event.kind()) {
                    self.queue.push_back(event);
                }
            }
        }
        Ok(())
    }

    /// The frame of the next event, looking no further than frame `limit`, since an engine
    /// may run for ever without an event of the wanted kinds.
    pub fn next_frame(&mut self, limit: Option<u32>) -> Result<Option<u32>> {
        let within = |frame: Option<u32>| limit.is_none() || frame <= limit;
        self.read_while(|side| side.queue.is_empty() && within(side.latest.frame))?;
        Ok(self.queue.front().and_then(|event| event.frame).filter(|&frame| within(Some(frame))))
    }

    /// Tells `candidate` of the cutoffs up to `frame`, and those of the frame after it, which the
    /// candidate runs to learn that `frame` is over.
    pub fn brief(&mut self, candidate: &mut Side, frame: Option<u32>) -> Result<()> {
        self.read_while(|side| side.latest.frame <= frame.map(|frame| frame.saturating_add(1)))?;
        self.cutoffs.drain(..).for_each(|cutoff| candidate.source.tell(&cutoff));
        Ok(())
    }

    /// Moves the events of `frame` into `by_kind`.
    pub fn take_frame(&mut self, frame: u32, by_kind: &mut [Vec<Event>]) -> Result<()> {
        self.read_while(|side| side.latest.frame <= Some(frame))?;
        by_kind.iter_mut().for_each(Vec::clear);
        while let Some(event) = self.queue.pop_front_if(|event| event.frame <= Some(frame)) {
            by_kind[event.kind() as usize].push(event);
        }
        Ok(())
    }

    /// The next `count` events, or as many as come by cycle `limit`.
    pub fn upcoming(&mut self, count: usize, limit: Option<u64>) -> Result<&[Event]> {
        let within = |t: Option<u64>| limit.is_none() || t <= limit;
        self.read_while(|side| side.queue.len() < count && within(side.latest.t))?;
        let events = &*self.queue.make_contiguous();
        let events = &events[..count.min(events.len())];
        Ok(&events[..events.partition_point(|event| within(event.t))])
    }

    pub fn skip(&mut self, count: usize) {
        self.queue.drain(..count);
    }

    pub fn abandon(&mut self) -> Result<()> {
        if self.end.is_none() { self.source.abandon() } else { Ok(()) }
    }
}
