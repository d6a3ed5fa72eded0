//! What the player has set up, to and from a trace's header.

use serde_json::{Map, Value};

use super::dmx::DmxSettings;
use crate::engine::{Length, Scenario, Setup};
use crate::error::{Error, Result};

pub const FULL_VOLUME: u8 = 127;
pub const MUSIC_VOLUME: &str = "music_volume";
/// The option that says that a trace cues recorded sound, which only the WADs hold.
pub const SAMPLED: &str = "sampled";

pub fn settings(setup: &Setup) -> DmxSettings {
    DmxSettings {
        opl3: setup.opl3,
        volume: setup.music_volume.unwrap_or(FULL_VOLUME).min(FULL_VOLUME),
    }
}

pub fn options_of(setup: &Setup, length: Length, is_sampled: bool) -> Map<String, Value> {
    let Setup { scenario, opl3, music_volume, skill, .. } = setup;
    let mut options = length.to_options();
    options.extend(scenario.as_ref().map(Scenario::to_option));
    let others: [(&str, Option<Value>); 4] = [
        ("opl3", opl3.then_some(true.into())),
        (MUSIC_VOLUME, music_volume.filter(|&it| it != FULL_VOLUME).map(Value::from)),
        ("skill", skill.map(Value::from)),
        (SAMPLED, is_sampled.then_some(true.into())),
    ];
    options.extend(others.into_iter().filter_map(|(name, value)| Some((name.to_owned(), value?))));
    options
}

/// The inverse of [`options_of`].
pub fn setup_from(options: &Map<String, Value>) -> Result<Setup> {
    let number = |name: &str, range: std::ops::RangeInclusive<u8>| {
        let valid =
            |value: &Value| u8::try_from(value.as_u64()?).ok().filter(|it| range.contains(it));
        let invalid = || {
            Error::new(format!("header: `{name}` is not from {} to {}", range.start(), range.end()))
        };
        options.get(name).map(|value| valid(value).ok_or_else(invalid)).transpose()
    };
    Ok(Setup {
        scenario: Scenario::from_options(options)?,
        opl3: options.get("opl3").is_some_and(|it| it == true),
        music_volume: number(MUSIC_VOLUME, 0..=FULL_VOLUME)?,
        skill: number("skill", 1..=5)?,
        ..Setup::default()
    })
}
