//! The versions of the MP2K library that we know: its sequencer, its PSG code and its set-up of the
//! hardware. The mixer varies apart from these, and is a [`Revision`](super::revision::Revision).

use super::named::{Named, by_name};

/// How a version of the library differs from the others. A profile stores only its name.
#[derive(Clone, Copy)]
pub struct LibraryVersion {
    name: &'static str,
    /// It has XCMD 12, a long wait, and XCMD 13, an offset at which notes start in their wave.
    pub has_extra_commands: bool,
    /// A PSG note's two volumes are added in 8 bits, so the peak of a very loud one wraps round.
    /// pret's source says so, and GCC obeys it; agbcc, like the games, keeps the ninth bit.
    pub adds_psg_volumes_in_a_byte: bool,
    /// A note ends when the hardware stops its PSG channel, by the length counter or the sweep.
    pub polls_psg_status: bool,
    /// The timer stops and starts with the DMA, and gets its period only after the DMA has started.
    pub starts_timer_late: bool,
    /// Initialisation leaves every PSG channel routed to both sides, and not to neither.
    pub starts_with_psg_routed: bool,
    /// The PSG update does not read NRx2 back. Unless a note's stage has just changed, a volume write
    /// takes its low half from an earlier channel, or from whatever was on the stack.
    pub has_stale_psg_pace: bool,
    /// A new song always replaces the old one, and the end of a fade only stops the tracks.
    pub has_simple_players: bool,
    /// The DMAs are stopped with no last transfer.
    pub stops_dma_at_once: bool,
    /// A drum's pan moves its whole track, and not only its own note.
    pub pans_track_for_drums: bool,
    /// The game calls the library through Golden Sun's requests and volume ramp.
    pub has_game_wrapper: bool,
    /// Camelot rewrote the start of a note and the track loop. They differ in the choice of a PCM
    /// channel, a note's left volume, the rounding of its pitch, and the LFO's delay.
    pub has_camelots_sequencer: bool,
    /// The library sets up its usual buffers, and the game then points the DMAs at its own.
    pub moves_its_buffers: bool,
}

impl LibraryVersion {
    pub const ORDINARY: Self = Self {
        name: "ordinary",
        has_extra_commands: false,
        adds_psg_volumes_in_a_byte: false,
        polls_psg_status: false,
        starts_timer_late: false,
        starts_with_psg_routed: false,
        has_stale_psg_pace: false,
        has_simple_players: false,
        stops_dma_at_once: false,
        pans_track_for_drums: false,
        has_game_wrapper: false,
        has_camelots_sequencer: false,
        moves_its_buffers: false,
    };
    const OLDER: Self = Self { name: "older", starts_with_psg_routed: true, ..Self::ORDINARY };
    const ADVANCE_WARS: Self = Self {
        name: "advance-wars",
        has_stale_psg_pace: true,
        has_simple_players: true,
        ..Self::OLDER
    };
    const OLDEST: Self = Self {
        name: "oldest",
        stops_dma_at_once: true,
        pans_track_for_drums: true,
        ..Self::ADVANCE_WARS
    };
    pub const NEWER: Self =
        Self { name: "newer", polls_psg_status: true, starts_timer_late: true, ..Self::ORDINARY };
    pub const POKEMON: Self = Self { name: "pokemon", has_extra_commands: true, ..Self::ORDINARY };
    const POKEMON_GCC: Self =
        Self { name: "pokemon-gcc", adds_psg_volumes_in_a_byte: true, ..Self::POKEMON };
    pub const GOLDEN_SUN: Self =
        Self { name: "golden-sun", has_game_wrapper: true, ..Self::ORDINARY };
    const LOST_AGE: Self = Self {
        name: "lost-age",
        has_camelots_sequencer: true,
        moves_its_buffers: true,
        ..Self::GOLDEN_SUN
    };
    /// Its songs must still be measured and exported, so it is taken to have every command.
    pub const UNKNOWN: Self = Self { name: "unknown", ..Self::POKEMON };
}

impl Named for LibraryVersion {
    /// Detection and stored profiles both go by this list.
    const ALL: &[Self] = &[
        Self::POKEMON,
        Self::POKEMON_GCC,
        Self::ORDINARY,
        Self::OLDER,
        Self::ADVANCE_WARS,
        Self::OLDEST,
        Self::NEWER,
        Self::GOLDEN_SUN,
        Self::LOST_AGE,
        Self::UNKNOWN,
    ];

    fn name(self) -> &'static str {
        self.name
    }
}

by_name!(LibraryVersion);
