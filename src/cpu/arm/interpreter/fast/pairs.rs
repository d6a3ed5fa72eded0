//! Handlers for two instructions at once, for the kinds that mixers are made of.
//!
//! A pair is the two ordinary handlers joined end to end, with all their checks. It saves the
//! indirect jump between them, and also the jump to the body of a conditional instruction.

#![expect(clippy::inline_always, reason = "a pair is only worth having as one function")]

use std::marker::PhantomData;

use super::compute::{Form, IMMEDIATE, REGISTER, multiply, process};
use super::flow::{ALWAYS, branch};
use super::memory::{BY_IMMEDIATE, BY_SCALED, Indexing, KEEP_BASE, Offset, PRE_INDEX, load};
use super::slice::{ArmInRam, CodeKind, Handler, Op, Rest, ResumePoint, TimeSlice};
use crate::cpu::arm::Direct;
use crate::cpu::arm::interpreter::alu::{ADD, ASR, BIC, LSL, LSR, MOV, ROR, SUB};
use crate::cpu::arm::interpreter::registers::Registers;
use crate::cpu::arm::interpreter::transfer::{Datum, SIGNED_BYTE, WORD};

const EQ: u8 = 0;
const NE: u8 = 1;
const CC: u8 = 3;
const MI: u8 = 4;
const PL: u8 = 5;
const GT: u8 = 12;
const LE: u8 = 13;

/// Which handler an instruction has, with its constants.
#[derive(Clone, Copy)]
pub enum HandlerShape {
    Process(u8, Form, bool),
    Multiply(bool, bool),
    Load(Datum, Offset, Indexing),
    Branch(u8),
    Other,
}

/// A shape, and the condition that is tested before its handler.
pub type OpKind = (u8, HandlerShape);

/// An [`OpKind`] as a type, so that a handler can be specialised for it.
trait PairStep {
    fn run<'a, B: Direct, K: CodeKind>(
        registers: &mut Registers,
        slice: &mut TimeSlice<'a, B>,
        spare: i64,
        op: &'a Op<B>,
        rest: Rest<'a, B>,
    ) -> ResumePoint;
}

/// [`ArmInRam`], where the next instruction is known to be an `S`.
struct Before<S>(PhantomData<S>);

impl<S: PairStep> CodeKind for Before<S> {
    const IS_THUMB: bool = false;
    const IN_ROM: bool = false;
    type Plain = ArmInRam;

    #[inline(always)]
    fn next_handler<B: Direct>(_: &Op<B>) -> Handler<B> {
        S::run::<B, ArmInRam>
    }
}

macro_rules! steps {
    ($($name:ident: $condition:ident, $shape:ident $handler:ident($($constant:tt),*);)*) => {
        $(
            struct $name;

            impl PairStep for $name {
                #[inline(always)]
                fn run<'a, B: Direct, K: CodeKind>(
                    registers: &mut Registers,
                    slice: &mut TimeSlice<'a, B>,
                    spare: i64,
                    op: &'a Op<B>,
                    rest: Rest<'a, B>,
                ) -> ResumePoint {
                    if registers.flags.satisfy($condition) {
                        return $handler::<B, K, $($constant),*>(registers, slice, spare, op, rest);
                    }
                    let spare = slice.fetch::<K>(op, spare);
                    slice.proceed::<K>(registers, spare, op, rest)
                }
            }
        )*

        /// The handler for an instruction of `kind` in code of kind `K`, if it is one of the steps.
        pub fn single<B: Direct, K: CodeKind>(kind: OpKind) -> Option<Handler<B>> {
            match kind {
                $(($condition, HandlerShape::$shape($($constant),*)) => Some($name::run::<B, K>),)*
                _ => None,
            }
        }

        /// The handler for two ARM instructions in the fast RAM, if both are steps.
        pub fn pair<B: Direct>(first: OpKind, second: OpKind) -> Option<Handler<B>> {
            match second {
                $(($condition, HandlerShape::$shape($($constant),*)) => single::<B, Before<$name>>(first),)*
                _ => None,
            }
        }
    };
}

// The commonest kinds in the mixers of FireRed and Golden Sun. Code size grows with the square of
// their number.
steps! {
    Add: ALWAYS, Process process(ADD, REGISTER, false);
    AddAsr: ALWAYS, Process process(ADD, ASR, false);
    AddRor: ALWAYS, Process process(ADD, ROR, false);
    AddEq: EQ, Process process(ADD, REGISTER, false);
    AddPl: PL, Process process(ADD, REGISTER, false);
    AddMiImmediate: MI, Process process(ADD, IMMEDIATE, false);
    Adds: ALWAYS, Process process(ADD, REGISTER, true);
    AddsImmediate: ALWAYS, Process process(ADD, IMMEDIATE, true);
    AddsLsl: ALWAYS, Process process(ADD, LSL, true);
    AddsAsr: ALWAYS, Process process(ADD, ASR, true);
    Sub: ALWAYS, Process process(SUB, REGISTER, false);
    Subs: ALWAYS, Process process(SUB, REGISTER, true);
    SubsImmediate: ALWAYS, Process process(SUB, IMMEDIATE, true);
    SubsPl: PL, Process process(SUB, REGISTER, true);
    BicImmediate: ALWAYS, Process process(BIC, IMMEDIATE, false);
    BicAsr: ALWAYS, Process process(BIC, ASR, false);
    MovAsr: ALWAYS, Process process(MOV, ASR, false);
    MovRor: ALWAYS, Process process(MOV, ROR, false);
    MovsLsr: ALWAYS, Process process(MOV, LSR, true);
    MovsAsr: ALWAYS, Process process(MOV, ASR, true);
    Mul: ALWAYS, Multiply multiply(false, false);
    MulNe: NE, Multiply multiply(false, false);
    MlaNe: NE, Multiply multiply(true, false);
    Ldr: ALWAYS, Load load(WORD, BY_IMMEDIATE, KEEP_BASE);
    Ldrsb: ALWAYS, Load load(SIGNED_BYTE, BY_IMMEDIATE, PRE_INDEX);
    LdrsbPl: PL, Load load(SIGNED_BYTE, BY_IMMEDIATE, PRE_INDEX);
    LdrsbNeIndexed: NE, Load load(SIGNED_BYTE, BY_SCALED, PRE_INDEX);
    Beq: ALWAYS, Branch branch(EQ);
    Bcc: ALWAYS, Branch branch(CC);
    Bgt: ALWAYS, Branch branch(GT);
    Ble: ALWAYS, Branch branch(LE);
}
