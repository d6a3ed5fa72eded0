//! A trace as a log for other programs' players.

use std::io::Write;

use flate2::Compression;
use flate2::write::GzEncoder;

use crate::audio::Credit;
use crate::engine::{Loop, Registry};
use crate::error::{Result, bail};
use crate::trace::Source;

/// The VGM file of a trace, which ends with `looping` if that is given; or the VGZ file.
pub fn vgm(
    source: &mut dyn Source,
    looping: Option<Loop>,
    credits: &[(Credit, String)],
    is_packed: bool,
) -> Result<Vec<u8>> {
    let platform = Registry::builtin().platform_of(source.header())?;
    let has_own_clock = platform.clock_of(source.header())? == platform.clock();
    let Some(format) = platform.captures().filter(|_| has_own_clock) else {
        bail!(Unsupported, "VGM has no chip for this trace of `{}`", platform.system());
    };
    let looping = looping.map(|it| it.start_cycles..it.start_cycles + it.cycles);
    let log = format.write(source, looping, credits)?;
    if !is_packed {
        return Ok(log);
    }
    let mut packed = GzEncoder::new(Vec::new(), Compression::best());
    packed.write_all(&log)?;
    Ok(packed.finish()?)
}
