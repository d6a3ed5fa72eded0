//! The CPU joined to the bus, and the methods with which a caller runs and inspects them.

use std::sync::{Arc, Mutex};

use super::bios::{self, services};
use super::bus::SystemBus;
use super::{Fault, ROM_BASE, Rom, video};
use crate::cpu::arm::{AnyCore, Core, CoreKind, ExitReason, LR, PC, SP, Width};
use crate::trace::{Event, Read};

/// Where a call made by the harness returns to. It is unmapped, so it disturbs no memory.
const RETURN_ADDRESS: u32 = 0x01FF_FFF0;
const REGISTER_ARGUMENTS: usize = 4;

type CoreCache = <AnyCore as Core>::Cache<SystemBus>;

/// Why a run ended without a [`Fault`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stop {
    /// The call returned.
    Returned,
    /// The given cycle was reached, or passed by the rest of an instruction or a DMA transfer.
    Reached,
    /// A branch reached a breakpoint, whose instruction has not yet executed.
    Breakpoint,
}

/// A console with a cartridge in it. A clone is a snapshot.
#[derive(Clone)]
pub struct Machine {
    cpu: AnyCore,
    bus: SystemBus,
    /// Shared with clones, so that a clone neither copies the decoded code nor decodes it again.
    cache: Arc<Mutex<CoreCache>>,
    breakpoints: Vec<u32>,
    /// The address of the latest SWI, which a fault inside the BIOS is blamed on.
    bios_caller: u32,
}

impl Machine {
    /// The console as the BIOS leaves it, at cycle 0 of line 0, with nothing yet to run.
    pub fn new(rom: Rom) -> Self {
        let mut cpu = AnyCore::default();
        services::reset_stacks(&mut cpu);
        Self {
            cpu,
            bus: SystemBus::new(rom),
            cache: Arc::default(),
            breakpoints: Vec::new(),
            bios_caller: 0,
        }
    }

    /// Changes the core, before anything has run. Pokes and a call that has been begun are kept.
    #[must_use]
    pub fn with_core(self, kind: CoreKind) -> Self {
        Self { cpu: self.cpu.converted(kind), ..self }
    }

    /// Cycles since power-on.
    pub fn now(&self) -> u64 {
        self.bus.now()
    }

    /// The first cycle after now at which line 160 begins.
    pub fn next_vblank(&self) -> u64 {
        video::next_vblank(self.now())
    }

    /// Starts the cartridge from its entry point.
    pub fn begin_boot(&mut self) {
        self.begin_call(ROM_BASE, &[]);
    }

    /// Abandons whatever was running and calls `addr` (bit 0 selects Thumb) by the AAPCS, in System
    /// mode on fresh stacks. The two fetches that fill the pipeline take their time at once.
    pub fn begin_call(&mut self, addr: u32, args: &[u32]) {
        self.bus.end_halt();
        services::reset_stacks(&mut self.cpu);
        let (in_registers, on_stack) = args.split_at(args.len().min(REGISTER_ARGUMENTS));
        for (n, &value) in in_registers.iter().enumerate() {
            self.cpu.set_register(n, value);
        }
        for &value in on_stack.iter().rev() {
            let sp = self.cpu.register(SP).wrapping_sub(4);
            self.cpu.set_register(SP, sp);
            self.bus.poke(sp, Width::Word, value);
        }
        self.cpu.set_register(LR, RETURN_ADDRESS | addr & 1);
        self.cpu.jump(&mut self.bus, addr);
    }

    /// Makes [`run`](Self::run) stop whenever a branch lands on one of `addrs`, and nowhere else.
    /// Bit 0 is ignored.
    pub fn set_breakpoint(&mut self, addrs: impl IntoIterator<Item = u32>) {
        self.breakpoints.clear();
        self.breakpoints.extend(addrs.into_iter().map(|addr| addr & !1));
    }

    /// Runs one instruction. If the CPU is halted, it first sleeps, at most until `until_cycle`.
    pub(crate) fn step(&mut self, until_cycle: u64) -> Result<Stop, Fault> {
        self.bus.stop_at(until_cycle);
        self.bus.catch_up();
        while self.bus.is_halted() && self.bus.can_wake() && self.now() < until_cycle {
            self.bus.sleep(until_cycle);
            self.bus.catch_up();
        }
        self.run(self.now() + 1)
    }

    /// Runs the CPU until `until_cycle` or another [`Stop`]. Stopping and resuming does not affect
    /// timing.
    pub fn run(&mut self, until_cycle: u64) -> Result<Stop, Fault> {
        let shared = Arc::clone(&self.cache);
        if let Ok(mut cache) = shared.try_lock() {
            return self.run_with(&mut cache, until_cycle);
        }
        // A clone is running on another thread, so this machine takes a cache of its own.
        self.cache = Arc::default();
        self.run(until_cycle)
    }

