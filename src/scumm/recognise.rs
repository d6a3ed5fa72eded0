//! Recognises the files of Maniac Mansion.

use std::path::PathBuf;

use super::files::{gather, with_rooms_of_folders};
use super::game::{Choices, Sounds};
use super::timing::TimingTable;
use crate::apple2::{Apple2, Apple2Options};
use crate::engine::{Driver, File, Game, Options, Platform, Scenario, Setup, StandIn};
use crate::error::{Place, Result, bail};
use crate::trace::Header;

/// The speaker routine of SCUMM version 0, as in Maniac Mansion on the Apple II.
pub struct Scumm;

/// The options of [`Scumm`].
#[derive(Clone, Debug, Default)]
pub struct ScummOptions {
    /// The native player's timings: `default`, `scummvm`, or the path of a file of changes.
    pub timing: Option<PathBuf>,
}

impl Options for ScummOptions {
    fn first_given(&self) -> Option<&'static str> {
        self.timing.as_ref().map(|_| "--timing")
    }
}

type Accepted = (ScummOptions, Apple2Options, StandIn, Scenario);

fn demo_sounds() -> File {
    File::new("sounds.hex", include_bytes!("../../roms/apple2/sounds.hex"))
}

fn sounds(
    files: &[File],
    choices: impl FnOnce() -> Result<Choices>,
) -> Result<Option<Box<dyn Game>>> {
    let Some(contents) = gather(files)? else { return Ok(None) };
    if contents.sounds.is_empty() {
        bail!("{}: no sound is in these files; give the sounds too", files[0].path().display());
    }
    Ok(Some(Box::new(Sounds::new(files, contents, choices()?)?)))
}

fn choices(setup: &Setup) -> Result<Choices> {
    setup.allow_only::<Accepted>("an Apple II sound")?;
    let ScummOptions { timing } = setup.options();
    Ok(Choices {
        clock: setup.options::<Apple2Options>().clock(),
        table: timing.as_deref().map_or(Ok(TimingTable::DEFAULT), TimingTable::named)?,
        stand_in: setup.get::<StandIn>().is_some(),
        scenario: setup.get().cloned(),
    })
}

impl Driver for Scumm {
    fn platform(&self) -> &'static dyn Platform {
        &Apple2
    }

    fn accepts(&self) -> &'static str {
        "Maniac Mansion's Apple II disks, .LFL files or sound resources"
    }

    fn seeks_in_folders(&self) -> Option<&'static str> {
        Some("00.LFL")
    }

    fn open(&self, files: &[File], setup: &Setup) -> Result<Option<Box<dyn Game>>> {
        let Some(files) = with_rooms_of_folders(files)? else { return Ok(None) };
        sounds(&files, || choices(setup))
    }

    fn demo(&self, setup: &Setup) -> Result<Option<Box<dyn Game>>> {
        if !setup.has_only::<Accepted>() {
            return Ok(None);
        }
        sounds(&[demo_sounds()], || Ok(Choices { stand_in: true, ..choices(setup)? }))
    }

    fn reopen(&self, header: &Header, files: &[File], _: &Setup) -> Result<Option<Box<dyn Game>>> {
        // A room's number is in its file's name, so the files take back the names that they had.
        let Some(found) = File::find_all(&[&[demo_sounds()], files].concat(), &header.inputs)
        else {
            return Ok(None);
        };
        let (options, clock) = (&header.options, Apple2::exact_clock_of(header)?);
        let scenario = Scenario::from_options(options)?;
        let table = TimingTable::parse(
            options.get("timing").and_then(|it| it.as_str()).unwrap_or_default(),
        )
        .at("header: timing")?;
        sounds(&found, || {
            Ok(Choices { clock, table, stand_in: options.contains_key("stand_in"), scenario })
        })
    }
}
