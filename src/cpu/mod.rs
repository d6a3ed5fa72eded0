//! Processors, each knowing the machine around it only as a bus trait.

pub mod arm;
pub mod mos6502;
