//! A disc with its tracks and scenarios, as the harness sees it.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::sync::Arc;

use super::config::Config;
use super::install::Install;
use super::logic::{Assumptions, CueTimeline, follow_scenario};
use super::options::RedguardOptions;
use super::overview::{overview, span};
use super::retail::is_redguard;
use super::run;
use crate::audio::Credit;
use crate::cd::{CLOCK, CdPlayer, Disc, Drive, Leaks, RATE, Track};
use crate::engine::{
    Abilities, About, File, Game, Item, Length, Overview, Overviews, Platform, RecordedMusic,
    Scenario, Synth, Tags, header_of,
};
use crate::error::{Error, ErrorKind, Result, bail};
use crate::trace::{EngineKind, Header, Kind, Source};

const ALBUM: &str = "The Elder Scrolls Adventures: Redguard";

pub struct Music {
    disc: Arc<Disc>,
    files: Vec<File>,
    config: Config,
    has_ini: bool,
    /// By track.
    leaks: Arc<BTreeMap<u8, Leaks>>,
    options: RedguardOptions,
    /// With its id.
    scenario: Option<(&'static str, Scenario, CueTimeline)>,
    /// Goes ahead of a track's number in its id.
    pub prefix: &'static str,
    /// By id.
    pub goldens: &'static [(&'static str, &'static [u8])],
}

impl Music {
    pub fn new(
        install: Install,
        options: RedguardOptions,
        scenario: Option<Scenario>,
    ) -> Result<Self> {
        let files = install.files().cloned().collect();
        let Install { disc, system_ini, world_ini, .. } = install;
        let audio = disc.tracks.iter().filter(|track| track.is_audio);
        let leaks = audio
            .map(|track| Ok((track.number, Leaks::find(&disc, track)?)))
            .collect::<Result<_>>()?;
        let music = Self {
            disc: Arc::new(disc),
            files,
            config: Config::new(system_ini.as_ref(), world_ini.as_ref())?,
            has_ini: system_ini.or(world_ini).is_some(),
            leaks: Arc::new(leaks),
            options,
            scenario: None,
            prefix: "",
            goldens: &[],
        };
        match scenario {
            Some(scenario) => music.with_scenario(Scenario::ID, scenario),
            None => Ok(music),
        }
    }

    /// Adds an item that follows `scenario`.
    pub fn with_scenario(self, id: &'static str, scenario: Scenario) -> Result<Self> {
        let last = self.disc.tracks.last().map_or(0, |track| track.number);
        let length = |number| self.disc.track(number).filter(|it| it.is_audio).map(|it| it.samples);
        let readings = Assumptions {
            halve_volume: self.options.halve_volume,
            check_samples: self.check_samples()?,
        };
        let plan = follow_scenario(
            &self.config,
            &(1..=last).map(length).collect::<Vec<_>>(),
            &scenario,
            &readings,
        )?;
        Ok(Self { scenario: Some((id, scenario, plan)), ..self })
    }

    fn details(&self) -> Vec<(&'static str, String)> {
        let mut details =
            vec![("musicbrainz", self.disc.musicbrainz_id()), ("cddb", self.disc.cddb_id())];
        details.extend(
            self.has_ini.then(|| ("music", self.config.describe(self.options.halve_volume))),
        );
        details
    }

    fn notes(&self) -> Vec<String> {
        let mut notes = self.config.warnings().to_vec();
        // The demo's leak is there to be listed.
        for (number, leaks) in self.leaks.iter().filter(|_| self.prefix.is_empty()) {
            let fate =
                if self.options.raw { "kept, as --raw asks" } else { "muted; --raw keeps them" };
            notes.extend(leaks.proved.iter().map(|it| {
                format!("track {number}: {} are proved to be data, and are {fate}", span(&it.bytes))
            }));
            notes.extend(leaks.unproved.iter().map(|it| {
                format!("track {number}: {} are left alone: {}", span(&it.bytes), it.reason)
            }));
        }
        if let Some((_, plan)) = self.scenario(Scenario::ID) {
            notes.push(self.config.describe(self.options.halve_volume));
            notes.extend_from_slice(&plan.warnings);
        }
        notes
    }

    fn check_samples(&self) -> Result<u64> {
        Ok(self.options.check_period.map_or(Ok(RATE.into()), |period| period.cycles(CLOCK))?.max(1))
    }

    fn scenario(&self, id: &str) -> Option<(&Scenario, &CueTimeline)> {
        let (scenario_id, scenario, timeline) = self.scenario.as_ref()?;
        (*scenario_id == id).then_some((scenario, timeline))
    }

