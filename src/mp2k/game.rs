//! A cartridge with MP2K, or our songs on one, as the harness sees it.

use super::bank::SongBank;
use super::emulated::SoundBoot;
use super::event_names::Mp2kNames;
use super::export::{self, Piece};
use super::library::LibraryVersion;
use super::mute::track_names;
use super::native::NativeEngine;
use super::profile::Profile;
use super::revision::Revision;
use super::run::{EngineSource, FrameEngine, Until, frame_start};
use super::script::{self, Script};
use super::survey::{SongForm, survey};
use super::symbols::Symbols;
use super::table::{Table, split_id};
use crate::engine::{
    Abilities, About, Export, ExportedFile, Exports, File, Game, Item, Length, ModelGap,
    PartialModel, Platform, Scenario, Tags, Tracks,
};
use crate::error::{Error, ErrorKind, Result, bail};
use crate::gba::{Bios, CLOCK, Cores, Gba, Rom};
use crate::trace::{
    EngineKind, EventNames, Header, Kind, Reference, Source, Timing, for_each_event,
};

pub struct Cartridge {
    /// Absent where a golden of our own songs is verified without its game.
    file: Option<File>,
    bank: Option<SongBank>,
    /// At least one. A scenario, or our songs, play on the first.
    tables: Vec<Table>,
    scenario: Option<Scenario>,
    /// The ids of our own songs that this driver cannot play.
    left_out: Vec<String>,
    /// What detection has to say.
    pub notes: Vec<String>,
    pub cores: Cores,
    /// They name the game's own songs.
    pub symbols: Symbols,
}

pub(super) fn driver_name(rom: &Rom, profile: &Profile) -> String {
    format!("{}MP2K ({})", if rom.is_stand_in() { "stand-in " } else { "" }, profile.revision)
}

/// Completes the header of the original's run with what is MP2K's, and adapts it to `engine`.
pub(super) fn describe(
    mut header: Header,
    rom: &Rom,
    profile: &Profile,
    engine: EngineKind,
) -> Result<Header> {
    let mut kinds = vec![Kind::State, Kind::Write, Kind::Read];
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
        (driver_name(rom, profile), serde_json::to_value(profile).map_err(Error::new)?);
    Ok(Header {
        engine,
        driver: Some(driver),
        kinds: Some(kinds),
        profile: Some(profile),
        ..header
    })
}

impl Cartridge {
    pub fn new(
        file: Option<&File>,
        bank: Option<SongBank>,
        tables: Vec<Table>,
        scenario: Option<Scenario>,
    ) -> Result<Self> {
        let (file, notes, cores) = (file.cloned(), Vec::new(), Cores::default());
        let (left_out, symbols) = (Vec::new(), Symbols::default());
        let game = Self { file, bank, tables, scenario, left_out, notes, cores, symbols };
        if game.scenario.is_some() {
            game.script(Scenario::ID)?;
        }
        Ok(game)
    }

    /// Leaves out, with a note, those of our songs for Pokémon's driver that make this one run wild.
    pub fn leave_out_unplayable_songs(&mut self) {
        let profile = &self.tables[0].profile;
        let is_pokemons =
            profile.library.has_extra_commands && profile.revision == Revision::POKEMON;
        if is_pokemons || profile.library == LibraryVersion::UNKNOWN || self.scenario.is_some() {
            return;
        }
        let play = |id: &str| {
            self.native(id, Length::DEFAULT, |_| {})
                .and_then(|mut run| for_each_event(&mut run, |_| Ok(())))
        };
        let mut ids = self.ids();
        ids.retain(|id| {
            self.name(id).is_some_and(|it| it.starts_with("pokemon-")) && play(id).is_err()
        });
        self.notes.extend((!ids.is_empty()).then(|| format!(
            "of our songs, those that need Pokémon's commands or voices are left out, as they make this driver run wild: {}",
            ids.join(", ")
        )));
        self.left_out = ids;
    }

    fn rom(&self) -> &Rom {
        &self.tables[0].data.rom
    }

    fn table(&self, id: &str) -> Result<&Table> {
        let table = self.tables.iter().find(|table| table.prefix == split_id(id).0);
        table.ok_or_else(|| {
            Error::of_kind(ErrorKind::NoSuchItem, format!("there is no song `{id}`"))
        })
    }

