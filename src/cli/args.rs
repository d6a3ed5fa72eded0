//! Options that several commands share.

use std::path::{Path, PathBuf};
use std::time::Duration;

use clap::ValueEnum;

use super::terminal::remark;
use crate::audio::null::Tolerance;
use crate::cpu::arm::CoreKind;
use crate::engine::{
    File, Game, Length, Scenario, Setup, Span, parse_number, parse_time, parse_volume,
};
use crate::error::{Result, bail};
use crate::harness::{
    Cores, Entry, Library, Playback, Sound, is_recording, is_trace, open_trace, system_of,
};
use crate::trace::{Cut, EngineKind, Source};

#[derive(clap::Args)]
pub struct Inputs {
    /// The game's files, recognised by content [default: the bundled demos]
    pub files: Vec<PathBuf>,
    /// A song or sound, by the id that `list` prints; may be repeated [default: all]
    #[arg(short = 'i', long = "item", value_name = "ITEM")]
    pub items: Vec<String>,
    /// Follow this file of `TIME VERB ARGS` lines, as the one item
    #[arg(long, value_name = "FILE")]
    scenario: Option<PathBuf>,
    /// Run our own driver in place of the game's; the verdict says so
    #[arg(long)]
    stand_in: bool,
    /// Play our bundled songs on this cartridge's driver
    #[arg(long, value_name = "GAME.gba", help_heading = "GBA")]
    driver: Option<PathBuf>,
    /// Take the driver's addresses from this ELF file
    #[arg(long, value_name = "ELF", help_heading = "GBA")]
    symbols: Option<PathBuf>,
    /// Give addresses by hand: init, song-start, vsync, main, player-table, song-table; or songs=COUNT
    #[arg(long, value_name = "NAME=0xADDRESS", value_delimiter = ',', value_parser = named_number, help_heading = "GBA")]
    address: Vec<(String, u32)>,
    /// Start the cartridge as a console does and take what it plays, whatever its driver
    #[arg(long, help_heading = "GBA")]
    boot: bool,
    /// Use this real BIOS for a GSF or a booted cartridge [default: a built-in substitute]
    #[arg(long, value_name = "FILE", help_heading = "GBA")]
    bios: Option<PathBuf>,
    #[command(flatten)]
    cores: ArmCores,
    /// The native player's timings: default, scummvm, or a file of corrections
    #[arg(long, value_name = "TABLE", help_heading = "Apple II")]
    timing: Option<PathBuf>,
    /// Use the European clock
    #[arg(long, help_heading = "Apple II")]
    pal: bool,
    /// Take the file as a 6502 program or memory dump, loaded here [default with --entry: 0]
    #[arg(long, value_name = "0xADDRESS", value_parser = address_6502, help_heading = "Apple II")]
    load: Option<u16>,
    /// Where the program begins [default: where it is loaded]
    #[arg(long, value_name = "0xADDRESS", value_parser = address_6502, help_heading = "Apple II")]
    entry: Option<u16>,
    /// Drive an OPL3: 18 voices, in stereo [default: an OPL2]
    #[arg(long, help_heading = "Doom")]
    opl3: bool,
    /// The driver's music volume; the game's own default is 64 [default: 127]
    #[arg(long, value_name = "0..127", value_parser = clap::value_parser!(u8).range(..=127), help_heading = "Doom")]
    music_volume: Option<u8>,
    /// The skill level, which decides the music changers that a scenario meets [default: 3]
    #[arg(long, value_name = "1..5", value_parser = clap::value_parser!(u8).range(1..=5), help_heading = "Doom")]
    skill: Option<u8>,
    /// Keep data sectors that have leaked into an audio track [default: mute them]
    #[arg(long, help_heading = "CD and Redguard")]
    raw: bool,
    /// Halve redbook_volume [default: ignore a value above 127]
    #[arg(long, help_heading = "CD and Redguard")]
    halve_volume: bool,
    /// How often the engine looks whether a track has ended [default: 1]
    #[arg(long, value_name = "TIME", value_parser = positive_time, help_heading = "CD and Redguard")]
    check_period: Option<Duration>,
}

#[derive(Clone, Copy, ValueEnum)]
enum CoreName {
    /// Our pre-decoding interpreter
    Own,
    /// The armv4t_emu crate: slower, and a second opinion
    Armv4tEmu,
}

#[derive(clap::Args)]
pub struct ArmCores {
    /// The ARM7TDMI that runs the original
    #[arg(long, default_value = "own", ignore_case = true, help_heading = "GBA")]
    core: CoreName,
    /// Run both ARM cores, and demand the same trace to the cycle
    #[arg(long, conflicts_with = "core", help_heading = "GBA")]
    cross_check: bool,
}

impl ArmCores {
    pub fn get(&self) -> Cores {
        match self.core {
            _ if self.cross_check => Cores::CrossChecked,
            CoreName::Own => Cores::One(CoreKind::Own),
            CoreName::Armv4tEmu => Cores::One(CoreKind::Armv4tEmu),
        }
    }
}

