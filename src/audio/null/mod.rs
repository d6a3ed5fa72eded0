//! The null test: lines one recording up with another, subtracts it, and measures what is left.
//!
//! The reference is called A and the candidate B. Both are streamed three times. First, `survey`
//! compares samples and makes a sketch (an outline of the loudness), from which `coarse` finds the
//! offset to within a few milliseconds. Second, `fine` fits short windows of the waveforms. Third,
//! `measure` subtracts. Only the last pass decides a verdict, so a bad fit cannot give a false
//! "same".

mod bands;
mod coarse;
mod fine;
mod level;
mod line;
mod math;
mod measure;
mod outcome;
mod reader;
mod recording;
mod ridge;
mod speed;
mod survey;
mod windows;

pub use self::math::FLOOR_DB;
pub use self::outcome::{Alignment, Band, Null, Stretch, Tolerance};
pub use self::recording::{Pcm, Recording};
pub use self::speed::DriftCause;
use self::survey::Sketch;
use crate::error::{Result, bail};

/// Compares recording `b` with the reference recording `a`.
pub fn null(a: &dyn Recording, b: &dyn Recording, tolerance: Tolerance) -> Result<Null> {
    if let Some(db) = tolerance.0.filter(|db| !Tolerance::RANGE_DB.contains(db)) {
        let (least, most) = Tolerance::RANGE_DB.into_inner();
        bail!("a tolerance of {db} dB is not from {least} to {most}");
    }
    let (sketches, first_difference) = survey::survey([a, b])?;
    let rates = sketches.each_ref().map(|it| it.rate);
    let is_exact = rates[0] == rates[1] && first_difference.is_none();
    let mut null = Null {
        is_exact,
        is_same: is_exact,
        tolerance_db: tolerance.0,
        rates,
        samples: sketches.each_ref().map(|it| it.samples),
        is_silent: sketches.each_ref().map(|it| it.is_silent),
        first_difference,
        alignment: is_exact.then(Alignment::default),
        unmatched_head_seconds: [0.0; 2],
        unmatched_tail_seconds: [0.0; 2],
        depth_db: FLOOR_DB,
        worst: None,
        over_time: Vec::new(),
        by_band: Vec::new(),
    };
    if is_exact {
        return Ok(null);
    }
    if !null.is_silent.contains(&true) {
        null.alignment = align([a, b], sketches)?;
    }
    measure::measure([a, b], &mut null)?;
    let holds = |db| null.depth_db <= db && null.worst.as_ref().is_some_and(|it| it.depth_db <= db);
    null.is_same = null.alignment.is_some_and(|it| !it.is_swapped && !it.is_rough)
        && tolerance.0.is_some_and(holds);
    Ok(null)
}

/// Lines up the waveforms or, failing that, the loudness.
fn align(recordings: [&dyn Recording; 2], mut sketches: [Sketch; 2]) -> Result<Option<Alignment>> {
    let guesses = coarse::align(&sketches);
    if let Some(found) = fine::align(recordings, &sketches, &guesses)? {
        return Ok(Some(found));
    }
    let Some(found) = coarse::rough(&mut sketches, &guesses) else { return Ok(None) };
    Ok(fine::confirms(recordings, &sketches, &found)?.then_some(found))
}
