//! How long a run lasts.

use std::time::Duration;

use serde_json::{Map, Value};

use crate::error::{Error, Result};
use crate::trace::{Clock, MAX_RUN, too_long};

/// When an engine stops.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Length {
    /// At the end of the item, or after this many passes through its loop.
    Loops(u32),
    /// After this many cycles, also past the end of the item.
    Cycles(u64),
    /// When its reader stops asking: the reference sets the length.
    Endless,
}

impl Length {
    /// Two loops, as players of game music have it.
    pub const DEFAULT: Self = Self::Loops(2);

    /// The cycles, where the length is given in them.
    pub fn cycles(self) -> Option<u64> {
        if let Self::Cycles(cycles) = self { Some(cycles) } else { None }
    }

    /// The length as a header's `options` hold it.
    pub fn to_options(self) -> Map<String, Value> {
        let entry = match self {
            Self::Loops(loops) => Some(("loops".to_owned(), loops.into())),
            Self::Cycles(cycles) => Some(("cycles".to_owned(), cycles.into())),
            Self::Endless => None,
        };
        entry.into_iter().collect()
    }

    /// The same for a game whose items have no loops, where a count of loops means nothing.
    pub(crate) fn to_options_without_loops(self) -> Map<String, Value> {
        if let Self::Loops(_) = self { Map::new() } else { self.to_options() }
    }

    /// The inverse of [`Self::to_options`], with the default where they give no length.
    pub fn from_options(options: &Map<String, Value>) -> Self {
        let number = |name| options.get(name)?.as_u64();
        let loops = number("loops").and_then(|loops| loops.try_into().ok()).map(Self::Loops);
        number("cycles").map(Self::Cycles).or(loops).unwrap_or(Self::DEFAULT)
    }
}

/// A length as the user gives it, before the system's clock is known.
#[derive(Clone, Copy, Debug)]
pub enum Span {
    /// In seconds.
    Time(Duration),
    /// In the system's cycles.
    Cycles(u64),
}

impl Span {
    /// Refuses more than [`MAX_RUN`].
    pub fn cycles(self, clock: Clock) -> Result<u64> {
        let cycles = match self {
            Self::Time(time) => clock.cycles(time),
            Self::Cycles(cycles) => cycles,
        };
        if cycles > clock.cycles(MAX_RUN) {
            return Err(too_long(format_args!("a run of {cycles} cycles")));
        }
        Ok(cycles)
    }
}

/// Parses `[[h:]m:]s[.fraction]`, with a comma allowed for the point.
///
/// ```
/// # use earwitness::engine::parse_time;
/// assert_eq!(parse_time("2:30,5")?.as_millis(), 150_500);
/// assert!(parse_time("1:75").is_err());
/// # Ok::<(), earwitness::Error>(())
/// ```
pub fn parse_time(text: &str) -> Result<Duration> {
    let invalid = || Error::new(format!("`{text}` is no time; write it as 90, 1.5 or 2:30"));
    let number = |digits: &str| match digits.parse::<u32>() {
        Ok(number) if !digits.starts_with('+') => Ok(u64::from(number)),
        _ => Err(invalid()),
    };
    let (whole, fraction) = text.trim().split_once(['.', ',']).unwrap_or((text.trim(), "0"));
    let whole = if whole.is_empty() && text.contains(['.', ',']) { "0" } else { whole };
    let mut seconds = 0;
    for (index, part) in whole.split(':').enumerate() {
        let part = number(part)?;
        if index > 2 || (index > 0 && part >= 60) {
            return Err(invalid());
        }
        seconds = seconds * 60 + part;
    }
    let time = Duration::new(seconds, number(&format!("{fraction:0<9.9}"))? as u32);
    if time > MAX_RUN {
        return Err(too_long(format_args!("`{text}`")));
    }
    Ok(time)
}