    fn name(&self, id: &str) -> Option<String> {
        match &self.bank {
            Some(bank) => bank.name(self.rom(), id.parse().ok()?),
            None => self.symbols.name(self.table(id).ok()?.header_address(id)?).map(str::to_owned),
        }
    }

    fn script(&self, id: &str) -> Result<Script> {
        let table = self.table(id)?;
        match &self.scenario {
            Some(scenario) => Script::of_scenario(scenario, &table.data, &table.profile),
            None => Ok(Script::of_song(&table.profile, table.song(id)?.0)),
        }
    }

    fn header(&self, id: &str, engine: EngineKind, length: Length) -> Result<Header> {
        let mut options = length.to_options();
        options.extend(self.scenario.as_ref().map(Scenario::to_option));
        let files = self.file.iter().chain(self.bank.as_ref().map(|bank| &bank.file));
        let header = Header {
            clock: Some(CLOCK),
            reference: if self.rom().is_stand_in() {
                Reference::StandIn
            } else {
                Reference::Original
            },
            item: Some(id.to_owned()),
            options,
            inputs: File::identities(files.chain(self.rom().bios().map(Bios::file)))?,
            sealed: true,
            ..Header::new(Gba.system(), Timing::Cycle)
        };
        describe(header, self.rom(), &self.table(id)?.profile, engine)
    }

    /// When a run of an item ends.
    fn until(&self, id: &str, length: Length) -> Result<Until> {
        let (Table { data, profile, .. }, script) = (self.table(id)?, self.script(id)?);
        let loops = match (length, script.end) {
            (Length::Endless, _) => return Ok(Until::Cycles(u64::MAX)),
            (Length::Cycles(cycles), _) => return Ok(Until::Cycles(cycles)),
            (_, Some(frame)) => return Ok(Until::Cycles(frame_start(frame + 1))),
            (Length::Loops(loops), None) => loops,
        };
        let form = |number| survey(data, profile, &script::song(data, profile, number)?, loops);
        let starts = script.actions.iter().map(|&(frame, action)| {
            Ok((frame, action.song(profile).map_or(Ok(SongForm::Ends(0)), form)?))
        });
        Ok(Until::of_songs(starts.collect::<Result<Vec<_>>>()?))
    }

    fn run<F: FrameEngine>(
        &self,
        id: &str,
        engine: EngineKind,
        length: Length,
        driver: F,
    ) -> Result<EngineSource<F>> {
        let (script, header) = (self.script(id)?, self.header(id, engine, length)?);
        let until = self.until(id, length)?;
        Ok(EngineSource::new(header, &self.table(id)?.profile, driver, &script, until))
    }

    /// The native engine, which `prepare` may alter before it runs.
    pub(super) fn native(
        &self,
        id: &str,
        length: Length,
        prepare: impl FnOnce(&mut NativeEngine),
    ) -> Result<EngineSource<NativeEngine>> {
        let Table { data, profile, .. } = self.table(id)?;
        let mut driver = NativeEngine::new(data.clone(), profile);
        prepare(&mut driver);
        self.run(id, EngineKind::Native, length, driver)
    }
}

