//! Finding the driver, and overriding what is found.

use serde_json::json;

use crate::support::{Cartridge, DEMO, ROM_BASE, Scratch};

#[test]
fn list_gives_the_system_the_driver_and_string_ids() {
    let scratch = Scratch::new();
    scratch.write("game.gba", DEMO);
    let json = scratch.run("list game.gba --json").exits(0).json();
    assert_eq!(
        (&json["system"], &json["driver"]),
        (&json!("gba"), &json!("stand-in MP2K (pokemon)"))
    );
    let ids: Vec<_> =
        json["items"].as_array().unwrap().iter().map(|item| item["id"].clone()).collect();
    assert_eq!(ids, ["0", "1", "2"]);
}

#[test]
fn a_table_of_one_song_is_found() {
    let scratch = Scratch::new();
    let mut cartridge = Cartridge::new(&scratch);
    (1..3).for_each(|number| cartridge.set_entry(number, u32::MAX, u16::MAX));
    scratch.write("game.gba", &cartridge.image);
    scratch.run("list game.gba").exits(0).says("\n1 item\n");
}

#[test]
fn an_address_overrides_the_song_table_on_both_engines() {
    let scratch = Scratch::new();
    let mut cartridge = Cartridge::new(&scratch);
    let original = (scratch.profile()["song_table"].as_u64().unwrap() as u32 - ROM_BASE) as usize;
    let table = cartridge.append(&DEMO[original + 16..][..8].repeat(7));
    scratch.write("game.gba", &cartridge.image);
    let moved = format!("game.gba --address song-table={table:#x}");
    scratch.run(&format!("list {moved}")).exits(0).says("7 items");
    scratch.run(&format!("list {moved},songs=5")).exits(0).says("5 items");
    let events = |arguments: &str| {
        scratch.run(&format!("compare {arguments} --json")).exits(0).item()["events"].clone()
    };
    assert_eq!(events(&format!("{moved} -i 6")), events("game.gba -i 2"));
}

#[test]
fn a_wrong_address_is_refused_and_not_replaced_by_detection() {
    let scratch = Scratch::new();
    scratch.write("game.gba", DEMO);
    let vsync = scratch.profile()["code"]["vsync"].clone();
    scratch
        .run(&format!("list game.gba --address main={vsync}"))
        .fails_with("does not act as `main`");
    scratch.run("list game.gba --address start=0x08000000").fails_with("`start` is unknown");
    scratch.run("list game.gba --address init=0x1dd034").fails_with("not in the cartridge");
    scratch.run("list game.gba --symbols game.gba").fails_with("not an ELF file");
}

/// An ELF file that holds one absolute symbol.
fn elf(names: &[(&str, u32)]) -> Vec<u8> {
    let words =
        |words: &[u32]| words.iter().flat_map(|word| word.to_le_bytes()).collect::<Vec<u8>>();
    let header = [
        &b"\x7FELF\x01\x01\x01\0\0\0\0\0\0\0\0\0"[..],
        &words(&[2 | 40 << 16, 1, 0, 0, 52, 0, 52, 40 << 16, 3 | 2 << 16]),
    ]
    .concat();
    let (mut entries, mut text) = (vec![0; 16], vec![0]);
    for (name, value) in names {
        entries.extend(words(&[text.len() as u32, *value, 0, 0xFFF1_0010]));
        text.extend(name.bytes().chain([0]));
    }
    let size = entries.len() as u32;
    let symbols = words(&[0, 2, 0, 0, 172, size, 2, 1, 4, 16]);
    let strings = words(&[0, 3, 0, 0, 172 + size, text.len() as u32, 0, 0, 1, 0]);
    [header, vec![0; 40], symbols, strings, entries, text].concat()
}

#[test]
fn symbols_name_the_songs_and_a_name_picks_its_item() {
    let scratch = Scratch::new();
    let table = scratch.profile()["song_table"].as_u64().unwrap() as u32;
    let mut image = DEMO.to_vec();
    let at = (table - ROM_BASE) as usize;
    image.copy_within(at..at + 8, at + 16);
    let [first, second] =
        [at, at + 8].map(|at| u32::from_le_bytes(*image[at..].first_chunk().unwrap()));
    scratch.write("game.gba", image);
    scratch.write(
        "game.elf",
        elf(&[("gSongTable", table), ("$d", second), ("mus_one", second), ("mus_twice", first)]),
    );
    let run = |arguments: &str| scratch.run(&format!("{arguments} game.gba --symbols game.elf"));
    run("compare --length 0.2 -i MUS_ONE").exits(0).says("1 (mus_one)");
    run("list -i mus_twice").fails_with("2 items have the name `mus_twice`; give an id: 0, 2");
    run("list -i mus_none").fails_with("there is no item `mus_none`");
    assert_eq!(scratch.record("-i doorbell")[0]["item"], "39");
}

#[test]
fn symbols_override_detection() {
    let scratch = Scratch::new();
    scratch.write("game.gba", DEMO);
    let second_entry = scratch.profile()["song_table"].as_u64().unwrap() as u32 + 8;
    scratch.write("game.elf", elf(&[("gSongTable", second_entry)]));
    scratch.run("list game.gba --symbols game.elf").exits(0).says("2 items");
    scratch.write("other.elf", elf(&[("main", ROM_BASE)]));
    scratch.run("list game.gba --symbols other.elf").fails_with("none of MP2K's symbols");
}

#[test]
fn our_songs_play_on_a_cartridge_that_fills_the_whole_address_space() {
    let scratch = Scratch::new();
    let mut image = DEMO.to_vec();
    image.resize(32 << 20, 0xA5);
    scratch.write("game.gba", image);
    scratch.run("compare --driver game.gba -i 2").exits(0);
}

#[test]
fn the_stand_in_agrees_with_the_native_driver_on_every_test_song() {
    let scratch = Scratch::new();
    scratch.write("game.gba", DEMO);
    let json = scratch.run("compare --driver game.gba --length 3 --json").exits(0).json();
    assert!(json["items"].as_array().unwrap().len() >= 25);
}
