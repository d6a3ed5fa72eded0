//! The PSG's obscure rules, from "Audio Details" in Pan Docs, as NR52 shows them. `chip` has their
//! sound.

use earwitness::gba::Psg;

use crate::support::{NR52, TICK};

/// A step of the sequencer that clocks the lengths has just passed, or one that does not.
const AFTER_LENGTH_CLOCK: u64 = 0;
const BEFORE_LENGTH_CLOCK: u64 = TICK;

/// The steps for which a channel stays on, up to 1,000, after bytes are written at cycle `t` to
/// offsets from 0x0400_0000.
fn steps_on(t: u64, writes: &[(u32, u8)]) -> u64 {
    let mut psg = Psg::new();
    psg.advance(t);
    psg.write8(NR52, 0x80);
    for &(offset, byte) in writes {
        psg.write8(0x0400_0000 + offset, byte);
    }
    let is_on = |step: &u64| {
        psg.advance(t + step * TICK);
        psg.read8(NR52) != 0x80
    };
    (0..1000).take_while(is_on).count() as u64
}

/// Starts square 1 with `sweep` in NR10, and then makes `later` writes.
fn swept(sweep: u8, later: &[(u32, u8)]) -> u64 {
    steps_on(0, &[&[(0x60, sweep), (0x63, 0xF0), (0x65, 0x84)], later].concat())
}

#[test]
fn turning_a_sweep_upwards_after_a_subtraction_stops_the_channel() {
    assert_eq!(swept(0x09, &[(0x60, 0x01)]), 0);
    assert_eq!(swept(0x09, &[(0x60, 0x0A)]), 1000, "it still descends");
    assert_eq!(swept(0x08, &[(0x60, 0x00)]), 1000, "with no shift, the trigger works nothing out");
    assert_eq!(swept(0x09, &[(0x60, 0x08), (0x65, 0x84), (0x60, 0x00)]), 1000, "a trigger forgets");
}

#[test]
fn only_a_trigger_enables_the_sweep() {
    // From 0x400, a step of a half fits, and the look at the next one overflows.
    assert_eq!(swept(0x00, &[(0x60, 0x11)]), 1000);
    assert_eq!([0x01, 0x70].map(|sweep| swept(sweep, &[(0x60, 0x11)])), [2, 2]);
}

#[test]
fn enabling_a_length_clocks_it_if_the_next_step_will_not() {
    let lasts = |t, length: u8, controls: &[u8]| {
        let controls = controls.iter().map(|&control| (0x6D, control));
        let writes = [(0x69, 0xF0), (0x68, 64 - length)].into_iter().chain(controls);
        steps_on(t, &writes.collect::<Vec<_>>())
    };
    assert_eq!(lasts(BEFORE_LENGTH_CLOCK, 3, &[0x80, 0x40]), 5);
    assert_eq!(lasts(AFTER_LENGTH_CLOCK, 3, &[0x80, 0x40]), 4);
    assert_eq!(lasts(AFTER_LENGTH_CLOCK, 3, &[0xC0, 0x40, 0xC0]), 4, "it was enabled already");
    assert_eq!(lasts(AFTER_LENGTH_CLOCK, 1, &[0x80, 0x40]), 0);
    // A trigger reloads a length that has run out, with 63 in place of 64.
    assert_eq!(lasts(AFTER_LENGTH_CLOCK, 1, &[0xC0]), 2 * 63);
    assert_eq!(steps_on(BEFORE_LENGTH_CLOCK, &[(0x69, 0xF0), (0x6D, 0xC0)]), 2 * 64 - 1);
    assert_eq!(steps_on(AFTER_LENGTH_CLOCK, &[(0x70, 0x80), (0x75, 0xC0)]), 2 * 255);
}
