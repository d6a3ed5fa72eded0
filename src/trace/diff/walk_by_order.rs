//! Walks two traces by the order of their events alone, and measures how far apart they lie in time.

use std::time::Duration;

use super::Offsets;
use super::align::{WINDOW, classify, matching};
use super::scope::Scope;
use super::side::{Filter, TraceCursor};
use super::substitute::{self, MAX_IN_THEIR_PLACE};
use super::tally::Tallies;
use crate::Result;
use crate::trace::{End, EngineKind, Event, Kind, Timing};

const LOOKAHEAD: usize = 4 * WINDOW;
/// How far ahead of the reference a candidate is searched for its next event, since it may be endless
/// and have none. A console's start-up logo delays a game by about 4 s.
const MAX_LEAD_SECONDS: u32 = 60;

/// Two runs of one length end at different events if one of them is late. Within this much of the end,
/// either side may have events that the other lacks. A candidate that is later still must run longer.
const MAX_OVERHANG: Duration = Duration::from_millis(500);
const MAX_OVERHANG_FRAMES: i64 = 30;

/// `filter` says from when differences count.
pub(super) fn walk(
    sides: &mut [TraceCursor; 2],
    scope: &Scope,
    filter: Filter,
    tallies: &mut Tallies,
) -> Result<()> {
    let [reference, candidate] = sides;
    let skips_substitute = substitute::applies(reference.header(), candidate.header());
    let event_names = tallies.explainer.event_names;
    loop {
        reference.upcoming(LOOKAHEAD, None)?;
        let reached = reference.end.filter(|_| reference.is_spent()).unwrap_or(reference.latest());
        reference.take_inputs(reached.frame)?.for_each(|input| candidate.tell(&input));
        // Our native driver keeps the original's frames, and must not run ahead of its inputs.
        let lead =
            if candidate.header().engine == EngineKind::Native { 0 } else { MAX_LEAD_SECONDS };
        let clock = tallies.explainer.clock.or(scope.rules.timebase.map(|it| it.clock));
        let lead_cycles = clock.map_or(u64::MAX, |it| it.cycles(Duration::from_secs(lead.into())));
        let limit = Some(End {
            t: reached.t.map(|t| t.saturating_add(lead_cycles)),
            frame: reached.frame.map(|frame| frame.saturating_add(60 * lead)),
            ..reached
        });

        let is_own =
            |events: &[Event]| skips_substitute && substitute::run_length(events, event_names) > 0;
        if is_own(reference.upcoming(1, None)?) {
            let a = reference.upcoming(MAX_IN_THEIR_PLACE + LOOKAHEAD, None)?;
            let (length, kind) = (substitute::run_length(a, event_names), a[0].kind());
            let b = candidate.upcoming(MAX_IN_THEIR_PLACE + LOOKAHEAD, limit)?;
            let count = substitute::in_their_place(a, length, b, tallies.slack);
            candidate.skip(count);
            reference.skip(length);
            reference.uncount(kind, length);
            tallies.leave_out(substitute::LEFT_OUT);
            continue;
        }
        let next = reference.upcoming(1, None)?.first().cloned();
        let b = candidate.upcoming(LOOKAHEAD, limit)?;
        let overhang = |unit| match unit {
            Timing::Frame => MAX_OVERHANG_FRAMES,
            Timing::Cycle => clock.map_or(0, |it| it.cycles(MAX_OVERHANG) as i64),
        };
        match (&next, b.first(), tallies.offsets) {
            (None, None, _) => return Ok(()),
            (Some(next), None, Some(Offsets { unit, most, .. }))
                if reference.stops_before(shifted(next, unit, most.min(overhang(unit))))? =>
            {
                return leave_out_the_rest(reference, tallies);
            }
            (None, Some(extra), Some(Offsets { unit, least, .. }))
                if reference.stops_before(shifted(extra, unit, 1 - least))? =>
            {
                if scope.rules.candidate_may_run_on {
                    return Ok(());
                } else if !reference.stops_before(shifted(
                    extra,
                    unit,
                    -least.max(0) - overhang(unit),
                ))? {
                    candidate.skip(1);
                    continue;
                }
            }
            _ => {}
        }
        // A step ends ahead of the substitute's writes, and where differences begin to count.
        let has_begun = |event: &Event| filter.has_begun(event.frame, event.t);
        let counts = next.as_ref().is_none_or(has_begun);
        let a = reference.upcoming(LOOKAHEAD, None)?;
        let is_boundary = |&index: &usize| is_own(&a[index..]) || has_begun(&a[index]) != counts;
        let a = &a[..(0..a.len()).find(is_boundary).unwrap_or(a.len())];
        let matched = matching(a, b, tallies.slack);
        for (a, b) in a.iter().zip(b).take(matched) {
            tallies.offsets = widened(tallies.offsets, a, b);
        }
        let (skip_a, skip_b) = match (counts, matched) {
            (true, _) => tallies.run(a, b),
            (false, 0) => {
                let (_, skip_a, skip_b) = classify(a, b, tallies.slack);
                (skip_a, skip_b)
            }
            (false, _) => (matched, matched),
        };
        let uncounted: Vec<Kind> =
            a[..skip_a].iter().filter(|_| !counts).map(Event::kind).collect();
        uncounted.into_iter().for_each(|kind| reference.uncount(kind, 1));
        reference.skip(skip_a);
        candidate.skip(skip_b);
        if next.is_none() {
            return Ok(());
        }
    }
}

/// Passes over the reference's last events, which the candidate would have only after the run's end.
fn leave_out_the_rest(reference: &mut TraceCursor, tallies: &mut Tallies) -> Result<()> {
    while let Some(kind) = reference.upcoming(1, None)?.first().map(Event::kind) {
        reference.skip(1);
        reference.uncount(kind, 1);
        tallies.leave_out("what the offset moves past the end");
    }
    Ok(())
}

/// The moment that lies `offset` frames or cycles after an event.
fn shifted(event: &Event, unit: Timing, offset: i64) -> End {
    match unit {
        Timing::Frame => {
            let frame = event
                .frame
                .map(|it| u32::try_from((i64::from(it) + offset).max(0)).unwrap_or(u32::MAX));
            End { frame, ..End::default() }
        }
        Timing::Cycle => {
            End { t: event.t.map(|t| t.saturating_add_signed(offset)), ..End::default() }
        }
    }
}

/// `offsets` with that between two more events that match.
fn widened(offsets: Option<Offsets>, a: &Event, b: &Event) -> Option<Offsets> {
    let (unit, offset) = match (a.frame.zip(b.frame), a.t.zip(b.t)) {
        (Some((a, b)), _) => (Timing::Frame, i64::from(b) - i64::from(a)),
        (None, stamps) => (Timing::Cycle, stamps.map(|(a, b)| b.wrapping_sub(a) as i64)?),
    };
    let (least, most) =
        offsets.map_or((offset, offset), |it| (it.least.min(offset), it.most.max(offset)));
    Some(Offsets { unit, least, most })
}
