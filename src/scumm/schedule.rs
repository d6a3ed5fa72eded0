//! What a run does: one sound, or a scenario's sounds and key presses.

use super::resource::SoundResource;

#[derive(Clone, Default)]
pub struct SoundSchedule {
    /// Each sound, with the cycle at which it is requested. The routine does not return until its
    /// sound is over, so a sound that is requested meanwhile waits until then.
    pub starts: Vec<(u64, SoundResource)>,
    /// The cycles of key presses.
    pub keys: Vec<u64>,
    /// The cycle at which the run stops. If `None`, the run ends with its last sound.
    pub end: Option<u64>,
}
