//! Describes the result of a null test, which subtracts one recording from another.

use super::text::{count, time};
use crate::audio::null::{Alignment, DriftCause, FLOOR_DB, Null, Stretch};

/// The number of depth figures that fit on one line.
const COLUMNS: usize = 10;

/// Returns the summary that follows the verdict on the same line.
pub(super) fn headline(null: &Null) -> String {
    if null.is_exact {
        let (samples, rate) = (null.samples[0], null.rates[0]);
        let silent = if null.is_silent[0] { ", all silent" } else { "" };
        let length = time(samples as f64 / f64::from(rate));
        return format!("bit-exact; {} at {rate} Hz, {length}{silent}", count(samples, "sample"));
    }
    let Some(alignment) = null.alignment else {
        let cause = match null.is_silent {
            [true, true] => "; both are silent",
            [true, false] => "; A is silent",
            [false, true] => "; B is silent",
            [false, false] => "",
        };
        return format!("no alignment was found{cause}");
    };
    let remark = match (alignment.is_rough, alignment.is_swapped) {
        (true, _) => "the loudness lines up but the waveforms do not; ",
        (_, true) => "left and right are swapped; ",
        _ => "",
    };
    let worst = null.worst.as_ref().map_or(null.depth_db, |it| it.depth_db);
    let standard = match (null.tolerance_db, null.is_same) {
        (Some(db), true) => format!("within the tolerance of {db} dB, not bit-exact"),
        (Some(db), false) => format!("the tolerance is {db} dB"),
        (None, _) => "not bit-exact, and no --tolerance was given".to_owned(),
    };
    let cause = alignment.drift_cause.map_or("", |cause| match cause {
        DriftCause::BAt60Fps => "B is 0.46% fast, as at 60 frames a second instead of 59.7275; ",
        DriftCause::AAt60Fps => "A is 0.46% fast, as at 60 frames a second instead of 59.7275; ",
    });
    format!("{cause}{remark}null {} overall, {} at worst; {standard}", db(null.depth_db), db(worst))
}

/// The alignment and the worst moment, as labels and texts. Exact recordings need none.
pub(super) fn describe(detail: &mut dyn FnMut(&str, &str), null: &Null) {
    if null.is_exact {
        return;
    }
    let lengths = [0, 1].map(|n| {
        let (samples, rate) = (null.samples[n], null.rates[n]);
        let length = time(samples as f64 / f64::from(rate));
        format!("{} at {rate} Hz, {length}", count(samples, "sample"))
    });
    detail("A", &lengths[0]);
    detail("B", &lengths[1]);
    if let Some(sample) = null.first_difference {
        let at = time(sample as f64 / f64::from(null.rates[0]));
        detail("first", &format!("sample {sample} ({at}) differs, before any alignment"));
    }
    let Some(alignment) = &null.alignment else { return };
    describe_alignment(detail, alignment);
    if let Some(cause) = alignment.drift_cause {
        let [fast, slow] = if cause == DriftCause::BAt60Fps { ["B", "A"] } else { ["A", "B"] };
        let text = format!("{fast} seems to run at 60 frames a second, and {slow} at 59.7275");
        detail("cause", &text);
    }
    let ends = [("before", null.unmatched_head_seconds), ("after", null.unmatched_tail_seconds)];
    for (place, seconds) in ends {
        for (seconds, [own, other]) in seconds.into_iter().zip([["A", "B"], ["B", "A"]]) {
            if seconds >= 0.0005 {
                let length = time(seconds);
                let text = format!("{length} of {own} {place} {other}; sound there is residual");
                detail("unmatched", &text);
            }
        }
    }
    if let Some(Stretch { seconds, depth_db }) =
        null.worst.as_ref().filter(|it| it.depth_db > FLOOR_DB)
    {
        let sign = if seconds.start < 0.0 { "-" } else { "" };
        let at = time(seconds.start.abs());
        detail("worst", &format!("{} in the 20 ms from {sign}{at} of A", db(*depth_db)));
    }
}

fn describe_alignment(detail: &mut dyn FnMut(&str, &str), alignment: &Alignment) {
    let &Alignment { offset_samples, offset_seconds, gain_db, drift_ppm, .. } = alignment;
    let sense = |value: f64, [above, below]: [&str; 2]| match value {
        0.0 => String::new(),
        _ => format!(": B is {}", if value > 0.0 { above } else { below }),
    };
    if alignment.is_rough {
        let late = sense(offset_seconds * 1000.0, ["late", "early"]);
        detail("offset", &format!("about {offset_seconds:+.3} s{late}"));
        detail("gain", &format!("about {gain_db:+.1} dB"));
        detail("drift", &format!("about {drift_ppm:+.0} ppm"));
        return;
    }
    let [offset_samples, gain_db, drift_ppm] = [offset_samples, gain_db, drift_ppm].map(hundredths);
    let late = sense(offset_samples, ["late", "early"]);
    detail("offset", &format!("{offset_samples:+.2} samples ({offset_seconds:+.6} s){late}"));
    let polarity = if alignment.is_inverted { "inverted" } else { "same polarity" };
    detail("gain", &format!("{gain_db:+.2} dB, {polarity}"));
    detail("drift", &format!("{drift_ppm:+.2} ppm{}", sense(drift_ppm, ["fast", "slow"])));
}

/// The depths over time and by band, unless the null is complete or nothing was aligned.
pub(super) fn describe_depths(detail: &mut dyn FnMut(&str, &str), null: &Null) {
    if null.alignment.is_none() || null.worst.as_ref().is_none_or(|it| it.depth_db <= FLOOR_DB) {
        return;
    }
    let columns = null.over_time.chunks(null.over_time.len().div_ceil(COLUMNS).max(1));
    let over_time = columns.map(|parts| {
        let worst = parts.iter().map(|it| it.depth_db).fold(FLOOR_DB, f64::max);
        (format!("{:.1}", hundredths(parts[0].seconds.start)), worst)
    });
    table(detail, "from (s)", &over_time.collect::<Vec<_>>());
    let by_band = null.by_band.iter().map(|it| (format!("{:.0}", it.hz.start), it.depth_db));
    table(detail, "from (Hz)", &by_band.collect::<Vec<_>>());
}

fn table(detail: &mut dyn FnMut(&str, &str), label: &str, columns: &[(String, f64)]) {
    let heads: Vec<String> = columns.iter().map(|(head, _)| format!("{head:>6}")).collect();
    let depths: Vec<String> = columns.iter().map(|(_, depth)| format!("{depth:>6.1}")).collect();
    detail(label, &heads.join(" "));
    detail("  null (dB)", &depths.join(" "));
}

/// Rounds to two decimals, as printed, and removes the sign from a zero.
fn hundredths(value: f64) -> f64 {
    (value * 100.0).round() / 100.0 + 0.0
}

pub(super) fn db(depth: f64) -> String {
    if depth <= FLOOR_DB { "complete".to_owned() } else { format!("{depth:.1} dB") }
}
