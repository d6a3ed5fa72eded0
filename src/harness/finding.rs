//! The verdict on one item.

use std::fmt;
use std::path::PathBuf;

use serde::Serialize;

use super::Entry;
use crate::Result;
use crate::trace::{Comparison, EngineKind};

/// From best to worst.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Verdict {
    /// Every event compared matches, and there was at least one.
    Same,
    /// No engine could run the golden.
    Skipped,
    /// The traces part.
    Different,
    /// The comparison could not be made.
    Error,
}

impl fmt::Display for Verdict {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
}

/// All that was learned about one item or golden.
#[derive(Debug, Default)]
pub struct Finding {
    /// The item's id.
    pub id: String,
    /// Its name, where it has one.
    pub name: Option<String>,
    /// The golden that was verified.
    pub golden: Option<PathBuf>,
    /// One for each engine or trace that was held to the reference.
    pub comparisons: Vec<Comparison>,
    /// Why a comparison could not be made.
    pub error: Option<crate::Error>,
    /// What was not run and why, and what else a reader must know.
    pub remarks: Vec<String>,
    /// Whether the golden was recorded again.
    pub updated: bool,
}

impl Finding {
    /// The finding from a single comparison.
    pub fn new(id: String, name: Option<String>, comparison: Result<Comparison>) -> Self {
        let mut finding = Self { id, name, ..Self::default() };
        match comparison {
            Ok(comparison) => finding.comparisons.push(comparison),
            Err(error) => finding.error = Some(error),
        }
        finding
    }

    /// The finding from a single comparison of an item, with what the reader must know of it.
    pub fn of(entry: &Entry, comparison: Result<Comparison>) -> Self {
        let mut finding = Self::new(entry.id.clone(), entry.name(), comparison);
        if finding.comparisons.iter().any(|it| it.candidate == EngineKind::Native) {
            finding.remarks = entry.game.remarks(&entry.id);
        }
        finding
    }

    /// The first comparison that differs, or else the first.
    pub fn decisive(&self) -> Option<&Comparison> {
        self.comparisons.iter().min_by_key(|comparison| comparison.divergence.is_none())
    }

    /// The worst of what was found.
    pub fn verdict(&self) -> Verdict {
        match self.decisive() {
            _ if self.error.is_some() => Verdict::Error,
            None => Verdict::Skipped,
            Some(comparison) => Verdict::of(comparison),
        }
    }
}

impl Verdict {
    /// Same or different.
    pub fn of(comparison: &Comparison) -> Self {
        if comparison.divergence.is_some() { Self::Different } else { Self::Same }
    }
}
