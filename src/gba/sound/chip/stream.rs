//! The samples that one FIFO is going to play.

use std::collections::VecDeque;

use crate::gba::NEVER;

/// Samples that may wait to be rendered, which is 25 s at MP2K's highest rate. More are dropped.
const SAMPLE_LIMIT: usize = 1 << 20;

#[derive(Default)]
pub struct Stream {
    /// Each with its cycle, in order.
    waiting: VecDeque<(u64, i8)>,
    held: i8,
}

impl Stream {
    /// Forgets the samples from cycle `t` on.
    pub fn cut(&mut self, t: u64) {
        while self.waiting.pop_back_if(|(at, _)| *at >= t).is_some() {}
    }

    /// Plays `samples` from `start` on, in place of any others, but none before `earliest`.
    pub fn play(&mut self, start: u64, period: u32, samples: &[u8], earliest: u64) {
        self.cut(start.max(earliest));
        let room = SAMPLE_LIMIT - self.waiting.len();
        self.waiting.extend(samples.iter().take(room).enumerate().map(|(index, &sample)| {
            let t = start.saturating_add(index as u64 * u64::from(period));
            (t.max(earliest), sample as i8)
        }));
    }

    /// The level at cycle `t`, and the cycle of the next sample.
    #[inline]
    pub fn level_at(&mut self, t: u64) -> (i32, u64) {
        while let Some((_, sample)) = self.waiting.pop_front_if(|(at, _)| *at <= t) {
            self.held = sample;
        }
        (self.held.into(), self.waiting.front().map_or(NEVER, |(at, _)| *at))
    }
}
