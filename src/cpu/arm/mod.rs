//! The ARM7TDMI: its bus, its timing rules and two cores that obey them.
//!
//! A core has no clock. It reports every bus cycle and internal cycle to a [`Bus`], which keeps
//! the time, so cores that share the `timing` rules agree to the cycle.

mod bus;
mod choice;
mod format;
mod own;
mod psr;
mod shim;
mod timing;

pub use bus::{Access, Bus, Direct, FAST_RAM, PAGE_BYTES, Width};
pub use choice::{AnyCore, CoreKind};
pub use own::{Decoded, Own};
pub use psr::{MODE_IRQ, MODE_SUPERVISOR, MODE_SYSTEM};
pub use shim::Shim;

/// The stack pointer.
pub const SP: usize = 13;
/// The link register.
pub const LR: usize = 14;
/// The program counter.
pub const PC: usize = 15;

const SWI_VECTOR: u32 = 0x08;
const IRQ_VECTOR: u32 = 0x18;

/// Why [`Core::run`] came back.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Exit {
    /// The bus asked for attention, or an exception handler returned.
    Paused,
    /// A branch was taken, and the pipeline holds its target.
    Branched,
    /// A SWI was taken, and the pipeline holds its vector.
    SoftwareInterrupt {
        /// Where the SWI is.
        addr: u32,
    },
    /// An instruction is undefined, or uses r15 in a way that the manual forbids. It was skipped.
    Undefined {
        /// Where it is.
        addr: u32,
        /// The instruction.
        opcode: u32,
    },
}

/// What a machine asks of an ARM7TDMI. The default is System mode with every register zero.
pub trait Core: Clone + Default + Send {
    /// Register `n` (0 to 15) of the current mode. [`PC`] is the next instruction to execute.
    fn register(&self, n: usize) -> u32;

    /// Sets register `n` (0 to 14) of the current mode.
    fn set_register(&mut self, n: usize, value: u32);

    /// The status register.
    fn cpsr(&self) -> u32;

    /// Sets the status register, except for the Thumb bit, which only a branch may change.
    fn set_cpsr(&mut self, value: u32);

    /// Branches as BX does (bit 0 selects Thumb), spending the two fetches.
    fn jump(&mut self, bus: &mut impl Bus, target: u32);

    /// Takes the IRQ exception unless it is masked, and says whether it did.
    fn interrupt(&mut self, bus: &mut impl Bus) -> bool;

    /// Executes at least one instruction, and goes on until there is an [`Exit`] to report.
    fn run(&mut self, bus: &mut impl Bus) -> Exit;
}
