//! The notes of an MP2K trace, from its `state` events.

use super::state::{Channel, PCM_CHANNELS, PSG_CHANNELS, channel_unit, track_at, track_unit};
use crate::trace::{Body, Event, Listener, Note, StateTable};

#[derive(Default)]
pub struct NoteListener {
    state: StateTable,
}

impl NoteListener {
    fn note(&self, index: usize) -> Option<Note> {
        let channel = channel_unit(index);
        let value = |field| self.state.value(&channel, field) as u8;
        let state = Channel { status: value("status"), ..Channel::default() };
        // A note whose track has ended still rings, unlinked.
        let link = self.state.cell(&channel, "track").filter(|_| state.in_use())?;
        let track = track_unit(track_at(link.value).or(track_at(link.before))?);
        let [semitones, fraction] = ["pitch_semitones", "pitch_fraction"]
            .map(|it| i32::from(self.state.value(&track, it) as i16));
        let cents = 100 * (i32::from(value("key")) + semitones) + (100 * fraction + 128) / 256;
        // A PSG's envelope is its whole volume, in 4 bits.
        let volume =
            if index < PCM_CHANNELS { value("left").max(value("right")).into() } else { 17 * 256 };
        let level = (u32::from(value("envelope")) * volume / 256).min(255) as u8;
        Some(Note { track, cents, level, is_released: state.is(Channel::RELEASED), channel })
    }
}

impl Listener for NoteListener {
    fn hear(&mut self, event: &Event) {
        if let Body::State(state) = &event.body {
            // This fails only if the trace has more fields than any driver, and the extra fields
            // describe no note.
            let _ = self.state.set_reference(state, event.frame.unwrap_or(0));
        }
    }

    fn notes(&self, _: u64) -> Vec<Note> {
        (0..PCM_CHANNELS + PSG_CHANNELS).filter_map(|index| self.note(index)).collect()
    }
}
