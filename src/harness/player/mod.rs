//! The player's transport: it obeys commands, keeps the speaker fed, and tells what is being heard.
//! It knows nothing of terminals.

mod panel;
mod pass;
mod song;

use std::collections::VecDeque;
use std::sync::mpsc::{Receiver, RecvTimeoutError};
use std::time::Duration;

pub use self::panel::{Moment, Motion, Panel, PlayerCommand, TrackState};
use self::pass::Pass;
pub use self::pass::View;
pub use self::song::{Song, SongInput};
use crate::Result;
use crate::audio::{AudioOutput, Stereo};

/// Sound is made 10 ms at a time, and skipped 250 ms at a time; commands are heard in between.
const BLOCKS_A_SECOND: u32 = 100;
const SKIPS_A_SECOND: u32 = 4;
const IDLE: Duration = Duration::from_millis(20);

pub struct Player<'a> {
    songs: &'a [Song<'a>],
    speaker: AudioOutput,
    rate: u32,
    panel: Panel,
    /// `None` until the song has been started.
    pass: Option<Pass>,
    /// The view that the user last chose. It is used for every song that has such a view.
    wanted_view: Option<View>,
    /// The sample up to which the pass is run without sound.
    target: u64,
    is_paused: bool,
    /// Whether the pass has given its last sample.
    is_spent: bool,
    /// Samples for which the speaker had no room.
    waiting: Vec<Stereo>,
    /// The moments that have not been heard yet, each with the sample at which it ends.
    moments: VecDeque<(u64, Moment)>,
    /// What went wrong with songs, each once.
    pub failures: Vec<String>,
}

