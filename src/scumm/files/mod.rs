//! Gathers sounds, and the game's routine, from whatever files hold them.

mod hex;
mod index;

use std::collections::BTreeMap;

pub use self::hex::{HexSound, parse_hex};
use super::resource::{self, SoundResource};
use super::routine::{self, Routine};
use super::titles::title;
use crate::apple2::disk;
use crate::engine::File;
use crate::error::{Place, Result, bail};

/// 64 KiB, or twice that with auxiliary memory, and some room for a container.
const MAX_DUMP_BYTES: usize = 0x30000;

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

/// Reads the sounds and the routine in `files`. Returns `None` if the first file is not recognised.
pub fn gather(files: &[File]) -> Result<Option<FoundSounds>> {
    let mut contents = FoundSounds::default();
    let (mut disks, mut rooms, mut dumps) = (Vec::new(), Vec::new(), Vec::new());
    let mut bare = Vec::new();
    for (position, file) in files.iter().enumerate() {
        let (bytes, name) = (&file.bytes()?[..], file.path().display());
        if let Some(image) = disk::image(bytes).at(&name)? {
            disks.push((file, image));
        } else if let Some(number) = index::room_number(file) {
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
    let on_disks = disks.iter().filter_map(|(_, image)| Routine::on_disk(index::orderings(image)));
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
