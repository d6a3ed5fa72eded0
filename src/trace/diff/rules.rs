//! What the caller asks of a comparison.

use crate::trace::{Body, End, Kind};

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
    /// A part of the original that the candidate has no model of, and that is left out.
    pub unmodelled: Option<Unmodelled>,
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
