//! The mixers that we know. A game's mixer is called its revision.

use super::mixer::hq::Build;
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
    const ALL: &[Self] = &[
        Self::STEREO,
        Self::POKEMON,
        Self::MONO,
        Self::GOLDEN_SUN,
        Self::LOST_AGE,
        Self::HQ,
        Self::HQ_NO_REVERB,
        Self::HQ_NO_OFFSET,
        Self::HQ_NO_REVERB_NO_OFFSET,
        Self::HQ2,
        Self::HQ2_NO_DPCM,
        Self::HQ2_NO_DPCM_NO_CLIP,
        Self::UNKNOWN,
    ];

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
    /// ipatix's HQ mixer 4.0, as hacks of the Pokémon decompilations set it.
    const HQ: Self =
        Self::built("hq", || Build::Fourth { has_reverb: true, has_start_offset: true }.mixer());
    /// Its default settings.
    const HQ_NO_REVERB: Self = Self::built("hq-no-reverb", || {
        Build::Fourth { has_reverb: false, has_start_offset: true }.mixer()
    });
    /// Its settings for other games, with reverb.
    const HQ_NO_OFFSET: Self = Self::built("hq-no-offset", || {
        Build::Fourth { has_reverb: true, has_start_offset: false }.mixer()
    });
    /// Its settings in Fire Emblem hacks.
    const HQ_NO_REVERB_NO_OFFSET: Self = Self::built("hq-no-reverb-no-offset", || {
        Build::Fourth { has_reverb: false, has_start_offset: false }.mixer()
    });
    /// The HQ mixer 2.1, with its presets for Pokémon.
    const HQ2: Self =
        Self::built("hq2", || Build::Second { clips: true, has_pokemon_extras: true }.mixer());
    /// Its settings in hacks of Mother 3.
    const HQ2_NO_DPCM: Self = Self::built("hq2-no-dpcm", || {
        Build::Second { clips: true, has_pokemon_extras: false }.mixer()
    });
    /// Its presets for Fire Emblem.
    const HQ2_NO_DPCM_NO_CLIP: Self = Self::built("hq2-no-dpcm-no-clip", || {
        Build::Second { clips: false, has_pokemon_extras: false }.mixer()
    });
    /// The library's structures, with a mixer that we do not know.
    pub const UNKNOWN: Self = Self { name: "unknown", new_mixer: None };

    const fn modelled<M: Mixer + Default + 'static>(name: &'static str) -> Self {
        Self::built(name, || Box::<M>::default())
    }

    const fn built(name: &'static str, new_mixer: fn() -> Box<dyn Mixer>) -> Self {
        Self { name, new_mixer: Some(new_mixer) }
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
