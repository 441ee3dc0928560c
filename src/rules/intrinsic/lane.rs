//! The intrinsics that treat each lane on its own, and the one place where they are lifted to vectors.

use smallvec::{SmallVec, smallvec};

use super::Lanes;
use super::constrained::{Constraint, RoundingMode};
use super::site::{Element, Site};
use crate::domain::{Bits, FloatFormat, FloatOp, Rounding, Transcendental};
use crate::ir::{BinaryOp, CastOp, Flags, FloatClasses, FloatPredicate, IntPredicate};
use crate::rules::float::latitude::Formula;
use crate::rules::float::library::{self, OnNan};
use crate::rules::float::{self, Context, Conversion, Float, transcendental};
use crate::rules::integer::bounded::{self, FixedPoint};
use crate::rules::integer::{self, Arithmetic, Sign, bitwise};
use crate::rules::{Domain, Scalar, Step};

/// Rules that loop over the bits of an operand refuse wider ones.
const MAX_LOOPED_WIDTH: u32 = 4096;

/// What is done to one lane.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Operation {
    Binary(BinaryOp),
    Cast(CastOp),
    /// The predicate is filled in from the call.
    Compare(IntPredicate),
    Min(Sign),
    Max(Sign),
    Abs,
    ThreeWay(Sign),
    WithOverflow(Arithmetic, Sign),
    SaturatingAdd(Sign),
    SaturatingSub(Sign),
    SaturatingShl(Sign),
    FixedPoint(FixedPoint),
    CountOnes,
    LeadingZeros,
    TrailingZeros,
    SwapBytes,
    ReverseBits,
    FunnelShiftLeft,
    FunnelShiftRight,
    CarrylessMultiply,
    /// The predicate is filled in from the call.
    FloatCompare(FloatPredicate),
    /// The same, where any NaN raises an exception.
    SignalingCompare(FloatPredicate),
    Negate,
    FloatAbs,
    CopySign,
    Sqrt,
    FusedMultiplyAdd,
    MultiplyAdd,
    /// With no direction of its own, it follows the rounding mode.
    Round(Option<Rounding>),
    /// The same with none, where a change raises an exception.
    RoundInexactly,
    RoundToInteger(Option<Rounding>),
    FloatMin(OnNan),
    FloatMax(OnNan),
    Canonicalize,
    IsClass,
    Scale,
    SplitExponent,
    SplitIntegral,
    Transcendental(Transcendental),
    IntegerPower,
    SinCos,
    SinCosPi,
    SaturatingCast(Sign),
    /// `fptrunc` in a direction that the call names.
    DirectedTruncate,
    ToHalfBits,
    FromHalfBits,
}

impl Operation {
    /// The fast-math flags that can change its result.
    pub(super) fn rewrite_flags(self) -> Flags {
        use Operation::*;
        let formula = match self {
            Binary(op) if op.is_float() && op != BinaryOp::FRem => Formula::Arithmetic(float::operation(op)),
            Sqrt => Formula::Arithmetic(FloatOp::Sqrt),
            FusedMultiplyAdd | MultiplyAdd => Formula::Arithmetic(FloatOp::Fma),
            Transcendental(_) | IntegerPower | SinCos | SinCosPi => Formula::Computed,
            Cast(CastOp::FpTrunc | CastOp::FpExt) | DirectedTruncate => Formula::Conversion(FloatFormat::Double),
            FloatCompare(_) | SignalingCompare(_) => Formula::Comparison,
            _ => return Flags::empty(),
        };
        formula.rewrite_flags()
    }

    pub(super) fn signature(self) -> &'static str {
        use Operation::*;
        match self {
            Binary(op) if op.is_float() => "F F > F",
            Binary(_) | Min(_) | Max(_) | SaturatingAdd(_) | SaturatingSub(_) | SaturatingShl(_)
            | CarrylessMultiply => "I I > I",
            Cast(CastOp::FpTrunc | CastOp::FpExt) => "F > G",
            Cast(CastOp::FpToSi | CastOp::FpToUi) | RoundToInteger(_) | SaturatingCast(_) => "F > I",
            Cast(CastOp::SiToFp | CastOp::UiToFp) => "I > F",
            Cast(_) => "I > J",
            Compare(_) => "I I $ > B",
            Abs | LeadingZeros | TrailingZeros => "I # > I",
            ThreeWay(_) => "I I > J",
            WithOverflow(..) => "I I > I B",
            FixedPoint(_) => "I I # > I",
            CountOnes | SwapBytes | ReverseBits => "I > I",
            FunnelShiftLeft | FunnelShiftRight => "I I I > I",
            FloatCompare(_) | SignalingCompare(_) => "F F $ > B",
            Transcendental(function) if transcendental::arity(function) == 2 => "F F > F",
            Negate | FloatAbs | Sqrt | Round(_) | RoundInexactly | Canonicalize | Transcendental(_) => "F > F",
            CopySign | FloatMin(_) | FloatMax(_) => "F F > F",
            FusedMultiplyAdd | MultiplyAdd => "F F F > F",
            IsClass => "F # > B",
            Scale => "F I > F",
            IntegerPower => "F I1 > F",
            SplitExponent => "F > F I",
            SplitIntegral | SinCos | SinCosPi => "F > F F",
            DirectedTruncate => "F $ > G",
            ToHalfBits => "F > H",
            FromHalfBits => "H > F",
        }
    }
}

