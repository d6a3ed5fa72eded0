//! Decides what happens when a program leaves its own code: when it calls the ROM, returns, ends
//! or crashes. It also notes what a reader of the trace must be told.

use super::Fault;
use super::bus::{Alarm, SystemBus};
use super::directory::{Directory, Routine};
use super::memory::{CARD_RAM, IO, Region};
use crate::cpu::mos6502::{Cpu, Model, STACK, is_nop_only_on_nmos};

/// The address that a call from the harness returns to. No ROM can be there, and the last read of
/// the RTS touches no switch.
pub(super) const RETURN_ADDRESS: u16 = 0xC04F;
/// The Monitor's three entries, where a program that is finished may go.
pub(super) const MONITOR: [u16; 3] = [0xFF59, 0xFF65, 0xFF69];
/// Those, BASIC's cold and warm starts, and three ways to restart the machine.
pub(super) const PROMPTS: [u16; 8] =
    [MONITOR[0], MONITOR[1], MONITOR[2], 0xE000, 0xE003, 0xFA62, 0xFAA6, 0xC600];

const DOS_STARTS: [u16; 2] = [0x03D0, 0x03D3];
/// The file manager, RWTS, and the routines that find their parameters.
const DOS_SERVICES: [u16; 4] = [0x03D6, 0x03D9, 0x03DC, 0x03E3];
/// Where a program calls ProDOS.
pub(super) const PRODOS_ENTRY: u16 = 0xBF00;
const PRODOS_QUIT: u8 = 0x65;
const BOOT_ENTRIES: [u16; 2] = [0xC600, 0xC65C];
const BOOT_ROM: Routine = Routine { name: "the disk's boot ROM", is_exact: false };
const IRQ_VECTOR: u16 = 0xFFFE;
/// The ROM passes a BRK on through this vector.
const BREAK_VECTOR: u16 = 0x03F0;

const BRK: u8 = 0x00;
const BRK_CYCLES: u64 = 7;
const PHP: u8 = 0x08;
const JSR: u8 = 0x20;
const BIT_ABSOLUTE: u8 = 0x2C;
const RTS: u8 = 0x60;

/// A routine of a substitute ROM that ran, and whose timing is not the real one's.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct InexactRoutine {
    /// Its usual name, such as `HOME`.
    pub name: &'static str,
    /// The first cycle at which it ran after the speaker had toggled.
    pub first_after_toggle: Option<u64>,
}

/// The last instruction that was executed.
#[derive(Clone, Copy)]
pub(super) struct Executed {
    pub address: u16,
    pub opcode: u8,
}

#[derive(Clone)]
pub(super) struct Supervisor {
    /// Where the PC was at the last look. `None` at the start of a call.
    pub region: Option<Region>,
    /// The addresses in ROM at which the program has ended.
    pub exits: &'static [u16],
    /// The opcodes after which [`Self::after_notable`] must be called.
    pub notable: [bool; 256],
    /// Whether toggles have been taken from the bus.
    pub has_toggled: bool,
    pub inexact: Vec<InexactRoutine>,
    /// The first undocumented NOP that a 65C02 would have taken for an instruction.
    pub cmos_lookalike: Option<Executed>,
    /// The substitute's routine that was called last.
    routine: Option<Routine>,
}

impl Supervisor {
    pub fn new(model: Model) -> Self {
        let is_notable =
            |opcode| opcode == BRK || model == Model::Nmos && is_nop_only_on_nmos(opcode);
        Self {
            region: None,
            exits: &PROMPTS,
            notable: std::array::from_fn(|opcode| is_notable(opcode as u8)),
            has_toggled: false,
            inexact: Vec::new(),
            cmos_lookalike: None,
            routine: None,
        }
    }

    /// The inexact routines stay listed, as having run before any toggle.
    pub fn forget_start_up(&mut self, model: Model) {
        (self.notable, self.cmos_lookalike) = (Self::new(model).notable, None);
        self.has_toggled = false;
        self.inexact.iter_mut().for_each(|routine| routine.first_after_toggle = None);
    }

    /// Looks at the state after `last`. Returns true if the program has ended.
    pub fn check(
        &mut self,
        cpu: &mut Cpu<SystemBus>,
        last: Option<Executed>,
    ) -> Result<bool, Fault> {
        if let Some(last) = last {
            if let Some(alarm) = cpu.bus_mut().alarm.take() {
                self.answer(cpu, alarm, last)?;
            }
            if self.notable[usize::from(last.opcode)] && self.after_notable(cpu, last)? {
                return Ok(true);
            }
        }
        let region = cpu.bus().memory.region(cpu.pc());
        if self.region.replace(region) == Some(region) {
            return Ok(false);
        }
        self.enter(cpu.bus(), region, cpu.pc(), last.is_some_and(|it| it.opcode == RTS))
    }

