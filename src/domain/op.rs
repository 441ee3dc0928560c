//! The operations that a term can record, and how to replay one in any domain.

use super::{BitVec, Bits, FloatFormat, FloatOp, Rounding, Transcendental};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum VariableKind {
    /// From undef: each use may see another value.
    Loose,
    /// One value for the whole execution.
    Fixed,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Variable {
    pub kind: VariableKind,
    pub id: u32,
    pub width: u32,
}

impl Variable {
    /// From this name up, a fixed variable stands for any element of a set. The machine never makes one.
    pub const FIRST_ELEMENT: u32 = 1 << 31;

    pub fn is_element(self) -> bool {
        self.kind == VariableKind::Fixed && self.id >= Self::FIRST_ELEMENT
    }
}

/// The leaves, then the primitives of [`Bits`]. `And`, `Or`, `Xor` and `Concat` take two operands or more.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Op {
    Constant,
    Variable(Variable),
    /// An uninterpreted function, by name.
    Input(u64),
    Add,
    Sub,
    Mul,
    UDiv,
    URem,
    SDiv,
    SRem,
    And,
    Or,
    Xor,
    Not,
    Shl,
    LShr,
    AShr,
    Equals,
    Ult,
    Slt,
    Select,
    SExt,
    /// From this bit up.
    Extract(u32),
    /// The lowest piece comes first.
    Concat,
    CountOnes,
    LeadingZeros,
    TrailingZeros,
    UMulOverflows,
    SMulOverflows,
    Float(FloatOp, FloatFormat, Rounding),
    Transcendental(Transcendental, FloatFormat),
    FloatConvert(FloatFormat, FloatFormat, Rounding),
    SignedToFloat(FloatFormat, Rounding),
    UnsignedToFloat(FloatFormat, Rounding),
    FloatToInt {
        format: FloatFormat,
        signed: bool,
    },
    FloatFitsInt {
        format: FloatFormat,
        signed: bool,
        width: u32,
    },
    FloatLess(FloatFormat),
    FloatEquals(FloatFormat),
    IsNan(FloatFormat),
    ReplaceNan(FloatFormat),
}

impl Op {
    /// The result, of `width` bits. Leaves have none.
    #[inline(always)]
    pub fn apply<B: Bits>(self, width: u32, operands: &[&B]) -> B {
        let a = operands[0];
        let fold = |join: fn(&B, &B) -> B| operands[2..].iter().fold(join(a, operands[1]), |all, x| join(&all, x));
        match self {
            Self::Constant | Self::Variable(_) | Self::Input(_) => unreachable!("a leaf is not an operation"),
            Self::Add => a.add(operands[1]),
            Self::Sub => a.sub(operands[1]),
            Self::Mul => a.mul(operands[1]),
            Self::UDiv => a.udiv(operands[1]),
            Self::URem => a.urem(operands[1]),
            Self::SDiv => a.sdiv(operands[1]),
            Self::SRem => a.srem(operands[1]),
            Self::And => fold(B::and),
            Self::Or => fold(B::or),
            Self::Xor => fold(B::xor),
            Self::Not => a.not(),
            Self::Shl => a.shl(operands[1]),
            Self::LShr => a.lshr(operands[1]),
            Self::AShr => a.ashr(operands[1]),
            Self::Equals => a.equals(operands[1]),
            Self::Ult => a.ult(operands[1]),
            Self::Slt => a.slt(operands[1]),
            Self::Select => a.select(operands[1], operands[2]),
            Self::SExt => a.sext(width),
            Self::Extract(low) => a.extract(low, width),
            Self::Concat => fold(|low, high| high.concat(low)),
            Self::CountOnes => a.count_ones(),
            Self::LeadingZeros => a.leading_zeros(),
            Self::TrailingZeros => a.trailing_zeros(),
            Self::UMulOverflows => a.umul_overflows(operands[1]),
            Self::SMulOverflows => a.smul_overflows(operands[1]),
            Self::Float(op, format, rounding) => B::float_op(op, format, rounding, operands),
            Self::Transcendental(function, format) => B::transcendental(function, format, operands),
            Self::FloatConvert(from, to, rounding) => a.float_convert(from, to, rounding),
            Self::SignedToFloat(format, rounding) => a.int_to_float(true, format, rounding),
            Self::UnsignedToFloat(format, rounding) => a.int_to_float(false, format, rounding),
            Self::FloatToInt { format, signed } => a.float_to_int(format, signed, width),
            Self::FloatFitsInt { format, signed, width } => a.float_fits_int(format, signed, width),
            Self::FloatLess(format) => a.float_less(format, operands[1]),
            Self::FloatEquals(format) => a.float_equals(format, operands[1]),
            Self::IsNan(format) => a.is_nan(format),
            Self::ReplaceNan(format) => a.replace_nan(format, operands[1]),
        }
    }

    /// [`Self::apply`] on constants, compiled once.
    #[inline(never)]
    pub fn evaluate(self, width: u32, operands: &[&BitVec]) -> BitVec {
        self.apply(width, operands)
    }

    /// The format that the operation reads its first operand in, if that is a float.
    pub fn operand_format(self) -> Option<FloatFormat> {
        match self {
            Self::Float(_, format, _)
            | Self::Transcendental(_, format)
            | Self::FloatConvert(format, ..)
            | Self::FloatToInt { format, .. }
            | Self::FloatFitsInt { format, .. }
            | Self::FloatLess(format)
            | Self::FloatEquals(format)
            | Self::IsNan(format)
            | Self::ReplaceNan(format) => Some(format),
            _ => None,
        }
    }

    /// Whether the first two operands can change places.
    pub fn commutes(self) -> bool {
        match self {
            Self::Float(FloatOp::Add | FloatOp::Mul | FloatOp::Fma, format, _) => format != FloatFormat::PpcFp128,
            _ => matches!(self, Self::Mul | Self::UMulOverflows | Self::SMulOverflows | Self::FloatEquals(_)),
        }
    }
}
