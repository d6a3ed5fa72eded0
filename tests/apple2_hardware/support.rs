//! Running a program and collecting its toggles.

use earwitness::apple2::{Machine, Stop};
use earwitness::trace::Body;

pub const CODE: u16 = 0x0800;
pub const RTS: u8 = 0x60;

/// A machine about to execute `code` and then an RTS.
pub fn with_code(code: &[u8]) -> Machine {
    let mut machine = Machine::new();
    begin(&mut machine, code);
    machine
}

/// Prepares to run `code` and then an RTS.
pub fn begin(machine: &mut Machine, code: &[u8]) {
    machine.load(CODE, &[code, &[RTS]].concat());
    machine.begin_call(CODE);
}

/// Runs `code` and then an RTS.
pub fn call(machine: &mut Machine, code: &[u8]) {
    begin(machine, code);
    assert_eq!(machine.run(machine.now() + 100_000), Ok(Stop::Returned));
}

pub fn toggles(machine: &mut Machine) -> Vec<u64> {
    let mut events = Vec::new();
    machine.take_events(&mut events);
    assert!(events.iter().all(|event| event.body == Body::Toggle));
    events.iter().map(|event| event.t.unwrap()).collect()
}
