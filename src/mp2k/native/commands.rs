//! What each command of a track does.

use super::NativeEngine;
use super::hardware::{SOUND_BASE, SOUND_BYTES};
use crate::error::{Result, bail};
use crate::mp2k::command::{self as op, LENGTHS};
use crate::mp2k::data::Data;
use crate::mp2k::quirk::Quirk;
use crate::mp2k::state::{MEMORY_BYTES, Track, TrackId};

/// A track's cursor over the song data.
struct CommandReader<'a> {
    data: &'a Data,
    track: &'a mut Track,
}

impl CommandReader<'_> {
    fn take<const N: usize>(&mut self) -> [u8; N] {
        let bytes = self.data.bytes(self.track.cursor);
        self.track.cursor = self.track.cursor.wrapping_add(N as u32);
        bytes
    }

    fn byte(&mut self) -> u8 {
        self.take::<1>()[0]
    }

    /// An argument around the centre of 64.
    fn centred(&mut self) -> i8 {
        self.byte().wrapping_sub(64) as i8
    }

    /// The next byte, if it is no command.
    fn optional(&mut self) -> Option<u8> {
        (self.data.byte(self.track.cursor) < op::WAIT).then(|| self.byte())
    }

    fn jump_if(&mut self, condition: bool) {
        let target = u32::from_le_bytes(self.take());
        if condition {
            self.track.cursor = target;
        }
    }

    fn command(&mut self) -> Result<u8> {
        if !self.data.contains(self.track.cursor) {
            bail!("the track has run outside the cartridge");
        }
        if self.data.byte(self.track.cursor) < op::WAIT {
            if self.track.running_command == 0 {
                bail!("an argument comes before any command that it could repeat");
            }
            return Ok(self.track.running_command);
        }
        let command = self.byte();
        if op::is_repeatable(command) {
            self.track.running_command = command;
        }
        Ok(command)
    }

    fn return_slot(&mut self) -> Option<&mut u32> {
        let Track { pattern_depth, return_0, return_1, return_2, .. } = self.track;
        [return_0, return_1, return_2].into_iter().nth((*pattern_depth).into())
    }

    /// Returns false if patterns are already nested three deep.
    fn call(&mut self) -> bool {
        let after = self.track.cursor.wrapping_add(4);
        let Some(slot) = self.return_slot() else { return false };
        *slot = after;
        self.track.pattern_depth += 1;
        self.jump_if(true);
        true
    }

    fn end_pattern(&mut self) {
        if self.track.pattern_depth > 0 {
            self.track.pattern_depth -= 1;
            self.track.cursor = self.return_slot().map_or(0, |slot| *slot);
        }
    }

    /// There is one counter a track, so repeats do not nest.
    fn repeat(&mut self) {
        let times = self.byte();
        if times > 0 {
            let done = self.track.repeat_count.saturating_add(1);
            self.track.repeat_count = if done < times { done } else { 0 };
        }
        self.jump_if(times == 0 || self.track.repeat_count > 0);
    }

    fn memory_access(&mut self, memory: &mut [u8; MEMORY_BYTES]) -> Result<()> {
        let [operation, target, operand] = self.take();
        let read = |index: u8| match memory.get(usize::from(index)) {
            Some(&byte) => Ok(byte),
            // The original goes on into whatever the game keeps there.
            None => bail!("MEMACC uses byte {index}, past the driver's {MEMORY_BYTES}"),
        };
        let (a, b) = match operation {
            0..3 | 6..12 => (read(target)?, operand),
            3..6 | 12..18 => (read(target)?, read(operand)?),
            _ => return Ok(()),
        };
        let operation = usize::from(operation);
        if operation < 6 {
            memory[usize::from(target)] = [b, a.wrapping_add(b), a.wrapping_sub(b)][operation % 3];
        } else {
            self.jump_if([a == b, a != b, a > b, a >= b, a <= b, a < b][operation % 6]);
        }
        Ok(())
    }

    /// Returns false if the command ends the track.
    fn extended(&mut self, has_extra_commands: bool) -> Result<bool> {
        match self.byte() {
            0 | 3 => return Ok(false),
            1 => self.track.voice_wave = u32::from_le_bytes(self.take()),
            2 => self.track.voice_type = self.byte(),
            4 => self.track.voice_attack = self.byte(),
            5 => self.track.voice_decay = self.byte(),
            6 => self.track.voice_sustain = self.byte(),
            7 => self.track.voice_release = self.byte(),
            8 => self.track.echo_volume = self.byte(),
            9 => self.track.echo_length = self.byte(),
            10 => self.track.voice_length = self.byte(),
            11 => self.track.voice_pan_sweep = self.byte(),
            12 if has_extra_commands => self.long_wait(),
            13 if has_extra_commands => self.track.sample_offset = u32::from_le_bytes(self.take()),
            number => bail!("this driver has no XCMD {number}; the original jumps to junk"),
        }
        Ok(true)
    }

    /// Waits a tick at a time, by stepping back over the XCMD byte and its number.
    fn long_wait(&mut self) {
        let ticks = u16::from_le_bytes(self.take());
        if self.track.long_wait_count < ticks {
            self.track.long_wait_count += 1;
            self.track.cursor = self.track.cursor.wrapping_sub(4);
            self.track.wait = 1;
        } else {
            self.track.long_wait_count = 0;
        }
    }

    fn note_arguments(&mut self, command: u8) {
        self.track.gate = LENGTHS[usize::from(command - op::TIE)];
        let Some(key) = self.optional() else { return };
        self.track.key = key;
        let Some(velocity) = self.optional() else { return };
        self.track.velocity = velocity;
        self.track.gate += self.optional().unwrap_or(0);
    }

    fn select_voice(&mut self, bank: u32) {
        let voice = self.data.voice(bank, self.byte());
        let track = &mut *self.track;
        (track.voice_type, track.voice_key) = (voice.kind, voice.key);
        (track.voice_length, track.voice_pan_sweep) = (voice.length, voice.pan_sweep);
        track.voice_wave = voice.wave;
        [track.voice_attack, track.voice_decay, track.voice_sustain, track.voice_release] =
            voice.envelope.to_le_bytes();
    }

    /// Runs a command that only sets something in the track. Returns false for any other.
    fn setting(&mut self, command: u8) -> bool {
        let target = self.track.lfo_target;
        match command {
            op::PRIO => self.track.priority = self.byte(),
            op::KEYSH => self.track.key_shift = self.byte() as i8,
            op::VOL => self.track.volume = self.byte(),
            op::PAN => self.track.pan = self.centred(),
            op::BEND => self.track.bend = self.centred(),
            op::BENDR => self.track.bend_range = self.byte(),
            op::TUNE => self.track.tune = self.centred(),
            op::LFOS => self.track.lfo_speed = self.byte(),
            op::LFODL => self.track.lfo_delay = self.byte(),
            op::MOD => self.track.lfo_depth = self.byte(),
            op::MODT => self.track.lfo_target = self.byte(),
            _ => return false,
        }
        let track = &mut *self.track;
        match command {
            op::KEYSH | op::BEND | op::BENDR | op::TUNE => track.flags |= Track::PITCH_DIRTY,
            op::VOL | op::PAN => track.flags |= Track::VOLUME_DIRTY,
            op::LFOS if track.lfo_speed == 0 => track.reset_lfo(),
            op::MOD if track.lfo_depth == 0 => track.reset_lfo(),
            op::MODT if track.lfo_target != target => {
                track.flags |= Track::PITCH_DIRTY | Track::VOLUME_DIRTY;
            }
            _ => {}
        }
        true
    }
}

