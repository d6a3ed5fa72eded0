//! How long an item runs when its notes are compared with a trace or a MIDI file.

use std::time::Duration;

use super::{Entry, StoredTrace};
use crate::engine::Length;
use crate::error::{Result, bail};
use crate::trace::midi;

/// A file with a wrong tempo can last for hours, which the original would take minutes to play.
const MAX_TIME: Duration = Duration::from_mins(10);
const MAX_PASSES: u32 = 10;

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
    let shortest = if item.looping.is_some() { pass } else { pass + SPARE };
    let last = midi::last_start(&mut *trace.start()?)?;
    if last > MAX_TIME.max(MAX_PASSES * pass) {
        bail!(
            Limit,
            "the MIDI file lasts {} s, which is past the limit of {} minutes and {MAX_PASSES} passes of the song; \
             --length compares its beginning",
            last.as_secs(),
            MAX_TIME.as_secs() / 60
        );
    }
    let held = last.mul_f64(1.03) + SPARE;
    Ok((Length::Cycles(clock.cycles(shortest.max(held))), Some(shortest)))
}
