//! The domain in which a rule writes down what it would compute, so that code can be made of that.

use std::rc::Rc;

use crate::domain::{BitVec, Bits, FloatFormat, FloatOp, Op, Rounding, Transcendental, Word};
use crate::ir::Denormals;
use crate::machine::fast::instruction::Local;
use crate::machine::fast::words::Declined;
use crate::rules::float::Flushed;
use crate::rules::{Approximation, Choice, Domain, Scalar, Semantics, Step, Ub};

/// The most registers that a formula may need, and the most operations that it may have.
pub const REGISTERS: usize = 6;
const MAX_SIZE: usize = 64;

/// A tree of operations on words. Its code may give up at the edge of any: at a NaN, say, or a shift by the width.
#[derive(Clone, PartialEq)]
pub struct Formula {
    pub width: u32,
    pub node: Node,
    size: usize,
    registers: usize,
}

#[derive(Clone, PartialEq)]
pub enum Node {
    Constant(u64),
    Slot(Local),
    Apply(Primitive, Rc<[Formula]>),
    /// No code can be made of it.
    Unknown,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Primitive {
    Op(Op),
    ZExt,
    SAddOverflows,
    SSubOverflows,
    /// It is false unless the code of its operand gives up.
    GivesUp,
}

impl Formula {
    fn leaf(width: u32, node: Node) -> Self {
        Self { width, node: if width <= 64 { node } else { Node::Unknown }, size: 1, registers: 1 }
    }

    pub fn slot(width: u32, slot: Local) -> Self {
        Self::leaf(width, Node::Slot(slot))
    }

    fn unknown(width: u32) -> Self {
        Self::leaf(width, Node::Unknown)
    }

    pub fn is_unknown(&self) -> bool {
        self.node == Node::Unknown
    }

    pub fn as_constant(&self) -> Option<u64> {
        if let Node::Constant(value) = self.node { Some(value) } else { None }
    }

    /// Its operands, if it applies `primitive`.
    pub fn operands_of(&self, primitive: Primitive) -> Option<&[Self]> {
        match &self.node {
            Node::Apply(own, operands) if *own == primitive => Some(operands),
            _ => None,
        }
    }

    /// Whether a register that holds this one holds the other.
    pub fn has_bits_of(&self, other: &Self) -> bool {
        self.node == other.node && (self.width == other.width || matches!(self.node, Node::Slot(_)))
    }

    pub fn gives_up(&self) -> Self {
        Self::of(Primitive::GivesUp, 1, &[self])
    }

    fn of(primitive: Primitive, width: u32, operands: &[&Self]) -> Self {
        let size = 1 + operands.iter().map(|operand| operand.size).sum::<usize>();
        let registers = operands.iter().zip(0..).map(|(operand, held)| held + operand.registers).max().unwrap_or(1);
        if width > 64 || size > MAX_SIZE || registers > REGISTERS || operands.iter().any(|own| own.is_unknown()) {
            return Self::unknown(width);
        }
        Self { width, node: Node::Apply(primitive, operands.iter().copied().cloned().collect()), size, registers }
    }

    fn apply(op: Op, width: u32, operands: &[&Self]) -> Self {
        let known = |own: &&Self| Some(BitVec::constant(own.width, own.as_constant()?.into()));
        match operands.iter().map(known).collect::<Option<Vec<_>>>() {
            Some(known) => Self::constant(width, op.evaluate(width, &Vec::from_iter(&known)).low_u64().into()),
            None => Self::of(Primitive::Op(op), width, operands),
        }
    }

    /// A bitwise operation, which a constant with no bits or all of them turns into one of two simpler things.
    fn logic(&self, op: Op, other: &Self, with_zero: fn(&Self) -> Self, with_ones: fn(&Self) -> Self) -> Self {
        let (rest, constant) = if self.as_constant().is_some() { (other, self) } else { (self, other) };
        match constant.as_constant() {
            Some(0) => with_zero(rest),
            Some(value) if value == Word::ones(self.width).value() => with_ones(rest),
            _ => Self::apply(op, self.width, &[rest, constant]),
        }
    }

