//! Cartridges booted on both ARM cores in step. What `gba.rs` shows of one thus holds for the other.

use earwitness::cpu::arm::CoreKind;
use earwitness::gba::{FRAME_CYCLES, Machine, Rom, Stop};

/// Compares the cores at the end of each frame, and returns the one that is not the default.
fn run_in_step(name: &str, frames: u64) -> Machine {
    let mut own = Machine::new(Rom::new(crate::read(name)));
    own.begin_boot();
    let mut machines = [own.clone().with_core(CoreKind::Armv4tEmu), own];
    for frame in 1..=frames {
        let [expected, actual] = machines.each_mut().map(|machine| {
            assert_eq!(machine.run(frame * FRAME_CYCLES), Ok(Stop::Reached), "{name}");
            let registers: [u32; 16] = std::array::from_fn(|n| machine.register(n));
            let mut events = Vec::new();
            machine.take_events(&mut events);
            (machine.now(), registers, events)
        });
        assert_eq!(actual, expected, "{name}, frame {frame}");
        for (addr, len) in [(0x0200_0000, 0x4_0000), (0x0300_0000, 0x8000)] {
            let same = machines[0].peek(addr, len) == machines[1].peek(addr, len);
            assert!(same, "{name}, frame {frame}: RAM at {addr:#X}");
        }
    }
    let [shim, _] = machines;
    shim
}

/// Long enough for the test cartridges, as `assert_has_finished` shows.
const TEST_FRAMES: u64 = 1000;

#[track_caller]
fn assert_has_finished(mut machine: Machine) {
    let pc = machine.register(15);
    assert_eq!(machine.run(machine.now() + 1), Ok(Stop::Reached));
    assert_eq!(machine.register(15), pc, "it is not on a branch to itself");
}

#[test]
#[ignore = "needs EARWITNESS_CORPUS"]
fn cores_agree_on_jsmolka() {
    for name in ["arm", "thumb", "memory", "bios", "nes"] {
        assert_has_finished(run_in_step(&format!("jsmolka/{name}.gba"), 60));
    }
}

#[test]
#[ignore = "needs EARWITNESS_CORPUS"]
fn cores_agree_on_fuzzarm() {
    for name in ["ARM_Any", "ARM_DataProcessing", "THUMB_Any", "THUMB_DataProcessing", "FuzzARM"] {
        assert_has_finished(run_in_step(&format!("fuzzarm/{name}.gba"), TEST_FRAMES));
    }
}

/// A whole game has what a sound driver alone has not: interrupts, halts and idle loops.
#[test]
#[ignore = "needs EARWITNESS_CORPUS"]
fn cores_agree_on_the_opening_of_games() {
    for name in ["firered.gba", "golden-sun.gba"] {
        run_in_step(name, 900);
    }
}
