//! Selects the part of a trace to export.

use std::ops::Range;
use std::time::Duration;

use crate::trace::Kind;

/// The part of a trace to write. An empty list leaves nothing out.
#[derive(Clone, Debug)]
pub struct Filter {
    /// Tracks, by number or by name.
    pub tracks: Vec<String>,
    /// Each is the name of a field, of a unit or register, or of both as `unit.field`.
    pub fields: Vec<String>,
    /// Kinds of event.
    pub kinds: Vec<Kind>,
    /// The range of time, counted from the trace's start.
    pub time: Range<Duration>,
}

impl Default for Filter {
    fn default() -> Self {
        Self {
            tracks: Vec::new(),
            fields: Vec::new(),
            kinds: Vec::new(),
            time: Duration::ZERO..Duration::MAX,
        }
    }
}
