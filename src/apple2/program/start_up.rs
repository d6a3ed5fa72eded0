//! Follows a boot up to the disk's own program.
//!
//! Apple's ROM beeps at reset, and ProDOS clicks as it starts. Those toggles are in the trace, but
//! they must not count as the program's sound, or a boot that got nowhere would seem to have played.

use crate::apple2::Machine;
use crate::apple2::supervisor::PRODOS_ENTRY;

/// By this time, about half a second, any ROM has beeped.
const RESET_CYCLES: u64 = 500_000;
const PRODOS_TOGGLES: u64 = 2;
/// Once ProDOS has installed itself, its entry holds a JMP.
const JMP: u8 = 0x4C;

/// What is running.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Stage {
    Reset { has_prodos: bool },
    ProDos,
    Program,
}

pub(super) struct StartUp {
    stage: Stage,
    /// The toggles of this stage.
    toggles: u64,
}

impl StartUp {
    pub fn new(stage: Stage) -> Self {
        Self { stage, toggles: 0 }
    }

    /// Looks at the machine after a short run in which it toggled this often.
    pub fn follow(&mut self, machine: &mut Machine, toggles: u64) {
        self.toggles += toggles;
        let next =
            match self.stage {
                Stage::Reset { has_prodos }
                    if machine.is_drive_running() || machine.now() >= RESET_CYCLES =>
                {
                    if has_prodos { Stage::ProDos } else { Stage::Program }
                }
                // A disk may hold ProDOS, and yet boot a program of its own.
                Stage::ProDos if self.toggles > PRODOS_TOGGLES => {
                    self.stage = Stage::Program;
                    return;
                }
                Stage::ProDos if machine.peek(PRODOS_ENTRY) == JMP => Stage::Program,
                _ => return,
            };
        *self = Self::new(next);
        machine.forget_start_up();
    }

    pub fn is_over(&self) -> bool {
        self.stage == Stage::Program
    }

    pub fn has_program_played(&self) -> bool {
        self.is_over() && self.toggles > 0
    }
}
