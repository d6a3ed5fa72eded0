//! Output files that appear whole or not at all, and never in the place of an input.

use std::fs;
use std::io::{self, BufWriter, Seek, Write};
use std::path::{Component, Path, PathBuf};

use crate::error::{Place, Result, bail};
use crate::opened::{self, Identity};

/// Linux follows this many links in one path.
const MAX_LINKS: usize = 40;

/// A path that may be written.
pub struct Output {
    /// As the user spelled it.
    name: PathBuf,
    target: Target,
    may_replace: bool,
    may_replace_input: bool,
    is_synced: bool,
}

#[derive(PartialEq)]
enum Target {
    /// An ordinary file, by its path with no links or `..` in it. It need not exist.
    File(PathBuf),
    /// A pipe or a device, such as `/dev/null`.
    Stream,
    /// Whatever standard output is connected to, which the shell may have opened for appending.
    Stdout,
    Stderr,
}

impl Output {
    /// Refuses a file that exists, unless `force`. It always refuses a file that this process has
    /// read, or reads before the output is whole, and those in `inputs`, which it may yet read.
    /// A pipe or a device is written to, never replaced.
    pub fn new(path: &Path, force: bool, inputs: &[&Path]) -> Result<Self> {
        inputs.iter().for_each(|input| opened::note(input));
        let output = Self { may_replace: force, may_replace_input: false, ..Self::update(path)? };
        output.check()?;
        Ok(output)
    }

    /// For a file that is meant to be read and then written again.
    pub(crate) fn update(path: &Path) -> Result<Self> {
        let target = Target::of(path).at(path.display())?;
        let name = path.to_owned();
        Ok(Self { name, target, may_replace: true, may_replace_input: true, is_synced: true })
    }

    /// Does not wait for a new file to reach the disk, which for a WAV file costs several times as
    /// much as writing it. A power cut may then leave it incomplete.
    #[must_use]
    pub fn unsynced(self) -> Self {
        Self { is_synced: false, ..self }
    }

    /// Whether `path` is a link to standard output, or its device.
    pub fn is_stdout(path: &Path) -> bool {
        Target::of(path).is_ok_and(|target| target == Target::Stdout)
    }

    /// Whether `path` is written to as it stands, since it leads to no ordinary file or folder.
    pub fn is_stream(path: &Path) -> bool {
        Target::of(path).is_ok_and(|target| !matches!(target, Target::File(_)))
    }

    /// Whether writing one would replace the other.
    pub fn is_same_file(&self, other: &Self) -> bool {
        let (Target::File(a), Target::File(b)) = (&self.target, &other.target) else {
            return false;
        };
        a == b || Identity::of(a).is_some_and(|a| Some(a) == Identity::of(b))
    }

    fn check(&self) -> Result<()> {
        let name = self.name.display();
        let path = if let Target::File(path) = &self.target { path } else { &self.name };
        if !self.may_replace_input && opened::is_input(path) {
            bail!(OutputRefused, "{name}: this is also an input, so it is not overwritten");
        }
        if matches!(self.target, Target::File(_)) && path.exists() {
            if !path.is_file() {
                bail!(OutputRefused, "{name}: this exists and is no ordinary file");
            }
            if !self.may_replace {
                bail!(OutputRefused, "{name}: the file exists; --force replaces it");
            }
        }
        Ok(())
    }

