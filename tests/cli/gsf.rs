//! GSF files, made from the demo cartridge.

use std::io::{Cursor, Write};

use flate2::{Compression, write::ZlibEncoder};
use serde_json::Value;
use zip::write::{SimpleFileOptions, ZipWriter};

use crate::boot::{SOUND_ON, bytes, writes};
use crate::support::{DEMO, ROM_BASE, Scratch};

fn psf(program: &[u8], tags: impl AsRef<[u8]>) -> Vec<u8> {
    let mut encoder = ZlibEncoder::new(Vec::new(), Compression::fast());
    encoder.write_all(program).unwrap();
    let stream = encoder.finish().unwrap();
    let header = bytes(&[3, stream.len() as u32, crc32fast::hash(&stream)]);
    [b"PSF\x22", &header[..], b"res", &stream, b"[TAG]", tags.as_ref()].concat()
}

pub fn gsf(offset: usize, data: &[u8], tags: impl AsRef<[u8]>) -> Vec<u8> {
    let header = bytes(&[ROM_BASE, ROM_BASE + offset as u32, data.len() as u32]);
    psf(&[&header, data].concat(), tags)
}

/// Adds nothing to its libraries.
fn link(tags: impl AsRef<[u8]>) -> Vec<u8> {
    gsf(0, &[], tags)
}

fn zip(members: &[(&str, &[u8])]) -> Vec<u8> {
    let mut zip = ZipWriter::new(Cursor::new(Vec::new()));
    for (name, bytes) in members {
        zip.start_file(*name, SimpleFileOptions::default()).unwrap();
        zip.write_all(bytes).unwrap();
    }
    zip.finish().unwrap().into_inner()
}

/// The offset of the song table, whose first song the cartridge plays when it boots.
fn table(scratch: &Scratch) -> usize {
    scratch.profile()["song_table"].as_u64().unwrap() as usize - ROM_BASE as usize
}

/// Puts `song` first in the table.
fn pick(scratch: &Scratch, song: usize, tags: &str) -> Vec<u8> {
    let table = table(scratch);
    gsf(table, &DEMO[table + 8 * song..][..8], tags)
}

fn events(scratch: &Scratch, arguments: &str) -> Vec<Value> {
    let mut trace = scratch.record(&format!("{arguments} --length 1"));
    trace.retain(|line| line["kind"].is_string());
    trace
}

fn names(list: &Value) -> Vec<&str> {
    list.as_array().unwrap().iter().map(|it| it["name"].as_str().unwrap()).collect()
}

#[test]
fn a_nested_library_is_found_in_any_case_and_through_backslashes() {
    let scratch = Scratch::new();
    scratch.write("set/song.minigsf", link("_LIB=Libs\\FIRST.gsflib"));
    scratch.write("set/libs/first.gsflib", link("_lib=..\\Second.GSFLIB"));
    scratch.write("set/second.gsflib", gsf(0, DEMO, ""));
    let writes = |files: &str| {
        let events = events(&scratch, &format!("{files} --kinds write"));
        events
            .iter()
            .filter(|it| it["kind"] == "write")
            .take(100)
            .map(|it| [&it["t"], &it["addr"], &it["value"]].map(Value::as_u64))
            .collect::<Vec<_>>()
    };
    assert_eq!(writes("set/song.minigsf"), writes("--boot"));
    let header = &scratch.record("set/song.minigsf --length 0.1")[0];
    assert_eq!(names(&header["inputs"]), ["song.minigsf", "second.gsflib", "first.gsflib"]);
}

#[test]
fn a_gsf_with_mp2k_is_compared_on_its_own_start_up_code_and_any_other_says_why_not() {
    let scratch = Scratch::new();
    scratch.write("game.gsflib", gsf(0, DEMO, ""));
    scratch.write("waltz.minigsf", pick(&scratch, 1, "_lib=game.gsflib\nlength=3"));
    scratch
        .run("compare waltz.minigsf")
        .exits(0)
        .says("native by frame against stand-in; state, write, mix");
    scratch.run("record waltz.minigsf -o goldens").exits(0);
    scratch
        .run("verify goldens waltz.minigsf")
        .exits(0)
        .says("emulated to the cycle and native by frame");
    scratch.write("other.minigsf", gsf(0, &bytes(&SOUND_ON), "_lib=game.gsflib"));
    scratch.run("compare other.minigsf").fails_with("it does not initialise an MP2K driver");
}

#[test]
fn later_loads_win_up_to_the_first_gap() {
    let scratch = Scratch::new();
    scratch.write("game.gsflib", gsf(0, DEMO, ""));
    scratch.write("two.minigsf", pick(&scratch, 2, "_lib=game.gsflib"));
    scratch.write("two.gsflib", pick(&scratch, 2, ""));
    scratch.write("a.minigsf", pick(&scratch, 1, "_lib=game.gsflib\n_lib2=two.gsflib\n_lib4=no"));
    assert_ne!(events(&scratch, "two.minigsf"), events(&scratch, "--boot"));
    assert_eq!(events(&scratch, "a.minigsf"), events(&scratch, "two.minigsf"));
}

