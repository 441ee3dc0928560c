//! What surrounds every floating-point operation: fast-math flags, denormal modes and NaNs.

use super::ExtraPayloads;
use super::latitude::Formula;
use super::layout::Float;
use super::nan::choose_nan;
use crate::domain::{BitVec, Bits, FloatFormat, FloatOp, Rounding};
use crate::ir::{Constant, DenormalMode, Denormals, Flags, Instruction, Metadata, MetadataKind, Module};
use crate::rules::{Approximation, Choice, Domain, Scalar, Snan, Step, Ub};

/// The flags that let an expression be rewritten into one with another value.
pub const REWRITES: Flags = Flags::REASSOC.union(Flags::ARCP).union(Flags::CONTRACT).union(Flags::AFN);

/// What a denormal mode is about.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Flushed {
    Operand,
    Result,
}

/// All that an operation depends on, other than its operands.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Context {
    pub format: FloatFormat,
    pub flags: Flags,
    pub denormals: DenormalMode,
    pub rounding: Rounding,
    pub payloads: ExtraPayloads,
    /// Whether signaling NaNs are handled as in IEEE 754 whatever the `snan` switch says.
    pub quiets: bool,
    /// The error that `!fpmath` allows, in whole units in the last place.
    pub ulps: u16,
    /// Whether the function says that the sign of a zero never matters, so that LLVM adds `nsz` where it likes.
    pub ignores_zero_signs: bool,
}

impl Context {
    /// The default environment, on a target with no extra NaN payloads.
    #[inline(always)]
    pub const fn new(format: FloatFormat, flags: Flags) -> Self {
        let denormals = DenormalMode { output: Denormals::Ieee, input: Denormals::Ieee };
        Self {
            format,
            flags,
            denormals,
            rounding: Rounding::NearestEven,
            payloads: ExtraPayloads::None,
            quiets: false,
            ulps: 0,
            ignores_zero_signs: false,
        }
    }

    #[inline(always)]
    pub(super) fn compute<B: Bits, const N: usize>(self, op: FloatOp, operands: [&B; N]) -> B {
        B::float_op(op, self.format, self.rounding, &operands)
    }

    /// An operand as arithmetic sees it.
    #[inline(always)]
    pub(super) fn operand<D: Domain>(self, d: &mut D, a: &Scalar<D::Bits>) -> Step<D> {
        if !self.quiets && d.semantics().snan == Snan::Ub {
            d.ub_if(&a.bits.is_signaling(self.format).or(&a.poison), Ub::SignalingNan)?;
        }
        self.flush_operand(d, self.keep_promises(a.clone()))
    }

    /// An operand whose sign, if it is zero, can change more than the sign of a zero result.
    #[inline(always)]
    pub(super) fn signed_operand<D: Domain>(self, d: &mut D, a: &Scalar<D::Bits>) -> Step<D> {
        let a = self.operand(d, a)?;
        self.choose_zero_sign(d, &[&a], &a)
    }

    #[inline(always)]
    pub(super) fn operands<D: Domain, const N: usize>(
        self,
        d: &mut D,
        operands: [&Scalar<D::Bits>; N],
    ) -> Result<[Scalar<D::Bits>; N], D::Stop> {
        let mut operands = operands.map(Scalar::clone);
        for operand in &mut operands {
            *operand = self.operand(d, operand)?;
        }
        Ok(operands)
    }

    /// The result of arithmetic on `operands` for which IEEE 754 gives `bits`.
    #[inline(always)]
    pub(super) fn result<D: Domain, const N: usize>(
        self,
        d: &mut D,
        operands: [&Scalar<D::Bits>; N],
        bits: D::Bits,
    ) -> Step<D> {
        self.converted_result(d, self.format, operands, bits)
    }