impl Game for Cartridge {
    fn platform(&self) -> &'static dyn Platform {
        &Gba
    }

    fn driver(&self) -> String {
        driver_name(self.rom(), &self.tables[0].profile)
    }

    fn ids(&self) -> Vec<String> {
        match self.scenario {
            Some(_) => vec![Scenario::ID.to_owned()],
            None => self
                .tables
                .iter()
                .flat_map(Table::ids)
                .filter(|id| !self.left_out.contains(id))
                .collect(),
        }
    }

    fn item(&self, id: &str, loops: u32) -> Result<Item> {
        if self.scenario.is_none() {
            let table = self.table(id)?;
            return Ok(survey(&table.data, &table.profile, &table.song(id)?.1, loops)?.item());
        }
        let cycles = match self.until(id, Length::Loops(loops))? {
            Until::Cycles(cycles) => cycles,
            Until::Silence { last, .. } => frame_start(last + 1),
        };
        Ok(Item { cycles, looping: None })
    }

    /// With several drivers, each item has its own answer, which `start` gives.
    fn check_engine(&self, engine: EngineKind) -> Result<()> {
        match (engine, &self.tables[..]) {
            (EngineKind::Emulated, _) if self.file.is_none() => {
                bail!(Unsupported, "the cartridge was not given")
            }
            (EngineKind::Native | EngineKind::Foreign, [table]) => {
                table.profile.check_is_modelled()
            }
            _ => Ok(()),
        }
    }

    fn start(&self, id: &str, engine: EngineKind, length: Length) -> Result<Box<dyn Source>> {
        let Table { data, profile, .. } = self.table(id)?;
        if engine != EngineKind::Emulated {
            profile.check_is_modelled()?;
            return self.start_partial(id, length);
        }
        self.check_engine(engine)?;
        self.cores.start(|core| {
            Ok(Box::new(self.run(id, engine, length, SoundBoot::new(&data.rom, profile, core))?))
        })
    }

    fn about(&self) -> About {
        let mut details = self.tables[0].details();
        details.extend(self.rom().bios().map(|bios| ("bios", bios.file().name().into_owned())));
        let others = self.tables[1..].iter().map(|table| {
            let facts = table.details().into_iter().map(|(name, value)| format!("{name}: {value}"));
            format!("ids from {}0 ({})", table.prefix, facts.collect::<Vec<_>>().join("; "))
        });
        let others = others.collect::<Vec<_>>().join(", and ");
        details.extend((!others.is_empty()).then_some(("more tables", others)));
        let filler = self.tables.iter().filter_map(Table::filler_note);
        About { details, notes: filler.chain(self.notes.iter().cloned()).collect() }
    }

    fn tags(&self, id: &str) -> Tags {
        Tags { name: self.name(id), ..Tags::default() }
    }

    fn remarks(&self, id: &str) -> Vec<String> {
        self.table(id).map_or(Vec::new(), |table| table.profile.remarks())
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
        Box::new(Mp2kNames { data: Some(self.tables[0].data.clone()) })
    }
}

impl PartialModel for Cartridge {
    fn model_gap(&self, id: &str) -> Option<ModelGap> {
        self.table(id).ok()?.profile.model_gap()
    }

    fn start_partial(&self, id: &str, length: Length) -> Result<Box<dyn Source>> {
        Ok(Box::new(self.native(id, length, |_| {})?))
    }
}

impl Tracks for Cartridge {
    fn tracks(&self, id: &str) -> Result<Vec<String>> {
        let (Table { data, profile, .. }, script) = (self.table(id)?, self.script(id)?);
        let numbers = script.actions.iter().filter_map(|(_, action)| action.song(profile));
        let songs = numbers.map(|number| script::song(data, profile, number));
        Ok(track_names(profile, &songs.collect::<Result<Vec<_>>>()?))
    }
}

impl Exports for Cartridge {
    fn export(&self, format: Export, ids: &[String]) -> Result<Vec<ExportedFile>> {
        if self.scenario.is_some() {
            bail!("only songs can be exported in this format, and not a scenario");
        }
        if matches!(format, Export::Gsf | Export::Rom) {
            self.check_engine(EngineKind::Emulated)?;
            // With several drivers, each song has its own answer.
            if let [table] = &self.tables[..] {
                export::check_can_start(&table.profile)?;
            }
        }
        let piece = |id: &str| {
            let table @ Table { data, profile, .. } = self.table(id)?;
            let (song, title) = (table.song(id)?.1, self.name(id));
            Ok(Piece { data: data.clone(), profile: profile.clone(), song, title })
        };
        let mut files = Vec::new();
        // Each table has a SoundFont and a GSF library of its own.
        for ids in ids_by_table(ids) {
            let table = self.table(&ids[0])?;
            files.extend(match format {
                Export::Midi => export::midi(&ids, piece),
                Export::SoundFont => export::sound_font(&ids, &table.prefix, piece),
                Export::Gsf => export::gsf::set(self, table, &ids)?,
                Export::Rom => {
                    ids.iter().map(|id| export::rom::cartridge(self, table, id)).collect()
                }
            });
        }
        Ok(files)
    }
}

fn ids_by_table(ids: &[String]) -> Vec<Vec<String>> {
    let mut ids = ids.to_vec();
    ids.sort_by(|a, b| split_id(a).0.cmp(split_id(b).0));
    ids.chunk_by(|a, b| split_id(a).0 == split_id(b).0).map(<[String]>::to_vec).collect()
}
