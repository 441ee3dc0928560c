//! Integer arithmetic, comparison and casts.

use super::builder::{Builder, Operand};
use super::cursor::{Cursor, Position};
use super::gist::Gist;
use super::handler::{Handler, rarely};
use super::instruction::{Detail, Instruction, Local};
use super::words::{Form, Words, wide};
use crate::ir::{BinaryOp, CastOp, Flags, IntPredicate};
use crate::machine::Machine;
use crate::machine::state::registers::Slot;
use crate::rules::{Scalar, integer};

const NO_WRAP: Flags = Flags::NUW.union(Flags::NSW);

impl Builder<'_> {
    pub fn binary(&mut self, op: BinaryOp, flags: Flags, width: u32, result: Local, operands: &[Operand]) {
        use BinaryOp::*;
        let (a, b) = match (op, operands[0], operands[1]) {
            (Add | Mul | And | Or | Xor, a @ Operand::Number(_), b) => (b, a),
            (_, a, b) => (a, b),
        };
        let is_immediate = matches!(b, Operand::Number(_));
        let handler = specialize! {
            OP: BinaryOp = op, in [Add, Sub, Mul, Shl];
            FLAGS: Flags = flags, in [Flags::empty(), Flags::NSW, Flags::NUW, NO_WRAP];
            WIDTH: u32 = width, in [32, 64];
            IMMEDIATE: bool = is_immediate, in [false, true];
            => quick!(|machine, at| binary(machine, at, OP, Form::quick(WIDTH, FLAGS, IMMEDIATE)), else any_binary)
        }
        .or(specialize! {
            OP: BinaryOp = op, in [LShr, AShr, SDiv, SRem];
            WIDTH: u32 = width, in [32, 64];
            IMMEDIATE: bool = is_immediate, in [false, true];
            => quick!(|machine, at| binary(machine, at, OP, Form::quick(WIDTH, at.flags, IMMEDIATE)), else any_binary)
        })
        .or(specialize! {
            // These give the same on zero-extended operands.
            OP: BinaryOp = op, in [And, Or, Xor, UDiv, URem];
            IMMEDIATE: bool = is_immediate, in [false, true];
            => quick!(|machine, at| binary(machine, at, OP, Form::quick(64, at.flags, IMMEDIATE)), else any_binary)
        });
        let instruction = self.emit_binary(handler.unwrap_or(any_binary), result, a, b).does(Gist::Rule);
        (instruction.width, instruction.flags, instruction.detail) = (width as u8, flags, Detail::Binary(op));
    }

    pub fn compare(&mut self, predicate: IntPredicate, flags: Flags, width: u32, result: Local, operands: &[Operand]) {
        use IntPredicate::*;
        let is_unsigned = flags.is_empty() && !matches!(predicate, Sgt | Sge | Slt | Sle);
        let handlers = specialize! {
            PREDICATE: IntPredicate = predicate, in [Eq, Ne, Ugt, Uge, Ult, Ule, Sgt, Sge, Slt, Sle];
            WIDTH: u32 = if is_unsigned { 64 } else { width }, in [32, 64];
            IMMEDIATE: bool = matches!(operands[1], Operand::Number(_)), in [false, true];
            => condition!(
                |machine, at| compare(machine, at, PREDICATE, Form::quick(WIDTH, at.flags, IMMEDIATE)),
                else any_compare
            )
        };
        let handler = handlers.map_or(any_compare as Handler, |(alone, _)| alone);
        let instruction = self.emit_binary(handler, result, operands[0], operands[1]).does(Gist::Rule);
        (instruction.width, instruction.flags, instruction.detail) = (width as u8, flags, Detail::Compare(predicate));
        self.branching = handlers.map(|(_, branching)| branching);
    }

    pub fn resize(&mut self, op: CastOp, flags: Flags, [from, to]: [u32; 2], result: Local, operand: Operand) {
        macro_rules! handlers {
            ($op:path, $from:expr, $froms:tt, $to:expr, $tos:tt) => {
                specialize! {
                    FROM: u32 = $from, in $froms;
                    TO: u32 = $to, in $tos;
                    => quick!(|machine, at| resize(machine, at, $op, TO, Form::quick(FROM, at.flags, false)), else any_resize)
                }
            };
        }
        let handler = match op {
            CastOp::Trunc => handlers!(CastOp::Trunc, from, [8, 32, 64], to, [1, 8, 16, 32]),
            // Its flag would be tested after the value, by a branch that cannot be predicted.
            CastOp::ZExt if from == 1 && flags.is_empty() => Some(
                quick!(|machine, at| resize(machine, at, CastOp::ZExt, 64, Form::quick(1, Flags::empty(), false)), else any_resize),
            ),
            CastOp::ZExt => handlers!(CastOp::ZExt, from, [8, 16, 32], 64, [64]),
            _ => handlers!(CastOp::SExt, from, [8, 16, 32], to, [32, 64]),
        };
        let operand = self.slot(operand);
        let instruction = self.emit(handler.unwrap_or(any_resize), &[result, operand]).does(Gist::Rule);
        (instruction.width, instruction.result_width) = (from as u8, to as u8);
        (instruction.flags, instruction.detail) = (flags, Detail::Resize(op));
    }
}

