//! An input file, in memory.

use std::borrow::Cow;
use std::io::Read;
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use crate::error::{Error, Place, Result, bail};
use crate::trace::Input;

/// A cartridge is at most 32 MiB; an ELF file with its debug information is a few times that.
const MAX_BYTES: u64 = 256 << 20;

/// A user's file or a bundled one. Clones share the bytes.
#[derive(Clone, Debug)]
pub struct File {
    path: PathBuf,
    bytes: Arc<Vec<u8>>,
    identity: Arc<OnceLock<Input>>,
}

impl File {
    /// A file with these contents. `path` is only its name.
    pub fn new(path: impl Into<PathBuf>, bytes: impl Into<Vec<u8>>) -> Self {
        Self { path: path.into(), bytes: Arc::new(bytes.into()), identity: Arc::default() }
    }

    /// Reads the file at `path`.
    pub fn read(path: &Path) -> Result<Self> {
        let read = || {
            let file = std::fs::File::open(path)?;
            let size = file.metadata()?.len();
            let mut bytes = Vec::new();
            if size <= MAX_BYTES {
                bytes.reserve(size as usize + 1);
                file.take(MAX_BYTES + 1).read_to_end(&mut bytes)?;
            }
            if size.max(bytes.len() as u64) > MAX_BYTES {
                bail!("the file is larger than the limit of {} MiB", MAX_BYTES >> 20);
            }
            Ok(Self::new(path, bytes))
        };
        read().at(path.display())
    }

    /// Where it came from.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// Its name, without folders.
    pub fn name(&self) -> Cow<'_, str> {
        self.path.file_name().unwrap_or_default().to_string_lossy()
    }

    /// The contents.
    pub fn bytes(&self) -> &Arc<Vec<u8>> {
        &self.bytes
    }

    /// The contents as UTF-8 text, without a byte order mark.
    pub fn text(&self) -> Result<&str> {
        let text = str::from_utf8(&self.bytes).map_err(Error::new).at("not UTF-8 text");
        Ok(text.at(self.path.display())?.trim_start_matches('\u{FEFF}'))
    }

    /// The same contents under another name.
    #[must_use]
    pub fn renamed(&self, name: &str) -> Self {
        Self { path: name.into(), bytes: self.bytes.clone(), identity: Arc::default() }
    }

    /// Its name and hash, as a trace's header lists them.
    pub fn identity(&self) -> &Input {
        self.identity.get_or_init(|| Input::new(&self.name(), &self.bytes))
    }

    /// The one of `files` that has the contents of `input`, whatever it is called now.
    pub fn find<'a>(files: &'a [Self], input: &Input) -> Option<&'a Self> {
        files.iter().find(|file| file.identity().sha256 == input.sha256)
    }
}

/// The lines of `text` that hold more than a `#` comment, trimmed, each with its number.
pub fn content_lines(text: &str) -> impl Iterator<Item = (usize, &str)> {
    // A lone CR ends a line too, or a comment could swallow the rest of the file.
    let lines = text.lines().flat_map(|line| line.split('\r'));
    let contents = lines.map(|line| line.split('#').next().unwrap_or_default().trim());
    (1..).zip(contents).filter(|(_, content)| !content.is_empty())
}
