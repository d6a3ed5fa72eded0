//! Finds what a capture does not record: the music volume that it was made at, and how its clock
//! ran. Both are found from its writes, and stated in the verdict.

use super::clock::{Agreement, Retiming, Rounding, TIMER_HZ};
use super::{CLOCK, Changes, Levels, TOLERANCE_MICROS};
use crate::engine::{CaptureSetting, Fitted, Reduction, StartSides};
use crate::error::{Result, bail};
use crate::trace::{CaptureFit, Outcome, Source};

/// The PC's timer cannot divide its clock to exactly 140 Hz: real captures drift by -85.5 ppm. A
/// port that takes a tick for 7 ms is off by 20,000.
const MAX_DRIFT_PPM: f64 = 1_000.0;
/// With fewer moments, one late note could pass for drift or for the rounding of a timer.
const MIN_MOMENTS: u64 = 16;
/// A drift that adds up to less than DRO's unit of time is noise.
const MIN_DRIFT_MICROS: f64 = 1_000.0;

/// One guess at how a capture was made.
#[derive(Clone, Copy)]
struct Conditions {
    setting: Option<u32>,
    levels: Levels,
    /// Of the capture's clock.
    drift_ppm: f64,
    /// Of the other side's times.
    rounding: Option<Rounding>,
}

impl Conditions {
    const AS_GIVEN: Self =
        Self { setting: None, levels: Levels::Compared, drift_ppm: 0.0, rounding: None };

    fn measure(self, start: StartSides) -> Result<Agreement> {
        let [capture, other] = start(&self)?;
        Agreement::of(capture, other)
    }
}

impl Reduction for Conditions {
    fn setting(&self) -> Option<u32> {
        self.setting
    }

    fn reduce(&self, source: Box<dyn Source>, is_capture: bool) -> Box<dyn Source> {
        let retiming = if is_capture {
            Retiming { drift_ppm: self.drift_ppm, ..Retiming::NONE }
        } else {
            Retiming { rounding: self.rounding, ..Retiming::NONE }
        };
        Box::new(Changes::new(source, self.levels).retimed(retiming))
    }
}

/// The conditions under which a capture agrees best with the other side.
pub(super) struct Fit {
    conditions: Conditions,
    /// The name and value of the setting, if it was found rather than given.
    setting: Option<(&'static str, u32)>,
    /// What would account for a difference, but was not assumed.
    advice: Option<String>,
}

impl Fit {
    pub fn find(setting: Option<CaptureSetting>, start: StartSides) -> Result<Self> {
        let mut fit = Self { conditions: Conditions::AS_GIVEN, setting: None, advice: None };
        let mut agreement = fit.conditions.measure(start)?;
        let [is_opl3, is_other_opl3] = agreement.is_opl3;
        if is_opl3 != is_other_opl3 {
            let chip = if is_opl3 { "OPL3" } else { "OPL2" };
            fit.advice = Some(format!("only the capture is of an {chip}; --opl3 chooses the chip"));
        } else if let Some(setting) = setting {
            agreement = fit.choose_setting(setting, agreement, start)?;
        }
        if !agreement.is_whole
            && fit.advice.is_none()
            && (Conditions { levels: Levels::Ignored, ..fit.conditions }).measure(start)?.is_whole
        {
            fit.advice = Some("only operator levels differ, as with another music volume".into());
        }
        if agreement.moments >= MIN_MOMENTS {
            agreement = fit.choose_rounding(agreement, start)?;
            fit.choose_drift(agreement);
        } else if agreement.is_whole && agreement.worst_micros > TOLERANCE_MICROS {
            let advice = "the capture is too short for a drift or a timer to be fitted";
            fit.advice.get_or_insert(advice.into());
        }
        Ok(fit)
    }

    /// Takes the first value under which the most writes agree, unless the user gave one.
    fn choose_setting(
        &mut self,
        CaptureSetting { name, value, is_given, others }: CaptureSetting,
        as_given: Agreement,
        start: StartSides,
    ) -> Result<Agreement> {
        let (mut best, mut best_other) = (as_given, None);
        for other in others.into_iter().map(Some) {
            if best.is_whole {
                break;
            }
            let agreement = Conditions { setting: other, ..self.conditions }.measure(start)?;
            // In a capture of another song, a write or two more may agree by chance.
            if agreement.is_whole || (agreement.writes > best.writes && agreement.moments > 1) {
                (best, best_other) = (agreement, other);
            }
        }
        if !is_given {
            self.conditions.setting = best_other;
            self.setting = Some((name, best_other.unwrap_or(value)));
            return Ok(best);
        }
        if let Some(other) = best_other.filter(|_| best.is_whole) {
            let option = name.replace('_', "-");
            self.advice = Some(format!("the writes are the same with --{option} {other}"));
        }
        Ok(as_given)
    }

    /// Takes a rounding only if the capture's times follow it far more closely than the exact ones.
    /// Trying each until one passes would let through a note that is a tick late.
    fn choose_rounding(&mut self, exact: Agreement, start: StartSides) -> Result<Agreement> {
        let mut best = exact;
        for rounding in Rounding::ALL.map(Some) {
            if best.jumps == 0 {
                break;
            }
            let rounded = Conditions { rounding, ..self.conditions }.measure(start)?;
            if rounded.jumps < best.jumps.min(exact.jumps.div_ceil(2)) {
                (best, self.conditions.rounding) = (rounded, rounding);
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
            self.conditions.drift_ppm = drift_ppm;
        } else {
            self.advice = Some(format!(
                "the capture's times drift by {drift_ppm:+.0} ppm; more than {MAX_DRIFT_PPM} is \
                 another tempo, not a clock that is off"
            ));
        }
    }
}

impl Fitted for Fit {
    fn reduction(&self) -> &dyn Reduction {
        &self.conditions
    }

    fn explain(&self, outcome: &mut Outcome) -> Result<()> {
        outcome.capture = Some(CaptureFit {
            settings: self.setting.into_iter().collect(),
            drift_ppm: self.conditions.drift_ppm,
            timer_hz: self.conditions.rounding.map(|_| TIMER_HZ),
            item_seconds: None,
        });
        match &mut outcome.divergence {
            Some(divergence) => divergence.advice.clone_from(&self.advice),
            None if outcome.seconds <= Some(CLOCK.seconds(TOLERANCE_MICROS)) => {
                bail!(NotComparable, "the capture covers no note: it ends as its first one begins")
            }
            None => {}
        }
        Ok(())
    }
}
