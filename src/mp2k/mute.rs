//! Silences tracks on either engine. A muted track keeps its channels, so the other tracks are
//! unaffected. The exception is a mixer that does not move a silent note, which then lasts longer.
//!
//! A PCM channel is mixed with both its volumes at 0, and they are restored afterwards. A PSG
//! channel is removed from both sides in the events for NR51, so the driver never sees the change.

use super::data::SongHeader;
use super::profile::Profile;
use super::state::{Channel, DriverState, PCM_CHANNELS, PSG_CHANNELS, TrackId, track_unit};
use crate::trace::{Body, Event, Write};

/// `4321 4321`: the PSG channels that are heard on the left, and on the right.
const NR51: u32 = 0x0400_0081;

/// The names of the tracks that `songs` play on.
pub fn track_names(profile: &Profile, songs: &[SongHeader]) -> Vec<String> {
    let mut counts = vec![0; profile.players.len()];
    for song in songs {
        let count = song.tracks.len().min(profile.players[song.player].track_count.into());
        counts[song.player] = count.max(counts[song.player]);
    }
    ids(counts).map(track_unit).collect()
}

fn ids(counts: impl IntoIterator<Item = usize>) -> impl Iterator<Item = TrackId> {
    let of_player = |(player, count)| (0..count).map(move |track| TrackId { player, track });
    counts.into_iter().enumerate().flat_map(of_player)
}

#[derive(Default)]
pub struct Mutes {
    tracks: Vec<TrackId>,
    /// Each channel's latest track. A note whose track has ended still rings, unlinked.
    owners: [Option<TrackId>; PCM_CHANNELS + PSG_CHANNELS],
    /// NR51 as the driver wrote it, and as the events have it.
    written_sides: u8,
    heard_sides: u8,
}

impl Mutes {
    pub fn set(&mut self, names: &[String], state: &DriverState) {
        let all = ids(state.tracks.iter().map(Vec::len));
        self.tracks = all.filter(|&id| names.contains(&track_unit(id))).collect();
    }

    pub fn is_empty(&self) -> bool {
        self.tracks.is_empty()
    }

    /// Whether `channel`, which has this index, belongs to a muted track.
    pub fn silences(&self, index: usize, channel: &Channel) -> bool {
        channel.track.get().or(self.owners[index]).is_some_and(|id| self.tracks.contains(&id))
    }

    /// Mutes the PSG in the events of a finished frame, which begin at index `first`. The driver
    /// finished the frame at cycle `t`.
    pub fn end_frame(
        &mut self,
        state: &DriverState,
        events: &mut Vec<Event>,
        first: usize,
        t: u64,
    ) {
        for (owner, channel) in self.owners.iter_mut().zip(&state.channels) {
            *owner = channel.track.get().or(*owner);
        }
        let muted = (PCM_CHANNELS..state.channels.len())
            .filter(|&index| self.silences(index, &state.channels[index]))
            .fold(0, |bits, index| bits | 0x11u8 << (index - PCM_CHANNELS));
        for event in &mut events[first..] {
            if let Body::Write(write) = &mut event.body
                && let Some(byte) =
                    NR51.checked_sub(write.addr).filter(|&it| it < u32::from(write.size))
            {
                self.written_sides = (write.value >> (8 * byte)) as u8;
                self.heard_sides = self.written_sides & !muted;
                write.value &= !(u32::from(muted) << (8 * byte));
            }
        }
        let sides = self.written_sides & !muted;
        if std::mem::replace(&mut self.heard_sides, sides) != sides {
            let value = u32::from(sides);
            let write = Write { addr: NR51, size: 1, value, pc: None, tick: None, track: None };
            events.push(Event::at(t, Body::Write(write)));
        }
    }
}
