//! Extracts a full-size made-up image under Redguard's cue sheet, from the command line, beside a
//! plain copy of the same bytes and `bchunk -w`. It also compares our audio with `bchunk`'s.

mod support;

use std::fmt::Write as _;
use std::fs;
use std::io::{BufWriter, Write};
use std::path::Path;
use std::process::Command;

use earwitness::cd::{SECTOR_BYTES, Sector, msf};
use support::least_of;

/// Where tracks 2 to 7 and the lead-out begin.
const STARTS: [usize; 7] = [233_996, 259_875, 264_861, 274_591, 287_942, 304_354, 308_518];
const LEAK_BYTES: usize = 4_600;
const WAV_HEADER_BYTES: usize = 44;
const EARWITNESS: &str = env!("CARGO_BIN_EXE_earwitness");

fn write_disc(folder: &Path) {
    let mut cue =
        "FILE \"game.gog\" BINARY\n  TRACK 01 MODE1/2352\n    INDEX 01 00:00:00\n".to_owned();
    for (number, start) in (2..).zip(&STARTS[..6]) {
        write!(cue, "  TRACK {number:02} AUDIO\n    INDEX 01 {}\n", msf(*start as u32)).unwrap();
    }
    fs::write(folder.join("game.ins"), cue).unwrap();

    let mut image = BufWriter::new(fs::File::create(folder.join("game.gog")).unwrap());
    let leak_start = (STARTS[0] - 2) * SECTOR_BYTES + 24;
    std::io::copy(&mut std::io::Read::take(std::io::repeat(0), leak_start as u64), &mut image)
        .unwrap();
    let scrambled = (STARTS[0] as i32 - 4..).flat_map(|lba| Sector::new(lba, &[0; _]).scrambled());
    image
        .write_all(
            &scrambled
                .take(STARTS[0] * SECTOR_BYTES + LEAK_BYTES - leak_start)
                .collect::<Vec<u8>>(),
        )
        .unwrap();
    for index in 0..(((STARTS[6] - STARTS[0]) * SECTOR_BYTES - LEAK_BYTES) / 2) as u32 {
        let sample = (index % 400 * 40 + (index.wrapping_mul(2_654_435_761) >> 24)) as i16 - 8_000;
        image.write_all(&sample.to_le_bytes()).unwrap();
    }
    image.into_inner().unwrap().sync_all().unwrap();
}

fn main() {
    let folder = tempfile::tempdir().unwrap();
    write_disc(folder.path());
    let path = |name: &str| folder.path().join(name);
    let run = |program: &str, arguments: &str| {
        let output = Command::new(program)
            .args(arguments.split(' '))
            .current_dir(folder.path())
            .output()
            .unwrap();
        assert!(output.status.success(), "{program}: {}", String::from_utf8_lossy(&output.stderr));
    };
    // Each starts from an empty folder, and all pay alike for emptying it.
    let afresh = |program: &str, arguments: &str| {
        fs::create_dir(path("out")).unwrap();
        run(program, arguments);
        fs::remove_dir_all(path("out")).unwrap();
    };
    let copy = format!(
        "if=game.gog of=out/copy bs=128K iflag=skip_bytes skip={}",
        STARTS[0] * SECTOR_BYTES
    );
    let [copy, ours, one_job, bchunk] = least_of(
        5,
        [
            &|| afresh("dd", &copy),
            &|| afresh(EARWITNESS, "render game.ins -o out"),
            &|| afresh(EARWITNESS, "render game.ins -o out --jobs 1"),
            &|| afresh("bchunk", "-w game.gog game.ins out/track"),
        ],
    );
    println!("a plain copy of the audio: {copy:.3} s");
    for (what, seconds) in [
        ("render", ours),
        ("render, one job", one_job),
        ("bchunk -w, which also writes track 1", bchunk),
    ] {
        println!("{what}: {seconds:.3} s, {:.2} x the copy", seconds / copy);
    }

    run("/usr/bin/time", &format!("-f %M -o peak {EARWITNESS} render game.ins -o wav"));
    println!("peak memory: {} KiB", fs::read_to_string(path("peak")).unwrap().trim());
    run("bchunk", "-w game.gog game.ins track");
    run(EARWITNESS, "render game.ins --format flac -o flac");
    for number in 2..=7 {
        let mut theirs =
            fs::read(path(&format!("track{number:02}.wav"))).unwrap().split_off(WAV_HEADER_BYTES);
        theirs[..if number == 2 { LEAK_BYTES } else { 0 }].fill(0);
        let ours = hound::WavReader::open(path(&format!("wav/{number}.wav")))
            .unwrap()
            .into_samples::<i16>();
        assert!(ours.flat_map(|sample| sample.unwrap().to_le_bytes()).eq(theirs), "track {number}");
        run("flac", &format!("-t flac/{number}.flac"));
    }
    println!("the audio is bchunk's but for the leak, and passes flac -t");
}
