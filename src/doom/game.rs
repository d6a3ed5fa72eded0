//! A stack of WADs with its songs, as the harness sees it.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::catalogue::{requests, songs};
use super::dmx::{DmxPlayer, Genmidi};
use super::options::{DoomOptions, FULL_VOLUME, MUSIC_VOLUME, SAMPLED};
use super::run::{DmxSource, SongSchedule};
use super::song::{SongLump, to_midi};
use super::synth::{Recordings, SoundCard};
use super::tic_start;
use super::wad::{SongFormat, WadStack};
use super::world::{World, plays_once};
use crate::audio::Credit;
use crate::engine::{
    Abilities, About, CaptureSetting, CaptureSettings, Export, ExportedFile, Exports, File, Game,
    Item, Length, Overview, Overviews, Platform, RecordedMusic, Scenario, Synth, Tags, Tracks,
    header_of,
};
use crate::error::{Error, Result, bail};
use crate::opl::OplCard;
use crate::trace::{EngineKind, Header, Kind, Source};

/// The game's menu sets the volume in these steps, and starts at 64.
const MENU_STEP: u8 = 8;
const GAME_VOLUME: u8 = 64;
const DEFAULT_SKILL: u8 = 3;
/// Chocolate Doom takes a MIDI lump of this size or more for MUS, and fails.
const VANILLA_MIDI_BYTES: u64 = 96 << 10;
#[derive(Clone)]
pub struct Wads {
    stack: Arc<WadStack>,
    /// A fault in an info lump is no reason not to play a song that is picked by name.
    world: Arc<Result<World>>,
    songs: BTreeMap<String, Option<SongFormat>>,
    options: DoomOptions,
    scenario: Option<(Scenario, SongSchedule)>,
    notes: Vec<String>,
    /// By id.
    pub goldens: &'static [(&'static str, &'static [u8])],
}

impl Wads {
    pub fn new(files: &[File], options: DoomOptions, scenario: Option<Scenario>) -> Result<Self> {
        let stack = WadStack::new(files)?;
        let world = World::new(&stack);
        let songs = songs(&stack, world.as_ref().ok())?;
        let (stack, world) = (Arc::new(stack), Arc::new(world));
        let mut wads =
            Self { stack, world, songs, options, scenario: None, notes: Vec::new(), goldens: &[] };
        if let Some(scenario) = scenario {
            let plan = wads.world()?.follow(
                &wads.stack,
                &scenario,
                options.skill.unwrap_or(DEFAULT_SKILL),
            )?;
            let changes = plan.changes.iter().map(|it| (it.tic, it.song.as_deref(), it.loops));
            let programme = SongSchedule {
                requests: requests(&wads.stack, changes)?,
                end: plan.end.map(tic_start),
            };
            wads.notes = plan.warnings;
            wads.scenario = Some((scenario, programme));
        }
        Ok(wads)
    }

    fn world(&self) -> Result<&World> {
        (*self.world).as_ref().map_err(Error::clone)
    }

    fn programme(&self, id: &str) -> Result<SongSchedule> {
        match &self.scenario {
            Some((_, programme)) => Ok(programme.clone()),
            None => Ok(SongSchedule {
                requests: requests(&self.stack, [(0, Some(id), !plays_once(id))])?,
                end: None,
            }),
        }
    }
}

