//! The families of MP2K, and how they differ.

use serde::{Deserialize, Serialize};

/// A family of drivers that behave alike.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Revision {
    Stereo,
    Pokemon,
    Mono,
    /// Golden Sun: The Broken Seal.
    GoldenSun,
    /// Golden Sun: The Lost Age.
    LostAge,
    /// The library's structures, with a mixer that we do not know.
    Unknown,
}

/// What the native driver does differently for a revision. All else is shared.
#[derive(Clone, Copy, Debug)]
pub struct Model {
    pub mixer: Mixer,
    /// Reverse and DPCM voices, a starting offset into samples, and XCMD 12 and 13.
    pub has_pokemon_extras: bool,
    /// A PSG channel that the hardware has stopped, by its length or sweep, ends its note.
    pub polls_psg_status: bool,
    /// Setting the rate stops the timer first, and gives it its period only after the DMA starts.
    pub starts_timer_late: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mixer {
    Stereo,
    /// One ring, one FIFO and one DMA.
    Mono,
    /// Camelot's, with the game's own requests around the library.
    Camelot,
}

impl Revision {
    /// `None` where no original could be run against a model.
    pub fn model(self) -> Option<Model> {
        let (mixer, has_pokemon_extras, polls_psg_status, starts_timer_late) = match self {
            Self::Stereo => (Mixer::Stereo, false, false, false),
            Self::Pokemon => (Mixer::Stereo, true, false, false),
            Self::Mono => (Mixer::Mono, false, true, true),
            Self::GoldenSun => (Mixer::Camelot, false, false, false),
            Self::LostAge | Self::Unknown => return None,
        };
        Some(Model { mixer, has_pokemon_extras, polls_psg_status, starts_timer_late })
    }

    /// Good enough to find how long a song is, where there is no model: this one knows every command.
    pub fn model_or_nearest(self) -> Model {
        self.model().unwrap_or(Model {
            mixer: Mixer::Stereo,
            has_pokemon_extras: true,
            polls_psg_status: false,
            starts_timer_late: false,
        })
    }
}

impl std::fmt::Display for Revision {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.serialize(f)
    }
}
