//! Draws the conclusion, once all events have been compared.

use std::cmp::Ordering;

use super::explain::Explainer;
use super::scope::Scope;
use super::side::{TraceCursor, order};
use super::suggest::suggestion;
use super::tally::Tallies;
use super::{Difference, Divergence, Outcome};
use crate::error::{Result, bail};
use crate::trace::{Align, EngineKind, Kind, Level, Timing};

pub(super) fn conclude(
    mut tallies: Tallies,
    sides: &[TraceCursor; 2],
    scope: &Scope,
    blank: Outcome,
) -> Result<Outcome> {
    scope.check(sides)?;
    let [reference, candidate] = sides;
    let (criteria, mut kinds) = (&scope.rules.criteria, scope.compared(reference));
    let is_narrowed = criteria.has_patterns() || criteria.from.is_some();
    // A song in which nothing sounds is matched by silence, though there are no voices to count.
    let may_be_silent = criteria.level == Level::Audible && !is_narrowed;
    let count = |side: &TraceCursor, kind| {
        if may_be_silent { side.count(kind) } else { side.compared_count(kind) }
    };
    kinds.retain(|&kind| sides.iter().any(|side| count(side, kind) > 0));
    let events = kinds.iter().map(|&kind| reference.compared_count(kind)).sum();
    let is_empty = kinds.iter().all(|&kind| count(reference, kind) == 0);
    if is_empty && is_narrowed {
        bail!(
            NotComparable,
            "no events to compare: the options leave out all that the reference has"
        );
    } else if is_empty {
        bail!(
            NotComparable,
            "no events to compare: the reference has none of the kinds that can be compared"
        );
    }
    let mix_null = tallies.finish_mix();
    let mut divergence = first_divergence(&mut tallies, sides, &kinds)
        .or_else(|| divergence_in_length(&tallies, sides, &kinds, scope));
    if let Some(it) = &mut divergence {
        it.suggestion =
            suggestion(it, sides, criteria, &tallies.state_table, tallies.explainer.event_names);
    }
    let differences = tallies.take_groups(&kinds);
    let has_guessed =
        candidate.header().engine == EngineKind::Native && candidate.count(Kind::Read) > 0;
    if divergence.is_some() && has_guessed && !reference.records(Kind::Read) {
        bail!(
            NotComparable,
            "the original reads addresses that have no memory, and the reference has no `read` \
             events to say what it found there; record it again"
        );
    }
    let (end, explainer) = (reference.horizon().unwrap_or_default(), &tallies.explainer);
    Ok(Outcome {
        timing: if tallies.slack.0.is_some() { Timing::Cycle } else { Timing::Frame },
        tolerance_seconds: explainer.seconds(tallies.slack.0.filter(|&cycles| cycles > 0)),
        digest: tallies.is_digest,
        kinds,
        left_out: scope.left_out(sides, &tallies.left_out),
        events,
        notes: sides.iter().find_map(|side| side.end?.notes).or(end.notes),
        calls: reference.count(Kind::Call),
        reads: reference.count(Kind::Read),
        cutoffs: reference.count(Kind::Cutoff),
        frames: end.frame,
        seconds: explainer.seconds(end.t.or(scope.rules.asked_end.and_then(|end| end.t))),
        offsets: tallies.offsets,
        mix_null,
        divergence,
        differences,
        ..blank
    })
}

fn first_divergence(
    tallies: &mut Tallies,
    [reference, candidate]: &[TraceCursor; 2],
    kinds: &[Kind],
) -> Option<Divergence> {
    let mut divergence = tallies.take_first(kinds)?;
    // A candidate's first event of some kind may well be one too many, so the reference is said to
    // lack a kind only where it does not record it at all.
    let candidate_lacks = |&kind: &Kind| candidate.count(kind) == 0;
    let reference_lacks = |&kind: &Kind| !reference.records(kind);
    let absent = |lacks: &dyn Fn(&Kind) -> bool| {
        let absent: Vec<Kind> = kinds.iter().copied().filter(lacks).collect();
        absent.contains(&divergence.kind?).then_some(absent)
    };
    if let Some(absent) = absent(&candidate_lacks) {
        Explainer::absent_kinds(&mut divergence, "candidate", &absent, kinds);
        (divergence.difference, divergence.candidate) = (Difference::Missing, None);
    } else if let Some(absent) = absent(&reference_lacks) {
        Explainer::absent_kinds(&mut divergence, "reference", &absent, kinds);
        (divergence.difference, divergence.reference) = (Difference::Extra, None);
    }
    Some(divergence)
}

/// Runs whose events agree may still differ in how long they lasted. A trace with no seal does not
/// say that, only where its last event is.
fn divergence_in_length(
    tallies: &Tallies,
    [reference, candidate]: &[TraceCursor; 2],
    kinds: &[Kind],
    scope: &Scope,
) -> Option<Divergence> {
    let end = reference.end.filter(|_| reference.header().sealed)?;
    if reference.falls_short() {
        return Some(tallies.ended_early(end, false, kinds));
    }
    let is_timed = scope.rules.criteria.align == Align::Time;
    let other = candidate.end.filter(|_| is_timed && candidate.header().sealed)?;
    match order(other, end, tallies.slack.0.is_some()) {
        Ordering::Less => Some(tallies.ended_early(other, true, kinds)),
        Ordering::Greater if end.is_final || !scope.rules.candidate_may_run_on => {
            Some(tallies.ended_early(end, false, kinds))
        }
        _ => None,
    }
}
