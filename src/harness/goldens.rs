//! Finds the goldens in a folder.

use std::fs;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use crate::error::{Error, Result, bail};
use crate::trace::{Encoding, Reader};

/// The traces in `folder` and below it, whatever they are called, with numbers in their names in
/// numerical order. A file that is named as a trace always counts, so that damage to it is reported.
pub fn find_goldens(folder: &Path) -> Result<Vec<PathBuf>> {
    let mut goldens = Vec::new();
    for entry in walkdir::WalkDir::new(folder).follow_links(true) {
        match entry {
            Ok(entry) if entry.file_type().is_file() && is_golden(entry.path()) => {
                goldens.push(entry.into_path());
            }
            Ok(_) => {}
            Err(error) => match error.path().filter(|_| error.depth() > 0) {
                // What a link to a folder above it holds has been seen already.
                _ if error.loop_ancestor().is_some() => {}
                Some(link) if is_dangling(link) => {
                    goldens.extend(is_named_as_trace(link).then(|| link.to_owned()));
                }
                _ => {
                    let path = error.path().unwrap_or(folder).to_owned();
                    let cause = error.io_error().map_or(error.to_string(), ToString::to_string);
                    return Err(Error::new(cause).at(path.display()));
                }
            },
        }
    }
    if goldens.is_empty() {
        bail!("{}: no goldens here; `earwitness record` makes them", folder.display());
    }
    goldens.sort_by_key(|path| {
        (path.parent().map(Path::to_owned), path.as_os_str().len(), path.clone())
    });
    Ok(goldens)
}

fn is_dangling(path: &Path) -> bool {
    path.is_symlink()
        && fs::metadata(path).is_err_and(|it| it.kind() != ErrorKind::PermissionDenied)
}

fn is_named_as_trace(path: &Path) -> bool {
    let has_ending =
        |path: &Path, ending| path.extension().is_some_and(|it| it.eq_ignore_ascii_case(ending));
    // `9.zst` is, but not `notes.tar.zst`.
    Encoding::of(path).is_some()
        || (has_ending(path, "zst") && path.with_extension("").extension().is_none())
}

fn is_golden(path: &Path) -> bool {
    // Looking into a file does not make it an input. One that cannot be opened may be a golden.
    is_named_as_trace(path) || fs::File::open(path).map_or(true, Reader::is_meant_as_trace)
}
