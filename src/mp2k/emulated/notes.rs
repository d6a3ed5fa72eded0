//! The notes that the original's sequencer runs.
//!
//! A note that gets no channel leaves no trace in the original's memory. So in each frame our own
//! sequencer reads the song from where the original's tracks stand, and must arrive where they do.

use crate::error::{Result, bail};
use crate::mp2k::data::Data;
use crate::mp2k::native::NativeEngine;
use crate::mp2k::profile::Profile;
use crate::mp2k::state::{DriverState, Track};
use crate::trace::Body;

pub struct NoteFollower(NativeEngine);

impl NoteFollower {
    pub fn new(data: Data, profile: &Profile) -> Self {
        let mut sequencer = NativeEngine::new(data, profile);
        sequencer.log_notes();
        Self(sequencer)
    }

    /// The notes of a frame in which the original's players went from one state to the other.
    pub fn follow(&mut self, before: DriverState, after: &DriverState) -> Result<Vec<Body>> {
        let (notes, ours) = self.0.run_players_from(before)?;
        let place =
            |it: &Track| it.is_live().then_some((it.cursor, it.wait, it.key, it.velocity, it.gate));
        let tracks =
            |state: &DriverState| state.tracks.iter().flatten().map(place).collect::<Vec<_>>();
        if tracks(ours) != tracks(after) {
            bail!(
                Unsupported,
                "this game's sequencer has commands of its own, so its notes cannot be read"
            );
        }
        Ok(notes)
    }
}
