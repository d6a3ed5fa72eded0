//! The four DMA channels at 0x0400_00B0: their registers, and what each would move next.
//!
//! The bus makes the transfers. Channel 3's video capture mode never starts.

use super::{Lanes, NEVER, irq};
use crate::cpu::arm::Width;

const CHANNEL_BYTES: u32 = 12;
const FIFO_WORDS: u32 = 4;

/// What starts a channel.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Trigger {
    Immediate,
    VBlank,
    HBlank,
    /// The FIFO at this address has room.
    Fifo(u32),
    VideoCapture,
}

impl Trigger {
    /// From a request to the channel taking the bus. Fitted: the beam's to `DMA/` and a FIFO's, which
    /// counts from the timer's overflow, to `fifo_2`, both in alyosha-tas/gba-tests.
    fn delay_cycles(self) -> u64 {
        match self {
            Self::VBlank | Self::HBlank | Self::VideoCapture => 1,
            Self::Immediate => 2,
            Self::Fifo(_) => 3,
        }
    }
}

/// One halfword or word to move.
pub struct Transfer {
    pub source: u32,
    pub destination: u32,
    pub width: Width,
}

#[derive(Clone, Copy)]
struct DmaChannel {
    index: usize,
    /// SAD (two), DAD (two), CNT_L and CNT_H, which is `EITT GWRS SDD. ....` (enable, IRQ, trigger,
    /// cartridge request, word, repeat, source step, destination step).
    registers: [u16; 6],
    source: u32,
    destination: u32,
    remaining: u32,
    start_at: u64,
    /// When the latest request arrives, or arrived. A request that finds the channel busy is lost.
    asked_at: u64,
    /// The last value read, which is moved again where there is nothing to read.
    latch: u32,
}

const CONTROL: usize = 5;
const ENABLE: u16 = 1 << 15;

impl DmaChannel {
    fn control(&self) -> u16 {
        self.registers[CONTROL]
    }

    fn enabled(&self) -> bool {
        self.control() & ENABLE != 0
    }

    fn interrupts(&self) -> bool {
        self.control() & 1 << 14 != 0
    }

    fn repeats(&self) -> bool {
        self.control() & 1 << 9 != 0 && self.trigger() != Trigger::Immediate
    }

    fn source_mode(&self) -> u16 {
        self.control() >> 7 & 3
    }

    fn destination_mode(&self) -> u16 {
        self.control() >> 5 & 3
    }

    fn trigger(&self) -> Trigger {
        match (self.control() >> 12 & 3, self.index) {
            (0, _) => Trigger::Immediate,
            (1, _) => Trigger::VBlank,
            (2, _) => Trigger::HBlank,
            (_, 1 | 2) => Trigger::Fifo(self.destination & !3),
            _ => Trigger::VideoCapture,
        }
    }

    fn awaits(&self, trigger: Trigger) -> bool {
        self.enabled() && self.trigger() == trigger
    }

    /// Sound DMA moves four words to a fixed address, whatever the registers say.
    fn feeds_fifo(&self) -> bool {
        matches!(self.trigger(), Trigger::Fifo(_))
    }

    fn width(&self) -> Width {
        if self.control() & 1 << 10 != 0 || self.feeds_fifo() { Width::Word } else { Width::Half }
    }

    /// The address in two registers, 28 bits wide if it can reach the cartridge and otherwise 27.
    fn address(&self, low: usize, reaches_cartridge: bool) -> u32 {
        let mask = if reaches_cartridge { 0x0FFF_FFFF } else { 0x07FF_FFFF };
        (u32::from(self.registers[low + 1]) << 16 | u32::from(self.registers[low])) & mask
    }

    fn load_destination(&mut self) {
        self.destination = self.address(2, self.index == 3);
    }

    /// A count of zero means the most that the channel can move.
    fn load_count(&mut self) {
        let mask = if self.index == 3 { 0xFFFF } else { 0x3FFF };
        let count = u32::from(self.registers[4].wrapping_sub(1) & mask) + 1;
        self.remaining = if self.feeds_fifo() { FIFO_WORDS } else { count };
    }

    /// Only a rising enable bit loads the addresses or starts an immediate transfer. MP2K switches
    /// a running channel to "immediate", which moves nothing. Evidence: `DMA_Mode_Change` in
    /// alyosha-tas/gba-tests.
    fn write_control(&mut self, t: u64, lanes: Lanes) {
        let was_enabled = self.enabled();
        let writable = if self.index == 3 { 0xFFE0 } else { 0xF7E0 };
        self.registers[CONTROL] = lanes.over(self.control()) & writable;
        if !self.enabled() {
            self.start_at = NEVER;
        } else if !was_enabled {
            self.source = self.address(0, self.index != 0);
            self.load_destination();
            self.load_count();
            self.request(t, Trigger::Immediate);
        }
    }

