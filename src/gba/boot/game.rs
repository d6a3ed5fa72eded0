//! GSF files, or a cartridge booted normally, as a game that has only an emulated engine.

use std::path::PathBuf;
use std::time::Duration;

use super::run::Run;
use crate::cpu::arm::CoreKind;
use crate::engine::{
    About, DEFAULT_FADE, File, FromPowerOn, Game, Item, Length, Platform, Setup, Tags,
};
use crate::error::{Error, ErrorKind, Place, Result, bail};
use crate::gba::{Bios, CLOCK, Cores, Gba, GbaOptions, Gsf, Image, Rom};
use crate::trace::{EngineKind, Header, Input, Kind, Reference, Source, Timing};

/// With no knowledge of the driver, no end or loop can be found. This holds two passes of most
/// game music.
const DEFAULT_LENGTH: Duration = Duration::from_secs(150);
/// In a header's `options`: what was booted.
const BOOT_OPTION: &str = "boot";

/// The options that apply to a [`Boot`].
type BootOptions = (FromPowerOn, GbaOptions);

/// Programs that start their own sound, whatever their driver.
pub struct Boot {
    pub cores: Cores,
    /// By id.
    programs: Vec<(String, Bootable)>,
    bios: Option<Bios>,
    /// Why a cartridge is booted, if the user did not ask for it.
    reason: Option<String>,
}

enum Bootable {
    Cartridge(File),
    Gsf(Gsf),
}

impl Bootable {
    fn gsf(&self) -> Option<&Gsf> {
        if let Self::Gsf(gsf) = self { Some(gsf) } else { None }
    }

    /// Its own file, and then any libraries.
    fn files(&self) -> Result<Vec<&File>> {
        match self {
            Self::Cartridge(file) => Ok(vec![file]),
            Self::Gsf(gsf) => gsf.inputs(),
        }
    }

    fn medium(&self) -> &'static str {
        if self.gsf().is_some() { "gsf" } else { "cartridge" }
    }
}

impl Boot {
    /// A cartridge, as one item.
    pub fn of_cartridge(file: &File, setup: &Setup) -> Result<Self> {
        setup.allow_only::<BootOptions>("a cartridge that is booted normally")?;
        Rom::of_cartridge(file).at(file.path().display())?;
        Self::new([Bootable::Cartridge(file.clone())], setup)
    }

    /// GSF files and zips of them, with an item for each song.
    pub fn of_gsf(files: &[File], setup: &Setup) -> Result<Self> {
        setup.allow_only::<BootOptions>("a GSF")?;
        Self::new(Gsf::open_game(files)?.into_iter().map(Bootable::Gsf), setup)
    }

    /// What becomes of a cartridge whose driver was not found, for `cause`: it is booted if
    /// `setup` allows that.
    pub fn as_fallback(file: &File, setup: &Setup, cause: &Error) -> Result<Self> {
        if !setup.options::<GbaOptions>().may_boot || !setup.has_only::<BootOptions>() {
            let advice = "With any driver, --boot plays what the cartridge plays when it starts";
            return Err(Error::of_kind(cause.kind(), format!("{cause}. {advice}")));
        }
        let reason = format!("{cause}. Booting it normally instead");
        Ok(Self { reason: Some(reason), ..Self::of_cartridge(file, setup)? })
    }

    fn new(programs: impl IntoIterator<Item = Bootable>, setup: &Setup) -> Result<Self> {
        let programs = programs.into_iter().enumerate().map(|(id, it)| (id.to_string(), it));
        let GbaOptions { bios, cores, .. } = setup.options();
        let bios = bios.as_ref().map(Bios::new).transpose()?;
        Ok(Self { cores, programs: programs.collect(), bios, reason: None })
    }

    /// Whether a trace is of a normal boot.
    pub fn made(header: &Header) -> bool {
        header.options.contains_key(BOOT_OPTION)
    }

