//! Recognises the files of MP2K games.

use super::bank::SongBank;
use super::detect::{self, Found, Overrides};
use super::event_names::Mp2kNames;
use super::game::Cartridge;
use super::options::Mp2kOptions;
use super::profile::Profile;
use super::rips::Rips;
use super::symbols::Symbols;
use super::table::{self, Table};
use crate::engine::{Driver, File, FromPowerOn, Game, Platform, Scenario, Setup, StandIn};
use crate::error::{Place, Result, bail};
use crate::gba::{Bios, Boot, Gba, GbaOptions, Gsf, Rom};
use crate::trace::{EventNames, Header};

/// Game Boy Advance cartridges with the MP2K sound driver.
pub struct Mp2k;

type Accepted = (Mp2kOptions, GbaOptions, Scenario);

fn demo_cartridge() -> File {
    File::new("demo.gba", include_bytes!("../../roms/gba/demo.gba"))
}

fn open(cartridge: &File, bank: Option<&File>, setup: &Setup) -> Result<Box<dyn Game>> {
    let options: Mp2kOptions = setup.options();
    let symbols = options.symbols.as_ref().map(Symbols::new).transpose()?.unwrap_or_default();
    let overrides = Overrides::new(&options, &symbols)?;
    let GbaOptions { bios, cores, .. } = setup.options();
    let bank = bank.map(|file| SongBank::new(file).at(file.path().display())).transpose()?;
    let name = cartridge.path().display();
    let bios = bios.as_ref().map(Bios::new).transpose()?;
    let rom = Rom::of_cartridge(cartridge).at(&name)?.with_bios(bios.clone());
    let Found { mut profiles, notes } = match detect::find_in_cartridge(&rom, &overrides) {
        Err(cause) if bank.is_none() => {
            return Ok(Box::new(Boot::as_fallback(cartridge, setup, &cause.at(name))?));
        }
        found => found.at(&name)?,
    };
    setup.allow_only::<Accepted>("a GBA cartridge")?;
    let scenario = setup.get::<Scenario>().cloned();
    let has_own_songs = bank.is_none();
    profiles.truncate(if has_own_songs { table::MAX_TABLES } else { 1 });
    let tables = profiles.into_iter().enumerate().map(|(index, profile)| {
        Table::new(Some(cartridge), bank.as_ref(), bios.clone(), profile, table::prefix(index))
    });
    let tables = tables.collect::<Result<_>>().at(&name)?;
    let mut game = Cartridge::new(Some(cartridge), bank, tables, scenario).at(name)?;
    if has_own_songs {
        game.notes = notes;
    } else {
        game.leave_out_unplayable_songs();
    }
    (game.cores, game.symbols) = (cores, symbols);
    Ok(Box::new(game))
}

/// The game behind one of our traces, as far as `files` and the bundled ones hold it.
pub(super) fn reopen(header: &Header, files: &[File]) -> Result<Option<Cartridge>> {
    let Some(profile) = &header.profile else { return Ok(None) };
    let profile = Profile::of_header(profile)?;
    let scenario = Scenario::from_options(&header.options)?;
    let bundled =
        [&[demo_cartridge(), SongBank::bundled()][..], &SongBank::bundled_random()].concat();
    let find = |input| File::find(&bundled, input).or_else(|| File::find(files, input));
    let found: Vec<Option<&File>> = header.inputs.iter().map(find).collect();
    // The inputs are the cartridge, any bank and any BIOS. The last two are told by their contents.
    let (cartridge, bank, bios) = match found[..] {
        [cartridge @ Some(_)] => (cartridge, None, None),
        [cartridge, Some(bank)] if SongBank::recognises(bank) => (cartridge, Some(bank), None),
        [cartridge @ Some(_), bios @ Some(_)] => (cartridge, None, bios),
        // Without the cartridge only the native engine runs, and that needs no BIOS.
        [cartridge @ None, bank @ Some(_), bios] | [cartridge, bank @ Some(_), bios @ Some(_)] => {
            (cartridge, bank, bios)
        }
        _ => return Ok(None),
    };
    let (bank, bios) = (bank.map(SongBank::new).transpose()?, bios.map(Bios::new).transpose()?);
    let prefix = table::split_id(header.item.as_deref().unwrap_or_default()).0.to_owned();
    let table = Table::new(cartridge, bank.as_ref(), bios, profile, prefix)?;
    Cartridge::new(cartridge, bank, vec![table], scenario).map(Some)
}

