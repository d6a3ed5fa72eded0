//! A cartridge with MP2K, or our songs on one, as the harness sees it.

use super::bank::Bank;
use super::data::{Data, Song};
use super::detect;
use super::emulated::Original;
use super::legend::Names;
use super::native::Driver;
use super::profile::Profile;
use super::run::{Run, Until};
use super::survey::{Shape, survey};
use super::system::Mp2k;
use crate::engine::{File, Game, Item, Length, System};
use crate::error::{Error, Result, bail};
use crate::gba::{CLOCK, Rom};
use crate::trace::{EngineKind, Header, Kind, Legend, Reference, Source, Timing};

/// The title in the header of the cartridge in `roms/`.
const STAND_IN_TITLE: &[u8] = b"EARWITNESS";
const TITLE_OFFSET: usize = 0xA0;

pub struct Cartridge {
    /// Absent where a golden of our own songs is verified without its game.
    file: Option<File>,
    bank: Option<Bank>,
    data: Data,
    profile: Profile,
}

impl Cartridge {
    /// Puts the image together. With a bank, its songs take the place of the game's.
    pub fn new(file: Option<&File>, bank: Option<Bank>, mut profile: Profile) -> Result<Self> {
        let mut image = file.map(|file| file.bytes().clone()).unwrap_or_default();
        let code = profile.code;
        if let Some(bank) = &bank {
            (profile.song_table, profile.song_count) = (bank.song_table, bank.song_count);
            let needed = [code.init, code.song_start, code.vsync, code.main, code.song_table];
            image = bank.map_into(&image, &needed)?.into();
        }
        profile.check()?;
        if file.is_some() && profile.song_table != code.song_table {
            let image = std::sync::Arc::make_mut(&mut image);
            detect::redirect_song_table(image, code, profile.song_table)?;
        }
        Ok(Self { file: file.cloned(), bank, data: Data(Rom::new(image)), profile })
    }

    fn is_stand_in(&self) -> bool {
        let title = self.file.as_ref().and_then(|file| file.bytes().get(TITLE_OFFSET..));
        title.is_some_and(|title| title.starts_with(STAND_IN_TITLE))
    }

    fn song(&self, id: &str) -> Result<(u32, Song)> {
        let Profile { song_table, song_count, ref players, .. } = self.profile;
        let Some(number) = id.parse().ok().filter(|&number| number < song_count) else {
            bail!("there is no such song; the ids run from 0 to {}", song_count.saturating_sub(1));
        };
        Ok((number, self.data.song(self.data.song_entry(song_table, number), players.len())?))
    }

    fn header(&self, id: &str, engine: EngineKind, length: Length) -> Result<Header> {
        let mut kinds = vec![Kind::State, Kind::Write, Kind::Mix];
        let (timing, reference) = if engine == EngineKind::Emulated {
            kinds.push(Kind::Dac);
            (
                Timing::Cycle,
                if self.is_stand_in() { Reference::StandIn } else { Reference::Original },
            )
        } else {
            (Timing::Frame, Reference::OwnRecording)
        };
        let files = self.file.iter().chain(self.bank.as_ref().map(|bank| &bank.file));
        Ok(Header {
            clock: Some(CLOCK),
            engine,
            driver: Some(self.driver()),
            reference,
            item: Some(id.to_owned()),
            kinds: Some(kinds),
            options: length.to_options(),
            inputs: files.map(|file| file.identity().clone()).collect(),
            profile: Some(serde_json::to_value(&self.profile).map_err(Error::new)?),
            sealed: true,
            ..Header::new(Mp2k.name(), timing)
        })
    }

    fn until(&self, song: &Song, length: Length) -> Result<Until> {
        Ok(match length {
            Length::Endless => Until::Cycles(u64::MAX),
            Length::Cycles(cycles) => Until::Cycles(cycles),
            Length::Loops(loops) => match survey(&self.data, &self.profile, song, loops)? {
                Shape::Ends(frame) => Until::Silence(frame),
                shape @ Shape::Loops { .. } => Until::Cycles(shape.item().cycles),
            },
        })
    }

    /// The native engine, which `prepare` may alter before it runs.
    pub(super) fn native(
        &self,
        id: &str,
        length: Length,
        prepare: impl FnOnce(&mut Driver),
    ) -> Result<Run<Driver>> {
        let (_, song) = self.song(id)?;
        let mut driver = Driver::new(self.data.clone(), &self.profile, &song);
        prepare(&mut driver);
        let header = self.header(id, EngineKind::Native, length)?;
        Ok(Run::new(header, &self.profile, driver, self.until(&song, length)?))
    }
}

impl Game for Cartridge {
    fn system(&self) -> &'static dyn System {
        &Mp2k
    }

    fn driver(&self) -> String {
        let origin = if self.is_stand_in() { "stand-in " } else { "" };
        format!("{origin}MP2K ({})", self.profile.revision)
    }

    fn details(&self) -> Vec<(&'static str, String)> {
        let Profile { mode, code, players, song_table, .. } = &self.profile;
        let tracks: Vec<String> = players.iter().map(|p| p.track_count.to_string()).collect();
        let (rate, channels, volume) = (mode.rate_hz(), mode.channels, mode.master_volume);
        let [init, start, vsync, main] =
            [code.init, code.song_start, code.vsync, code.main].map(|a| a & !1);
        vec![
            (
                "mode",
                format!(
                    "{rate} Hz, {channels} PCM channels, volume {volume}, {}-bit DAC",
                    mode.dac_bits
                ),
            ),
            ("players", format!("{}, with {} tracks", players.len(), tracks.join(", "))),
            (
                "addresses",
                format!(
                    "init={init:#010x} song-start={start:#010x} vsync={vsync:#010x} main={main:#010x} song-table={song_table:#010x}"
                ),
            ),
        ]
    }

    fn ids(&self) -> Vec<String> {
        (0..self.profile.song_count).map(|number| number.to_string()).collect()
    }

    fn name(&self, id: &str) -> Option<String> {
        self.bank.as_ref()?.name(&self.data.0, id.parse().ok()?)
    }

    fn item(&self, id: &str, loops: u32) -> Result<Item> {
        Ok(survey(&self.data, &self.profile, &self.song(id)?.1, loops)?.item())
    }

    fn check_engine(&self, engine: EngineKind) -> Result<()> {
        if engine == EngineKind::Emulated && self.file.is_none() {
            bail!("the emulated engine needs the cartridge");
        }
        Ok(())
    }

    fn start(&self, id: &str, engine: EngineKind, length: Length) -> Result<Box<dyn Source>> {
        self.check_engine(engine)?;
        if engine != EngineKind::Emulated {
            return Ok(Box::new(self.native(id, length, |_| {})?));
        }
        let (number, song) = self.song(id)?;
        let original = Original::new(self.data.0.clone(), &self.profile, number);
        let header = self.header(id, engine, length)?;
        Ok(Box::new(Run::new(header, &self.profile, original, self.until(&song, length)?)))
    }

    fn legend(&self) -> Box<dyn Legend> {
        Box::new(Names { data: Some(self.data.clone()) })
    }
}
