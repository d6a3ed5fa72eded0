//! The pseudo-random bytes that noise sounds are made from.

/// The 256 bytes that a noise sound (type 5) takes its delays from.
///
/// The game has no random number generator for sound. It reads its own sound routine instead, so
/// each build of the routine makes different noise. Other types of sound ignore this table.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct NoiseTable(pub(super) [u8; 256]);

impl NoiseTable {
    /// A placeholder for sounds that are known to have no noise.
    pub(super) const UNUSED: Self = Self([0; 256]);

    /// The noise of the routine whose first page ($D000-$D0FF) is `page`: each byte XORed with the
    /// tenth byte after it.
    pub fn from_routine(page: &[u8; 256]) -> Self {
        Self(std::array::from_fn(|index| page[index] ^ page[(index + 10) % 256]))
    }
}
