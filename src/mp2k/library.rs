//! The versions of the MP2K library that we know: its sequencer, its PSG code and its set-up of the
//! hardware. The mixer varies apart from these, and is a [`Revision`](super::revision::Revision).

use super::named::{Named, by_name};

/// How a version of the library differs from the others. A profile stores only its name.
#[derive(Clone, Copy)]
pub struct LibraryVersion {
    name: &'static str,
    /// It has XCMD 12, a long wait, and XCMD 13, an offset at which notes start in their wave.
    pub has_extra_commands: bool,
    /// A note ends when the hardware stops its PSG channel, by the length counter or the sweep.
    pub polls_psg_status: bool,
    /// The timer stops and starts with the DMA, and gets its period only after the DMA has started.
    pub starts_timer_late: bool,
    /// Initialisation leaves every PSG channel routed to both sides, and not to neither.
    pub starts_with_psg_routed: bool,
    /// The game calls the library through Golden Sun's requests and volume ramp.
    pub has_game_wrapper: bool,
}

impl LibraryVersion {
    pub const ORDINARY: Self = Self {
        name: "ordinary",
        has_extra_commands: false,
        polls_psg_status: false,
        starts_timer_late: false,
        starts_with_psg_routed: false,
        has_game_wrapper: false,
    };
    const OLDER: Self = Self { name: "older", starts_with_psg_routed: true, ..Self::ORDINARY };
    pub const NEWER: Self =
        Self { name: "newer", polls_psg_status: true, starts_timer_late: true, ..Self::ORDINARY };
    pub const POKEMON: Self = Self { name: "pokemon", has_extra_commands: true, ..Self::ORDINARY };
    pub const GOLDEN_SUN: Self =
        Self { name: "golden-sun", has_game_wrapper: true, ..Self::ORDINARY };
    /// Its songs must still be measured and exported, so it is taken to have every command.
    pub const UNKNOWN: Self = Self { name: "unknown", ..Self::POKEMON };
}

impl Named for LibraryVersion {
    /// Detection and stored profiles both go by this list.
    const ALL: &[Self] =
        &[Self::POKEMON, Self::ORDINARY, Self::OLDER, Self::NEWER, Self::GOLDEN_SUN, Self::UNKNOWN];

    fn name(self) -> &'static str {
        self.name
    }
}

by_name!(LibraryVersion);
