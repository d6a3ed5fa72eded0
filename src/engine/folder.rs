//! Finds a file whatever the letter case of its name.
//!
//! Cue sheets, rips and game folders were made on systems that ignore letter case, so the names in
//! them often differ from the names on disk. One rule applies everywhere: an exact name wins, and
//! otherwise exactly one name may match in another letter case.

use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};
use std::{fs, io};

use crate::error::{Result, bail};

/// Returns a name in lower case, the form in which two names are compared.
pub fn fold_case(name: impl AsRef<OsStr>) -> String {
    name.as_ref().to_string_lossy().to_lowercase()
}

/// Returns the index of `sought` in `names`. It is an error if no name is exact and two match.
pub fn choose(names: &[impl AsRef<OsStr>], sought: impl AsRef<OsStr>) -> Result<Option<usize>> {
    let (names, sought) = (names.iter().map(AsRef::as_ref), sought.as_ref());
    if let Some(exact) = names.clone().position(|name| name == sought) {
        return Ok(Some(exact));
    }
    let folded = fold_case(sought);
    let mut matches = names.enumerate().filter(|(_, name)| fold_case(name) == folded);
    let Some((index, first)) = matches.next() else { return Ok(None) };
    if let Some((_, other)) = matches.find(|&(_, name)| name != first) {
        bail!("`{}` could be `{}` or `{}`", sought.display(), first.display(), other.display());
    }
    Ok(Some(index))
}

/// Returns the names in `folder`, sorted.
pub fn names_in(folder: &Path) -> io::Result<Vec<OsString>> {
    // The folder of a bare file name is the empty path, which cannot be listed.
    let entries = fs::read_dir(Path::new(".").join(folder))?;
    let mut names = entries.map(|entry| Ok(entry?.file_name())).collect::<io::Result<Vec<_>>>()?;
    names.sort();
    Ok(names)
}

/// Follows the `parts` of a path down from `folder`. A folder that cannot be read counts as empty.
///
/// Each part is chosen from a listing. No listing holds `..`, a drive, or the empty name that begins
/// an absolute path, so only a link can lead out of `folder`.
pub fn find(
    folder: &Path,
    parts: impl IntoIterator<Item = impl AsRef<OsStr>>,
) -> Result<Option<PathBuf>> {
    let mut path = folder.to_owned();
    for part in parts {
        let names = names_in(&path).unwrap_or_default();
        let Some(index) = choose(&names, part)? else { return Ok(None) };
        path.push(&names[index]);
    }
    Ok(Some(path))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_exact_name_wins_and_an_ambiguous_one_is_an_error() {
        let names = ["A.bin", "a.BIN", "É.bin"];
        assert_eq!(choose(&names, "a.BIN").unwrap(), Some(1));
        assert_eq!(choose(&names, "é.BIN").unwrap(), Some(2));
        assert_eq!(choose(&names, "b.bin").unwrap(), None);
        let error = choose(&names, "a.bin").unwrap_err();
        assert_eq!(error.to_string(), "`a.bin` could be `A.bin` or `a.BIN`");
    }
}
