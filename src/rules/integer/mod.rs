//! The integer instructions. The intrinsics are in [`bitwise`] and [`bounded`].

pub mod bitwise;
pub mod bounded;
#[cfg(test)]
mod tests;

use super::{Domain, Scalar, Step, Ub};
use crate::domain::Bits;
use crate::ir::{BinaryOp, CastOp, Flags, IntPredicate};

/// LangRef, "Binary Operations" and "Bitwise Binary Operations". `op` is not a floating-point one.
#[inline(always)]
pub fn binary<D: Domain>(d: &mut D, op: BinaryOp, flags: Flags, a: &Scalar<D::Bits>, b: &Scalar<D::Bits>) -> Step<D> {
    let (x, y) = (&a.bits, &b.bits);
    let exact = flags.contains(Flags::EXACT);
    let result = |bits| Scalar::computed(bits, [a, b]);
    Ok(match op {
        BinaryOp::Add => arithmetic(Arithmetic::Add, flags, a, b),
        BinaryOp::Sub => arithmetic(Arithmetic::Sub, flags, a, b),
        BinaryOp::Mul => arithmetic(Arithmetic::Mul, flags, a, b),
        BinaryOp::UDiv => {
            check_divisor(d, b)?;
            a.with(x.udiv(y)).promising(exact, |_| x.urem(y).is_zero().not())
        }
        BinaryOp::SDiv => {
            check_signed_division(d, a, b)?;
            a.with(x.sdiv(y)).promising(exact, |_| x.srem(y).is_zero().not())
        }
        BinaryOp::URem => {
            check_divisor(d, b)?;
            a.with(x.urem(y))
        }
        BinaryOp::SRem => {
            check_signed_division(d, a, b)?;
            a.with(x.srem(y))
        }
        BinaryOp::Shl => shifted(x.shl(y), a, b)
            .promising(flags.contains(Flags::NUW), |_| shift_loses_bits(Sign::Unsigned, x, y))
            .promising(flags.contains(Flags::NSW), |_| shift_loses_bits(Sign::Signed, x, y)),
        BinaryOp::LShr => shifted(x.lshr(y), a, b).promising(exact, |rest| rest.shl(y).differs(x)),
        BinaryOp::AShr => shifted(x.ashr(y), a, b).promising(exact, |rest| rest.shl(y).differs(x)),
        BinaryOp::And => result(x.and(y)),
        BinaryOp::Or => result(x.or(y)).promising(flags.contains(Flags::DISJOINT), |_| x.and(y).is_zero().not()),
        BinaryOp::Xor => result(x.xor(y)),
        BinaryOp::FAdd | BinaryOp::FSub | BinaryOp::FMul | BinaryOp::FDiv | BinaryOp::FRem => {
            unreachable!("not an integer operation")
        }
    })
}

/// LangRef, `icmp`.
#[inline(always)]
pub fn compare<B: Bits>(predicate: IntPredicate, flags: Flags, a: &Scalar<B>, b: &Scalar<B>) -> Scalar<B> {
    let (x, y) = (&a.bits, &b.bits);
    let holds = match predicate {
        IntPredicate::Eq => x.equals(y),
        IntPredicate::Ne => x.differs(y),
        IntPredicate::Ugt => y.ult(x),
        IntPredicate::Uge => y.ule(x),
        IntPredicate::Ult => x.ult(y),
        IntPredicate::Ule => x.ule(y),
        IntPredicate::Sgt => y.slt(x),
        IntPredicate::Sge => y.sle(x),
        IntPredicate::Slt => x.slt(y),
        IntPredicate::Sle => x.sle(y),
    };
    Scalar::computed(holds, [a, b]).promising(flags.contains(Flags::SAMESIGN), |_| x.xor(y).sign_bit())
}

