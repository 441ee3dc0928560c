//! Laws of integer multiplication and division that optimizers rely on and that SAT cannot find in circuits.

use num_bigint::BigUint;

use crate::domain::{BitVec, Bits, Op, Term};

/// A product is multiplied out if neither factor has more parts than this.
const MAX_PARTS: u32 = 4;
const MAX_RECIPROCAL_WIDTH: u32 = 256;

/// Conditions that hold of a product, a quotient, a remainder or a test for overflow.
pub fn lemmas(result: &Term) -> Vec<Term> {
    let (op, [a, b]) = result.parts() else { return Vec::new() };
    let then = |condition: Term, value: &Term| condition.implies(&result.equals(value));
    let for_each_factor = |lemmas: &dyn Fn(&Term, &Term) -> Vec<Term>| [lemmas(a, b), lemmas(b, a)].concat();
    let mut lemmas = match op {
        Op::Mul => for_each_factor(&|a, b| vec![then(is(a, 0), a), then(is(a, 1), b), then(is(&a.not(), 0), &b.neg())]),
        Op::UMulOverflows => for_each_factor(&|a, b| {
            vec![a.ule(&a.like(1)).implies(&result.not()), result.or(&is(b, 0)).or(&a.ule(&a.mul(b)))]
        }),
        Op::SMulOverflows if a.width() > 1 => {
            let (product, any_zero) = (a.mul(b), is(a, 0).or(&is(b, 0)));
            let has_sign = is(&product, 0).not().and(&product.sign_bit().equals(&a.sign_bit().xor(&b.sign_bit())));
            vec![any_zero.or(&is(a, 1)).or(&is(b, 1)).implies(&result.not()), result.or(&any_zero).or(&has_sign)]
        }
        Op::UDiv => vec![
            then(is(b, 0), &Term::ones(a.width())),
            then(is(b, 1), a),
            a.ult(b).equals(&is(result, 0)),
            a.equals(b).implies(&is(result, 1).or(&is(b, 0))),
            a.like(1).ult(b).implies(&result.ule(&a.lshr(&a.like(1)))),
        ],
        Op::URem => {
            let is_unchanged = is(b, 0).or(&a.ult(b));
            vec![is_unchanged.select(&result.equals(a), &result.ule(&a.sub(b))), is(b, 0).or(&result.ult(b))]
        }
        _ => Vec::new(),
    };
    match op {
        Op::Mul if !b.is_constant() => {
            lemmas.push(result.trunc(1).equals(&a.trunc(1).and(&b.trunc(1))));
            if parts(a, MAX_PARTS).max(parts(b, MAX_PARTS)) <= MAX_PARTS {
                lemmas.push(result.equals(&multiply_out(a, &|a| multiply_out(b, &|b| a.mul(b)))));
            }
            lemmas.extend([false, true].into_iter().filter_map(|signed| of_extended_factors(result, a, b, signed)));
        }
        Op::Mul => {
            let tests = [of_inverse(result, a, b), of_inverse(&result.neg(), a, &b.neg())];
            lemmas.extend(tests.into_iter().chain([of_reciprocal(result, a, b)]).flatten());
        }
        Op::UDiv | Op::URem | Op::SDiv | Op::SRem => lemmas.extend(of_divided_product(op, result, a, b)),
        _ => {}
    }
    if op == Op::UDiv && b.is_true() && b.trailing_zeros().is_true() {
        lemmas.push(result.equals(&a.udiv(&b.lshr(&b.trailing_zeros())).lshr(&b.trailing_zeros())));
    }
    lemmas
}

/// What a product, a quotient or a remainder has to do with the same operation on fewer bits.
pub fn narrowing(result: &Term, width: u32) -> Option<Term> {
    let (op @ (Op::Mul | Op::UDiv | Op::URem | Op::SDiv | Op::SRem), [a, b]) = result.parts() else { return None };
    let (short_a, short_b, signed) = (a.trunc(width), b.trunc(width), matches!(op, Op::SDiv | Op::SRem));
    let narrow = Term::operate(op, width, &[&short_a, &short_b]);
    if op == Op::Mul {
        return Some(result.trunc(width).equals(&narrow));
    }
    let extended = |short: &Term| short.resize(result.width(), signed);
    let fits = a.equals(&extended(&short_a)).and(&b.equals(&extended(&short_b))).and(&is(b, 0).not());
    let overflows = short_a.equals(&Term::signed_min(width)).and(&is(&b.not(), 0)).and(&Term::truth(op == Op::SDiv));
    Some(fits.and(&overflows.not()).implies(&result.equals(&extended(&narrow))))
}

fn is(value: &Term, constant: u128) -> Term {
    value.equals(&value.like(constant))
}

fn overflows(a: &Term, b: &Term, signed: bool) -> Term {
    if signed { a.smul_overflows(b) } else { a.umul_overflows(b) }
}

/// The operands that a multiplication distributes over.
fn linear_operands(term: &Term) -> &[Term] {
    match term.parts() {
        (Op::Add | Op::Sub, operands) | (Op::Select, [_, operands @ ..]) => operands,
        (Op::Shl | Op::Not, operands) => &operands[..1],
        _ => &[],
    }
}

