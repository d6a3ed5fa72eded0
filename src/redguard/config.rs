//! What SYSTEM.INI and WORLD.INI say about music.

use std::collections::BTreeMap;

use super::ini::{Ini, IniEntry};
use crate::cd::FULL_VOLUME;
use crate::engine::File;
use crate::error::{Result, bail};

/// The `world_redbook` value that leaves the CD alone. It is also the default.
pub const KEEP_TRACK: i32 = -1;
const TRACK_KEY: &str = "world_redbook";
const SHIPPED_VOLUME: i32 = 200;
const MAX_WARNINGS: usize = 20;

/// Which of the game's two INI files a file is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum IniKind {
    /// SYSTEM.INI, which may hold the worlds as well.
    System,
    /// WORLD.INI.
    World,
}

/// One of the game's levels.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct WorldConfig {
    /// The world's number: the N in keys such as `world_map[N]`.
    pub number: u32,
    /// The path of its map, as written.
    pub map: Option<String>,
    /// The world's `world_redbook`, which is the CD track that it plays; -1 if the key is absent.
    pub redbook: i32,
}

/// The settings that decide the music.
#[derive(Clone, Debug)]
pub struct Config {
    has_system_ini: bool,
    why_off: Option<String>,
    redbook_volume: i32,
    worlds: BTreeMap<u32, WorldConfig>,
    warnings: Vec<String>,
}

impl Config {
    /// Reads SYSTEM.INI and WORLD.INI. Without `system_ini`, the settings are those that the game
    /// shipped with. Without `world_ini`, the `[world]` section is read from SYSTEM.INI.
    pub fn new(system_ini: Option<&File>, world_ini: Option<&File>) -> Result<Self> {
        let system = system_ini.map(Ini::read).transpose()?;
        let world = world_ini.map(Ini::read).transpose()?;
        let mut config = Self {
            has_system_ini: system.is_some(),
            why_off: None,
            redbook_volume: SHIPPED_VOLUME,
            worlds: BTreeMap::new(),
            warnings: Vec::new(),
        };
        if let Some(system) = &system {
            config.read_system(system)?;
            config.check_source_of_worlds(system, world.as_ref());
        }
        if let Some(ini) = world.as_ref().or(system.as_ref()) {
            config.read_worlds(ini)?;
        }
        if let Some(world) = world.filter(|_| config.worlds.is_empty()) {
            config.warnings.push(format!("{}: no [world] section lists a world", world.name()));
        }
        if let Some(more @ 1..) = config.warnings.len().checked_sub(MAX_WARNINGS) {
            config.warnings.truncate(MAX_WARNINGS);
            config.warnings.push(format!("and {more} more warnings about the INI files"));
        }
        Ok(config)
    }

    /// The base name of the file that SYSTEM.INI's `world_ini` names.
    pub(super) fn world_ini_name(system_ini: &File) -> Result<Option<String>> {
        Ok(world_ini_name(&Ini::read(system_ini)?).map(str::to_owned))
    }

    /// Identifies one of the game's INI files. It checks keys as well as sections, because Windows
    /// has a SYSTEM.INI too.
    pub(super) fn recognises(file: &File) -> Option<IniKind> {
        let ini = Ini::peek(file);
        let has = |section: &str, starts: &[&str]| {
            let known = |entry: &IniEntry| starts.iter().any(|start| entry.key.starts_with(start));
            ini.entries().any(|(name, entry)| name == section && known(entry))
        };
        if has("system", &["redbook", "world_ini", "animation_drive"]) {
            return Some(IniKind::System);
        }
        has("world", &["world_", "start_world"]).then_some(IniKind::World)
    }

    /// Warnings about entries that may give different music from what their author meant.
    pub fn warnings(&self) -> &[String] {
        &self.warnings
    }

    /// The worlds, in order of their numbers.
    pub fn worlds(&self) -> Vec<WorldConfig> {
        self.worlds.values().cloned().collect()
    }

    /// The `world_redbook` of a world, which must exist.
    pub(super) fn redbook(&self, world: u32) -> Result<i32> {
        if let Some(world) = self.worlds.get(&world) {
            return Ok(world.redbook);
        }
        if self.worlds.is_empty() {
            bail!("there is no world {world}: no worlds are known, so give the game's WORLD.INI");
        }
        bail!("the INI file has no world {world}; `list` shows the worlds that it has")
    }

    /// The reason why the game never opens the CD drive, or `None` if music is on.
    pub fn why_off(&self) -> Option<&str> {
        self.why_off.as_deref()
    }

    /// The level that the game's volume call sets, or `None` if the call refuses the value. See
    /// [`Assumptions::halve_volume`](super::Assumptions::halve_volume).
    pub fn volume(&self, halve_volume: bool) -> Option<u32> {
        let value = self.redbook_volume;
        let passed = if halve_volume { value.clamp(0, 255) / 2 } else { value };
        u32::try_from(passed).ok().filter(|level| *level <= FULL_VOLUME)
    }

