//! How a program is set up, and how a trace's header records that.

use serde_json::{Map, Value, json};

use crate::cpu::mos6502::{Model, Registers};
use crate::engine::{File, Options, first_given};
use crate::error::{Error, Result};

/// A register that can be set before a program starts.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[expect(missing_docs, reason = "they have the 6502's own names")]
pub enum Register {
    A,
    X,
    Y,
    P,
    S,
}

impl Register {
    /// The register with this name, in any letter case.
    pub fn named(name: &str) -> Option<Self> {
        [Self::A, Self::X, Self::Y, Self::P, Self::S]
            .into_iter()
            .find(|it| it.name().eq_ignore_ascii_case(name))
    }

    fn name(self) -> &'static str {
        ["A", "X", "Y", "P", "S"][self as usize]
    }

    pub(super) fn set(self, registers: &mut Registers, value: u8) {
        let Registers { a, x, y, p, s, .. } = registers;
        *[a, x, y, p, s][self as usize] = value;
    }
}

/// How 6502 programs are loaded and started. With any of these, the files are taken as programs,
/// whatever they look like.
#[derive(Clone, Debug, Default)]
pub struct ProgramOptions {
    /// Take the files as programs, also where a driver would recognise them.
    pub programs: bool,
    /// Where each file is loaded, or else each file that does not say so itself.
    pub load: Vec<u16>,
    /// Where the program begins. The default is where the first file is loaded.
    pub entry: Option<u16>,
    /// Bytes to store after the files are loaded, with their addresses.
    pub pokes: Vec<(u16, Vec<u8>)>,
    /// The values of registers at the start.
    pub registers: Vec<(Register, u8)>,
}

impl Options for ProgramOptions {
    fn first_given(&self) -> Option<&'static str> {
        first_given([
            ("--load", !self.load.is_empty()),
            ("--entry", self.entry.is_some()),
            ("--poke", !self.pokes.is_empty()),
            ("--set", !self.registers.is_empty()),
            ("--programs", self.programs),
        ])
    }
}

impl ProgramOptions {
    /// Adds them to a header's `options`. One address to load at is a number, and more are a list.
    pub(super) fn record(&self, options: &mut Map<String, Value>) {
        let load = if let [load] = self.load[..] { json!(load) } else { json!(self.load) };
        let pokes = self.pokes.iter().map(|(address, bytes)| json!([address, hex::encode(bytes)]));
        let registers =
            self.registers.iter().map(|(register, value)| json!([register.name(), value]));
        let members = [
            ("load", load),
            ("entry", json!(self.entry)),
            ("poke", pokes.collect()),
            ("set", registers.collect()),
        ];
        let given =
            members.into_iter().filter(|(_, value)| !value.is_null() && *value != json!([]));
        options.extend(given.map(|(name, value)| (name.to_owned(), value)));
    }

    /// The inverse of [`Self::record`].
    pub(super) fn recorded(options: &Map<String, Value>) -> Result<Self> {
        let invalid = |name: &str| Error::new(format!("header: the option `{name}` is malformed"));
        let list = |name: &str| match options.get(name) {
            Some(Value::Array(list)) => list.clone(),
            other => other.cloned().into_iter().collect(),
        };
        let address = |value: &Value| u16::try_from(value.as_u64()?).ok();
        let poke = |it: &Value| Some((address(&it[0])?, hex::decode(it[1].as_str()?).ok()?));
        let register = |it: &Value| {
            Some((Register::named(it[0].as_str()?)?, u8::try_from(it[1].as_u64()?).ok()?))
        };
        Ok(Self {
            programs: true,
            load: list("load")
                .iter()
                .map(address)
                .collect::<Option<_>>()
                .ok_or_else(|| invalid("load"))?,
            entry: options
                .get("entry")
                .map(|it| address(it).ok_or_else(|| invalid("entry")))
                .transpose()?,
            pokes: list("poke")
                .iter()
                .map(poke)
                .collect::<Option<_>>()
                .ok_or_else(|| invalid("poke"))?,
            registers: list("set")
                .iter()
                .map(register)
                .collect::<Option<_>>()
                .ok_or_else(|| invalid("set"))?,
        })
    }
}

/// The machine on which a program or a booted disk runs.
#[derive(Clone, Debug, Default)]
pub struct MachineOptions {
    /// The processor. The default is a 6502, or a 65C02 with an enhanced IIe's ROM.
    pub cpu: Option<Model>,
    /// The user's own ROMs; see [`Roms::from_files`](crate::apple2::Roms::from_files).
    pub roms: Vec<File>,
}

impl Options for MachineOptions {
    fn first_given(&self) -> Option<&'static str> {
        first_given([("--cpu", self.cpu.is_some()), ("--rom", !self.roms.is_empty())])
    }
}

impl MachineOptions {
    /// Adds them to a header's `options`. `roms` counts the last of its inputs.
    pub(super) fn record(&self, options: &mut Map<String, Value>) {
        options.extend(self.cpu.map(|cpu| ("cpu".to_owned(), cpu.name().into())));
        options
            .extend((!self.roms.is_empty()).then(|| ("roms".to_owned(), self.roms.len().into())));
    }

    /// The inverse of [`Self::record`], which takes the ROMs from the end of `inputs`.
    pub(super) fn recorded(options: &Map<String, Value>, inputs: &mut Vec<File>) -> Result<Self> {
        let cpu = options.get("cpu").map(|name| name.as_str().and_then(Model::named));
        let count = options
            .get("roms")
            .map_or(Some(0), Value::as_u64)
            .filter(|&it| it < inputs.len() as u64);
        match (cpu, count) {
            (None | Some(Some(_)), Some(count)) => Ok(Self {
                cpu: cpu.flatten(),
                roms: inputs.split_off(inputs.len() - count as usize),
            }),
            _ => Err(Error::new("header: the option `cpu` or `roms` is malformed")),
        }
    }
}
