//! The services of the BIOS's own sound driver.

use earwitness::gba::{FRAME_CYCLES, Fault, LINE_CYCLES, Machine};
use earwitness::trace::{Body, Fifo};

use crate::support::{
    BX_LR, CODE, DATA, EWRAM, NR52, SOUNDBIAS, SOUNDCNT_H, blank, call, events, put, read16, words,
};

const INIT: u32 = 0x1A;
const VSYNC: u32 = 0x1D;
const CLEAR: u32 = 0x1E;
const OFF: u32 = 0x28;
const ON: u32 = 0x29;
const JUMP_LIST: u32 = 0x2A;
const AREA: u32 = EWRAM;
const RIGHT_RING: u32 = AREA + 0x350;
const RING_BYTES: u32 = 0x630;

fn put_swi(machine: &mut Machine, service: u32) {
    put(machine, CODE, &[0xEF00_0000 | service << 16, BX_LR]);
}

fn swi(machine: &mut Machine, service: u32, r0: u32) {
    put_swi(machine, service);
    call(machine, CODE, &[r0]);
}

fn initialised() -> Machine {
    let mut machine = blank();
    put(&mut machine, AREA, &[u32::MAX; 0xFB4 / 4]);
    swi(&mut machine, INIT, AREA);
    machine
}

/// What FIFO A plays in `frames`, with a VSync at each VBlank.
fn played(machine: &mut Machine, frames: u32) -> Vec<u8> {
    for _ in 0..frames {
        machine.idle(machine.next_vblank());
        swi(machine, VSYNC, 0);
    }
    let runs = events(machine).into_iter().filter_map(|event| match event.body {
        Body::Dac(dac) if dac.fifo == Fifo::A => Some(dac.samples),
        _ => None,
    });
    runs.flatten().collect()
}

#[test]
fn initialisation_sets_up_the_hardware_and_an_idle_work_area() {
    let mut machine = initialised();
    assert_eq!(machine.now() / LINE_CYCLES, 159);
    assert_eq!(words(&machine, 0x0300_7FF0), [AREA]);
    assert_eq!(words(&machine, AREA), [u32::from_le_bytes(*b"Smsh"), 0x0F08_0000, 0x0700_0004]);
    assert_eq!(words(&machine, AREA + 0xFAC), [0, u32::MAX]);
    let registers = [NR52, SOUNDCNT_H, SOUNDBIAS].map(|addr| read16(&mut machine, addr));
    assert_eq!(registers, [0x80, 0x210E, 0x4200]);
    assert_eq!(played(&mut machine, 21), [0; 20 * 224]);
}

#[test]
fn a_game_that_fills_the_ring_itself_is_heard_until_vsync_is_turned_off() {
    let mut machine = initialised();
    put(&mut machine, RIGHT_RING, &[0x0505_0505; RING_BYTES as usize / 4]);
    // Past the ring lies the other side's, which is silent.
    assert_eq!(played(&mut machine, 21), [5; 20 * 224]);
    swi(&mut machine, OFF, 0);
    assert_eq!(words(&machine, RIGHT_RING + RING_BYTES - 4), [0]);
    machine.idle(machine.now() + FRAME_CYCLES);
    assert!(played(&mut machine, 0).len() <= 32, "only what the FIFO held");
    swi(&mut machine, ON, 0);
    machine.idle(machine.now() + FRAME_CYCLES);
    assert_eq!(played(&mut machine, 0), [0; 223]);
}

#[test]
fn clearing_stops_every_channel() {
    let mut machine = initialised();
    let channels = || (0..12).map(|n| AREA + 0x50 + 0x40 * n);
    channels().for_each(|channel| put(&mut machine, channel, &[0x7F7F_0080]));
    swi(&mut machine, CLEAR, 0);
    assert!(channels().all(|channel| words(&machine, channel) == [0x7F7F_0000]));
}

#[test]
fn with_no_work_area_the_hardware_is_left_alone() {
    let mut machine = blank();
    [VSYNC, CLEAR, OFF].into_iter().for_each(|service| swi(&mut machine, service, 0));
    assert_eq!(events(&mut machine).len(), 0);
}

#[test]
fn whatever_would_make_sound_is_a_fault() {
    let fault = |machine: &mut Machine, args: &[u32]| {
        machine.begin_call(CODE, args);
        machine.run(machine.now() + FRAME_CYCLES).unwrap_err()
    };
    let mut machine = initialised();
    // A library has added PSG channels, which clearing would have to stop.
    put(&mut machine, AREA + 0x1C, &[DATA]);
    for service in [0x1B, 0x1C, CLEAR, 0x20, 0x21, 0x22, 0x23, 0x24] {
        put_swi(&mut machine, service);
        assert_eq!(fault(&mut machine, &[]), Fault::BiosSoundDriver { addr: CODE });
    }
    swi(&mut machine, JUMP_LIST, DATA);
    let [routines @ .., after] = words::<37>(&machine, DATA);
    assert_eq!(after, 0);
    put(&mut machine, CODE, &[0xE1A0_E00F, 0xE12F_FF10]); // mov lr, pc; bx r0
    for routine in routines {
        assert_eq!(fault(&mut machine, &[routine]), Fault::BiosSoundDriver { addr: CODE + 8 });
    }
}