    /// One line: whether music is on, and what the volume rule makes of the setting.
    pub(super) fn describe(&self, halve_volume: bool) -> String {
        if let Some(cause) = &self.why_off {
            return format!("music is off: {cause}");
        }
        let source = if self.has_system_ini { "" } else { " (no SYSTEM.INI: the shipped values)" };
        let rule = if halve_volume { "clamped to 0-255 and halved" } else { "passed unscaled" };
        let result = match self.volume(halve_volume) {
            Some(level) => format!("so the level is {level} of {FULL_VOLUME}"),
            None => format!("and ignored as outside 0-127, so the level stays {FULL_VOLUME}"),
        };
        format!("music is on{source}; redbook_volume {} is {rule}, {result}", self.redbook_volume)
    }

    fn read_system(&mut self, ini: &Ini) -> Result<()> {
        for key in ["redbook", "sound", "animation_drive"] {
            let cause = match self.setting(ini, key) {
                None => format!("[system] has no `{key}`"),
                Some(entry) if entry.text().is_empty() => format!("`{key}` is empty"),
                Some(entry) if key != "animation_drive" && ini.number(entry)? == 0 => {
                    format!("`{key}` is {}", entry.text())
                }
                Some(_) => continue,
            };
            self.why_off.get_or_insert(format!("{}: {cause}", ini.name()));
        }
        let volume = self.setting(ini, "redbook_volume");
        self.redbook_volume = volume.map_or(Ok(0), |entry| ini.number(entry))?;
        if self.why_off.is_none() && volume.is_none_or(|entry| entry.text().is_empty()) {
            let cause = "[system] gives no `redbook_volume`, which reads as 0: silence";
            self.warnings.push(format!("{}: {cause}", ini.name()));
        }
        Ok(())
    }

    fn setting<'a>(&mut self, ini: &'a Ini, key: &str) -> Option<&'a IniEntry> {
        let mut entries = ini.find("system", key);
        let first = entries.next()?;
        self.warnings.extend(entries.map(|entry| duplicate(ini, entry, first)));
        Some(first)
    }

    fn check_source_of_worlds(&mut self, system: &Ini, world: Option<&Ini>) {
        let cause = match (world_ini_name(system), world) {
            (Some(name), None) => format!("`world_ini` names {name}, which is not among the files"),
            (None, Some(world)) => {
                format!("without `world_ini` the game would not read {}, as we do", world.name())
            }
            _ => return,
        };
        self.warnings.push(format!("{}: {cause}", system.name()));
    }

    fn read_worlds(&mut self, ini: &Ini) -> Result<()> {
        let mut tracks: BTreeMap<u32, &IniEntry> = BTreeMap::new();
        for (section, entry) in ini.entries() {
            let (name, index) = entry.name_and_index();
            let counts = section == "world" && entry.value.is_some();
            let number = index.filter(|_| counts && name.starts_with("world_"));
            if let Some(number) = number {
                let new = WorldConfig { number, map: None, redbook: KEEP_TRACK };
                let world = self.worlds.entry(number).or_insert(new);
                if name == "world_map" {
                    world.map.get_or_insert_with(|| entry.text().to_owned());
                } else if name == TRACK_KEY {
                    let first = *tracks.entry(number).or_insert(entry);
                    if first.line == entry.line {
                        world.redbook = ini.number(entry)?;
                    } else {
                        self.warnings.push(duplicate(ini, entry, first));
                    }
                }
            }
            if (name != TRACK_KEY || number.is_none()) && resembles_track_key(section, entry) {
                let form = format!("a track is set by `{TRACK_KEY}[N]=TRACK` under [world]");
                let cause = format!("`{:.40}` is ignored; {form}", entry.key);
                self.warnings.push(ini.remark(entry, cause));
            }
        }
        let start = ini.find("world", "start_world").next();
        if let Some(entry) = start.filter(|entry| ini.number(entry).is_ok_and(|world| world != 0)) {
            let cause = "`start_world` is not followed: `new-game` loads world 0";
            self.warnings.push(ini.remark(entry, cause));
        }
        Ok(())
    }
}

fn world_ini_name(system: &Ini) -> Option<&str> {
    let path = system.find("system", "world_ini").next()?.text();
    path.rsplit(['\\', '/', ':']).next().filter(|name| !name.is_empty())
}

/// The warning for a repeated key. Which of the two entries the engine uses is undocumented.
fn duplicate(ini: &Ini, entry: &IniEntry, first: &IniEntry) -> String {
    let cause = format!("`{}` is set again; the first, on line {}, is used", entry.key, first.line);
    ini.remark(entry, cause)
}

/// Whether the key has `redbook` in it, or is within two letters of `world_redbook` in any order.
fn resembles_track_key(section: &str, entry: &IniEntry) -> bool {
    let (name, index) = entry.name_and_index();
    let mut missing = TRACK_KEY.as_bytes().to_vec();
    let mut strike = |letter: &u8| {
        missing.iter().position(|it| it == letter).map(|at| missing.swap_remove(at)).is_some()
    };
    let extra = name.bytes().filter(|letter| !strike(letter)).count();
    let is_near = extra + missing.len() <= 2;
    is_near || ((section == "world" || index.is_some()) && entry.key.contains("redbook"))
}
