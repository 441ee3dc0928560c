//! Runs a program on a batch of assignments at a time.
//!
//! Each instruction is a loop over lanes around an operation of [`Word`], which the compiler inlines and
//! vectorizes once for each kind of processor.

use std::ops::Range;

use num_traits::AsPrimitive;
use strength_reduce::{StrengthReducedU32, StrengthReducedU64};

use super::program::{Action, Instruction, Program};
use crate::domain::FloatFormat::{Double, Float};
use crate::domain::FloatOp::{Add, Div, Fma, Mul, RoundToIntegral, Sqrt};
use crate::domain::Rounding::NearestEven;
use crate::domain::{BitVec, Bits, Op, Word};

pub const BATCH: usize = 256;

pub trait Lane: AsPrimitive<u64> + AsPrimitive<u128> {
    fn truncate(value: u128) -> Self;
}

macro_rules! lanes {
    ($($type:ty),*) => {$(
        impl Lane for $type {
            #[inline(always)]
            fn truncate(value: u128) -> Self {
                value as Self
            }
        }
    )*};
}
lanes!(u16, u32, u64, u128);

#[derive(Clone)]
#[repr(align(64))]
struct Batch<L>([L; BATCH]);

pub struct Evaluator<'a, L> {
    program: &'a Program,
    registers: Vec<Batch<L>>,
}

impl<'a, L: Lane> Evaluator<'a, L> {
    pub fn new(program: &'a Program) -> Self {
        Self { program, registers: program.registers.iter().map(|&value| Batch([L::truncate(value); BATCH])).collect() }
    }

    /// The lowest satisfying assignment. The range is taken in whole batches; those past the last repeat others.
    pub fn first_solution(&mut self, assignments: Range<u64>) -> Option<u64> {
        assignments.step_by(BATCH).find_map(|start| run(&self.program.instructions, &mut self.registers, start))
    }
}

// A debug build vectorizes nothing, so one copy does.
#[cfg_attr(
    not(debug_assertions),
    multiversion::multiversion(targets(
        "x86_64+avx512f+avx512bw+avx512dq+avx512vl+avx512cd+fma",
        "x86_64+avx2+fma+bmi2+lzcnt+popcnt"
    ))
)]
fn run<L: Lane>(instructions: &[Instruction], registers: &mut [Batch<L>], start: u64) -> Option<u64> {
    let mut alive = [1u8; BATCH];
    let unused = &[L::truncate(0); BATCH];
    for instruction in instructions {
        let (before, rest) = registers.split_at_mut(instruction.result.index);
        let (Batch(result), after) = rest.split_first_mut()?;
        let source = |position: usize| match instruction.operands.get(position) {
            Some(operand) if operand.index < before.len() => (&before[operand.index].0, operand.width),
            Some(operand) => (&after[operand.index - before.len() - 1].0, operand.width),
            None => (unused, 1),
        };
        let lanes = Lanes { result, width: instruction.result.width, sources: [source(0), source(1), source(2)] };
        match instruction.action {
            Action::Require => {
                alive
                    .iter_mut()
                    .zip(lanes.sources[0].0)
                    .for_each(|(alive, holds)| *alive &= word(*holds, 1).value() as u8);
                if alive.iter().fold(0, |any, alive| any | alive) == 0 {
                    return None;
                }
            }
            Action::Leaf(offset) => {
                for (lane, result) in lanes.result.iter_mut().enumerate() {
                    *result = L::truncate(Word::new(lanes.width, (start | lane as u64) >> offset).value().into());
                }
            }
            Action::DivideBy { divisor, remainder } => lanes.divide_by(divisor, remainder),
            Action::Apply(op) if instruction.widest() <= 64 => lanes.apply(op, instruction.operands.len()),
            Action::Apply(op) => lanes.one_by_one(op, instruction.operands.len()),
        }
    }
    alive.iter().position(|&alive| alive != 0).map(|lane| start + lane as u64)
}

#[inline(always)]
fn word(lane: impl AsPrimitive<u64>, width: u32) -> Word {
    Word::new(width, lane.as_())
}

