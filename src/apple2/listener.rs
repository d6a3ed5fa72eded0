//! Describes the speaker in reports: its track name, and the note that its toggles make.

use super::NTSC;
use crate::trace::{Body, Event, EventNames, Listener, Note, StateTable};

const TRACK: &str = "speaker";
/// After this long without a toggle, about 25 ms, no tone is heard.
const SILENT_CYCLES: u64 = 25_000;

/// Names the events of an Apple II trace. It has one track, `speaker`, and no registers or fields.
pub struct SpeakerNames;

impl EventNames for SpeakerNames {
    fn track(&self, event: &Event, _: &StateTable) -> Option<String> {
        (event.body == Body::Toggle).then(|| TRACK.to_owned())
    }

    fn listener(&self) -> Option<Box<dyn Listener>> {
        Some(Box::new(ToggleListener([None; 3])))
    }
}

/// The cycles of the last three toggles, latest first. Three toggles span one period.
struct ToggleListener([Option<u64>; 3]);

impl Listener for ToggleListener {
    fn hear(&mut self, event: &Event) {
        if event.body == Body::Toggle {
            self.0 = [event.t, self.0[0], self.0[1]];
        }
    }

    fn notes(&self, t: u64) -> Vec<Note> {
        let [Some(latest), _, Some(first)] = self.0 else { return Vec::new() };
        let cents = Note::cents_of(1.0 / NTSC.seconds(latest.saturating_sub(first).max(1)));
        let note = || Note {
            track: TRACK.into(),
            channel: TRACK.into(),
            cents,
            level: 255,
            is_released: false,
        };
        Vec::from_iter((t.saturating_sub(latest) < SILENT_CYCLES).then(note))
    }
}
