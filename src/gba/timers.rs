//! The four timers at 0x0400_0100. A counter is worked out when it is read, never ticked.

use super::{Lanes, NEVER, irq};

/// A write to the control register takes effect a cycle later.
const CONTROL_DELAY_CYCLES: u64 = 1;
/// Starting takes one more, in which the counter is loaded.
const LOAD_CYCLES: u64 = 1;

#[derive(Clone, Copy)]
struct Timer {
    reload: u16,
    /// TMxCNT_H: `EI.. .CPP` (enable, IRQ, cascade, prescaler).
    control: u16,
    /// The count at cycle `since`.
    count: u16,
    since: u64,
    overflow_at: u64,
}

impl Timer {
    fn enabled(&self) -> bool {
        self.control & 0x80 != 0
    }

    fn interrupts(&self) -> bool {
        self.control & 0x40 != 0
    }

    fn cascades(&self) -> bool {
        self.control & 4 != 0
    }

    fn follows_clock(&self) -> bool {
        self.enabled() && !self.cascades()
    }

    /// The prescaler divides by 1, 64, 256 or 1024. It runs freely from power-on.
    fn shift(&self) -> u32 {
        [0, 6, 8, 10][usize::from(self.control & 3)]
    }

    /// Stays at 0xFFFF if asked about a time after an overflow that has not been handled.
    fn count_at(&self, t: u64) -> u16 {
        let ticks = (t >> self.shift()).saturating_sub(self.since >> self.shift());
        let ticks = if self.follows_clock() { ticks } else { 0 };
        (u64::from(self.count) + ticks).min(0xFFFF) as u16
    }

    fn count_from(&mut self, t: u64, count: u16) {
        (self.since, self.count) = (t, count);
        self.overflow_at = if self.follows_clock() {
            ((t >> self.shift()) + 0x1_0000 - u64::from(count)) << self.shift()
        } else {
            NEVER
        };
    }
}

#[derive(Clone)]
pub struct Timers([Timer; 4]);

impl Timers {
    pub const RESET: Self =
        Self([Timer { reload: 0, control: 0, count: 0, since: 0, overflow_at: NEVER }; 4]);

    /// Reads the register `offset` bytes after TM0CNT_L.
    pub fn read(&self, t: u64, offset: u32) -> u16 {
        let timer = &self.0[offset as usize / 4];
        if offset & 2 == 0 { timer.count_at(t) } else { timer.control }
    }

    /// Writes the register `offset` bytes after TM0CNT_L.
    pub fn write(&mut self, t: u64, offset: u32, lanes: Lanes) {
        let index = offset as usize / 4;
        let timer = &mut self.0[index];
        if offset & 2 == 0 {
            timer.reload = lanes.over(timer.reload);
            return;
        }
        let t = t + CONTROL_DELAY_CYCLES;
        let (was_enabled, count) = (timer.enabled(), timer.count_at(t));
        // Timer 0 has nothing to cascade from.
        timer.control = lanes.over(timer.control) & if index == 0 { 0xC3 } else { 0xC7 };
        if timer.enabled() && !was_enabled {
            timer.count_from(t + LOAD_CYCLES, timer.reload);
        } else {
            timer.count_from(t, count);
        }
    }

    pub fn next_overflow(&self) -> u64 {
        self.0.iter().fold(NEVER, |first, timer| first.min(timer.overflow_at))
    }

    /// Reloads the timers that overflow at `t`, and returns one bit for each of them.
    pub fn overflow(&mut self, t: u64) -> u16 {
        let (mut overflowed, mut carry) = (0, false);
        for (index, timer) in self.0.iter_mut().enumerate() {
            if carry && timer.enabled() && timer.cascades() {
                (timer.count, carry) = timer.count.overflowing_add(1);
            } else {
                carry = timer.overflow_at == t;
            }
            if carry {
                timer.count_from(t, timer.reload);
                overflowed |= 1 << index;
            }
        }
        overflowed
    }

    /// The interrupts that will come, as IF bits.
    pub fn interrupt_sources(&self) -> u16 {
        let (mut sources, mut counting) = (0, false);
        for (index, timer) in self.0.iter().enumerate() {
            counting = timer.enabled() && (counting || !timer.cascades());
            sources |= u16::from(counting && timer.interrupts()) << index;
        }
        sources * irq::TIMER0
    }
}
