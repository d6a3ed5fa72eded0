//! Golden Sun's wrapper around the library: play requests, jingles, and the music's volume ramp.

use super::NativeEngine;
use crate::Result;
use crate::mp2k::golden_sun::{REQUEST_NUMBER, Request};
use crate::mp2k::player::{Control, PlayerCall};
use crate::mp2k::script;
use crate::mp2k::state::Wrapper;

const JINGLE_PLAYER: usize = 0;
const MUSIC_PLAYER: usize = 1;
/// An effect whose row names the first of these takes the first that is idle.
const SHARED_PLAYERS: [usize; 4] = [7, 6, 5, 4];
/// Frames for each step of a fade.
const MUSIC_FADE_FRAMES: i32 = 7;
const EFFECT_FADE_FRAMES: i32 = 3;
const FADE_IN: u16 = 0x1000;
const FULL_VOLUME: u16 = 256;
const VOLUME_STEP: u16 = 4;
/// A jingle's player is not looked at until it has surely started.
const JINGLE_GRACE_FRAMES: u8 = 10;

impl Wrapper {
    /// With this music at full volume, and no jingle or fade.
    pub fn playing(music: u16) -> Self {
        Self {
            music,
            fade_requested: 0,
            jingle_countdown: 0,
            volume_target: FULL_VOLUME,
            volume_step: VOLUME_STEP,
            volume: FULL_VOLUME,
        }
    }
}

impl NativeEngine {
    pub(super) fn request(&mut self, request: u16) -> Result<()> {
        let number = request & REQUEST_NUMBER;
        let song = || script::song(&self.data, &self.profile, number);
        let (golden_sun, game) = (self.profile.golden_sun(), self.state.wrapper);
        match golden_sun.decode(request) {
            Request::FadeMusic if game.fade_requested == 0 => {
                self.state.wrapper =
                    Wrapper { fade_requested: 1, music: golden_sun.faded_music(), ..game };
                self.fade(MUSIC_PLAYER, MUSIC_FADE_FRAMES);
            }
            Request::FadeMusic | Request::Nothing => {}
            Request::FadeEffects(players) => {
                players.iter().for_each(|&player| self.fade(player, EFFECT_FADE_FRAMES))
            }
            Request::Effect => {
                let mut song = song()?;
                if song.player == SHARED_PLAYERS[0] {
                    song.player = SHARED_PLAYERS
                        .into_iter()
                        .find(|&it| self.seems_idle(it))
                        .unwrap_or(song.player);
                }
                self.start_song(&song);
            }
            Request::Jingle => {
                let song = song()?;
                self.state.wrapper =
                    Wrapper { volume_target: 0, jingle_countdown: JINGLE_GRACE_FRAMES, ..game };
                self.set_music_volume(0);
                self.start_song(&song);
            }
            Request::Music if number == game.music => {}
            Request::Music => {
                let song = song()?;
                let volume = if request & FADE_IN == 0 { FULL_VOLUME } else { 0 };
                let jingle_countdown = game.jingle_countdown;
                self.state.wrapper =
                    Wrapper { jingle_countdown, volume, ..Wrapper::playing(number) };
                let echo = self.profile.code.camelot.map_or(0, |camelot| camelot.echo_for(number));
                self.select_echo(echo);
                self.start_song(&song);
            }
        }
        Ok(())
    }

    pub(super) fn select_echo(&mut self, preset: u8) {
        self.mixer.iter_mut().for_each(|mixer| mixer.select_echo(preset));
    }

    fn fade(&mut self, player: usize, step_frames: i32) {
        self.call(PlayerCall { control: Control::Fade, player, tracks: 0, value: step_frames });
    }

    /// The game looks only at the first eight tracks, and a song that has not yet had a tick
    /// shows none: two effects asked for in one frame take the same player.
    fn seems_idle(&self, player: usize) -> bool {
        self.state.players[player].status as u8 == 0
    }

    /// The volume applies only to the first eight tracks, so the last two play on under a jingle.
    fn set_music_volume(&mut self, volume: u16) {
        self.state.wrapper.volume = volume;
        self.call(PlayerCall {
            control: Control::Volume,
            player: MUSIC_PLAYER,
            tracks: 0xFF,
            value: volume.into(),
        });
    }

    /// The wrapper's work at each VBlank: it ends a jingle, and moves the music's volume toward its
    /// target.
    pub(super) fn ramp(&mut self) {
        let has_jingle_ended = self.seems_idle(JINGLE_PLAYER);
        let game = &mut self.state.wrapper;
        match game.jingle_countdown {
            2.. => game.jingle_countdown -= 1,
            1 if has_jingle_ended => (game.jingle_countdown, game.volume_target) = (0, FULL_VOLUME),
            _ => {}
        }
        let Wrapper { volume, volume_target, volume_step, .. } = *game;
        if volume != volume_target {
            self.set_music_volume(
                volume_target.clamp(volume.saturating_sub(volume_step), volume + volume_step),
            );
        }
    }
}
