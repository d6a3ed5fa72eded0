//! GSF files. Any of them plays. One that has an MP2K driver also gets `state` and `mix` events,
//! its loop, the exports and the native engine.

use std::collections::hash_map::{Entry, HashMap};
use std::path::PathBuf;
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use super::data::{Data, SongHeader};
use super::detect::{self, ProgramDriver};
use super::emulated::Program;
use super::event_names::Mp2kNames;
use super::export::{self, Piece};
use super::game::{describe, driver_name};
use super::mute::track_names;
use super::native::NativeEngine;
use super::revision::Revision;
use super::run::{EngineSource, Until};
use super::script::Script;
use super::survey::{SongForm, survey};
use crate::cpu::arm::CoreKind;
use crate::engine::{
    Abilities, About, Export, ExportedFile, Exports, Game, Item, Length, Loop, ModelGap,
    PartialModel, Platform, Tags, Tracks,
};
use crate::error::{Error, Place, Result};
use crate::gba::{Boot, FRAME_CYCLES, Image};
use crate::trace::{EngineKind, Event, EventNames, Kind, Source};

pub struct Rips {
    boot: Boot,
    assumed: Option<Revision>,
    /// Songs that have the same libraries have the same driver, which is looked for only once.
    drivers: Mutex<HashMap<Vec<PathBuf>, Arc<ProgramDriver>>>,
    openings: HashMap<String, OnceLock<Result<Opening>>>,
}

/// What an item does until its music starts.
struct Opening {
    driver: Arc<ProgramDriver>,
    calls: Vec<Event>,
    /// The frame in which the music starts, and its songs. The one with the most tracks comes first.
    frame: u32,
    songs: Vec<SongHeader>,
}

impl Opening {
    fn new(image: &Image, driver: Arc<ProgramDriver>) -> Result<Self> {
        let data = Data::of_image(image);
        let (calls, state) =
            Program::new(image.machine(), data.clone(), &driver.profile, &driver.routines)
                .opening()?;
        let songs = state.players.iter().enumerate().filter(|(_, player)| player.song != 0);
        let songs =
            songs.map(|(index, player)| data.song_at(player.song, index).at("its song start"));
        let mut songs = songs.collect::<Result<Vec<_>>>()?;
        songs.sort_by_key(|song| std::cmp::Reverse(song.tracks.len()));
        let frame = calls.last().and_then(|call| call.frame).unwrap_or(0);
        Ok(Self { driver, calls, frame, songs })
    }

    fn forms(&self, data: &Data, loops: u32) -> Result<Vec<SongForm>> {
        self.songs.iter().map(|song| survey(data, &self.driver.profile, song, loops)).collect()
    }
}

impl Rips {
    /// `assumed` is a mixer to take in place of the one that is detected.
    pub fn new(boot: Boot, assumed: Option<Revision>) -> Self {
        let openings = boot.ids().into_iter().map(|id| (id, OnceLock::new())).collect();
        Self { boot, assumed, drivers: Mutex::default(), openings }
    }

    fn opening(&self, id: &str) -> Result<&Opening> {
        let key = self.boot.code_files(id)?;
        let open = || {
            let image = self.boot.image(id)?;
            let mut drivers = self.drivers.lock().unwrap_or_else(PoisonError::into_inner);
            let driver = match drivers.entry(key) {
                Entry::Occupied(known) => Arc::clone(known.get()),
                Entry::Vacant(place) => {
                    let found =
                        detect::find_in_program(&image, &Data::of_image(&image), self.assumed)?;
                    Arc::clone(place.insert(Arc::new(found)))
                }
            };
            drop(drivers);
            Opening::new(&image, driver)
        };
        self.openings[id]
            .get_or_init(open)
            .as_ref()
            .map_err(Error::clone)
            .at("there is no native model for this GSF")
    }

    fn run(
        &self,
        id: &str,
        engine: EngineKind,
        core: CoreKind,
        mut length: Length,
    ) -> Result<Box<dyn Source>> {
        let opening = match self.opening(id) {
            Err(_) if engine == EngineKind::Emulated => {
                return self.boot.start_on(id, core, length);
            }
            opening => opening?,
        };
        let (image, ProgramDriver { profile, routines }) = (self.boot.image(id)?, &*opening.driver);
        let data = Data::of_image(&image);
        let mut by_songs = None;
        if let Length::Loops(loops) = length {
            match opening.forms(&data, loops) {
                Ok(forms) if !self.boot.has_length_tag(id) => {
                    by_songs =
                        Some(Until::of_songs(forms.into_iter().map(|it| (opening.frame, it))));
                }
                _ => length = Length::Cycles(self.item(id, loops)?.cycles),
            }
        }
        // Start-up code may reach its first frame sooner than the sound-only boot does.
        let until = by_songs
            .unwrap_or(Until::Cycles(length.cycles().map_or(u64::MAX, |it| it + FRAME_CYCLES)));
        let mut header =
            describe(self.boot.header(id, &image.rom, length)?, &image.rom, profile, engine)?;
        let script = Script::default();
        if engine == EngineKind::Emulated {
            header.kinds.iter_mut().for_each(|kinds| kinds.push(Kind::Call));
            let program = Program::new(image.machine().with_core(core), data, profile, routines);
            return Ok(Box::new(EngineSource::new(header, profile, program, &script, until)));
        }
        let native = NativeEngine::new(data, profile).called_by_program(opening.calls.clone());
        Ok(Box::new(EngineSource::new(header, profile, native, &script, until)))
    }

