//! A call as an intrinsic sees it, and the signatures that it is matched against.
//!
//! A signature such as `"I I # > I"` lists the arguments, then the fields of the result:
//!
//! | Letter | Stands for |
//! |---|---|
//! | `I`, `J` | an integer type |
//! | `F`, `G` | a floating-point type |
//! | `N` | a number of either kind |
//! | `A` | a number or a pointer |
//! | `B`, `H`, `W` | `i1`, `i16`, `i32` |
//! | `#`, `$` | a constant integer, a metadata string |
//!
//! A second letter names the count of lanes, which is `n` if it is left out and one if it is `1`.
//! Each letter means the same throughout a signature.

use rustc_hash::FxHashMap;

use super::constrained::{Constraint, RoundingMode};
use super::{Call, POINTER_NUMBER_WIDTH};
use crate::domain::FloatFormat;
use crate::ir::{Constant, Flags, Operand, Type, TypeId, Types};
use crate::rules::Environment;
use crate::rules::float::Context;
use crate::rules::float::exception::ExceptionBehavior;

/// Longer vectors are refused, before anything is allocated for their lanes.
const MAX_LANES: usize = 1 << 20;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Element {
    Int(u32),
    Float(FloatFormat),
    Pointer(u32),
}

impl Element {
    /// A pure rule only moves pointers, so it is given a number for each.
    pub fn width(self) -> u32 {
        match self {
            Self::Int(width) => width,
            Self::Float(format) => format.width(),
            Self::Pointer(_) => POINTER_NUMBER_WIDTH,
        }
    }

    fn fits(self, letter: char) -> bool {
        match self {
            Self::Int(width) => {
                matches!((letter, width), ('I' | 'J' | 'N' | 'A', _) | ('B', 1) | ('H', 16) | ('W', 32))
            }
            Self::Float(_) => matches!(letter, 'F' | 'G' | 'N' | 'A'),
            Self::Pointer(_) => letter == 'A',
        }
    }
}

/// An argument, or a field of the result.
#[derive(Clone, Copy, Debug)]
pub(super) struct Item<'a> {
    /// Metadata has no lanes, and counts as `i0`.
    pub element: Element,
    pub lanes: usize,
    /// `vscale` for a scalable vector, else one.
    pub scale: usize,
    pub constant: Option<i64>,
    pub text: Option<&'a str>,
}

impl<'a> Item<'a> {
    fn scalar(element: Element) -> Self {
        Self { element, lanes: 1, scale: 1, constant: None, text: None }
    }

    fn of_type(types: &Types, ty: TypeId, vscale: u32) -> Option<Self> {
        let element = match types[types.scalar(ty)] {
            Type::Int(width) => Element::Int(width),
            Type::Float(format) => Element::Float(format),
            Type::Pointer(space) => Element::Pointer(space),
            _ => return None,
        };
        let (length, scalable) = types.vector_length(ty).unwrap_or((1, false));
        let scale = if scalable { vscale as usize } else { 1 };
        let lanes = (length as usize).checked_mul(scale).filter(|lanes| (1..=MAX_LANES).contains(lanes))?;
        Some(Self { lanes, scale, ..Self::scalar(element) })
    }

    fn of_operand(types: &Types, operand: &'a Operand, vscale: u32) -> Option<Self> {
        if let Some(Constant::Metadata(metadata)) = operand.as_constant() {
            return Some(Self {
                lanes: 0,
                text: Some(metadata.as_str().unwrap_or_default()),
                ..Self::scalar(Element::Int(0))
            });
        }
        let constant = operand.as_integer().and_then(|integer| integer.to_i64());
        Some(Self { constant, ..Self::of_type(types, operand.ty, vscale)? })
    }
}

#[derive(Clone, Debug)]
pub(super) struct Site<'a> {
    pub arguments: Vec<Item<'a>>,
    pub results: Vec<Item<'a>>,
    pub flags: Flags,
    pub environment: Environment,
    /// Present for a constrained intrinsic.
    pub constraint: Option<Constraint>,
}

