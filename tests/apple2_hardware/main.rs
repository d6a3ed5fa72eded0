//! The 6502 and the Apple II around it, tried with small programs of our own.

mod cpu;
mod devices;
mod disk;
mod machine;
mod speaker;
mod support;
