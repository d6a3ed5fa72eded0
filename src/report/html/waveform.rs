//! Samples as drawings.

use maud::{Markup, html};

use super::plot::{WIDTH, drawing};
use crate::audio::Stereo;

/// From the middle of a lane to its edge, in the drawing's units.
const HEIGHT: i32 = 100;

/// The greatest magnitude.
pub fn peak(pcm: &[Stereo]) -> u16 {
    pcm.as_flattened().iter().map(|it| it.unsigned_abs()).max().unwrap_or(0)
}

/// A drawing of shapes from [`outline`] and [`curve`].
pub fn waveform(alternative: &str, shapes: &Markup) -> Markup {
    let shapes = html! { path.zero d={ "M0 0H" (WIDTH) } {} (shapes) };
    drawing(alternative, -HEIGHT - 8..HEIGHT + 8, &shapes)
}

fn height(sample: i16, peak: u16) -> i32 {
    -i32::from(sample) * HEIGHT / i32::from(peak.max(1))
}

/// Draws the least and greatest sample of either channel in each column, so that no click is
/// missed.
pub fn outline(class: &str, pcm: &[Stereo], peak: u16) -> Markup {
    let column = |x: usize| {
        let start = x * pcm.len() / WIDTH;
        pcm[start..((x + 1) * pcm.len() / WIDTH).max(start + 1)].as_flattened().iter().copied()
    };
    let point = |x, sample: Option<i16>| format!("{x},{} ", height(sample.unwrap_or(0), peak));
    let top = (0..WIDTH).map(|x| point(x, column(x).max()));
    let bottom = (0..WIDTH).rev().map(|x| point(x, column(x).min()));
    html! { polygon class=(class) points=(top.chain(bottom).collect::<String>()) {} }
}

/// Draws every sample of one channel.
pub fn curve(class: &str, pcm: &[Stereo], channel: usize, peak: u16) -> Markup {
    let points = pcm.iter().enumerate().map(|(index, sample)| {
        let x = (index * WIDTH) as f64 / pcm.len() as f64;
        format!("{x:.1},{} ", height(sample[channel], peak))
    });
    html! { polyline class=(class) points=(points.collect::<String>()) {} }
}
