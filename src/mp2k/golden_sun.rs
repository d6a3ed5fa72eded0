//! The two Golden Sun games' own code around the library: what a play request means in each, and
//! where each keeps its variables.

use super::state::{NoLinks, Wrapper};

/// The bits of a request that select; those above are flags.
pub const REQUEST_NUMBER: u16 = 0x0FFF;
/// The Broken Seal's echo presets are numbered from 0.
pub const LAST_ECHO_PRESET: u8 = 4;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum GoldenSun {
    BrokenSeal,
    LostAge,
}

/// What a request does. The last three start the song of the request's number.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Request {
    Nothing,
    FadeMusic,
    /// Fades these players.
    FadeEffects(&'static [usize]),
    Music,
    Jingle,
    Effect,
}

impl GoldenSun {
    pub fn decode(self, request: u16) -> Request {
        match (self, request & REQUEST_NUMBER) {
            (Self::BrokenSeal, 17) | (Self::LostAge, 78) => Request::FadeMusic,
            (Self::BrokenSeal, 18) | (Self::LostAge, 79) => Request::Nothing,
            (Self::BrokenSeal, 289) => Request::FadeEffects(&[3]),
            (Self::LostAge, 390) => Request::FadeEffects(&[3, 5]),
            (Self::LostAge, 395) => Request::FadeEffects(&[5]),
            (_, ..80) | (Self::LostAge, 700..) => Request::Music,
            (_, 80..100) => Request::Jingle,
            (_, 100..) => Request::Effect,
        }
    }

    /// The song that a request may start.
    pub fn song(self, request: u16) -> Option<u16> {
        matches!(self.decode(request), Request::Music | Request::Jingle | Request::Effect)
            .then_some(request & REQUEST_NUMBER)
    }

    /// The music that counts as playing at power-on. The Lost Age's song 0 is silence.
    pub fn first_music(self) -> u16 {
        match self {
            Self::BrokenSeal => 255,
            Self::LostAge => 0,
        }
    }

    /// The empty song that counts as playing after a fade, so that any music can be asked for again.
    pub fn faded_music(self) -> u16 {
        match self {
            Self::BrokenSeal => 19,
            Self::LostAge => 0,
        }
    }

    /// Reads the game's variables from the [`Wrapper::BYTES`] below SoundInfo.
    pub fn variables(self, bytes: &[u8]) -> Wrapper {
        let usual = Wrapper::load(bytes, &NoLinks);
        let halfword = |offset: usize| u16::from_le_bytes([bytes[offset], bytes[offset + 1]]);
        match self {
            // Its number of the music is only a byte.
            Self::BrokenSeal => Wrapper { music: usual.music & 0xFF, ..usual },
            Self::LostAge => {
                Wrapper { music: halfword(0x30), volume_target: halfword(0x38), ..usual }
            }
        }
    }
}
