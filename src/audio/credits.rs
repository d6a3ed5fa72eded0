//! The text that labels an audio file.

/// Something that can be said of a piece of music.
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

/// The labels of a file, each at most once.
pub type Credits = Vec<(Credit, String)>;

impl Credit {
    /// Its field in a Vorbis comment, and its chunk in a RIFF INFO list.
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

/// A WAV file's LIST chunk, with its text in UTF-8.
pub(super) fn info_list(credits: &[(Credit, String)]) -> Vec<u8> {
    let chunk = |id: &[u8; 4], body: &[u8]| {
        [id, &(body.len() as u32).to_le_bytes(), body, &[0][..body.len() % 2]].concat()
    };
    let mut list = b"INFO".to_vec();
    for (credit, text) in credits {
        list.extend(chunk(credit.names().1, &[text.as_bytes(), &[0]].concat()));
    }
    chunk(b"LIST", &list)
}
