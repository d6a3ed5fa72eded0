//! One two-operator voice, and what the driver remembers of its registers.

use super::bank::{Genmidi, Patch};
use super::channel::DmxChannel;
use super::curves;
use super::write_log::WriteLog;
use crate::opl::{
    ATTACK_DECAY, ATTENUATION, CHARACTER, CONNECTION, FREQUENCY, KEY_BLOCK, KEY_ON, LEVEL,
    SUSTAIN_RELEASE, WAVEFORM, operator_offsets, voice_offset,
};

const MODULATOR: usize = 0;
const CARRIER: usize = 1;

/// The note that a voice plays.
#[derive(Clone, Copy, Default)]
pub struct VoiceNote {
    /// The channel's rank, which is its index in the driver's `channels`.
    pub channel: usize,
    /// The MIDI key whose release ends the note.
    pub key: u8,
    /// The key, or 60 for a drum.
    pub pitch: u8,
    pub velocity: u8,
    pub instrument: usize,
    /// Whether this is the second of the instrument's two voices.
    pub is_second: bool,
}

#[derive(Default)]
pub struct DmxVoice {
    index: usize,
    /// The latest note. Its patch stays loaded after the note is released.
    pub note: VoiceNote,
    is_loaded: bool,
    /// The operators' level registers.
    levels: [u8; 2],
    /// The block and F-number.
    frequency: u16,
}

impl DmxVoice {
    pub fn new(index: usize) -> Self {
        Self { index, ..Self::default() }
    }

    fn patch<'a>(&self, bank: &'a Genmidi) -> &'a Patch {
        &bank.instrument(self.note.instrument).patches[usize::from(self.note.is_second)]
    }

    pub fn press(
        &mut self,
        note: VoiceNote,
        channel: DmxChannel,
        bank: &Genmidi,
        writes: &mut WriteLog,
    ) {
        let before = std::mem::replace(&mut self.note, note);
        // Quirk: a voice that keeps its patch also keeps the pan of its last note.
        if !self.is_loaded
            || (before.instrument, before.is_second) != (note.instrument, note.is_second)
        {
            self.load(self.patch(bank), writes);
            self.set_pan(channel, bank, writes);
        }
        self.set_volume(channel, bank, writes);
        self.frequency = 0;
        self.set_pitch(channel, bank, writes);
    }

    /// Loads a patch. Operators that reach the output are loaded muted, until their level is set.
    fn load(&mut self, patch: &Patch, writes: &mut WriteLog) {
        for slot in [CARRIER, MODULATOR] {
            let (operator, offset) = (patch.operators[slot], operator_offsets(self.index)[slot]);
            let is_heard = slot == CARRIER || patch.is_additive();
            self.levels[slot] =
                operator.key_scale | if is_heard { ATTENUATION } else { operator.attenuation };
            writes.write(LEVEL + offset, self.levels[slot]);
            writes.write(CHARACTER + offset, operator.character);
            writes.write(ATTACK_DECAY + offset, operator.attack_decay);
            writes.write(SUSTAIN_RELEASE + offset, operator.sustain_release);
            writes.write(WAVEFORM + offset, operator.waveform);
        }
        self.is_loaded = true;
    }

    pub fn set_pan(&self, channel: DmxChannel, bank: &Genmidi, writes: &mut WriteLog) {
        writes.write(
            CONNECTION + voice_offset(self.index),
            self.patch(bank).connection | channel.speakers,
        );
    }

    pub fn set_volume(&mut self, channel: DmxChannel, bank: &Genmidi, writes: &mut WriteLog) {
        let (patch, attenuation) =
            (self.patch(bank), curves::attenuation(self.note.velocity, channel.volume));
        let own = patch.operators[MODULATOR].attenuation;
        // An additive modulator follows the carrier, but is never louder than its patch says.
        if self.attenuate(CARRIER, attenuation, writes) && patch.is_additive() && own != ATTENUATION
        {
            self.attenuate(MODULATOR, attenuation.max(own), writes);
        }
    }

    /// Sets an operator's attenuation, and returns whether the register changed.
    fn attenuate(&mut self, slot: usize, attenuation: u8, writes: &mut WriteLog) -> bool {
        let level = self.levels[slot] & !ATTENUATION | attenuation;
        let is_new = std::mem::replace(&mut self.levels[slot], level) != level;
        if is_new {
            writes.write(LEVEL + operator_offsets(self.index)[slot], level);
        }
        is_new
    }

    pub fn set_pitch(&mut self, channel: DmxChannel, bank: &Genmidi, writes: &mut WriteLog) {
        let instrument = bank.instrument(self.note.instrument);
        let moving = i32::from(self.note.pitch) + i32::from(self.patch(bank).note_offset);
        let detune = if self.note.is_second { i32::from(instrument.fine_tune / 2) - 64 } else { 0 };
        let frequency = curves::frequency(
            instrument.fixed_note.map_or(moving, i32::from),
            channel.bend + detune,
        );
        if std::mem::replace(&mut self.frequency, frequency) != frequency {
            let [low, high] = frequency.to_le_bytes();
            writes.write(FREQUENCY + voice_offset(self.index), low);
            writes.write(KEY_BLOCK + voice_offset(self.index), high | KEY_ON);
        }
    }

    pub fn release(&self, writes: &mut WriteLog) {
        writes.write(KEY_BLOCK + voice_offset(self.index), (self.frequency >> 8) as u8);
    }
}
