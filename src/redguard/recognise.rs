//! Recognises an install of Redguard, or any cue sheet.

use super::demo;
use super::game::Music;
use super::install::Install;
use super::options::RedguardOptions;
use crate::cd::{CdPlayer, Disc};
use crate::engine::{Driver, File, Game, Platform, RecordedMusic, Scenario, Setup, Synth, goldens};
use crate::error::{Result, bail};
use crate::trace::Header;

/// Redguard, and any disc with audio tracks.
pub struct Redguard;

type Accepted = (RedguardOptions, Scenario);

/// The bare numbers of its tracks are ids of other demos.
const DEMO_PREFIX: &str = "CD";
const DEMO_TOUR: &str = "CDTOUR";
const GOLDENS: &[(&str, &[u8])] =
    goldens!("redguard": "CD2", "CD3", "CD4", "CD5", "CD6", "CD7", "CDTOUR");

fn open(files: &[File], setup: &Setup) -> Result<Option<Music>> {
    let Some(install) = Install::open(files)? else { return Ok(None) };
    setup.allow_only::<Accepted>("a CD")?;
    let (options, scenario) = (setup.options::<RedguardOptions>(), setup.get::<Scenario>());
    if (options.halve_volume || options.check_period.is_some()) && scenario.is_none() {
        bail!(Usage, "--halve-volume and --check-period apply only to a --scenario");
    }
    Music::new(install, options, scenario.cloned()).map(Some)
}

fn boxed(music: Music) -> Box<dyn Game> {
    Box::new(music)
}

fn reopen(header: &Header, files: &[File]) -> Result<Option<Music>> {
    // A cue sheet leads to its image, which the user need not name.
    let cues = files.iter().filter(|file| Disc::recognises(file));
    let installs = cues.filter_map(|cue| Install::open(std::slice::from_ref(cue)).ok()?);
    let mut all = [&demo::files(), files].concat();
    installs.for_each(|install| all.extend(install.files().cloned()));
    let Some(mut found) = File::find_all(&all, &header.inputs) else { return Ok(None) };
    // A sheet in memory has no folder, so the files that were hashed and no others make the disc.
    found[0] = File::new(found[0].path(), found[0].bytes()?.to_vec());
    let Some(install) = Install::open(&found)? else { return Ok(None) };
    let id = header.item.as_deref().unwrap_or_default();
    let mut scenario = Scenario::from_options(&header.options)?;
    let tour = scenario.take_if(|_| id == DEMO_TOUR);
    let mut music = Music::new(install, RedguardOptions::from_header(&header.options), scenario)?;
    music.prefix = if id.starts_with(DEMO_PREFIX) { DEMO_PREFIX } else { "" };
    if let Some(tour) = tour {
        music = music.with_scenario(DEMO_TOUR, tour)?;
    }
    Ok(Some(music))
}

impl Driver for Redguard {
    fn platform(&self) -> &'static dyn Platform {
        &CdPlayer
    }

    fn accepts(&self) -> &'static str {
        "a cue sheet or Redguard's folder"
    }

    fn open(&self, files: &[File], setup: &Setup) -> Result<Option<Box<dyn Game>>> {
        Ok(open(files, setup)?.map(boxed))
    }

    fn demo(&self, setup: &Setup) -> Result<Option<Box<dyn Game>>> {
        if !setup.has_only::<Accepted>() {
            return Ok(None);
        }
        let Some(mut music) = open(&demo::files(), setup)? else { return Ok(None) };
        music.prefix = DEMO_PREFIX;
        if setup.get::<Scenario>().is_none() {
            music = music.with_scenario(DEMO_TOUR, Scenario::new(&demo::tour())?)?;
            music.goldens = GOLDENS;
        }
        Ok(Some(boxed(music)))
    }

    fn seeks_in_folders(&self) -> Option<&'static str> {
        Some("cue sheet")
    }

    fn advice(&self, file: &File) -> Option<String> {
        let sheets = ["cue", "ins"].map(|extension| file.path().with_extension(extension));
        let sheet = sheets.iter().find(|sheet| sheet.is_file() && *sheet != file.path())?;
        Some(format!("a disc image is opened by its cue sheet; try {}", sheet.display()))
    }

    fn reopen(&self, header: &Header, files: &[File], _: &Setup) -> Result<Option<Box<dyn Game>>> {
        Ok(reopen(header, files)?.map(boxed))
    }

    fn synth(&self, header: &Header, files: &[File], rate: u32) -> Result<Option<Box<dyn Synth>>> {
        // A foreign trace names no inputs, so it is taken to be of the disc that was given.
        let music = if header.inputs.is_empty() {
            open(files, &Setup::default())?
        } else {
            reopen(header, &File::within(files))?
        };
        music.map(|music| music.synth(header, rate)).transpose()
    }
}
