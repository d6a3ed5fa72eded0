//! The 6502 and the Apple II around it, tried with small programs of our own.

mod cpu;
mod devices;
mod disk;
#[path = "../cli/disks.rs"]
#[expect(dead_code, reason = "the command-line tests use the rest")]
mod disks;
mod drive;
mod long_runs;
mod machine;
mod rom;
mod speaker;
mod support;
