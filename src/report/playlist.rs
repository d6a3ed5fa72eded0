//! The extended M3U list that goes with a batch of rendered files.

use super::printable;

/// Begins the line that describes the file on the next.
const INFO: &str = "#EXTINF:";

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
    updated_playlist("", songs)
}

/// The playlist `old`, in which `songs` take the place of their earlier entries, or else follow them.
pub fn updated_playlist(old: &str, songs: &[Song]) -> String {
    let mut lines: Vec<String> =
        old.trim_start_matches('\u{FEFF}').lines().map(str::to_owned).collect();
    if lines.is_empty() {
        lines.push("#EXTM3U".to_owned());
    }
    for Song { file, title, seconds } in songs {
        let info = printable(&format!("{INFO}{seconds},{title}")).trim_end().to_owned();
        match lines.iter().position(|line| line.trim() == file) {
            Some(at) if at > 0 && lines[at - 1].starts_with(INFO) => lines[at - 1] = info,
            Some(at) => lines.insert(at, info),
            None => lines.extend([info, printable(file).into_owned()]),
        }
    }
    lines.join("\n") + "\n"
}
