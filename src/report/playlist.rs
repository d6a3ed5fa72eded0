//! The extended M3U list that goes with a batch of rendered files.

use super::printable;

/// Begins a line that describes the file named on the next line.
const INFO: &str = "#EXTINF:";

/// An entry of a playlist.
pub struct PlaylistEntry {
    /// The file's name, in the playlist's own folder.
    pub file: String,
    /// The title that a player shows.
    pub title: String,
    /// The length of the sound.
    pub seconds: u64,
}

/// Writes a playlist in UTF-8. Control characters are spelled out, so a title cannot start a new
/// line.
pub fn playlist(songs: &[PlaylistEntry]) -> String {
    updated_playlist("", songs)
}

/// Returns the playlist `old`, updated with `songs`. A song replaces its earlier entry, or else is
/// appended.
pub fn updated_playlist(old: &str, songs: &[PlaylistEntry]) -> String {
    let mut lines: Vec<String> =
        old.trim_start_matches('\u{FEFF}').lines().map(str::to_owned).collect();
    if lines.is_empty() {
        lines.push("#EXTM3U".to_owned());
    }
    for PlaylistEntry { file, title, seconds } in songs {
        let info = printable(&format!("{INFO}{seconds},{title}")).trim_end().to_owned();
        match lines.iter().position(|line| line.trim() == file) {
            Some(at) if at > 0 && lines[at - 1].starts_with(INFO) => lines[at - 1] = info,
            Some(at) => lines.insert(at, info),
            None => lines.extend([info, printable(file).into_owned()]),
        }
    }
    lines.join("\n") + "\n"
}
