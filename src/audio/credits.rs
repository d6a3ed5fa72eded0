//! The text and loop points that label an audio file.

use std::ops::Range;

/// A kind of metadata tag.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[expect(missing_docs, reason = "the names say it all")]
pub enum Credit {
    Title,
    Artist,
    Album,
    Track,
    Date,
    Genre,
    Comment,
    Copyright,
    Ripper,
}

/// The tags of a file. Each kind occurs at most once.
pub type Credits = Vec<(Credit, String)>;

impl Credit {
    /// Returns the tag's field name in a Vorbis comment, and its chunk id in a RIFF INFO list.
    pub(super) fn names(self) -> (&'static str, &'static [u8; 4]) {
        match self {
            Self::Title => ("TITLE", b"INAM"),
            Self::Artist => ("ARTIST", b"IART"),
            Self::Album => ("ALBUM", b"IPRD"),
            Self::Track => ("TRACKNUMBER", b"ITRK"),
            Self::Date => ("DATE", b"ICRD"),
            Self::Genre => ("GENRE", b"IGNR"),
            Self::Comment => ("COMMENT", b"ICMT"),
            Self::Copyright => ("COPYRIGHT", b"ICOP"),
            Self::Ripper => ("ENCODED-BY", b"ITCH"),
        }
    }
}

/// The metadata that is written into an audio file.
#[derive(Clone, Debug, Default)]
pub struct Labels {
    /// Samples a second.
    pub rate: u32,
    /// The title, artist and other tags.
    pub credits: Credits,
    /// The samples that a player may repeat.
    pub looping: Option<Range<u64>>,
}

/// A chunk of a RIFF file.
pub(crate) fn chunk(id: impl AsRef<[u8]>, body: &[u8]) -> Vec<u8> {
    [id.as_ref(), &(body.len() as u32).to_le_bytes(), body, &[0][..body.len() % 2]].concat()
}

/// A WAV file's `smpl` chunk, with one loop that runs forwards for ever. Its end is inclusive.
pub(super) fn sampler_chunk(rate: u32, looping: &Range<u64>) -> Vec<u8> {
    let head = [0, 0, 1_000_000_000 / rate, 60, 0, 0, 0, 1, 0];
    let words = head.into_iter().chain([0, 0, looping.start as u32, looping.end as u32 - 1, 0, 0]);
    chunk(b"smpl", &words.flat_map(u32::to_le_bytes).collect::<Vec<u8>>())
}

/// A WAV file's LIST chunk, with its text in UTF-8.
pub(super) fn info_list(credits: &[(Credit, String)]) -> Vec<u8> {
    let mut list = b"INFO".to_vec();
    for (credit, text) in credits {
        list.extend(chunk(credit.names().1, &[text.as_bytes(), &[0]].concat()));
    }
    chunk(b"LIST", &list)
}
