//! The native player.
//!
//! The speaker has one bit, so the two voices take turns on it: in each tick it shows the second
//! voice's level, then the first's, and then rests low. It toggles wherever the level changes.
//!
//! Evidence: every toggle and the end equal those of the original, on public and random songs
//! (`tests/corpus/duet.rs`), and on the goldens in `traces/duet/`.

use std::collections::VecDeque;

use super::Song;

/// A tick, and within it the cycles of its events.
pub(super) const TICK: u64 = 72;
const SECOND_VOICE_RISES: u64 = 8;
const KEY_IS_READ: u64 = 15;
const KEY_ENDS_SONG: u64 = 25;
const VOICES_CHANGE_OVER: u64 = 44;
const FIRST_VOICE_FALLS: u64 = 71;
/// Every 256th tick is longer, by this much before its last event.
const COUNT_DURATION: u64 = 7;
/// The last tick of a note ends otherwise: its length, and its last event, if the first voice is
/// high; and its length if that is low.
const LAST_TICK_HIGH: u64 = 81;
const LAST_FALL: u64 = 64;
const LAST_TICK_LOW: u64 = 78;

/// The cycles before the first command, and those of each command apart from its ticks.
const START: u64 = 20;
const INSTRUMENTS: u64 = 32;
const NOTE: u64 = 110;
const END: u64 = 43;
/// A note takes this long for each halving of a period.
const HALVING: u64 = 7;
/// The step to the next command, and what a new page of memory adds to it.
const NEXT_COMMAND: u64 = 13;
const NEXT_PAGE: u64 = 4;

/// A pulse wave. Its counter runs on from one note into the next.
#[derive(Clone, Copy)]
struct Voice {
    counter: u8,
    period: u8,
    /// The level flips when the counter is at this value, and again when it runs out.
    width: u8,
    /// 1 to 256.
    halvings: u32,
    is_high: bool,
}

impl Voice {
    const AT_START: Self = Self { counter: 1, period: 0, width: 0, halvings: 1, is_high: false };

    /// Quirk: a rest holds the level that the voice had, and so a high one goes on whistling at
    /// the rate of the ticks. A period whose width comes to 0 sounds an octave lower.
    fn tick(&mut self) {
        self.counter = self.counter.wrapping_sub(1);
        let has_run_out = self.counter == 0;
        self.is_high ^= self.period != 0 && (has_run_out || self.counter == self.width);
        if has_run_out {
            self.counter = self.period;
        }
    }
}

/// An iterator over the cycles at which a song toggles the speaker.
///
/// The original counts ticks in $4F, which it does not set. This assumes 0, as on our emulator.
/// Another value would shorten the first note.
pub struct DuetToggles {
    song: Song,
    /// The cycle from which a key is down.
    key: Option<u64>,
    next_command: usize,
    /// Of the note that is playing, in units of 256 ticks.
    duration: u8,
    voices: [Voice; 2],
    now: u64,
    notes: u64,
    is_over: bool,
    pending: VecDeque<u64>,
}

impl DuetToggles {
    /// Starts `song` at cycle 0. A key that is pressed at the cycle `key` ends it.
    pub fn new(song: Song, key: Option<u64>) -> Self {
        let (voices, pending) = ([Voice::AT_START; 2], VecDeque::new());
        Self {
            song,
            key,
            next_command: 0,
            duration: 0,
            voices,
            now: START,
            notes: 0,
            is_over: false,
            pending,
        }
    }

    /// The cycle that the player has reached, which is up to 256 ticks ahead of the iterator. Once
    /// the iterator has ended, this is the length of the song.
    pub fn now(&self) -> u64 {
        self.now
    }

    /// How many notes have begun, on both voices, without rests.
    pub fn notes(&self) -> u64 {
        self.notes
    }

    fn read_command(&mut self) {
        let [first, operands @ ..] = self.song.commands[self.next_command];
        // An operand that lies in the next page takes a cycle more to read.
        let late = [1, 2].map(|offset| u64::from(self.command_in_page() + offset > 0xFF));
        match first {
            0 => {
                self.now += END + late[0] + u64::from(operands[0] == 0);
                self.is_over = true;
            }
            1 => {
                for (voice, halvings) in self.voices.iter_mut().zip(operands) {
                    voice.halvings = u32::from(halvings.wrapping_sub(1)) + 1;
                }
                self.now += INSTRUMENTS + late[0] + late[1];
                self.step_to_next_command();
            }
            duration => {
                for (voice, period) in self.voices.iter_mut().zip(operands) {
                    (voice.period, voice.width) =
                        (period, period.checked_shr(voice.halvings).unwrap_or(0));
                    self.now += HALVING * u64::from(voice.halvings) + u64::from(period == 0);
                    self.notes += u64::from(period != 0);
                }
                self.now += NOTE + late[0] + late[1];
                self.duration = duration;
            }
        }
    }

    fn command_in_page(&self) -> usize {
        (usize::from(self.song.address) + 3 * self.next_command) % 0x100
    }

    fn step_to_next_command(&mut self) {
        self.now += NEXT_COMMAND + if self.command_in_page() + 3 > 0xFF { NEXT_PAGE } else { 0 };
        self.next_command += 1;
    }

    /// Plays one unit of a note's duration.
    fn play_256_ticks(&mut self) {
        self.duration -= 1;
        for is_last in (0..=255).map(|tick| tick == 255) {
            let [first, second] = self.voices.map(|voice| voice.is_high);
            self.toggle_if(second, SECOND_VOICE_RISES);
            if self.key.is_some_and(|key| key <= self.now + KEY_IS_READ) {
                (self.now, self.is_over) = (self.now + KEY_ENDS_SONG, true);
                return;
            }
            self.toggle_if(first != second, VOICES_CHANGE_OVER);
            self.voices[0].tick();
            if is_last && self.duration == 0 {
                // Quirk: the second voice misses this tick.
                self.toggle_if(first, LAST_FALL);
                self.now += if first { LAST_TICK_HIGH } else { LAST_TICK_LOW };
                return self.step_to_next_command();
            }
            self.now += if is_last { COUNT_DURATION } else { 0 };
            self.toggle_if(first, FIRST_VOICE_FALLS);
            self.voices[1].tick();
            self.now += TICK;
        }
    }

    fn toggle_if(&mut self, toggles: bool, cycle_in_tick: u64) {
        self.pending.extend(toggles.then_some(self.now + cycle_in_tick));
    }
}

impl Iterator for DuetToggles {
    type Item = u64;

    fn next(&mut self) -> Option<u64> {
        while self.pending.is_empty() && !self.is_over {
            if self.duration == 0 { self.read_command() } else { self.play_256_ticks() }
        }
        self.pending.pop_front()
    }
}
