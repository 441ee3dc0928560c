//! Terms as integers. A sum that may wrap loses a multiple of its modulus, and what is not linear is an unknown.

use rustc_hash::FxHashMap;

use super::problem::Problem;
use super::sum::{Column, Number};
use crate::domain::{Bits, Op, Term};
use crate::solver::GaveUp;
use crate::solver::gates::Wire;
use crate::solver::lower::lower;

const MAX_WIDTH: u32 = 64;
const FEW_WRAPS: i128 = 2;
/// A product by a larger constant wraps too often to reason about.
const MAX_FACTOR: u64 = 1 << 24;

#[derive(Default)]
pub struct Encoder {
    pub problem: Problem,
    /// The variables and the other terms that nothing is known about, each with its value.
    pub opaque: Vec<(Term, Column)>,
    /// The same for conditions that are variables.
    pub flags: Vec<(Term, Wire)>,
    /// The choices whose arms have not been looked at. Most questions do not hang on them.
    closed: Vec<(Term, Column, Number)>,
    numbers: FxHashMap<Term, Number>,
    bits: FxHashMap<(Term, u32), Wire>,
}

impl Encoder {
    pub fn condition(&mut self, term: &Term) -> Result<Wire, GaveUp> {
        self.bit(term, 0)
    }

    /// Ties each choice that is used to its arms, and says whether there was any left.
    pub fn open_choices(&mut self, is_used: &[bool]) -> Result<bool, GaveUp> {
        let wanted: Vec<_> = self.closed.extract_if(.., |(_, column, _)| is_used[*column]).collect();
        for (term, column, chosen) in &wanted {
            let [condition, then, otherwise] = term.operands() else { return Err(GaveUp) };
            let (condition, arms) = (self.condition(condition)?, [self.unsigned(then)?, self.unsigned(otherwise)?]);
            self.problem.tie((*column, chosen), condition, arms)?;
        }
        Ok(!wanted.is_empty())
    }

    fn bit(&mut self, term: &Term, index: u32) -> Result<Wire, GaveUp> {
        if let Some(constant) = term.as_constant() {
            return Ok(Wire::constant(constant.bit(index)));
        }
        let key = (term.clone(), index);
        if let Some(known) = self.bits.get(&key) {
            return Ok(*known);
        }
        let wire = match term.parts() {
            (op @ (Op::And | Op::Or | Op::Xor | Op::Not | Op::Select), operands) => {
                let of_operand = |operand: &Term| Ok([self.bit(operand, index.min(operand.width() - 1))?]);
                let wires: Vec<[Wire; 1]> = operands.iter().map(of_operand).collect::<Result<_, GaveUp>>()?;
                let wires: Vec<&[Wire]> = wires.iter().map(|wire| &wire[..]).collect();
                self.problem.gates.operate(op, 1, &wires).ok_or(GaveUp)?[0]
            }
            (Op::Extract(low), [whole]) if whole.width() <= MAX_WIDTH => self.bit(whole, low + index)?,
            (op @ (Op::Equals | Op::Ult | Op::Slt), [a, b]) => self.comparison(op, a, b)?,
            (Op::Variable(variable), _) if variable.width == 1 => {
                let wire = self.problem.gates.free();
                self.problem.watched.push(wire);
                self.flags.push((term.clone(), wire));
                wire
            }
            _ => {
                let number = self.slice(term, index, 1)?;
                !self.problem.is_negative(&number.plus(-1, &Number::constant(1))?)?
            }
        };
        self.bits.insert(key, wire);
        Ok(wire)
    }

    fn comparison(&mut self, op: Op, a: &Term, b: &Term) -> Result<Wire, GaveUp> {
        let read = if op == Op::Slt { Self::signed } else { Self::unsigned };
        let difference = read(self, a)?.plus(-1, &read(self, b)?)?;
        let is_less = self.problem.is_negative(&difference)?;
        if op != Op::Equals {
            return Ok(is_less);
        }
        let is_at_most = self.problem.is_negative(&difference.plus(-1, &Number::constant(1))?)?;
        Ok(self.problem.gates.and(is_at_most, !is_less))
    }

    fn unsigned(&mut self, term: &Term) -> Result<Number, GaveUp> {
        let number = self.congruent(term)?;
        self.problem.remainder(&number, 1 << term.width())
    }

