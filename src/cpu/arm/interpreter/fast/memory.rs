//! Handlers for loads and stores in plain memory.
//!
//! Each handler tries the fast RAM, and passes any other address to a slower handler. This keeps
//! the bus's timing code, and the host registers that it needs, out of the common case.

#![expect(clippy::inline_always, reason = "each handler must end in a jump of its own")]

use super::flow;
use super::slice::{CodeKind, Op, Rest, ResumePoint, TimeSlice, handler, is_late, slowest_access};
use crate::cpu::arm::interpreter::alu;
use crate::cpu::arm::interpreter::registers::{Reg, Registers, listed};
use crate::cpu::arm::interpreter::transfer::{self, Datum};
use crate::cpu::arm::timing::LOAD_CYCLES;
use crate::cpu::arm::{Access, Direct, FAST_RAM, PAGE_BYTES, Width};

/// The form of an offset.
pub type Offset = u8;
/// The immediate, which has the sign.
pub const BY_IMMEDIATE: Offset = 0;
/// Rm times the immediate, which stands for both a left shift and the sign.
pub const BY_SCALED: Offset = 1;
/// Rm with any shift, times the immediate, which is 1 or -1.
pub const BY_SHIFTED: Offset = 2;

/// When the offset applies.
pub type Indexing = u8;
pub const KEEP_BASE: Indexing = 0;
pub const PRE_INDEX: Indexing = 1;
pub const POST_INDEX: Indexing = 2;

/// The address of a single transfer, and its base with the offset applied.
#[inline(always)]
fn addresses<B>(r: &Registers, op: &Op<B>, form: Offset, indexing: Indexing) -> (u32, u32) {
    let factor = match form {
        BY_IMMEDIATE => 1,
        BY_SCALED => r[op.rm],
        _ => alu::shift_within_word(op.shift_kind, r[op.rm], op.shift_amount.into()).0,
    };
    let moved = r[op.rn].wrapping_add(op.immediate.wrapping_mul(factor));
    (if indexing == POST_INDEX { r[op.rn] } else { moved }, moved)
}

/// Where in the fast RAM an access falls.
#[inline(always)]
fn ram_offset(addr: u32, width: Width) -> usize {
    width.align(addr) as usize % PAGE_BYTES
}

/// Whether a store to the fast RAM is close enough to the code to need [`spares_code`].
#[inline(always)]
fn nears_code<B, K: CodeKind>(slice: &TimeSlice<B>, offset: usize, bytes: u32) -> bool {
    let last = offset as u32 + bytes - 1;
    !K::IN_ROM && last.wrapping_sub(slice.window_offset) < slice.guarded_bytes + bytes - 1
}

/// Whether a store by `op` misses both the pipeline and every decoded op in the window.
fn spares_code<B: Direct, K: CodeKind>(
    slice: &TimeSlice<B>,
    op: &Op<B>,
    offset: usize,
    bytes: u32,
) -> bool {
    let (offset, size) = (offset as u32, K::WIDTH.bytes());
    (K::WIDTH.align(offset)..offset + bytes).step_by(size as usize).all(|at| {
        let fetched = at.wrapping_sub(op.offset.into()) <= 2 * size;
        !fetched && slice.find::<K>(at).is_none_or(|(op, _)| !op.is_decoded)
    })
}

handler! {
    #[inline(always)]
    pub fn load<DATUM: Datum, OFFSET: Offset, INDEXING: Indexing>(r, slice, spare, op, rest) {
        let (addr, moved) = addresses(r, op, OFFSET, INDEXING);
        let width = transfer::width(DATUM);
        let aligned_in_fast_ram = addr & (0xFF00_0000 | (width.bytes() - 1)) == FAST_RAM << 24;
        if !aligned_in_fast_ram {
            return load_again::<B, K::Plain, DATUM, OFFSET, INDEXING>(r, slice, spare, op, rest);
        }
        if is_late(spare, 1 + LOAD_CYCLES) {
            return slice.decline(op, spare);
        }
        let raw = width.read(slice.bus.fast_ram(), ram_offset(addr, width)).unwrap_or(0);
        if INDEXING != KEEP_BASE {
            r[op.rn] = moved;
        }
        r[op.rd] = transfer::loaded(DATUM, 0, raw);
        let spare = slice.fetch::<K>(op, spare);
        let spare = slice.spend::<K>(1 + LOAD_CYCLES, spare);
        slice.proceed::<K>(r, spare, op, rest)
    }
}

/// Loads with the same class take the same time, while code runs from the fast RAM.
#[inline(always)]
fn load_class(addr: u32, width: Width) -> u32 {
    addr & 0xFF00_0000 | width.bytes()
}

