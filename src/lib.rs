//! Proves that a reimplementation of a game's sound code does what the original did.

pub mod audio;
pub mod cpu;
pub mod engine;
mod error;
pub mod gba;
pub mod trace;

pub use error::{Error, Result};
