//! Picks the handler for an instruction, and lays out its fields.

use super::compute::{
    self, IMMEDIATE, REGISTER, ROTATED_IMMEDIATE, SHIFT_BY_REGISTER, WHOLE_SHIFT,
};
use super::flow::{self, ALWAYS};
use super::memory::{self, BY_IMMEDIATE, BY_SCALED, BY_SHIFTED, KEEP_BASE, POST_INDEX, PRE_INDEX};
use super::pairs::{HandlerShape, OpKind};
use super::slice::{CodeKind, Handler, Op};
use crate::cpu::arm::format::{Arm, BlockFields, Opcode};
use crate::cpu::arm::interpreter::alu::{self, ADD, ASR, LSL, LSR, MOV, ROR};
use crate::cpu::arm::interpreter::idle;
use crate::cpu::arm::interpreter::registers::Reg;
use crate::cpu::arm::interpreter::thumb::{self, Expanded};
use crate::cpu::arm::interpreter::transfer::{self, BYTE, HALF, SIGNED_BYTE, SIGNED_HALF, WORD};
use crate::cpu::arm::{Direct, Width};

/// Turns values into const parameters: `specialise!(f[] a in [1, 2]; b in [true];)` is
/// `Some(f::<B, K, a, b>)`, or `None` if a value is not among those listed.
macro_rules! specialise {
    ($module:ident::$name:ident[$($chosen:tt)*]) => {
        Some($module::$name::<B, K, $($chosen),*> as Handler<B>)
    };
    ($module:ident::$name:ident $chosen:tt $value:ident in [$($choice:tt),*]; $($more:tt)*) => {
        specialise!(@each $module::$name $chosen $value [$($more)*] $($choice)*)
    };
    (@each $module:ident::$name:ident $chosen:tt $value:ident $more:tt) => { None };
    (
        @each $module:ident::$name:ident[$($chosen:tt)*] $value:ident [$($more:tt)*]
        $choice:tt $($others:tt)*
    ) => {
        if $value.eq(&$choice) {
            specialise!($module::$name[$($chosen)* $choice] $($more)*)
        } else {
            specialise!(@each $module::$name[$($chosen)*] $value [$($more)*] $($others)*)
        }
    };
}

/// The op for the instruction that is `offset` bytes into `page`, and its kind.
pub fn decode<B: Direct, K: CodeKind>(page: &[u8], offset: usize) -> (Op<B>, OpKind) {
    let mut kind = (ALWAYS, HandlerShape::Other);
    let mut op = Op { is_decoded: true, ..Op::undecoded(offset) };
    let run = match instruction::<K>(page, offset) {
        Expanded::Arm(opcode) if closes_idle_loop::<K>(page, offset, opcode) => None,
        Expanded::Arm(opcode) => arm::<B, K>(&mut op, &mut kind, opcode),
        Expanded::LinkHigh(distance) => {
            op.immediate = distance.wrapping_add(offset as u32 + 4);
            Some(flow::link_high::<B, K> as Handler<B>)
        }
        Expanded::LinkLow(distance) => {
            op.immediate = distance;
            Some(flow::link_low::<B, K> as Handler<B>)
        }
    };
    (Op { run: run.unwrap_or(flow::decline), ..op }, kind)
}

fn instruction<K: CodeKind>(page: &[u8], offset: usize) -> Expanded {
    let opcode = Opcode(K::WIDTH.read(page, offset).unwrap_or(0));
    if K::WIDTH == Width::Word { Expanded::Arm(opcode) } else { thumb::expand(opcode) }
}

/// The offset from the page at which a branch lands.
fn branch_target<K: CodeKind>(offset: usize, opcode: Opcode) -> u32 {
    (offset as u32 + 2 * K::WIDTH.bytes()).wrapping_add_signed(opcode.branch_distance(K::WIDTH))
}

/// Whether this branch ends an idle loop. It is then left to the exact tier, which can skip
/// iterations. If the loop's body changes later, the op is still correct, only slower than it could
/// be.
fn closes_idle_loop<K: CodeKind>(page: &[u8], offset: usize, opcode: Opcode) -> bool {
    let (head, size) = (branch_target::<K>(offset, opcode) as usize, K::WIDTH.bytes() as usize);
    Arm::of(opcode) == Arm::Branch
        && offset.checked_sub(head).is_some_and(|bytes| bytes / size < idle::LONGEST_LOOP as usize)
        && idle::looks_idle((head..=offset).step_by(size).map(|at| instruction::<K>(page, at)))
}

