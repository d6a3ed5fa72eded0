//! The I/O registers at 0x0400_0000, routed to their devices.

use super::{IO_BYTES, SystemBus, lane};
use crate::cpu::arm::Width;
use crate::gba::{Lanes, bios, video};
use crate::trace::Write;

const BASE: u32 = 0x0400_0000;

const DISPSTAT: u32 = 0x004;
const VCOUNT: u32 = 0x006;
const SOUND: u32 = 0x060;
const FIFOS: u32 = 0x0A0;
const FIFOS_END: u32 = 0x0A8;
const DMA: u32 = 0x0B0;
const DMA1: u32 = 0x0BC;
const DMA3: u32 = 0x0D4;
const DMA_END: u32 = 0x0E0;
const TIMERS: u32 = 0x100;
const TIMER2: u32 = 0x108;
const TIMERS_END: u32 = 0x110;
const KEYINPUT: u32 = 0x130;
const IE: u32 = 0x200;
const IF: u32 = 0x202;
const WAITCNT: u32 = 0x204;
const IME: u32 = 0x208;
/// POSTFLG, with HALTCNT in its high byte.
const POWER: u32 = 0x300;

impl SystemBus {
    pub(super) fn read_io(&mut self, addr: u32, width: Width) -> u32 {
        self.catch_up();
        let mut half = |addr: u32| {
            let register = self.read_register(addr - BASE);
            register.map_or_else(|| lane(self.open_bus(), addr, Width::Half), u32::from)
        };
        match width {
            Width::Word => half(addr) | half(addr + 2) << 16,
            _ => lane(half(addr & !1), addr & 1, width),
        }
    }

    /// The halves of a word land in ascending order, so a control register sees the rest.
    pub(super) fn write_io(&mut self, addr: u32, width: Width, value: u32) {
        self.catch_up();
        self.sound.play_until(self.now);
        let offset = addr - BASE;
        match (offset, width) {
            (SOUND..FIFOS_END, _) => self.sound.write(self.now, addr, width, value),
            (_, Width::Word) => {
                self.write_register(offset, Lanes { value: value as u16, mask: 0xFFFF });
                self.write_register(
                    offset + 2,
                    Lanes { value: (value >> 16) as u16, mask: 0xFFFF },
                );
            }
            _ => {
                let place = |bits: u32| (bits << (8 * (offset & 1))) as u16;
                let lanes = Lanes { value: place(value), mask: place(width.mask()) };
                self.write_register(offset & !1, lanes);
            }
        }
        if matches!(offset, DISPSTAT..VCOUNT | DMA..DMA_END) {
            self.note_listeners(self.now);
        }
        self.reschedule();
    }

    /// Reports a write to the sound registers, or to the DMA channels and timers that serve them.
    pub(super) fn trace_write(&mut self, addr: u32, width: Width, value: u32) {
        if matches!(addr - BASE, SOUND..FIFOS | DMA1..DMA3 | TIMERS..TIMER2) {
            // Events that are already due go first, to keep the trace in order.
            self.catch_up();
            let (fetched, size) = self.fetched;
            let pc = (!self.dma_has_bus).then(|| fetched.wrapping_sub(2 * size.bytes()));
            self.sound.report(
                self.now,
                Write { addr, size: width.bytes() as u8, value, pc, tick: None, track: None },
            );
        }
    }

    /// `None` where nothing drives the bus. Approximate: write-only video registers read back.
    fn read_register(&mut self, offset: u32) -> Option<u16> {
        Some(match offset {
            DISPSTAT => self.display.read(self.now),
            VCOUNT => video::line(self.now) as u16,
            SOUND..FIFOS => self.sound.read(self.now, BASE + offset),
            FIFOS..DMA | DMA_END..TIMERS | IO_BYTES.. => return None,
            DMA..DMA_END => self.dma.read(offset - DMA)?,
            TIMERS..TIMERS_END => self.timers.read(self.now, offset - TIMERS),
            // No key is down.
            KEYINPUT => 0x3FF,
            IE => self.interrupts.enabled(),
            IF => self.interrupts.flags(self.now),
            WAITCNT => self.waits.control(),
            IME => self.interrupts.master().into(),
            // The BIOS has booted.
            POWER => 1,
            _ => self.inert[offset as usize / 2],
        })
    }

    fn write_register(&mut self, offset: u32, lanes: Lanes) {
        match offset {
            DISPSTAT => self.display.write(lanes),
            DMA..DMA_END => self.dma.write(self.now, offset - DMA, lanes),
            TIMERS..TIMERS_END => self.timers.write(self.now, offset - TIMERS, lanes),
            IE => self.interrupts.write_enabled(self.now, lanes),
            IF => self.interrupts.acknowledge(self.now, lanes),
            WAITCNT => self.waits.write_control(lanes),
            IME => self.interrupts.write_master(self.now, lanes),
            // Only the BIOS may halt. Approximate: its Stop mode is our Halt.
            POWER if lanes.mask > 0xFF && self.fetched.0 < bios::BYTES => self.begin_halt(),
            POWER | IO_BYTES.. => {}
            _ => {
                let register = &mut self.inert[offset as usize / 2];
                *register = lanes.over(*register);
            }
        }
    }
}
