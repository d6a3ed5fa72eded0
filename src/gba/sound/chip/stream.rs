//! The samples that one FIFO is going to play.

use std::collections::VecDeque;

use super::block::DacBlock;

/// Samples that may wait to be rendered, which is 25 s at MP2K's highest rate. More are dropped.
const SAMPLE_LIMIT: usize = 1 << 20;

/// Evenly spaced samples.
struct SampleRun {
    /// The cycle of the first sample not yet played.
    next: u64,
    period: u64,
    samples: Vec<u8>,
    played: usize,
}

impl SampleRun {
    /// How many of the samples not yet played come before cycle `t`.
    fn count_before(&self, t: u64) -> usize {
        let due = t.saturating_sub(self.next).div_ceil(self.period);
        due.min((self.samples.len() - self.played) as u64) as usize
    }
}

#[derive(Default)]
pub struct FifoStream {
    /// In order, and none overlaps the next.
    runs: VecDeque<SampleRun>,
    /// The samples in `runs`, played or not.
    stored: usize,
    held: i8,
}

impl FifoStream {
    /// Forgets the samples from cycle `t` on.
    pub fn cut(&mut self, t: u64) {
        while let Some(run) = self.runs.back_mut() {
            let kept = run.played + run.count_before(t);
            self.stored -= run.samples.len() - kept;
            run.samples.truncate(kept);
            if kept > 0 {
                break;
            }
            self.runs.pop_back();
        }
    }

    /// Plays `samples` from `start` on, in place of any others, but none before `earliest`.
    pub fn play(&mut self, start: u64, period: u32, samples: &[u8], earliest: u64) {
        self.cut(start.max(earliest));
        let period = u64::from(period.max(1));
        let early = earliest.saturating_sub(start).div_ceil(period).min(samples.len() as u64);
        let (too_early, timely) = samples.split_at(early as usize);
        // Of those that are too early, the last is still held at `earliest`.
        self.push(earliest, period, &too_early[too_early.len().saturating_sub(1)..]);
        self.push(start.saturating_add(early * period), period, timely);
    }

    fn push(&mut self, next: u64, period: u64, samples: &[u8]) {
        let samples = samples[..samples.len().min(SAMPLE_LIMIT - self.stored)].to_vec();
        self.stored += samples.len();
        self.runs.extend((!samples.is_empty()).then_some(SampleRun {
            next,
            period,
            samples,
            played: 0,
        }));
    }

    /// Adds the FIFO's level to a block.
    pub fn add_to(&mut self, block: &mut DacBlock, gains: [i32; 2]) {
        let Some(horizon) = block.horizon() else { return };
        let mut held = i32::from(self.held);
        block.rise(0, held, gains);
        while let Some(run) = self.runs.front_mut() {
            let count = run.count_before(horizon);
            for &sample in &run.samples[run.played..][..count] {
                let level = i32::from(sample as i8);
                block.rise(run.next, level - std::mem::replace(&mut held, level), gains);
                run.next += run.period;
            }
            run.played += count;
            if run.played < run.samples.len() {
                break;
            }
            self.stored -= run.samples.len();
            self.runs.pop_front();
        }
        self.held = held as i8;
    }
}
