//! The cycles that the native player spends on each part of a sound.
//!
//! `docs/maniac-mansion.md` says where each entry applies, and what the evidence for it is.

use std::fmt;

use crate::engine::{File, content_lines};
use crate::error::{Error, Place, Result, bail};

/// No loop of an 8-bit routine is longer.
const MAX_CYCLES: u32 = 1_000_000;
/// The shortest instruction that reaches the speaker.
const MIN_GAP_CYCLES: u32 = 4;

macro_rules! table {
    ($($entry:ident $name:literal = $default:literal, $scummvm:literal;)*) => {
        /// An entry of the timing table.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
        pub enum Cost { $($entry),* }

        impl Cost {
            pub const ALL: &[Self] = &[$(Self::$entry),*];

            pub fn name(self) -> &'static str {
                [$($name),*][self as usize]
            }
        }

        impl TimingTable {
            /// The default timings. Types 0, 1 and 6 were measured on the game's code. The other
            /// types use ScummVM's inner loops, plus the cycles that our stand-in spends between
            /// them.
            pub const DEFAULT: Self = Self([$($default),*]);
            /// ScummVM's published formulas, which charge nothing between notes.
            pub const SCUMMVM: Self = Self([$($scummvm),*]);
        }
    };
}

table! {
    // entry                            default, ScummVM
    ByteCounts    "byte_counts"       = 1, 0;
    DelayCount    "delay_count"       = 5, 5;
    Silent        "silent"            = 56, 0;
    EmptyStart    "empty.start"       = 156, 0;
    EmptyRepeat   "empty.repeat"      = 37, 0;
    SweepGap      "sweep.gap"         = 18, 17;
    UpStart       "sweep.up.start"    = 209, 0;
    UpStep        "sweep.up.step"     = 34, 0;
    UpRepeat      "sweep.up.repeat"   = 126, 0;
    UpEnd         "sweep.up.end"      = 36, 0;
    DownStart     "sweep.down.start"  = 208, 0;
    DownStep      "sweep.down.step"   = 36, 0;
    DownRepeat    "sweep.down.repeat" = 130, 0;
    DownEnd       "sweep.down.end"    = 41, 0;
    TonesFirst    "tones.first"       = 12, 12;
    TonesSecond   "tones.second"      = 7, 7;
    TonesNote     "tones.note"        = 62, 0;
    TonesRest     "tones.rest"        = 12_791, 12_791;
    TonesStart    "tones.start"       = 171, 0;
    TonesRepeat   "tones.repeat"      = 121, 0;
    TonesEnd      "tones.end"         = 69, 0;
    ClicksGap     "clicks.gap"        = 9, 9;
    ClicksNote    "clicks.note"       = 57, 0;
    ClicksRest    "clicks.rest"       = 89_471, 89_471;
    ClicksStart   "clicks.start"      = 171, 0;
    ClicksRepeat  "clicks.repeat"     = 121, 0;
    ClicksEnd     "clicks.end"        = 69, 0;
    VoicesTick    "voices.tick"       = 42, 42;
    VoicesMuted   "voices.muted_ticks" = 0, 128;
    VoicesChord   "voices.chord"      = 188, 0;
    VoicesStart   "voices.start"      = 164, 0;
    VoicesRepeat  "voices.repeat"     = 80, 0;
    VoicesEnd     "voices.end"        = 35, 0;
    NoiseFirst    "noise.first"       = 48, 10;
    NoiseSecond   "noise.second"      = 5, 5;
    NoiseMask     "noise.mask"        = 15, 0;
    NoiseStart    "noise.start"       = 158, 0;
    NoiseRepeat   "noise.repeat"      = 72, 0;
    NoiseEnd      "noise.end"         = 33, 0;
}

/// The entries that can be the only cost between two toggles. If one were 0, time would not
/// advance.
const GAPS: [Cost; 7] = [
    Cost::SweepGap,
    Cost::TonesFirst,
    Cost::TonesSecond,
    Cost::ClicksGap,
    Cost::VoicesTick,
    Cost::NoiseFirst,
    Cost::NoiseSecond,
];

