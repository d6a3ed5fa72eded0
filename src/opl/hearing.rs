//! Which writes to an OPL can be heard, for comparisons at the level `audible`.

use super::{BANK, decode};
use crate::trace::{Body, Event, Hearing, Kind};

/// Keeps the writes that change a register, and the cues, which start recorded music too.
pub struct OplHearing([u8; 2 * BANK as usize]);

impl Default for OplHearing {
    fn default() -> Self {
        Self([0; _])
    }
}

impl Hearing for OplHearing {
    fn kinds(&self) -> &'static [Kind] {
        &[Kind::Cue, Kind::Write]
    }

    fn hear(&mut self, event: &mut Event) -> bool {
        let Body::Write(write) = &mut event.body else { return true };
        write.tick = None;
        let value = write.value as u8;
        decode(write.addr).is_some()
            && std::mem::replace(&mut self.0[write.addr as usize], value) != value
    }
}
