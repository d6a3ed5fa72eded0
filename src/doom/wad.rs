//! WAD files, stacked in load order. Only directories are read until a lump is asked for.

use std::collections::HashMap;
use std::io::{Read, Seek, SeekFrom};

use crate::audio::{Codec, Decoder};
use crate::engine::File;
use crate::error::{Place, Result, bail};

const HEADER_BYTES: usize = 12;
const ENTRY_BYTES: usize = 16;
/// The largest public WADs have some tens of thousands of lumps.
const MAX_LUMPS: u64 = 1 << 20;
/// The most that a WAD's lumps may add up to, as a multiple of the file's size. Packers let equal
/// lumps share their bytes, which saves a few percent. With no bound, a small file could ask for
/// any amount of work.
const MAX_SHARING: u64 = 16;
/// This many bytes are enough to tell the song formats apart.
const SIGNATURE_BYTES: u64 = 12;

/// A named piece of a WAD, or a loose song.
#[derive(Clone, Debug)]
pub struct Lump {
    /// In upper case.
    pub name: String,
    /// The index of its file in the stack.
    pub file: usize,
    /// The offset in bytes within the lump's file.
    pub offset: u64,
    pub size: u64,
}

/// The format in which a song is stored.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SongFormat {
    Mus,
    Midi,
    Sampled(Codec),
}

impl SongFormat {
    /// The format of a song that begins with `head`.
    pub fn of(head: &[u8]) -> Option<Self> {
        match head {
            [b'M', b'U', b'S', 0x1A, ..] => Some(Self::Mus),
            [b'M', b'T', b'h', b'd', ..] => Some(Self::Midi),
            _ => Codec::of(head).map(Self::Sampled),
        }
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Mus => "MUS",
            Self::Midi => "MIDI",
            Self::Sampled(codec) => codec.name(),
        }
    }
}

/// An IWAD, its PWADs and loose songs.
pub struct WadStack {
    files: Vec<File>,
    lumps: Vec<Lump>,
    /// The index of the last lump of each name.
    latest: HashMap<String, usize>,
}

impl WadStack {
    pub fn is_wad(file: &File) -> bool {
        matches!(file.head(), [b'I' | b'P', b'W', b'A', b'D', ..])
    }

    /// Stacks `files` in their order, except that IWADs go first, as the game loads them. A file
    /// that is not a WAD becomes one lump, named after the file.
    pub fn new(files: &[File]) -> Result<Self> {
        let mut files = files.to_vec();
        files.sort_by_key(|file| !file.head().starts_with(b"IWAD"));
        let mut lumps = Vec::new();
        for (index, file) in files.iter().enumerate() {
            if Self::is_wad(file) {
                lumps.extend(directory(file, index).at(file.path().display())?);
            } else {
                let name = file.path().file_stem().unwrap_or_default().to_string_lossy();
                lumps.push(Lump {
                    name: name.to_uppercase(),
                    file: index,
                    offset: 0,
                    size: file.size(),
                });
            }
        }
        let latest = lumps.iter().enumerate().map(|(index, it)| (it.name.clone(), index)).collect();
        Ok(Self { files, lumps, latest })
    }

    /// The files, in load order.
    pub fn files(&self) -> &[File] {
        &self.files
    }

    /// All lumps in load order, including those hidden by a later lump of the same name.
    pub fn lumps(&self) -> &[Lump] {
        &self.lumps
    }

    /// The index in [`Self::lumps`] of the last lump with this name, in any letter case.
    pub fn position(&self, name: &str) -> Option<usize> {
        self.latest.get(&name.to_uppercase()).copied()
    }

    /// The last lump with this name, in any letter case.
    pub fn find(&self, name: &str) -> Option<&Lump> {
        self.position(name).map(|index| &self.lumps[index])
    }

    /// Reads the whole lump. The caller must first check `lump.size` against a limit for its
    /// format.
    pub fn read(&self, lump: &Lump) -> Result<Vec<u8>> {
        self.files[lump.file].part(lump.offset, lump.size)
    }

