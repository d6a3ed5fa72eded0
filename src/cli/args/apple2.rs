//! The Apple II's options.

use std::path::PathBuf;

use crate::apple2::{Apple2Options, MachineOptions, ProgramOptions, Register};
use crate::cpu::mos6502::Model;
use crate::engine::{File, Options, Setup, parse_number};
use crate::error::{Error, Result, bail};
use crate::scumm::ScummOptions;

#[derive(clap::Args)]
pub struct Apple2Args {
    /// The native player's timings: default, scummvm, or a file of corrections
    #[arg(long, value_name = "TABLE", help_heading = "Apple II")]
    timing: Option<PathBuf>,
    /// Use the European clock
    #[arg(long, help_heading = "Apple II")]
    pal: bool,
    /// Load a 6502 program, its data or a memory dump here; once for each file [default: the file's own address, or with --entry 0]
    #[arg(long, value_name = "0xADDRESS", value_parser = address, help_heading = "Apple II")]
    load: Vec<u16>,
    /// Where the program begins [default: where the first file is loaded]
    #[arg(long, value_name = "0xADDRESS", value_parser = address, help_heading = "Apple II")]
    entry: Option<u16>,
    /// Store these bytes before the program starts, as in 0x1E=0020; may be repeated
    #[arg(long, value_name = "0xADDRESS=HEX", value_parser = poke, help_heading = "Apple II")]
    poke: Vec<(u16, Vec<u8>)>,
    /// Start with this value in A, X, Y, P or S, as in A=0x0C; may be repeated
    #[arg(long, value_name = "REGISTER=VALUE", value_delimiter = ',', value_parser = register_value, help_heading = "Apple II")]
    set: Vec<(Register, u8)>,
    /// Take binary files as programs, also where they hold a sound driver that we know
    #[arg(long, help_heading = "Apple II")]
    programs: bool,
    /// The processor [default: 6502, or 65c02 with an enhanced IIe's ROM]
    #[arg(long, value_name = "6502|65c02", value_parser = model, help_heading = "Apple II")]
    cpu: Option<Model>,
    /// Your II+ or IIe ROM, or your Disk II controller's; may be repeated [default: built-in substitutes]
    #[arg(long, value_name = "FILE", help_heading = "Apple II")]
    rom: Vec<PathBuf>,
}

impl Apple2Args {
    pub fn setup(&self) -> Result<Setup> {
        let roms = self.rom.iter().map(|path| File::open(path)).collect::<Result<_>>()?;
        Ok(Setup::default()
            .with(ScummOptions { timing: self.timing.clone() })
            .with(Apple2Options { pal: self.pal })
            .with(self.program())
            .with(MachineOptions { cpu: self.cpu, roms }))
    }

    pub fn is_program(&self) -> bool {
        self.program().first_given().is_some()
    }

    fn program(&self) -> ProgramOptions {
        ProgramOptions {
            programs: self.programs,
            load: self.load.clone(),
            entry: self.entry,
            pokes: self.poke.clone(),
            registers: self.set.clone(),
        }
    }
}

/// Apple II people write hexadecimal without a prefix, so 300 could mean either.
fn number(text: &str, most: i64) -> Result<i64> {
    let digits = text.trim();
    if digits.len() > 1 && digits.bytes().all(|byte| byte.is_ascii_digit()) {
        bail!("`{text}` could be decimal or hexadecimal; write it in hexadecimal, with 0x");
    }
    parse_number(text, 0..=most)
}

fn address(text: &str) -> Result<u16> {
    Ok(number(text, 0xFFFF)? as u16)
}

fn poke(text: &str) -> Result<(u16, Vec<u8>)> {
    let Some((at, bytes)) = text.split_once('=') else { bail!("write it as 0x1E=0020") };
    // A prefix on more than one byte could mean a word, whose bytes are stored the other way round.
    let byte = |word: &str| match word.to_lowercase().strip_prefix("0x").or(word.strip_prefix('$'))
    {
        Some(digits) => {
            u8::from_str_radix(digits, 16).ok().filter(|_| digits.len() <= 2).map(|it| vec![it])
        }
        None => hex::decode(word).ok(),
    };
    match bytes.split([' ', ',']).map(byte).collect::<Option<Vec<_>>>().map(|it| it.concat()) {
        Some(bytes) if !bytes.is_empty() => Ok((address(at)?, bytes)),
        _ => bail!(
            "write the bytes in the order of their addresses, two hexadecimal digits each, as in 0x1E=0020"
        ),
    }
}

fn register_value(text: &str) -> Result<(Register, u8)> {
    let named =
        text.split_once('=').and_then(|(name, value)| Some((Register::named(name.trim())?, value)));
    let Some((register, value)) = named else { bail!("write it as A=0x0C, with A, X, Y, P or S") };
    Ok((register, number(value, 0xFF)? as u8))
}

fn model(text: &str) -> Result<Model> {
    Model::named(text.trim()).ok_or_else(|| Error::new("the processor is 6502 or 65c02"))
}
