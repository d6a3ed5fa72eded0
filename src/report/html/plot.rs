//! Lanes above a shared axis of time.
//!
//! A lane's picture is stretched to the page's width, so all lettering is HTML, placed in percent.

use std::ops::Range;

use super::{each, markup};

/// The width of every picture, in its own units.
pub const WIDTH: usize = 1000;
const MOST_TICKS: f64 = 7.0;

/// A stretch of time, and the moment to mark in it.
pub struct Axis {
    pub seconds: Range<f64>,
    pub moment: Option<f64>,
}

impl Axis {
    /// 0 at its start and 1 at its end.
    pub fn place(&self, seconds: f64) -> f64 {
        (seconds - self.seconds.start) / (self.seconds.end - self.seconds.start)
    }

    /// `caption` is text. The playhead finds the times in the attributes.
    pub fn figure(&self, caption: &str, lanes: &str) -> String {
        let mark = self.moment.map(|it| self.place(it)).filter(|it| (0.0..=1.0).contains(it));
        let mark =
            each(mark, |it| format!(r#"<i class="mark" style="left:{:.2}%"></i>"#, 100.0 * it));
        format!(
            r#"<figure><figcaption>{}</figcaption><div class="plot" data-start="{:.6}" data-end="{:.6}">{lanes}{mark}<i class="playhead" hidden></i></div><div class="axis" aria-hidden="true">{}</div></figure>"#,
            markup(caption),
            self.seconds.start,
            self.seconds.end,
            self.ticks()
        )
    }

    /// At multiples of 1, 2 or 5 times a power of ten.
    fn ticks(&self) -> String {
        let least = (self.seconds.end - self.seconds.start) / MOST_TICKS;
        let power = 10f64.powf(least.log10().floor());
        let mut steps = [1.0, 2.0, 5.0].into_iter().map(|it| it * power);
        let step = steps.find(|&it| it >= least).unwrap_or(10.0 * power);
        let decimals = (-step.log10() - 1e-9).ceil().clamp(0.0, 6.0) as usize;
        let first = (self.seconds.start / step).ceil();
        let times = (0..=MOST_TICKS as u8).map(|index| (first + f64::from(index)) * step);
        each(times.filter(|&it| self.place(it) < 0.97), |it| {
            format!(r#"<span style="left:{:.2}%">{it:.decimals$} s</span>"#, 100.0 * self.place(it))
        })
    }
}

/// `name` and `scale` are text.
pub fn lane(class: &str, name: &str, scale: &str, picture: &str) -> String {
    format!(
        r#"<div class="lane {class}"><span class="name">{}<small>{}</small></span>{picture}</div>"#,
        markup(name),
        markup(scale)
    )
}

/// A drawing that is [`WIDTH`] wide and spans `heights` from top to bottom.
pub fn drawing(alternative: &str, heights: Range<i32>, shapes: &str) -> String {
    format!(
        r#"<svg role="img" aria-label="{}" viewBox="0 {} {WIDTH} {}" preserveAspectRatio="none">{shapes}</svg>"#,
        markup(alternative),
        heights.start,
        heights.len()
    )
}
