//! The intrinsics that mind an integer's bounds: extremes, overflow, saturation and fixed point.

use super::{Arithmetic, Sign, check_divisor, shift_loses_bits, shifted};
use crate::domain::Bits;
use crate::rules::{Choice, Domain, Scalar, Step, Ub};

/// LangRef, `llvm.smin` and `llvm.umin`.
#[inline(always)]
pub fn min<B: Bits>(sign: Sign, a: &Scalar<B>, b: &Scalar<B>) -> Scalar<B> {
    Scalar::computed(sign.less(&a.bits, &b.bits).select(&a.bits, &b.bits), [a, b])
}

/// LangRef, `llvm.smax` and `llvm.umax`.
#[inline(always)]
pub fn max<B: Bits>(sign: Sign, a: &Scalar<B>, b: &Scalar<B>) -> Scalar<B> {
    Scalar::computed(sign.less(&a.bits, &b.bits).select(&b.bits, &a.bits), [a, b])
}

/// LangRef, `llvm.abs`.
#[inline(always)]
pub fn abs<B: Bits>(a: &Scalar<B>, min_is_poison: bool) -> Scalar<B> {
    a.with(a.bits.sign_bit().select(&a.bits.neg(), &a.bits)).promising(min_is_poison, B::sign_bit)
}

/// LangRef, `llvm.scmp` and `llvm.ucmp`.
#[inline(always)]
pub fn three_way<B: Bits>(sign: Sign, a: &Scalar<B>, b: &Scalar<B>, width: u32) -> Scalar<B> {
    let less = |x: &Scalar<B>, y: &Scalar<B>| sign.less(&x.bits, &y.bits).resize(width, false);
    Scalar::computed(less(b, a).sub(&less(a, b)), [a, b])
}

/// LangRef, "Arithmetic with Overflow Intrinsics": the wrapped result, and whether it wrapped.
#[inline(always)]
pub fn with_overflow<B: Bits>(op: Arithmetic, sign: Sign, a: &Scalar<B>, b: &Scalar<B>) -> [Scalar<B>; 2] {
    let wrapped = Scalar::computed(op.wrapping(&a.bits, &b.bits), [a, b]);
    let overflowed = wrapped.with(op.overflows(sign, &a.bits, &b.bits));
    [wrapped, overflowed]
}

/// LangRef, `llvm.sadd.sat` and `llvm.uadd.sat`.
#[inline(always)]
pub fn saturating_add<B: Bits>(sign: Sign, a: &Scalar<B>, b: &Scalar<B>) -> Scalar<B> {
    saturate(with_overflow(Arithmetic::Add, sign, a, b), &bound_beyond(sign, &a.bits))
}

/// LangRef, `llvm.ssub.sat` and `llvm.usub.sat`.
#[inline(always)]
pub fn saturating_sub<B: Bits>(sign: Sign, a: &Scalar<B>, b: &Scalar<B>) -> Scalar<B> {
    let bound = if sign == Sign::Signed { bound_beyond(sign, &a.bits) } else { a.bits.like(0) };
    saturate(with_overflow(Arithmetic::Sub, sign, a, b), &bound)
}

/// LangRef, `llvm.sshl.sat` and `llvm.ushl.sat`.
#[inline(always)]
pub fn saturating_shl<B: Bits>(sign: Sign, a: &Scalar<B>, b: &Scalar<B>) -> Scalar<B> {
    let wrapped = shifted(a.bits.shl(&b.bits), a, b);
    let overflowed = wrapped.with(shift_loses_bits(sign, &a.bits, &b.bits));
    saturate([wrapped, overflowed], &bound_beyond(sign, &a.bits))
}

#[inline(always)]
fn saturate<B: Bits>([wrapped, overflowed]: [Scalar<B>; 2], bound: &B) -> Scalar<B> {
    wrapped.with(overflowed.bits.select(bound, &wrapped.bits))
}

/// The bound that `value` meets as it moves away from zero.
#[inline(always)]
fn bound_beyond<B: Bits>(sign: Sign, value: &B) -> B {
    let width = value.width();
    match sign {
        Sign::Signed => value.sign_bit().select(&B::signed_min(width), &B::signed_max(width)),
        Sign::Unsigned => B::ones(width),
    }
}

/// One of LangRef's "Fixed Point Arithmetic Intrinsics".
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct FixedPoint {
    pub divides: bool,
    pub sign: Sign,
    pub saturates: bool,
}

impl FixedPoint {
    /// The width in which the exact result of operands of `width` bits is a signed number.
    pub fn working_width(width: u32) -> u32 {
        2 * width + 2
    }

    /// The operands have `scale` bits after the point, which is at most their width.
    pub fn apply<D: Domain>(self, d: &mut D, scale: u32, a: &Scalar<D::Bits>, b: &Scalar<D::Bits>) -> Step<D> {
        let (width, signed) = (a.bits.width(), self.sign == Sign::Signed);
        let widen = |bits: &D::Bits| bits.resize(Self::working_width(width), signed);
        let (x, y) = (widen(&a.bits), widen(&b.bits));
        let scale = x.like(scale.into());
        let (floor, inexact) = if self.divides {
            check_divisor(d, b)?;
            floor_division(&x.shl(&scale), &y)
        } else {
            let product = x.mul(&y);
            let floor = product.ashr(&scale);
            let inexact = floor.shl(&scale).differs(&product);
            (floor, inexact)
        };
        let floor = Scalar::computed(floor, [a, b]);
        let rounds_up = d.choose_for(&[a, b], Choice::Unspecified, 1, &floor.is_defined_and(&inexact))?.and(&inexact);
        let rounded = floor.bits.add(&rounds_up.zext(x.width()));
        let wrapped = floor.with(rounded.trunc(width));
        let overflowed = floor.with(widen(&wrapped.bits).differs(&rounded));
        if !self.saturates {
            d.ub_if(&overflowed.bits.or(&overflowed.poison), Ub::FixedPointOverflow)?;
        }
        Ok(saturate([wrapped, overflowed], &bound_beyond(self.sign, &rounded.sign_bit().resize(width, true))))
    }
}

/// The signed quotient rounded down, and whether it was rounded.
fn floor_division<B: Bits>(dividend: &B, divisor: &B) -> (B, B) {
    let inexact = dividend.srem(divisor).is_zero().not();
    let was_rounded_up = inexact.and(&dividend.xor(divisor).sign_bit());
    (dividend.sdiv(divisor).sub(&was_rounded_up.zext(dividend.width())), inexact)
}
