//! Decides which side of a comparison is the reference.

use std::path::Path;

use super::library::{Entry, legend_of};
use crate::Result;
use crate::engine::Length;
use crate::trace::{Comparison, EngineKind, Kind, Reader, Rules, Source, diff};

/// Holds the native driver to the original, on all kinds of event or only on `kinds`.
pub fn compare(entry: &Entry, length: Length, kinds: Option<&[Kind]>) -> Result<Comparison> {
    hold_engine(
        entry,
        EngineKind::Native,
        &mut || entry.start(Some(EngineKind::Emulated), length),
        kinds,
    )
}

/// Holds the trace at `path` to the original or, where no original can be run, the native driver
/// to that trace.
pub fn compare_against(
    entry: &Entry,
    path: &Path,
    length: Length,
    kinds: Option<&[Kind]>,
) -> Result<Comparison> {
    if entry.game.check_engine(EngineKind::Emulated).is_err() {
        return hold_to_stored(entry, EngineKind::Native, path, kinds);
    }
    let mut reference = entry.start(Some(EngineKind::Emulated), length)?;
    diff(&mut *reference, &mut Reader::open(path)?, &rules(kinds, true), &*entry.game.legend())
}

/// Holds the trace at `b` to the one at `a`. Either being longer is a difference.
pub fn diff_files(a: &Path, b: &Path, kinds: Option<&[Kind]>) -> Result<Comparison> {
    let (mut a, mut b) = (Reader::open(a)?, Reader::open(b)?);
    let legend = legend_of(a.header());
    diff(&mut a, &mut b, &rules(kinds, false), &*legend)
}

pub(super) fn hold_to_stored(
    entry: &Entry,
    engine: EngineKind,
    path: &Path,
    kinds: Option<&[Kind]>,
) -> Result<Comparison> {
    hold_engine(entry, engine, &mut || Ok(Box::new(Reader::open(path)?)), kinds)
}

/// Runs an engine for as long as the reference that `start` gives.
fn hold_engine(
    entry: &Entry,
    engine: EngineKind,
    start: &mut dyn FnMut() -> Result<Box<dyn Source>>,
    kinds: Option<&[Kind]>,
) -> Result<Comparison> {
    let mut reference = start()?;
    let length = Length::from_options(&reference.header().options)
        .cycles()
        .map_or(Length::Endless, Length::Cycles);
    let mut candidate = entry.start(Some(engine), length)?;
    let mut comparison =
        diff(&mut *reference, &mut *candidate, &rules(kinds, true), &*entry.game.legend())?;
    if let Some(divergence) =
        comparison.divergence.as_mut().filter(|_| engine == EngineKind::Native)
    {
        divergence.correction = entry.game.correction(&entry.id, start)?;
    }
    Ok(comparison)
}

fn rules(kinds: Option<&[Kind]>, candidate_may_run_on: bool) -> Rules {
    Rules { kinds: kinds.map(<[Kind]>::to_vec), candidate_may_run_on }
}
