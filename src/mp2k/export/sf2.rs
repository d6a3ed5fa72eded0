//! The SoundFont 2.04 file format.

use std::ops::{Range, RangeInclusive};

use crate::error::{Error, Result};

/// The key at which every sample plays at its own rate.
pub const ROOT_KEY: u8 = 60;
/// The zeros that the format demands after each sample.
const GAP_POINTS: usize = 46;
const NAME_BYTES: usize = 20;

/// The parameters of a zone, with their numbers in the format.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Generator {
    VibratoDepth = 6,
    FilterCutoff = 8,
    Pan = 17,
    VibratoDelay = 23,
    VibratoRate = 24,
    Attack = 34,
    Hold = 35,
    Decay = 36,
    Sustain = 37,
    Release = 38,
    Instrument = 41,
    KeyRange = 43,
    Attenuation = 48,
    CoarseTune = 51,
    FineTune = 52,
    Sample = 53,
    Loops = 54,
    CentsPerKey = 56,
    ExclusiveClass = 57,
}

/// Connects a controller to a generator. It replaces any default modulator with the same sources
/// and target.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Modulator {
    source: u16,
    target: Generator,
    amount: i16,
    amount_source: u16,
}

impl Modulator {
    /// Cancels the default modulator that makes soft notes dull. This matches the default of
    /// version 2.04; the default of 2.01 also has an amount source.
    pub const NO_VELOCITY_FILTER: Self =
        Self { source: 0x0102, target: Generator::FilterCutoff, amount: 0, amount_source: 0 };
    pub const NO_BEND: Self =
        Self { source: 0x020E, target: Generator::FineTune, amount: 0, amount_source: 0x0010 };

    /// Linear, from 0 to `amount` at a value of 128.
    pub const fn of_controller(number: u8, target: Generator, amount: i16) -> Self {
        Self { source: 0x80 | number as u16, target, amount, amount_source: 0 }
    }
}

#[derive(Clone, Default, PartialEq, Eq)]
pub struct Zone {
    /// A key range must come first, and a sample last. A first zone with no sample is global.
    pub generators: Vec<(Generator, i16)>,
    pub modulators: Vec<Modulator>,
}

impl Zone {
    pub fn for_keys(&self, keys: RangeInclusive<u8>) -> Self {
        let mut zone = self.clone();
        let range = i16::from_le_bytes([*keys.start(), *keys.end()]);
        zone.generators.insert(0, (Generator::KeyRange, range));
        zone
    }
}

pub struct Sample {
    pub name: String,
    pub points: Vec<i16>,
    pub rate_hz: u32,
    pub looping: Option<Range<u32>>,
}

pub struct Sf2Instrument {
    pub name: String,
    pub zones: Vec<Zone>,
}

pub struct Preset {
    pub bank: u16,
    pub program: u8,
    pub instrument: usize,
}

/// The format's measure of time, which starts at 1 ms.
pub fn timecents(seconds: f64) -> i16 {
    (1200.0 * seconds.log2()).clamp(-12_000.0, 8_000.0).round() as i16
}

