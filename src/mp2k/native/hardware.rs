//! The native driver's writes: set-up of the sound unit, timer and DMAs, and a log of them all.

use crate::gba::{NR52, Psg};
use crate::mp2k::layout::Layout;
use crate::mp2k::library::LibraryVersion;
use crate::mp2k::mode::Mode;
use crate::mp2k::profile::Profile;
use crate::trace::{Body, Event, Write};

pub const SOUND_BASE: u32 = 0x0400_0060;
pub const SOUND_BYTES: u8 = 0x40;
const NR50: u32 = 0x0400_0080;
pub const NR51: u32 = 0x0400_0081;
pub const SOUNDBIAS_HIGH: u32 = 0x0400_0089;
pub const WAVE_RAM: u32 = 0x0400_0090;
const SOUNDCNT_H: u32 = 0x0400_0082;
const FIFOS: [u32; 2] = [0x0400_00A0, 0x0400_00A4];
const TM0CNT_L: u32 = 0x0400_0100;
const TM0CNT_H: u32 = 0x0400_0102;

/// DMA 1 feeds FIFO A (right) and DMA 2 FIFO B (left).
const DMAS: [u32; 2] = [0x0400_00BC, 0x0400_00C8];
const DMA_DESTINATION: u32 = 4;
const DMA_COUNT: u32 = 8;
const DMA_CONTROL: u32 = 10;
/// An immediate copy of 4 words, which ends a repeating transfer.
const DMA_FLUSH: u32 = 0x8440_0004;
/// In the high byte of the control register.
const DMA_REPEATS: u8 = 0x02;
const DMA_OFF: u32 = 0x0400;
const DMA_FEED_FIFO: u32 = 0xB600;

/// The addresses of NRx0 to NRx4 of a PSG channel, counted from 0.
pub struct PsgRegisters {
    pub sweep_or_enable: u32,
    pub length: u32,
    pub volume: u32,
    pub period: u32,
    pub control: u32,
}

impl PsgRegisters {
    pub fn of(channel: usize) -> Self {
        let offsets =
            [[0, 2, 3, 4], [1, 8, 9, 0xC], [0x10, 0x12, 0x13, 0x14], [0x11, 0x18, 0x19, 0x1C]];
        let [sweep_or_enable, length, volume, period] = offsets[channel].map(|o| SOUND_BASE + o);
        Self { sweep_or_enable, length, volume, period, control: period + 1 }
    }
}

/// Whether a write sets a DMA to feed its FIFO.
pub fn starts_dma(event: &Event) -> bool {
    matches!(event.body, Body::Write(write)
        if write.value == DMA_FEED_FIFO && DMAS.contains(&write.addr.wrapping_sub(DMA_CONTROL)))
}

pub struct Hardware {
    /// The registers as they read back, with the length counters and sweep that stop a channel.
    psg: Psg,
    now: u64,
    writes: Vec<Event>,
    dmas: &'static [u32],
    /// Whether each DMA is set to repeat. A program may change that behind the driver's back.
    dma_repeats: [bool; 2],
    library: LibraryVersion,
}

impl Hardware {
    /// As at power-on.
    pub fn new(profile: &Profile) -> Self {
        let (dmas, library) = (&DMAS[..profile.layout.rings().count()], profile.library);
        Self { psg: Psg::new(), now: 0, writes: Vec::new(), dmas, dma_repeats: [false; 2], library }
    }

    /// Makes the writes of the driver's initialisation, in the order of the originals' traces.
    pub fn initialise(&mut self, profile: &Profile) {
        let Profile { mode, sound_info, .. } = *profile;
        let is_moved = self.library.moves_its_buffers;
        let layout = if is_moved { Layout::usual(sound_info, false) } else { profile.layout };
        self.stop_dma();
        self.write(NR52, 2, 0x8F);
        self.write(SOUNDCNT_H, 2, if layout.is_mono() { 0x0B0E } else { 0xA90E });
        self.set_dac_bits(8);
        for ((ring, dma), fifo) in layout.rings().zip(DMAS).zip(FIFOS) {
            self.write(dma, 4, ring);
            self.write(dma + DMA_DESTINATION, 4, fifo);
        }
        // The library starts at its default rate, and only then applies the game's mode.
        self.set_rate(layout.byte_cycles(Mode { rate_index: 4, ..mode }));
        self.silence_psg();
        self.set_dac_bits(mode.dac_bits);
        self.turn_vsync_off();
        self.set_rate(layout.byte_cycles(mode));
        if is_moved {
            self.move_buffers(profile.layout, mode);
        }
    }

