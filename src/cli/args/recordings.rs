//! What applies where sound is compared.

use std::path::Path;

use crate::audio::Codec;
use crate::audio::null::Tolerance;
use crate::engine::File;
use crate::error::{Result, bail};

#[derive(clap::Args)]
pub struct ToleranceArgs {
    /// Recordings are the same if they null at least this deep everywhere, such as -60 [default: only if bit-exact]
    #[arg(long, value_name = "DB", allow_hyphen_values = true, value_parser = decibels)]
    tolerance: Option<f64>,
}

/// A depth is below 0, whether or not the user writes the sign.
fn decibels(text: &str) -> Result<f64> {
    match text.to_lowercase().trim().trim_end_matches("db").trim().replace(',', ".").parse::<f64>()
    {
        Ok(depth) if depth.is_finite() => Ok(-depth.abs()),
        _ => bail!("`{text}` is no depth; write it in dB, such as -60"),
    }
}

impl ToleranceArgs {
    pub fn get(&self) -> Tolerance {
        Tolerance(self.tolerance)
    }

    pub fn refuse_for_traces(&self) -> Result<()> {
        if self.tolerance.is_some() {
            bail!(Usage, "--tolerance applies only to recordings");
        }
        Ok(())
    }
}

/// The audio file at `path`, if that is one. A pipe cannot be read twice, so it is taken for a trace.
pub fn recording_at(path: &Path) -> Option<File> {
    path.is_file()
        .then(|| File::open(path).ok())
        .flatten()
        .filter(|file| Codec::of(file.head()).is_some())
}
