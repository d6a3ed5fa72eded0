//! Counts the differences of a comparison, and keeps the first of each kind.

use super::align::{Slack, classify, matching};
use super::explain::Explainer;
use super::groups::{Groups, Stamp};
use super::mix_null::MixSubtraction;
use super::side::{Filter, FrameEvents, Framing};
use super::{Afterwards, Difference, DifferenceGroup, Divergence, MixNull, Offsets, voices};
use crate::Result;
use crate::trace::{Body, Criteria, End, Event, EventNames, Kind, StateTable, Voice};

/// An event that is missing from one frame and turns up this soon after is late, not missing.
const LATE_FRAMES: u32 = 8;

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
    pub state_table: StateTable,
    /// How far the events that match lie apart, if only their order is compared.
    pub offsets: Option<Offsets>,
    /// What the walk passed over, for the verdict.
    pub left_out: Vec<&'static str>,
    filter: Filter<'a>,
    /// Whether state is compared field by field. At the level `audible` it is only read.
    compares_state: bool,
    /// Present if every difference is listed.
    groups: Option<Groups>,
    /// Present if `mix` has a tolerance.
    mix: Option<MixSubtraction>,
    kinds: [Tally; Kind::ALL.len()],
    /// The latest moment compared.
    latest: Option<Stamp>,
    /// The first moment after the latest difference of each kind.
    after_difference: [Option<Stamp>; Kind::ALL.len()],
}

impl<'a> Tallies<'a> {
    pub fn new(
        slack: Slack,
        Framing { clock, is_digest, .. }: Framing,
        filter: Filter<'a>,
        criteria: &Criteria,
        is_audible: bool,
        event_names: &'a dyn EventNames,
    ) -> Self {
        Self {
            slack,
            is_digest,
            explainer: Explainer { clock, event_names },
            state_table: StateTable::default(),
            offsets: None,
            left_out: Vec::new(),
            filter,
            compares_state: !is_audible && filter.kinds.contains(&Kind::State),
            groups: criteria.lists_all.then(Groups::default),
            mix: criteria.tolerance_db.map(MixSubtraction::new),
            kinds: Default::default(),
            latest: None,
            after_difference: Default::default(),
        }
    }

