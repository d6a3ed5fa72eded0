//! Proves that a reimplementation of a game's sound code does what the original did.
//!
//! The original runs on an emulated CPU and a native Rust driver on the same data. Each yields a
//! [`trace`] of events, which the [`harness`] compares, stores or turns into sound.
//!
//! ```
//! use earwitness::engine::{Length, Setup};
//! use earwitness::harness::{Library, compare};
//!
//! // `Library::open_path("game.gba")` opens a game; no files means the bundled demos.
//! let library = Library::open(&[], &Setup::default())?;
//! let outcome = compare(&library.entry("2")?, Length::DEFAULT, None)?;
//! assert!(outcome.divergence.is_none());
//! # Ok::<(), earwitness::Error>(())
//! ```
//!
//! | To | Start at |
//! |---|---|
//! | Check your own port against goldens | [`harness::Port`] |
//! | Read or write traces | [`trace::Reader`], [`trace::EventIter`] |
//! | Add a driver or a platform | [`engine`], and `examples/chime.rs` |
//! | Hear a song | [`harness::Sound`], and `examples/play_song.rs` |
//! | Run a native driver by itself | [`mp2k`], [`scumm`], [`duet`], `doom`, `redguard` |
//! | Run code on an emulator | [`gba`], [`apple2`], [`cpu`] |
//!
//! With `default-features = false`, the crate has no command line, audio files, reports or OPL
//! sound, and no drivers for Doom and CDs. `Cargo.toml` lists the features that add them.

#![cfg_attr(
    not(feature = "cli"),
    allow(
        dead_code,
        reason = "some helpers serve only optional parts; the full build checks them"
    )
)]

pub mod apple2;
pub mod audio;
pub mod cd;
pub mod cpu;
#[cfg(feature = "doom")]
pub mod doom;
pub mod duet;
pub mod engine;
pub mod gba;
pub mod harness;
pub mod mp2k;
pub mod opl;
#[cfg(feature = "redguard")]
pub mod redguard;
#[cfg(feature = "reports")]
pub mod report;
pub mod scumm;
pub mod trace;

mod builtin;
mod error;
mod opened;
mod text;

/// The `earwitness` command. It is public only for the binary, and may change in any release.
#[cfg(feature = "cli")]
#[doc(hidden)]
pub mod cli;

pub use error::{Error, ErrorKind, Result};
