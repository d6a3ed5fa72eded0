//! Proves that a reimplementation of a game's sound code does what the original did.

pub mod audio;
pub mod cpu;
pub mod engine;
pub mod gba;
pub mod trace;
