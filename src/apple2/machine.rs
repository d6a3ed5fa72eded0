//! The CPU joined to the bus, with methods to load, call and run code.

use super::bus::SystemBus;
use super::disk::{Controller, Surface};
use super::memory::{Memory, Region};
use super::supervisor::{Executed, MONITOR, PROMPTS, RETURN_ADDRESS, Supervisor};
use super::{AbsentHardware, Fault, InexactRoutine, Roms, video};
use crate::cpu::mos6502::{Cpu, Model, Registers, STACK};
use crate::trace::{Body, Event};

/// The stack pointer at the start of a call, just below the return address.
const CALL_STACK: u8 = 0xFD;
const INTERRUPTS_MASKED: u8 = 0x04;
const RESET_VECTOR: u16 = 0xFFFC;
/// A ROM has reached its prompt once it has read the keyboard this often, or else after about 3 s.
const PROMPT_POLLS: u64 = 100;
const PROMPT_CYCLES: u64 = 3_000_000;

/// Why a run ended without a [`Fault`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stop {
    /// The call returned, or the program left for DOS, ProDOS, BASIC or the Monitor.
    Returned,
    /// The given cycle was reached, or passed by the rest of an instruction (7 cycles at most).
    Reached,
}

/// What a [`Machine`] is built from.
#[derive(Clone, Debug, Default)]
pub struct Hardware {
    /// The processor.
    pub cpu: Model,
    /// The ROMs. With that of a II or a II+, the machine lacks the IIe's switches and second 64 KiB.
    pub roms: Roms,
    /// Whether a frame has the 312 lines of a European machine, and not 262.
    pub pal: bool,
}

/// An Apple IIe with 128 KiB, or a II+ with 64. Clone it to take a snapshot.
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
    pub(super) cpu: Cpu<SystemBus>,
    supervisor: Supervisor,
    /// How the call ended. Every later `run` returns this again.
    outcome: Option<Result<Stop, Fault>>,
}

impl Default for Machine {
    fn default() -> Self {
        Self::new()
    }
}

impl Machine {
    /// Creates a IIe with a 6502 and the substitute ROM; see [`Self::with`].
    pub fn new() -> Self {
        Self::with(&Hardware::default())
    }

    /// Creates a machine at cycle 0, with RAM zeroed and the switches as a reset leaves them. Until
    /// a call begins, [`run`](Self::run) returns [`Stop::Returned`].
    pub fn with(hardware: &Hardware) -> Self {
        let bus = SystemBus::new(Memory::new(&hardware.roms, hardware.cpu), hardware.pal);
        Self {
            cpu: Cpu::of_model(hardware.cpu, bus),
            supervisor: Supervisor::new(hardware.cpu),
            outcome: Some(Ok(Stop::Returned)),
        }
    }

    /// Lets the ROM set up the screen and the zero page, which its routines need. It runs from reset
    /// until it waits at its prompt, and that moment becomes cycle 0. Do this first.
    pub fn power_on(&mut self) -> Result<(), Fault> {
        self.begin_reset();
        self.supervisor.exits = &[];
        while self.cpu.bus().keyboard.polls < PROMPT_POLLS && self.now() < PROMPT_CYCLES {
            if self.run(self.now() + 1_000)? == Stop::Returned {
                break;
            }
        }
        self.cpu.bus_mut().restart_clock();
        self.supervisor = Supervisor::new(self.cpu.model());
        self.outcome = Some(Ok(Stop::Returned));
        Ok(())
    }

    /// Puts a Disk II controller in slot 6, with the first of `disks` in drive 1. Writes to a disk
    /// change only this machine's copy.
    pub fn connect_drives(&mut self, disks: Vec<Surface>) {
        let bus = self.cpu.bus_mut();
        bus.controller = Some(Controller::new(disks));
        bus.memory.add_controller();
    }

    /// Queues a change of disk. `drive` and `disk` count from 0. Changes must be queued in order
    /// of time, and one that names no connected disk empties the drive.
    pub fn change_disk(&mut self, at_cycle: u64, drive: usize, disk: usize) {
        let controller = self.cpu.bus_mut().controller.as_mut();
        controller.into_iter().for_each(|it| it.queue_change(at_cycle, drive, disk));
    }

    /// Copies `bytes` into memory, taking no time. Bytes that fall in $C000-$CFFF or past $FFFF are
    /// ignored. Bytes from $D000 up go to the language card, which is then switched in, unless they
    /// are only the zeros at the end of a dump. If they fill the card and hold a Monitor, they also
    /// replace the substitute ROM, because a dump may be of either.
    pub fn load(&mut self, address: u16, bytes: &[u8]) {
        self.cpu.bus_mut().memory.load(address, bytes);
    }

    /// Returns the byte that the CPU would read now from memory or the keyboard, taking no time
    /// and touching no switch. Other addresses give 0.
    pub fn peek(&self, address: u16) -> u8 {
        self.cpu.bus().peek(address)
    }