    fn shift(&self, op: Op, amount: &Self) -> Self {
        match amount.as_constant() {
            Some(0) => self.clone(),
            Some(amount) if amount >= self.width.into() && self.as_constant().is_none() => Self::unknown(self.width),
            _ => Self::apply(op, self.width, &[self, amount]),
        }
    }

    /// An operation that the processor has for its own two formats, as they round by default.
    fn on_floats(op: Op, formats: &[FloatFormat], rounding: Rounding, width: u32, operands: &[&Self]) -> Self {
        let is_own = |format: &FloatFormat| matches!(format, FloatFormat::Float | FloatFormat::Double);
        if formats.iter().all(is_own) && rounding == Rounding::NearestEven {
            Self::apply(op, width, operands)
        } else {
            Self::unknown(width)
        }
    }

    fn gives_up_at_nan(&self) -> bool {
        matches!(self.node, Node::Apply(Primitive::Op(Op::Float(..) | Op::FloatConvert(..)), _))
    }
}

macro_rules! of_two {
    ($($name:ident = $op:ident, $width:expr;)*) => {$(
        fn $name(&self, other: &Self) -> Self {
            Self::apply(Op::$op, $width(self), &[self, other])
        }
    )*};
}

impl Bits for Formula {
    fn constant(width: u32, value: u128) -> Self {
        Self::leaf(width, Node::Constant(Word::constant(width.min(64), value).value()))
    }
    fn width(&self) -> u32 {
        self.width
    }

    of_two! {
        add = Add, Self::width;
        sub = Sub, Self::width;
        mul = Mul, Self::width;
        udiv = UDiv, Self::width;
        urem = URem, Self::width;
        sdiv = SDiv, Self::width;
        srem = SRem, Self::width;
        equals = Equals, |_| 1;
        ult = Ult, |_| 1;
        slt = Slt, |_| 1;
        umul_overflows = UMulOverflows, |_| 1;
        smul_overflows = SMulOverflows, |_| 1;
    }
    fn sadd_overflows(&self, other: &Self) -> Self {
        Self::of(Primitive::SAddOverflows, 1, &[self, other])
    }
    fn ssub_overflows(&self, other: &Self) -> Self {
        Self::of(Primitive::SSubOverflows, 1, &[self, other])
    }

    fn and(&self, other: &Self) -> Self {
        self.logic(Op::And, other, |rest| rest.like(0), Self::clone)
    }
    fn or(&self, other: &Self) -> Self {
        self.logic(Op::Or, other, Self::clone, |rest| Self::ones(rest.width))
    }
    fn xor(&self, other: &Self) -> Self {
        self.logic(Op::Xor, other, Self::clone, Self::not)
    }
    fn not(&self) -> Self {
        let undone = self.operands_of(Primitive::Op(Op::Not));
        undone.map_or_else(|| Self::apply(Op::Not, self.width, &[self]), |operands| operands[0].clone())
    }
    fn shl(&self, amount: &Self) -> Self {
        self.shift(Op::Shl, amount)
    }
    fn lshr(&self, amount: &Self) -> Self {
        self.shift(Op::LShr, amount)
    }
    fn ashr(&self, amount: &Self) -> Self {
        self.shift(Op::AShr, amount)
    }
    fn select(&self, then: &Self, otherwise: &Self) -> Self {
        match self.as_constant() {
            _ if then == otherwise => then.clone(),
            Some(0) => otherwise.clone(),
            Some(_) => then.clone(),
            None => Self::apply(Op::Select, then.width, &[self, then, otherwise]),
        }
    }

    fn zext(&self, width: u32) -> Self {
        match self.node {
            Node::Apply(..) => Self::of(Primitive::ZExt, width, &[self]),
            // A slot has no bits above its width.
            _ => Self::leaf(width, self.node.clone()),
        }
    }
    fn sext(&self, width: u32) -> Self {
        if width == self.width { self.clone() } else { Self::apply(Op::SExt, width, &[self]) }
    }
    fn extract(&self, low: u32, width: u32) -> Self {
        if width == self.width { self.clone() } else { Self::apply(Op::Extract(low), width, &[self]) }
    }
    fn concat(&self, low: &Self) -> Self {
        let high = self.zext(self.width + low.width);
        high.shl(&high.like(low.width.into())).or(&low.zext(high.width))
    }

