//! The mixers that we know. A game's mixer is called its revision.

use super::mixer::{Mixer, camelot, mono, pokemon, stereo};
use super::named::{Named, by_name};

/// A mixer. A profile stores only its name.
#[derive(Clone, Copy)]
pub struct Revision {
    name: &'static str,
    /// `None` if we have no model that has been compared with an original.
    new_mixer: Option<fn() -> Box<dyn Mixer>>,
}

impl Named for Revision {
    /// Detection and stored profiles both go by this list, so a new mixer needs only a line here.
    const ALL: &[Self] =
        &[Self::STEREO, Self::POKEMON, Self::MONO, Self::GOLDEN_SUN, Self::LOST_AGE, Self::UNKNOWN];

    fn name(self) -> &'static str {
        self.name
    }
}

by_name!(Revision);

impl Revision {
    pub const STEREO: Self = Self::modelled::<stereo::StereoMixer>("stereo");
    pub const POKEMON: Self = Self::modelled::<pokemon::PokemonMixer>("pokemon");
    pub const MONO: Self = Self::modelled::<mono::MonoMixer>("mono");
    pub const GOLDEN_SUN: Self = Self::modelled::<camelot::BrokenSealMixer>("golden-sun");
    /// Golden Sun: The Lost Age.
    pub const LOST_AGE: Self = Self::modelled::<camelot::LostAgeMixer>("lost-age");
    /// The library's structures, with a mixer that we do not know.
    pub const UNKNOWN: Self = Self { name: "unknown", new_mixer: None };

    const fn modelled<M: Mixer + Default + 'static>(name: &'static str) -> Self {
        Self { name, new_mixer: Some(|| Box::<M>::default()) }
    }

    pub fn modelled_ones() -> impl Iterator<Item = Self> {
        Self::ALL.iter().copied().filter(|revision| revision.is_modelled())
    }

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
