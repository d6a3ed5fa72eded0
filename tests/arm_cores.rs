//! The two ARM cores against each other: the same registers, memory, events and cycles.

use earwitness::cpu::arm::CoreKind;
use earwitness::gba::{FRAME_CYCLES, Fault, LINE_CYCLES, Machine, ROM_BASE, Rom, Stop};

const EWRAM: u32 = 0x0200_0000;
const IWRAM: u32 = 0x0300_0000;
const DISPSTAT: u32 = 0x0400_0004;
const VCOUNT: u32 = 0x0400_0006;
const DMA3: u32 = 0x0400_00D4;
const TIMER0: u32 = 0x0400_0100;
const IE: u32 = 0x0400_0200;
const WAITCNT: u32 = 0x0400_0204;
const IME: u32 = 0x0400_0208;
const BX_LR: u32 = 0xE12F_FF1E;

/// SplitMix64.
struct Random(u64);

impl Random {
    fn word(&mut self) -> u32 {
        self.0 = self.0.wrapping_add(0x9E37_79B9_7F4A_7C15);
        let z = (self.0 ^ self.0 >> 30).wrapping_mul(0xBF58_476D_1CE4_E5B9);
        let z = (z ^ z >> 27).wrapping_mul(0x94D0_49BB_1331_11EB);
        (z ^ z >> 31) as u32
    }

    fn below(&mut self, limit: u32) -> u32 {
        self.word() % limit
    }

    fn pick(&mut self, choices: &[u32]) -> u32 {
        choices[self.below(choices.len() as u32) as usize]
    }

    /// Mostly an address, in or near `code` or elsewhere in memory, and otherwise any number.
    fn register(&mut self, code: u32) -> u32 {
        match self.below(8) {
            0 => self.word(),
            1 => self.pick(&[0, 1, 4, 31, 32, 33, 0x7FFF_FFFF, 0x8000_0000, u32::MAX]),
            2 | 3 => code + self.below(256),
            4 => self.pick(&[IWRAM + 0x7FE0, EWRAM + 0x3_FFE0, ROM_BASE + 0x3E0]) + self.below(64),
            _ => self.pick(&[IWRAM, IWRAM + 0x4000, EWRAM, ROM_BASE]) + 4 * self.below(256),
        }
    }

    /// Any ARM word, but weighted so that a stream runs on for a while.
    fn arm(&mut self) -> u32 {
        let bits = self.word();
        let body = match self.below(16) {
            0 => bits,
            1 | 2 => 0x0A00_0000 | bits & 1 << 24 | self.below(24).wrapping_sub(14) & 0xFF_FFFF,
            3 => bits & 0x00FF_FF0F | 0x90,
            4 => bits & 0x01FF_F06F | 0x90,
            5 | 6 => bits & 0x01FF_F03F | 0x0400_0000,
            7 => bits & 0x01FF_FFEF | 0x0600_0000,
            8 => bits & self.word() & 0x7FFF | bits & 0x01BF_0000 | 0x0800_0000,
            9 => bits & self.pick(&[0x0049_000F, 0x000F]) | self.pick(&[0x0120_F000, 0x012F_FF10]),
            10 => bits & 0x01FF_FF7F,
            11 => bits & 0x03FF_F00F,
            _ => bits & 0x03FF_FFEF,
        };
        body & 0x0FFF_FFFF | if self.below(4) == 0 { bits >> 28 } else { 14 } << 28
    }

