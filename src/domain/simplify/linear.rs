//! Sums as a constant plus multiples of atoms, so that equal sums meet and opposite summands cancel.

use super::{exact_log, normal};
use crate::domain::{BitVec, Bits, Op, Term};

/// A longer sum is an atom, which keeps the cost of one more addition constant.
const MAX_SUMMANDS: u8 = 16;
const MAX_VISITS: u32 = 128;

/// `factor` times `atom`, truncated or extended to the width of the sum.
struct Summand {
    atom: Term,
    signed: bool,
    factor: BitVec,
}

impl Summand {
    fn value(&self) -> Term {
        self.atom.resize(self.factor.width(), self.signed)
    }

    fn is_negative(&self) -> bool {
        self.factor.is_negative() && self.factor != self.factor.neg()
    }

    fn magnitude(&self) -> BitVec {
        if self.is_negative() { self.factor.neg() } else { self.factor.clone() }
    }
}

pub struct Linear {
    constant: BitVec,
    /// By rank, and with no factor zero.
    summands: Vec<Summand>,
    visits: u32,
}

impl Linear {
    /// The sum of the terms, each times its factor.
    pub fn of(terms: &[(&Term, BitVec)]) -> Self {
        let mut sum = Self { constant: terms[0].1.like(0), summands: Vec::new(), visits: 0 };
        for (term, factor) in terms {
            sum.include(term, false, factor);
        }
        sum.summands.retain(|summand| summand.factor.is_true());
        sum.summands.sort_by_key(|summand| (summand.atom.rank(), summand.signed));
        sum
    }

    pub fn difference(a: &Term, b: &Term) -> Self {
        Self::of(&[(a, BitVec::constant(a.width(), 1)), (b, BitVec::ones(a.width()))])
    }

    pub fn as_constant(&self) -> Option<&BitVec> {
        self.summands.is_empty().then_some(&self.constant)
    }

    /// A term and a constant whose product is `term`.
    pub fn factor_out(term: &Term) -> (Term, BitVec) {
        let one = BitVec::constant(term.width(), 1);
        let sum = Self::of(&[(term, one.clone())]);
        match &sum.summands[..] {
            [only] if !sum.constant.is_true() && only.factor != one => (only.value(), only.factor.clone()),
            _ => (term.clone(), one),
        }
    }

    /// A simpler sum with the same low `bits`, if there is one.
    pub fn low_part(term: &Term, bits: u32) -> Option<Term> {
        let mut sum = Self::of(&[(term, BitVec::constant(term.width(), 1))]);
        let (count, constant) = (sum.summands.len(), sum.constant.trunc(bits).zext(term.width()));
        sum.summands.retain(|summand| summand.factor.trunc(bits).is_true());
        let is_simpler = sum.summands.len() < count || !constant.is_true() && sum.constant.is_true();
        is_simpler.then(|| Self { constant, ..sum }.into_term())
    }

    fn include(&mut self, term: &Term, signed: bool, factor: &BitVec) {
        let width = factor.width();
        // The factor shifts the other bits out, so how the term is extended matters only below this.
        let relevant = width - factor.trailing_zeros().low_u64() as u32;
        let wraps = term.width() >= relevant;
        let signed = signed && !wraps;
        let scaled = |value: &BitVec| value.resize(width, signed).mul(factor);
        if let Some(value) = term.as_constant() {
            self.constant = self.constant.add(&scaled(value));
            return;
        }
        self.visits += 1;
        let opens = |last: &Term| wraps && (term.summands() <= MAX_SUMMANDS || last.is_constant());
        match term.parts() {
            _ if relevant == 0 => {}
            _ if self.visits > MAX_VISITS => self.include_atom(term, signed, factor),
            (op @ (Op::Add | Op::Sub), [a, b]) if opens(b) => {
                self.include(a, false, factor);
                self.include(b, false, &if op == Op::Sub { factor.neg() } else { factor.clone() });
            }
            (Op::Mul, [a, b]) if wraps && b.is_constant() => self.include(a, false, &scaled(&b.range().0)),
            (Op::Not, [a]) => {
                self.include(&Term::ones(a.width()), signed, factor);
                self.include(a, signed, &factor.neg());
            }
            (Op::Extract(0), [a]) if wraps => self.include(a, false, factor),
            (Op::SExt, [a]) if wraps || signed => self.include(a, true, factor),
            (Op::Select, [condition, then, otherwise]) if then.is_constant() && otherwise.is_constant() => {
                self.include(otherwise, signed, factor);
                self.include(condition, false, &scaled(&then.range().0).sub(&scaled(&otherwise.range().0)));
            }
            (Op::Concat, pieces) if !signed && pieces.iter().filter(|piece| !piece.is_constant()).count() == 1 => {
                self.include_pieces(pieces, relevant, factor);
            }
            _ => self.include_atom(term, signed, factor),
        }
    }

