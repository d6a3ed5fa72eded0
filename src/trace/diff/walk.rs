//! Walks two traces side by side, and decides where the comparison stops.

use super::align::WINDOW;
use super::scope::Scope;
use super::side::{FrameEvents, TraceCursor};
use super::substitute;
use super::tally::Tallies;
use crate::error::{Result, bail};
use crate::trace::{End, EngineKind, Kind, Timing};

/// Stops a comparison at the first difference past the reference's last event, since a candidate
/// that goes on there may be endless.
#[derive(Default)]
struct Overrun {
    differences_before: Option<u64>,
}

impl Overrun {
    fn is_found(&mut self, reference: &TraceCursor, scope: &Scope, tallies: &Tallies) -> bool {
        if !reference.is_spent() {
            return false;
        }
        let differences = tallies.differences(&scope.compared(reference));
        differences > *self.differences_before.get_or_insert(differences)
    }
}

/// Walks both traces a frame at a time.
pub(super) fn by_frame(
    sides: &mut [TraceCursor; 2],
    scope: &Scope,
    tallies: &mut Tallies,
) -> Result<()> {
    let ([reference, candidate], may_run_on) = (sides, scope.rules.candidate_may_run_on);
    // An emulated driver always finishes its frame, and may stamp events at its very end.
    let has_whole_frames =
        reference.header().engine == EngineKind::Emulated && scope.rules.has_frames != Some(false);
    let (mut events, mut overrun) = (<[FrameEvents; 2]>::default(), Overrun::default());
    while !overrun.is_found(reference, scope, tallies) {
        let next = reference.next_frame(None)?;
        reference.take_inputs(next)?.for_each(|input| candidate.tell(&input));
        let cut = reference.horizon().filter(|end| may_run_on && !end.is_final);
        let limit = next.or(cut.map(|end| end.frame.unwrap_or(0)));
        let Some(frame) = candidate.next_frame(limit)?.or(next) else { break };
        reference.take_frame(frame, &mut events[0])?;
        candidate.take_frame(frame, &mut events[1])?;
        let may_be_cut =
            may_run_on && !has_whole_frames && candidate.header().timing == Timing::Cycle;
        if may_be_cut {
            drop_past_the_end(reference, &mut events);
        }
        if substitute::applies(reference.header(), candidate.header()) {
            let [a, b] = events.each_mut().map(|events| &mut events[Kind::Write as usize]);
            let removed = substitute::remove(a, b, tallies.slack, tallies.explainer.event_names);
            reference.uncount(Kind::Write, removed);
            if removed > 0 {
                tallies.leave_out(substitute::LEFT_OUT);
            }
        }
        reference.hash(frame, &mut events[0])?;
        candidate.hash(frame, &mut events[1])?;
        let ends = [&reference, &candidate].map(|side| side.end.filter(|_| side.is_spent()));
        let is_in_doubt = may_be_cut
            && spans_the_end(candidate, reference, frame)
            && tallies.differences(&scope.wanted) == 0;
        tallies.frame(frame, &mut events, ends)?;
        let voices = [reference.take_voices(frame), candidate.take_voices(frame)];
        if voices.iter().any(|voices| !voices.is_empty()) {
            tallies.voices(voices.each_ref().map(Vec::as_slice), ends);
        }
        if is_in_doubt && tallies.differences(&scope.compared(reference)) > 0 {
            bail!(
                NotComparable,
                "the run ends within frame {frame}, and the candidate's digest of that frame may hold \
                 later events too; make the digests of a run of the same length"
            );
        }
    }
    Ok(())
}

/// Whether `candidate` has only digests, and goes on past the reference's end within `frame`.
fn spans_the_end(candidate: &TraceCursor, reference: &TraceCursor, frame: u32) -> bool {
    let Some(end) = reference.horizon().filter(|end| !end.is_final) else { return false };
    candidate.header().digest
        && end.frame == Some(frame)
        && candidate.end.is_none_or(|own| own.t > end.t || !candidate.header().sealed)
}

/// A run may be cut within a frame. This drops the candidate's events that come after that.
fn drop_past_the_end(reference: &TraceCursor, [ours, theirs]: &mut [FrameEvents; 2]) {
    let Some(last) = reference.last_cycle() else { return };
    // A reference that is timed by frame cannot itself be cut there, and may have some of them.
    let is_uncut = reference.header().timing == Timing::Frame;
    for (ours, theirs) in ours.iter().zip(theirs) {
        let within = theirs.partition_point(|event| event.t <= Some(last));
        theirs.truncate(if is_uncut { within.max(ours.len()) } else { within });
    }
}

/// Walks two traces that have no frames, an event at a time.
pub(super) fn in_sequence(
    sides: &mut [TraceCursor; 2],
    scope: &Scope,
    tallies: &mut Tallies,
) -> Result<()> {
    let ([reference, candidate], rules) = (sides, scope.rules);
    let mut overrun = Overrun::default();
    while !overrun.is_found(reference, scope, tallies) {
        let none_left = reference.upcoming(1, None)?.is_empty();
        let limit = reference.last_cycle().map(|t| t.saturating_sub(rules.tolerance_cycles));
        let limit = limit.filter(|_| rules.candidate_may_run_on && none_left);
        let limit = limit.map(|t| End { t: Some(t), ..End::default() });
        let a = reference.upcoming(4 * WINDOW, None)?;
        let b = candidate.upcoming(4 * WINDOW, limit)?;
        if a.is_empty() && b.is_empty() {
            break;
        }
        let (skip_a, skip_b) = tallies.run(a, b);
        reference.skip(skip_a);
        candidate.skip(skip_b);
    }
    Ok(())
}
