//! Finds the lumps that are songs, and reads the ones that a run needs.

use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;

use super::run::SongRequest;
use super::song::SongLump;
use super::tic_start;
use super::wad::{SongFormat, WadStack};
use super::world::World;
use crate::error::{Result, bail};

/// A run holds all its scores in memory, at 24 bytes an event. Freedoom's 67 songs have under a
/// million events.
const MAX_EVENTS: usize = 8_000_000;

/// Lists the loose songs if there are any, and otherwise the songs in the WADs. Sound effects use
/// the same formats as recorded songs, so a recording counts as a song only if its name begins with
/// `D_` or the game asks for it.
pub fn songs(
    stack: &WadStack,
    world: Option<&World>,
) -> Result<BTreeMap<String, Option<SongFormat>>> {
    let named = world.map(World::songs).unwrap_or_default();
    let is_loose = |file: usize| !WadStack::is_wad(&stack.files()[file]);
    let has_loose = (0..stack.files().len()).any(is_loose);
    let mut songs = BTreeMap::new();
    for (index, (lump, format)) in stack.lumps().iter().zip(stack.song_formats()?).enumerate() {
        let is_song = match format {
            _ if has_loose => is_loose(lump.file),
            Some(SongFormat::Mus | SongFormat::Midi) => true,
            Some(SongFormat::Sampled(_)) => {
                lump.name.starts_with("D_") || named.contains(&lump.name)
            }
            None => named.contains(&lump.name),
        };
        if is_song && stack.position(&lump.name) == Some(index) {
            songs.insert(lump.name.clone(), format);
        } else if is_song && has_loose {
            bail!("{}: a later file also has the name {}", stack.place(lump), lump.name);
        }
    }
    Ok(songs)
}

/// Reads the songs of `changes`, each once. A change is a tic, a lump and whether it loops.
pub fn requests<'a>(
    stack: &WadStack,
    changes: impl IntoIterator<Item = (u64, Option<&'a str>, bool)>,
) -> Result<Vec<SongRequest>> {
    let (mut songs, mut events) = (HashMap::<&str, Arc<SongLump>>::new(), 0);
    let mut read = |name: &'a str| {
        if !songs.contains_key(name) {
            let Some(lump) = stack.find(name) else { bail!("there is no lump `{name}`") };
            let song = SongLump::read(stack, lump)?;
            if let SongLump::Score(score) = &song {
                events += score.events.len();
            }
            if events > MAX_EVENTS {
                bail!(
                    Limit,
                    "the scenario's songs have more than the limit of {MAX_EVENTS} commands"
                );
            }
            songs.insert(name, Arc::new(song));
        }
        Ok((name.to_owned(), songs[name].clone()))
    };
    let request = |(tic, name, loops): (u64, Option<&'a str>, bool)| {
        Ok(SongRequest { t: tic_start(tic), song: name.map(&mut read).transpose()?, loops })
    };
    changes.into_iter().map(request).collect()
}