handler! {
    /// A load of the same class as the last slow one, as when a mixer reads samples from ROM.
    #[inline(never)]
    fn load_again<DATUM: Datum, OFFSET: Offset, INDEXING: Indexing>(r, slice, spare, op, rest) {
        let (addr, moved) = addresses(r, op, OFFSET, INDEXING);
        let width = transfer::width(DATUM);
        let (class, cycles) = slice.known_load;
        let left = spare - 1 - i64::from(cycles) - i64::from(LOAD_CYCLES);
        if !K::IN_ROM
            && class == load_class(addr, width)
            && left >= 0
            && let Some(raw) = slice.bus.plain(width.align(addr), width)
        {
            if INDEXING != KEEP_BASE {
                r[op.rn] = moved;
            }
            r[op.rd] = transfer::loaded(DATUM, addr, raw);
            return slice.proceed::<K>(r, left, op, rest);
        }
        load_slowly::<B, K, DATUM, OFFSET, INDEXING>(r, slice, spare, op, rest)
    }
}

handler! {
    #[inline(never)]
    fn load_slowly<DATUM: Datum, OFFSET: Offset, INDEXING: Indexing>(r, slice, spare, op, rest) {
        let (addr, moved) = addresses(r, op, OFFSET, INDEXING);
        let width = transfer::width(DATUM);
        let in_time = spare >= slowest_access::<B>(width) + i64::from(LOAD_CYCLES);
        let Some(raw) = slice.bus.plain(width.align(addr), width).filter(|_| in_time) else {
            return slice.decline(op, spare);
        };
        if INDEXING != KEEP_BASE {
            r[op.rn] = moved;
        }
        r[op.rd] = transfer::loaded(DATUM, addr, raw);
        let fetched = slice.fetch::<K>(op, spare);
        let spare = slice.access::<K>(width.align(addr), width, Access::NonSequential, fetched);
        slice.known_load = (load_class(addr, width), (fetched - spare) as u32);
        let spare = slice.spend::<K>(LOAD_CYCLES, spare);
        slice.proceed::<K>(r, spare, op, rest)
    }
}

handler! {
    pub fn store<DATUM: Datum, OFFSET: Offset, INDEXING: Indexing>(r, slice, spare, op, rest) {
        let (addr, moved) = addresses(r, op, OFFSET, INDEXING);
        let width = transfer::width(DATUM);
        let offset = ram_offset(addr, width);
        if addr >> 24 != FAST_RAM || nears_code::<B, K>(slice, offset, width.bytes()) {
            return store_slowly::<B, K, DATUM, OFFSET, INDEXING>(r, slice, spare, op, rest);
        }
        if is_late(spare, 1) {
            return slice.decline(op, spare);
        }
        width.write(slice.bus.fast_ram_mut(), offset, r[op.rd]);
        if INDEXING != KEEP_BASE {
            r[op.rn] = moved;
        }
        let spare = slice.fetch::<K>(op, spare);
        let spare = slice.spend::<K>(1, spare);
        slice.proceed::<K>(r, spare, op, rest)
    }
}

handler! {
    #[inline(never)]
    fn store_slowly<DATUM: Datum, OFFSET: Offset, INDEXING: Indexing>(r, slice, spare, op, rest) {
        let (addr, moved) = addresses(r, op, OFFSET, INDEXING);
        let width = transfer::width(DATUM);
        if spare < slowest_access::<B>(width) || !may_store::<B, K>(slice, op, addr, width, 1) {
            return slice.decline(op, spare);
        }
        let spare = slice.fetch::<K>(op, spare);
        let spare = write::<B, K>(slice, addr, width, Access::NonSequential, r[op.rd], spare);
        if INDEXING != KEEP_BASE {
            r[op.rn] = moved;
        }
        slice.proceed::<K>(r, spare, op, rest)
    }
}

/// Whether `op` may store `count` values from `addr` on without the exact tier.
#[inline(never)]
fn may_store<B: Direct, K: CodeKind>(
    slice: &TimeSlice<B>,
    op: &Op<B>,
    addr: u32,
    width: Width,
    count: u32,
) -> bool {
    let (offset, bytes) = (ram_offset(addr, width), count * width.bytes());
    offset + bytes as usize <= PAGE_BYTES
        && match addr >> 24 {
            FAST_RAM => K::IN_ROM || spares_code::<B, K>(slice, op, offset, bytes),
            _ => slice.bus.is_slow_ram(addr),
        }
}

/// Makes a store that [`may_store`] has allowed, and spends its time.
#[inline(always)]
fn write<B: Direct, K: CodeKind>(
    slice: &mut TimeSlice<B>,
    addr: u32,
    width: Width,
    access: Access,
    value: u32,
    spare: i64,
) -> i64 {
    if addr >> 24 == FAST_RAM {
        width.write(slice.bus.fast_ram_mut(), ram_offset(addr, width), value);
        return slice.spend::<K>(1, spare);
    }
    slice.bus.set_slow_ram(width.align(addr), width, value);
    slice.access::<K>(width.align(addr), width, access, spare)
}

