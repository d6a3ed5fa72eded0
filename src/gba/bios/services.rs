//! The services of the BIOS substitute.
//!
//! The exception handlers and the loops are guest `code`. The SWI handler calls `SERVICE`, where
//! the machine steps in to do the arithmetic or to pick the loop.

use super::file::CHECKSUM;
use super::pitch::midi_key_to_frequency;
use super::{code, cycles, geometry, sound, unpack};
use crate::cpu::arm::{Access, Bus, Core, LR, MODE_IRQ, MODE_SUPERVISOR, MODE_SYSTEM, SP, Width};
use crate::gba::bus::SystemBus;
use crate::gba::{Fault, ROM_BASE};

const SOUNDBIAS: u32 = 0x0400_0088;
/// Unless this byte is zero, SoftReset starts from EWRAM.
const RESET_FLAG: u32 = 0x0300_7FFA;

/// Why the CPU cannot go on at `pc`, where there is no code. `caller` is its link register.
pub fn fault_at(pc: u32, caller: u32) -> Fault {
    if pc == sound::MISSING_ROUTINE {
        Fault::BiosSoundDriver { addr: caller & !1 }
    } else {
        Fault::UnmappedExecution { addr: pc }
    }
}

/// Refuses the SWI at `caller`, which the CPU has just taken, if it asks a replacement BIOS for the
/// sound driver. Cult-of-GBA's returns from such a call with no error and no sound.
pub fn check_call(cpu: &impl Core, bus: &SystemBus, caller: u32) -> Result<(), Fault> {
    let service = || bus.peek(cpu.register(LR).wrapping_sub(2), Width::Byte);
    if bus.bios().is_some_and(|bios| !bios.is_nintendos)
        && matches!(service(), 0x1B | 0x1C | 0x20..=0x24 | 0x2A)
    {
        return Err(Fault::BiosSoundDriver { addr: caller });
    }
    Ok(())
}

/// The top of the stack that a program starts with.
pub const SYSTEM_STACK: u32 = 0x0300_7F00;

/// Sets the three stacks, and leaves the CPU in System mode with interrupts unmasked.
pub fn reset_stacks(cpu: &mut impl Core) {
    for (mode, top) in
        [(MODE_SUPERVISOR, 0x0300_7FE0), (MODE_IRQ, 0x0300_7FA0), (MODE_SYSTEM, SYSTEM_STACK)]
    {
        cpu.set_cpsr(mode);
        cpu.set_register(SP, top);
    }
}

