//! Running a test cartridge, and reading what it leaves in memory.

use earwitness::gba::{FRAME_CYCLES, Fault, LINE_CYCLES, Machine, Rom, Stop};

/// Where the beam is when the real BIOS starts a cartridge, which many of these tests rely on.
/// Fitted to `ppu/start_up*` in alyosha-tas/gba-tests.
const BOOT_CYCLE: u64 = 126 * LINE_CYCLES + 827;
const IME: u32 = 0x0400_0208;
/// At the end of EWRAM, which none of the cartridges uses.
const READER: u32 = 0x0203_FFF0;

/// Boots a cartridge and runs it for some frames.
pub fn run(name: &str, frames: u64) -> Result<Machine, Fault> {
    let mut machine = Machine::new(Rom::new(crate::read(name)));
    machine.idle(BOOT_CYCLE);
    machine.begin_boot();
    machine.run(frames * FRAME_CYCLES)?;
    Ok(machine)
}

/// Has the CPU read bytes, since a machine shows only its work RAM. Ends the cartridge's program.
pub fn read_bytes(machine: &mut Machine, addrs: impl Iterator<Item = u32>) -> Vec<u8> {
    machine.poke(IME, 2, 0);
    machine.poke(READER, 4, 0x4770_7800); // ldrb r0, [r0]; bx lr
    let read = |addr| {
        machine.begin_call(READER | 1, &[addr]);
        assert_eq!(machine.run(machine.now() + FRAME_CYCLES), Ok(Stop::Returned));
        machine.register(0) as u8
    };
    addrs.map(read).collect()
}
