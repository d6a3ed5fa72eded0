//! Compares two traces and finds where they first differ. Every verdict on traces is made here.
//!
//! Each kind of event is compared apart from the others, since only the order within a kind is
//! the driver's doing. Both traces are read to the reference's end, to learn whether they rejoin,
//! and stored ones on to their seals.

mod align;
mod explain;
mod groups;
mod mix_null;
mod notes;
mod outcome;
mod rules;
mod scope;
mod selection;
mod side;
mod substitute;
mod suggest;
mod tally;
mod verdict;
mod voices;
mod walk;
mod walk_by_order;

pub use outcome::{
    Afterwards, CaptureFit, Correction, DescribedEvent, Difference, DifferenceGroup, Divergence,
    FieldDifference, Gap, MixNull, NoteFit, Offsets, Outcome,
};

pub use rules::{Rules, Timebase, Unmodelled};
pub(crate) use selection::Selection;

use self::scope::Scope;
use self::side::{Filter, Framing, TraceCursor};
use self::tally::Tallies;
use super::{Align, End, EventNames, Header, Kind, Level, Source, Timing, midi};
use crate::error::{Result, bail};

/// Compares `candidate` with `reference`.
///
/// A damaged trace is an error, and so is a comparison of no events: neither is ever "same".
pub fn diff(
    reference: &mut dyn Source,
    candidate: &mut dyn Source,
    rules: &Rules,
    event_names: &dyn EventNames,
) -> Result<Outcome> {
    let (criteria, selection) = (&rules.criteria, &Selection::new(&rules.criteria, event_names));
    criteria.check()?;
    let names_notes = rules.kinds.as_ref().is_some_and(|kinds| kinds.contains(&Kind::Note));
    if criteria.level == Level::Notes || names_notes {
        reference.add_notes();
    }
    if criteria.level == Level::Notes || reference.header().lists(Kind::Note) != Some(false) {
        candidate.add_notes();
    }
    let headers = [reference.header().clone(), candidate.header().clone()];
    check_comparable(headers.each_ref(), criteria.level)?;
    if criteria.level == Level::Notes {
        return notes::compare(reference, candidate, rules, selection);
    }
    let framing = framing(&headers, rules, selection)?;
    let hearing = || event_names.hearing(&headers[0]).filter(|_| criteria.level == Level::Audible);
    let audible = hearing();
    let by_cycle = headers.iter().all(|header| header.timing == Timing::Cycle);
    // Where in its frame a driver sets a register cannot be told by ear.
    let is_by_frame = audible.is_some() && rules.has_frames != Some(false);
    let has_cycles = by_cycle && criteria.align == Align::Time && !is_by_frame;
    let slack = align::Slack(has_cycles.then_some(rules.tolerance_cycles));
    let scope = Scope::new(&headers, rules, selection, audible.as_ref().map(|it| it.kinds()));

    let from = start(rules, framing)?;
    // By order, the candidate's times are its own, so both sides must be followed from their start.
    let hidden = if criteria.align == Align::Order { End::default() } else { from };
    let filter =
        Filter { kinds: &scope.wanted, selection, unmodelled: rules.unmodelled, from: hidden };
    let with_state = Filter { kinds: &scope.read_of_reference(framing.is_digest), ..filter };
    let mut reference =
        TraceCursor::new(reference, with_state, hearing(), framing, rules.asked_end)?;
    // The candidate runs its first frame as soon as it has a cursor.
    reference.take_inputs(Some(0))?.for_each(|input| candidate.tell(&input));
    let mut sides = [reference, TraceCursor::new(candidate, filter, hearing(), framing, None)?];
    let mut tallies =
        Tallies::new(slack, framing, filter, criteria, audible.is_some(), event_names);

    if criteria.align == Align::Order {
        walk_by_order::walk(&mut sides, &scope, Filter { from, ..filter }, &mut tallies)?;
    } else if sides.iter().all(TraceCursor::has_frames) {
        walk::by_frame(&mut sides, &scope, &mut tallies)?;
    } else if by_cycle {
        walk::in_sequence(&mut sides, &scope, &mut tallies)?;
    } else {
        bail!(NotComparable, "one trace is timed by frame, and the other has no frames");
    }
    sides[1].abandon()?;
    selection.check_patterns(|| {
        let of_voices = audible.map(|it| it.fields()).filter(|it| !it.is_empty());
        of_voices.unwrap_or_else(|| selection.names_within_events())
    })?;
    verdict::conclude(tallies, &sides, &scope, Outcome::between(&headers, rules))
}