    pub fn leave_out(&mut self, what: &'static str) {
        self.left_out.extend((!self.left_out.contains(&what)).then_some(what));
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
        if !self.is_digest {
            self.set_state(
                frame,
                [&reference[Kind::State as usize], &candidate[Kind::State as usize]],
            )?;
        }
        if !self.filter.has_begun(Some(frame), t) {
            return Ok(());
        }
        self.arrive((Some(frame), t));
        for (kind, (a, b)) in Kind::ALL.into_iter().zip(reference.iter_mut().zip(candidate)) {
            if kind == Kind::State && !self.is_digest {
                self.state(frame, a, b, ended);
                continue;
            }
            let stamp = (Some(frame), a.first().map_or(t, |event| event.t));
            if kind == Kind::Mix && self.mix.as_mut().is_some_and(|it| it.add_frame(stamp, [a, b]))
            {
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
            if let Some(groups) = &mut self.groups {
                groups.add_frame([a, b], self.slack, stamp, self.explainer.event_names);
            }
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

    fn set_state(&mut self, frame: u32, sides: [&[Event]; 2]) -> Result<()> {
        let is_compared = |unit: &str, field: &str| {
            self.compares_state && self.filter.selection.selects_field(Kind::State, unit, field)
        };
        for (events, frame) in sides.into_iter().zip([Some(frame), None]) {
            for event in events {
                let Body::State(state) = &event.body else { continue };
                self.state_table.set_side(state, frame, &is_compared)?;
            }
        }
        Ok(())
    }

    /// State is compared by where it stands at the end of the frame, so a port may set fields in
    /// any order, or repeat them.
    fn state(&mut self, frame: u32, a: &mut Vec<Event>, b: &[Event], ended: [bool; 2]) {
        if !self.compares_state {
            return;
        }
        let firsts = [a.first(), b.first()];
        if !self.state_table.agrees() {
            let tally = &mut self.kinds[Kind::State as usize];
            if tally.first.is_none() && ended == [false; 2] {
                let stamps = firsts.map(|event| event.and_then(|event| event.t));
                tally.first = Some(self.explainer.state(frame, stamps, &self.state_table));
            }
            self.group_state((Some(frame), firsts[0].and_then(|event| event.t)));
            self.mismatch(Kind::State, Difference::Value, firsts, ended);
        } else if let [Some(a), Some(b)] = firsts
            && !self.slack.allows(a, b)
        {
            self.group(Difference::Timing, firsts);
            self.mismatch(Kind::State, Difference::Timing, firsts, ended);
        } else if let Some(last) = a.pop() {
            self.kinds[Kind::State as usize].last_match = Some(last);
        }
    }

    fn group_state(&mut self, stamp: Stamp) {
        let Some(groups) = &mut self.groups else { return };
        let mut new_cells = Vec::new();
        for (unit, cell) in self.state_table.differences_mut() {
            match cell.group {
                Some(index) => {
                    groups.count(index, stamp, Some(cell.value.abs_diff(cell.candidate)))
                }
                None => new_cells.push((unit, cell)),
            }
        }
        // A group is named after its first cell, which must not depend on the order of a hash table.
        new_cells.sort_by_key(|&(unit, _)| (unit.len(), unit));
        for (unit, cell) in new_cells {
            let rank = self.explainer.event_names.rank(unit, &cell.name);
            let index =
                groups.find(Kind::State, &format!("{unit}.{}", cell.name), Difference::Value, rank);
            groups.count(
                *cell.group.insert(index),
                stamp,
                Some(cell.value.abs_diff(cell.candidate)),
            );
        }
    }

    fn group(&mut self, difference: Difference, events: [Option<&Event>; 2]) {
        let Some((groups, event)) = self.groups.as_mut().zip(events[0].or(events[1])) else {
            return;
        };
        groups.add_pair(difference, events, (event.frame, event.t), self.explainer.event_names);
    }

    /// Compares what sounds at the end of the frame that has just been compared. `ends` are as there.
    pub fn voices(&mut self, sides: [&[Voice]; 2], ends: [Option<End>; 2]) {
        let Some(stamp @ (frame, _)) = self.latest else { return };
        let mut differences = voices::differences(sides);
        // A voice that one side lacks differs in whichever of its fields are compared.
        differences.retain(|it| {
            !self
                .filter
                .selection
                .ignores(it.voice().kind, &format!("{}.{}", it.voice().name, it.field))
        });
        differences.sort_by_key(|it| it.rank);
        for kind in Kind::ALL {
            let differences: Vec<_> =
                differences.iter().filter(|it| it.voice().kind == kind).collect();
            if differences.is_empty() {
                continue;
            }
            if let Some(groups) = &mut self.groups {
                for it in &differences {
                    let name = format!("{}.{}", it.voice().name, it.field);
                    let index =
                        groups.find_in_stage(it.stage(), kind, &name, Difference::Value, it.rank);
                    groups.count(index, stamp, Some(it.values[0].abs_diff(it.values[1])));
                }
            }
            let stopped = ends.iter().position(|end| end.is_some_and(|end| end.frame < frame));
            let first = || match stopped {
                Some(side) => {
                    self.explainer.ended_early(ends[side].unwrap_or_default(), side == 1, None)
                }
                None => self.explainer.voices(stamp, &differences, &self.state_table),
            };
            self.kinds[kind as usize].first.get_or_insert_with(first);
            self.count(kind, stamp);
        }
    }

    /// Judges the frames whose `mix` was subtracted, now that the level of the whole run is known.
    pub fn finish_mix(&mut self) -> Option<MixNull> {
        let (null, failed) = self.mix.take()?.finish()?;
        if let Some(&(stamp, depth_db)) = failed.first() {
            let divergence = self.explainer.shallow_null(stamp, depth_db, null.tolerance_db);
            let first = &mut self.kinds[Kind::Mix as usize].first;
            *first = first.take().filter(|it| it.frame < divergence.frame).or(Some(divergence));
        }
        for (stamp, _) in failed {
            self.groups
                .iter_mut()
                .for_each(|it| it.add(Kind::Mix, "mix", Difference::Value, stamp, None));
            let is_last = Some(stamp) > self.kinds[Kind::Mix as usize].last_difference;
            self.count(Kind::Mix, stamp);
            let next = (stamp.0.map(|frame| frame + 1), None);
            self.after_difference[Kind::Mix as usize] =
                Some(next).filter(|_| is_last && self.latest >= Some(next));
        }
        Some(null)
    }

    /// Every distinct difference in `kinds`, if they are listed.
    pub fn take_groups(&mut self, kinds: &[Kind]) -> Option<Vec<DifferenceGroup>> {
        Some(self.groups.take()?.finish(kinds))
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
        self.group(difference, [a.first(), b.first()]);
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

    fn count(&mut self, kind: Kind, stamp: Stamp) {
        let tally = &mut self.kinds[kind as usize];
        tally.differences += 1;
        tally.last_difference = tally.last_difference.max(Some(stamp));
        self.after_difference[kind as usize] = None;
    }

    fn mismatch(
        &mut self,
        kind: Kind,
        difference: Difference,
        events: [Option<&Event>; 2],
        ended: [bool; 2],
    ) {
        self.count(kind, self.latest.unwrap_or_default());
        let tally = &mut self.kinds[kind as usize];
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
            && self.offsets.is_none()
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