    /// The same, for operands of the format `from`.
    #[inline(always)]
    pub(super) fn converted_result<D: Domain, const N: usize>(
        self,
        d: &mut D,
        from: FloatFormat,
        operands: [&Scalar<D::Bits>; N],
        bits: D::Bits,
    ) -> Step<D> {
        let result = self.flush_result(d, Scalar::computed(bits, operands))?;
        let has_zero = || operands.iter().fold(D::Bits::truth(false), |any, a| any.or(&a.bits.is_float_zero(from)));
        let result = self.flagged(d, &operands, result, has_zero)?;
        choose_nan(d, self, from, operands, result)
    }

    /// [`apply_flags`] on a computed result. `inherits_sign` is whether, if zero, it has its sign from a zero operand.
    #[inline(always)]
    pub(super) fn flagged<D: Domain>(
        self,
        d: &mut D,
        operands: &[&Scalar<D::Bits>],
        result: Scalar<D::Bits>,
        inherits_sign: impl FnOnce() -> D::Bits,
    ) -> Step<D> {
        let flagged = self.choose_zero_sign(d, operands, &self.keep_promises(result.clone()))?;
        if self.flags.contains(Flags::NSZ) && d.avoids_disputes() {
            // LLVM's analyses take any other zero to keep its sign. To flip only some members would make a set of it.
            let inherits = inherits_sign();
            let may_flip = inherits.and(&d.varies(&inherits).not());
            return Ok(flagged.with(may_flip.select(&flagged.bits, &result.bits)));
        }
        Ok(flagged)
    }

    /// Whether its flags or its metadata let the optimizer give `formula` another result.
    #[inline(always)]
    pub fn is_relaxed(self, formula: Formula) -> bool {
        self.flags.intersects(formula.rewrite_flags()) || self.ulps > 0 || formula == Formula::Share
    }

    /// The strict `result` of `formula`, declared as one of several if it is.
    #[inline(always)]
    pub(in crate::rules) fn relaxed<D: Domain>(
        self,
        d: &mut D,
        formula: Formula,
        operands: &[&Scalar<D::Bits>],
        result: Scalar<D::Bits>,
    ) -> Step<D> {
        // Arithmetic on `ppc_fp128` is not correctly rounded, and no standard says how it is.
        let is_pair = self.format == FloatFormat::PpcFp128 && matches!(formula, Formula::Arithmetic(_));
        if !is_pair && !self.is_relaxed(formula) {
            return Ok(result);
        }
        let has_last_bits = &result.is_defined_and(&D::Bits::truth(is_pair));
        d.approximate(Approximation { formula, context: self, operands, has_last_bits }, result)
    }

    /// Whether a NaN that is `signaling` is treated as such. LangRef lets it pass for a quiet one.
    #[inline(always)]
    pub(super) fn heeds_signaling<D: Domain>(
        self,
        d: &mut D,
        operands: &[&Scalar<D::Bits>],
        choice: Choice,
        signaling: &Scalar<D::Bits>,
    ) -> Result<D::Bits, D::Stop> {
        if self.must_quiet(d) {
            return Ok(signaling.bits.clone());
        }
        Ok(d.choose_for(operands, choice, 1, &signaling.is_defined_and(&signaling.bits))?.and(&signaling.bits))
    }

    #[inline(always)]
    pub(super) fn must_quiet<D: Domain>(self, d: &D) -> bool {
        self.quiets || d.semantics().snan != Snan::MayQuiet
    }

    /// LangRef, `nnan` and `ninf`.
    #[inline(always)]
    pub fn keep_promises<B: Bits>(self, a: Scalar<B>) -> Scalar<B> {
        a.promising(self.flags.contains(Flags::NNAN), |bits| bits.is_nan(self.format))
            .promising(self.flags.contains(Flags::NINF), |bits| bits.is_infinite(self.format))
    }

    /// Whether `nnan`, `ninf` or `nsz` can make something else of a value.
    pub fn bears_on<B: Bits>(self, bits: &B) -> B {
        let is_open_zero = B::truth(self.flags.contains(Flags::NSZ)).and(&bits.is_float_zero(self.format));
        self.rules_out(bits).or(&is_open_zero)
    }

