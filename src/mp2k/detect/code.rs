//! Finds the Thumb routines that load a given constant. Positions are offsets in the image.

use std::cell::OnceCell;

use crate::gba::ROM_BASE;

/// `ldr rN, [pc, #imm]` reaches this many bytes ahead.
const LOAD_REACH: usize = 1024;
/// How far before the load a routine's entry is looked for.
const ENTRY_REACH: usize = 0x200;

pub struct ThumbCode<'a> {
    image: &'a [u8],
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

/// Where the routine at `address` keeps its literal of this `value`.
pub fn literal_of(image: &[u8], address: u32, value: u32) -> Option<usize> {
    let start = (address & !1).wrapping_sub(ROM_BASE) as usize;
    let mut literals =
        (start..start + ENTRY_REACH).step_by(2).filter_map(|at| literal_at(image, at));
    literals.find(|&at| image.get(at..at + 4) == Some(&value.to_le_bytes()))
}

impl<'a> ThumbCode<'a> {
    pub fn new(image: &'a [u8]) -> Self {
        Self { image, called: OnceCell::new() }
    }

    /// Likely entries of the routines that load `value`, in order of address, each once.
    pub fn routines_loading(&self, value: u32) -> impl Iterator<Item = usize> {
        let matches = memchr::memmem::find_iter(self.image, &value.to_le_bytes()).into_owned();
        let literals = matches.filter(|offset| offset.is_multiple_of(4));
        let loads = literals.flat_map(|literal| self.loads_of(literal));
        let mut seen = std::collections::HashSet::new();
        loads.flat_map(|load| self.entries_before(load)).filter(move |&entry| seen.insert(entry))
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
                let (high, low) = (u16::from_le_bytes(pair[0]), u16::from_le_bytes(pair[1]));
                if high >> 11 == 0b11110 && low >> 11 == 0b11111 {
                    let distance = (i32::from(high) << 21 >> 10) + i32::from(low & 0x7FF);
                    if let Some(target) =
                        called.get_mut((index + 2).wrapping_add_signed(distance as isize))
                    {
                        *target = true;
                    }
                }
            }
            called
        })
    }
}
