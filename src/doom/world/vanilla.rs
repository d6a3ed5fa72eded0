//! What the DOS game has built in: its table of songs, and the order of its maps.

/// The game's table of songs, in its order and without the `D_` of each lump's name.
#[rustfmt::skip]
pub const SLOTS: [&str; 67] = [
    "E1M1", "E1M2", "E1M3", "E1M4", "E1M5", "E1M6", "E1M7", "E1M8", "E1M9",
    "E2M1", "E2M2", "E2M3", "E2M4", "E2M5", "E2M6", "E2M7", "E2M8", "E2M9",
    "E3M1", "E3M2", "E3M3", "E3M4", "E3M5", "E3M6", "E3M7", "E3M8", "E3M9",
    "INTER", "INTRO", "BUNNY", "VICTOR", "INTROA",
    "RUNNIN", "STALKS", "COUNTD", "BETWEE", "DOOM", "THE_DA", "SHAWN", "DDTBLU",
    "IN_CIT", "DEAD", "STLKS2", "THEDA2", "DOOM2", "DDTBL2", "RUNNI2", "DEAD2",
    "STLKS3", "ROMERO", "SHAWN2", "MESSAG", "COUNT2", "DDTBL3", "AMPIE", "THEDA3",
    "ADRIAN", "MESSG2", "ROMER2", "TENSE", "SHAWN3", "OPENIN", "EVIL", "ULTIMA",
    "READ_M", "DM2TTL", "DM2INT",
];
const MAP01_SLOT: usize = 32;
const EPISODE_4: [&str; 9] =
    ["E3M4", "E3M2", "E3M3", "E1M5", "E2M7", "E2M4", "E2M6", "E2M5", "E1M9"];
/// For each episode, the map with the secret exit. The secret map leads to the map after that one.
const SECRET_EXITS: [u16; 4] = [3, 5, 6, 2];

/// Whether vanilla plays this lump once (the titles and D_BUNNY) rather than in a loop.
pub fn plays_once(lump: &str) -> bool {
    ["D_INTRO", "D_INTROA", "D_DM2TTL", "D_BUNNY"].iter().any(|it| it.eq_ignore_ascii_case(lump))
}

/// A map's number, which its name gives.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum MapNumber {
    /// ExMy.
    Doom1(u16, u16),
    /// MAPxx.
    Doom2(u16),
}

impl MapNumber {
    pub fn of(name: &str) -> Option<Self> {
        let count = |digits: &str| digits.parse().ok().filter(|it| (1..1000).contains(it));
        let number = if let Some(digits) = name.strip_prefix("MAP") {
            Self::Doom2(count(digits)?)
        } else {
            let (episode, map) = name.strip_prefix('E')?.split_once('M')?;
            Self::Doom1(count(episode)?, count(map)?)
        };
        (number.name() == name).then_some(number)
    }

    pub fn name(self) -> String {
        match self {
            Self::Doom1(episode, map) => format!("E{episode}M{map}"),
            Self::Doom2(map) => format!("MAP{map:02}"),
        }
    }

    /// Whether the map is past the end of the song table, where vanilla aborts. dsda-doom and Woof
    /// wrap round.
    pub fn wraps(self) -> bool {
        matches!(self, Self::Doom2(map) if MAP01_SLOT + usize::from(map) > SLOTS.len())
    }

    pub fn slot(self) -> Option<&'static str> {
        match self {
            Self::Doom1(_, 10..) => None,
            Self::Doom1(episode @ ..4, map) => Some(SLOTS[usize::from(episode * 9 + map - 10)]),
            Self::Doom1(_, map) => Some(EPISODE_4[usize::from(map - 1)]),
            Self::Doom2(map) => {
                let slots = &SLOTS[MAP01_SLOT..];
                Some(slots[usize::from(map - 1) % slots.len()])
            }
        }
    }

    pub fn ends_game(self) -> bool {
        matches!(self, Self::Doom1(_, 8) | Self::Doom2(30))
    }

    pub fn has_tally(self) -> bool {
        !matches!(self, Self::Doom1(_, 8))
    }

    pub fn has_text(self, secret: bool) -> bool {
        self.ends_game()
            || matches!(
                (self, secret),
                (Self::Doom2(6 | 11 | 20), _) | (Self::Doom2(15 | 31), true)
            )
    }

    /// Whether the original map has a secret exit. In Doom 1 any map could have one.
    pub fn has_secret_exit(self) -> bool {
        match self {
            Self::Doom1(episode, map) => Self::secret_exit(episode).is_none_or(|it| it == map),
            Self::Doom2(map) => matches!(map, 15 | 31),
        }
    }

    fn secret_exit(episode: u16) -> Option<u16> {
        SECRET_EXITS.get(usize::from(episode - 1)).copied()
    }

    /// The map after this one, if the game goes on.
    pub fn next(self, secret: bool) -> Self {
        match (self, secret) {
            (Self::Doom1(episode, _), true) => Self::Doom1(episode, 9),
            (Self::Doom1(episode, 9), _) => {
                Self::Doom1(episode, Self::secret_exit(episode).unwrap_or(9) + 1)
            }
            (Self::Doom1(episode, map), _) => Self::Doom1(episode, map + 1),
            (Self::Doom2(15), true) => Self::Doom2(31),
            (Self::Doom2(31), true) => Self::Doom2(32),
            (Self::Doom2(31 | 32), _) => Self::Doom2(16),
            (Self::Doom2(map), _) => Self::Doom2(map + 1),
        }
    }
}
