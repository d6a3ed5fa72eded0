//! The 6502 routine that plays a resource: how it is found, and how it is called.

use sha2::{Digest, Sha256};

use super::noise::NoiseTable;
use super::resource::SoundResource;
use crate::apple2::{Machine, RoutineCall, Stop};

pub const ORIGIN: u16 = 0xD000;
/// The game's routine ends near $D290.
pub const BYTES: usize = 0x300;
/// The engine's tables of the address of each sound, indexed by sound number. A high byte of 0
/// means that the sound is not loaded.
pub const ADDRESS_HIGH: u16 = 0x7549;
pub const ADDRESS_LOW: u16 = 0x758F;
const SOUND_NUMBER: u16 = 0x1DEA;
const MUTE_FLAG: u16 = 0x0A6E;
/// We load resources on a page boundary, because the game's routine takes one more cycle for each
/// byte that it reads across a boundary.
const RESOURCE_ADDRESS: u16 = 0x4000;
const JSR_CYCLES: u64 = 6;

/// The first bytes of the game's routine, which hold no variables.
const SIGNATURE_BYTES: usize = 92;
const SIGNATURE_SHA256: &str = "4b2c96a1de9c97d88f8f06ad041fd25edb2ba56009e6db909c69796a1d935151";
/// A window is hashed only if it begins with this opcode, `BIT abs`.
const FIRST_OPCODE: u8 = 0x2C;
const TOGGLE: [u8; 3] = [0x2C, 0x30, 0xC0];
const STAND_IN: &[u8; BYTES] = include_bytes!("../../roms/apple2/driver.bin");

/// A short sound of each type from 1 to 5, after the length and checksum.
const TEST_SOUNDS: [&[u8]; 5] = [
    &[1, 1, 10, 1, 10, 30, 0],
    &[2, 1, 1, 200, 0xFF],
    &[3, 1, 2, 200, 0xFF],
    &[4, 1, 20, 30, 1, 1],
    &[5, 1, 1],
];
const TEST_CYCLES: u64 = 200_000;

#[derive(Clone)]
pub struct Routine {
    /// A machine with the routine loaded, and with the rest of the game if it came from a memory
    /// dump.
    pub machine: Machine,
    /// Whether this is our stand-in routine.
    pub is_stand_in: bool,
    /// For types 1 to 5, whether the test sound toggled the speaker and returned. Some types can
    /// fail because a disk may store the routine's later pages elsewhere.
    working: [bool; 5],
}

impl Routine {
    pub fn stand_in() -> Self {
        Self::new(STAND_IN, &[])
    }

    /// `code` goes to $D000, and `memory` to $0000.
    fn new(code: &[u8], memory: &[u8]) -> Self {
        let mut machine = Machine::new();
        machine.load(0, memory);
        machine.load(ORIGIN, code);
        let working = TEST_SOUNDS.map(|sound| {
            let (mut machine, mut events) = (machine.clone(), Vec::new());
            call(0, &[&[sound.len() as u8 + 4, 0, 0, 0], sound].concat()).begin(&mut machine);
            let has_returned = machine.run(TEST_CYCLES) == Ok(Stop::Returned);
            machine.take_events(&mut events);
            has_returned && !events.is_empty()
        });
        Self { machine, is_stand_in: code.starts_with(&STAND_IN[..0x100]), working }
    }

    /// Finds the routine in a memory dump.
    pub fn in_memory(dump: &[u8]) -> Option<Self> {
        // A dump that reaches past main RAM is taken to begin at $0000.
        let main_ram = dump.get(..0xC000).unwrap_or_default();
        let whole = |at: usize| if at == usize::from(ORIGIN) { dump } else { main_ram };
        Self::best(
            starts(dump).map(|at| Self::new(&dump[at..dump.len().min(at + BYTES)], whole(at))),
        )
    }

    /// Finds the routine in any of several orderings of a disk's sectors. Each ordering is also
    /// tried backwards, because a loader may read sectors in descending order.
    pub fn on_disk(orderings: impl Iterator<Item = Vec<u8>>) -> Option<Self> {
        let mut found = Vec::new();
        for image in orderings {
            let backwards: Vec<u8> = image.rchunks(256).flatten().copied().collect();
            for image in [&image, &backwards] {
                found.extend(
                    starts(image).map(|at| Self::new(&image[at..image.len().min(at + BYTES)], &[])),
                );
            }
        }
        Self::best(found.into_iter())
    }

    /// Picks the first of the routines that play the most types. A routine must at least play type
    /// 1.
    pub fn best(routines: impl Iterator<Item = Self>) -> Option<Self> {
        let playing = routines.filter(|routine| routine.working[0]);
        playing.min_by_key(|routine| routine.working.iter().filter(|works| !**works).count())
    }

    pub fn plays(&self, resource: &SoundResource) -> bool {
        *self.working.get(usize::from(resource.type_number()).wrapping_sub(1)).unwrap_or(&true)
    }

    pub fn noise(&self) -> NoiseTable {
        NoiseTable::from_routine(&std::array::from_fn(|index| {
            self.machine.peek(ORIGIN + index as u16)
        }))
    }
}

impl NoiseTable {
    /// The noise of our stand-in routine in `roms/apple2/`, which differs from the game's noise.
    pub fn stand_in() -> Self {
        Self::from_routine(&std::array::from_fn(|index| STAND_IN[index]))
    }
}

/// Builds a call that loads a resource as the engine would, and runs the routine. The cycles of the
/// JSR count as part of the sound.
pub fn call(due: u64, resource: &[u8]) -> RoutineCall {
    const NUMBER: u8 = 1;
    let [low, high] = RESOURCE_ADDRESS.to_le_bytes();
    RoutineCall { due, lead_cycles: JSR_CYCLES, ..RoutineCall::new(ORIGIN) }
        .with_load(RESOURCE_ADDRESS, resource)
        .with_load(SOUND_NUMBER, [NUMBER])
        .with_load(ADDRESS_HIGH + u16::from(NUMBER), [high])
        .with_load(ADDRESS_LOW + u16::from(NUMBER), [low])
        .with_load(MUTE_FLAG, [0])
}

/// Finds the offsets at which a routine may begin. The known build is found at any offset, and
/// other builds only on a page boundary.
fn starts(bytes: &[u8]) -> impl Iterator<Item = usize> {
    /// A real disk has only one copy of the routine.
    const MAX_STARTS: usize = 8;
    let is_known = |window: &[u8]| {
        window[0] == FIRST_OPCODE && hex::encode(Sha256::digest(window)) == SIGNATURE_SHA256
    };
    let known = bytes
        .windows(SIGNATURE_BYTES)
        .enumerate()
        .filter_map(move |(offset, window)| is_known(window).then_some(offset));
    let others = bytes
        .chunks_exact(256)
        .enumerate()
        .filter(|(_, page)| looks_like_first_page(page))
        .map(|(index, _)| 256 * index);
    known.chain(others).take(MAX_STARTS)
}

/// Whether `page` could be the routine's first page. That page toggles the speaker, and has a table
/// of seven entry points within the routine. The table's first and last entries are equal, because
/// types 0 and 6 both do nothing.
fn looks_like_first_page(page: &[u8]) -> bool {
    let is_table = |table: &[u8]| {
        let mut entries = table.as_chunks().0.iter().map(|&entry| u16::from_le_bytes(entry));
        table[..2] == table[12..]
            && table[..2] != table[2..4]
            && entries.all(|entry| usize::from(entry.wrapping_sub(ORIGIN)) < BYTES)
    };
    page.windows(3).any(|bytes| bytes == TOGGLE) && page.windows(14).any(is_table)
}
