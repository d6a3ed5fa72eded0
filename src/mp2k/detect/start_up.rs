//! Finds a mixer that the game's start-up code copies to RAM, where the library's initialisation
//! usually does that.

use crate::cpu::arm::PC;
use crate::gba::{FRAME_CYCLES, Image, Stop};
use crate::mp2k::data::Data;
use crate::mp2k::guest::{Guest, START_UP_FRAMES};

/// Enough of the mixer to find its one copy in the cartridge.
const SAMPLE_BYTES: usize = 64;
/// How far the copy is followed either way from the mixer's entry. The largest mixer is 4 KiB.
const REACH_BYTES: u32 = 0x2000;

/// The block of the cartridge that one of `mains` needs in RAM: from, to, and bytes. `booted` has run
/// `init` without it.
pub fn copied_code(data: &Data, init: u32, booted: &Guest, mains: &[u32]) -> Option<[u32; 3]> {
    let mut entries = mains.iter().filter_map(|&main| first_in_ram(booted.clone(), main));
    let entry = entries.find(|&entry| booted.word(entry) == 0)?;
    let mut game = Guest::of_machine(Image::of_cartridge(data.rom.clone()).machine());
    game.run_to(Some(init), START_UP_FRAMES).ok()?;
    let sample = game.ram(entry, SAMPLE_BYTES).ok().filter(|_| game.word(entry) != 0)?;
    let source = data.find(sample).next()?;
    let is_copied = |distance: u32| {
        let address = entry.wrapping_add(distance);
        game.ram(address, 4).is_ok()
            && game.word(address) == data.word(source.wrapping_add(distance))
    };
    let distances = || (4..REACH_BYTES).step_by(4);
    let before = distances().take_while(|it| is_copied(it.wrapping_neg())).last().unwrap_or(0);
    let after = distances().take_while(|&it| is_copied(it)).last().unwrap_or(0);
    Some([source - before, entry - before, before + after + 4])
}

/// The word that holds the first instruction in RAM that `routine` reaches.
fn first_in_ram(mut guest: Guest, routine: u32) -> Option<u32> {
    let machine = &mut guest.machine;
    let deadline = machine.now() + FRAME_CYCLES;
    machine.begin_call(routine, &[]);
    while machine.now() < deadline && machine.step(deadline) == Ok(Stop::Reached) {
        if machine.peek(machine.register(PC), 2).is_some() {
            return Some(machine.register(PC) & !3);
        }
    }
    None
}
