//! The services that set up, stop and restart the BIOS's own sound driver.
//!
//! The substitute lacks the driver's mixer and sequencer, so any call that would run them is a
//! fault: a game that needs them must not play silence instead. GBATEK says what each service is
//! for. The register values and the offsets in the work area are those of the real BIOS, as
//! PikalaxALT/gba_bios lists it. Unverified: the time that each service takes.

use super::code;
use crate::cpu::arm::{Access, Bus, Core, Width};
use crate::gba::FRAME_CYCLES;
use crate::gba::bus::SystemBus;
use crate::gba::sound::FIFOS;

/// What the game gets in place of the address of any of the driver's routines. No code is there.
pub const MISSING_ROUTINE: u32 = 0x2000;

const AREA_POINTER: u32 = 0x0300_7FF0;
/// "Smsh", the first word of an initialised work area. The word is one higher while the driver is
/// busy.
const IDENT: u32 = 0x6873_6D53;
const JUMP_LIST_WORDS: u32 = 36;

// Offsets in the work area.
const DMA_COUNTDOWN: u32 = 0x04;
const RING_FRAMES: u32 = 0x0B;
const PSG_CHANNELS: u32 = 0x1C;
const CHANNELS: u32 = 0x50;
const CHANNEL_BYTES: usize = 0x40;
/// The right side's ring of samples, and then the left side's, end the area.
const RINGS: u32 = 0x350;
const RING_BYTES: u32 = 0x630;
const AREA_BYTES: u32 = RINGS + 2 * RING_BYTES;
/// At the default rate of 13,379 Hz.
const FRAME_SAMPLES: u32 = 224;

/// The offset, width and value of each field that does not start at zero.
const DEFAULTS: [(u32, Width, u32); 13] = [
    // The number of channels, the master volume, and the rate's index.
    (0x06, Width::Byte, 8),
    (0x07, Width::Byte, 15),
    (0x08, Width::Byte, 4),
    (RING_FRAMES, Width::Byte, RING_BYTES / FRAME_SAMPLES),
    // The rate in samples a frame and in hertz, and the mixer's step for one hertz.
    (0x10, Width::Word, FRAME_SAMPLES),
    (0x14, Width::Word, 13_379),
    (0x18, Width::Word, 627),
    // Hooks for a library that adds the PSG.
    (0x28, Width::Word, code::RETURN),
    (0x2C, Width::Word, code::RETURN),
    (0x30, Width::Word, code::RETURN),
    (0x3C, Width::Word, code::RETURN),
    // The sequencer's jump list, and its routine that starts a note.
    (0x34, Width::Word, MISSING_ROUTINE),
    (0x38, Width::Word, MISSING_ROUTINE),
];

const SOUNDCNT_H: u32 = 0x0400_0082;
const NR52: u32 = 0x0400_0084;
const SOUNDBIAS_HIGH: u32 = 0x0400_0089;
const TIMER0: u32 = 0x0400_0100;
const DMAS: [u32; 2] = [0x0400_00BC, 0x0400_00C8];
const DMA_OFF: u32 = 0;
const DMA_FEED_FIFO: u32 = 0xB600;

/// SoundDriverInit. Returns where to go on: guest code waits for the line at which the timer starts.
pub fn initialise(cpu: &mut impl Core, bus: &mut SystemBus, area: u32) -> u32 {
    control_dmas(bus, DMA_OFF);
    write(bus, NR52, Width::Half, 0x8F);
    // FIFO A is on the right and B on the left, at full volume on timer 0. The DAC has 8 bits.
    write(bus, SOUNDCNT_H, Width::Half, 0xA90E);
    let bias = bus.read(SOUNDBIAS_HIGH, Width::Byte, Access::NonSequential);
    write(bus, SOUNDBIAS_HIGH, Width::Byte, bias & 0x3F | 0x40);
    for ((dma, fifo), ring) in DMAS.into_iter().zip(FIFOS).zip([RINGS, RINGS + RING_BYTES]) {
        write(bus, dma, Width::Word, area.wrapping_add(ring));
        write(bus, dma + 4, Width::Word, fifo);
    }
    write(bus, AREA_POINTER, Width::Word, area);
    fill(bus, area, AREA_BYTES, 0);
    for (offset, width, value) in DEFAULTS {
        write(bus, area.wrapping_add(offset), width, value);
    }
    write(bus, TIMER0 + 2, Width::Half, 0);
    write(bus, TIMER0, Width::Half, 0x1_0000 - FRAME_CYCLES as u32 / FRAME_SAMPLES);
    vsync_on(bus);
    cpu.set_register(1, IDENT);
    code::START_SOUND
}

/// SoundDriverVSync sends the DMAs back to the start of the rings once they have been played.
pub fn vsync(bus: &mut SystemBus) {
    let Some(area) = work_area(bus, &[IDENT]) else { return };
    let countdown = bus.peek(area + DMA_COUNTDOWN, Width::Byte);
    if countdown > 1 {
        write(bus, area + DMA_COUNTDOWN, Width::Byte, countdown - 1);
    } else {
        write(bus, area + DMA_COUNTDOWN, Width::Byte, bus.peek(area + RING_FRAMES, Width::Byte));
        control_dmas(bus, DMA_OFF);
        vsync_on(bus);
    }
}

/// SoundDriverVSyncOff stops the DMAs, and silences the rings.
pub fn vsync_off(bus: &mut SystemBus) {
    let Some(area) = work_area(bus, &[IDENT, IDENT + 1]) else { return };
    control_dmas(bus, DMA_OFF);
    write(bus, area + DMA_COUNTDOWN, Width::Byte, 0);
    fill(bus, area + RINGS, 2 * RING_BYTES, 0);
}

/// SoundDriverVSyncOn starts the DMAs, whether or not there is a work area.
pub fn vsync_on(bus: &mut SystemBus) {
    control_dmas(bus, DMA_FEED_FIFO);
}

/// Whether a library has added the PSG to the driver. SoundChannelClear would have to call that
/// library, and GBATEK says not to use it then.
pub fn is_extended(bus: &SystemBus) -> bool {
    work_area(bus, &[IDENT]).is_some_and(|area| bus.peek(area + PSG_CHANNELS, Width::Word) != 0)
}

/// SoundChannelClear.
pub fn clear_channels(bus: &mut SystemBus) {
    let Some(area) = work_area(bus, &[IDENT]) else { return };
    for status in (area + CHANNELS..area + RINGS).step_by(CHANNEL_BYTES) {
        write(bus, status, Width::Byte, 0);
    }
}

/// SoundGetJumpList.
pub fn copy_jump_list(bus: &mut SystemBus, destination: u32) {
    fill(bus, destination, 4 * JUMP_LIST_WORDS, MISSING_ROUTINE);
}

/// The work area, if it begins with one of `idents`.
fn work_area(bus: &SystemBus, idents: &[u32]) -> Option<u32> {
    let area = bus.peek(AREA_POINTER, Width::Word);
    idents.contains(&bus.peek(area, Width::Word)).then_some(area)
}

fn control_dmas(bus: &mut SystemBus, control: u32) {
    DMAS.into_iter().for_each(|dma| write(bus, dma + 10, Width::Half, control));
}

fn fill(bus: &mut SystemBus, start: u32, bytes: u32, word: u32) {
    for offset in (0..bytes).step_by(4) {
        write(bus, start.wrapping_add(offset), Width::Word, word);
    }
}

fn write(bus: &mut SystemBus, addr: u32, width: Width, value: u32) {
    bus.write(width.align(addr), width, Access::NonSequential, value);
}
