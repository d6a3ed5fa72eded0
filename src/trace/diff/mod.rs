//! Compares two traces and finds where they first differ. Every verdict on traces is made here.
//!
//! Each kind of event is compared apart from the others, since only the order within a kind is
//! the driver's doing. Both traces are read to the reference's end, to learn whether they rejoin,
//! and stored ones on to their seals.

mod align;
mod explain;
mod outcome;
mod scope;
mod side;
mod tally;
mod verdict;

pub use outcome::{
    Afterwards, CaptureFit, Comparison, Correction, Difference, Divergence, FieldDifference, Gap,
    Sighting,
};

use self::scope::Scope;
use self::side::{Framing, Side};
use self::tally::Tallies;
use super::{End, Header, Kind, Legend, Source, Timing};
use crate::error::{Result, bail};

/// What to compare.
#[derive(Clone, Debug, Default)]
pub struct Rules {
    /// Only these kinds, each of which must be compared. By default, all that the reference has.
    pub kinds: Option<Vec<Kind>>,
    /// Whether the candidate may go on after the reference was cut off, as an engine does that was
    /// started with no length. Otherwise that is a difference, as it always is after a final end.
    pub candidate_may_run_on: bool,
    /// By how much two stamps may differ, where cycles are compared.
    pub tolerance_cycles: u64,
    /// Where the run that the user asked for ends, if the reference is a trace that may hold less.
    /// It must then reach this far, and have every kind of event that the candidate records.
    pub asked_end: Option<End>,
    /// Whether the system's drivers have frames, if the system is known.
    pub has_frames: Option<bool>,
}

/// Compares `candidate` with `reference`.
///
/// A damaged trace is an error, and so is a comparison of no events: neither is ever "same".
pub fn diff(
    reference: &mut dyn Source,
    candidate: &mut dyn Source,
    rules: &Rules,
    legend: &dyn Legend,
) -> Result<Comparison> {
    let headers = [reference.header().clone(), candidate.header().clone()];
    check_comparable(headers.each_ref())?;
    let by_cycle = headers.iter().all(|header| header.timing == Timing::Cycle);
    if !by_cycle && rules.has_frames == Some(false) {
        bail!(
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
    let mut sides = [
        Side::new(reference, &scope.wanted, framing, rules.asked_end)?,
        Side::new(candidate, &scope.wanted, framing, None)?,
    ];
    let mut tallies = Tallies::new(slack, framing.is_digest, framing.clock, legend);

    if sides.iter().all(Side::has_frames) {
        align::by_frame(&mut sides, &scope, &mut tallies)?;
    } else if by_cycle {
        align::in_sequence(&mut sides, &scope, &mut tallies)?;
    } else {
        bail!("one trace is timed by frame, and the other has no frames");
    }
    sides[1].abandon()?;
    verdict::conclude(tallies, &sides, &scope)
}

/// Refuses traces of different systems or clocks.
pub(crate) fn check_comparable([reference, candidate]: [&Header; 2]) -> Result<()> {
    if !reference.system.eq_ignore_ascii_case(&candidate.system) {
        bail!("the traces are of different systems: {} and {}", reference.system, candidate.system);
    }
    if let (Some(a), Some(b)) = (reference.clock, candidate.clock)
        && u128::from(a.0) * u128::from(b.1) != u128::from(b.0) * u128::from(a.1)
    {
        bail!("the traces have different clocks: {}/{} Hz and {}/{} Hz", a.0, a.1, b.0, b.1);
    }
    Ok(())
}
