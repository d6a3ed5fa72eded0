//! `--boot` on Apple II disks.

use crate::apple2_programs::gaps;
use crate::disks::{BYTES, TONE, bootable, nib, other_order, prodos, two_mg, woz};
use crate::support::Scratch;

/// The tone, and then a jump to itself, for a boot sector.
fn tone_and_halt() -> Vec<u8> {
    [&TONE[..13], b"\x4C\x0E\x08"].concat()
}

#[test]
fn every_kind_of_image_boots_and_is_verified() {
    let (scratch, image) = (Scratch::new(), bootable(&tone_and_halt()));
    for (name, file) in [
        ("a.dsk", image.clone()),
        ("a.po", other_order(&image)),
        ("a.2mg", two_mg(0, &image)),
        ("a.nib", nib(&image)),
        ("a.woz", woz(2, &image, 35)),
    ] {
        scratch.write(name, file);
        assert_eq!(gaps(&scratch, &format!("{name} --boot --length 2")), [510; 9]);
        scratch
            .run(&format!("record {name} --boot -o goldens/{name}.jsonl"))
            .exits(0)
            .complains("boot ROM");
    }
    scratch.run("verify goldens .").exits(0).says("5 same").says("against original");
}

#[test]
fn a_scenario_changes_the_disk_and_presses_a_key() {
    let scratch = Scratch::new();
    // Waits for a key, and boots again.
    scratch.write("a.dsk", bootable(b"\xAD\x00\xC0\x10\xFB\x8D\x10\xC0\x4C\x00\xC6"));
    scratch.write("b.woz", woz(1, &bootable(&tone_and_halt()), 35));
    scratch.write("s.txt", "2 disk 2\n3 key return\n5 end");
    assert_eq!(gaps(&scratch, "a.dsk b.woz --boot --scenario s.txt"), [510; 9]);
    scratch.run("record a.dsk b.woz --boot -o -").fails_with("reading the keyboard");
    scratch.run("list a.dsk --boot --scenario s.txt").fails_with("line 1: `2` is not from 1 to 1");
}

#[test]
fn prodos_is_loaded_for_a_boot_sector_that_copies_the_boot_rom() {
    let scratch = Scratch::new();
    let pause = b"\xA9\xFF\x20\xA8\xFC";
    let system = [&b"\xA5\x43\xC9\x60\xD0\xFE"[..], pause, &TONE[..13], b"\x4C\x69\xFF"].concat();
    for (name, status) in [("PRODOS", 0), ("OTHER", 2)] {
        let mut image = prodos(&[(name, 0xFF, 0, &system)], 280);
        image[..4].copy_from_slice(b"\x01\xAD\x63\xC6");
        scratch.write("a.po", image);
        let ran = scratch.run("record a.po --boot -o -").exits(status);
        assert_eq!(
            ran.out.matches("\"kind\":\"toggle\"").count(),
            if status == 0 { 10 } else { 0 }
        );
        assert_eq!(ran.err.contains("your Disk II controller's ROM with --rom"), status == 2);
    }
    // With the user's own controller ROM, any of it can be read.
    scratch.write("card", include_bytes!("../../roms/apple2/boot.bin"));
    scratch.write("a.dsk", bootable(&[b"\xAD\x63\xC6", &TONE[..13], b"\x4C\x69\xFF"].concat()));
    assert_eq!(gaps(&scratch, "a.dsk --boot --rom card"), [510; 9]);
}

#[test]
fn the_click_of_prodos_does_not_count_as_the_programs_sound() {
    // Clicks, tests for a 65C02, and clears the screen.
    let start = b"\x2C\x30\xC0\x2C\x30\xC0\x1A\x20\x58\xFC";
    let pause = b"\xA9\xFF\x20\xA8\xFC";
    let install = [&pause[..], b"\xA9\x4C\x8D\x00\xBF", pause].concat();
    let show_no = b"\xA9\xCE\x8D\x00\x04\xA9\x0F\x8D\x01\x04";
    let to_monitor = b"\x4C\x69\xFF";
    let boot = |parts: &[&[u8]]| {
        let (scratch, system) = (Scratch::new(), [start, &parts.concat()[..]].concat());
        let mut image = prodos(&[("PRODOS", 0xFF, 0, &system)], 280);
        image[..4].copy_from_slice(b"\x01\xAD\x63\xC6");
        scratch.write("a.po", image);
        scratch.run("record a.po --boot -o -")
    };
    let played = boot(&[&install, &TONE[..13], to_monitor]).exits(0).says("\"original\"");
    assert!(
        played.out.contains("\"events\":12") && !played.err.contains("65c02"),
        "{}",
        played.err
    );
    boot(&[&install, to_monitor]).exits(0).complains("the program made no sound");
    boot(&[&install, b"\x20\x0C\xFD"]).fails_with("reading the keyboard");
    boot(&[b"\xB8\x50\xFE"]).fails_with("the boot stopped");
    boot(&[show_no, to_monitor])
        .complains("the boot stopped")
        .fails_with("the screen ends with \"NO\"");
}

#[test]
fn a_disk_that_cannot_boot_says_why() {
    let scratch = Scratch::new();
    for (file, options, cause) in [
        (vec![0; BYTES], "", "the boot sector is empty"),
        (vec![0xFF; 232_960], "", "no boot sector in the 16-sector format"),
        (prodos(&[], 1600), "", "no 5.25-inch disk"),
        (bootable(b"\x4C\x00\xE0"), "", "needs Applesoft BASIC at $E000"),
        (bootable(&TONE), " --poke 0x0=00", "--poke does not apply to a booted disk"),
    ] {
        scratch.write("a", file);
        scratch.run(&format!("record a --boot{options} -o -")).fails_with(cause);
    }
    scratch.run("list a").fails_with("--boot starts it");
}
