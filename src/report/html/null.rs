//! How deeply two recordings cancel.

use std::ops::Range;

use maud::{Markup, html};

use super::common::tick;
use super::plot::{Axis, WIDTH, drawing, lane};
use crate::audio::null::{Band, Null};
use crate::report::null::db;

/// The range of the bars. 16-bit sound cancels no deeper, and unrelated sounds leave +3 dB.
const DECIBELS: Range<i32> = -100..10;

/// Plots the depth of the null over time and by band. Recordings that are exactly equal get no
/// plot.
pub fn depths(null: &Null) -> Markup {
    let (Some(first), Some(last)) = (null.over_time.first(), null.over_time.last()) else {
        return html! {};
    };
    let axis = Axis { seconds: first.seconds.start..last.seconds.end, moment: Some(null.moment()) };
    let x = |seconds| axis.place(seconds) * WIDTH as f64;
    let floor = -DECIBELS.start;
    let levels = [0, -30, -60, -90];
    let shapes = html! {
        path.zero d={ @for level in levels { "M0 " (-level) "H" (WIDTH) } } {}
        path.bars d={
            @for stretch in &null.over_time {
                @let (left, right) = (x(stretch.seconds.start), x(stretch.seconds.end));
                (format!("M{left:.1} {floor}V{:.1}H{right:.1}V{floor}z", -shown(stretch.depth_db)))
            }
        } {}
    };
    let alternative = format!("The residual over time; {} overall", db(null.depth_db));
    let picture = html! {
        (drawing(&alternative, -DECIBELS.end..floor, &shapes))
        @for level in levels { (tick(percent(level.into()), &format!("{level} dB"))) }
    };
    let lane = lane("tall r", "A − B", "", &picture);
    html! {
        h3 { "Depth of the null " small { "the shorter the bar, the closer the match" } }
        (axis.figure("The residual against A's level, in A's time.", &lane))
        table.bands.r {
            thead {
                tr { th { "Band" } th { "Null" } th { "Residual against A's level in the band" } }
            }
            tbody { @for it in &null.by_band { (band(it)) } }
        }
    }
}

fn band(Band { hz, depth_db, .. }: &Band) -> Markup {
    html! {
        tr {
            td { (format!("{:.0}–{:.0} Hz", hz.start, hz.end)) }
            td { (db(*depth_db)) }
            td { i style=(format!("width:{:.1}%", percent(*depth_db))) {} }
        }
    }
}

fn shown(decibels: f64) -> f64 {
    decibels.clamp(DECIBELS.start.into(), DECIBELS.end.into())
}

fn percent(decibels: f64) -> f64 {
    100.0 * (shown(decibels) - f64::from(DECIBELS.start)) / DECIBELS.len() as f64
}
