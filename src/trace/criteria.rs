//! What a user asks of a comparison, beyond the kinds of event.

use std::fmt;
use std::ops::RangeInclusive;
use std::str::FromStr;
use std::time::Duration;

use serde::{Deserialize, Serialize};
use wildmatch::WildMatchPattern;

use crate::error::{Error, ErrorKind, Result, bail};

/// How strictly two traces are compared, and how much is reported. The default compares everything
/// exactly, and reports the first difference.
///
/// ```
/// use earwitness::trace::{Criteria, Level};
///
/// let criteria = Criteria {
///     level: Level::Audible,
///     ignore: vec!["pcm.wave".parse()?],
///     ..Criteria::default()
/// };
/// # Ok::<(), earwitness::Error>(())
/// ```
#[derive(Clone, Debug, Default)]
pub struct Criteria {
    /// What counts as a difference.
    pub level: Level,
    /// What is not compared, even if `only` matches it too.
    pub ignore: Vec<Pattern>,
    /// If there are any, only what one of them matches is compared.
    pub only: Vec<Pattern>,
    /// How the events of the two traces are paired.
    pub align: Align,
    /// Nothing before this time is compared.
    pub from: Option<Duration>,
    /// `mix` events match if what is left of their difference is this far below the reference's
    /// level, such as -20. They may then have any sample rate.
    pub tolerance_db: Option<f64>,
    /// Whether every distinct difference is listed, and not only the first.
    pub lists_all: bool,
}

impl Criteria {
    /// As [`Default::default`].
    pub const EXACT: &Self = &Self {
        level: Level::Exact,
        ignore: Vec::new(),
        only: Vec::new(),
        align: Align::Time,
        from: None,
        tolerance_db: None,
        lists_all: false,
    };
    const TOLERANCES_DB: RangeInclusive<f64> = -120.0..=-1.0;

    /// Whether it has any patterns.
    pub fn has_patterns(&self) -> bool {
        !self.ignore.is_empty() || !self.only.is_empty()
    }

    /// Whether it asks for anything that only traces have, and recordings do not.
    pub fn is_for_traces(&self) -> bool {
        (self.level, self.align, self.from) != (Level::Exact, Align::Time, None)
            || self.has_patterns()
            || self.lists_all
    }

    /// Refuses settings that contradict each other, or that would have no effect.
    pub fn check(&self) -> Result<()> {
        if self.align == Align::Order && self.level != Level::Exact {
            bail!(Usage, "--align order applies only to the level `exact`");
        }
        match self.tolerance_db {
            Some(depth) if !Self::TOLERANCES_DB.contains(&depth) => {
                let (deepest, shallowest) = Self::TOLERANCES_DB.into_inner();
                bail!(Usage, "the tolerance must be from {deepest} to {shallowest} dB")
            }
            Some(_) if self.level == Level::Notes || self.align == Align::Order => bail!(
                Usage,
                "--tolerance applies to `mix`, which --level notes and --align order leave out"
            ),
            _ => Ok(()),
        }
    }
}

/// What counts as a difference.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Level {
    /// Every write, mixed byte and state field.
    #[default]
    Exact,
    /// What the sound chip and the mixer's voices are set to play.
    Audible,
    /// The notes that the sequencer starts and releases.
    Notes,
}

/// How the events of two traces are paired.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Align {
    /// By their cycle, or else by their frame and their order within it.
    #[default]
    Time,
    /// By their order alone.
    Order,
}

macro_rules! named_in_lower_case {
    ($($name:ident),*) => {$(
        impl fmt::Display for $name {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                self.serialize(f)
            }
        }

        impl FromStr for $name {
            type Err = Error;

            fn from_str(name: &str) -> Result<Self> {
                let name = name.trim().to_lowercase();
                let name = serde::de::value::StrDeserializer::<serde::de::value::Error>::new(&name);
                Self::deserialize(name).map_err(|cause| Error::of_kind(ErrorKind::Usage, cause))
            }
        }
    )*};
}

named_in_lower_case!(Level, Align);

/// A glob over the names that reports print: kinds of event, registers, units and their fields.
/// `*` stands for any text and `?` for one character. Letter case does not matter.
#[derive(Clone, Debug)]
pub struct Pattern {
    text: String,
    glob: WildMatchPattern<'*', '?'>,
}

impl Pattern {
    /// Whether it matches the whole of `name`.
    pub fn matches(&self, name: &str) -> bool {
        self.glob.matches(name)
    }
}

impl FromStr for Pattern {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        // Windows' `cmd` passes on the single quotes that other shells need around a `*`.
        let text = text.trim().trim_matches(['"', '\'']);
        if text.is_empty() {
            bail!(Usage, "a pattern is empty");
        }
        Ok(Self { text: text.to_owned(), glob: WildMatchPattern::new_case_insensitive(text) })
    }
}

impl fmt::Display for Pattern {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.text.fmt(f)
    }
}
