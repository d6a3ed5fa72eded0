//! The sectors of a 16-sector 5.25-inch disk, and the orders in which images store them.

use crate::error::{Result, bail};

pub(super) const TRACKS: usize = 35;
pub(super) const SECTORS: usize = 16;
pub(super) const SECTOR_BYTES: usize = 256;

/// The size of a flat image: 35 tracks of 16 sectors of 256 bytes.
pub const BYTES: usize = TRACKS * SECTORS * SECTOR_BYTES;

/// The physical sector, as numbered on the track, that holds each DOS 3.3 sector.
pub const PHYSICAL_SECTORS: [u8; SECTORS] = [0, 13, 11, 9, 7, 5, 3, 1, 14, 12, 10, 8, 6, 4, 2, 15];

/// The order of the sectors within each track of a flat image. The image does not record it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SectorOrder {
    /// The order of .do files and most .dsk files.
    Dos,
    /// The order of .po files.
    ProDos,
}

/// Rearranges a flat image so that each DOS sector lies at `(16 * track + sector) * 256`. Bytes
/// after the last whole track stay as they are.
pub fn in_dos_order(image: &[u8], order: SectorOrder) -> Vec<u8> {
    let mut image = image.to_vec();
    if order == SectorOrder::ProDos {
        let (sectors, _) = image.as_chunks_mut::<SECTOR_BYTES>();
        for track in sectors.chunks_exact_mut(SECTORS) {
            // The two orders agree on the first and last sectors, and mirror the rest.
            track[1..SECTORS - 1].reverse();
        }
    }
    image
}

/// A disk's sectors, in DOS order.
#[derive(Clone, Debug)]
pub struct Sectors {
    /// Those that could not be read are zeros.
    pub bytes: Vec<u8>,
    /// The track and DOS sector of each that is missing, damaged or not in the standard format.
    pub unreadable: Vec<(usize, usize)>,
}

impl Sectors {
    pub(super) fn of_flat(image: &[u8], order: SectorOrder) -> Self {
        Self { bytes: in_dos_order(image, order), unreadable: Vec::new() }
    }

    pub(super) fn get(&self, track: usize, sector: usize) -> Result<&[u8; SECTOR_BYTES]> {
        let found = self.bytes.as_chunks().0.get(SECTORS * track + sector);
        let Some(bytes) = found.filter(|_| sector < SECTORS) else {
            bail!("the disk has no track {track}, sector {sector}")
        };
        if self.unreadable.contains(&(track, sector)) {
            bail!("track {track}, sector {sector} cannot be read");
        }
        Ok(bytes)
    }

    /// A ProDOS block, which is two sectors.
    pub(super) fn block(&self, number: usize) -> Result<Vec<u8>> {
        let half = |half: usize| match number % 8 * 2 + half {
            place @ (0 | 15) => self.get(number / 8, place),
            place => self.get(number / 8, 15 - place),
        };
        Ok([*half(0)?, *half(1)?].concat())
    }
}
