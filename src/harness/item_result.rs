//! The verdict on one item.

use std::collections::BTreeSet;
use std::fmt;
use std::path::{Path, PathBuf};

use serde::Serialize;

use super::{CompareOptions, Comparison, Entry, ReportData, StoredTrace};
use crate::Result;
#[cfg(feature = "recordings")]
use crate::audio::null::Null;
use crate::engine::Registry;
use crate::trace::{Divergence, EngineKind, Input, Outcome, Reference};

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
pub struct ItemResult {
    /// The item's id.
    pub id: String,
    /// Its name, where it has one.
    pub name: Option<String>,
    /// The golden that was verified.
    pub golden: Option<PathBuf>,
    /// One for each engine or trace that was compared with the reference.
    pub outcomes: Vec<Outcome>,
    /// For recordings, the results of the null test, which subtracts one from the other.
    #[cfg(feature = "recordings")]
    pub null: Option<Null>,
    /// For recordings, what the verdict rests on, and the files behind both sides.
    pub basis: Option<(Reference, Vec<Input>)>,
    /// What a report shows of it, if that was asked for.
    pub report_data: Option<ReportData>,
    /// Why a comparison could not be made.
    pub error: Option<crate::Error>,
    /// What was not run and why, and what else a reader must know.
    pub remarks: Vec<String>,
    /// Whether the golden was recorded again.
    pub updated: bool,
}

impl ItemResult {
    /// Starts with an empty result, and lets `find` fill it. An error from `find` is kept in it.
    pub fn new(id: String, find: impl FnOnce(&mut Self) -> Result<()>) -> Self {
        let mut item_result = Self { id, ..Self::default() };
        item_result.error = find(&mut item_result).err();
        item_result
    }

    /// As [`Self::new`], for an item, with what the reader must know of it.
    pub fn of(entry: &Entry, find: impl FnOnce(&mut Self) -> Result<()>) -> Self {
        let mut item_result = Self { name: entry.name(), ..Self::new(entry.id.clone(), find) };
        if item_result.outcomes.iter().any(|it| it.candidate == EngineKind::Native) {
            item_result.remarks.extend(entry.game.remarks(&entry.id));
        }
        item_result
    }

    /// As [`Self::new`], for the golden at `path`.
    pub(super) fn of_golden(
        registry: &Registry,
        path: &Path,
        find: impl FnOnce(&StoredTrace, &mut Self) -> Result<()>,
    ) -> Self {
        Self::new(
            path.file_name().unwrap_or_default().to_string_lossy().into_owned(),
            |item_result| {
                item_result.golden = Some(path.to_owned());
                let golden = StoredTrace::open_in(registry, path, false)?;
                golden.header().item.iter().for_each(|id| item_result.id.clone_from(id));
                find(&golden, item_result)
            },
        )
    }

    /// Runs a comparison and adds its outcome. A report shows the one that decides the verdict.
    pub fn add(&mut self, comparison: &Comparison, compare_options: CompareOptions) -> Result<()> {
        let outcome = comparison.run(compare_options)?;
        let is_decisive = self
            .decisive()
            .is_none_or(|it| it.divergence.is_none() && outcome.divergence.is_some());
        if compare_options.with_report_data && is_decisive {
            self.show(ReportData::of(comparison, &outcome));
        }
        self.add_caveats(&outcome.caveats);
        self.outcomes.push(outcome);
        Ok(())
    }

    /// Adds a header's caveats to the remarks, each once.
    pub(super) fn add_caveats<'a>(&mut self, caveats: impl IntoIterator<Item = &'a String>) {
        let mut known: BTreeSet<String> = self.remarks.iter().cloned().collect();
        self.remarks.extend(caveats.into_iter().filter(|&it| known.insert(it.clone())).cloned());
    }

    /// Keeps the data for a report. If there is none, the verdict stands, with a remark.
    pub(super) fn show(&mut self, report_data: Result<ReportData>) {
        self.remarks.extend(
            report_data.as_ref().err().map(|cause| format!("the report has no plots: {cause}")),
        );
        self.report_data = report_data.ok();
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
            (None, None) if self.basis.is_some() => "the recordings differ".to_owned(),
            (None, None) => self.remarks.join("; "),
        }
    }

    /// The first comparison that differs, or else the first.
    pub fn decisive(&self) -> Option<&Outcome> {
        self.outcomes.iter().min_by_key(|outcome| outcome.divergence.is_none())
    }

    /// What the verdict rests on.
    pub fn reference(&self) -> Option<Reference> {
        self.decisive()
            .map(|it| it.reference)
            .or(self.basis.as_ref().map(|(reference, _)| *reference))
    }

    /// The worst of what was found.
    pub fn verdict(&self) -> Verdict {
        match self.decisive() {
            _ if self.error.is_some() => Verdict::Error,
            #[cfg(feature = "recordings")]
            None if let Some(null) = &self.null => {
                if null.is_same {
                    Verdict::Same
                } else {
                    Verdict::Different
                }
            }
            None => Verdict::Skipped,
            Some(outcome) => Verdict::of(outcome),
        }
    }
}

impl Verdict {
    /// [`Self::Same`] or [`Self::Different`], as the outcome says.
    pub fn of(outcome: &Outcome) -> Self {
        if outcome.divergence.is_some() { Self::Different } else { Self::Same }
    }
}