    fn request(&mut self, t: u64, trigger: Trigger) {
        if self.awaits(trigger) {
            self.asked_at = t + trigger.delay_cycles();
            self.start_at = self.start_at.min(self.asked_at);
        }
    }
}

#[derive(Clone)]
pub struct Dma([DmaChannel; 4]);

impl Dma {
    pub fn new() -> Self {
        Self(std::array::from_fn(|index| DmaChannel {
            index,
            registers: [0; 6],
            source: 0,
            destination: 0,
            remaining: 0,
            start_at: NEVER,
            asked_at: 0,
            latch: 0,
        }))
    }

    /// Reads the register `offset` bytes after DMA0SAD. The addresses do not drive the bus.
    pub fn read(&self, offset: u32) -> Option<u16> {
        let (index, register) = locate(offset);
        match register {
            CONTROL => Some(self.0[index].control()),
            4 => Some(0),
            _ => None,
        }
    }

    /// Writes the register `offset` bytes after DMA0SAD.
    pub fn write(&mut self, t: u64, offset: u32, lanes: Lanes) {
        let (index, register) = locate(offset);
        let channel = &mut self.0[index];
        if register == CONTROL {
            channel.write_control(t, lanes);
        } else {
            channel.registers[register] = lanes.over(channel.registers[register]);
        }
    }

    /// Starts every idle channel that waits for `trigger`.
    pub fn request(&mut self, t: u64, trigger: Trigger) {
        self.0.iter_mut().for_each(|channel| channel.request(t, trigger));
    }

    pub fn awaits(&self, trigger: Trigger) -> bool {
        self.0.iter().any(|channel| channel.awaits(trigger))
    }

    /// The first cycle at which a channel wants the bus.
    pub fn next_start(&self) -> u64 {
        self.0.iter().fold(NEVER, |first, channel| first.min(channel.start_at))
    }

    /// The channel that has the bus at `t`: the lowest that wants it.
    pub fn active(&self, t: u64) -> Option<usize> {
        self.0.iter().position(|channel| channel.start_at <= t)
    }

    /// The interrupts that may come, as IF bits.
    pub fn interrupt_sources(&self) -> u16 {
        let sources = self.0.iter().filter(|channel| channel.enabled() && channel.interrupts());
        sources.map(|channel| irq::DMA0 << channel.index).sum()
    }

    /// Takes the next unit of an active channel's work.
    pub fn begin_transfer(&mut self, index: usize) -> Transfer {
        let channel = &mut self.0[index];
        let (source, destination, width) = (channel.source, channel.destination, channel.width());
        let step = |mode: u16| [1, -1, 0, 1][usize::from(mode)] * width.bytes() as i32;
        channel.source = source.wrapping_add_signed(step(channel.source_mode()));
        if !channel.feeds_fifo() {
            channel.destination = destination.wrapping_add_signed(step(channel.destination_mode()));
        }
        channel.remaining = channel.remaining.saturating_sub(1);
        Transfer { source: width.align(source), destination: width.align(destination), width }
    }

    /// Passes what a channel read, if anything, through its latch. A halfword is written from the
    /// half that its destination selects. Evidence: `dma/latch` in nba-emu/hw-test.
    pub fn latch(&mut self, index: usize, read: Option<u32>, unit: &Transfer) -> u32 {
        let latch = &mut self.0[index].latch;
        if let Some(value) = read {
            *latch = if unit.width == Width::Word { value } else { value * 0x1_0001 };
        }
        *latch >> (8 * (unit.destination & 2)) & unit.width.mask()
    }

    /// Stops or rearms a channel that has moved its last unit by `t`, and returns the IF bits to
    /// raise.
    pub fn end_transfer(&mut self, t: u64, index: usize) -> u16 {
        let channel = &mut self.0[index];
        if channel.remaining != 0 {
            return 0;
        }
        channel.start_at = NEVER;
        if channel.repeats() {
            if channel.asked_at > t {
                channel.start_at = channel.asked_at;
            }
            channel.load_count();
            if channel.destination_mode() == 3 {
                channel.load_destination();
            }
        } else {
            channel.registers[CONTROL] &= !ENABLE;
        }
        if channel.interrupts() { irq::DMA0 << index } else { 0 }
    }
}

/// The channel and its register.
fn locate(offset: u32) -> (usize, usize) {
    ((offset / CHANNEL_BYTES) as usize, (offset % CHANNEL_BYTES / 2) as usize)
}
