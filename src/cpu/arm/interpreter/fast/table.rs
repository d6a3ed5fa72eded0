//! The decoded ops of a page, and the checks that they still match memory.

use std::ops::Range;

use super::decode::decode;
use super::pairs::{self, OpKind};
use super::slice::{ArmInRam, CodeKind, Op};
use crate::cpu::arm::{Direct, PAGE_BYTES, Width};

/// Code is compared this many bytes at a time.
const CHUNK_BYTES: usize = 32;
/// How many instructions a window reaches back and ahead from where it opens. It should hold a
/// mixer's inner loop but no more, because all of it is compared with memory each time it opens.
const ARM_REACH: (usize, usize) = (48, 80);
const THUMB_REACH: (usize, usize) = (24, 72);

/// All pages share one table, as a direct-mapped cache. It covers only as much of a page as code
/// has reached, because a whole table is larger than all the console's RAM.
pub struct OpTable<B> {
    ops: Vec<Op<B>>,
    /// Every decoded op was decoded from these bytes.
    source: Vec<u8>,
}

impl<B: Direct> OpTable<B> {
    pub const EMPTY: Self = Self { ops: Vec::new(), source: Vec::new() };

    /// Makes the table cover the first `bytes` of a page.
    #[cold]
    fn grow(&mut self, bytes: usize, width: Width) {
        let size = width.bytes() as usize;
        // Room that is never written costs no memory, and reserving it saves copying the ops later.
        self.ops.reserve_exact((PAGE_BYTES + CHUNK_BYTES) / size - self.ops.len());
        self.ops.extend((self.source.len()..bytes).step_by(size).map(Op::undecoded));
        self.source.resize(bytes, 0);
    }

    pub fn ops(&self, window: Range<usize>) -> &[Op<B>] {
        &self.ops[window]
    }

    /// A range of ops around `pc` that agree with `page`, if the instruction at `pc` can be in one.
    ///
    /// The range leaves out the breakpoints, so that a branch to one is always reported. It also
    /// leaves out the last two instructions of the page, which fetch from beyond it.
    #[inline]
    pub fn open<K: CodeKind>(
        &mut self,
        page: &[u8],
        pc: u32,
        breakpoints: &[u32],
    ) -> Option<Range<usize>> {
        let size = K::WIDTH.bytes() as usize;
        let (chunks, _) = page.as_chunks::<CHUNK_BYTES>();
        let index = pc as usize % PAGE_BYTES / size;
        let (back, ahead) = if K::IS_THUMB { THUMB_REACH } else { ARM_REACH };
        let mut start = index.saturating_sub(back);
        let mut end = (index + ahead).min((page.len() / size).saturating_sub(2));
        end = end.min(chunks.len() * CHUNK_BYTES / size);
        for &breakpoint in breakpoints.iter().filter(|&&addr| ((pc ^ addr) as usize) < PAGE_BYTES) {
            match breakpoint as usize % PAGE_BYTES / size {
                stop if stop < index => start = start.max(stop + 1),
                stop => end = end.min(stop),
            }
        }
        if index >= end {
            return None;
        }
        let span = start * size / CHUNK_BYTES..(end * size).div_ceil(CHUNK_BYTES);
        let bytes = span.start * CHUNK_BYTES..span.end * CHUNK_BYTES;
        // The second half of a pair may lie just beyond the window.
        if bytes.end >= self.source.len() {
            self.grow(bytes.end + CHUNK_BYTES, K::WIDTH);
        }
        if page[bytes.clone()] != self.source[bytes] {
            span.for_each(|n| self.forget_changes::<K>(n * CHUNK_BYTES, &chunks[n]));
        }
        Some(start..end)
    }

    /// Decodes the instruction at `pc`, which is in an open window.
    #[cold]
    pub fn decode<K: CodeKind>(&mut self, page: &[u8], pc: u32) {
        let offset = pc as usize % PAGE_BYTES;
        let first = self.decode_one::<K>(page, offset);
        if !K::IS_THUMB
            && !K::IN_ROM
            && let Some(single) = pairs::single::<B, ArmInRam>(first)
        {
            let second = self.decode_one::<K>(page, offset + 4);
            self.ops[offset / 4].run = pairs::pair(first, second).unwrap_or(single);
            // The pair needs only the second op's fields. If a branch lands on that op, it is
            // decoded again and may start a pair of its own.
            self.ops[offset / 4 + 1].forget_handler();
        }
    }

    fn decode_one<K: CodeKind>(&mut self, page: &[u8], offset: usize) -> OpKind {
        let size = K::WIDTH.bytes() as usize;
        self.source[offset..][..size].copy_from_slice(&page[offset..][..size]);
        let (op, kind) = decode::<B, K>(page, offset);
        self.ops[offset / size] = op;
        kind
    }

    #[inline]
    fn forget_changes<K: CodeKind>(&mut self, offset: usize, chunk: &[u8; CHUNK_BYTES]) {
        let size = K::WIDTH.bytes() as usize;
        let source = &mut self.source[offset..][..CHUNK_BYTES];
        if source == chunk {
            return;
        }
        for at in (0..CHUNK_BYTES).step_by(size) {
            if source[at..][..size] != chunk[at..][..size] {
                let index = (offset + at) / size;
                if self.ops[index].is_decoded {
                    self.ops[index] = Op::undecoded(offset + at);
                    // The op before may be a pair that ends with this one.
                    self.ops[index.saturating_sub(1)].forget_handler();
                }
            }
        }
        source.copy_from_slice(chunk);
    }
}
