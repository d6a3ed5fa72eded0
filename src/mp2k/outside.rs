//! What the native driver reads outside the cartridge, where it has no memory of its own to look in.
//!
//! The BIOS and unmapped addresses read as whatever was last on the bus, which depends on the
//! original's own instructions. Those values are inputs, which the reference gives as `read` events.
//! Anywhere else lies the game's RAM or hardware, and a song that points there has run wild.

use std::collections::BTreeMap;

use crate::error::{Result, bail};
use crate::trace::Read;

/// The reads of one frame.
#[derive(Default)]
pub struct Outside {
    /// What the original found at each address. `None` if it found different values there.
    told: BTreeMap<u32, Option<u8>>,
    /// The first address that read as 0 only because nobody said what it holds.
    guessed: Option<u32>,
    /// The first address whose value cannot be known.
    wild: Option<u32>,
}

impl Outside {
    pub fn tell(&mut self, Read { addr, value }: Read) {
        let known = self.told.entry(addr).or_insert(Some(value));
        *known = known.filter(|&earlier| earlier == value);
    }

    pub fn read(&mut self, address: u32) -> u8 {
        let is_open_bus = matches!(address >> 24, 0x00 | 0x01 | 0x10..);
        let unknown = match self.told.get(&address) {
            Some(&Some(value)) if is_open_bus => return value,
            None if is_open_bus => &mut self.guessed,
            _ => &mut self.wild,
        };
        unknown.get_or_insert(address);
        0
    }

    /// Ends the frame, and returns the first read that was a guess.
    pub fn finish(&mut self) -> Result<Option<Read>> {
        let Self { guessed, wild, .. } = std::mem::take(self);
        if let Some(address) = wild {
            bail!(
                Unsupported,
                "the original runs wild: it reads song data at {address:#010x}, outside the \
                 cartridge, and a native driver cannot know what it finds there"
            );
        }
        Ok(guessed.map(|addr| Read { addr, value: 0 }))
    }
}
