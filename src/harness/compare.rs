//! Decides which side of a comparison is the reference.

use std::path::Path;

use super::library::{Entry, legend_of};
use crate::Result;
use crate::engine::Length;
use crate::trace::{Comparison, EngineKind, Kind, Reader, Rules, Source, diff};

/// Holds the native driver to the original, on all kinds of event or only on `kinds`.
pub fn compare(entry: &Entry, length: Length, kinds: Option<&[Kind]>) -> Result<Comparison> {
    let mut reference = entry.start(Some(EngineKind::Emulated), length)?;
    hold_engine(entry, EngineKind::Native, &mut *reference, kinds)
}

/// Holds `trace` to the original or, where no original can be run, the native driver to `trace`.
pub fn compare_against(
    entry: &Entry,
    trace: &mut dyn Source,
    length: Length,
    kinds: Option<&[Kind]>,
) -> Result<Comparison> {
    if entry.game.check_engine(EngineKind::Emulated).is_err() {
        return hold_engine(entry, EngineKind::Native, trace, kinds);
    }
    let mut reference = entry.start(Some(EngineKind::Emulated), length)?;
    diff(&mut *reference, trace, &rules(kinds, true), &*entry.game.legend())
}

/// Holds the trace at `b` to the one at `a`. Either being longer is a difference.
pub fn diff_files(a: &Path, b: &Path, kinds: Option<&[Kind]>) -> Result<Comparison> {
    let (mut a, mut b) = (Reader::open(a)?, Reader::open(b)?);
    let legend = legend_of(a.header());
    diff(&mut a, &mut b, &rules(kinds, false), &*legend)
}

/// Runs an engine for as long as `reference` lasts.
pub(super) fn hold_engine(
    entry: &Entry,
    engine: EngineKind,
    reference: &mut dyn Source,
    kinds: Option<&[Kind]>,
) -> Result<Comparison> {
    let mut candidate = entry.start(Some(engine), Length::Endless)?;
    diff(reference, &mut *candidate, &rules(kinds, true), &*entry.game.legend())
}

fn rules(kinds: Option<&[Kind]>, candidate_may_run_on: bool) -> Rules {
    Rules { kinds: kinds.map(<[Kind]>::to_vec), candidate_may_run_on }
}
