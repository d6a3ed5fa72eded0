//! The passing of time: scheduled events and halts.
//!
//! An event is handled at the first opportunity after it falls due, but always as of the cycle at
//! which it was due. Where the caller pauses a run therefore has no effect on the result.

use super::SystemBus;
use crate::gba::dma::Trigger;
use crate::gba::sound::FIFOS;
use crate::gba::timers::Overflows;
use crate::gba::{NEVER, video};

/// What a halt takes when an interrupt is already pending. Evidence: `haltcnt` in nba-emu/hw-test.
const SHORTEST_HALT_CYCLES: u64 = 2;
/// How long after a halt the CPU still sees its IRQ pin as it was, so that one more instruction
/// comes before the handler. Evidence: `irq/halt_pc` in alyosha-tas/gba-tests.
const HALT_STALE_CYCLES: u64 = 1;
/// The same after DMA. `Interactions/` in alyosha-tas/gba-tests allows 2 or 3.
const DMA_STALE_CYCLES: u64 = 2;

impl SystemBus {
    /// Asks for the core's attention from cycle `t` on.
    pub fn stop_at(&mut self, t: u64) {
        self.stop_at = t;
        self.reschedule();
    }

    /// Whether the CPU sees an interrupt. It samples its IRQ pin in the first cycle of an
    /// instruction's last access. Evidence: `Interactions/` in alyosha-tas/gba-tests.
    pub fn signals_irq(&self) -> bool {
        let t = self.waits.before_waiting(self.now);
        self.interrupts.next_signal(t) == t
    }

    pub fn is_halted(&self) -> bool {
        self.halted
    }

    pub(super) fn begin_halt(&mut self) {
        self.halted = true;
        self.halted_until = self.now + SHORTEST_HALT_CYCLES;
        self.interrupts.stop_cpu(self.now);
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
        let wake_at = self.interrupts.wake_at().max(self.halted_until);
        if self.now >= wake_at {
            self.interrupts.restart_cpu(self.now, HALT_STALE_CYCLES);
            self.end_halt();
        } else {
            self.skip(until.min(wake_at));
        }
    }

    /// With the CPU stopped: skips to the next thing that happens up to `until`, and does it.
    pub fn skip(&mut self, until: u64) {
        if self.now >= self.next_event {
            self.serve(self.now);
        } else {
            self.now = self.next_event.min(until);
            self.catch_up();
        }
    }

    /// Lets any due event or DMA go first. It is called before each of the CPU's accesses.
    #[inline]
    pub(super) fn yield_to_dma(&mut self) {
        if self.now >= self.next_event {
            self.serve(self.now);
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
        let signal_at = self.interrupts.next_signal(self.now);
        let attention_at = self.next_event.min(self.stop_at).min(signal_at);
        let at_once = self.halted || !self.is_executable(self.fetched.0);
        self.attention_at = if at_once { 0 } else { attention_at };
    }

    /// Recomputes which of the display's and the FIFOs' requests after `t` have an interrupt or DMA
    /// waiting.
    pub(super) fn note_listeners(&mut self, t: u64) {
        self.video_edge = self.display.next_edge(t, self.dma.awaits(Trigger::HBlank));
        self.fifo_has_dma = FIFOS.map(|addr| self.dma.awaits(Trigger::Fifo(addr)));
    }

    fn next_fifo_request(&self, fifo: usize) -> u64 {
        if self.fifo_has_dma[fifo] { self.sound.next_request(fifo) } else { NEVER }
    }

    #[inline]
    pub(super) fn next_due(&self) -> u64 {
        let fifos = self.next_fifo_request(0).min(self.next_fifo_request(1));
        self.timers.next_event().min(self.video_edge).min(fifos)
    }

    pub(super) fn handle_due_events(&mut self) {
        loop {
            let t = self.next_due();
            if t > self.now || t == NEVER {
                return self.reschedule();
            }
            if t == self.video_edge {
                self.pass_video_edge(t);
            }
            if t == self.timers.next_event() {
                self.run_timers(t);
            } else {
                self.clock_fifos(t);
            }
        }
    }

    fn pass_video_edge(&mut self, t: u64) {
        self.interrupts.raise(t, self.display.interrupts_at(t));
        if video::requests_vblank(t) {
            self.dma.request(t, Trigger::VBlank);
        } else if video::requests_visible_hblank(t) {
            self.dma.request(t, Trigger::HBlank);
        }
        self.note_listeners(t);
    }

    fn run_timers(&mut self, t: u64) {
        let (overflowed, raised) = self.timers.run_event(t);
        self.interrupts.raise(t, raised);
        // If timer 1 counts timer 0's overflows, the FIFOs could not predict this overflow.
        if overflowed & 2 != 0 {
            self.sound.play_until(t - 1);
            self.sound.set_clock(1, Overflows { next: t, ..Overflows::NONE });
        }
        self.clock_fifos(t);
        for timer in 0..2 {
            self.sound.set_clock(timer, self.timers.overflows(timer));
        }
    }

    fn clock_fifos(&mut self, t: u64) {
        for (fifo, addr) in FIFOS.into_iter().enumerate() {
            if self.next_fifo_request(fifo) == t {
                self.dma.request(t, Trigger::Fifo(addr));
            }
        }
        self.sound.play_until(t);
    }

    /// Handles what is due, and runs any DMA. The CPU has no need of the bus until `cpu_waits_at`.
    #[cold]
    pub(super) fn serve(&mut self, cpu_waits_at: u64) {
        self.catch_up();
        if self.now < self.dma.next_start() {
            return;
        }
        let stalls = !self.halted;
        if stalls {
            self.interrupts.stop_cpu(cpu_waits_at);
        }
        self.run_dma();
        if stalls && self.now > cpu_waits_at {
            self.interrupts.restart_cpu(self.now, DMA_STALE_CYCLES);
            self.reschedule();
        }
    }
}
