//! Tells the revisions apart by the code of the mixer that really runs.

use sha2::{Digest, Sha256};

use crate::gba::{FRAME_CYCLES, Stop};
use crate::mp2k::guest::Guest;
use crate::mp2k::revision::Revision;

/// The length of each mixer's code, and the start of its [`digest`]: from FireRed and Ruby, Sonic
/// Advance 2, The Minish Cap's library, and The Broken Seal.
const KNOWN: [(Revision, usize, &str); 4] = [
    (Revision::Pokemon, 0x704, "7a5e584ab249dec2"),
    (Revision::Stereo, 0x3A4, "5162e5287ed89237"),
    (Revision::Mono, 0x330, "175b110bc90fc3cd"),
    (Revision::GoldenSun, 0x7A0, "99895e61381d43c9"),
];

/// The revision whose mixer is the first code in RAM that `main` reaches.
pub fn identify(guest: &Guest, main: u32) -> Revision {
    let Some(entry) = first_in_ram(guest.clone(), main) else { return Revision::Unknown };
    let is_known = |&(_, bytes, known): &(_, usize, &str)| {
        guest.ram(entry, bytes).is_ok_and(|code| digest(code).starts_with(known))
    };
    KNOWN.into_iter().find(is_known).map_or(Revision::Unknown, |known| known.0)
}

fn first_in_ram(mut guest: Guest, main: u32) -> Option<u32> {
    let machine = &mut guest.machine;
    let deadline = machine.now() + FRAME_CYCLES;
    machine.begin_call(main, &[]);
    while machine.now() < deadline && machine.run(machine.now() + 1) == Ok(Stop::Reached) {
        if machine.peek(machine.register(15), 2).is_some() {
            return Some(machine.register(15));
        }
    }
    None
}

/// Leaves out the words that could be addresses, which differ from game to game.
fn digest(code: &[u8]) -> String {
    let words =
        code.as_chunks::<4>().0.iter().filter(|word| !matches!(word[3], 0x02 | 0x03 | 0x08 | 0x09));
    hex::encode(words.fold(Sha256::new(), Sha256::chain_update).finalize())
}
