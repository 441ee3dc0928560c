//! Results that LLVM leaves inexact. Ordinarily they are the strict ones. Given a [`Latitude`], each becomes a variable
//! over the range that is allowed, so that it excuses a difference only as far as that range reaches.

use rustc_hash::FxHashMap;

use super::choice::Names;
use crate::caveat::Caveat;
use crate::domain::{BitVec, Bits, FloatFormat, FloatOp, Op, Term};
use crate::ir::Flags;
use crate::machine::Machine;
use crate::rules::float::Context;
use crate::rules::float::latitude::{Derivation, Formula, Latitude, Range, Step};
use crate::rules::{Approximation, Scalar};

/// Past so many results, or this far down a term, nothing is known of a value.
const MAX_DERIVATIONS: usize = 1 << 18;
const MAX_DEPTH: u32 = 256;

/// How the inexact results so far were computed.
///
/// A value is known by its magnitude, and so is found again after it has been through memory or a change of sign.
/// Where several have the same one, each is taken for any of them.
#[derive(Clone, Default)]
pub struct Derivations {
    /// With the sign that the derivation is for.
    known: FxHashMap<(FloatFormat, Term), (Term, Derivation)>,
    is_full: bool,
}

fn sign_and_magnitude(format: FloatFormat, bits: &Term) -> (Term, Term) {
    if format == FloatFormat::PpcFp128 {
        return (Term::truth(false), bits.clone());
    }
    (bits.sign_bit(), bits.trunc(bits.width() - 1))
}

/// The derivation of a value whose sign was `old`, and is now `new`.
fn with_sign(derivation: Derivation, old: &Term, new: &Term) -> Derivation {
    match old.xor(new).as_u64() {
        Some(0) => derivation,
        Some(_) => derivation.negated(),
        None => derivation.or(derivation.negated()),
    }
}

/// The value that this one differs from in its sign alone.
fn unsigned_source(bits: &Term) -> Option<&Term> {
    let is_sign = |part: &Term| part.known_bits().0.not().trunc(bits.width() - 1).is_zero().is_true();
    match bits.parts() {
        (Op::Xor, [a, b]) => [(a, b), (b, a)].into_iter().find(|(_, sign)| is_sign(sign)).map(|(source, _)| source),
        (Op::Concat, [magnitude, sign]) if sign.width() == 1 && magnitude.op() == Op::Extract(0) => {
            magnitude.operands().first().filter(|source| source.width() == bits.width())
        }
        _ => None,
    }
}

impl Derivations {
    fn add(&mut self, format: FloatFormat, bits: &Term, derivation: Derivation) {
        self.is_full |= self.known.len() >= MAX_DERIVATIONS;
        if !self.is_full {
            let (sign, magnitude) = sign_and_magnitude(format, bits);
            let (own_sign, own) = self.known.entry((format, magnitude)).or_insert((sign.clone(), derivation));
            *own = own.or(with_sign(derivation, &sign, own_sign));
        }
    }

    fn of(&mut self, format: FloatFormat, bits: &Term, depth: u32) -> Option<Derivation> {
        if self.is_full || depth == MAX_DEPTH || bits.has_loose() {
            return None;
        }
        let (sign, magnitude) = sign_and_magnitude(format, bits);
        let known = self.known.get(&(format, magnitude)).map(|(own_sign, own)| with_sign(*own, own_sign, &sign));
        if let Some(constant) = bits.as_constant() {
            let plain = Derivation::plain(Range::point(format, constant));
            return Some(known.map_or(plain, |known| known.or(plain)));
        }
        known.or_else(|| {
            let found = self.derive(format, bits, depth + 1)?;
            self.add(format, bits, found);
            Some(found)
        })
    }

    /// For a value that strict operations have made of inexact ones.
    fn derive(&mut self, format: FloatFormat, bits: &Term, depth: u32) -> Option<Derivation> {
        if bits.is_nan(format).is_true() {
            return Some(Derivation::plain(Range::NAN));
        } else if let Some(source) = unsigned_source(bits) {
            return Some(with_sign(self.of(format, source, depth)?, &source.sign_bit(), &bits.sign_bit()));
        }
        let strict = |rounding| Context { rounding, ..Context::new(format, Flags::empty()) };
        let mut ranges = |format, operands: &[Term]| -> Option<Vec<Range>> {
            operands.iter().map(|operand| Some(self.of(format, operand, depth)?.range)).collect()
        };
        let range = match bits.parts() {
            (Op::Select, [_, a, b]) => return Some(self.of(format, a, depth)?.or(self.of(format, b, depth)?)),
            (Op::ReplaceNan(own), [number, _]) if own == format => return self.of(format, number, depth),
            (Op::Float(op, own, rounding), operands)
                if own == format && !matches!(op, FloatOp::Rem | FloatOp::Scale) =>
            {
                Range::compute(op, &ranges(format, operands)?).rounded(strict(rounding))
            }
            (Op::FloatConvert(from, to, rounding), operands) if to == format => {
                ranges(from, operands)?[0].rounded(strict(rounding))
            }
            (Op::SignedToFloat(own, rounding) | Op::UnsignedToFloat(own, rounding), [integer]) if own == format => {
                let (signed, width) = (matches!(bits.op(), Op::SignedToFloat(..)), integer.width());
                let (least, greatest) = integer.range();
                let wraps = signed && least.sign_bit() != greatest.sign_bit();
                let ends =
                    if wraps { [BitVec::signed_min(width), BitVec::signed_max(width)] } else { [least, greatest] };
                let [low, high] = ends.map(|end| Range::point(format, &end.int_to_float(signed, format, rounding)));
                low.hull(high)
            }
            _ => {
                let (sign, magnitude) = sign_and_magnitude(format, bits);
                let positive = Range::point(format, &magnitude.as_constant()?.zext(bits.width()));
                return Some(with_sign(Derivation::plain(positive), &Term::truth(false), &sign));
            }
        };
        Some(Derivation::plain(range))
    }
}

