//! Scanlines, timers, DMA and interrupts.

use earwitness::gba::{FRAME_CYCLES, LINE_CYCLES, Stop};

use crate::support::{
    CODE, DATA, DISPSTAT, EWRAM, FIFO_A, IF, IME, NR52, TIMER0, blank, call, count_interrupts, put,
    read16, start_dma, with_arm, words,
};

const VCOUNT: u32 = 0x0400_0006;
const TIMER1: u32 = TIMER0 + 4;
const SPIN: u32 = 0xEAFF_FFFE;

#[test]
fn the_beam_follows_the_clock() {
    let at = |t: u64, register| {
        let mut machine = blank();
        machine.poke(DISPSTAT, 2, 100 << 8);
        machine.idle(t - 4);
        read16(&mut machine, register) & 0xFF
    };
    assert_eq!([at(LINE_CYCLES - 1, VCOUNT), at(LINE_CYCLES, VCOUNT)], [0, 1]);
    assert_eq!([at(FRAME_CYCLES - 1, VCOUNT), at(FRAME_CYCLES, VCOUNT)], [227, 0]);
    assert_eq!([at(1006, DISPSTAT), at(1007, DISPSTAT)], [0, 2]);
    let lines = [100, 159, 160, 226, 227];
    assert_eq!(lines.map(|line| at(line * LINE_CYCLES + 1, DISPSTAT)), [4, 0, 1, 1, 0]);
}

#[test]
fn the_next_vblank_is_never_now() {
    let mut machine = blank();
    machine.idle(machine.next_vblank());
    assert_eq!(machine.now(), 160 * LINE_CYCLES);
    assert_eq!(machine.next_vblank(), 160 * LINE_CYCLES + FRAME_CYCLES);
}

#[test]
fn a_timer_starts_two_cycles_late_and_counts_at_its_prescaler() {
    for (prescaler, count) in [(0, 10_242), (1, 160), (2, 40), (3, 10)] {
        let mut machine = blank();
        machine.poke(TIMER0, 4, (0x80 | prescaler) << 16);
        machine.idle(10_240);
        assert_eq!(read16(&mut machine, TIMER0), count);
    }
}

#[test]
fn a_stopped_timer_holds_its_count_and_restarts_from_the_reload_value() {
    let mut machine = blank();
    machine.poke(TIMER0, 4, 0x0080_1000);
    machine.idle(101);
    machine.poke(TIMER0 + 2, 2, 0);
    machine.idle(1000);
    assert_eq!(read16(&mut machine, TIMER0), 0x1000 + 100);
    machine.poke(TIMER0 + 2, 1, 0x80);
    assert_eq!(read16(&mut machine, TIMER0), 0x1000 + 2);
}

#[test]
fn a_cascaded_timer_counts_overflows_and_requests_its_own_interrupt() {
    let mut machine = blank();
    machine.poke(TIMER1, 4, 0x00C4_FFF0);
    machine.poke(TIMER0, 4, 0x0080_0000 | (0x1_0000 - 100));
    machine.idle(1550);
    assert_eq!([read16(&mut machine, TIMER1), read16(&mut machine, IF)], [0xFFFF, 0]);
    machine.idle(1650);
    assert_eq!([read16(&mut machine, TIMER1), read16(&mut machine, IF)], [0xFFF0, 0x10]);
}

#[test]
fn one_store_multiple_starts_an_immediate_dma_that_stalls_the_cpu() {
    let code = [
        0xE880_000E, // stmia r0, {r1-r3}
        0xE1A0_0000, // nop
        0xE1A0_0000, // nop
    ];
    let [idle, busy] = [0x0400_0003, 0x8400_0003].map(|control| {
        let mut machine = with_arm(&code);
        put(&mut machine, EWRAM, &[1, 2, 3, 4]);
        call(&mut machine, CODE, &[0x0400_00D4, EWRAM, DATA, control]);
        machine
    });
    assert_eq!(words(&busy, DATA), [1, 2, 3, 0]);
    assert_eq!(busy.now() - idle.now(), 2 + 3 * (6 + 1));
}

