//! A small disc of our own, with a data leak like that of the real image. It is generated on demand
//! with integer arithmetic only, so it is the same on every machine.

use std::fmt::Write as _;

use crate::cd::{RATE, SECTOR_BYTES, Sector, msf};
use crate::engine::File;

/// The length of the data track. The sectors from `PLAIN_SECTORS` on are scrambled, and displaced
/// so that they run into track 2.
const DATA_SECTORS: i32 = 12;
const PLAIN_SECTORS: i32 = 8;
const DISPLACEMENT: usize = 2 * SECTOR_BYTES + 24;
/// The leak does not end on a sector boundary. It ends within the last sector's parity bytes, which
/// the sector's EDC does not cover.
const LEAK_BYTES: usize = 4_600;
const BEAT_SECTORS: usize = 19;

/// The tunes of tracks 2 to 7: a beat for each frequency, in Hz.
const TUNES: [&[u32]; 6] = [
    &[294, 370, 440, 587, 554, 440, 494, 440, 370, 294],
    &[220, 262, 330, 294, 262, 220],
    &[392, 494, 587, 494, 523, 440, 392],
    &[330, 349, 415, 440, 415, 349, 330, 330],
    &[523, 392, 330, 392, 262, 262],
    &[196, 294, 392, 349, 311, 294, 233, 196, 196],
];

/// A plucked triangle wave on the left, and its fifth more softly on the right.
fn beat(hz: u32) -> impl Iterator<Item = u8> {
    let samples = (BEAT_SECTORS * SECTOR_BYTES / 4) as i64;
    (0..samples).flat_map(move |n| {
        let side = |hz: u32, peak: i64| {
            let phase = n * i64::from(hz) * 4096 / i64::from(RATE) % 4096;
            let level = peak * n.min(100) / 100 * (samples - n) / samples;
            ((((phase - 2048).abs() - 1024) * level / 1024) as i16).to_le_bytes()
        };
        let ([a, b], [c, d]) = (side(hz, 12_000), side(hz * 3 / 2, 7_000));
        [a, b, c, d]
    })
}

/// Builds the disc's cue sheet, its image and the INI files.
pub fn files() -> Vec<File> {
    let sector = |lba| Sector::new(lba, &[0; _]);
    let mut image: Vec<u8> = (0..PLAIN_SECTORS).flat_map(|lba| sector(lba).0).collect();
    image.resize(image.len() + DISPLACEMENT, 0);
    image.extend((PLAIN_SECTORS..DATA_SECTORS).flat_map(|lba| sector(lba).scrambled()));
    let mut start = DATA_SECTORS as usize * SECTOR_BYTES;
    image.truncate(start + LEAK_BYTES);

    let mut cue =
        "FILE \"demo.bin\" BINARY\n  TRACK 01 MODE1/2352\n    INDEX 01 00:00:00\n".to_owned();
    for (number, tune) in (2..).zip(TUNES) {
        let _ = write!(
            cue,
            "  TRACK {number:02} AUDIO\n    INDEX 01 {}\n",
            msf((start / SECTOR_BYTES) as u32)
        );
        image.resize(start + 4 * SECTOR_BYTES, 0);
        image.extend(tune.iter().flat_map(|&hz| beat(hz)));
        start = image.len();
    }
    vec![
        File::new("demo.cue", cue),
        File::new("demo.bin", image),
        File::new("SYSTEM.INI", include_bytes!("../../roms/redguard/SYSTEM.INI")),
        File::new("WORLD.INI", include_bytes!("../../roms/redguard/WORLD.INI")),
    ]
}

pub fn tour() -> File {
    File::new("tour.txt", include_bytes!("../../roms/redguard/tour.txt"))
}