    /// The kinds of instruction that mixers are made of, which the own core runs in pairs.
    fn mixer(&mut self) -> u32 {
        let [rd, rn, rm] = [12, 16, 0].map(|at| self.below(8) << at);
        let shift = self.pick(&[0, 0, 0x180, 0x1A0, 0x1C0, 0x1E0, 0x0200_0000, 0x0200_0100]);
        let body = match self.below(12) {
            0 => return self.arm(),
            1 => return self.pick(&[0, 3, 12, 13]) << 28 | 0x0AFF_FFF8 | self.below(8),
            2 => self.pick(&[0x90, 0x0020_0090]) | rd | rn | rm | self.below(8) << 8,
            3 => self.pick(&[0x01F0_00D0, 0x01B0_00D0, 0x0590_0000]) | rd | rn | 8 << 16 | rm,
            4 => 0x0588_0000 | rd | rn | self.below(64),
            _ => self.pick(&[2, 4, 4, 13, 14]) << 21 | self.below(2) << 20 | rd | rn | shift | rm,
        };
        body | self.pick(&[0, 1, 4, 5, 14, 14, 14, 14]) << 28
    }

    /// Any Thumb halfword, but with most branches kept short.
    fn thumb(&mut self) -> u32 {
        let bits = self.word() & 0xFFFF;
        let near = self.below(24).wrapping_sub(14);
        match bits >> 11 {
            _ if self.below(16) == 0 => bits,
            0x1A | 0x1B => bits & 0xFF00 | near & 0xFF,
            0x1C => 0xE000 | near & 0x7FF,
            0x1D.. => 0x4000 | bits & 0x7FF,
            _ => bits,
        }
    }
}

/// A machine on each core, worked in step.
struct Pair([Machine; 2]);

impl Pair {
    fn of(machine: Machine) -> Self {
        Self([machine.clone().with_core(CoreKind::Armv4tEmu), machine])
    }

    fn each(&mut self, action: impl FnMut(&mut Machine)) {
        self.0.iter_mut().for_each(action);
    }

    #[track_caller]
    fn run(&mut self, cycles: u64, case: &str) -> Result<Stop, Fault> {
        let [expected, actual] = self.0.each_mut().map(|machine| {
            let stop = machine.run(machine.now() + cycles);
            let registers: [u32; 16] = std::array::from_fn(|n| machine.register(n));
            (stop, machine.now(), registers)
        });
        assert_eq!(actual, expected, "{case}");
        actual.0
    }

    #[track_caller]
    fn assert_same_memory_and_events(&mut self, case: &str) {
        let [shim, own] = &mut self.0;
        for (addr, len) in [(IWRAM, 0x8000), (EWRAM, 0x4_0000)] {
            assert!(shim.peek(addr, len) == own.peek(addr, len), "{case}: RAM at {addr:#X}");
        }
        let (mut expected, mut actual) = (Vec::new(), Vec::new());
        shim.take_events(&mut expected);
        own.take_events(&mut actual);
        assert_eq!(actual, expected, "{case}");
    }
}

fn put(machine: &mut Machine, addr: u32, words: &[u32]) {
    (addr..).step_by(4).zip(words).for_each(|(addr, &word)| machine.poke(addr, 4, word));
}

/// A machine with `code` at the start of IWRAM, EWRAM and the cartridge.
fn with_code(code: &[u32]) -> Machine {
    let bytes: Vec<u8> = code.iter().chain(&[0; 16]).flat_map(|word| word.to_le_bytes()).collect();
    let mut machine = Machine::new(Rom::new(bytes));
    put(&mut machine, IWRAM, code);
    put(&mut machine, EWRAM, code);
    machine
}

/// Enters 256 words of code at many places, with random registers, deadlines and breakpoints.
fn assert_cores_agree(seed: u64, thumb: bool, word: impl Fn(&mut Random) -> u32) {
    let random = &mut Random(seed);
    let code: Vec<u32> = (0..256).map(|_| word(random)).collect();
    let mut machine = with_code(&code);
    machine.poke(WAITCNT, 2, random.word() & 0x47FF);
    if random.below(2) == 0 {
        machine.poke(TIMER0, 4, 0x0080_FF00 | random.below(240));
    }
    let mut pair = Pair::of(machine);
    for entry in 0..40 {
        let case = format!("seed {seed}, entry {entry}");
        let region = random.pick(&[IWRAM, IWRAM, IWRAM + 0x8000, EWRAM, ROM_BASE, 0x0C00_0000]);
        let start = region + 4 * random.below(250);
        let registers: [u32; 15] = std::array::from_fn(|_| random.register(start));
        let breakpoint = (random.below(4) == 0).then(|| start + 4 * random.below(16) - 16);
        pair.each(|machine| {
            machine.begin_call(start | u32::from(thumb), &[]);
            registers.iter().enumerate().for_each(|(n, &value)| machine.set_register(n, value));
            machine.set_breakpoint(breakpoint);
        });
        for _ in 0..6 {
            let longest = random.pick(&[1, 30, 300, 1000]);
            if pair.run((1 + random.below(longest)).into(), &case).is_err() {
                break;
            }
        }
    }
    pair.assert_same_memory_and_events(&format!("seed {seed}"));
}

