//! The CPU joined to the bus, with methods to load, call and run code.

use super::Fault;
use super::bus::{IO, SLOT_ROMS, SystemBus};
use crate::cpu::mos6502::{Cpu, Registers, STACK};
use crate::trace::{Body, Event};

/// The address that a call from the harness returns to. Nothing is mapped there or just below it,
/// so the call disturbs no memory and the last read of the RTS touches no switch.
const RETURN_ADDRESS: u16 = 0xCFF0;
/// The stack pointer at the start of a call, just below the return address.
const CALL_STACK: u8 = 0xFD;
const INTERRUPTS_MASKED: u8 = 0x04;
const BRK_VECTOR: [u16; 2] = [0xFFFE, 0xFFFF];
const BRK: u8 = 0x00;
const RTS: u8 = 0x60;

/// Why a run ended without a [`Fault`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stop {
    /// The call returned.
    Returned,
    /// The given cycle was reached, or passed by the rest of an instruction (6 cycles at most).
    Reached,
}

/// An Apple II with a language card and empty ROM sockets. Clone it to take a snapshot.
///
/// ```
/// use earwitness::apple2::{Machine, Stop};
///
/// let mut machine = Machine::new();
/// machine.load(0x0300, &[0xAD, 0x30, 0xC0, 0x60]); // LDA $C030; RTS
/// machine.begin_call(0x0300);
/// assert_eq!(machine.run(1_000), Ok(Stop::Returned));
/// let mut events = Vec::new();
/// machine.take_events(&mut events);
/// assert_eq!((events[0].t, machine.now()), (Some(3), 10));
/// ```
#[derive(Clone)]
pub struct Machine {
    cpu: Cpu<SystemBus>,
    /// How the call ended. Every later `run` returns this again.
    outcome: Option<Result<Stop, Fault>>,
}

impl Default for Machine {
    fn default() -> Self {
        Self::new()
    }
}

impl Machine {
    /// Creates a machine at cycle 0, with RAM zeroed and the language card's bank 2 readable and
    /// writable. Until a call begins, [`run`](Self::run) returns [`Stop::Returned`].
    pub fn new() -> Self {
        Self { cpu: Cpu::new(SystemBus::new()), outcome: Some(Ok(Stop::Returned)) }
    }

    /// Copies `bytes` into memory, taking no time. Bytes that fall in $C000-$CFFF or past $FFFF are
    /// ignored. Bytes from $D000 up go to both the language card's RAM and the ROM, because a dump
    /// may be of either.
    pub fn load(&mut self, address: u16, bytes: &[u8]) {
        for (address, &value) in (address..=u16::MAX).zip(bytes) {
            self.cpu.bus_mut().load(address, value);
        }
    }

    /// Returns the byte that the CPU would read now, taking no time and touching no switch.
    pub fn peek(&self, address: u16) -> u8 {
        self.cpu.bus().peek(address)
    }

    /// Cycles since power-on.
    pub fn now(&self) -> u64 {
        self.cpu.bus().now
    }

    /// Abandons whatever was running and calls `address`, whose opcode is fetched at
    /// [`now`](Self::now). A, X and Y are 0, and I is the only flag set. The return address is
    /// stored at $01FE-$01FF, so load any data that covers those addresses before this call.
    pub fn begin_call(&mut self, address: u16) {
        // RTS adds 1 to what it pulls.
        self.load(STACK + u16::from(CALL_STACK) + 1, &(RETURN_ADDRESS - 1).to_le_bytes());
        self.cpu.set_registers(Registers {
            pc: address,
            s: CALL_STACK,
            p: INTERRUPTS_MASKED,
            ..Registers::default()
        });
        self.outcome = None;
    }

    /// Runs the CPU until the call returns, a fault occurs or `until_cycle` is reached. Stopping
    /// and resuming does not change the timing. After a return, [`now`](Self::now) is the first
    /// cycle after the RTS.
    pub fn run(&mut self, until_cycle: u64) -> Result<Stop, Fault> {
        if let Some(outcome) = self.outcome {
            return outcome;
        }
        let outcome = self.execute(until_cycle);
        self.outcome = (outcome != Ok(Stop::Reached)).then_some(outcome);
        outcome
    }

    /// Lets time pass with the CPU stopped.
    pub fn idle(&mut self, until_cycle: u64) {
        self.cpu.bus_mut().now = self.now().max(until_cycle);
    }

    /// Queues a key press. From `at_cycle`, $C000-$C00F read `code | 0x80`. After an access to
    /// $C010-$C01F they read `code & 0x7F`, until the next key.
    pub fn press_key(&mut self, at_cycle: u64, code: u8) {
        self.cpu.bus_mut().keyboard.press(at_cycle, code);
    }

    /// Appends a `toggle` event for each access to $C030-$C03F that has not been taken yet. Each
    /// event has the cycle of its access.
    pub fn take_events(&mut self, into: &mut Vec<Event>) {
        into.extend(self.cpu.bus_mut().toggles.drain(..).map(|t| Event::at(t, Body::Toggle)));
    }

    fn execute(&mut self, until_cycle: u64) -> Result<Stop, Fault> {
        while self.now() < until_cycle {
            self.check_next_opcode()?;
            if self.cpu.step()? == RTS && self.cpu.pc() == RETURN_ADDRESS {
                return Ok(Stop::Returned);
            }
        }
        Ok(Stop::Reached)
    }

    fn check_next_opcode(&self) -> Result<(), Fault> {
        let address = self.cpu.pc();
        match self.cpu.bus().memory(address) {
            None if (IO..SLOT_ROMS).contains(&address) => Err(Fault::IoExecution { address }),
            None => Err(Fault::EmptyRom { address }),
            Some(BRK) if BRK_VECTOR.map(|at| self.peek(at)) == [0, 0] => {
                Err(Fault::BreakWithoutVector { address })
            }
            Some(_) => Ok(()),
        }
    }
}