#[test]
fn dma_steps_each_address_as_told_then_stops_and_interrupts() {
    let mut machine = blank();
    put(&mut machine, EWRAM, &[0x0002_0001, 0x0004_0003]);
    start_dma(&mut machine, 0, EWRAM + 6, DATA, 0xC080_0004); // halfwords, source descending
    start_dma(&mut machine, 3, EWRAM, DATA + 8, 0x8500_0002); // words, source fixed
    machine.idle(100);
    assert_eq!(words(&machine, DATA), [0x0003_0004, 0x0001_0002, 0x0002_0001, 0x0002_0001]);
    assert_eq!([read16(&mut machine, 0x0400_00BA), read16(&mut machine, IF)], [0x4080, 0x100]);
}

#[test]
fn repeating_dma_runs_at_each_vblank_or_visible_hblank() {
    for (control, transfers) in [(0x9700_0001, 2), (0xA700_0001, 2 * 160)] {
        let mut machine = blank();
        put(&mut machine, EWRAM, &[7]);
        start_dma(&mut machine, 0, EWRAM, DATA, control);
        machine.idle(2 * FRAME_CYCLES);
        assert_eq!(words(&machine, DATA + 4 * (transfers - 1)), [7, 0]);
    }
}

#[test]
fn switching_a_waiting_channel_to_immediate_moves_nothing() {
    let mut machine = blank();
    put(&mut machine, EWRAM, &[7]);
    start_dma(&mut machine, 1, EWRAM, DATA, 0xB600_0000);
    machine.poke(0x0400_00C4, 4, 0x8440_0004);
    machine.idle(100);
    assert_eq!(words(&machine, DATA), [0]);
}

#[test]
fn dma_that_never_lets_go_does_not_hang_a_run() {
    let mut machine = with_arm(&[
        0xE280_0001, // add r0, r0, #1
        0xEAFF_FFFD, // b .-4
    ]);
    // Both FIFOs play a sample every cycle, which slow ROM cannot keep up with.
    machine.poke(NR52, 1, 0x80);
    machine.poke(TIMER0, 4, 0x0080_FFFF);
    start_dma(&mut machine, 1, 0x0C00_0000, FIFO_A, 0xB600_0000);
    start_dma(&mut machine, 2, 0x0C00_0000, FIFO_A + 4, 0xB600_0000);
    machine.begin_call(CODE, &[0]);
    assert_eq!(machine.run(FRAME_CYCLES), Ok(Stop::Reached));
    assert!(machine.register(0) < 5, "the CPU was starved");
}

#[test]
fn each_enabled_source_reaches_the_handler() {
    // VBlank, HBlank, the line counter, and timer 0 at 65,536 cycles.
    for (source, calls) in [(1, 1), (2, 228), (4, 1), (8, 4)] {
        let mut machine = with_arm(&[SPIN]);
        count_interrupts(&mut machine, source);
        machine.poke(DISPSTAT, 2, 0x0538);
        machine.poke(TIMER0, 4, 0x00C0_0000);
        machine.begin_call(CODE, &[]);
        assert_eq!(machine.run(FRAME_CYCLES), Ok(Stop::Reached));
        assert_eq!(words(&machine, DATA), [calls]);
    }
}

#[test]
fn without_ime_an_interrupt_ends_a_halt_but_is_not_taken() {
    let mut machine = with_arm(&[0xEF02_0000]); // swi Halt
    count_interrupts(&mut machine, 1);
    machine.poke(IME, 2, 0);
    machine.poke(DISPSTAT, 2, 8);
    call(&mut machine, CODE, &[]);
    // The request and its delay; then the returns from Halt, the SWI and the call.
    assert_eq!(machine.now(), 160 * LINE_CYCLES + 1 + 3 + 3 + 18 + 3);
    assert_eq!(words(&machine, DATA), [0]);
}
