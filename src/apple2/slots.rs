//! Notices when a program uses hardware that is not there, so that its silence can be explained.

use std::fmt;

/// Two reads of a Mockingboard's timer this close together are a test for the card.
const PROBE_CYCLES: u64 = 16;
/// Fewer accesses to the cassette port may be strays.
const CASSETTE_ACCESSES: u32 = 100;

/// What a program did with hardware that is not emulated. A later variant says more.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum AbsentHardware {
    /// It wrote to the registers of a card in this slot.
    WroteToCard(u8),
    /// It tested the slots for a Mockingboard.
    SoughtMockingboard,
    /// It toggled the cassette output.
    PlayedCassettePort,
    /// It drove the sound chip of a Mockingboard in this slot.
    PlayedMockingboard(u8),
}

impl fmt::Display for AbsentHardware {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::WroteToCard(slot) => write!(f, "the program writes to a card in slot {slot}"),
            Self::SoughtMockingboard => write!(f, "the program looks for a Mockingboard card"),
            Self::PlayedCassettePort => write!(f, "the program plays through the cassette port"),
            Self::PlayedMockingboard(slot) => {
                write!(f, "the program plays a Mockingboard card in slot {slot}")
            }
        }?;
        write!(f, ", which is not emulated")
    }
}

/// What has been written to one of a Mockingboard's two 6522s, whose port A is the sound chip's
/// bus and whose port B holds its command.
#[derive(Clone, Copy, Default)]
struct Interface {
    port_a: u8,
    is_port_a_output: bool,
    register: u8,
    is_driven: bool,
}

#[derive(Clone, Default)]
pub(super) struct EmptySlots {
    interfaces: [Interface; 16],
    /// The address and cycle of the last read.
    last_read: (u16, u64),
    cassette_accesses: u32,
    pub used: Option<AbsentHardware>,
}

impl EmptySlots {
    /// A read in $C100-$C7FF.
    pub fn read(&mut self, address: u16, now: u64) {
        let (last_address, last_cycle) = std::mem::replace(&mut self.last_read, (address, now));
        let gap = now.wrapping_sub(last_cycle);
        if address & 0x7F == 4 && address == last_address && (4..=PROBE_CYCLES).contains(&gap) {
            self.note(AbsentHardware::SoughtMockingboard);
        }
    }

    /// A write in $C100-$C7FF. Returns the use if the card would now make a sound, or interrupt.
    /// Programs that play the speaker often reset a Mockingboard too, so less than that is no fault.
    pub fn write(&mut self, address: u16, value: u8) -> Option<AbsentHardware> {
        const VOLUMES: std::ops::RangeInclusive<u8> = 8..=10;
        let interface = &mut self.interfaces[usize::from(address >> 7 & 15)];
        let mut plays = false;
        match (address & 0x7F, value) {
            (0, 7) => interface.register = interface.port_a,
            (0, 6) => plays = VOLUMES.contains(&interface.register) && interface.port_a & 0x1F != 0,
            (0, 4) => interface.is_driven |= interface.is_port_a_output,
            (1, _) => interface.port_a = value,
            (3, _) => interface.is_port_a_output = value == 0xFF,
            // This enables the interrupt of timer 1.
            (14, 0xC0) => plays = true,
            _ => {}
        }
        let used =
            interface.is_driven.then_some(AbsentHardware::PlayedMockingboard(slot(address >> 8)));
        self.used = self.used.max(used);
        used.filter(|_| plays)
    }

    /// A write in $C090-$C0FF.
    pub fn write_register(&mut self, address: u16) {
        self.note(AbsentHardware::WroteToCard(slot(address >> 4)));
    }

    pub fn toggle_cassette(&mut self) {
        self.cassette_accesses = self.cassette_accesses.saturating_add(1);
        if self.cassette_accesses == CASSETTE_ACCESSES {
            self.note(AbsentHardware::PlayedCassettePort);
        }
    }

    fn note(&mut self, used: AbsentHardware) {
        self.used = self.used.max(Some(used));
    }
}

fn slot(bits: u16) -> u8 {
    bits as u8 & 7
}
