//! Toggles in two bytes each, to be given out again in order.

use std::collections::VecDeque;

/// 32 MiB, which is over ten minutes of two-voice music, or two hours of a plain tone.
const MAX_GAPS: usize = 1 << 24;
/// This many cycles pass, and no toggle ends them.
const PAUSE: u16 = u16::MAX;

#[derive(Default)]
pub(super) struct ToggleLog {
    /// The cycles from each toggle, or pause, to the next.
    gaps: VecDeque<u16>,
    /// The cycles of the last toggle that was put in, and of the last that was taken out.
    newest: u64,
    oldest: u64,
}

impl ToggleLog {
    pub fn push(&mut self, cycle: u64) {
        let (gap, pause) = (cycle - std::mem::replace(&mut self.newest, cycle), u64::from(PAUSE));
        self.gaps.extend(std::iter::repeat_n(PAUSE, (gap / pause) as usize));
        self.gaps.push_back((gap % pause) as u16);
    }

    /// Whether `more` toggles could take it past its limit.
    pub fn is_too_full_for(&self, more: u64) -> bool {
        self.gaps.len() + more as usize > MAX_GAPS
    }
}

impl Iterator for ToggleLog {
    type Item = u64;

    fn next(&mut self) -> Option<u64> {
        loop {
            let gap = self.gaps.pop_front()?;
            self.oldest += u64::from(gap);
            if gap != PAUSE {
                return Some(self.oldest);
            }
        }
    }
}
