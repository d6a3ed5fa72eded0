//! Finds the files that a cue sheet names.

use std::ffi::OsStr;
use std::path::Path;

use crate::engine::File;
use crate::engine::folder::{choose, find, names_in};
use crate::error::{Result, bail};
use crate::text::short_list;

/// How many names an error lists.
const LISTED: usize = 20;

/// Finds the file that `cue` calls `name`, first in or below the sheet's folder and then among `given`.
pub fn locate(cue: &File, name: &str, given: &[File]) -> Result<File> {
    let parts: Vec<&str> = name.split(['/', '\\']).filter(|&it| it != ".").collect();
    let base = parts.last().copied().unwrap_or_default();
    let folder = cue.on_disk().and_then(Path::parent);
    if let Some(folder) = folder {
        for parts in [&parts[..], &[base]] {
            // Opening a pipe or a device could block for ever.
            if let Some(path) = find(folder, parts)?.filter(|path| path.is_file()) {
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
            listing(&names_in(folder).unwrap_or_default())
        ),
        None => bail!("there is no file `{name}`; the files given are {}", listing(&names)),
    }
}

fn listing(names: &[impl AsRef<OsStr>]) -> String {
    short_list(names.iter().map(|name| name.as_ref().display()), LISTED)
}
