//! The keyboard's latch, fed from a script of presses.

use std::collections::VecDeque;

/// A key press sets this bit of the latch, and the program clears it.
const STROBE: u8 = 0x80;

#[derive(Clone, Default)]
pub(super) struct Keyboard {
    latch: u8,
    /// The cycle and code of each press not yet latched, earliest first.
    presses: VecDeque<(u64, u8)>,
}

impl Keyboard {
    pub fn press(&mut self, at_cycle: u64, code: u8) {
        self.presses.insert(self.due(at_cycle), (at_cycle, code));
    }

    /// The latest key, and the strobe. The latch holds one key, so a new one replaces it.
    pub fn latch(&self, now: u64) -> u8 {
        self.due(now).checked_sub(1).map_or(self.latch, |latest| self.presses[latest].1 | STROBE)
    }

    pub fn clear_strobe(&mut self, now: u64) {
        self.latch = self.latch(now) & !STROBE;
        self.presses.drain(..self.due(now));
    }

    /// How many of `presses` have happened by `cycle`.
    fn due(&self, cycle: u64) -> usize {
        self.presses.partition_point(|&(at, _)| at <= cycle)
    }
}
