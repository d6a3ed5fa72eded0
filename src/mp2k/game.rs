//! A cartridge with MP2K, or our songs on one, as the harness sees it.

use super::bank::SongBank;
use super::data::{Data, SongHeader};
use super::detect;
use super::emulated::Original;
use super::event_names::Mp2kNames;
use super::export::{self, Piece};
use super::mute::track_names;
use super::native::NativeEngine;
use super::profile::Profile;
use super::revision::Revision;
use super::run::{EngineSource, FrameEngine, MAX_TAIL_FRAMES, Until, frame_start};
use super::script::{self, Script};
use super::survey::{SongForm, survey};
use crate::engine::{
    Abilities, About, Export, ExportedFile, Exports, File, Game, Item, Length, Platform, Scenario,
    Tags, Tracks,
};
use crate::error::{Error, Result, bail};
use crate::gba::{Bios, CLOCK, Cores, Gba, Rom};
use crate::trace::{EngineKind, EventNames, Header, Kind, Reference, Source, Timing};

pub struct Cartridge {
    /// Absent where a golden of our own songs is verified without its game.
    file: Option<File>,
    bank: Option<SongBank>,
    data: Data,
    profile: Profile,
    scenario: Option<Scenario>,
    pub cores: Cores,
}

fn driver_name(data: &Data, profile: &Profile) -> String {
    format!("{}MP2K ({})", if data.0.is_stand_in() { "stand-in " } else { "" }, profile.revision)
}

/// Completes the header of the original's run with what is MP2K's, and adapts it to `engine`.
pub(super) fn describe(
    mut header: Header,
    data: &Data,
    profile: &Profile,
    engine: EngineKind,
) -> Result<Header> {
    let mut kinds = vec![Kind::State, Kind::Write];
    if profile.revision.is_modelled() {
        kinds.extend((profile.mode.max_lines != 0).then_some(Kind::Cutoff));
        kinds.push(Kind::Mix);
    }
    if engine == EngineKind::Emulated {
        kinds.push(Kind::Dac);
    } else {
        (header.timing, header.reference) = (Timing::Frame, Reference::OwnRecording);
    }
    let (driver, profile) =
        (driver_name(data, profile), serde_json::to_value(profile).map_err(Error::new)?);
    Ok(Header {
        engine,
        driver: Some(driver),
        kinds: Some(kinds),
        profile: Some(profile),
        ..header
    })
}

impl Cartridge {
    /// Puts the image together. With a bank, its songs take the place of the game's.
    pub fn new(
        file: Option<&File>,
        bank: Option<SongBank>,
        bios: Option<Bios>,
        mut profile: Profile,
        scenario: Option<Scenario>,
    ) -> Result<Self> {
        profile.check()?;
        let mut image = file.map(File::bytes).transpose()?.cloned().unwrap_or_default();
        if let Some(bank) = &bank {
            (profile.song_table, profile.song_count) = (bank.song_table, bank.song_count);
            profile.check()?;
            image = bank.map_into(&image, &profile)?.into();
        }
        if file.is_some() && profile.song_table != profile.code.song_table {
            let image = std::sync::Arc::make_mut(&mut image);
            detect::redirect_song_table(image, &profile.code, profile.song_table)?;
        }
        let data = Data(Rom::new(image).with_bios(bios));
        let game =
            Self { file: file.cloned(), bank, data, profile, scenario, cores: Cores::default() };
        if game.scenario.is_some() {
            game.script(Scenario::ID)?;
        }
        Ok(game)
    }

    fn details(&self) -> Vec<(&'static str, String)> {
        let Profile { mode, code, players, song_table, .. } = &self.profile;
        let tracks: Vec<String> = players.iter().map(|p| p.track_count.to_string()).collect();
        let (rate, channels, volume) = (mode.rate_hz(), mode.channels, mode.master_volume);
        let [init, start, vsync, main] =
            [code.init, code.song_start, code.vsync, code.main].map(|a| a & !1);
        let mut details = vec![
            (
                "mode",
                format!(
                    "{rate} Hz, {channels} PCM channels, volume {volume}, {}-bit DAC",
                    mode.dac_bits
                ),
            ),
            (
                "scanlines",
                if mode.max_lines == 0 {
                    "no limit".to_owned()
                } else {
                    format!("the mixer stops after {}", mode.max_lines)
                },
            ),
            ("players", format!("{}, with {} tracks", players.len(), tracks.join(", "))),
            (
                "addresses",
                format!(
                    "init={init:#010x} song-start={start:#010x} vsync={vsync:#010x} main={main:#010x} song-table={song_table:#010x}"
                ),
            ),
        ];
        details.extend(self.data.0.bios().map(|bios| ("bios", bios.file().name().into_owned())));
        details
    }

    fn name(&self, id: &str) -> Option<String> {
        self.bank.as_ref()?.name(&self.data.0, id.parse().ok()?)
    }

    fn is_stand_in(&self) -> bool {
        self.data.0.is_stand_in()
    }

    fn song(&self, id: &str) -> Result<(u16, SongHeader)> {
        let Ok(number) = id.parse() else { bail!(NoSuchItem, "there is no song `{id}`") };
        Ok((number, script::song(&self.data, &self.profile, number)?))
    }

    fn script(&self, id: &str) -> Result<Script> {
        match &self.scenario {
            Some(scenario) => Script::of_scenario(scenario, &self.data, &self.profile),
            None => Ok(Script::of_song(&self.profile, self.song(id)?.0)),
        }
    }