/// A variable whose values are those of `range`.
fn any_in(range: Range, format: FloatFormat, names: &mut Names) -> Term {
    let (width, ends) = (format.width(), range.ends_in(format));
    if format == FloatFormat::PpcFp128 {
        return names.fixed(64).concat(&any_in(range, FloatFormat::Double, names));
    }
    let Some([low, high]) = ends.filter(|_| range != Range::ANY) else { return names.fixed(width) };
    // Numbers of one sign follow their bits, unless `x86_fp80`'s integer bit lies between.
    let shared_from = if format == FloatFormat::X86Fp80 { format.fraction_width() } else { width - 1 };
    if low == high && !range.has_nan() {
        return low.into();
    } else if !range.has_nan() && low.xor(&high).extract(shared_from, width - shared_from).is_zero().is_true() {
        let [a, b] = [&low, &high].map(|end| end.trunc(width - 1));
        let (least, span) = if a.ult(&b).is_true() { (a.clone(), b.sub(&a)) } else { (b.clone(), a.sub(&b)) };
        let offset = names.fixed(width - 1 - span.leading_zeros().low_u64() as u32);
        let span = Term::from(span.trunc(offset.width()));
        let offset = offset.ult(&span).select(&offset, &span).zext(width - 1);
        return Term::from(low.sign_bit()).concat(&offset.add(&least.into()));
    }
    let (any, low, high) = (names.fixed(width), Term::from(low), Term::from(high));
    let is_outside = any.float_less(format, &low).or(&high.float_less(format, &any));
    is_outside.or(&any.is_nan(format).and(&Term::truth(!range.has_nan()))).select(&low, &any)
}

impl Machine<'_> {
    pub(super) fn loosen(&mut self, operation: Approximation<Term>, result: Scalar<Term>) -> Scalar<Term> {
        let Approximation { formula, context, .. } = operation;
        let (has_last_bits, is_relaxed) = (!operation.has_last_bits.is_false(), context.is_relaxed(formula));
        let (path, floats) = (&mut self.state.path, &self.options.floats);
        // The strict result is one of BEFORE's, so a proof only has to ask whether AFTER allows more.
        if is_relaxed && !(floats.allows_no_more && self.world.as_ref().is_some_and(|world| world.is_symbolic())) {
            path.note(Caveat::FastMath);
        }
        if has_last_bits {
            path.note(Caveat::LastBit);
        }
        // LLVM leaves a call that it has folded in place, for what it may do to `errno`.
        let is_discarded = || self.state.thread.frames().last().is_some_and(|frame| frame.code.discards(frame.op()));
        let is_library = has_last_bits || (context.flags & formula.rewrite_flags()).contains(Flags::AFN);
        if is_library && self.world.is_some() && !is_discarded() {
            path.add_library_result(&result.bits);
        }
        match floats.latitude.filter(|_| (has_last_bits || is_relaxed) && !result.poison.is_true()) {
            Some(latitude) => self.widen(operation, latitude, result),
            None => result,
        }
    }

    fn widen(&mut self, operation: Approximation<Term>, latitude: Latitude, result: Scalar<Term>) -> Scalar<Term> {
        let Approximation { formula, context, operands, .. } = operation;
        let (known, names) = (self.state.path.derivations(), &mut self.state.names);
        let format = if let Formula::Conversion(from) = formula { from } else { context.format };
        let derivations: Option<Vec<_>> = operands.iter().map(|own| known.of(format, &own.bits, 0)).collect();
        let poison = operands.iter().fold(Term::truth(false), |any, operand| any.or(&operand.poison));
        let Some(operands) = &derivations else {
            let has_undef = operands.iter().any(|operand| operand.bits.has_loose());
            if latitude == Latitude::Exact || latitude == Latitude::Near && !has_undef {
                return result;
            }
            // What is computed from undef can be another value at each use.
            let bits = if has_undef { names.loose(result.bits.width()) } else { names.fixed(result.bits.width()) };
            if formula != Formula::Comparison && !has_undef {
                known.add(context.format, &bits, Derivation::unknown());
            }
            let promises = context.flags.intersects(Flags::NNAN | Flags::NINF);
            return Scalar { bits, poison: if promises { poison.or(&names.fixed(1)) } else { poison } };
        };
        let is_shared = result.bits.as_constant().is_some_and(|own| self.options.floats.shared_results.contains(own));
        let has_last_bits = !operation.has_last_bits.is_false();
        let step = Step { formula, context, operands, latitude, has_last_bits, is_shared };
        if formula == Formula::Comparison {
            return if step.may_compare_otherwise() { result.with(names.fixed(1)) } else { result };
        }
        let allowed = step.allowed();
        let widened = match allowed.derivation.range {
            _ if !allowed.is_wider => result,
            range if latitude == Latitude::Exact && !range.is_finite() => {
                result.with(any_in(range, context.format, names))
            }
            range => Scalar {
                bits: any_in(range, context.format, names),
                poison: if allowed.may_be_poison { poison.or(&names.fixed(1)) } else { poison },
            },
        };
        known.add(context.format, &widened.bits, allowed.derivation);
        widened
    }
}
