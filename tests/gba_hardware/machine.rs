//! Calls, stops, faults and the trace; and that no guest can upset them.

use earwitness::gba::{FRAME_CYCLES, Fault, Machine, ROM_BASE, Rom, Stop};
use earwitness::trace::{Body, Event, Write};
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use crate::support::{
    BX_LR, CODE, DATA, DISPSTAT, EWRAM, FIFO_A, NR50, NR52, TIMER0, WAITCNT, blank, call,
    count_interrupts, events, put, start_dma, with_arm, with_thumb, words,
};

fn image(code: &[u32]) -> Rom {
    Rom::new(code.iter().flat_map(|word| word.to_le_bytes()).collect::<Vec<_>>())
}

/// Runs in steps of `chunk` cycles, and returns all that can be seen afterwards.
fn observe(mut machine: Machine, until: u64, chunk: u64) -> impl PartialEq + std::fmt::Debug {
    let mut outcome = Ok(Stop::Reached);
    while outcome == Ok(Stop::Reached) && machine.now() < until {
        outcome = machine.run(until.min(machine.now() + chunk));
    }
    let registers: [u32; 16] = std::array::from_fn(|n| machine.register(n));
    (outcome, machine.now(), registers, events(&mut machine))
}

#[test]
fn arguments_past_the_fourth_go_on_the_stack() {
    let code = [
        0xE89D_0003, // ldmia sp, {r0, r1}
    ];
    assert_eq!(call(&mut with_arm(&code), CODE, &[1, 2, 3, 4, 5, 6]), [5, 6, 3, 4]);
}

#[test]
fn only_sound_writes_are_traced_each_with_its_cycle_and_instruction() {
    let mut machine = with_thumb(&[
        0x7043, // strb r3, [r0, #1]
        0x600B, // str r3, [r1]
        0x8053, // strh r3, [r2, #2]
        0x6093, // str r3, [r2, #8]
    ]);
    machine.poke(NR52, 1, 0x80);
    call(&mut machine, CODE | 1, &[NR50, FIFO_A, TIMER0, 0x1234_5601]);
    let write = |t, addr, size, value, pc| {
        Event::at(
            t,
            Body::Write(Write { addr, size, value, pc: Some(pc), tick: None, track: None }),
        )
    };
    assert_eq!(
        events(&mut machine),
        [write(4, NR50 + 1, 1, 1, CODE), write(8, TIMER0 + 2, 2, 0x5601, CODE + 4)]
    );
}

#[test]
fn a_breakpoint_stops_at_a_function_and_moves_no_cycle() {
    let mut machine = with_arm(&[
        0xE52D_E004, // push {lr}
        0xEB00_0001, // bl .+12
        0xEB00_0000, // bl .+8
        0xE49D_F004, // pop {pc}
        0xE280_0001, // add r0, r0, #1
    ]);
    let mut unbroken = machine.clone();
    call(&mut unbroken, CODE, &[0]);
    machine.set_breakpoint(Some(CODE + 17));
    machine.begin_call(CODE, &[0]);
    for calls in 0..2 {
        assert_eq!(machine.run(1000), Ok(Stop::Breakpoint));
        assert_eq!([machine.register(0), machine.register(15)], [calls, CODE + 16]);
    }
    assert_eq!(machine.run(1000), Ok(Stop::Returned));
    assert_eq!(machine.now(), unbroken.now());
}

#[test]
fn leaving_memory_is_a_fault_from_which_a_new_call_recovers() {
    let mut machine = Machine::new(image(&[0; 4]));
    put(&mut machine, CODE, &[BX_LR]);
    for (entry, addr) in [(0, 0), (NR50, NR50), (u32::MAX, !1), (ROM_BASE, ROM_BASE + 16)] {
        machine.begin_call(entry, &[]);
        assert_eq!(machine.run(FRAME_CYCLES), Err(Fault::UnmappedExecution { addr }));
        assert_eq!(call(&mut machine, CODE, &[9])[0], 9);
    }
}