fn address_6502(text: &str) -> Result<u16> {
    // Apple II people write hexadecimal without a prefix, so 300 could mean either.
    if text.trim() != "0" && text.trim().bytes().all(|byte| byte.is_ascii_digit()) {
        bail!("`{text}` could be decimal or hexadecimal; write it in hexadecimal, with 0x");
    }
    Ok(parse_number(text, 0..=0xFFFF)? as u16)
}

fn named_number(text: &str) -> Result<(String, u32)> {
    let Some((name, value)) = text.split_once('=') else { bail!("write it as NAME=0xADDRESS") };
    Ok((name.trim().to_owned(), parse_number(value, 0..=u32::MAX.into())? as u32))
}

pub fn read_files(paths: &[PathBuf]) -> Result<Vec<File>> {
    paths.iter().map(|path| File::open(path)).collect()
}

impl Inputs {
    pub fn open(&self) -> Result<Library> {
        self.open_with(&self.setup()?)
    }

    pub fn setup(&self) -> Result<Setup> {
        let read = |path: &Option<PathBuf>| path.as_deref().map(File::open).transpose();
        Ok(Setup {
            driver: read(&self.driver)?,
            symbols: read(&self.symbols)?,
            addresses: self.address.clone(),
            scenario: read(&self.scenario)?.as_ref().map(Scenario::new).transpose()?,
            stand_in: self.stand_in,
            boot: self.boot,
            may_boot: false,
            bios: read(&self.bios)?,
            timing: self.timing.clone(),
            pal: self.pal,
            load: self.load,
            entry: self.entry,
            opl3: self.opl3,
            music_volume: self.music_volume,
            skill: self.skill,
            raw: self.raw,
            hashes: false,
            halve_volume: self.halve_volume,
            check_period: self.check_period.map(Span::Time),
        })
    }

    pub fn open_with(&self, setup: &Setup) -> Result<Library> {
        let library = Library::open(&read_files(&self.files)?, setup)
            .map(|it| it.with_cores(self.cores.get()))?;
        library.games().flat_map(Game::notes).for_each(|note| remark(&format!("note: {note}")));
        Ok(library)
    }

    /// As [`Self::open`], for a run on `engine`. It says so if the default has to be the native one.
    /// With a `length`, a cartridge whose driver is not found is booted.
    pub fn open_for(&self, engine: Option<EngineKind>, length: Option<Span>) -> Result<Library> {
        let may_boot = length.is_some() && engine != Some(EngineKind::Native);
        let library = self.open_with(&Setup { may_boot, ..self.setup()? })?;
        let entries = library.select(&self.items)?;
        for game in library.games().filter(|&game| entries.iter().any(|it| it.belongs_to(game))) {
            match (engine, game.check_engine(engine.unwrap_or(EngineKind::Emulated))) {
                (None, _) if !game.system().is_emulated() => {}
                (None, Err(cause)) => remark(&format!("note: using the native engine, as {cause}")),
                (_, checked) => checked?,
            }
        }
        Ok(library)
    }

    /// Every file that is read: those named, and those that the games in `library` found.
    pub fn paths<'a>(&'a self, library: Option<&'a Library>) -> Vec<&'a Path> {
        let found = library.into_iter().flat_map(Library::games).flat_map(Game::found_files);
        let options = [&self.driver, &self.symbols, &self.bios, &self.scenario, &self.timing];
        self.files
            .iter()
            .chain(options.into_iter().flatten())
            .map(PathBuf::as_path)
            .chain(found.filter_map(File::on_disk))
            .collect()
    }

    /// The name and path of the stored trace that was given in place of a game, if one was.
    pub fn stored(&self) -> Result<Option<(String, &Path)>> {
        // A pipe cannot be read twice, and an unreadable file is reported by `open`.
        let is_stored =
            |path: &&PathBuf| path.is_file() && File::open(path).is_ok_and(|it| is_trace(&it));
        let mut traces =
            self.files.iter().filter(|_| self.load.or(self.entry).is_none()).filter(is_stored);
        let Some(path) = traces.next() else { return Ok(None) };
        if let Some(second) = traces.next() {
            bail!("{}: give one trace at a time", second.display());
        }
        if !self.items.is_empty() || self.setup()?.allow_only("", &[]).is_err() {
            bail!(
                "{}: a trace is one finished run, so options that pick or set up an item do not apply",
                path.display()
            );
        }
        Ok(Some((path.file_prefix().unwrap_or_default().to_string_lossy().into_owned(), path)))
    }

    /// The name and sound of [`Self::stored`]. Other files hold the recorded music that it cues.
    pub fn stored_sound(&self, playback: &Playback) -> Result<Option<(String, Sound)>> {
        let Some((name, path)) = self.stored()? else { return Ok(None) };
        let others: Vec<PathBuf> = self.files.iter().filter(|it| *it != path).cloned().collect();
        Ok(Some((name, Sound::of_trace(open_trace(path)?, &read_files(&others)?, playback)?)))
    }
}

