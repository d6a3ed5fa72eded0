//! The options of a CD, and how a trace's header holds them.

use serde_json::{Map, Value};

use crate::engine::{Options, Span, first_given};

/// The options of Redguard, and of any other disc.
#[derive(Clone, Copy, Debug, Default)]
pub struct RedguardOptions {
    /// Keep data sectors that have leaked into an audio track, rather than mute them.
    pub raw: bool,
    /// Hash each track for the overview.
    pub hashes: bool,
    /// Halve `redbook_volume`, rather than ignore a value above 127.
    pub halve_volume: bool,
    /// How often the engine looks whether a track has ended. The default is each second.
    pub check_period: Option<Span>,
}

impl Options for RedguardOptions {
    fn first_given(&self) -> Option<&'static str> {
        first_given([
            ("--raw", self.raw),
            ("--hashes", self.hashes),
            ("--halve-volume", self.halve_volume),
            ("--check-period", self.check_period.is_some()),
        ])
    }
}

impl RedguardOptions {
    pub(super) fn from_header(options: &Map<String, Value>) -> Self {
        Self {
            raw: options.contains_key("raw"),
            hashes: false,
            halve_volume: options.contains_key("halve_volume"),
            check_period: options.get("check_period").and_then(Value::as_u64).map(Span::Cycles),
        }
    }
}