/// The cycles that the native player spends on each part of a sound.
///
/// `docs/maniac-mansion.md` lists the entries and the evidence for each value.
///
/// ```
/// use earwitness::scumm::TimingTable;
///
/// let table = TimingTable::parse("clicks.gap = 10  # a plain loop")?;
/// assert_eq!(table.to_string(), "clicks.gap = 10\n");
/// # Ok::<(), earwitness::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct TimingTable([u32; Cost::ALL.len()]);

impl TimingTable {
    pub(super) fn get(&self, cost: Cost) -> u64 {
        self.0[cost as usize].into()
    }

    /// The same table, with ScummVM's muting at the end of each chord if it has none, and otherwise
    /// with none.
    pub(super) fn with_other_muting(mut self) -> Self {
        let ticks = &mut self.0[Cost::VoicesMuted as usize];
        *ticks = if *ticks == 0 { Self::SCUMMVM.0[Cost::VoicesMuted as usize] } else { 0 };
        self
    }

    /// The table that `--timing` names: `default`, `scummvm`, or a file of changes to the default.
    pub(crate) fn named(name: &std::path::Path) -> Result<Self> {
        match name.to_string_lossy().to_lowercase().as_str() {
            "default" => Ok(Self::DEFAULT),
            "scummvm" => Ok(Self::SCUMMVM),
            _ => {
                let file = File::open(name)?;
                if content_lines(file.text()?).next().is_none() {
                    bail!("{}: the table of timings is empty", name.display());
                }
                Self::parse(file.text()?).at(name.display())
            }
        }
    }

    /// Parses lines of `name = cycles`. Entries that are not named keep their default values.
    pub fn parse(text: &str) -> Result<Self> {
        let mut given = [None; Cost::ALL.len()];
        for (number, line) in content_lines(text) {
            let (cost, cycles) = parse_line(line).at(format_args!("line {number}"))?;
            if given[cost as usize].replace(cycles).is_some_and(|earlier| earlier != cycles) {
                bail!("line {number}: `{}` was already given another value", cost.name());
            }
        }
        Ok(Self(std::array::from_fn(|index| given[index].unwrap_or(Self::DEFAULT.0[index]))))
    }

    /// Describes the evidence for this table's timing of a sound type, as a remark on a verdict.
    pub(super) fn evidence(&self, sound_type: u8) -> &'static str {
        match (*self, sound_type) {
            (Self::SCUMMVM, _) => {
                "native timing: ScummVM's published formulas, which charge nothing between notes"
            }
            (Self::DEFAULT, 0 | 1 | 6) => {
                "native timing of types 0, 1 and 6: measured on the game's own code"
            }
            (Self::DEFAULT, _) => {
                "native timing of types 2 to 5: ScummVM's inner loops plus our stand-in's time between \
                 notes; not measured on the game"
            }
            _ => "native timing: a table given with --timing",
        }
    }
}

fn parse_line(line: &str) -> Result<(Cost, u32)> {
    let Some((name, value)) = line.split_once('=') else { bail!("write it as `name = cycles`") };
    let (name, value) = (name.trim(), value.trim());
    let Some(&cost) = Cost::ALL.iter().find(|cost| cost.name().eq_ignore_ascii_case(name)) else {
        bail!("the table has no entry `{name}`");
    };
    let range = match cost {
        Cost::ByteCounts => 0..=1,
        _ if GAPS.contains(&cost) => MIN_GAP_CYCLES..=MAX_CYCLES,
        _ => 0..=MAX_CYCLES,
    };
    let cycles = value.parse().ok().filter(|cycles| range.contains(cycles));
    let (least, most) = range.into_inner();
    let invalid = || {
        Error::new(format!("`{name}` takes a whole number from {least} to {most}, not `{value}`"))
    };
    Ok((cost, cycles.ok_or_else(invalid)?))
}

/// Prints the entries that differ from the default, in the form that [`TimingTable::parse`] reads.
impl fmt::Display for TimingTable {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut changed =
            Cost::ALL.iter().filter(|&&cost| self.get(cost) != Self::DEFAULT.get(cost));
        changed.try_for_each(|&cost| writeln!(f, "{} = {}", cost.name(), self.get(cost)))
    }
}
