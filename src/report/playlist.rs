//! The extended M3U list that goes with a batch of rendered files.

use super::text::Lines;

/// An entry of a playlist.
pub struct Song {
    /// Its file's name, in the playlist's own folder.
    pub file: String,
    /// What a player shows.
    pub title: String,
    /// Its length.
    pub seconds: u64,
}

/// In UTF-8. A title cannot begin a line of its own, since control characters are spelled out.
pub fn playlist(songs: &[Song]) -> String {
    let mut lines = Lines::default();
    lines.push("#EXTM3U");
    for Song { file, title, seconds } in songs {
        lines.push(&format!("#EXTINF:{seconds},{title}"));
        lines.push(file);
    }
    lines.0
}