    /// The extent of an item's songs, if they can be measured.
    fn measure(&self, id: &str, loops: u32) -> Option<Item> {
        let (opening, image) = (self.opening(id).ok()?, self.boot.image(id).ok()?);
        let forms = opening.forms(&Data::of_image(&image), loops).ok()?;
        let item = forms.into_iter().map(SongForm::item).max_by_key(|item| item.cycles)?;
        let wait = u64::from(opening.frame) * FRAME_CYCLES;
        let looping = item.looping.map(|it| Loop { start_cycles: it.start_cycles + wait, ..it });
        Some(Item { cycles: item.cycles + wait, looping })
    }
}

impl Game for Rips {
    fn platform(&self) -> &'static dyn Platform {
        self.boot.platform()
    }

    fn driver(&self) -> String {
        let name = |id: &str| {
            Some(driver_name(
                &self.boot.image(id).ok()?.rom,
                &self.opening(id).ok()?.driver.profile,
            ))
        };
        self.ids().first().and_then(|id| name(id)).unwrap_or_else(|| self.boot.driver())
    }

    fn ids(&self) -> Vec<String> {
        self.boot.ids()
    }

    fn tags(&self, id: &str) -> Tags {
        // A song that can be measured fades only if it loops, as one in a cartridge does.
        let is_measured = !self.boot.has_length_tag(id) && self.opening(id).is_ok();
        if is_measured { self.boot.own_tags(id) } else { self.boot.tags(id) }
    }

    fn item(&self, id: &str, loops: u32) -> Result<Item> {
        let tagged = self.boot.item(id, loops)?;
        Ok(match self.measure(id, loops) {
            Some(Item { looping, .. }) if self.boot.has_length_tag(id) => {
                Item { looping, ..tagged }
            }
            measured => measured.unwrap_or(tagged),
        })
    }

    /// Each item has its own answer, which `start` gives.
    fn check_engine(&self, _: EngineKind) -> Result<()> {
        Ok(())
    }

    fn start(&self, id: &str, engine: EngineKind, length: Length) -> Result<Box<dyn Source>> {
        if engine != EngineKind::Emulated {
            self.opening(id)?.driver.profile.check_is_modelled()?;
            return self.start_partial(id, length);
        }
        self.boot.cores.start(|core| self.run(id, engine, core, length))
    }

    fn about(&self) -> About {
        let mut about = self.boot.about();
        let ids = self.ids();
        if let Some(opening) = ids.first().and_then(|id| self.opening(id).ok()) {
            about.details.retain(|&(name, _)| name != "length");
            about.details.extend(opening.driver.profile.details());
            let code = |id: &String| self.boot.code_files(id).ok();
            if ids.iter().any(|id| code(id) != code(&ids[0])) {
                let scope = format!("this is the driver of item {}; others have their own", ids[0]);
                about.details.push(("scope", scope));
            }
        } else if let Some(Err(cause)) = ids.first().map(|id| self.opening(id)) {
            about.details.push(("model", cause.to_string()));
        }
        about
    }

    fn remarks(&self, id: &str) -> Vec<String> {
        self.opening(id).map_or(Vec::new(), |opening| opening.driver.profile.remarks())
    }

    fn abilities(&self) -> Abilities<'_> {
        Abilities {
            tracks: Some(self),
            exports: Some(self),
            partial_model: Some(self),
            ..Abilities::default()
        }
    }

    fn event_names(&self) -> Box<dyn EventNames> {
        Box::new(Mp2kNames { data: None })
    }
}

impl PartialModel for Rips {
    fn model_gap(&self, id: &str) -> Option<ModelGap> {
        self.opening(id).ok()?.driver.profile.model_gap()
    }

    fn start_partial(&self, id: &str, length: Length) -> Result<Box<dyn Source>> {
        self.run(id, EngineKind::Native, CoreKind::default(), length)
    }
}

impl Tracks for Rips {
    /// A GSF whose driver is not MP2K is only a stream of sound.
    fn tracks(&self, id: &str) -> Result<Vec<String>> {
        Ok(self.opening(id).map_or(Vec::new(), |it| track_names(&it.driver.profile, &it.songs)))
    }
}

impl Exports for Rips {
    fn export(&self, format: Export, ids: &[String]) -> Result<Vec<ExportedFile>> {
        let piece = |id: &str| {
            let Opening { driver, songs, .. } = self.opening(id)?;
            let (data, song) = (Data::of_image(&self.boot.image(id)?), songs[0].clone());
            Ok(Piece { data, profile: driver.profile.clone(), song, title: self.tags(id).name })
        };
        match format {
            Export::Midi => Ok(export::midi(ids, piece)),
            Export::SoundFont => Ok(export::sound_font(ids, "", piece)),
            Export::Gsf | Export::Rom => Err(format.refusal()),
        }
    }
}
