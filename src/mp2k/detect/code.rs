//! Finds the Thumb routines that load a given constant. Positions are offsets in the image.

use std::cell::OnceCell;

/// `ldr rN, [pc, #imm]` reaches this many bytes ahead.
const LOAD_REACH: usize = 1024;
/// How far before the load a routine's entry is looked for.
const ENTRY_REACH: usize = 0x200;
/// Bounds the time spent on a file full of things that look like routines.
const MAX_ROUTINES: usize = 160;
/// `mov r8, r8`.
const NOP: u16 = 0x46C0;

pub struct ThumbCode<'a> {
    image: &'a [u8],
    /// The address of its first byte.
    base: u32,
    /// For each halfword, whether some `bl` leads to it.
    called: OnceCell<Vec<bool>>,
}

fn halfword(image: &[u8], offset: usize) -> u16 {
    image.get(offset..).and_then(<[u8]>::first_chunk).map_or(0, |&bytes| u16::from_le_bytes(bytes))
}

/// The literal that the instruction at `offset` loads, if it is such a load.
fn literal_at(image: &[u8], offset: usize) -> Option<usize> {
    let opcode = halfword(image, offset);
    (opcode >> 11 == 0b01001).then(|| ((offset + 4) & !3) + 4 * usize::from(opcode & 0xFF))
}

/// How many halfwords lie between the end of a `bl` and its target, if these are the two of a `bl`.
pub fn call_distance([high, low]: [u16; 2]) -> Option<i32> {
    (high >> 11 == 0b11110 && low >> 11 == 0b11111)
        .then(|| (i32::from(high) << 21 >> 10) + i32::from(low & 0x7FF))
}

impl<'a> ThumbCode<'a> {
    pub fn new(image: &'a [u8], base: u32) -> Self {
        Self { image, base, called: OnceCell::new() }
    }

    /// Where `value` lies as a literal that some instruction loads.
    pub fn literals(&self, value: u32) -> impl Iterator<Item = usize> {
        let matches = memchr::memmem::find_iter(self.image, &value.to_le_bytes()).into_owned();
        matches.filter(|&at| at.is_multiple_of(4) && self.loads_of(at).next().is_some())
    }

    /// The addresses of likely entries of the routines that load `value`, each once. A cartridge may
    /// hold several libraries, so those nearest to the address `near` come first.
    pub fn routines_loading(&self, value: u32, near: u32) -> Vec<u32> {
        /// A library is smaller than this, so within one the order of addresses is kept.
        const LIBRARY_BYTES: usize = 0x2000;
        let mut literals: Vec<usize> = self.literals(value).collect();
        let near = near.saturating_sub(self.base) as usize;
        literals.sort_by_key(|literal| literal.abs_diff(near).max(LIBRARY_BYTES));
        let loads = literals.into_iter().flat_map(|literal| self.loads_of(literal));
        // An optimised GSF has zeros before a routine, and GCC a NOP. They would run as instructions.
        let first_instruction =
            |entry| (entry..).step_by(2).find(|&at| ![0, NOP].contains(&halfword(self.image, at)));
        let entries =
            loads.flat_map(|load| self.entries_before(load)).filter_map(first_instruction);
        let mut seen = std::collections::HashSet::new();
        let entries = entries.filter(|&entry| seen.insert(entry)).take(MAX_ROUTINES);
        entries.map(|entry| (self.base + entry as u32) | 1).collect()
    }

    /// Possible entries of the routine that contains `load`. The best guesses are the nearest
    /// address that is called, and the nearest that follows the end of a routine. If nothing calls
    /// the routine directly and it follows data, the entry may be the nearest `push {.., lr}`, or
    /// the load itself.
    fn entries_before(&self, load: usize) -> impl Iterator<Item = usize> {
        let before = (load.saturating_sub(ENTRY_REACH)..=load).rev().step_by(2);
        let called = before.clone().find(|&at| self.called()[at / 2]);
        let boundary = before.clone().find(|&at| self.follows_a_routine(at));
        let push = before.clone().find(|&at| halfword(self.image, at) >> 8 == 0xB5);
        // An address before the boundary may belong to the previous routine, so it is tried last.
        let (near, far): (Vec<usize>, Vec<usize>) =
            [called, boundary, push].into_iter().flatten().partition(|&at| Some(at) >= boundary);
        near.into_iter().chain(far).chain([load])
    }

    /// Whether a return or a literal lies just before `at`.
    fn follows_a_routine(&self, at: usize) -> bool {
        let previous = halfword(self.image, at.wrapping_sub(2));
        let is_return = previous >> 7 == 0b0_1000_1110 || previous >> 8 == 0xBD;
        is_return || (at.is_multiple_of(4) && at >= 4 && self.loads_of(at - 4).next().is_some())
    }

    fn loads_of(&self, literal: usize) -> impl Iterator<Item = usize> {
        let before = (literal.saturating_sub(LOAD_REACH)..literal).step_by(2);
        before.filter(move |&at| literal_at(self.image, at) == Some(literal))
    }

    fn called(&self) -> &[bool] {
        self.called.get_or_init(|| {
            let halfwords = self.image.as_chunks::<2>().0;
            let mut called = vec![false; halfwords.len()];
            for (index, pair) in halfwords.windows(2).enumerate() {
                if let Some(distance) = call_distance([pair[0], pair[1]].map(u16::from_le_bytes))
                    && let Some(target) =
                        called.get_mut((index + 2).wrapping_add_signed(distance as isize))
                {
                    *target = true;
                }
            }
            called
        })
    }
}
