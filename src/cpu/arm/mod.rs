//! The ARM7TDMI: its bus, its timing rules and two cores that obey them.
//!
//! A core has no clock. It reports every bus cycle and internal cycle to a [`Bus`], which keeps
//! the time, so cores that share the timing rules agree to the cycle. [`Interpreter`] is the fast
//! core, and [`Shim`] is an independent one to check it against. Both implement [`Core`].
//!
//! ```
//! use earwitness::cpu::arm::{Access, Bus, Core, Interpreter, Width};
//!
//! /// Memory that is full of `add r0, r0, #1`, where each access takes one cycle.
//! struct Adds {
//!     cycles: u32,
//! }
//! impl Bus for Adds {
//!     fn fetch(&mut self, addr: u32, width: Width, access: Access) -> u32 {
//!         self.read(addr, width, access)
//!     }
//!     fn read(&mut self, _: u32, _: Width, _: Access) -> u32 {
//!         self.cycles += 1;
//!         0xE280_0001
//!     }
//!     fn write(&mut self, _: u32, _: Width, _: Access, _: u32) {
//!         self.cycles += 1;
//!     }
//!     fn internal(&mut self, cycles: u32) {
//!         self.cycles += cycles;
//!     }
//!     fn needs_attention(&self) -> bool {
//!         self.cycles >= 10
//!     }
//! }
//!
//! let (mut core, mut bus) = (Interpreter::default(), Adds { cycles: 0 });
//! core.jump(&mut bus, 0); // Filling the pipeline takes two cycles.
//! core.run(&mut bus);
//! assert_eq!(core.register(0), 8);
//! ```

mod bus;
mod choice;
mod format;
mod interpreter;
mod psr;
mod shim;
mod timing;

pub use bus::{Access, Bus, Direct, FAST_RAM, PAGE_BYTES, Width};
pub(crate) use choice::AnyCore;
pub use choice::CoreKind;
pub use interpreter::{DecodeCache, Interpreter};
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

/// Why [`Core::run`] returned.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ExitReason {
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
        /// The instruction's address.
        addr: u32,
        /// The instruction.
        opcode: u32,
    },
}

/// What a machine asks of an ARM7TDMI. The default is System mode with every register zero.
pub trait Core: Clone + Default + Send {
    /// What [`run_direct`](Self::run_direct) keeps between calls to save work. It never affects
    /// a result, so it is no part of the core's state.
    type Cache<B: Direct>: Default + Send;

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

    /// Executes at least one instruction, and goes on until there is an [`ExitReason`] to report.
    fn run(&mut self, bus: &mut impl Bus) -> ExitReason;

    /// Has the effect of one or more calls of [`run`](Self::run), and may be much faster.
    ///
    /// A branch may go unreported if it lands in plain memory, but never if it lands on one of
    /// `breakpoints`.
    fn run_direct<B: Direct>(
        &mut self,
        bus: &mut B,
        _cache: &mut Self::Cache<B>,
        _breakpoints: &[u32],
    ) -> ExitReason {
        self.run(bus)
    }
}