/// An operation with all that its call fixes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct LaneRule {
    pub operation: Operation,
    /// The constant argument, if it has one: a flag, a scale or a set of classes.
    pub immediate: u32,
    /// Of the first operand, if that is a float.
    pub context: Context,
    /// Of the result, if that is a float.
    pub(super) result_context: Context,
    /// Of the last field of the result.
    pub width: u32,
    pub(super) constraint: Option<Constraint>,
}

/// The fields of a lane's result.
type Fields<B> = SmallVec<[Scalar<B>; 2]>;

impl LaneRule {
    pub(super) fn new(mut operation: Operation, site: &Site) -> Option<Self> {
        let broadcast = operation.signature();
        site.check(broadcast).or_else(|| site.check(&broadcast.replace('1', "")))?;
        let (first, last) = (site.arguments.first()?.element, site.arguments.last()?);
        let mut rule = Self::on(operation, site, first, site.results.last()?.element);
        let (from, to) = (first.width(), rule.width);
        rule.immediate = last.constant.filter(|_| broadcast.contains('#')).unwrap_or_default() as u32;
        match &mut operation {
            Operation::Compare(predicate) => *predicate = last.text?.parse().ok()?,
            Operation::FloatCompare(predicate) | Operation::SignalingCompare(predicate) => {
                *predicate = last.text?.parse().ok()?
            }
            Operation::DirectedTruncate => match RoundingMode::parse(last.text?)? {
                RoundingMode::Static(rounding) => rule.result_context.rounding = rounding,
                RoundingMode::Dynamic => return None,
            },
            _ => {}
        }
        let sizes_fit = match operation {
            Operation::Cast(CastOp::Trunc) => to < from,
            Operation::Cast(CastOp::ZExt | CastOp::SExt) => to > from,
            Operation::ThreeWay(_) => to >= 2,
            Operation::SwapBytes => from % 16 == 0,
            Operation::FixedPoint(_) => rule.immediate <= from,
            Operation::CarrylessMultiply | Operation::IntegerPower => site.widest() <= MAX_LOOPED_WIDTH,
            _ => true,
        };
        sizes_fit.then_some(Self { operation, ..rule })
    }

    /// `operation` from lanes of one type to lanes of another, at a call that is known to fit.
    pub(super) fn on(operation: Operation, site: &Site, from: Element, to: Element) -> Self {
        // The only integers that are ever read as floats are the bits of a half.
        let context = |element| {
            let own = site.context(element).unwrap_or(Context::new(FloatFormat::Half, Flags::empty()));
            // The optimizer makes these of integer operations, of which the function's attributes say nothing.
            let is_bitwise = matches!(operation, Operation::Negate | Operation::FloatAbs | Operation::CopySign);
            if is_bitwise { own } else { Context { flags: own.flags | site.environment.implied_flags, ..own } }
        };
        Self {
            operation,
            immediate: 0,
            context: context(from),
            result_context: context(to),
            width: to.width(),
            constraint: site.constraint,
        }
    }

    pub(super) fn working_width(&self) -> u32 {
        if let Operation::FixedPoint(_) = self.operation { FixedPoint::working_width(self.width) } else { self.width }
    }

    /// An operand for which no rule is UB or makes a choice.
    pub(super) fn harmless<B: Bits>(&self, width: u32) -> Scalar<B> {
        let is_float = self.operation.signature().starts_with('F') && width == self.context.format.width();
        Scalar::defined(if is_float { B::number(self.context.format, 1) } else { B::constant(width, 1) })
    }

    /// Applies the rule to each lane. A scalar argument serves for all of them.
    pub(super) fn lift<D: Domain>(&self, d: &mut D, arguments: &[Lanes<D>]) -> Result<Lanes<D>, D::Stop> {
        let (mut first, mut second) = (Vec::new(), Vec::new());
        for lane in 0..arguments[0].len() {
            let operands: SmallVec<[_; 3]> =
                arguments.iter().filter_map(|lanes| lanes.get(lane).or(lanes.first())).cloned().collect();
            let mut fields = self.apply(d, &operands)?.into_iter();
            first.extend(fields.next());
            second.extend(fields);
        }
        first.append(&mut second);
        Ok(first)
    }

    /// For an operation of two operands and one result.
    pub(super) fn combine<D: Domain>(&self, d: &mut D, a: &Scalar<D::Bits>, b: &Scalar<D::Bits>) -> Step<D> {
        Ok(self.apply(d, &[a.clone(), b.clone()])?.swap_remove(0))
    }

