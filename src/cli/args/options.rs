//! The options that set a game up, most of which belong to one system.

use std::path::PathBuf;
use std::time::Duration;

use clap::ValueEnum;

use super::apple2::Apple2Args;
use super::positive_time;
use crate::cpu::arm::CoreKind;
use crate::doom::DoomOptions;
use crate::engine::{File, FromPowerOn, Scenario, Setup, Span, StandIn, parse_number};
use crate::error::{Result, bail};
use crate::gba::{Cores, GbaOptions};
use crate::mp2k::Mp2kOptions;
use crate::redguard::RedguardOptions;

#[derive(clap::Args)]
pub struct GameArgs {
    /// Follow this file of `TIME VERB ARGS` lines, as the one item
    #[arg(long, value_name = "FILE")]
    scenario: Option<PathBuf>,
    /// Run our own driver in place of the game's; the verdict says so
    #[arg(long)]
    stand_in: bool,
    /// Start the GBA cartridge or Apple II disk as its machine does, and take what it plays
    #[arg(long)]
    boot: bool,
    /// Play our bundled songs on this cartridge's driver
    #[arg(long, value_name = "GAME.gba", help_heading = "GBA")]
    driver: Option<PathBuf>,
    /// Take the driver's addresses and the songs' names from this ELF file
    #[arg(long, value_name = "ELF", help_heading = "GBA")]
    symbols: Option<PathBuf>,
    /// Give addresses by hand: init, song-start, vsync, main, player-table, song-table; or songs=COUNT
    #[arg(long, value_name = "NAME=0xADDRESS", value_delimiter = ',', value_parser = named_number, help_heading = "GBA")]
    address: Vec<(String, u32)>,
    /// Assume that the game has this mixer, such as stereo or pokemon; the verdict says so
    #[arg(long, value_name = "NAME", help_heading = "GBA")]
    revision: Option<String>,
    /// Run the GBA on this BIOS [default: a built-in substitute]
    #[arg(long, value_name = "FILE", help_heading = "GBA")]
    bios: Option<PathBuf>,
    #[command(flatten)]
    cores: ArmCores,
    #[command(flatten)]
    apple2: Apple2Args,
    /// Drive an OPL3: 18 voices, in stereo [default: an OPL2]
    #[arg(long, help_heading = "Doom")]
    opl3: bool,
    /// The driver's music volume; the game's own default is 64 [default: 127, or that of a capture]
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

impl GameArgs {
    pub fn setup(&self) -> Result<Setup> {
        let read = |path: &Option<PathBuf>| path.as_deref().map(File::open).transpose();
        let Self { opl3, music_volume, skill, raw, halve_volume, .. } = *self;
        let (driver, symbols) = (read(&self.driver)?, read(&self.symbols)?);
        let check_period = self.check_period.map(Span::Time);
        Ok(self
            .apple2
            .setup()?
            .with_some(read(&self.scenario)?.as_ref().map(Scenario::new).transpose()?)
            .with_some(self.stand_in.then_some(StandIn))
            .with(Mp2kOptions {
                driver,
                symbols,
                addresses: self.address.clone(),
                revision: self.revision.clone(),
            })
            .with_some(self.boot.then_some(FromPowerOn))
            .with(GbaOptions { bios: read(&self.bios)?, ..self.cores.options() })
            .with(DoomOptions { opl3, music_volume, skill })
            .with(RedguardOptions { raw, hashes: false, halve_volume, check_period }))
    }

    /// Whether the file is a 6502 program, whatever it looks like.
    pub fn is_program(&self) -> bool {
        self.apple2.is_program()
    }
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
    pub fn options(&self) -> GbaOptions {
        let cores = match self.core {
            _ if self.cross_check => Cores::CrossChecked,
            CoreName::Own => Cores::One(CoreKind::Interpreter),
            CoreName::Armv4tEmu => Cores::One(CoreKind::Armv4tEmu),
        };
        GbaOptions { cores, ..GbaOptions::default() }
    }
}

fn named_number(text: &str) -> Result<(String, u32)> {
    let Some((name, value)) = text.split_once('=') else { bail!("write it as NAME=0xADDRESS") };
    Ok((name.trim().to_owned(), parse_number(value, 0..=u32::MAX.into())? as u32))
}