fn arm<B: Direct, K: CodeKind>(
    op: &mut Op<B>,
    kind: &mut OpKind,
    opcode: Opcode,
) -> Option<Handler<B>> {
    [op.rm, op.rs, op.rd, op.rn] = [0, 8, 12, 16].map(|at| Reg::field(opcode, at));
    let (shift, amount) = alu::shift_fields(opcode);
    (op.shift_kind, op.shift_amount) = (shift, amount as u8);
    let mut shape = HandlerShape::Other;
    let (format, condition) = (Arm::of(opcode), opcode.condition());
    let body = match format {
        Arm::DataProcessing => process::<B, K>(op, &mut shape, opcode),
        Arm::Multiply | Arm::MultiplyLong => multiply::<B, K>(op, &mut shape, format, opcode),
        Arm::Transfer | Arm::HalfwordTransfer => {
            single_transfer::<B, K>(op, &mut shape, format, opcode)
        }
        Arm::BlockTransfer => block_transfer::<B, K>(op, opcode),
        Arm::Branch => {
            op.immediate = branch_target::<K>(op.offset.into(), opcode);
            if !opcode.bit(24) {
                *kind = (ALWAYS, HandlerShape::Branch(condition));
                return specialise!(flow::branch[]
                    condition in [0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14];);
            }
            Some(flow::call::<B, K> as Handler<B>)
        }
        Arm::BranchExchange => Some(flow::exchange::<B, K> as Handler<B>),
        _ => None,
    };
    op.body = body.unwrap_or(flow::decline);
    let reads_pc = pc_read_aligned(op, format, opcode);
    if reads_pc.is_none() {
        *kind = (condition, shape);
    }
    match (condition, reads_pc) {
        (ALWAYS, None) => body,
        (ALWAYS, Some(aligned)) => specialise!(flow::with_pc[] aligned in [false, true];),
        _ => {
            if reads_pc.is_some() {
                op.body = flow::decline;
            }
            specialise!(flow::conditional[]
                condition in [0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13];)
        }
    }
}

/// `None` if the instruction does not read r15. Otherwise, whether the value is aligned to a word.
fn pc_read_aligned<B>(op: &Op<B>, format: Arm, opcode: Opcode) -> Option<bool> {
    let (rn, rm) = (op.rn == Reg::Pc, op.rm == Reg::Pc);
    match format {
        Arm::DataProcessing if !opcode.bit(25) => (rn || rm).then_some(false),
        Arm::DataProcessing | Arm::Transfer | Arm::HalfwordTransfer => rn.then_some(true),
        Arm::BranchExchange => rm.then_some(false),
        _ => None,
    }
}

fn process<B: Direct, K: CodeKind>(
    op: &mut Op<B>,
    shape: &mut HandlerShape,
    opcode: Opcode,
) -> Option<Handler<B>> {
    let (operation, sets_flags) = (alu::operation(opcode), opcode.bit(20));
    let (immediate, carry_out) = alu::immediate(opcode);
    op.immediate = immediate;
    let sets_carry_by_shifter = sets_flags && alu::is_logical(operation);
    let form = match (op.shift_kind, op.shift_amount) {
        _ if opcode.bit(25) && sets_carry_by_shifter && carry_out.is_some() => ROTATED_IMMEDIATE,
        _ if opcode.bit(25) => IMMEDIATE,
        _ if opcode.bit(4) && [op.rn, op.rm].contains(&Reg::Pc) => return None,
        _ if opcode.bit(4) => SHIFT_BY_REGISTER,
        (LSL, 0) => REGISTER,
        (_, 0) => WHOLE_SHIFT,
        (kind, _) => kind,
    };
    if op.rd == Reg::Pc {
        let adds = operation == ADD;
        let is_simple = !sets_flags && (adds || operation == MOV) && matches!(form, REGISTER | LSL);
        return specialise!(flow::computed_branch[] adds in [false, true];).filter(|_| is_simple);
    }
    *shape = HandlerShape::Process(operation, form, sets_flags);
    if K::IS_THUMB && operation != MOV {
        return specialise!(compute::process[]
            operation in [0, 1, 2, 3, 4, 5, 6, 8, 10, 11, 12, 14, 15];
            form in [REGISTER, IMMEDIATE];
            sets_flags in [false, true];);
    }
    if K::IS_THUMB {
        return specialise!(compute::process[MOV]
            form in [LSL, LSR, ASR, REGISTER, IMMEDIATE, WHOLE_SHIFT, SHIFT_BY_REGISTER];
            sets_flags in [false, true];);
    }
    specialise!(compute::process[]
        operation in [0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15];
        form in [
            LSL, LSR, ASR, ROR, REGISTER, IMMEDIATE, ROTATED_IMMEDIATE, WHOLE_SHIFT,
            SHIFT_BY_REGISTER
        ];
        sets_flags in [false, true];)
}

