//! The passing of time: scheduled events, DMA's turns on the bus, and halts.
//!
//! An event is handled at the first opportunity after it falls due, but always as of the cycle at
//! which it was due. So the moments at which a run is interrupted leave no mark on it.

use super::SystemBus;
use crate::cpu::arm::Access;
use crate::gba::dma::Trigger;
use crate::gba::{FRAME_CYCLES, NEVER, irq, video};

/// Channels that keep restarting could hold the bus for ever. After this long the CPU is given one
/// access, which hardware would not do, so that a run still reaches its end.
const DMA_TURN_LIMIT_CYCLES: u64 = FRAME_CYCLES;
/// The BIOS does not answer DMA, which reads nothing below this address.
const DMA_READABLE: u32 = 0x0200_0000;

impl SystemBus {
    /// Asks for the core's attention from cycle `t` on.
    pub fn stop_at(&mut self, t: u64) {
        self.stop_at = t;
        self.reschedule();
    }

    pub fn signals_irq(&self) -> bool {
        self.now >= self.interrupts.signal_at()
    }

    pub fn is_halted(&self) -> bool {
        self.halted
    }

    pub fn end_halt(&mut self) {
        self.halted = false;
        self.reschedule();
    }

    /// Whether an enabled interrupt is pending or can still come without the CPU's help.
    pub fn can_wake(&self) -> bool {
        let sources = self.interrupts.requested()
            | self.display.interrupt_sources()
            | self.timers.interrupt_sources()
            | self.dma.interrupt_sources();
        sources & self.interrupts.enabled() != 0
    }

    /// With the CPU halted: wakes it, or skips to the next thing that happens up to `until`.
    pub fn sleep(&mut self, until: u64) {
        if self.now >= self.interrupts.wake_at() {
            self.end_halt();
        } else {
            self.skip(until.min(self.interrupts.wake_at()));
        }
    }

    /// With the CPU stopped: skips to the next thing that happens up to `until`, and does it.
    pub fn skip(&mut self, until: u64) {
        if self.now >= self.next_event {
            self.serve();
        } else {
            self.now = self.next_event.min(until);
            self.catch_up();
        }
    }

    /// Comes before each of the CPU's accesses.
    #[inline]
    pub(super) fn yield_to_dma(&mut self) {
        if self.now >= self.next_event {
            self.serve();
        }
    }

    /// Handles every event that is due, but starts no DMA.
    #[inline]
    pub fn catch_up(&mut self) {
        if self.now >= self.next_event {
            self.handle_due_events();
        }
    }

    /// Works out anew when the next event is due and when the core must pause.
    pub fn reschedule(&mut self) {
        self.next_event = self.next_due().min(self.dma.next_start());
        let attention_at = self.next_event.min(self.stop_at).min(self.interrupts.signal_at());
        let at_once = self.halted || !self.is_executable(self.fetched.0);
        self.attention_at = if at_once { 0 } else { attention_at };
    }

    fn next_due(&self) -> u64 {
        self.timers.next_overflow().min(self.video_edge).min(self.sound.next_report())
    }

    fn handle_due_events(&mut self) {
        loop {
            let t = self.next_due();
            if t > self.now || t == NEVER {
                return self.reschedule();
            }
            self.sound.report_due(t);
            if t == self.video_edge {
                self.pass_video_edge(t);
            }
            self.overflow_timers(t);
        }
    }

    fn pass_video_edge(&mut self, t: u64) {
        self.interrupts.raise(t, self.display.interrupts_at(t));
        if video::starts_vblank(t) {
            self.dma.request(t, Trigger::VBlank);
        } else if video::starts_visible_hblank(t) {
            self.dma.request(t, Trigger::HBlank);
        }
        self.video_edge = self.display.next_edge(t, self.dma.awaits(Trigger::HBlank));
    }

    fn overflow_timers(&mut self, t: u64) {
        let overflowed = self.timers.overflow(t);
        self.interrupts.raise(t, (overflowed * irq::TIMER0) & self.timers.interrupt_sources());
        for fifo in self.sound.clock_fifos(t, overflowed).into_iter().flatten() {
            self.dma.request(t, Trigger::Fifo(fifo));
        }
    }

    #[cold]
    fn serve(&mut self) {
        self.catch_up();
        if self.now >= self.dma.next_start() {
            self.run_dma();
        }
    }

    /// One cycle passes as DMA takes the bus, and one as it gives it back.
    fn run_dma(&mut self) {
        let limit = self.now + DMA_TURN_LIMIT_CYCLES;
        self.dma_has_bus = true;
        self.now += 1;
        let mut previous = None;
        while let Some(channel) = self.dma.active(self.now).filter(|_| self.now < limit) {
            if previous.replace(channel) != Some(channel) {
                self.waits.break_burst();
            }
            self.transfer(channel);
        }
        self.now += 1;
        self.dma_has_bus = false;
        self.waits.break_burst();
        self.handle_due_events();
    }

    fn transfer(&mut self, channel: usize) {
        let unit = self.dma.begin_transfer(channel);
        let read = self.load(unit.source, unit.width, Access::Sequential);
        let read = (unit.source >= DMA_READABLE).then_some(read);
        let value = self.dma.latch(channel, read, unit.width);
        self.store(unit.destination, unit.width, Access::Sequential, value);
        self.catch_up();
        // The interrupt is requested as the bus is given back. Evidence: only `fifo_6` in
        // alyosha-tas/gba-tests.
        self.interrupts.raise(self.now + 1, self.dma.end_transfer(channel));
    }
}
