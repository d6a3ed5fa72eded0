//! Gathers the voices that songs play into a SoundFont's presets, instruments and samples.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use super::controls::{self, constant_power};
use super::envelope;
use super::piece::{FRAME_SECONDS, Piece};
use super::samples::SampleSource;
use super::score::Score;
use super::sf2::{self, Generator, Modulator, Preset, ROOT_KEY, Sample, Sf2Instrument, Zone};
use crate::error::{Place, Result, bail};
use crate::mp2k::data::Voice;
use crate::mp2k::native::{NativeEngine, ResolvedVoice};

/// The most sample points in a font: twice the largest cartridge. Only junk waves that overlap can
/// reach it.
const MAX_POINTS: usize = 64 << 20;
/// The squares and the wave channel play no lower.
const LOWEST_PSG_KEY: u8 = 36;
/// Between these keys the noise's rate doubles every four. Above, it is all hiss.
const NOISE_KEYS: (u8, u8) = (21, 76);
/// Synthesisers follow E-mu's in applying 0.4 of a zone's attenuation.
const ATTENUATION_SHARE: f64 = 0.4;

#[derive(Default)]
pub struct Font {
    /// By bank and program.
    presets: BTreeMap<(usize, u8), Voice>,
    /// Each voice's zones by key. Voice tables that repeat a voice share its instrument.
    instruments: BTreeMap<Voice, BTreeMap<u8, Zone>>,
    samples: Vec<Sample>,
    sample_indices: HashMap<SampleSource, usize>,
    points: usize,
}

impl Font {
    pub fn is_empty(&self) -> bool {
        self.samples.is_empty()
    }

    /// Adds every voice of the song that it can. The error is that of the first played note with no
    /// sound.
    pub fn add(&mut self, piece: &Piece, score: &Score) -> Result<()> {
        let (bank, driver) = (piece.bank(), NativeEngine::new(piece.data.clone(), &piece.profile));
        let mut played = BTreeMap::<u8, BTreeSet<u8>>::new();
        for note in score.parts.iter().flat_map(|part| &part.notes) {
            played.entry(note.program).or_default().insert(note.key);
        }
        let mut outcome = Ok(());
        for (program, keys) in played {
            let voice = piece.data.voice(piece.song.bank, program);
            if *self.presets.entry((bank, program)).or_insert(voice) != voice {
                bail!("an earlier song has other voices in bank {bank}; export this one alone");
            }
            // Voice tables have no end marks, so a key that no song plays may point at other data.
            // In a drum kit it usually does, so only the played keys of a kit are exported.
            for key in (0..128).filter(|key| voice.kind & Voice::RHYTHM == 0 || keys.contains(key))
            {
                let added = self.add_key(piece, &driver, voice, key);
                if keys.contains(&key) {
                    outcome = outcome.and(added.at(format_args!("voice {program}, key {key}")));
                }
            }
        }
        outcome
    }

    fn add_key(
        &mut self,
        piece: &Piece,
        driver: &NativeEngine,
        outer: Voice,
        key: u8,
    ) -> Result<()> {
        if self.instruments.entry(outer).or_default().contains_key(&key) {
            return Ok(());
        }
        let Some(sound) = driver.resolve(outer, key)? else { return Ok(()) };
        let sample = self.sample(piece, &sound)?;
        let loops = self.samples[sample].looping.is_some();
        let zone = zone(&sound, outer.kind & Voice::RHYTHM != 0, sample, loops);
        self.instruments.entry(outer).or_default().insert(key, zone);
        Ok(())
    }

    fn sample(&mut self, piece: &Piece, sound: &ResolvedVoice) -> Result<usize> {
        let source = SampleSource::of(sound.voice, sound.key)?;
        if let Some(&index) = self.sample_indices.get(&source) {
            return Ok(index);
        }
        if self.points > MAX_POINTS {
            bail!(Limit, "the samples pass the limit of {} MiB", (2 * MAX_POINTS) >> 20);
        }
        let sample = source.sample(sound.voice, piece)?;
        self.points += sample.points.len();
        self.sample_indices.insert(source, self.samples.len());
        self.samples.push(sample);
        Ok(self.samples.len() - 1)
    }