impl NativeEngine {
    /// Runs the command at a track's cursor.
    pub(super) fn run_command(&mut self, id: TrackId) -> Result<()> {
        let player = &mut self.state.players[id.player];
        let track = &mut self.state.tracks[id.player][id.track];
        let mut reader = CommandReader { data: &self.data, track };
        let mut goes_on = true;
        let command = reader.command()?;
        match command {
            ..=op::LAST_WAIT => {
                reader.track.wait = LENGTHS[usize::from(command - op::WAIT)];
            }
            op::TIE.. => {
                reader.note_arguments(command);
                self.note_log.iter_mut().for_each(|log| log.start(id, reader.track));
                self.start_note(id)?;
            }
            op::EOT => {
                reader.track.key = reader.optional().unwrap_or(reader.track.key);
                self.note_log.iter_mut().for_each(|log| log.end_tie(id, reader.track.key));
                self.end_tie(id);
            }
            op::FINE => goes_on = false,
            op::GOTO => reader.jump_if(true),
            op::PATT => goes_on = reader.call(),
            op::PEND => reader.end_pattern(),
            op::REPT => reader.repeat(),
            op::MEMACC => reader.memory_access(&mut self.state.memory)?,
            op::XCMD => goes_on = reader.extended(self.library.has_extra_commands)?,
            op::VOICE => reader.select_voice(player.bank),
            op::TEMPO => {
                player.song_tempo = 2 * u16::from(reader.byte());
                player.scale_tempo();
            }
            op::PORT => {
                let [offset, value] = reader.take();
                if offset >= SOUND_BYTES {
                    bail!("PORT writes at offset {offset:#x}, past the sound registers");
                }
                self.hardware.write8(SOUND_BASE + u32::from(offset), value);
            }
            _ => {
                goes_on =
                    reader.setting(command) || !self.quirks.keeps(Quirk::UnknownCommandEndsTrack)
            }
        }
        self.log_command(id, command);
        if !goes_on {
            self.end_track(id);
        }
        Ok(())
    }
}
