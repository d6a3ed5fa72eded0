//! Holds the native driver to a cartridge's on random songs and scenarios.

use earwitness::engine::{File, Length, Scenario, Setup};
use earwitness::gba::FRAME_CYCLES;
use earwitness::harness::{Entry, Finding, Inquiry, Library, Trial, Verdict};
use earwitness::mp2k::Mp2kOptions;
use earwitness::report::findings_text;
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
        let findings = (0..count / SONGS_PER_BANK).into_par_iter().flat_map_iter(|seed| {
            let library = self.open(seed.into(), SONGS_PER_BANK, None);
            library
                .entries()
                .iter()
                .map(|entry| finding(entry, Length::Cycles(SONG_CYCLES)))
                .collect::<Vec<_>>()
        });
        self.conclude("songs", findings.collect());
    }

    pub fn check_scenarios(&self, count: u32) {
        let findings = (0..u64::from(count)).into_par_iter().map(|seed| {
            let text = scenario(&mut Random(seed), SCENARIO_SONGS, self.players, self.has_requests);
            finding(&self.open(seed, SCENARIO_SONGS, Some(&text)).entries()[0], Length::DEFAULT)
        });
        self.conclude("scenarios", findings.collect());
    }

    fn conclude(&self, what: &str, mut findings: Vec<Finding>) {
        let total = |of: fn(&earwitness::trace::Comparison) -> u64| {
            findings.iter().filter_map(Finding::decisive).map(of).sum::<u64>()
        };
        let (frames, notes) =
            (total(|it| it.frames.unwrap().into()), total(|it| it.notes.unwrap()));
        let (count, name) = (findings.len(), self.file.path().display());
        println!(
            "{name}: {count} random {what}, {frames} frames, {} cut off, {notes} notes",
            total(|it| it.cutoffs)
        );
        findings.retain(|finding| finding.verdict() != Verdict::Same);
        if self.polls_psg_status && findings.len() <= count / 10 {
            println!("{name}: {} part where the hardware stops a PSG channel", findings.len());
            let field = |it: &Finding| it.decisive()?.divergence.as_ref()?.field.clone();
            findings.retain(|it| !field(it).is_some_and(|field| field.ends_with(".echo_length")));
        }
        assert!(
            findings.is_empty(),
            "{} failed:\n{}",
            findings.len(),
            findings_text(&findings[..findings.len().min(4)])
        );
        assert!(notes > 5 * count as u64);
    }
}

fn finding(entry: &Entry, length: Length) -> Finding {
    Finding::of(entry, |it| it.add(&Trial::of_engines(entry, length), Inquiry::default()))
}
