//! Any 6502 program, as a game of one item that has only an emulated engine.

use std::time::Duration;

use serde_json::{Map, Value};

use super::{Apple2, Apple2Options, Emulation, Machine, RoutineCall, StopCondition};
use crate::engine::{
    About, Driver, File, Game, Item, Length, Options, Platform, Scenario, Setup, first_given,
    header_of,
};
use crate::error::{Result, bail};
use crate::trace::{Clock, EngineKind, Header, Kind, Source};

/// How long a program with no length given may run without returning.
const PATIENCE: Duration = Duration::from_mins(5);
const ADDRESS_OPTIONS: [&str; 2] = ["load", "entry"];

/// Takes a file as a 6502 program or a memory dump, if either address is given.
#[derive(Clone, Copy, Debug, Default)]
pub struct ProgramOptions {
    /// Where the file is loaded. The default is 0.
    pub load: Option<u16>,
    /// Where the program begins. The default is where it is loaded.
    pub entry: Option<u16>,
}

impl Options for ProgramOptions {
    fn first_given(&self) -> Option<&'static str> {
        first_given([("--load", self.load.is_some()), ("--entry", self.entry.is_some())])
    }
}

/// Opens a file as a program if the options have [`ProgramOptions`].
pub struct AnyProgram;

impl Driver for AnyProgram {
    fn platform(&self) -> &'static dyn Platform {
        &Apple2
    }

    fn accepts(&self) -> &'static str {
        "a 6502 program with --load"
    }

    fn open(&self, files: &[File], setup: &Setup) -> Result<Option<Box<dyn Game>>> {
        let ProgramOptions { load, entry } = setup.options();
        if load.or(entry).is_none() {
            return Ok(None);
        }
        setup.allow_only::<(ProgramOptions, Apple2Options, Scenario)>("a 6502 program")?;
        let [file] = files else { bail!(Usage, "--load and --entry take one file") };
        let addresses = [load.unwrap_or(0), entry.or(load).unwrap_or(0)];
        let (clock, scenario) = (setup.options::<Apple2Options>().clock(), setup.get().cloned());
        Ok(Some(Box::new(LoadedProgram::new(file, addresses, clock, scenario)?)))
    }

    fn reopen(&self, header: &Header, files: &[File], _: &Setup) -> Result<Option<Box<dyn Game>>> {
        let Some(addresses) = LoadedProgram::addresses_in(&header.options) else { return Ok(None) };
        let Some(found) = File::find_all(files, &header.inputs) else { return Ok(None) };
        let (clock, scenario) =
            (Apple2::exact_clock_of(header)?, Scenario::from_options(&header.options)?);
        Ok(Some(Box::new(LoadedProgram::new(&found[0], addresses, clock, scenario)?)))
    }
}

/// A binary or a memory dump, with its addresses.
struct LoadedProgram {
    file: File,
    /// Where it is loaded, and where it begins.
    addresses: [u16; 2],
    clock: Clock,
    scenario: Option<Scenario>,
    keys: Vec<u64>,
    end: Option<u64>,
}

impl LoadedProgram {
    /// `addresses` are where the file is loaded and where it begins. A scenario presses keys.
    fn new(
        file: &File,
        addresses: [u16; 2],
        clock: Clock,
        scenario: Option<Scenario>,
    ) -> Result<Self> {
        let ([load, entry], name) = (addresses, file.path().display());
        let span = usize::from(load)..usize::from(load) + file.bytes()?.len();
        if span.end > 0x1_0000 {
            bail!("{name}: {} bytes loaded at ${load:04X} do not fit in 64 KiB", span.len());
        }
        if !span.contains(&entry.into()) {
            bail!(
                "{name}: the entry ${entry:04X} is outside the {} bytes loaded at ${load:04X}",
                span.len()
            );
        }
        let mut keys = Vec::new();
        let press = |cycle, verb: &str, arguments: &[&str]| {
            if verb != "key" || !arguments.is_empty() {
                bail!("for a 6502 program, a line is `TIME key` or `TIME end`");
            }
            keys.push(cycle);
            Ok(())
        };
        let end = scenario
            .as_ref()
            .map(|it| it.walk(|time| clock.cycles(time), press))
            .transpose()?
            .flatten();
        Ok(Self { file: file.clone(), addresses, clock, scenario, keys, end })
    }

    /// The addresses in the `options` of a program's trace.
    fn addresses_in(options: &Map<String, Value>) -> Option<[u16; 2]> {
        let [load, entry] =
            ADDRESS_OPTIONS.map(|name| options.get(name)?.as_u64()?.try_into().ok());
        Some([load?, entry?])
    }
}

impl Game for LoadedProgram {
    fn platform(&self) -> &'static dyn Platform {
        &Apple2
    }

    fn driver(&self) -> String {
        "6502 program".to_owned()
    }

    fn clock(&self) -> Clock {
        self.clock
    }

    fn about(&self) -> About {
        let [load, entry] = self.addresses;
        let addresses = format!("loaded at ${load:04X}, entered at ${entry:04X}");
        About { details: vec![("addresses", addresses)], notes: Vec::new() }
    }

    fn ids(&self) -> Vec<String> {
        vec![if self.scenario.is_some() { Scenario::ID } else { "0" }.to_owned()]
    }

    fn item(&self, id: &str, _: u32) -> Result<Item> {
        let mut run = self.start(id, EngineKind::Emulated, Length::DEFAULT)?;
        loop {
            if let Some(end) = run.advance(&mut Vec::new())? {
                return Ok(Item { cycles: end.t.unwrap_or(0), looping: None });
            }
        }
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
        let mut options = length.to_options();
        options.remove("loops");
        options.extend(
            ADDRESS_OPTIONS
                .into_iter()
                .zip(self.addresses)
                .map(|(name, at)| (name.to_owned(), at.into())),
        );
        options.extend(self.scenario.as_ref().map(Scenario::to_option));
        let header = Header {
            options,
            ..header_of(self, id, engine, &[Kind::Cue, Kind::Toggle], [&self.file])?
        };
        let [load, entry] = self.addresses;
        let call = RoutineCall {
            due: 0,
            loads: vec![(load, self.file.bytes()?.to_vec())],
            lead_cycles: 0,
            entry,
        };
        let until = length
            .cycles()
            .or(self.end)
            .map_or(StopCondition::ReturnedBy(self.clock.cycles(PATIENCE)), StopCondition::AtCycle);
        Ok(Box::new(Emulation::new(header, Machine::new(), vec![call], &self.keys, until)))
    }
}
