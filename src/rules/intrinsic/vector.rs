//! The intrinsics whose lanes depend on one another, or on their positions.

use super::predicated::{active_lanes, below, check_length, index, is_below, only};
use super::site::{Element, Site};
use super::{LaneRule, Lanes, Operation};
use crate::domain::Bits;
use crate::ir::{BinaryOp, Flags, IntPredicate};
use crate::rules::float::latitude::Formula;
use crate::rules::float::library::OnNan;
use crate::rules::float::{self, Context, Float};
use crate::rules::{Choice, Domain, Scalar, Step, Ub, integer};

/// Rules that take time quadratic in the number of lanes refuse longer vectors.
const MAX_QUADRATIC_LANES: usize = 4096;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum VectorOperation {
    Reduce(Operation),
    PredicatedReduce(Operation),
    PartialReduce(Operation),
    MatrixMultiply,
    Steps,
    Vscale,
    VectorLength,
    ActiveLaneMask,
    TrailingZeroLanes,
    PredicatedTrailingZeroLanes,
    LastActive,
    Compress,
    Match,
    Select,
    Merge,
    Splat,
    Reverse,
    Splice,
    /// An `i1` that can be either.
    Either,
}

impl VectorOperation {
    /// The fast-math flags that can change its result.
    pub fn rewrite_flags(self) -> Flags {
        match self {
            Self::Reduce(fold) | Self::PredicatedReduce(fold) => fold.rewrite_flags(),
            _ => Flags::empty(),
        }
    }
}

/// An operation with all that its call fixes.
#[derive(Clone, Debug)]
pub(super) struct VectorRule {
    operation: VectorOperation,
    /// The type and the count of the result's lanes.
    element: Element,
    lanes: usize,
    /// The value of each argument that is a constant, and zero for the others.
    constants: Vec<i64>,
    vscale: u32,
    context: Option<Context>,
    /// What a reduction folds with, or a matrix product's addition.
    fold: LaneRule,
}

impl VectorRule {
    pub fn new(operation: VectorOperation, site: &Site) -> Option<Self> {
        use VectorOperation::*;
        let result = site.results.first()?;
        let is_float = matches!(result.element, Element::Float(_));
        let fold = match operation {
            Reduce(fold) | PredicatedReduce(fold) | PartialReduce(fold) => fold,
            _ => Operation::Binary(if is_float { BinaryOp::FAdd } else { BinaryOp::Add }),
        };
        let signature = match operation {
            Reduce(Operation::Binary(op)) if op.is_float() => "N1 N > N1",
            Reduce(_) => "N > N1",
            PredicatedReduce(_) => "N1 N B W1 > N1",
            PartialReduce(_) => "N Nm > N",
            MatrixMultiply => "Na Nb # # # > N",
            Steps => "> I",
            Vscale => "> I1",
            VectorLength => "I1 # # > W1",
            ActiveLaneMask => "I1 I1 > B",
            TrailingZeroLanes => "I # > J1",
            PredicatedTrailingZeroLanes => "I # B W1 > J1",
            LastActive => "A B A1 > A1",
            Compress => "A B A > A",
            Match => "I Im B > B",
            Select | Merge => "B A A W1 > A",
            Splat => "A1 B W1 > A",
            Reverse => "A B W1 > A",
            Splice => "A A # B W1 W1 > A",
            Either if site.arguments.is_empty() => "> B1",
            Either if site.arguments[0].text.is_some() => "$ > B1",
            Either => "# > B1",
        };
        site.check(signature)?;
        let lanes_of = |argument: usize| site.arguments[argument].lanes;
        let sizes_fit = match operation {
            PartialReduce(_) => lanes_of(1) % result.lanes == 0,
            MatrixMultiply => {
                let (rows, inner, columns) = (site.count(2)?, site.count(3)?, site.count(4)?);
                let sizes = [rows.checked_mul(inner)?, inner.checked_mul(columns)?, rows.checked_mul(columns)?];
                sizes == [lanes_of(0), lanes_of(1), result.lanes] && site.longest() <= MAX_QUADRATIC_LANES
            }
            VectorLength => site.count(1)?.checked_mul(site.environment.vscale as usize)?.checked_ilog2()? < 32,
            TrailingZeroLanes | PredicatedTrailingZeroLanes => fits(lanes_of(0), result.element.width()),
            Compress | Match | Reverse | Splice => site.longest() <= MAX_QUADRATIC_LANES,
            _ => true,
        };
        // LangRef gives these no order of rounding.
        let is_unordered = matches!(operation, PartialReduce(_) | MatrixMultiply);
        let site = &Site { flags: if is_unordered { site.flags | Flags::REASSOC } else { site.flags }, ..site.clone() };
        (sizes_fit && fold.signature().starts_with('F') == is_float).then(|| Self {
            operation,
            element: result.element,
            lanes: result.lanes,
            constants: site.arguments.iter().map(|argument| argument.constant.unwrap_or_default()).collect(),
            vscale: site.environment.vscale,
            context: site.context(result.element),
            fold: LaneRule::on(fold, site, result.element, result.element),
        })
    }

