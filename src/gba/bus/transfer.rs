//! Runs DMA transfers on the bus.

use super::SystemBus;
use super::waits::BURST_BYTES;
use crate::cpu::arm::{Access, Width};
use crate::gba::FRAME_CYCLES;
use crate::gba::sound::FIFOS;

/// Channels that keep restarting could hold the bus for ever. After this long the CPU is given one
/// access, which hardware would not do, so that a run still reaches its end.
const TURN_LIMIT_CYCLES: u64 = FRAME_CYCLES;
/// The BIOS does not answer DMA, which reads nothing below this address.
const READABLE: u32 = 0x0200_0000;

/// The address that the cartridge has counted up to, while a burst lasts.
type Burst = Option<u32>;

impl SystemBus {
    /// A channel that wants the bus as another gives it back comes before the CPU. Evidence:
    /// `DMA_pause_timing_end_4` in alyosha-tas/gba-tests.
    pub(super) fn run_dma(&mut self) {
        let limit = self.now + TURN_LIMIT_CYCLES;
        self.dma_has_bus = true;
        while self.now >= self.dma.next_start() && self.now < limit {
            self.hold_bus(limit);
        }
        self.dma_has_bus = false;
        self.waits.break_burst();
    }

    /// One cycle passes as DMA takes the bus, and one as it gives it back.
    fn hold_bus(&mut self, limit: u64) {
        self.now += 1;
        let (mut previous, mut burst) = (None, None);
        while let Some(channel) = self.dma.active(self.now).filter(|_| self.now < limit) {
            if previous.replace(channel) != Some(channel) {
                burst = None;
            }
            self.transfer(channel, &mut burst);
        }
        // Fitted to `Halt_DMA_IRQ` in alyosha-tas/gba-tests: a halted CPU does not wait for this.
        self.now += u64::from(!self.halted);
        self.handle_due_events();
    }

    fn transfer(&mut self, channel: usize, burst: &mut Burst) {
        let unit = self.dma.begin_transfer(channel);
        let source = self.spend_access(unit.source, unit.width, burst);
        let read = (unit.source >= READABLE).then(|| self.load(source, unit.width));
        let value = self.dma.latch(channel, read, &unit);
        self.spend_access(unit.destination, unit.width, burst);
        // `catch_up` would reschedule after every word, since this DMA's own start is always due.
        if self.now >= self.next_due() {
            self.handle_due_events();
        }
        match FIFOS.iter().position(|&addr| addr == unit.destination) {
            // Nearly all DMA here feeds a FIFO. Its next request is scheduled when DMA gives the
            // bus back.
            Some(fifo) => self.sound.push(self.now, fifo, 0, unit.width, value),
            None => self.store(unit.destination, unit.width, value),
        }
        // The interrupt is requested as the bus is given back. Evidence: only `fifo_6` in
        // alyosha-tas/gba-tests.
        self.interrupts.raise(self.now + 1, self.dma.end_transfer(self.now, channel));
    }

    /// Spends the time of one access, and returns the address that answers it.
    ///
    /// Quirk: within a burst the cartridge counts upwards by itself, whatever address the channel
    /// has. It is the channel's address, though, that ends the burst at a boundary. Evidence:
    /// `128kb-boundary` and `burst-into-tears` in nba-emu/hw-test.
    fn spend_access(&mut self, addr: u32, width: Width, burst: &mut Burst) -> u32 {
        if !matches!(addr >> 24, 0x08..=0x0D) {
            self.now += self.waits.data_cycles(self.now, addr, width, Access::Sequential);
            return addr;
        }
        let access = if burst.is_some() { Access::Sequential } else { Access::NonSequential };
        self.now += self.waits.direct_cycles(self.now, addr, width, access);
        // Only the low address lines are the counter's.
        let counted =
            burst.map_or(addr, |next| addr & !(BURST_BYTES - 1) | next & (BURST_BYTES - 1));
        let goes_on = !(addr + width.bytes()).is_multiple_of(BURST_BYTES);
        *burst = goes_on.then_some(counted + width.bytes());
        width.align(counted)
    }
}