#[test]
fn an_optimised_set_plays_without_its_header_and_tables() {
    let scratch = Scratch::new();
    let mut image = DEMO.to_vec();
    image[4..0xC0].fill(0);
    image[table(&scratch)..][..24].fill(0);
    scratch.write("game.gsflib", gsf(0, &image, ""));
    scratch.write("a.minigsf", pick(&scratch, 0, "_lib=game.gsflib"));
    let values =
        |files| writes(&events(&scratch, files)).into_iter().map(|[addr, value, _]| (addr, value));
    assert!(values("a.minigsf").take(100).eq(values("--boot").take(100)));
    scratch.run("compare a.minigsf --length 1").exits(0);
}

#[test]
fn a_multiboot_program_starts_in_ewram() {
    let scratch = Scratch::new();
    let program = |address| bytes(&[&[address, address, 16], &SOUND_ON[..]].concat());
    scratch.write("a.gsf", psf(&program(0x0200_00C0), ""));
    assert_eq!(writes(&events(&scratch, "a.gsf")), [[0x0400_0084, 0x80, 0]]);
    scratch.run("list a.gsf").exits(0).says("2:30.000");
    scratch.write("a.gsf", psf(&program(0x0203_FFF8), ""));
    scratch.run("list a.gsf").fails_with("limit of 256 KiB for multiboot");
}

#[test]
fn a_zip_or_several_files_are_a_game_that_verify_reopens() {
    let scratch = Scratch::new();
    let members: [(&str, &[u8]); 5] = [
        ("Disc/B.minigsf", &pick(&scratch, 1, "_lib=GAME.gsflib\ntitle=Waltz\nlength=0.5")),
        ("Disc/a.minigsf", &link("_lib=game.gsflib\nlength=0.25")),
        ("Disc/c.minigsf", &link("_lib=notes.txt")),
        ("Disc/game.gsflib", &gsf(0, DEMO, "")),
        ("Disc/notes.txt", b"Ripped in 2004"),
    ];
    scratch.write("set.zip", zip(&members));
    members.iter().for_each(|(name, bytes)| scratch.write(name, bytes));
    for files in ["set.zip", "Disc/c.minigsf Disc/game.gsflib Disc/B.minigsf Disc/a.minigsf"] {
        let items = &scratch.run(&format!("list {files} --json")).exits(0).json()["items"];
        assert_eq!(names(items), ["a.minigsf", "Waltz", "c.minigsf"]);
        assert_eq!((&items[1]["id"], &items[1]["seconds"]), (&"1".into(), &0.5.into()));
    }
    scratch.run("record set.zip -o goldens").fails_with("_lib `notes.txt`: this is no PSF file");
    assert_eq!(scratch.names("goldens"), ["0.jsonl.zst", "1.jsonl.zst"]);
    scratch.run("verify goldens set.zip").exits(0);
    scratch.run("verify goldens/1.jsonl.zst Disc/B.minigsf").exits(0);
    scratch.write("Disc/game.gsflib", gsf(0, DEMO, "changed=1"));
    scratch.run("verify goldens/1.jsonl.zst Disc/B.minigsf").exits(2).says("skipped");
    scratch.run("list Disc/game.gsflib").fails_with("there is no song here");
}

#[test]
fn length_fade_and_volume_are_honoured_unless_overridden() {
    let scratch = Scratch::new();
    scratch.write("a.gsf", gsf(0, DEMO, "\u{FEFF}Length = 0:01,5\r\nFADE=0.5\r\nvolume=0.5\r\n"));
    let render = |options: &str| {
        scratch.run(&format!("render a.gsf --force -o a.wav{options}")).exits(0);
        scratch.samples("a.wav")
    };
    let (tagged, plain) = (render(""), render(" --length 2 --volume 1"));
    assert_eq!([tagged.len(), plain.len(), render(" --fade 0").len()], [192_000, 192_000, 144_000]);
    assert!(plain[..144_000].iter().zip(&tagged).all(|(plain, &half)| plain / 2 == half));
    let peak = |samples: &[i16]| samples[190_000..].iter().map(|it| it.abs()).max().unwrap();
    assert!(peak(&tagged) * 50 < peak(&plain));

    scratch.write("a.gsf", gsf(0, DEMO, "length=long\nvolume=NaN"));
    let ran = scratch.run("list a.gsf").exits(0).says("0:20.136");
    assert!(ran.err.contains("tag `length`: `long` is no time") && ran.err.contains("no volume"));
}

#[test]
fn titles_are_decoded_and_cannot_drive_the_terminal() {
    let scratch = Scratch::new();
    for (tags, title) in [
        ("utf8=1\ntitle=Pokémon".as_bytes(), "Pokémon"),
        (b"title=Pok\xE9mon\x92s \xE9l\xE9ment", "Pokémon’s élément"),
        (b"title=\x83\x5C\x83\x93\x83\x4F", "ソング"),
        (b"title=two\ntitle=lines", "two lines"),
        ("title=a\x1B[2J\u{9B}b".as_bytes(), "a\u{FFFD}[2J\u{FFFD}b"),
    ] {
        scratch.write("a.gsf", gsf(0, DEMO, tags));
        scratch.run("list a.gsf").exits(0).says(title);
    }
}

