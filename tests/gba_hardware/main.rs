//! The CPU and the GBA, driven by small programs of our own.

mod bios;
mod bios_sound;
mod bus;
mod chip;
mod cpu;
mod devices;
mod fifo;
mod machine;
mod psg;
mod support;
mod timing;
