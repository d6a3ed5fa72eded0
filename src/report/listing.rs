//! What `list` prints.

use serde_json::{Map, Value, json};

use super::text::{TextReport, count, time};
use crate::Result;
use crate::engine::{Game, Item, Overview};
use crate::harness::Entry;

/// An item, measured with one pass through its loop.
pub struct Listed<'a> {
    /// The item's game and id.
    pub entry: &'a Entry<'a>,
    /// The item's length and loop, or why they could not be measured.
    pub item: Result<Item>,
}

/// Everything that `list` found.
pub struct Listing<'a> {
    /// Each game, with its account of what plays when.
    pub games: Vec<(&'a dyn Game, Overview)>,
    /// The items of all the games.
    pub items: Vec<Listed<'a>>,
}

impl Listing<'_> {
    /// For each game, what was found, a table of its items, and its overview.
    pub fn text(&self) -> String {
        let mut lines = TextReport::default();
        for &(game, ref overview) in &self.games {
            if !lines.0.is_empty() {
                lines.push("");
            }
            let head = [("system", game.platform().system().to_owned()), ("driver", game.driver())];
            for (label, text) in head.into_iter().chain(game.about().details) {
                lines.push(&format!("{label:<11} {text}"));
            }
            let items: Vec<_> = self.items.iter().filter(|it| it.entry.belongs_to(game)).collect();
            let width = items.iter().map(|it| it.entry.id.chars().count()).fold(5, usize::max);
            lines.push("");
            lines.push(&format!("{:>width$}  {:>9}  {:<26} what", "id", "length", "loop"));
            for listed in &items {
                lines.push(&format!("{:>width$}  {}", listed.entry.id, columns(listed)));
            }
            lines.push(&count(items.len() as u64, "item"));
            if !overview.lines.is_empty() {
                lines.push("");
                overview
                    .lines
                    .iter()
                    .skip_while(|line| line.is_empty())
                    .for_each(|line| lines.push(line));
            }
        }
        lines.0
    }

    /// `{"system", "driver", "items": [{"id", ...}]}`. For several games, the names are joined by
    /// commas and each item says which system is its own.
    pub fn json(&self) -> Value {
        let games = || self.games.iter().map(|&(game, _)| game);
        let joined =
            |name: fn(&dyn Game) -> String| games().map(name).collect::<Vec<_>>().join(", ");
        let details = games()
            .flat_map(|game| game.about().details)
            .map(|(name, text)| (name.into(), text.into()));
        let mut json = json!({
            "system": joined(|game| game.platform().system().to_owned()),
            "driver": joined(|game| game.driver()),
            "details": details.collect::<Map<_, _>>(),
            "items": self.items.iter().map(item_json).collect::<Vec<_>>(),
        });
        for (name, value) in self.games.iter().flat_map(|(_, overview)| &overview.json) {
            json[name] = value.clone();
        }
        json
    }
}

fn columns(Listed { entry, item }: &Listed) -> String {
    let (time, label) = (|cycles| time(entry.game.clock().seconds(cycles)), label(entry));
    match item {
        Ok(item) => {
            let looping = item
                .looping
                .map(|it| format!("{} from {}", time(it.cycles), time(it.start_cycles)));
            format!("{:>9}  {:<26} {label}", time(item.cycles), looping.as_deref().unwrap_or("-"))
        }
        Err(error) if label.is_empty() => format!("error: {error}"),
        Err(error) => format!("error: {error} [{label}]"),
    }
}

/// The item's type and name, as far as it has them.
fn label(entry: &Entry) -> String {
    let kind = entry.game.tags(&entry.id).item_type.map(|kind| format!("type {kind}"));
    kind.into_iter().chain(entry.name()).collect::<Vec<_>>().join(": ")
}

fn item_json(Listed { entry, item }: &Listed) -> Value {
    let seconds = |cycles| entry.game.clock().seconds(cycles);
    let mut json = json!({ "id": entry.id, "system": entry.game.platform().system(), "name": entry.name(), "type": entry.game.tags(&entry.id).item_type });
    match item {
        Ok(item) => {
            json["seconds"] = json!(seconds(item.cycles));
            json["loop"] = json!(item.looping.map(
                |it| json!({ "start": seconds(it.start_cycles), "seconds": seconds(it.cycles) })
            ));
        }
        Err(error) => json["error"] = json!(error.to_string()),
    }
    json
}
