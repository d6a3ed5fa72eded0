//! The system bus: everything in the console but the CPU, and the clock.
//!
//! | Region | Holds | Cycles (8 or 16 bits, 32 bits) |
//! |---|---|---|
//! | 0x00 | BIOS, 16 KiB | 1, 1 |
//! | 0x02 | EWRAM, 256 KiB | 3, 6 |
//! | 0x03 | IWRAM, 32 KiB | 1, 1 |
//! | 0x04 | I/O | 1, 1 |
//! | 0x05, 0x06 | Palette, VRAM | 1, 2 |
//! | 0x07 | OAM | 1, 1 |
//! | 0x08 to 0x0D | Cartridge | By WAITCNT |
//! | 0x0E, 0x0F | SRAM or flash | By WAITCNT |
//!
//! The screen is taken to be blank, so video memory never makes the CPU wait.

mod direct;
mod io;
mod memory;
mod save;
mod schedule;
mod transfer;
mod waits;

use super::bios::{self, region};
use super::dma::Dma;
use super::irq::Interrupts;
use super::sound::{NR52, SoundUnit};
use super::timers::Timers;
use super::video::DisplayStatus;
use super::{Bios, NEVER, Rom};
use crate::cpu::arm::{Access, Bus, Width};
use crate::trace::Read;
use memory::Memory;
use save::Save;
use waits::Waits;

/// Where a game polls its EEPROM, in a cartridge of up to 16 MiB. Ours is always ready, and
/// stores nothing.
const EEPROM: u32 = 0x0D00_0000;
/// The size of the I/O region.
const IO_BYTES: u32 = 0x400;

#[derive(Clone)]
pub struct SystemBus {
    now: u64,
    /// The first cycle at which an event is due or DMA wants the bus.
    next_event: u64,
    /// The first cycle at which the core must hand control back.
    attention_at: u64,
    /// The cycle at which the present run ends.
    stop_at: u64,
    /// The next cycle at which the beam may raise an interrupt or start DMA.
    video_edge: u64,
    /// Whether a DMA channel waits for each FIFO, so that its requests are events.
    fifo_has_dma: [bool; 2],
    halted: bool,
    /// The cycle before which the present halt cannot end.
    halted_until: u64,
    dma_has_bus: bool,
    /// The last opcode fetch, which gives both the open bus and the executing instruction.
    fetched: (u32, Width),
    /// The last word fetched from the BIOS, which is all that other code can read of it.
    bios_latch: u32,
    rom: Rom,
    pub memory: Memory,
    save: Save,
    waits: Waits,
    display: DisplayStatus,
    interrupts: Interrupts,
    timers: Timers,
    dma: Dma,
    pub sound: SoundUnit,
    /// Present while reads of NR52 and of addresses that have no memory are logged.
    pub read_log: Option<Vec<Read>>,
    /// I/O registers that do nothing here but hold a value.
    inert: [u16; IO_BYTES as usize / 2],
}

impl SystemBus {
    pub fn new(rom: Rom) -> Self {
        Self {
            now: 0,
            next_event: 0,
            attention_at: 0,
            stop_at: NEVER,
            video_edge: DisplayStatus::default().next_edge(0, false),
            fifo_has_dma: [false; 2],
            halted: false,
            halted_until: 0,
            dma_has_bus: false,
            fetched: (super::ROM_BASE, Width::Word),
            bios_latch: region::LATCH_AFTER_BOOT,
            rom,
            memory: Memory::new(),
            save: Save::Untouched,
            waits: Waits::new(),
            display: DisplayStatus::default(),
            interrupts: Interrupts::RESET,
            timers: Timers::RESET,
            dma: Dma::new(),
            sound: SoundUnit::new(),
            read_log: None,
            inert: [0; _],
        }
    }

    pub fn now(&self) -> u64 {
        self.now
    }

    /// Whether `addr` holds something that could be code.
    pub fn is_executable(&self, addr: u32) -> bool {
        match addr >> 24 {
            0x00 => region::is_code(self.rom.bios(), addr),
            0x02 | 0x03 | 0x05..=0x07 => true,
            0x08..=0x0D => self.rom.covers(addr),
            _ => false,
        }
    }

    /// The user's BIOS, if there is one.
    pub fn bios(&self) -> Option<&Bios> {
        self.rom.bios()
    }

    /// Whether the BIOS substitute steps in at `addr`.
    pub fn is_service_entry(&self, addr: u32) -> bool {
        region::is_service_entry(self.rom.bios(), addr)
    }

    /// Reads RAM or the cartridge without spending time. Anything else is 0.
    pub fn peek(&self, addr: u32, width: Width) -> u32 {
        self.contents(width.align(addr), width).unwrap_or(0)
    }

    /// Writes RAM or I/O without spending time or leaving an event.
    pub fn poke(&mut self, addr: u32, width: Width, value: u32) {
        let (addr, value) = (width.align(addr), value & width.mask());
        if addr >> 24 == 0x04 {
            self.write_io(addr, width, value);
        } else {
            self.write_memory(addr, width, value);
        }
    }

