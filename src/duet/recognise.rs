//! Recognises the Electric Duet player, and finds the songs that go with it.

use super::game::{DRIVER, NamedSong, PLAYER_OPTION, SONG_OPTION, Songs};
use super::player::Player;
use super::song::{self, Song};
use crate::apple2::disk::DiskImage;
use crate::apple2::{Apple2, Apple2Options, Binary, ProgramOptions, Script};
use crate::engine::{Driver, File, FromPowerOn, Game, Options, Platform, Scenario, Setup};
use crate::error::{Place, Result, bail};
use crate::text::short_list;
use crate::trace::Header;

/// Electric Duet, if the files or a disk among them hold its player.
pub struct Duet;

/// Our own songs, which a player that comes alone plays.
fn bundled_songs() -> Vec<File> {
    macro_rules! songs {
        ($($name:literal),*) => {
            vec![$(File::new($name, include_bytes!(concat!("../../roms/apple2/duet/", $name)))),*]
        };
    }
    songs!("round.ed", "widths.ed", "pages.ed")
}

/// A file that was given, or one on a disk that was.
struct Candidate {
    name: String,
    file: File,
    is_on_disk: bool,
    binary: Result<Binary>,
}

fn candidates(files: &[File]) -> Result<Vec<Candidate>> {
    let mut found = Vec::new();
    for file in files {
        let candidate =
            |name, is_on_disk, binary| Candidate { name, file: file.clone(), is_on_disk, binary };
        match DiskImage::open(file)? {
            Some(disk) => {
                let catalog = disk.binaries().at(file.path().display())?;
                found.extend(catalog.into_iter().map(|it| candidate(it.name, true, it.binary)));
            }
            None => {
                found.push(candidate(file.name().into_owned(), false, Binary::of_file(file, None)))
            }
        }
    }
    Ok(found)
}

fn take_player(candidates: &mut Vec<Candidate>) -> Option<(Player, Candidate)> {
    let find = |(index, it): (usize, &Candidate)| {
        Some((index, Player::find(&it.binary.as_ref().ok()?.bytes)?))
    };
    let (index, player) = candidates.iter().enumerate().find_map(find)?;
    Some((player, candidates.remove(index)))
}

impl Candidate {
    /// Reads it as a song. `place` gives the address from the file's own, and the song's length.
    fn into_song(self, place: impl Fn(Option<u16>, usize) -> u16) -> NamedSong {
        let song = self.binary.and_then(|Binary { address, bytes }| {
            Song::new(&bytes, place(address, song::length(&bytes).unwrap_or(0))).at(&self.name)
        });
        NamedSong { id: self.name, file: self.file, song }
    }
}

impl Driver for Duet {
    fn platform(&self) -> &'static dyn Platform {
        &Apple2
    }

    fn accepts(&self) -> &'static str {
        "the Electric Duet player with its songs"
    }

    fn open(&self, files: &[File], setup: &Setup) -> Result<Option<Box<dyn Game>>> {
        if setup.options::<ProgramOptions>().first_given().is_some()
            || setup.get::<FromPowerOn>().is_some()
        {
            return Ok(None);
        }
        let mut others = candidates(files)?;
        let Some((player, holder)) = take_player(&mut others) else { return Ok(None) };
        let is_song = |it: &Candidate| {
            !it.is_on_disk || it.binary.as_ref().is_ok_and(|it| song::is_song(&it.bytes))
        };
        let (mut songs, programs): (Vec<_>, Vec<_>) = others.into_iter().partition(is_song);
        let mut notes = Vec::new();
        if songs.is_empty() {
            // A program that has the player within it also has songs of its own to play.
            if holder.is_on_disk
                || !programs.is_empty()
                || !holder.binary.is_ok_and(|it| Player::fills(it.bytes.len()))
            {
                return Ok(None);
            }
            songs = candidates(&bundled_songs())?;
            notes.push("no song was given, so the player plays our own".to_owned());
        }
        if !programs.is_empty() {
            let names = short_list(programs.iter().map(|it| &it.name), 5);
            notes.push(format!(
                "--programs runs the files that do not look like Electric Duet songs: {names}"
            ));
        }
        if let Some((_, twice)) = songs.iter().enumerate().find(|&(index, song)| {
            songs[..index].iter().any(|it| it.name.eq_ignore_ascii_case(&song.name))
        }) {
            bail!(
                Usage,
                "{}: two songs have the name `{}`",
                twice.file.path().display(),
                twice.name
            );
        }
        setup
            .allow_only::<(Apple2Options, Scenario)>("Electric Duet, unless --programs is given")?;
        let (clock, scenario) = (setup.options::<Apple2Options>().clock(), setup.get::<Scenario>());
        let place = |own, length| player.song_address(own, length);
        Ok(Some(Box::new(Songs {
            items: songs.into_iter().map(|it| it.into_song(place)).collect(),
            player_address: player.address,
            player: Some(player),
            player_file: holder.file.identity()?,
            notes,
            clock,
            script: Script::new(scenario, clock, 0)?,
            scenario: scenario.cloned(),
        })))
    }

    fn reopen(&self, header: &Header, files: &[File], _: &Setup) -> Result<Option<Box<dyn Game>>> {
        let (Some(DRIVER), Some(id), Some(player_file), Some(song_file)) =
            (header.driver.as_deref(), &header.item, header.inputs.first(), header.inputs.last())
        else {
            return Ok(None);
        };
        let address = |name| u16::try_from(header.options.get(name)?.as_u64()?).ok();
        let [Some(player_address), Some(song_address)] = [PLAYER_OPTION, SONG_OPTION].map(address)
        else {
            bail!("header: the options `{PLAYER_OPTION}` and `{SONG_OPTION}` must be addresses")
        };
        let files = [files, &bundled_songs()].concat();
        let within = |input| {
            candidates(&File::find_all(&files, std::slice::from_ref(input)).unwrap_or_default())
        };
        let Some(song) = within(song_file)?.into_iter().find(|it| it.name == *id) else {
            return Ok(None);
        };
        let (clock, scenario) =
            (Apple2::exact_clock_of(header)?, Scenario::from_options(&header.options)?);
        Ok(Some(Box::new(Songs {
            items: vec![song.into_song(|_, _| song_address)],
            player_address,
            player: take_player(&mut within(player_file)?).map(|(player, _)| player),
            player_file: player_file.clone(),
            notes: Vec::new(),
            clock,
            script: Script::new(scenario.as_ref(), clock, 0)?,
            scenario,
        })))
    }
}
