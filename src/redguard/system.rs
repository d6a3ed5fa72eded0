//! Recognises an install of Redguard, or any cue sheet.

use super::demo;
use super::game::{Music, setup_from};
use super::install::Install;
use crate::cd::{CLOCK, Disc, RATE};
use crate::engine::{File, Game, Scenario, Setup, Synth, System, goldens};
use crate::error::{Result, bail};
use crate::trace::{Clock, Header, Legend, Plain};

/// Redguard, and any disc with audio tracks.
pub struct Redguard;

const OPTIONS: &[&str] = &["--scenario", "--raw", "--hashes", "--halve-volume", "--check-period"];
/// The bare numbers of its tracks are ids of other demos.
const DEMO_PREFIX: &str = "CD";
const DEMO_TOUR: &str = "CDTOUR";
const GOLDENS: &[(&str, &[u8])] =
    goldens!("redguard": "CD2", "CD3", "CD4", "CD5", "CD6", "CD7", "CDTOUR");

fn open(files: &[File], setup: &Setup) -> Result<Option<Music>> {
    let Some(install) = Install::open(files)? else { return Ok(None) };
    setup.allow_only("a CD", OPTIONS)?;
    if (setup.halve_volume || setup.check_period.is_some()) && setup.scenario.is_none() {
        bail!("--halve-volume and --check-period apply only to a --scenario");
    }
    Music::new(install, setup).map(Some)
}

fn boxed(music: Music) -> Box<dyn Game> {
    Box::new(music)
}

impl System for Redguard {
    fn name(&self) -> &'static str {
        "redguard"
    }

    fn clock(&self) -> Clock {
        CLOCK
    }

    fn accepts(&self) -> &'static str {
        "a cue sheet or Redguard's folder"
    }

    fn open(&self, files: &[File], setup: &Setup) -> Result<Option<Box<dyn Game>>> {
        Ok(open(files, setup)?.map(boxed))
    }

    fn demo(&self, setup: &Setup) -> Result<Option<Box<dyn Game>>> {
        if setup.allow_only("", OPTIONS).is_err() {
            return Ok(None);
        }
        let Some(mut music) = open(&demo::files(), setup)? else { return Ok(None) };
        music.prefix = DEMO_PREFIX;
        if setup.scenario.is_none() {
            music = music.with_scenario(DEMO_TOUR, Scenario::new(&demo::tour())?)?;
            music.goldens = GOLDENS;
        }
        Ok(Some(boxed(music)))
    }

    fn reopen(&self, header: &Header, files: &[File]) -> Result<Option<Box<dyn Game>>> {
        // A cue sheet leads to its image, which the user need not name.
        let cues = files.iter().filter(|file| Disc::recognises(file));
        let installs = cues.filter_map(|cue| Install::open(std::slice::from_ref(cue)).ok()?);
        let mut all = [&demo::files(), files].concat();
        installs.for_each(|install| all.extend(install.files().cloned()));
        let Some(mut found) = File::find_all(&all, &header.inputs) else { return Ok(None) };
        // A sheet in memory has no folder, so the files that were hashed and no others make the disc.
        found[0] = File::new(found[0].path(), found[0].bytes()?.to_vec());
        let Some(install) = Install::open(&found)? else { return Ok(None) };
        let (id, mut setup) =
            (header.item.as_deref().unwrap_or_default(), setup_from(&header.options)?);
        let tour = setup.scenario.take_if(|_| id == DEMO_TOUR);
        let mut music = Music::new(install, &setup)?;
        music.prefix = if id.starts_with(DEMO_PREFIX) { DEMO_PREFIX } else { "" };
        if let Some(tour) = tour {
            music = music.with_scenario(DEMO_TOUR, tour)?;
        }
        Ok(Some(boxed(music)))
    }

    fn opens_folders(&self) -> bool {
        true
    }

    fn is_emulated(&self) -> bool {
        false
    }

    fn rate(&self) -> u32 {
        RATE
    }

    fn synth(&self, header: &Header, files: &[File], rate: u32) -> Result<Box<dyn Synth>> {
        // A foreign trace names no inputs, so it is taken to be of the disc that was given.
        let game = if header.inputs.is_empty() {
            self.open(files, &Setup::default())?
        } else {
            self.reopen(header, &File::within(files))?
        };
        match game {
            Some(game) => game.synth(header, rate),
            None => bail!(
                "the trace only cues its tracks; give the cue sheet or the folder that it was made from"
            ),
        }
    }

    fn has_frames(&self) -> bool {
        false
    }

    /// An event without a cycle sounds at the start.
    fn frame_start(&self, _: u32) -> u64 {
        0
    }

    fn legend(&self) -> Box<dyn Legend> {
        Box::new(Plain)
    }
}
