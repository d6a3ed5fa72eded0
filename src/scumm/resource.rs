//! A sound resource.
//!
//! | Offset | Meaning |
//! |---|---|
//! | 0 | Length with this header, 16 bits |
//! | 2 | 0 on disk; in RAM the engine keeps its own data here and in the next byte |
//! | 3 | XOR of the bytes from 4 on |
//! | 4 | Type |
//! | 5 | Passes through the whole sound; 0 means 256 |

use crate::error::{Result, bail};

pub const HEADER_BYTES: usize = 6;
/// The space between the address where a resource is loaded and the engine's tables. Real resources
/// are far smaller.
pub const MAX_BYTES: usize = 0x3000;
pub const REST: u8 = 0xFE;
const END_OF_LIST: u8 = 0xFF;
const END_OF_CHORDS: u8 = 0x01;
const MAX_NOTES: usize = 255;

/// One of the game's sounds, parsed and checked.
#[derive(Clone, Debug)]
pub struct SoundResource {
    pub(super) bytes: Vec<u8>,
    /// How many times the whole sound plays, from 1 to 256.
    pub(super) passes: u32,
    pub(super) sound: SoundData,
}

/// The parameters of each type of sound. Pitches and periods are raw delay counts; the game has no
/// table of notes.
#[derive(Clone, Debug)]
pub enum SoundData {
    /// Type 0.
    Silent,
    /// Type 1.
    Sweep(PitchSweep),
    /// Type 2: `count` + pitch / 8 whole waves of each pitch.
    Tones { count: u8, pitches: Vec<u8> },
    /// Type 3: `count` toggles of each pitch.
    Clicks { count: u8, pitches: Vec<u8> },
    /// Type 4: the second voice's period, the first's, and a duration.
    Voices(Vec<[u8; 3]>),
    /// Type 5: `count` bursts under each of ten masks.
    Noise { count: u8 },
    /// Type 6, for which the game's routine counts its passes and does nothing.
    Empty,
}

#[derive(Clone, Copy, Debug)]
pub struct PitchSweep {
    pub step: u8,
    pub count: u8,
    pub start: u8,
    pub limit: u8,
    /// Whether the delay count falls, so that the pitch rises.
    pub down: bool,
}

impl PitchSweep {
    /// The delay count after `count`, or `None` at the end of the pass.
    pub fn after(self, count: u8) -> Option<u8> {
        let next =
            if self.down { count.wrapping_sub(self.step) } else { count.wrapping_add(self.step) };
        ((next >= self.limit) == self.down).then_some(next)
    }
}

/// The length that the header at the start of `bytes` declares.
pub fn declared_length(bytes: &[u8]) -> Option<usize> {
    bytes.first_chunk().map(|&length| u16::from_le_bytes(length).into())
}

impl SoundResource {
    /// Parses the resource at the start of `bytes`, as it is stored on disk, and checks its
    /// checksum.
    pub fn parse(bytes: &[u8]) -> Result<Self> {
        let resource = Self::parse_in_memory(bytes)?;
        let sum = resource.bytes[4..].iter().fold(0, |sum, byte| sum ^ byte);
        if bytes[2] == 0 && bytes[3] != sum {
            bail!("the checksum in byte 3 is {:02X}, but the data gives {sum:02X}", bytes[3]);
        }
        Ok(resource)
    }

    /// Like [`Self::parse`], but for a resource in RAM, where the engine may have overwritten the
    /// checksum.
    pub fn parse_in_memory(bytes: &[u8]) -> Result<Self> {
        let length = declared_length(bytes).unwrap_or(HEADER_BYTES);
        if !(HEADER_BYTES..=MAX_BYTES).contains(&length) {
            bail!("a sound is {HEADER_BYTES} to {MAX_BYTES} bytes long, not {length}");
        }
        let Some(bytes) = bytes.get(..length) else {
            bail!("the sound should be {length} bytes long, but only {} are there", bytes.len());
        };
        let sound = match (bytes[4], &bytes[HEADER_BYTES..]) {
            (0, _) => SoundData::Silent,
            (1, &[step, count, start, limit, direction, ..]) => {
                SoundData::Sweep(PitchSweep { step, count, start, limit, down: direction >= 0x40 })
            }
            (2, &[count, ref list @ ..]) => SoundData::Tones { count, pitches: pitches(list)? },
            (3, &[count, ref list @ ..]) => SoundData::Clicks { count, pitches: pitches(list)? },
            (4, list) => {
                let Some(chords) = list.chunks(3).position(|chord| chord[0] == END_OF_CHORDS)
                else {
                    bail!("the list of chords lacks its end mark, 01");
                };
                SoundData::Voices(list.as_chunks().0[..chords].to_vec())
            }
            (5, &[count, ..]) => SoundData::Noise { count },
            (6, _) => SoundData::Empty,
            (kind @ ..6, _) => bail!("{length} bytes are too few for a sound of type {kind}"),
            (kind, _) => bail!("there is no sound type {kind}"),
        };
        let passes = if bytes[5] == 0 { 256 } else { bytes[5].into() };
        Ok(Self { bytes: bytes.to_vec(), passes, sound })
    }

    /// The sound's type, from 0 to 6.
    pub fn type_number(&self) -> u8 {
        self.bytes[4]
    }

    /// The sound's type as `list` prints it, such as `2 (tones)`.
    pub fn type_name(&self) -> String {
        let names = ["silent", "sweep", "tones", "clicks", "two voices", "noise", "empty"];
        format!("{} ({})", self.type_number(), names[usize::from(self.type_number())])
    }

    /// Returns an error if the sound is a sweep that never ends because it always steps over its
    /// limit.
    pub fn check_ends(&self) -> Result<()> {
        if let SoundData::Sweep(sweep) = self.sound
            && std::iter::successors(Some(sweep.start), |&count| sweep.after(count))
                .nth(256)
                .is_some()
        {
            let PitchSweep { step, start, limit, .. } = sweep;
            bail!(
                Limit,
                "the sound never ends: from {start}, steps of {step} never pass the limit {limit}; give --length"
            );
        }
        Ok(())
    }
}

fn pitches(list: &[u8]) -> Result<Vec<u8>> {
    let notes =
        list.iter().position(|&pitch| pitch == END_OF_LIST).unwrap_or(usize::MAX).min(MAX_NOTES);
    let Some(pitches) = list.get(..notes) else {
        bail!("the list of pitches lacks its end mark, FF")
    };
    Ok(pitches.to_vec())
}
