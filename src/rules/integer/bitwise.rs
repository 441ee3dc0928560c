//! The intrinsics that count, move and mix bits.

use crate::domain::Bits;
use crate::rules::Scalar;

/// LangRef, `llvm.ctpop`.
#[inline(always)]
pub fn count_ones<B: Bits>(a: &Scalar<B>) -> Scalar<B> {
    a.with(a.bits.count_ones())
}

/// LangRef, `llvm.ctlz`.
#[inline(always)]
pub fn leading_zeros<B: Bits>(a: &Scalar<B>, zero_is_poison: bool) -> Scalar<B> {
    a.with(a.bits.leading_zeros()).promising(zero_is_poison, |_| a.bits.is_zero())
}

/// LangRef, `llvm.cttz`.
#[inline(always)]
pub fn trailing_zeros<B: Bits>(a: &Scalar<B>, zero_is_poison: bool) -> Scalar<B> {
    a.with(a.bits.trailing_zeros()).promising(zero_is_poison, |_| a.bits.is_zero())
}

/// LangRef, `llvm.bswap`. The width is a whole number of bytes.
#[inline(always)]
pub fn swap_bytes<B: Bits>(a: &Scalar<B>) -> Scalar<B> {
    a.with(reverse_groups(&a.bits, 8))
}

/// LangRef, `llvm.bitreverse`.
pub fn reverse_bits<B: Bits>(a: &Scalar<B>) -> Scalar<B> {
    a.with(reverse_groups(&a.bits, 1))
}

#[inline(always)]
fn reverse_groups<B: Bits>(bits: &B, group: u32) -> B {
    if bits.width() > u64::BITS {
        return reverse_halves(bits, group);
    }
    (1..bits.width() / group).fold(bits.trunc(group), |high, index| high.concat(&bits.extract(index * group, group)))
}

/// Swaps the halves and reverses each, which keeps very wide integers from taking quadratic time.
fn reverse_halves<B: Bits>(bits: &B, group: u32) -> B {
    let low = bits.width() / group / 2 * group;
    reverse_groups(&bits.trunc(low), group).concat(&reverse_groups(&bits.extract(low, bits.width() - low), group))
}

/// LangRef, `llvm.fshl`.
#[inline(always)]
pub fn funnel_shift_left<B: Bits>(high: &Scalar<B>, low: &Scalar<B>, amount: &Scalar<B>) -> Scalar<B> {
    let (left, right) = funnel_amounts(&amount.bits);
    Scalar::computed(high.bits.shl(&left).or(&low.bits.lshr(&right)), [high, low, amount])
}

/// LangRef, `llvm.fshr`.
#[inline(always)]
pub fn funnel_shift_right<B: Bits>(high: &Scalar<B>, low: &Scalar<B>, amount: &Scalar<B>) -> Scalar<B> {
    let (right, left) = funnel_amounts(&amount.bits);
    Scalar::computed(high.bits.shl(&left).or(&low.bits.lshr(&right)), [high, low, amount])
}

/// The amount modulo the width, and the rest of the width. A shift by the whole width leaves zero.
#[inline(always)]
fn funnel_amounts<B: Bits>(amount: &B) -> (B, B) {
    let width = amount.like(amount.width().into());
    let reduced =
        if amount.width().is_power_of_two() { amount.and(&width.sub(&amount.like(1))) } else { amount.urem(&width) };
    let rest = width.sub(&reduced);
    (reduced, rest)
}

/// LangRef, `llvm.clmul`.
pub fn carryless_multiply<B: Bits>(a: &Scalar<B>, b: &Scalar<B>) -> Scalar<B> {
    let zero = a.bits.like(0);
    let partial = |bit: u32| b.bits.extract(bit, 1).select(&a.bits.shl(&zero.like(bit.into())), &zero);
    Scalar::computed((0..zero.width()).fold(zero.clone(), |sum, bit| sum.xor(&partial(bit))), [a, b])
}
