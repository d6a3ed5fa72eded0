//! The original's bugs and oddities, which the native driver keeps.
//!
//! A test can turn each one off, to show that a golden of the original depends on it and that the
//! comparator then names the right frame and field.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Quirk {
    /// The falling half of the LFO's triangle uses phase + speed before it wraps, so it is 256
    /// too low when a speed above 64 carries the phase past 255.
    LfoSumIsNotWrapped,
    /// A byte that is no command ends its track.
    UnknownCommandEndsTrack,
    /// The LFO's phase moves on every tick, also while the track holds no note.
    LfoRunsDuringRests,
    /// A note that gets a channel clears its track's dirty flags, so the track's older notes miss
    /// a change of volume or pitch made earlier in the frame.
    NoteClearsDirtyFlags,
    /// A PSG note's peak and pan follow its volume only when the step countdown expires. A change
    /// in between writes the old level again, and retriggers.
    PsgLevelIsStale,
    /// A centred PSG note's peak is not limited to 15, so a loud one overflows NRx2.
    CentredPsgPeakOverflows,
    /// With such a peak, the wave channel takes its volume from the table after its own.
    WaveLevelReadsPastItsTable,
    /// Each volume write triggers square 1 twice if its sweep does not count down.
    SquareOneTriggersTwice,
    /// Reverb adds 1 where bit 7 of the result is set, which is not rounding toward zero.
    ReverbAddsOneIfNegative,
    /// Channels are summed in 8 bits with no clipping.
    MixerWraps,
    /// The last sample is interpolated toward the byte after the wave, not toward its loop start.
    InterpolationReadsPastTheEnd,
    /// Only 7 bits of whole samples are cleared from the fraction, so a step of 128 samples or
    /// more leaves a residue.
    LargeStepLeavesResidue,
    /// A PCM note that is released in the frame in which it starts never sounds.
    InstantNoteIsSilent,
    /// Golden Sun's fast loop skips a multiplication where the slope is 0, and so uses the last
    /// value as its product, except at every fourth sample, or in The Lost Age every eighth.
    ProductIsStale,
    /// Golden Sun's clipping leaves the low 6 bits of a sum as they were, and they feed the echo.
    ClippingKeepsLowBits,
}

/// The quirks in force: all of them, outside tests.
#[derive(Clone, Copy, Debug, Default)]
pub struct Quirks {
    #[cfg(test)]
    pub disabled: Option<Quirk>,
}

impl Quirks {
    #[cfg(test)]
    pub fn keeps(self, quirk: Quirk) -> bool {
        self.disabled != Some(quirk)
    }

    #[cfg(not(test))]
    #[expect(clippy::unused_self, reason = "tests have a field to consult")]
    pub fn keeps(self, _: Quirk) -> bool {
        true
    }
}
