//! Tells the revisions apart by the code of the mixer that really runs.

use sha2::{Digest, Sha256};

use crate::gba::{FRAME_CYCLES, Stop};
use crate::mp2k::guest::Guest;
use crate::mp2k::mixer::Fingerprint;
use crate::mp2k::revision::Revision;

/// The revision whose mixer is the first code in RAM that `main` reaches.
pub fn identify(guest: &Guest, main: u32) -> Revision {
    let Some(entry) = first_in_ram(guest.clone(), main) else { return Revision::UNKNOWN };
    let matches = |Fingerprint { code_bytes, digest_start }| {
        guest.ram(entry, code_bytes).is_ok_and(|code| digest(code).starts_with(digest_start))
    };
    let runs = |revision: &Revision| revision.mixer().is_some_and(|it| matches(it.fingerprint()));
    Revision::ALL.iter().copied().find(runs).unwrap_or(Revision::UNKNOWN)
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

/// The SHA-256 of `code`, without the words that could be addresses, which differ from game to
/// game.
fn digest(code: &[u8]) -> String {
    let words =
        code.as_chunks::<4>().0.iter().filter(|word| !matches!(word[3], 0x02 | 0x03 | 0x08 | 0x09));
    hex::encode(words.fold(Sha256::new(), Sha256::chain_update).finalize())
}