#[derive(clap::Args)]
pub struct Extent {
    /// Run exactly this long, as 90, 1.5 or 2:30 [default: to the item's end, or through its loops]
    #[arg(long, value_name = "TIME", value_parser = positive_time)]
    length: Option<Duration>,
    /// Run exactly this many of the system's cycles
    #[arg(long, value_name = "N", conflicts_with_all = ["length", "loops"], value_parser = clap::value_parser!(u64).range(1..))]
    cycles: Option<u64>,
    /// Passes through an item's loop [default: 2]
    #[arg(long, value_name = "N", conflicts_with = "length", value_parser = clap::value_parser!(u32).range(1..))]
    loops: Option<u32>,
}

pub fn positive_time(text: &str) -> Result<Duration> {
    let time = parse_time(text)?;
    if time < Duration::from_millis(1) {
        bail!("the least is a millisecond");
    }
    Ok(time)
}

impl Extent {
    pub fn is_given(&self) -> bool {
        self.span().is_some() || self.loops.is_some()
    }

    /// A stored trace, for no longer than the user asked.
    pub fn cut(&self, trace: Box<dyn Source>) -> Result<Box<dyn Source>> {
        let Some(span) = self.span() else { return Ok(trace) };
        let cycles =
            span.cycles(trace.header().clock.unwrap_or(system_of(trace.header())?.clock()))?;
        Ok(Box::new(Cut::new(trace, cycles)))
    }

    pub fn span(&self) -> Option<Span> {
        self.length.map(Span::Time).or(self.cycles.map(Span::Cycles))
    }

    pub fn of(&self, entry: &Entry) -> Result<Length> {
        let cycles = self.span().map(|span| span.cycles(entry.game.clock())).transpose()?;
        Ok(cycles.map_or(self.loops.map_or(Length::DEFAULT, Length::Loops), Length::Cycles))
    }
}

#[derive(Clone, Copy, ValueEnum)]
enum EngineName {
    /// The game's own driver, on an emulated CPU
    Emulated,
    /// Our Rust driver
    Native,
}

#[derive(clap::Args)]
pub struct Engine {
    /// The engine to run [default: emulated, where there is one]
    #[arg(long, ignore_case = true)]
    engine: Option<EngineName>,
}

impl Engine {
    pub fn get(&self) -> Option<EngineKind> {
        self.engine.map(|name| match name {
            EngineName::Emulated => EngineKind::Emulated,
            EngineName::Native => EngineKind::Native,
        })
    }
}

#[derive(clap::Args)]
pub struct Listening {
    #[command(flatten)]
    engine: Engine,
    #[command(flatten)]
    extent: Extent,
    /// Fade out over this long: after the loops [default: 10, or a GSF's own], or within --length [default: 0]
    #[arg(long, value_name = "TIME", value_parser = parse_time)]
    fade: Option<Duration>,
    /// Multiply the amplitude by this [default: 1, or a GSF's own]
    #[arg(long, value_name = "FACTOR", value_parser = parse_volume)]
    volume: Option<f32>,
    /// Samples a second [default: 48000, or a CD's own 44100]
    #[arg(long, value_name = "HZ", value_parser = clap::value_parser!(u32).range(1_000..=384_000))]
    rate: Option<u32>,
}

impl Listening {
    /// The length of a run that is not heard, to which the other options do not apply.
    pub fn for_traces(&self) -> Result<&Extent> {
        if self.engine.get().is_some()
            || self.fade.is_some()
            || self.volume.is_some()
            || self.rate.is_some()
        {
            bail!("--engine, --fade, --volume and --rate apply only --against a recording");
        }
        Ok(&self.extent)
    }

    pub fn playback(&self) -> Playback {
        let (length, loops) =
            (self.extent.span(), self.extent.loops.unwrap_or(Playback::default().loops));
        let Self { fade, volume, rate, .. } = *self;
        Playback { engine: self.engine.get(), length, loops, fade, volume, rate }
    }
}

#[derive(clap::Args)]
pub struct Leniency {
    /// Recordings are the same if they null at least this deep everywhere, such as -60 [default: only if bit-exact]
    #[arg(long, value_name = "DB", allow_hyphen_values = true, value_parser = decibels)]
    tolerance: Option<f64>,
}

/// A depth is below 0, whether or not the user writes the sign.
fn decibels(text: &str) -> Result<f64> {
    match text.to_lowercase().trim().trim_end_matches("db").trim().replace(',', ".").parse::<f64>()
    {
        Ok(depth) if depth.is_finite() => Ok(-depth.abs()),
        _ => bail!("`{text}` is no depth; write it in dB, such as -60"),
    }
}

impl Leniency {
    pub fn get(&self) -> Tolerance {
        Tolerance(self.tolerance)
    }

    pub fn refuse_for_traces(&self) -> Result<()> {
        if self.tolerance.is_some() {
            bail!("--tolerance applies only to recordings");
        }
        Ok(())
    }
}

/// The audio file at `path`, if that is one. A pipe cannot be read twice, so it is taken for a trace.
pub fn recording_at(path: &Path) -> Option<File> {
    path.is_file().then(|| File::open(path).ok()).flatten().filter(is_recording)
}