    fn signed(&mut self, term: &Term) -> Result<Number, GaveUp> {
        let (number, half) = (self.congruent(term)?, 1 << (term.width() - 1));
        if -half <= number.range.0 && number.range.1 < half {
            return Ok(number);
        }
        let number = self.problem.remainder(&number, 2 * half)?;
        let signed = number.plus(-2 * half, &self.problem.quotient(&number, half)?)?;
        Ok(Number { range: (signed.range.0.max(-half), signed.range.1.min(half - 1)), ..signed })
    }

    fn slice(&mut self, whole: &Term, low: u32, width: u32) -> Result<Number, GaveUp> {
        let whole = self.unsigned(whole)?;
        let high = self.problem.quotient(&whole, 1 << low)?;
        self.problem.remainder(&high, 1 << width)
    }

    /// A number that has the term's bits for its lowest.
    fn congruent(&mut self, term: &Term) -> Result<Number, GaveUp> {
        if term.width() > MAX_WIDTH {
            return Err(GaveUp);
        }
        if let Some(constant) = term.as_constant() {
            return Ok(Number::constant(constant.to_i64().ok_or(GaveUp)?.into()));
        }
        if let Some(known) = self.numbers.get(term) {
            return Ok(known.clone());
        }
        let mut number = self.number_of(term)?;
        // What is made of it then shares the many wraps, and has few of its own.
        if (number.range.1 - number.range.0) >> term.width() > FEW_WRAPS {
            number = self.problem.remainder(&number, 1 << term.width())?;
        }
        self.numbers.insert(term.clone(), number.clone());
        Ok(number)
    }

    fn number_of(&mut self, term: &Term) -> Result<Number, GaveUp> {
        let small = |factor: &Term| factor.as_constant()?.to_i64().filter(|own| own.unsigned_abs() <= MAX_FACTOR);
        let (op, operands) = term.parts();
        let is_connective = matches!(op, Op::And | Op::Or | Op::Xor | Op::Select | Op::Variable(_));
        match (op, operands, operands.last().and_then(small).map(i128::from)) {
            _ if is_connective && term.width() == 1 || matches!(op, Op::Equals | Op::Ult | Op::Slt) => {
                let holds = self.condition(term)?;
                self.problem.choice(holds, [1, 0].map(Number::constant))
            }
            (Op::Add, [a, b], _) => self.congruent(a)?.plus(1, &self.congruent(b)?),
            (Op::Sub, [a, b], _) => self.congruent(a)?.plus(-1, &self.congruent(b)?),
            (Op::Not, [a], _) => Number::constant(-1).plus(-1, &self.congruent(a)?),
            (Op::Mul, [a, _], Some(factor)) => Number::constant(0).plus(factor, &self.congruent(a)?),
            (Op::UDiv | Op::URem, [a, _], Some(divisor @ 1..)) => {
                let (dividend, problem) = (self.unsigned(a)?, &mut self.problem);
                if op == Op::UDiv {
                    problem.quotient(&dividend, divisor)
                } else {
                    problem.remainder(&dividend, divisor)
                }
            }
            (Op::SDiv | Op::SRem, _, Some(1..)) => self.congruent(&lower(term).ok_or(GaveUp)?),
            (Op::SExt, [narrow], _) => self.signed(narrow),
            (Op::Extract(low), [whole], _) if whole.width() <= MAX_WIDTH => self.slice(whole, low, term.width()),
            (Op::Concat, [rest @ .., top], _) => {
                // The top of a scaled index is signed, and its low bits alone say less than all of it.
                let top = match top.parts() {
                    (Op::Extract(0), [whole]) if whole.width() == term.width() => self.congruent(whole)?,
                    _ => self.congruent(top)?,
                };
                rest.iter().try_rfold(top, |high, piece| self.unsigned(piece)?.plus(1 << piece.width(), &high))
            }
            (Op::Select, [condition, then, otherwise], _) if then.is_constant() && otherwise.is_constant() => {
                let (condition, arms) = (self.condition(condition)?, [self.unsigned(then)?, self.unsigned(otherwise)?]);
                self.problem.choice(condition, arms)
            }
            _ => {
                let (least, most) = term.range();
                let (column, number) = self.problem.unknown((least.low_u64().into(), most.low_u64().into()));
                match op {
                    Op::Select => self.closed.push((term.clone(), column, number.clone())),
                    _ => self.opaque.push((term.clone(), column)),
                }
                Ok(number)
            }
        }
    }
}
