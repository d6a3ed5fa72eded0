//! The OPL music driver of DMX, as in Doom 1.9: it shares 9 or 18 voices among 16 channels.
//!
//! Evidence: it equals Chocolate Doom's reconstruction write for write, on the songs in
//! `tests/corpus/doom.rs`. It was never compared with the DOS executable.

mod bank;
mod channel;
mod curves;
mod voice;
mod write_log;

use std::collections::VecDeque;

pub use self::bank::Genmidi;
use self::channel::{DmxChannel, LEFT, RIGHT};
use self::voice::{DmxVoice, VoiceNote};
use self::write_log::WriteLog;
use super::song::{ChannelMessage, DRUMS};
use crate::opl::{BANK, NOTE_SELECT, OPL3_MODE, TIMER_CONTROL, VOICES, WAVE_ENABLE};

const CHANNELS: usize = 16;
const VOLUME: u8 = 7;
const PAN: u8 = 10;
pub const NOTES_OFF: u8 = 0x7B;
/// The user's settings for the driver. The default is an OPL2 at full volume.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct DmxSettings {
    /// Whether to drive an OPL3, with 18 voices and stereo, instead of an OPL2 with 9 voices.
    pub opl3: bool,
    /// The music volume, from 0 to 127. It caps each channel's volume; it does not scale it.
    pub volume: u8,
}

impl Default for DmxSettings {
    fn default() -> Self {
        Self { opl3: false, volume: 127 }
    }
}

/// A native model of DMX's OPL music driver. It turns channel messages into register writes.
///
/// The player has no clock: the caller sends each message at its time, and then collects the
/// writes with [`take_writes`](Self::take_writes). See the [module](crate::doom) for an example.
pub struct DmxPlayer {
    bank: Genmidi,
    settings: DmxSettings,
    /// Indexed by rank. A channel's rank is its MIDI number, except that the drums swap places with
    /// channel 15.
    channels: [DmxChannel; CHANNELS],
    voices: Vec<DmxVoice>,
    /// The free voices. They are reused oldest first, so that a released voice rings for as long as
    /// possible.
    free: VecDeque<usize>,
    /// The voices that hold a note, oldest first.
    busy: Vec<usize>,
    writes: WriteLog,
    notes_started: u64,
}

impl DmxPlayer {
    /// Starts the driver. The writes that set the chip up are the first that
    /// [`take_writes`](Self::take_writes) returns.
    pub fn new(bank: Genmidi, settings: DmxSettings) -> Self {
        let mut writes = WriteLog::default();
        writes.clear_bank(0);
        // Stop both timers, and clear their flags.
        writes.write(TIMER_CONTROL, 0x60);
        writes.write(TIMER_CONTROL, 0x80);
        writes.write(WAVE_ENABLE, 0x20);
        if settings.opl3 {
            writes.write(OPL3_MODE, 1);
            writes.clear_bank(BANK);
        }
        writes.write(NOTE_SELECT, 0x40);
        if settings.opl3 {
            writes.write(OPL3_MODE, 1);
        }
        let voices = 0..if settings.opl3 { 2 * VOICES } else { VOICES };
        Self {
            bank,
            settings,
            channels: [DmxChannel::new(settings.volume); CHANNELS],
            voices: voices.clone().map(DmxVoice::new).collect(),
            free: voices.collect(),
            busy: Vec::new(),
            writes,
            notes_started: 0,
        }
    }

    /// Resets every channel's program, volume, pan and pitch bend. Call this before each pass
    /// through a song. Voices that are sounding continue.
    pub fn reset_channels(&mut self) {
        self.channels.fill(DmxChannel::new(self.settings.volume));
    }

    /// Releases every note. Call this when a song stops.
    pub fn release_all(&mut self) {
        (0..CHANNELS).for_each(|rank| self.release(|note| note.channel == rank));
    }

    /// Removes and returns the writes made since the last call, each as a register and a value.
    pub fn take_writes(&mut self) -> impl Iterator<Item = (u16, u8)> {
        self.writes.0.drain(..)
    }

    /// The number of notes that the driver has started.
    pub fn notes_started(&self) -> u64 {
        self.notes_started
    }