    pub fn write(&self, title: &str) -> Result<Vec<u8>> {
        if self.is_empty() {
            bail!("no note is played, so there is no instrument for a SoundFont");
        }
        let voices: Vec<&Voice> = self.instruments.keys().collect();
        let preset = |(&(bank, program), voice): (&(usize, u8), &Voice)| {
            let instrument = voices.binary_search(&voice).ok()?;
            Some(Preset { bank: bank.try_into().ok()?, program, instrument })
        };
        let presets: Vec<Preset> = self.presets.iter().filter_map(preset).collect();
        let instruments: Vec<Sf2Instrument> =
            self.instruments.iter().map(|(&voice, keys)| instrument(voice, keys)).collect();
        sf2::write(title, &presets, &instruments, &self.samples)
    }
}

fn instrument(voice: Voice, keys: &BTreeMap<u8, Zone>) -> Sf2Instrument {
    let name = match SampleSource::of(voice, ROOT_KEY) {
        _ if voice.kind & Voice::RHYTHM != 0 => format!("drums {:08x}", voice.wave),
        Ok(source) if voice.kind & Voice::KEY_SPLIT == 0 => source.name(),
        _ => format!("split {:08x}", voice.wave),
    };
    let mut global = Zone {
        generators: controls::GENERATORS.to_vec(),
        modulators: controls::MODULATORS.to_vec(),
    };
    // The driver holds each level for a frame, so on average it is half a frame behind a curve.
    global.generators.push((Generator::Hold, sf2::timecents(FRAME_SECONDS / 2.0)));
    global.modulators.push(Modulator::NO_VELOCITY_FILTER);
    let keys: Vec<(&u8, &Zone)> = keys.iter().collect();
    let runs =
        keys.chunk_by(|&(key, zone), &(next_key, next)| key + 1 == *next_key && zone == next);
    let zones = runs.map(|run| {
        let ((&first, zone), (&last, _)) = (run[0], run[run.len() - 1]);
        zone.for_keys(first..=last)
    });
    Sf2Instrument { name, zones: [global].into_iter().chain(zones).collect() }
}

fn zone(
    &ResolvedVoice { voice, key, drum_pan }: &ResolvedVoice,
    is_drum: bool,
    sample: usize,
    loops: bool,
) -> Zone {
    let psg = voice.kind & Voice::PSG;
    let is_fixed = psg == 0 && voice.kind & Voice::FIXED != 0;
    let (heard_key, semitones_per_key) = match psg {
        0 => (key, i16::from(!is_fixed)),
        4 => (key.clamp(NOISE_KEYS.0, NOISE_KEYS.1), 3),
        _ => (key.max(LOWEST_PSG_KEY), 1),
    };
    let (cents_per_key, semitones) = if is_drum || heard_key != key {
        (0, semitones_per_key * (i16::from(heard_key) - i16::from(ROOT_KEY)))
    } else {
        (100 * semitones_per_key, 0)
    };
    let (pan, gain) = constant_power(controls::sides(drum_pan.unwrap_or(0).into(), psg != 0));
    // A drum at one side is 3 dB louder than in the middle, and there must be room for that.
    let attenuation = -200.0 * gain.log10() / ATTENUATION_SHARE;
    // Each setting with its default. Defaults are left out, because the tables hold only 65,535
    // entries.
    let settings = [
        (Generator::CentsPerKey, cents_per_key, 100),
        (Generator::CoarseTune, semitones, 0),
        (Generator::Pan, (1000.0 * pan).round() as i16, 0),
        (Generator::Attenuation, attenuation.round() as i16, 0),
        (Generator::Loops, loops.into(), 0),
        // A PSG channel plays one note, so a new one cuts off the release of the last.
        (Generator::ExclusiveClass, psg.into(), 0),
    ];
    let settings = settings
        .into_iter()
        .filter_map(|(generator, value, default)| (value != default).then_some((generator, value)));
    let generators =
        settings.chain(envelope::generators(voice)).chain([(Generator::Sample, sample as i16)]);
    Zone {
        generators: generators.collect(),
        modulators: if is_fixed { vec![Modulator::NO_BEND, controls::NO_VIBRATO] } else { vec![] },
    }
}
