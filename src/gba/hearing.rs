//! What the PSG is set to play, for comparisons at the level `audible`.
//!
//! A port for a PC keeps the registers in an array, so the order and the width of its writes are not
//! known, and neither can be heard. What counts is how the registers stand at the end of a frame, and
//! what they held when each channel was last triggered.

use crate::trace::{Body, Event, Hearing, Kind, Voice, VoiceField};

const FIRST_REGISTER: u32 = 0x0400_0060;
const REGISTER_BYTES: usize = 0x40;
/// The offsets of NRx1 to NRx4 of each channel.
const CHANNELS: [[usize; 4]; 4] =
    [[2, 3, 4, 5], [8, 9, 0xC, 0xD], [0x12, 0x13, 0x14, 0x15], [0x18, 0x19, 0x1C, 0x1D]];
const NAMES: [&str; 4] = ["psg1", "psg2", "psg3", "psg4"];
const SWEEP: usize = 0x00;
const WAVE_CONTROL: usize = 0x10;
const MASTER_VOLUME: usize = 0x20;
const ROUTING: usize = 0x21;
const MASTER_ENABLE: usize = 0x24;
const WAVE_RAM: usize = 0x30;
const WAVE: usize = 2;
const NOISE: usize = 3;

/// What a trigger has taken from the registers.
#[derive(Clone, Copy, Default)]
struct Trigger {
    frame: u32,
    envelope: u8,
    length: u8,
}

/// Hears the PSG. The FIFOs' samples are compared as they are, unless a driver can say more.
pub struct PsgHearing {
    registers: [u8; REGISTER_BYTES],
    triggers: [Option<Trigger>; 4],
}

impl Default for PsgHearing {
    fn default() -> Self {
        // A port need not switch the sound on, but nothing is heard once it has been switched off.
        let registers =
            std::array::from_fn(|offset| if offset == MASTER_ENABLE { 0x80 } else { 0 });
        Self { registers, triggers: [None; _] }
    }
}

impl PsgHearing {
    fn write(&mut self, offset: usize, byte: u8, frame: u32) {
        self.registers[offset] = byte;
        if let Some(channel) = CHANNELS.iter().position(|&[.., control]| control == offset)
            && byte & 0x80 != 0
        {
            let [length, envelope, ..] = CHANNELS[channel].map(|it| self.registers[it]);
            self.triggers[channel] = Some(Trigger { frame, envelope, length });
        }
    }

    /// The volumes with which a channel reaches the left and the right side, from 0 to 8.
    fn sides(&self, channel: usize) -> [u8; 2] {
        let (routing, volumes) =
            (self.registers[ROUTING] >> channel, self.registers[MASTER_VOLUME]);
        [4, 0].map(|shift| (routing >> shift & 1) * (1 + (volumes >> shift & 7)))
    }

    /// Whether a channel can make any sound. Its envelope may have run down to nothing.
    fn may_sound(&self, channel: usize, Trigger { envelope, .. }: Trigger) -> bool {
        let now = self.registers[CHANNELS[channel][1]];
        let is_on = if channel == WAVE {
            self.registers[WAVE_CONTROL] & 0x80 != 0 && now >> 5 != 0
        } else {
            // The channel's DAC is on, and it began with some volume or is rising.
            now & 0xF8 != 0 && (envelope >> 4 != 0 || envelope & 0xF > 8)
        };
        is_on && self.registers[MASTER_ENABLE] & 0x80 != 0 && self.sides(channel) != [0; 2]
    }

    fn voice(&self, channel: usize, trigger: Trigger) -> Voice {
        let [duty, volume, period, control] = CHANNELS[channel].map(|it| self.registers[it]);
        let ([left, right], uses_length) = (self.sides(channel), control >> 6 & 1);
        let length = if channel == WAVE { trigger.length } else { trigger.length & 0x3F };
        let mut fields = match channel {
            NOISE => vec![("period", period.into())],
            _ => vec![("period", i64::from(u16::from_le_bytes([period, control & 7])))],
        };
        if channel == WAVE {
            // The two banks are not told apart, since a port has only one.
            let words = self.registers[WAVE_RAM..]
                .as_chunks()
                .0
                .iter()
                .map(|&it| u32::from_be_bytes(it).into());
            fields.extend(["wave0", "wave1", "wave2", "wave3"].into_iter().zip(words));
            fields.push(("volume", (volume >> 5).into()));
        } else {
            // An envelope with a pace of 0 stands still, whichever way it points.
            let pace =
                i64::from(trigger.envelope & 7) * if trigger.envelope & 8 == 0 { -1 } else { 1 };
            fields.extend([("volume", (trigger.envelope >> 4).into()), ("pace", pace)]);
        }
        if channel < WAVE {
            fields.push(("duty", (duty >> 6).into()));
        }
        if channel == 0 {
            fields.push(("sweep", (self.registers[SWEEP] & 0x7F).into()));
        }
        let stops_after = if uses_length == 0 { -1 } else { length.into() };
        fields.extend([("left", left.into()), ("right", right.into()), ("length", stops_after)]);
        fields.push(("triggered_in", trigger.frame.into()));
        let fields =
            fields.into_iter().map(|(name, value)| VoiceField::exact(name, value)).collect();
        Voice {
            kind: Kind::Write,
            name: NAMES[channel],
            unit: NAMES[channel],
            fields,
            stage: None,
            is_ending: false,
        }
    }
}

impl Hearing for PsgHearing {
    fn kinds(&self) -> &'static [Kind] {
        &[Kind::Write, Kind::Mix, Kind::Dac]
    }

    fn hear(&mut self, event: &mut Event) -> bool {
        let Body::Write(write) = event.body else { return true };
        let first = write.addr.wrapping_sub(FIRST_REGISTER) as usize;
        for (offset, byte) in
            (first..REGISTER_BYTES).zip(write.value.to_le_bytes()).take(write.size.into())
        {
            self.write(offset, byte, event.frame.unwrap_or(0));
        }
        false
    }

    fn fields(&self) -> Vec<(Kind, String)> {
        let voices = (0..NAMES.len()).map(|channel| self.voice(channel, Trigger::default()));
        voices.flat_map(|voice| voice.field_names()).collect()
    }

    fn end_frame(&mut self) -> Vec<Voice> {
        let triggered = (0..).zip(self.triggers).filter_map(|(channel, it)| Some((channel, it?)));
        let sounding = triggered.filter(|&(channel, trigger)| self.may_sound(channel, trigger));
        sounding.map(|(channel, trigger)| self.voice(channel, trigger)).collect()
    }
}
