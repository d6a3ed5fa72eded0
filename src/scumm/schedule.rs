//! What a run does: one sound, or a scenario's sounds and key presses.

use super::resource::SoundResource;

#[derive(Clone, Default)]
pub struct SoundSchedule {
    /// Each sound, with the cycle at which it is requested. The routine does not return until its
    /// sound is over, so a sound that is requested meanwhile waits until then.
    pub starts: Vec<(u64, SoundResource)>,
    /// The cycle and code of each key press.
    pub keys: Vec<(u64, u8)>,
    /// The cycle at which the run stops. If `None`, the run ends with its last sound.
    pub end: Option<u64>,
}
