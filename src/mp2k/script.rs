//! What the game asks of the driver, and in which frame: one song's start, or a scenario.

use super::data::{Data, SongHeader};
use super::golden_sun::{LAST_ECHO_PRESET, Request};
use super::player::{Control, PlayerCall};
use super::profile::Profile;
use crate::engine::{Scenario, parse_number};
use crate::error::{Place, Result, bail};
use crate::gba::{CLOCK, FRAME_CYCLES};

#[derive(Clone, Copy, Debug)]
pub enum GameAction {
    /// The library's song start.
    Start(u16),
    /// Golden Sun's play request.
    Request(u16),
    /// The Broken Seal's choice of an echo preset.
    Echo(u8),
    Call(PlayerCall),
}

impl GameAction {
    /// The song that this action may start.
    pub fn song(self, profile: &Profile) -> Option<u16> {
        match self {
            Self::Start(number) => Some(number),
            Self::Request(request) => profile.golden_sun().song(request),
            Self::Echo(_) | Self::Call(_) => None,
        }
    }
}

#[derive(Clone, Debug, Default)]
pub struct Script {
    /// Each action with its frame, in order. A frame's actions are performed before its VSync.
    pub actions: Vec<(u32, GameAction)>,
    /// The last frame, where a scenario gives it.
    pub end: Option<u32>,
}

/// Reads the song at an entry of the song table. It fails if the entry is missing or invalid.
pub fn song(data: &Data, profile: &Profile, number: u16) -> Result<SongHeader> {
    if u32::from(number) >= profile.song_count {
        bail!(
            NoSuchItem,
            "there is no song {number}; the ids run from 0 to {}",
            profile.song_count.saturating_sub(1)
        );
    }
    data.song(data.song_entry(profile.song_table, number.into()), profile.players.len())
}

impl Script {
    /// Starts a song as the game would. In Golden Sun that is through a request, if one plays this
    /// song.
    pub fn of_song(profile: &Profile, number: u16) -> Self {
        let request = GameAction::Request(number);
        // The music that counts as playing at power-on is not started by a request. Traces of a
        // library that we do not model were recorded with one all the same.
        let game = profile.golden_sun();
        let is_ignored = profile.library.has_game_wrapper
            && game.decode(number) == Request::Music
            && number == game.first_music();
        let is_reached =
            profile.code.camelot.is_some() && request.song(profile) == Some(number) && !is_ignored;
        Self {
            actions: vec![(0, if is_reached { request } else { GameAction::Start(number) })],
            end: None,
        }
    }

    pub fn of_scenario(scenario: &Scenario, data: &Data, profile: &Profile) -> Result<Self> {
        let (mut actions, mut latest_player) = (Vec::new(), 0);
        let frames = |time| (CLOCK.cycles(time) + FRAME_CYCLES / 2) / FRAME_CYCLES;
        let end = scenario.walk(frames, |frame, verb, arguments| {
            let action = parse(verb, arguments, profile, latest_player).at(verb)?;
            if let Some(number) = action.song(profile) {
                latest_player =
                    song(data, profile, number).at(format_args!("song {number}"))?.player;
            }
            actions.push((frame as u32, action));
            Ok(())
        })?;
        Ok(Self { actions, end: end.map(|frame| frame as u32) })
    }
}

/// A call may leave out its player and tracks: it then acts on all of `latest_player`.
fn parse(
    verb: &str,
    arguments: &[&str],
    profile: &Profile,
    latest_player: usize,
) -> Result<GameAction> {
    let control = match (verb, arguments, Control::named(verb)) {
        ("start", [number], _) => {
            return Ok(GameAction::Start(parse_number(number, 0..=0xFFFF)? as u16));
        }
        ("request", _, _) if profile.code.camelot.is_none() => {
            bail!("only Golden Sun has requests; use `start`")
        }
        ("request", [number], _) => {
            return Ok(GameAction::Request(parse_number(number, 0..=0xFFFF)? as u16));
        }
        ("echo", _, _) if profile.code.camelot.and_then(|it| it.select_echo).is_none() => {
            bail!("only Golden Sun: The Broken Seal has echo presets")
        }
        ("echo", [preset], _) => {
            return Ok(GameAction::Echo(parse_number(preset, 0..=LAST_ECHO_PRESET.into())? as u8));
        }
        ("start" | "request" | "echo", _, _) => bail!("this takes one number"),
        (_, _, Some(control)) => control,
        _ => {
            let controls = Control::ALL.map(|control| control.to_string()).join(", ");
            bail!("on the GBA, the verbs are start, request, {controls}, echo and end")
        }
    };
    if !profile.code.controls.contains_key(&control) {
        bail!("this game's driver has no such call; its linker may have dropped it");
    }
    let values = control.values();
    let (target, value) =
        arguments.split_at(arguments.len().saturating_sub(values.is_some().into()));
    let player = |text| parse_number(text, 0..=profile.players.len() as i64 - 1).at("the player");
    let (player, tracks) = match (target, control.takes_tracks()) {
        _ if value.len() != usize::from(values.is_some()) => bail!("this needs a value"),
        ([], _) => (latest_player as i64, 0xFFFF),
        ([text], false) => (player(text)?, 0xFFFF),
        ([text, tracks], true) => {
            (player(text)?, parse_number(tracks, 0..=0xFFFF).at("the tracks")?)
        }
        (_, false) => bail!("only the player may come ahead of the value"),
        (_, true) => bail!("give the player, a mask of tracks and the value, or the value alone"),
    };
    let value = values
        .zip(value.first())
        .map(|(range, text)| parse_number(text, (*range.start()).into()..=(*range.end()).into()));
    let value = value.transpose()?.unwrap_or(0) as i32;
    Ok(GameAction::Call(PlayerCall {
        control,
        player: player as usize,
        tracks: tracks as u16,
        value,
    }))
}
