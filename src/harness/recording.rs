//! Compares sound: audio files, and what items and traces render to.

use super::{CompareOptions, Entry, ItemResult, Playback, ReportData, Sound, open_trace};
use crate::audio::null::{Pcm, Recording, Tolerance, null};
use crate::audio::{Codec, Decoder};
use crate::engine::{File, Length, Registry};
use crate::error::{Result, bail};
use crate::trace::{Input, Reference};

/// How much a report shows ahead of the moment that matters, and after it, in seconds.
const EXCERPT: [f64; 2] = [1.5, 2.5];

/// One side of a comparison of sound.
pub enum SoundInput<'a> {
    /// An audio file.
    Recording(&'a File),
    /// A stored trace.
    Trace(&'a File, Playback),
    /// An item, as it is rendered.
    Item(&'a Entry<'a>, Playback),
}

impl<'a> SoundInput<'a> {
    /// Two files, of which one is a recording. If the other is a trace, it is heard at that rate.
    pub fn pair(files: [&'a File; 2]) -> Result<[Self; 2]> {
        let side = |file: &'a File, other: &File| match file {
            _ if Codec::of(file.head()).is_some() => Ok(Self::Recording(file)),
            _ if Registry::builtin().is_trace(file) => Ok(Self::Trace(
                file,
                Playback { rate: Some(rate_of(other)?), ..Playback::default() },
            )),
            _ => bail!("{}: this is neither a recording nor a trace", file.path().display()),
        };
        Ok([side(files[0], files[1])?, side(files[1], files[0])?])
    }

    /// An item, heard at the rate of `recording` unless `playback` has one, and that recording.
    pub fn item(
        entry: &'a Entry<'a>,
        playback: Playback,
        recording: &'a File,
    ) -> Result<[Self; 2]> {
        let rate = Some(playback.rate.map_or_else(|| rate_of(recording), Ok)?);
        Ok([Self::Item(entry, Playback { rate, ..playback }), Self::Recording(recording)])
    }

    /// What a match with it proves, the files behind it, and the caveats of its run.
    fn basis(&self) -> Result<(Reference, Vec<Input>, Vec<String>)> {
        let (run, inputs) = match self {
            Self::Recording(file) => {
                return Ok((Reference::Foreign, vec![file.identity()?], Vec::new()));
            }
            Self::Trace(file, _) => (open_trace(file.path())?, Some(vec![file.identity()?])),
            Self::Item(entry, playback) => {
                let cycles = playback.length.map(|it| it.cycles(entry.game.clock())).transpose()?;
                (
                    entry.start(playback.engine, cycles.map_or(Length::Endless, Length::Cycles))?,
                    None,
                )
            }
        };
        let header = run.header().clone();
        Ok((header.reference, inputs.unwrap_or(header.inputs), header.caveats))
    }
}

fn decoder(file: &File) -> Result<Decoder> {
    Decoder::new(file.path().display().to_string(), file.reader()?)
}

fn rate_of(recording: &File) -> Result<u32> {
    Ok(decoder(recording)?.rate())
}

impl Recording for SoundInput<'_> {
    fn name(&self) -> String {
        match self {
            Self::Recording(file) | Self::Trace(file, _) => file.path().display().to_string(),
            Self::Item(entry, _) => format!("item {}", entry.id),
        }
    }

    fn open(&self) -> Result<Box<dyn Pcm + '_>> {
        let sound = match self {
            Self::Recording(file) => return Ok(Box::new(decoder(file)?)),
            Self::Trace(file, playback) => {
                Sound::of_trace(open_trace(file.path())?, &[], playback)?
            }
            Self::Item(entry, playback) => Sound::of_entry(entry, playback)?,
        };
        Ok(Box::new(Rendering { sound, is_over: false }))
    }
}

struct Rendering {
    sound: Sound,
    is_over: bool,
}

impl Pcm for Rendering {
    fn rate(&self) -> u32 {
        self.sound.labels().rate
    }

    fn read(&mut self, pcm: &mut Vec<[f64; 2]>) -> Result<bool> {
        if self.is_over {
            return Ok(false);
        }
        let mut block = Vec::new();
        self.is_over = !self.sound.read(&mut block)?;
        pcm.extend(block.iter().map(|sample| sample.map(|side| f64::from(side) / 32768.0)));
        Ok(true)
    }
}

impl ItemResult {
    /// Compares the sound of `b` with that of `a`, by subtracting one from the other.
    pub fn subtract(
        &mut self,
        [a, b]: &[SoundInput; 2],
        tolerance: Tolerance,
        compare_options: CompareOptions,
    ) -> Result<()> {
        if compare_options.kinds.is_some() {
            bail!(Usage, "--kinds does not apply to recordings");
        }
        if compare_options.criteria.is_for_traces() {
            bail!(
                Usage,
                "--level, --ignore, --only, --align, --from and --all do not apply to recordings"
            );
        }
        let null = null(a, b, tolerance)?;
        let (of_a, of_b) = rayon::join(|| a.basis(), || b.basis());
        let ((reference, inputs, caveats), (_, more_inputs, more_caveats)) = (of_a?, of_b?);
        self.basis = Some((reference, [inputs, more_inputs].concat()));
        self.add_caveats(caveats.iter().chain(&more_caveats));
        if compare_options.with_report_data {
            let (moment, start) = (null.moment(), (null.moment() - EXCERPT[0]).max(0.0));
            let excerpt = null.excerpt(a, b, start..start + EXCERPT[0] + EXCERPT[1]);
            let report_data =
                excerpt.and_then(|(rate, sides)| ReportData::of_pcm(rate, start, moment, sides));
            self.show(
                report_data
                    .map(|report_data| ReportData { has_clips: !null.is_same, ..report_data }),
            );
        }
        self.null = Some(null);
        Ok(())
    }
}
