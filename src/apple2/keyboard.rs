//! The keyboard's latch, fed from a script of presses.

use std::collections::VecDeque;

use crate::engine::parse_number;
use crate::error::{Result, bail};

/// A key press sets this bit of the latch, and the program clears it.
const STROBE: u8 = 0x80;
/// How long a key stays down: about 0.1 s.
const HELD_CYCLES: u64 = 100_000;

#[derive(Clone, Default)]
pub(super) struct Keyboard {
    latch: u8,
    /// The cycle at which the latched key comes up.
    released: u64,
    /// The cycle and code of each press not yet latched, earliest first.
    presses: VecDeque<(u64, u8)>,
    /// How often the program has read the latch, and the cycle of the last time.
    pub polls: u64,
    pub last_poll: u64,
}

impl Keyboard {
    pub fn press(&mut self, at_cycle: u64, code: u8) {
        self.presses.insert(self.due(at_cycle), (at_cycle, code));
    }

    /// The latest key, and the strobe. The latch holds one key, so a new one replaces it.
    pub fn latch(&self, now: u64) -> u8 {
        self.due(now).checked_sub(1).map_or(self.latch, |latest| self.presses[latest].1 | STROBE)
    }

    pub fn poll(&mut self, now: u64) -> u8 {
        (self.polls, self.last_poll) = (self.polls + 1, now);
        self.latch(now)
    }

    /// Returns whether a key is still down, which a IIe reports.
    pub fn clear_strobe(&mut self, now: u64) -> bool {
        self.latch = self.latch(now) & !STROBE;
        if let Some((pressed, _)) = self.presses.drain(..self.due(now)).next_back() {
            self.released = pressed + HELD_CYCLES;
        }
        now < self.released
    }

    /// Whether every press has been taken.
    pub fn is_finished(&self) -> bool {
        self.presses.is_empty()
    }

    /// How many of `presses` have happened by `cycle`.
    fn due(&self, cycle: u64) -> usize {
        self.presses.partition_point(|&(at, _)| at <= cycle)
    }
}

/// The code of the key that a scenario's `key` names with these arguments, which are in lower case.
/// A letter is a capital, as on a II+ or with Caps Lock down.
pub fn key_code(arguments: &[&str]) -> Result<u8> {
    const NAMES: [(&str, u8); 11] = [
        ("space", 0x20),
        ("return", 0x0D),
        ("enter", 0x0D),
        ("esc", 0x1B),
        ("escape", 0x1B),
        ("tab", 0x09),
        ("delete", 0x7F),
        ("left", 0x08),
        ("right", 0x15),
        ("up", 0x0B),
        ("down", 0x0A),
    ];
    let name = match arguments {
        [] => "space",
        [name] => name,
        _ => bail!("`key` presses one key; give each key a line and a time of its own"),
    };
    if let Some(&(_, code)) = NAMES.iter().find(|(known, _)| *known == name) {
        return Ok(code);
    }
    match name.as_bytes() {
        [character @ b'!'..=b'~'] => Ok(character.to_ascii_uppercase()),
        [b'c', b't', b'r', b'l', b'-' | b'+', letter @ b'a'..=b'z'] => Ok(letter & 0x1F),
        [b'0', b'x', ..] | [b'$', ..] => Ok(parse_number(name, 0..=0xFF)? as u8 & !STROBE),
        _ => bail!(
            "`{name}` is no key; give one character, a code such as 0x61, ctrl-c, or one of {}",
            NAMES.map(|(name, _)| name).join(", ")
        ),
    }
}