    /// Plays `message` on a MIDI channel, from 0 to 15. Channel 9 has the drums.
    ///
    /// Bits that MIDI has no room for are ignored, in the channel and in the message.
    pub fn send(&mut self, midi_channel: u8, message: ChannelMessage) {
        let rank = match midi_channel & 15 {
            DRUMS => CHANNELS - 1,
            15 => DRUMS.into(),
            number => number.into(),
        };
        match message.masked() {
            ChannelMessage::Release { key } | ChannelMessage::Press { key, velocity: 0 } => {
                self.release(|note| (note.channel, note.key) == (rank, key));
            }
            ChannelMessage::Press { key, velocity } => self.press(rank, key, velocity),
            ChannelMessage::Program(program) => self.channels[rank].program = program,
            ChannelMessage::Bend(wheel) => self.bend(rank, i32::from(wheel >> 7) - 64),
            ChannelMessage::Controller { number: NOTES_OFF, .. } => {
                self.release(|note| note.channel == rank)
            }
            ChannelMessage::Controller { number: VOLUME, value } => {
                self.channels[rank].volume = value.min(self.settings.volume);
                self.update(rank, DmxVoice::set_volume);
            }
            ChannelMessage::Controller { number: PAN, value } if self.settings.opl3 => {
                // Quirk: DMX has the sides swapped.
                let speakers = match value {
                    ..=48 => RIGHT,
                    96.. => LEFT,
                    _ => LEFT | RIGHT,
                };
                if std::mem::replace(&mut self.channels[rank].speakers, speakers) != speakers {
                    self.update(rank, |voice, channel, bank, writes| {
                        voice.set_pan(channel, bank, writes)
                    });
                }
            }
            ChannelMessage::Controller { .. } => {}
        }
    }

    /// Applies a channel's new setting to its voices, in the chip's order.
    fn update(
        &mut self,
        rank: usize,
        apply: impl Fn(&mut DmxVoice, DmxChannel, &Genmidi, &mut WriteLog),
    ) {
        for (index, voice) in self.voices.iter_mut().enumerate() {
            if voice.note.channel == rank && self.busy.contains(&index) {
                apply(voice, self.channels[rank], &self.bank, &mut self.writes);
            }
        }
    }

    fn bend(&mut self, rank: usize, bend: i32) {
        self.channels[rank].bend = bend;
        // Bent voices count as the newest, in their old order.
        self.busy.sort_by_key(|&index| self.voices[index].note.channel == rank);
        for &index in &self.busy {
            let voice = &mut self.voices[index];
            if voice.note.channel == rank {
                voice.set_pitch(self.channels[rank], &self.bank, &mut self.writes);
            }
        }
    }

    fn press(&mut self, rank: usize, key: u8, velocity: u8) {
        let (instrument, pitch) = match Genmidi::drum(key) {
            _ if rank != CHANNELS - 1 => (self.channels[rank].program.into(), key),
            Some(drum) => (drum, 60),
            None => return,
        };
        self.notes_started += 1;
        if self.free.is_empty() {
            self.steal();
        }
        let count = 1 + usize::from(self.bank.instrument(instrument).has_two_voices);
        // The driver never steals a voice for an instrument's second voice.
        for is_second in [false, true].into_iter().take(count) {
            let Some(index) = self.free.pop_front() else { return };
            self.busy.push(index);
            let note = VoiceNote { channel: rank, key, pitch, velocity, instrument, is_second };
            self.voices[index].press(note, self.channels[rank], &self.bank, &mut self.writes);
        }
    }

    /// Frees a busy voice. The search goes from the oldest voice to the newest. It moves its pick
    /// to every second voice, and to every voice whose channel's rank is at least that of the pick.
    fn steal(&mut self) {
        let note = |place: usize| self.voices[self.busy[place]].note;
        let choose = |pick, next| {
            if note(next).is_second || note(next).channel >= note(pick).channel {
                next
            } else {
                pick
            }
        };
        let index = self.busy.remove((0..self.busy.len()).fold(0, choose));
        self.voices[index].release(&mut self.writes);
        self.free.push_back(index);
    }

    fn release(&mut self, is_meant: impl Fn(&VoiceNote) -> bool) {
        for index in self.busy.extract_if(.., |index| is_meant(&self.voices[*index].note)) {
            self.voices[index].release(&mut self.writes);
            self.free.push_back(index);
        }
    }
}