#[test]
fn one_cycle_at_a_time_gives_the_same_trace() {
    let mut machine = Machine::new(image(&[
        0xE3A0_4301, // mov r4, #0x04000000
        0xE3A0_5402, // mov r5, #0x02000000
        0xE594_0100, // ldr r0, [r4, #0x100]
        0xE5C4_0080, // strb r0, [r4, #0x80]
        0xE001_0090, // mul r1, r0, r0
        0xE585_1008, // str r1, [r5, #8]
        0xE310_0007, // tst r0, #7
        0x0F02_0000, // swieq 0x020000
        0xEAFF_FFF8, // b .-24
    ]));
    machine.poke(WAITCNT, 2, 0x4014);
    machine.poke(NR52, 1, 0x80);
    machine.poke(DISPSTAT, 2, 0x18);
    machine.poke(TIMER0, 4, 0x00C0_FE71);
    count_interrupts(&mut machine, 1 | 2 | 8);
    start_dma(&mut machine, 1, EWRAM, FIFO_A, 0xB600_0000);
    start_dma(&mut machine, 3, ROM_BASE, EWRAM, 0xA660_0010);
    machine.begin_boot();

    let until = 2 * FRAME_CYCLES;
    assert_eq!(observe(machine.clone(), until, 1), observe(machine.clone(), until, until));

    assert_eq!(machine.run(until), Ok(Stop::Reached));
    let trace = events(&mut machine);
    assert!(trace.is_sorted_by_key(|event| event.t));
    assert!(trace.iter().any(|event| matches!(event.body, Body::Dac(_))));
    assert!(trace.len() > 1000 && words(&machine, DATA) > [1000]);
}

/// Values that point at something, so that random code does more than read the open bus.
fn operand() -> impl Strategy<Value = u32> {
    prop_oneof![any::<u32>(), 0x0400_0000..0x0400_0310_u32, CODE..CODE + 0x100, 0..0x200_u32]
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 1000,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn random_code_never_panics_and_ignores_chunking(
        code in vec(any::<u32>(), 64),
        registers in vec(operand(), 14),
        io in vec((0..0x210_u32, operand()), 0..48),
        chunk in 1..50_u64,
    ) {
        let mut machine = Machine::new(image(&code));
        put(&mut machine, CODE, &code);
        for (offset, value) in io {
            machine.poke(0x0400_0000 + offset, 4, value);
        }
        for entry in [CODE, CODE | 1, ROM_BASE + 128, ROM_BASE + 129] {
            machine.begin_call(entry, &[]);
            registers.iter().enumerate().for_each(|(n, &value)| machine.set_register(n, value));
            let until = machine.now() + 2000;
            prop_assert_eq!(
                observe(machine.clone(), until, chunk),
                observe(machine.clone(), until, until)
            );
        }
    }

    #[test]
    fn any_opcode_in_any_mode_executes_or_is_named(
        words in vec(any::<u32>(), 200),
        r0 in operand(),
    ) {
        let mut machine = blank();
        for word in words {
            // The word's condition becomes the mode that an MSR selects first.
            let opcode = 0xE000_0000 | word & 0x0FFF_FFFF;
            put(&mut machine, CODE, &[0xE321_F010 | word >> 28, opcode]);
            machine.begin_call(CODE, &[r0]);
            match machine.run(machine.now() + 2) {
                Ok(_) | Err(Fault::UnmappedExecution { .. }) => {}
                Err(fault) => {
                    prop_assert_eq!(fault, Fault::UndefinedInstruction { addr: CODE + 4, opcode });
                }
            }
        }
    }
}

#[test]
fn clones_run_different_code_at_one_address_on_several_threads() {
    const IWRAM: u32 = 0x0300_0000;
    let original = Machine::new(Rom::new(Vec::new()));
    std::thread::scope(|scope| {
        for step in 1..=4 {
            let mut machine = original.clone();
            scope.spawn(move || {
                // add r0, r0, #step; subs r1, r1, #1; bne IWRAM; bx lr
                let code = [0xE280_0000 | step, 0xE251_1001, 0x1AFF_FFFC, 0xE12F_FF1E];
                (IWRAM..).step_by(4).zip(code).for_each(|(addr, word)| machine.poke(addr, 4, word));
                for _ in 0..20 {
                    machine.begin_call(IWRAM, &[0, 50_000]);
                    assert_eq!(machine.run(machine.now() + FRAME_CYCLES), Ok(Stop::Returned));
                    assert_eq!(machine.register(0), 50_000 * step);
                }
            });
        }
    });
}
