//! Recognises WADs and loose songs.

use super::game::Wads;
use super::options::{SAMPLED, setup_from};
use super::synth::SoundCard;
use super::tic_start;
use super::wad::{SongFormat, WadStack};
use crate::engine::{File, Game, Setup, Synth, System, goldens};
use crate::error::{Result, bail};
use crate::opl::{CLOCK, OplNames};
use crate::trace::{Clock, Header, Legend};

/// Doom and the games on its engine, with an OPL sound card.
pub struct Doom;

const OPTIONS: &[&str] = &["--scenario", "--opl3", "--music-volume", "--skill"];

const GOLDENS: &[(&str, &[u8])] =
    goldens!("doom": "D_DM2INT", "D_DM2TTL", "D_READ_M", "D_RUNNIN", "D_STALKS");

fn demo_wad() -> File {
    File::new("demo.wad", include_bytes!("../../roms/doom/demo.wad"))
}

impl System for Doom {
    fn name(&self) -> &'static str {
        "doom"
    }

    fn clock(&self) -> Clock {
        CLOCK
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
        setup.allow_only("a Doom WAD", OPTIONS)?;
        if setup.skill.is_some() && setup.scenario.is_none() {
            bail!("--skill applies only to a --scenario");
        }
        Ok(Some(Box::new(Wads::new(files, setup)?)))
    }

    fn demo(&self, setup: &Setup) -> Result<Option<Box<dyn Game>>> {
        if setup.allow_only("", OPTIONS).is_err() {
            return Ok(None);
        }
        let mut wads = Wads::new(&[demo_wad()], setup)?;
        if setup.allow_only("", &[]).is_ok() {
            wads.goldens = GOLDENS;
        }
        Ok(Some(Box::new(wads)))
    }

    fn reopen(&self, header: &Header, files: &[File]) -> Result<Option<Box<dyn Game>>> {
        let Some(found) = File::find_all(&[&[demo_wad()], files].concat(), &header.inputs) else {
            return Ok(None);
        };
        Ok(Some(Box::new(Wads::new(&found, &setup_from(&header.options)?)?)))
    }

    fn is_emulated(&self) -> bool {
        false
    }

    fn synth(&self, header: &Header, files: &[File], rate: u32) -> Result<Box<dyn Synth>> {
        if !header.options.contains_key(SAMPLED) {
            return Ok(Box::new(SoundCard::new(None, rate)));
        }
        match self.reopen(header, files)? {
            Some(game) => game.synth(header, rate),
            None => bail!("the trace only cues its recorded songs; give its WADs with it"),
        }
    }

    fn frame_start(&self, frame: u32) -> u64 {
        tic_start(frame.into())
    }

    fn legend(&self) -> Box<dyn Legend> {
        Box::new(OplNames)
    }
}
