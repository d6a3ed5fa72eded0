//! Pairs the tracks of two performances, and then their notes.

use super::fit::{Line, MAX_TEMPO_ERROR};
use super::gather::{Performance, PlayedNote};
use crate::trace::Difference;

/// How many notes of a track show which of the other side's it is.
const OPENING_NOTES: usize = 64;
/// No driver has more tracks. Pairing them costs the square of their number.
const MAX_PAIRED_TRACKS: usize = 512;
/// A note that is missing, and turns up within this time, is late or early.
const MAX_DISPLACEMENT_SECONDS: f64 = 0.5;
/// How many notes around a moment are searched for a partner. It bounds the time for a junk trace.
const MAX_SEARCHED: usize = 512;

/// The seconds of the reference that are compared.
pub(super) struct Window {
    pub start: f64,
    pub end: f64,
    /// A note or a release after this is so near the end that the candidate may lack it.
    pub sure_end: f64,
    /// Until when a note that only the candidate has is a difference.
    pub extras_end: f64,
    /// By how much a time may be off.
    pub tolerance: f64,
}

impl Window {
    pub fn holds(&self, seconds: f64) -> bool {
        (self.start..self.end).contains(&seconds)
    }
}

pub(super) struct Mismatch<'a> {
    pub difference: Difference,
    /// Absent if a whole note is missing or extra.
    pub field: Option<&'static str>,
    /// In the reference's time.
    pub seconds: f64,
    pub notes: [Option<&'a PlayedNote>; 2],
    /// In semitones, steps of velocity, milliseconds or, for the tempo, percent.
    pub error: Option<u64>,
}

impl Mismatch<'_> {
    pub fn of_tempo(line: Line) -> Self {
        let error = Some((100.0 * (line.ratio - 1.0).abs()).round() as u64);
        Self {
            difference: Difference::Value,
            field: Some("tempo"),
            seconds: 0.0,
            notes: [None; 2],
            error,
        }
    }

    pub fn name(&self) -> String {
        self.field.map_or("note".to_owned(), |field| format!("note.{field}"))
    }
}

/// Each track with the one of the other side that is most like it, or with no notes. Converters
/// number tracks in their own ways.
pub(super) fn pair_tracks<'a>(
    a: &'a Performance,
    b: &'a Performance,
    tolerance: f64,
) -> Vec<[&'a [PlayedNote]; 2]> {
    let origins =
        [a, b].map(|side| side.notes().map(|note| note.start).fold(f64::INFINITY, f64::min));
    let likeness = |a: &[PlayedNote], b: &[PlayedNote]| {
        let best_match = |a: &PlayedNote| {
            let time = a.start - origins[0];
            let points = |b: &PlayedNote| {
                let is_timely =
                    (b.start - origins[1] - time).abs() <= tolerance + MAX_TEMPO_ERROR * time;
                let is_same_key = a.event.key == b.event.key;
                usize::from(is_same_key)
                    + usize::from(is_timely)
                    + 2 * usize::from(is_same_key && is_timely)
            };
            b.iter().take(OPENING_NOTES).map(points).max().unwrap_or(0)
        };
        // Tracks that begin alike are told apart by how long they stay alike, and then by their order.
        let opening = &a[..a.len().min(OPENING_NOTES)];
        let in_step = a.iter().zip(b).take_while(|(a, b)| a.event.key == b.event.key).count();
        (
            1000 * opening.iter().map(best_match).sum::<usize>() / opening.len(),
            1000 * in_step / a.len(),
        )
    };
    let [mut a, mut b] =
        [a, b].map(|side| side.tracks.values().map(|it| Some(&it[..])).collect::<Vec<_>>());
    let indexes = |side: &[_]| 0..side.len().min(MAX_PAIRED_TRACKS);
    let mut pairs: Vec<(usize, usize)> =
        indexes(&a).flat_map(|i| indexes(&b).map(move |j| (i, j))).collect();
    pairs.sort_by_cached_key(|&(i, j)| {
        (std::cmp::Reverse(a[i].zip(b[j]).map(|(a, b)| likeness(a, b))), i.abs_diff(j))
    });
    let mut tracks = Vec::new();
    for (i, j) in pairs {
        if let (Some(ours), Some(theirs)) = (a[i], b[j]) {
            (a[i], b[j]) = (None, None);
            tracks.push([ours, theirs]);
        }
    }
    tracks.extend(a.into_iter().flatten().map(|notes| [notes, &[]]));
    tracks.extend(b.into_iter().flatten().map(|notes| [&[], notes]));
    tracks
}

