//! The formats that `export` writes.

use clap::ValueEnum;

use crate::engine::Export;
use crate::report::TextFormat;

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
pub enum Format {
    /// An aligned listing of any trace
    #[value(alias = "txt")]
    Text,
    /// Any trace, for spreadsheets
    Csv,
    /// Any trace, for waveform viewers
    Vcd,
    /// A log of an OPL
    Vgm,
    /// The same, gzipped
    Vgz,
    /// An MP2K song, or a Doom song
    #[value(alias = "mid")]
    Midi,
    /// The instruments of MP2K songs, as one SoundFont
    Sf2,
    /// An MP2K cartridge, as a folder of miniGSFs and their library
    Gsf,
    /// An MP2K song, as a cartridge that plays it from power-on
    #[value(alias = "gba")]
    Rom,
}

impl Format {
    pub fn of_traces(self) -> Option<TextFormat> {
        match self {
            Self::Text => Some(TextFormat::Text),
            Self::Csv => Some(TextFormat::Csv),
            Self::Vcd => Some(TextFormat::Vcd),
            _ => None,
        }
    }

    pub fn of_games(self) -> Option<Export> {
        match self {
            Self::Midi => Some(Export::Midi),
            Self::Sf2 => Some(Export::SoundFont),
            Self::Gsf => Some(Export::Gsf),
            Self::Rom => Some(Export::Rom),
            _ => None,
        }
    }

    pub fn extension(self) -> &'static str {
        match self {
            Self::Text => "txt",
            Self::Csv => "csv",
            Self::Vcd => "vcd",
            Self::Vgm => "vgm",
            Self::Vgz => "vgz",
            Self::Midi => "mid",
            Self::Sf2 => "sf2",
            Self::Gsf => "minigsf",
            Self::Rom => "gba",
        }
    }
}
