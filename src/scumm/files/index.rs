//! The game's index, which says in which room, and where in it, each sound lies.
//!
//! The disks have no file system. ScummVM's extractor copies the index to `00.LFL` and each room
//! to `NN.LFL`, XORed with FF. Untried on a real disk: the offsets are those that ScummVM reads.

use std::path::Path;

use crate::apple2::disk::{self, PHYSICAL_SECTORS, SectorOrder, Sectors};
use crate::engine::File;
use crate::error::{Error, Place, Result, bail};
use crate::scumm::resource::SoundResource;

pub const SOUNDS: usize = 70;
const ROOMS: usize = 55;
const INDEX_BYTES: usize = 1188;
/// Track 34, sector 11 of disk 1.
const INDEX_POSITION: usize = 142_080;
/// For each disk, the offset and the value of the bytes that identify it.
const SIGNATURES: [(usize, [u8; 2]); 2] = [(INDEX_POSITION, [0x31, 0x0A]), (143_104, [0x32, 0x00])];
/// How the extractor begins the index of the Commodore 64's version. The Apple II's has 32 00.
const C64_INDEX: [u8; 2] = [0x32, 0x01];
const ROOM_DISKS: usize = 0x102;
const ROOM_PLACES: usize = 0x139;
const SOUND_ROOMS: usize = 0x3D2;
const SOUND_OFFSETS: usize = 0x418;
const NO_OFFSET: usize = 0xFFFF;

type IndexedSounds = Vec<(usize, Result<SoundResource>)>;

/// Each sound's number, room and offset.
fn entries(index: &[u8]) -> impl Iterator<Item = (usize, usize, usize)> {
    let entry = |number: usize| {
        let offset =
            u16::from_le_bytes([0, 1].map(|byte| index[SOUND_OFFSETS + 2 * number + byte]));
        (number, usize::from(index[SOUND_ROOMS + number]), usize::from(offset))
    };
    let is_present = |&(_, room, offset): &(usize, usize, usize)| {
        offset != NO_OFFSET && room < ROOMS && matches!(index[ROOM_DISKS + room], b'1' | b'2')
    };
    (0..SOUNDS).map(entry).filter(is_present)
}

fn resource_at(bytes: &[u8], offset: usize) -> Result<SoundResource> {
    SoundResource::parse(bytes.get(offset..).unwrap_or_default())
}

/// Rearranges an image into DOS order twice: assuming that it is stored in DOS order, and assuming
/// ProDOS order.
fn both_orders(image: &[u8]) -> [Vec<u8>; 2] {
    [SectorOrder::Dos, SectorOrder::ProDos].map(|order| disk::in_dos_order(image, order))
}

/// Every order in which a loader may have read the sectors of a track.
pub fn orderings(image: &[u8]) -> impl Iterator<Item = Vec<u8>> {
    both_orders(image).into_iter().flat_map(|image| {
        let mut physical = image.clone();
        for (position, sector) in image.chunks(256).enumerate() {
            let place = position / 16 * 16 + usize::from(PHYSICAL_SECTORS[position % 16]);
            physical[256 * place..][..256].copy_from_slice(sector);
        }
        [image, physical]
    })
}

pub fn on_disks(disks: &[(&File, Sectors)]) -> Result<IndexedSounds> {
    // For each disk, the orders under which it has its signature.
    let mut sides: [Vec<Vec<u8>>; 2] = Default::default();
    for (file, Sectors { bytes: image, unreadable }) in disks {
        let signed = |&(at, signature): &(usize, [u8; 2])| {
            both_orders(image)
                .into_iter()
                .filter(|image| image[at..].starts_with(&signature))
                .collect::<Vec<_>>()
        };
        let found =
            SIGNATURES.iter().map(signed).enumerate().find(|(_, orders)| !orders.is_empty());
        let Some((side, orders)) = found else {
            bail!(
                "{}: this Apple II disk is neither of Maniac Mansion's two, and has no binary file \
                 in a DOS 3.3 or ProDOS catalog{}{}",
                file.path().display(),
                damage(unreadable.len()),
                if unreadable.contains(&(0, 0)) { "" } else { "; --boot starts it" }
            );
        };
        if side == 0
            && unreadable
                .iter()
                .any(|&(track, sector)| 256 * (16 * track + sector) >= INDEX_POSITION)
        {
            bail!("{}: a sector of the index, on track 34, cannot be read", file.path().display());
        }
        if !std::mem::replace(&mut sides[side], orders).is_empty() {
            bail!("{}: disk {} was given twice", file.path().display(), side + 1);
        }
    }
    let Some(first) = sides[0].first() else {
        bail!(Unsupported, "disk 1, which holds the index, was not given")
    };
    let index = &first[INDEX_POSITION..][..INDEX_BYTES];
    let damage = damage(disks.iter().map(|(_, sectors)| sectors.unreadable.len()).sum());
    let read = |second: Option<&Vec<u8>>| -> IndexedSounds {
        let sound = |(number, room, offset): (usize, usize, usize)| {
            let [sector, track] =
                [0, 1].map(|byte| usize::from(index[ROOM_PLACES + 2 * room + byte]));
            let image = if index[ROOM_DISKS + room] == b'1' { Some(first) } else { second };
            let image = image.ok_or_else(|| Error::new("it is on disk 2, which was not given"));
            let resource =
                image.and_then(|image| resource_at(image, (16 * track + sector) * 256 + offset));
            (number, resource.at(format_args!("room {room}, offset {offset}{damage}")))
        };
        entries(index).map(sound).collect()
    };
    // Disk 2's signature lies in a sector that both orders share, so the checksums decide.
    let readings = sides[1].iter().map(|second| read(Some(second)));
    let best =
        readings.min_by_key(|sounds| sounds.iter().filter(|(_, sound)| sound.is_err()).count());
    Ok(best.unwrap_or_else(|| read(None)))
}

/// What to add to a message about disks on which this many sectors cannot be read.
fn damage(sectors: usize) -> String {
    if sectors == 0 { String::new() } else { format!(" ({sectors} sectors cannot be read)") }
}

/// The room number in the name of an extracted file. The file's contents do not say which room it
/// is.
pub fn room_number(path: &Path) -> Option<usize> {
    path.file_name()?.to_str()?.to_uppercase().strip_suffix(".LFL")?.parse().ok()
}

pub fn in_rooms(rooms: &[(usize, &File)]) -> Result<IndexedSounds> {
    let room = |number: usize| {
        let Some((_, file)) = rooms.iter().find(|&&(room, _)| room == number) else {
            bail!(Unsupported, "{number:02}.LFL was not given")
        };
        Ok(file.bytes()?.iter().map(|byte| !byte).collect::<Vec<u8>>())
    };
    let index = room(0).at("the index is missing")?;
    if index.starts_with(&C64_INDEX) {
        bail!(
            Unsupported,
            "00.LFL: this is the index of the Commodore 64's version; only the Apple II's is read"
        );
    }
    if index.len() != INDEX_BYTES || !matches!(index[0], 0x31 | 0x32) {
        bail!(
            "00.LFL: this is not the index of Maniac Mansion for the Apple II, which has {INDEX_BYTES} bytes"
        );
    }
    let sound = |(number, in_room, offset)| {
        let place = format_args!("{in_room:02}.LFL, offset {offset}");
        (number, room(in_room).and_then(|bytes| resource_at(&bytes, offset).at(place)))
    };
    Ok(entries(&index).map(sound).collect())
}
