//! The sound-only boot of a cartridge.
//!
//! It sets WAITCNT, calls the initialisation and the song start, and then at each VBlank calls the
//! driver's VSync and main routine. None of the rest of the game runs.

use super::inlined_init::run_inlined_init;
use super::observer::Observer;
use crate::cpu::arm::CoreKind;
use crate::error::{Result, bail};
use crate::gba::Rom;
use crate::mp2k::data::Data;
use crate::mp2k::guest::{Guest, sound_info};
use crate::mp2k::mute::Mutes;
use crate::mp2k::profile::{LostAgeCode, Profile};
use crate::mp2k::run::{FrameEngine, frame_start};
use crate::mp2k::script::GameAction;
use crate::mp2k::state::DriverState;
use crate::trace::Event;

/// A probe's frame is short, and a guest that takes longer has been sent somewhere else.
const PROBE_LIMIT_FRAMES: u64 = 2;

pub struct SoundBoot {
    observer: Observer,
    /// Absent for a probe, whose driver is initialised already and starts no song.
    cartridge: Option<Data>,
}

impl SoundBoot {
    /// Nothing runs until frame 0.
    pub fn new(rom: &Rom, profile: &Profile, core: CoreKind) -> Self {
        let machine = Guest::new(rom, profile.code.block()).machine.with_core(core);
        Self {
            observer: Observer::new(Guest::of_machine(machine), profile),
            cartridge: Some(Data::new(rom.clone())),
        }
    }

    /// Takes over a guest whose initialisation has just returned, to try something on it.
    pub fn for_probe(guest: Guest, profile: &Profile) -> Self {
        let observer =
            Observer { limit_frames: PROBE_LIMIT_FRAMES, ..Observer::new(guest, profile) };
        Self { observer, cartridge: None }
    }

    pub fn guest(&mut self) -> &mut Guest {
        &mut self.observer.guest
    }

    fn call(&mut self, routine: u32, arguments: &[u32]) -> Result<()> {
        self.observer.guest.call(routine, arguments, self.observer.limit_frames)
    }

    fn initialise(&mut self) -> Result<()> {
        let Profile { code, players, .. } = &self.observer.reader.profile;
        if code.is_init_inlined {
            return run_inlined_init(&mut self.observer.guest, players);
        }
        self.call(code.init, &[])
    }

    fn perform(&mut self, action: GameAction) -> Result<()> {
        let Profile { code, players, .. } = &self.observer.reader.profile;
        let (routine, arguments) = match action {
            GameAction::Start(number) => (Some(code.song_start), [number.into(), 0, 0]),
            GameAction::Request(request) => {
                (code.camelot.map(|it| it.request), [request.into(), 0, 0])
            }
            GameAction::Echo(preset) => {
                (code.camelot.and_then(|it| it.select_echo), [preset.into(), 0, 0])
            }
            GameAction::Call(call) => {
                (code.controls.get(&call.control).copied(), call.arguments(&players[call.player]))
            }
        };
        let Some(routine) = routine else { bail!("the driver lacks the routine for {action:?}") };
        self.call(routine, &arguments)
    }

    /// A hack's song start may depend on the rest of the game. Emerald Rogue's reads a volume option
    /// that has not been set up, and starts an empty song.
    fn check_has_started(&self, data: &Data, number: u16) -> Result<()> {
        let Observer { guest, reader, .. } = &self.observer;
        let Profile { song_table, players, .. } = &reader.profile;
        let entry = data.song_entry(*song_table, number.into());
        let slot = players.get(entry.player).filter(|slot| slot.is_used());
        if slot.is_some_and(|slot| guest.word(slot.address) != entry.header) {
            bail!(
                Emulation,
                "the game's own code does not start this song. It may need options or a save that \
                 only the whole game sets up; --boot plays what the game plays when it starts"
            );
        }
        Ok(())
    }

    fn vblank(&mut self, mutes: &Mutes) -> Result<()> {
        let Profile { ref code, sound_info: info, .. } = self.observer.reader.profile;
        let (vsync, main) = (code.vsync, code.main);
        let lost_age = code.camelot.and_then(|camelot| camelot.lost_age);
        self.call(vsync, &[])?;
        if let Some(LostAgeCode { countdown_copy, ramps, .. }) = lost_age {
            let countdown = self.guest().byte(info + sound_info::DMA_COUNTDOWN);
            self.guest().machine.poke(countdown_copy, 1, countdown.into());
            self.call(ramps, &[])?;
        }
        self.guest().machine.begin_call(main, &[]);
        self.observer.run_main(None, mutes)?;
        lost_age.map_or(Ok(()), |LostAgeCode { output, .. }| self.call(output, &[]))
    }
}

impl FrameEngine for SoundBoot {
    fn run(
        &mut self,
        frame: u32,
        actions: &[GameAction],
        mutes: &Mutes,
        events: &mut Vec<Event>,
    ) -> Result<u64> {
        if frame == 0 {
            if self.cartridge.is_some() {
                self.initialise()?;
            }
            self.observer.reader.follow_mode(&self.observer.guest)?;
        }
        actions.iter().try_for_each(|&action| self.perform(action))?;
        if let (0, [GameAction::Start(number)], Some(data)) = (frame, actions, &self.cartridge) {
            self.check_has_started(data, *number)?;
        }
        if frame > 0 {
            self.vblank(mutes)?;
        }
        self.observer.end_frame(events)
    }

    fn add_notes(&mut self) {
        self.cartridge.iter().for_each(|data| self.observer.add_notes(data));
    }

    fn state(&self) -> &DriverState {
        &self.observer.state
    }

    fn notes(&self) -> u64 {
        self.observer.notes
    }

    fn finish(&mut self, frame: u32, events: &mut Vec<Event>) -> u64 {
        let machine = &mut self.guest().machine;
        machine.idle(machine.next_vblank().max(frame_start(frame + 1)));
        machine.take_events(events);
        machine.now()
    }
}
