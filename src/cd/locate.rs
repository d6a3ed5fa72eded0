//! Finds the files that a cue sheet names.

use std::fs;
use std::path::{Path, PathBuf};

use crate::engine::File;
use crate::error::{Result, bail};

/// How many names an error lists.
const LISTED: usize = 20;

/// The file that `cue` calls `name`: in or below its folder, or else among `given`.
pub fn locate(cue: &File, name: &str, given: &[File]) -> Result<File> {
    let parts: Vec<&str> = name.split(['/', '\\']).filter(|&it| it != ".").collect();
    let base = parts.last().copied().unwrap_or_default();
    let folder = cue.on_disk().and_then(Path::parent);
    if let Some(folder) = folder {
        for parts in [&parts[..], &[base]] {
            // Opening a pipe or a device could block for ever.
            if let Some(path) = descend(folder, parts)?.filter(|path| path.is_file()) {
                return File::open(&path);
            }
        }
    }
    let given: Vec<&File> = given.iter().filter(|file| !file.is_folder()).collect();
    let names: Vec<String> = given.iter().map(|file| file.name().into_owned()).collect();
    if let Some(found) = choose(&names, base)? {
        return Ok(given[found].clone());
    }
    match folder {
        Some(folder) => bail!(
            "there is no regular file `{name}`; the sheet's folder holds {}",
            listing(&entries(folder))
        ),
        None => bail!("there is no file `{name}`; the files given are {}", listing(&names)),
    }
}

/// Follows `parts` through folder listings. No listing holds `..`, a drive or the empty name
/// that begins an absolute path, so a sheet cannot point out of its folder.
fn descend(folder: &Path, parts: &[&str]) -> Result<Option<PathBuf>> {
    let mut path = folder.to_owned();
    for part in parts {
        let names = entries(&path);
        let Some(found) = choose(&names, part)? else { return Ok(None) };
        path.push(&names[found]);
    }
    Ok(Some(path))
}

/// The position of `sought` in `names`: exactly, or else in any letter case.
fn choose(names: &[String], sought: &str) -> Result<Option<usize>> {
    if let Some(exact) = names.iter().position(|name| name == sought) {
        return Ok(Some(exact));
    }
    let lower = sought.to_lowercase();
    let mut alike = (0..names.len()).filter(|&at| names[at].to_lowercase() == lower);
    let Some(first) = alike.next() else { return Ok(None) };
    if let Some(other) = alike.find(|&at| names[at] != names[first]) {
        bail!("`{sought}` could be `{}` or `{}`", names[first], names[other]);
    }
    Ok(Some(first))
}

/// The names in `folder`, sorted; none if it is not a folder that can be read.
fn entries(folder: &Path) -> Vec<String> {
    // The folder of a bare file name is the empty path, which cannot be listed.
    let entries = fs::read_dir(Path::new(".").join(folder)).into_iter().flatten().flatten();
    let mut names: Vec<String> =
        entries.map(|entry| entry.file_name().to_string_lossy().into_owned()).collect();
    names.sort();
    names
}

fn listing(names: &[String]) -> String {
    match names.len() {
        0 => "none".to_owned(),
        1..=LISTED => names.join(", "),
        count => format!("{} and {} more", names[..LISTED].join(", "), count - LISTED),
    }
}