    /// Whether `nnan` or `ninf` makes poison of a value.
    pub fn rules_out<B: Bits>(self, bits: &B) -> B {
        self.keep_promises(Scalar::defined(bits.clone())).poison
    }

    /// LangRef, `nsz`.
    #[inline(always)]
    fn choose_zero_sign<D: Domain>(self, d: &mut D, operands: &[&Scalar<D::Bits>], a: &Scalar<D::Bits>) -> Step<D> {
        if !self.flags.contains(Flags::NSZ) {
            return Ok(a.clone());
        }
        let is_zero = a.is_defined_and(&a.bits.is_float_zero(self.format));
        let flips = d.choose_for(operands, Choice::ZeroSign, 1, &is_zero)?.and(&is_zero);
        if self.ignores_zero_signs && d.avoids_disputes() {
            return Ok(a.clone());
        }
        Ok(a.with(a.bits.xor(&flips.to_signed_zero(self.format))))
    }

    /// LangRef, `denormal-fp-math`: an input mode must be obeyed.
    #[inline(always)]
    pub(super) fn flush_operand<D: Domain>(self, d: &mut D, a: Scalar<D::Bits>) -> Step<D> {
        self.flush(d, Flushed::Operand, a, |_, _, subnormal| Ok(subnormal.clone()))
    }

    /// LangRef, `denormal-fp-math`: an output mode only allows flushing.
    #[inline(always)]
    pub(super) fn flush_result<D: Domain>(self, d: &mut D, a: Scalar<D::Bits>) -> Step<D> {
        self.flush(d, Flushed::Result, a, |d, a, subnormal| {
            Ok(d.choose_for(&[a], Choice::Denormal, 1, subnormal)?.and(subnormal))
        })
    }

    #[inline(always)]
    fn flush<D: Domain>(
        self,
        d: &mut D,
        flushed: Flushed,
        a: Scalar<D::Bits>,
        flushes: impl FnOnce(&mut D, &Scalar<D::Bits>, &D::Bits) -> Result<D::Bits, D::Stop>,
    ) -> Step<D> {
        let subnormal = || a.is_defined_and(&a.bits.is_subnormal(self.format));
        let mode = match if flushed == Flushed::Operand { self.denormals.input } else { self.denormals.output } {
            Denormals::Dynamic => d.denormals(self.format, flushed, &subnormal())?,
            mode => mode,
        };
        let zero = match mode {
            Denormals::Ieee | Denormals::Dynamic => return Ok(a),
            Denormals::PreserveSign => a.bits.is_negative(self.format).to_signed_zero(self.format),
            Denormals::PositiveZero => a.bits.like(0),
        };
        Ok(a.with(flushes(d, &a, &subnormal())?.select(&zero, &a.bits)))
    }
}

/// LangRef, "Fast-Math Flags", on a value that passes through `select`, `phi` or a call.
#[inline(always)]
pub fn apply_flags<D: Domain>(d: &mut D, context: Context, a: Scalar<D::Bits>) -> Step<D> {
    let a = context.keep_promises(a);
    context.choose_zero_sign(d, &[&a], &a)
}

/// LangRef, `!fpmath`: the error that it allows, in whole units in the last place. Zero without it.
pub fn allowed_ulps(module: &Module, instruction: &Instruction) -> u16 {
    let stated = instruction.attachment(MetadataKind::FpMath).and_then(|node| module.tuple(node).first());
    let Some(Metadata::Value(operand)) = stated else { return 0 };
    let (Some(Constant::Float(bits)), Some(format)) = (operand.as_constant(), module.types.float_format(operand.ty))
    else {
        return 0;
    };
    let ulps = BitVec::constant(format.width(), bits.low_u128());
    BitVec::float_op(FloatOp::RoundToIntegral, format, Rounding::Up, &[&ulps]).float_to_int(format, false, 16).low_u64()
        as u16
}