    pub fn apply<D: Domain>(&self, d: &mut D, arguments: &[Lanes<D>]) -> Result<Lanes<D>, D::Stop> {
        use VectorOperation::*;
        let width = self.element.width();
        let scalar = |argument: usize| &arguments[argument][0];
        let number = |value: usize| Scalar::defined(D::Bits::constant(width, value as u128));
        let each = |lane: &dyn Fn(usize) -> Scalar<D::Bits>| (0..self.lanes).map(lane).collect::<Vec<_>>();
        let lanes = match self.operation {
            Reduce(_) => vec![self.reduce(d, &arguments.concat(), None)?],
            PredicatedReduce(_) => {
                let active = active_lanes(d, &arguments[2], scalar(3))?;
                vec![self.reduce(d, &arguments[..2].concat(), Some(&active))?]
            }
            PartialReduce(_) => self.partial_reduce(d, &arguments[..2].concat())?,
            MatrixMultiply => self.matrix_multiply(d, &arguments[0], &arguments[1])?,
            Steps => each(&number),
            Vscale => vec![number(self.vscale as usize).poison_if(&D::Bits::truth(!fits(self.vscale as usize, width)))],
            VectorLength => vec![self.vector_length(d, scalar(0))?],
            ActiveLaneMask => each(&|lane| is_within(scalar(0), lane, scalar(1))),
            TrailingZeroLanes => {
                let all = vec![Scalar::defined(D::Bits::truth(true)); arguments[0].len()];
                vec![self.trailing_zero_lanes(&arguments[0], &all, number(all.len()))]
            }
            PredicatedTrailingZeroLanes => {
                let active = active_lanes(d, &arguments[2], scalar(3))?;
                vec![self.trailing_zero_lanes(
                    &arguments[0],
                    &active,
                    scalar(3).with(scalar(3).bits.resize(width, false)),
                )]
            }
            LastActive => {
                let lanes = arguments[0].iter().zip(&arguments[1]);
                vec![lanes.fold(scalar(2).clone(), |last, (lane, active)| active.select(lane, &last))]
            }
            Compress => compress(&arguments[0], &arguments[1], &arguments[2]),
            Match => each(&|lane| matches_any(&arguments[0][lane], &arguments[1], &arguments[2][lane])),
            Select => {
                check_length(d, scalar(3), self.lanes)?;
                let chosen = each(&|lane| arguments[0][lane].select(&arguments[1][lane], &arguments[2][lane]));
                only(&each(&|lane| is_below(lane, scalar(3))), &chosen)
            }
            Merge => {
                let active = below(&arguments[0], scalar(3));
                each(&|lane| active[lane].select(&arguments[1][lane], &arguments[2][lane]))
            }
            Splat => only(&active_lanes(d, &arguments[1], scalar(2))?, &each(&|_| scalar(0).clone())),
            Reverse => {
                let reversed = each(&|lane| lane_at(&arguments[0], &scalar(2).bits.sub(&index(lane + 1))));
                only(&active_lanes(d, &arguments[1], scalar(2))?, &reversed)
            }
            Splice => self.splice(d, arguments)?,
            Either => vec![Scalar::defined(d.choose(Choice::Unspecified, 1, &D::Bits::truth(true))?.not())],
        };
        match self.context {
            Some(context) => lanes.into_iter().map(|lane| float::apply_flags(d, context, lane)).collect(),
            None => Ok(lanes),
        }
    }

    /// LangRef, "Vector Reduction Intrinsics": folds in order. `active` covers all values but the first.
    fn reduce<D: Domain>(&self, d: &mut D, values: &[Scalar<D::Bits>], active: Option<&[Scalar<D::Bits>]>) -> Step<D> {
        let always = Scalar::defined(D::Bits::truth(true));
        let values = self.surviving(d, values)?;
        let mut result = values[0].clone();
        for (lane, value) in values[1..].iter().enumerate() {
            let active = active.map_or(&always, |active| &active[lane]);
            result = self.fold.combine(d, &result, &active.select(value, &self.neutral(&result)))?;
        }
        Ok(result)
    }