    fn run_with(&mut self, cache: &mut CoreCache, until_cycle: u64) -> Result<Stop, Fault> {
        self.bus.stop_at(until_cycle);
        loop {
            self.bus.catch_up();
            let pc = self.cpu.register(PC);
            if pc == RETURN_ADDRESS {
                return Ok(Stop::Returned);
            }
            if !self.bus.is_executable(pc) {
                return Err(services::fault_at(pc, self.cpu.register(LR)));
            }
            if self.now() >= until_cycle {
                return Ok(Stop::Reached);
            }
            if self.bus.is_halted() {
                if !self.bus.can_wake() {
                    let addr = if pc < bios::BYTES { self.bios_caller } else { pc };
                    return Err(Fault::EndlessHalt { addr });
                }
                self.bus.sleep(until_cycle);
            } else if self.bus.signals_irq() && self.cpu.interrupt(&mut self.bus) {
                // The loop checks the handler's first instruction like any other.
            } else if self.bus.is_service_entry(pc) {
                services::serve(&mut self.cpu, &mut self.bus, self.bios_caller)?;
            } else if self.execute(cache)? {
                return Ok(Stop::Breakpoint);
            }
        }
    }

    /// Lets the hardware run with the CPU stopped. Interrupts are requested but not taken.
    pub fn idle(&mut self, until_cycle: u64) {
        self.bus.catch_up();
        while self.now() < until_cycle {
            self.bus.skip(until_cycle);
        }
    }

    /// Register `n` (0 to 15) of the current mode; 15 is the next instruction's address.
    pub fn register(&self, n: usize) -> u32 {
        self.cpu.register(n)
    }

    /// Whether a call with no stack arguments has left the stack as it found it.
    pub(crate) fn is_stack_balanced(&self) -> bool {
        self.cpu.register(SP) == services::SYSTEM_STACK
    }

    /// Sets register `n` (0 to 14), say to give a call that has been begun a deeper stack.
    pub fn set_register(&mut self, n: usize, value: u32) {
        self.cpu.set_register(n, value);
    }

    /// Looks at EWRAM or IWRAM. `None` if the span is elsewhere or passes the end of its RAM.
    pub fn peek(&self, addr: u32, len: usize) -> Option<&[u8]> {
        self.bus.memory.work_ram(addr, len)
    }

    /// Writes `size` (1, 2 or 4) bytes to RAM or I/O, taking no time and leaving no event.
    pub fn poke(&mut self, addr: u32, size: u8, value: u32) {
        if let Some(width) = Width::from_bytes(size) {
            self.bus.poke(addr, width, value);
        }
    }

    /// Appends the `write` and `dac` events since the last call, in order of time.
    ///
    /// A write made by DMA has no `pc`. A `dac` event ends where the spacing of its samples
    /// changes, when it is a frame old, or at this call. It is stamped with the cycle at which it
    /// ends.
    pub fn take_events(&mut self, into: &mut Vec<Event>) {
        self.bus.catch_up();
        self.bus.sound.take_events(self.bus.now(), into);
    }

    /// The events that [`take_events`](Self::take_events) has yet to take, in order. It changes nothing.
    pub(crate) fn pending_events(&self) -> &[Event] {
        self.bus.sound.events()
    }

    /// Drops the first `count` of the pending events.
    pub(crate) fn forget_events(&mut self, count: usize) {
        self.bus.sound.forget_events(count);
    }

    /// Starts or stops a log of the bytes read from NR52, and from addresses that have no memory.
    /// Returns what was logged until now.
    pub(crate) fn log_reads(&mut self, is_on: bool) -> Vec<Read> {
        std::mem::replace(&mut self.bus.read_log, is_on.then(Vec::new)).unwrap_or_default()
    }

    /// Runs the core until it has something to report, and returns whether it stopped at a
    /// breakpoint.
    fn execute(&mut self, cache: &mut CoreCache) -> Result<bool, Fault> {
        match self.cpu.run_direct(&mut self.bus, cache, &self.breakpoints) {
            ExitReason::Paused => self.bus.reschedule(),
            ExitReason::Branched => return Ok(self.breakpoints.contains(&self.cpu.register(PC))),
            ExitReason::SoftwareInterrupt { addr } => {
                self.bios_caller = addr;
                services::check_call(&self.cpu, &self.bus, addr)?;
            }
            ExitReason::Undefined { addr, opcode } => {
                return Err(Fault::UndefinedInstruction { addr, opcode });
            }
        }
        Ok(false)
    }
}
