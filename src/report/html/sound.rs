//! One part of the sound: clips, waveforms and spectrograms of both sides and their residual.

use std::io::Cursor;

use maud::{Markup, html};

use super::common::{data_url, remarks};
use super::plot::{Axis, lane};
use super::spectrogram::{scale, spectrogram};
use super::waveform::{curve, outline, peak, waveform};
use crate::audio::{AudioFormat, Labels, Stereo};
use crate::engine::SoundPart;
use crate::error::Result;
use crate::harness::{Part, ReportData};
use crate::report::text::time;
use crate::trace::{Kind, Outcome, Timing};

/// The width of the zoomed plot. Half of this reaches back from a mixer's sound to the frame that
/// made the sound.
const ZOOM_SECONDS: f64 = 0.045;

/// A, B or the residual.
#[derive(Clone, Copy)]
struct PlottedSignal<'a> {
    /// The class in the style sheet that gives its colour.
    class: &'static str,
    name: &'static str,
    pcm: &'a [Stereo],
}

type Signals<'a> = [PlottedSignal<'a>; 3];

pub fn sound(report_data: &ReportData, part: &Part, outcome: Option<&Outcome>) -> Markup {
    let source = part.voices.and_then(|voices| voices.source);
    let name = source.map_or("Sound".to_owned(), |source| format!("Sound of {source}"));
    let ([a, b], residual) = (&part.sides, part.residual());
    if peak(a).max(peak(b)) == 0 {
        return html! { h3 { (name) " " small { "both sides are silent in these seconds" } } };
    }
    let signals = [("a", "A", &a[..]), ("b", "B", b), ("r", "A − B", &residual)]
        .map(|(class, name, pcm)| PlottedSignal { class, name, pcm });
    let axis = Axis { seconds: report_data.window.clone(), moment: report_data.moment };
    let caveat = match outcome {
        Some(it) => on_phase(it, part.voices),
        None => Some(
            "Where an alignment was found, B is shown and played with its offset, gain, polarity \
             and drift taken out. Both are rounded to 16 bits here, but not for the verdict.",
        ),
    };
    let media = |made: Result<Markup>| made.unwrap_or_else(|cause| remarks([cause.to_string()]));
    // When the item has a difference, a part without one is less interesting and starts collapsed.
    let is_open = a != b || report_data.moment.is_none() || report_data.parts.len() == 1;
    html! {
        details.sound open[is_open] {
            summary { h3 { (name) " " small { (depth(part, &residual)) } } }
            (remarks(caveat))
            @if report_data.has_clips {
                (media(clips(&signals, part.rate, axis.seconds.start)))
            } @else {
                (remarks(["A match has no clips, which would hold the game's music; --clips adds them."]))
            }
            (waveforms(&axis, &signals))
            (zoom(&axis, &signals, part))
            (media(spectrograms(&axis, &signals, part.rate)))
        }
    }
}

