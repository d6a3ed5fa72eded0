//! Redguard's music, which is the audio of its CD, and any other disc that has a cue sheet.
//!
//! `install` finds the files. `logic` follows a player through the worlds that `config` gives a
//! track each, and says what the drive is told. No x86 is emulated, so references come from outside.

mod config;
mod demo;
mod game;
mod ini;
mod install;
mod logic;
mod options;
mod overview;
mod retail;
mod run;
mod system;

pub use options::RedguardOptions;
pub use system::Redguard;
