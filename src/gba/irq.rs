//! The interrupt controller: IE, IF and IME, at 0x0400_0200, 0x0400_0202 and 0x0400_0208.
//!
//! A request shows in IF after one cycle, and reaches the CPU after three. Evidence: the timer IRQ
//! cases of mgba-emu/suite, and `irq/IF` and `irq/IE` in alyosha-tas/gba-tests.

use super::{Lanes, NEVER};

pub const VBLANK: u16 = 1;
pub const HBLANK: u16 = 1 << 1;
pub const VCOUNT: u16 = 1 << 2;
/// Timers 1 to 3 follow.
pub const TIMER0: u16 = 1 << 3;
/// Channels 1 to 3 follow.
pub const DMA0: u16 = 1 << 8;

/// From a request, or a write to any of the three registers, to the CPU seeing the result.
const DELAY_CYCLES: u64 = 3;

/// A signal on its way to the CPU. It falls as late as it rises, so a request can be taken just
/// after it was withdrawn.
#[derive(Clone, Copy)]
struct DelayLine {
    since: u64,
    /// Bit n is the output at cycle `since + n`. Bit `DELAY_CYCLES` and all above are the input.
    levels: i8,
}

impl DelayLine {
    /// Bit n is the output at cycle `t + n`.
    fn levels_from(self, t: u64) -> i8 {
        self.levels >> t.saturating_sub(self.since).min(DELAY_CYCLES)
    }

    /// Takes the outputs of the `cycles` from `t` on from `early`, and the rest from `late`.
    fn spliced(t: u64, cycles: u64, early: i8, late: i8) -> Self {
        let mask = -1 << cycles;
        Self { since: t, levels: early & !mask | late & mask }
    }
}

#[derive(Clone)]
pub struct Interrupts {
    enabled: u16,
    requested: u16,
    master: bool,
    /// The cycle of the latest request, and the bits of IF that it set.
    latest: (u64, u16),
    wake_at: u64,
    line: DelayLine,
    /// The cycle at which the CPU's clock last stopped, and the line's levels from then.
    stopped: (u64, i8),
}

impl Interrupts {
    pub const RESET: Self = Self {
        enabled: 0,
        requested: 0,
        master: false,
        latest: (0, 0),
        wake_at: NEVER,
        line: DelayLine { since: 0, levels: 0 },
        stopped: (0, 0),
    };

    pub fn enabled(&self) -> u16 {
        self.enabled
    }

    pub fn requested(&self) -> u16 {
        self.requested
    }

    /// IF as it reads at `t`.
    pub fn flags(&self, t: u64) -> u16 {
        let (raised_at, bits) = self.latest;
        if t > raised_at { self.requested } else { self.requested & !bits }
    }

    pub fn master(&self) -> bool {
        self.master
    }

    /// The cycle from which a halt ends, which does not depend on IME.
    pub fn wake_at(&self) -> u64 {
        self.wake_at
    }

    /// The first cycle from `t` on at which the CPU sees its IRQ pin asserted.
    #[inline]
    pub fn next_signal(&self, t: u64) -> u64 {
        match self.line.levels_from(t) {
            0 => NEVER,
            levels => t + u64::from(levels.trailing_zeros()),
        }
    }

    /// Notes that the CPU's clock stops at `t`, for DMA or a halt.
    pub fn stop_cpu(&mut self, t: u64) {
        self.stopped = (t, self.line.levels_from(t));
    }

    /// Restarts the CPU's clock. The delay line's last `stages` are inside the CPU and stopped with
    /// it, so they still hold their old levels.
    pub fn restart_cpu(&mut self, t: u64, stages: u64) {
        self.line = DelayLine::spliced(t, stages, self.stopped.1, self.line.levels_from(t));
    }

    pub fn raise(&mut self, t: u64, sources: u16) {
        let new = sources & !self.requested;
        if new != 0 {
            self.latest = (t, if t == self.latest.0 { self.latest.1 | new } else { new });
            self.requested |= new;
            self.update(t);
        }
    }

    pub fn write_enabled(&mut self, t: u64, lanes: Lanes) {
        self.enabled = lanes.over(self.enabled) & 0x3FFF;
        self.update(t);
    }

    /// Writing a one to IF clears the bit.
    pub fn acknowledge(&mut self, t: u64, lanes: Lanes) {
        self.requested &= !lanes.value;
        self.update(t);
    }

    pub fn write_master(&mut self, t: u64, lanes: Lanes) {
        self.master = lanes.over(self.master.into()) & 1 != 0;
        self.update(t);
    }

    fn update(&mut self, t: u64) {
        let pending = self.enabled & self.requested != 0;
        self.wake_at = if pending { self.wake_at.min(t + DELAY_CYCLES) } else { NEVER };
        let input = -i8::from(pending && self.master);
        self.line = DelayLine::spliced(t, DELAY_CYCLES, self.line.levels_from(t), input);
        if t <= self.stopped.0 {
            self.stop_cpu(self.stopped.0);
        }
    }
}
