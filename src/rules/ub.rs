//! The kinds of undefined behavior, each with a stable name.

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, strum::Display, strum::EnumString, strum::EnumIter)]
#[strum(serialize_all = "kebab-case")]
pub enum Ub {
    /// The divisor of a division or remainder is zero.
    DivisionByZero,
    /// A signed division or remainder of the least integer by -1.
    DivisionOverflow,
    /// The divisor of a division or remainder is poison.
    PoisonDivisor,
    /// Floating-point arithmetic on a signaling NaN, under `snan=ub`.
    SignalingNan,
    /// The result of a fixed-point operation that does not saturate is out of range.
    FixedPointOverflow,
    /// The explicit vector length of a `vp.*` intrinsic is poison or out of range.
    VectorLength,
}