/// The lowest address of a block transfer, and its new base. The op's immediate is the register
/// list.
#[inline(always)]
fn block_addresses<B>(r: &Registers, op: &Op<B>) -> (u32, u32) {
    let from_base = |bytes: i8| r[op.rn].wrapping_add_signed(bytes.into());
    (from_base(op.block_start) & !3, from_base(op.block_step))
}

/// The most that a block transfer moves.
const BLOCK_BYTES: usize = 64;

/// Where a block begins in the fast RAM, if it is in its first mirror and could not leave it.
#[inline(always)]
fn block_in_fast_ram(addr: u32) -> Option<usize> {
    let offset = addr.wrapping_sub(FAST_RAM << 24) as usize;
    (offset <= PAGE_BYTES - BLOCK_BYTES).then_some(offset)
}

/// The N cycle and the S cycles of a burst.
fn burst() -> impl Iterator<Item = Access> {
    std::iter::once(Access::NonSequential).chain(std::iter::repeat(Access::Sequential))
}

handler! {
    pub fn load_block<LOADS_PC: bool>(r, slice, spare, op, rest) {
        let (addr, moved) = block_addresses(r, op);
        let cycles = u32::from(op.block_words) + LOAD_CYCLES;
        let Some(offset) = block_in_fast_ram(addr) else {
            return load_block_slowly::<B, K, LOADS_PC>(r, slice, spare, op, rest);
        };
        if is_late(spare, cycles) {
            return slice.decline(op, spare);
        }
        r[op.rn] = moved;
        let (block, _) = slice.bus.fast_ram()[offset..][..BLOCK_BYTES].as_chunks();
        for (reg, &word) in listed(op.immediate).zip(block) {
            r[reg] = u32::from_le_bytes(word);
        }
        let spare = slice.fetch::<K>(op, spare);
        let spare = slice.spend::<K>(cycles, spare);
        if LOADS_PC {
            return flow::jump::<B, K>(r, slice, spare, op, r[Reg::Pc]);
        }
        slice.proceed::<K>(r, spare, op, rest)
    }
}

handler! {
    #[inline(never)]
    fn load_block_slowly<LOADS_PC: bool>(r, slice, spare, op, rest) {
        let (mut addr, moved) = block_addresses(r, op);
        let words = u32::from(op.block_words);
        let slowest = i64::from(words) * slowest_access::<B>(Width::Word) + i64::from(LOAD_CYCLES);
        let last = addr.wrapping_add(4 * (words - 1));
        let is_plain = |addr| slice.bus.plain(addr, Width::Word).is_some();
        if spare < slowest || addr >> 24 != last >> 24 || !is_plain(addr) || !is_plain(last) {
            return slice.decline(op, spare);
        }
        r[op.rn] = moved;
        let mut spare = slice.fetch::<K>(op, spare);
        for (reg, access) in listed(op.immediate).zip(burst()) {
            r[reg] = slice.bus.plain(addr, Width::Word).unwrap_or(0);
            spare = slice.access::<K>(addr, Width::Word, access, spare);
            addr += 4;
        }
        let spare = slice.spend::<K>(LOAD_CYCLES, spare);
        if LOADS_PC {
            return flow::jump::<B, K>(r, slice, spare, op, r[Reg::Pc]);
        }
        slice.proceed::<K>(r, spare, op, rest)
    }
}

handler! {
    /// The list holds neither the PC nor a base that is written back.
    pub fn store_block<>(r, slice, spare, op, rest) {
        let (addr, moved) = block_addresses(r, op);
        let words = u32::from(op.block_words);
        let is_data = |&offset: &usize| !nears_code::<B, K>(slice, offset, 4 * words);
        let Some(offset) = block_in_fast_ram(addr).filter(is_data) else {
            return store_block_slowly::<B, K>(r, slice, spare, op, rest);
        };
        if is_late(spare, words) {
            return slice.decline(op, spare);
        }
        let (block, _) = slice.bus.fast_ram_mut()[offset..][..BLOCK_BYTES].as_chunks_mut();
        for (reg, word) in listed(op.immediate).zip(block) {
            *word = r[reg].to_le_bytes();
        }
        r[op.rn] = moved;
        let spare = slice.fetch::<K>(op, spare);
        let spare = slice.spend::<K>(words, spare);
        slice.proceed::<K>(r, spare, op, rest)
    }
}

handler! {
    #[inline(never)]
    fn store_block_slowly<>(r, slice, spare, op, rest) {
        let (mut addr, moved) = block_addresses(r, op);
        let words = u32::from(op.block_words);
        let in_time = spare >= i64::from(words) * slowest_access::<B>(Width::Word);
        if !in_time || !may_store::<B, K>(slice, op, addr, Width::Word, words) {
            return slice.decline(op, spare);
        }
        let mut spare = slice.fetch::<K>(op, spare);
        for (reg, access) in listed(op.immediate).zip(burst()) {
            spare = write::<B, K>(slice, addr, Width::Word, access, r[reg], spare);
            addr += 4;
        }
        r[op.rn] = moved;
        slice.proceed::<K>(r, spare, op, rest)
    }
}