/// LangRef, `trunc`, `zext` and `sext`. `op` is one of those.
#[inline(always)]
pub fn cast<B: Bits>(op: CastOp, flags: Flags, a: &Scalar<B>, width: u32) -> Scalar<B> {
    let x = &a.bits;
    match op {
        CastOp::Trunc => a
            .with(x.trunc(width))
            .promising(flags.contains(Flags::NUW), |low| low.zext(x.width()).differs(x))
            .promising(flags.contains(Flags::NSW), |low| low.sext(x.width()).differs(x)),
        CastOp::ZExt => a.with(x.zext(width)).promising(flags.contains(Flags::NNEG), |_| x.sign_bit()),
        CastOp::SExt => a.with(x.sext(width)),
        _ => unreachable!("not an integer conversion"),
    }
}

/// How an operation reads its operands.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Sign {
    Signed,
    Unsigned,
}

impl Sign {
    #[inline(always)]
    fn less<B: Bits>(self, x: &B, y: &B) -> B {
        match self {
            Self::Signed => x.slt(y),
            Self::Unsigned => x.ult(y),
        }
    }
}

/// The operations that can wrap around.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Arithmetic {
    Add,
    Sub,
    Mul,
}

impl Arithmetic {
    #[inline(always)]
    fn wrapping<B: Bits>(self, x: &B, y: &B) -> B {
        match self {
            Self::Add => x.add(y),
            Self::Sub => x.sub(y),
            Self::Mul => x.mul(y),
        }
    }

    #[inline(always)]
    fn overflows<B: Bits>(self, sign: Sign, x: &B, y: &B) -> B {
        match (self, sign) {
            (Self::Add, Sign::Signed) => x.sadd_overflows(y),
            (Self::Add, Sign::Unsigned) => x.uadd_overflows(y),
            (Self::Sub, Sign::Signed) => x.ssub_overflows(y),
            (Self::Sub, Sign::Unsigned) => x.ult(y),
            (Self::Mul, Sign::Signed) => x.smul_overflows(y),
            (Self::Mul, Sign::Unsigned) => x.umul_overflows(y),
        }
    }
}

#[inline(always)]
fn arithmetic<B: Bits>(op: Arithmetic, flags: Flags, a: &Scalar<B>, b: &Scalar<B>) -> Scalar<B> {
    Scalar::computed(op.wrapping(&a.bits, &b.bits), [a, b])
        .promising(flags.contains(Flags::NUW), |_| op.overflows(Sign::Unsigned, &a.bits, &b.bits))
        .promising(flags.contains(Flags::NSW), |_| op.overflows(Sign::Signed, &a.bits, &b.bits))
}

#[inline(always)]
fn check_divisor<D: Domain>(d: &mut D, divisor: &Scalar<D::Bits>) -> Result<(), D::Stop> {
    d.ub_if(&divisor.poison, Ub::PoisonDivisor)?;
    d.ub_if(&divisor.bits.is_zero(), Ub::DivisionByZero)
}

/// A poison dividend may be the least integer.
#[inline(always)]
fn check_signed_division<D: Domain>(d: &mut D, a: &Scalar<D::Bits>, b: &Scalar<D::Bits>) -> Result<(), D::Stop> {
    check_divisor(d, b)?;
    let may_be_least = a.bits.equals(&D::Bits::signed_min(a.bits.width())).or(&a.poison);
    d.ub_if(&may_be_least.and(&b.bits.not().is_zero()), Ub::DivisionOverflow)
}

/// The result of a shift, which is poison unless the amount is less than the width.
#[inline(always)]
fn shifted<B: Bits>(bits: B, a: &Scalar<B>, amount: &Scalar<B>) -> Scalar<B> {
    let width = bits.like(bits.width().into());
    Scalar::computed(bits, [a, amount]).poison_if(&width.ule(&amount.bits))
}

/// Whether shifting left changes the number by more than a power of two.
#[inline(always)]
fn shift_loses_bits<B: Bits>(sign: Sign, x: &B, amount: &B) -> B {
    match sign {
        Sign::Signed => x.shl(amount).ashr(amount).differs(x),
        Sign::Unsigned => x.shl(amount).lshr(amount).differs(x),
    }
}
