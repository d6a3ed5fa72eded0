//! Loading and calling test programs, and the addresses that they share.

use earwitness::cpu::arm::CoreKind;
use earwitness::gba::{FRAME_CYCLES, Machine, Rom, Stop};
use earwitness::trace::Event;

pub const EWRAM: u32 = 0x0200_0000;
/// In IWRAM, where every access takes one cycle.
pub const CODE: u32 = 0x0300_0000;
pub const DATA: u32 = 0x0300_1000;
const READER: u32 = 0x0300_2000;
const HANDLER: u32 = 0x0300_3000;

pub const DISPSTAT: u32 = 0x0400_0004;
pub const NR50: u32 = 0x0400_0080;
pub const SOUNDCNT_H: u32 = 0x0400_0082;
pub const NR52: u32 = 0x0400_0084;
pub const SOUNDBIAS: u32 = 0x0400_0088;
pub const FIFO_A: u32 = 0x0400_00A0;
pub const TIMER0: u32 = 0x0400_0100;
pub const IE: u32 = 0x0400_0200;
pub const IF: u32 = 0x0400_0202;
pub const WAITCNT: u32 = 0x0400_0204;
pub const IME: u32 = 0x0400_0208;

/// The cycles of one step of the PSG's sequencer.
pub const TICK: u64 = 1 << 15;

pub const BX_LR: u32 = 0xE12F_FF1E;
pub const THUMB_BX_LR: u16 = 0x4770;

pub fn blank() -> Machine {
    Machine::new(Rom::new(Vec::new()))
}

pub fn put(machine: &mut Machine, addr: u32, words: &[u32]) {
    for (addr, &word) in (addr..).step_by(4).zip(words) {
        machine.poke(addr, 4, word);
    }
}

pub fn words<const N: usize>(machine: &Machine, addr: u32) -> [u32; N] {
    let (words, _) = machine.peek(addr, 4 * N).unwrap().as_chunks();
    std::array::from_fn(|i| u32::from_le_bytes(words[i]))
}

/// A machine with ARM `code` and a return at [`CODE`].
pub fn with_arm(code: &[u32]) -> Machine {
    let mut machine = blank();
    put(&mut machine, CODE, &[code, &[BX_LR]].concat());
    machine
}

/// A machine with Thumb `code` and a return at [`CODE`].
pub fn with_thumb(code: &[u16]) -> Machine {
    let mut machine = blank();
    for (addr, half) in (CODE..).step_by(2).zip([code, &[THUMB_BX_LR]].concat()) {
        machine.poke(addr, 2, half.into());
    }
    machine
}

/// Returns r0 to r3. A snapshot makes the same call on the other core, and must end up the same.
#[track_caller]
pub fn call(machine: &mut Machine, addr: u32, args: &[u32]) -> [u32; 4] {
    machine.begin_call(addr, args);
    let mut shim = machine.clone().with_core(CoreKind::Armv4tEmu);
    assert_eq!(machine.run(machine.now() + 10 * FRAME_CYCLES), Ok(Stop::Returned));
    assert_eq!(shim.run(shim.now() + 10 * FRAME_CYCLES), Ok(Stop::Returned));
    let state = |machine: &Machine| {
        let registers: [u32; 16] = std::array::from_fn(|n| machine.register(n));
        (machine.now(), registers, machine.peek(CODE, 0x8000).map(<[u8]>::to_vec))
    };
    assert!(state(machine) == state(&shim), "the cores disagree");
    std::array::from_fn(|n| machine.register(n))
}

/// Has the CPU load a halfword, which it does in the fourth cycle from now.
pub fn read16(machine: &mut Machine, addr: u32) -> u32 {
    put(machine, READER, &[0xE1D0_00B0, BX_LR]); // ldrh r0, [r0]
    call(machine, READER, &[addr])[0]
}

/// Enables `sources`, with a handler that acknowledges them to the hardware and to the BIOS, and
/// counts its calls at [`DATA`].
pub fn count_interrupts(machine: &mut Machine, sources: u32) {
    let handler = [
        0xE590_1200, // ldr r1, [r0, #0x200]
        0xE580_1200, // str r1, [r0, #0x200]
        0xE1A0_1821, // lsr r1, r1, #16
        0xE140_10B8, // strh r1, [r0, #-8]
        0xE59F_200C, // ldr r2, [pc, #12]
        0xE592_1000, // ldr r1, [r2]
        0xE281_1001, // add r1, r1, #1
        0xE582_1000, // str r1, [r2]
        BX_LR,
        DATA,
    ];
    put(machine, HANDLER, &handler);
    machine.poke(0x0300_7FFC, 4, HANDLER);
    machine.poke(IE, 2, sources);
    machine.poke(IME, 2, 1);
}

pub fn start_dma(machine: &mut Machine, channel: u32, from: u32, to: u32, control: u32) {
    put(machine, 0x0400_00B0 + 12 * channel, &[from, to, control]);
}

pub fn events(machine: &mut Machine) -> Vec<Event> {
    let mut events = Vec::new();
    machine.take_events(&mut events);
    events
}
