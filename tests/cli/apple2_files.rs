//! Where sounds and the game's routine are found. The disks here are made up.

use serde_json::{Value, json};

use crate::apple2::{STAND_IN, another_build, resource};
use crate::disks::{nib, other_order, two_mg, woz};
use crate::support::Scratch;

const DOOR: [u8; 6] = [3, 1, 5, 30, 100, 0xFF];
const BELL: [u8; 5] = [2, 1, 20, 130, 0xFF];
/// Both rooms begin at track 3, sector 2 of their disks, and their sounds straddle a sector.
const ROOM: usize = (3 * 16 + 2) * 256;
const OFFSET: usize = 250;

/// Sound 8 is in room 1 on disk 1; sounds 39 and 40, which is broken, in room 2 on disk 2.
fn disks() -> [Vec<u8>; 2] {
    let mut disks = [vec![0; 143_360], vec![0; 143_360]];
    let index = &mut disks[0][142_080..];
    index[..2].copy_from_slice(&[0x31, 0x0A]);
    index[0x103..0x105].copy_from_slice(b"12");
    index[0x13B..0x13F].copy_from_slice(&[2, 3, 2, 3]);
    index[0x418..0x418 + 140].fill(0xFF);
    for (number, room, offset) in [(8, 1, OFFSET), (39, 2, OFFSET), (40, 2, OFFSET + 4)] {
        index[0x3D2 + number] = room;
        index[0x418 + 2 * number..][..2].copy_from_slice(&(offset as u16).to_le_bytes());
    }
    disks[1][143_104] = 0x32;
    for (disk, sound) in disks.iter_mut().zip([resource(&DOOR), resource(&BELL)]) {
        disk[ROOM + OFFSET..][..sound.len()].copy_from_slice(&sound);
    }
    disks
}

fn with_disks([first, second]: [Vec<u8>; 2]) -> Scratch {
    let scratch = Scratch::new();
    scratch.write("a", first);
    scratch.write("b", second);
    scratch
}

fn items(scratch: &Scratch, files: &str) -> Value {
    scratch.run(&format!("list {files} --json")).exits(0).json()["items"].take()
}

#[test]
fn disks_are_read_in_any_order_of_files_and_sectors() {
    let expected = items(&with_disks(disks()), "a b");
    assert_eq!((&expected[0]["id"], &expected[0]["type"]), (&json!("8"), &json!("3 (clicks)")));
    assert_eq!((&expected[1]["name"], expected[1]["seconds"].is_f64()), (&json!("Doorbell"), true));
    assert!(expected[2]["error"].as_str().unwrap().starts_with("room 2, offset 254"));
    let prodos = disks().map(|image| other_order(&image));
    assert_eq!(items(&with_disks(prodos.clone()), "b a"), expected);
    assert_eq!(items(&with_disks([disks()[0].clone(), two_mg(1, &prodos[1])]), "a b"), expected);
}

#[test]
fn a_missing_or_foreign_disk_is_named() {
    let scratch = with_disks(disks());
    scratch.run("list a").exits(0).says("it is on disk 2, which was not given");
    scratch.run("list b").fails_with("disk 1, which holds the index");
    scratch.run("list a a").fails_with("given twice");
    scratch.write("blank.dsk", vec![0; 143_360]);
    scratch.run("list blank.dsk").fails_with("blank.dsk: this Apple II disk is neither");
    scratch.write("a.d64", vec![0; 174_848]);
    scratch.run("list a.d64").fails_with("a.d64: this is a Commodore 64's disk");
}

#[test]
fn preservation_copies_give_the_same_sounds_and_their_damage_is_named() {
    let ([first, second], expected) = (disks(), items(&with_disks(disks()), "a b"));
    assert_eq!(items(&with_disks([woz(2, &first, 35), nib(&second)]), "a b"), expected);
    let mut damaged = nib(&second);
    damaged[3 * 6656..4 * 6656].fill(0xFF);
    let items = items(&with_disks([woz(1, &first, 35), damaged]), "a b");
    assert_eq!(items[0], expected[0]);
    assert!(items[1]["error"].as_str().unwrap().contains("16 sectors cannot be read"));
}

