//! Warns when a MAPINFO dialect that we do not read would affect the music.

use super::tokens::{TokenKind, tokens};
use crate::error::Result;

/// The lumps of Hexen and ZDoom (MAPINFO), ZDoom (ZMAPINFO), Eternity and Doom Retro.
pub const LUMPS: [&str; 4] = ["MAPINFO", "ZMAPINFO", "EMAPINFO", "RMAPINFO"];

/// The keys that choose the next map or a text screen. The keys that choose a song end in `music`.
const ROUTE_KEYS: [&str; 11] = [
    "cluster",
    "endofgame",
    "entertext",
    "episode",
    "exittext",
    "intertext",
    "next",
    "nextlevel",
    "nextsecret",
    "nointermission",
    "secretnext",
];

/// The warning for such a lump, or `None` if the lump only sets names, skies and the like.
pub fn warning(text: Result<String>) -> Option<String> {
    const EFFECT: &str = "this dialect is not read, and a port that reads it may play other songs";
    let tokens = match text.and_then(|text| tokens(&text)) {
        Ok(tokens) => tokens,
        Err(error) => return Some(format!("{error}; {EFFECT}")),
    };
    let words = || tokens.iter().filter(|token| token.kind == TokenKind::Word);
    let song = words().find(|word| word.name().ends_with("MUSIC"));
    let key = song.or_else(|| words().find(|it| ROUTE_KEYS.contains(&&*it.text.to_lowercase())))?;
    Some(key.at.says(format!("`{}` would change what plays; {EFFECT}", key.text)))
}