impl<'a> Player<'a> {
    /// A player at the start of the first song. There must be one, and all must sound at `rate`.
    pub fn new(songs: &'a [Song<'a>], speaker: AudioOutput, rate: u32) -> Self {
        Self {
            songs,
            speaker,
            rate,
            panel: Panel::default(),
            pass: None,
            wanted_view: None,
            target: 0,
            is_paused: false,
            is_spent: false,
            waiting: Vec::new(),
            moments: VecDeque::new(),
            failures: Vec::new(),
        }
    }

    /// Plays until the sender of `commands` hangs up. Only a fault in the device ends it sooner.
    pub fn run(&mut self, commands: &Receiver<PlayerCommand>, show: impl Fn(&Panel)) -> Result<()> {
        loop {
            let is_idle = matches!(self.panel.motion, Motion::Paused | Motion::Ended);
            match commands.recv_timeout(if is_idle { IDLE } else { Duration::ZERO }) {
                Ok(command) => self.obey(&command),
                Err(RecvTimeoutError::Timeout) => self.work()?,
                Err(RecvTimeoutError::Disconnected) => return Ok(()),
            }
            self.update_panel();
            show(&self.panel);
        }
    }

    fn obey(&mut self, command: &PlayerCommand) {
        self.panel.message = None;
        match *command {
            PlayerCommand::Play(index) => self.select(index),
            PlayerCommand::Skip(count) => self.select(self.panel.song.saturating_add_signed(count)),
            PlayerCommand::Seek(seconds) => self
                .seek(self.heard().saturating_add_signed((seconds * f64::from(self.rate)) as i64)),
            PlayerCommand::Pause => {
                self.is_paused = !self.is_paused;
                self.speaker.pause();
            }
            PlayerCommand::NextView => {
                let Panel { views, view, .. } = &self.panel;
                match views.iter().position(|it| Some(*it) == *view).filter(|_| views.len() > 1) {
                    Some(index) => self.wanted_view = Some(views[(index + 1) % views.len()]),
                    None => self.panel.message = Some("this has no second engine".to_owned()),
                }
            }
            PlayerCommand::Mute(track) => self.mute(|index, is_muted| is_muted != (index == track)),
            PlayerCommand::Solo(track) => {
                let mut tracks = self.panel.tracks.iter().enumerate();
                let is_alone = tracks.all(|(index, it)| it.is_muted == (index != track));
                self.mute(|index, _| !is_alone && index != track);
            }
            PlayerCommand::HearAll => self.mute(|_, _| false),
        }
    }

    /// `choose` is given each track's index and whether it is muted.
    fn mute(&mut self, choose: impl Fn(usize, bool) -> bool) {
        let mut tracks = self.panel.tracks.clone();
        tracks
            .iter_mut()
            .enumerate()
            .for_each(|(index, it)| it.is_muted = choose(index, it.is_muted));
        match self.pass.as_mut().map(|pass| pass.mute(&muted(&tracks))) {
            Some(Err(error)) => self.panel.message = Some(error.to_string()),
            _ => self.panel.tracks = tracks,
        }
    }

    fn select(&mut self, index: usize) {
        if index < self.songs.len() {
            (self.panel.song, self.pass, self.is_paused) = (index, None, false);
            self.panel.tracks.clear();
            self.seek(0);
        }
    }

    /// No engine runs backwards, so an earlier sample is reached from the start.
    fn seek(&mut self, target: u64) {
        self.pass.take_if(|pass| pass.position > target || self.is_spent);
        (self.target, self.is_spent, self.panel.moment) = (target, false, Moment::default());
        self.speaker.clear();
        self.waiting.clear();
        self.moments.clear();
    }

    /// Does a few milliseconds of whatever is next.
    fn work(&mut self) -> Result<()> {
        self.waiting.drain(..self.speaker.offer(&self.waiting));
        let has_room = self.waiting.is_empty();
        self.speaker.expect_more(!(self.is_spent && has_room));
        if has_room && !self.is_spent {
            if let Err(error) = self.read() {
                let failure = format!("{}: {error}", self.songs[self.panel.song].place());
                if !self.failures.contains(&failure) {
                    self.failures.push(failure.clone());
                }
                (self.panel.message, self.is_spent) = (Some(failure), true);
            }
        } else if self.is_over() {
            if !self.is_paused {
                self.select(self.panel.song + 1);
            }
        } else if !self.is_paused {
            self.speaker.wait()?;
        }
        Ok(())
    }

    fn read(&mut self) -> Result<()> {
        let Some(pass) = &mut self.pass else { return self.start() };
        let to_skip = self.target.saturating_sub(pass.position);
        let samples = match to_skip {
            0 => self.rate / BLOCKS_A_SECOND,
            _ => to_skip.min((self.rate / SKIPS_A_SECOND).into()) as u32,
        } as usize;
        let (pcm, notes) = pass.read(samples, self.wanted_view)?;
        self.is_spent = pcm.len() < samples;
        if to_skip == 0 {
            let peak = pcm.as_flattened().iter().map(|it| it.unsigned_abs()).max().unwrap_or(0);
            self.moments.push_back((pass.position, Moment { notes, peak }));
            self.waiting = pcm;
        }
        Ok(())
    }

    fn start(&mut self) -> Result<()> {
        let song = &self.songs[self.panel.song];
        let mut pass = Pass::new(song)?;
        song.measure();
        if self.panel.tracks.is_empty() {
            song.tracks()?.iter().for_each(|name| add_track(&mut self.panel.tracks, name));
        }
        pass.mute(&muted(&self.panel.tracks))?;
        self.pass = Some(pass);
        Ok(())
    }

    fn is_over(&self) -> bool {
        self.is_spent && self.waiting.is_empty() && self.speaker.queued() == 0
    }

    /// The sample that the device is taking, or that is being sought.
    fn heard(&self) -> u64 {
        let read = self.pass.as_ref().map_or(0, |pass| pass.position);
        let heard = read - (self.waiting.len() + self.speaker.queued()) as u64;
        if self.is_spent { heard } else { heard.max(self.target) }
    }

    fn update_panel(&mut self) {
        let (heard, pass) = (self.heard(), self.pass.as_ref());
        let motion = match pass {
            _ if self.is_over() && self.panel.song + 1 == self.songs.len() => Motion::Ended,
            _ if !self.is_spent && pass.is_none_or(|it| it.position < self.target) => {
                Motion::Seeking
            }
            _ if self.is_paused => Motion::Paused,
            _ => Motion::Playing,
        };
        let panel = &mut self.panel;
        while let Some((_, moment)) = self.moments.pop_front_if(|(sample, _)| *sample <= heard) {
            // A stored trace tells its tracks only by playing them.
            moment.notes.iter().for_each(|note| add_track(&mut panel.tracks, &note.track));
            panel.moment = moment;
        }
        if let Some(pass) = pass {
            (panel.views, panel.view) = (pass.views(), Some(pass.view(self.wanted_view)));
        }
        (panel.motion, panel.underruns) = (motion, self.speaker.underruns());
        panel.seconds = heard as f64 / f64::from(self.rate);
    }
}

fn add_track(tracks: &mut Vec<TrackState>, name: &str) {
    if tracks.iter().all(|track| track.name != name) {
        tracks.push(TrackState { name: name.to_owned(), is_muted: false });
    }
}

fn muted(tracks: &[TrackState]) -> Vec<String> {
    tracks.iter().filter(|track| track.is_muted).map(|track| track.name.clone()).collect()
}
