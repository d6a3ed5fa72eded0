//! Walks two traces by the order of their events alone, and measures how far apart they lie in time.

use super::Offsets;
use super::align::{WINDOW, matching};
use super::scope::Scope;
use super::side::TraceCursor;
use super::substitute::{self, MAX_IN_THEIR_PLACE};
use super::tally::Tallies;
use crate::Result;
use crate::trace::{End, EngineKind, Event, Timing};

const LOOKAHEAD: usize = 4 * WINDOW;
/// How far ahead of the reference a candidate is searched for its next event, since it may be endless
/// and have none. A console's start-up logo delays a game by about 4 s.
const MAX_LEAD_SECONDS: u32 = 60;

pub(super) fn walk(
    sides: &mut [TraceCursor; 2],
    scope: &Scope,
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
        let lead_cycles =
            clock.map_or(u64::MAX, |it| it.cycles(std::time::Duration::from_secs(lead.into())));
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
        // Two runs of one length end at different events if one of them is late.
        let past_the_end = match (&next, b.first(), tallies.offsets) {
            (None, None, _) => return Ok(()),
            (Some(next), None, Some(offsets)) => Some(shifted(next, offsets.unit, offsets.most)),
            (None, Some(next), Some(offsets)) => {
                Some(shifted(next, offsets.unit, 1 - offsets.least))
            }
            _ => None,
        };
        if let Some(moment) = past_the_end
            && reference.stops_before(moment)?
        {
            return leave_out_the_rest(reference, tallies);
        }
        let a = reference.upcoming(LOOKAHEAD, None)?;
        let a = &a[..(0..a.len()).find(|&index| is_own(&a[index..])).unwrap_or(a.len())];
        for (a, b) in a.iter().zip(b).take(matching(a, b, tallies.slack)) {
            tallies.offsets = widened(tallies.offsets, a, b);
        }
        let (skip_a, skip_b) = tallies.run(a, b);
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
