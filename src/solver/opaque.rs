//! Operations that start out as uninterpreted functions, and what is said of them meanwhile.
//!
//! Code before and after an optimization mostly multiplies and divides the same numbers. That equal
//! operands give equal results then settles the question, and no multiplier is ever built.

use super::lower::unsigned_magnitude;
use super::{algebra, float};
use crate::domain::{Bits, FloatFormat, FloatOp, Op, Rounding, Term};

/// Products and quotients up to this width are built at once.
const CHEAP_WIDTH: u32 = 8;
/// So are products by a constant with this few changes between zeros and ones, each of which costs an adder.
const CHEAP_FACTOR_EDGES: u64 = 6;

/// How soon an operation's circuit is worth building.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Expense {
    Linear,
    Quadratic,
    /// It has none.
    Uninterpreted,
}

/// `None` for an operation that is never opaque.
pub fn expense(term: &Term) -> Option<Expense> {
    let is_wide = || term.operands()[0].width() > CHEAP_WIDTH;
    match term.op() {
        Op::Input(_) | Op::Transcendental(..) => Some(Expense::Uninterpreted),
        Op::ReplaceNan(_) | Op::IsNan(_) => None,
        op if !float::has_circuit(op) => Some(Expense::Uninterpreted),
        Op::Mul if term.operands()[1].is_constant() => {
            let factor = &term.operands()[1];
            let edges = factor.xor(&factor.add(factor)).count_ones();
            (edges.as_u64() > Some(CHEAP_FACTOR_EDGES)).then_some(Expense::Linear)
        }
        Op::SDiv | Op::SRem => is_wide().then_some(Expense::Linear),
        Op::Mul | Op::UDiv | Op::URem | Op::UMulOverflows | Op::SMulOverflows => {
            is_wide().then_some(Expense::Quadratic)
        }
        Op::Float(FloatOp::Mul | FloatOp::Div | FloatOp::Rem | FloatOp::Fma | FloatOp::Sqrt, ..) => {
            Some(Expense::Quadratic)
        }
        Op::Float(..) | Op::FloatConvert(..) | Op::SignedToFloat(..) | Op::UnsignedToFloat(..) => Some(Expense::Linear),
        Op::FloatToInt { .. } | Op::FloatFitsInt { .. } => Some(Expense::Linear),
        _ => None,
    }
}

/// One use of an opaque operation.
pub struct Application {
    pub term: Term,
    /// Equal arguments give equal results. These leave out the signs that only the result's sign depends on.
    pub arguments: Vec<Term>,
    pub result: Term,
    /// Conditions that hold of the real operation.
    pub lemmas: Vec<Term>,
}

impl Application {
    /// With nothing said of the function.
    pub fn plain(term: &Term) -> Self {
        Self { term: term.clone(), arguments: term.operands().to_vec(), result: term.clone(), lemmas: Vec::new() }
    }

    pub fn of(term: &Term) -> Self {
        let (operands, mut this): (Vec<_>, _) = (term.operands().iter().collect(), Self::plain(term));
        this.lemmas.extend(float::special_cases(term.op(), term, &operands));
        match (term.op(), &operands[..]) {
            (Op::Float(op, format, rounding), _) if is_symmetric(format, rounding) => this.set_signs_apart(op, format),
            (Op::FloatConvert(from, to, rounding), _) if is_symmetric(from, rounding) && is_symmetric(to, rounding) => {
                this.follow_sign(to, operands[0].sign_bit(), vec![magnitude(operands[0])]);
            }
            (Op::SMulOverflows, [a, b]) => {
                this.arguments = vec![unsigned_magnitude(a), unsigned_magnitude(b), a.sign_bit().xor(&b.sign_bit())];
            }
            _ => {}
        }
        this.lemmas.extend(algebra::lemmas(term));
        this
    }

    fn set_signs_apart(&mut self, op: FloatOp, format: FloatFormat) {
        let operands = self.term.operands().to_vec();
        let (a, b) = (&operands[0], operands.get(1).unwrap_or(&operands[0]));
        let opposed = || a.sign_bit().xor(&b.sign_bit());
        match op {
            FloatOp::Mul | FloatOp::Div => self.follow_sign(format, opposed(), vec![magnitude(a), magnitude(b)]),
            FloatOp::Rem => self.follow_sign(format, a.sign_bit(), vec![magnitude(a), magnitude(b)]),
            FloatOp::RoundToIntegral => self.follow_sign(format, a.sign_bit(), vec![magnitude(a)]),
            FloatOp::Fma => self.arguments = vec![magnitude(a), magnitude(b), opposed(), operands[2].clone()],
            FloatOp::Add => {
                let wins = |a: &Term, b: &Term| a.sign_bit().and(&magnitude(b).ult(&magnitude(a)));
                let negative = a.sign_bit().and(&b.sign_bit()).or(&wins(a, b)).or(&wins(b, a));
                self.follow_sign(format, negative, vec![magnitude(a), magnitude(b), opposed()]);
            }
            _ => {}
        }
    }

    fn follow_sign(&mut self, format: FloatFormat, negative: Term, arguments: Vec<Term>) {
        let is_number = float::is_nan(format, &self.term).not();
        self.lemmas.push(self.term.sign_bit().equals(&negative.and(&is_number)));
        (self.arguments, self.result) = (arguments, magnitude(&self.term));
    }

    /// Applications with one signature are of the same function.
    pub fn signature(&self) -> (Op, u32, u32) {
        (self.term.op(), self.term.width(), self.term.operands().first().map_or(0, Term::width))
    }

    pub fn congruence(&self, other: &Self) -> Term {
        let same = |arguments: &[Term]| {
            arguments.iter().zip(&other.arguments).fold(Term::truth(true), |all, (a, b)| all.and(&a.equals(b)))
        };
        let mut alike = same(&self.arguments);
        if self.term.op().commutes() {
            let mut swapped = self.arguments.clone();
            swapped.swap(0, 1);
            alike = alike.or(&same(&swapped));
        }
        alike.implies(&self.result.equals(&other.result))
    }
}

/// Whether negating the operands negates the result, and magnitudes compare as their bits do.
fn is_symmetric(format: FloatFormat, rounding: Rounding) -> bool {
    !matches!(format, FloatFormat::X86Fp80 | FloatFormat::PpcFp128)
        && !matches!(rounding, Rounding::Up | Rounding::Down)
}

fn magnitude(float: &Term) -> Term {
    float.trunc(float.width() - 1)
}
