//! A Mode 1 data sector, after ECMA-130.
//!
//! | Bytes | Hold |
//! |---|---|
//! | 0..12 | The sync mark |
//! | 12..16 | Minute, second and frame in BCD, and the mode |
//! | 16..2064 | Data |
//! | 2064..2076 | The EDC, and eight zeros |
//! | 2076..2352 | The ECC: P parity, then Q parity |

use std::ops::Range;

use super::SECTOR_BYTES;

pub(super) const SYNC: [u8; 12] = [0, 255, 255, 255, 255, 255, 255, 255, 255, 255, 255, 0];
pub(super) const DATA: Range<usize> = 16..2064;
const EDC: Range<usize> = 2064..2068;
const P_PARITY: usize = 2076;
const Q_PARITY: usize = 2248;
/// A header counts from two seconds ahead of address 0.
const LEAD_IN: i32 = 150;

/// What the scrambler adds to each byte: x^15 + x + 1, seeded with 1 after the sync, low bit first.
const KEYSTREAM: [u8; SECTOR_BYTES] = {
    let (mut stream, mut register, mut bit) = ([0; SECTOR_BYTES], 1u16, 8 * SYNC.len());
    while bit < 8 * SECTOR_BYTES {
        stream[bit / 8] |= (register as u8 & 1) << (bit % 8);
        (register, bit) = (register >> 1 | ((register ^ register >> 1) & 1) << 14, bit + 1);
    }
    stream
};

/// A sector as the file system sees it, not scrambled.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Sector(pub [u8; SECTOR_BYTES]);

impl Sector {
    /// The sector at address `lba` that holds `data`.
    pub fn new(lba: i32, data: &[u8; DATA.end - DATA.start]) -> Self {
        let mut sector = Self([0; SECTOR_BYTES]);
        let frames = (lba + LEAD_IN).max(0);
        let address = [frames / 75 / 60, frames / 75 % 60, frames % 75]
            .map(|it| (it / 10 * 16 + it % 10) as u8);
        sector.0[..DATA.end].copy_from_slice(&[&SYNC[..], &address, &[1], data].concat());
        let edc = sector.computed_edc();
        sector.0[EDC].copy_from_slice(&edc.to_le_bytes());
        // P runs down 86 columns of 24 bytes; Q along 52 diagonals of 43, which cover P too.
        sector.add_parity(P_PARITY, 86, |column, step| column + 86 * step);
        sector.add_parity(Q_PARITY, 52, |diagonal, step| {
            (diagonal / 2 * 86 + diagonal % 2 + 88 * step) % 2236
        });
        sector
    }

    /// Writes Reed-Solomon parity at `start`, over GF(256) with polynomial 0x11D. There are two
    /// bytes for each of the `lines`, which together cover everything from the header up to
    /// `start`.
    fn add_parity(&mut self, start: usize, lines: usize, index: impl Fn(usize, usize) -> usize) {
        let double = |it: u8| it << 1 ^ if it >= 0x80 { 0x1D } else { 0 };
        // 0xF4 is the inverse of 3.
        let third =
            |it: u8| (0..8).rev().fold(0, |sum, bit| double(sum) ^ (it * (0xF4 >> bit & 1)));
        for line in 0..lines {
            let bytes = (0..(start - SYNC.len()) / lines)
                .map(|step| self.0[SYNC.len() + index(line, step)]);
            let (weighted, plain) = bytes
                .fold((0, 0), |(weighted, plain), byte| (double(weighted ^ byte), plain ^ byte));
            let first = third(double(weighted) ^ plain);
            (self.0[start + line], self.0[start + lines + line]) = (first, first ^ plain);
        }
    }

    /// Undoes the scrambling of `bytes`, which may be the start of a sector only.
    pub fn descrambled(bytes: &[u8]) -> Self {
        Self(std::array::from_fn(|index| {
            bytes.get(index).map_or(0, |byte| byte ^ KEYSTREAM[index])
        }))
    }

    /// Returns the sector as it lies on the disc, which is what a drive returns when asked for
    /// audio.
    pub fn scrambled(&self) -> [u8; SECTOR_BYTES] {
        Self::descrambled(&self.0).0
    }

    /// Returns the sector's address, if it has a Mode 1 sync mark and header. Music can contain
    /// those by chance.
    pub fn lba(&self) -> Option<i32> {
        let &[minute, second, frame, 1, ..] = self.0.strip_prefix(&SYNC)? else { return None };
        let decimal = |bcd: u8, limit| {
            Some(i32::from(bcd / 16 * 10 + bcd % 16)).filter(|&it| bcd % 16 < 10 && it < limit)
        };
        Some(
            (decimal(minute, 100)? * 60 + decimal(second, 60)?) * 75 + decimal(frame, 75)?
                - LEAD_IN,
        )
    }

    /// Returns the sector's address, if every byte is right for that address and data. Checking the
    /// EDC is not enough, since the EDC leaves the last 284 bytes unchecked.
    pub fn proved_lba(&self) -> Option<i32> {
        let (lba, data) = (self.lba()?, self.0[DATA].try_into().ok()?);
        (Self::new(lba, data) == *self).then_some(lba)
    }

    /// Whether the sector's data is all zero, as in the gap after a data track.
    pub fn is_empty(&self) -> bool {
        self.0[DATA].iter().all(|&byte| byte == 0)
    }

    /// Returns the checksum (EDC) that is stored in the sector.
    pub fn stored_edc(&self) -> u32 {
        u32::from_le_bytes(std::array::from_fn(|n| self.0[EDC.start + n]))
    }

    /// Computes the checksum (EDC) from the sector's contents.
    pub fn computed_edc(&self) -> u32 {
        const CRC: crc::Crc<u32> = crc::Crc::<u32>::new(&crc::CRC_32_CD_ROM_EDC);
        CRC.checksum(&self.0[..EDC.start])
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The figures come from an independent encoder.
    #[test]
    fn the_empty_sector_at_address_0() {
        let sector = Sector::new(0, &[0; _]);
        assert_eq!(crc32fast::hash(&KEYSTREAM[SYNC.len()..]), 0x9CDC_2670);
        assert_eq!(sector.0[EDC], [0xC5, 0x13, 0x68, 0x2B]);
        assert_eq!(crc32fast::hash(&sector.0), 0xD12A_D343);
        assert_eq!(crc32fast::hash(&sector.scrambled()), 0x5660_9155);
        assert_eq!(Sector::descrambled(&sector.scrambled()).proved_lba(), Some(0));
    }

    #[test]
    fn no_byte_goes_unchecked() {
        for index in 0..SECTOR_BYTES {
            let mut sector = Sector::new(233_996, &[7; _]);
            sector.0[index] ^= 1;
            assert_eq!(sector.proved_lba(), None, "{index}");
        }
    }
}