    /// A read by the CPU or DMA. The caller has already counted its cycles.
    #[inline]
    fn load(&mut self, addr: u32, width: Width) -> u32 {
        match addr >> 24 {
            0x04 if addr == NR52 => {
                let value = self.read_io(addr, width);
                self.log_read(addr, Width::Byte, value)
            }
            0x04 => self.read_io(addr, width),
            0x0D if addr == EEPROM && width == Width::Half && !self.rom.covers(addr) => 1,
            _ => self
                .contents(addr, width)
                .unwrap_or_else(|| self.log_read(addr, width, self.read_unmapped(addr, width))),
        }
    }

    /// Adds `width` bytes of `value` to any log of reads, and returns `value`.
    #[cold]
    fn log_read(&mut self, addr: u32, width: Width, value: u32) -> u32 {
        // The BIOS's own code reads its tables.
        if let Some(log) = self.read_log.as_mut().filter(|_| self.fetched.0 >= bios::BYTES) {
            let bytes = (0..width.bytes()).zip(value.to_le_bytes());
            log.extend(bytes.map(|(offset, value)| Read { addr: addr | offset, value }));
        }
        value
    }

    /// A write by the CPU or DMA. The caller has already counted its cycles.
    #[inline]
    fn store(&mut self, addr: u32, width: Width, value: u32) {
        if addr >> 24 == 0x04 {
            self.trace_write(addr, width, value);
            self.write_io(addr, width, value);
        } else {
            self.write_memory(addr, width, value);
        }
    }

    #[inline]
    fn write_memory(&mut self, addr: u32, width: Width, value: u32) {
        match addr >> 24 {
            0x0E | 0x0F => self.save.write(addr, value as u8, &self.rom),
            _ => self.memory.write(addr, width, value),
        }
    }

    /// What RAM or the cartridge holds at `addr`.
    #[inline]
    fn contents(&self, addr: u32, width: Width) -> Option<u32> {
        match addr >> 24 {
            0x08..=0x0D => Some(self.rom.read32(addr) & width.mask()),
            // The save has eight data lines, which appear on every lane.
            0x0E | 0x0F => Some((u32::from(self.save.read(addr)) * 0x0101_0101) & width.mask()),
            _ => self.memory.read(addr, width),
        }
    }

    #[cold]
    fn read_unmapped(&self, addr: u32, width: Width) -> u32 {
        let word = match (addr < bios::BYTES, self.fetched.0 < bios::BYTES) {
            (true, true) => region::word(self.rom.bios(), addr),
            (true, false) => self.bios_latch,
            (false, _) => self.open_bus(),
        };
        lane(word, addr, width)
    }

    /// An address that no device answers reads as the last opcode fetched. A Thumb fetch leaves
    /// both halves of the bus the same, except in 32-bit memory.
    fn open_bus(&self) -> u32 {
        let (addr, width) = self.fetched;
        let at = |addr, width| self.contents(addr, width).unwrap_or(self.bios_latch & width.mask());
        match (width, addr >> 24) {
            (Width::Word, _) | (_, 0x00 | 0x07) => at(addr & !3, Width::Word),
            // IWRAM drives only the half that was asked for, and the other keeps the fetch before.
            (_, 0x03) => (at(addr, width) | at(addr - 2, width) << 16).rotate_left(8 * (addr & 2)),
            _ => at(addr, width) * 0x1_0001,
        }
    }

    #[inline(never)]
    fn fetch_outside_iwram(&mut self, addr: u32, width: Width, access: Access) -> u32 {
        self.now += self.waits.fetch_cycles(self.now, addr, width, access);
        if !self.is_executable(addr) {
            // The PC may be about to leave executable memory, and the machine must report that as a
            // fault.
            self.attention_at = 0;
        }
        if addr < bios::BYTES {
            self.bios_latch = region::word(self.rom.bios(), addr);
        }
        self.contents(addr, width).unwrap_or_else(|| self.read_unmapped(addr, width))
    }
}

/// The part of a word on the bus that a narrower read of `addr` takes.
fn lane(word: u32, addr: u32, width: Width) -> u32 {
    word >> (8 * (addr & 3)) & width.mask()
}

impl Bus for SystemBus {
    #[inline]
    fn fetch(&mut self, addr: u32, width: Width, access: Access) -> u32 {
        self.yield_to_dma();
        self.fetched = (addr, width);
        // Mixers run from IWRAM, so nine fetches in ten end here.
        if addr >> 24 == 0x03 {
            self.now += self.waits.fetch_cycles(self.now, addr, width, access);
            return self.memory.read(addr, width).unwrap_or(0);
        }
        self.fetch_outside_iwram(addr, width, access)
    }

    #[inline]
    fn read(&mut self, addr: u32, width: Width, access: Access) -> u32 {
        self.yield_to_dma();
        self.now += self.waits.data_cycles(self.now, addr, width, access);
        self.load(addr, width)
    }

    #[inline]
    fn write(&mut self, addr: u32, width: Width, access: Access, value: u32) {
        self.yield_to_dma();
        self.now += self.waits.data_cycles(self.now, addr, width, access);
        self.store(addr, width, value);
    }

    #[inline]
    fn internal(&mut self, cycles: u32) {
        let end = self.now + u64::from(cycles);
        // Internal cycles need no bus, so they pass alongside any DMA that starts during them.
        while self.next_event < end && self.now < end {
            self.now = self.now.max(self.next_event);
            self.serve(end);
        }
        self.now = self.now.max(end);
    }

    #[inline]
    fn needs_attention(&self) -> bool {
        self.now >= self.attention_at
    }
}
