//! The devices at $C000-$CFFF, and the count of cycles.
//!
//! | Addresses   | What                                                        |
//! |-------------|-------------------------------------------------------------|
//! | $C000-$C00F | the keyboard's latch; writes set a IIe's memory switches    |
//! | $C010-$C01F | clear the keyboard's strobe; a IIe reports its switches     |
//! | $C030-$C03F | any access flips the speaker                                |
//! | $C050-$C057 | the video's switches                                        |
//! | $C060-$C07F | the buttons, which are up, and the paddles, which are centred |
//! | $C080-$C08F | the language card's switches                                |
//! | $C0E0-$C0EF | the disk controller, if there is one                        |
//! | $C100-$CFFF | the slots' ROMs, or a IIe's own                             |
//!
//! Where nothing drives the bus, a read gives the byte that the video has just fetched.

use super::directory::Directory;
use super::disk::Controller;
use super::keyboard::Keyboard;
use super::memory::{Memory, Region};
use super::slots::{AbsentHardware, EmptySlots};
use super::switches::Switch;
use super::video::Scanner;
use crate::cpu::mos6502::Bus;

/// How long a centred paddle's timer runs: 127 counts of the ROM's 11-cycle loop.
const PADDLE_CYCLES: u64 = 127 * 11;

/// Something that the machine must look at before the next instruction.
#[derive(Clone, Copy)]
pub(super) enum Alarm {
    /// This address of a substitute ROM was read as data, and does not hold the real ROM's byte.
    SubstituteRead(u16),
    Card(AbsentHardware),
}

#[derive(Clone)]
pub(super) struct SystemBus {
    /// The cycle of the next access.
    pub now: u64,
    /// The machine runs until this cycle. An alarm sets it to 0.
    pub deadline: u64,
    pub alarm: Option<Alarm>,
    pub memory: Memory,
    pub keyboard: Keyboard,
    pub controller: Option<Controller>,
    pub slots: EmptySlots,
    /// The cycles of the speaker's flips that have not been collected.
    pub toggles: Vec<u64>,
    scanner: Scanner,
    /// The cycle at which the paddles' timers run out.
    paddles_end: u64,
}

impl SystemBus {
    pub fn new(memory: Memory, is_pal: bool) -> Self {
        Self {
            now: 0,
            deadline: 0,
            alarm: None,
            memory,
            keyboard: Keyboard::default(),
            controller: None,
            slots: EmptySlots::default(),
            toggles: Vec::new(),
            scanner: Scanner::new(is_pal),
            paddles_end: 0,
        }
    }

    /// Makes this moment cycle 0, and forgets what the devices have seen.
    pub fn restart_clock(&mut self) {
        (self.now, self.paddles_end) = (0, 0);
        (self.keyboard, self.slots, self.toggles) = Default::default();
    }

    /// The byte of memory or of the keyboard's latch, without taking a cycle or touching a switch.
    pub fn peek(&self, address: u16) -> u8 {
        match address {
            0xC000..=0xC00F => self.keyboard.latch(self.now),
            _ => self.memory.peek(address).unwrap_or(0),
        }
    }

    fn floating(&self) -> u8 {
        self.memory.main(self.scanner.address(self.now, self.memory.switches(), self.memory.is_iie))
    }

    fn raise(&mut self, alarm: Alarm) {
        (self.alarm, self.deadline) = (self.alarm.or(Some(alarm)), 0);
    }

    #[cold]
    fn read_data(&mut self, address: u16) -> u8 {
        let is_known = match self.memory.region(address) {
            // Programs touch $CFFF only to turn the cards' ROMs off.
            _ if address == 0xCFFF || identifies_card(address) => true,
            Region::SubstituteRom => Directory::get().is_readable(address),
            Region::SubstituteBootRom => false,
            _ => true,
        };
        if !is_known {
            self.raise(Alarm::SubstituteRead(address));
        }
        self.memory.fetch(address).unwrap_or_else(|| self.access(address, None))
    }

