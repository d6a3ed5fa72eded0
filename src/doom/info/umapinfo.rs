//! UMAPINFO, revision 2.2: the keys that choose a song, or the map or screen that has one.

use super::blocks::{InfoBlock, InfoEntry, blocks};
use super::data::{Dialect, Episode, GameEnding, Info, MapInfo, UmapinfoKeys};
use super::tokens::TokenKind;
use crate::error::Result;

/// The specification's other keys, and the two that ID24 adds for the tally's animations.
const SILENT_KEYS: [&str; 10] = [
    "author",
    "bossaction",
    "enteranim",
    "enterpic",
    "exitanim",
    "exitpic",
    "label",
    "levelpic",
    "partime",
    "skytexture",
];

pub fn read(text: &str, info: &mut Info) -> Result<()> {
    for block in blocks(text)? {
        match block.kind.as_str() {
            "map" => map(&block, info)?,
            _ => info.warnings.add(block.unknown()),
        }
    }
    Ok(())
}

fn map(block: &InfoBlock, info: &mut Info) -> Result<()> {
    let [name] = block.header("NAME")?;
    let mut keys = UmapinfoKeys::default();
    let (mut title, mut music, mut next, mut secret_next) = (None, None, None, None);
    for entry in &block.entries {
        let ending =
            |kind| truth(entry).map(|ends| Some(if ends { kind } else { GameEnding::Never }));
        let text = || Some(if clears(entry) { Vec::new() } else { entry.lines() });
        match entry.key.as_str() {
            "levelname" => title = Some(entry.value()?.text.clone()),
            "music" => music = entry.name()?,
            "next" => next = entry.name()?,
            "nextsecret" => secret_next = entry.name()?,
            "intermusic" => keys.text_music = entry.name()?,
            "interbackdrop" => keys.backdrop = entry.name()?,
            "intertext" => keys.texts[0] = text(),
            "intertextsecret" => keys.texts[1] = text(),
            "nointermission" => keys.skips_tally = truth(entry)?,
            "endgame" => keys.ending = ending(GameEnding::Usual)?,
            "endbunny" => keys.ending = ending(GameEnding::Bunny)?,
            "endcast" => keys.ending = ending(GameEnding::Cast)?,
            "endpic" => keys.ending = Some(GameEnding::Picture),
            "episode" if clears(entry) => (info.episodes, info.clears_episodes) = (vec![], true),
            "episode" => {
                let title = entry.values.get(1).map(|it| it.text.clone());
                info.episodes.retain(|episode| episode.first != name.name());
                info.episodes.push(Episode { first: name.name(), name: title });
            }
            key if SILENT_KEYS.contains(&key) => {}
            _ => info.warnings.add(entry.unknown()),
        }
    }
    let dialect = Dialect::Umapinfo(keys);
    info.maps.insert(name.name(), MapInfo { title, music, next, secret_next, dialect });
    Ok(())
}

fn clears(entry: &InfoEntry) -> bool {
    matches!(&entry.values[..], [value] if value.kind == TokenKind::Word && value.name() == "CLEAR")
}

fn truth(entry: &InfoEntry) -> Result<bool> {
    let value = entry.value()?;
    value.text.to_lowercase().parse().map_err(|_| value.unexpected("`true` or `false`"))
}
