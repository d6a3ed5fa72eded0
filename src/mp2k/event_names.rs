//! Reads an MP2K trace for a report: which field is a cause, and which track and commands lie
//! behind an event.

use super::command::{self as op, LENGTHS};
use super::data::{Data, MAX_TRACKS};
use super::hearing::Mp2kHearing;
use super::listener::NoteListener;
use super::player::{MAX_PLAYERS, PlayerSlot};
use super::profile::Profile;
use super::state::{
    PCM_CHANNELS, Recorder, TrackId, channel_at, channel_unit, player_unit, track_at, track_unit,
    unit_fields,
};
use crate::gba::{self, RegisterNames};
use crate::trace::{
    Body, Event, EventNames, Header, Hearing, Kind, Listener, Origin, Register, StateTable,
    Subject, Write,
};

const COMMANDS_SHOWN: usize = 8;

pub struct Mp2kNames {
    /// The song data, if the game is available.
    pub data: Option<Data>,
}

impl EventNames for Mp2kNames {
    fn register(&self, write: &Write) -> Option<Register> {
        RegisterNames.register(write)
    }

    fn register_addresses(&self) -> Vec<u32> {
        RegisterNames.register_addresses()
    }

    fn state_fields(&self) -> Vec<String> {
        let slot =
            PlayerSlot { address: 0, tracks: 0, track_count: MAX_TRACKS, checks_priority: false };
        Recorder::new(&[slot; MAX_PLAYERS]).field_names()
    }

    fn is_from_substitute(&self, write: &Write) -> bool {
        RegisterNames.is_from_substitute(write)
    }

    /// Without state, as in a cartridge that is booted normally, only the samples tell what the mixer does.
    fn hearing(&self, reference: &Header) -> Option<Box<dyn Hearing>> {
        if reference.lists(Kind::State) == Some(false) {
            return RegisterNames.hearing(reference);
        }
        let mixer =
            reference.profile.as_ref().and_then(|it| Profile::of_header(it).ok()?.revision.mixer());
        Some(Box::new(Mp2kHearing::new(mixer.is_some_and(|it| it.stores_gains()))))
    }

    /// Fields rank in the order in which a frame computes them.
    fn rank(&self, unit: &str, field: &str) -> usize {
        let stage = match unit {
            "game" | "driver" => 0,
            _ if unit.contains(".track") => 2,
            // A player's status only sums up its tracks.
            _ if unit.starts_with("player") && field != "status" => 1,
            _ if unit.starts_with("psg") => 4,
            _ if unit.starts_with("pcm") => 5,
            _ => 3,
        };
        100 * stage
            + unit_fields(unit).concat().iter().position(|&name| name == field).unwrap_or(99)
    }

    fn spell(&self, field: &str, value: i64) -> String {
        match field {
            "track" => track_at(value).map(track_unit),
            "newest_channel" | "newer" | "older" => channel_at(value).map(channel_unit),
            "song" | "bank" | "cursor" | "return_0" | "return_1" | "return_2" | "voice_wave"
            | "wave" | "position" | "loaded_wave" => Some(format!("{value:#010x}")),
            "flags" | "status" | "voice_type" | "running_command" | "pan_bits" | "control" => {
                Some(format!("{value:#04x}"))
            }
            _ => None,
        }
        .unwrap_or_else(|| value.to_string())
    }

    fn track(&self, event: &Event, state: &StateTable) -> Option<String> {
        let subject = match &event.body {
            // A track that no song uses has no cursor.
            Body::State(it) if parse_track_unit(&it.unit).is_some() => {
                return (state.value(&it.unit, "cursor") != 0).then(|| it.unit.to_string());
            }

            Body::State(it) => Subject::Unit(&it.unit),
            Body::Write(write) => Subject::Write(write),
            _ => return None,
        };
        self.origins(subject, state).pop().map(|origin| origin.track)
    }

    fn listener(&self) -> Option<Box<dyn Listener>> {
        Some(Box::<NoteListener>::default())
    }

