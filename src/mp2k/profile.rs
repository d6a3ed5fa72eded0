//! What differs from one game's MP2K to another's. A trace's header stores it, so that the native
//! driver can be compared with a golden without the game.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::data::{Data, MAX_TRACKS};
use super::golden_sun::GoldenSun;
use super::layout::Layout;
use super::library::LibraryVersion;
use super::mode::Mode;
use super::player::{Control, MAX_PLAYERS, PlayerSlot};
use super::revision::Revision;
use super::song_table::{MAX_ENTRIES, SongTable};
use super::state::{Channel, Track, TrackId};
use super::unknown_mixer;
use crate::engine::ModelGap;
use crate::error::{Error, Place, Result, bail};

/// Where the PCM channels begin in SoundInfo.
const FIRST_CHANNEL_OFFSET: u32 = 0x50;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Profile {
    pub library: LibraryVersion,
    pub revision: Revision,
    /// Whether the user named the revision, so that it was not detected.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub is_revision_assumed: bool,
    pub mode: Mode,
    pub layout: Layout,
    /// The address of SoundInfo.
    pub sound_info: u32,
    pub players: Vec<PlayerSlot>,
    pub song_table: u32,
    pub song_count: u32,
    /// The bytes that follow the wave channel's volume table, which a loud note reads. They are given only
    /// if they are not the table of note lengths: GCC may put the library's tables in another order.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub after_wave_volumes: Option<Vec<u8>>,
    pub code: Routines,
}

/// Where the original's routines are. Bit 0 of an address marks Thumb code.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Routines {
    pub init: u32,
    /// Whether there is no such routine, so that the game is booted until it has initialised its
    /// driver. `init` is then only an address in the code that does so.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub is_init_inlined: bool,
    /// It takes a song's number. In a GSF it may take a player and a song's header instead.
    pub song_start: u32,
    pub vsync: u32,
    pub main: u32,
    /// The table that `song_start` reads, unless it is pointed at another.
    pub song_table: u32,
    /// The calls on a player that the game's linker kept.
    pub controls: BTreeMap<Control, u32>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub camelot: Option<CamelotCode>,
    /// The mixer, if the game's start-up code and not `init` copies it to RAM: from, to, and bytes.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub copied: Option<[u32; 3]>,
}

impl Routines {
    /// The code that must be copied to RAM before `init` is called.
    pub fn block(&self) -> Option<[u32; 3]> {
        self.camelot.map(|camelot| camelot.block).or(self.copied)
    }
}

/// Golden Sun's additional code. Its `init`, `vsync` and `main` are also the game's own, not the
/// library's.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct CamelotCode {
    /// The code that the game copies to IWRAM at boot: from, to, and bytes.
    pub block: [u32; 3],
    pub request: u32,
    /// The music for which a request picks echo preset 3 in place of 2.
    pub long_echo_songs: [u8; 3],
    /// The routine that installs an echo preset. The Lost Age has only one echo.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub select_echo: Option<u32>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub lost_age: Option<LostAgeCode>,
}

impl CamelotCode {
    pub fn echo_for(self, music: u16) -> u8 {
        if self.long_echo_songs.contains(&(music as u8)) { 3 } else { 2 }
    }
}

/// The further steps of The Lost Age's VBlank.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct LostAgeCode {
    /// Where the mixer looks for the DMA countdown.
    pub countdown_copy: u32,
    pub ramps: u32,
    pub output: u32,
}

impl Profile {
    /// Reads the profile in a trace's header. One that names no library version is from a release
    /// in which the mixer implied the version, and every game had the usual layout.
    pub fn of_header(stored: &Value) -> Result<Self> {
        let mut stored = stored.clone();
        if let Some(members) = stored.as_object_mut().filter(|it| !it.contains_key("library")) {
            let revision = members.get("revision").and_then(|it| Revision::deserialize(it).ok());
            let versions = [
                (Revision::STEREO, LibraryVersion::ORDINARY),
                (Revision::POKEMON, LibraryVersion::POKEMON),
                (Revision::MONO, LibraryVersion::NEWER),
                (Revision::GOLDEN_SUN, LibraryVersion::GOLDEN_SUN),
            ];
            let library = versions.into_iter().find(|&(known, _)| Some(known) == revision);
            let library = library.map_or(LibraryVersion::UNKNOWN, |(_, library)| library);
            let sound_info = members.get("sound_info").and_then(Value::as_u64).unwrap_or(0);
            let layout = Layout::usual(sound_info as u32, revision == Some(Revision::MONO));
            members.extend([("library".into(), json!(library)), ("layout".into(), json!(layout))]);
            // That release had no model of The Lost Age, and so recorded no mix of it.
            if revision == Some(Revision::LOST_AGE) {
                members.insert("revision".into(), json!(Revision::UNKNOWN));
            }
        }
        Self::deserialize(stored).map_err(Error::new).at("header: profile")
    }

