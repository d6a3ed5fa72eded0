//! What an access costs: wait states, and the cartridge's prefetch buffer.

use std::ops::Range;

use crate::cpu::arm::{Access, Width};
use crate::gba::Lanes;

const PREFETCH_HALFWORDS: u64 = 8;
/// The cartridge's address counter has 16 bits, so a burst cannot cross a multiple of this.
pub const BURST_BYTES: u32 = 0x2_0000;

/// Opcodes read ahead while the cartridge's bus is free. Its filling is worked out from the time.
#[derive(Clone, Copy)]
struct Prefetch {
    /// The oldest halfword held or on its way.
    addr: u32,
    /// When that halfword arrives, or arrived. Each later one takes `period` more.
    ready_at: u64,
    period: u64,
    /// Where prefetching stops: at the end of a burst, or where the buffer became full. It stays
    /// stopped until the CPU has emptied the buffer. Evidence: `prefetcher/` in
    /// alyosha-tas/gba-tests.
    end: u32,
    /// Whether the prefetcher has had a free cycle to start in. Until then the CPU makes its own
    /// bursts.
    started: bool,
}

impl Prefetch {
    /// The cycles to get the opcode at `addr` from the buffer: one if it is there, or else the wait
    /// for it. `None` if the buffer will not hold that opcode.
    #[inline]
    fn take(&mut self, now: u64, addr: u32, width: Width, access: Access) -> Option<u64> {
        if now >= self.ready_at + (PREFETCH_HALFWORDS - 1) * self.period {
            self.end = self.end.min(self.addr + 2 * PREFETCH_HALFWORDS as u32);
        }
        self.started |= now + self.period > self.ready_at;
        let follows = self.started || access == Access::Sequential;
        if addr != self.addr || addr + width.bytes() > self.end || !follows {
            return None;
        }
        let last = self.ready_at + if width == Width::Word { self.period } else { 0 };
        self.addr += width.bytes();
        self.ready_at = last + self.period;
        Some(last.saturating_sub(now).max(1))
    }

    /// A halfword that is one cycle from done delays whatever interrupts it.
    fn stop_cycles(self, now: u64) -> u64 {
        // Fitted to `prefetcher_boundary_1` to `_4`: a prefetcher that has stopped at a boundary
        // causes the same delays as one that is running.
        let left =
            if self.end.is_multiple_of(BURST_BYTES) { u32::MAX } else { self.end - self.addr };
        let halfwords = PREFETCH_HALFWORDS.min(u64::from(left / 2));
        let finishing = (now + 1).checked_sub(self.ready_at).is_some_and(|since| {
            since < halfwords * self.period && since.is_multiple_of(self.period)
        });
        finishing.into()
    }
}

#[derive(Clone)]
pub struct Waits {
    /// WAITCNT, 0x0400_0204: `.P.C CsNN sNNs NNRR` (prefetch, clock out, then the S and N waits of
    /// cartridge mirrors 2, 1 and 0, and the waits of the save RAM).
    control: u16,
    /// By region, then N or S, then narrow or word.
    cycles: [[[u8; 2]; 2]; 16],
    prefetch: Option<Prefetch>,
    runs_from_cartridge: bool,
    burst_broken: bool,
    /// The cycles that the latest access took.
    latest: Range<u64>,
}

impl Waits {
    pub fn new() -> Self {
        let mut cycles = [[[1; 2]; 2]; 16];
        cycles[0x02] = [[3, 6]; 2];
        cycles[0x05..=0x06].fill([[1, 2]; 2]);
        let mut waits = Self {
            control: 0,
            cycles,
            prefetch: None,
            runs_from_cartridge: false,
            burst_broken: false,
            latest: 0..0,
        };
        waits.write_control(Lanes { value: 0, mask: 0 });
        waits
    }

    pub fn control(&self) -> u16 {
        self.control
    }