    /// Lets `fill` write a file that has no name, so that not even `kill -9` leaves anything
    /// behind. Only on success does it take the path's place, or go down the pipe.
    pub fn write<T>(&self, fill: impl FnOnce(&mut BufWriter<&fs::File>) -> Result<T>) -> Result<T> {
        let name = self.name.display();
        let folder = match &self.target {
            Target::File(path) => path.parent().unwrap_or(path).to_owned(),
            _ => std::env::temp_dir(),
        };
        fs::create_dir_all(&folder).at(&name)?;
        let nameless = tempfile::tempfile_in(&folder).at(&name)?;
        let mut writer = BufWriter::with_capacity(1 << 16, &nameless);
        let result =
            fill(&mut writer).map_err(|e| if e.io_kind().is_some() { e.at(&name) } else { e })?;
        writer.flush().at(&name)?;
        // The run may have opened more inputs since the first check.
        self.check()?;
        match &self.target {
            Target::File(path) => self.keep(&nameless, &folder, path),
            Target::Stream => (fs::OpenOptions::new().write(true).open(&self.name))
                .and_then(|mut stream| copy_whole(&nameless, &mut stream)),
            Target::Stdout => copy_whole(&nameless, &mut io::stdout().lock()),
            Target::Stderr => copy_whole(&nameless, &mut io::stderr().lock()),
        }
        .at(&name)?;
        Ok(result)
    }

    fn keep(&self, nameless: &fs::File, folder: &Path, path: &Path) -> io::Result<()> {
        let old = fs::metadata(path).ok();
        // An old file must outlive even a power cut. The wait comes before the file has any name.
        let is_synced = self.is_synced || old.is_some();
        let sync = |file: &fs::File| if is_synced { file.sync_data() } else { Ok(()) };
        sync(nameless)?;
        let mut builder = tempfile::Builder::new();
        builder.prefix(".earwitness-").suffix(".part");
        // Other systems, and file systems such as FAT, cannot give such a file a name.
        let named = builder.make_in(folder, |path| link(nameless, path)).or_else(|_| {
            let mut copy = builder.make_in(folder, |path| fs::File::create_new(path))?;
            copy_whole(nameless, copy.as_file_mut())?;
            sync(copy.as_file()).map(|()| copy)
        })?;
        let Some(old) = old else { return Ok(named.persist_noclobber(path).map(drop)?) };
        named.as_file().set_permissions(old.permissions())?;
        Ok(named.persist(path).map(drop)?)
    }
}

impl Target {
    fn of(path: &Path) -> io::Result<Self> {
        if let Ok(existing) = fs::metadata(path) {
            let is_stream = is_pipe_or_device(&existing);
            let leads_to = |stream: Option<Identity>| {
                (is_stream || path.is_symlink()) && stream.is_some() && stream == Identity::of(path)
            };
            if leads_to(Identity::of_stream(&io::stdout())) {
                return Ok(Self::Stdout);
            }
            if leads_to(Identity::of_stream(&io::stderr())) {
                return Ok(Self::Stderr);
            }
            if is_stream {
                return Ok(Self::Stream);
            }
        }
        resolve(&std::path::absolute(path)?, &mut 0).map(Self::File)
    }
}

/// Where the absolute `path` will lead once its missing folders have been made. `links` counts
/// those followed so far. The system's own `realpath` fails on a part that does not exist.
fn resolve(path: &Path, links: &mut usize) -> io::Result<PathBuf> {
    let mut resolved = PathBuf::new();
    for part in path.components() {
        if part == Component::ParentDir {
            resolved.pop();
            continue;
        }
        resolved.push(part);
        if let Ok(target) = fs::read_link(&resolved) {
            *links += 1;
            if *links > MAX_LINKS {
                return Err(io::Error::other("its links go round in a circle"));
            }
            resolved.pop();
            resolved = resolve(&resolved.join(target), links)?;
        }
    }
    Ok(resolved)
}

fn copy_whole(mut from: &fs::File, to: &mut impl Write) -> io::Result<()> {
    from.rewind()?;
    io::copy(&mut from, to)?;
    to.flush()
}

/// A disk is a device too, but writing to one destroys what it holds.
#[cfg(unix)]
fn is_pipe_or_device(file: &fs::Metadata) -> bool {
    use std::os::unix::fs::FileTypeExt;
    let kind = file.file_type();
    kind.is_fifo() || kind.is_char_device() || kind.is_socket()
}

#[cfg(not(unix))]
fn is_pipe_or_device(file: &fs::Metadata) -> bool {
    !file.is_file() && !file.is_dir()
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