fn multiply<B: Direct, K: CodeKind>(
    op: &mut Op<B>,
    shape: &mut HandlerShape,
    format: Arm,
    opcode: Opcode,
) -> Option<Handler<B>> {
    // A multiply has its destination where other instructions have Rn.
    std::mem::swap(&mut op.rd, &mut op.rn);
    let [sets_flags, accumulates, signed] = [20, 21, 22].map(|n| opcode.bit(n));
    if [op.rn, op.rm, op.rs].contains(&Reg::Pc) {
        None
    } else if format == Arm::Multiply {
        *shape = HandlerShape::Multiply(accumulates, sets_flags);
        specialise!(compute::multiply[] accumulates in [false, true]; sets_flags in [false, true];)
    } else {
        specialise!(compute::multiply_long[] signed in [false, true]; accumulates in [false, true];)
            .filter(|_| !sets_flags)
    }
}

fn single_transfer<B: Direct, K: CodeKind>(
    op: &mut Op<B>,
    shape: &mut HandlerShape,
    format: Arm,
    opcode: Opcode,
) -> Option<Handler<B>> {
    let (offset, magnitude) = match transfer::immediate_offset(format, opcode) {
        _ if op.rd == Reg::Pc => return None,
        Some(bytes) => (BY_IMMEDIATE, bytes),
        None if op.rm == Reg::Pc => return None,
        None if format == Arm::HalfwordTransfer => (BY_SCALED, 1),
        None if op.shift_kind == LSL => (BY_SCALED, 1 << op.shift_amount),
        None if op.shift_amount == 0 => return None,
        None => (BY_SHIFTED, 1),
    };
    op.immediate = if opcode.bit(23) { magnitude } else { magnitude.wrapping_neg() };
    let indexing = match (opcode.bit(24), opcode.bit(21)) {
        (true, false) => KEEP_BASE,
        (true, true) => PRE_INDEX,
        (false, _) => POST_INDEX,
    };
    let datum = transfer::datum(format, opcode);
    if K::IS_THUMB && opcode.bit(20) {
        specialise!(memory::load[]
            datum in [WORD, HALF, BYTE, SIGNED_HALF, SIGNED_BYTE];
            offset in [BY_IMMEDIATE, BY_SCALED];
            indexing in [KEEP_BASE];)
    } else if K::IS_THUMB {
        specialise!(memory::store[]
            datum in [WORD, HALF, BYTE];
            offset in [BY_IMMEDIATE, BY_SCALED];
            indexing in [KEEP_BASE];)
    } else if opcode.bit(20) {
        *shape = HandlerShape::Load(datum, offset, indexing);
        specialise!(memory::load[]
            datum in [WORD, HALF, BYTE, SIGNED_HALF, SIGNED_BYTE];
            offset in [BY_IMMEDIATE, BY_SCALED, BY_SHIFTED];
            indexing in [KEEP_BASE, PRE_INDEX, POST_INDEX];)
    } else {
        specialise!(memory::store[]
            datum in [WORD, HALF, BYTE];
            offset in [BY_IMMEDIATE, BY_SCALED, BY_SHIFTED];
            indexing in [KEEP_BASE, PRE_INDEX, POST_INDEX];)
    }
}

fn block_transfer<B: Direct, K: CodeKind>(op: &mut Op<B>, opcode: Opcode) -> Option<Handler<B>> {
    let (block, list) = (BlockFields::arm(opcode), opcode.0 & 0xFFFF);
    let (start, step) = transfer::block_offsets(block, list.count_ones());
    op.immediate = list;
    op.block_words = list.count_ones() as u8;
    op.block_start = start as i8;
    op.block_step = if block.write_back { step as i8 } else { 0 };
    let (loads_pc, stores_moving_base) =
        (block.loads_pc, block.write_back && list >> block.base & 1 != 0);
    if block.empty || opcode.bit(22) {
        None
    } else if block.load {
        specialise!(memory::load_block[] loads_pc in [false, true];)
    } else {
        (!opcode.bit(15) && !stores_moving_base).then_some(memory::store_block::<B, K>)
    }
}
