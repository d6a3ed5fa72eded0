//! The four timers at 0x0400_0100. A counter is worked out when it is read, never ticked, and an
//! overflow is an event only if it interrupts or another timer counts it.
//!
//! Evidence: the timer cases of mgba-emu/suite, and `timer/` in nba-emu/hw-test.

use super::{Lanes, NEVER, irq};

/// A write lands a cycle later, after that cycle's count.
const WRITE_DELAY_CYCLES: u64 = 1;
/// Starting takes one more, in which the counter is loaded.
const LOAD_CYCLES: u64 = 1;

/// The cycles at which a timer overflows if it is left alone.
#[derive(Clone, Copy)]
pub struct Overflows {
    pub next: u64,
    pub period_cycles: u64,
}

impl Overflows {
    pub const NONE: Self = Self { next: NEVER, period_cycles: NEVER };

    /// The overflow that comes `n` after the next.
    pub fn nth(self, n: u64) -> u64 {
        self.next.saturating_add(n.saturating_mul(self.period_cycles))
    }

    /// Drops the overflows up to and including `t`, and returns their number.
    pub fn pass(&mut self, t: u64) -> u64 {
        let count = t.checked_sub(self.next).map_or(0, |since| since / self.period_cycles + 1);
        self.next = self.nth(count);
        count
    }
}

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

    fn counts_overflows(&self) -> bool {
        self.enabled() && self.cascades()
    }

    fn follows_clock(&self) -> bool {
        self.enabled() && !self.cascades()
    }

    /// The prescaler divides by 1, 64, 256 or 1024. It runs freely from power-on.
    fn shift(&self) -> u32 {
        [0, 6, 8, 10][usize::from(self.control & 3)]
    }

    fn overflows(&self) -> Overflows {
        let period_cycles = (0x1_0000 - u64::from(self.reload)) << self.shift();
        Overflows { next: self.overflow_at, period_cycles }
    }

    /// Passes the overflows up to `t` that were not events.
    fn settle(&mut self, t: u64) {
        if let Some(n) = self.overflows().pass(t).checked_sub(1) {
            self.count_from(self.overflows().nth(n), self.reload);
        }
    }

    /// The timer must be settled up to `t`.
    fn count_at(&self, t: u64) -> u16 {
        let ticks = (t >> self.shift()).saturating_sub(self.since >> self.shift());
        if self.follows_clock() { self.count + ticks as u16 } else { self.count }
    }

    fn write_control(&mut self, t: u64, control: u16) {
        let (was_enabled, count) = (self.enabled(), self.count_at(t));
        self.control = control;
        if was_enabled || !self.enabled() {
            return self.count_from(t, count);
        }
        let loaded_at = t + LOAD_CYCLES;
        self.count_from(loaded_at, self.reload);
        // Quirk: the old count still ticks as it is replaced, and can overflow. Evidence:
        // `timer/timer_disable` in alyosha-tas/gba-tests.
        if count == 0xFFFF && self.follows_clock() && loaded_at.trailing_zeros() >= self.shift() {
            self.overflow_at = loaded_at;
        }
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
pub struct Timers {
    units: [Timer; 4],
    /// Writes that have yet to land, by offset.
    writes: Vec<(u32, Lanes)>,
    next_event: u64,
}

impl Timers {
    pub const RESET: Self = Self {
        units: [Timer { reload: 0, control: 0, count: 0, since: 0, overflow_at: NEVER }; 4],
        writes: Vec::new(),
        next_event: NEVER,
    };

    /// Reads the register `offset` bytes after TM0CNT_L. The events up to `t` must have been run.
    pub fn read(&mut self, t: u64, offset: u32) -> u16 {
        let timer = &mut self.units[offset as usize / 4];
        timer.settle(t);
        if offset & 2 == 0 { timer.count_at(t) } else { timer.control }
    }

    /// Writes the register `offset` bytes after TM0CNT_L. The events up to `t` must have been run.
    pub fn write(&mut self, t: u64, offset: u32, lanes: Lanes) {
        self.writes.push((offset, lanes));
        self.next_event = t + WRITE_DELAY_CYCLES;
    }

    pub fn next_event(&self) -> u64 {
        self.next_event
    }

    /// Runs the event at `t`. Returns one bit for each timer that overflows, and the IF bits to
    /// raise.
    pub fn run_event(&mut self, t: u64) -> (u16, u16) {
        let (mut overflowed, mut raised, mut carry) = (0, 0, false);
        for (index, timer) in self.units.iter_mut().enumerate() {
            timer.settle(t - 1);
            if carry && timer.counts_overflows() {
                (timer.count, carry) = timer.count.overflowing_add(1);
            } else {
                carry = timer.overflow_at == t;
            }
            if carry {
                timer.count_from(t, timer.reload);
                overflowed |= 1 << index;
                raised |= (u16::from(timer.interrupts()) * irq::TIMER0) << index;
            }
        }
        for (offset, lanes) in self.writes.drain(..) {
            let timer = &mut self.units[offset as usize / 4];
            match offset {
                _ if offset & 2 == 0 => timer.reload = lanes.over(timer.reload),
                // Timer 0 has nothing to cascade from.
                2 => timer.write_control(t, lanes.over(timer.control) & 0xC3),
                _ => timer.write_control(t, lanes.over(timer.control) & 0xC7),
            }
        }
        let watched = self.units.iter().enumerate().filter(|(index, timer)| {
            timer.interrupts() || self.units.get(index + 1).is_some_and(Timer::counts_overflows)
        });
        self.next_event = watched.fold(NEVER, |first, (_, timer)| first.min(timer.overflow_at));
        (overflowed, raised)
    }

    /// A timer's overflows after the event that was just run. A timer that cascades predicts none.
    pub fn overflows(&self, index: usize) -> Overflows {
        self.units[index].overflows()
    }

    /// The interrupts that may come, as IF bits.
    pub fn interrupt_sources(&self) -> u16 {
        let (mut sources, mut counting) = (0, false);
        for (index, timer) in self.units.iter().enumerate() {
            counting = timer.enabled() && (counting || !timer.cascades());
            sources |= u16::from(counting && timer.interrupts()) << index;
        }
        irq::TIMER0 * if self.writes.is_empty() { sources } else { 0xF }
    }
}
