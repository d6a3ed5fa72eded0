//! 16-bit stereo audio files.

use std::io::{Seek, SeekFrom, Write};

use flac_codec::encode::{FlacSampleWriter, Options};

use super::credits::{info_list, sampler_chunk};
use super::{Labels, Stereo};
use crate::error::{Error, Result, bail};

/// A WAV file's sizes are 32 bits, and count its header and credits too.
const MAX_WAV_SAMPLES: u64 = (u32::MAX as u64 - (256 << 10)) / 4;

/// The kinds of audio file.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "cli", derive(clap::ValueEnum))]
pub enum AudioFormat {
    /// Uncompressed.
    Wav,
    /// Lossless.
    Flac,
}

impl AudioFormat {
    /// Returns the usual file extension.
    pub fn extension(self) -> &'static str {
        match self {
            Self::Wav => "wav",
            Self::Flac => "flac",
        }
    }

    /// Refuses a length that the format cannot hold.
    pub fn check_length(self, samples: u64) -> Result<()> {
        if self == Self::Wav && samples > MAX_WAV_SAMPLES {
            bail!("the sound is too long for a WAV file's 4 GiB; use FLAC or a lower --rate");
        }
        Ok(())
    }

    /// Writes all samples that `fill` yields, and returns their number. Each call of `fill` appends
    /// samples, and the last call returns false.
    pub fn write(
        self,
        mut output: impl Write + Seek,
        &Labels { rate, ref credits, ref looping }: &Labels,
        mut fill: impl FnMut(&mut Vec<Stereo>) -> Result<bool>,
    ) -> Result<u64> {
        let mut pump = |put: &mut dyn FnMut(&mut [i16]) -> Result<()>| {
            let (mut pcm, mut total, mut more) = (Vec::new(), 0, true);
            while more {
                pcm.clear();
                more = fill(&mut pcm)?;
                total += pcm.len() as u64;
                self.check_length(total)?;
                put(pcm.as_flattened_mut())?;
            }
            Ok::<_, Error>(total)
        };
        match self {
            Self::Wav => {
                let sample_format = hound::SampleFormat::Int;
                let spec = hound::WavSpec {
                    channels: 2,
                    sample_rate: rate,
                    bits_per_sample: 16,
                    sample_format,
                };
                let header = spec.into_header_for_infinite_file();
                output.write_all(&header)?;
                // `hound` writes a sample at a time, which is slower than copying a CD's tracks.
                let total = pump(&mut |samples| {
                    samples.iter_mut().for_each(|sample| *sample = sample.to_le());
                    Ok(output.write_all(bytemuck::cast_slice(samples))?)
                })?;
                if let Some(looping) = looping {
                    output.write_all(&sampler_chunk(rate, looping))?;
                }
                if !credits.is_empty() {
                    output.write_all(&info_list(credits))?;
                }
                // Each size counts the bytes after itself: of the file, and of the samples.
                let size = output.stream_position()?;
                for (offset, bytes) in [(4, size - 8), (header.len() as u64 - 4, 4 * total)] {
                    output.seek(SeekFrom::Start(offset))?;
                    output.write_all(&(bytes as u32).to_le_bytes())?;
                }
                Ok(total)
            }
            Self::Flac => {
                // Estimating the best stereo mode, instead of trying each one, nearly halves the
                // time and costs at most 1% in size.
                let quick = Options::default().fast_channel_correlation(true);
                let mut options = credits
                    .iter()
                    .fold(quick, |options, (credit, text)| options.tag(credit.names().0, text));
                if let Some(looping) = looping {
                    options = options
                        .tag("LOOPSTART", looping.start)
                        .tag("LOOPLENGTH", looping.end - looping.start);
                }
                let mut flac = FlacSampleWriter::new(output, options, rate, 16, 2, None)
                    .map_err(flac_error)?;
                let total = pump(&mut |samples| {
                    let wide: Vec<i32> = samples.iter().map(|&sample| sample.into()).collect();
                    flac.write(&wide).map_err(flac_error)
                })?;
                flac.finalize().map_err(flac_error)?;
                Ok(total)
            }
        }
    }
}

/// Keeps an I/O error as an I/O error, so that the caller adds the file's name to it.
fn flac_error(error: flac_codec::Error) -> Error {
    if let flac_codec::Error::Io(cause) = error { cause.into() } else { Error::new(error) }
}
