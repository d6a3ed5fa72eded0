//! The DOS 3.3 file system.

use super::catalog::{Catalog, name_of};
use super::sectors::{SECTOR_BYTES, Sectors};
use crate::apple2::Binary;
use crate::error::{Result, bail};

/// The track whose sector 0 describes the disk.
const VTOC_TRACK: usize = 17;
/// A catalog sector has seven entries from this offset on.
const FIRST_ENTRY: usize = 11;
const ENTRY_BYTES: usize = 35;
/// A list of a file's sectors has 122 pairs of track and sector from this offset on.
const FIRST_PAIR: usize = 12;
const DELETED: u8 = 0xFF;
const BINARY_TYPE: u8 = 4;

type Sector = [u8; SECTOR_BYTES];

/// A chain of sectors, each of which names the next in its bytes 1 and 2. It ends at track 0, or
/// where it would repeat.
fn chain(sectors: &Sectors, first: [u8; 2]) -> impl Iterator<Item = Result<&Sector>> {
    let (mut next, mut seen) = (first, Vec::new());
    std::iter::from_fn(move || {
        let place = std::mem::take(&mut next);
        if place[0] == 0 || seen.contains(&place) {
            return None;
        }
        seen.push(place);
        Some(sectors.get(place[0].into(), place[1].into()).inspect(|it| next = [it[1], it[2]]))
    })
}

/// The catalog's sectors, as far as they can be read. There are none on a disk of another kind.
pub(super) fn catalog_sectors(sectors: &Sectors) -> impl Iterator<Item = &Sector> {
    // The sectors of a track, and either the pairs in a list of sectors or the tracks of the disk.
    let is_vtoc = |it: &&Sector| it[0x35] == 16 && (it[0x27] == 122 || it[0x34] == 35);
    let first = sectors.get(VTOC_TRACK, 0).ok().filter(is_vtoc).map_or([0; 2], |it| [it[1], it[2]]);
    chain(sectors, first).map_while(Result::ok)
}

pub(super) fn add_binaries(sectors: &Sectors, catalog: &mut Catalog) -> Result<()> {
    let entries =
        catalog_sectors(sectors).flat_map(|it| it[FIRST_ENTRY..].chunks_exact(ENTRY_BYTES));
    // DOS itself stops at the first entry that was never used.
    for entry in entries.take_while(|entry| entry[0] != 0) {
        if entry[0] != DELETED && entry[2] & 0x7F == BINARY_TYPE {
            catalog.add(&name_of(&entry[3..33]), binary(sectors, [entry[0], entry[1]]))?;
        }
    }
    Ok(())
}

/// A binary file begins with its address and its length.
fn binary(sectors: &Sectors, first_list: [u8; 2]) -> Result<Binary> {
    let mut bytes = Vec::new();
    for list in chain(sectors, first_list) {
        for pair in list?[FIRST_PAIR..].chunks_exact(2).take_while(|pair| pair[0] != 0) {
            bytes.extend(sectors.get(pair[0].into(), pair[1].into())?);
            if let Some(binary) = Binary::after_dos_header(&bytes) {
                return Ok(binary);
            }
        }
    }
    bail!("the file's sectors end after {} bytes, before the length that it gives", bytes.len())
}