    fn header(&self, id: &str, engine: EngineKind, length: Length) -> Result<Header> {
        let mut options = length.to_options();
        options.extend(self.scenario.as_ref().map(Scenario::to_option));
        let files = self.file.iter().chain(self.bank.as_ref().map(|bank| &bank.file));
        let header = Header {
            clock: Some(CLOCK),
            reference: if self.is_stand_in() { Reference::StandIn } else { Reference::Original },
            item: Some(id.to_owned()),
            options,
            inputs: File::identities(files.chain(self.data.0.bios().map(Bios::file)))?,
            sealed: true,
            ..Header::new(Gba.system(), Timing::Cycle)
        };
        describe(header, &self.data, &self.profile, engine)
    }

    /// When a run of `script` ends, if its songs loop this often.
    fn until(&self, script: &Script, length: Length) -> Result<Until> {
        let loops = match (length, script.end) {
            (Length::Endless, _) => return Ok(Until::Cycles(u64::MAX)),
            (Length::Cycles(cycles), _) => return Ok(Until::Cycles(cycles)),
            (_, Some(frame)) => return Ok(Until::Cycles(frame_start(frame + 1))),
            (Length::Loops(loops), None) => loops,
        };
        let mut last_frame = 0;
        for &(frame, action) in &script.actions {
            let song = action.song().map(|number| script::song(&self.data, &self.profile, number));
            let shape =
                song.map(|song| survey(&self.data, &self.profile, &song?, loops)).transpose()?;
            last_frame = last_frame.max(match shape.unwrap_or(SongForm::Ends(0)) {
                SongForm::Ends(last_command) => frame + last_command + MAX_TAIL_FRAMES,
                SongForm::Loops { end, .. } => frame + end - 1,
            });
        }
        Ok(Until::Silence(last_frame))
    }

    fn run<F: FrameEngine>(
        &self,
        id: &str,
        engine: EngineKind,
        length: Length,
        driver: F,
    ) -> Result<EngineSource<F>> {
        let (script, header) = (self.script(id)?, self.header(id, engine, length)?);
        Ok(EngineSource::new(header, &self.profile, driver, &script, self.until(&script, length)?))
    }

    /// The native engine, which `prepare` may alter before it runs.
    pub(super) fn native(
        &self,
        id: &str,
        length: Length,
        prepare: impl FnOnce(&mut NativeEngine),
    ) -> Result<EngineSource<NativeEngine>> {
        let mut driver = NativeEngine::new(self.data.clone(), &self.profile);
        prepare(&mut driver);
        self.run(id, EngineKind::Native, length, driver)
    }
}

impl Game for Cartridge {
    fn platform(&self) -> &'static dyn Platform {
        &Gba
    }

    fn driver(&self) -> String {
        driver_name(&self.data, &self.profile)
    }

    fn ids(&self) -> Vec<String> {
        match self.scenario {
            Some(_) => vec![Scenario::ID.to_owned()],
            None => (0..self.profile.song_count).map(|number| number.to_string()).collect(),
        }
    }

    fn item(&self, id: &str, loops: u32) -> Result<Item> {
        if self.scenario.is_none() {
            return Ok(survey(&self.data, &self.profile, &self.song(id)?.1, loops)?.item());
        }
        let cycles = match self.until(&self.script(id)?, Length::Loops(loops))? {
            Until::Cycles(cycles) => cycles,
            Until::Silence(frame) => frame_start(frame + 1),
        };
        Ok(Item { cycles, looping: None })
    }

    fn check_engine(&self, engine: EngineKind) -> Result<()> {
        if engine == EngineKind::Emulated && self.file.is_none() {
            bail!(Unsupported, "the cartridge was not given");
        }
        if engine != EngineKind::Emulated && !self.profile.revision.is_modelled() {
            let what = if self.profile.revision == Revision::LOST_AGE {
                "The Lost Age's driver"
            } else {
                "this game's mixer, which is not one that we know"
            };
            bail!(
                Unsupported,
                "there is no native model of {what}; it plays and records on the emulated engine, and --against compares a trace with it"
            );
        }
        Ok(())
    }

    fn start(&self, id: &str, engine: EngineKind, length: Length) -> Result<Box<dyn Source>> {
        self.check_engine(engine)?;
        if engine != EngineKind::Emulated {
            return Ok(Box::new(self.native(id, length, |_| {})?));
        }
        self.cores.start(|core| {
            let original = Original::new(&self.data.0, &self.profile, core);
            Ok(Box::new(self.run(id, engine, length, original)?))
        })
    }

    fn about(&self) -> About {
        About { details: self.details(), notes: Vec::new() }
    }

    fn tags(&self, id: &str) -> Tags {
        Tags { name: self.name(id), ..Tags::default() }
    }

    fn abilities(&self) -> Abilities<'_> {
        Abilities { tracks: Some(self), exports: Some(self), ..Abilities::default() }
    }

    fn event_names(&self) -> Box<dyn EventNames> {
        Box::new(Mp2kNames { data: Some(self.data.clone()) })
    }
}

impl Tracks for Cartridge {
    fn tracks(&self, id: &str) -> Result<Vec<String>> {
        track_names(&self.data, &self.profile, &self.script(id)?)
    }
}

impl Exports for Cartridge {
    fn export(&self, format: Export, ids: &[String]) -> Result<Vec<ExportedFile>> {
        if self.scenario.is_some() {
            bail!("only songs can be exported in this format, and not a scenario");
        }
        let Self { data, profile, .. } = self;
        let piece = |id: &str| {
            let (song, title) = (self.song(id)?.1, self.name(id));
            Ok(Piece { data: data.clone(), profile: profile.clone(), song, title })
        };
        match format {
            Export::Midi => Ok(export::midi(ids, piece)),
            Export::SoundFont => Ok(export::sound_font(ids, piece)),
            Export::Gsf => {
                self.check_engine(EngineKind::Emulated)?;
                export::gsf::set(self, data, profile, ids, |id| Ok(self.song(id)?.0))
            }
        }
    }
}
