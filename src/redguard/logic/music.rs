//! The engine's calls to the CD drive, and what the drive is doing in between.

use crate::error::{Result, bail};
use crate::trace::{Action, Cue};

/// A run of the maximum length on the retail disc's shortest track makes fewer than 800 cues.
const MAX_CUES: usize = 1_000_000;

#[derive(Clone, Copy)]
struct StartedTrack {
    track: usize,
    /// When the track ends. `None` for a data track, which is silent and is assumed never to
    /// finish.
    ends: Option<u64>,
}

/// The state of the CD music. Times are in samples from the start of the run, and never decrease.
pub struct CdMusic<'a> {
    /// The length of each track. It is empty if the drive was never opened, so every track is
    /// refused.
    tracks: &'a [Option<u64>],
    /// The volume that is set after each start of a track, if the drive accepts it.
    volume: Option<u32>,
    playing: Option<StartedTrack>,
    paused_at: Option<u64>,
    /// The last track that was requested, which the periodic check restarts.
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

    /// The track that is playing, or `None` if it has finished or was stopped.
    pub fn current(&self, now: u64) -> Option<usize> {
        self.playing.filter(|it| it.ends.is_none_or(|ends| now < ends)).map(|it| it.track)
    }

    /// When the latest track ends. `None` if it is a data track or was stopped.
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
        self.playing = Some(StartedTrack { track, ends: length.map(|it| now.saturating_add(it)) });
        self.requested = Some(track);
        let item = Some(track.to_string());
        self.cues.push((now, Cue { action: Action::Play, item, value: None }));
        if self.volume.is_some() {
            self.cues.push((now, Cue { action: Action::Volume, item: None, value: self.volume }));
        }
    }

    /// Stops the CD. The engine does not check first whether anything is playing.
    pub fn stop(&mut self, now: u64) {
        if !self.tracks.is_empty() {
            self.playing = None;
            self.cue(now, Action::Stop);
        }
    }

    /// Forgets the requested track, so that the check does not restart it. Returns whether there
    /// was one.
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

    /// Stops the sound effects. They are not on the CD, so this happens even if the drive is
    /// closed.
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
                    Limit,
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
