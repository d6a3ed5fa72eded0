//! Players and their ticks: tempo, gates, the LFO, volume and pitch.

use super::NativeEngine;
use crate::error::{Place, Result, bail};
use crate::mp2k::library::LibraryVersion;
use crate::mp2k::quirk::{Quirk, Quirks};
use crate::mp2k::state::{Channel, DriverState, MusicPlayer, Track, TrackId};

/// The tempo at which a frame is one tick.
pub const TICK: u32 = 150;
/// Real songs run a few dozen commands in a tick. The original would hang where we give up.
const MAX_COMMANDS_PER_TICK: u32 = 20_000;

impl NativeEngine {
    /// Runs only a player's tracks for a frame. Returns whether they have ended or, at a tempo
    /// of 0, will never run again.
    pub fn run_silently(
        &mut self,
        index: usize,
        after_tick: impl FnMut(&DriverState),
    ) -> Result<bool> {
        self.run_player(index, after_tick)?;
        self.hardware.take_writes(&mut Vec::new());
        let player = &self.state.players[index];
        Ok(player.is_paused() || player.tempo == 0)
    }

    /// Runs a player's share of a frame, calling `after_tick` after each of its ticks.
    pub(super) fn run_player(
        &mut self,
        index: usize,
        mut after_tick: impl FnMut(&DriverState),
    ) -> Result<()> {
        if !self.state.players[index].is_paused() {
            self.step_fade(index);
        }
        let player = &self.state.players[index];
        if player.is_paused() {
            return Ok(());
        }
        let mut sum = u32::from(player.tempo_sum) + u32::from(player.tempo);
        loop {
            self.state.players[index].tempo_sum = sum as u16;
            if sum < TICK {
                break;
            }
            let live = self.tick(index)?;
            let player = &mut self.state.players[index];
            player.ticks = player.ticks.wrapping_add(1);
            player.status = if live == 0 { MusicPlayer::PAUSED } else { live };
            after_tick(&self.state);
            if live == 0 {
                return Ok(());
            }
            sum = u32::from(sum as u16).wrapping_sub(TICK);
        }
        for track in 0..self.state.tracks[index].len() {
            self.refresh_notes(TrackId { player: index, track });
        }
        Ok(())
    }

    /// Returns a bit for each track that was live when the tick began.
    fn tick(&mut self, player: usize) -> Result<u32> {
        let mut live = 0;
        for track in 0..self.state.tracks[player].len() {
            if self.state.tracks[player][track].is_live() {
                live |= 1 << track;
                self.tick_track(TrackId { player, track }).at(format_args!("track {track}"))?;
            }
        }
        Ok(live)
    }

    fn tick_track(&mut self, id: TrackId) -> Result<()> {
        self.note_log.iter_mut().for_each(|log| log.tick(id));
        self.for_each_note(id, |driver, index| {
            let channel = &mut driver.state.channels[index];
            if channel.gate > 0 {
                channel.gate -= 1;
                if channel.gate == 0 {
                    channel.status |= Channel::RELEASED;
                }
            }
        });
        let track = self.state.track(id);
        if track.flags & Track::FRESH != 0 {
            track.set_up();
        }
        let mut commands = 0;
        while self.state.track(id).wait == 0 {
            let address = self.state.track(id).cursor;
            commands += 1;
            if commands > MAX_COMMANDS_PER_TICK {
                bail!("the song loops without waiting, near {address:#010x}");
            }
            self.run_command(id).at(format_args!("command at {address:#010x}"))?;
            if !self.state.track(id).is_live() {
                return Ok(());
            }
        }
        let track = self.state.track(id);
        track.wait -= 1;
        track.step_lfo(self.library, self.quirks);
        Ok(())
    }
}

impl Track {
    /// Clears all but the cursor and the return addresses, and applies the defaults.
    fn set_up(&mut self) {
        let Self { cursor, return_0, return_1, return_2, .. } = *self;
        *self = Self {
            cursor,
            return_0,
            return_1,
            return_2,
            flags: Self::LIVE,
            bend_range: 2,
            api_volume: 64,
            lfo_speed: 22,
            voice_type: 1,
            ..Self::default()
        };
    }

    fn step_lfo(&mut self, library: LibraryVersion, quirks: Quirks) {
        let stands_still =
            !quirks.keeps(Quirk::LfoRunsDuringRests) && self.newest_channel.get().is_none();
        if self.lfo_depth == 0 || stands_still {
            return;
        }
        if self.lfo_delay_count > 0 {
            // Only Camelot's sequencer lets the delay pass at a speed of 0.
            self.lfo_delay_count -= u8::from(self.lfo_speed != 0 || library.has_camelots_sequencer);
            return;
        }
        if self.lfo_speed == 0 {
            return;
        }
        let sum = i32::from(self.lfo_phase) + i32::from(self.lfo_speed);
        self.lfo_phase = sum as u8;
        let triangle = match self.lfo_phase {
            64..192 if quirks.keeps(Quirk::LfoSumIsNotWrapped) => 128 - sum,
            phase @ 64..192 => 128 - i32::from(phase),
            phase => i32::from(phase as i8),
        };
        let output = ((i32::from(self.lfo_depth) * triangle) >> 6) as i8;
        if output != self.lfo_output {
            self.set_lfo_output(output);
        }
    }

    pub(super) fn reset_lfo(&mut self) {
        self.lfo_phase = 0;
        self.set_lfo_output(0);
    }

    fn set_lfo_output(&mut self, output: i8) {
        self.lfo_output = output;
        self.flags |= if self.lfo_target == 0 { Self::PITCH_DIRTY } else { Self::VOLUME_DIRTY };
    }

    /// Recomputes whichever of volume and pitch asks for it.
    pub(super) fn recompute(&mut self) {
        const VOLUME: u8 = 0x01;
        const PITCH: u8 = 0x04;
        let lfo = |target| if self.lfo_target == target { i32::from(self.lfo_output) } else { 0 };
        let (vibrato, tremolo, auto_pan) = (lfo(0), lfo(1), lfo(2));
        if self.flags & VOLUME != 0 {
            let volume = (i32::from(self.volume) * i32::from(self.api_volume)) >> 5;
            let volume = (volume * (tremolo + 128)) >> 7;
            let pan =
                (2 * i32::from(self.pan) + i32::from(self.api_pan) + auto_pan).clamp(-128, 127);
            self.right = (((pan + 128) * volume) >> 8) as u8;
            self.left = (((127 - pan) * volume) >> 8) as u8;
        }
        if self.flags & PITCH != 0 {
            // In 1/256 semitone.
            let pitch = 4
                * (i32::from(self.tune) + i32::from(self.bend) * i32::from(self.bend_range))
                + 256 * (i32::from(self.key_shift) + i32::from(self.api_key_shift))
                + i32::from(self.api_fine)
                + 16 * vibrato;
            self.pitch_semitones = (pitch >> 8) as i8;
            self.pitch_fraction = pitch as u8;
        }
        self.flags &= !(VOLUME | PITCH);
    }
}
