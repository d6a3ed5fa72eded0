//! The engine's calls to the CD drive, and what the drive is doing in between.

use crate::error::{Result, bail};
use crate::trace::{Action, Cue};

/// The longest run of the retail disc's shortest track makes fewer than 800.
const MAX_CUES: usize = 1_000_000;

#[derive(Clone, Copy)]
struct PlayingTrack {
    track: usize,
    /// `None` for a data track, which gives no sound and is taken never to finish.
    ends: Option<u64>,
}

/// Times are in samples from the start of the run, and never go back.
pub struct CdMusic<'a> {
    /// Empty if the drive was never opened, so that it refuses every track.
    tracks: &'a [Option<u64>],
    /// The level that follows each start of a track, if the drive accepts it.
    volume: Option<u32>,
    playing: Option<PlayingTrack>,
    paused_at: Option<u64>,
    /// The last track asked for, which the periodic check brings back.
    requested: Option<usize>,
    /// The checks before this time have been made or missed.
    checked: u64,
    pub cues: Vec<(u64, Cue)>,
}

impl<'a> CdMusic<'a> {
    pub fn new(tracks: &'a [Option<u64>], volume: Option<u32>) -> Self {
        let (playing, paused_at, requested) = (None, None, None);
        Self { tracks, volume, playing, paused_at, requested, checked: 0, cues: Vec::new() }
    }

    /// The track that is playing: one that has finished is not.
    pub fn current(&self, now: u64) -> Option<usize> {
        self.playing.filter(|it| it.ends.is_none_or(|ends| now < ends)).map(|it| it.track)
    }

    /// When the track that was started last has finished, if it has sound and was not stopped.
    pub fn ends(&self) -> Option<u64> {
        self.playing?.ends
    }

    /// Whether a check would ever start a track, if nothing else happened.
    pub fn repeats(&self) -> bool {
        self.requested.is_some() && self.playing.is_none_or(|it| it.ends.is_some())
    }

    /// Plays `track` from its start, unless the disc has no such track.
    pub fn play(&mut self, now: u64, track: usize) {
        let Some(length) = track.checked_sub(1).and_then(|index| self.tracks.get(index)) else {
            return;
        };
        self.playing = Some(PlayingTrack { track, ends: length.map(|it| now.saturating_add(it)) });
        self.requested = Some(track);
        let item = Some(track.to_string());
        self.cues.push((now, Cue { action: Action::Play, item, value: None }));
        if self.volume.is_some() {
            self.cues.push((now, Cue { action: Action::Volume, item: None, value: self.volume }));
        }
    }

    /// The engine does not ask first whether anything is playing.
    pub fn stop(&mut self, now: u64) {
        if !self.tracks.is_empty() {
            self.playing = None;
            self.cue(now, Action::Stop);
        }
    }

    /// Keeps the check from bringing the last track back, and says whether there was one.
    pub fn forget(&mut self) -> bool {
        self.requested.take().is_some()
    }

    pub fn pause(&mut self, now: u64) {
        if self.current(now).is_some() {
            self.paused_at = Some(now);
            self.cue(now, Action::Pause);
        }
    }

    pub fn resume(&mut self, now: u64) {
        if let (Some(since), Some(playing)) = (self.paused_at.take(), &mut self.playing) {
            playing.ends = playing.ends.map(|ends| ends.saturating_add(now - since));
            self.cue(now, Action::Resume);
        }
    }

    /// Effects are not on the CD, so this happens also with the drive closed.
    pub fn stop_effects(&mut self, now: u64) {
        self.cue(now, Action::StopEffects);
    }

    /// Makes the checks that fall on multiples of `period`, from `from` until before `to`.
    pub fn repeat(&mut self, from: u64, to: u64, period: u64) -> Result<()> {
        self.checked = self.checked.max(from);
        while let Some(track) = self.requested.filter(|_| self.repeats()) {
            let idle = self.ends().unwrap_or(0).max(self.checked);
            let Some(check) = idle.checked_next_multiple_of(period).filter(|it| *it < to) else {
                break;
            };
            if self.cues.len() >= MAX_CUES {
                bail!(
                    "track {track} repeats so often that the cues pass the limit of {MAX_CUES}; \
                     give a longer --check-period"
                );
            }
            self.play(check, track);
            self.checked = check + 1;
        }
        Ok(())
    }

    fn cue(&mut self, now: u64, action: Action) {
        self.cues.push((now, Cue { action, item: None, value: None }));
    }
}
