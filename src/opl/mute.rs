//! Mutes tracks at the chip's outputs, so that every envelope and phase keeps running unchanged.
//!
//! Attenuation cannot mute a voice, because its maximum is only 47 dB. But an OPL3 can send a voice
//! to neither side. `nuked-opl3` checks the OPL3 mode only when a voice's connection register is
//! written, so we turn that mode on for just that write.

use nuked_opl3::Opl3Chip;

use super::{
    CONNECTION, KEY_BLOCK, KEY_ON, OPL3_MODE, Owner, VOICES, decode, track_name, voice_offset,
};

/// In `CONNECTION`: the outputs that a voice is sent to.
const OUTPUTS: u8 = 0xF0;

#[derive(Clone, Copy, Default)]
struct VoiceRouting {
    /// The track that last pressed this voice's key.
    track: Option<u8>,
    connection: u8,
    /// The value of `OPL3_MODE` when `connection` was written.
    mode: u8,
    is_muted: bool,
}

#[derive(Default)]
pub struct OplMutes {
    tracks: Vec<u8>,
    voices: [VoiceRouting; 2 * VOICES],
    mode: u8,
}

impl OplMutes {
    pub fn set(&mut self, names: &[String], chip: &mut Opl3Chip) {
        self.tracks = (0..=u8::MAX).filter(|&track| names.contains(&track_name(track))).collect();
        (0..self.voices.len()).for_each(|index| self.route(index, chip));
    }

    /// Updates the routing after `chip` has received a write.
    pub fn follow(&mut self, addr: u16, value: u8, track: Option<u8>, chip: &mut Opl3Chip) {
        match decode(addr.into()) {
            Some((OPL3_MODE, _)) => self.mode = value,
            Some((CONNECTION, Owner::Voice(index))) => {
                let voice = &mut self.voices[index];
                *voice =
                    VoiceRouting { connection: value, mode: self.mode, is_muted: false, ..*voice };
                self.route(index, chip);
            }
            Some((KEY_BLOCK, Owner::Voice(index))) if value & KEY_ON != 0 => {
                self.voices[index].track = track;
                self.route(index, chip);
            }
            _ => {}
        }
    }

    fn route(&mut self, index: usize, chip: &mut Opl3Chip) {
        let voice = &mut self.voices[index];
        let is_muted = voice.track.is_some_and(|track| self.tracks.contains(&track));
        if std::mem::replace(&mut voice.is_muted, is_muted) != is_muted {
            let (mode, cleared) = if is_muted { (1, OUTPUTS) } else { (voice.mode, 0) };
            chip.write_register(OPL3_MODE, mode);
            chip.write_register(CONNECTION + voice_offset(index), voice.connection & !cleared);
            chip.write_register(OPL3_MODE, self.mode);
        }
    }
}