#[test]
fn credits_reach_rendered_files_but_not_their_names() {
    let scratch = Scratch::new();
    scratch.write("a.gsf", gsf(0, DEMO, "title=../é/x\ngame=Demo\nlength=0.25"));
    scratch.run("render a.gsf -o out").exits(0);
    scratch.run("render a.gsf -o out --format flac").exits(0);
    assert_eq!(scratch.names("out"), ["0.flac", "0.wav"]);
    let wav = scratch.read("out/0.wav");
    assert!(
        wav.ends_with("LIST\"\0\0\0INFOINAM\x08\0\0\0../é/x\0IPRD\x05\0\0\0Demo\0\0".as_bytes())
    );
    assert_eq!(wav[4..8], (wav.len() as u32 - 8).to_le_bytes());
    assert_eq!(scratch.samples("out/0.wav").len(), 24_000);
    assert!(String::from_utf8_lossy(&scratch.read("out/0.flac")).contains("TITLE=../é/x"));
}

#[test]
fn a_bad_library_is_refused() {
    let scratch = Scratch::new();
    scratch.write("outside.gsflib", gsf(0, DEMO, ""));
    scratch.write("set/cycle.gsflib", link("_lib2=A.minigsf"));
    scratch.write(
        "set/wide.gsflib",
        link((2..99).map(|n| format!("_lib{n}=0\n")).collect::<Vec<_>>().concat()),
    );
    scratch.write("set/folder/notes", "text");
    scratch.write("set/0", gsf(0, DEMO, ""));
    (1..=10).for_each(|n| scratch.write(&format!("set/{n}"), link(format!("_lib={}", n - 1))));
    #[cfg(unix)]
    std::os::unix::fs::symlink("../outside.gsflib", scratch.path("set/link")).unwrap();
    for (library, cause) in [
        (
            "cycle.gsflib",
            "a.minigsf: _lib `cycle.gsflib`: _lib2 `A.minigsf`: the libraries form a cycle",
        ),
        ("absent", "_lib `absent`: the library is missing"),
        ("10", "deeper than the limit of 10"),
        ("wide.gsflib", "limit of 64 loads"),
        (scratch.path("outside.gsflib").to_str().unwrap(), "not absolute"),
        ("C:\\sets\\0", "not absolute"),
        ("folder/../../outside.gsflib", "leaves the song's folder"),
        #[cfg(unix)]
        ("link", "leaves the song's folder"),
        ("folder", "no PSF file"),
        ("folder/notes", "no PSF file"),
    ] {
        scratch.write("set/a.minigsf", link(format!("_lib={library}")));
        scratch.run("list set/a.minigsf").fails_with(cause);
    }
    scratch.write("set/a.minigsf", link("_lib=9"));
    scratch.run("list set/a.minigsf").exits(0);
}

#[test]
fn a_damaged_or_swollen_file_is_refused() {
    let scratch = Scratch::new();
    let whole = gsf(0, DEMO, "");
    let mut flipped = whole.clone();
    flipped[100] ^= 1;
    let swollen = [bytes(&[ROM_BASE, ROM_BASE, 4]), vec![0; (32 << 20) + 1]].concat();
    let mut huge = vec![0; 129 << 20];
    huge[..4].copy_from_slice(b"PSF\x22");
    for (file, cause) in [
        (flipped, "a.gsf: bad checksum"),
        (whole[..10].to_vec(), "ends within its header"),
        (whole[..100].to_vec(), "cut short"),
        (b"PSF\x01".to_vec(), "another console"),
        (psf(&[0; 5], ""), "program is damaged"),
        (psf(&[0; 12], ""), "the entry point 0x00000000"),
        (psf(&bytes(&[ROM_BASE, u32::MAX, u32::MAX]), ""), "pass the limit of 32 MiB"),
        (psf(&swollen, ""), "inflates past the limit of 32 MiB"),
        (zip(&[("a.gsf", &huge)]), "unpacks to more than the limit of 128 MiB"),
        (zip(&[("a.minigsf", &link("_lib=b"))]), "missing from the zip"),
        (zip(&[("a.gsf", &whole)])[..200].to_vec(), "a.gsf: invalid Zip"),
    ] {
        scratch.write("a.gsf", file);
        scratch.run("list a.gsf").fails_with(cause);
    }
}

#[test]
fn a_golden_finds_its_set_in_a_folder_of_other_zips() {
    let scratch = Scratch::new();
    scratch.write("roms/set.zip", zip(&[("a.gsf", &gsf(0, DEMO, ""))]));
    scratch.write("roms/broken.zip", b"PK\x03\x04 and no more");
    scratch.run("record roms/set.zip --length 0.2 -o goldens/").exits(0);
    scratch.run("verify goldens roms").exits(0);
}
