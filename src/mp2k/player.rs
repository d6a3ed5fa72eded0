//! A player as the game sees it: its entry in the player table, and the calls that act on it.

use serde::{Deserialize, Serialize};

pub const MAX_PLAYERS: usize = 32;

/// An entry of the player table.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct PlayerSlot {
    pub address: u32,
    /// The address of its first track. Ties between notes are broken by track addresses.
    pub tracks: u32,
    pub track_count: u8,
    /// Whether a playing song refuses one of lower priority.
    pub checks_priority: bool,
}

impl PlayerSlot {
    /// The library opens no player that has no tracks, and ignores every call on it. Its addresses
    /// may be 0.
    pub fn is_used(&self) -> bool {
        self.track_count > 0
    }
}

/// The first of a driver's players that is in use. Every driver has one.
pub fn first_used(players: &[PlayerSlot]) -> &PlayerSlot {
    players.iter().find(|slot| slot.is_used()).unwrap_or(&players[0])
}

/// The library's calls on a player.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Control {
    Stop,
    Fade,
    Tempo,
    Volume,
    Pitch,
    Pan,
    ModDepth,
    LfoSpeed,
}

impl Control {
    pub const ALL: [Self; 8] = [
        Self::Stop,
        Self::Fade,
        Self::Tempo,
        Self::Volume,
        Self::Pitch,
        Self::Pan,
        Self::ModDepth,
        Self::LfoSpeed,
    ];

    /// The control with this name in scenarios and `call` events.
    pub fn named(name: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|control| control.to_string() == name)
    }

    pub fn takes_tracks(self) -> bool {
        self >= Self::Volume
    }

    /// The range of the call's last argument, if it has one.
    pub fn values(self) -> Option<std::ops::RangeInclusive<i32>> {
        Some(match self {
            Self::Stop => return None,
            Self::Fade | Self::Tempo | Self::Volume => 0..=0xFFFF,
            Self::Pitch => -0x8000..=0x7FFF,
            Self::Pan => -128..=127,
            Self::ModDepth | Self::LfoSpeed => 0..=255,
        })
    }
}

impl std::fmt::Display for Control {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.serialize(f)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct PlayerCall {
    pub control: Control,
    pub player: usize,
    /// A bit for each track.
    pub tracks: u16,
    pub value: i32,
}

impl PlayerCall {
    /// A call with the contents of two registers, of which the routine uses only the low bits.
    pub fn new(control: Control, player: usize, tracks: u32, value: u32) -> Self {
        let value = control.values().map_or(0, |range| {
            let span = range.end() - range.start() + 1;
            (value as i32).wrapping_sub(*range.start()).rem_euclid(span) + range.start()
        });
        Self { control, player, tracks: tracks as u16, value }
    }

    /// The call's arguments, as the original's routine takes them in r0 to r2.
    pub fn arguments(self, slot: &PlayerSlot) -> [u32; 3] {
        match self.control {
            Control::Stop => [slot.address, 0, 0],
            control if control.takes_tracks() => {
                [slot.address, self.tracks.into(), self.value as u32]
            }
            _ => [slot.address, self.value as u32, 0],
        }
    }
}
