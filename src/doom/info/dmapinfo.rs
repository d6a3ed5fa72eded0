//! DMAPINFO, the map list of the 2019 release: `map`, `episode` and `endsequence` blocks.

use super::blocks::{InfoBlock, InfoEntry, blocks};
use super::data::{Dialect, DmapinfoKeys, EndSequence, Episode, Info, MapInfo};
use crate::doom::wad::{SongFormat, WadStack};
use crate::error::Result;

pub fn read(text: &str, stack: &WadStack, info: &mut Info) -> Result<()> {
    let blocks = blocks(text)?;
    let entries = || blocks.iter().flat_map(|block| &block.entries);
    if let Some(block) = blocks.iter().find(|block| block.kind == "gameinfo")
        && !entries().any(|entry| entry.key == "episodenumber")
    {
        info.warnings.add(block.at.says(
            "`gameinfo` and no `episodenumber` mark the Sega 32X port's dialect, which is not \
             read; that port plays other songs",
        ));
        return Ok(());
    }
    // Maps refer to the other blocks, which may come later.
    let (maps, others): (Vec<_>, Vec<_>) = blocks.iter().partition(|block| block.kind == "map");
    for block in others.into_iter().chain(maps) {
        match block.kind.as_str() {
            "map" => map(block, stack, info)?,
            "episode" => episode(block, info)?,
            "endsequence" => sequence(block, stack, info)?,
            _ => info.warnings.add(block.unknown()),
        }
    }
    Ok(())
}

fn map(block: &InfoBlock, stack: &WadStack, info: &mut Info) -> Result<()> {
    let [name, title] = block.header("\"LUMP\" \"DISPLAYED NAME\"")?;
    let (mut keys, mut song, mut next, mut secret_next) =
        (DmapinfoKeys::default(), None, None, None);
    for entry in &block.entries {
        match entry.key.as_str() {
            "next" => next = entry.name()?,
            "secretnext" => secret_next = entry.name()?,
            "music" => song = music(entry, stack, info)?,
            "par" => keys.par = Some(entry.integer(0)?),
            "mapnumber" => keys.mapnumber = entry.integer(1)?,
            "episodenumber" => keys.episodenumber = episode_number(entry, info)?,
            "endsequence" => keys.endsequence = sequence_id(entry, info)?,
            "sky1" => sky(entry, &mut keys)?,
            "map07special" => keys.map07special = true,
            _ => info.warnings.add(entry.unknown()),
        }
    }
    for (key, number) in [("episodenumber", keys.episodenumber), ("mapnumber", keys.mapnumber)] {
        if number == 0 {
            return Err(block.at.error(format!("map {} lacks the required `{key}`", name.name())));
        }
    }
    let (title, dialect) = (Some(title.text.clone()), Dialect::Dmapinfo(keys));
    let map = MapInfo { title, music: song, next, secret_next, dialect };
    if info.maps.insert(name.name(), map).is_some() {
        info.warnings.add(block.at.says(format!("this replaces an earlier map {}", name.name())));
    }
    Ok(())
}

fn episode_number(entry: &InfoEntry, info: &mut Info) -> Result<i32> {
    let (number, count) = (entry.integer(1)?, info.episodes.len());
    if count > 0 && number as usize > count {
        info.warnings.add(entry.at.says(format!("there is no episode {number}, only {count}")));
    }
    Ok(number)
}

fn sequence_id(entry: &InfoEntry, info: &mut Info) -> Result<Option<String>> {
    let id = entry.name()?;
    if id.as_ref().is_some_and(|id| !info.sequences.contains_key(id)) {
        let message = format!("no end sequence is called `{}`", entry.value()?.text);
        info.warnings.add(entry.at.says(message));
    }
    Ok(id)
}

fn sky(entry: &InfoEntry, keys: &mut DmapinfoKeys) -> Result<()> {
    let ([lump] | [lump, _]) = &entry.values[..] else {
        return Err(entry.at.error("`sky1` takes `=`, a lump and at most a speed"));
    };
    keys.sky1 = Some(lump.name());
    // The speed is documented as an integer. Nothing here depends on it, so a fraction is accepted.
    let speed = entry.values.get(1).map(|it| it.text.parse().map_err(|_| it.unexpected("a speed")));
    keys.sky1_speed = speed.transpose()?;
    Ok(())
}

fn episode(block: &InfoBlock, info: &mut Info) -> Result<()> {
    let [first] = block.header("\"FIRST MAP\"")?;
    let mut name = None;
    for entry in &block.entries {
        match entry.key.as_str() {
            "name" => name = Some(entry.value()?.text.clone()),
            _ => info.warnings.add(entry.unknown()),
        }
    }
    info.episodes.push(Episode { first: first.name(), name });
    info.clears_episodes = true;
    Ok(())
}

fn sequence(block: &InfoBlock, stack: &WadStack, info: &mut Info) -> Result<()> {
    let [id] = block.header("\"ID\"")?;
    let mut sequence = EndSequence { id: Some(id.text.clone()), ..EndSequence::default() };
    for entry in &block.entries {
        match entry.key.as_str() {
            "text" => sequence.text = Some(entry.lines()),
            "flat" => sequence.flat = entry.name()?,
            "music" => sequence.music = music(entry, stack, info)?,
            _ => info.warnings.add(entry.unknown()),
        }
    }
    if info.sequences.insert(id.name(), sequence).is_some() {
        info.warnings
            .add(block.at.says(format!("this replaces an earlier sequence `{}`", id.text)));
    }
    Ok(())
}

fn music(entry: &InfoEntry, stack: &WadStack, info: &mut Info) -> Result<Option<String>> {
    let name = entry.name()?;
    if let Some(lump) = name.as_ref().and_then(|name| stack.find(name))
        && !matches!(stack.song_format(lump)?, Some(SongFormat::Mus | SongFormat::Midi))
    {
        let message = format!("{} is neither MUS nor MIDI, as DMAPINFO requires", lump.name);
        info.warnings.add(entry.value()?.at.says(message));
    }
    Ok(name)
}
