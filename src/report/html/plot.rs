//! Lanes above a shared axis of time.
//!
//! A lane's picture is stretched to the page's width, so all lettering is HTML, placed in percent.

use std::ops::Range;

use maud::{Markup, html};

/// The width of every picture, in its own units.
pub const WIDTH: usize = 1000;
const MOST_TICKS: f64 = 7.0;

/// A stretch of time, and the moment to mark in it.
pub struct Axis {
    pub seconds: Range<f64>,
    pub moment: Option<f64>,
}

impl Axis {
    /// Returns the position of a time on the axis, from 0 at the start to 1 at the end.
    pub fn place(&self, seconds: f64) -> f64 {
        (seconds - self.seconds.start) / (self.seconds.end - self.seconds.start)
    }

    /// Puts `lanes` above this axis. The page's script reads the `data-` times to place the playhead.
    pub fn figure(&self, caption: &str, lanes: &Markup) -> Markup {
        let mark = self.moment.map(|it| self.place(it)).filter(|it| (0.0..=1.0).contains(it));
        let [start, end] = [self.seconds.start, self.seconds.end].map(|it| format!("{it:.6}"));
        html! {
            figure {
                figcaption { (caption) }
                div.plot data-start=(start) data-end=(end) {
                    (lanes)
                    @if let Some(place) = mark { i.mark style=(left(place)) {} }
                    i.playhead hidden {}
                }
                div.axis aria-hidden="true" { (self.ticks()) }
            }
        }
    }

    /// Returns labels at multiples of 1, 2 or 5 times a power of ten.
    fn ticks(&self) -> Markup {
        let least = (self.seconds.end - self.seconds.start) / MOST_TICKS;
        let power = 10f64.powf(least.log10().floor());
        let mut steps = [1.0, 2.0, 5.0].into_iter().map(|it| it * power);
        let step = steps.find(|&it| it >= least).unwrap_or(10.0 * power);
        let decimals = (-step.log10() - 1e-9).ceil().clamp(0.0, 6.0) as usize;
        let first = (self.seconds.start / step).ceil();
        let times = (0..=MOST_TICKS as u8).map(|index| (first + f64::from(index)) * step);
        html! {
            @for seconds in times.filter(|&it| self.place(it) < 0.97) {
                span style=(left(self.place(seconds))) { (format!("{seconds:.decimals$} s")) }
            }
        }
    }
}

/// Returns the style that puts an element at `place`, from 0 at the left edge to 1 at the right.
fn left(place: f64) -> String {
    format!("left:{:.2}%", 100.0 * place)
}

/// Returns one row of a figure: a picture, labelled with its name and scale.
pub fn lane(class: &str, name: &str, scale: &str, picture: &Markup) -> Markup {
    html! { div class={ "lane " (class) } { span.name { (name) small { (scale) } } (picture) } }
}

/// Returns an SVG drawing that is [`WIDTH`] wide and spans `heights` from top to bottom.
pub fn drawing(alternative: &str, heights: Range<i32>, shapes: &Markup) -> Markup {
    let view_box = format!("0 {} {WIDTH} {}", heights.start, heights.len());
    html! {
        svg role="img" aria-label=(alternative) viewBox=(view_box) preserveAspectRatio="none" {
            (shapes)
        }
    }
}
