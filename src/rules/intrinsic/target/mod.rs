//! The integer and shuffle intrinsics of x86 and Arm, which their makers' manuals define and LangRef does not.
//!
//! A lane of a result is poison if a lane that it is computed from is. One that is only selected away does no harm.

mod across;
mod arm;
mod lanewise;
mod permute;
mod x86;

use self::across::Across;
use self::lanewise::Lanewise;
use self::permute::Permutation;
use super::site::Site;
use crate::domain::Bits;
use crate::rules::Scalar;
use crate::rules::integer::Sign;

/// Most of x86's wider instructions do the same in each block of this many bits.
const BLOCK: u32 = 128;
/// The longest vector of either family, in bits.
const MAX_VECTOR: usize = 512;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum TargetOperation {
    Lanewise(Lanewise),
    Across(Across),
    Permutation(Permutation),
}

/// Each family's prefix, with the names that follow it.
pub(super) const FAMILIES: [(&str, &[(&str, TargetOperation)]); 3] =
    [("x86.", x86::OPERATIONS), ("aarch64.neon.", arm::AARCH64), ("arm.neon.", arm::ARM)];

/// An operation with all that its call fixes.
#[derive(Clone, Copy, Debug)]
pub(super) struct TargetRule {
    operation: TargetOperation,
    result: Form,
    /// The last argument, if that is a constant.
    immediate: u32,
    /// Of the widest value on the way to the result.
    pub working_width: u32,
}

/// Of a vector, or of a scalar.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
struct Form {
    lanes: usize,
    width: u32,
}

impl Form {
    fn bits(self) -> usize {
        self.lanes * self.width as usize
    }

    fn has_blocks(self) -> bool {
        self.bits().is_multiple_of(BLOCK as usize)
    }
}

impl TargetRule {
    pub fn new(operation: TargetOperation, site: &Site) -> Option<Self> {
        let all = site.arguments.iter().chain(&site.results);
        let forms = Vec::from_iter(all.map(|item| Form { lanes: item.lanes, width: item.element.width() }));
        let (&result, arguments) = forms.split_last()?;
        let is_regular = |own: &Form| own.width >= 8 && own.bits().is_power_of_two() && own.bits() <= MAX_VECTOR;
        let signature = match operation {
            TargetOperation::Lanewise(own) => own.signature().into(),
            TargetOperation::Across(own) => own.signature().into(),
            TargetOperation::Permutation(own) => own.signature(),
        };
        site.check(&signature).filter(|()| forms.iter().all(is_regular))?;
        let (fits, working_width) = match operation {
            TargetOperation::Lanewise(own) => (own.fits(arguments, result), own.working_width(arguments[0].width)),
            TargetOperation::Across(own) => (own.fits(arguments, result), own.working_width(result.width)),
            TargetOperation::Permutation(own) => (own.fits(arguments, result), 0),
        };
        let immediate = site.arguments.last()?.constant.unwrap_or_default() as u32;
        fits.then_some(Self { operation, result, immediate, working_width })
    }

    pub fn apply<B: Bits>(&self, arguments: &[Vec<Scalar<B>>]) -> Vec<Scalar<B>> {
        match self.operation {
            TargetOperation::Lanewise(own) => own.lift(arguments, self.result.width),
            TargetOperation::Across(own) => own.apply(arguments, self.result, self.immediate),
            TargetOperation::Permutation(own) => own.apply(arguments, self.immediate),
        }
    }
}

fn extended<B: Bits>(bits: &B, sign: Sign, width: u32) -> B {
    bits.resize(width, sign == Sign::Signed)
}

/// The number of `width` bits that is nearest to a wider, signed one.
fn saturated<B: Bits>(value: &B, sign: Sign, width: u32) -> B {
    let (least, greatest) = match sign {
        Sign::Signed => (B::signed_min(width), B::signed_max(width)),
        Sign::Unsigned => (B::zero(width), B::ones(width)),
    };
    let narrow = value.trunc(width);
    extended(&narrow, sign, value.width()).equals(value).select(&narrow, &value.sign_bit().select(&least, &greatest))
}

/// `bits`, computed from all of `lanes`.
fn computed<'a, B: Bits + 'a>(bits: B, lanes: impl IntoIterator<Item = &'a Scalar<B>>) -> Scalar<B> {
    lanes.into_iter().fold(Scalar::defined(bits), |result, lane| result.poison_if(&lane.poison))
}
