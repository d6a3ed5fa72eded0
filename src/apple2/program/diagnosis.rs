//! Explains a program's run: why it was silent, and how it may differ from one on a real machine.

use crate::apple2::{Halt, InexactRoutine, Machine};
use crate::error::Error;
use crate::text::short_list;
use crate::trace::{Header, Reference};

/// A program that has read the keyboard within this many cycles may be waiting for it.
const RECENT_POLL_CYCLES: u64 = 1_000_000;
/// ProDOS installs itself within about 3 s. This is 10.
const START_UP_CYCLES: u64 = 10_000_000;
const SHOWN_ROUTINES: usize = 8;
const SHOWN_SCREEN_LINES: usize = 3;

/// How a run came to its end.
pub(super) enum Ending {
    Returned,
    Halted(Halt),
    /// It lasted for as long as it was allowed to.
    Reached,
    Failed(Error),
}

/// What a program that made no sound seems to need. `is_starting` says that the machine's start-up
/// never got as far as the program.
pub(super) fn cause_of_silence(
    machine: &Machine,
    ending: &Ending,
    is_starting: bool,
) -> Option<String> {
    let waits = match ending {
        Ending::Failed(_) => return None,
        Ending::Halted(halt) => *halt == Halt::WaitingForKey,
        Ending::Reached => {
            machine.cycles_since_unanswered_key_poll().is_some_and(|age| age < RECENT_POLL_CYCLES)
        }
        Ending::Returned => false,
    };
    let stopped = "the boot stopped before it came to a program; if that needs an enhanced IIe, give --cpu 65c02";
    let key = "the program is reading the keyboard, and a --scenario with a line such as `1 key return` presses a key";
    let causes = [
        (is_starting && (!matches!(ending, Ending::Reached) || machine.now() > START_UP_CYCLES))
            .then(|| stopped.to_owned()),
        waits.then(|| key.to_owned()),
        machine.absent_hardware().map(|it| it.to_string()),
    ];
    let causes =
        causes.into_iter().flatten().reduce(|first, second| format!("{first}; also, {second}"))?;
    Some(format!("the speaker made no sound: {causes}{}", screen(machine)))
}

/// The last lines of text, which often say what a program wants.
fn screen(machine: &Machine) -> String {
    let lines = machine.screen_text();
    let last = lines[lines.len().saturating_sub(SHOWN_SCREEN_LINES)..].join(" / ");
    if last.is_empty() { last } else { format!("; the screen ends with \"{last}\"") }
}

/// Says in `header` how the run may differ from one on a real machine. `last_toggle` is the
/// program's own.
pub(super) fn add_caveats(
    header: &mut Header,
    machine: &Machine,
    ending: &Ending,
    last_toggle: Option<u64>,
) {
    let is_between =
        |it: &&InexactRoutine| it.first_after_toggle.is_some_and(|t| Some(t) < last_toggle);
    let (between, outside): (Vec<_>, Vec<_>) =
        machine.inexact_routines().iter().partition(is_between);
    let names = |routines: &[&InexactRoutine]| {
        short_list(routines.iter().map(|it| it.name), SHOWN_ROUTINES)
    };
    if !between.is_empty() {
        header.reference = Reference::StandIn;
        header.caveats.push(format!(
            "the timing is not a real machine's: our substitutes for {} ran between toggles, and \
             take other cycles; --rom FILE runs your own ROM",
            names(&between)
        ));
    } else if !outside.is_empty() {
        header.caveats.push(format!(
            "the time before the program's first toggle, or after its last, is not a real \
             machine's: our substitutes for {} ran there, and take other cycles",
            names(&outside)
        ));
    }
    if let Some((address, opcode)) = machine.cmos_lookalike() {
        header.caveats.push(format!(
            "the 6502 ran ${opcode:02X} at ${address:04X} as an undocumented NOP; if the program is \
             for the 65C02, give --cpu 65c02"
        ));
    }
    if matches!(ending, Ending::Halted(Halt::WaitingForKey)) {
        header
            .caveats
            .push("the program ends waiting for a key, which a --scenario can press".to_owned());
    }
    if last_toggle.is_none() {
        let is_reading = matches!(ending, Ending::Reached) && machine.is_drive_running();
        let reason = if is_reading { ", and the disk was still being read" } else { "" };
        header.caveats.push(format!("the program made no sound{reason}{}", screen(machine)));
    }
}