    /// The DMAs run on, and take their new sources when VSync next restarts them.
    fn move_buffers(&mut self, layout: Layout, mode: Mode) {
        self.write(TM0CNT_H, 2, 0);
        self.write(TM0CNT_L, 2, 0x1_0000 - layout.byte_cycles(mode));
        layout.rings().zip(DMAS).for_each(|(ring, dma)| self.write(dma, 4, ring));
        self.write(TM0CNT_H, 2, 0x80);
    }

    /// Moves the clock to cycle `t`. Later writes are stamped with it.
    pub fn advance(&mut self, t: u64) {
        self.now = t;
        self.psg.advance(t);
    }

    pub fn now(&self) -> u64 {
        self.now
    }

    fn silence_psg(&mut self) {
        self.write(NR52, 2, 0x8F);
        let is_routed = self.library.starts_with_psg_routed;
        self.write(NR50, 2, if is_routed { 0x77 } else { 0 });
        let enveloped = [0, 1, 3].map(PsgRegisters::of);
        enveloped.iter().for_each(|registers| self.write8(registers.volume, 0x08));
        enveloped.iter().for_each(|registers| self.write8(registers.control, 0x80));
        self.write8(PsgRegisters::of(2).sweep_or_enable, 0);
        if is_routed { self.write(NR50, 2, 0xFF77) } else { self.write8(NR50, 0x77) }
    }

    pub fn set_dac_bits(&mut self, bits: u8) {
        self.write8(SOUNDBIAS_HIGH, self.read8(SOUNDBIAS_HIGH) & 0x3F | (9 - bits) << 6);
    }

    /// Starts the output at one byte every `byte_cycles`. It must have been stopped.
    pub fn set_rate(&mut self, byte_cycles: u32) {
        if self.library.starts_timer_late {
            return self.turn_vsync_on(byte_cycles);
        }
        self.write(TM0CNT_H, 2, 0);
        self.write(TM0CNT_L, 2, 0x1_0000 - byte_cycles);
        self.start_dma();
        self.write(TM0CNT_H, 2, 0x80);
    }

    pub fn turn_vsync_off(&mut self) {
        if self.library.starts_timer_late {
            self.write(TM0CNT_H, 2, 0);
        }
        self.stop_dma();
    }

    pub fn turn_vsync_on(&mut self, byte_cycles: u32) {
        self.start_dma();
        if self.library.starts_timer_late {
            self.write(TM0CNT_L, 2, 0x1_0000 - byte_cycles);
            self.write(TM0CNT_H, 2, 0x80);
        }
    }

    fn stop_dma(&mut self) {
        if self.library.stops_dma_at_once {
            return self.write_dmas(DMA_CONTROL, 2, 0);
        }
        for (dma, repeats) in self.dmas.iter().zip(self.dma_repeats) {
            if repeats {
                self.write(dma + DMA_COUNT, 4, DMA_FLUSH);
            }
        }
        self.write_dmas(DMA_CONTROL, 2, DMA_OFF);
    }

    fn start_dma(&mut self) {
        self.write_dmas(DMA_CONTROL, 2, DMA_FEED_FIFO);
    }

    /// Sends the DMAs back to the start of the ring.
    pub fn restart_dma(&mut self) {
        self.stop_dma();
        self.start_dma();
    }

    fn write_dmas(&mut self, register: u32, size: u8, value: u32) {
        for dma in self.dmas {
            self.write(dma + register, size, value);
        }
    }

    pub fn read8(&self, addr: u32) -> u8 {
        self.psg.read8(addr)
    }

    pub fn write8(&mut self, addr: u32, value: u8) {
        self.write(addr, 1, value.into());
    }

    pub fn write(&mut self, addr: u32, size: u8, value: u32) {
        for (addr, byte) in (addr..).zip(value.to_le_bytes()).take(size.into()) {
            if (SOUND_BASE..SOUND_BASE + u32::from(SOUND_BYTES)).contains(&addr) {
                self.psg.write8(addr, byte);
            } else if let Some(dma) = DMAS.iter().position(|dma| addr == dma + DMA_CONTROL + 1) {
                self.dma_repeats[dma] = byte & DMA_REPEATS != 0;
            }
        }
        self.writes.push(Event::at(
            self.now,
            Body::Write(Write { addr, size, value, pc: None, tick: None, track: None }),
        ));
    }

    /// How many writes have yet to be taken.
    pub fn write_count(&self) -> usize {
        self.writes.len()
    }

    /// Returns a write that was taken to the log. It has had its effect already.
    pub fn put_back(&mut self, write: Event) {
        self.writes.push(write);
    }

    /// Hands over the writes made so far.
    pub fn take_writes(&mut self, events: &mut Vec<Event>) {
        events.append(&mut self.writes);
    }
}
