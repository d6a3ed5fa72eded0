//! Discs from the command line: what is listed, muted and written.

use std::fs;
use std::io::{Seek, SeekFrom, Write};

use earwitness::cd::{SECTOR_BYTES, Sector, msf};

use crate::support::Scratch;

const LEAK: usize = 4_600;

fn music(bytes: usize) -> impl Iterator<Item = u8> {
    (0..bytes as u32).map(|index| (index.wrapping_mul(2_654_435_761) >> 24) as u8)
}

fn scrambled(first: i32) -> impl Iterator<Item = u8> {
    (first..).flat_map(|lba| Sector::new(lba, &[0; _]).scrambled())
}

fn cue(image: &str, starts: &[u32]) -> String {
    let track =
        |(number, &start)| format!("  TRACK {number:02} AUDIO\r\n    INDEX 01 {}\r\n", msf(start));
    let tracks: Vec<String> = (2..).zip(starts).map(track).collect();
    format!(
        "FILE \"{image}\" BINARY\r\n  TRACK 01 MODE1/2352\r\n    INDEX 01 00:00:00\r\n{}",
        tracks.concat()
    )
}

/// An install whose tracks 2 and 3 last a second each. Returns their bytes too.
fn install() -> (Scratch, Vec<u8>) {
    let audio: Vec<u8> = scrambled(2)
        .skip(SECTOR_BYTES - 24)
        .take(LEAK)
        .chain(music(150 * SECTOR_BYTES - LEAK))
        .collect();
    let scratch = Scratch::new();
    scratch.write("gog/GAME.GOG", [&[0; 4 * SECTOR_BYTES][..], &audio].concat());
    scratch.write("gog/Game.Ins", cue("game.gog", &[4, 79]));
    scratch.write("gog/REDGUARD/world.ini", "[world]\nworld_redbook[0]=3\nworld_redbook[5]=3\n");
    (scratch, audio)
}

fn bytes(scratch: &Scratch, name: &str) -> Vec<u8> {
    scratch.samples(name).into_iter().flat_map(i16::to_le_bytes).collect()
}

#[test]
fn only_the_leak_is_muted_and_raw_keeps_it() {
    let (scratch, mut audio) = install();
    scratch.run("render gog --raw -o raw").exits(0);
    assert!([bytes(&scratch, "raw/2.wav"), bytes(&scratch, "raw/3.wav")].concat() == audio);

    let ran = scratch.run("render gog -o clean").exits(0);
    assert!(ran.err.contains("track 2: bytes 0..4600 (samples 0..1150) are proved to be data"));
    audio[..LEAK].fill(0);
    assert!([bytes(&scratch, "clean/2.wav"), bytes(&scratch, "clean/3.wav")].concat() == audio);
    assert_eq!(
        hound::WavReader::open(scratch.path("clean/2.wav")).unwrap().spec().sample_rate,
        44_100
    );
    assert_eq!(
        scratch.read("clean/playlist.m3u"),
        b"#EXTM3U\n#EXTINF:1,Track 2\n2.wav\n#EXTINF:1,Track 3\n3.wav\n"
    );
}

#[test]
fn flac_is_tagged_and_lossless() {
    let (scratch, audio) = install();
    scratch.run("render gog/Game.Ins -i 3 -o 3.flac").exits(0);
    assert!(scratch.read("3.flac").windows(13).any(|it| it == b"TRACKNUMBER=3"));
    scratch.write("again.cue", "FILE 3.flac WAVE\nTRACK 01 AUDIO\nINDEX 01 00:00:00");
    scratch.run("render again.cue -o 3.wav").exits(0);
    assert!(bytes(&scratch, "3.wav") == audio[75 * SECTOR_BYTES..]);
    scratch.run("render again.cue -o 3.flac --force").fails_with("also an input");
}

#[test]
fn list_gives_worlds_evidence_and_on_request_hashes() {
    let (scratch, mut audio) = install();
    scratch
        .run("list gog/REDGUARD")
        .exits(0)
        .says("00:01:04       79  00:01:00  0, 5")
        .says("right in address, EDC and ECC");
    assert!(scratch.run("list gog --json").json()["tracks"][1]["raw"].is_null());
    let track = scratch.run("list gog --hashes --json").json()["tracks"][1].take();
    assert_eq!(track["leaks"][0]["displacement"], SECTOR_BYTES + 24);
    assert_eq!(
        track["raw"]["crc32"],
        format!("{:08x}", crc32fast::hash(&audio[..75 * SECTOR_BYTES]))
    );
    audio[..LEAK].fill(0);
    assert_eq!(
        track["cleaned"]["crc32"],
        format!("{:08x}", crc32fast::hash(&audio[..75 * SECTOR_BYTES]))
    );
}

