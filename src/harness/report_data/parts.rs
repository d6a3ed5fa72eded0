//! The sound of both sides within a window, made only of what was compared.

use std::ops::Range;

use super::replay::{Rerunner, SIDES, WINDOW_SECONDS, duration};
use crate::audio::Stereo;
use crate::engine::{SoundPart, Span};
use crate::error::{Result, bail};
use crate::harness::{Playback, Side, Sound};
use crate::trace::Kind;

/// 60 dB below full scale.
const AUDIBLE: u16 = 32;
/// How much is shown ahead of the first sound.
const BREATH_SECONDS: f64 = 0.05;
/// Events may be stamped after their samples, by less than this.
const LOOKAHEAD_SECONDS: f64 = 0.1;

/// The same stretch of both sides.
#[derive(Debug)]
pub struct Part {
    /// Which part of the platform's sound it is, or `None` for an audio file.
    pub voices: Option<SoundPart>,
    /// Samples a second.
    pub rate: u32,
    /// The reference's samples and the candidate's. They are equally long, and not empty.
    pub sides: [Vec<Stereo>; 2],
}

impl Part {
    pub(super) fn new(
        voices: Option<SoundPart>,
        rate: u32,
        mut sides: [Vec<Stereo>; 2],
    ) -> Result<Self> {
        let length = sides[0].len().max(sides[1].len());
        if length == 0 {
            bail!("there are no samples");
        }
        sides.iter_mut().for_each(|side| side.resize(length, [0; 2]));
        Ok(Self { voices, rate, sides })
    }

    /// The reference minus the candidate, clipped to 16 bits.
    pub fn residual(&self) -> Vec<Stereo> {
        let pairs = self.sides[0].iter().zip(&self.sides[1]);
        pairs.map(|(a, b)| [0, 1].map(|side| a[side].saturating_sub(b[side]))).collect()
    }
}

/// The parts, and the kinds of event that make each.
fn plan(rerun: &Rerunner) -> Result<Vec<(SoundPart, Vec<Kind>)>> {
    let compared = &rerun.outcome.kinds;
    let differing = rerun.outcome.divergence.as_ref().and_then(|it| it.kind);
    let plan =
        rerun.platform()?.sound_parts(compared, differing).into_iter().filter_map(|voices| {
            let mut kinds = voices.kinds.to_vec();
            kinds.retain(|kind| compared.contains(kind));
            (!kinds.is_empty()).then_some((voices, kinds))
        });
    let plan: Vec<_> = plan.collect();
    if plan.is_empty() {
        bail!("none of the kinds of event that were compared makes any");
    }
    Ok(plan)
}

fn sound(rerun: &Rerunner, side: Side, kinds: &[Kind], seconds: f64) -> Result<Sound> {
    let source = rerun.start_timed(side, kinds, seconds + LOOKAHEAD_SECONDS)?;
    let length = Some(Span::Time(duration(seconds)));
    rerun.comparison.hear(Box::new(source), &Playback { length, ..Playback::default() })
}

/// The time just before the reference's first sound, or 0 if its first minutes are silent.
pub fn first_sound_seconds(rerun: &Rerunner) -> Result<f64> {
    let kinds: Vec<Kind> = plan(rerun)?.into_iter().flat_map(|(_, kinds)| kinds).collect();
    let seconds = rerun.end_seconds()?.min(60.0 * WINDOW_SECONDS);
    let mut sound = sound(rerun, Side::Reference, &kinds, seconds)?;
    let (mut pcm, mut passed, mut more) = (Vec::new(), 0, true);
    while more {
        more = sound.read(&mut pcm)?;
        let is_audible = |sample: &Stereo| sample.iter().any(|it| it.unsigned_abs() > AUDIBLE);
        if let Some(index) = pcm.iter().position(is_audible) {
            let onset = (passed + index) as f64 / f64::from(sound.rate());
            return Ok((onset - BREATH_SECONDS).max(0.0));
        }
        passed += pcm.drain(..).len();
    }
    Ok(0.0)
}

pub fn hear(rerun: &Rerunner, window: &Range<f64>) -> Result<Vec<Part>> {
    let part = |(voices, kinds): (SoundPart, Vec<Kind>)| {
        let [a, b] = SIDES.map(|side| excerpt(sound(rerun, side, &kinds, window.end)?, window));
        let ((rate, a), (_, b)) = (a?, b?);
        Part::new(Some(voices), rate, [a, b])
    };
    plan(rerun)?.into_iter().map(part).collect()
}

/// The rate, and the samples from the window's start on.
fn excerpt(mut sound: Sound, window: &Range<f64>) -> Result<(u32, Vec<Stereo>)> {
    let mut ahead = (window.start * f64::from(sound.rate())).round() as usize;
    let (mut pcm, mut more) = (Vec::new(), true);
    while more {
        more = sound.read(&mut pcm)?;
        ahead -= pcm.drain(..ahead.min(pcm.len())).len();
    }
    Ok((sound.rate(), pcm))
}
