//! The revisions of MP2K that we know. Each is a version of the library with a mixer.

use std::fmt;

use serde::{Deserialize, Deserializer, Serialize, Serializer, de};

use super::mixer::{Mixer, camelot, mono, pokemon, stereo};

/// How a version of the library differs outside its mixer: in its sequencer, its PSG code and its
/// set-up of the hardware.
#[derive(Clone, Copy)]
pub struct LibraryVersion {
    /// It has XCMD 12, a long wait, and XCMD 13, an offset at which notes start in their wave.
    pub has_extra_commands: bool,
    /// A note ends when the hardware stops its PSG channel, by the length counter or the sweep.
    pub polls_psg_status: bool,
    /// Setting the rate stops the timer first, and gives it its period only after the DMA starts.
    pub starts_timer_late: bool,
    /// The game calls the library through Golden Sun's requests and volume ramp.
    pub has_game_wrapper: bool,
}

impl LibraryVersion {
    const BASIC: Self = Self {
        has_extra_commands: false,
        polls_psg_status: false,
        starts_timer_late: false,
        has_game_wrapper: false,
    };
    const POKEMON: Self = Self { has_extra_commands: true, ..Self::BASIC };
    const MINISH_CAP: Self =
        Self { polls_psg_status: true, starts_timer_late: true, ..Self::BASIC };
    const GOLDEN_SUN: Self = Self { has_game_wrapper: true, ..Self::BASIC };
}

/// A family of drivers that behave alike. A profile stores only its name.
#[derive(Clone, Copy)]
pub struct Revision {
    name: &'static str,
    pub library: LibraryVersion,
    /// `None` if we have no model that has been compared with an original.
    new_mixer: Option<fn() -> Box<dyn Mixer>>,
}

impl Revision {
    /// Detection and stored profiles both go by this list, so a new mixer needs only a line here.
    pub const ALL: &[Self] = &[
        Self::STEREO,
        Self::POKEMON,
        Self::modelled::<mono::MonoMixer>("mono", LibraryVersion::MINISH_CAP),
        Self::modelled::<camelot::CamelotMixer>("golden-sun", LibraryVersion::GOLDEN_SUN),
        Self::LOST_AGE,
        Self::UNKNOWN,
    ];

    pub const STEREO: Self = Self::modelled::<stereo::StereoMixer>("stereo", LibraryVersion::BASIC);
    pub const POKEMON: Self =
        Self::modelled::<pokemon::PokemonMixer>("pokemon", LibraryVersion::POKEMON);
    /// Golden Sun: The Lost Age.
    pub const LOST_AGE: Self = Self::unmodelled("lost-age");
    /// The library's structures, with a mixer that we do not know.
    pub const UNKNOWN: Self = Self::unmodelled("unknown");

    const fn modelled<M: Mixer + Default + 'static>(
        name: &'static str,
        library: LibraryVersion,
    ) -> Self {
        Self { name, library, new_mixer: Some(|| Box::<M>::default()) }
    }

    /// Songs must still be measured and exported. Pokémon's library serves, as it knows every command.
    const fn unmodelled(name: &'static str) -> Self {
        Self { name, library: LibraryVersion::POKEMON, new_mixer: None }
    }

    /// Whether the native driver can be compared with this revision.
    pub fn is_modelled(self) -> bool {
        self.new_mixer.is_some()
    }

    /// A new mixer of this revision, if we model it.
    pub fn mixer(self) -> Option<Box<dyn Mixer>> {
        self.new_mixer.map(|new| new())
    }

    /// As [`Self::mixer`], or else Pokémon's mixer, which reads every format of wave.
    pub fn mixer_or_nearest(self) -> Box<dyn Mixer> {
        self.mixer().unwrap_or_else(|| Box::new(pokemon::PokemonMixer))
    }
}

impl PartialEq for Revision {
    fn eq(&self, other: &Self) -> bool {
        self.name == other.name
    }
}

impl Eq for Revision {}

impl fmt::Display for Revision {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name)
    }
}

impl fmt::Debug for Revision {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name)
    }
}

impl Serialize for Revision {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(self.name)
    }
}

impl<'de> Deserialize<'de> for Revision {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let name = String::deserialize(deserializer)?;
        Self::ALL.iter().copied().find(|revision| revision.name == name).ok_or_else(|| {
            let known: Vec<String> = Self::ALL.iter().map(|known| format!("`{known}`")).collect();
            let known = known.join(", ");
            de::Error::custom(format_args!("unknown variant `{name}`, expected one of {known}"))
        })
    }
}
