//! Tests on files that are not ours to bundle. `make test-corpus` runs them on the folder in
//! `EARWITNESS_CORPUS`; `docs/testing.md` lists what it must hold.

mod alyosha;
mod apple2;
mod boot;
mod camelot;
mod cartridge;
mod cores;
mod doom;
mod doom_logic;
mod duet;
mod exports;
mod gba;
mod mgba_suite;
mod mos6502;
mod mp2k;
mod mp2k_games;
mod nba;
mod random;
mod recordings;
mod scumm;

use std::path::PathBuf;

fn path(name: &str) -> PathBuf {
    PathBuf::from(std::env::var_os("EARWITNESS_CORPUS").expect("EARWITNESS_CORPUS names no folder"))
        .join(name)
}

fn read(name: &str) -> Vec<u8> {
    std::fs::read(path(name)).unwrap_or_else(|error| panic!("{}: {error}", path(name).display()))
}
