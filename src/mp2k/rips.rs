//! GSF files. Any of them plays; one whose driver is an MP2K that we model also gets `state` and
//! `mix` events, and the native engine.

use super::data::Data;
use super::detect::{self, Overrides};
use super::emulated::Original;
use super::event_names::Mp2kNames;
use super::export::{self, Piece};
use super::game::describe;
use super::mute::track_names;
use super::native::NativeEngine;
use super::profile::Profile;
use super::run::{EngineSource, Until};
use super::script::{self, Script};
use crate::cpu::arm::CoreKind;
use crate::engine::{
    Abilities, About, Export, ExportedFile, Exports, Game, Item, Length, Platform, Tags, Tracks,
};
use crate::error::{Place, Result, bail};
use crate::gba::{Boot, FRAME_CYCLES};
use crate::trace::{EngineKind, EventNames, Source};

pub struct Rips(pub Boot);

/// An item that has run up to its first VSync.
struct Started {
    data: Data,
    profile: Profile,
    original: Original,
    song: u16,
}

impl Rips {
    fn run(
        &self,
        id: &str,
        engine: EngineKind,
        core: CoreKind,
        length: Length,
    ) -> Result<Box<dyn Source>> {
        let Started { data, profile, original, song } = match self.started(id, core) {
            Err(_) if engine == EngineKind::Emulated => return self.0.start_on(id, core, length),
            started => started?,
        };
        let length = match length {
            Length::Loops(loops) => Length::Cycles(self.item(id, loops)?.cycles),
            other => other,
        };
        // Start-up code may reach its first frame sooner than the sound-only boot does.
        let until = Until::Cycles(length.cycles().map_or(u64::MAX, |cycles| cycles + FRAME_CYCLES));
        let header = describe(self.0.header(id, &data.0, length)?, &data, &profile, engine)?;
        let script = Script::of_song(&profile, song);
        Ok(if engine == EngineKind::Emulated {
            Box::new(EngineSource::new(header, &profile, original, &script, until))
        } else {
            Box::new(EngineSource::new(
                header,
                &profile,
                NativeEngine::new(data, &profile),
                &script,
                until,
            ))
        })
    }

    fn started(&self, id: &str, core: CoreKind) -> Result<Started> {
        let image = self.0.image(id)?;
        let start = || {
            let (data, profile) =
                (Data(image.rom.clone()), detect::profile(&image.rom, &Overrides::default())?);
            if !profile.revision.is_modelled() {
                bail!("its mixer is not one that we model");
            }
            let (original, song) =
                Original::of_program(image.machine().with_core(core), &profile, &data)?;
            Ok(Started { data, profile, original, song })
        };
        start().at("there is no native model for this GSF")
    }
}

impl Game for Rips {
    fn platform(&self) -> &'static dyn Platform {
        self.0.platform()
    }

    fn driver(&self) -> String {
        self.0.driver()
    }

    fn ids(&self) -> Vec<String> {
        self.0.ids()
    }

    fn tags(&self, id: &str) -> Tags {
        self.0.tags(id)
    }

    fn item(&self, id: &str, loops: u32) -> Result<Item> {
        self.0.item(id, loops)
    }

    /// Each item has its own answer, which `start` gives.
    fn check_engine(&self, _: EngineKind) -> Result<()> {
        Ok(())
    }

    fn start(&self, id: &str, engine: EngineKind, length: Length) -> Result<Box<dyn Source>> {
        if engine != EngineKind::Emulated {
            return self.run(id, engine, CoreKind::default(), length);
        }
        self.0.cores.start(|core| self.run(id, engine, core, length))
    }

    fn about(&self) -> About {
        self.0.about()
    }

    fn abilities(&self) -> Abilities<'_> {
        Abilities { tracks: Some(self), exports: Some(self), ..Abilities::default() }
    }

    fn event_names(&self) -> Box<dyn EventNames> {
        Box::new(Mp2kNames { data: None })
    }
}

impl Tracks for Rips {
    /// A GSF whose driver is not modelled is only a stream of sound.
    fn tracks(&self, id: &str) -> Result<Vec<String>> {
        let Ok(Started { data, profile, song, .. }) = self.started(id, CoreKind::default()) else {
            return Ok(Vec::new());
        };
        track_names(&data, &profile, &Script::of_song(&profile, song))
    }
}

impl Exports for Rips {
    fn export(&self, format: Export, ids: &[String]) -> Result<Vec<ExportedFile>> {
        let piece = |id: &str| {
            let Started { data, profile, song, .. } = self.started(id, CoreKind::default())?;
            let song = script::song(&data, &profile, song)?;
            Ok(Piece { data, profile, song, title: self.tags(id).name })
        };
        match format {
            Export::Midi => Ok(export::midi(ids, piece)),
            Export::SoundFont => Ok(export::sound_font(ids, piece)),
            Export::Gsf => Err(format.refusal()),
        }
    }
}
