//! What the caller asks of a comparison.

use std::time::Duration;

use crate::trace::{Body, Clock, Criteria, End, Kind};

/// What to compare.
#[derive(Clone, Debug, Default)]
pub struct Rules {
    /// Only these kinds, each of which must be compared. By default, all that the reference has.
    pub kinds: Option<Vec<Kind>>,
    /// What else the user asks.
    pub criteria: Criteria,
    /// Whether the candidate may go on after the reference was cut off, as an engine does that was
    /// started with no length. Otherwise that is a difference, as it always is after a final end.
    pub candidate_may_run_on: bool,
    /// At the level `notes`: a time from which the candidate may stop, and so end the comparison.
    pub candidate_may_end_after: Option<Duration>,
    /// By how much two stamps may differ, where cycles are compared.
    pub tolerance_cycles: u64,
    /// Where the run that the user asked for ends, if the reference is a trace that may hold less.
    /// It must then reach this far, and have every kind of event that the candidate records.
    pub asked_end: Option<End>,
    /// Whether the system's drivers have frames, if the system is known.
    pub has_frames: Option<bool>,
    /// The system's clock and frames, if the system is known.
    pub timebase: Option<Timebase>,
    /// A part of the original that the candidate has no model of, and that is left out.
    pub unmodelled: Option<Unmodelled>,
}

/// How a system's cycles and frames relate to seconds.
#[derive(Clone, Copy, Debug)]
pub struct Timebase {
    /// The clock of a trace whose header gives none.
    pub clock: Clock,
    /// The cycle at which frame 1 begins, and the cycles in each frame from then on, if it has frames.
    pub frames: Option<(u64, f64)>,
}

impl Timebase {
    pub(super) fn frame_seconds(self) -> Option<f64> {
        Some(self.frames?.1 * self.clock.seconds(1))
    }

    /// When a frame begins.
    pub(super) fn seconds_of(self, frame: u32) -> Option<f64> {
        let (first, length) = (self.clock.seconds(self.frames?.0), self.frame_seconds()?);
        Some(frame.checked_sub(1).map_or(0.0, |later| first + f64::from(later) * length))
    }

    /// The frame that holds cycle `t`.
    pub(super) fn frame_at(self, t: u64) -> Option<u32> {
        let (first, length) = self.frames?;
        Some(
            t.checked_sub(first)
                .map_or(0, |later| ((later as f64 / length) as u32).saturating_add(1)),
        )
    }
}

/// A part of an original that a native driver has no model of.
#[derive(Clone, Copy, Debug)]
pub struct Unmodelled {
    /// Its name in a verdict's list of what was left out, such as `mixer`.
    pub name: &'static str,
    /// The kinds of event that do not wholly depend on it.
    pub other_kinds: &'static [Kind],
    /// Removes from an event what depends on it, and returns whether anything remains.
    pub strip: fn(&mut Body) -> bool,
}