impl Game for Wads {
    fn platform(&self) -> &'static dyn Platform {
        &OplCard
    }

    fn driver(&self) -> String {
        format!("DMX 1.9 on an {}", if self.options.opl3 { "OPL3" } else { "OPL2" })
    }

    fn about(&self) -> About {
        let names: Vec<_> = self.stack.files().iter().map(File::name).collect();
        let bank = self.stack.find("GENMIDI").map(|lump| format!("from {}", names[lump.file]));
        About {
            details: vec![
                ("files", names.join(", ")),
                ("GENMIDI", bank.unwrap_or("none, so only recorded songs play".to_owned())),
            ],
            notes: [self.world().map_or(&[][..], World::warnings), &self.notes].concat(),
        }
    }

    fn abilities(&self) -> Abilities<'_> {
        Abilities {
            tracks: Some(self),
            exports: Some(self),
            overview: Some(self),
            goldens: Some(&self.goldens),
            capture_setting: Some(self),
            recorded_music: Some(self),
            ..Abilities::default()
        }
    }

    fn ids(&self) -> Vec<String> {
        match self.scenario {
            Some(_) => vec![Scenario::ID.to_owned()],
            None => self.songs.keys().cloned().collect(),
        }
    }

    fn tags(&self, id: &str) -> Tags {
        let album =
            self.stack.find(id).map(|lump| self.stack.files()[lump.file].name().into_owned());
        let credits =
            album.map(|album| vec![(Credit::Title, id.to_owned()), (Credit::Album, album)]);
        let item_type =
            self.songs.get(id).copied().flatten().map(|format| format.name().to_owned());
        Tags { credits: credits.unwrap_or_default(), item_type, ..Tags::default() }
    }

    fn remarks(&self, id: &str) -> Vec<String> {
        let mut remarks = Vec::new();
        if self.songs.get(id) == Some(&Some(SongFormat::Midi)) {
            remarks.push(
                "a MIDI song's tracks are merged by tick, then track; DOS Doom converts it to MUS \
                 first, with an order of tracks and channels that is unknown",
            );
            if self.stack.find(id).is_some_and(|lump| lump.size >= VANILLA_MIDI_BYTES) {
                remarks.push("Chocolate Doom plays no MIDI song of 96 KiB or more");
            }
        }
        remarks.into_iter().map(str::to_owned).collect()
    }

    fn item(&self, id: &str, loops: u32) -> Result<Item> {
        self.programme(id)?.item(loops)
    }

    fn check_engine(&self, engine: EngineKind) -> Result<()> {
        if engine != EngineKind::Native {
            bail!(
                Unsupported,
                "Doom's own driver cannot be run, as no x86 is emulated; `compare --against` compares ours with a trace, a DRO capture or a VGM log"
            );
        }
        Ok(())
    }

    fn start(&self, id: &str, engine: EngineKind, length: Length) -> Result<Box<dyn Source>> {
        self.check_engine(engine)?;
        let programme = self.programme(id)?;
        let songs = || programme.requests.iter().filter_map(|request| request.song.as_ref());
        let is_sampled =
            |song: &(String, Arc<SongLump>)| matches!(*song.1, SongLump::Sampled { .. });
        let kinds: &[Kind] = match (&self.scenario, songs().all(is_sampled)) {
            (_, true) => &[Kind::Cue],
            (Some(_), false) => &[Kind::Cue, Kind::Write],
            (None, false) => &[Kind::Write],
        };
        let bank = kinds.contains(&Kind::Write).then(|| Genmidi::read(&self.stack)).transpose()?;
        let driver = bank.map(|bank| DmxPlayer::new(bank, self.options.settings()));
        let mut options = length.to_options();
        options.extend(self.scenario.as_ref().map(|(scenario, _)| scenario.to_option()));
        options.extend(self.options.to_header());
        options.extend(songs().any(is_sampled).then(|| (SAMPLED.to_owned(), true.into())));
        let header = Header { options, ..header_of(self, id, engine, kinds, self.stack.files())? };
        Ok(Box::new(DmxSource::new(header, programme, driver, length)?))
    }
}

impl Overviews for Wads {
    fn overview(&self) -> Result<Overview> {
        Ok(self.world()?.overview(&self.stack))
    }
}

impl Tracks for Wads {
    fn tracks(&self, id: &str) -> Result<Vec<String>> {
        Ok(self.programme(id)?.tracks())
    }
}

impl Exports for Wads {
    fn export(&self, format: Export, ids: &[String]) -> Result<Vec<ExportedFile>> {
        if format != Export::Midi {
            return Err(format.refusal());
        }
        let midi = |id: &String| {
            let Some(lump) = self.stack.find(id).filter(|_| self.scenario.is_none()) else {
                bail!("a scenario is no song")
            };
            match SongLump::read(&self.stack, lump)? {
                SongLump::Score(_) if self.songs.get(id) == Some(&Some(SongFormat::Midi)) => {
                    self.stack.read(lump)
                }
                SongLump::Score(score) => to_midi(&score, id),
                SongLump::Sampled { .. } => bail!("it is a recording, and has no notes"),
            }
        };
        Ok(ids
            .iter()
            .map(|id| ExportedFile {
                id: id.clone(),
                stem: id.clone(),
                extension: "mid",
                bytes: midi(id),
            })
            .collect())
    }
}

impl RecordedMusic for Wads {
    fn synth(&self, header: &Header, rate: u32) -> Result<Box<dyn Synth>> {
        let recordings = || {
            let requests = self.programme(header.item.as_deref().unwrap_or_default())?.requests;
            let played_once = requests.iter().filter(|it| !it.loops).map(|it| it.t).collect();
            Ok::<_, Error>(Recordings {
                stack: self.stack.clone(),
                played_once,
                volume: self.options.settings().volume,
            })
        };
        let recordings = header.options.contains_key(SAMPLED).then(recordings).transpose()?;
        Ok(Box::new(SoundCard::new(recordings, rate)))
    }
}

impl CaptureSettings for Wads {
    fn capture_setting(&self) -> CaptureSetting {
        let own = self.options.settings().volume;
        // Below the menu's first step notes are as good as muted, and a silent port would match.
        let mut volumes: Vec<u8> =
            (MENU_STEP..=FULL_VOLUME).filter(|&volume| volume != own).collect();
        volumes.sort_by_key(|&it| (it != GAME_VOLUME, it != FULL_VOLUME, it % MENU_STEP != 0));
        CaptureSetting {
            name: MUSIC_VOLUME,
            value: own.into(),
            is_given: self.options.music_volume.is_some(),
            others: volumes.into_iter().map(u32::from).collect(),
        }
    }

    fn start_with(&self, id: &str, volume: u32, length: Length) -> Result<Box<dyn Source>> {
        let options = DoomOptions { music_volume: volume.try_into().ok(), ..self.options };
        Self { options, ..self.clone() }.start(id, EngineKind::Native, length)
    }
}
