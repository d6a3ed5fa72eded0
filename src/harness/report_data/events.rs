//! The events around a divergence, side by side.

use std::collections::VecDeque;

use super::replay::{Rerunner, SIDES};
use crate::Result;
use crate::harness::Side;
use crate::trace::{
    Body, DescribedEvent, Divergence, Event, Kind, Level, Selection, Source, State, Write, describe,
};

const ROWS_BEFORE: usize = 4;
const ROWS: usize = 11;
/// More events are read than are shown, so that the last rows can be paired.
const EVENTS_AFTER: usize = 40;
/// How many events after the divergence are searched for ones of its kind. A side may be endless.
const SEARCH_LIMIT: usize = 50_000;

/// An event as people read it.
#[derive(Debug)]
pub struct EventText {
    /// Its frame.
    pub frame: Option<u32>,
    /// Its cycle.
    pub t: Option<u64>,
    /// What it says.
    pub text: String,
}

/// Events that correspond; one side may lack its own.
#[derive(Debug)]
pub struct Row {
    /// The reference's and the candidate's.
    pub sides: [Option<EventText>; 2],
    /// Whether they differ. It is false if one side has digests and the other does not.
    pub differs: bool,
    /// Whether this is the first divergence.
    pub is_first: bool,
}

/// An event, and whether the divergence is about it.
type Seen = (Event, bool);

/// The events of the kind that differs. For `state`, these are only the differing unit's.
pub fn around(rerun: &Rerunner, divergence: &Divergence) -> Result<Vec<Row>> {
    let sightings = [divergence.reference.as_ref(), divergence.candidate.as_ref()];
    let [a, b] = SIDES.map(|side| gather(rerun, side, divergence, sightings[side as usize]));
    let (sides, event_names) = ([a?, b?], rerun.event_names());
    let is_comparable = rerun.headers[0].digest == rerun.headers[1].digest;
    let agree = |a: &Event, b: &Event| is_comparable && agree(rerun, a, b);
    let line = |(event, _): &Seen, described: Option<&DescribedEvent>| {
        let text = match (&event.body, described) {
            // The address of the writing instruction is never compared, so it is not shown.
            (&Body::Write(write), _) => {
                describe(&Event::at(0, Body::Write(Write { pc: None, ..write })), &*event_names)
            }
            // The divergence's own text also lists the samples that differ.
            (_, Some(it)) if it.event == *event => it.text.clone(),
            _ => describe(event, &*event_names),
        };
        EventText { frame: event.frame, t: event.t, text }
    };
    let mut is_marked = false;
    let row = |pair: [Option<&Seen>; 2]| {
        let is_first = !is_marked && pair.iter().flatten().any(|(_, is_divergence)| *is_divergence);
        is_marked |= is_first;
        Row {
            sides: [0, 1].map(|side| pair[side].map(|it| line(it, sightings[side]))),
            differs: is_comparable && !matches!(pair, [Some(a), Some(b)] if agree(&a.0, &b.0)),
            is_first,
        }
    };
    Ok(pair_up(&sides, agree).into_iter().take(ROWS).map(row).collect())
}

fn gather(
    rerun: &Rerunner,
    side: Side,
    divergence: &Divergence,
    described: Option<&DescribedEvent>,
) -> Result<Vec<Seen>> {
    let unit = divergence.fields.first().map(|it| it.unit.as_str());
    let is_listed = |event: &Event| match (&event.body, unit) {
        (Body::State(state), Some(unit)) => *state.unit == *unit,
        _ => divergence.kind.map_or_else(
            || rerun.outcome.kinds.contains(&event.kind()),
            |kind| kind == event.kind(),
        ),
    };
    // State and hashes are compared a frame at a time, so no one event is to blame.
    let is_whole_frame = unit.is_some() || rerun.outcome.digest;
    let before = if rerun.headers[0].digest == rerun.headers[1].digest { ROWS_BEFORE } else { 0 };
    let sighted = described.map(|it| &it.event);
    let (mut source, event_names) = (rerun.start(side)?, rerun.event_names());
    let selection = Selection::new(&rerun.outcome.criteria, &*event_names);
    let mut hearing =
        event_names.hearing(&rerun.headers[0]).filter(|_| rerun.outcome.level == Level::Audible);
    let (mut earlier, mut later) = (VecDeque::new(), Vec::new());
    let (mut batch, mut searched, mut is_over) = (Vec::new(), 0, false);
    while !is_over && later.len() < EVENTS_AFTER && searched < SEARCH_LIMIT {
        is_over = source.advance(&mut batch)?.is_some();
        for mut event in batch.drain(..) {
            let is_compared = hearing.as_mut().is_none_or(|it| it.hear(&mut event))
                && selection.narrow(&mut event);
            if let Body::State(State { unit, set }) = &mut event.body {
                set.retain(|(field, _)| selection.selects_field(Kind::State, unit, field));
            }
            let order = match event.frame.zip(divergence.frame) {
                Some((frame, moment)) => frame.cmp(&moment),
                None => event.t.cmp(&sighted.map_or(divergence.t, |it| it.t)),
            };
            let is_blamed = if is_whole_frame { order.is_eq() } else { Some(&event) == sighted };
            searched += usize::from(order.is_gt());
            if !is_compared || !is_listed(&event) {
                continue;
            }
            if later.is_empty() && !is_blamed && order.is_le() {
                earlier.push_back((event, false));
                earlier.drain(..earlier.len().saturating_sub(before));
            } else if later.len() < EVENTS_AFTER {
                later.push((event, is_blamed));
            }
        }
    }
    Ok(earlier.into_iter().chain(later).collect())
}

/// Whether two events say the same at the same time, as far as time was compared.
fn agree(rerun: &Rerunner, a: &Event, b: &Event) -> bool {
    let tolerance = rerun.outcome.tolerance_seconds.zip(rerun.clock().ok());
    let is_timely = |(a, b): (u64, u64)| {
        tolerance.map_or(a == b, |(seconds, clock)| clock.seconds(a.abs_diff(b)) <= seconds)
    };
    a.body.matches(&b.body)
        && a.frame.zip(b.frame).is_none_or(|(a, b)| a == b)
        && (rerun.is_by_frame()
            || (a.t.zip(b.t).is_none_or(is_timely) && a.body.stamps() == b.body.stamps()))
}

/// Lines up the longest common subsequence, and sets what lies between its events side by side.
fn pair_up(
    [a, b]: &[Vec<Seen>; 2],
    agree: impl Fn(&Event, &Event) -> bool,
) -> Vec<[Option<&Seen>; 2]> {
    let mut common = vec![vec![0; b.len() + 1]; a.len() + 1];
    for i in (0..a.len()).rev() {
        for j in (0..b.len()).rev() {
            let paired = common[i + 1][j + 1] + usize::from(agree(&a[i].0, &b[j].0));
            common[i][j] = paired.max(common[i + 1][j]).max(common[i][j + 1]);
        }
    }
    let (mut i, mut j, mut pairs) = (0, 0, Vec::new());
    while i < a.len() || j < b.len() {
        let pair = match (a.get(i), b.get(j)) {
            (Some(left), Some(right))
                if agree(&left.0, &right.0) || common[i + 1][j + 1] == common[i][j] =>
            {
                [Some(left), Some(right)]
            }
            (Some(left), _) if common[i + 1][j] == common[i][j] => [Some(left), None],
            (_, right) => [None, right],
        };
        i += usize::from(pair[0].is_some());
        j += usize::from(pair[1].is_some());
        pairs.push(pair);
    }
    pairs
}
