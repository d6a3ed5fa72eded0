//! Processors. Each knows the machine around it only as a bus trait.
//!
//! A processor has no clock of its own. It reports each cycle to the bus, and the bus counts them.
//! [`arm`] is the Game Boy Advance's ARM7TDMI, and [`mos6502`] is the Apple II's processor. Each
//! opens with an example that runs it on a small bus.

pub mod arm;
pub mod mos6502;
