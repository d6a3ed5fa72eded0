//! Up to 64 of the DAC's samples, held as the changes from each to the next.

const SLOTS: usize = u64::BITS as usize;
/// At its finest resolution the DAC takes a sample every 2^9 cycles.
const SLOWEST_SHIFT: u32 = 9;

pub struct DacBlock {
    /// The cycle of slot 0. Unverified: the DAC's phase, which we count from power-on.
    first: u64,
    end: u64,
    /// Slots are 2^`shift` cycles apart.
    shift: u32,
    /// Per side. Slot 0 holds the rise from zero.
    rises: [[i32; 2]; SLOTS],
    /// A bit for each slot whose rise may not be zero.
    touched: u64,
}

impl DacBlock {
    pub fn new() -> Self {
        Self { first: 0, end: 0, shift: 0, rises: [[0; 2]; SLOTS], touched: 0 }
    }

    /// Covers the cycles from `start` to `limit`, or as many as fit, and returns where it ends.
    pub fn begin(&mut self, start: u64, limit: u64, resolution: u32) -> u64 {
        self.shift = SLOWEST_SHIFT - resolution;
        self.first = start.next_multiple_of(1 << self.shift);
        self.end = limit.min(self.first + ((SLOTS as u64) << self.shift));
        self.touched = u64::from(self.first < self.end);
        self.end
    }

    /// Adds a source. `level_at` is called with increasing cycles. It returns the level at that
    /// cycle, and the first later cycle at which the level may differ.
    #[inline]
    pub fn add(&mut self, gains: [i32; 2], mut level_at: impl FnMut(u64) -> (i32, u64)) {
        let (mut t, mut held) = (self.first, 0);
        let below_slot = (1 << self.shift) - 1;
        while t < self.end {
            let (level, next) = level_at(t);
            self.rise(t, level - std::mem::replace(&mut held, level), gains);
            t = (next.min(self.end) + below_slot) & !below_slot;
        }
    }

    /// The first cycle at which a change is too late for the block's last sample, if it has any.
    pub fn horizon(&self) -> Option<u64> {
        (self.first < self.end).then(|| ((self.end - 1) >> self.shift << self.shift) + 1)
    }

    /// Changes a source's level from the first sample at or after cycle `t`.
    #[inline]
    pub fn rise(&mut self, t: u64, rise: i32, gains: [i32; 2]) {
        let slot =
            ((t.saturating_sub(self.first) + (1 << self.shift) - 1) >> self.shift) as usize % SLOTS;
        self.rises[slot] = [0, 1].map(|side| self.rises[slot][side] + rise * gains[side]);
        self.touched |= u64::from(rise != 0) << slot;
    }

    /// Yields the cycle and the sums of the first sample, and of each that may differ from the last.
    #[inline]
    pub fn drain(&mut self, mut sample: impl FnMut(u64, [i32; 2])) {
        let mut sums = [0; 2];
        while self.touched != 0 {
            let slot = self.touched.trailing_zeros() as usize;
            self.touched &= self.touched - 1;
            let rise = std::mem::take(&mut self.rises[slot]);
            sums = [sums[0] + rise[0], sums[1] + rise[1]];
            sample(self.first + ((slot as u64) << self.shift), sums);
        }
    }
}
