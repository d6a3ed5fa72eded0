//! Differential tests against the stand-in. `tests/corpus/` runs the same against real drivers.

mod check;
mod generate;

use earwitness::engine::File;

fn stand_in() -> check::Driver {
    check::Driver::new(File::new("demo.gba", include_bytes!("../../roms/gba/demo.gba")))
}

#[test]
fn random_songs_are_same() {
    stand_in().check_songs(50);
}

#[test]
fn random_scenarios_are_same() {
    stand_in().check_scenarios(10);
}

/// On a mismatch, the generator's bank is left in Cargo's folder for temporary files.
#[test]
fn the_bundled_random_bank_is_the_generators() {
    let bank = generate::bank(1, 110, 2, false, generate::Mixer::Other);
    let path = concat!(env!("CARGO_TARGET_TMPDIR"), "/random-long.bin");
    std::fs::write(path, &bank).unwrap();
    assert!(bank == include_bytes!("../../roms/gba/random-long.bin"), "see {path}");
}