/// Names must be ASCII.
pub fn write(
    title: &str,
    presets: &[Preset],
    instruments: &[Sf2Instrument],
    samples: &[Sample],
) -> Result<Vec<u8>> {
    let (mut phdr, mut preset_zones) = (Vec::new(), Zones::default());
    let mut preset_header = |title: &str, program, bank, first_zone| {
        phdr.extend([name(title), halves([program, bank, first_zone]), vec![0; 12]].concat());
    };
    for &Preset { bank, program, instrument } in presets {
        let generators = vec![(Generator::Instrument, index(instrument)? as i16)];
        let first = preset_zones.add(&[Zone { generators, modulators: Vec::new() }])?;
        preset_header(&instruments[instrument].name, program.into(), bank, first);
    }
    preset_header("EOP", 0, 0, preset_zones.add(&[])?);

    let (mut inst, mut zones) = (Vec::new(), Zones::default());
    let end = Sf2Instrument { name: "EOI".to_owned(), zones: Vec::new() };
    for instrument in instruments.iter().chain([&end]) {
        inst.extend([name(&instrument.name), halves([zones.add(&instrument.zones)?])].concat());
    }

    let (mut shdr, mut smpl) = (Vec::new(), Vec::new());
    index(samples.len())?;
    for sample in samples {
        let (start, length) = (smpl.len() as u32 / 2, sample.points.len() as u32);
        let looping = sample.looping.clone().unwrap_or(0..length);
        let places = [0, length, looping.start, looping.end].map(|point| start + point);
        shdr.extend(name(&sample.name));
        shdr.extend(places.into_iter().chain([sample.rate_hz]).flat_map(u32::to_le_bytes));
        // No correction of pitch, no partner, mono.
        shdr.extend(halves([ROOT_KEY.into(), 0, 1]));
        smpl.extend(sample.points.iter().chain(&[0; GAP_POINTS]).flat_map(|it| it.to_le_bytes()));
    }
    shdr.extend([name("EOS"), vec![0; 26]].concat());

    let [pbag, pmod, pgen] = preset_zones.finish()?;
    let [ibag, imod, igen] = zones.finish()?;
    let info = [("ifil", halves([2, 4])), ("isng", b"EMU8000\0".to_vec()), ("INAM", name(title))];
    let ids = ["phdr", "pbag", "pmod", "pgen", "inst", "ibag", "imod", "igen", "shdr"];
    let tables = ids.into_iter().zip([phdr, pbag, pmod, pgen, inst, ibag, imod, igen, shdr]);
    let lists = [form("INFO", info), form("sdta", [("smpl", smpl)]), form("pdta", tables)];
    Ok(form("", [("RIFF", form("sfbk", lists.map(|list| ("LIST", list))))]))
}

/// The three tables that hold the zones of presets, or of instruments.
#[derive(Default)]
struct Zones {
    bags: Vec<u8>,
    modulators: Vec<u8>,
    generators: Vec<u8>,
}

impl Zones {
    /// Appends `zones`, and returns the index of the first.
    fn add(&mut self, zones: &[Zone]) -> Result<u16> {
        let first = index(self.bags.len() / 4)?;
        for zone in zones {
            let starts = [index(self.generators.len() / 4)?, index(self.modulators.len() / 10)?];
            self.bags.extend(halves(starts));
            for &(generator, value) in &zone.generators {
                self.generators.extend(halves([generator as u16, value as u16]));
            }
            for &Modulator { source, target, amount, amount_source } in &zone.modulators {
                let fields = [source, target as u16, amount as u16, amount_source, 0];
                self.modulators.extend(halves(fields));
            }
        }
        Ok(first)
    }

    /// Each table ends with a spare record.
    fn finish(mut self) -> Result<[Vec<u8>; 3]> {
        self.add(&[Zone::default()])?;
        self.modulators.extend([0; 10]);
        self.generators.extend([0; 4]);
        Ok([self.bags, self.modulators, self.generators])
    }
}

fn index(index: usize) -> Result<u16> {
    let full = "the instruments overflow a SoundFont's tables; export fewer songs at a time";
    index.try_into().map_err(|_| Error::new(full))
}

fn name(text: &str) -> Vec<u8> {
    let mut bytes: Vec<u8> = text.bytes().take(NAME_BYTES - 1).collect();
    bytes.resize(NAME_BYTES, 0);
    bytes
}

fn halves<const N: usize>(values: [u16; N]) -> Vec<u8> {
    values.map(u16::to_le_bytes).concat()
}

/// A type and RIFF chunks. All of ours have even sizes.
fn form(kind: &str, chunks: impl IntoIterator<Item = (&'static str, Vec<u8>)>) -> Vec<u8> {
    let mut bytes = kind.as_bytes().to_vec();
    for (id, body) in chunks {
        bytes.extend(id.bytes().chain((body.len() as u32).to_le_bytes()));
        bytes.extend(body);
    }
    bytes
}