/// Returns a caveat about free-running waves, whose phase depends on the cycle of a write.
fn on_phase(outcome: &Outcome, voices: Option<SoundPart>) -> Option<&'static str> {
    if outcome.tolerance_seconds.is_some() {
        return Some(
            "Times were compared within a tolerance, so waves that are the same may differ in \
             phase and leave a residual. Here that is no fault; compare the spectrograms.",
        );
    }
    (outcome.timing == Timing::Frame && voices.is_some_and(|it| it.kinds.contains(&Kind::Write))).then_some(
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

fn clips(signals: &Signals, rate: u32, start_seconds: f64) -> Result<Markup> {
    let start = format!("{start_seconds:.6}");
    Ok(html! {
        div.clips {
            @for signal in signals {
                div class=(signal.class) {
                    b { (signal.name) }
                    audio controls preload="metadata" aria-label={ "Clip of " (signal.name) }
                        data-start=(start) src=(flac_url(signal.pcm, rate)?) {}
                }
            }
        }
    })
}

fn flac_url(pcm: &[Stereo], rate: u32) -> Result<String> {
    let mut flac = Cursor::new(Vec::new());
    AudioFormat::Flac.write(&mut flac, &Labels { rate, ..Labels::default() }, |samples| {
        samples.extend(pcm);
        Ok(false)
    })?;
    Ok(data_url("audio/flac", flac.get_ref()))
}

/// Returns the peak that fills the lanes of A and B, the peak that fills the residual's lane, and a
/// label for the residual's scale.
fn scales([a, b, residual]: [&[Stereo]; 3]) -> (u16, u16, String) {
    let (full, residual) = (peak(a).max(peak(b)), peak(residual));
    match full.checked_div(residual).map(|ratio| 1 << ratio.max(1).ilog2()) {
        None => (full, full, "silent".to_owned()),
        Some(1) if residual > full => (residual, residual, String::new()),
        Some(1) => (full, full, String::new()),
        Some(gain) => (full, full / gain, format!("enlarged ×{gain}")),
    }
}

fn waveforms(axis: &Axis, signals: &Signals) -> Markup {
    let (full, of_residual, enlarged) = scales(signals.map(|signal| signal.pcm));
    let lanes = html! {
        @for &PlottedSignal { class, name, pcm } in signals {
            @let (peak, scale) = if class == "r" { (of_residual, &*enlarged) } else { (full, "") };
            @let picture = waveform(&format!("Waveform of {name}"), &outline(class, pcm, peak));
            (lane(class, name, scale, &picture))
        }
    };
    let level = format!("{:.1}", 20.0 * (f64::from(full) / 32768.0).log10()).replace('-', "−");
    axis.figure(
        &format!("Waveforms of both channels. A lane's edge is at {level} dB of full scale."),
        &lanes,
    )
}

/// Plots single samples where the sound first differs. That is often some frames after the events
/// first differ.
fn zoom(axis: &Axis, signals: &Signals, part: &Part) -> Markup {
    let (rate, residual) = (f64::from(part.rate), signals[2].pcm);
    let seconds = |index: usize| axis.seconds.start + index as f64 / rate;
    let onset = residual.iter().position(|it| *it != [0; 2]);
    let (Some(moment), Some(onset)) = (axis.moment, onset) else { return html! {} };
    // Recordings and captures leave some residual everywhere.
    let (focus, place) = if part.voices.is_none() || seconds(onset) < moment - ZOOM_SECONDS {
        (((moment - axis.seconds.start) * rate) as usize, "at the mark".to_owned())
    } else {
        (onset, format!("where the residual begins, at {}", time(seconds(onset))))
    };
    let length = ((ZOOM_SECONDS * rate) as usize).min(residual.len());
    let start = focus.saturating_sub(length / 2).min(residual.len() - length);
    let [a, b, residual] = signals.map(|signal| &signal.pcm[start..start + length]);
    let loudness = |channel: usize| residual.iter().map(|it| it[channel].unsigned_abs()).max();
    let channel = usize::from(loudness(1) > loudness(0));
    let (full, of_residual, enlarged) = scales([a, b, residual]);
    let both = html! { (curve("a", a, channel, full)) (curve("b", b, channel, full)) };
    let residual = curve("r", residual, channel, of_residual);
    let lanes = html! {
        (lane("both", "A and B", "", &waveform("A and B, sample by sample", &both)))
        (lane("r", "A − B", &enlarged, &waveform("The residual, sample by sample", &residual)))
    };
    let axis = Axis { seconds: seconds(start)..seconds(start + length), moment: Some(moment) };
    axis.figure(&format!("The {} channel {place}.", ["left", "right"][channel]), &lanes)
}

fn spectrograms(axis: &Axis, signals: &Signals, rate: u32) -> Result<Markup> {
    let lanes = html! {
        @for &PlottedSignal { class, name, pcm } in signals {
            (lane(&format!("spectrum {class}"), name, "", &spectrogram(name, pcm, rate)?))
        }
    };
    Ok(html! { (axis.figure("Spectrograms, all on one scale.", &lanes)) (scale()) })
}