    fn count_ones(&self) -> Self {
        let is_possible = is_x86_feature_detected!("popcnt");
        if is_possible { Self::apply(Op::CountOnes, self.width, &[self]) } else { Self::unknown(self.width) }
    }
    fn leading_zeros(&self) -> Self {
        Self::apply(Op::LeadingZeros, self.width, &[self])
    }
    fn trailing_zeros(&self) -> Self {
        Self::apply(Op::TrailingZeros, self.width, &[self])
    }

    fn float_op(op: FloatOp, format: FloatFormat, rounding: Rounding, operands: &[&Self]) -> Self {
        let is_basic = matches!(op, FloatOp::Add | FloatOp::Sub | FloatOp::Mul | FloatOp::Div | FloatOp::Sqrt);
        if !(is_basic || op == FloatOp::Fma && is_x86_feature_detected!("fma")) {
            return Self::unknown(format.width());
        }
        Self::on_floats(Op::Float(op, format, rounding), &[format], rounding, format.width(), operands)
    }
    fn transcendental(_: Transcendental, format: FloatFormat, _: &[&Self]) -> Self {
        Self::unknown(format.width())
    }
    fn float_convert(&self, from: FloatFormat, to: FloatFormat, rounding: Rounding) -> Self {
        if from == to {
            return Self::unknown(self.width);
        }
        Self::on_floats(Op::FloatConvert(from, to, rounding), &[from, to], rounding, to.width(), &[self])
    }
    fn int_to_float(&self, signed: bool, format: FloatFormat, rounding: Rounding) -> Self {
        let whole = if signed { self.sext(self.width.max(64)) } else { self.zext(self.width.max(63) + 1) };
        Self::on_floats(Op::SignedToFloat(format, rounding), &[format], rounding, format.width(), &[&whole])
    }
    fn float_to_int(&self, format: FloatFormat, signed: bool, width: u32) -> Self {
        Self::on_floats(Op::FloatToInt { format, signed }, &[format], Rounding::NearestEven, width, &[self])
    }
    fn float_fits_int(&self, format: FloatFormat, signed: bool, width: u32) -> Self {
        match self.as_constant() {
            Some(_) => Self::apply(Op::FloatFitsInt { format, signed, width }, 1, &[self]),
            None => self.float_to_int(format, signed, width).gives_up().not(),
        }
    }
    fn float_less(&self, format: FloatFormat, other: &Self) -> Self {
        Self::on_floats(Op::FloatLess(format), &[format], Rounding::NearestEven, 1, &[self, other])
    }
    fn float_equals(&self, format: FloatFormat, other: &Self) -> Self {
        Self::on_floats(Op::FloatEquals(format), &[format], Rounding::NearestEven, 1, &[self, other])
    }
    fn is_nan(&self, format: FloatFormat) -> Self {
        if self.gives_up_at_nan() { self.gives_up() } else { self.float_equals(format, self).not() }
    }
    fn replace_nan(&self, format: FloatFormat, nan: &Self) -> Self {
        if self.gives_up_at_nan() { self.clone() } else { self.is_nan(format).select(nan, self) }
    }
}

/// Collects the conditions under which a rule, in a plain run, has more to do than give its result.
pub struct Recorder<'s> {
    pub semantics: &'s Semantics,
    pub exceptions: Vec<Formula>,
}

impl Domain for Recorder<'_> {
    type Bits = Formula;
    type Stop = Declined;

    fn semantics(&self) -> &Semantics {
        self.semantics
    }

    fn ub_if(&mut self, condition: &Formula, _: Ub) -> Result<(), Declined> {
        self.exceptions.push(condition.clone());
        Ok(())
    }

    fn choose(&mut self, _: Choice, width: u32, when: &Formula) -> Result<Formula, Declined> {
        self.exceptions.push(when.clone());
        Ok(Formula::zero(width))
    }

    fn approximate(&mut self, _: Approximation<Formula>, result: Scalar<Formula>) -> Step<Self> {
        Ok(result)
    }

    fn denormals(&mut self, _: FloatFormat, _: Flushed, _: &Formula) -> Result<Denormals, Declined> {
        Ok(Denormals::Ieee)
    }
}
