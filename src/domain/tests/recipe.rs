//! Seeded random computations that can be run in any domain.

use rand::seq::IndexedRandom;
use rand::{Rng, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;

use crate::domain::{BitVec, Bits, FloatFormat, FloatOp, Model, Op, Rounding, Term, Variable, VariableKind};

pub type Random = Xoshiro256PlusPlus;

pub const BINARY: [Op; 13] = {
    use Op::*;
    [Add, Sub, Mul, UDiv, URem, SDiv, SRem, And, Or, Xor, Shl, LShr, AShr]
};
pub const PREDICATES: [Op; 5] = [Op::Equals, Op::Ult, Op::Slt, Op::UMulOverflows, Op::SMulOverflows];
pub const UNARY: [Op; 4] = [Op::Not, Op::CountOnes, Op::LeadingZeros, Op::TrailingZeros];
pub const ROUNDINGS: [Rounding; 5] =
    [Rounding::NearestEven, Rounding::NearestAway, Rounding::TowardZero, Rounding::Up, Rounding::Down];

pub fn random(seed: u64) -> Random {
    Random::seed_from_u64(seed)
}

pub fn fixed(id: u32, width: u32) -> Term {
    Term::variable(Variable { kind: VariableKind::Fixed, id, width })
}

pub fn loose(id: u32, width: u32) -> Term {
    Term::variable(Variable { kind: VariableKind::Loose, id, width })
}

pub fn model(variables: &[Term], values: &[BitVec]) -> Model {
    let variables = variables.iter().filter_map(Term::as_variable).zip(values.iter().cloned()).collect();
    Model { variables, ..Model::default() }
}

/// Every way to give values to the variables.
pub fn assignments(variables: &[Term]) -> impl Iterator<Item = Vec<BitVec>> {
    (0..1u128 << variables.iter().map(Term::width).sum::<u32>()).map(|mut bits| {
        let next = |variable: &Term| {
            let value = BitVec::constant(variable.width(), bits);
            bits >>= variable.width();
            value
        };
        variables.iter().map(next).collect()
    })
}

/// Every float primitive on a format, with the widths of its result and operands.
pub fn float_ops(
    format: FloatFormat,
    rounding: Rounding,
    integer: u32,
    other: FloatFormat,
) -> Vec<(Op, u32, Vec<u32>)> {
    use FloatOp::*;
    let width = format.width();
    let arithmetic = [(Add, 2), (Sub, 2), (Mul, 2), (Div, 2), (Rem, 2), (Fma, 3), (Sqrt, 1), (RoundToIntegral, 1)];
    let mut ops = arithmetic.map(|(op, count)| (Op::Float(op, format, rounding), width, vec![width; count])).to_vec();
    ops.extend([
        (Op::Float(Scale, format, rounding), width, vec![width, 32]),
        (Op::FloatConvert(format, other, rounding), other.width(), vec![width]),
        (Op::SignedToFloat(format, rounding), width, vec![integer]),
        (Op::UnsignedToFloat(format, rounding), width, vec![integer]),
        (Op::FloatLess(format), 1, vec![width; 2]),
        (Op::FloatEquals(format), 1, vec![width; 2]),
        (Op::IsNan(format), 1, vec![width]),
    ]);
    for signed in [false, true] {
        ops.push((Op::FloatToInt { format, signed }, integer, vec![width]));
        ops.push((Op::FloatFitsInt { format, signed, width: integer }, 1, vec![width]));
    }
    ops
}

#[derive(Debug)]
enum Step {
    Leaf(usize),
    Constant(BitVec),
    Apply(Op, Vec<usize>),
}

#[derive(Debug)]
pub struct Recipe {
    steps: Vec<(Step, u32)>,
}

impl Recipe {
    fn new(leaves: &[Term]) -> Self {
        Self { steps: leaves.iter().enumerate().map(|(index, leaf)| (Step::Leaf(index), leaf.width())).collect() }
    }

    pub fn integers(random: &mut Random, leaves: &[Term], length: usize) -> Self {
        let mut recipe = Self::new(leaves);
        let longest = 2 * leaves[0].width() + 1;
        for _ in 0..length {
            let any = recipe.steps.len() - 1 - random.random_range(0..recipe.steps.len().min(6));
            let width = recipe.steps[any].1;
            let (op, result, operands) = match random.random_range(0..16) {
                0..=2 => (*[Op::Add, Op::Sub, Op::Mul].choose(random).unwrap(), width, vec![width; 2]),
                3..=7 => (*BINARY.choose(random).unwrap(), width, vec![width; 2]),
                8 | 9 => (*PREDICATES.choose(random).unwrap(), 1, vec![width; 2]),
                10 => (UNARY[random.random_range(0..8usize).saturating_sub(4)], width, vec![width]),
                11 => (Op::Select, width, vec![1, width, width]),
                12 if width < longest => (Op::SExt, random.random_range(width + 1..=longest), vec![width]),
                13 | 14 if width < longest => {
                    let other = random.random_range(1..=longest - width);
                    (Op::Concat, width + other, if random.random() { vec![width, other] } else { vec![other, width] })
                }
                _ => {
                    let low = if random.random() { 0 } else { random.random_range(0..width) };
                    (Op::Extract(low), random.random_range(1..=width - low), vec![width])
                }
            };
            recipe.apply(random, op, result, &operands);
        }
        recipe
    }

    /// The leaves must have the format's width.
    pub fn floats(random: &mut Random, leaves: &[Term], format: FloatFormat, length: usize) -> Self {
        let mut recipe = Self::new(leaves);
        let width = format.width();
        for _ in 0..length {
            let (rounding, other) = (*ROUNDINGS.choose(random).unwrap(), FloatFormat::Double);
            let mut ops = float_ops(format, rounding, random.random_range(1..=width), other);
            ops.push((Op::FloatConvert(other, format, rounding), width, vec![other.width()]));
            ops.push((Op::Select, width, vec![1, width, width]));
            let (op, result, operands) = ops.choose(random).unwrap();
            let last = recipe.apply(random, *op, *result, operands);
            if *result == width && random.random() {
                let quiet = BitVec::signed_max(width);
                let quiet = quiet.and(&BitVec::ones(width).shl(&quiet.like((format.fraction_width() - 1).into())));
                let quiet = recipe.push(Step::Constant(quiet), width);
                let nan = recipe.push(Step::Apply(Op::Or, vec![0, quiet]), width);
                let chosen = recipe.push(Step::Apply(Op::ReplaceNan(format), vec![last, nan]), width);
                let sign = recipe.push(Step::Constant(BitVec::signed_min(width)), width);
                recipe.push(Step::Apply(*[Op::Xor, Op::Or].choose(random).unwrap(), vec![chosen, sign]), width);
            }
        }
        recipe
    }

    fn push(&mut self, step: Step, width: u32) -> usize {
        self.steps.push((step, width));
        self.steps.len() - 1
    }

    fn apply(&mut self, random: &mut Random, op: Op, width: u32, operands: &[u32]) -> usize {
        let operands = operands.iter().map(|&width| self.operand(random, width)).collect();
        self.push(Step::Apply(op, operands), width)
    }

    fn operand(&mut self, random: &mut Random, width: u32) -> usize {
        let fitting: Vec<_> = (0..self.steps.len()).filter(|&index| self.steps[index].1 == width).collect();
        let recent = &fitting[if random.random() { fitting.len().saturating_sub(2) } else { 0 }..];
        match recent.choose(random) {
            Some(&index) if random.random_ratio(3, 4) => index,
            None if width < self.steps[0].1 && random.random() => {
                self.push(Step::Apply(Op::Extract(0), vec![0]), width)
            }
            _ => self.push(Step::Constant(BitVec::sample(width, random)), width),
        }
    }

    /// The value of every step.
    pub fn run<B: Bits + From<BitVec>>(&self, leaves: &[B]) -> Vec<B> {
        let mut values: Vec<B> = Vec::new();
        for (step, width) in &self.steps {
            values.push(match step {
                Step::Leaf(index) => leaves[*index].clone(),
                Step::Constant(value) => value.clone().into(),
                Step::Apply(op, operands) => {
                    op.apply(*width, &operands.iter().map(|&at| &values[at]).collect::<Vec<_>>())
                }
            });
        }
        values
    }
}
