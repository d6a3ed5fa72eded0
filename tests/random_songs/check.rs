//! Compares the native driver with a cartridge's on random songs and scenarios.

use earwitness::engine::{File, Length, Scenario, Setup};
use earwitness::gba::FRAME_CYCLES;
use earwitness::harness::{CompareOptions, Comparison, Entry, ItemResult, Library, Verdict};
use earwitness::mp2k::Mp2kOptions;
use earwitness::report::results_text;
use rayon::prelude::*;

use super::generate::{Random, bank, scenario};

const SONGS_PER_BANK: u32 = 50;
const SONG_CYCLES: u64 = 64 * FRAME_CYCLES;
/// Enough for Golden Sun's music, jingles and effects.
const SCENARIO_SONGS: u32 = 110;

/// A cartridge, and what the generator must know of its driver.
pub struct Driver {
    pub file: File,
    pub players: u32,
    pub has_pokemon_extras: bool,
    pub has_requests: bool,
    /// Such a driver sees a length counter expire at a cycle that a native one cannot know, so a
    /// few songs may end a PSG note a frame apart.
    pub polls_psg_status: bool,
}

impl Driver {
    fn open(&self, seed: u64, songs: u32, scenario: Option<&str>) -> Library {
        let bank = File::new(
            format!("seed {seed}"),
            bank(seed, songs, self.players, self.has_pokemon_extras),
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
        let item_results = (0..count / SONGS_PER_BANK).into_par_iter().flat_map_iter(|seed| {
            let library = self.open(seed.into(), SONGS_PER_BANK, None);
            library
                .entries()
                .iter()
                .map(|entry| item_result(entry, Length::Cycles(SONG_CYCLES)))
                .collect::<Vec<_>>()
        });
        self.conclude("songs", item_results.collect());
    }

    pub fn check_scenarios(&self, count: u32) {
        let item_results = (0..u64::from(count)).into_par_iter().map(|seed| {
            let text = scenario(&mut Random(seed), SCENARIO_SONGS, self.players, self.has_requests);
            item_result(&self.open(seed, SCENARIO_SONGS, Some(&text)).entries()[0], Length::DEFAULT)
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
            "{name}: {count} random {what}, {frames} frames, {} cut off, {notes} notes",
            total(|it| it.cutoffs)
        );
        item_results.retain(|item_result| item_result.verdict() != Verdict::Same);
        if self.polls_psg_status && item_results.len() <= count / 10 {
            println!("{name}: {} part where the hardware stops a PSG channel", item_results.len());
            let field = |it: &ItemResult| it.decisive()?.divergence.as_ref()?.field.clone();
            item_results
                .retain(|it| !field(it).is_some_and(|field| field.ends_with(".echo_length")));
        }
        assert!(
            item_results.is_empty(),
            "{} failed:\n{}",
            item_results.len(),
            results_text(&item_results[..item_results.len().min(4)])
        );
        assert!(notes > 5 * count as u64);
    }
}

fn item_result(entry: &Entry, length: Length) -> ItemResult {
    ItemResult::of(entry, |it| {
        it.add(&Comparison::of_engines(entry, length), CompareOptions::default())
    })
}