    fn include_pieces(&mut self, pieces: &[Term], relevant: u32, factor: &BitVec) {
        let mut offset = 0;
        for piece in pieces {
            match piece.parts() {
                _ if offset >= relevant => break,
                // The high bits of a value whose low bits are known are that value less a constant.
                (Op::Extract(low), [whole])
                    if low == offset
                        && low > 0
                        && low + piece.width() >= relevant
                        && whole.trunc(low).is_constant() =>
                {
                    self.include(whole, false, factor);
                    self.include(&whole.trunc(low), false, &factor.neg());
                }
                _ => self.include(piece, false, &factor.shl(&factor.like(offset.into()))),
            }
            offset += piece.width();
        }
    }

    fn include_atom(&mut self, atom: &Term, signed: bool, factor: &BitVec) {
        match self.summands.iter_mut().find(|summand| summand.atom == *atom && summand.signed == signed) {
            Some(summand) => summand.factor = summand.factor.add(factor),
            None => self.summands.push(Summand { atom: atom.clone(), signed, factor: factor.clone() }),
        }
    }

    /// Two sides without subtraction that are equal exactly when this sum is zero.
    pub fn into_equation(mut self) -> (Term, Term) {
        // Multiplying by an odd number keeps the zeros of a sum.
        let unit = match &self.summands[..] {
            [first, rest @ ..] if first.factor.bit(0) && rest.iter().all(|x| x.magnitude() == first.magnitude()) => {
                first.factor.inverse()
            }
            [first, ..] if first.is_negative() => BitVec::ones(self.constant.width()),
            _ => self.constant.like(1),
        };
        self.constant = self.constant.mul(&unit);
        self.summands.iter_mut().for_each(|summand| summand.factor = summand.factor.mul(&unit));
        let (mut right, left): (Vec<_>, _) = self.summands.into_iter().partition(Summand::is_negative);
        right.iter_mut().for_each(|summand| summand.factor = summand.factor.neg());
        let side = |constant, summands| Self { constant, summands, visits: 0 }.into_term();
        (side(self.constant.like(0), left), side(self.constant.neg(), right))
    }

    pub fn into_term(self) -> Term {
        let width = self.constant.width();
        // Atoms with one factor share one multiplication.
        let mut groups: Vec<(BitVec, Vec<(bool, Term)>)> = Vec::new();
        for summand in &self.summands {
            let (magnitude, member) = (summand.magnitude(), (summand.is_negative(), summand.value()));
            match groups.iter_mut().find(|(factor, _)| *factor == magnitude && magnitude.to_u64() != Some(1)) {
                Some((_, members)) => members.push(member),
                None => groups.push((magnitude, vec![member])),
            }
        }
        let scaled = groups
            .into_iter()
            .filter_map(|(factor, members)| chain(members).map(|(negative, sum)| (negative, scale(&sum, factor))));
        let constant = Term::from(self.constant);
        match chain(scaled.collect()) {
            None => constant,
            Some((true, sum)) if constant.is_ones() => sum.not(),
            Some((true, sum)) => normal(Op::Sub, width, &constant, &sum),
            Some((false, sum)) if constant.is_false() => sum,
            Some((false, sum)) if fits_below(&sum, &constant) => sum.or(&constant),
            Some((false, sum)) => normal(Op::Add, width, &sum, &constant),
        }
    }
}

/// Adds and subtracts terms, marked true if negative. The result is negative only if all of them are.
fn chain(mut members: Vec<(bool, Term)>) -> Option<(bool, Term)> {
    members.sort_by_key(|(negative, _)| *negative);
    members.into_iter().reduce(|(negative, sum), (sign, term)| {
        (negative, normal(if sign == negative { Op::Add } else { Op::Sub }, sum.width(), &sum, &term))
    })
}

fn scale(term: &Term, factor: BitVec) -> Term {
    match exact_log(&factor) {
        Some(0) => term.clone(),
        Some(shift) => term.trunc(term.width() - shift).concat(&Term::zero(shift)),
        None => normal(Op::Mul, term.width(), term, &factor.into()),
    }
}

/// Whether the constant lies within zeros that the sum ends with.
fn fits_below(sum: &Term, constant: &Term) -> bool {
    let used = constant.width() - constant.spare_bits();
    matches!(sum.parts(), (Op::Concat, [low, ..]) if low.is_false() && used <= low.width())
}