/// Enough for a second or two. A longer search only needs a larger number.
const SEEDS: u64 = 400;

#[test]
fn cores_agree_on_random_arm_streams() {
    (0..SEEDS).for_each(|seed| assert_cores_agree(seed, false, Random::arm));
}

#[test]
fn cores_agree_on_random_mixer_code() {
    (0..SEEDS).for_each(|seed| assert_cores_agree(seed, false, Random::mixer));
}

#[test]
fn cores_agree_on_random_thumb_streams() {
    let two = |random: &mut Random| random.thumb() << 16 | random.thumb();
    (0..SEEDS).for_each(|seed| assert_cores_agree(seed, true, two));
}

#[test]
fn random_memory_panics_neither_core() {
    (0..SEEDS).for_each(|seed| assert_cores_agree(seed, seed % 2 == 0, Random::word));
}

const ADD_1: u32 = 0xE280_0001; // add r0, r0, #1
const ADD_16: u32 = 0xE280_0010; // add r0, r0, #16

/// r0 after a call in IWRAM, which must be the same on both cores.
#[track_caller]
fn call(pair: &mut Pair, args: &[u32]) -> u32 {
    pair.each(|machine| machine.begin_call(IWRAM, args));
    assert_eq!(pair.run(FRAME_CYCLES, "call"), Ok(Stop::Returned));
    pair.0[1].register(0)
}

#[test]
fn a_patch_misses_the_two_opcodes_already_fetched() {
    // str r1, [r2], and stm r2, {r1}
    for store in [0xE582_1000, 0xE882_0002] {
        for (ahead, first_sum) in [(1, 4), (2, 4), (3, 19), (4, 19)] {
            let mut pair = Pair::of(with_code(&[store, ADD_1, ADD_1, ADD_1, ADD_1, BX_LR]));
            assert_eq!(call(&mut pair, &[0, 0, EWRAM]), 4);
            assert_eq!(call(&mut pair, &[0, ADD_16, IWRAM + 4 * ahead]), first_sum);
            assert_eq!(call(&mut pair, &[0, 0, EWRAM]), 19);
        }
    }
}

#[test]
fn a_loop_sees_its_own_patch_through_a_mirror() {
    let code = [
        ADD_1,
        0xE582_1000, // str r1, [r2]
        0xE281_1001, // add r1, r1, #1
        0xE253_3001, // subs r3, r3, #1
        0x1AFF_FFFA, // bne 0
        BX_LR,
    ];
    let mut pair = Pair::of(with_code(&code));
    assert_eq!(call(&mut pair, &[0, ADD_1 + 1, IWRAM + 0x8000, 10]), 55);
}

#[test]
fn code_that_dma_replaces_is_decoded_again() {
    const NOP: u32 = 0xE1A0_0000;
    // stm r4, {r1-r3}, which starts the transfer
    let mut machine = with_code(&[0xE884_000E, NOP, NOP, NOP, NOP, ADD_1, BX_LR]);
    put(&mut machine, EWRAM, &[ADD_1, ADD_16]);
    machine.set_register(4, DMA3);
    let mut pair = Pair::of(machine);
    for (source, sum) in [(EWRAM, 1), (EWRAM + 4, 16), (EWRAM, 1)] {
        assert_eq!(call(&mut pair, &[0, source, IWRAM + 20, 0x8400_0001]), sum);
    }
}