impl<'a> Site<'a> {
    pub fn new(types: &Types, call: &Call<'a>, environment: Environment) -> Option<Self> {
        let fields = match &types[call.result] {
            Type::Struct { fields, .. } => fields,
            _ => std::slice::from_ref(&call.result),
        };
        let vscale = environment.vscale;
        let arguments = call.arguments.iter().map(|argument| Item::of_operand(types, &argument.operand, vscale));
        Some(Self {
            arguments: arguments.collect::<Option<_>>()?,
            results: fields.iter().map(|&field| Item::of_type(types, field, vscale)).collect::<Option<_>>()?,
            flags: call.flags,
            environment,
            constraint: None,
        })
    }

    /// A call that fits `signature`, with one floating-point type and one integer type.
    pub fn of_scalars(signature: &str, format: FloatFormat, width: u32, environment: Environment) -> Option<Self> {
        let element = |word: &str| if word == "F" { Element::Float(format) } else { Element::Int(width) };
        let items = |words: &str| words.split_whitespace().map(element).map(Item::scalar).collect();
        let (arguments, results) = signature.split_once('>')?;
        let (arguments, results) = (items(arguments), items(results));
        Some(Self { arguments, results, flags: Flags::empty(), environment, constraint: None })
    }

    fn items(&self) -> impl Iterator<Item = &Item<'a>> {
        self.arguments.iter().chain(&self.results)
    }

    pub fn widest(&self) -> u32 {
        self.items().map(|item| item.element.width()).max().unwrap_or_default()
    }

    pub fn longest(&self) -> usize {
        self.items().map(|item| item.lanes).max().unwrap_or_default()
    }

    /// Succeeds if the call fits `signature`.
    pub fn check(&self, signature: &str) -> Option<()> {
        let (arguments, results) = signature.split_once('>')?;
        let (arguments, results) = (arguments.split_whitespace(), results.split_whitespace());
        let mut elements = FxHashMap::default();
        let mut counts = FxHashMap::from_iter([('1', 1)]);
        let mut fits = |word: &str, item: &Item| {
            let mut letters = word.chars();
            match (letters.next(), letters.next().unwrap_or('n')) {
                (Some('#'), _) => item.constant.is_some(),
                (Some('$'), _) | (None, _) => item.text.is_some(),
                (Some(letter), count) => {
                    item.text.is_none()
                        && item.element.fits(letter)
                        && *elements.entry(letter).or_insert(item.element) == item.element
                        && *counts.entry(count).or_insert(item.lanes) == item.lanes
                }
            }
        };
        (arguments.clone().count() == self.arguments.len()
            && results.clone().count() == self.results.len()
            && arguments.chain(results).zip(self.items()).all(|(word, item)| fits(word, item)))
        .then_some(())
    }

    /// The value of a constant argument that cannot be negative.
    pub fn count(&self, argument: usize) -> Option<usize> {
        self.arguments.get(argument)?.constant?.try_into().ok()
    }

    /// The context of an operation on `element`, if that is a floating-point type.
    pub fn context(&self, element: Element) -> Option<Context> {
        let Element::Float(format) = element else { return None };
        // Where exceptions can be observed, a signaling NaN has to raise one.
        let quiets = self.constraint.is_some_and(|own| own.exceptions != ExceptionBehavior::Ignore);
        Some(Context { quiets, ..self.environment.context(format, self.flags) })
    }

    /// Removes the mask and the vector length that end the arguments of a `vp.*` intrinsic.
    pub fn take_predicate(&mut self) -> Option<()> {
        let (length, mask) = (self.arguments.pop()?, self.arguments.pop()?);
        let fits = length.element.fits('W') && length.lanes == 1 && mask.element.fits('B');
        (fits && mask.lanes == self.longest()).then_some(())
    }

    /// Removes the rounding mode, if any, and the exception behavior of a constrained intrinsic.
    pub fn take_constraints(&mut self) -> Option<()> {
        let exceptions = self.arguments.pop()?.text?.strip_prefix("fpexcept.")?.parse().ok()?;
        let rounding = self.arguments.last()?.text.and_then(RoundingMode::parse);
        if rounding.is_some() {
            self.arguments.pop();
        }
        self.constraint = Some(Constraint { rounding, exceptions });
        Some(())
    }
}
