//! How 16-sector disks record sectors as disk bytes: the "6 and 2" format.
//!
//! A sector has an address field (D5 AA 96, then volume, track, sector and checksum, in two disk
//! bytes each) and a data field (D5 AA AD, then 342 disk bytes and a checksum). Both end in DE AA EB.

use super::sectors::{BYTES, PHYSICAL_SECTORS, SECTOR_BYTES, SECTORS, Sectors, TRACKS};
use super::surface::{Surface, Track};

const ADDRESS_MARK: [u8; 3] = [0xD5, 0xAA, 0x96];
const DATA_MARK: [u8; 3] = [0xD5, 0xAA, 0xAD];
const END_MARK: [u8; 3] = [0xDE, 0xAA, 0xEB];
/// The first disk bytes of a data field hold the low two bits of three bytes each.
const LOW_BYTES: usize = 86;
/// A data field that begins later than this after an address field is another sector's.
const MAX_GAP_BYTES: usize = 64;
/// A sync byte is FF with two zeros after it. Five of them bring a reader into step.
const SYNC: (u8, usize) = (0xFF, 2);
const SYNC_RUN: usize = 5;

/// The disk byte for each value of six bits. Below its top bit, such a byte has two adjacent ones
/// and at most one pair of adjacent zeros.
fn disk_bytes() -> Vec<u8> {
    let is_valid =
        |&byte: &u8| byte & byte << 1 & 0x7E != 0 && (!(byte | byte << 1) & 0x7E).count_ones() <= 1;
    (0x80..=0xFF).filter(is_valid).collect()
}

fn swap_low_bits(byte: u8) -> u8 {
    (byte & 1) << 1 | byte >> 1 & 1
}

/// Records sectors as DOS 3.3 formats them. A track has about 50,000 bits, as at 300 turns a minute.
pub(super) fn encode(sectors: &Sectors, volume: u8) -> Surface {
    let table = disk_bytes();
    let track = |(number, bytes): (usize, &[u8])| {
        let mut track = vec![SYNC; 40];
        for physical in 0..SECTORS as u8 {
            let place = PHYSICAL_SECTORS.iter().position(|&it| it == physical).unwrap_or(0);
            let address = [volume, number as u8, physical, volume ^ number as u8 ^ physical];
            let address = address.map(|byte| [byte >> 1 | 0xAA, byte | 0xAA]);
            let data = data_field(&bytes[place * SECTOR_BYTES..][..SECTOR_BYTES], &table);
            for (mark, field, gap) in
                [(ADDRESS_MARK, address.as_flattened(), 6), (DATA_MARK, &data, 17)]
            {
                track.extend([&mark, field, &END_MARK].concat().into_iter().map(|byte| (byte, 0)));
                track.extend(std::iter::repeat_n(SYNC, gap));
            }
        }
        Track::of_bytes(track)
    };
    Surface::of_tracks(
        sectors.bytes.chunks_exact(SECTORS * SECTOR_BYTES).enumerate().map(track).collect(),
    )
}

/// Each disk byte stands for the difference from the value before it, so the last is a checksum.
fn data_field(sector: &[u8], table: &[u8]) -> Vec<u8> {
    let mut values = [0; LOW_BYTES + SECTOR_BYTES + 1];
    for (index, &byte) in sector.iter().enumerate() {
        values[index % LOW_BYTES] |= swap_low_bits(byte) << (index / LOW_BYTES * 2);
        values[LOW_BYTES + index] = byte >> 2;
    }
    let mut last = 0;
    values.map(|value| table[usize::from(value ^ std::mem::replace(&mut last, value))]).into()
}

/// A track of a .nib file, which does not record the zeros of sync bytes. They are put back in
/// every run of FF that is long enough. In a data field they do no harm.
pub(super) fn track_of_nibbles(bytes: &[u8]) -> Track {
    let runs = bytes.chunk_by(|a, b| a == b);
    Track::of_bytes(runs.flat_map(|run| {
        let is_sync = run[0] == SYNC.0 && run.len() >= SYNC_RUN;
        std::iter::repeat_n(if is_sync { SYNC } else { (run[0], 0) }, run.len())
    }))
}

/// Reads every standard sector of a disk.
pub(super) fn decode(surface: &Surface) -> Sectors {
    let mut values = [None; 256];
    (0..).zip(disk_bytes()).for_each(|(value, byte)| values[usize::from(byte)] = Some(value));
    let mut sectors = Sectors { bytes: Vec::with_capacity(BYTES), unreadable: Vec::new() };
    for track in 0..TRACKS {
        let bytes = surface.track(4 * track).map(Track::disk_bytes).unwrap_or_default();
        let mut found = [None; SECTORS];
        for start in memchr::memmem::find_iter(&bytes, &ADDRESS_MARK) {
            if let Some((physical, data)) = sector(&bytes[start + 3..], track as u8, &values) {
                found[physical].get_or_insert(data);
            }
        }
        for (sector, physical) in PHYSICAL_SECTORS.into_iter().enumerate() {
            let data = found[usize::from(physical)];
            sectors.bytes.extend(data.unwrap_or([0; SECTOR_BYTES]));
            sectors.unreadable.extend(data.is_none().then_some((track, sector)));
        }
    }
    sectors
}

/// The physical number and the data of the sector whose address field begins `bytes`. End marks are
/// not checked, since many copy protections change only those.
fn sector(
    bytes: &[u8],
    track: u8,
    values: &[Option<u8>; 256],
) -> Option<(usize, [u8; SECTOR_BYTES])> {
    let (address, rest) = bytes.split_first_chunk::<8>()?;
    let [volume, found_track, number, checksum] =
        [0, 2, 4, 6].map(|at| (address[at] << 1 | 1) & address[at + 1]);
    if volume ^ found_track ^ number != checksum
        || found_track != track
        || usize::from(number) >= SECTORS
    {
        return None;
    }
    let start = rest.windows(3).take(MAX_GAP_BYTES).position(|it| it == DATA_MARK)? + 3;
    let mut field: [u8; LOW_BYTES + SECTOR_BYTES + 1] = *rest[start..].first_chunk()?;
    let mut sum = 0;
    for byte in &mut field {
        sum ^= values[usize::from(*byte)]?;
        *byte = sum;
    }
    let byte = |index: usize| {
        field[LOW_BYTES + index] << 2
            | swap_low_bits(field[index % LOW_BYTES] >> (index / LOW_BYTES * 2))
    };
    (sum == 0).then(|| (number.into(), std::array::from_fn(byte)))
}
