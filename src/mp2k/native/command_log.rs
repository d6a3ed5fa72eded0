//! A log of the commands that the driver runs, for the exports.

use super::{ExecutedCommand, NativeEngine};
use crate::mp2k::state::TrackId;

impl NativeEngine {
    /// The commands that have run since the last call. The first call starts the log.
    pub fn take_commands(&mut self) -> Vec<ExecutedCommand> {
        self.commands.replace(Vec::new()).unwrap_or_default()
    }

    pub(super) fn log_command(&mut self, id: TrackId, command: u8) {
        if let Some(commands) = &mut self.commands {
            let tick = self.state.players[id.player].ticks;
            commands.push(ExecutedCommand { id, tick, command, track: *self.state.track(id) });
        }
    }
}