    fn origins(&self, subject: Subject<'_>, state: &StateTable) -> Vec<Origin> {
        let channels = match subject {
            Subject::Unit(unit) => {
                if let Some(track) = parse_track_unit(unit) {
                    return self.origin(track, None, state).into_iter().collect();
                }
                vec![unit.to_owned()]
            }
            Subject::Write(write) => gba::psg_channel_at(write.addr)
                .map(|psg| channel_unit(PCM_CHANNELS + psg))
                .into_iter()
                .collect(),
            Subject::Samples => {
                let channels = (0..PCM_CHANNELS).map(channel_unit);
                channels.filter(|unit| state.value(unit, "status") != 0).collect()
            }
        };
        let origin = |channel: String| {
            // A note whose track has ended still rings, unlinked.
            let link = state.cell(&channel, "track")?;
            self.origin(track_at(link.value).or(track_at(link.before))?, Some(channel), state)
        };
        channels.into_iter().filter_map(origin).collect()
    }
}

fn parse_track_unit(unit: &str) -> Option<TrackId> {
    let (player, track) = unit.strip_prefix("player")?.split_once(".track")?;
    Some(TrackId { player: player.parse().ok()?, track: track.parse::<u8>().ok()?.into() })
}

impl Mp2kNames {
    /// The commands that a track ran in the latest frame in which it ran any.
    fn origin(&self, id: TrackId, channel: Option<String>, state: &StateTable) -> Option<Origin> {
        let track = track_unit(id);
        let cursor = state.cell(&track, "cursor")?;
        let address = if cursor.before == 0 { cursor.value } else { cursor.before } as u32;
        let mut origin = Origin {
            track,
            channel,
            address,
            offset: None,
            frame: cursor.frame,
            commands: Vec::new(),
        };
        if let Some(data) = &self.data {
            let header = state.value(&player_unit(id.player), "song") as u32;
            let start = data.word(header.wrapping_add(8 + 4 * id.track as u32));
            origin.offset = address.checked_sub(start);
            let running = state.cell(&origin.track, "running_command").map_or(0, |cell| {
                if cell.frame == cursor.frame { cell.before } else { cell.value }
            });
            origin.commands = disassemble(data.from(address), running as u8);
        }
        Some(origin)
    }
}

/// Disassembles the commands at the start of `bytes`, up to the first that waits or may jump.
fn disassemble(mut bytes: &[u8], mut running: u8) -> Vec<String> {
    let mut commands = Vec::new();
    while let Some(&first) = bytes.first().filter(|_| commands.len() < COMMANDS_SHOWN) {
        let command = if first < op::WAIT { running } else { first };
        bytes = &bytes[usize::from(first >= op::WAIT)..];
        running = if op::is_repeatable(command) { command } else { running };
        let optional = |most| bytes.iter().take(most).take_while(|&&byte| byte < op::WAIT).count();
        let name = match command {
            op::WAIT..=op::LAST_WAIT => format!("W{:02}", LENGTHS[usize::from(command - op::WAIT)]),
            op::TIE => "TIE".to_owned(),
            0xD0.. => format!("N{:02}", LENGTHS[usize::from(command - op::TIE)]),
            _ => op::name(command).map_or(format!("{command:#04x}"), str::to_owned),
        };
        let (count, is_last) = match command {
            op::WAIT => (0, false),
            op::TIE.. => (optional(3), false),
            op::EOT => (optional(1), false),
            op::PORT => (2, false),
            op::XCMD => (2, matches!(bytes.first(), Some(0 | 1 | 3 | 12..))),
            op::MEMACC => (3, bytes.first() > Some(&5)),
            op::REPT => (1, true),
            op::PRIO.. if op::name(command).is_some() => (1, false),
            _ => (0, true),
        };
        let (arguments, rest) = bytes.split_at(count.min(bytes.len()));
        commands.push(arguments.iter().fold(name, |text, argument| format!("{text} {argument}")));
        bytes = if is_last { &[] } else { rest };
    }
    commands
}
