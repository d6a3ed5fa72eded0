//! One part of the sound: clips, waveforms and spectrograms of both sides and their residual.

use std::io::Cursor;

use super::plot::{Axis, lane};
use super::spectrogram::{scale, spectrogram};
use super::waveform::{curve, outline, peak, waveform};
use super::{data_url, each, remarks};
use crate::audio::{Format, Labels, Stereo};
use crate::engine::SoundPart;
use crate::error::Result;
use crate::harness::{Exhibit, Part};
use crate::report::text::time;
use crate::trace::{Comparison, Kind, Timing};

/// Half of it reaches back from a mixer's sound to the frame that made it.
const ZOOM_SECONDS: f64 = 0.045;

/// A class of the style sheet, a name and samples: of A, B and the residual.
type Signals<'a> = [(&'static str, &'static str, &'a [Stereo]); 3];

pub fn sound(exhibit: &Exhibit, part: &Part, comparison: Option<&Comparison>) -> String {
    let source = part.voices.and_then(|voices| voices.source);
    let name = source.map_or("Sound".to_owned(), |source| format!("Sound of {source}"));
    let ([a, b], residual) = (&part.sides, part.residual());
    if peak(a).max(peak(b)) == 0 {
        return format!("<h3>{name} <small>both sides are silent in these seconds</small></h3>");
    }
    let signals = [("a", "A", &a[..]), ("b", "B", b), ("r", "A − B", &residual)];
    let axis = Axis { seconds: exhibit.window.clone(), moment: exhibit.moment };
    let caveat = match comparison {
        Some(it) => on_phase(it, part.voices),
        None => Some(
            "Where an alignment was found, B is shown and played with its offset, gain, polarity \
             and drift taken out. Both are rounded to 16 bits here, but not for the verdict.",
        ),
    };
    let media = |made: Result<String>| made.unwrap_or_else(|cause| remarks([cause.to_string()]));
    // Beside a difference, a part that has none is of less interest.
    let is_open = a != b || exhibit.moment.is_none() || exhibit.parts.len() == 1;
    format!(
        r#"<details class="sound"{}><summary><h3>{name} <small>{}</small></h3></summary>{}{}{}{}{}</details>"#,
        if is_open { " open" } else { "" },
        depth(part, &residual),
        remarks(caveat),
        if exhibit.has_clips {
            media(clips(&signals, part.rate, axis.seconds.start))
        } else {
            remarks(["A match has no clips, which would hold the game's music; --clips adds them."])
        },
        waveforms(&axis, &signals),
        zoom(&axis, &signals, part),
        media(spectrograms(&axis, &signals, part.rate)),
    )
}

/// What a reader must know of waves that run freely, whose phase depends on the cycle of a write.
fn on_phase(comparison: &Comparison, voices: Option<SoundPart>) -> Option<&'static str> {
    if comparison.tolerance_seconds.is_some() {
        return Some(
            "Times were compared within a tolerance, so waves that are the same may differ in \
             phase and leave a residual. Here that is no fault; compare the spectrograms.",
        );
    }
    (comparison.timing == Timing::Frame && voices.is_some_and(|it| it.kinds.contains(&Kind::Write))).then_some(
        "Cycles were not compared, so the writes of both sides are sounded at the start of their \
         frame. Rendered at their own cycles, the waves may differ in phase, which is no fault.",
    )
}

fn depth(part: &Part, residual: &[Stereo]) -> String {
    let reference = &part.sides[0];
    let energy =
        |pcm: &[Stereo]| pcm.as_flattened().iter().map(|&it| f64::from(it).powi(2)).sum::<f64>();
    match (peak(reference), peak(residual)) {
        (_, 0) if part.voices.is_none() => {
            "in these seconds, no residual reaches 16 bits".to_owned()
        }
        (_, 0) => "A and B cancel exactly in these seconds".to_owned(),
        (0, _) => "only B sounds in these seconds".to_owned(),
        _ => {
            let decibels = 10.0 * (energy(residual) / energy(reference)).log10();
            format!("the residual is at {decibels:+.1} dB against A in these seconds")
                .replace('-', "−")
        }
    }
}

