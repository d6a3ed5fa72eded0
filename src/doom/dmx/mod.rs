//! The OPL music driver of DMX, as in Doom 1.9: it shares 9 or 18 voices among 16 channels.
//!
//! Evidence: it equals Chocolate Doom's reconstruction write for write, on the songs in
//! `tests/corpus/doom.rs`. It was never compared with the DOS executable.

mod bank;
mod curves;
mod voice;

use std::collections::VecDeque;

pub use self::bank::Bank;
use self::voice::{Note, Voice};
use super::song::{Command, DRUMS};
use crate::opl::{
    ATTACK_DECAY, ATTENUATION, BANK, LEVEL, NOTE_SELECT, OPL3_MODE, TIMER_CONTROL, VOICES,
    WAVE_ENABLE, WAVEFORM,
};

const CHANNELS: usize = 16;
const VOLUME: u8 = 7;
const PAN: u8 = 10;
const NOTES_OFF: u8 = 0x7B;
/// The bits of a voice's connection register that send it to a side.
const LEFT: u8 = 0x10;
const RIGHT: u8 = 0x20;

/// What the player has set up.
#[derive(Clone, Copy)]
pub struct Settings {
    pub opl3: bool,
    /// 0 to 127. It caps the channels' volumes rather than scaling them.
    pub volume: u8,
}

/// The writes that have been made, as addresses and values.
#[derive(Default)]
pub struct Port(pub Vec<(u16, u8)>);

impl Port {
    fn write(&mut self, addr: u16, value: u8) {
        self.0.push((addr, value));
    }

    /// Mutes and clears a bank, with no regard for the addresses that are no registers.
    fn clear_bank(&mut self, bank: u16) {
        const LAST_OPERATOR: u16 = 0x15;
        (LEVEL..=LEVEL + LAST_OPERATOR).for_each(|addr| self.write(bank + addr, ATTENUATION));
        (ATTACK_DECAY..=WAVEFORM + LAST_OPERATOR)
            .chain(1..LEVEL)
            .for_each(|addr| self.write(bank + addr, 0));
    }
}

#[derive(Clone, Copy)]
struct Channel {
    program: u8,
    volume: u8,
    speakers: u8,
    /// In 32nds of a semitone, -64 to 63.
    bend: i32,
}

impl Channel {
    fn new(settings: Settings) -> Self {
        Self { program: 0, volume: settings.volume.min(100), speakers: LEFT | RIGHT, bend: 0 }
    }
}

pub struct Driver {
    bank: Bank,
    settings: Settings,
    /// By rank: MIDI's numbers, but with the drums last.
    channels: [Channel; CHANNELS],
    voices: Vec<Voice>,
    /// Taken at the front, so that a released voice rings on for as long as it can.
    free: VecDeque<usize>,
    /// The oldest first.
    busy: Vec<usize>,
    pub port: Port,
    /// The notes that have begun.
    pub notes: u64,
}

impl Driver {
    /// Starts the driver, which sets the chip up.
    pub fn new(bank: Bank, settings: Settings) -> Self {
        let mut port = Port::default();
        port.clear_bank(0);
        // Stop both timers, and clear their flags.
        port.write(TIMER_CONTROL, 0x60);
        port.write(TIMER_CONTROL, 0x80);
        port.write(WAVE_ENABLE, 0x20);
        if settings.opl3 {
            port.write(OPL3_MODE, 1);
            port.clear_bank(BANK);
        }
        port.write(NOTE_SELECT, 0x40);
        if settings.opl3 {
            port.write(OPL3_MODE, 1);
        }
        let voices = 0..if settings.opl3 { 2 * VOICES } else { VOICES };
        Self {
            bank,
            settings,
            channels: [Channel::new(settings); CHANNELS],
            voices: voices.clone().map(Voice::new).collect(),
            free: voices.collect(),
            busy: Vec::new(),
            port,
            notes: 0,
        }
    }

    /// Ahead of each pass through a song. Voices that are sounding go on.
    pub fn reset_channels(&mut self) {
        self.channels.fill(Channel::new(self.settings));
    }

    /// When a song is stopped.
    pub fn release_all(&mut self) {
        (0..CHANNELS).for_each(|rank| self.release(|note| note.channel == rank));
    }

    pub fn run(&mut self, midi_channel: u8, command: Command) {
        let rank = match midi_channel {
            DRUMS => CHANNELS - 1,
            15 => DRUMS.into(),
            number => number.into(),
        };
        match command {
            Command::Release { key } | Command::Press { key, velocity: 0 } => {
                self.release(|note| (note.channel, note.key) == (rank, key));
            }
            Command::Press { key, velocity } => self.press(rank, key, velocity),
            Command::Program(program) => self.channels[rank].program = program,
            Command::Bend(wheel) => self.bend(rank, i32::from(wheel >> 7) - 64),
            Command::Controller { number: NOTES_OFF, .. } => {
                self.release(|note| note.channel == rank)
            }
            Command::Controller { number: VOLUME, value } => {
                self.channels[rank].volume = value.min(self.settings.volume);
                self.update(rank, Voice::set_volume);
            }
            Command::Controller { number: PAN, value } if self.settings.opl3 => {
                // Quirk: DMX has the sides swapped.
                let speakers = match value {
                    ..=48 => RIGHT,
                    96.. => LEFT,
                    _ => LEFT | RIGHT,
                };
                if std::mem::replace(&mut self.channels[rank].speakers, speakers) != speakers {
                    self.update(rank, |voice, channel, bank, port| {
                        voice.set_pan(channel, bank, port)
                    });
                }
            }
            Command::Controller { .. } => {}
        }
    }

    /// Applies a channel's new setting to its voices, in the chip's order.
    fn update(&mut self, rank: usize, apply: impl Fn(&mut Voice, Channel, &Bank, &mut Port)) {
        for (index, voice) in self.voices.iter_mut().enumerate() {
            if voice.note.channel == rank && self.busy.contains(&index) {
                apply(voice, self.channels[rank], &self.bank, &mut self.port);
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
                voice.set_pitch(self.channels[rank], &self.bank, &mut self.port);
            }
        }
    }

    fn press(&mut self, rank: usize, key: u8, velocity: u8) {
        let (instrument, pitch) = match Bank::drum(key) {
            _ if rank != CHANNELS - 1 => (self.channels[rank].program.into(), key),
            Some(drum) => (drum, 60),
            None => return,
        };
        self.notes += 1;
        if self.free.is_empty() {
            self.steal();
        }
        let count = 1 + usize::from(self.bank.instrument(instrument).has_two_voices);
        // A second voice is never stolen for.
        for is_second in [false, true].into_iter().take(count) {
            let Some(index) = self.free.pop_front() else { return };
            self.busy.push(index);
            let note = Note { channel: rank, key, pitch, velocity, instrument, is_second };
            self.voices[index].press(note, self.channels[rank], &self.bank, &mut self.port);
        }
    }

    /// The pick moves on to any second voice, and to any whose channel does not rank below its own.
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
        self.voices[index].release(&mut self.port);
        self.free.push_back(index);
    }

    fn release(&mut self, is_meant: impl Fn(&Note) -> bool) {
        for index in self.busy.extract_if(.., |index| is_meant(&self.voices[*index].note)) {
            self.voices[index].release(&mut self.port);
            self.free.push_back(index);
        }
    }
}
