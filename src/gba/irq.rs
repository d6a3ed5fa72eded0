//! The interrupt controller: IE, IF and IME, at 0x0400_0200, 0x0400_0202 and 0x0400_0208.

use super::{Lanes, NEVER};

pub const VBLANK: u16 = 1;
pub const HBLANK: u16 = 1 << 1;
pub const VCOUNT: u16 = 1 << 2;
/// Timers 1 to 3 follow.
pub const TIMER0: u16 = 1 << 3;
/// Channels 1 to 3 follow.
pub const DMA0: u16 = 1 << 8;

/// From a request to the CPU seeing it. Approximate: hardware has a separate delay for each of the
/// three registers, and also delays the end of a request.
const DELAY_CYCLES: u64 = 3;

#[derive(Clone)]
pub struct Interrupts {
    enabled: u16,
    requested: u16,
    master: bool,
    wake_at: u64,
    signal_at: u64,
}

impl Interrupts {
    pub const RESET: Self =
        Self { enabled: 0, requested: 0, master: false, wake_at: NEVER, signal_at: NEVER };

    pub fn enabled(&self) -> u16 {
        self.enabled
    }

    pub fn requested(&self) -> u16 {
        self.requested
    }

    pub fn master(&self) -> bool {
        self.master
    }

    /// The cycle from which a halt ends, which does not depend on IME.
    pub fn wake_at(&self) -> u64 {
        self.wake_at
    }

    /// The cycle from which the CPU's IRQ pin is asserted.
    pub fn signal_at(&self) -> u64 {
        self.signal_at
    }

    pub fn raise(&mut self, t: u64, sources: u16) {
        self.requested |= sources;
        self.update(t);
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
        let since = |active, old: u64| if active { old.min(t + DELAY_CYCLES) } else { NEVER };
        self.wake_at = since(pending, self.wake_at);
        self.signal_at = since(pending && self.master, self.signal_at);
    }
}
