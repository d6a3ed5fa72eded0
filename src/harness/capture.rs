//! Comparisons in which one side is another program's log of an OPL.
//!
//! A capture does not record the music volume that it was made at, or how its clock ran. Both are
//! found from its writes first, and stated in the verdict.

use super::Side;
use crate::engine::{Alternatives, Game};
use crate::error::{Result, bail};
use crate::opl::{Agreement, CLOCK, Levels, Retiming, Rounding, TIMER_HZ, TOLERANCE_MICROS};
use crate::trace::{CaptureFit, Comparison, Header, Timing, check_comparable};

/// The PC's timer cannot divide its clock to exactly 140 Hz: real captures drift by -85.5 ppm. A
/// port that takes a tick for 7 ms is off by 20,000.
const MAX_DRIFT_PPM: f64 = 1_000.0;
/// With fewer moments, one late note could pass for drift or for the rounding of a timer.
const MIN_MOMENTS: u64 = 16;
/// A drift that adds up to less than DRO's unit of time is noise.
const MIN_DRIFT_MICROS: f64 = 1_000.0;

/// Refuses sides that cannot be reduced to what a capture shows.
pub(super) fn check_sides(headers: [&Header; 2]) -> Result<()> {
    check_comparable(headers)?;
    if headers.iter().any(|header| header.digest || header.timing == Timing::Frame) {
        bail!("a capture cannot be compared with digests, or with a trace that is timed by frame");
    }
    Ok(())
}

/// How the sides of a comparison with a capture are started.
#[derive(Clone, Copy)]
pub(super) struct Conditions<'a> {
    /// Runs in place of the candidate's own game.
    pub game: Option<&'a dyn Game>,
    pub levels: Levels,
    pub of_capture: Retiming,
    pub of_other: Retiming,
}

impl Conditions<'_> {
    pub const AS_GIVEN: Self = Self {
        game: None,
        levels: Levels::Compared,
        of_capture: Retiming::NONE,
        of_other: Retiming::NONE,
    };
}

/// The conditions under which a capture agrees best with the other side.
pub(super) struct Fit {
    /// Which side it is. If both are captures, the candidate is fitted to the reference.
    pub capture: Side,
    game: Option<Box<dyn Game>>,
    rounding: Option<Rounding>,
    /// For the verdict.
    found: CaptureFit,
    /// What would account for a difference, but was not assumed.
    advice: Option<String>,
}

/// Starts both sides under these conditions, and pairs their writes.
type Measure<'a> = &'a dyn Fn(Conditions) -> Result<Agreement>;

impl Fit {
    /// `alternatives` are those of the game, if one side is our engine.
    pub fn find(
        capture: Side,
        alternatives: Option<Alternatives>,
        measure: Measure,
    ) -> Result<Self> {
        let found = CaptureFit::default();
        let mut fit = Self { capture, game: None, rounding: None, found, advice: None };
        let mut agreement = measure(Conditions::AS_GIVEN)?;
        let [is_opl3, is_other_opl3] = agreement.is_opl3;
        if is_opl3 != is_other_opl3 {
            let chip = if is_opl3 { "OPL3" } else { "OPL2" };
            fit.advice = Some(format!("only the capture is of an {chip}; --opl3 chooses the chip"));
        } else if let Some(alternatives) = alternatives {
            agreement = fit.choose_setting(alternatives, agreement, measure)?;
        }
        if !agreement.is_whole
            && fit.advice.is_none()
            && measure(Conditions { levels: Levels::Ignored, ..fit.conditions() })?.is_whole
        {
            fit.advice = Some("only operator levels differ, as with another music volume".into());
        }
        if agreement.moments >= MIN_MOMENTS {
            agreement = fit.choose_rounding(agreement, measure)?;
            fit.choose_drift(agreement);
        } else if agreement.is_whole && agreement.worst_micros > TOLERANCE_MICROS {
            fit.advice.get_or_insert(
                "the capture is too short for a drift or a timer to be fitted".into(),
            );
        }
        Ok(fit)
    }

    pub fn conditions(&self) -> Conditions<'_> {
        Conditions {
            game: self.game.as_deref(),
            of_capture: Retiming { drift_ppm: self.found.drift_ppm, ..Retiming::NONE },
            of_other: Retiming { rounding: self.rounding, ..Retiming::NONE },
            ..Conditions::AS_GIVEN
        }
    }

    /// Adds what was found to `comparison`, and refuses a match that shows nothing.
    pub fn explain(&self, comparison: &mut Comparison) -> Result<()> {
        comparison.capture = Some(self.found.clone());
        match &mut comparison.divergence {
            Some(divergence) => divergence.advice.clone_from(&self.advice),
            None if comparison.seconds <= Some(CLOCK.seconds(TOLERANCE_MICROS)) => {
                bail!("the capture covers no note: it ends as its first one begins")
            }
            None => {}
        }
        Ok(())
    }

    /// Takes the first value under which the most writes agree, unless the user gave one.
    fn choose_setting(
        &mut self,
        Alternatives { setting, value, is_given, others }: Alternatives,
        as_given: Agreement,
        measure: Measure,
    ) -> Result<Agreement> {
        let (mut best, mut best_value, mut best_game) = (as_given, value, None);
        for (value, game) in others {
            if best.is_whole {
                break;
            }
            let agreement = measure(Conditions { game: Some(&*game), ..Conditions::AS_GIVEN })?;
            // In a capture of another song, a write or two more may agree by chance.
            if agreement.is_whole || (agreement.writes > best.writes && agreement.moments > 1) {
                (best, best_value, best_game) = (agreement, value, Some(game));
            }
        }
        if !is_given {
            self.found.settings.insert(setting, best_value);
            self.game = best_game;
            return Ok(best);
        }
        if best.is_whole && best_game.is_some() {
            let option = setting.replace('_', "-");
            self.advice = Some(format!("the writes are the same with --{option} {best_value}"));
        }
        Ok(as_given)
    }

    /// Takes a rounding only if the capture's times follow it far more closely than the exact ones.
    /// Trying each until one passes would let through a note that is a tick late.
    fn choose_rounding(&mut self, exact: Agreement, measure: Measure) -> Result<Agreement> {
        let mut best = exact;
        for rounding in Rounding::ALL.map(Some) {
            if best.jumps == 0 {
                break;
            }
            let of_other = Retiming { rounding, ..Retiming::NONE };
            let rounded = measure(Conditions { of_other, ..self.conditions() })?;
            if rounded.jumps < best.jumps.min(exact.jumps.div_ceil(2)) {
                (best, self.rounding, self.found.timer_hz) = (rounded, rounding, Some(TIMER_HZ));
            }
        }
        Ok(best)
    }

    /// Takes the drift out only where it matters: over a short capture, a fitted one is noise.
    fn choose_drift(&mut self, agreement: Agreement) {
        let drift_ppm = (agreement.drift_ppm * 10.0).round() / 10.0;
        let drift_micros = drift_ppm.abs() * agreement.micros as f64 / 1e6;
        if agreement.worst_micros <= TOLERANCE_MICROS || drift_micros < MIN_DRIFT_MICROS {
            return;
        }
        if drift_ppm.abs().round() <= MAX_DRIFT_PPM {
            self.found.drift_ppm = drift_ppm;
        } else {
            self.advice = Some(format!(
                "the capture's times drift by {drift_ppm:+.0} ppm; more than {MAX_DRIFT_PPM} is \
                 another tempo, not a clock that is off"
            ));
        }
    }
}
