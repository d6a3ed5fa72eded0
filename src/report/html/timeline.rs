//! Each track's notes, the candidate's drawn over the reference's.

use std::collections::BTreeSet;

use maud::{Markup, html};

use super::common::remarks;
use super::plot::{Axis, WIDTH, drawing, lane};
use crate::harness::{NoteSpan, ReportData};
use crate::report::text::time;

/// The least range of a lane, so that a vibrato does not look like a melody.
const LEAST_CENTS: i32 = 600;

pub fn timeline(report_data: &ReportData) -> Markup {
    let names = report_data.notes.iter().flatten().map(|it| it.note.track.as_str());
    // Shorter names first puts `track2` ahead of `track10`.
    let tracks: BTreeSet<(usize, &str)> = names.map(|name| (name.len(), name)).collect();
    if tracks.is_empty() {
        return html! {};
    }
    let axis = Axis { seconds: report_data.window.clone(), moment: report_data.moment };
    let lanes = html! { @for (_, name) in tracks { (track(&axis, name, &report_data.notes)) } };
    let silent =
        ["A", "B"].into_iter().zip(&report_data.notes).filter(|(_, notes)| notes.is_empty());
    let silent = silent.map(|(name, _)| {
        format!("{name} plays no notes here, or lacks the events that would tell of them.")
    });
    let caption = format!(
        "Pitch by track from {}. A is the broad stroke and B the thin one; released notes are faint.{}",
        time(axis.seconds.start),
        if axis.moment.is_some() { " A pitch that only one has is shaded." } else { "" }
    );
    html! { h3 { "Notes" } (axis.figure(&caption, &lanes)) (remarks(silent)) }
}

fn track(axis: &Axis, name: &str, notes: &[Vec<NoteSpan>; 2]) -> Markup {
    let of_side = |side: usize| notes[side].iter().filter(move |it| it.note.track == name);
    let cents = || of_side(0).chain(of_side(1)).map(|it| it.note.cents);
    let (low, high) = (cents().min().unwrap_or(0), cents().max().unwrap_or(0));
    let margin = (LEAST_CENTS - (high - low)).max(0) / 2 + (high - low).max(LEAST_CENTS) / 6;
    let x = |seconds| axis.place(seconds) * WIDTH as f64;
    let layers = [(0, "a"), (1, "b")].into_iter().flat_map(|it| [(it, true), (it, false)]);
    // A side with no notes at all may only lack the events.
    let is_shaded = axis.moment.is_some() && notes.iter().all(|it| !it.is_empty());
    let alone = [0, 1].into_iter().filter(|_| is_shaded).flat_map(|side| {
        of_side(side).filter(move |it| !of_side(1 - side).any(|other| meet(it, other)))
    });
    let (top, bottom) = (-high - margin, margin - low);
    let shapes = html! {
        path.alone d={
            @for NoteSpan { seconds, .. } in alone {
                @let (left, right) = (x(seconds.start), x(seconds.end));
                (format!("M{left:.0} {top}H{right:.0}V{bottom}H{left:.0}z"))
            }
        } {}
        @for ((side, class), is_released) in layers {
            @let strokes = of_side(side).filter(|it| it.note.is_released == is_released);
            path class={ (class) @if is_released { " faint" } } d={
                @for NoteSpan { note, seconds } in strokes {
                    (format!("M{:.0} {}H{:.0}", x(seconds.start), -note.cents, x(seconds.end)))
                }
            } {}
        }
    };
    let range = if pitch(low) == pitch(high) {
        pitch(low)
    } else {
        format!("{}–{}", pitch(low), pitch(high))
    };
    let picture = drawing(&format!("Notes of {name}, {range}"), top..bottom, &shapes);
    lane("notes", name, &range, &picture)
}

/// Whether two strokes have the same pitch at some time.
fn meet(a: &NoteSpan, b: &NoteSpan) -> bool {
    a.note.cents == b.note.cents
        && a.seconds.start < b.seconds.end
        && b.seconds.start < a.seconds.end
}

/// The nearest note, where 6000 cents is C4.
fn pitch(cents: i32) -> String {
    const NAMES: [&str; 12] = ["C", "C♯", "D", "D♯", "E", "F", "F♯", "G", "G♯", "A", "A♯", "B"];
    let key = (cents + 50).div_euclid(100);
    format!("{}{}", NAMES[key.rem_euclid(12) as usize], key.div_euclid(12) - 1)
}