#[test]
fn a_scenario_is_heard_as_the_drive_plays_it_also_from_its_trace() {
    let (scratch, audio) = install();
    scratch.write("play.txt", "0 world 0 0.2\n0.6 movie 0.2\n2.4 end");
    scratch.run("render gog --scenario play.txt -o heard.wav").exits(0);
    // A fifth of a second is 15 sectors. The track ends at 1.4 s, and the check at 2 s repeats it.
    let (fifth, track) = (15 * SECTOR_BYTES, &audio[75 * SECTOR_BYTES..]);
    let silence = |fifths: usize| vec![0; fifths * fifth];
    let expected = [
        &silence(1),
        &track[..2 * fifth],
        &silence(1),
        &track[2 * fifth..],
        &silence(3),
        &track[..2 * fifth],
    ]
    .concat();
    assert!(bytes(&scratch, "heard.wav") == expected);

    scratch.run("record gog --scenario play.txt -o goldens/").exits(0);
    scratch
        .run("render goldens/scenario.jsonl.zst -o stored.wav")
        .fails_with("only cues its tracks");
    scratch.run("render goldens/scenario.jsonl.zst gog -o stored.wav").exits(0);
    assert!(bytes(&scratch, "stored.wav") == expected);
    scratch.run("verify goldens gog").exits(0).says("own-recording");
    scratch.run("verify goldens gog/Game.Ins").exits(0);
    scratch.write("gog/GAME.GOG", vec![1; 154 * SECTOR_BYTES]);
    scratch.run("verify goldens gog").exits(2).says("skipped");
}

#[test]
fn what_is_no_disc_is_named() {
    let (scratch, _) = install();
    scratch.write("empty/readme.txt", "nothing");
    scratch.run("list empty").fails_with("holds no cue sheet");
    scratch.run("list gog/REDGUARD/world.ini").fails_with("give the disc's cue sheet too");
    scratch.run("list gog empty/readme.txt").fails_with("neither named by the cue sheet");
    scratch.run("compare gog").fails_with("--against");
}

/// The four bytes that, after `length - 4` zeros, give this CRC32.
fn forge(length: usize, crc32: u32) -> [u8; 4] {
    let back =
        |state: u32, _| if state >> 31 == 1 { (state ^ 0xEDB8_8320) << 1 | 1 } else { state << 1 };
    ((0..32).fold(!crc32, back) ^ !crc32fast::hash(&vec![0; length - 4])).to_le_bytes()
}

#[test]
fn under_the_real_cue_sheet_tracks_are_held_to_the_retail_checksums() {
    let starts = [233_996, 259_875, 264_861, 274_591, 287_942, 304_354];
    let at = |sector: u32| u64::from(sector) * SECTOR_BYTES as u64;
    let scratch = Scratch::new();
    scratch.write("game.ins", cue("game.gog", &starts));
    assert_eq!(crc32fast::hash(&scratch.read("game.ins")), 0xC0A5_2FCD);

    // Sparse, but for a leak displaced by two sectors and 24 bytes, and two forged checksums.
    let mut image = fs::File::create(scratch.path("game.gog")).unwrap();
    image.set_len(at(308_518)).unwrap();
    let mut put = |offset: u64, bytes: &[u8]| {
        image.seek(SeekFrom::Start(offset)).and_then(|_| image.write_all(bytes)).unwrap()
    };
    put(at(233_995) + 24, &scrambled(233_993).take(3 * SECTOR_BYTES).collect::<Vec<u8>>());
    put(at(starts[2]) - 4, &forge(4_986 * SECTOR_BYTES, 0x0B60_634F));
    put(at(starts[4]) + 4_728 - 4, &forge(13_351 * SECTOR_BYTES, 0x7F23_DE5B));

    let listing = scratch.run("list game.ins --json").exits(0).json();
    let column = |name: &str| {
        listing["tracks"].as_array().unwrap()[1..]
            .iter()
            .map(|it| it[name].clone())
            .collect::<Vec<_>>()
    };
    assert_eq!(column("lba"), starts);
    assert_eq!(column("retail"), ["no", "at-cue", "no", "shifted", "no", "no"]);
    assert_eq!(listing["details"]["musicbrainz"], "FkP1pgZdTtSVcG2iKf9xXSk.2HI-");
    assert_eq!(listing["tracks"][1]["leaks"][0]["bytes"]["end"], 4_728);
}
