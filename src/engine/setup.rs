//! What the user says about the files, beyond their contents.

use std::path::PathBuf;

use super::{File, Scenario, Span};
use crate::error::{Result, bail};

/// Options for opening a game. Each applies to some systems only.
#[derive(Clone, Debug, Default)]
pub struct Setup {
    /// What the player does. The game then has this as its one item.
    pub scenario: Option<Scenario>,
    /// Run our own driver where the game's is not at hand.
    pub stand_in: bool,
    /// GBA: a cartridge on whose driver to play our own songs.
    pub driver: Option<File>,
    /// GBA: an ELF file that names the driver's routines and tables.
    pub symbols: Option<File>,
    /// GBA: addresses by name, which override both detection and `symbols`.
    pub addresses: Vec<(String, u32)>,
    /// GBA: start the cartridge as a console does, and look for no driver.
    pub boot: bool,
    /// GBA: do so if no driver is found. It is no option, but follows from the command.
    pub may_boot: bool,
    /// GBA: a real BIOS.
    pub bios: Option<File>,
    /// Apple II: `default`, `scummvm`, or the path of a table of timings.
    pub timing: Option<PathBuf>,
    /// Apple II: the European clock.
    pub pal: bool,
    /// Apple II: where a program is loaded.
    pub load: Option<u16>,
    /// Apple II: where it begins.
    pub entry: Option<u16>,
    /// Doom: 18 voices, in stereo.
    pub opl3: bool,
    /// Doom: 0 to 127, which is the default.
    pub music_volume: Option<u8>,
    /// Doom: 1 to 5, which decides the music changers that a scenario meets. By default 3.
    pub skill: Option<u8>,
    /// CD: keep data that has leaked into an audio track.
    pub raw: bool,
    /// CD: hash each track for the overview.
    pub hashes: bool,
    /// Redguard: halve `redbook_volume`, rather than ignore what is above 127.
    pub halve_volume: bool,
    /// Redguard: how often the engine looks whether a track has ended. By default, each second.
    pub check_period: Option<Span>,
}

impl Setup {
    /// Refuses any option but `allowed`, since it would be ignored for `what`.
    pub fn allow_only(&self, what: &str, allowed: &[&str]) -> Result<()> {
        let options = [
            ("--scenario", self.scenario.is_some()),
            ("--stand-in", self.stand_in),
            ("--driver", self.driver.is_some()),
            ("--symbols", self.symbols.is_some()),
            ("--address", !self.addresses.is_empty()),
            ("--boot", self.boot),
            ("--bios", self.bios.is_some()),
            ("--timing", self.timing.is_some()),
            ("--pal", self.pal),
            ("--load", self.load.is_some()),
            ("--entry", self.entry.is_some()),
            ("--opl3", self.opl3),
            ("--music-volume", self.music_volume.is_some()),
            ("--skill", self.skill.is_some()),
            ("--raw", self.raw),
            ("--hashes", self.hashes),
            ("--halve-volume", self.halve_volume),
            ("--check-period", self.check_period.is_some()),
        ];
        match options.into_iter().find(|(name, is_given)| *is_given && !allowed.contains(name)) {
            Some((name, _)) => bail!("{name} does not apply to {what}"),
            None => Ok(()),
        }
    }
}
