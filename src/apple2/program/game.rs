//! Programs, or a disk to boot, as the harness sees them.

use super::launch::{Launch, begin_boot};
use super::options::{MachineOptions, ProgramOptions};
use super::performance::Performance;
use super::script::Script;
use super::start_up::Stage;
use crate::apple2::disk::Surface;
use crate::apple2::{Apple2, Binary, Hardware, Machine, PAL, Roms};
use crate::engine::{About, File, Game, Item, Length, Platform, Scenario, Tags, header_of};
use crate::error::{Error, Place, Result, bail};
use crate::trace::{Clock, EngineKind, Header, Kind, Source};

pub(super) const PROGRAM: &str = "6502 program";
pub(super) const BOOTED_DISK: &str = "booted Apple II disk";

/// How an item starts.
pub(super) enum Start {
    Call(Launch),
    /// With the disk's file PRODOS, if it has one.
    Boot(Option<Binary>),
}

/// All that the user has said about the run.
pub(super) struct Choices {
    pub program: ProgramOptions,
    pub machine: MachineOptions,
    pub clock: Clock,
    pub scenario: Option<Scenario>,
}

pub(super) struct Programs {
    files: Vec<File>,
    /// Each item's id, and how it starts or why it cannot.
    items: Vec<(String, Result<Start>)>,
    choices: Choices,
    script: Script,
    /// The machine before an item starts.
    machine: Machine,
}

impl Programs {
    pub fn new(
        files: &[File],
        items: Vec<(String, Result<Start>)>,
        disks: Vec<Surface>,
        choices: Choices,
    ) -> Result<Self> {
        let script = Script::new(choices.scenario.as_ref(), choices.clock, disks.len())?;
        let roms = Roms::from_files(&choices.machine.roms)?;
        let cpu = choices.machine.cpu.unwrap_or(roms.model());
        let mut machine = Machine::with(&Hardware { cpu, roms, pal: choices.clock == PAL });
        if !is_boot(&items) {
            machine.power_on().at("--rom: the ROM fails before its prompt")?;
        }
        if !disks.is_empty() {
            machine.connect_drives(disks);
        }
        script.queue(&mut machine);
        Ok(Self { files: files.to_vec(), items, choices, script, machine })
    }

    fn start_of(&self, id: &str) -> Result<&Start> {
        let Some((_, start)) = self.items.iter().find(|(known, _)| known == id) else {
            bail!(NoSuchItem, "there is no program `{id}`")
        };
        start.as_ref().map_err(Error::clone)
    }

    fn perform(&self, id: &str, length: Length) -> Result<Performance> {
        let Choices { program, machine, scenario, clock } = &self.choices;
        let mut options = length.to_options_without_loops();
        program.record(&mut options);
        machine.record(&mut options);
        options.extend(scenario.as_ref().map(Scenario::to_option));
        let (kinds, inputs) = ([Kind::Cue, Kind::Toggle], self.files.iter().chain(&machine.roms));
        let header =
            Header { options, ..header_of(self, id, EngineKind::Emulated, &kinds, inputs)? };
        let mut machine = self.machine.clone();
        let stage = match self.start_of(id)? {
            Start::Call(launch) => {
                launch.begin(&mut machine);
                Stage::Program
            }
            Start::Boot(prodos) => {
                begin_boot(&mut machine, prodos.as_ref());
                Stage::Reset { has_prodos: prodos.is_some() }
            }
        };
        Performance::new(header, machine, stage, *clock, length.cycles().or(self.script.end))
    }
}

fn is_boot(items: &[(String, Result<Start>)]) -> bool {
    matches!(items, [(_, Ok(Start::Boot(_)))])
}

fn addresses(launch: &Launch) -> String {
    format!("loaded at ${:04X}, entered at ${:04X}", launch.blocks[0].address, launch.registers.pc)
}

impl Game for Programs {
    fn platform(&self) -> &'static dyn Platform {
        &Apple2
    }

    fn driver(&self) -> String {
        if is_boot(&self.items) { BOOTED_DISK } else { PROGRAM }.to_owned()
    }

    fn clock(&self) -> Clock {
        self.choices.clock
    }

    fn about(&self) -> About {
        let details = match &self.items[..] {
            [(_, Ok(Start::Call(launch)))] => vec![("addresses", addresses(launch))],
            _ => Vec::new(),
        };
        About { details, notes: Vec::new() }
    }

    fn tags(&self, id: &str) -> Tags {
        let item_type = match self.start_of(id) {
            Ok(Start::Call(launch)) if self.items.len() > 1 => {
                Some(format!("binary, {}", addresses(launch)))
            }
            _ => None,
        };
        Tags { item_type, ..Tags::default() }
    }

    fn ids(&self) -> Vec<String> {
        self.items.iter().map(|(id, _)| id.clone()).collect()
    }

    fn has_loops(&self) -> bool {
        false
    }

    fn item(&self, id: &str, _: u32) -> Result<Item> {
        let performance = self.perform(id, Length::DEFAULT)?;
        performance.header().check_whole()?;
        Ok(Item { cycles: performance.cycles(), looping: None })
    }

    fn check_engine(&self, engine: EngineKind) -> Result<()> {
        if engine != EngineKind::Emulated {
            bail!(
                Unsupported,
                "there is no native driver for an arbitrary program; give --against a trace"
            );
        }
        Ok(())
    }

    fn start(&self, id: &str, engine: EngineKind, length: Length) -> Result<Box<dyn Source>> {
        self.check_engine(engine)?;
        Ok(Box::new(self.perform(id, length)?))
    }
}
