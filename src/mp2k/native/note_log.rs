//! The notes that the sequencer starts and releases, as `note` events.
//!
//! They are the notes of the song, whether or not a channel is free for them, since a player with no
//! limit on its voices and a MIDI file both have them all.

use crate::mp2k::data::MAX_TRACKS;
use crate::mp2k::state::{DriverState, Track, TrackId};
use crate::trace::NoteEvent;

/// A tie that is never ended holds its note for ever. Past this many, the oldest is released.
const MAX_HELD: usize = 4096;

struct HeldNote {
    id: TrackId,
    key: u8,
    /// The ticks until its release, or 0 for a tie.
    gate: u8,
}

#[derive(Default)]
pub struct NoteLog {
    /// Oldest first.
    held: Vec<HeldNote>,
    pub events: Vec<NoteEvent>,
}

fn event(id: TrackId, key: u8, velocity: u8) -> NoteEvent {
    NoteEvent { track: (usize::from(MAX_TRACKS) * id.player + id.track) as u16, key, velocity }
}

impl NoteLog {
    /// Logs the note that `track` has just read. One with no velocity cannot be heard, and could not
    /// be told from a release.
    pub fn start(&mut self, id: TrackId, track: &Track) {
        let &Track { key, velocity, gate, .. } = track;
        if velocity == 0 {
            return;
        }
        self.held.push(HeldNote { id, key, gate });
        self.events.push(event(id, key, velocity));
        // Until it selects a voice a track is silent, so its notes are given no length.
        if (track.voice_wave, track.voice_attack, track.voice_decay, track.voice_sustain)
            == (0, 0, 0, 0)
        {
            self.release(self.held.len() - 1);
        } else if self.held.len() > MAX_HELD {
            self.release(0);
        }
    }

    /// Begins a tick of a track.
    pub fn tick(&mut self, id: TrackId) {
        self.release_each(|note| {
            let is_gated = note.id == id && note.gate > 0;
            note.gate -= u8::from(is_gated);
            is_gated && note.gate == 0
        });
    }

    /// Releases the track's newest note with this key.
    pub fn end_tie(&mut self, id: TrackId, key: u8) {
        if let Some(index) = self.held.iter().rposition(|note| (note.id, note.key) == (id, key)) {
            self.release(index);
        }
    }

    /// Releases the notes of every track that has ended, been stopped or been given another song.
    pub fn release_ended(&mut self, state: &DriverState) {
        self.release_each(|HeldNote { id, .. }| {
            let track = &state.tracks[id.player][id.track];
            state.players[id.player].is_paused()
                || !track.is_live()
                || track.flags & Track::FRESH != 0
        });
    }

    fn release(&mut self, index: usize) {
        let HeldNote { id, key, .. } = self.held.remove(index);
        self.events.push(event(id, key, 0));
    }

    fn release_each(&mut self, is_over: impl FnMut(&mut HeldNote) -> bool) {
        self.events
            .extend(self.held.extract_if(.., is_over).map(|note| event(note.id, note.key, 0)));
    }
}
