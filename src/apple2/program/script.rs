//! What a scenario does to a running Apple II: it presses keys and changes disks.

use crate::apple2::{Machine, key_code};
use crate::engine::{Scenario, parse_number};
use crate::error::{Result, bail};
use crate::trace::Clock;

/// A scenario in the Apple II's terms.
#[derive(Clone, Debug, Default)]
pub struct Script {
    /// The cycle and code of each key press, earliest first.
    pub keys: Vec<(u64, u8)>,
    /// The cycle of each change of disk, with the drive and the disk, which count from 0.
    disk_changes: Vec<(u64, usize, usize)>,
    /// The cycle at which the run stops.
    pub end: Option<u64>,
}

impl Script {
    /// Reads a scenario for a machine that has this many `disks`. With no scenario, nothing happens.
    pub fn new(scenario: Option<&Scenario>, clock: Clock, disks: usize) -> Result<Self> {
        let (mut keys, mut disk_changes) = (Vec::new(), Vec::new());
        let act = |cycle, verb: &str, arguments: &[&str]| {
            let index =
                |text, count: usize| parse_number(text, 1..=count as i64).map(|it| it as usize - 1);
            match (verb, arguments) {
                ("key", _) => keys.push((cycle, key_code(arguments)?)),
                ("disk", _) if disks == 0 => bail!("no 5.25-inch disk was given"),
                ("disk", [disk]) => disk_changes.push((cycle, 0, index(disk, disks)?)),
                ("disk", [disk, "drive", drive]) => {
                    disk_changes.push((cycle, index(drive, 2)?, index(disk, disks)?))
                }
                _ => bail!(
                    "for a 6502 program, a line is `TIME key CHAR`, `TIME disk N`, `TIME disk N drive 2` or `TIME end`"
                ),
            }
            Ok(())
        };
        let end = scenario.map(|it| it.walk(|time| clock.cycles(time), act)).transpose()?.flatten();
        Ok(Self { keys, disk_changes, end })
    }

    /// Queues its presses and changes on `machine`, whose drives are already connected.
    pub fn queue(&self, machine: &mut Machine) {
        self.keys.iter().for_each(|&(cycle, code)| machine.press_key(cycle, code));
        self.disk_changes
            .iter()
            .for_each(|&(cycle, drive, disk)| machine.change_disk(cycle, drive, disk));
    }
}
