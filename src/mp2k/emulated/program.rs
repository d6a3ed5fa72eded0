//! A program that calls its driver by itself, as a GSF does. We only watch, and record its calls.
//!
//! Frame 0 lasts until the first VSync, and frame n begins at the nth. A VSync that the driver's lock
//! turns away does not count, and nor does one that interrupts another call.

use super::observer::Observer;
use crate::cpu::arm::{LR, PC};
use crate::error::{Error, Result, bail};
use crate::gba::{FRAME_CYCLES, Machine, Stop};
use crate::mp2k::data::Data;
use crate::mp2k::guest::{Guest, Interruption, VSYNC_OFF};
use crate::mp2k::mute::Mutes;
use crate::mp2k::player::{Control, PlayerCall};
use crate::mp2k::profile::Profile;
use crate::mp2k::program_call::ProgramCall;
use crate::mp2k::run::FrameEngine;
use crate::mp2k::script::GameAction;
use crate::mp2k::state::DriverState;
use crate::trace::{Body, Event, Write};

/// How long a program may go without a VSync, or before it starts its song: 10 s.
pub const PATIENCE_FRAMES: u32 = 600;
/// Bounds the memory that a program can use by calling its driver in a tight loop.
const MAX_CALLS_PER_FRAME: usize = 10_000;

/// What a routine of the driver does.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    Init,
    VSync,
    Main,
    Mode,
    VSyncOff,
    VSyncOn,
    /// Gives a player a song.
    Start,
    /// Starts a song by its number.
    StartNumber,
    Request,
    Control(Control),
    /// One of The Lost Age's further steps, which the native driver takes as part of a frame.
    FrameStep,
}

pub struct Program {
    observer: Observer,
    data: Data,
    /// The driver's entries, with bit 0 clear.
    routines: Vec<(u32, Role)>,
    /// The calls of the frame at hand.
    calls: Vec<ProgramCall>,
    /// The driver's state as its latest call left it, once it has been initialised.
    left_as: Option<DriverState>,
    /// How many of the machine's pending events had been made by then.
    events_seen: usize,
    /// Whether the main routine has ever run a song.
    has_played: bool,
}

impl Program {
    /// `machine` is about to run the program's first instruction.
    pub fn new(machine: Machine, data: Data, profile: &Profile, routines: &[(u32, Role)]) -> Self {
        let guest = Guest {
            interrupt_routines: Some([profile.code.vsync, profile.code.main]),
            ..Guest::of_machine(machine)
        };
        Self {
            observer: Observer::new(guest, profile),
            data,
            routines: routines.iter().map(|&(address, role)| (address & !1, role)).collect(),
            calls: Vec::new(),
            left_as: None,
            events_seen: 0,
            has_played: false,
        }
    }

    /// Runs until a song has started, and returns the `call` events up to the end of that frame,
    /// and the state then. Games silence a player with an empty song, so that counts only if no
    /// other follows.
    pub fn opening(mut self) -> Result<(Vec<Event>, DriverState)> {
        let (mut calls, mut with_empty_song) = (Vec::new(), None);
        for frame in 0..PATIENCE_FRAMES {
            let mut events = Vec::new();
            if let Err(cause) = self.run(frame, &[], &Mutes::default(), &mut events) {
                return with_empty_song.ok_or(cause);
            }
            events.retain(|event| matches!(event.body, Body::Call(_)));
            calls.extend(events.into_iter().map(|event| Event { frame: Some(frame), ..event }));
            let songs = self.state().players.iter().map(|player| player.song).filter(|&it| it != 0);
            match songs.map(|header| self.data.byte(header)).max() {
                Some(0) => {
                    _ = with_empty_song.get_or_insert_with(|| (calls.clone(), self.state().clone()))
                }
                Some(_track_count) => return Ok((calls, self.observer.state)),
                None => {}
            }
        }
        with_empty_song.ok_or_else(|| {
            Error::new(format!("it starts no song in its first {PATIENCE_FRAMES} frames"))
        })
    }

    /// Runs the program's own code until it enters the driver, and notes what it did meanwhile.
    fn run_to_driver(&mut self, deadline: u64) -> Result<Role> {
        let machine = &mut self.observer.guest.machine;
        machine.set_breakpoint(self.routines.iter().map(|&(address, _)| address));
        let stop = machine.run(deadline).map_err(Error::from)?;
        let entered = self.routines.iter().find(|&&(address, _)| address == machine.register(PC));
        let (Stop::Breakpoint, Some(&(_, role))) = (stop, entered) else {
            bail!(Emulation, "the program does not call VSync within {PATIENCE_FRAMES} frames");
        };
        for event in &machine.pending_events()[self.events_seen..] {
            if let Body::Write(Write { addr, size, value, .. }) = event.body {
                self.calls.push(ProgramCall::Write { addr, size, value });
            }
        }
        let Observer { guest, reader, state, .. } = &mut self.observer;
        if let Some(left_as) = &self.left_as {
            reader.read_state(guest, state)?;
            self.calls.extend((state != left_as).then_some(ProgramCall::Other));
        }
        Ok(role)
    }

