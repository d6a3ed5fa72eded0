//! Criteria from a file that a port keeps in its repository. `docs/levels.md` gives its form.

use crate::engine::{File, content_lines, parse_time};
use crate::error::{Place, Result, bail};
use crate::trace::{Criteria, Pattern};

/// Each pattern is tried on every name, and real files have a few dozen.
const MAX_BYTES: u64 = 64 << 10;

impl Criteria {
    /// Reads a rules file, whose lines are `level`, `ignore`, `only`, `align`, `from` or `tolerance`,
    /// each with its value as on the command line.
    pub fn of_file(file: &File) -> Result<Self> {
        let name = file.path().display();
        if file.size() > MAX_BYTES {
            bail!(
                Limit,
                "{name}: a rules file is larger than the limit of {} KiB",
                MAX_BYTES >> 10
            );
        }
        let (mut criteria, mut settings) = (Self::default(), Vec::new());
        for (number, line) in content_lines(file.text()?) {
            criteria.take_line(line, &mut settings).at(format_args!("line {number}")).at(&name)?;
        }
        Ok(criteria)
    }

    /// `settings` are those that earlier lines have given.
    fn take_line(&mut self, line: &str, settings: &mut Vec<String>) -> Result<()> {
        let is_separator = |it: char| it.is_whitespace() || "=:".contains(it);
        let (word, value) = line.split_once(is_separator).unwrap_or((line, ""));
        let (word, value) =
            (word.trim_start_matches('-').to_lowercase(), value.trim_start_matches(is_separator));
        let value = value.trim_matches(['"', '\'']);
        let patterns = || {
            let words = value.split(|it: char| it.is_whitespace() || it == ',');
            words.filter(|it| !it.is_empty()).map(str::parse).collect::<Result<Vec<Pattern>>>()
        };
        match &*word {
            "ignore" | "only" | "level" | "align" | "from" | "tolerance" if value.is_empty() => {
                bail!("`{word}` needs a value")
            }
            "ignore" => self.ignore.extend(patterns()?),
            "only" => self.only.extend(patterns()?),
            _ if settings.contains(&word) => bail!("`{word}` is given twice"),
            "level" => self.level = value.parse()?,
            "align" => self.align = value.parse()?,
            "from" => self.from = Some(parse_time(value)?),
            "tolerance" => self.tolerance_db = Some(parse_decibels(value)?),
            _ => bail!("`{word}` is no rule; use level, ignore, only, align, from or tolerance"),
        }
        settings.push(word);
        Ok(())
    }
}

/// A depth is below 0, whether or not the user writes the sign.
pub(crate) fn parse_decibels(text: &str) -> Result<f64> {
    match text.to_lowercase().trim().trim_end_matches("db").trim().replace(',', ".").parse::<f64>()
    {
        Ok(depth) if depth.is_finite() => Ok(-depth.abs()),
        _ => bail!("`{text}` is no depth; write it in dB, such as -60"),
    }
}
