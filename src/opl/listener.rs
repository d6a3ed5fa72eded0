//! The notes of an OPL trace: the voices whose key is down.

use super::{
    ATTENUATION, BANK, FREQUENCY, KEY_BLOCK, KEY_ON, LEVEL, Owner, RATE, VOICES, decode,
    operator_offsets, voice_offset,
};
use crate::trace::{Body, Event, Listener, Note};

/// Returns the name of the track in a write's `track` field, which is a MIDI channel from 0.
pub fn track_name(track: u8) -> String {
    format!("channel{track}")
}

pub struct OplListener {
    registers: [u8; 2 * BANK as usize],
    /// The track that last pressed each voice's key.
    tracks: [Option<u8>; 2 * VOICES],
}

impl Default for OplListener {
    fn default() -> Self {
        Self { registers: [0; _], tracks: [None; _] }
    }
}

impl Listener for OplListener {
    fn hear(&mut self, event: &Event) {
        let Body::Write(write) = event.body else { return };
        let Some(register) = decode(write.addr) else { return };
        self.registers[write.addr as usize] = write.value as u8;
        if let (KEY_BLOCK, Owner::Voice(voice)) = register {
            self.tracks[voice] = write.track;
        }
    }

    fn notes(&self, _: u64) -> Vec<Note> {
        let register = |addr: u16| self.registers[usize::from(addr)];
        let note = |voice: usize| {
            let [low, high] =
                [FREQUENCY, KEY_BLOCK].map(|base| register(base + voice_offset(voice)));
            // This is the pitch before the operators' frequency multiples, with which a patch may
            // shift it by octaves.
            let hz = f64::from(u32::from(u16::from_le_bytes([low, high & 3])) << (high >> 2 & 7))
                * f64::from(RATE)
                / f64::from(1 << 20);
            let decibels =
                -0.75 * f64::from(register(LEVEL + operator_offsets(voice)[1]) & ATTENUATION);
            let channel = format!("voice{voice}");
            (high & KEY_ON != 0).then(|| Note {
                track: self.tracks[voice].map_or(channel.clone(), track_name),
                channel,
                cents: Note::cents_of(hz),
                level: (255.0 * 10f64.powf(decibels / 20.0)) as u8,
                is_released: false,
            })
        };
        (0..2 * VOICES).filter_map(note).collect()
    }
}
