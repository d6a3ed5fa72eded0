//! The bus as a core uses it between events, when it keeps the time itself.

use super::SystemBus;
use crate::cpu::arm::{Access, Direct, PAGE_BYTES, Width};
use crate::gba::{LINE_CYCLES, NEVER, ROM_BASE, ROM_LIMIT};

const EWRAM: u32 = 0x02;
const DISPSTAT: u32 = 0x0400_0004;
const VCOUNT: u32 = 0x0400_0006;
const KEYINPUT: u32 = 0x0400_0130;

/// Whether `addr` is in any of the cartridge's three mirrors.
#[inline]
fn is_cartridge(addr: u32) -> bool {
    (addr.wrapping_sub(ROM_BASE) as usize) < 3 * ROM_LIMIT
}

impl Direct for SystemBus {
    /// Eight wait states, the access itself, and a cycle for the prefetcher to stop.
    const SLOWEST_HALFWORD_CYCLES: u32 = 10;

    #[inline]
    fn now(&self) -> u64 {
        self.now
    }

    #[inline]
    fn quiet_until(&self, irq_masked: bool) -> u64 {
        // A pending interrupt asks for attention after every instruction, which is needless if it
        // is masked.
        if irq_masked && self.signals_irq() && !self.halted {
            self.next_event.min(self.stop_at)
        } else {
            self.attention_at
        }
    }

    fn steady_until(&self, addr: u32) -> u64 {
        let next_line = (self.now / LINE_CYCLES + 1) * LINE_CYCLES;
        match addr & !1 {
            0x0200_0000..0x0400_0000 | KEYINPUT => NEVER,
            VCOUNT => next_line,
            // Within a line the flags change only as HBlank begins.
            DISPSTAT => {
                let flags = self.display.read(self.now);
                let (mut same, mut changed) = (self.now, next_line);
                while changed - same > 1 {
                    let t = same.midpoint(changed);
                    *(if self.display.read(t) == flags { &mut same } else { &mut changed }) = t;
                }
                changed
            }
            _ if is_cartridge(addr) && self.rom.covers(addr) => NEVER,
            _ => self.now,
        }
    }

    #[inline]
    fn resume_at(&mut self, now: u64, fetched: u32, width: Width) {
        self.now = now;
        self.fetched = (fetched, width);
    }

    fn repeat_refill(&mut self, end: u64, target: u32, width: Width) {
        if is_cartridge(target) {
            // The prefetcher's state depends only on when the refill ended. A data read stops the
            // prefetcher, so a refill after one always takes the same time. The first refill
            // measures that time, and the second is placed so that it ends at `end`.
            let mut refill = |begin: u64| {
                self.data_cycles(begin, target, width, Access::NonSequential);
                let first = self.fetch_cycles(begin, target, width, Access::NonSequential);
                let (t, next) = (begin + u64::from(first), target + width.bytes());
                u64::from(first + self.fetch_cycles(t, next, width, Access::Sequential))
            };
            let cycles = refill(end);
            refill(end - cycles);
        }
        self.now = end;
    }

    #[inline]
    fn fast_ram(&self) -> &[u8; PAGE_BYTES] {
        self.memory.iwram()
    }

    #[inline]
    fn fast_ram_mut(&mut self) -> &mut [u8; PAGE_BYTES] {
        self.memory.iwram_mut()
    }

    #[inline]
    fn rom_page(&self, addr: u32) -> &[u8] {
        let start = addr as usize % ROM_LIMIT / PAGE_BYTES * PAGE_BYTES;
        let onward = self.rom.bytes().get(start..).filter(|_| is_cartridge(addr)).unwrap_or(&[]);
        &onward[..onward.len().min(PAGE_BYTES)]
    }

    #[inline]
    fn plain(&self, addr: u32, width: Width) -> Option<u32> {
        if is_cartridge(addr) {
            width.read(self.rom.bytes(), addr as usize % ROM_LIMIT)
        } else if self.is_slow_ram(addr) {
            self.memory.read(addr, width)
        } else {
            None
        }
    }

    #[inline]
    fn is_slow_ram(&self, addr: u32) -> bool {
        addr >> 24 == EWRAM
    }

    #[inline]
    fn set_slow_ram(&mut self, addr: u32, width: Width, value: u32) {
        self.memory.write(addr, width, value);
    }

    #[inline]
    fn fetch_cycles(&mut self, now: u64, addr: u32, width: Width, access: Access) -> u32 {
        self.waits.fetch_cycles(now, addr, width, access) as u32
    }

    #[inline]
    fn data_cycles(&mut self, now: u64, addr: u32, width: Width, access: Access) -> u32 {
        self.waits.data_cycles(now, addr, width, access) as u32
    }
}
