//! Compares two traces by their notes alone, whatever their clocks and their numbers for tracks.
//!
//! The notes of both are gathered first, since a steady difference in tempo shows only over the
//! whole song. They are few: [`gather::MAX_NOTES`] bounds the memory.

mod fit;
mod gather;
mod pairing;

use self::fit::{Line, MAX_TEMPO_ERROR};
use self::gather::{Performance, PlayedNote};
use self::pairing::{Mismatch, Window};
use super::groups::Groups;
use super::selection::Selection;
use super::{Afterwards, DescribedEvent, Difference, Divergence, NoteFit, Outcome, Rules};
use crate::error::{Result, bail};
use crate::text::format_millis;
use crate::trace::{Body, Event, Kind, Source};

/// The names that patterns can pick at this level.
const FIELDS: [&str; 6] = ["track", "key", "velocity", "time", "length", "tempo"];
/// By how much a time may be off where both sides have exact times. Doom's tick is 7 ms.
const EXACT_TOLERANCE_SECONDS: f64 = 0.005;
/// The same in frames, where a side has only those. Each such side rounds by up to half a frame
/// either way, and the fitted line is a little uncertain.
const TOLERANCE_FRAMES: f64 = 1.25;

pub(super) fn compare(
    reference: &mut dyn Source,
    candidate: &mut dyn Source,
    rules: &Rules,
    selection: &Selection,
) -> Result<Outcome> {
    let headers = [reference.header().clone(), candidate.header().clone()];
    selection.check_patterns(|| FIELDS.map(|it| (Kind::Note, format!("note.{it}"))).into())?;
    if headers.iter().any(|header| header.digest) {
        bail!(NotComparable, "digests cannot be compared at the level `notes`");
    }
    if rules.kinds.as_ref().is_some_and(|kinds| kinds != &[Kind::Note]) {
        bail!(Usage, "--level notes compares only the kind `note`; leave out --kinds");
    }
    let keeps_tracks = selection.selects_field(Kind::Note, "note", "track");
    // Of the original's inputs, only the calls of a program bear on its notes.
    let a = Performance::gather(reference, rules, keeps_tracks, f64::INFINITY, &mut |call| {
        candidate.tell(call);
    })?;
    if !a.has_notes() && headers[0].lists(Kind::Note) != Some(true) {
        bail!(
            NotComparable,
            "the reference has no `note` events. `record --kinds note` keeps them, for a driver \
             that has notes"
        );
    }
    let reach = a.seconds * (1.0 + MAX_TEMPO_ERROR) + 1.0;
    let b = Performance::gather(candidate, rules, keeps_tracks, reach, &mut |_| {})?;

    let frame_seconds = a.frame_seconds.or(b.frame_seconds);
    let tolerance = frame_seconds.map_or(EXACT_TOLERANCE_SECONDS, |it| TOLERANCE_FRAMES * it);
    let tracks = pairing::pair_tracks(&a, &b, tolerance);
    let line = Line::fit(&tracks, tolerance);
    let window = window([&a, &b], line, tolerance, rules);
    let is_compared = |note: &&PlayedNote| window.holds(note.start);
    let count = a.notes().filter(is_compared).count() as u64;
    // A song that has no notes is matched by having none, as it is at any other level.
    let is_empty_song = !a.has_notes() && headers[0].sealed && !rules.criteria.has_patterns();
    if !selection.may_select(Kind::Note, false) || (count == 0 && !is_empty_song) {
        bail!(
            NotComparable,
            "no events to compare: the reference has no notes that are not left out"
        );
    }

    let mut mismatches: Vec<Mismatch> =
        tracks.iter().flat_map(|&[a, b]| pairing::mismatches(a, b, line, &window)).collect();
    mismatches.sort_by(|a, b| a.seconds.total_cmp(&b.seconds));
    if (line.ratio - 1.0).abs() > MAX_TEMPO_ERROR {
        mismatches.insert(0, Mismatch::of_tempo(line));
    }
    mismatches
        .retain(|it| it.field.is_none_or(|it| selection.selects_field(Kind::Note, "note", it)));
    let fit = NoteFit {
        tolerance_seconds: tolerance,
        faster_percent: 100.0 * (1.0 / line.ratio - 1.0),
        delay_seconds: line.offset,
        cause: frame_seconds.and_then(|frame| line.cause(frame)),
    };
    let mut left_out: Vec<String> = selection.left_out().collect();
    left_out.extend(rules.criteria.from.map(super::scope::left_out_before));
    left_out.extend(candidate.was_stopped().then(|| "exit status".to_owned()));
    Ok(Outcome {
        kinds: vec![Kind::Note],
        left_out,
        events: count,
        notes: Some(count),
        frames: a.end.frame.filter(|_| window.end >= a.seconds),
        seconds: Some(window.end),
        note_fit: Some(fit),
        divergence: divergence(&mismatches, &b, line),
        differences: rules.criteria.lists_all.then(|| groups(&mismatches)),
        ..Outcome::between(&headers, rules)
    })
}

