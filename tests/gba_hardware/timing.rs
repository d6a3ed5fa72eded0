//! Edges, a cycle wide, that the public test cartridges found on hardware.

use earwitness::gba::{FRAME_CYCLES, LINE_CYCLES, Machine, ROM_BASE, Rom};

use crate::support::{
    BX_LR, CODE, DATA, DISPSTAT, EWRAM, FIFO_A, IE, IF, IME, NR52, SOUNDCNT_H, THUMB_BX_LR, TIMER0,
    WAITCNT, blank, call, count_interrupts, events, put, read16, start_dma, with_arm, words,
};

const NOP: u32 = 0xE1A0_0000;
const THUMB_NOP: u16 = 0x46C0;
const TIMER0_IRQ: u32 = 8;
const HANDLER: u32 = 0x0300_4000;

/// Starts timer 0, with its interrupt, so that it first overflows `cycles` from now.
fn overflow_in(machine: &mut Machine, cycles: u32) {
    machine.poke(TIMER0, 4, 0x00C0_0000 | (0x1_0002 - cycles));
}

fn read_at(mut machine: Machine, t: u64, addr: u32) -> u32 {
    machine.idle(t - 4);
    read16(&mut machine, addr)
}

/// Enables timer 0's interrupt, with a handler that stores where it will return to at [`DATA`].
fn note_return_address(machine: &mut Machine) {
    let handler = [
        0xE580_0208, // str r0, [r0, #0x208]
        0xE59D_1014, // ldr r1, [sp, #20]
        0xE241_1004, // sub r1, r1, #4
        0xE59F_2004, // ldr r2, [pc, #4]
        0xE582_1000, // str r1, [r2]
        BX_LR,
        DATA,
    ];
    put(machine, HANDLER, &handler);
    machine.poke(0x0300_7FFC, 4, HANDLER);
    machine.poke(IE, 2, TIMER0_IRQ);
    machine.poke(IME, 2, 1);
}

/// The cycles of a call to Thumb code in a cartridge with prefetch on, and r0 in EWRAM.
fn prefetched_cycles(code: &[u16]) -> u64 {
    let image = code.iter().chain(&[THUMB_BX_LR]).flat_map(|half| half.to_le_bytes());
    let mut machine = Machine::new(Rom::new(image.collect::<Vec<_>>()));
    machine.poke(WAITCNT, 2, 0x4014);
    call(&mut machine, ROM_BASE | 1, &[EWRAM]);
    machine.now()
}

/// The cycles that DMA begun at cycle 0 adds to a call, which makes no other use of the cartridge.
fn dma_cycles(machine: &mut Machine, from: u32, control: u32) -> u64 {
    put(machine, CODE, &[BX_LR]);
    start_dma(machine, 3, from, DATA, control);
    call(machine, CODE, &[]);
    machine.now() - 5
}

#[test]
fn a_reload_value_written_a_cycle_before_an_overflow_is_too_late() {
    let counts = [98, 99].map(|written_at| {
        let mut machine = blank();
        overflow_in(&mut machine, 100);
        machine.idle(written_at);
        machine.poke(TIMER0, 2, 0x1000);
        read_at(machine, 110, TIMER0)
    });
    assert_eq!(counts, [0x1000 + 10, 0x1_0000 - 98 + 10]);
}

#[test]
fn a_timer_overflows_in_the_cycle_after_it_is_stopped() {
    let flags = [98, 99].map(|stopped_at| {
        let mut machine = blank();
        overflow_in(&mut machine, 100);
        machine.idle(stopped_at);
        machine.poke(TIMER0 + 2, 2, 0);
        read_at(machine, 200, IF)
    });
    assert_eq!(flags, [0, TIMER0_IRQ]);
}

#[test]
fn a_timer_stopped_at_its_last_count_overflows_as_it_starts() {
    let mut machine = blank();
    overflow_in(&mut machine, 100);
    machine.idle(98);
    machine.poke(TIMER0, 4, 0);
    machine.idle(200);
    machine.poke(TIMER0, 4, 0x00C0_0000);
    assert_eq!(read_at(machine, 210, IF), TIMER0_IRQ);
}

#[test]
fn a_timer_that_nothing_watches_keeps_count_across_overflows() {
    let mut machine = blank();
    machine.poke(TIMER0, 4, 0x0080_FF00);
    assert_eq!(read_at(machine, 2 + 1000 * 0x100 + 7, TIMER0), 0xFF07);
}

#[test]
fn a_request_shows_in_if_a_cycle_later() {
    let mut machine = blank();
    overflow_in(&mut machine, 100);
    assert_eq!([100, 101].map(|t| read_at(machine.clone(), t, IF)), [0, TIMER0_IRQ]);
}

#[test]
fn the_beams_requests_follow_its_flags() {
    let mut machine = blank();
    machine.poke(DISPSTAT, 2, 0x0538);
    for (source, t) in [(2, 1009), (4, 5 * LINE_CYCLES + 3), (1, 160 * LINE_CYCLES + 2)] {
        assert_eq!([t - 1, t].map(|t| read_at(machine.clone(), t, IF) & source), [0, source]);
    }
}

#[test]
fn an_interrupt_on_its_way_is_taken_though_it_has_been_disabled() {
    // The store is in cycle 7.
    let taken = [6, 8].map(|cycles| {
        let mut machine = with_arm(&[NOP, NOP, NOP, 0xE1C0_10B0, NOP, NOP, NOP]); // strh r1, [r0]
        count_interrupts(&mut machine, TIMER0_IRQ);
        overflow_in(&mut machine, cycles);
        call(&mut machine, CODE, &[IE, 0]);
        words::<1>(&machine, DATA)[0]
    });
    assert_eq!(taken, [1, 0]);
}

