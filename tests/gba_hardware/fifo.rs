//! The sound unit as code sees it, and the samples that it reports.

use earwitness::gba::{CLOCK, FRAME_CYCLES, Machine};
use earwitness::trace::{Body, Dac, Fifo};

use crate::support::{
    DATA, FIFO_A, IF, NR52, SOUNDCNT_H, TIMER0, blank, events, put, read16, start_dma,
};

fn sound_on() -> Machine {
    let mut machine = blank();
    machine.poke(NR52, 1, 0x80);
    machine
}

fn start_timer(machine: &mut Machine, timer: u32, period: u32) {
    machine.poke(TIMER0 + 4 * timer, 4, 0x0080_0000 | (0x1_0000 - period));
}

/// Each run with its stamp.
fn runs(machine: &mut Machine) -> Vec<(u64, Dac)> {
    let runs = events(machine).into_iter().map(|event| match event.body {
        Body::Dac(dac) => (event.t.unwrap(), dac),
        other => panic!("{other:?}"),
    });
    runs.collect()
}

fn drain(mut machine: Machine) -> Vec<u8> {
    start_timer(&mut machine, 0, 100);
    machine.idle(10_000);
    runs(&mut machine).into_iter().flat_map(|(_, dac)| dac.samples).collect()
}

/// FIFO A fed by DMA1 from a ramp of 256 bytes.
fn streaming(control: u32) -> Machine {
    let mut machine = sound_on();
    (0..256).for_each(|n| machine.poke(DATA + n, 1, n));
    start_dma(&mut machine, 1, DATA, FIFO_A, control);
    machine
}

#[test]
fn sound_dma_moves_words_whatever_its_width_bit() {
    for control in [0xB600_0000, 0xB200_0000] {
        // The first overflow finds the FIFO empty, and only asks for DMA.
        assert_eq!(drain(streaming(control)), (0..98).collect::<Vec<_>>());
    }
}

#[test]
fn sound_dma_loses_no_word_whenever_its_next_request_comes() {
    // At one of these periods, a request arrives in the very cycle in which a turn ends.
    for period in 4..40 {
        let mut machine = streaming(0xB600_0000);
        start_timer(&mut machine, 0, period);
        machine.idle(100 * u64::from(period));
        let samples = runs(&mut machine).into_iter().flat_map(|(_, dac)| dac.samples);
        assert_eq!(samples.take(64).collect::<Vec<_>>(), (0..64).collect::<Vec<_>>(), "{period}");
    }
}

#[test]
fn dma_is_asked_for_when_four_words_are_free() {
    for (words, samples_before_dma) in [(3, 0), (4, 1), (5, 5)] {
        let mut machine = streaming(0xF600_0000);
        (0..words).for_each(|_| machine.poke(FIFO_A, 4, 0));
        start_timer(&mut machine, 0, 100);
        let first_request = (0..10).find(|n| {
            machine.idle(150 + 100 * n);
            read16(&mut machine, IF) != 0
        });
        assert_eq!(first_request, Some(samples_before_dma));
    }
}

#[test]
fn a_narrow_write_pushes_a_whole_word() {
    let mut machine = sound_on();
    machine.poke(FIFO_A + 1, 1, 1);
    machine.poke(FIFO_A + 2, 2, 0x0302);
    machine.poke(FIFO_A, 4, 0x0706_0504);
    assert_eq!(drain(machine), [0, 1, 0, 0, 0, 0, 2, 3, 4, 5, 6, 7]);
}

#[test]
fn the_ring_holds_seven_words() {
    let played = |words| {
        let mut machine = sound_on();
        (0..words).for_each(|_| machine.poke(FIFO_A, 4, 0));
        drain(machine).len()
    };
    assert_eq!([7, 8].map(played), [28, 0]);
}

#[test]
fn a_reset_or_the_master_enable_empties_the_fifo() {
    let mut machine = blank();
    machine.poke(FIFO_A, 4, 1);
    machine.poke(NR52, 1, 0x80);
    assert_eq!(drain(machine.clone()), [0_u8; 0]);
    machine.poke(FIFO_A, 4, 1);
    machine.poke(SOUNDCNT_H, 2, 0x0800);
    assert_eq!(drain(machine), [0_u8; 0]);
}

#[test]
fn fifo_b_can_follow_timer_one() {
    let mut machine = sound_on();
    machine.poke(SOUNDCNT_H, 2, 0x4000);
    put(&mut machine, FIFO_A, &[1, 2]);
    start_timer(&mut machine, 1, 50);
    machine.idle(1000);
    let expected = Dac { fifo: Fifo::B, start: 52, period: 50, samples: vec![2, 0, 0, 0] };
    assert_eq!(runs(&mut machine), [(1000, expected)]);
}

#[test]
fn a_run_ends_after_a_frame_or_when_its_spacing_changes() {
    let mut machine = streaming(0xB600_0000);
    start_timer(&mut machine, 0, 1254);
    let first = 2 + 2 * 1254;
    let second = first + FRAME_CYCLES;
    machine.idle(second + 1);
    machine.poke(TIMER0, 2, 0x1_0000 - 1000);
    machine.idle(second + 4000);
    let shapes =
        runs(&mut machine).into_iter().map(|(t, d)| (t, d.start, d.period, d.samples.len()));
    let third = second + 1254 + 1000;
    assert_eq!(
        shapes.collect::<Vec<_>>(),
        [(second, first, 1254, 224), (third, second, 1254, 2), (second + 4000, third, 1000, 2)]
    );
}

#[test]
fn status_bits_follow_length_sweep_and_power() {
    let mut machine = sound_on();
    put(&mut machine, 0x0400_0060, &[0xF000_0072, 0x8600]); // square 1 sweeps up, out of range
    put(&mut machine, 0x0400_0068, &[0xF020, 0xC000]); // square 2 lasts 32/256 s
    put(&mut machine, 0x0400_0070, &[0x80, 0x8000]); // the wave has no end
    let mut status_at = |millis| {
        machine.idle(CLOCK.0 * millis / 1000);
        read16(&mut machine, NR52)
    };
    assert_eq!([0, 45, 60, 120, 130].map(&mut status_at), [0x87, 0x87, 0x86, 0x86, 0x84]);
    machine.poke(0x0400_0070, 1, 0);
    assert_eq!(read16(&mut machine, NR52), 0x80);
}
