//! Operations written in terms of simpler ones, for the gates and for the batch evaluator.

use super::float;
use crate::domain::{Bits, Op, Term};

/// The same value by operations on unsigned integers, if this one is signed division or on floats.
pub fn lower(term: &Term) -> Option<Term> {
    let operands: Vec<_> = term.operands().iter().collect();
    let negated_if = |negative: &Term, value: Term| negative.select(&value.neg(), &value);
    match (term.op(), &operands[..]) {
        (Op::SDiv, [a, b]) => {
            Some(negated_if(&a.sign_bit().xor(&b.sign_bit()), unsigned_magnitude(a).udiv(&unsigned_magnitude(b))))
        }
        (Op::SRem, [a, b]) => Some(negated_if(&a.sign_bit(), unsigned_magnitude(a).urem(&unsigned_magnitude(b)))),
        (Op::ReplaceNan(format), [result, nan]) => Some(float::is_nan(format, *result).select(nan, result)),
        (op, _) => float::circuit(op, term.width(), &operands),
    }
}

/// Taken at the narrowest width, so that it shows how small it is.
pub fn unsigned_magnitude(value: &Term) -> Term {
    let narrow = value.trunc(value.signed_bits());
    narrow.sign_bit().select(&narrow.neg(), &narrow).zext(value.width())
}
