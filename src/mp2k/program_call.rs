//! What a program, such as a GSF's start-up code, does to its driver, and the `call` events that
//! record it. `docs/gsf.md` lists them for users.

use super::player::{Control, PlayerCall};
use super::profile::Profile;
use crate::error::{Result, bail};
use crate::trace::Call;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ProgramCall {
    Init,
    VSync,
    Main,
    /// Applies a mode word.
    Mode(u32),
    VSyncOff,
    VSyncOn,
    /// Gives a player the song that has this header.
    Start {
        player: usize,
        header: u32,
    },
    /// Starts a song of the song table.
    StartNumber(u16),
    /// Golden Sun's play request.
    Request(u16),
    Control(PlayerCall),
    /// The program wrote a sound register itself.
    Write {
        addr: u32,
        size: u8,
        value: u32,
    },
    /// A VSync interrupts the next call, which sets the driver up, after this many writes.
    VSyncInterrupt {
        writes: u32,
    },
    /// The main routine interrupted the previous call before any song had played. It mixed only
    /// silence, which is not in the trace.
    IdleMain,
    /// The main routine interrupted a call at a later time, which we have no model of.
    MainInterrupt,
    /// The program changed the driver's state by some other means, which we have no model of.
    Other,
}

impl ProgramCall {
    /// The calls of a frame for which a trace has no `call` events.
    pub const USUAL_FRAME: [Self; 2] = [Self::VSync, Self::Main];

    pub fn to_event(self) -> Call {
        let control;
        let (routine, arguments) = match self {
            Self::Init => ("init", vec![]),
            Self::VSync => ("vsync", vec![]),
            Self::Main => ("main", vec![]),
            Self::Mode(word) => ("mode", vec![word]),
            Self::VSyncOff => ("vsync-off", vec![]),
            Self::VSyncOn => ("vsync-on", vec![]),
            Self::Start { player, header } => ("start", vec![player as u32, header]),
            Self::StartNumber(number) => ("start-number", vec![number.into()]),
            Self::Request(request) => ("request", vec![request.into()]),
            Self::Control(call) => {
                control = call.control.to_string();
                (&*control, vec![call.player as u32, call.tracks.into(), call.value as u32])
            }
            Self::Write { addr, size, value } => ("write", vec![addr, size.into(), value]),
            Self::VSyncInterrupt { writes } => ("vsync-interrupt", vec![writes]),
            Self::IdleMain => ("idle-main", vec![]),
            Self::MainInterrupt => ("main-interrupt", vec![]),
            Self::Other => ("other", vec![]),
        };
        Call { routine: routine.to_owned(), arguments }
    }

    /// The event may come from a file, so it is checked against the game's `profile`.
    pub fn of_event(call: &Call, profile: &Profile) -> Result<Self> {
        let is_player = |player: u32| (player as usize) < profile.players.len();
        Ok(match (&*call.routine, &call.arguments[..], Control::named(&call.routine)) {
            ("init", [], _) => Self::Init,
            ("vsync", [], _) => Self::VSync,
            ("main", [], _) => Self::Main,
            ("mode", &[word], _) => Self::Mode(word),
            ("vsync-off", [], _) => Self::VSyncOff,
            ("vsync-on", [], _) => Self::VSyncOn,
            ("start", &[player, header], _) if is_player(player) => {
                Self::Start { player: player as usize, header }
            }
            ("start-number", &[number], _) => Self::StartNumber(number as u16),
            ("request", &[request], _) if profile.library.has_game_wrapper => {
                Self::Request(request as u16)
            }
            (_, &[player, tracks, value], Some(control)) if is_player(player) => {
                Self::Control(PlayerCall::new(control, player as usize, tracks, value))
            }
            ("write", &[addr @ 0x0400_0000..0x0400_0400, size @ (1 | 2 | 4), value], _) => {
                Self::Write { addr, size: size as u8, value }
            }
            ("vsync-interrupt", &[writes], _) => Self::VSyncInterrupt { writes },
            ("idle-main", [], _) => Self::IdleMain,
            ("main-interrupt", [], _) => Self::MainInterrupt,
            ("other", [], _) => Self::Other,
            (routine, arguments, _) => {
                bail!("this driver has no call `{routine}` with {arguments:?}")
            }
        })
    }
}
