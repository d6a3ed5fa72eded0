//! Gathers sounds, and the game's routine, from whatever files hold them.

mod hex;
mod index;
mod listing;

use std::collections::BTreeMap;

pub use self::hex::HexSound;
use super::resource::{self, SoundResource};
use super::routine::{self, Routine};
use super::titles::title;
use crate::apple2::disk::DiskImage;
use crate::engine::{File, folder};
use crate::error::{Place, Result, bail};

/// 64 KiB, or twice that with auxiliary memory, and some room for a container.
const MAX_DUMP_BYTES: usize = 0x30000;
/// The size of a .d64 image.
const C64_DISK_BYTES: usize = 174_848;

pub struct NamedSound {
    pub name: Option<String>,
    /// The sound, or the reason why it cannot be played. One bad sound does not make the others
    /// fail.
    pub resource: Result<SoundResource>,
}

#[derive(Default)]
pub struct FoundSounds {
    pub sounds: BTreeMap<u32, NamedSound>,
    pub routine: Option<Routine>,
    /// Whether the files are a game's disks, rooms or dumps, which might hold its routine. False
    /// for bare resources.
    pub is_game: bool,
}

/// Parses sound resources that are written in hexadecimal, such as `39 Doorbell 0C 00 00 D2 …`.
///
/// Each resource begins on a new line, may wrap, and may follow its number and name. The text may
/// also be a dump by the Apple II's Monitor, or assembler source. The result is empty if the text
/// has no sequence of bytes as long as a resource's header.
pub fn parse_hex(text: &str) -> Result<Vec<HexSound>> {
    listing::parse(text)?.map_or_else(|| hex::parse(text), Ok)
}

/// `files`, with each folder replaced by the index and the rooms in it. `None` if a folder has no
/// index.
pub fn with_rooms_of_folders(files: &[File]) -> Result<Option<Vec<File>>> {
    let mut found = Vec::new();
    for file in files {
        if !file.is_folder() {
            found.push(file.clone());
            continue;
        }
        let names = folder::names_in(file.path()).at(file.path().display())?;
        let paths = names.iter().map(|name| file.path().join(name));
        let rooms: Vec<_> = paths.filter(|path| index::room_number(path).is_some()).collect();
        if !rooms.iter().any(|path| index::room_number(path) == Some(0)) {
            return Ok(None);
        }
        found.extend(rooms.iter().map(|path| File::open(path)).collect::<Result<Vec<_>>>()?);
    }
    Ok(Some(found))
}

/// Reads the sounds and the routine in `files`. Returns `None` if the first file is not recognised.
pub fn gather(files: &[File]) -> Result<Option<FoundSounds>> {
    let mut contents = FoundSounds::default();
    let (mut disks, mut rooms, mut dumps) = (Vec::new(), Vec::new(), Vec::new());
    let mut bare = Vec::new();
    for (position, file) in files.iter().enumerate() {
        let (bytes, name) = (&file.bytes()?[..], file.path().display());
        if let Some(image) = DiskImage::open(file)? {
            let Some(sectors) = image.sectors() else {
                bail!("{name}: this ProDOS volume has no binary file")
            };
            disks.push((file, sectors.clone()));
        } else if bytes.len() == C64_DISK_BYTES {
            bail!(
                Unsupported,
                "{name}: this is a Commodore 64's disk; only the Apple II's version is read"
            );
        } else if let Some(number) = index::room_number(file.path()) {
            rooms.push((number, file));
        } else if resource::declared_length(bytes) == Some(bytes.len()) {
            let resource = SoundResource::parse(bytes).at(&name)?;
            bare.push(HexSound { number: None, name: None, resource });
        } else if let Ok(text) = file.text()
            && let sounds = parse_hex(text).at(&name)?
            && !sounds.is_empty()
        {
            bare.extend(sounds);
        } else if let Some(routine) =
            (bytes.len() <= MAX_DUMP_BYTES).then(|| Routine::in_memory(bytes)).flatten()
        {
            dumps.push(routine);
        } else if position == 0 {
            return Ok(None);
        } else {
            bail!(
                Unsupported,
                "{name}: this is no sound, disk or .LFL file, and holds no sound routine that we recognise"
            );
        }
    }
    contents.is_game = !(disks.is_empty() && rooms.is_empty() && dumps.is_empty());
    let indexed = match (&disks[..], &rooms[..]) {
        ([], []) if bare.is_empty() => dumps.first().map(loaded_sounds).unwrap_or_default(),
        ([], []) => Vec::new(),
        (_, []) => index::on_disks(&disks)?,
        ([], _) => index::in_rooms(&rooms)?,
        _ => bail!("give either the disks or the .LFL files made from them, not both"),
    };
    for (number, resource) in indexed {
        contents
            .sounds
            .insert(number as u32, NamedSound { name: title(number).map(str::to_owned), resource });
    }
    for HexSound { number, name, resource } in bare {
        let id = number
            .unwrap_or_else(|| contents.sounds.last_key_value().map_or(0, |(last, _)| last + 1));
        if contents.sounds.insert(id, NamedSound { name, resource: Ok(resource) }).is_some() {
            bail!("two sounds have the number {id}");
        }
    }
    let on_disks = disks.iter().filter_map(|(_, it)| Routine::on_disk(index::orderings(&it.bytes)));
    contents.routine = Routine::best(dumps.into_iter().chain(on_disks));
    Ok(Some(contents))
}

/// The sounds that were in memory when a dump was made.
fn loaded_sounds(dump: &Routine) -> Vec<(usize, Result<SoundResource>)> {
    let peek = |address: usize| dump.machine.peek(address as u16);
    let sound = |number: usize| {
        let [low, high] = [routine::ADDRESS_LOW, routine::ADDRESS_HIGH]
            .map(|table| peek(usize::from(table) + number));
        let address = usize::from(u16::from_le_bytes([low, high]));
        let bytes = || (address..0xC000).take(resource::MAX_BYTES).map(peek).collect::<Vec<u8>>();
        (high != 0).then(|| {
            (number, SoundResource::parse_in_memory(&bytes()).at(format_args!("at ${address:04X}")))
        })
    };
    (0..index::SOUNDS).filter_map(sound).collect()
}