    /// Identifies the lump's song format from its first bytes. `None` if it is not a song.
    pub fn song_format(&self, lump: &Lump) -> Result<Option<SongFormat>> {
        let head = self.files[lump.file].part(lump.offset, lump.size.min(SIGNATURE_BYTES))?;
        Ok(SongFormat::of(&head))
    }

    /// [`Self::song_format`] of every lump, with each file opened once.
    pub fn song_formats(&self) -> Result<Vec<Option<SongFormat>>> {
        let (mut formats, mut head) = (Vec::new(), Vec::new());
        for lumps in self.lumps.chunk_by(|a, b| a.file == b.file) {
            let mut reader = self.files[lumps[0].file].reader()?;
            for lump in lumps {
                head.clear();
                reader.seek(SeekFrom::Start(lump.offset))?;
                reader.by_ref().take(lump.size.min(SIGNATURE_BYTES)).read_to_end(&mut head)?;
                formats.push(SongFormat::of(&head));
            }
        }
        Ok(formats)
    }

    /// Opens a lump of recorded sound.
    pub fn decoder(&self, lump: &Lump) -> Result<Decoder> {
        Decoder::new(self.place(lump), self.files[lump.file].window(lump.offset, lump.size)?)
    }

    /// The lump's file and name, as the prefix of an error message.
    pub fn place(&self, lump: &Lump) -> String {
        let file = &self.files[lump.file];
        let path = file.path().display();
        if Self::is_wad(file) { format!("{path}: lump {}", lump.name) } else { path.to_string() }
    }
}

/// Reads the last lump called `name`, in any letter case, from the contents of a WAD file.
pub fn read_lump(wad: &[u8], name: &str) -> Result<Vec<u8>> {
    let file = File::new("WAD", wad);
    if !WadStack::is_wad(&file) {
        bail!("this is not a WAD: it begins with neither IWAD nor PWAD");
    }
    let stack = WadStack::new(&[file])?;
    let Some(lump) = stack.find(name) else { bail!("there is no lump `{name}`") };
    stack.read(lump)
}

fn word(bytes: &[u8], offset: usize) -> u64 {
    u32::from_le_bytes(std::array::from_fn(|n| bytes[offset + n])).into()
}

fn directory(file: &File, index: usize) -> Result<Vec<Lump>> {
    let (head, end) = (file.head(), file.size());
    if head.len() < HEADER_BYTES {
        bail!("the WAD is cut short: it ends within its header");
    }
    let (count, start) = (word(head, 4), word(head, 8));
    let bytes = count * ENTRY_BYTES as u64;
    if start + bytes > end {
        bail!(
            "the WAD is cut short or damaged: its directory of {count} lumps should lie at bytes {start} to {}, but the file has {end}",
            start + bytes
        );
    }
    if count > MAX_LUMPS {
        bail!(Limit, "the WAD has {count} lumps, more than the limit of {MAX_LUMPS}");
    }
    let entries = file.part(start, bytes)?;
    let lump = |entry: &[u8; ENTRY_BYTES]| {
        let name = entry[8..].split(|&byte| byte == 0).next().unwrap_or_default();
        let name = String::from_utf8_lossy(name).to_uppercase();
        let size = word(entry, 4);
        // The offset of an empty lump means nothing, and editors leave anything there.
        let offset = if size == 0 { 0 } else { word(entry, 0) };
        if offset + size > end {
            bail!(
                "the WAD is cut short or damaged: lump {name} should lie at bytes {offset} to {}, but the file has {end}",
                offset + size
            );
        }
        Ok(Lump { name, file: index, offset, size })
    };
    let lumps: Vec<Lump> = entries.as_chunks().0.iter().map(lump).collect::<Result<_>>()?;
    if lumps.iter().map(|lump| lump.size).sum::<u64>() > MAX_SHARING * end {
        bail!(
            Limit,
            "the WAD is damaged: its lumps overlap, and add up to more than the limit of {MAX_SHARING} times its size"
        );
    }
    Ok(lumps)
}