/// How events are put into frames. This refuses what cannot be done with such frames, or with digests.
fn framing(headers: &[Header; 2], rules: &Rules, selection: &Selection) -> Result<Framing> {
    let (criteria, by_cycle) =
        (&rules.criteria, headers.iter().all(|it| it.timing == Timing::Cycle));
    if !by_cycle && rules.has_frames == Some(false) && criteria.align == Align::Time {
        bail!(
            NotComparable,
            "a trace says `\"timing\": \"frame\"`, but {} has no frames; give each event its cycle",
            headers[0].system
        );
    }
    let is_digest = headers.iter().any(|header| header.digest);
    if is_digest {
        if let Some(Unmodelled { name, .. }) = rules.unmodelled {
            bail!(NotComparable, "the {name} cannot be left out of digests");
        }
        if (criteria.level, criteria.align, criteria.tolerance_db)
            != (Level::Exact, Align::Time, None)
        {
            bail!(
                NotComparable,
                "digests can only be compared exactly; --level, --align and --tolerance need whole traces"
            );
        }
        selection.check_for_digests()?;
    }
    Ok(Framing {
        clock: headers[0].clock.or(headers[1].clock),
        is_digest,
        has_frames: rules.has_frames,
    })
}

/// The frame and the cycle at which the comparison begins.
fn start(rules: &Rules, framing: Framing) -> Result<End> {
    let Some(from) = rules.criteria.from else { return Ok(End::default()) };
    let Some(clock) = framing.clock.or(rules.timebase.map(|it| it.clock)) else {
        bail!(NotComparable, "--from needs a trace with a `clock`");
    };
    let t = clock.cycles(from);
    let own_frame =
        rules.timebase.and_then(|it| it.frame_at(t)).filter(|_| framing.has_frames != Some(false));
    let frame = framing.frame(own_frame, Some(t))?;
    if frame.is_none() && framing.has_frames != Some(false) {
        bail!(NotComparable, "--from needs a system whose frames are known");
    }
    Ok(End { t: Some(t), frame, ..End::default() })
}

/// Refuses traces that were cut short, or are of different systems or clocks. Notes are compared in
/// seconds, so they may have any clock, and may come from a MIDI file.
fn check_comparable([reference, candidate]: [&Header; 2], level: Level) -> Result<()> {
    for (side, header) in [("reference", reference), ("candidate", candidate)] {
        if let Some(cut) = &header.cut_short {
            bail!(
                NotComparable,
                "the {side} was {cut}; to compare what it played, run it for fewer --cycles"
            );
        }
    }
    let has_midi = [reference, candidate].iter().any(|it| it.system == midi::SYSTEM);
    if has_midi && level != Level::Notes {
        bail!(NotComparable, "a MIDI file can be compared only at the level `notes`");
    }
    if !has_midi && !reference.system.eq_ignore_ascii_case(&candidate.system) {
        bail!(
            NotComparable,
            "the traces are of different systems: {} and {}",
            reference.system,
            candidate.system
        );
    }
    if let (Some(a), Some(b)) = (reference.clock, candidate.clock)
        && level != Level::Notes
        && u128::from(a.0) * u128::from(b.1) != u128::from(b.0) * u128::from(a.1)
    {
        bail!(
            NotComparable,
            "the traces have different clocks: {}/{} Hz and {}/{} Hz",
            a.0,
            a.1,
            b.0,
            b.1
        );
    }
    Ok(())
}
