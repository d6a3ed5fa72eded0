//! How long an item runs when its notes are compared with a trace or a MIDI file.

use std::time::Duration;

use super::{Entry, StoredTrace};
use crate::Result;
use crate::engine::Length;
use crate::trace::midi;

/// How long an item runs beside a `trace` of notes, and after what time that trace may end. Converters
/// write a loop once or several times, so a MIDI file must hold one pass, and all that it holds is compared.
pub(super) fn length_for_notes(
    entry: &Entry,
    trace: &StoredTrace,
    asked: Option<Length>,
) -> Result<(Length, Option<Duration>)> {
    /// Room for a file that is a little fast, and for the last notes of a song that ends.
    const SPARE: Duration = Duration::from_secs(1);
    if asked.is_some() || !trace.is_midi() {
        return Ok((asked.unwrap_or(Length::DEFAULT), None));
    }
    let (item, clock) = (entry.game.item(&entry.id, 1)?, entry.game.clock());
    let pass = Duration::from_secs_f64(clock.seconds(item.cycles));
    let least = if item.looping.is_some() { pass } else { pass + SPARE };
    let held = midi::last_start(&mut *trace.start()?)?.mul_f64(1.03) + SPARE;
    Ok((Length::Cycles(clock.cycles(least.max(held))), Some(least)))
}
