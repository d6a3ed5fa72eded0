//! Finds the libraries that a song names, and puts them in load order.

use std::collections::HashMap;
use std::fs;
use std::io::Read;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::psf::{Psf, SIGNATURE, check_signature};
use crate::engine::File;
use crate::error::{Error, Place, Result, bail};

/// Libraries below a song, as other players have it.
const MAX_DEPTH: usize = 10;
/// `_lib2` and its like multiply the loads at each depth. Real sets need 2 or 3.
const MAX_LOADS: usize = 64;

/// Where libraries are looked for: among the files given, and then beside the song on disk.
pub struct Shelf<'a> {
    /// By path in lower case.
    given: HashMap<String, &'a File>,
    /// The zip that holds the given files, if one does. Nothing outside it is then read.
    zip: Option<&'a Path>,
    /// So that a library that many songs share is read and checked once.
    parsed: HashMap<PathBuf, Result<Arc<Psf>, String>>,
}

/// The state of the search from one song.
struct Walk<'a> {
    /// The folder that no library may leave.
    root: &'a Path,
    ancestors: Vec<Arc<Psf>>,
    loads: Vec<Arc<Psf>>,
}

pub fn fold_case(path: impl AsRef<Path>) -> String {
    path.as_ref().to_string_lossy().to_lowercase()
}

impl<'a> Shelf<'a> {
    pub fn new(given: &'a [File], zip: Option<&'a Path>) -> Self {
        let given = given.iter().map(|file| (fold_case(file.path()), file)).collect();
        Self { given, zip, parsed: HashMap::new() }
    }

    /// The song and its libraries, in load order.
    pub fn chain(&mut self, song: &Arc<Psf>) -> Result<Vec<Arc<Psf>>> {
        let root = self.zip.unwrap_or(folder_of(song));
        let mut walk = Walk { root, ancestors: Vec::new(), loads: Vec::new() };
        self.visit(song, &mut walk)?;
        Ok(walk.loads)
    }

    /// `_lib`, the file itself, then `_lib2` and on up to the first gap.
    fn visit(&mut self, psf: &Arc<Psf>, walk: &mut Walk) -> Result<()> {
        if walk.ancestors.iter().any(|ancestor| ancestor.file.path() == psf.file.path()) {
            bail!("the libraries form a cycle");
        }
        if walk.ancestors.len() > MAX_DEPTH {
            bail!("the libraries are nested deeper than the limit of {MAX_DEPTH}");
        }
        walk.ancestors.push(psf.clone());
        self.follow(psf, "_lib", walk)?;
        if walk.loads.len() == MAX_LOADS {
            bail!("the song needs more than the limit of {MAX_LOADS} loads");
        }
        walk.loads.push(psf.clone());
        let mut number = 2;
        while self.follow(psf, &format!("_lib{number}"), walk)? {
            number += 1;
        }
        walk.ancestors.pop();
        Ok(())
    }

    /// Visits the library that `tag` names, and says whether it names one.
    fn follow(&mut self, psf: &Psf, tag: &str, walk: &mut Walk) -> Result<bool> {
        let Some(name) = psf.tags.get(tag) else { return Ok(false) };
        let library = resolve(walk.root, folder_of(psf), name)
            .and_then(|relative| self.library(walk.root, &relative));
        library.and_then(|it| self.visit(&it, walk)).at(format_args!("{tag} `{name}`"))?;
        Ok(true)
    }

    fn library(&mut self, root: &Path, relative: &Path) -> Result<Arc<Psf>> {
        let given = self.given.get(&fold_case(root.join(relative)));
        let path = match given {
            Some(file) => file.path().to_owned(),
            None if self.zip.is_some() => bail!("the library is missing from the zip"),
            None => find_on_disk(root, relative)?,
        };
        let parsed = self.parsed.entry(path).or_insert_with_key(|path| {
            let file = given.map_or_else(|| read_library(path), |&file| Ok(file.clone()));
            file.and_then(|file| Psf::new(&file)).map(Arc::new).map_err(|it| it.to_string())
        });
        parsed.clone().map_err(Error::new)
    }
}

fn folder_of(psf: &Psf) -> &Path {
    psf.file.path().parent().unwrap_or(Path::new(""))
}

/// The path from `root` to what a file in `folder` calls `name`.
fn resolve(root: &Path, folder: &Path, name: &str) -> Result<PathBuf> {
    if name.starts_with(['/', '\\']) || name.split(['/', '\\']).any(has_drive_letter) {
        bail!("a library's path must be relative, not absolute");
    }
    let mut path: PathBuf = folder.components().skip(root.components().count()).collect();
    for part in name.split(['/', '\\']) {
        match part {
            "" | "." => {}
            ".." if path.pop() => {}
            ".." => bail!("the path leaves the song's folder"),
            _ => path.push(part),
        }
    }
    Ok(path)
}

fn has_drive_letter(part: &str) -> bool {
    matches!(part.as_bytes(), [letter, b':', ..] if letter.is_ascii_alphabetic())
}

/// Sets were made on Windows, so a name matches in any letter case.
fn find_on_disk(root: &Path, relative: &Path) -> Result<PathBuf> {
    // The folder of a bare file name is the empty path, which cannot be opened.
    let openable = |folder: &Path| Path::new(".").join(folder);
    let mut path = root.to_owned();
    for part in relative {
        let in_any_case = || {
            let names = fs::read_dir(openable(&path)).ok()?.flatten().map(|it| it.file_name());
            names.filter(|name| fold_case(name) == fold_case(part)).min()
        };
        let name = path.join(part).exists().then(|| part.to_owned()).or_else(in_any_case);
        let Some(name) = name else { bail!("the library is missing; it belongs beside the song") };
        path.push(name);
    }
    if !fs::canonicalize(openable(&path))?.starts_with(fs::canonicalize(openable(root))?) {
        bail!("the path leaves the song's folder through a link");
    }
    Ok(path)
}

/// Reads no more than the signature of anything else, and does not open a pipe or a device.
fn read_library(path: &Path) -> Result<File> {
    let mut start = Vec::new();
    if path.is_file() {
        fs::File::open(path)?.take(SIGNATURE.len() as u64).read_to_end(&mut start)?;
    }
    check_signature(&start)?;
    File::open(path)
}
