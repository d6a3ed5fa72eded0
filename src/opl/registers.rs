//! The register map, from Yamaha's datasheets of the YM3812 and YMF262.

use crate::trace::Write;

pub(crate) const BANK: u16 = 0x100;
/// The number of two-operator voices in a bank.
pub(crate) const VOICES: usize = 9;

pub(crate) const WAVE_ENABLE: u16 = 0x01;
pub(crate) const TIMER_CONTROL: u16 = 0x04;
pub(crate) const NOTE_SELECT: u16 = 0x08;
pub(crate) const RHYTHM: u16 = 0xBD;
pub(super) const FOUR_OPERATOR: u16 = 0x104;
pub(crate) const OPL3_MODE: u16 = 0x105;

// Base addresses of the registers that each operator has.
pub(crate) const CHARACTER: u16 = 0x20;
pub(crate) const LEVEL: u16 = 0x40;
pub(crate) const ATTACK_DECAY: u16 = 0x60;
pub(crate) const SUSTAIN_RELEASE: u16 = 0x80;
pub(crate) const WAVEFORM: u16 = 0xE0;

// Base addresses of the registers that each voice has.
pub(crate) const FREQUENCY: u16 = 0xA0;
pub(crate) const KEY_BLOCK: u16 = 0xB0;
pub(crate) const CONNECTION: u16 = 0xC0;

/// The bit of `KEY_BLOCK` that holds the key down.
pub(crate) const KEY_ON: u8 = 0x20;
/// In `LEVEL`: the attenuation, in steps of 0.75 dB. All ones is as quiet as an operator gets.
pub(crate) const ATTENUATION: u8 = 0x3F;

/// The offset from a base address to the register of voice `index`, from 0 to 17.
pub(crate) fn voice_offset(index: usize) -> u16 {
    (index / VOICES) as u16 * BANK + (index % VOICES) as u16
}

/// The offsets from a base address to the registers of the modulator and the carrier of voice
/// `index`.
pub(crate) fn operator_offsets(index: usize) -> [u16; 2] {
    let modulator = (index / VOICES) as u16 * BANK + (index % VOICES / 3 * 8 + index % 3) as u16;
    [modulator, modulator + 3]
}

/// Builds the body of an event that writes `value` to the register at `addr`.
pub fn write(addr: u16, value: u8) -> Write {
    Write { addr: addr.into(), size: 1, value: value.into(), pc: None, tick: None, track: None }
}

/// The part of the chip that a register controls.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Owner {
    Chip,
    Voice(usize),
    Operator { voice: usize, is_carrier: bool },
}

/// Returns the register's base address and its owner. Returns `None` for the timers' registers and
/// for addresses that the chip does not decode, because writes to them do not change the sound.
pub(crate) fn decode(addr: u32) -> Option<(u16, Owner)> {
    let addr = u16::try_from(addr).ok().filter(|&addr| addr < 2 * BANK)?;
    if matches!(addr, WAVE_ENABLE | NOTE_SELECT | RHYTHM | FOUR_OPERATOR | OPL3_MODE) {
        return Some((addr, Owner::Chip));
    }
    let (first_voice, slot) = (usize::from(addr / BANK) * VOICES, usize::from(addr & 0x1F));
    match (addr & 0xF0, addr & 0xE0) {
        (base @ (FREQUENCY | KEY_BLOCK | CONNECTION), _) if slot % 16 < VOICES => {
            Some((base, Owner::Voice(first_voice + slot % 16)))
        }
        (_, base @ (CHARACTER | LEVEL | ATTACK_DECAY | SUSTAIN_RELEASE | WAVEFORM))
            if slot < 24 && slot % 8 < 6 =>
        {
            let voice = first_voice + slot / 8 * 3 + slot % 8 % 3;
            Some((base, Owner::Operator { voice, is_carrier: slot % 8 >= 3 }))
        }
        _ => None,
    }
}
