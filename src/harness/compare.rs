//! Decides which side of a comparison is the reference.

use std::path::Path;

use super::capture::{Start, advice_on_levels, diff_changes};
use super::library::{Entry, legend_of};
use super::open_trace;
use crate::Result;
use crate::engine::{Game, Length};
use crate::opl::{Changes, Levels};
use crate::trace::{Comparison, Cut, EngineKind, Kind, Legend, Reader, Rules, Source, diff};

/// Holds the native driver to the original, on all kinds of event or only on `kinds`. A demo that
/// has no original is held to its bundled golden.
pub fn compare(entry: &Entry, length: Length, kinds: Option<&[Kind]>) -> Result<Comparison> {
    let start = &mut || match entry.game.golden(&entry.id) {
        Some(golden) => {
            Ok(cut(entry, Box::new(Reader::new("the bundled golden", golden)?), length))
        }
        None => entry.start(Some(EngineKind::Emulated), length),
    };
    hold_engine(entry, EngineKind::Native, start, kinds)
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
        let start = &mut || Ok(cut(entry, open_trace(path)?, length));
        return hold_engine(entry, EngineKind::Native, start, kinds);
    }
    let sides = [entry.start(Some(EngineKind::Emulated), length)?, open_trace(path)?];
    hold(sides, &rules(kinds, true), &*entry.game.legend())
}

/// Holds the trace at `b` to the one at `a`. Either being longer is a difference.
pub fn diff_files(a: &Path, b: &Path, kinds: Option<&[Kind]>) -> Result<Comparison> {
    let (sides, rules) = ([open_trace(a)?, open_trace(b)?], rules(kinds, false));
    let legend = legend_of(sides[0].header());
    let mut comparison = hold(sides, &rules, &*legend)?;
    if let (Some(divergence), Some(_)) = (&mut comparison.divergence, comparison.tolerance_seconds)
    {
        divergence.advice = advice_on_levels(&mut || open_trace(a), &mut || open_trace(b), &rules);
    }
    Ok(comparison)
}

pub(super) fn hold_to_stored(
    entry: &Entry,
    engine: EngineKind,
    path: &Path,
    kinds: Option<&[Kind]>,
) -> Result<Comparison> {
    hold_engine(entry, engine, &mut || open_trace(path), kinds)
}

/// A stored reference, for no longer than the user asked. An emulated system's frames are whole,
/// so its traces are not cut.
fn cut(entry: &Entry, reference: Box<dyn Source>, length: Length) -> Box<dyn Source> {
    match length.cycles().filter(|_| !entry.game.system().is_emulated()) {
        // A capture's time counts from its first note.
        Some(cycles) if reference.is_capture() => {
            Box::new(Cut::new(Box::new(Changes::new(reference, Levels::Compared)), cycles))
        }
        Some(cycles) => Box::new(Cut::new(reference, cycles)),
        None => reference,
    }
}

fn hold(mut sides: [Box<dyn Source>; 2], rules: &Rules, legend: &dyn Legend) -> Result<Comparison> {
    if sides.iter().any(|side| side.is_capture()) {
        return diff_changes(sides, Levels::Compared, rules);
    }
    let [reference, candidate] = &mut sides;
    diff(&mut **reference, &mut **candidate, rules, legend)
}

/// Runs an engine for as long as the reference that `start` gives.
fn hold_engine(
    entry: &Entry,
    engine: EngineKind,
    start: Start,
    kinds: Option<&[Kind]>,
) -> Result<Comparison> {
    let (reference, rules) = (start()?, rules(kinds, true));
    let length = Length::from_options(&reference.header().options)
        .cycles()
        .map_or(Length::Endless, Length::Cycles);
    let sides = [reference, entry.start(Some(engine), length)?];
    let mut comparison = hold(sides, &rules, &*entry.game.legend())?;
    if let Some(divergence) =
        comparison.divergence.as_mut().filter(|_| engine == EngineKind::Native)
    {
        divergence.correction = entry.game.correction(&entry.id, start)?;
        if comparison.tolerance_seconds.is_some() {
            divergence.advice = advice(entry, start, &rules);
        }
    }
    Ok(comparison)
}

/// The setting under which the native driver matches a capture, if only its levels are off.
fn advice(entry: &Entry, capture: Start, rules: &Rules) -> Option<String> {
    let native = |game: &dyn Game| game.start(&entry.id, EngineKind::Native, Length::Endless);
    let in_general = advice_on_levels(capture, &mut || native(entry.game), rules)?;
    let mut matches = |game: &dyn Game| {
        let sides = [capture().ok()?, native(game).ok()?];
        diff_changes(sides, Levels::Compared, rules).ok()?.divergence.is_none().then_some(())
    };
    let mut alternatives = entry.game.alternatives().into_iter();
    alternatives.find_map(|(advice, game)| matches(&*game).map(|()| advice)).or(Some(in_general))
}

fn rules(kinds: Option<&[Kind]>, candidate_may_run_on: bool) -> Rules {
    Rules { kinds: kinds.map(<[Kind]>::to_vec), candidate_may_run_on, tolerance_cycles: 0 }
}
