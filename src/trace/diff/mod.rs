//! Compares two traces and finds where they first part.
//!
//! Each kind of event is compared apart from the others, since only the order within a kind is
//! the driver's doing. Both traces are read to the end, to learn whether they rejoin and whether
//! their seals hold.

mod align;
mod explain;
mod outcome;
mod side;
mod tally;

pub use outcome::{
    Afterwards, Comparison, Correction, Difference, Divergence, FieldDifference, Gap, Sighting,
};

use self::side::Side;
use self::tally::Tallies;
use super::{Digested, EngineKind, Header, Kind, Legend, Source, Timing};
use crate::error::{Result, bail};

/// What to compare.
#[derive(Clone, Debug, Default)]
pub struct Rules {
    /// Only these kinds. By default, all that the reference has.
    pub kinds: Option<Vec<Kind>>,
    /// Whether the candidate may go on after the reference has ended, as an engine does that was
    /// started with no length. Otherwise that is a difference.
    pub candidate_may_run_on: bool,
    /// By how much two stamps may differ, where cycles are compared.
    pub tolerance_cycles: u64,
}

/// Holds `candidate` to `reference`.
///
/// A damaged trace is an error, and so is a comparison of no events: neither is ever "same".
pub fn diff(
    reference: &mut dyn Source,
    candidate: &mut dyn Source,
    rules: &Rules,
    legend: &dyn Legend,
) -> Result<Comparison> {
    let headers = [reference.header().clone(), candidate.header().clone()];
    check_comparable(&headers)?;
    let by_cycle = headers.iter().all(|header| header.timing == Timing::Cycle);
    let slack = align::Slack(by_cycle.then_some(rules.tolerance_cycles));
    let wanted = wanted_kinds(&headers, rules);
    let clock = headers[0].clock.or(headers[1].clock);
    // If one side has only hashes, the other is hashed too.
    let is_digest = headers.iter().any(|header| header.digest);
    let mut hashed = None;
    let (reference, candidate): (&mut dyn Source, &mut dyn Source) =
        match [headers[0].digest, headers[1].digest] {
            [true, false] => (reference, hashed.insert(Digested::new(candidate, clock))),
            [false, true] => (hashed.insert(Digested::new(reference, clock)), candidate),
            _ => (reference, candidate),
        };
    let mut sides = [Side::new(reference, &wanted, clock)?, Side::new(candidate, &wanted, clock)?];
    let mut tallies = Tallies::new(slack, is_digest, clock, legend);

    if sides.iter().all(Side::has_frames) {
        align::by_frame(&mut sides, rules, &mut tallies)?;
    } else if by_cycle {
        align::in_sequence(&mut sides, rules, &mut tallies)?;
    } else {
        bail!("one trace is timed by frame, and the other has no frames");
    }
    sides[1].abandon()?;
    tallies.conclude(&sides, &wanted, rules)
}

fn check_comparable([reference, candidate]: &[Header; 2]) -> Result<()> {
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

/// The kinds that may be compared, as far as the headers tell.
fn wanted_kinds(headers: &[Header; 2], rules: &Rules) -> Vec<Kind> {
    // Only an emulator has FIFOs to watch.
    let both_emulated = headers.iter().all(|header| header.engine == EngineKind::Emulated);
    let allows = |list: &Option<Vec<Kind>>, kind| list.as_ref().is_none_or(|l| l.contains(&kind));
    let wanted = |&kind: &Kind| {
        allows(&rules.kinds, kind)
            && allows(&headers[0].kinds, kind)
            && (kind != Kind::Dac || both_emulated)
    };
    Kind::ALL.into_iter().filter(wanted).collect()
}