/// All that differs between a track of the reference and its partner.
pub(super) fn mismatches<'a>(
    a: &'a [PlayedNote],
    b: &'a [PlayedNote],
    line: Line,
    window: &Window,
) -> Vec<Mismatch<'a>> {
    let (mut partners, mut is_taken) = (vec![None; a.len()], vec![false; b.len()]);
    // First the notes that agree, then those with another key, and then those at another time. Notes
    // of no length take no other's partner, and are not compared.
    let rounds =
        [(window.tolerance, true), (window.tolerance, false), (MAX_DISPLACEMENT_SECONDS, true)];
    for (round, (reach, needs_key)) in rounds.into_iter().enumerate() {
        let with_length = (0..a.len()).filter(|&index| a[index].has_length());
        let without = (0..a.len()).filter(|&index| needs_key && !a[index].has_length());
        for index in with_length.chain(without) {
            let note = &a[index];
            if partners[index].is_some() || (round > 0 && note.start >= window.sure_end) {
                continue;
            }
            let first = b.partition_point(|other| line.back(other.start) < note.start - reach);
            let near = (first..b.len())
                .take(MAX_SEARCHED)
                .take_while(|&it| line.back(b[it].start) <= note.start + reach);
            let free = near
                .filter(|&it| !is_taken[it] && (!needs_key || b[it].event.key == note.event.key));
            partners[index] = free.min_by_key(|&it| {
                (
                    b[it].has_length() != note.has_length(),
                    b[it].event.velocity != note.event.velocity,
                )
            });
            partners[index].into_iter().for_each(|it| is_taken[it] = true);
        }
    }
    let mut found = Vec::new();
    for (note, partner) in a.iter().zip(partners).filter(|(note, _)| window.holds(note.start)) {
        let mismatch = |difference, field, error| Mismatch {
            difference,
            field,
            seconds: note.start,
            notes: [Some(note), partner.map(|it| &b[it])],
            error,
        };
        match partner {
            Some(_) if !note.has_length() => {}
            Some(other) => found.extend(
                errors(note, &b[other], line, window)
                    .map(|(field, error)| mismatch(Difference::Value, Some(field), Some(error))),
            ),
            None if note.start < window.sure_end && note.has_length() => {
                found.push(mismatch(Difference::Missing, None, None))
            }
            None => {}
        }
    }
    let extras = b
        .iter()
        .zip(is_taken)
        .filter(|&(note, is_taken)| !is_taken && (note.has_length() || note.is_doubled));
    found.extend(extras.filter_map(|(note, _)| {
        let seconds = line.back(note.start);
        let extra = Mismatch {
            difference: Difference::Extra,
            field: None,
            seconds,
            notes: [None, Some(note)],
            error: None,
        };
        (window.start..window.extras_end).contains(&seconds).then_some(extra)
    }));
    found
}

/// The fields in which two notes that correspond differ, and by how much.
fn errors(
    a: &PlayedNote,
    b: &PlayedNote,
    line: Line,
    window: &Window,
) -> impl Iterator<Item = (&'static str, u64)> {
    let millis = |seconds: f64| {
        if seconds > window.tolerance { (seconds * 1000.0).round() as u64 } else { 0 }
    };
    // Whatever happens after the end is unknown, so every note that is held until then ends there.
    let clipped = |end: Option<f64>| end.map_or(window.sure_end, |end| end.min(window.sure_end));
    let delay = line.back(b.start) - a.start;
    // A note that has been moved has its right length if its end has moved with it.
    let moved = if delay.abs() > window.tolerance { delay } else { 0.0 };
    let their_ends = b.ends.map(|end| clipped(end.map(|it| line.back(it) - moved)));
    let gaps =
        a.ends.into_iter().flat_map(|ours| their_ends.map(|theirs| (clipped(ours) - theirs).abs()));
    let errors = [
        ("key", a.event.key.abs_diff(b.event.key).into()),
        ("time", millis(delay.abs())),
        ("length", millis(gaps.fold(f64::INFINITY, f64::min))),
        ("velocity", a.event.velocity.abs_diff(b.event.velocity).into()),
    ];
    errors.into_iter().filter(|&(_, error)| error > 0)
}
