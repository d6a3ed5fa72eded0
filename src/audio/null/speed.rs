//! The speeds at which B may play, and the cause that a drift points to.

use serde::Serialize;

/// The clocks may differ by this fraction from one of the [`SPEEDS`]. A crystal is within 100 ppm.
pub const MAX_DRIFT: f64 = 1500e-6;

/// 60 frames a second over 59.7275, the rate of a frame of 280,896 cycles at 2^24 Hz. Ports and
/// emulators often run at a monitor's 60, and are then 4,562 ppm fast.
pub const FRAME_RATE_RATIO: f64 = 60.0 * 280_896.0 / 16_777_216.0;

/// The speeds of B, relative to A, around which a drift is sought.
pub const SPEEDS: [f64; 3] = [1.0, FRAME_RATE_RATIO, 1.0 / FRAME_RATE_RATIO];

/// Two crystals may differ by this much, on top of any other cause.
const CRYSTALS_PPM: f64 = 200.0;

/// A known reason for a drift of the size that was found.
#[derive(Serialize, Clone, Copy, Debug, PartialEq, Eq)]
pub enum DriftCause {
    /// B runs at 60 frames a second, and A at 59.7275.
    #[serde(rename = "b_at_60_fps")]
    BAt60Fps,
    /// A runs at 60 frames a second, and B at 59.7275.
    #[serde(rename = "a_at_60_fps")]
    AAt60Fps,
}

impl DriftCause {
    /// The cause of a drift that was measured to within `error_ppm`. There is none if the error is
    /// so large that equal speeds would explain the drift too.
    pub(super) fn of(drift_ppm: f64, error_ppm: f64) -> Option<Self> {
        let is_near =
            |speed: f64| (drift_ppm - (speed - 1.0) * 1e6).abs() <= CRYSTALS_PPM + error_ppm;
        match SPEEDS.map(is_near) {
            [false, true, _] => Some(Self::BAt60Fps),
            [false, _, true] => Some(Self::AAt60Fps),
            _ => None,
        }
    }
}
