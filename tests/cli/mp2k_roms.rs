//! `export --to rom`: cartridges that play one song by themselves.

use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::Value;

use crate::support::{DEMO, HACK, Scratch};

const HEADER: std::ops::Range<usize> = 4..0xC0;

fn of_kind<'a>(trace: &'a [Value], kind: &'a str) -> impl Iterator<Item = &'a Value> {
    trace.iter().filter(move |event| event["kind"] == kind)
}

fn samples(trace: &[Value], fifo: &str) -> Vec<u8> {
    let blocks = of_kind(trace, "dac").filter(|event| event["fifo"] == fifo);
    blocks.flat_map(|it| BASE64_STANDARD.decode(it["samples"].as_str().unwrap()).unwrap()).collect()
}

/// Checks the writes and the samples of a cartridge against those of `item`, and the frames and
/// cycles against `docs/mp2k-exports.md`.
#[track_caller]
fn assert_plays(scratch: &Scratch, cartridge: &str, item: &str) {
    let [own, booted] = [item, &format!("{cartridge} --boot")]
        .map(|input| scratch.record(&format!("{input} --length 2 --kinds write,dac")));
    let count = of_kind(&own, "write").count();
    assert!(count > 50, "{item}: {count} writes");
    assert_eq!(of_kind(&booted, "write").count(), count, "{item}");
    for (own, booted) in of_kind(&own, "write").zip(of_kind(&booted, "write")) {
        for field in ["addr", "size", "value", "pc"] {
            assert_eq!(own[field], booted[field], "{item}: {own} and {booted}");
        }
        let later = |field: &str| booted[field].as_i64().unwrap() - own[field].as_i64().unwrap();
        if own["frame"] != 0 {
            assert!(later("frame") == 2 && (200..500).contains(&later("t")), "{own} and {booted}");
        }
    }
    for fifo in ["a", "b"] {
        let expected = samples(&own, fifo);
        assert!(expected.iter().any(|&it| it != expected[0]), "{item} is silent");
        assert!(samples(&booted, fifo) == expected, "{item}: FIFO {fifo}");
    }
}

#[test]
fn each_cartridge_of_a_folder_plays_its_song() {
    let scratch = Scratch::new();
    scratch.write("game.gba", DEMO);
    scratch.run("export game.gba --to rom -o roms").exits(0);
    assert_eq!(scratch.names("roms"), ["0.gba", "1.gba", "2.gba"]);
    for song in 0..3 {
        let name = format!("roms/{song}.gba");
        assert_plays(&scratch, &name, &format!("game.gba -i {song}"));
        let image = scratch.read(&name);
        assert_eq!((image[3], &image[HEADER]), (0xEA, &DEMO[HEADER]));
    }
}

#[test]
fn the_demo_a_second_table_and_our_songs_on_a_driver_are_exported() {
    let scratch = Scratch::new();
    scratch.write("hack.gba", HACK);
    for item in ["-i 0", "hack.gba -i 1", "hack.gba -i B0", "--driver hack.gba -i 2"] {
        scratch.run(&format!("export {item} -o song.gba --force")).exits(0);
        assert_plays(&scratch, "song.gba", item);
    }
}

#[test]
fn a_padded_cartridge_keeps_its_size_and_a_wrong_checksum_is_repaired() {
    let (scratch, mut image) = (Scratch::new(), DEMO.to_vec());
    image.resize(1 << 20, 0xFF);
    image[0xBD] ^= 0x55;
    scratch.write("game.gba", &image);
    scratch.run("export game.gba -i 0 -o song.gba").exits(0);
    let song = scratch.read("song.gba");
    assert_eq!((song.len(), &song[HEADER]), (image.len(), &DEMO[HEADER]));
    assert_plays(&scratch, "song.gba", "game.gba -i 0");
}

#[test]
fn what_cannot_become_a_cartridge_is_an_error_and_the_game_survives() {
    let scratch = Scratch::new();
    scratch.write("game.gba", DEMO);
    scratch.write("play.txt", "0 start 0\n1 end");
    scratch.write("doom.wad", include_bytes!("../../roms/doom/demo.wad"));
    let mut full = DEMO.to_vec();
    full.resize(32 << 20, 0);
    full[(32 << 20) - 1] = 1;
    scratch.write("full.gba", full);
    for (arguments, message) in [
        ("game.gba", "3 items do not fit one file"),
        ("game.gba -i 0 --length 1", "a length or an engine does not apply"),
        ("game.gba --scenario play.txt", "not a scenario"),
        ("game.gba --boot", "only from an MP2K cartridge"),
        ("doom.wad", "only from an MP2K cartridge"),
        ("full.gba -i 0", "the cartridge is full"),
    ] {
        scratch.run(&format!("export {arguments} -o song.gba")).exits(2).complains(message);
    }
    assert!(!scratch.path("song.gba").exists());
    scratch.run("export game.gba -i 0 -o game.gba --force").exits(2);
    assert!(scratch.read("game.gba") == DEMO);
}