    /// The one item behind such a trace, under the id that it had then. `None` unless `files`
    /// lead to exactly the inputs that it had.
    pub fn reopen(header: &Header, files: &[File], setup: &Setup) -> Option<Self> {
        let (Some(id), [first, .., last] | [first @ last]) = (&header.item, &header.inputs[..])
        else {
            return None;
        };
        let bios = File::find(files, last).and_then(|file| Bios::new(file).ok());
        let candidates: Vec<Bootable> = if header.options[BOOT_OPTION] == "gsf" {
            let files: Vec<File> = files.iter().filter(|it| Gsf::recognises(it)).cloned().collect();
            // A folder may hold any zips, and one that cannot be read hides no other.
            let (loose, zips): (Vec<File>, Vec<File>) =
                files.into_iter().partition(|it| it.head().starts_with(b"PSF"));
            let sets = [&loose[..]].into_iter().chain(zips.chunks(1));
            let mut songs: Vec<Gsf> =
                sets.filter_map(|set| Gsf::open(set).ok()).flatten().collect();
            songs.retain(|song| song.file().identity().is_ok_and(|it| it.sha256 == first.sha256));
            songs.into_iter().map(Bootable::Gsf).collect()
        } else {
            File::find(files, first).cloned().map(Bootable::Cartridge).into_iter().collect()
        };
        let hashes =
            |inputs: &[Input]| inputs.iter().map(|it| it.sha256.clone()).collect::<Vec<_>>();
        let mut games = candidates.into_iter().map(|program| {
            // The last input is a BIOS only if the program does not account for it.
            let mut game = Self {
                cores: setup.options::<GbaOptions>().cores,
                programs: vec![(id.clone(), program)],
                bios: None,
                reason: None,
            };
            if game.inputs(id).is_ok_and(|inputs| inputs.len() < header.inputs.len()) {
                game.bios.clone_from(&bios);
            }
            game
        });
        games.find(|game| game.inputs(id).is_ok_and(|it| hashes(&it) == hashes(&header.inputs)))
    }

    /// An item's memory at the start, with the BIOS if one was given. A GSF is inflated anew.
    pub fn image(&self, id: &str) -> Result<Image> {
        let mut image = match self.program(id)? {
            Bootable::Cartridge(file) => Image::of_cartridge(Rom::new(file.bytes()?.clone())),
            Bootable::Gsf(gsf) => gsf.image()?,
        };
        image.rom = image.rom.with_bios(self.bios.clone());
        Ok(image)
    }

    /// The header of an item's emulated trace. `rom` is that of its [`Self::image`].
    pub fn header(&self, id: &str, rom: &Rom, length: Length) -> Result<Header> {
        let mut options = length.to_options();
        options.insert(BOOT_OPTION.to_owned(), self.program(id)?.medium().into());
        Ok(Header {
            clock: Some(CLOCK),
            engine: EngineKind::Emulated,
            driver: Some(self.driver()),
            reference: if rom.is_stand_in() { Reference::StandIn } else { Reference::Original },
            item: Some(id.to_owned()),
            kinds: Some(vec![Kind::Write, Kind::Dac]),
            options,
            inputs: self.inputs(id)?,
            sealed: true,
            ..Header::new(Gba.system(), Timing::Cycle)
        })
    }

    /// The files that hold an item's code: its libraries, or else its own file.
    pub fn code_files(&self, id: &str) -> Result<Vec<PathBuf>> {
        let files = self.program(id)?.files()?;
        let libraries = files.iter().skip(usize::from(files.len() > 1));
        Ok(libraries.map(|file| file.path().to_owned()).collect())
    }

    pub fn has_length_tag(&self, id: &str) -> bool {
        self.gsf(id).and_then(Gsf::length).is_some()
    }

    /// An item's tags, with no fade unless they give one.
    pub fn own_tags(&self, id: &str) -> Tags {
        Tags {
            name: self.gsf(id).map(Gsf::name),
            ..self.gsf(id).map(Gsf::tags).unwrap_or_default()
        }
    }