/// When the candidate's last note begins, in the reference's seconds.
fn last_start(candidate: &Performance, line: Line) -> f64 {
    candidate.notes().map(|note| line.back(note.start)).fold(0.0, f64::max)
}

/// The reference's seconds that are compared.
fn window([a, b]: [&Performance; 2], line: Line, tolerance: f64, rules: &Rules) -> Window {
    let last_start = last_start(b, line);
    let end = match rules.candidate_may_end_after {
        Some(least) => least.as_secs_f64().max(last_start + 2.0 * tolerance).min(a.seconds),
        None => a.seconds,
    };
    let extras_end = match (a.end.is_final, rules.candidate_may_run_on) {
        (true, _) => f64::INFINITY,
        // Two runs of one length hold a little more or less music if their tempos differ.
        (false, false) if last_start > end * (1.0 + MAX_TEMPO_ERROR) + tolerance => f64::INFINITY,
        (false, _) => end - tolerance,
    };
    let start = rules.criteria.from.map_or(f64::NEG_INFINITY, |from| from.as_secs_f64());
    // A trace that does not say how long it ran ends with its last event, which must then count.
    let is_cut = !a.end.is_final && a.is_sealed;
    let sure_end = if is_cut { end - tolerance } else { end + tolerance };
    Window { start, end: end.max(sure_end), sure_end, extras_end, tolerance }
}

fn groups(mismatches: &[Mismatch]) -> Vec<super::DifferenceGroup> {
    let mut groups = Groups::default();
    for it in mismatches {
        let index = groups.find(Kind::Note, &it.name(), it.difference, 0);
        groups.count_each(index, it.notes[0].map_or((None, None), |note| note.stamp), it.error);
    }
    groups.in_order_found()
}

fn divergence(mismatches: &[Mismatch], candidate: &Performance, line: Line) -> Option<Divergence> {
    let first = mismatches.first()?;
    let time = |seconds: f64| format_millis((seconds * 1000.0).round() as u64);
    // The candidate's times are its own, so they are also given as they were compared.
    let described = |note: &PlayedNote, is_candidates: bool| {
        let span = |map: &dyn Fn(f64) -> f64| {
            let end = note.ends[0].map_or(String::new(), |end| format!(" to {}", time(map(end))));
            format!("from {}{end}", time(map(note.start)))
        };
        let (own, compared) = (span(&|it| it), span(&|it| line.back(it)));
        let span = if is_candidates && own != compared {
            format!("{compared} ({own} by its own clock)")
        } else {
            own
        };
        let (frame, t) = note.stamp;
        let event = Event { t, frame, body: Body::Note(note.event) };
        DescribedEvent { text: format!("{}, {span}", note.event), event }
    };
    // A candidate that stops also cuts short the notes that it holds.
    let last_start = last_start(candidate, line);
    let is_cut = |it: &Mismatch| {
        it.field == Some("length")
            && it.notes[0].is_some_and(|note| note.ends[0].is_none_or(|end| end > last_start))
    };
    let is_lost = |it: &Mismatch| it.difference == Difference::Missing && it.seconds > last_start;
    let has_stopped = (is_cut(first) || is_lost(first)) && mismatches.iter().any(is_lost);
    let (difference, summary) = match first.difference {
        _ if !candidate.has_notes() => {
            (Difference::Missing, "missing events: the candidate has no note".to_owned())
        }
        _ if has_stopped => (Difference::EndedEarly, super::explain::ended_early(true)),
        Difference::Missing => {
            (Difference::Missing, "missing event: the candidate lacks a note".to_owned())
        }
        Difference::Extra => {
            (Difference::Extra, "extra event: the reference lacks a note".to_owned())
        }
        _ if first.field == Some("tempo") => (
            Difference::Value,
            format!(
                "value differs in note.tempo: the candidate takes {:.4} times as long",
                line.ratio
            ),
        ),
        other => (other, format!("value differs in {}", first.name())),
    };
    let (frame, t) = first.notes[0].map_or((None, None), |note| note.stamp);
    Some(Divergence {
        suggestion: match difference {
            _ if !candidate.has_notes() => {
                Some("a port must print `note` events for this level".to_owned())
            }
            Difference::EndedEarly => Some("--length compares less".to_owned()),
            _ => None,
        },
        kind: Some(Kind::Note),
        field: first.field.map(|_| first.name()),
        summary,
        seconds: Some(first.seconds.max(0.0)),
        reference: first.notes[0].map(|note| described(note, false)),
        candidate: first.notes[1].map(|note| described(note, true)),
        afterwards: Afterwards {
            differences: vec![(Kind::Note, mismatches.len() as u64)],
            ..Afterwards::default()
        },
        ..Divergence::at(difference, frame, t)
    })
}
