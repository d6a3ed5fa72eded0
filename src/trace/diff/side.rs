//! One of the two traces in a comparison, with a little lookahead.

use std::cmp::Ordering;
use std::collections::{BTreeSet, VecDeque};

use super::selection::Selection;
use crate::error::{Result, bail};
use crate::trace::digest::{Hasher, frame_of_cycle};
use crate::trace::source::StampLimit;
use crate::trace::{
    Body, Clock, End, Event, Header, Hearing, Kind, Source, Timing, Unmodelled, Voice,
};

/// A busy frame has about 100 events.
const MAX_EVENTS_PER_FRAME: usize = 100_000;

/// One frame's events, by kind.
pub(super) type FrameEvents = [Vec<Event>; Kind::ALL.len()];

/// What decides the frame in which an event is compared.
#[derive(Clone, Copy)]
pub(super) struct Framing {
    pub clock: Option<Clock>,
    /// Whether either side has only digests, so that the other is hashed too.
    pub is_digest: bool,
    /// As in the rules.
    pub has_frames: Option<bool>,
}

impl Framing {
    /// The frame of an event, or an end, that is not yet a digest.
    pub fn frame(self, frame: Option<u32>, t: Option<u64>) -> Result<Option<u32>> {
        // Where the system has no frames, a port's own count of them means nothing.
        let frame = frame.filter(|_| self.has_frames != Some(false));
        let (None, Some(t), true) = (frame, t, self.is_digest) else { return Ok(frame) };
        match self.clock {
            _ if self.has_frames == Some(true) => {
                bail!(
                    NotComparable,
                    "digests are made by frame, so the other trace must give each event's `frame`"
                )
            }
            Some(clock) => Ok(frame_of_cycle(clock, t)),
            None => bail!("a trace with no frames needs a `clock` to be hashed"),
        }
    }
}

/// Whether `a` comes before or after `b`: by cycle where those are exact, and else by frame.
pub(super) fn order(a: End, b: End, by_cycle: bool) -> Ordering {
    match a.frame.zip(b.frame) {
        Some((frame_a, frame_b)) if !by_cycle || a.t.zip(b.t).is_none() => frame_a.cmp(&frame_b),
        _ => a.t.cmp(&b.t),
    }
}

/// Which of a trace's events a cursor hands out.
#[derive(Clone, Copy)]
pub(super) struct Filter<'a> {
    /// The kinds that are read.
    pub kinds: &'a [Kind],
    pub selection: &'a Selection<'a>,
    pub unmodelled: Option<Unmodelled>,
    /// Nothing before this frame or, where there are no frames, this cycle is compared.
    pub from: End,
}

impl Filter<'_> {
    pub fn has_begun(&self, frame: Option<u32>, t: Option<u64>) -> bool {
        order(End { t, frame, ..End::default() }, self.from, false).is_ge()
    }
}

pub(super) struct TraceCursor<'a> {
    source: &'a mut dyn Source,
    filter: Filter<'a>,
    /// Present at the level `audible`.
    hearing: Option<Box<dyn Hearing>>,
    framing: Framing,
    /// Present if this side's events must be hashed to be compared.
    hasher: Option<Hasher>,
    /// An engine on the other side would have to run all the way to a stamp, however far.
    limit: StampLimit,
    batch: Vec<Event>,
    /// Events of the wanted kinds, read but not yet compared.
    queue: VecDeque<Event>,
    /// Where there are no frames: those that have left the queue and passed the filter.
    ready: VecDeque<Event>,
    /// The stamps of the latest event read, of any kind.
    latest: End,
    /// Events read so far, by kind.
    counts: [u64; Kind::ALL.len()],
    /// The events, digests or voices that have been handed out to be compared, by kind.
    compared: [u64; Kind::ALL.len()],
    /// The names and fields of the voices that have been handed out.
    pub voice_fields: BTreeSet<(&'static str, &'static str)>,
    /// A bit for each register that has been written, by the low bits of its address.
    written: [u64; 16],
    /// The original's inputs that have been read but not passed on.
    inputs: Vec<Event>,
    /// How far it must reach.
    asked_end: Option<End>,
    /// The writes that have given the song's tick.
    pub ticked_writes: u64,
    pub end: Option<End>,
}

