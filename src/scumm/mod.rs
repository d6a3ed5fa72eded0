//! The speaker sounds of Maniac Mansion on the Apple II (SCUMM version 0).
//!
//! `files` gathers the sound resources. `native` plays them over a table of `timing`s, and
//! the emulated engine calls a 6502 `routine`: the game's own where the user's files hold it, or our
//! stand-in. `corrections` says what the table lacks when the two differ.

mod corrections;
mod files;
mod game;
mod native;
mod resource;
mod routine;
mod schedule;
mod system;
mod timing;
mod titles;

pub use system::AppleII;