/// Performs or begins the service whose number is in r12, for the SWI at `caller`.
pub fn serve(cpu: &mut impl Core, bus: &mut SystemBus, caller: u32) -> Result<(), Fault> {
    let arguments @ [r0, r1, r2] = [0, 1, 2].map(|n| cpu.register(n));
    let by_zero = Fault::DivisionByZero { addr: caller };
    let mut next = cpu.register(LR);
    match cpu.register(12) as u8 {
        0x00 => next = soft_reset(cpu, bus),
        0x01 => register_ram_reset(bus, r0),
        // Halt, Stop and CustomHalt.
        0x02 | 0x03 | 0x27 => next = code::HALT,
        0x04 => next = code::INTR_WAIT,
        0x05 => next = code::VBLANK_INTR_WAIT,
        service @ (0x06 | 0x07) => {
            let (dividend, divisor) = if service == 0x06 { (r0, r1) } else { (r1, r0) };
            let results @ [.., (_, magnitude)] = divide(dividend, divisor).ok_or(by_zero)?;
            next = return_results(cpu, bus, &results, cycles::division(magnitude));
        }
        0x08 => next = return_results(cpu, bus, &[(0, r0.isqrt())], cycles::square_root(r0)),
        0x09 => {
            let angle = geometry::arc_tangent(r0 as i32) as u32;
            next = return_results(cpu, bus, &[(0, angle)], cycles::ARC_TANGENT);
        }
        0x0A => {
            let angle = geometry::direction(r0 as i32, r1 as i32).into();
            next = return_results(cpu, bus, &[(0, angle)], cycles::CALCULATION);
        }
        0x0B => {
            bus.internal(cycles::BEFORE_SET);
            next = if r2 & 1 << 26 == 0 {
                begin_copy(cpu, Width::Half, [code::COPY_HALFWORDS, code::FILL_HALFWORDS])
            } else {
                begin_copy(cpu, Width::Word, [code::COPY_WORDS, code::FILL_WORDS])
            };
        }
        0x0C => {
            bus.internal(cycles::BEFORE_FAST_SET);
            next = begin_copy(cpu, Width::Word, [code::COPY_BLOCKS, code::FILL_BLOCKS]);
        }
        0x0D => next = return_results(cpu, bus, &[(0, CHECKSUM)], cycles::CALCULATION),
        0x0E => {
            let count = geometry::set_backgrounds(bus, arguments);
            next = spend(cpu, bus, cycles::MATRIX * count);
        }
        0x0F => {
            let count = geometry::set_sprites(bus, arguments, cpu.register(3));
            next = spend(cpu, bus, cycles::MATRIX * count);
        }
        service @ 0x10..=0x18 => {
            let bytes = unpack::serve(bus, service, arguments);
            next = spend(cpu, bus, cycles::UNPACKED_BYTE * bytes);
        }
        0x19 => sound_bias(bus, r0 != 0),
        0x1A => next = sound::initialise(cpu, bus, r0),
        0x1D => sound::vsync(bus),
        0x1E if !sound::is_extended(bus) => sound::clear_channels(bus),
        0x1F => {
            let rate = bus.read(r0.wrapping_add(4) & !3, Width::Word, Access::NonSequential);
            let frequency = midi_key_to_frequency(rate, r1 as u8, r2 as u8);
            next = return_results(cpu, bus, &[(0, frequency)], cycles::CALCULATION);
        }
        // MultiBoot fails, as no other console is linked.
        0x25 => next = return_results(cpu, bus, &[(0, 1)], cycles::CALCULATION),
        0x26 => next = hard_reset(cpu, bus),
        0x28 => sound::vsync_off(bus),
        0x29 => sound::vsync_on(bus),
        0x2A => sound::copy_jump_list(bus, r0),
        0x1B | 0x1C | 0x1E | 0x20..=0x24 => return Err(Fault::BiosSoundDriver { addr: caller }),
        number => return Err(Fault::UnsupportedBiosCall { addr: caller, number }),
    }
    cpu.jump(bus, next);
    Ok(())
}

/// Ends a calculation by setting its result registers. Returns the address at which to continue.
fn return_results(
    cpu: &mut impl Core,
    bus: &mut impl Bus,
    results: &[(usize, u32)],
    cycles: u32,
) -> u32 {
    for &(n, value) in results {
        cpu.set_register(n, value);
    }
    spend(cpu, bus, cycles)
}

/// Lets the time of a service pass in guest code, so that the interrupts that feed the sound are
/// taken meanwhile. Returns where to go on.
fn spend(cpu: &mut impl Core, bus: &mut impl Bus, cycles: u32) -> u32 {
    // The loop runs at least once, takes four cycles each time, and takes one more to leave.
    let looped = cycles.max(5) - 1;
    bus.internal(looped % 4);
    cpu.set_register(12, looped & !3);
    code::SPEND
}

/// Clears the registers and the top of IWRAM, where a flag says whether to start again from the
/// cartridge or from EWRAM. Returns that address.
fn soft_reset(cpu: &mut impl Core, bus: &mut SystemBus) -> u32 {
    let entry = if bus.peek(RESET_FLAG, Width::Byte) == 0 { ROM_BASE } else { 0x0200_0000 };
    (0x0300_7E00..0x0300_8000).step_by(4).for_each(|addr| bus.poke(addr, Width::Word, 0));
    reset_stacks(cpu);
    (0..SP).for_each(|n| cpu.set_register(n, 0));
    cpu.set_register(LR, entry);
    entry
}