impl<'a> TraceCursor<'a> {
    pub fn new(
        source: &'a mut dyn Source,
        filter: Filter<'a>,
        hearing: Option<Box<dyn Hearing>>,
        framing: Framing,
        asked_end: Option<End>,
    ) -> Result<Self> {
        source.keep_only(filter.kinds);
        let header = source.header();
        let framed = |end: End| framing.frame(end.frame, end.t).map(|frame| End { frame, ..end });
        let mut side = Self {
            hasher: (framing.is_digest && !header.digest).then(|| Hasher::new(header.timing)),
            source,
            filter,
            hearing,
            framing,
            limit: StampLimit::new(framing.clock),
            batch: Vec::new(),
            queue: VecDeque::new(),
            ready: VecDeque::new(),
            latest: End::default(),
            counts: Default::default(),
            compared: Default::default(),
            voice_fields: BTreeSet::new(),
            written: Default::default(),
            inputs: Vec::new(),
            asked_end: asked_end.map(framed).transpose()?,
            ticked_writes: 0,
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

    /// How many events, digests or voices of `kind` have been compared.
    pub fn compared_count(&self, kind: Kind) -> u64 {
        self.compared[kind as usize]
    }

    /// Notes that some events which were handed out were not compared after all.
    pub fn uncount(&mut self, kind: Kind, count: usize) {
        self.compared[kind as usize] -= count as u64;
    }

    pub fn has_written(&self, addr: u32) -> bool {
        self.written[addr as usize / 64 % self.written.len()] >> (addr % 64) & 1 != 0
    }

    /// The stamps of the latest event read.
    pub fn latest(&self) -> End {
        self.latest
    }

    /// Whether its header lists `kind` or, if it has no such list, whether `kind` has occurred.
    pub fn records(&self, kind: Kind) -> bool {
        self.header().lists(kind).unwrap_or(self.count(kind) > 0)
    }

    /// An empty trace counts as having frames, if its system may have them.
    pub fn has_frames(&self) -> bool {
        let may_have_frames = self.framing.is_digest || self.framing.has_frames != Some(false);
        self.latest.frame.is_some() || (self.latest.t.is_none() && may_have_frames)
    }

    /// Whether it has ended, and all its events have been compared.
    pub fn is_spent(&self) -> bool {
        self.end.is_some() && self.queue.is_empty() && self.ready.is_empty()
    }

    /// Whether it has ended before the run that was asked for does, although more could follow.
    pub fn falls_short(&self) -> bool {
        let by_cycle = self.header().timing == Timing::Cycle;
        let ends = self.end.zip(self.asked_end);
        ends.is_some_and(|(end, asked)| !end.is_final && order(end, asked, by_cycle).is_lt())
    }

    /// Once it has ended, how far the comparison goes: to its end, or on to the one asked for.
    pub fn horizon(&self) -> Option<End> {
        if self.falls_short() { self.asked_end } else { self.end }
    }

    /// The last cycle that is compared, if it has ended and more could have followed. A run ends
    /// ahead of the cycle that it states, or with its last event.
    pub fn last_cycle(&self) -> Option<u64> {
        let (end, header) = (self.horizon().filter(|end| !end.is_final)?, self.header());
        if header.timing == Timing::Frame {
            // Its own cycles are nominal, so only the run asked for can end within its last frame.
            let asked = self.asked_end.filter(|asked| asked.frame == end.frame && !header.digest);
            return asked.filter(|asked| !asked.is_final)?.t?.checked_sub(1);
        }
        // A digest has the cycle of its first event, so only a seal tells where the last one is.
        if header.digest && !header.sealed && !self.falls_short() {
            return None;
        }
        Some(end.t?.saturating_sub(1).max(self.latest.t.unwrap_or(0)))
    }

    fn read_while(&mut self, more: impl Fn(&Self) -> bool) -> Result<()> {
        while self.end.is_none() && more(self) {
            if self.queue.len() > MAX_EVENTS_PER_FRAME {
                bail!(Limit, "a frame has more than the limit of {MAX_EVENTS_PER_FRAME} events");
            }
            self.end = self.source.advance(&mut self.batch)?;
            let (framing, is_digest) = (self.framing, self.source.header().digest);
            let frame_of = |frame, t| if is_digest { Ok(frame) } else { framing.frame(frame, t) };
            if let Some(end) = &mut self.end {
                end.frame = frame_of(end.frame, end.t)?;
            }
            for mut event in self.batch.drain(..) {
                self.limit.check(&event)?;
                event.frame = frame_of(event.frame, event.t)?;
                self.latest = End { t: event.t, frame: event.frame, ..End::default() };
                let unmodelled = self.filter.unmodelled;
                if unmodelled.is_some_and(|part| !(part.strip)(&mut event.body)) {
                    continue;
                }
                self.counts[event.kind() as usize] += 1;
                self.ticked_writes += u64::from(event.body.has_tick());
                if let Body::Write(write) = event.body {
                    self.written[write.addr as usize / 64 % self.written.len()] |=
                        1 << (write.addr % 64);
                }
                if event.kind().is_input() && self.inputs.len() < MAX_EVENTS_PER_FRAME {
                    self.inputs.push(event.clone());
                }
                if self.filter.kinds.contains(&event.kind()) {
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

    /// The inputs up to `frame`, and those of the frame after it, which a candidate runs to learn
    /// that `frame` is over. Each is given once.
    pub fn take_inputs(&mut self, frame: Option<u32>) -> Result<impl Iterator<Item = Event>> {
        let last = frame.map(|frame| frame.saturating_add(1));
        self.read_while(|side| side.latest.frame.is_some() && side.latest.frame <= last)?;
        Ok(self.inputs.drain(..))
    }

    pub fn tell(&mut self, input: &Event) {
        self.source.tell(input);
    }

    /// Whether an event that leaves the queue is handed out. State always is, since it builds on what
    /// came before.
    fn admits(&mut self, event: &mut Event) -> bool {
        let is_compared = self.hearing.as_mut().is_none_or(|hearing| hearing.hear(event))
            && self.filter.has_begun(event.frame, event.t)
            && self.filter.selection.narrow(event);
        self.compared[event.kind() as usize] += u64::from(is_compared && self.hasher.is_none());
        is_compared || matches!(event.body, Body::State(_))
    }

    /// Moves the events of `frame` into `by_kind`.
    pub fn take_frame(&mut self, frame: u32, by_kind: &mut FrameEvents) -> Result<()> {
        self.read_while(|side| side.latest.frame <= Some(frame))?;
        by_kind.iter_mut().for_each(Vec::clear);
        while let Some(mut event) = self.queue.pop_front_if(|event| event.frame <= Some(frame)) {
            if self.admits(&mut event) {
                by_kind[event.kind() as usize].push(event);
            }
        }
        Ok(())
    }

    /// What sounds at the end of `frame`, which has just been taken, as far as it is compared.
    pub fn take_voices(&mut self, frame: u32) -> Vec<Voice> {
        let mut voices = self.hearing.as_mut().map_or(Vec::new(), |it| it.end_frame());
        let (selection, has_begun) =
            (self.filter.selection, self.filter.has_begun(Some(frame), None));
        voices.retain_mut(|Voice { kind, name, fields, .. }| {
            fields.retain(|field| selection.selects_field(*kind, name, field.name));
            let is_selected =
                !fields.is_empty() || selection.selects_field(*kind, name, Voice::SOUNDING);
            has_begun && is_selected && self.filter.kinds.contains(kind)
        });
        for voice in &voices {
            self.compared[voice.kind as usize] += 1;
            self.voice_fields.extend(voice.fields.iter().map(|field| (voice.name, field.name)));
        }
        voices
    }

    /// Replaces the events of `frame` by their digests, if the other side has only those.
    pub fn hash(&mut self, frame: u32, by_kind: &mut FrameEvents) -> Result<()> {
        let Some(hasher) = &mut self.hasher else { return Ok(()) };
        by_kind.iter_mut().flat_map(|it| it.drain(..)).try_for_each(|event| hasher.take(event))?;
        hasher.flush(frame, &mut self.batch);
        for digest in self.batch.drain(..) {
            self.compared[digest.kind() as usize] +=
                u64::from(self.filter.has_begun(Some(frame), None));
            by_kind[digest.kind() as usize].push(digest);
        }
        Ok(())
    }

    /// The next `count` events, or as many as come by the frame or else the cycle of `limit`.
    pub fn upcoming(&mut self, count: usize, limit: Option<End>) -> Result<&[Event]> {
        let within = |t, frame| {
            limit.is_none_or(|limit| order(End { t, frame, ..limit }, limit, false).is_le())
        };
        while self.ready.len() < count {
            self.read_while(|side| {
                side.queue.is_empty() && within(side.latest.t, side.latest.frame)
            })?;
            let Some(mut event) = self.queue.pop_front() else { break };
            if self.admits(&mut event) {
                self.ready.push_back(event);
            }
        }
        let events = &*self.ready.make_contiguous();
        let events = &events[..count.min(events.len())];
        Ok(&events[..events.partition_point(|event| within(event.t, event.frame))])
    }

    pub fn skip(&mut self, count: usize) {
        self.ready.drain(..count);
    }

    /// Whether the run that was asked for is cut off before `moment`.
    pub fn stops_before(&mut self, moment: End) -> Result<bool> {
        self.read_while(|side| order(side.latest, moment, false).is_lt())?;
        Ok(self.horizon().is_some_and(|end| !end.is_final && order(end, moment, false).is_lt()))
    }

    pub fn was_stopped(&self) -> bool {
        self.source.was_stopped()
    }

    pub fn abandon(&mut self) -> Result<()> {
        if self.end.is_none() { self.source.abandon() } else { Ok(()) }
    }
}
