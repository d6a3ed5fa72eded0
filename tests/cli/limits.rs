//! Past each limit in `docs/limits.md` that a small or sparse file can reach, the refusal is clear
//! and needs little memory.

use std::fmt::Write as _;

use crate::disks::{bootable, prodos, woz};
use crate::doom_driver::{bank, mus};
use crate::support::{DEMO, Scratch};
use crate::wad::{Wad, longs};

const HEADER: &str = "{\"earwitness\":1,\"system\":\"gba\",\"timing\":\"frame\"}\n";

#[track_caller]
fn refuses(scratch: &Scratch, arguments: &str, cause: &str) {
    scratch.shell(&format!("ulimit -v 1048576; earwitness --jobs 2 {arguments}")).fails_with(cause);
}

fn sparse(scratch: &Scratch, name: &str, head: &[u8], size: u64) {
    scratch.write(name, head);
    std::fs::File::options().write(true).open(scratch.path(name)).unwrap().set_len(size).unwrap();
}

fn numbered(count: usize, line: impl Fn(usize) -> String) -> String {
    (0..count).map(line).collect()
}

#[test]
fn files() {
    let scratch = Scratch::new();
    sparse(&scratch, "huge", b"anything", 8 << 30);
    sparse(&scratch, "huge.gba", DEMO, 8 << 30);
    sparse(&scratch, "huge.cue", b"FILE a BINARY\nTRACK 01 AUDIO\nINDEX 01 00:00:00\n", 8 << 30);
    refuses(&scratch, "list huge", "limit of 256 MiB");
    refuses(&scratch, "list /dev/zero", "limit of 256 MiB");
    refuses(&scratch, "list huge.gba", "at most 32 MiB");
    refuses(&scratch, "list huge.cue", "1 MiB");
    refuses(&scratch, "list --scenario huge", "limit of 256 KiB");
    scratch.write("long.cue", "FILE huge BINARY\nTRACK 01 AUDIO\nINDEX 01 00:00:00\n");
    sparse(&scratch, "huge", b"", 2352 << 23);
    refuses(&scratch, "list long.cue", "1000 minutes");
}

#[test]
fn apple_ii_disks() {
    let scratch = Scratch::new();
    sparse(&scratch, "huge.woz", b"WOZ2\xFF\n\r\n", 8 << 30);
    refuses(&scratch, "list huge.woz", "limit of 33 MiB");
    let mut long_track = woz(2, &bootable(&[0x60]), 1);
    long_track[260..264].fill(0xFF);
    scratch.write("long.woz", long_track);
    refuses(&scratch, "list long.woz --boot", "limit of 262144 bits");
    // A chain of directory blocks, whose entries all name the same large file.
    let mut volume = prodos(&[("A", 6, 0, &vec![1; 60_000])], 65_535);
    let entries = volume[1024 + 4 + 2 * 39..][..39].repeat(13);
    for block in [2].into_iter().chain(200..65_535) {
        volume[512 * block + 2..][..2].copy_from_slice(&(block as u16 + 1).max(200).to_le_bytes());
        if block > 2 {
            volume[512 * block + 4..][..entries.len()].copy_from_slice(&entries);
        }
    }
    scratch.write("many.po", volume);
    refuses(&scratch, "list many.po", "limit of 1024 binary files");
}

#[test]
fn runs() {
    let scratch = Scratch::new();
    refuses(&scratch, "record -i 0 --length 6:00:01 -o a", "limit of 6 hours");
    refuses(&scratch, "record -i D_RUNNIN --loops 4000000000 -o a", "limit of 6 hours");
    refuses(&scratch, "record -i 0 --loops 4000000000 -o a", "limit of 6 hours");
    refuses(&scratch, "render -i 0 --length 6:00:00 --rate 96000 -o a.wav", "4 GiB");
    scratch.write("late.txt", "0 map MAP01\n99999999999t end");
    refuses(&scratch, "list --scenario late.txt", "limit of 6 hours");
    scratch.write("book.txt", "0 world 1");
    refuses(&scratch, "record --scenario book.txt --loops 4000000000 -o a", "limit of 6 hours");
}

