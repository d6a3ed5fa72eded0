//! What a report shows of a comparison, beyond its verdict.

use super::Trial;
use crate::Result;
use crate::trace::Comparison;

/// Events and sound around a divergence.
#[derive(Debug)]
pub struct Exhibit;

impl Exhibit {
    /// Runs the sides of `trial` again.
    pub fn of(_trial: &Trial, _comparison: &Comparison) -> Result<Self> {
        Ok(Self)
    }
}
