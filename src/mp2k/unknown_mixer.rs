//! What can still be compared when we have no model of a game's mixer.
//!
//! The sequencer depends on the mixer in one way: the mixer frees a channel when its note has died.
//! So the emulated engine records each channel status that the mixer changes as a `read`, and the
//! native driver takes that as an input.

use super::state::Pcm;
use crate::engine::ModelGap;
use crate::gba::psg_channel_at;
use crate::trace::{Body, Kind, Unmodelled};

/// NR50 and NR51, the PSG's master volume and routing.
const PSG_CONTROL: std::ops::Range<u32> = 0x0400_0080..0x0400_0082;
/// The fields of a PCM channel that a mixer may write, apart from all those of [`Pcm`].
const MIXER_FIELDS: [&str; 4] = ["status", "envelope", "echo_length", "voice_type"];

pub const GAP: ModelGap = ModelGap {
    part: Unmodelled { name: "mixer", other_kinds: &[Kind::State, Kind::Write], strip },
    explanation: "This game's mixer is not one that we know; --revision assumes one that we do",
};

pub fn is_psg(register: u32) -> bool {
    psg_channel_at(register).is_some() || PSG_CONTROL.contains(&register)
}

/// Keeps the sequencer's state and the writes to the PSG.
pub fn strip(body: &mut Body) -> bool {
    match body {
        Body::Write(write) => is_psg(write.addr),
        Body::State(state) => {
            let is_pcm = state.unit.starts_with("pcm");
            state.set.retain(|(field, _)| {
                let is_mixers = MIXER_FIELDS.contains(&&**field) || Pcm::FIELDS.contains(&&**field);
                !(is_pcm && is_mixers) && field != "dma_countdown"
            });
            !state.set.is_empty()
        }
        _ => true,
    }
}
