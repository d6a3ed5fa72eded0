//! A song: commands of three bytes each.
//!
//! | First byte | Command | The other two bytes |
//! |---|---|---|
//! | 0 | End | |
//! | 1 | Set the instruments | For each voice, how often its period is halved to give its pulse width |
//! | 2 to 255 | Play for that many times 256 ticks | Each voice's period in ticks; 0 is a rest |

use crate::error::{Result, bail};

/// Main RAM ends here.
pub(super) const RAM_END: usize = 0xC000;

/// A song, and where it lies in memory, which moves the player's timing by a few cycles.
#[derive(Clone, Debug)]
pub struct Song {
    pub(super) address: u16,
    /// Up to the end mark and the two bytes after it.
    pub(super) commands: Vec<[u8; 3]>,
}

impl Song {
    /// Reads a song that is to be played at `address`. Bytes after its end mark are ignored. Some
    /// public songs have none, and count on the zeros that follow them in memory.
    pub fn new(bytes: &[u8], address: u16) -> Result<Self> {
        let Some(length) = length(bytes) else {
            bail!(
                "this is no Electric Duet song: it has no end mark, and is text or no whole number of three-byte commands"
            )
        };
        if usize::from(address) + length > RAM_END {
            bail!("a song of {length} bytes at ${address:04X} does not fit in RAM");
        }
        let bytes: Vec<u8> = bytes.iter().copied().chain([0; 3]).take(length).collect();
        Ok(Self { address, commands: bytes.as_chunks().0.to_vec() })
    }
}

/// The bytes that the song takes in memory, with its end mark.
pub(super) fn length(bytes: &[u8]) -> Option<usize> {
    let is_text = bytes.iter().all(|byte| byte.is_ascii_graphic() || byte.is_ascii_whitespace());
    let unmarked = (!is_text && bytes.len().is_multiple_of(3)).then_some(bytes.len() / 3);
    Some(3 * (bytes.iter().step_by(3).position(|&byte| byte == 0).or(unmarked)? + 1))
}

/// Whether a file among many others is a song. There is no signature, but a song has a note, and
/// takes up most of its file. The editor saves a name after it. In code, a 0 soon ends the "song".
pub(super) fn is_song(bytes: &[u8]) -> bool {
    length(bytes).is_some_and(|length| {
        let has_note = bytes[..length - 3].iter().step_by(3).any(|&first| first > 1);
        has_note && (bytes.len() <= 2 * length || bytes[length..].iter().all(|&byte| byte == 0))
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_song_with_its_name_after_it_is_told_from_code() {
        let song = [&[8, 54, 108].repeat(20)[..], &[0; 3]].concat();
        assert!(is_song(&song));
        assert!(is_song(&[song, vec![0xA0; 40]].concat()));
        assert!(!is_song(include_bytes!("../../roms/apple2/driver.bin")));
        assert!(!is_song(&[1, 2, 2, 0, 0, 0]));
    }
}