    /// An access to $C000-$CFFF. It is kept out of line so that an access to memory stays small
    /// enough to inline.
    #[cold]
    fn access(&mut self, address: u16, written: Option<u8>) -> u8 {
        let (now, is_iie, switches) = (self.now, self.memory.is_iie, self.memory.switches());
        let with_flag = |low_bits: u8, flag: bool| low_bits & 0x7F | u8::from(flag) << 7;
        match (address, written) {
            (0xC030..=0xC03F, _) => self.toggles.push(now),
            (0xC000..=0xC00F, None) => return self.keyboard.poll(now),
            (0xC000..=0xC00F, Some(_)) if !is_iie => {}
            (0xC000..=0xC00F | 0xC050..=0xC057, _) => {
                self.memory.set_switches(switches.after_access(address));
            }
            (0xC011..=0xC01F, None) if is_iie => {
                return with_flag(self.keyboard.latch(now), self.status(address));
            }
            (0xC010..=0xC01F, _) => {
                let is_key_down = self.keyboard.clear_strobe(now);
                if is_iie {
                    return with_flag(self.keyboard.latch(now), is_key_down);
                }
            }
            (0xC020..=0xC02F, _) => self.slots.toggle_cassette(),
            (0xC060..=0xC06F, _) => {
                return with_flag(self.floating(), address & 4 != 0 && now < self.paddles_end);
            }
            // A timer that is running does not start again.
            (0xC070..=0xC07F, _) if now >= self.paddles_end => {
                self.paddles_end = now + PADDLE_CYCLES
            }
            (0xC080..=0xC08F, _) => self.memory.switch_card(address, written.is_none()),
            (0xC0E0..=0xC0EF, _) if let Some(controller) = &mut self.controller => {
                if let Some(latch) = controller.access(address, written, now) {
                    return latch;
                }
            }
            (0xC090..=0xC0FF, Some(_)) => self.slots.write_register(address),
            (0xC100.., _) => return self.access_slot_rom(address, written),
            _ => {}
        }
        self.floating()
    }

    fn access_slot_rom(&mut self, address: u16, written: Option<u8>) -> u8 {
        let (value, switches) = (self.memory.peek(address), self.memory.switches());
        if address == 0xCFFF || address >> 8 == 0xC3 && !switches.is_on(Switch::Slot3Rom) {
            self.memory
                .set_switches(switches.with(Switch::InternalExpansionRom, address != 0xCFFF));
        }
        if value.is_none() && address < 0xC800 {
            match written.map(|value| self.slots.write(address, value)) {
                None => self.slots.read(address, self.now),
                Some(Some(card)) => self.raise(Alarm::Card(card)),
                Some(None) => {}
            }
        }
        value.unwrap_or_else(|| self.floating())
    }

    /// What a IIe reports in the top bit of $C011-$C01F.
    fn status(&self, address: u16) -> bool {
        let switch = match address as u8 {
            0x11 => return !self.memory.card().bank_1,
            0x12 => return self.memory.card().reads_ram,
            0x13 => Switch::ReadAux,
            0x14 => Switch::WriteAux,
            0x15 => Switch::InternalSlotRoms,
            0x16 => Switch::AuxZeroPage,
            0x17 => Switch::Slot3Rom,
            0x18 => Switch::Store80,
            0x19 => return !self.scanner.is_in_vertical_blanking(self.now),
            0x1A => Switch::Text,
            0x1B => Switch::Mixed,
            0x1C => Switch::Page2,
            0x1D => Switch::HighResolution,
            0x1E => Switch::AlternateCharacters,
            _ => Switch::Columns80,
        };
        self.memory.switches().is_on(switch)
    }
}

/// Whether programs read `address` to learn which card is in a slot: its signature, the timers of a
/// Mockingboard, and the last bytes, which ProDOS reads. The drivers of the No-Slot Clock seek it at
/// $C800. The substitutes answer as their cards do.
fn identifies_card(address: u16) -> bool {
    address <= 0xC804 && matches!(address as u8, 0..=0x0F | 0x84 | 0xFA..)
}

impl Bus for SystemBus {
    #[inline]
    fn read(&mut self, address: u16) -> u8 {
        let value = self.memory.read(address).unwrap_or_else(|| self.read_data(address));
        self.now += 1;
        value
    }

    #[inline]
    fn fetch(&mut self, address: u16) -> u8 {
        let value = self.memory.fetch(address).unwrap_or_else(|| self.access(address, None));
        self.now += 1;
        value
    }

    #[inline]
    fn write(&mut self, address: u16, value: u8) {
        match self.memory.cell(address) {
            Some(cell) => *cell = value,
            None => _ = self.access(address, Some(value)),
        }
        self.now += 1;
    }
}
