//! What a report shows of a comparison, beyond its verdict.

mod events;
mod parts;
mod replay;
mod timeline;

use std::ops::Range;

pub use events::{EventText, Row};
pub use parts::Part;
pub use timeline::NoteSpan;

use self::replay::{Rerunner, SIDES, WINDOW_SECONDS};
use super::Comparison;
use crate::audio::{Stereo, check_rate};
use crate::error::Result;
use crate::trace::{Align, Divergence, Input, Kind, Level, Outcome};

/// How much of the window lies before a divergence.
const LEAD_SECONDS: f64 = 1.5;
/// How much is shown after a divergence at the very end of a run. A mixer's frame is heard only
/// after it has been made.
const TAIL_SECONDS: f64 = 0.25;

/// Events and sound around a divergence, or from the first sound of traces that have none. In each
/// pair the reference comes first.
#[derive(Debug, Default)]
pub struct ReportData {
    /// The seconds of the run that `notes` and `parts` cover.
    pub window: Range<f64>,
    /// The second of the divergence.
    pub moment: Option<f64>,
    /// The events around it.
    pub rows: Vec<Row>,
    /// The notes of each side.
    pub notes: [Vec<NoteSpan>; 2],
    /// The sound.
    pub parts: Vec<Part>,
    /// Whether a report lets the sound be played, and so holds the game's music. By default it does
    /// only for a difference.
    pub has_clips: bool,
    /// The files behind the candidate, and those of stored traces.
    pub inputs: Vec<Input>,
    /// What cannot be shown, and why.
    pub gaps: Vec<String>,
}

impl ReportData {
    /// Runs the sides of `comparison` again.
    pub fn of(comparison: &Comparison, outcome: &Outcome) -> Result<Self> {
        if outcome.level == Level::Notes || outcome.criteria.align == Align::Order {
            let gaps = vec![
                "There are no plots, since the two sides do not keep the same time.".to_owned(),
            ];
            return Ok(Self { inputs: comparison.files().collect(), gaps, ..Self::default() });
        }
        let rerun = Rerunner::new(comparison, outcome)?;
        let mut report_data = Self {
            inputs: rerun.headers[1].inputs.iter().cloned().chain(comparison.files()).collect(),
            has_clips: outcome.divergence.is_some(),
            ..Self::default()
        };
        // Voices, and mixes within a tolerance, are not compared event by event.
        let is_by_event = |it: &&Divergence| {
            (outcome.level == Level::Exact || it.fields.is_empty())
                && (it.kind != Some(Kind::Mix) || outcome.mix_null.is_none())
        };
        if let Some(divergence) = outcome.divergence.as_ref().filter(is_by_event) {
            report_data.rows = events::around(&rerun, divergence)?;
        }
        if let Err(cause) = report_data.add_plots(&rerun) {
            report_data.gaps.push(format!("There is no sound to show: {cause}."));
        }
        report_data.gaps.extend(rerun.mishap());
        Ok(report_data)
    }

    /// Shows two recordings that have been aligned, from `start_seconds` on.
    pub fn of_pcm(
        rate: u32,
        start_seconds: f64,
        moment_seconds: f64,
        sides: [Vec<Stereo>; 2],
    ) -> Result<Self> {
        check_rate(rate)?;
        let part = Part::new(None, rate, sides)?;
        let end = start_seconds + part.sides[0].len() as f64 / f64::from(rate);
        Ok(Self {
            window: start_seconds..end,
            moment: Some(moment_seconds),
            parts: vec![part],
            ..Self::default()
        })
    }

    fn add_plots(&mut self, rerun: &Rerunner) -> Result<()> {
        self.moment = rerun.moment_seconds()?;
        let start = match self.moment {
            Some(moment) => (moment - LEAD_SECONDS).max(0.0),
            // If there is no sound, the same error comes again below, after the notes are drawn.
            None => parts::first_sound_seconds(rerun).unwrap_or(0.0),
        };
        let least = self.moment.unwrap_or(start) + TAIL_SECONDS;
        self.window = start..rerun.end_seconds()?.max(least).min(start + WINDOW_SECONDS);
        let [a, b] = SIDES.map(|side| timeline::strokes(rerun, side, &self.window));
        self.notes = [a?, b?];
        self.parts = parts::hear(rerun, &self.window)?;
        Ok(())
    }
}
