//! A trace as a log for other programs' players.

use std::io::Write;

use flate2::Compression;
use flate2::write::GzEncoder;

use super::system_of;
use crate::audio::Credit;
use crate::engine::Loop;
use crate::error::{Result, bail};
use crate::opl::{self, write_vgm};
use crate::trace::Source;

/// The VGM file of an OPL's trace, which ends with `looping` if that is given; or the VGZ file.
pub fn vgm(
    source: &mut dyn Source,
    looping: Option<Loop>,
    credits: &[(Credit, String)],
    is_packed: bool,
) -> Result<Vec<u8>> {
    let system = system_of(source.header())?;
    if system.clock_of(source.header())? != opl::CLOCK {
        bail!("VGM is made only from Doom's traces: it has no chip for the other systems");
    }
    let looping = looping.map(|it| it.start_cycles..it.start_cycles + it.cycles);
    let log = write_vgm(source, looping, credits, |frame| system.frame_start(frame))?;
    if !is_packed {
        return Ok(log);
    }
    let mut packed = GzEncoder::new(Vec::new(), Compression::best());
    packed.write_all(&log)?;
    Ok(packed.finish()?)
}
