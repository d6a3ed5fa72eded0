//! Any 6502 program or bootable disk, as a game that has only an emulated engine.

mod diagnosis;
mod driver;
mod game;
mod launch;
mod options;
mod performance;
mod script;
mod start_up;
mod toggle_log;

pub use driver::AnyProgram;
pub use options::{MachineOptions, ProgramOptions, Register};
pub use script::Script;
