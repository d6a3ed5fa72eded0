//! What a game can ask of a player: start, stop, fade, and the controls on its tracks.

use super::NativeEngine;
use super::sequencer::TICK;
use crate::Result;
use crate::mp2k::data::{SongHeader, Voice};
use crate::mp2k::player::{Control, PlayerCall};
use crate::mp2k::script::{self, GameAction};
use crate::mp2k::state::{ChannelLink, MusicPlayer, Track, TrackId, TrackLink};

/// A fade's level is the API volume times 4, and falls by 4 of 64 at each step.
const FULL_FADE_LEVEL: u16 = 256;
const FADE_STEP: u16 = 16;

impl NativeEngine {
    pub fn perform(&mut self, action: GameAction) -> Result<()> {
        match action {
            GameAction::Start(number) => {
                self.start_song(&script::song(&self.data, &self.profile, number)?)
            }
            GameAction::Request(request) => self.request(request)?,
            GameAction::Echo(preset) => self.select_echo(preset),
            GameAction::Call(call) => self.call(call),
        }
        Ok(())
    }

    pub fn start_song(&mut self, song: &SongHeader) {
        if !self.profile.players[song.player].is_used() || self.refuses(song) {
            return;
        }
        let player = &mut self.state.players[song.player];
        *player = MusicPlayer {
            song: song.header,
            bank: song.bank,
            priority: song.priority,
            song_tempo: TICK as u16,
            tempo_scale: 0x100,
            tempo: TICK as u16,
            fade_countdown: player.fade_countdown,
            fade_level: player.fade_level,
            ..MusicPlayer::default()
        };
        self.cut_notes(song.player);
        for (index, track) in self.state.tracks[song.player].iter_mut().enumerate() {
            track.flags = 0;
            if let Some(&start) = song.tracks.get(index) {
                (track.flags, track.cursor) = (Track::LIVE | Track::FRESH, start);
                track.newest_channel = ChannelLink::NONE;
            }
        }
        if song.reverb & 0x80 != 0 {
            self.state.globals.reverb = song.reverb & 0x7F;
        }
    }

    /// Whether the player checks priorities, and is playing or about to play a stronger song.
    fn refuses(&self, song: &SongHeader) -> bool {
        let player = &self.state.players[song.player];
        let is_fresh =
            self.state.tracks[song.player].first().is_some_and(|it| it.flags & Track::FRESH != 0);
        let is_busy = is_fresh || (player.status & 0xFFFF != 0 && !player.is_paused());
        self.profile.players[song.player].checks_priority
            && !self.library.has_simple_players
            && is_busy
            && player.priority > song.priority
    }

    /// Stops a player's notes at once, with no release.
    fn cut_notes(&mut self, player: usize) {
        for track in self.state.tracks[player].iter_mut().filter(|track| track.is_live()) {
            let mut link = std::mem::take(&mut track.newest_channel);
            while let Some(index) = link.get() {
                let channel = &mut self.state.channels[index];
                let psg = usize::from(channel.voice_type & Voice::PSG).checked_sub(1);
                if let Some(psg) = psg.filter(|_| channel.status != 0) {
                    self.hardware.turn_off(psg);
                }
                (channel.status, channel.track, link) = (0, TrackLink::NONE, channel.older);
            }
        }
    }

    pub(super) fn call(
        &mut self,
        PlayerCall { control, player: index, tracks, value }: PlayerCall,
    ) {
        if !self.profile.players[index].is_used() {
            return;
        }
        let player = &mut self.state.players[index];
        match control {
            Control::Stop => {
                player.status |= MusicPlayer::PAUSED;
                self.cut_notes(index);
            }
            Control::Fade => {
                (player.fade_interval, player.fade_countdown) = (value as u16, value as u16);
                player.fade_level = FULL_FADE_LEVEL;
            }
            Control::Tempo => {
                player.tempo_scale = value as u16;
                player.scale_tempo();
            }
            _ => {
                for track in
                    (0..self.state.tracks[index].len()).filter(|track| tracks >> track & 1 != 0)
                {
                    let track = self.state.track(TrackId { player: index, track });
                    if track.is_live() {
                        track.control(control, value);
                    }
                }
            }
        }
    }

    /// Moves a fade on by a frame. At its end the song stops.
    pub(super) fn step_fade(&mut self, index: usize) {
        let player = &mut self.state.players[index];
        if player.fade_interval == 0 {
            return;
        }
        player.fade_countdown = player.fade_countdown.wrapping_sub(1);
        if player.fade_countdown > 0 {
            return;
        }
        player.fade_level = player.fade_level.wrapping_sub(FADE_STEP);
        let value = (player.fade_level as i16).into();
        if value > 0 {
            player.fade_countdown = player.fade_interval;
            return self.call(PlayerCall {
                control: Control::Volume,
                player: index,
                tracks: u16::MAX,
                value,
            });
        }
        // A simple player pauses only when its next tick finds no live track.
        if !self.library.has_simple_players {
            player.fade_countdown = std::mem::take(&mut player.fade_interval);
            player.status = MusicPlayer::PAUSED;
        }
        self.cut_notes(index);
        self.state.tracks[index].iter_mut().for_each(|track| track.flags = 0);
    }
}

impl MusicPlayer {
    pub(super) fn scale_tempo(&mut self) {
        self.tempo = ((u32::from(self.song_tempo) * u32::from(self.tempo_scale)) >> 8) as u16;
    }
}

impl Track {
    pub(super) fn control(&mut self, control: Control, value: i32) {
        match control {
            Control::Volume => self.api_volume = (value / 4) as u8,
            Control::Pan => self.api_pan = value as i8,
            Control::Pitch => {
                (self.api_key_shift, self.api_fine) = ((value >> 8) as i8, value as u8)
            }
            Control::ModDepth => self.lfo_depth = value as u8,
            Control::LfoSpeed => self.lfo_speed = value as u8,
            Control::Stop | Control::Fade | Control::Tempo => {}
        }
        match control {
            Control::Volume | Control::Pan => self.flags |= Self::VOLUME_DIRTY,
            Control::Pitch => self.flags |= Self::PITCH_DIRTY,
            Control::ModDepth | Control::LfoSpeed if value == 0 => self.reset_lfo(),
            _ => {}
        }
    }
}