/// More than the limit, if they lie deeper than `levels`.
fn parts(term: &Term, levels: u32) -> u32 {
    match linear_operands(term) {
        [] => 1,
        _ if levels == 0 => MAX_PARTS + 1,
        operands => operands.iter().map(|operand| parts(operand, levels - 1)).sum(),
    }
}

/// What `times` makes of the term, from what it makes of the parts.
fn multiply_out(term: &Term, times: &dyn Fn(&Term) -> Term) -> Term {
    let inner = |part| multiply_out(part, times);
    match term.parts() {
        (Op::Add | Op::Sub, [a, b]) => term.with_operands(&[&inner(a), &inner(b)]),
        (Op::Select, [condition, a, b]) => condition.select(&inner(a), &inner(b)),
        (Op::Shl, [a, amount]) => inner(a).shl(amount),
        (Op::Not, [a]) => times(&Term::ones(a.width())).sub(&inner(a)),
        _ => times(term),
    }
}

/// A product of extended numbers is their narrow product, and shows whether that overflows.
fn of_extended_factors(product: &Term, a: &Term, b: &Term, signed: bool) -> Option<Term> {
    let source_width = |factor: &Term| match factor.parts() {
        (Op::SExt, [source]) if signed => Some(source.width()),
        (Op::Concat, [.., top]) if !signed && top.is_false() => Some(factor.width() - top.width()),
        _ => None,
    };
    let (narrow, wide) = (source_width(a)?.max(source_width(b)?), product.width());
    let (a, b, low) = (a.trunc(narrow), b.trunc(narrow), product.trunc(narrow));
    let (fits, is_extended) = (overflows(&a, &b, signed).not(), product.equals(&low.resize(wide, signed)));
    let link = if 2 * narrow <= wide { fits.equals(&is_extended) } else { fits.implies(&is_extended) };
    Some(low.equals(&a.mul(&b)).and(&link))
}

/// The high bits of a product are a quotient, if the factor is close enough above a power of two over the divisor.
fn of_reciprocal(product: &Term, a: &Term, factor: &Term) -> Option<Term> {
    let (factor, most, width) = (factor.as_constant()?.to_biguint(), a.range().1.to_biguint(), a.width());
    if (&factor * &most).bits() > width.into() || width > MAX_RECIPROCAL_WIDTH {
        return None;
    }
    (factor.bits()..width.into()).find_map(|shift| {
        let power = BigUint::from(1u8) << shift;
        let divisor = (&power + &factor - 1u8) / &factor;
        let is_exact = divisor < most && (&divisor * &factor - &power) * &most < power;
        is_exact
            .then(|| product.lshr(&a.like(shift.into())).equals(&a.udiv(&BitVec::from_biguint(width, &divisor).into())))
    })
}

/// Multiplying by the inverse of a small odd number takes its multiples, and only those, to their quotients.
fn of_inverse(product: &Term, a: &Term, factor: &Term) -> Option<Term> {
    let divisor = factor.as_constant().filter(|factor| factor.bit(0))?.inverse();
    let is_small = divisor.leading_zeros().low_u64() > u64::from(a.width() / 2);
    let divisor = is_small.then(|| Term::from(divisor))?;
    Some(product.ule(&Term::ones(a.width()).udiv(&divisor)).equals(&is(&a.urem(&divisor), 0)))
}

/// A factor cancels from a product that does not overflow.
fn of_divided_product(op: Op, result: &Term, dividend: &Term, divisor: &Term) -> Vec<Term> {
    let (Op::Mul, [a, b]) = dividend.parts() else { return Vec::new() };
    let (signed, is_quotient) = (matches!(op, Op::SDiv | Op::SRem), matches!(op, Op::UDiv | Op::SDiv));
    let fits = overflows(a, b, signed).not();
    // Division by -1 can overflow by itself.
    let is_plain = |divisor: &Term| is(divisor, 0).or(&is(&divisor.not(), 0).and(&Term::truth(signed))).not();
    let ratio = |a: &Term, b: &Term| if signed { a.sdiv(b) } else { a.udiv(b) };
    let divides = |a: &Term, b: &Term| is_plain(a).and(&is(&if signed { b.srem(a) } else { b.urem(a) }, 0));
    if b.is_constant() && divisor.is_constant() {
        let expected = match (divides(divisor, b).is_true(), is_quotient) {
            (true, true) => a.mul(&ratio(b, divisor)),
            (true, false) => a.like(0),
            (false, true) if divides(b, divisor).and(&is_plain(divisor)).is_true() => ratio(a, &ratio(divisor, b)),
            _ => return Vec::new(),
        };
        return vec![fits.implies(&result.equals(&expected))];
    }
    let cancel = |(other, factor): (&Term, &Term)| {
        let law = if is_quotient { fits.equals(&result.equals(other)) } else { fits.implies(&is(result, 0)) };
        factor.equals(divisor).and(&is_plain(divisor)).implies(&law)
    };
    [(a, b), (b, a)].map(cancel).to_vec()
}