#[test]
fn an_interrupt_that_arrives_during_wait_states_waits_for_another_instruction() {
    // The fetches take six cycles each, and the first instruction's begins with cycle 13.
    let returns = [10, 11].map(|cycles| {
        let mut machine = blank();
        put(&mut machine, EWRAM, &[NOP, NOP, NOP, BX_LR]);
        note_return_address(&mut machine);
        overflow_in(&mut machine, cycles);
        call(&mut machine, EWRAM, &[]);
        words::<1>(&machine, DATA)[0]
    });
    assert_eq!(returns, [EWRAM + 4, EWRAM + 8]);
}

#[test]
fn an_interrupt_that_arrives_during_dma_waits_for_the_cpus_clock() {
    let mut machine = with_arm(&[NOP; 4]);
    note_return_address(&mut machine);
    overflow_in(&mut machine, 50);
    start_dma(&mut machine, 3, EWRAM, EWRAM, 0x8400_0010);
    call(&mut machine, CODE, &[]);
    assert_eq!(words(&machine, DATA), [CODE + 8]);
}

#[test]
fn halt_returns_to_the_swi_handler_before_the_interrupt_is_taken() {
    let mut machine = with_arm(&[0xEF02_0000]); // swi Halt
    note_return_address(&mut machine);
    overflow_in(&mut machine, 1000);
    call(&mut machine, CODE, &[]);
    assert_eq!(words(&machine, DATA), [0x170]);
}

#[test]
fn only_the_bios_can_halt() {
    let mut machine = with_arm(&[0xE5C0_0301]); // strb r0, [r0, #0x301]
    call(&mut machine, CODE, &[0x0400_0000]);
    assert_eq!(machine.now(), 2 + 2 + 3);
}

#[test]
fn bios_services_take_the_real_ones_time() {
    let cycles = |service: u32, args: &[u32]| {
        let mut machine = with_arm(&[0xEF00_0000 | service << 16]);
        call(&mut machine, CODE, args);
        machine.now() - 5
    };
    assert_eq!([cycles(6, &[0x1234_5678, 0xFF]), cycles(6, &[0xFF, 0x1234_5678])], [330, 70]);
    assert_eq!([0, 0xFF, 0x1234_5678].map(|square| cycles(8, &[square])), [99, 214, 1130]);
    assert_eq!(cycles(0x0C, &[EWRAM, EWRAM, 0x100]), 3390);
}

#[test]
fn a_full_prefetch_buffer_stays_stopped_until_it_is_empty() {
    let ldmia = 0xC8FE; // ldmia r0!, {r1-r7}
    let nops = |n| prefetched_cycles(&[&[ldmia][..], &vec![THUMB_NOP; n]].concat());
    // With the return's, there is one more fetch than there are `nop`s.
    assert_eq!([7, 8, 9].map(|n| nops(n) - nops(n - 1)), [1, 4, 2]);
}

#[test]
fn a_branch_to_the_next_fetch_is_sequential_only_once_prefetch_has_started() {
    let (skip_two, shift) = (0xE001, 0x4089); // b .+6; lsls r1, r1
    let branch_after = |first| {
        let with = prefetched_cycles(&[first, THUMB_NOP, skip_two, THUMB_NOP, THUMB_NOP]);
        with - prefetched_cycles(&[first, THUMB_NOP])
    };
    assert_eq!([THUMB_NOP, shift].map(branch_after), [2 + 4 + 2, 2 + 2 + 2]);
}

#[test]
fn the_cartridge_counts_upwards_but_the_channels_address_ends_a_burst() {
    let descending = 0x8480_0003;
    let mut machine = Machine::new(Rom::new((0..24).collect::<Vec<_>>()));
    assert_eq!(dma_cycles(&mut machine, ROM_BASE + 8, descending), 2 + 8 + 6 + 6 + 3);
    assert_eq!(words(&machine, DATA), [0x0B0A_0908, 0x0F0E_0D0C, 0x1312_1110]);
    assert_eq!(dma_cycles(&mut blank(), ROM_BASE + 0x2_0000, descending), 2 + 8 + 6 + 8 + 3);
}

#[test]
fn a_halfword_from_nowhere_is_the_half_of_the_latch_that_its_destination_selects() {
    let mut machine = blank();
    put(&mut machine, EWRAM, &[0x1111_2222]);
    start_dma(&mut machine, 1, EWRAM, EWRAM, 0x8400_0001);
    machine.idle(100);
    start_dma(&mut machine, 1, 0, DATA + 2, 0x8000_0002);
    machine.idle(200);
    assert_eq!(words(&machine, DATA), [0x1111_0000, 0x2222]);
}

#[test]
fn samples_are_the_same_whether_or_not_each_overflow_is_an_event() {
    // Timer 1 counts timer 0, or has the same period by itself.
    let setups =
        [[0x0080_FF00, 0x0080_FD00], [0x00C0_FF00, 0x00C0_FD00], [0x0080_FF00, 0x0084_FFFD]];
    let [quiet, interrupting, cascading] = setups.map(|timers| {
        let mut machine = blank();
        machine.poke(NR52, 1, 0x80);
        machine.poke(SOUNDCNT_H, 2, 0x4000);
        (0..4096).for_each(|n| machine.poke(EWRAM + n, 1, n % 251));
        start_dma(&mut machine, 1, EWRAM, FIFO_A, 0xB600_0000);
        start_dma(&mut machine, 2, EWRAM, FIFO_A + 4, 0xB600_0000);
        put(&mut machine, TIMER0, &timers);
        machine.idle(3 * FRAME_CYCLES);
        events(&mut machine)
    });
    assert_eq!(quiet.len(), 6);
    assert_eq!(quiet, interrupting);
    assert_eq!(quiet, cascading);
}