#[test]
fn extracted_files_give_the_same_sounds() {
    let scratch = with_disks(disks());
    let scrambled = |bytes: &[u8]| bytes.iter().map(|byte| !byte).collect::<Vec<u8>>();
    let [first, second] = disks();
    scratch.write("00.LFL", scrambled(&[&[0x32, 0], &first[142_082..142_080 + 1188]].concat()));
    scratch.write("01.lfl", scrambled(&first[ROOM..ROOM + 300]));
    scratch.write("02.LFL", scrambled(&second[ROOM..ROOM + 300]));
    let (extracted, whole) = (items(&scratch, "02.LFL 00.LFL 01.lfl"), items(&scratch, "a b"));
    assert_eq!((&extracted[0], &extracted[1]), (&whole[0], &whole[1]));
    assert_eq!(items(&scratch, "."), extracted);
    scratch.run("list 01.lfl").fails_with("00.LFL was not given");
    scratch.write("00.LFL", scrambled(&[&[0x32, 1], &first[142_082..142_080 + 1188]].concat()));
    scratch.run("list .").fails_with("00.LFL: this is the index of the Commodore 64's version");
}

#[test]
fn without_the_routine_nothing_falls_back_silently() {
    let scratch = with_disks(disks());
    scratch.run("compare a b").fails_with("give --against a trace, or --stand-in");
    scratch.run("record a b -i 8 --engine emulated -o -").fails_with("was not found");
    assert!(
        scratch
            .run("record a b -i 8 -o own.jsonl")
            .exits(0)
            .err
            .contains("using the native engine")
    );
    scratch.run("compare a b -i 8 --stand-in").exits(0).says("against stand-in");
    scratch.run("compare a b --against own.jsonl").exits(0).says("against own-recording");
}

#[test]
fn a_routine_on_the_disk_is_found_whichever_way_its_sectors_run() {
    let routine = another_build();
    // Upward, downward, and in physical order, where DOS sectors 0, 7 and 14 are neighbours.
    for sectors in [[4, 5, 6], [9, 8, 7], [0, 7, 14]] {
        let mut disks = disks();
        for (page, sector) in routine.chunks(256).zip(sectors) {
            disks[0][(10 * 16 + sector) * 256..][..256].copy_from_slice(page);
        }
        let scratch = with_disks(disks.map(|image| other_order(&image)));
        scratch.run("compare a b -i 8 -i 39").exits(0).says("against original");
    }
}

#[test]
fn a_routine_found_in_part_refuses_the_types_that_it_lacks() {
    let mut disks = disks();
    disks[0][10 * 4096..][..512].copy_from_slice(&another_build()[..512]);
    let scratch = with_disks(disks);
    scratch.write("chords.hex", "70 0D000014 0401 644B02 003C01 01");
    scratch.run("compare a b chords.hex -i 70").fails_with("found only in part");
}

#[test]
fn a_memory_dump_gives_its_routine_and_its_loaded_sounds() {
    let mut dump = vec![0; 0x1_0000];
    dump[0xD000..0xD300].copy_from_slice(STAND_IN);
    // In RAM the checksum is gone.
    dump[0x8123..][..10].copy_from_slice(&[&[10, 0, 6, 8], &DOOR[..]].concat());
    (dump[0x7549 + 8], dump[0x758F + 8]) = (0x81, 0x23);
    let scratch = Scratch::new();
    scratch.write("dump", dump);
    scratch.run("compare dump").exits(0).says("8 (Door open)").says("against stand-in");
}