/// Clears the registers and all RAM, and starts the cartridge again. The time of the logo passes
/// without its chime. Returns where to go on.
fn hard_reset(cpu: &mut impl Core, bus: &mut SystemBus) -> u32 {
    // The registers go first, so that no DMA plays the RAM while it is cleared.
    register_ram_reset(bus, 0xE0);
    register_ram_reset(bus, 0x1F);
    bus.poke(RESET_FLAG, Width::Byte, 0);
    soft_reset(cpu, bus);
    spend(cpu, bus, cycles::HARD_RESET)
}

/// Div: the quotient, the remainder and the quotient's magnitude. With a zero divisor the real
/// routine ends only for -1, 0 and 1.
fn divide(dividend: u32, divisor: u32) -> Option<[(usize, u32); 3]> {
    let (dividend, divisor) = (dividend as i32, divisor as i32);
    let (quotient, remainder) = match (dividend, divisor) {
        (-1..=1, 0) => (dividend | 1, dividend),
        (_, 0) => return None,
        _ => (dividend.wrapping_div(divisor), dividend.wrapping_rem(divisor)),
    };
    Some([(0, quotient as u32), (1, remainder as u32), (3, quotient.unsigned_abs())])
}

/// CpuSet and CpuFastSet, whose r2 has a count in bits 0 to 20 and "fill" in bit 24. Returns where
/// to go on. Both refuse to read the BIOS.
fn begin_copy(cpu: &mut impl Core, unit: Width, [copy, fill]: [u32; 2]) -> u32 {
    let control = cpu.register(2);
    let bytes = (control & 0x1F_FFFF) * unit.bytes();
    cpu.set_register(11, 0);
    cpu.set_register(12, bytes);
    if bytes == 0 || cpu.register(0) & 0x0E00_0000 == 0 {
        cpu.register(LR)
    } else if control & 1 << 24 == 0 {
        copy
    } else {
        fill
    }
}

/// Approximate: the real routine slides to the new level, in steps that avoid a click.
fn sound_bias(bus: &mut impl Bus, raised: bool) {
    let resolution = bus.read(SOUNDBIAS, Width::Half, Access::NonSequential) & 0xC000;
    let level = if raised { 0x200 } else { 0 };
    bus.write(SOUNDBIAS, Width::Half, Access::NonSequential, resolution | level);
}

/// Each bit of `flags` clears one RAM or group of registers.
fn register_ram_reset(bus: &mut impl Bus, flags: u32) {
    /// The flag's bit, the first address, the bytes, and the word to fill them with.
    const SPANS: [(u32, u32, u32, u32); 13] = [
        (0, 0x0200_0000, 0x4_0000, 0),
        // The top of IWRAM holds the stacks.
        (1, 0x0300_0000, 0x7E00, 0),
        (2, 0x0500_0000, 0x400, 0),
        (3, 0x0600_0000, 0x1_8000, 0),
        (4, 0x0700_0000, 0x400, 0),
        (5, 0x0400_0120, 0x40, 0),
        (6, 0x0400_0060, 0x28, 0),
        (6, SOUNDBIAS, 4, 0x200),
        (6, 0x0400_0090, 0x10, 0),
        (7, 0x0400_0004, 0x5C, 0),
        (7, 0x0400_00B0, 0x60, 0),
        // Clears IE and acknowledges all of IF.
        (7, 0x0400_0200, 4, 0xFFFF_0000),
        (7, 0x0400_0204, 8, 0),
    ];
    // DISPCNT is set to forced blank whatever the flags.
    bus.write(0x0400_0000, Width::Half, Access::NonSequential, 0x80);
    for (_, start, bytes, value) in SPANS.into_iter().filter(|(bit, ..)| flags >> bit & 1 != 0) {
        for addr in (start..start + bytes).step_by(4) {
            bus.write(addr, Width::Word, Access::Sequential, value);
        }
    }
}
