//! How deeply two recordings cancel.

use std::ops::Range;

use super::plot::{Axis, WIDTH, drawing, lane};
use super::{each, markup};
use crate::audio::null::{Band, Null};
use crate::report::null::db;

/// What the bars span. Sound of 16 bits cancels no deeper, and unrelated sounds leave +3 dB.
const DECIBELS: Range<i32> = -100..10;

/// Nothing where the recordings are exact.
pub fn depths(null: &Null) -> String {
    let (Some(first), Some(last)) = (null.over_time.first(), null.over_time.last()) else {
        return String::new();
    };
    let axis = Axis { seconds: first.seconds.start..last.seconds.end, moment: Some(null.moment()) };
    let x = |seconds| axis.place(seconds) * WIDTH as f64;
    let floor = -DECIBELS.start;
    let bars = each(&null.over_time, |it| {
        let (left, right) = (x(it.seconds.start), x(it.seconds.end));
        format!("M{left:.1} {floor}V{:.1}H{right:.1}V{floor}z", -shown(it.depth_db))
    });
    let levels = [0, -30, -60, -90];
    let rules = each(levels, |level| format!("M0 {}H{WIDTH}", -level));
    let shapes = format!(r#"<path class="zero" d="{rules}"/><path class="bars" d="{bars}"/>"#);
    let ticks = each(levels, |level| {
        let place = percent(level.into());
        format!(
            r#"<span class="tick" aria-hidden="true" style="bottom:{place:.1}%">{level} dB</span>"#
        )
    });
    let alternative = format!("The residual over time; {} overall", db(null.depth_db));
    let picture = drawing(&alternative, -DECIBELS.end..floor, &shapes) + &ticks;
    format!(
        r#"<h3>Depth of the null <small>the shorter the bar, the closer the match</small></h3>{}<table class="bands r"><thead><tr><th>Band<th>Null<th>Residual against A's level in the band<tbody>{}</table>"#,
        axis.figure(
            "The residual against A's level, in A's time.",
            &lane("tall r", "A − B", "", &picture)
        ),
        each(&null.by_band, band)
    )
}

fn band(Band { hz, depth_db, .. }: &Band) -> String {
    format!(
        r#"<tr><td>{:.0}–{:.0} Hz<td>{}<td><i style="width:{:.1}%"></i>"#,
        hz.start,
        hz.end,
        markup(&db(*depth_db)),
        percent(*depth_db)
    )
}

fn shown(decibels: f64) -> f64 {
    decibels.clamp(DECIBELS.start.into(), DECIBELS.end.into())
}

fn percent(decibels: f64) -> f64 {
    100.0 * (shown(decibels) - f64::from(DECIBELS.start)) / DECIBELS.len() as f64
}
