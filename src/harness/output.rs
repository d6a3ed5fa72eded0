//! Output files that appear whole or not at all.

use std::fs;
use std::io::{self, BufWriter, Seek, Write};
use std::path::{Path, PathBuf};

use crate::error::{Place, Result, bail};

/// A path that may be written.
pub struct Output {
    path: PathBuf,
    replace: bool,
}

impl Output {
    /// Refuses a path that exists, unless `force`; and always one of `inputs`, or no plain file.
    pub fn new(path: &Path, force: bool, inputs: &[&Path]) -> Result<Self> {
        let Ok(existing) = fs::canonicalize(path) else {
            return Ok(Self { path: path.to_owned(), replace: force });
        };
        let name = path.display();
        if inputs.iter().any(|input| fs::canonicalize(input).is_ok_and(|input| input == existing)) {
            bail!("{name}: this is also an input, so it is not overwritten");
        }
        if !existing.is_file() {
            bail!("{name}: this exists and is no ordinary file");
        }
        if !force {
            bail!("{name}: the file exists; --force replaces it");
        }
        // Through a symbolic link, it is the file that is replaced.
        Ok(Self { path: if path.is_symlink() { existing } else { path.to_owned() }, replace: true })
    }

    /// Has `fill` write a file that has no name, so that not even `kill -9` leaves anything
    /// behind. Only on success does it take the path's place.
    pub fn write<T>(&self, fill: impl FnOnce(&mut BufWriter<&fs::File>) -> Result<T>) -> Result<T> {
        let name = self.path.display();
        let folder = self.path.parent().filter(|it| *it != Path::new("")).unwrap_or(Path::new("."));
        fs::create_dir_all(folder).at(folder.display())?;
        let nameless = tempfile::tempfile_in(folder).at(&name)?;
        let mut writer = BufWriter::with_capacity(1 << 16, &nameless);
        let result =
            fill(&mut writer).map_err(|e| if e.io_kind().is_some() { e.at(&name) } else { e })?;
        writer.flush().and_then(|()| self.keep(&nameless, folder)).at(&name)?;
        Ok(result)
    }

    fn keep(&self, nameless: &fs::File, folder: &Path) -> io::Result<()> {
        let mut builder = tempfile::Builder::new();
        builder.prefix(".earwitness-").suffix(".part");
        // Other systems, and file systems such as FAT, cannot give such a file a name.
        let named = builder.make_in(folder, |path| link(nameless, path)).or_else(|_| {
            let mut copy = builder.make_in(folder, |path| fs::File::create_new(path))?;
            (&*nameless).rewind()?;
            io::copy(&mut &*nameless, copy.as_file_mut()).map(|_| copy)
        })?;
        if !self.replace {
            return Ok(named.persist_noclobber(&self.path).map(drop)?);
        }
        // An old file must outlive even a power cut, and keeps its permissions. A new one has
        // nothing to lose, and waiting for the disk would cost several times as much as writing it.
        if let Ok(old) = fs::metadata(&self.path) {
            named.as_file().set_permissions(old.permissions())?;
            named.as_file().sync_data()?;
        }
        Ok(named.persist(&self.path).map(drop)?)
    }
}

#[cfg(target_os = "linux")]
fn link(file: &fs::File, path: &Path) -> io::Result<fs::File> {
    use rustix::fs::{AtFlags, CWD, linkat};
    let open = format!("/proc/self/fd/{}", std::os::fd::AsRawFd::as_raw_fd(file));
    let linked = file.try_clone()?;
    linkat(CWD, open, CWD, path, AtFlags::SYMLINK_FOLLOW)?;
    Ok(linked)
}

#[cfg(not(target_os = "linux"))]
fn link(_: &fs::File, _: &Path) -> io::Result<fs::File> {
    Err(io::ErrorKind::Unsupported.into())
}
