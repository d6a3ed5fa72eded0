//! GSF: a cartridge cut down to its sound code, and patched to play one song when it boots.
//!
//! A `.gsflib` holds what the songs of a game share, and a `.minigsf` the few bytes that pick one.
//! `docs/gsf.md` gives the rules and limits.

mod archive;
mod overlay;
mod psf;
mod resolver;
mod tags;
mod write;

use std::sync::Arc;
use std::time::Duration;

use self::overlay::LibraryCache;
use self::psf::{Psf, SIGNATURE};
use self::resolver::LibraryResolver;
use self::tags::PsfTags;
pub use self::write::write_gsf;
use super::Image;
use crate::engine::folder::fold_case;
use crate::engine::{File, Tags};
use crate::error::{Error, Place, Result, bail};

/// One song: a playable file, with the libraries that it needs. It holds them compressed.
pub struct Gsf {
    file: File,
    /// The file, parsed, or why it cannot be.
    song: Result<Arc<Psf>>,
    /// Every load in order, or why the song cannot be loaded.
    loads: Result<Vec<Arc<Psf>>>,
    /// Shared with the other songs of its set.
    cache: Arc<LibraryCache>,
}

impl Gsf {
    /// Whether a file is a PSF or a zip. [`Self::open`] reports a PSF for another console as an
    /// error.
    pub fn recognises(file: &File) -> bool {
        file.head().starts_with(&SIGNATURE[..3]) || archive::is_zip(file.head())
    }

    /// The songs in `files`, which are GSF files and zips of them, in the order of their names.
    /// A broken song is included too, so that the other songs still open and keep their ids.
    pub fn open(files: &[File]) -> Result<Vec<Self>> {
        let (zips, loose): (Vec<File>, Vec<File>) =
            files.iter().cloned().partition(|file| archive::is_zip(file.head()));
        let mut songs = Self::among(&loose, &mut LibraryResolver::new(&loose, None), |_| true);
        for zip in &zips {
            let members = archive::members(zip).at(zip.path().display())?;
            let is_gsf = |file: &File| {
                file.head().starts_with(SIGNATURE)
                    // macOS adds a `._` file of attributes for each real one.
                    || (fold_case(file.path()).ends_with("gsf") && !file.name().starts_with("._"))
            };
            songs.extend(Self::among(
                &members,
                &mut LibraryResolver::new(&members, Some(zip.path())),
                is_gsf,
            ));
        }
        songs.sort_by_cached_key(|it| (fold_case(it.file.path()), it.file.path().to_owned()));
        Ok(songs)
    }

    fn among(
        files: &[File],
        resolver: &mut LibraryResolver,
        is_gsf: impl Fn(&File) -> bool,
    ) -> Vec<Self> {
        let is_song = |file: &&File| is_gsf(file) && !fold_case(file.path()).ends_with(".gsflib");
        let cache = Arc::default();
        let open = |file: &File| {
            let song = Psf::new(file).map(Arc::new);
            let loads = song.clone().and_then(|it| resolver.chain(&it));
            Self { file: file.clone(), song, loads, cache: Arc::clone(&cache) }
        };
        files.iter().filter(is_song).map(open).collect()
    }

    /// As [`Self::open`], for files that the user gave as a game: there must be a song, and a song
    /// that is alone must load.
    pub fn open_game(files: &[File]) -> Result<Vec<Self>> {
        if let Some(other) = files.iter().find(|file| !Self::recognises(file)) {
            bail!("{}: this is no GSF file or zip, as the others are", other.path().display());
        }
        let songs = Self::open(files)?;
        match (&songs[..], files) {
            ([], [first, ..]) => bail!(
                "{}: there is no song here; give .gsf or .minigsf files, or a zip of them",
                first.path().display()
            ),
            ([song], _) => drop(song.image()?),
            _ => {}
        }
        Ok(songs)
    }

    /// The playable file.
    pub fn file(&self) -> &File {
        &self.file
    }

    /// Every file that is loaded, once each: the song, then its libraries in load order.
    pub fn inputs(&self) -> Result<Vec<&File>> {
        let mut files = vec![&self.file];
        for psf in self.loads()? {
            if files.iter().all(|known| known.path() != psf.file.path()) {
                files.push(&psf.file);
            }
        }
        Ok(files)
    }

    /// Inflates the song and its libraries into a new image.
    pub fn image(&self) -> Result<Image> {
        overlay::assemble(self.loads()?, &self.cache).at(self.file.path().display())
    }

    /// The song's title, or else the name of its file.
    pub fn name(&self) -> String {
        let title = self.psf_tags().and_then(|tags| tags.get("title"));
        title.map_or_else(|| self.file.name().into_owned(), |title| title.replace('\n', " "))
    }

    /// How long the song plays before its fade, if its tags say.
    pub fn length(&self) -> Option<Duration> {
        self.psf_tags()?.time("length").ok()?.filter(|length| !length.is_zero())
    }

    /// The song's credits, fade and volume.
    pub fn tags(&self) -> Tags {
        self.psf_tags().map_or_else(Tags::default, |tags| Tags {
            credits: tags.credits(),
            fade: tags.time("fade").ok().flatten(),
            volume: tags.volume().ok().flatten(),
            ..Tags::default()
        })
    }

    /// The tags that cannot be read, and so count as absent.
    pub fn ignored_tags(&self) -> Vec<Error> {
        let errors =
            |it: &PsfTags| [it.time("length").err(), it.time("fade").err(), it.volume().err()];
        let errors = self.psf_tags().into_iter().flat_map(errors).flatten();
        errors.map(|error| error.at(self.file.path().display())).collect()
    }

    fn psf_tags(&self) -> Option<&PsfTags> {
        self.song.as_ref().ok().map(|psf| &psf.tags)
    }

    fn loads(&self) -> Result<&[Arc<Psf>]> {
        self.loads.as_deref().map_err(Error::clone).at(self.file.path().display())
    }
}
