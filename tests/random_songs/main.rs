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
fn the_bundled_random_banks_are_the_generators() {
    let banks = [
        ("random-long.bin", 110, generate::Mixer::Other),
        ("random-hq.bin", 40, generate::Mixer::Hq4),
    ];
    for (name, songs, mixer) in banks {
        let bank = generate::bank(1, songs, 2, false, mixer);
        let path = format!("{}/{name}", env!("CARGO_TARGET_TMPDIR"));
        std::fs::write(&path, &bank).unwrap();
        let bundled = std::fs::read(format!("{}/roms/gba/{name}", env!("CARGO_MANIFEST_DIR")));
        assert!(bank == bundled.unwrap(), "see {path}");
    }
}
