//! Watches the original's mixer run out of scanlines.

use crate::mp2k::guest::Guest;
use crate::mp2k::state::Channel;

/// Finds the channels that the mixer skips, by writing a marker into the original's RAM.
///
/// The mixer writes the right gain of each channel that it mixes, and never reads it first. We set
/// each gain to a value that no volume can give, so a channel that still has the marker was not
/// mixed.
pub struct CutoffWatch {
    /// Each channel's address, and the gain that it had.
    gains: Vec<(u32, u8)>,
}

impl CutoffWatch {
    const GAIN: u32 = 0x0A;
    const MARK: u8 = 0xFF;

    /// `channels` are the PCM channels in order, each with its address.
    pub fn begin(guest: &mut Guest, channels: &[(usize, u32)]) -> Self {
        let gains = channels.iter().map(|&(_, at)| (at, guest.byte(at + Self::GAIN))).collect();
        channels
            .iter()
            .for_each(|(_, at)| guest.machine.poke(at + Self::GAIN, 1, Self::MARK.into()));
        Self { gains }
    }

    /// Restores the gains that are still marked, and returns the first such channel that is in use.
    pub fn end(self, guest: &mut Guest) -> Option<u8> {
        let mut first = None;
        for (index, (at, gain)) in self.gains.into_iter().enumerate() {
            if guest.byte(at + Self::GAIN) == Self::MARK {
                guest.machine.poke(at + Self::GAIN, 1, gain.into());
                let in_use = Channel { status: guest.byte(at), ..Channel::default() }.in_use();
                first = first.or(in_use.then_some(index as u8));
            }
        }
        first
    }
}