    pub fn write_control(&mut self, lanes: Lanes) {
        let control = lanes.over(self.control) & 0x5FFF;
        let first = |shift: usize| 1 + [4, 3, 2, 8][usize::from(control >> shift & 3)];
        for (mirror, slow) in [2, 4, 8].into_iter().enumerate() {
            let n = first(2 + 3 * mirror);
            let s = 1 + if control >> (4 + 3 * mirror) & 1 == 0 { slow } else { 1 };
            // The bus is 16 bits wide, so a word is two accesses.
            self.cycles[0x08 + 2 * mirror..][..2].fill([[n, n + s], [s, 2 * s]]);
        }
        self.cycles[0x0E..].fill([[first(0); 2]; 2]);
        self.control = control;
        if !self.prefetches() {
            self.prefetch = None;
        }
    }

    /// The bus has changed masters, so the next cartridge access is N even if it is made as S.
    pub fn break_burst(&mut self) {
        self.burst_broken = true;
    }

    /// The last cycle up to `now` that the CPU saw, whose clock stands still during wait states.
    #[inline]
    pub fn before_waiting(&self, now: u64) -> u64 {
        if now == self.latest.end { now.min(self.latest.start + 1) } else { now }
    }

    #[inline]
    pub fn data_cycles(&mut self, now: u64, addr: u32, width: Width, access: Access) -> u64 {
        let cycles = if matches!(addr >> 24, 0x08..=0x0F) {
            self.cartridge_cycles(now, addr, width, access)
        } else {
            self.listed(addr, width, access)
        };
        self.latest = now..now + cycles;
        cycles
    }

    #[inline]
    pub fn fetch_cycles(&mut self, now: u64, addr: u32, width: Width, access: Access) -> u64 {
        self.runs_from_cartridge = matches!(addr >> 24, 0x08..=0x0D);
        let cycles = if self.runs_from_cartridge {
            self.cartridge_opcode_cycles(now, addr, width, access)
        } else {
            self.listed(addr, width, access)
        };
        self.latest = now..now + cycles;
        cycles
    }

    #[inline]
    fn cartridge_opcode_cycles(
        &mut self,
        now: u64,
        addr: u32,
        width: Width,
        access: Access,
    ) -> u64 {
        if let Some(prefetch) = &mut self.prefetch {
            if let Some(cycles) = prefetch.take(now, addr, width, access) {
                return cycles;
            }
            self.burst_broken = true;
        }
        let cycles = self.cartridge_cycles(now, addr, width, access);
        if self.prefetches() {
            let period = self.listed(addr, Width::Half, Access::Sequential);
            let (ready_at, addr) = (now + cycles + period, addr + width.bytes());
            let end = addr.next_multiple_of(BURST_BYTES);
            self.prefetch = Some(Prefetch { addr, ready_at, period, end, started: false });
        }
        cycles
    }

    fn prefetches(&self) -> bool {
        self.control & 1 << 14 != 0
    }

    /// The CPU's addresses only go up, so its bursts end where they would cross a boundary.
    #[inline]
    fn cartridge_cycles(&mut self, now: u64, addr: u32, width: Width, access: Access) -> u64 {
        let restarts = std::mem::take(&mut self.burst_broken) || addr.is_multiple_of(BURST_BYTES);
        self.direct_cycles(now, addr, width, if restarts { Access::NonSequential } else { access })
    }

    /// An access that goes to the cartridge itself, and so empties the prefetch buffer.
    #[inline]
    pub fn direct_cycles(&mut self, now: u64, addr: u32, width: Width, access: Access) -> u64 {
        let stopped = self.prefetch.take().filter(|_| self.runs_from_cartridge);
        stopped.map_or(0, |prefetch| prefetch.stop_cycles(now)) + self.listed(addr, width, access)
    }

    #[inline]
    fn listed(&self, addr: u32, width: Width, access: Access) -> u64 {
        let region = self.cycles.get(addr as usize >> 24);
        region.map_or(1, |region| region[access as usize][usize::from(width == Width::Word)].into())
    }
}
