//! The ProDOS file system.

use std::collections::BTreeSet;

use super::catalog::{Catalog, name_of};
use crate::apple2::Binary;
use crate::apple2::binary::{MAX_BYTES, prodos_address};
use crate::error::{Result, bail};

pub(super) const BLOCK_BYTES: usize = 512;
pub(super) const VOLUME_BLOCK: usize = 2;
/// A directory block has the numbers of the blocks before and after it, and then 13 entries.
const FIRST_ENTRY: usize = 4;
const ENTRY_BYTES: usize = 39;
/// ProDOS's own limit.
const MAX_PATH_BYTES: usize = 64;

/// The top four bits of an entry's first byte say how the file is stored.
const ONE_BLOCK: u8 = 1;
const INDEXED: u8 = 2;
const INDEXED_TWICE: u8 = 3;
const FOLDER: u8 = 0xD;
const VOLUME_HEADER: u8 = 0xF;

/// The type of a file of music, such as a song for Electric Duet. It has no address.
const MUSIC: u8 = 0xD5;

/// Reads a block by its number.
pub(super) type Blocks<'a> = &'a dyn Fn(usize) -> Result<Vec<u8>>;

pub(super) fn is_volume_block(block: &[u8]) -> bool {
    block.len() >= BLOCK_BYTES
        && block[..2] == [0, 0]
        && block[FIRST_ENTRY] >> 4 == VOLUME_HEADER
        && block[0x23..0x25] == [ENTRY_BYTES as u8, 13]
}

pub(super) fn add_binaries(blocks: Blocks, catalog: &mut Catalog) -> Result<()> {
    if !blocks(VOLUME_BLOCK).is_ok_and(|block| is_volume_block(&block)) {
        return Ok(());
    }
    add_folder(blocks, "", VOLUME_BLOCK, &mut BTreeSet::new(), catalog)
}

/// `seen` has the directory blocks that were read, since those of a damaged disk may form a circle.
fn add_folder(
    blocks: Blocks,
    path: &str,
    first: usize,
    seen: &mut BTreeSet<usize>,
    catalog: &mut Catalog,
) -> Result<()> {
    let mut next = first;
    while next != 0 && seen.insert(next) && path.len() <= MAX_PATH_BYTES {
        let block = match blocks(next) {
            Ok(block) => block,
            Err(cause) => return catalog.add(path, Err(cause.at("this folder"))),
        };
        next = word(&block, 2);
        for entry in block[FIRST_ENTRY..].chunks_exact(ENTRY_BYTES) {
            let name = format!("{path}{}", name_of(&entry[1..=usize::from(entry[0] & 15)]));
            match (entry[0] >> 4, prodos_address(entry[0x10], word(entry, 0x1F) as u16)) {
                (FOLDER, _) => add_folder(blocks, &(name + "/"), word(entry, 0x11), seen, catalog)?,
                (ONE_BLOCK..=INDEXED_TWICE, address)
                    if address.is_some() || entry[0x10] == MUSIC =>
                {
                    catalog.add(
                        &name,
                        contents(blocks, entry).map(|bytes| Binary { address, bytes }),
                    )?;
                }
                _ => {}
            }
        }
    }
    Ok(())
}

fn contents(blocks: Blocks, entry: &[u8]) -> Result<Vec<u8>> {
    let length = word(entry, 0x15) | usize::from(entry[0x17]) << 16;
    if length > MAX_BYTES {
        bail!("the file's {length} bytes do not fit in 64 KiB");
    }
    // An index has the low bytes of its 256 block numbers, and then the high bytes. Block 0 stands
    // for a block of zeros.
    let read = |number| if number == 0 { Ok(vec![0; BLOCK_BYTES]) } else { blocks(number) };
    let listed = |index: &[u8], place: usize| {
        usize::from(index[place]) | usize::from(index[256 + place]) << 8
    };
    let key = read(word(entry, 0x11))?;
    let mut bytes = Vec::new();
    match entry[0] >> 4 {
        ONE_BLOCK => bytes = key,
        storage => {
            let index = if storage == INDEXED { key } else { read(listed(&key, 0))? };
            for place in 0..length.div_ceil(BLOCK_BYTES) {
                bytes.extend(read(listed(&index, place))?);
            }
        }
    }
    bytes.resize(length, 0);
    Ok(bytes)
}

fn word(bytes: &[u8], at: usize) -> usize {
    u16::from_le_bytes([bytes[at], bytes[at + 1]]).into()
}
