//! Finds the libraries that a song names, and puts them in load order.

use std::collections::HashMap;
use std::collections::hash_map::Entry;
use std::fs;
use std::io::Read;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::psf::{Psf, SIGNATURE, check_signature};
use crate::engine::File;
use crate::engine::folder::{choose, find, fold_case};
use crate::error::{Place, Result, bail};

/// How deeply libraries may be nested below a song. Other players have the same limit.
const MAX_DEPTH: usize = 10;
/// `_lib2` and its like multiply the loads at each depth. Real sets need 2 or 3.
const MAX_LOADS: usize = 64;

/// Looks for libraries among the files given, and then beside the song on disk.
pub struct LibraryResolver<'a> {
    /// The given files, grouped by their path in lower case.
    given: HashMap<String, Vec<&'a File>>,
    /// The zip that holds the given files, if one does. Nothing outside it is then read.
    zip: Option<&'a Path>,
    /// Earlier results of `find_on_disk`, so that a folder is not listed again for each song.
    on_disk: HashMap<(PathBuf, PathBuf), PathBuf>,
    /// The libraries read so far. One that many songs share is read and checked only once.
    parsed: HashMap<PathBuf, Result<Arc<Psf>>>,
}

/// The state of the search from one song.
struct LoadOrder<'a> {
    /// The folder that no library may leave.
    root: &'a Path,
    ancestors: Vec<Arc<Psf>>,
    loads: Vec<Arc<Psf>>,
}

impl<'a> LibraryResolver<'a> {
    pub fn new(given: &'a [File], zip: Option<&'a Path>) -> Self {
        let mut by_path = HashMap::<_, Vec<_>>::new();
        for file in given {
            by_path.entry(fold_case(file.path())).or_default().push(file);
        }
        Self { given: by_path, zip, on_disk: HashMap::new(), parsed: HashMap::new() }
    }

    /// The song and its libraries, in load order.
    pub fn chain(&mut self, song: &Arc<Psf>) -> Result<Vec<Arc<Psf>>> {
        let root = self.zip.unwrap_or(folder_of(song));
        let mut order = LoadOrder { root, ancestors: Vec::new(), loads: Vec::new() };
        self.visit(song, &mut order)?;
        Ok(order.loads)
    }

    /// Loads `_lib`, the file itself, then `_lib2` and on up to the first gap.
    fn visit(&mut self, psf: &Arc<Psf>, order: &mut LoadOrder) -> Result<()> {
        if order.ancestors.iter().any(|ancestor| ancestor.file.path() == psf.file.path()) {
            bail!("the libraries form a cycle");
        }
        if order.ancestors.len() > MAX_DEPTH {
            bail!(Limit, "the libraries are nested deeper than the limit of {MAX_DEPTH}");
        }
        order.ancestors.push(psf.clone());
        self.follow(psf, "_lib", order)?;
        if order.loads.len() == MAX_LOADS {
            bail!(Limit, "the song needs more than the limit of {MAX_LOADS} loads");
        }
        order.loads.push(psf.clone());
        let mut number = 2;
        while self.follow(psf, &format!("_lib{number}"), order)? {
            number += 1;
        }
        order.ancestors.pop();
        Ok(())
    }

    /// Visits the library that `tag` names, and says whether it names one.
    fn follow(&mut self, psf: &Psf, tag: &str, order: &mut LoadOrder) -> Result<bool> {
        let Some(name) = psf.tags.get(tag) else { return Ok(false) };
        let library = resolve(order.root, folder_of(psf), name)
            .and_then(|relative| self.library(order.root, &relative));
        library.and_then(|it| self.visit(&it, order)).at(format_args!("{tag} `{name}`"))?;
        Ok(true)
    }

    fn library(&mut self, root: &Path, relative: &Path) -> Result<Arc<Psf>> {
        let sought = root.join(relative);
        let alike = self.given.get(&fold_case(&sought)).map_or(&[][..], Vec::as_slice);
        let paths: Vec<&Path> = alike.iter().map(|file| file.path()).collect();
        let given = choose(&paths, &sought)?.map(|index| alike[index]);
        let path = match given {
            Some(file) => file.path().to_owned(),
            None if self.zip.is_some() => bail!("the library is missing from the zip"),
            None => match self.on_disk.entry((root.to_owned(), relative.to_owned())) {
                Entry::Occupied(known) => known.get().clone(),
                Entry::Vacant(new) => new.insert(find_on_disk(root, relative)?).clone(),
            },
        };
        let parsed = self.parsed.entry(path).or_insert_with_key(|path| {
            let file = given.map_or_else(|| read_library(path), |file| Ok(file.clone()));
            file.and_then(|file| Psf::new(&file)).map(Arc::new)
        });
        parsed.clone()
    }
}

fn folder_of(psf: &Psf) -> &Path {
    psf.file.path().parent().unwrap_or(Path::new(""))
}

/// Turns `name`, as written in a file in `folder`, into a path relative to `root`.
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
    let Some(path) = find(root, relative)?.filter(|path| openable(path).exists()) else {
        bail!("the library is missing; it belongs beside the song")
    };
    if !fs::canonicalize(openable(&path))?.starts_with(fs::canonicalize(openable(root))?) {
        bail!("the path leaves the song's folder through a link");
    }
    Ok(path)
}

/// Opens a PSF file. Of any other file only the signature is read, and a pipe or device is not opened.
fn read_library(path: &Path) -> Result<File> {
    let mut start = Vec::new();
    if path.is_file() {
        fs::File::open(path)?.take(SIGNATURE.len() as u64).read_to_end(&mut start)?;
    }
    check_signature(&start)?;
    File::open(path)
}
