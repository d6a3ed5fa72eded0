//! The native driver's answers to the calls of a program, such as a GSF's start-up code.

use std::collections::VecDeque;

use super::hardware::starts_dma;
use super::{NativeEngine, initial_state};
use crate::error::{Place, Result, bail};
use crate::mp2k::mixer::Ring;
use crate::mp2k::mute::Mutes;
use crate::mp2k::program_call::ProgramCall;
use crate::mp2k::script::GameAction;
use crate::mp2k::state::PCM_CHANNELS;
use crate::trace::Event;

impl NativeEngine {
    /// Makes the driver act on a program's calls, beginning with the `call` events of `opening`.
    pub fn called_by_program(mut self, opening: Vec<Event>) -> Self {
        self.inputs.opening = Some(opening);
        self
    }

    /// Answers the calls of a frame.
    pub(super) fn answer_all(
        &mut self,
        calls: &[ProgramCall],
        frame: u32,
        mutes: &Mutes,
        events: &mut Vec<Event>,
    ) -> Result<()> {
        let mut interrupts = VecDeque::new();
        for &call in calls {
            if let ProgramCall::VSyncInterrupt { writes } = call {
                interrupts.push_back(writes as usize);
            } else if interrupts.is_empty() {
                self.answer(call, frame, mutes, events)?;
            } else {
                self.hardware.take_writes(events);
                let countdown =
                    if call == ProgramCall::Init { 0 } else { self.state.globals.dma_countdown };
                self.answer(call, frame, mutes, events)?;
                self.state.globals.dma_countdown = countdown;
                self.interrupt_set_up(std::mem::take(&mut interrupts));
            }
        }
        Ok(())
    }

    /// Puts VSyncs among the writes of the set-up call that has just been answered, each after the
    /// given number of writes. The DMA countdown must be what it was before that call.
    fn interrupt_set_up(&mut self, mut interrupts: VecDeque<usize>) {
        let mut own_writes = Vec::new();
        self.hardware.take_writes(&mut own_writes);
        for write in own_writes {
            while interrupts.pop_front_if(|due| *due <= self.hardware.write_count()).is_some() {
                self.vsync();
            }
            if starts_dma(&write) {
                self.state.globals.dma_countdown = 0;
            }
            self.hardware.put_back(write);
        }
        interrupts.iter().for_each(|_| self.vsync());
    }

    fn answer(
        &mut self,
        call: ProgramCall,
        frame: u32,
        mutes: &Mutes,
        events: &mut Vec<Event>,
    ) -> Result<()> {
        match call {
            ProgramCall::Init => {
                self.profile.mode = self.initial_mode;
                self.state = initial_state(&self.profile);
                self.ring = Ring::new(self.profile.layout);
                self.hardware.initialise(&self.profile);
            }
            ProgramCall::VSync | ProgramCall::VSyncInterrupt { .. } => self.vsync(),
            ProgramCall::Main => self.main(frame, mutes, events)?,
            ProgramCall::Mode(word) => self.set_mode(word)?,
            ProgramCall::VSyncOff => self.turn_vsync_off(),
            ProgramCall::VSyncOn => {
                self.state.globals.dma_countdown = 0;
                self.hardware.turn_vsync_on(self.profile.layout.byte_cycles(self.profile.mode));
            }
            ProgramCall::Start { player, header } => {
                self.start_song(&self.data.song_at(header, player).at("the program's song start")?);
            }
            ProgramCall::StartNumber(number) => self.perform(GameAction::Start(number))?,
            ProgramCall::Request(request) => self.request(request)?,
            ProgramCall::Control(call) => self.call(call),
            ProgramCall::Write { addr, size, value } => self.hardware.write(addr, size, value),
            ProgramCall::IdleMain => self.update_psg()?,
            ProgramCall::MainInterrupt => bail!(
                Unsupported,
                "an interrupt runs the driver's main routine in the middle of another call while a \
                 song plays, which the native driver cannot follow; --length compares up to here"
            ),
            ProgramCall::Other => bail!(
                Unsupported,
                "the program changes the driver's state directly, or by a call that the native \
                 driver has no model of, such as m4aMPlayImmInit or m4aMPlayContinue"
            ),
        }
        Ok(())
    }

    fn turn_vsync_off(&mut self) {
        self.hardware.turn_vsync_off();
        self.ring = Ring::new(self.profile.layout);
    }

    /// The word is `DDDD RRRR VVVV CCCC FEEE EEEE`: DAC, rate, master volume, channels, force the
    /// reverb, and reverb. A field of 0 keeps its setting.
    fn set_mode(&mut self, word: u32) -> Result<()> {
        let [reverb, ..] = word.to_le_bytes();
        let [channels, volume, rate_index, dac] = [8, 12, 16, 20].map(|at| (word >> at & 15) as u8);
        if reverb != 0 {
            self.state.globals.reverb = reverb & 0x7F;
        }
        if channels != 0 {
            self.state.globals.channel_count = channels;
            self.state.channels[..PCM_CHANNELS].iter_mut().for_each(|channel| channel.status = 0);
        }
        if volume != 0 {
            self.state.globals.master_volume = volume;
        }
        // The library masks the field with 0xB, so 4 alone keeps the setting too.
        if dac & 0xB != 0 {
            self.hardware.set_dac_bits(9 - (dac & 3));
        }
        if rate_index != 0 {
            self.profile.mode.rate_index = rate_index;
            self.profile.check()?;
            self.turn_vsync_off();
            self.state.globals.dma_countdown = 0;
            self.hardware.set_rate(self.profile.layout.byte_cycles(self.profile.mode));
        }
        Ok(())
    }
}