    fn inputs(&self, id: &str) -> Result<Vec<Input>> {
        let files =
            self.program(id)?.files()?.into_iter().chain(self.bios.as_ref().map(Bios::file));
        File::identities(files)
    }

    fn program(&self, id: &str) -> Result<&Bootable> {
        let found = self.programs.iter().find(|(known, _)| known == id);
        found
            .map(|(_, program)| program)
            .ok_or_else(|| Error::of_kind(ErrorKind::NoSuchItem, "there is no such item"))
    }

    fn gsf(&self, id: &str) -> Option<&Gsf> {
        self.program(id).ok()?.gsf()
    }

    fn details(&self) -> Vec<(&'static str, String)> {
        let bios = self.bios.as_ref().map(|bios| bios.file().name().into_owned());
        let mut details = vec![("bios", bios.unwrap_or("built-in substitute".to_owned()))];
        if self.programs.iter().any(|(_, it)| it.gsf().and_then(Gsf::length).is_none()) {
            let seconds = DEFAULT_LENGTH.as_secs();
            details.push(("length", format!("{seconds} s where no tag gives one")));
        }
        details
    }

    fn notes(&self) -> Vec<String> {
        let ignored = self.songs().flat_map(Gsf::ignored_tags).map(|it| format!("ignoring {it}"));
        self.reason.iter().cloned().chain(ignored).collect()
    }

    /// Starts an item on one ARM core.
    pub fn start_on(&self, id: &str, core: CoreKind, length: Length) -> Result<Box<dyn Source>> {
        let length = match length {
            Length::Loops(loops) => Length::Cycles(self.item(id, loops)?.cycles),
            other => other,
        };
        let image = self.image(id)?;
        let header = self.header(id, &image.rom, length)?;
        Ok(Box::new(Run::new(
            header,
            image.machine().with_core(core),
            length.cycles().unwrap_or(u64::MAX),
        )))
    }

    fn songs(&self) -> impl Iterator<Item = &Gsf> {
        self.programs.iter().filter_map(|(_, program)| program.gsf())
    }
}

impl Game for Boot {
    fn platform(&self) -> &'static dyn Platform {
        &Gba
    }

    fn driver(&self) -> String {
        let medium = if self.songs().next().is_some() { "GSF" } else { "normal boot" };
        format!("any ({medium})")
    }

    fn about(&self) -> About {
        About { details: self.details(), notes: self.notes() }
    }

    fn ids(&self) -> Vec<String> {
        self.programs.iter().map(|(id, _)| id.clone()).collect()
    }

    fn tags(&self, id: &str) -> Tags {
        let mut tags = self.own_tags(id);
        tags.fade.get_or_insert(if self.has_length_tag(id) {
            Duration::ZERO
        } else {
            DEFAULT_FADE
        });
        tags
    }

    fn item(&self, id: &str, _: u32) -> Result<Item> {
        let gsf = self.program(id)?.gsf();
        // A song whose libraries are amiss has no length to list.
        gsf.map(Gsf::inputs).transpose()?;
        let length = gsf.and_then(Gsf::length).unwrap_or(DEFAULT_LENGTH);
        Ok(Item { cycles: CLOCK.cycles(length), looping: None })
    }

    fn check_engine(&self, engine: EngineKind) -> Result<()> {
        if engine != EngineKind::Emulated {
            bail!(
                Unsupported,
                "there is no native model of a whole program. --against compares a trace with it, \
                 and without --boot an MP2K cartridge's songs are compared one by one"
            );
        }
        Ok(())
    }

    fn start(&self, id: &str, engine: EngineKind, length: Length) -> Result<Box<dyn Source>> {
        self.check_engine(engine)?;
        self.cores.start(|core| self.start_on(id, core, length))
    }
}
