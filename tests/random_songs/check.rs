//! Compares the native driver with a cartridge's on random songs and scenarios.

use earwitness::engine::{File, Length, Scenario, Setup};
use earwitness::gba::FRAME_CYCLES;
use earwitness::harness::{CompareOptions, Comparison, Entry, ItemResult, Library, Verdict};
use earwitness::mp2k::Mp2kOptions;
use earwitness::report::results_text;
use rayon::prelude::*;

use super::generate::{Mixer, Random, bank, scenario};

const SONGS_PER_BANK: u32 = 50;
const SONG_CYCLES: u64 = 600 * FRAME_CYCLES;
/// Enough for Golden Sun's music, jingles and effects.
const SCENARIO_SONGS: u32 = 110;

/// A cartridge, and what the generator must know of its driver.
pub struct Driver {
    file: File,
    players: u32,
    has_pokemon_extras: bool,
    library: String,
    /// The calls on a player that the game's linker has dropped.
    missing_calls: Vec<&'static str>,
    mixer: Mixer,
}

impl Driver {
    pub fn new(file: File) -> Self {
        let library = Library::open(std::slice::from_ref(&file), &Setup::default()).unwrap();
        let run = library.entries()[0].start(None, Length::Endless).unwrap();
        let profile = run.header().profile.as_ref().unwrap();
        Self {
            file,
            missing_calls: ["mod-depth", "lfo-speed", "tempo", "pitch", "pan"]
                .into_iter()
                .filter(|&call| profile["code"]["controls"][call].is_null())
                .collect(),
            players: profile["players"].as_array().unwrap().len() as u32,
            has_pokemon_extras: profile["library"].as_str().unwrap().starts_with("pokemon"),
            library: profile["library"].as_str().unwrap().to_owned(),
            mixer: match profile["revision"].as_str().unwrap() {
                "hq2" => Mixer::Hq2,
                name if name.starts_with("hq2-no-dpcm") => Mixer::Hq2WithoutDpcm,
                name if name.starts_with("hq") => Mixer::Hq4,
                _ => Mixer::Other,
            },
        }
    }

    fn open(&self, seed: u64, songs: u32, scenario: Option<&str>) -> Library {
        let bank = File::new(
            format!("seed {seed}"),
            bank(seed, songs, self.players, self.has_pokemon_extras, self.mixer),
        );
        let scenario = scenario.map(|text| Scenario::new(&File::new("scenario", text)).unwrap());
        Library::open(
            &[bank],
            &Setup::default()
                .with_some(scenario)
                .with(Mp2kOptions { driver: Some(self.file.clone()), ..Mp2kOptions::default() }),
        )
        .unwrap()
    }

    pub fn check_songs(&self, count: u32) {
        let item_results =
            (0..count.div_ceil(SONGS_PER_BANK)).into_par_iter().flat_map_iter(|seed| {
                let library = self.open(seed.into(), SONGS_PER_BANK, None);
                library
                    .entries()
                    .iter()
                    .map(|entry| item_result(entry, seed.into(), Length::Cycles(SONG_CYCLES)))
                    .collect::<Vec<_>>()
            });
        self.conclude("songs", item_results.collect());
    }

    pub fn check_scenarios(&self, count: u32) {
        let item_results = (0..u64::from(count)).into_par_iter().map(|seed| {
            let text = scenario(&mut Random(seed), SCENARIO_SONGS, self.players, &self.library);
            let can_run = |line: &&str| !self.missing_calls.iter().any(|call| line.contains(call));
            let text = text.lines().filter(can_run).collect::<Vec<_>>().join("\n");
            item_result(
                &self.open(seed, SCENARIO_SONGS, Some(&text)).entries()[0],
                seed,
                Length::DEFAULT,
            )
        });
        self.conclude("scenarios", item_results.collect());
    }

    fn conclude(&self, what: &str, mut item_results: Vec<ItemResult>) {
        let total = |of: fn(&earwitness::trace::Outcome) -> u64| {
            item_results.iter().filter_map(ItemResult::decisive).map(of).sum::<u64>()
        };
        let (frames, notes) =
            (total(|it| it.frames.unwrap().into()), total(|it| it.notes.unwrap()));
        let (count, name) = (item_results.len(), self.file.path().display());
        println!(
            "{name}: {count} random {what}, {frames} frames, {} cut off, {} reads, {notes} notes",
            total(|it| it.cutoffs),
            total(|it| it.reads)
        );
        item_results.retain(|item_result| item_result.verdict() != Verdict::Same);
        assert!(
            item_results.is_empty(),
            "{} failed:\n{}",
            item_results.len(),
            results_text(&item_results[..item_results.len().min(4)])
        );
        assert!(notes > 5 * count as u64);
    }
}

fn item_result(entry: &Entry, seed: u64, length: Length) -> ItemResult {
    let result = ItemResult::of(entry, |it| {
        it.add(&Comparison::of_engines(entry, length), CompareOptions::default())
    });
    ItemResult { name: Some(format!("seed {seed}")), ..result }
}
