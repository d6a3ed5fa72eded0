//! Counts the differences of a comparison, and keeps the first of each kind.

use super::align::{Slack, classify, matching};
use super::explain::Explainer;
use super::side::FrameEvents;
use super::{Afterwards, Difference, Divergence};
use crate::Result;
use crate::trace::{Body, Clock, End, Event, EventNames, Kind, StateTable};

/// An event that is missing from one frame and turns up this soon after is late, not missing.
const LATE_FRAMES: u32 = 8;

/// A frame and a cycle, which order moments.
type Stamp = (Option<u32>, Option<u64>);

#[derive(Default)]
struct Tally {
    first: Option<Divergence>,
    last_match: Option<Event>,
    differences: u64,
    last_difference: Option<Stamp>,
    offset_cycles: Option<(i64, i64)>,
}

pub(super) struct Tallies<'a> {
    pub slack: Slack,
    pub is_digest: bool,
    pub explainer: Explainer<'a>,
    state_table: StateTable,
    kinds: [Tally; Kind::ALL.len()],
    /// The latest moment compared.
    latest: Option<Stamp>,
    /// The first moment after the latest difference of each kind.
    after_difference: [Option<Stamp>; Kind::ALL.len()],
}

impl<'a> Tallies<'a> {
    pub fn new(
        slack: Slack,
        is_digest: bool,
        clock: Option<Clock>,
        event_names: &'a dyn EventNames,
    ) -> Self {
        Self {
            slack,
            is_digest,
            explainer: Explainer { clock, event_names },
            state_table: StateTable::default(),
            kinds: Default::default(),
            latest: None,
            after_difference: Default::default(),
        }
    }

    /// Compares one frame's events, sorted by side and kind. `ends` has the end of a side that has
    /// no events after these.
    pub fn frame(
        &mut self,
        frame: u32,
        [reference, candidate]: &mut [FrameEvents; 2],
        ends: [Option<End>; 2],
    ) -> Result<()> {
        let ended = ends.map(|end| end.is_some_and(|end| end.frame < Some(frame)));
        let t = reference.iter().filter_map(|events| events.first()?.t).min();
        self.arrive((Some(frame), t));
        for (kind, (a, b)) in Kind::ALL.into_iter().zip(reference.iter_mut().zip(candidate)) {
            if kind == Kind::State && !self.is_digest {
                self.state(frame, a, b, ended)?;
                continue;
            }
            let matched = matching(a, b, self.slack);
            let tally = &mut self.kinds[kind as usize];
            if matched == a.len() && matched == b.len() {
                tally.last_match = a.pop().or(tally.last_match.take());
                continue;
            }
            tally.last_match = a[..matched].last().cloned().or(tally.last_match.take());
            let (a, b) = (&a[matched..], &b[matched..]);
            let difference = classify(a, b, self.slack).0;
            let events = [a.first(), b.first()];
            // Where cycles are exact, a side may be seen to stop within the frame.
            let has_stopped = |side: usize| {
                let (end, other) = (ends[side].and_then(|end| end.t), events[1 - side]?);
                self.slack.0.and(end).filter(|&end| events[side].is_none() && other.t >= Some(end))
            };
            let ended = [0, 1].map(|side| ended[side] || has_stopped(side).is_some());
            self.mismatch(kind, difference, events, ended);
        }
        Ok(())
    }

    /// State is compared by where it stands at the end of the frame, so a port may set fields in
    /// any order, or repeat them.
    fn state(
        &mut self,
        frame: u32,
        a: &mut Vec<Event>,
        b: &[Event],
        ended: [bool; 2],
    ) -> Result<()> {
        for event in &*a {
            let Body::State(state) = &event.body else { continue };
            self.state_table.set_reference(state, frame)?;
        }
        for event in b {
            let Body::State(state) = &event.body else { continue };
            self.state_table.set_candidate(state)?;
        }
        let firsts = [a.first(), b.first()];
        if !self.state_table.agrees() {
            let tally = &mut self.kinds[Kind::State as usize];
            if tally.first.is_none() && ended == [false; 2] {
                let stamps = firsts.map(|event| event.and_then(|event| event.t));
                tally.first = Some(self.explainer.state(frame, stamps, &self.state_table));
            }
            self.mismatch(Kind::State, Difference::Value, firsts, ended);
        } else if let [Some(a), Some(b)] = firsts
            && !self.slack.allows(a, b)
        {
            self.mismatch(Kind::State, Difference::Timing, firsts, ended);
        } else if let Some(last) = a.pop() {
            self.kinds[Kind::State as usize].last_match = Some(last);
        }
        Ok(())
    }

    /// Compares the heads of two traces without frames. Returns how many events of each it used.
    pub fn run(&mut self, a: &[Event], b: &[Event]) -> (usize, usize) {
        let matched = matching(a, b, self.slack);
        for event in &a[..matched] {
            self.arrive((None, event.t));
            self.kinds[event.kind() as usize].last_match = Some(event.clone());
        }
        let Some(event) = a.first().or(b.first()).filter(|_| matched == 0) else {
            return (matched, matched);
        };
        self.arrive((None, event.t));
        let (difference, skip_a, skip_b) = classify(a, b, self.slack);
        let kind = if difference == Difference::Extra { b[0].kind() } else { event.kind() };
        self.mismatch(kind, difference, [a.first(), b.first()], [a.is_empty(), b.is_empty()]);
        // Extra events are taken one at a time, so that none hides behind a kind that is not compared.
        (skip_a, if difference == Difference::Extra { 1 } else { skip_b })
    }

