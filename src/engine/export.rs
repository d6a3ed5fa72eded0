//! A game's music in other programs' formats.

use crate::{Error, ErrorKind, Result};

/// A format that is made from a game's data, rather than from a trace.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Export {
    /// A file for each item.
    Midi,
    /// One file, with the instruments of all the items.
    SoundFont,
    /// A library, and a miniGSF for each item.
    Gsf,
    /// For each item, a cartridge that plays it from power-on. Each is as large as the game, so ask
    /// for one at a time.
    Rom,
}

impl Export {
    /// The error for a game that cannot give it.
    pub fn refusal(self) -> Error {
        Error::of_kind(
            ErrorKind::Unsupported,
            match self {
                Self::Midi => "MIDI is made only from MP2K songs and Doom's",
                Self::SoundFont => "a SoundFont is made only from MP2K songs",
                Self::Gsf => "a GSF set is made only from an MP2K cartridge",
                Self::Rom => "a cartridge that plays one song is made only from an MP2K cartridge",
            },
        )
    }
}

/// A file that an export yields.
pub struct ExportedFile {
    /// The item that it is of, or what else it holds.
    pub id: String,
    /// Its name within a folder, without the extension.
    pub stem: String,
    /// Without the dot.
    pub extension: &'static str,
    /// Its contents, or why there are none.
    pub bytes: Result<Vec<u8>>,
}
