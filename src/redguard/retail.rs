//! Checksums of tracks, and those published for the retail disc.

use std::io::{self, Read};

use serde::Serialize;
use sha1::{Digest, Sha1};

use crate::Result;
use crate::cd::{Disc, Leaks, Track};

/// The id of the Play Disc as GOG's cue sheet lays it out, computed from that sheet.
const MUSICBRAINZ_ID: &str = "FkP1pgZdTtSVcG2iKf9xXSk.2HI-";
/// The CRC32s of tracks 2 to 7 without their pregaps, from the PureDOS DAT of a disc that matches
/// Redump's.
const CRC32: [u32; 6] =
    [0x597F_5519, 0x0B60_634F, 0xFE45_738B, 0x7F23_DE5B, 0xE76B_4B37, 0x0A6A_EFE8];

pub fn is_redguard(disc: &Disc) -> bool {
    disc.musicbrainz_id() == MUSICBRAINZ_ID
}

/// Hands `bytes` to `take` in blocks, each with its offset.
fn each_block(mut bytes: impl Read, mut take: impl FnMut(u64, &mut [u8])) -> Result<()> {
    let (mut block, mut offset) = (vec![0; 1 << 17], 0);
    loop {
        match bytes.read(&mut block)? {
            0 => return Ok(()),
            count => {
                take(offset, &mut block[..count]);
                offset += count as u64;
            }
        }
    }
}

/// The hashes of a track's samples, taken as little-endian bytes with no header.
#[derive(Clone, Serialize)]
pub struct TrackHashes {
    pub crc32: String,
    pub sha1: String,
}

impl TrackHashes {
    /// Hashes the track, with the proved leaks in `muted` replaced by zeros.
    pub fn of(disc: &Disc, track: &Track, muted: &Leaks) -> Result<Self> {
        let (mut crc32, mut sha1) = (crc32fast::Hasher::new(), Sha1::new());
        each_block(disc.audio(track.number)?, |offset, block| {
            muted.mute(offset, block);
            crc32.update(block);
            sha1.update(block);
        })?;
        Ok(Self { crc32: format!("{:08x}", crc32.finalize()), sha1: hex::encode(sha1.finalize()) })
    }
}

/// How a track must be read to match the retail disc's CRC32.
#[derive(Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum RetailMatch {
    AtCue,
    /// At the cue position, once the leak is muted.
    Cleaned,
    /// Shifted later by the displacement that a leak proves.
    Shifted,
    No,
}

impl RetailMatch {
    /// Compares a track with the retail disc. Returns `None` if the retail disc has no audio track
    /// of that number.
    pub fn of(
        disc: &Disc,
        track: &Track,
        leaks: &Leaks,
        displacement: Option<i64>,
    ) -> Result<Option<Self>> {
        let Some(&published) = CRC32.get(usize::from(track.number).wrapping_sub(2)) else {
            return Ok(None);
        };
        let matches = |shift: i64, muted: &Leaks| -> Result<bool> {
            // Bytes that a shift moves past either end of the image are taken to be silence.
            let (start, bytes) = if shift == 0 {
                (0, disc.audio(track.number)?)
            } else {
                disc.surroundings(track.number, shift)?
            };
            let padded =
                io::repeat(0).take((start - shift).max(0) as u64).chain(bytes).chain(io::repeat(0));
            let mut crc32 = crc32fast::Hasher::new();
            each_block(padded.take(4 * track.samples), |offset, block| {
                muted.mute(offset, block);
                crc32.update(block);
            })?;
            Ok(crc32.finalize() == published)
        };
        let whole = &Leaks::default();
        let readings = [
            (Self::AtCue, Some(0), whole),
            (Self::Cleaned, leaks.proved.first().map(|_| 0), leaks),
            (Self::Shifted, displacement, whole),
        ];
        for (reading, shift, muted) in readings {
            if shift.map(|shift| matches(shift, muted)).transpose()? == Some(true) {
                return Ok(Some(reading));
            }
        }
        Ok(Some(Self::No))
    }
}
