//! Band-limited synthesis of a signal that moves in steps.
//!
//! Every chip here holds a level between changes. Adding a low-passed step for each change gives
//! that signal at any sample rate, with no aliasing and no drift.

use std::sync::Arc;

use super::Stereo;
use super::kernel::{BLOCK, Kernel, PHASE_BITS, SPAN_BLOCKS, TAPS};
use crate::trace::Clock;

/// Slot `n` is sample `n - LEAD`, so that a step at cycle 0 has room for its first half.
const LEAD: u64 = TAPS as u64 / 2 - 1;

/// A change of level, at a position in slots with 32 fraction bits from the first block not read.
struct LevelChange {
    position: u64,
    delta: [f32; 2],
}

/// For each side, the contribution to one block of samples from the steps that are still rising.
#[derive(Clone, Copy, Default)]
#[repr(align(64))]
struct SampleBlock([[f32; BLOCK]; 2]);

/// Collects level changes, stamped in cycles, and yields PCM.
///
/// ```
/// use earwitness::{audio::Steps, trace::Clock};
///
/// let mut steps = Steps::new(Clock(1_000_000, 1), 48_000);
/// steps.add(10_000, [0.5, -0.5]);
/// let mut pcm = Vec::new();
/// steps.read(20_000, &mut pcm);
/// assert_eq!(pcm[400], [0, 0]);
/// assert!(pcm[490][0] > 15_000 && pcm[490][1] < -15_000);
/// ```
pub struct Steps {
    /// Samples a cycle, with 64 fraction bits. No rate is as high as any system's clock.
    samples_per_cycle: u64,
    kernel: Arc<Kernel>,
    /// The changes that were added since the last read.
    added: Vec<LevelChange>,
    blocks: Vec<SampleBlock>,
    /// For each block, the levels of the steps whose rise ended just ahead of it.
    settled: Vec<[f32; 2]>,
    /// The slot at which `blocks` begins.
    first_slot: u64,
    /// The level at `first_slot` of all steps that have finished rising.
    level: [f32; 2],
}

impl Steps {
    /// Starts with silence. Changes are stamped in cycles of `clock`, and the output has `rate`
    /// samples a second.
    pub fn new(clock: Clock, rate: u32) -> Self {
        let ratio = ((u128::from(rate) * u128::from(clock.1)) << 64).div_ceil(u128::from(clock.0));
        Self {
            samples_per_cycle: ratio.try_into().unwrap_or(u64::MAX),
            kernel: Kernel::at(rate),
            added: Vec::new(),
            blocks: Vec::new(),
            settled: Vec::new(),
            first_slot: 0,
            level: [0.0; 2],
        }
    }

    /// Returns the number of whole samples in `cycles`.
    pub fn samples(&self, cycles: u64) -> u64 {
        ((u128::from(cycles) * u128::from(self.samples_per_cycle)) >> 64) as u64
    }

    /// Changes the level by `delta` (left, right; full scale is 1) at cycle `t`, which is not
    /// before the last `read`.
    #[inline]
    pub fn add(&mut self, t: u64, delta: [f32; 2]) {
        let position = (u128::from(t) * u128::from(self.samples_per_cycle)) >> 32;
        let position = position.saturating_sub(u128::from(self.first_slot) << 32) as u64;
        self.added.push(LevelChange { position, delta });
    }

    /// Appends the samples that no step at or after cycle `until` can change, in whole blocks.
    pub fn read(&mut self, until: u64, pcm: &mut Vec<Stereo>) {
        self.read_blocks(self.samples(until).saturating_sub(self.first_slot) as usize / BLOCK, pcm);
    }

    /// Appends all that is left of the samples before cycle `end`; no step may follow.
    pub fn finish(&mut self, end: u64, pcm: &mut Vec<Stereo>) {
        let slots = (self.samples(end) + LEAD).saturating_sub(self.first_slot) as usize;
        self.read_blocks(slots.div_ceil(BLOCK), pcm);
        pcm.truncate(pcm.len().saturating_sub(slots.next_multiple_of(BLOCK) - slots));
    }

