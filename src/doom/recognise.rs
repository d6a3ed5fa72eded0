//! Recognises WADs and loose songs.

use super::game::Wads;
use super::options::{DoomOptions, SAMPLED};
use super::wad::{SongFormat, WadStack};
use crate::engine::{Driver, File, Game, Platform, RecordedMusic, Scenario, Setup, Synth, goldens};
use crate::error::{Result, bail};
use crate::opl::OplCard;
use crate::trace::Header;

/// Doom and the games on its engine, with an OPL sound card.
pub struct Doom;

type Accepted = (DoomOptions, Scenario);

const GOLDENS: &[(&str, &[u8])] =
    goldens!("doom": "D_DM2INT", "D_DM2TTL", "D_READ_M", "D_RUNNIN", "D_STALKS");

fn demo_wad() -> File {
    File::new("demo.wad", include_bytes!("../../roms/doom/demo.wad"))
}

fn reopen(header: &Header, files: &[File]) -> Result<Option<Wads>> {
    let Some(found) = File::find_all(&[&[demo_wad()], files].concat(), &header.inputs) else {
        return Ok(None);
    };
    let scenario = Scenario::from_options(&header.options)?;
    Wads::new(&found, DoomOptions::from_header(&header.options)?, scenario).map(Some)
}

impl Driver for Doom {
    fn platform(&self) -> &'static dyn Platform {
        &OplCard
    }

    fn accepts(&self) -> &'static str {
        "Doom WADs"
    }

    fn open(&self, files: &[File], setup: &Setup) -> Result<Option<Box<dyn Game>>> {
        let format = |file: &File| SongFormat::of(file.head());
        if !files.iter().any(WadStack::is_wad) {
            let is_score =
                |file: &&File| matches!(format(file), Some(SongFormat::Mus | SongFormat::Midi));
            let Some(song) = files.iter().find(is_score) else { return Ok(None) };
            bail!(
                "{}: a loose song needs instruments; give a WAD that has GENMIDI too",
                song.path().display()
            );
        }
        if let Some(other) =
            files.iter().find(|file| !WadStack::is_wad(file) && format(file).is_none())
        {
            bail!("{}: this is neither a WAD nor a song", other.path().display());
        }
        setup.allow_only::<Accepted>("a Doom WAD")?;
        let (options, scenario) = (setup.options::<DoomOptions>(), setup.get::<Scenario>());
        if options.skill.is_some() && scenario.is_none() {
            bail!(Usage, "--skill applies only to a --scenario");
        }
        Ok(Some(Box::new(Wads::new(files, options, scenario.cloned())?)))
    }

    fn demo(&self, setup: &Setup) -> Result<Option<Box<dyn Game>>> {
        if !setup.has_only::<Accepted>() {
            return Ok(None);
        }
        let mut wads = Wads::new(&[demo_wad()], setup.options(), setup.get().cloned())?;
        // The goldens are of runs with no options.
        if setup.has_only::<()>() {
            wads.goldens = GOLDENS;
        }
        Ok(Some(Box::new(wads)))
    }

    fn reopen(&self, header: &Header, files: &[File], _: &Setup) -> Result<Option<Box<dyn Game>>> {
        Ok(reopen(header, files)?.map(|wads| Box::new(wads) as Box<dyn Game>))
    }

    fn synth(&self, header: &Header, files: &[File], rate: u32) -> Result<Option<Box<dyn Synth>>> {
        if !header.options.contains_key(SAMPLED) {
            return Ok(None);
        }
        match reopen(header, files)? {
            Some(wads) => wads.synth(header, rate).map(Some),
            None => bail!("the trace only cues its recorded songs; give its WADs with it"),
        }
    }
}
