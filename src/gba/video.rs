//! Scanline timing. Nothing is drawn, so the beam's position is a function of the cycle.
//!
//! The delays are those that `ppu/status-irq-dma` in nba-emu/hw-test expects.

use super::{Lanes, NEVER, irq};

/// The cycles in one scanline.
pub const LINE_CYCLES: u64 = 1232;
/// The cycles in one frame, which makes 59.7275 frames a second.
pub const FRAME_CYCLES: u64 = LINES * LINE_CYCLES;

const LINES: u64 = 228;
const VISIBLE_LINES: u64 = 160;
/// Drawing ends at cycle 960 of a line, but the flag comes later.
const HBLANK_CYCLE: u64 = 1007;
/// From a flag rising to its interrupt and DMA being requested.
const REQUEST_DELAY_CYCLES: u64 = 1;
/// From a line beginning to the flag that says it matches.
const MATCH_DELAY_CYCLES: u64 = 1;
const HBLANK_REQUEST_CYCLE: u64 = HBLANK_CYCLE + REQUEST_DELAY_CYCLES;
const VBLANK_REQUEST_CYCLE: u64 = VISIBLE_LINES * LINE_CYCLES + REQUEST_DELAY_CYCLES;

/// The first cycle after `t` at which line 160 begins.
pub fn next_vblank(t: u64) -> u64 {
    next(t, VISIBLE_LINES * LINE_CYCLES, FRAME_CYCLES)
}

/// VCOUNT, 0x0400_0006.
pub fn line(t: u64) -> u64 {
    t / LINE_CYCLES % LINES
}

/// Whether VBlank makes its requests at `t`.
pub fn requests_vblank(t: u64) -> bool {
    t % FRAME_CYCLES == VBLANK_REQUEST_CYCLE
}

/// Whether the HBlank of a visible line, the only kind that starts DMA, makes its requests at `t`.
pub fn requests_visible_hblank(t: u64) -> bool {
    requests_hblank(t) && line(t) < VISIBLE_LINES
}

fn requests_hblank(t: u64) -> bool {
    t % LINE_CYCLES == HBLANK_REQUEST_CYCLE
}

/// The first cycle after `t` that is `phase` cycles into a `period`.
fn next(t: u64, phase: u64, period: u64) -> u64 {
    t.saturating_add(period - (t % period + period - phase) % period)
}

/// DISPSTAT, 0x0400_0004: `LLLL LLLL ..CH Vchv` (line to match; IRQ enables and flags of the line
/// counter, HBlank and VBlank).
#[derive(Clone, Copy, Default)]
pub struct DisplayStatus(u16);

impl DisplayStatus {
    pub fn read(self, t: u64) -> u16 {
        // The VBlank flag drops one line early.
        let vblank = (VISIBLE_LINES..LINES - 1).contains(&line(t));
        let hblank = t % LINE_CYCLES >= HBLANK_CYCLE;
        let matched = line(t.saturating_sub(MATCH_DELAY_CYCLES)) == self.match_line();
        self.0 | u16::from(vblank) | u16::from(hblank) << 1 | u16::from(matched) << 2
    }

    pub fn write(&mut self, lanes: Lanes) {
        self.0 = lanes.over(self.0) & 0xFF38;
    }

    /// The interrupts that will come, as IF bits.
    pub fn interrupt_sources(self) -> u16 {
        let impossible = if self.match_line() < LINES { 0 } else { irq::VCOUNT };
        self.0 >> 3 & 7 & !impossible
    }

    /// The interrupts raised at `t`, as IF bits.
    pub fn interrupts_at(self, t: u64) -> u16 {
        let edges = (u16::from(requests_vblank(t)) * irq::VBLANK)
            | (u16::from(requests_hblank(t)) * irq::HBLANK)
            | (u16::from(t % FRAME_CYCLES == self.match_request_cycle()) * irq::VCOUNT);
        edges & self.interrupt_sources()
    }

    /// The first cycle after `t` at which the beam may raise an interrupt or start DMA.
    pub fn next_edge(self, t: u64, hblank_dma: bool) -> u64 {
        let sources = self.interrupt_sources();
        let hblank = (hblank_dma || sources & irq::HBLANK != 0)
            .then(|| next(t, HBLANK_REQUEST_CYCLE, LINE_CYCLES));
        let matched =
            (sources & irq::VCOUNT != 0).then(|| next(t, self.match_request_cycle(), FRAME_CYCLES));
        next(t, VBLANK_REQUEST_CYCLE, FRAME_CYCLES)
            .min(hblank.unwrap_or(NEVER))
            .min(matched.unwrap_or(NEVER))
    }

    fn match_request_cycle(self) -> u64 {
        self.match_line() * LINE_CYCLES + MATCH_DELAY_CYCLES + REQUEST_DELAY_CYCLES
    }

    fn match_line(self) -> u64 {
        u64::from(self.0 >> 8)
    }
}
