//! The verdict on one item.

use std::fmt;
use std::path::{Path, PathBuf};

use serde::Serialize;

use super::{Entry, Exhibit, Stored, Trial};
use crate::Result;
use crate::audio::null::Null;
use crate::engine::Registry;
use crate::trace::{Comparison, Divergence, EngineKind, Input, Kind, Reference};

/// The result of a comparison in one word. The variants are ordered from best to worst.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Verdict {
    /// Every event compared matches, and there was at least one.
    Same,
    /// No engine could run the golden.
    Skipped,
    /// The traces differ.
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
    /// One for each engine or trace that was compared with the reference.
    pub comparisons: Vec<Comparison>,
    /// For recordings, the results of the null test, which subtracts one from the other.
    pub null: Option<Null>,
    /// For recordings, what the verdict rests on, and the files behind both sides.
    pub basis: Option<(Reference, Vec<Input>)>,
    /// What a report shows of it, if that was asked for.
    pub exhibit: Option<Exhibit>,
    /// Why a comparison could not be made.
    pub error: Option<crate::Error>,
    /// What was not run and why, and what else a reader must know.
    pub remarks: Vec<String>,
    /// Whether the golden was recorded again.
    pub updated: bool,
}

/// What to compare, and what to gather beside the verdict.
#[derive(Clone, Copy, Debug, Default)]
pub struct Inquiry<'a> {
    /// Only these kinds of event are compared. By default, all.
    pub kinds: Option<&'a [Kind]>,
    /// Whether to gather what a report shows, which runs both sides again.
    pub with_exhibit: bool,
}

impl Finding {
    /// Starts with an empty result, and lets `find` fill it. An error from `find` is kept in it.
    pub fn new(id: String, find: impl FnOnce(&mut Self) -> Result<()>) -> Self {
        let mut finding = Self { id, ..Self::default() };
        finding.error = find(&mut finding).err();
        finding
    }

    /// As [`Self::new`], for an item, with what the reader must know of it.
    pub fn of(entry: &Entry, find: impl FnOnce(&mut Self) -> Result<()>) -> Self {
        let mut finding = Self { name: entry.name(), ..Self::new(entry.id.clone(), find) };
        if finding.comparisons.iter().any(|it| it.candidate == EngineKind::Native) {
            finding.remarks.extend(entry.game.remarks(&entry.id));
        }
        finding
    }

    /// As [`Self::new`], for the golden at `path`.
    pub(super) fn of_golden(
        registry: &Registry,
        path: &Path,
        find: impl FnOnce(&Stored, &mut Self) -> Result<()>,
    ) -> Self {
        Self::new(path.file_name().unwrap_or_default().to_string_lossy().into_owned(), |finding| {
            finding.golden = Some(path.to_owned());
            let golden = Stored::open_in(registry, path, false)?;
            golden.header().item.iter().for_each(|id| finding.id.clone_from(id));
            find(&golden, finding)
        })
    }

    /// Runs a comparison and adds its outcome. A report shows the one that decides the verdict.
    pub fn add(&mut self, trial: &Trial, inquiry: Inquiry) -> Result<()> {
        let comparison = trial.run(inquiry.kinds)?;
        let is_decisive = self
            .decisive()
            .is_none_or(|it| it.divergence.is_none() && comparison.divergence.is_some());
        if inquiry.with_exhibit && is_decisive {
            self.show(Exhibit::of(trial, &comparison));
        }
        self.comparisons.push(comparison);
        Ok(())
    }

    /// Keeps the data for a report. If there is none, the verdict stands, with a remark.
    pub(super) fn show(&mut self, exhibit: Result<Exhibit>) {
        self.remarks.extend(
            exhibit.as_ref().err().map(|cause| format!("the report has no plots: {cause}")),
        );
        self.exhibit = exhibit.ok();
    }

    /// In one line, why it is not `same`.
    pub fn cause(&self) -> String {
        match (&self.error, self.decisive().and_then(|it| it.divergence.as_ref())) {
            (Some(error), _) => error.to_string(),
            (None, Some(Divergence { summary, frame: Some(frame), .. })) => {
                format!("{summary}, in frame {frame}")
            }
            (None, Some(Divergence { summary, t, .. })) => {
                format!("{summary}, at cycle {}", t.unwrap_or(0))
            }
            (None, None) if self.null.is_some() => "the recordings differ".to_owned(),
            (None, None) => self.remarks.join("; "),
        }
    }

    /// The first comparison that differs, or else the first.
    pub fn decisive(&self) -> Option<&Comparison> {
        self.comparisons.iter().min_by_key(|comparison| comparison.divergence.is_none())
    }

    /// What the verdict rests on.
    pub fn reference(&self) -> Option<Reference> {
        self.decisive().map(|it| it.reference).or(self.basis.as_ref().map(|it| it.0))
    }

    /// The worst of what was found.
    pub fn verdict(&self) -> Verdict {
        match self.decisive() {
            _ if self.error.is_some() => Verdict::Error,
            None => match &self.null {
                Some(null) if null.is_same => Verdict::Same,
                Some(_) => Verdict::Different,
                None => Verdict::Skipped,
            },
            Some(comparison) => Verdict::of(comparison),
        }
    }
}

impl Verdict {
    /// [`Self::Same`] or [`Self::Different`], as the outcome says.
    pub fn of(comparison: &Comparison) -> Self {
        if comparison.divergence.is_some() { Self::Different } else { Self::Same }
    }
}