fn clips(signals: &Signals, rate: u32, start_seconds: f64) -> Result<String> {
    let clip = |&(class, name, pcm): &(&str, &str, &[Stereo])| {
        let mut flac = Cursor::new(Vec::new());
        Format::Flac.write(&mut flac, &Labels { rate, ..Labels::default() }, |samples| {
            samples.extend(pcm);
            Ok(false)
        })?;
        Ok(format!(
            r#"<div class="{class}"><b>{name}</b><audio controls preload="metadata" aria-label="Clip of {name}" data-start="{start_seconds:.6}" src="{}"></audio></div>"#,
            data_url("audio/flac", flac.get_ref())
        ))
    };
    Ok(format!(
        r#"<div class="clips">{}</div>"#,
        signals.iter().map(clip).collect::<Result<String>>()?
    ))
}

/// The peak at which both sides fill their lanes, that for the residual, and what to say of it.
fn scales([a, b, residual]: [&[Stereo]; 3]) -> (u16, u16, String) {
    let (full, residual) = (peak(a).max(peak(b)), peak(residual));
    match full.checked_div(residual).map(|ratio| 1 << ratio.max(1).ilog2()) {
        None => (full, full, "silent".to_owned()),
        Some(1) if residual > full => (residual, residual, String::new()),
        Some(1) => (full, full, String::new()),
        Some(gain) => (full, full / gain, format!("enlarged ×{gain}")),
    }
}

fn waveforms(axis: &Axis, signals: &Signals) -> String {
    let (full, of_residual, enlarged) = scales(signals.map(|it| it.2));
    let lanes = each(signals, |&(class, name, pcm)| {
        let (peak, scale) = if class == "r" { (of_residual, &*enlarged) } else { (full, "") };
        lane(
            class,
            name,
            scale,
            &waveform(&format!("Waveform of {name}"), &outline(class, pcm, peak)),
        )
    });
    let level = format!("{:.1}", 20.0 * (f64::from(full) / 32768.0).log10()).replace('-', "−");
    axis.figure(
        &format!("Waveforms of both channels. A lane's edge is at {level} dB of full scale."),
        &lanes,
    )
}

/// Single samples where the sound parts, which is often some frames after the events do.
fn zoom(axis: &Axis, signals: &Signals, part: &Part) -> String {
    let (rate, residual) = (f64::from(part.rate), signals[2].2);
    let seconds = |index: usize| axis.seconds.start + index as f64 / rate;
    let onset = residual.iter().position(|it| *it != [0; 2]);
    let (Some(moment), Some(onset)) = (axis.moment, onset) else { return String::new() };
    // Recordings and captures leave some residual everywhere.
    let (focus, place) = if part.voices.is_none() || seconds(onset) < moment - ZOOM_SECONDS {
        (((moment - axis.seconds.start) * rate) as usize, "at the mark".to_owned())
    } else {
        (onset, format!("where the residual begins, at {}", time(seconds(onset))))
    };
    let length = ((ZOOM_SECONDS * rate) as usize).min(residual.len());
    let start = focus.saturating_sub(length / 2).min(residual.len() - length);
    let [a, b, residual] = signals.map(|it| &it.2[start..start + length]);
    let loudness = |channel: usize| residual.iter().map(|it| it[channel].unsigned_abs()).max();
    let channel = usize::from(loudness(1) > loudness(0));
    let (full, of_residual, enlarged) = scales([a, b, residual]);
    let both = curve("a", a, channel, full) + &curve("b", b, channel, full);
    let residual = curve("r", residual, channel, of_residual);
    let lanes = lane("both", "A and B", "", &waveform("A and B, sample by sample", &both))
        + &lane("r", "A − B", &enlarged, &waveform("The residual, sample by sample", &residual));
    let axis = Axis { seconds: seconds(start)..seconds(start + length), moment: Some(moment) };
    axis.figure(&format!("The {} channel {place}.", ["left", "right"][channel]), &lanes)
}

fn spectrograms(axis: &Axis, signals: &Signals, rate: u32) -> Result<String> {
    let lanes = signals.iter().map(|&(class, name, pcm)| {
        Ok(lane(&format!("spectrum {class}"), name, "", &spectrogram(name, pcm, rate)?))
    });
    let lanes = lanes.collect::<Result<String>>()?;
    Ok(axis.figure("Spectrograms, all on one scale.", &lanes) + &scale())
}
