//! An input file, which is read only as far as it is needed.

use std::borrow::Cow;
use std::fs;
use std::io::{self, Cursor, Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use walkdir::{DirEntry, WalkDir};

use crate::error::{Error, Place, Result, bail};
use crate::opened;
use crate::trace::Input;

/// The most that is held in memory. A cartridge is at most 32 MiB; an ELF file with its debug
/// information is a few times that. WADs and disc images are read in parts, and may be larger.
const MAX_BYTES: u64 = 256 << 20;
/// Enough to tell formats apart, also after a cue sheet's remarks.
const HEAD_BYTES: u64 = 16 << 10;

/// A user's file or folder, or a bundled file. Clones share what has been read.
#[derive(Clone, Debug)]
pub struct File {
    path: PathBuf,
    contents: Arc<Contents>,
}

#[derive(Debug, Default)]
struct Contents {
    /// Where the rest can be read; `None` if all is in `bytes`.
    on_disk: Option<PathBuf>,
    is_folder: bool,
    size: u64,
    head: OnceLock<Vec<u8>>,
    bytes: OnceLock<Arc<Vec<u8>>>,
    sha256: OnceLock<Result<String>>,
}

/// What [`File::reader`] gives.
pub trait Stream: Read + Seek + Send + Sync {}

impl<T: Read + Seek + Send + Sync> Stream for T {}

struct SharedBytes(Arc<Vec<u8>>);

impl AsRef<[u8]> for SharedBytes {
    fn as_ref(&self) -> &[u8] {
        &self.0
    }
}

impl File {
    /// A file with these contents. `path` is only its name.
    pub fn new(path: impl Into<PathBuf>, bytes: impl Into<Vec<u8>>) -> Self {
        let bytes = bytes.into();
        let size = bytes.len() as u64;

        let contents = Contents { size, bytes: Arc::new(bytes).into(), ..Contents::default() };
        Self { path: path.into(), contents: Arc::new(contents) }
    }

    /// Opens the file or folder at `path`. A pipe, which cannot be read twice, is read whole.
    pub fn open(path: &Path) -> Result<Self> {
        let open = || -> Result<Self> {
            let metadata = fs::metadata(path)?;
            let mut contents = Contents { on_disk: Some(path.to_owned()), ..Contents::default() };
            if metadata.is_dir() {
                contents.is_folder = true;
            } else if metadata.is_file() {
                contents.size = metadata.len();
                // What cannot be opened is reported now, though nothing is read until it is needed.
                opened::open(path)?;
            } else {
                return Ok(Self::new(path, read_whole(path, 0)?));
            }
            Ok(Self { path: path.to_owned(), contents: Arc::new(contents) })
        };
        open().at(path.display())
    }

    /// `files`, with each folder replaced by the files in it and below it. Hidden folders, such as
    /// git's, and what cannot be read are passed over.
    pub fn within(files: &[Self]) -> Vec<Self> {
        let below = |folder: &Self| {
            let is_shown = |it: &DirEntry| {
                it.depth() == 0 || !it.file_name().as_encoded_bytes().starts_with(b".")
            };
            let walk =
                WalkDir::new(folder.path()).follow_links(true).sort_by_file_name().into_iter();
            let entries =
                walk.filter_entry(is_shown).flatten().filter(|it| it.file_type().is_file());
            entries.filter_map(|entry| Self::open(entry.path()).ok()).collect()
        };
        files
            .iter()
            .flat_map(|file| if file.is_folder() { below(file) } else { vec![file.clone()] })
            .collect()
    }

    /// Where it came from.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// Where it is on disk, whatever it is called now; `None` if it is only in memory.
    pub fn on_disk(&self) -> Option<&Path> {
        self.contents.on_disk.as_deref()
    }

    /// Its name, without folders.
    pub fn name(&self) -> Cow<'_, str> {
        self.path.file_name().unwrap_or_default().to_string_lossy()
    }

    /// Whether it is a folder, which has no contents.
    pub fn is_folder(&self) -> bool {
        self.contents.is_folder
    }

    /// In bytes.
    pub fn size(&self) -> u64 {
        self.contents.size
    }

    /// Its first 16 KiB, by which it is recognised; nothing if it cannot be read.
    pub fn head(&self) -> &[u8] {
        self.contents
            .head
            .get_or_init(|| self.part(0, self.size().min(HEAD_BYTES)).unwrap_or_default())
    }

    /// The whole contents, which are then kept in memory.
    pub fn bytes(&self) -> Result<&Arc<Vec<u8>>> {
        if let Some(bytes) = self.contents.bytes.get() {
            return Ok(bytes);
        }
        let path = self.contents.on_disk.as_ref().unwrap_or(&self.path);
        let bytes = read_whole(path, self.size()).at(path.display())?;
        Ok(self.contents.bytes.get_or_init(|| Arc::new(bytes)))
    }

    /// The contents as UTF-8 text, without a byte order mark.
    pub fn text(&self) -> Result<&str> {
        let text = str::from_utf8(self.bytes()?).map_err(Error::new).at("not UTF-8 text");
        Ok(text.at(self.path.display())?.trim_start_matches('\u{FEFF}'))
    }

    /// The contents as a stream of its own, unbuffered, for a file of any size.
    pub fn reader(&self) -> Result<Box<dyn Stream>> {
        match (self.contents.bytes.get(), &self.contents.on_disk) {
            (None, Some(path)) => Ok(Box::new(opened::open(path).at(path.display())?)),
            _ => Ok(Box::new(Cursor::new(SharedBytes(self.bytes()?.clone())))),
        }
    }

    /// At most `length` bytes from `offset` on, as a stream.
    pub fn window(&self, offset: u64, length: u64) -> Result<Box<dyn Stream>> {
        let mut reader = self.reader()?;
        reader.seek(SeekFrom::Start(offset)).at(self.path.display())?;
        Ok(Box::new(reader.take(length)))
    }

    /// The `length` bytes from `offset` on, which must all be there.
    pub fn part(&self, offset: u64, length: u64) -> Result<Vec<u8>> {
        let name = self.path.display();
        if offset.checked_add(length).is_none_or(|end| end > self.size()) {
            bail!(
                "{name}: the file ends at byte {}, within the {length} from {offset} on",
                self.size()
            );
        }
        check_size(length).at(&name)?;
        let mut bytes = vec![0; length as usize];
        self.window(offset, length)?.read_exact(&mut bytes).at(name)?;
        Ok(bytes)
    }

    /// The same contents under another name.
    #[must_use]
    pub fn renamed(&self, name: &str) -> Self {
        Self { path: name.into(), contents: self.contents.clone() }
    }

    /// Its name and hash, as a trace's header lists them.
    pub fn identity(&self) -> Result<Input> {
        // Items that start together wait for one of them to hash the file.
        let hash = || Input::hash(self.reader()?).at(self.path.display());
        let sha256 = self.contents.sha256.get_or_init(hash).as_ref().map_err(Error::clone)?;
        Ok(Input { name: self.name().into_owned(), sha256: sha256.clone() })
    }

    /// The identities of all `files`.
    pub fn identities<'a>(files: impl IntoIterator<Item = &'a Self>) -> Result<Vec<Input>> {
        files.into_iter().map(Self::identity).collect()
    }

    /// The files that a trace's header lists, under the names that they had then, if all are among
    /// `files`.
    pub fn find_all(files: &[Self], inputs: &[Input]) -> Option<Vec<Self>> {
        let found = inputs.iter().map(|input| Some(Self::find(files, input)?.renamed(&input.name)));
        found.collect::<Option<Vec<Self>>>().filter(|found| !found.is_empty())
    }

    /// The one of `files` that has the contents of `input`, whatever it is called now. Those
    /// that still have its name are tried first, so that few need to be hashed.
    pub fn find<'a>(files: &'a [Self], input: &Input) -> Option<&'a Self> {
        let namesakes = files.iter().filter(|file| file.name().eq_ignore_ascii_case(&input.name));
        namesakes
            .chain(files)
            .find(|file| file.identity().is_ok_and(|it| it.sha256 == input.sha256))
    }
}

fn check_size(bytes: u64) -> Result<()> {
    if bytes > MAX_BYTES {
        bail!(Limit, "the file is larger than the limit of {} MiB", MAX_BYTES >> 20);
    }
    Ok(())
}

fn read_whole(path: &Path, size: u64) -> Result<Vec<u8>> {
    check_size(size)?;
    let mut bytes = Vec::with_capacity(size as usize + 1);
    io::copy(&mut opened::open(path)?.take(MAX_BYTES + 1), &mut bytes)?;
    check_size(bytes.len() as u64)?;
    Ok(bytes)
}

/// The lines of `text` that hold more than a `#` comment, trimmed, each with its number.
pub fn content_lines(text: &str) -> impl Iterator<Item = (usize, &str)> {
    // A lone CR ends a line too, or a comment could swallow the rest of the file.
    let lines = text.lines().flat_map(|line| line.split('\r'));
    let contents = lines.map(|line| line.split('#').next().unwrap_or_default().trim());
    (1..).zip(contents).filter(|(_, content)| !content.is_empty())
}