    /// The call that is being made, unless the driver's lock or its arguments make it do nothing.
    fn call_to(&self, role: Role) -> Option<ProgramCall> {
        let Observer { guest, reader, .. } = &self.observer;
        let [first, second, third] = [0, 1, 2].map(|n| guest.machine.register(n));
        let player = reader.profile.players.iter().position(|slot| slot.address == first);
        match role {
            Role::Init => Some(ProgramCall::Init),
            _ if self.left_as.is_none() => None,
            Role::VSync => guest.takes_vsync().then_some(ProgramCall::VSync),
            Role::VSyncOff => guest.takes_vsync().then_some(ProgramCall::VSyncOff),
            Role::VSyncOn => (guest.lock() == VSYNC_OFF).then_some(ProgramCall::VSyncOn),
            Role::Main => (guest.lock() == 0).then_some(ProgramCall::Main),
            Role::Mode => (guest.lock() == 0).then_some(ProgramCall::Mode(first)),
            Role::StartNumber => Some(ProgramCall::StartNumber(first as u16)),
            Role::Request => Some(ProgramCall::Request(first as u16)),
            Role::FrameStep => None,
            // Pokémon's cries have players that are not in the table, and that we do not follow.
            Role::Start => Some(player.map_or(ProgramCall::Other, |player| ProgramCall::Start {
                player,
                header: second,
            })),
            Role::Control(control) => {
                let (tracks, value) =
                    if control.takes_tracks() { (second, third) } else { (0, second) };
                Some(ProgramCall::Control(PlayerCall::new(control, player?, tracks, value)))
            }
        }
    }

    /// Runs the call that is being made until it returns, and records it.
    fn finish_call(&mut self, role: Role, mutes: &Mutes) -> Result<()> {
        let (call, observer) = (self.call_to(role), &mut self.observer);
        let caller = Some(observer.guest.machine.register(LR));
        observer.guest.interruptions.clear();
        let first_event = observer.guest.machine.pending_events().len();
        if role != Role::FrameStep {
            observer.read_mix()?;
        }
        // A VSync has no bearing on the players, so one that interrupts them may as well come first.
        let earlier = if call == Some(ProgramCall::Main) {
            observer.run_main(caller, mutes)?
        } else {
            observer.guest.run_to(caller, observer.limit_frames)?;
            0
        };
        let sets_up =
            matches!(call, Some(ProgramCall::Init | ProgramCall::Mode(_) | ProgramCall::VSyncOn));
        if sets_up {
            observer.reader.follow_mode(&observer.guest)?;
        }
        if call.is_some() || self.left_as.is_some() {
            let state = self.left_as.get_or_insert_with(|| observer.state.clone());
            observer.reader.read_state(&observer.guest, state)?;
            self.has_played |= state.players.iter().any(|it| it.ticks != 0 || it.tempo_sum != 0);
        }
        let Guest { machine, interruptions, .. } = &observer.guest;
        let interrupts = interruptions.iter().map(|&interruption| match interruption {
            Interruption::Main if self.has_played => ProgramCall::MainInterrupt,
            Interruption::Main => ProgramCall::IdleMain,
            // A VSync during the set-up puts its writes among those of the set-up.
            Interruption::VSync(event) if sets_up => {
                let events = machine.pending_events()[first_event..event].iter();
                let writes = events.filter(|it| matches!(it.body, Body::Write(_))).count();
                ProgramCall::VSyncInterrupt { writes: writes as u32 }
            }
            Interruption::VSync(_) => ProgramCall::VSync,
        });
        let (ahead, after): (Vec<_>, Vec<_>) =
            interrupts.enumerate().partition(|(index, interrupt)| {
                *index < earlier || matches!(interrupt, ProgramCall::VSyncInterrupt { .. })
            });
        let calls =
            |interrupts: Vec<(usize, ProgramCall)>| interrupts.into_iter().map(|(_, call)| call);
        self.calls.extend(calls(ahead).chain(call).chain(calls(after)));
        if self.calls.len() > MAX_CALLS_PER_FRAME {
            bail!(Limit, "the program passes the limit of {MAX_CALLS_PER_FRAME} calls in a frame");
        }
        self.events_seen = observer.guest.machine.pending_events().len();
        Ok(())
    }
}

impl FrameEngine for Program {
    fn run(
        &mut self,
        frame: u32,
        _: &[GameAction],
        mutes: &Mutes,
        events: &mut Vec<Event>,
    ) -> Result<u64> {
        let deadline =
            self.observer.guest.machine.now() + u64::from(PATIENCE_FRAMES) * FRAME_CYCLES;
        if frame > 0 {
            // The previous frame ended at the entry of this call.
            self.finish_call(Role::VSync, mutes)?;
        }
        loop {
            match self.run_to_driver(deadline)? {
                role if self.call_to(role) == Some(ProgramCall::VSync) => break,
                role => self.finish_call(role, mutes)?,
            }
        }
        let now = self.observer.end_frame(events)?;
        if self.calls != ProgramCall::USUAL_FRAME {
            events
                .extend(self.calls.iter().map(|call| Event::at(now, Body::Call(call.to_event()))));
        }
        self.calls.clear();
        Ok(now)
    }

    fn add_notes(&mut self) {
        self.observer.add_notes(&self.data);
    }

    fn state(&self) -> &DriverState {
        &self.observer.state
    }

    fn notes(&self) -> u64 {
        self.observer.notes
    }

    fn finish(&mut self, _: u32, _: &mut Vec<Event>) -> u64 {
        self.observer.guest.machine.now()
    }
}
