//! Finds where a song ends or loops, by running its tracks without sound.
//!
//! A loop is found exactly, in ticks. A track loops when all the state that controls its flow
//! recurs, and goes on recurring for a whole further pass. Only the length of a run depends on
//! this: if the native sequencer took a wrong path, the traces would differ before that length is
//! reached.

use std::collections::HashMap;

use super::data::{Data, SongHeader};
use super::native::NativeEngine;
use super::profile::Profile;
use super::run::{Until, frame_start};
use super::state::{DriverState, MEMORY_BYTES, Track};
use crate::engine::{Item, Loop};
use crate::error::{Result, bail};
use crate::gba::CLOCK;
use crate::trace::{MAX_RUN, too_long};

/// An hour. FireRed's longest loop is under three minutes.
const SEARCH_LIMIT_FRAMES: u32 = 215_020;
/// Tracks with unequal loops share a period, unless it is over this many times the longest.
const MAX_COMMON_PERIOD: u64 = 8;
/// How long notes and reverb may ring on after a song's last command: 10 s.
const MAX_TAIL_FRAMES: u32 = 600;

/// Whether a song ends or loops, and when.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SongForm {
    /// The song's last command runs in this frame.
    Ends(u32),
    /// The frames in which the loop begins, its second pass begins, and its last pass ends. `ticks`
    /// are the ticks at which the first and the second pass begin.
    Loops { start: u32, second: u32, end: u32, ticks: [u64; 2] },
}

impl SongForm {
    pub fn item(self) -> Item {
        match self {
            Self::Ends(frame) => Item { cycles: frame_start(frame), looping: None },
            Self::Loops { start, second, end, .. } => {
                let [start_cycles, second, end] = [start, second, end].map(frame_start);
                Item {
                    cycles: end,
                    looping: Some(Loop { start_cycles, cycles: second - start_cycles }),
                }
            }
        }
    }
}

impl Until {
    /// The end of songs that start in these frames, and have these forms.
    pub fn of_songs(starts: impl IntoIterator<Item = (u32, SongForm)>) -> Self {
        let (mut first, mut last) = (0, 0);
        for (frame, form) in starts {
            first = first.max(frame);
            last = last.max(match form {
                SongForm::Ends(last_command) => frame + last_command + MAX_TAIL_FRAMES,
                SongForm::Loops { end, .. } => frame + end - 1,
            });
        }
        Self::Silence { first, last }
    }
}

/// Measures `song`, with `loops` passes through its loop.
pub fn survey(data: &Data, profile: &Profile, song: &SongHeader, loops: u32) -> Result<SongForm> {
    let mut driver = NativeEngine::new(data.clone(), profile);
    driver.start_song(song);
    let mut histories: Vec<TrackHistory> =
        song.tracks.iter().map(|_| TrackHistory::default()).collect();
    let mut tick_frames: Vec<u32> = Vec::new();
    let mut found: Option<Period> = None;
    for frame in 1.. {
        let is_over = driver.run_silently(song.player, |state| {
            if found.is_none() {
                found = record_tick(&mut histories, state, song.player, tick_frames.len() as u64);
            }
            tick_frames.push(frame);
        })?;
        if is_over {
            return Ok(SongForm::Ends(frame));
        }
        if let Some(Period { start, ticks }) = found {
            let frame_of = |pass: u32| tick_frames.get((start + u64::from(pass) * ticks) as usize);
            let ticks = [start, start + ticks];
            if let [Some(&start), Some(&second), Some(&end)] = [0, 1, loops].map(frame_of) {
                return Ok(SongForm::Loops { start, second, end, ticks });
            }
            if frame_start(frame) > CLOCK.cycles(MAX_RUN) {
                return Err(too_long(format_args!("a run of {loops} loops")));
            }
        } else if frame > SEARCH_LIMIT_FRAMES {
            break;
        }
    }
    bail!(Limit, "the song neither ends nor repeats within an hour; give --length")
}

#[derive(Clone, Copy, Debug)]
struct Period {
    /// The first tick of the first pass.
    start: u64,
    ticks: u64,
}

/// Returns the song's period once every track has ended or proved its own.
fn record_tick(
    histories: &mut [TrackHistory],
    state: &DriverState,
    player: usize,
    tick: u64,
) -> Option<Period> {
    let tracks = &state.tracks[player];
    let mut is_news = false;
    for (history, track) in histories.iter_mut().zip(tracks) {
        is_news |= history.record(track, state.memory, tick);
    }
    if !is_news {
        return None;
    }
    let (mut start, mut common, mut longest) = (0, 1u64, 0);
    for (history, track) in histories.iter().zip(tracks) {
        if track.is_live() {
            let period = history.proved()?;
            common = (common / gcd(common, period.ticks)).saturating_mul(period.ticks);
            (start, longest) = (start.max(period.start), longest.max(period.ticks));
        } else {
            start = start.max(history.visits.last().map_or(0, |&(_, tick)| tick));
        }
    }
    let ticks = if common <= MAX_COMMON_PERIOD * longest { common } else { longest };
    (longest > 0).then_some(Period { start, ticks })
}

fn gcd(a: u64, b: u64) -> u64 {
    if b == 0 { a } else { gcd(b, a % b) }
}

/// The state that decides where a track goes next, except its running command. The running command
/// may differ on the first pass without changing the music. If it does change the music, the second
/// pass differs.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct TrackPosition {
    cursor: u32,
    returns: [u32; 3],
    counts: [u16; 3],
    memory: [u8; MEMORY_BYTES],
}

/// One track's history.
#[derive(Default)]
struct TrackHistory {
    /// The track's position after each tick in which it ran commands, and that tick.
    visits: Vec<(TrackPosition, u64)>,
    /// The latest index in `visits` of each position.
    latest: HashMap<TrackPosition, usize>,
    /// A loop that has held so far: the index of its first visit, and its number of visits.
    guess: Option<(usize, usize)>,
    is_waiting: bool,
}

impl TrackHistory {
    /// Returns whether the track ran commands in this tick.
    fn record(&mut self, track: &Track, memory: [u8; MEMORY_BYTES], tick: u64) -> bool {
        if std::mem::replace(&mut self.is_waiting, track.wait > 0 || !track.is_live()) {
            return false;
        }
        let mut returns = [track.return_0, track.return_1, track.return_2];
        returns[track.pattern_depth.into()..].fill(0);
        let counts = [track.wait.into(), track.repeat_count.into(), track.long_wait_count];
        let position = TrackPosition { cursor: track.cursor, returns, counts, memory };
        let index = self.visits.len();
        self.guess = self.guess.filter(|&(_, count)| self.visits[index - count].0 == position);
        if let Some(earlier) = self.latest.insert(position, index) {
            self.guess.get_or_insert((earlier, index - earlier));
        }
        self.visits.push((position, tick));
        true
    }

    fn proved(&self) -> Option<Period> {
        let (first, count) = self.guess?;
        let tick = |pass: usize| Some(self.visits.get(first + pass * count)?.1);
        Some(Period { start: tick(0)?, ticks: tick(2)? - tick(1)? })
    }
}
