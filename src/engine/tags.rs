//! What a file says about how one of its items should be presented.

use std::time::Duration;

use crate::audio::Credits;
use crate::error::{Result, bail};

/// What follows the loops of a song, as players of game music have it.
pub const DEFAULT_FADE: Duration = Duration::from_secs(10);
/// 40 dB, at which nearly everything clips.
pub const MAX_VOLUME: f32 = 100.0;

/// How an item is named and presented. The user's options override its fade and volume.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Tags {
    /// Its name, where it has one beside its id.
    pub name: Option<String>,
    /// Its type, where the driver has several.
    pub item_type: Option<String>,
    /// What a rendered file is labelled with.
    pub credits: Credits,
    /// The fade that follows the item's length, whether or not it is known to loop.
    pub fade: Option<Duration>,
    /// A factor on the amplitude.
    pub volume: Option<f32>,
}

/// Parses a factor on the amplitude, with a comma allowed for the point.
pub fn parse_volume(text: &str) -> Result<f32> {
    match text.trim().replace(',', ".").parse::<f32>() {
        Ok(volume) if volume.abs() <= MAX_VOLUME => Ok(volume),
        _ => bail!("`{text}` is no volume; write a factor of at most {MAX_VOLUME}, such as 0.5"),
    }
}
