//! What a caller asks of a comparison.

use crate::engine::ModelGap;
use crate::trace::{Criteria, Kind, Level};

/// What to compare, and what to gather beside the verdict.
#[derive(Clone, Copy, Debug)]
pub struct CompareOptions<'a> {
    /// Only these kinds of event are compared. By default, all.
    pub kinds: Option<&'a [Kind]>,
    /// The level, the patterns and the rest. By default, everything is compared exactly.
    pub criteria: &'a Criteria,
    /// Whether to gather what a report shows, which runs both sides again.
    pub with_report_data: bool,
}

impl Default for CompareOptions<'_> {
    fn default() -> Self {
        Self { kinds: None, criteria: Criteria::EXACT, with_report_data: false }
    }
}

impl CompareOptions<'_> {
    /// Whether the user has asked for nothing that needs what a native driver lacks.
    pub(super) fn accepts(&self, gap: &ModelGap) -> bool {
        gap.is_accepted_by(self.kinds) || self.criteria.level == Level::Notes
    }
}