    fn arrive(&mut self, now: Stamp) {
        self.latest = Some(now);
        for after in &mut self.after_difference {
            after.get_or_insert(now);
        }
    }

    fn mismatch(
        &mut self,
        kind: Kind,
        difference: Difference,
        events: [Option<&Event>; 2],
        ended: [bool; 2],
    ) {
        let tally = &mut self.kinds[kind as usize];
        tally.differences += 1;
        tally.last_difference = self.latest;
        self.after_difference[kind as usize] = None;
        if let (Difference::Timing, [Some(a), Some(b)]) = (difference, events) {
            let offset = b.t.unwrap_or(0).wrapping_sub(a.t.unwrap_or(0)) as i64;
            let (least, most) = tally.offset_cycles.unwrap_or((offset, offset));
            tally.offset_cycles = Some((least.min(offset), most.max(offset)));
        }
        let Some(first) = &mut tally.first else {
            let difference = if ended == [false; 2] { difference } else { Difference::EndedEarly };
            let last_match = tally.last_match.as_ref();
            tally.first =
                Some(self.explainer.events(difference, events, last_match, &self.state_table));
            return;
        };
        if tally.differences == 2
            && let Some(pair) = displaced(first, difference, events)
        {
            let Divergence { last_match, origins, .. } = first.clone();
            let timing = self.explainer.events(Difference::Timing, pair, None, &self.state_table);
            *first = Divergence { last_match, origins, ..timing };
        }
    }

    /// In how many frames, or events, `kinds` have differed so far.
    pub fn differences(&self, kinds: &[Kind]) -> u64 {
        kinds.iter().map(|&kind| self.kinds[kind as usize].differences).sum()
    }

    /// The earliest difference in any of `kinds`, with all that followed it.
    pub fn take_first(&mut self, kinds: &[Kind]) -> Option<Divergence> {
        let firsts = kinds.iter().filter_map(|&kind| self.kinds[kind as usize].first.take());
        let mut first = firsts.min_by_key(|it| (it.frame, it.t.filter(|_| it.frame.is_none())))?;
        first.afterwards = self.afterwards(kinds);
        // A side may stop before it has had any event of the kind that shows this.
        if first.difference == Difference::EndedEarly && first.last_match.is_none() {
            first.last_match = self.last_match(kinds).map(|it| self.explainer.sight(it, None));
        }
        Some(first)
    }

    /// The difference of a side whose events match, but which stops at `end`.
    pub fn ended_early(&self, end: End, is_candidate: bool, kinds: &[Kind]) -> Divergence {
        self.explainer.ended_early(end, is_candidate, self.last_match(kinds))
    }

    fn last_match(&self, kinds: &[Kind]) -> Option<&Event> {
        let matches =
            kinds.iter().filter_map(|&kind| self.kinds[kind as usize].last_match.as_ref());
        matches.max_by_key(|event| (event.frame, event.t))
    }

    fn afterwards(&self, kinds: &[Kind]) -> Afterwards {
        let differing = kinds.iter().map(|&kind| (kind, &self.kinds[kind as usize]));
        let differing: Vec<_> = differing.filter(|(_, tally)| tally.differences > 0).collect();
        let last = differing.iter().max_by_key(|(_, tally)| tally.last_difference);
        let rejoin = last.and_then(|&(kind, _)| self.after_difference[kind as usize]);
        let offsets = differing.iter().filter_map(|(_, tally)| tally.offset_cycles);
        Afterwards {
            differences: differing.iter().map(|(kind, tally)| (*kind, tally.differences)).collect(),
            rejoins: rejoin.is_some(),
            rejoin_frame: rejoin.and_then(|(frame, _)| frame),
            rejoin_t: rejoin.and_then(|(_, t)| t),
            offset_cycles: offsets.reduce(|a, b| (a.0.min(b.0), a.1.max(b.1))),
        }
    }
}

/// If `first` was a missing or extra event, and `events` have the same event on the other side, this
/// returns the two. The event was then only late or early.
fn displaced<'a>(
    first: &'a Divergence,
    difference: Difference,
    events: [Option<&'a Event>; 2],
) -> Option<[Option<&'a Event>; 2]> {
    let (a, b) = match (first.difference, difference) {
        (Difference::Missing, Difference::Extra) => (&first.reference.as_ref()?.event, events[1]?),
        (Difference::Extra, Difference::Missing) => (events[0]?, &first.candidate.as_ref()?.event),
        _ => return None,
    };
    let near = a.frame?.abs_diff(b.frame?) <= LATE_FRAMES;
    (near && a.body.matches(&b.body)).then_some([Some(a), Some(b)])
}
