//! The GENMIDI lump: a signature, then 175 instruments of 36 bytes, then their names.

use std::ops::RangeInclusive;

use crate::doom::wad::WadStack;
use crate::error::{Place, Result, bail};

const PROGRAMS: usize = 128;
const DRUM_KEYS: RangeInclusive<u8> = 35..=81;
const INSTRUMENTS: usize = PROGRAMS + 47;
/// DMX does not check the signature, so neither do we.
const SIGNATURE_BYTES: usize = 8;
const INSTRUMENT_BYTES: usize = 36;
const USED_BYTES: usize = SIGNATURE_BYTES + INSTRUMENTS * INSTRUMENT_BYTES;

/// The values of an operator's registers.
#[derive(Clone, Copy)]
pub struct Operator {
    pub character: u8,
    pub attack_decay: u8,
    pub sustain_release: u8,
    pub waveform: u8,
    /// This value is already shifted to the top two bits of the register that it shares with
    /// `attenuation`.
    pub key_scale: u8,
    pub attenuation: u8,
}

/// The settings of one voice of the chip.
#[derive(Clone, Copy)]
pub struct Patch {
    /// The modulator and the carrier.
    pub operators: [Operator; 2],
    pub connection: u8,
    /// In semitones.
    pub note_offset: i16,
}

impl Patch {
    fn new(bytes: &[u8]) -> Self {
        let operator = |bytes: &[u8]| Operator {
            character: bytes[0],
            attack_decay: bytes[1],
            sustain_release: bytes[2],
            waveform: bytes[3],
            key_scale: bytes[4],
            attenuation: bytes[5],
        };
        Self {
            operators: [operator(bytes), operator(&bytes[7..])],
            connection: bytes[6],
            note_offset: i16::from_le_bytes([bytes[14], bytes[15]]),
        }
    }

    /// Whether the modulator is added to the output, instead of modulating the carrier.
    pub fn is_additive(&self) -> bool {
        self.connection & 1 != 0
    }
}

#[derive(Clone)]
pub struct GenmidiInstrument {
    /// If set, the instrument plays this note for every key.
    pub fixed_note: Option<u8>,
    pub has_two_voices: bool,
    /// The second voice's detuning, in 64ths of a semitone. 128 means none.
    pub fine_tune: u8,
    pub patches: [Patch; 2],
}

/// The instrument bank of a GENMIDI lump: 128 melodic programs and 47 drums.
#[derive(Clone)]
pub struct Genmidi(Vec<GenmidiInstrument>);

impl Genmidi {
    /// Finds and parses the GENMIDI lump in `stack`.
    pub(crate) fn read(stack: &WadStack) -> Result<Self> {
        let Some(lump) = stack.find("GENMIDI") else {
            bail!(
                "no GENMIDI lump, which holds the instruments, is in these files; give the game's IWAD too"
            )
        };
        let bytes = stack.files()[lump.file].part(lump.offset, lump.size.min(USED_BYTES as u64))?;
        Self::parse(&bytes).at(stack.place(lump))
    }

    /// Parses the contents of a GENMIDI lump. The instruments' names, which come last, may be
    /// absent.
    pub fn parse(lump: &[u8]) -> Result<Self> {
        let Some(records) = lump.get(SIGNATURE_BYTES..USED_BYTES) else {
            bail!("its {} bytes do not hold {INSTRUMENTS} instruments", lump.len());
        };
        let instrument = |record: &[u8; INSTRUMENT_BYTES]| GenmidiInstrument {
            fixed_note: (record[0] & 1 != 0).then_some(record[3]),
            has_two_voices: record[0] & 4 != 0,
            fine_tune: record[2],
            patches: [Patch::new(&record[4..]), Patch::new(&record[20..])],
        };
        Ok(Self(records.as_chunks().0.iter().map(instrument).collect()))
    }

    /// The number of the instrument for a key of the drums.
    pub(super) fn drum(key: u8) -> Option<usize> {
        DRUM_KEYS.contains(&key).then(|| PROGRAMS + usize::from(key - DRUM_KEYS.start()))
    }

    /// Looks an instrument up by a program number, or by a number from [`Self::drum`].
    pub(super) fn instrument(&self, number: usize) -> &GenmidiInstrument {
        &self.0[number]
    }
}