    /// `minnum` may make a quiet NaN of a signaling one and the lanes that it has met, and LangRef gives no order.
    fn surviving<D: Domain>(&self, d: &mut D, values: &[Scalar<D::Bits>]) -> Result<Lanes<D>, D::Stop> {
        let (Operation::FloatMin(OnNan::NumberIfQuiet) | Operation::FloatMax(OnNan::NumberIfQuiet)) =
            self.fold.operation
        else {
            return Ok(values.to_vec());
        };
        let format = self.fold.context.format;
        let signals = |value: &Scalar<D::Bits>| value.is_defined_and(&value.bits.is_signaling(format));
        let any = values.iter().fold(D::Bits::truth(false), |any, value| any.or(&signals(value)));
        let operands = Vec::from_iter(values);
        let survivor = |value: &Scalar<D::Bits>| {
            let may_be_lost = any.and(&value.bits.is_nan(format).not());
            let is_lost = d.choose_for(&operands, Choice::MinMax, 1, &may_be_lost)?.and(&may_be_lost);
            Ok(value.with(is_lost.select(&D::Bits::preferred_nan(format), &value.bits)))
        };
        values.iter().map(survivor).collect()
    }

    /// What a lane that is off counts as. It leaves a number as it is, but a NaN can still change.
    fn neutral<B: Bits>(&self, result: &Scalar<B>) -> Scalar<B> {
        let format = self.fold.context.format;
        Scalar::defined(match self.fold.operation {
            Operation::Binary(BinaryOp::Add | BinaryOp::Xor) => result.bits.like(0),
            Operation::Binary(BinaryOp::Mul) => result.bits.like(1),
            Operation::Binary(BinaryOp::FAdd) => B::truth(true).to_signed_zero(format),
            Operation::Binary(BinaryOp::FMul) => B::number(format, 1),
            _ => return result.clone(),
        })
    }

    /// LangRef, `llvm.vector.partial.reduce.*`, which leaves open how the terms are dealt to the lanes.
    fn partial_reduce<D: Domain>(&self, d: &mut D, terms: &[Scalar<D::Bits>]) -> Result<Lanes<D>, D::Stop> {
        let sum =
            |lane: usize| self.reduce(d, &Vec::from_iter(terms[lane..].iter().step_by(self.lanes).cloned()), None);
        let mut sums = (0..self.lanes).map(sum).collect::<Result<Vec<_>, _>>()?;
        if let Some(context) = self.context {
            let share = |sum: &Scalar<D::Bits>| context.relaxed(d, Formula::Share, &[sum], sum.clone());
            return sums.iter().map(share).collect();
        }
        // Only the total is fixed, and poison may be dealt to any lane.
        let poison = terms.iter().fold(D::Bits::truth(false), |any, term| any.or(&term.poison));
        let operands = Vec::from_iter(terms);
        for lane in 1..sums.len() {
            let moved = d.choose_for(&operands, Choice::Unspecified, self.element.width(), &poison.not())?;
            sums[lane].bits = sums[lane].bits.add(&moved);
            sums[0].bits = sums[0].bits.sub(&moved);
        }
        Ok(sums.into_iter().map(|sum| sum.poison_if(&poison)).collect())
    }

    /// LangRef, `llvm.matrix.multiply`. Matrices are stored by columns, and no order of rounding is given.
    fn matrix_multiply<D: Domain>(
        &self,
        d: &mut D,
        left: &[Scalar<D::Bits>],
        right: &[Scalar<D::Bits>],
    ) -> Result<Lanes<D>, D::Stop> {
        let (rows, inner) = (self.constants[2] as usize, self.constants[3] as usize);
        let entry = |lane: usize| {
            let (row, column) = (lane % rows, lane / rows);
            let product = |k: usize| match (self.context, &left[k * rows + row], &right[column * inner + k]) {
                (Some(context), a, b) => float::binary(d, BinaryOp::FMul, context, a, b),
                (None, a, b) => integer::binary(d, BinaryOp::Mul, Flags::empty(), a, b),
            };
            let products = (0..inner).map(product).collect::<Result<Vec<_>, _>>()?;
            self.reduce(d, &products, None)
        };
        (0..self.lanes).map(entry).collect()
    }

    /// LangRef, `llvm.experimental.get.vector.length`. A target can share out the last lanes more evenly.
    fn vector_length<D: Domain>(&self, d: &mut D, count: &Scalar<D::Bits>) -> Step<D> {
        let most = self.constants[1] as u128 * if self.constants[2] == 0 { 1 } else { self.vscale.into() };
        let left = count.bits.resize(count.bits.width().max(32), false);
        let most = left.like(most);
        let rounded_up = |a: &D::Bits, b: &D::Bits| a.sub(&a.like(1)).udiv(b).add(&a.like(1));
        let spare = most.sub(&rounded_up(&left, &rounded_up(&left, &most)));
        let is_last = left.ule(&most);
        let fewer = d.choose_for(
            &[count],
            Choice::Unspecified,
            32,
            &count.is_defined_and(&is_last.or(&spare.is_zero()).not()),
        )?;
        let fewer = fewer.resize(left.width(), false);
        Ok(count.with(is_last.select(&left, &most.sub(&fewer.ule(&spare).select(&fewer, &spare))).trunc(32)))
    }

