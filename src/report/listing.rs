//! What `list` prints.

use serde_json::{Map, Value, json};

use super::text::{Lines, count, time};
use crate::Result;
use crate::engine::{Game, Item};
use crate::harness::Entry;

/// An item, measured with one pass through its loop.
pub struct Listed<'a> {
    /// Which.
    pub entry: &'a Entry<'a>,
    /// Its extent, or why it has none.
    pub item: Result<Item>,
}

/// Runs of items that belong to one game.
fn by_game<'a>(items: &'a [Listed<'a>]) -> impl Iterator<Item = (&'a dyn Game, &'a [Listed<'a>])> {
    let groups = items.chunk_by(|a, b| std::ptr::addr_eq(a.entry.game, b.entry.game));
    groups.map(|group| (group[0].entry.game, group))
}

/// For each game, what was found and a table of its items.
pub fn listing_text(items: &[Listed]) -> String {
    let mut lines = Lines::default();
    for (game, items) in by_game(items) {
        if !lines.0.is_empty() {
            lines.push("");
        }
        let head = [("system", game.system().name().to_owned()), ("driver", game.driver())];
        for (label, text) in head.into_iter().chain(game.details()) {
            lines.push(&format!("{label:<10} {text}"));
        }
        lines.push("");
        lines.push(&format!("{:>5}  {:>9}  {:<26} what", "id", "length", "loop"));
        for Listed { entry, item } in items {
            let time = |cycles| time(game.clock().seconds(cycles));
            let columns = match item {
                Ok(item) => {
                    let looping = item
                        .looping
                        .map(|it| format!("{} from {}", time(it.cycles), time(it.start_cycles)));
                    let (looping, name) = (looping.unwrap_or("-".to_owned()), label(entry));
                    format!("{:>9}  {looping:<26} {name}", time(item.cycles))
                }
                Err(error) => format!(
                    "error: {error}{}",
                    Some(label(entry))
                        .filter(|it| !it.is_empty())
                        .map(|it| format!(" [{it}]"))
                        .unwrap_or_default()
                ),
            };
            lines.push(&format!("{:>5}  {columns}", entry.id));
        }
        lines.push(&count(items.len() as u64, "item"));
    }
    lines.0
}

/// The item's type and name, as far as it has them.
fn label(entry: &Entry) -> String {
    let kind = entry.game.item_type(&entry.id).map(|kind| format!("type {kind}"));
    kind.into_iter().chain(entry.name()).collect::<Vec<_>>().join(": ")
}

/// `{"system", "driver", "items": [{"id", ...}]}`. For several games, the names are joined by
/// commas and each item says which system is its own.
pub fn listing_json(items: &[Listed]) -> Value {
    let joined = |name: fn(&dyn Game) -> String| {
        by_game(items).map(|it| name(it.0)).collect::<Vec<_>>().join(", ")
    };
    let details = by_game(items).flat_map(|(game, _)| game.details());
    json!({
        "system": joined(|game| game.system().name().to_owned()),
        "driver": joined(|game| game.driver()),
        "details": details.map(|(name, text)| (name.to_owned(), text.into())).collect::<Map<_, _>>(),
        "items": items.iter().map(item_json).collect::<Vec<_>>(),
    })
}

fn item_json(Listed { entry, item }: &Listed) -> Value {
    let seconds = |cycles| entry.game.clock().seconds(cycles);
    let mut json = json!({ "id": entry.id, "system": entry.game.system().name(), "name": entry.name(), "type": entry.game.item_type(&entry.id) });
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