    /// Cycles since power-on.
    pub fn now(&self) -> u64 {
        self.cpu.bus().now
    }

    /// The CPU's registers.
    pub fn registers(&self) -> Registers {
        self.cpu.registers()
    }

    /// Abandons whatever was running and calls `address`, whose opcode is fetched at
    /// [`now`](Self::now). A, X and Y are 0, and I is the only flag set. The return address is
    /// stored at $01FE-$01FF, so load any data that covers those addresses before this call.
    pub fn begin_call(&mut self, address: u16) {
        self.begin_call_with(Self::call_registers(address));
    }

    /// The registers with which [`Self::begin_call`] calls `address`.
    pub fn call_registers(address: u16) -> Registers {
        Registers { pc: address, s: CALL_STACK, p: INTERRUPTS_MASKED, ..Registers::default() }
    }

    /// As [`Self::begin_call`], with these registers. The return address lies just above `s`.
    pub fn begin_call_with(&mut self, registers: Registers) {
        // RTS adds 1 to what it pulls.
        for (depth, byte) in (1..).zip((RETURN_ADDRESS - 1).to_le_bytes()) {
            self.load(STACK + u16::from(registers.s.wrapping_add(depth)), &[byte]);
        }
        self.supervisor.exits = &PROMPTS;
        self.jump(registers);
    }

    /// Starts the ROM as the power switch does, which boots a disk if the drives are connected.
    pub fn begin_reset(&mut self) {
        let vector = u16::from_le_bytes([RESET_VECTOR, RESET_VECTOR + 1].map(|at| self.peek(at)));
        // A real Monitor can take commands from the scenario.
        let has_monitor = self.cpu.bus().memory.region(RESET_VECTOR) == Region::Rom;
        self.supervisor.exits = if has_monitor { &[] } else { &MONITOR };
        self.jump(Self::call_registers(vector));
    }

    /// Goes on from these registers, also after a fault.
    pub fn jump(&mut self, registers: Registers) {
        self.cpu.set_registers(registers);
        (self.outcome, self.supervisor.region) = (None, None);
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
    /// $C010 they read `code & 0x7F`, until the next key.
    pub fn press_key(&mut self, at_cycle: u64, code: u8) {
        self.cpu.bus_mut().keyboard.press(at_cycle, code);
    }

    /// Takes the cycle of each access to $C030-$C03F that has not been taken yet.
    pub fn take_toggles(&mut self) -> std::vec::Drain<'_, u64> {
        self.supervisor.has_toggled |= !self.cpu.bus().toggles.is_empty();
        self.cpu.bus_mut().toggles.drain(..)
    }

    /// As [`Self::take_toggles`], as `toggle` events.
    pub fn take_events(&mut self, into: &mut Vec<Event>) {
        into.extend(self.take_toggles().map(|t| Event::at(t, Body::Toggle)));
    }

    /// The routines of the substitute ROMs that have run with other timing than the real ones.
    pub fn inexact_routines(&self) -> &[InexactRoutine] {
        &self.supervisor.inexact
    }

    /// Forgets the toggles, opcodes and slots that the system has used so far, so that what is
    /// reported from now on is a program's own doing.
    pub(super) fn forget_start_up(&mut self) {
        self.supervisor.forget_start_up(self.cpu.model());
        self.cpu.bus_mut().slots.used = None;
    }

    /// The lines of the first text page that are not blank, if that is shown in 40 columns.
    pub fn screen_text(&self) -> Vec<String> {
        video::text(&self.cpu.bus().memory)
    }

    /// The most telling use that the program has made of hardware that is not emulated.
    pub fn absent_hardware(&self) -> Option<AbsentHardware> {
        self.cpu.bus().slots.used
    }

    /// The address and opcode of the first undocumented NOP that is an instruction on the 65C02.
    pub fn cmos_lookalike(&self) -> Option<(u16, u8)> {
        self.supervisor.cmos_lookalike.map(|it| (it.address, it.opcode))
    }

    /// Whether a disk drive is switched on.
    pub fn is_drive_running(&self) -> bool {
        self.cpu.bus().controller.as_ref().is_some_and(Controller::is_running)
    }

    fn execute(&mut self, until_cycle: u64) -> Result<Stop, Fault> {
        let mut last = None;
        loop {
            if self.supervisor.check(&mut self.cpu, last)? {
                return Ok(Stop::Returned);
            }
            if self.now() >= until_cycle {
                return Ok(Stop::Reached);
            }
            self.cpu.bus_mut().deadline = until_cycle;
            let region = self.cpu.bus().memory.region(self.cpu.pc());
            last = Some(loop {
                let address = self.cpu.pc();
                let opcode = self.cpu.step()?;
                let bus = self.cpu.bus();
                if bus.now >= bus.deadline
                    || self.supervisor.notable[usize::from(opcode)]
                    || bus.memory.region(self.cpu.pc()) != region
                {
                    break Executed { address, opcode };
                }
            });
        }
    }
}