#[test]
fn machines_that_share_a_thread_keep_their_own_code() {
    let mut pairs = [ADD_1, ADD_16].map(|add| Pair::of(with_code(&[add, BX_LR])));
    for _ in 0..2 {
        assert_eq!(pairs.each_mut().map(|pair| call(pair, &[0])), [1, 16]);
    }
}

/// Runs a waiting loop from each memory, whole and in odd slices, beside a timer and DMA.
fn assert_wait_is_exact(code: &[u32], thumb: bool, args: &[u32], end: Stop) {
    for (region, waits) in [(IWRAM, 0), (EWRAM, 0), (ROM_BASE, 0), (ROM_BASE, 0x4014)] {
        for slice in [2 * FRAME_CYCLES, 7 * LINE_CYCLES + 13] {
            let mut machine = with_code(code);
            machine.poke(WAITCNT, 2, waits);
            machine.poke(TIMER0, 4, 0x0080_C123);
            // One word at each HBlank.
            put(&mut machine, DMA3, &[EWRAM, EWRAM + 0x1000, 0xA740_0001]);
            machine.begin_call(region | u32::from(thumb), args);
            let (mut pair, case) = (Pair::of(machine), format!("{region:#X}, WAITCNT {waits:#X}"));
            let mut stops = (0..2 * FRAME_CYCLES / slice).map(|_| pair.run(slice, &case));
            let last = stops.find(|stop| *stop != Ok(Stop::Reached));
            assert_eq!(last.unwrap_or(Ok(Stop::Reached)), Ok(end), "{case}");
        }
    }
}

#[test]
fn skipping_a_branch_to_itself_moves_no_cycle() {
    assert_wait_is_exact(&[0xEAFF_FFFE], false, &[], Stop::Reached);
    assert_wait_is_exact(&[0xE7FE], true, &[], Stop::Reached);
}

#[test]
fn skipping_a_poll_of_the_beam_moves_no_cycle() {
    // ldrb r2, [r0]; cmp r2, r1; bne 0; bx lr
    let thumb = [0x428A_7802, 0x4770_D1FC];
    let arm = [0xE5D0_2000, 0xE152_0001, 0x1AFF_FFFC, BX_LR];
    for args in [[VCOUNT, 159], [DISPSTAT, 2], [DISPSTAT, 3]] {
        assert_wait_is_exact(&thumb, true, &args, Stop::Returned);
        assert_wait_is_exact(&arm, false, &args, Stop::Returned);
    }
}

#[test]
fn a_poll_of_a_timer_is_not_skipped() {
    // ldrh r2, [r0]; cmp r2, r1; bcc 0; bx lr
    assert_wait_is_exact(&[0x428A_8802, 0x4770_D3FC], true, &[TIMER0, 0xF000], Stop::Returned);
}

#[test]
fn an_interrupt_ends_a_skipped_wait_on_time() {
    const FLAG: u32 = 0x0300_7FF8;
    let code = [
        0xE590_2000, // ldr r2, [r0]
        0xE352_0000, // cmp r2, #0
        0x0AFF_FFFC, // beq 0
        BX_LR,
        0xE590_1200, // handler: ldr r1, [r0, #0x200]
        0xE580_1200, // str r1, [r0, #0x200]
        0xE500_1008, // str r1, [r0, #-8]
        BX_LR,
    ];
    for region in [IWRAM, EWRAM, ROM_BASE] {
        let mut machine = with_code(&code);
        for (addr, value) in [(FLAG + 4, IWRAM + 16), (DISPSTAT, 8), (IE, 1), (IME, 1)] {
            machine.poke(addr, 4, value);
        }
        machine.begin_call(region, &[FLAG]);
        let vblank = machine.next_vblank();
        let mut pair = Pair::of(machine);
        assert_eq!(pair.run(FRAME_CYCLES, "wait"), Ok(Stop::Returned));
        assert!(pair.0[1].now() > vblank);
    }
}