#[test]
fn traces() {
    let scratch = Scratch::new();
    sparse(&scratch, "line", HEADER.as_bytes(), 8 << 30);
    refuses(&scratch, "diff line line", "a line is longer than the limit");
    scratch
        .write("busy", HEADER.to_owned() + &"{\"kind\":\"toggle\",\"frame\":0}\n".repeat(101_000));
    refuses(&scratch, "diff busy busy", "limit of 100000 events");
    scratch.write("late", HEADER.to_owned() + "{\"kind\":\"toggle\",\"frame\":4000000000}");
    for command in ["diff late late", "render late -o a.wav", "export late -o a.csv"] {
        refuses(&scratch, command, "limit of 6 hours");
    }
    let line = |members: String| format!("{{\"frame\":0,{members}}}\n");
    scratch.write(
        "name",
        HEADER.to_owned()
            + &line(format!(r#""kind":"cue","action":"play","item":"{}""#, "a".repeat(257))),
    );
    refuses(&scratch, "diff name name", "limit of 256 bytes");
    let mix = line(format!(
        r#""kind":"mix","period":1,"left":"{0}","right":"{0}""#,
        "AAAA".repeat(100_000)
    ));
    scratch.write(
        "heavy",
        zstd::encode_all((HEADER.to_owned() + &mix.repeat(20)).as_bytes(), 1).unwrap(),
    );
    refuses(&scratch, "diff heavy heavy", "limit of 8 MiB of events");
    let state = |unit: usize, field: usize| {
        format!(
            "{{\"kind\":\"state\",\"frame\":0,\"unit\":\"u{unit}\",\"set\":{{\"f{field}\":1}}}}\n"
        )
    };
    scratch.write("units", HEADER.to_owned() + &numbered(1_100, |n| state(n, 0)));
    scratch.write("fields", HEADER.to_owned() + &numbered(300, |n| state(0, n)));
    refuses(&scratch, "diff units units", "limit of 1024 units");
    refuses(&scratch, "diff fields fields", "limit of 256 fields");
}

#[test]
fn wads() {
    let scratch = Scratch::new();
    sparse(&scratch, "many.wad", &[b"PWAD", &longs(&[1 << 26, 12])[..]].concat(), 8 << 30);
    refuses(&scratch, "list many.wad", "more than the limit of 1048576");
    let entry = [&longs(&[0, 1_600])[..], b"D_A\0\0\0\0\0"].concat();
    scratch.write("shared.wad", [b"PWAD", &longs(&[100, 12])[..], &entry.repeat(100)].concat());
    refuses(&scratch, "list shared.wad", "its lumps overlap");

    let blocks = (0..2_100).fold(String::new(), |mut text, n| {
        writeln!(text, "map M{n} {{ }}").unwrap();
        text
    });
    let lumps = [
        ("record", "D_A", mus(&vec![0; 5 << 20]), "limit of 4 MiB"),
        ("list", "MUSINFO", vec![b' '; 2 << 20], "1 MiB"),
        ("list", "UMAPINFO", blocks.into_bytes(), "2048"),
    ];
    for (command, name, lump, cause) in lumps {
        scratch.write("a.wad", Wad::iwad().lump("GENMIDI", bank()).lump(name, lump).bytes());
        refuses(
            &scratch,
            &format!("{command} a.wad{}", if command == "record" { " -o a" } else { "" }),
            cause,
        );
    }
}

#[test]
fn captures() {
    let scratch = Scratch::new();
    // The same write again and again changes nothing, and takes no time.
    scratch
        .write("a.vgm", [&b"Vgm "[..], &[0; 60], &[0x5A, 0xB0, 0x21].repeat(10_001_000)].concat());
    refuses(&scratch, "diff a.vgm a.vgm", "limit of 10000000 commands");
}
