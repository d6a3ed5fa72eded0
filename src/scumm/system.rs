//! Recognises Apple II files: Maniac Mansion's sounds, or any program given with its addresses.

use super::files::gather;
use super::game::{Choices, Sounds};
use super::timing::TimingTable;
use crate::apple2::{NTSC, PAL, Program, Speaker, SpeakerNames};
use crate::engine::{File, Game, Scenario, Setup, Stepped, Synth, System};
use crate::error::{Place, Result, bail};
use crate::trace::{Clock, Header, Legend};

/// The Apple II's speaker.
pub struct AppleII;

const OPTIONS: &[&str] = &["--stand-in", "--timing", "--pal", "--scenario"];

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

fn clock(setup: &Setup) -> Clock {
    if setup.pal { PAL } else { NTSC }
}

fn choices(setup: &Setup) -> Result<Choices> {
    setup.allow_only("an Apple II sound", OPTIONS)?;
    let table = setup.timing.as_deref().map_or(Ok(TimingTable::DEFAULT), TimingTable::named)?;
    Ok(Choices {
        clock: clock(setup),
        table,
        stand_in: setup.stand_in,
        scenario: setup.scenario.clone(),
    })
}

impl System for AppleII {
    fn name(&self) -> &'static str {
        "apple2"
    }

    fn clock(&self) -> Clock {
        NTSC
    }

    fn accepts(&self) -> &'static str {
        "Maniac Mansion's Apple II disks, .LFL files or sound resources, or a 6502 program with --load"
    }

    fn open(&self, files: &[File], setup: &Setup) -> Result<Option<Box<dyn Game>>> {
        if setup.load.is_none() && setup.entry.is_none() {
            return sounds(files, || choices(setup));
        }
        setup.allow_only("a 6502 program", &["--load", "--entry", "--pal", "--scenario"])?;
        let [file] = files else { bail!("--load and --entry take one file") };
        let load = setup.load.unwrap_or(0);
        let addresses = [load, setup.entry.unwrap_or(load)];
        Ok(Some(Box::new(Program::new(
            &Self,
            file,
            addresses,
            clock(setup),
            setup.scenario.clone(),
        )?)))
    }

    fn demo(&self, setup: &Setup) -> Result<Option<Box<dyn Game>>> {
        if setup.allow_only("", OPTIONS).is_err() {
            return Ok(None);
        }
        sounds(&[demo_sounds()], || Ok(Choices { stand_in: true, ..choices(setup)? }))
    }

    fn reopen(&self, header: &Header, files: &[File]) -> Result<Option<Box<dyn Game>>> {
        // A room's number is in its file's name, so the files take back the names that they had.
        let Some(found) = File::find_all(&[&[demo_sounds()], files].concat(), &header.inputs)
        else {
            return Ok(None);
        };
        let (options, clock) = (&header.options, header.clock.unwrap_or(NTSC));
        if ![NTSC, PAL].contains(&clock) {
            bail!("header: the clock is neither NTSC's nor PAL's");
        }
        let scenario = Scenario::from_options(options)?;
        if let Some(addresses) = Program::addresses_in(options) {
            return Ok(Some(Box::new(Program::new(&Self, &found[0], addresses, clock, scenario)?)));
        }
        let table = TimingTable::parse(
            options.get("timing").and_then(|it| it.as_str()).unwrap_or_default(),
        )
        .at("header: timing")?;
        sounds(&found, || {
            Ok(Choices { clock, table, stand_in: options.contains_key("stand_in"), scenario })
        })
    }

    fn synth(&self, header: &Header, _: &[File], rate: u32) -> Result<Box<dyn Synth>> {
        Ok(Box::new(Stepped::new(Speaker::new(), header.clock.unwrap_or(NTSC), rate)))
    }

    fn has_frames(&self) -> bool {
        false
    }

    /// An event without a cycle sounds at the start.
    fn frame_start(&self, _: u32) -> u64 {
        0
    }

    fn legend(&self) -> Box<dyn Legend> {
        Box::new(SpeakerNames)
    }
}