/// Lets a shift by a constant also execute the bitwise operation that takes its result, as in hashes and bit-fields.
pub fn fuse_shifts(instructions: &mut [Instruction]) {
    use BinaryOp::{And, LShr, Or, Shl, Xor};
    for index in 1..instructions.len() {
        let [shift, next] = &mut instructions[index - 1..=index] else { continue };
        let (&Detail::Binary(first), &Detail::Binary(second)) = (&shift.detail, &next.detail) else { continue };
        let operands = &mut next.slots[1..if next.is_immediate { 2 } else { 3 }];
        let place = operands.iter().position(|operand| *operand == shift.slots[0]);
        let handler = specialize! {
            SHIFT: BinaryOp = first, in [Shl, LShr];
            WIDTH: u32 = u32::from(shift.width), in [32, 64];
            OP: BinaryOp = second, in [And, Or, Xor];
            IMMEDIATE: bool = next.is_immediate, in [false, true];
            => {
                extern "C-unwind" fn both<'a>(machine: &mut Machine<'a>, at: Cursor<'a, '_>) -> Position<'a> {
                    shift_and_combine(machine, at, [SHIFT, OP], WIDTH, IMMEDIATE)
                }
                both as Handler
            }
        };
        if let (Some(handler), Some(place), true) = (handler, place, shift.is_immediate && shift.flags.is_empty()) {
            operands.swap(0, place);
            shift.handler = handler;
        }
    }
}

#[inline(always)]
fn shift_and_combine<'a>(
    machine: &mut Machine<'a>,
    at: Cursor<'a, '_>,
    [shift, op]: [BinaryOp; 2],
    width: u32,
    is_immediate: bool,
) -> Position<'a> {
    let Some(shifted) = binary(machine, at, shift, Form::quick(width, Flags::empty(), true)) else {
        rarely();
        return any_binary(machine, at);
    };
    let next = at.next();
    let other = if is_immediate { Slot::number(next.immediate) } else { next.get(2) };
    let [a, b] = [shifted, other.bits].map(|bits| Scalar::defined(wide(bits)));
    if other.tag == 0
        && let Ok(result) = integer::binary(&mut Words::new(machine), op, next.flags, &a, &b)
        && Form::quick(64, next.flags, is_immediate).give(&machine.fast, next, result).is_some()
    {
        return next.next().run(machine);
    }
    rarely();
    next.run(machine)
}

#[inline(always)]
fn binary<'a>(machine: &mut Machine<'a>, at: Cursor<'a, '_>, op: BinaryOp, form: Form) -> Option<u64> {
    let [a, b] = form.operands(at)?;
    let result = integer::binary(&mut Words::new(machine), op, form.flags, &a, &b).ok()?;
    form.give(&machine.fast, at, result)
}

#[inline(always)]
fn compare(machine: &Machine, at: Cursor, predicate: IntPredicate, form: Form) -> Option<u64> {
    let [a, b] = form.operands(at)?;
    form.give(&machine.fast, at, integer::compare(predicate, form.flags, &a, &b))
}

#[inline(always)]
fn resize(machine: &Machine, at: Cursor, op: CastOp, width: u32, form: Form) -> Option<u64> {
    let [a] = form.operands(at)?;
    form.give(&machine.fast, at, integer::cast(op, form.flags, &a, width))
}

thorough! {
    fn any_binary(machine, at) {
        let Detail::Binary(op) = at.detail else { return None };
        binary(machine, at, op, Form::of(at)).map(drop)
    }
}

thorough! {
    fn any_compare(machine, at) {
        let Detail::Compare(predicate) = at.detail else { return None };
        compare(machine, at, predicate, Form::of(at)).map(drop)
    }
}

thorough! {
    fn any_resize(machine, at) {
        let Detail::Resize(op) = at.detail else { return None };
        resize(machine, at, op, at.result_width.into(), Form::of(at)).map(drop)
    }
}
