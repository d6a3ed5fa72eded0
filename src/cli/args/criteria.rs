//! What is compared, and how strictly.

use std::path::PathBuf;
use std::time::Duration;

use clap::builder::{PossibleValuesParser, TypedValueParser};

use crate::Result;
use crate::engine::{File, parse_time};
use crate::harness::parse_decibels;
use crate::trace::{Align, Criteria, Kind, Level, Pattern};

#[derive(clap::Args)]
#[command(next_help_heading = "What is compared")]
pub struct CriteriaArgs {
    /// Every event, what can be heard, or only the notes [default: exact]
    #[arg(long, ignore_case = true, value_parser = PossibleValuesParser::new(["exact", "audible", "notes"]).try_map(|it| it.parse::<Level>()))]
    level: Option<Level>,
    /// Only these kinds of event, such as write,mix [default: all]
    #[arg(long, value_name = "KINDS", value_delimiter = ',')]
    pub kinds: Option<Vec<Kind>>,
    /// Leave out the kinds, registers or fields that match, such as mix, 'DMA*' or 'pcm*.fraction'
    #[arg(long, value_name = "PATTERN", value_delimiter = ',')]
    ignore: Vec<Pattern>,
    /// Compare only the kinds, registers or fields that match
    #[arg(long, value_name = "PATTERN", value_delimiter = ',')]
    only: Vec<Pattern>,
    /// Pair events by their time, or only by their order [default: time]
    #[arg(long, ignore_case = true, value_parser = PossibleValuesParser::new(["time", "order"]).try_map(|it| it.parse::<Align>()))]
    align: Option<Align>,
    /// Begin comparing at this time, as 90, 1.5 or 2:30
    #[arg(long, value_name = "TIME", value_parser = parse_time)]
    from: Option<Duration>,
    /// Recordings, or the `mix` of traces, are the same if they null at least this deep everywhere, such as -60 [default: only if bit-exact]
    #[arg(long, value_name = "DB", allow_hyphen_values = true, value_parser = parse_decibels)]
    tolerance: Option<f64>,
    /// Take --level, --ignore, --only, --align, --from and --tolerance from this file too
    #[arg(long, value_name = "FILE")]
    rules: Option<PathBuf>,
    /// List every distinct difference, and not only the first
    #[arg(long)]
    all: bool,
}

impl CriteriaArgs {
    /// The command line adds to the patterns of a rules file, and overrides its other lines.
    pub fn read(&self) -> Result<Criteria> {
        let file = self.rules.as_deref().map(|path| Criteria::of_file(&File::open(path)?));
        let file = file.transpose()?.unwrap_or_default();
        let criteria = Criteria {
            level: self.level.unwrap_or(file.level),
            ignore: [file.ignore, self.ignore.clone()].concat(),
            only: [file.only, self.only.clone()].concat(),
            align: self.align.unwrap_or(file.align),
            from: self.from.or(file.from),
            tolerance_db: self.tolerance.or(file.tolerance_db),
            lists_all: self.all,
        };
        criteria.check()?;
        Ok(criteria)
    }
}