    /// LangRef, `llvm.experimental.cttz.elts`: the first active lane that is not zero, or else `none`.
    fn trailing_zero_lanes<B: Bits>(&self, lanes: &[Scalar<B>], active: &[Scalar<B>], none: Scalar<B>) -> Scalar<B> {
        let no = Scalar::defined(B::truth(false));
        let mut first = none.poison_if(&B::truth(self.constants[1] != 0));
        for (position, (lane, active)) in lanes.iter().zip(active).enumerate().rev() {
            let is_set = active.select(&lane.with(lane.bits.is_zero().not()), &no);
            first = is_set.select(&Scalar::defined(first.bits.like(position as u128)), &first);
        }
        first
    }

    /// LangRef, `llvm.experimental.vp.splice`.
    fn splice<D: Domain>(&self, d: &mut D, arguments: &[Lanes<D>]) -> Result<Lanes<D>, D::Stop> {
        let (first_length, offset) = (&arguments[4][0], D::Bits::constant(32, self.constants[2] as u128));
        check_length(d, first_length, self.lanes)?;
        let active = active_lanes(d, &arguments[3], &arguments[5][0])?;
        let start = if self.constants[2] < 0 { first_length.bits.add(&offset) } else { offset };
        d.ub_if(&first_length.bits.ule(&start), Ub::VectorLength)?;
        let spliced = |lane: usize| {
            let position = start.add(&index(lane));
            Scalar::defined(position.ult(&first_length.bits))
                .select(&lane_at(&arguments[0], &position), &lane_at(&arguments[1], &position.sub(&first_length.bits)))
        };
        Ok(only(&active, &(0..self.lanes).map(spliced).collect::<Vec<_>>()))
    }
}

/// Whether an unsigned integer of `width` bits holds `value`.
fn fits(value: usize, width: u32) -> bool {
    value.checked_shr(width).unwrap_or_default() == 0
}

/// The lane at a position that is only known as a value, or poison if there is none.
fn lane_at<B: Bits>(lanes: &[Scalar<B>], position: &B) -> Scalar<B> {
    lanes.iter().enumerate().fold(Scalar::poison(lanes[0].bits.width()), |found, (at, lane)| {
        Scalar::defined(position.equals(&index(at))).select(lane, &found)
    })
}

/// LangRef, `llvm.get.active.lane.mask`: `base + lane < end`, with a sum that does not wrap.
fn is_within<B: Bits>(base: &Scalar<B>, lane: usize, end: &Scalar<B>) -> Scalar<B> {
    let has_room = base.bits.like(lane as u128).ult(&end.bits.sub(&base.bits));
    let holds = base.bits.ult(&end.bits).and(&has_room).and(&B::truth(fits(lane, base.bits.width())));
    Scalar::computed(holds, [base, end])
}

/// LangRef, `llvm.experimental.vector.match`, for one lane.
fn matches_any<B: Bits>(lane: &Scalar<B>, needles: &[Scalar<B>], active: &Scalar<B>) -> Scalar<B> {
    let no = Scalar::defined(B::truth(false));
    let found = needles.iter().fold(no.clone(), |found, needle| {
        let equal = integer::compare(IntPredicate::Eq, Flags::empty(), lane, needle);
        Scalar::computed(found.bits.or(&equal.bits), [&found, &equal])
    });
    active.select(&found, &no)
}

/// LangRef, `llvm.experimental.vector.compress`. Poison in the mask spoils every lane.
fn compress<B: Bits>(lanes: &[Scalar<B>], mask: &[Scalar<B>], rest: &[Scalar<B>]) -> Vec<Scalar<B>> {
    let mut result = rest.to_vec();
    let mut next: B = index(0);
    for (lane, chosen) in lanes.iter().zip(mask) {
        for (position, slot) in result.iter_mut().enumerate() {
            *slot = chosen.with(chosen.bits.and(&next.equals(&index(position)))).select(lane, slot);
        }
        next = next.add(&chosen.bits.zext(next.width()));
    }
    let spoiled = mask.iter().fold(B::truth(false), |spoiled, chosen| spoiled.or(&chosen.poison));
    result.into_iter().map(|lane| lane.poison_if(&spoiled)).collect()
}
