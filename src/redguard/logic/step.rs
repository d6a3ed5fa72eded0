//! A scenario's verbs, as the steps that the engine takes for them.

use std::fmt;

use crate::cd::CLOCK;
use crate::engine::{parse_number, parse_time};
use crate::error::{Result, bail};
use crate::redguard::config::Config;

const FIRST_WORLD: u32 = 0;
const FORMS: [&str; 8] = [
    "book",
    "new-game [INTRO [LOAD]]",
    "world N [LOAD]",
    "load-save N [LOAD]",
    "movie SECONDS",
    "credits SECONDS",
    "escape",
    "end",
];

/// Something that the engine does outside its main loop.
#[derive(Clone, Copy)]
pub enum GameStep {
    Book,
    Escape,
    Movie,
    Credits,
    Load { world: u32, from_save: bool },
}

impl fmt::Display for GameStep {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Book | Self::Escape => f.write_str("a key press"),
            Self::Movie => f.write_str("a movie"),
            Self::Credits => f.write_str("the credits scroll"),
            Self::Load { world, .. } => write!(f, "the load of world {world}"),
        }
    }
}

/// The steps of one line, each with its length in samples.
pub fn parse(verb: &str, arguments: &[&str], config: &Config) -> Result<Vec<(GameStep, u64)>> {
    // Times round up and lengths round down, so that a line at the very end of a step never falls
    // within the step.
    let length = |index: usize| -> Result<u64> {
        let time = parse_time(arguments.get(index).unwrap_or(&"0"))?;
        Ok((time.as_nanos() * u128::from(CLOCK.0) / 1_000_000_000) as u64)
    };
    let load = |world, from_save| -> Result<_> {
        config.redbook(world)?;
        Ok((GameStep::Load { world, from_save }, length(1)?))
    };
    Ok(match (verb, arguments) {
        ("book", []) => vec![(GameStep::Book, 0)],
        ("escape", []) => vec![(GameStep::Escape, 0)],
        ("movie", [_]) => vec![(GameStep::Movie, length(0)?)],
        ("credits", [_]) => vec![(GameStep::Credits, length(0)?)],
        ("new-game", [] | [_] | [_, _]) => {
            vec![(GameStep::Movie, length(0)?), load(FIRST_WORLD, false)?]
        }
        ("world" | "load-save", [number] | [number, _]) => {
            vec![load(parse_number(number, 0..=u32::MAX.into())? as u32, verb == "load-save")?]
        }
        _ => match FORMS.iter().find(|form| form.split(' ').next() == Some(verb)) {
            Some(form) => bail!("write this as `TIME {form}`"),
            None => bail!("`{verb}` is no verb of Redguard, which has: {}", FORMS.join(", ")),
        },
    })
}