    /// Whether the native driver can play this game. If not, the error says what we do not know.
    pub fn check_is_modelled(&self) -> Result<()> {
        const OTHER_WAYS: &str =
            "it plays and records on the emulated engine, and --against compares a trace with it";
        if self.library == LibraryVersion::UNKNOWN {
            bail!(
                Unsupported,
                "there is no native model of this game's library, which is not one that we know; \
                 {OTHER_WAYS}"
            );
        }
        if !self.revision.is_modelled() {
            bail!(
                Unsupported,
                "there is no native model of this game's mixer, which is not one that we know; \
                 {OTHER_WAYS}. --revision assumes a mixer that we do know, and --kinds state,write \
                 compares what does not depend on the mixer"
            );
        }
        Ok(())
    }

    /// What the native driver lacks, if it can follow the library but not the mixer.
    pub fn model_gap(&self) -> Option<ModelGap> {
        (self.library != LibraryVersion::UNKNOWN && !self.revision.is_modelled())
            .then_some(unknown_mixer::GAP)
    }

    /// What a reader must know to judge a verdict.
    pub fn remarks(&self) -> Vec<String> {
        let remark = format!("the mixer `{}` was assumed, and not detected", self.revision);
        self.is_revision_assumed.then_some(remark).into_iter().collect()
    }

    /// What detection found of the driver, as names and values for `list`.
    pub fn details(&self) -> Vec<(&'static str, String)> {
        let Mode { channels, master_volume, dac_bits, max_lines, .. } = self.mode;
        let assumed = if self.is_revision_assumed { " (assumed)" } else { "" };
        let tracks: Vec<String> =
            self.players.iter().map(|it| it.track_count.to_string()).collect();
        let rate = self.mode.rate_hz();
        let scanlines = if max_lines == 0 {
            "no limit".to_owned()
        } else {
            format!("the mixer stops after {max_lines}")
        };
        vec![
            ("library", self.library.to_string()),
            ("mixer", format!("{}{assumed}", self.revision)),
            (
                "mode",
                format!(
                    "{rate} Hz, {channels} PCM channels, volume {master_volume}, {dac_bits}-bit DAC"
                ),
            ),
            ("scanlines", scanlines),
            ("players", format!("{}, with {} tracks", tracks.len(), tracks.join(", "))),
        ]
    }

    pub fn songs<'a>(&self, data: &'a Data) -> SongTable<'a> {
        SongTable { data, address: self.song_table, player_count: self.players.len() }
    }

    /// Which game's requests and variables apply, if the driver is Golden Sun's.
    pub fn golden_sun(&self) -> GoldenSun {
        let lost_age = self.code.camelot.and_then(|camelot| camelot.lost_age);
        if lost_age.is_some() { GoldenSun::LostAge } else { GoldenSun::BrokenSeal }
    }

    pub fn ring_frames(&self) -> u8 {
        self.layout.ring_frames(self.mode)
    }

    /// The address of a PCM channel.
    pub fn channel_address(&self, index: usize) -> u32 {
        self.sound_info.wrapping_add(FIRST_CHANNEL_OFFSET + (index * Channel::BYTES) as u32)
    }

    /// The player with the most tracks, which is the music's.
    pub fn largest_player(&self) -> usize {
        (0..self.players.len())
            .rev()
            .max_by_key(|&index| self.players[index].track_count)
            .unwrap_or(0)
    }

    pub fn track_address(&self, id: TrackId) -> u32 {
        self.players[id.player].tracks.wrapping_add((id.track * Track::BYTES) as u32)
    }

    /// Refuses values that no driver could run with, since a profile may come from a file.
    pub fn check(&self) -> Result<()> {
        self.mode.check()?;
        self.layout.check(self.mode)?;
        if !(1..=MAX_PLAYERS).contains(&self.players.len())
            || self.players.iter().any(|player| player.track_count > MAX_TRACKS)
        {
            bail!("a driver has 1 to {MAX_PLAYERS} players of at most {MAX_TRACKS} tracks");
        }
        if (self.code.camelot.is_some() || self.library.has_game_wrapper) && self.players.len() < 8
        {
            bail!("Golden Sun's requests need 8 players");
        }
        if self.song_count > MAX_ENTRIES {
            bail!("a song table has at most {MAX_ENTRIES} entries");
        }
        Ok(())
    }
}
