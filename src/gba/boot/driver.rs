//! Runs any cartridge from power-on, whatever its sound driver.

use super::game::Boot;
use crate::Result;
use crate::engine::{Driver, File, FromPowerOn, Game, Platform, Setup};
use crate::gba::{Gba, Rom};
use crate::trace::Header;

/// Opens a cartridge if the options have [`FromPowerOn`].
pub struct AnyCartridge;

/// A first instruction is weak evidence: one Apple II disk in 16 would pass for a cartridge by it.
/// So a file with the size of a .dsk or a .nib needs a cartridge's header or name.
fn could_be_cartridge(file: &File) -> bool {
    Rom::can_boot(file.head())
        && (![143_360, 232_960].contains(&file.size()) || Rom::is_cartridge_file(file))
}

impl Driver for AnyCartridge {
    fn platform(&self) -> &'static dyn Platform {
        &Gba
    }

    fn accepts(&self) -> &'static str {
        "any GBA cartridge with --boot"
    }

    fn open(&self, files: &[File], setup: &Setup) -> Result<Option<Box<dyn Game>>> {
        match (files, setup.get::<FromPowerOn>()) {
            ([file], Some(_)) if could_be_cartridge(file) => {
                Ok(Some(Box::new(Boot::of_cartridge(file, setup)?)))
            }
            _ => Ok(None),
        }
    }

    fn reopen(
        &self,
        header: &Header,
        files: &[File],
        setup: &Setup,
    ) -> Result<Option<Box<dyn Game>>> {
        // A trace with a profile is of a driver that has a model of its own.
        let is_plain_boot = Boot::made(header) && header.profile.is_none();
        let game = is_plain_boot.then(|| Boot::reopen(header, files, setup)).flatten();
        Ok(game.map(|game| Box::new(game) as Box<dyn Game>))
    }
}
