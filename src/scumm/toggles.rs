//! The native player as an iterator over the toggles of one sound.

use std::collections::VecDeque;

use super::native::{PlayerObserver, SpeakerPlayer};
use super::noise::NoiseTable;
use super::resource::SoundResource;
use super::schedule::SoundSchedule;
use super::timing::TimingTable;

/// An iterator over the cycles at which one sound toggles the speaker.
///
/// Some sweeps never end, and then neither does the iterator. [`SoundResource::check_ends`]
/// detects them. See the [module](crate::scumm) for an example.
pub struct SoundToggles {
    player: SpeakerPlayer,
    /// The toggles of the current note that have not been yielded.
    pending: VecDeque<u64>,
}

impl SoundToggles {
    /// Starts `sound` at cycle 0.
    pub fn new(sound: SoundResource, timing: TimingTable, noise: NoiseTable) -> Self {
        let schedule = SoundSchedule { starts: vec![(0, sound)], ..SoundSchedule::default() };
        Self { player: SpeakerPlayer::new(schedule, timing, noise), pending: VecDeque::new() }
    }

    /// The cycle that the player has reached, which is up to one note ahead of the iterator. Once
    /// the iterator has ended, this is the length of the sound.
    pub fn now(&self) -> u64 {
        self.player.now()
    }
}

impl Iterator for SoundToggles {
    type Item = u64;

    fn next(&mut self) -> Option<u64> {
        while self.pending.is_empty() && self.player.step(&mut self.pending) {}
        self.pending.pop_front()
    }
}

impl PlayerObserver for VecDeque<u64> {
    fn toggle(&mut self, t: u64) {
        self.push_back(t);
    }
}
