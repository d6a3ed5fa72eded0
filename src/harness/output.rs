//! Output files that appear whole or not at all.

use std::fs;
use std::io::BufWriter;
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

    /// Has `fill` write a temporary file beside the path, which takes its place only on success.
    pub fn write<T>(&self, fill: impl FnOnce(&mut BufWriter<&fs::File>) -> Result<T>) -> Result<T> {
        let name = self.path.display();
        let folder = self.path.parent().filter(|it| *it != Path::new("")).unwrap_or(Path::new("."));
        fs::create_dir_all(folder).at(folder.display())?;
        let mut builder = tempfile::Builder::new();
        builder.prefix(".earwitness-").suffix(".part");
        // A temporary file is private by default; the result should follow the umask.
        let create = |path: &Path| fs::File::create_new(path);
        let temporary = builder.make_in(folder, create).at(&name)?;

        let mut writer = BufWriter::with_capacity(1 << 16, temporary.as_file());
        let result =
            fill(&mut writer).map_err(|e| if e.io_kind().is_some() { e.at(&name) } else { e })?;
        let written = writer.into_inner().map_err(std::io::IntoInnerError::into_error).at(&name)?;
        // An old file must outlive even a power cut. A new one has nothing to lose, and waiting for
        // the disk would cost several times as much as writing it.
        if self.path.exists() {
            written.sync_data().at(&name)?;
        }
        let kept = if self.replace {
            temporary.persist(&self.path)
        } else {
            temporary.persist_noclobber(&self.path)
        };
        kept.map_err(|failure| failure.error).at(&name)?;
        Ok(result)
    }
}
