//! The driver's state, and its changes as `state` events.
//!
//! The native driver keeps a [`DriverState`] as its own; the emulated engine reads one from guest
//! RAM after each frame. Only the names and the layout are shared, never a value.

mod layout;
mod record;

use std::sync::Arc;

pub use layout::{Channel, Globals, MusicPlayer, Pcm, PsgState, Track, Wrapper};
pub use record::{ChannelLink, Links, NoLinks, PCM_CHANNELS, PSG_CHANNELS, TrackId, TrackLink};

use self::record::{ChangedFields, RecordField};
use super::player::PlayerSlot;
use crate::trace::{Body, State};

/// The size of the area that MEMACC is meant to use.
pub const MEMORY_BYTES: usize = 16;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct DriverState {
    /// All zero, except in Golden Sun.
    pub wrapper: Wrapper,
    pub globals: Globals,
    pub players: Vec<MusicPlayer>,
    /// By player.
    pub tracks: Vec<Vec<Track>>,
    pub memory: [u8; MEMORY_BYTES],
    /// The PCM channels, then the PSG's.
    pub channels: [Channel; PCM_CHANNELS + PSG_CHANNELS],
    pub pcm: [Pcm; PCM_CHANNELS],
    pub psg: [PsgState; PSG_CHANNELS],
}

impl DriverState {
    /// All zero, as RAM is before the driver's initialisation.
    pub fn new(players: &[PlayerSlot]) -> Self {
        let tracks = players.iter().map(|p| vec![Track::default(); p.track_count.into()]);
        Self {
            wrapper: Wrapper::default(),
            globals: Globals::default(),
            players: vec![MusicPlayer::default(); players.len()],
            tracks: tracks.collect(),
            memory: [0; MEMORY_BYTES],
            channels: Default::default(),
            pcm: Default::default(),
            psg: Default::default(),
        }
    }

    pub fn track(&mut self, id: TrackId) -> &mut Track {
        &mut self.tracks[id.player][id.track]
    }

    /// Whether no song plays and no note sounds.
    pub fn is_idle(&self) -> bool {
        self.players.iter().all(MusicPlayer::is_paused)
            && !self.channels.iter().any(Channel::in_use)
    }
}

/// The track that a channel's `track` field names in a `state` event.
pub fn track_at(link: i64) -> Option<TrackId> {
    TrackLink(link.try_into().ok()?).get()
}

/// The channel that a link names in a `state` event.
pub fn channel_at(link: i64) -> Option<usize> {
    (0..PCM_CHANNELS + PSG_CHANNELS).find(|&channel| ChannelLink::to(channel).number() == link)
}

pub fn player_unit(player: usize) -> String {
    format!("player{player}")
}

pub fn track_unit(id: TrackId) -> String {
    format!("player{}.track{}", id.player, id.track)
}

/// PSG channels are numbered from 1, as their registers are.
pub fn channel_unit(channel: usize) -> String {
    match channel.checked_sub(PCM_CHANNELS) {
        Some(psg) => format!("psg{}", psg + 1),
        None => format!("pcm{channel}"),
    }
}

/// The fields of any unit but `memory`, in the order in which a frame computes them.
pub fn unit_fields(unit: &str) -> [&'static [&'static str]; 2] {
    match unit {
        "game" => [Wrapper::FIELDS, &[]],
        "driver" => [Globals::FIELDS, &[]],
        _ if unit.contains(".track") => [Track::FIELDS, &[]],
        _ if unit.starts_with("player") => [MusicPlayer::FIELDS, &[]],
        _ if unit.starts_with("psg") => [Channel::FIELDS, PsgState::FIELDS],
        _ => [Channel::FIELDS, Pcm::FIELDS],
    }
}

/// Turns successive states into `state` events.
pub struct Recorder {
    known: DriverState,
    /// In the order in which `record` visits them.
    units: Vec<Arc<str>>,
}

impl Recorder {
    pub fn new(players: &[PlayerSlot]) -> Self {
        let known = DriverState::new(players);
        let mut units = vec!["game".to_owned(), "driver".to_owned()];
        for (player, tracks) in known.tracks.iter().enumerate() {
            units.push(player_unit(player));
            units.extend((0..tracks.len()).map(|track| track_unit(TrackId { player, track })));
        }
        units.push("memory".to_owned());
        units.extend((0..known.channels.len()).map(channel_unit));
        Self { known, units: units.into_iter().map(Arc::from).collect() }
    }

    /// Every field that it can emit, as `unit.field`.
    pub fn field_names(&self) -> Vec<String> {
        let fields_of = |unit: &str| -> Vec<String> {
            let fields: [&[&str]; 2] = match unit {
                "memory" => {
                    return (0..MEMORY_BYTES).map(|index| format!("{unit}.byte{index}")).collect();
                }
                _ => unit_fields(unit),
            };
            fields.concat().iter().map(|field| format!("{unit}.{field}")).collect()
        };
        self.units.iter().flat_map(|unit| fields_of(unit)).collect()
    }

    /// Emits an event for each unit that has changed since the last call.
    pub fn record(&mut self, now: &DriverState, mut emit: impl FnMut(Body)) {
        let mut units = self.units.iter();
        let mut changes = ChangedFields::new();
        let mut flush = |changes: &mut ChangedFields| {
            if let Some(unit) = units.next().filter(|_| !changes.is_empty()) {
                emit(Body::State(State { unit: unit.clone(), set: std::mem::take(changes) }));
            }
        };
        let known = &mut self.known;
        known.wrapper.update(&now.wrapper, &mut changes);
        flush(&mut changes);
        known.globals.update(&now.globals, &mut changes);
        flush(&mut changes);
        for (index, player) in known.players.iter_mut().enumerate() {
            player.update(&now.players[index], &mut changes);
            flush(&mut changes);
            for (track, now) in known.tracks[index].iter_mut().zip(&now.tracks[index]) {
                track.update(now, &mut changes);
                flush(&mut changes);
            }
        }
        let bytes = (0..MEMORY_BYTES).filter(|&i| known.memory[i] != now.memory[i]);
        changes.extend(bytes.map(|i| (format!("byte{i}").into(), now.memory[i].into())));
        known.memory = now.memory;
        flush(&mut changes);
        for (index, channel) in known.channels.iter_mut().enumerate() {
            channel.update(&now.channels[index], &mut changes);
            match index.checked_sub(PCM_CHANNELS) {
                Some(psg) => known.psg[psg].update(&now.psg[psg], &mut changes),
                None => known.pcm[index].update(&now.pcm[index], &mut changes),
            }
            flush(&mut changes);
        }
    }
}