fn open_rips(files: &[File], setup: &Setup) -> Result<Box<dyn Game>> {
    // Of MP2K's options, only the revision applies to a GSF.
    let options = setup.options::<Mp2kOptions>();
    let boot = Boot::of_gsf(
        files,
        &setup.clone().with(Mp2kOptions { revision: None, ..options.clone() }),
    )?;
    Ok(Box::new(Rips::new(boot, Overrides::new(&options, &Symbols::default())?.revision)))
}

impl Driver for Mp2k {
    fn platform(&self) -> &'static dyn Platform {
        &Gba
    }

    fn accepts(&self) -> &'static str {
        "a GBA cartridge, GSF files or a zip of them"
    }

    fn open(&self, files: &[File], setup: &Setup) -> Result<Option<Box<dyn Game>>> {
        let is_cartridge = Rom::is_cartridge_file;
        match (files, &setup.options::<Mp2kOptions>().driver) {
            ([bank], Some(driver)) if SongBank::recognises(bank) => {
                open(driver, Some(bank), setup).map(Some)
            }
            ([bank], None) if SongBank::recognises(bank) => {
                bail!(
                    Usage,
                    "{}: a song bank needs --driver, a cartridge to play it on",
                    bank.path().display()
                )
            }
            (_, Some(_)) => {
                bail!(
                    Usage,
                    "--driver plays our own songs on a game's driver; give it without FILES"
                )
            }
            ([cartridge], None) if is_cartridge(cartridge) => {
                open(cartridge, None, setup).map(Some)
            }
            _ if files.iter().any(is_cartridge) => {
                bail!(Usage, "give a cartridge alone, one at a time")
            }
            _ if files.iter().any(Gsf::recognises) => open_rips(files, setup).map(Some),
            _ => Ok(None),
        }
    }

    fn demo(&self, setup: &Setup) -> Result<Option<Box<dyn Game>>> {
        let (driver, is_booted) =
            (setup.options::<Mp2kOptions>().driver, setup.get::<FromPowerOn>().is_some());
        // The demo's driver is the stand-in, whether or not that is asked for.
        let setup =
            &if driver.is_some() { setup.clone() } else { setup.clone().without::<StandIn>() };
        if !is_booted && !setup.has_only::<Accepted>() {
            return Ok(None);
        }
        Ok(Some(match &driver {
            Some(driver) => open(driver, Some(&SongBank::bundled()), setup)?,
            None if is_booted => Box::new(Boot::of_cartridge(&demo_cartridge(), setup)?),
            None => open(&demo_cartridge(), None, setup)?,
        }))
    }

    fn reopen(
        &self,
        header: &Header,
        files: &[File],
        setup: &Setup,
    ) -> Result<Option<Box<dyn Game>>> {
        if Boot::made(header) {
            let game = Boot::reopen(header, &[files, &[demo_cartridge()]].concat(), setup);
            let profile = header.profile.as_ref().map(Profile::of_header).transpose()?;
            return Ok(game.map(|game| match profile {
                Some(it) => {
                    Box::new(Rips::new(game, it.is_revision_assumed.then_some(it.revision)))
                }
                None => Box::new(game) as Box<dyn Game>,
            }));
        }
        let Some(mut game) = reopen(header, files)? else { return Ok(None) };
        game.cores = setup.options::<GbaOptions>().cores;
        Ok(Some(Box::new(game)))
    }

    fn event_names(&self, _: &Header) -> Option<Box<dyn EventNames>> {
        Some(Box::new(Mp2kNames { data: None }))
    }
}