    fn answer(&self, cpu: &Cpu<SystemBus>, alarm: Alarm, last: Executed) -> Result<(), Fault> {
        let address = match alarm {
            Alarm::Card(card) => return Err(Fault::Card(card)),
            Alarm::SubstituteRead(address) => address,
        };
        // Programs hide a two-byte instruction in the operand of a BIT, to skip it. The byte that
        // such a BIT happens to read matters only if its flags are used.
        let next = cpu.bus().peek(cpu.pc());
        let uses_flags = next == PHP || next & 0x1F == 0x10 && !matches!(next, 0x90 | 0xB0);
        if last.opcode == BIT_ABSOLUTE && !uses_flags {
            return Ok(());
        }
        // On each call, ProDOS notes this byte only to learn which bank to switch back in.
        if address == CARD_RAM && last.address >> 8 == PRODOS_ENTRY >> 8 {
            return Ok(());
        }
        let routine = self.routine.filter(|_| self.region == Some(Region::SubstituteRom));
        Err(Fault::RomAsData {
            address,
            instruction: last.address,
            routine: routine.map(|it| it.name),
        })
    }

    fn after_notable(&mut self, cpu: &mut Cpu<SystemBus>, last: Executed) -> Result<bool, Fault> {
        if last.opcode != BRK {
            self.cmos_lookalike = Some(last);
            self.notable = std::array::from_fn(|opcode| opcode == usize::from(BRK));
            return Ok(false);
        }
        let (bus, address) = (cpu.bus(), last.address);
        let word = |at: u16| u16::from_le_bytes([bus.peek(at), bus.peek(at + 1)]);
        let handler = match word(IRQ_VECTOR) {
            _ if bus.memory.region(IRQ_VECTOR) != Region::Ram => word(BREAK_VECTOR),
            vector => vector,
        };
        // Neither DOS is in memory, so their entries hold BRK.
        let outcome = if DOS_STARTS.contains(&address) {
            Ok(true)
        } else if DOS_SERVICES.contains(&address) {
            Err(Fault::NeedsDos { address })
        } else if address == PRODOS_ENTRY {
            // The number of the call follows the JSR, whose address lies under the BRK's 3 bytes.
            let pushed =
                |depth: u8| bus.peek(STACK + u16::from(cpu.registers().s.wrapping_add(depth)));
            match bus.peek(u16::from_le_bytes([pushed(4), pushed(5)]).wrapping_add(1)) {
                PRODOS_QUIT => Ok(true),
                command => Err(Fault::NeedsProDos { command }),
            }
        } else if self.region == Some(Region::SubstituteRom) {
            self.leave_or_miss(address)
        } else if handler == 0 || handler >= IO && bus.memory.region(handler) != Region::Ram {
            Err(Fault::BreakWithoutVector { address })
        } else {
            return Ok(false);
        };
        cpu.bus_mut().now -= BRK_CYCLES;
        outcome
    }

    fn enter(
        &mut self,
        bus: &SystemBus,
        region: Region,
        address: u16,
        is_return: bool,
    ) -> Result<bool, Fault> {
        let routine = match region {
            Region::Ram => return Ok(false),
            _ if address == RETURN_ADDRESS || self.exits.contains(&address) => return Ok(true),
            Region::Rom => return Ok(false),
            Region::Io => return Err(Fault::IoExecution { address }),
            Region::EmptySlot => return Err(Fault::EmptySlot { address }),
            Region::SubstituteBootRom => BOOT_ENTRIES.contains(&address).then_some(BOOT_ROM),
            Region::SubstituteRom => {
                // A routine goes on where a hook of the program's returns to it.
                let resumed = self.routine.filter(|_| is_return && bus.peek(address - 3) == JSR);
                Directory::get().routines.get(&address).copied().or(resumed)
            }
        };
        let Some(routine) = routine else { return self.leave_or_miss(address) };
        self.routine = Some(routine);
        if !routine.is_exact {
            let after_toggle = (self.has_toggled || !bus.toggles.is_empty()).then_some(bus.now);
            match self.inexact.iter_mut().find(|it| it.name == routine.name) {
                Some(known) => known.first_after_toggle = known.first_after_toggle.or(after_toggle),
                None => self
                    .inexact
                    .push(InexactRoutine { name: routine.name, first_after_toggle: after_toggle }),
            }
        }
        Ok(false)
    }

    /// The program has come to an address for which the substitute has no code.
    fn leave_or_miss(&self, address: u16) -> Result<bool, Fault> {
        if self.exits.contains(&address) {
            return Ok(true);
        }
        Err(Fault::MissingRoutine {
            address,
            name: Directory::get().missing.get(&address).copied(),
        })
    }
}
