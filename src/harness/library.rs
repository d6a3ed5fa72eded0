//! Recognises the user's files, and picks items from them.

use std::path::Path;

use super::Entry;
use crate::audio::Codec;
use crate::engine::{Driver, File, Game, Registry, Scenario, Setup};
use crate::error::{Result, bail};
use crate::text::short_list;

/// One game, or all the bundled demos.
pub struct Library {
    games: Vec<Box<dyn Game>>,
}

impl Library {
    /// Recognises `files` by their contents. With none, opens the bundled demos.
    pub fn open(files: &[File], setup: &Setup) -> Result<Self> {
        Self::open_in(&Registry::builtin(), files, setup)
    }

    /// As [`Self::open`], among the drivers of `registry`.
    pub fn open_in(registry: &Registry, files: &[File], setup: &Setup) -> Result<Self> {
        let Some(first) = files.first() else { return Self::demos(registry, setup) };
        let folder = files.iter().find(|file| file.is_folder());
        let can_open =
            |driver: &&dyn Driver| folder.is_none() || driver.seeks_in_folders().is_some();
        for driver in registry.drivers().filter(can_open) {
            if let Some(game) = driver.open(files, setup)? {
                return Ok(Self { games: vec![game] });
            }
        }
        if let Some(folder) = folder {
            let sought: Vec<_> = registry.drivers().filter_map(Driver::seeks_in_folders).collect();
            let cause = if sought.is_empty() {
                "no registered driver opens a folder".to_owned()
            } else {
                format!("this folder holds no {}", sought.join(" or "))
            };
            bail!(
                NotRecognised,
                "{}: {cause}; give a game's files by name",
                folder.path().display()
            );
        }
        let name = first.path().display();
        if registry.is_trace(first) {
            bail!(
                NotRecognised,
                "{name}: this looks like a trace, not a game; traces go to diff, verify, render, play, export or --against"
            );
        }
        if Codec::of(first.head()).is_some() {
            bail!(
                NotRecognised,
                "{name}: this is a recording, not a game; recordings go to diff or --against"
            );
        }
        if let Some(advice) = registry.drivers().find_map(|driver| driver.advice(first)) {
            bail!(NotRecognised, "{name}: {advice}");
        }
        let accepted: Vec<&str> = registry.drivers().map(Driver::accepts).collect();
        bail!(NotRecognised, "{name}: not recognised; expected {}", accepted.join(", or "))
    }

    /// The demos to which `setup` applies. A scenario goes to the first that can follow it.
    fn demos(registry: &Registry, setup: &Setup) -> Result<Self> {
        let demos = registry.drivers().filter_map(|driver| driver.demo(setup).transpose());
        if setup.get::<Scenario>().is_none() {
            let games = demos.collect::<Result<Vec<_>>>()?;
            if games.is_empty() {
                bail!(Usage, "these options apply to none of the bundled demos; give FILES");
            }
            return Ok(Self { games });
        }
        let mut causes = Vec::new();
        for demo in demos {
            match demo {
                Ok(game) => return Ok(Self { games: vec![game] }),
                Err(error) => causes.push(error.to_string()),
            }
        }
        causes.dedup();
        bail!("no bundled demo can follow the scenario: {}", causes.join("; or "))
    }

    /// As [`Self::open`], for one file on disk and no options.
    pub fn open_path(path: impl AsRef<Path>) -> Result<Self> {
        Self::open(&[File::open(path.as_ref())?], &Setup::default())
    }

    /// Its games.
    pub fn games(&self) -> impl Iterator<Item = &dyn Game> {
        self.games.iter().map(Box::as_ref)
    }

    /// Every item.
    pub fn entries(&self) -> Vec<Entry<'_>> {
        self.games()
            .flat_map(|game| game.ids().into_iter().map(move |id| Entry { game, id }))
            .collect()
    }

    /// The item with this id or, if there is none, with this name. Letter case and leading zeros do
    /// not matter.
    pub fn entry(&self, id: &str) -> Result<Entry<'_>> {
        let wanted = id.trim().parse::<u32>().map_or(id.trim().to_owned(), |n| n.to_string());
        let mut entries = self.entries();
        let find =
            |id: &str| entries.iter().position(|it| it.id.to_uppercase() == id.to_uppercase());
        let index = match find(id).or_else(|| find(&wanted)) {
            None => named(&entries, id.trim())?,
            found => found,
        };
        let Some(index) = index else {
            let example =
                entries.first().map(|it| format!(", such as {}", it.id)).unwrap_or_default();
            bail!(
                NoSuchItem,
                "there is no item `{id}`; `earwitness list` shows the {} that there are{example}",
                entries.len()
            )
        };
        Ok(entries.swap_remove(index))
    }

    /// The items with these ids or names, each once; with no ids, all.
    pub fn select(&self, ids: &[String]) -> Result<Vec<Entry<'_>>> {
        let mut entries = if ids.is_empty() { self.entries() } else { Vec::new() };
        for id in ids {
            let entry = self.entry(id)?;
            if entries.iter().all(|known| known.id != entry.id) {
                entries.push(entry);
            }
        }
        if entries.is_empty() {
            bail!("the files hold no item");
        }
        Ok(entries)
    }
}

/// The index of the one entry that has this name.
fn named(entries: &[Entry], name: &str) -> Result<Option<usize>> {
    let (wanted, all) = (name.to_uppercase(), 0..entries.len());
    let has_name =
        |&index: &usize| entries[index].name().is_some_and(|it| it.to_uppercase() == wanted);
    let found: Vec<usize> = all.filter(has_name).collect();
    if found.len() > 1 {
        let ids = short_list(found.iter().map(|&index| &entries[index].id), 5);
        bail!(Usage, "{} items have the name `{name}`; give an id: {ids}", found.len());
    }
    Ok(found.first().copied())
}
