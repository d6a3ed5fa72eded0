//! The names that reports give to the registers and their fields.

use super::hearing::OplHearing;
use super::listener::{OplListener, track_name};
use super::registers::{
    ATTACK_DECAY, BANK, CHARACTER, CONNECTION, FOUR_OPERATOR, FREQUENCY, KEY_BLOCK, LEVEL,
    NOTE_SELECT, Owner, RHYTHM, SUSTAIN_RELEASE, WAVE_ENABLE, WAVEFORM, decode,
};
use crate::trace::{
    Body, Event, EventNames, Header, Hearing, Listener, Register, StateTable, Write,
};

/// A register's name, and the name and width of each field from bit 0 up.
fn layout(base: u16) -> (&'static str, &'static [(&'static str, u32)]) {
    match base {
        CHARACTER => (
            "character",
            &[("multiple", 4), ("key_rate", 1), ("sustains", 1), ("vibrato", 1), ("tremolo", 1)],
        ),
        LEVEL => ("level", &[("attenuation", 6), ("key_scale", 2)]),
        ATTACK_DECAY => ("attack_decay", &[("decay", 4), ("attack", 4)]),
        SUSTAIN_RELEASE => ("sustain_release", &[("release", 4), ("sustain", 4)]),
        WAVEFORM => ("waveform", &[("wave", 3)]),
        FREQUENCY => ("frequency", &[("fnum_low", 8)]),
        KEY_BLOCK => ("key_block", &[("fnum_high", 2), ("block", 3), ("key", 1)]),
        CONNECTION => {
            ("connection", &[("additive", 1), ("feedback", 3), ("left", 1), ("right", 1)])
        }
        WAVE_ENABLE => ("wave_enable", &[("test", 5), ("enable", 1)]),
        NOTE_SELECT => ("note_select", &[]),
        RHYTHM => {
            ("rhythm", &[("drums", 5), ("enable", 1), ("deep_vibrato", 1), ("deep_tremolo", 1)])
        }
        FOUR_OPERATOR => ("four_operator", &[("pairs", 6)]),
        _ => ("opl3_mode", &[("enable", 1)]),
    }
}

/// Names the events of an OPL trace. A register's name has the form `voice3.carrier.level`.
pub struct OplNames;

impl EventNames for OplNames {
    fn track(&self, event: &Event, _: &StateTable) -> Option<String> {
        if let Body::Write(write) = event.body { write.track.map(track_name) } else { None }
    }

    fn listener(&self) -> Option<Box<dyn Listener>> {
        Some(Box::<OplListener>::default())
    }

    fn hearing(&self, _: &Header) -> Option<Box<dyn Hearing>> {
        Some(Box::<OplHearing>::default())
    }

    fn register_addresses(&self) -> Vec<u32> {
        (0..2 * u32::from(BANK)).collect()
    }

    fn register(&self, write: &Write) -> Option<Register> {
        let (base, owner) = decode(write.addr)?;
        let (name, fields) = layout(base);
        let name = match owner {
            Owner::Chip => name.to_owned(),
            Owner::Voice(voice) => format!("voice{voice}.{name}"),
            Owner::Operator { voice, is_carrier: true } => format!("voice{voice}.carrier.{name}"),
            Owner::Operator { voice, .. } => format!("voice{voice}.modulator.{name}"),
        };
        let mut rest = write.value;
        let field = |&(name, bits): &(&'static str, u32)| {
            let value = rest & ((1 << bits) - 1);
            rest >>= bits;
            (name, value)
        };
        let mut fields: Vec<_> = fields.iter().map(field).collect();
        fields.reverse();
        Some(Register { name, fields })
    }
}
