//! What the player has set up, and how a trace's header holds that.

use serde_json::{Map, Value};

use super::dmx::DmxSettings;
use crate::engine::{Options, first_given};
use crate::error::{Error, Result};

pub const FULL_VOLUME: u8 = 127;
pub const MUSIC_VOLUME: &str = "music_volume";
/// The option that says that a trace cues recorded sound, which only the WADs hold.
pub const SAMPLED: &str = "sampled";

/// The options of Doom.
#[derive(Clone, Copy, Debug, Default)]
pub struct DoomOptions {
    /// Drive an OPL3, which has 18 voices and stereo.
    pub opl3: bool,
    /// From 0 to 127. The default is 127, or the volume that a capture turns out to have.
    pub music_volume: Option<u8>,
    /// From 1 to 5. It decides which music changers a scenario meets. The default is 3.
    pub skill: Option<u8>,
}

impl Options for DoomOptions {
    fn first_given(&self) -> Option<&'static str> {
        first_given([
            ("--opl3", self.opl3),
            ("--music-volume", self.music_volume.is_some()),
            ("--skill", self.skill.is_some()),
        ])
    }
}

impl DoomOptions {
    pub(super) fn settings(self) -> DmxSettings {
        DmxSettings {
            opl3: self.opl3,
            volume: self.music_volume.unwrap_or(FULL_VOLUME).min(FULL_VOLUME),
        }
    }

    /// The members that they add to a header's `options`.
    pub(super) fn to_header(self) -> impl Iterator<Item = (String, Value)> {
        let members = [
            ("opl3", self.opl3.then_some(true.into())),
            (MUSIC_VOLUME, self.music_volume.filter(|&it| it != FULL_VOLUME).map(Value::from)),
            ("skill", self.skill.map(Value::from)),
        ];
        members.into_iter().filter_map(|(name, value)| Some((name.to_owned(), value?)))
    }

    /// The inverse of [`Self::to_header`].
    pub(super) fn from_header(options: &Map<String, Value>) -> Result<Self> {
        let number = |name: &str, range: std::ops::RangeInclusive<u8>| {
            let valid =
                |value: &Value| u8::try_from(value.as_u64()?).ok().filter(|it| range.contains(it));
            let invalid = || {
                Error::new(format!(
                    "header: `{name}` is not from {} to {}",
                    range.start(),
                    range.end()
                ))
            };
            options.get(name).map(|value| valid(value).ok_or_else(invalid)).transpose()
        };
        Ok(Self {
            opl3: options.get("opl3").is_some_and(|it| it == true),
            music_volume: number(MUSIC_VOLUME, 0..=FULL_VOLUME)?,
            skill: number("skill", 1..=5)?,
        })
    }
}
