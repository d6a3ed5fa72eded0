//! Finds a disc and the game's INI files among what the user gave.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use super::config::{Config, IniKind};
use crate::cd::{Disc, Sector};
use crate::engine::File;
use crate::engine::folder::{choose, names_in};
use crate::error::{Place, Result, bail};

/// These are the names in GOG's release, which has the INI files in a folder beside the disc.
const CUE_SHEET: &str = "game.ins";
const GAME_FOLDER: &str = "Redguard";
const WORLD_INI: &str = "WORLD.INI";
const SYSTEM_INI: &str = "SYSTEM.INI";

pub struct Install {
    pub cue: File,
    pub disc: Disc,
    pub system_ini: Option<File>,
    pub world_ini: Option<File>,
}

impl Install {
    /// Returns `None` if there is no cue sheet among `files`, or directly in a folder among them.
    pub fn open(files: &[File]) -> Result<Option<Self>> {
        let mut cues: Vec<File> =
            files.iter().filter(|file| Disc::recognises(file)).cloned().collect();
        let folders = || files.iter().filter(|file| file.is_folder());
        for folder in folders() {
            cues.extend(cues_in(folder.path())?);
        }
        let cue = match &cues[..] {
            [cue] => cue.clone(),
            [first, second, ..] => bail!(
                Usage,
                "give one cue sheet at a time, not both {} and {}",
                first.path().display(),
                second.path().display()
            ),
            [] => return needs_cue(files).map(|()| None),
        };
        let given =
            |kind| files.iter().find(|file| Config::recognises(file) == Some(kind)).cloned();
        let (mut system_ini, mut world_ini) = (given(IniKind::System), given(IniKind::World));
        let is_install = cue.name().eq_ignore_ascii_case(CUE_SHEET) || folders().next().is_some();
        if let Some(home) = cue.on_disk().and_then(Path::parent)
            && is_install
            && system_ini.is_none()
            && world_ini.is_none()
        {
            let places = [child(home, GAME_FOLDER)?, Some(home.to_owned())];
            let find = |name: &str| {
                let found =
                    places.iter().flatten().find_map(|place| child(place, name).transpose());
                found.map(|path| File::open(&path?)).transpose()
            };
            system_ini = find(SYSTEM_INI)?;
            let name = system_ini.as_ref().map(Config::world_ini_name).transpose()?.flatten();
            world_ini = find(name.as_deref().unwrap_or(WORLD_INI))?;
        }
        let install = Self { disc: Disc::open(&cue, files)?, cue, system_ini, world_ini };
        let is_used = |file: &File| {
            file.is_folder()
                || install.files().any(|used| used.name().eq_ignore_ascii_case(&file.name()))
        };
        if let Some(other) = files.iter().find(|file| !is_used(file)) {
            bail!(
                "{}: this is neither named by the cue sheet nor one of the game's INI files",
                other.path().display()
            );
        }
        Ok(Some(install))
    }

    /// Returns every file of the installation that is read, the cue sheet first.
    pub fn files(&self) -> impl Iterator<Item = &File> {
        [&self.cue]
            .into_iter()
            .chain(self.disc.files())
            .chain(&self.system_ini)
            .chain(&self.world_ini)
    }
}

/// Refuses the files that are of no use without a cue sheet.
fn needs_cue(files: &[File]) -> Result<()> {
    let is_image =
        |file: &File| file.head().first_chunk().is_some_and(|&head| Sector(head).lba().is_some());
    match files.iter().find(|file| is_image(file) || Config::recognises(file).is_some()) {
        Some(file) => {
            bail!("{}: give the disc's cue sheet too, such as {CUE_SHEET}", file.path().display())
        }
        None => Ok(()),
    }
}

/// Returns the names of the regular files and folders in `folder`. Opening a pipe could block for ever.
fn children(folder: &Path) -> Result<Vec<OsString>> {
    let mut names = names_in(folder).at(folder.display())?;
    names.retain(|name| folder.join(name).is_file() || folder.join(name).is_dir());
    Ok(names)
}

/// Finds `name` in `folder`, in any letter case.
fn child(folder: &Path, name: &str) -> Result<Option<PathBuf>> {
    let names = children(folder)?;
    Ok(choose(&names, name).at(folder.display())?.map(|index| folder.join(&names[index])))
}

/// Finds the game's cue sheet in `folder`, or in its parent if `folder` holds the INI files.
/// Failing that, returns every `.cue` and `.ins` file in `folder`.
fn cues_in(folder: &Path) -> Result<Vec<File>> {
    let mut own = child(folder, CUE_SHEET)?;
    if own.is_none() && child(folder, WORLD_INI)?.is_some() {
        own = child(&folder.join(".."), CUE_SHEET)?;
    }
    let mut paths = match own {
        Some(path) => vec![path],
        None => children(folder)?.iter().map(|name| folder.join(name)).collect(),
    };
    paths.retain(|path| {
        path.extension()
            .is_some_and(|it| it.eq_ignore_ascii_case("cue") || it.eq_ignore_ascii_case("ins"))
    });
    paths.iter().map(|path| File::open(path)).collect()
}