    /// The fields of the result for one lane of each argument.
    pub fn apply<D: Domain>(&self, d: &mut D, operands: &[Scalar<D::Bits>]) -> Result<Fields<D::Bits>, D::Stop> {
        let Some(constraint) = self.constraint else { return self.evaluate(d, operands) };
        let rule = self.in_mode(d, constraint)?;
        let fields = rule.evaluate(d, operands)?;
        let exceptions = Scalar::defined(rule.exceptions(operands, &fields[0].bits));
        d.raise(
            &operands.iter().fold(exceptions, |all, operand| all.poison_if(&operand.poison)),
            constraint.exceptions,
        );
        Ok(fields)
    }

    fn evaluate<D: Domain>(&self, d: &mut D, operands: &[Scalar<D::Bits>]) -> Result<Fields<D::Bits>, D::Stop> {
        use Operation::*;
        let Self { context, width, immediate, .. } = *self;
        let [a, b, c] = [0, 1, 2].map(|index| operands.get(index).unwrap_or(&operands[0]));
        let (no_flags, flag) = (Flags::empty(), immediate != 0);
        let result = match self.operation {
            Binary(op) if op.is_float() => float::binary(d, op, context, a, b)?,
            Binary(op) => integer::binary(d, op, no_flags, a, b)?,
            Cast(op) => self.cast(d, op, a)?,
            DirectedTruncate | ToHalfBits => self.cast(d, CastOp::FpTrunc, a)?,
            FromHalfBits => self.cast(d, CastOp::FpExt, a)?,
            Compare(predicate) => integer::compare(predicate, no_flags, a, b),
            Min(sign) => bounded::min(sign, a, b),
            Max(sign) => bounded::max(sign, a, b),
            Abs => bounded::abs(a, flag),
            ThreeWay(sign) => bounded::three_way(sign, a, b, width),
            WithOverflow(op, sign) => return Ok(bounded::with_overflow(op, sign, a, b).into()),
            SaturatingAdd(sign) => bounded::saturating_add(sign, a, b),
            SaturatingSub(sign) => bounded::saturating_sub(sign, a, b),
            SaturatingShl(sign) => bounded::saturating_shl(sign, a, b),
            FixedPoint(operation) => operation.apply(d, immediate, a, b)?,
            CountOnes => bitwise::count_ones(a),
            LeadingZeros => bitwise::leading_zeros(a, flag),
            TrailingZeros => bitwise::trailing_zeros(a, flag),
            SwapBytes => bitwise::swap_bytes(a),
            ReverseBits => bitwise::reverse_bits(a),
            FunnelShiftLeft => bitwise::funnel_shift_left(a, b, c),
            FunnelShiftRight => bitwise::funnel_shift_right(a, b, c),
            CarrylessMultiply => bitwise::carryless_multiply(a, b),
            FloatCompare(predicate) | SignalingCompare(predicate) => float::compare(d, predicate, context, a, b)?,
            Negate => float::negate(d, context, a)?,
            FloatAbs => library::abs(d, context, a)?,
            CopySign => library::copy_sign(d, context, a, b)?,
            Sqrt => library::sqrt(d, context, a)?,
            FusedMultiplyAdd => library::fused_multiply_add(d, context, [a, b, c])?,
            MultiplyAdd => library::multiply_add(d, context, [a, b, c])?,
            Round(rounding) => library::round(d, context, rounding.unwrap_or(context.rounding), a)?,
            RoundInexactly => library::round(d, context, context.rounding, a)?,
            RoundToInteger(rounding) => {
                let context = Context { rounding: rounding.unwrap_or(context.rounding), ..context };
                library::round_to_integer(d, context, a, width)?
            }
            FloatMin(on_nan) => library::min(d, context, on_nan, [a, b])?,
            FloatMax(on_nan) => library::max(d, context, on_nan, [a, b])?,
            Canonicalize => library::canonicalize(d, context, a)?,
            IsClass => {
                a.with(float::is_class(context.format, &a.bits, FloatClasses::from_bits_truncate(immediate as u16)))
            }
            Scale => library::scale(d, context, a, b)?,
            SplitExponent => return Ok(library::split_exponent(d, context, a, width)?.into()),
            SplitIntegral => return Ok(library::split_integral(d, context, a)?.into()),
            Transcendental(function) if transcendental::arity(function) == 2 => {
                transcendental::binary_function(d, context, function, [a, b])?
            }
            Transcendental(function) => transcendental::unary_function(d, context, function, a)?,
            IntegerPower => transcendental::integer_power(d, context, a, b)?,
            SinCos => return Ok(transcendental::sin_cos(d, context, a)?.into()),
            SinCosPi => return Ok(transcendental::sin_cos_pi(d, context, a)?.into()),
            SaturatingCast(sign) => float::saturating_cast(context.format, sign == Sign::Signed, width, a),
        };
        Ok(smallvec![result])
    }

    fn cast<D: Domain>(&self, d: &mut D, op: CastOp, a: &Scalar<D::Bits>) -> Step<D> {
        match Conversion::of(op, Some(self.context), Some(self.result_context), self.width) {
            Some(conversion) => float::cast(d, conversion, a),
            None => Ok(integer::cast(op, Flags::empty(), a, self.width)),
        }
    }
}
