//! WOZ 1 and 2, the images of preservation copies, which hold each track's bits.
//!
//! After a header of 12 bytes come chunks, each with a name and a length. Numbers are little-endian.

use super::surface::{BIT_TIME, QUARTER_TRACKS, Surface, Track};
use crate::error::{Error, Result, bail};

/// Five times what a track can hold.
const MAX_TRACK_BITS: usize = 1 << 18;
/// A WOZ 1 track has this many bytes. Its count of bits is at `WOZ1_BIT_COUNT`.
const WOZ1_TRACK_BYTES: usize = 6656;
const WOZ1_BIT_COUNT: usize = 6648;
const BLOCK_BYTES: usize = 512;
/// The part of INFO that we use. PictureDSK writes 46 bytes, and not the 60 of the specification.
const INFO_BYTES: usize = 40;
const NO_TRACK: u8 = 0xFF;

pub(super) fn recognises(head: &[u8]) -> bool {
    matches!(head, [b'W', b'O', b'Z', b'1' | b'2', 0xFF, b'\n', b'\r', b'\n', ..])
}

pub(super) fn read(file: &[u8]) -> Result<Surface> {
    let Some(checksum) = number(file, 8, 4) else { bail!("the WOZ header is cut short") };
    if checksum != 0 && checksum != crc32fast::hash(&file[12..]) as usize {
        bail!("the WOZ file is damaged or cut short: its checksum does not match");
    }
    let needed = |name: &str, least: usize| {
        let found = chunk(file, name).filter(|it| it.len() >= least);
        found.ok_or_else(|| Error::new(format!("the WOZ file has no whole {name} chunk")))
    };
    let (info, map, stored) =
        (needed("INFO", INFO_BYTES)?, needed("TMAP", QUARTER_TRACKS)?, needed("TRKS", 0)?);
    if info[1] != 1 {
        bail!(Unsupported, "this WOZ file is of a 3.5-inch disk; only 5.25-inch disks are read");
    }
    if chunk(file, "FLUX").is_some_and(|map| map.iter().any(|&index| index != NO_TRACK)) {
        bail!(Unsupported, "this WOZ file has tracks of flux timings, which are not read");
    }
    let map: [u8; QUARTER_TRACKS] = std::array::from_fn(|quarter| map[quarter]);
    let is_first_version = file[3] == b'1';
    let track = |index: usize| {
        let (bytes, bits) = if is_first_version {
            let bytes = stored.get(index * WOZ1_TRACK_BYTES..)?;
            (bytes.get(..WOZ1_BIT_COUNT)?, number(bytes, WOZ1_BIT_COUNT, 2)?)
        } else {
            (
                file.get(number(stored, 8 * index, 2)? * BLOCK_BYTES..)?,
                number(stored, 8 * index + 4, 4)?,
            )
        };
        Some((bytes, bits))
    };
    let mut tracks = vec![Track::default(); usize::from(NO_TRACK)];
    for index in map.into_iter().filter(|&index| index != NO_TRACK).map(usize::from) {
        let found = track(index);
        if found.is_some_and(|(_, bits)| bits > MAX_TRACK_BITS) {
            bail!(Limit, "WOZ track {index} is longer than the limit of {MAX_TRACK_BITS} bits");
        }
        let Some(found) = found.and_then(|(bytes, bits)| Track::new(bytes, bits)) else {
            bail!("WOZ track {index} lies past the end of the file")
        };
        tracks[index] = found;
    }
    // Drives differ by a few percent. A time far from the usual one is a field that was not set.
    let bit_time = Some(info[39]).filter(|time| !is_first_version && (24..=40).contains(time));
    Ok(Surface {
        tracks,
        map: Box::new(map),
        bit_time: bit_time.unwrap_or(BIT_TIME),
        is_write_protected: info[2] == 1,
    })
}

fn chunk<'a>(file: &'a [u8], name: &str) -> Option<&'a [u8]> {
    let mut rest = file.get(12..)?;
    loop {
        let (body, after) = rest.get(8..)?.split_at_checked(number(rest, 4, 4)?)?;
        if rest.starts_with(name.as_bytes()) {
            return Some(body);
        }
        rest = after;
    }
}

fn number(bytes: &[u8], at: usize, size: usize) -> Option<usize> {
    Some(bytes.get(at..at + size)?.iter().rev().fold(0, |sum, &byte| sum << 8 | usize::from(byte)))
}
