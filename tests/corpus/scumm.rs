//! The first page of Maniac Mansion's own routine, which holds the dispatcher and type 1.

use earwitness::engine::{File, Length, Setup};
use earwitness::harness::{Library, compare};
use earwitness::trace::Reference;
use sha2::{Digest, Sha256};

#[test]
#[ignore = "needs EARWITNESS_CORPUS"]
fn types_0_1_and_6_equal_the_games_code_to_the_cycle() {
    // Off any page boundary, so that only its hash can find it.
    let dump = File::new("dump", [vec![0; 77], crate::read("maniac-page.bin")].concat());
    for seed in 0..1000_u32 {
        let random = Sha256::digest(seed.to_le_bytes());
        let kind = [0, 6].get(seed as usize % 20).copied().unwrap_or(1);
        let body = [kind, random[0] % 3 + 1, random[1], random[2], random[3], random[4], random[5]];
        let checksum = body.iter().fold(0, |sum, byte| sum ^ byte);
        let sound = File::new("sound", [&[11, 0, 0, checksum][..], &body].concat());
        let library = Library::open(&[sound, dump.clone()], &Setup::default()).unwrap();
        let entry = library.entry("0").unwrap();
        let is_short = entry.game.item("0", 1).is_ok_and(|item| item.cycles < 5_000_000);
        let outcome = compare(
            &entry,
            if is_short { Length::DEFAULT } else { Length::Cycles(5_000_000) },
            None,
        )
        .unwrap();
        assert_eq!(outcome.reference, Reference::Original);
        assert!(outcome.divergence.is_none(), "{body:?}: {:#?}", outcome.divergence);
    }
}
