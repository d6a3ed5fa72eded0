//! Compares two traces and finds where they first differ. Every verdict on traces is made here.
//!
//! Each kind of event is compared apart from the others, since only the order within a kind is
//! the driver's doing. Both traces are read to the reference's end, to learn whether they rejoin,
//! and stored ones on to their seals.

mod align;
mod explain;
mod outcome;
mod rules;
mod scope;
mod side;
mod tally;
mod verdict;
mod walk;

pub use outcome::{
    Afterwards, CaptureFit, Correction, DescribedEvent, Difference, Divergence, FieldDifference,
    Gap, Outcome,
};

pub use rules::{Rules, Unmodelled};

use self::scope::Scope;
use self::side::{Framing, TraceCursor};
use self::tally::Tallies;
use super::{EventNames, Header, Source, Timing};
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
    let headers = [reference.header().clone(), candidate.header().clone()];
    check_comparable(headers.each_ref())?;
    let by_cycle = headers.iter().all(|header| header.timing == Timing::Cycle);
    if !by_cycle && rules.has_frames == Some(false) {
        bail!(
            NotComparable,
            "a trace says `\"timing\": \"frame\"`, but {} has no frames; give each event its cycle",
            headers[0].system
        );
    }
    let slack = align::Slack(by_cycle.then_some(rules.tolerance_cycles));
    let scope = Scope::new(&headers, rules);
    let framing = Framing {
        clock: headers[0].clock.or(headers[1].clock),
        is_digest: headers.iter().any(|header| header.digest),
        has_frames: rules.has_frames,
    };
    if let Some(Unmodelled { name, .. }) = rules.unmodelled.filter(|_| framing.is_digest) {
        bail!(NotComparable, "the {name} cannot be left out of digests");
    }
    let mut reference =
        TraceCursor::new(reference, &scope.wanted, rules.unmodelled, framing, rules.asked_end)?;
    // The candidate runs its first frame as soon as it has a cursor.
    reference.take_inputs(Some(0))?.for_each(|input| candidate.tell(&input));
    let mut sides =
        [reference, TraceCursor::new(candidate, &scope.wanted, rules.unmodelled, framing, None)?];
    let mut tallies = Tallies::new(slack, framing.is_digest, framing.clock, event_names);

    if sides.iter().all(TraceCursor::has_frames) {
        walk::by_frame(&mut sides, &scope, &mut tallies)?;
    } else if by_cycle {
        walk::in_sequence(&mut sides, &scope, &mut tallies)?;
    } else {
        bail!(NotComparable, "one trace is timed by frame, and the other has no frames");
    }
    sides[1].abandon()?;
    verdict::conclude(tallies, &sides, &scope)
}

/// Refuses traces of different systems or clocks.
fn check_comparable([reference, candidate]: [&Header; 2]) -> Result<()> {
    if !reference.system.eq_ignore_ascii_case(&candidate.system) {
        bail!(
            NotComparable,
            "the traces are of different systems: {} and {}",
            reference.system,
            candidate.system
        );
    }
    if let (Some(a), Some(b)) = (reference.clock, candidate.clock)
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
