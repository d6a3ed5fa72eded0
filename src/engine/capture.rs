//! Other programs' logs of a sound chip, which are called captures.
//!
//! A capture starts where it likes, leaves out writes, and has a clock of its own. So both sides of
//! a comparison with one are first reduced to what it can show.

use std::io::Read;
use std::ops::Range;

use super::CaptureSetting;
use crate::Result;
use crate::audio::Credit;
use crate::trace::{Outcome, Source};

/// Starts both sides afresh under a reduction: first the capture, then the other side.
pub type StartSides<'a> = &'a dyn Fn(&dyn Reduction) -> Result<[Box<dyn Source>; 2]>;

/// The capture files of one platform.
pub trait CaptureFormat: Sync {
    /// Whether a file that begins with `head` is one. At least 8 bytes are given, if it has them.
    fn recognises(&self, head: &[u8]) -> bool;

    /// Reads a capture as a trace. Errors begin with `name`.
    fn read(&self, name: &str, input: Box<dyn Read + Send>) -> Result<Box<dyn Source>>;

    /// Makes a log of `source` for other programs' players, which repeat the cycles in `looping`.
    fn write(
        &self,
        source: &mut dyn Source,
        looping: Option<Range<u64>>,
        credits: &[(Credit, String)],
    ) -> Result<Vec<u8>>;

    /// By how much the time of a captured write may be off.
    fn tolerance_cycles(&self) -> u64;

    /// Reduces a trace to what a capture can show, and changes none of its times.
    fn reduce(&self, source: Box<dyn Source>) -> Box<dyn Source>;

    /// Finds the reduction under which a capture agrees best with the other side. If that side is
    /// a native driver, `setting` is what it can vary.
    fn fit(&self, setting: Option<CaptureSetting>, start: StartSides) -> Result<Box<dyn Fitted>>;
}

/// How the two sides of a comparison with a capture are run and reduced.
pub trait Reduction {
    /// The value of the [`CaptureSetting`] for the native driver, unless it keeps its own.
    fn setting(&self) -> Option<u32>;

    /// Reduces the capture, or else the other side.
    fn reduce(&self, source: Box<dyn Source>, is_capture: bool) -> Box<dyn Source>;
}

/// The result of [`CaptureFormat::fit`].
pub trait Fitted: Send + Sync {
    /// The reduction that was chosen.
    fn reduction(&self) -> &dyn Reduction;

    /// Adds what was found to `outcome`, and refuses a match that shows nothing.
    fn explain(&self, outcome: &mut Outcome) -> Result<()>;
}