    fn track(&self, id: &str) -> Result<&Track> {
        let track = || {
            self.disc.track(id.strip_prefix(self.prefix)?.parse().ok()?).filter(|it| it.is_audio)
        };
        track().ok_or_else(|| {
            Error::of_kind(ErrorKind::NoSuchItem, format!("there is no audio track `{id}`"))
        })
    }

    fn plan(&self, id: &str) -> Result<Cow<'_, CueTimeline>> {
        self.scenario(id).map_or_else(
            || self.track(id).map(|it| Cow::Owned(run::once(it))),
            |(_, timeline)| Ok(Cow::Borrowed(timeline)),
        )
    }

    fn run(&self, id: &str, length: Length, inputs: &[File]) -> Result<Box<dyn Source>> {
        let mut options = length.to_options();
        options.extend(self.options.raw.then(|| ("raw".to_owned(), true.into())));
        if let Some((scenario, _)) = self.scenario(id) {
            options.extend([
                scenario.to_option(),
                ("check_period".to_owned(), self.check_samples()?.into()),
            ]);
            options.extend(
                self.options.halve_volume.then(|| ("halve_volume".to_owned(), true.into())),
            );
        }
        let header = header_of(self, id, EngineKind::Native, &[Kind::Cue], inputs)?;
        run::start(Header { options, ..header }, &*self.plan(id)?, length)
    }
}

impl Game for Music {
    fn platform(&self) -> &'static dyn Platform {
        &CdPlayer
    }

    fn driver(&self) -> String {
        "Red Book audio".to_owned()
    }

    fn about(&self) -> About {
        About { details: self.details(), notes: self.notes() }
    }

    fn abilities(&self) -> Abilities<'_> {
        Abilities {
            overview: Some(self),
            goldens: Some(&self.goldens),
            recorded_music: Some(self),
            ..Abilities::default()
        }
    }

    fn ids(&self) -> Vec<String> {
        let tracks = self.leaks.keys().filter(|_| self.scenario(Scenario::ID).is_none());
        let scenario = self.scenario.as_ref().map(|&(id, ..)| id.to_owned());
        tracks.map(|number| format!("{}{number}", self.prefix)).chain(scenario).collect()
    }

    fn tags(&self, id: &str) -> Tags {
        let Ok(track) = self.track(id) else { return Tags::default() };
        let sheet = self.files[0].path().file_stem().unwrap_or_default().to_string_lossy();
        let album = self.disc.title.as_deref().unwrap_or(if is_redguard(&self.disc) {
            ALBUM
        } else {
            &sheet
        });
        let leaks = self.leaks[&track.number].proved.iter().filter(|_| !self.options.raw);
        let muted: Vec<String> = leaks.map(|leak| span(&leak.bytes)).collect();
        let mut credits = vec![
            (Credit::Title, track.title.clone().unwrap_or(format!("Track {}", track.number))),
            (Credit::Album, album.to_owned()),
            (Credit::Track, track.number.to_string()),
        ];
        credits.extend(
            track
                .performer
                .as_ref()
                .or(self.disc.performer.as_ref())
                .map(|it| (Credit::Artist, it.clone())),
        );
        credits.extend(
            (!muted.is_empty())
                .then(|| (Credit::Comment, format!("Muted as leaked data: {}", muted.join(", ")))),
        );
        Tags { name: track.title.clone(), credits, ..Tags::default() }
    }

    fn item(&self, id: &str, loops: u32) -> Result<Item> {
        run::extent(&*self.plan(id)?, loops)
    }

    fn check_engine(&self, engine: EngineKind) -> Result<()> {
        if engine != EngineKind::Native {
            bail!(
                Unsupported,
                "Redguard's own engine cannot be run, as no x86 is emulated; `compare --against` compares ours with a trace"
            );
        }
        Ok(())
    }

    fn start(&self, id: &str, engine: EngineKind, length: Length) -> Result<Box<dyn Source>> {
        self.check_engine(engine)?;
        self.run(id, length, &self.files)
    }
}

impl Overviews for Music {
    fn overview(&self) -> Result<Overview> {
        overview(&self.disc, &self.config.worlds(), &self.leaks, self.options.hashes)
    }
}

impl RecordedMusic for Music {
    fn synth(&self, _: &Header, rate: u32) -> Result<Box<dyn Synth>> {
        let muted = if self.options.raw { Arc::default() } else { self.leaks.clone() };
        Ok(Box::new(Drive::new(self.disc.clone(), muted, rate)))
    }

    fn start_to_hear(&self, id: &str, length: Length) -> Option<Result<Box<dyn Source>>> {
        Some(self.run(id, length, &[]))
    }
}