    fn read_blocks(&mut self, count: usize, pcm: &mut Vec<Stereo>) {
        let last = self.added.iter().map(|step| (step.position >> 32) as usize / BLOCK).max();
        let needed = count.max(last.unwrap_or(0) + SPAN_BLOCKS + 1).max(self.blocks.len());
        self.blocks.resize(needed, SampleBlock::default());
        self.settled.resize(needed, [0.0; 2]);
        let start = pcm.len();
        pcm.resize(start + count * BLOCK, [0; 2]);
        pulp::Arch::new().dispatch(StepLoop { steps: self, pcm: &mut pcm[start..] });
        self.added.clear();
        self.blocks.drain(..count);
        self.settled.drain(..count);
        let before_zero = (LEAD.saturating_sub(self.first_slot) as usize).min(count * BLOCK);
        pcm.drain(start..start + before_zero);
        self.first_slot += (count * BLOCK) as u64;
    }
}

/// The loops that are compiled once for each instruction set, and chosen at run time. They use no
/// fused or reordered arithmetic, so every CPU gives the same samples.
struct StepLoop<'a> {
    steps: &'a mut Steps,
    pcm: &'a mut [Stereo],
}

impl pulp::WithSimd for StepLoop<'_> {
    type Output = ();

    #[expect(
        clippy::inline_always,
        reason = "it must be compiled within each instruction set's caller"
    )]
    #[inline(always)]
    fn with_simd<S: pulp::Simd>(self, _: S) {
        let Steps { kernel, added, blocks, settled, level, .. } = self.steps;
        for &LevelChange { position, delta } in &*added {
            let (slot, fraction) = ((position >> 32) as usize, position as u32);
            let phase = (fraction >> (32 - PHASE_BITS)) as usize;
            let between = (fraction << PHASE_BITS >> 8) as f32 / (1 << 24) as f32;
            let (block, skip) = (slot / BLOCK, BLOCK - slot % BLOCK);
            let [early, late] =
                [phase, phase + 1].map(|row| &kernel.rows[row][skip..][..=SPAN_BLOCKS * BLOCK]);
            let response = |tap: usize| early[tap] + (late[tap] - early[tap]) * between;
            for (index, SampleBlock(sides)) in blocks[block..][..SPAN_BLOCKS].iter_mut().enumerate()
            {
                let shape: [f32; BLOCK] = std::array::from_fn(|n| response(index * BLOCK + n));
                *sides = [0, 1]
                    .map(|side| std::array::from_fn(|n| sides[side][n] + shape[n] * delta[side]));
            }
            let (tail, settled) =
                (response(SPAN_BLOCKS * BLOCK), &mut settled[block + SPAN_BLOCKS]);
            *settled = [0, 1].map(|side| settled[side] + tail * delta[side]);
        }
        let decay = kernel.decay;
        for (pcm, (SampleBlock(sides), settled)) in
            self.pcm.as_chunks_mut::<BLOCK>().0.iter_mut().zip(blocks.iter().zip(&*settled))
        {
            // The tiny offset keeps a dying level out of the denormals, which are slow.
            let now = [0, 1].map(|side| level[side] + settled[side] + 1e-20);
            *pcm = std::array::from_fn(|n| {
                [0, 1].map(|side| to_sample(sides[side][n] + now[side] * decay[n]))
            });
            *level = now.map(|level| level * decay[BLOCK]);
        }
    }
}

/// Rounds and clips. A saturating `as` does not vectorise; adding 1.5 x 2^23 leaves the nearest
/// whole number in a float's low bits.
#[inline]
pub(super) fn to_sample(level: f32) -> i16 {
    ((level * 32768.0).clamp(-32768.0, 32767.0) + 12_582_912.0).to_bits() as i16
}