/// The registers of one instruction, with their widths.
struct Lanes<'a, L> {
    result: &'a mut [L; BATCH],
    width: u32,
    sources: [(&'a [L; BATCH], u32); 3],
}

/// Lists the operations that get a loop of their own, each after its cost.
///
/// `Op::apply` would say the same, but inlining all of it into every loop takes minutes to compile.
macro_rules! vectorized {
    (|$a:ident, $b:ident, $c:ident, $width:ident| $($cost:literal: $op:pat $(if $guard:expr)? => $result:expr,)*) => {
        impl<L: Lane> Lanes<'_, L> {
            #[inline(always)]
            #[allow(unused_variables)]
            fn apply(self, op: Op, count: usize) {
                let $width = self.width;
                match op {
                    $($op $(if $guard)? => self.map(#[inline(always)] |[$a, $b, $c]| $result),)*
                    _ => self.one_by_one(op, count),
                }
            }
        }

        /// In picoseconds for each bit of a lane, unless the instruction goes one lane at a time.
        #[allow(unused_variables)]
        pub fn vector_cost(instruction: &Instruction) -> Option<u64> {
            let $width = instruction.result.width;
            match instruction.action {
                _ if instruction.widest() > 64 => None,
                Action::Leaf(_) | Action::Require => Some(2),
                Action::DivideBy { .. } => Some(if $width <= 32 { 8 } else { 30 }),
                $(Action::Apply($op) $(if $guard)? => Some($cost),)*
                Action::Apply(_) => None,
            }
        }
    };
}

vectorized! { |a, b, c, width|
    2: Op::Not => a.not(),
    2: Op::And => a.and(&b),
    2: Op::Or => a.or(&b),
    2: Op::Xor => a.xor(&b),
    2: Op::Add => a.add(&b),
    2: Op::Sub => a.sub(&b),
    5: Op::Mul => a.mul(&b),
    30: Op::UDiv if width <= 32 => short_quotient(a, b),
    35: Op::URem if width <= 32 => a.sub(&short_quotient(a, b).mul(&b)),
    80: Op::UDiv => a.udiv(&b),
    80: Op::URem => a.urem(&b),
    5: Op::Shl => a.shl(&b),
    5: Op::LShr => a.lshr(&b),
    5: Op::AShr => a.ashr(&b),
    2: Op::Equals => a.equals(&b),
    2: Op::Ult => a.ult(&b),
    5: Op::Slt => a.slt(&b),
    3: Op::Select => a.select(&b, &c),
    3: Op::SExt => a.sext(width),
    2: Op::Extract(low) => a.extract(low, width),
    2: Op::Concat => b.concat(&a),
    12: Op::CountOnes => a.count_ones(),
    12: Op::LeadingZeros => a.leading_zeros(),
    12: Op::TrailingZeros => a.trailing_zeros(),
    30: Op::UMulOverflows => a.umul_overflows(&b),
    30: Op::SMulOverflows => a.smul_overflows(&b),
    2: Op::IsNan(Float) => a.is_nan(Float),
    5: Op::FloatLess(Float) => a.float_less(Float, &b),
    5: Op::FloatEquals(Float) => a.float_equals(Float, &b),
    5: Op::Float(Add, Float, NearestEven) => Word::float_op(Add, Float, NearestEven, &[&a, &b]),
    5: Op::Float(Mul, Float, NearestEven) => Word::float_op(Mul, Float, NearestEven, &[&a, &b]),
    12: Op::Float(Div, Float, NearestEven) => Word::float_op(Div, Float, NearestEven, &[&a, &b]),
    5: Op::Float(Fma, Float, NearestEven) => Word::float_op(Fma, Float, NearestEven, &[&a, &b, &c]),
    15: Op::Float(Sqrt, Float, NearestEven) => Word::float_op(Sqrt, Float, NearestEven, &[&a]),
    30: Op::Float(RoundToIntegral, Float, rounding) => Word::float_op(RoundToIntegral, Float, rounding, &[&a]),
    8: Op::SignedToFloat(Float, NearestEven) => a.int_to_float(true, Float, NearestEven),
    8: Op::UnsignedToFloat(Float, NearestEven) => a.int_to_float(false, Float, NearestEven),
    40: Op::FloatToInt { format: Float, signed } => a.float_to_int(Float, signed, width),
    8: Op::FloatFitsInt { format: Float, signed, width } => a.float_fits_int(Float, signed, width),
    2: Op::IsNan(Double) => a.is_nan(Double),
    5: Op::FloatLess(Double) => a.float_less(Double, &b),
    5: Op::FloatEquals(Double) => a.float_equals(Double, &b),
    5: Op::Float(Add, Double, NearestEven) => Word::float_op(Add, Double, NearestEven, &[&a, &b]),
    5: Op::Float(Mul, Double, NearestEven) => Word::float_op(Mul, Double, NearestEven, &[&a, &b]),
    12: Op::Float(Div, Double, NearestEven) => Word::float_op(Div, Double, NearestEven, &[&a, &b]),
    5: Op::Float(Fma, Double, NearestEven) => Word::float_op(Fma, Double, NearestEven, &[&a, &b, &c]),
    15: Op::Float(Sqrt, Double, NearestEven) => Word::float_op(Sqrt, Double, NearestEven, &[&a]),
    30: Op::Float(RoundToIntegral, Double, rounding) => Word::float_op(RoundToIntegral, Double, rounding, &[&a]),
    8: Op::SignedToFloat(Double, NearestEven) => a.int_to_float(true, Double, NearestEven),
    8: Op::UnsignedToFloat(Double, NearestEven) => a.int_to_float(false, Double, NearestEven),
    40: Op::FloatToInt { format: Double, signed } => a.float_to_int(Double, signed, width),
    8: Op::FloatFitsInt { format: Double, signed, width } => a.float_fits_int(Double, signed, width),
    5: Op::FloatConvert(Float, Double, NearestEven) => a.float_convert(Float, Double, NearestEven),
    5: Op::FloatConvert(Double, Float, NearestEven) => a.float_convert(Double, Float, NearestEven),
}

/// A double holds a quotient of 32 bits closely enough, and its division has a vector form.
#[inline(always)]
fn short_quotient(a: Word, b: Word) -> Word {
    // Added to this, an integer below it is the low bits of the sum.
    const SHIFTER: f64 = (1u64 << 52) as f64;
    let quotient = (f64::from(a.value() as u32) / f64::from(b.value() as u32)).trunc() + SHIFTER;
    Word::new(a.width(), if b.value() == 0 { u64::MAX } else { quotient.to_bits() })
}

impl<L: Lane> Lanes<'_, L> {
    #[inline(always)]
    fn map(self, function: impl Fn([Word; 3]) -> Word) {
        let [(a, a_width), (b, b_width), (c, c_width)] = self.sources;
        for (lane, result) in self.result.iter_mut().enumerate() {
            let operands = [word(a[lane], a_width), word(b[lane], b_width), word(c[lane], c_width)];
            *result = L::truncate(function(operands).value().into());
        }
    }

    #[inline(always)]
    fn divide_by(self, divisor: u64, remainder: bool) {
        let choose = |a: Word, quotient: u64| {
            Word::new(
                a.width(),
                if remainder { a.value().wrapping_sub(quotient.wrapping_mul(divisor)) } else { quotient },
            )
        };
        if self.width <= 32 {
            let reduced = StrengthReducedU32::new(divisor as u32);
            self.map(
                #[inline(always)]
                |[a, ..]| choose(a, (a.value() as u32 / reduced).into()),
            );
        } else {
            let reduced = StrengthReducedU64::new(divisor);
            self.map(
                #[inline(always)]
                |[a, ..]| choose(a, a.value() / reduced),
            );
        }
    }

    #[inline(never)]
    fn one_by_one(self, op: Op, count: usize) {
        for (lane, result) in self.result.iter_mut().enumerate() {
            let operands = self.sources.map(|(lanes, width)| BitVec::constant(width, lanes[lane].as_()));
            *result = L::truncate(op.evaluate(self.width, &operands.each_ref()[..count]).to_u128().unwrap_or(0));
        }
    }
}
