//! Recognises the files of MP2K games.

use serde::Deserialize;

use super::bank::Bank;
use super::detect::{self, Overrides};
use super::game::Cartridge;
use super::legend::Names;
use super::profile::Profile;
use super::run::frame_start;
use crate::engine::{Chip, File, Game, Scenario, Setup, System};
use crate::error::{Error, Place, Result, bail};
use crate::gba::{CLOCK, ROM_LIMIT, Rom, SoundChip};
use crate::trace::{Clock, Header, Legend};

/// Game Boy Advance cartridges with the MP2K sound driver.
pub struct Mp2k;

const OPTIONS: &[&str] = &["--driver", "--symbols", "--address", "--scenario"];

fn demo_cartridge() -> File {
    File::new("demo.gba", include_bytes!("../../roms/gba/demo.gba"))
}

fn open(cartridge: &File, bank: Option<&File>, setup: &Setup) -> Result<Box<dyn Game>> {
    setup.allow_only("a GBA cartridge", OPTIONS)?;
    let overrides = Overrides::new(setup)?;
    let bank = bank.map(|file| Bank::new(file).at(file.path().display())).transpose()?;
    let open = || {
        if !Rom::is_cartridge(cartridge.bytes()) {
            bail!("this is no GBA cartridge: it lacks the header");
        }
        if cartridge.bytes().len() > ROM_LIMIT {
            bail!("a GBA cartridge holds at most {} MiB", ROM_LIMIT >> 20);
        }
        let profile = detect::profile(&Rom::new(cartridge.bytes().clone()), &overrides)?;
        Cartridge::new(Some(cartridge), bank, profile, setup.scenario.clone())
    };
    Ok(Box::new(open().at(cartridge.path().display())?))
}

/// The game behind one of our traces, as far as `files` and the bundled ones hold it.
pub(super) fn reopen(header: &Header, files: &[File]) -> Result<Option<Cartridge>> {
    let Some(profile) = &header.profile else { return Ok(None) };
    let profile = Profile::deserialize(profile).map_err(Error::new).at("header: profile")?;
    let scenario = Scenario::from_options(&header.options)?;
    let bundled = [demo_cartridge(), Bank::bundled(), Bank::bundled_random()];
    let find = |input| File::find(&bundled, input).or_else(|| File::find(files, input));
    let found: Vec<Option<&File>> = header.inputs.iter().map(find).collect();
    match found[..] {
        [Some(cartridge)] => Cartridge::new(Some(cartridge), None, profile, scenario).map(Some),
        [cartridge, Some(bank)] => {
            Cartridge::new(cartridge, Some(Bank::new(bank)?), profile, scenario).map(Some)
        }
        _ => Ok(None),
    }
}

impl System for Mp2k {
    fn name(&self) -> &'static str {
        "gba"
    }

    fn clock(&self) -> Clock {
        CLOCK
    }

    fn accepts(&self) -> &'static str {
        "a GBA cartridge"
    }

    fn open(&self, files: &[File], setup: &Setup) -> Result<Option<Box<dyn Game>>> {
        let is_cartridge = |file: &File| Rom::is_cartridge(file.bytes());
        match (files, &setup.driver) {
            ([bank], Some(driver)) if Bank::recognises(bank) => {
                open(driver, Some(bank), setup).map(Some)
            }
            ([bank], None) if Bank::recognises(bank) => {
                bail!(
                    "{}: a song bank needs --driver, a cartridge to play it on",
                    bank.path().display()
                )
            }
            (_, Some(_)) => {
                bail!("--driver plays our own songs on a game's driver; give it without FILES")
            }
            ([cartridge], None) if is_cartridge(cartridge) => {
                open(cartridge, None, setup).map(Some)
            }
            _ if files.iter().any(is_cartridge) => bail!("give a cartridge alone, one at a time"),
            _ => Ok(None),
        }
    }

    fn demo(&self, setup: &Setup) -> Result<Option<Box<dyn Game>>> {
        // The demo's driver is the stand-in, whether or not that is asked for.
        let setup = &Setup { stand_in: setup.stand_in && setup.driver.is_some(), ..setup.clone() };
        if setup.allow_only("", OPTIONS).is_err() {
            return Ok(None);
        }
        match &setup.driver {
            Some(driver) => open(driver, Some(&Bank::bundled()), setup),
            None => open(&demo_cartridge(), None, setup),
        }
        .map(Some)
    }

    fn reopen(&self, header: &Header, files: &[File]) -> Result<Option<Box<dyn Game>>> {
        Ok(reopen(header, files)?.map(|game| Box::new(game) as Box<dyn Game>))
    }

    fn chip(&self) -> Box<dyn Chip> {
        Box::new(SoundChip::new())
    }

    fn frame_start(&self, frame: u32) -> u64 {
        frame_start(frame)
    }

    fn legend(&self) -> Box<dyn Legend> {
        Box::new(Names { data: None })
    }
}
