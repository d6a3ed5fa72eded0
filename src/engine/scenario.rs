//! What the player does: lines of `TIME VERB ARGS`. Each driver has its own verbs.

use std::time::Duration;

use serde_json::{Map, Value};

use super::{File, Options, content_lines, parse_time};
use crate::error::{Error, Place, Result, bail};
use crate::trace::{MAX_RUN, too_long};

/// It is kept in a trace's header, which is one line.
const MAX_BYTES: usize = 256 << 10;

/// A scenario whose times and verbs have not yet been read in a driver's terms. As an option, it
/// gives the game one item, which follows it.
#[derive(Clone, Debug)]
pub struct Scenario {
    name: String,
    /// Each with its line's number, in lower case and without its comment.
    lines: Vec<(usize, String)>,
}

impl Options for Scenario {
    fn first_given(&self) -> Option<&'static str> {
        Some("--scenario")
    }
}

impl Scenario {
    /// The id of the one item that a scenario makes.
    pub const ID: &str = "scenario";

    /// Reads a file.
    pub fn new(file: &File) -> Result<Self> {
        let name = file.path().display().to_string();
        // Comments and blank lines may make the file larger than what is kept of it.
        let too_large = || {
            Error::new(format!(
                "{name}: the scenario is longer than the limit of {} KiB",
                MAX_BYTES >> 10
            ))
        };
        if file.size() > 16 * MAX_BYTES as u64 {
            return Err(too_large());
        }
        let tidy =
            |line: &str| line.split_whitespace().collect::<Vec<_>>().join(" ").to_lowercase();
        let lines: Vec<_> =
            content_lines(file.text()?).map(|(number, line)| (number, tidy(line))).collect();
        if lines.is_empty() {
            bail!("{name}: the scenario is empty");
        }
        if lines.iter().map(|(_, text)| text.len()).sum::<usize>() > MAX_BYTES {
            return Err(too_large());
        }
        Ok(Self { name, lines })
    }

    /// The scenario as a header's `options` hold it.
    pub fn to_option(&self) -> (String, Value) {
        let lines: Vec<&str> = self.lines.iter().map(|(_, text)| text.as_str()).collect();
        (Self::ID.to_owned(), lines.join("\n").into())
    }

    /// The inverse of [`Self::to_option`].
    pub fn from_options(options: &Map<String, Value>) -> Result<Option<Self>> {
        let text = options.get(Self::ID).and_then(Value::as_str);
        text.map(|text| Self::new(&File::new("header: scenario", text))).transpose()
    }

    /// Calls `act` with each line's tick, verb and arguments, and returns the tick of `end`.
    /// `ticks` converts a time in seconds. Errors get the file's name and the line.
    pub fn walk(
        &self,
        ticks: impl Fn(Duration) -> u64,
        mut act: impl FnMut(u64, &str, &[&str]) -> Result<()>,
    ) -> Result<Option<u64>> {
        let (mut latest, mut end) = (0, None);
        for (number, line) in &self.lines {
            let mut step = || {
                let words: Vec<&str> = line.split(' ').collect();
                let [time, verb, arguments @ ..] = &words[..] else {
                    bail!("a line is `TIME VERB ARGS`")
                };
                let tick = match time.strip_suffix('t') {
                    Some(count) => count
                        .parse()
                        .map_err(|_| Error::new(format!("`{time}` is no number of ticks")))?,
                    None => ticks(parse_time(time)?),
                };
                if tick > ticks(MAX_RUN) {
                    return Err(too_long(format_args!("`{time}`")));
                }
                if end.is_some() {
                    bail!("this comes after `end`");
                }
                if tick < std::mem::replace(&mut latest, tick) {
                    bail!("`{time}` is earlier than the line before; times count from the start");
                }
                if *verb == "end" && arguments.is_empty() {
                    end = Some(tick);
                    return Ok(());
                }
                act(tick, verb, arguments)
            };
            step().at(format_args!("{}: line {number}", self.name))?;
        }
        Ok(end)
    }
}

/// Reads a decimal number, or a hexadecimal one after `0x` or `$`, that must lie in `range`.
pub fn parse_number(text: &str, range: std::ops::RangeInclusive<i64>) -> Result<i64> {
    let text = text.trim().to_lowercase();
    let digits = text.strip_prefix("0x").or(text.strip_prefix('$'));
    match digits.map_or_else(|| text.parse(), |digits| i64::from_str_radix(digits, 16)) {
        Ok(number) if range.contains(&number) => Ok(number),
        Ok(_) => bail!("`{text}` is not from {} to {}", range.start(), range.end()),
        Err(_) => bail!("`{text}` is no number; write hexadecimal with 0x"),
    }
}