#[test]
fn hex_reads_alike_however_it_was_pasted() {
    let scratch = Scratch::new();
    scratch.write("door.bin", [9, 0, 0, 0x14, 2, 1, 0x64, 0x8C, 0xFF]);
    let expected = items(&scratch, "door.bin")[0]["seconds"].take();
    let pastes = [
        ("09 00 00 14 02 01 64 8C FF", "0"),
        ("\u{FEFF}0900001402\r\n\r\n01648cff\r\n", "0"),
        ("0x09, 0x00, 0x00, 0x14,\n0x02, 0x01, 0x64, 0x8C, 0xFF,", "0"),
        (
            "ID\tDESCRIPTION\tDATA\n54\tClick Character Selection\t09 00 00 14 02 01 64 8C FF\n",
            "54",
        ),
        ("54 $09 $00 $00 $14 $02 $01 $64 $8C $FF # click", "54"),
        ("*4000.4008\r\n\r\n4000- 09 00 00 14 02 01 64 8C\r\n4008- FF\r\n*", "0"),
        ("4006- 09 00\n4008- 00 14 02 01 64 8C FF 55", "0"),
        ("00/4000:09 00 00 14 02 01 64 8C-......d.\n00/4008:FF-.", "0"),
        ("; A click\nclick:\n\t.byte $09,$00,$00,$14 ; header\n\t.BYTE 2, %1, 100, 0x8C, 255", "0"),
        ("* MERLIN\nCLICK DW 9\n DFB $00,$14\n HEX 0201648CFF", "0"),
        (
            "4000: 09 00 00  1 CLICK DB $09,$00,$00,$14\n4003: 14\n4004: 02 01 64  2  DB 2,1,100,140,255",
            "0",
        ),
        ("00/4000:09 00 00 14 02 01 64 8C  ... ..d.\n00/4008:FF  .", "0"),
        ("00000000: 0900 0014 0201 648c ff                   ......d..", "0"),
        ("4000- 09 00 00 14 02 01 64 8C\n4008- FF 00 00 00 00 00 00 00\n4010- 00 00 00", "0"),
        ("CLICK DA 9\n DS 1\n HEX 140201648CFF", "0"),
        ("1000 CLICK .HS 09.00.00.14.02.01.64.8C.FF", "0"),
        ("54 Face 09 00 00 14 02\n01 64 8C FF", "54"),
    ];
    for (text, id) in pastes {
        scratch.write("paste.txt", text);
        let items = items(&scratch, "paste.txt");
        assert_eq!(
            (&items[0]["id"], &items[0]["seconds"], &items[1]),
            (&json!(id), &expected, &Value::Null),
            "{text}"
        );
    }
}

#[test]
fn a_listing_may_hold_several_sounds_and_its_faults_are_named() {
    let scratch = Scratch::new();
    let click = "$09,0,0,$14,2,1,$64,$8C,$FF";
    scratch.write("a.s", format!("left: .byte {click}\nleft_end:\nface: .byte {click}\n00000Br 1   bell:\n00000Br 1  09 00 00 FF  .byte {click}"));
    let items = items(&scratch, "a.s");
    assert_eq!([0, 1, 2].map(|index| &items[index]["name"]), ["left", "face", "bell"]);
    for (text, cause) in [
        (".byte 9,0,0,$14,2,1\n.byte PITCH,$8C,$FF", "line 2: `PITCH` is no plain number"),
        ("4000- 09 00 00 14 02 01 64 8C\n4010- FF", "line 1: the sound should be 9 bytes long"),
        ("4000- 06 00 00 07 06 01 09 00\n4010- 64 8C FF", "line 2, after a jump in the addresses"),
        (".byte 6,0,0,7,6,1\n06 00 00 07 06 01", "line 2: these bytes have no directive"),
        ("4000- 09 00 00 14 02 01 6G 8C\n4008- FF", "line 1: `6G` is no hexadecimal byte"),
        ("4000- 06 00 00 07 06 01\n06 00 00 07 06 01", "line 2: these bytes have no address"),
    ] {
        scratch.write("a.txt", text);
        scratch.run("list a.txt").fails_with(&format!("a.txt: {cause}"));
    }
}

#[test]
fn a_mistyped_resource_is_refused_by_line_and_cause() {
    let scratch = Scratch::new();
    let cases = [
        ("09 00 00 14 02 01 64 8D FF", "the checksum in byte 3 is 14, but the data gives 15"),
        ("09 00 00 14 02 01 64 FF", "the sound should be 9 bytes long, but only 8"),
        ("09 00 00 14 02 01 64 8C FF FF", "the sound should be 9 bytes long, but has 10"),
        ("09 00 00 14 02 01 64 8C FG", "`FG` is no hexadecimal byte"),
        ("08 00 00 EB 02 01 64 8C", "the list of pitches lacks its end mark"),
        ("06 00 00 08 09 01", "there is no sound type 9"),
    ];
    for (text, cause) in cases {
        scratch.write("a.hex", format!("0C 00 00 D2 02 01 C8 82 FE FE 64 FF\n{text}"));
        scratch.run("list a.hex").fails_with(&format!("a.hex: line 2: {cause}"));
    }
}
