//! Intrinsics: from a name and a call to what the call does.
//!
//! One table lists them all. A pure one resolves to a rule here, and the machine runs the rest.

mod constrained;
mod lane;
mod predicated;
mod rearrange;
mod site;
mod table;
mod target;
#[cfg(test)]
mod tests;
mod vector;

pub use constrained::RoundingMode;
pub use lane::{LaneRule, Operation};
pub use predicated::active_lanes;
use site::{Element, Site};
use table::Entry;
use target::TargetRule;
use vector::VectorRule;

use super::{Domain, Environment, Scalar};
use crate::domain::{FloatFormat, Transcendental};
use crate::ir::{Argument, Flags, Module, TypeId};

/// The parts of a call that decide its meaning.
#[derive(Clone, Copy, Debug)]
pub struct Call<'a> {
    pub arguments: &'a [Argument],
    pub result: TypeId,
    pub flags: Flags,
}

/// What a call to an intrinsic does.
#[derive(Clone, Debug)]
pub enum Resolution {
    Pure(Pure),
    /// For each lane of the result, the argument and the lane that it copies. `None` is poison.
    Rearrange(Vec<Option<(usize, usize)>>),
    Effect(Effect),
    /// With the reason.
    Unsupported(&'static str),
}

/// An intrinsic that needs pointers, memory or control, and so is the machine's to execute.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[allow(clippy::enum_variant_names, reason = "`llvm.sideeffect` is called that")]
pub enum Effect {
    Memcpy,
    Memmove,
    Memset,
    MemsetPattern,
    LifetimeStart,
    LifetimeEnd,
    InvariantStart,
    InvariantEnd,
    StackSave,
    StackRestore,
    Assume,
    Trap,
    DebugTrap,
    Exit,
    VaStart,
    VaEnd,
    VaCopy,
    PtrMask,
    ObjectSize,
    IsConstant,
    /// Returns its first argument.
    Identity,
    Nothing,
    SideEffect,
    /// A full barrier of the processor, which is a `fence seq_cst`.
    Fence,
    NoAliasScopeDecl,
    LoadRelative,
    TypeIdFor,
    GetRounding,
    SetRounding,
    Masked(MaskedAccess),
    FirstFaultingLoad,
    Histogram(Tally),
    Matrix {
        stores: bool,
    },
    /// `vp.ptrtoint` and `vp.inttoptr`.
    PredicatedPointerCast,
    DependenceMask {
        store_is_first: bool,
    },
}

/// A vector load or store that touches only some lanes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct MaskedAccess {
    pub stores: bool,
    pub spacing: Spacing,
    /// Whether a vector length follows the mask.
    pub has_length: bool,
}

/// Where the lanes of an access lie.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Spacing {
    /// Each in its place in a vector.
    Vector,
    /// The active ones side by side.
    Packed,
    /// Each behind its own pointer.
    Scattered,
    /// A number of bytes apart, which is the operand after the pointer.
    Strided,
}

/// What a histogram does to a bucket.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Tally {
    Add,
    SaturatingAdd,
    Max,
    Min,
}

/// Whether LangRef documents the intrinsic called `name`, or it is one of a target's that has a rule.
pub fn is_documented(name: &str) -> bool {
    table::find(name).is_some()
}

/// Whether the intrinsic has an argument that makes it volatile, and the call sets that.
pub fn is_volatile(name: &str, arguments: &[Argument]) -> bool {
    let index = match table::find(name) {
        Some(Entry::Effect(Effect::Memcpy | Effect::Memmove | Effect::Memset | Effect::MemsetPattern)) => 3,
        Some(Entry::Effect(Effect::Matrix { stores })) => 2 + usize::from(stores),
        _ => return false,
    };
    // The element-wise atomic forms have a size there.
    arguments
        .get(index)
        .and_then(|flag| flag.operand.as_integer())
        .is_some_and(|flag| flag.width() == 1 && !flag.is_zero())
}

/// The fast-math flags that can change the result of an intrinsic, or of a function of the C library.
pub fn rewrite_flags(name: &str) -> Flags {
    let in_library = |name: &str| match name {
        "cabs" => Some(Operation::Transcendental(Transcendental::Hypot)),
        _ => scalar_operation(name),
    };
    let operation = match table::find(name) {
        Some(Entry::Plain(own) | Entry::Predicated(own) | Entry::Constrained(own)) => Some(own),
        Some(Entry::Vector(own)) => return own.rewrite_flags(),
        _ => in_library(name).or_else(|| in_library(name.strip_suffix(['f', 'l'])?)),
    };
    operation.map_or(Flags::empty(), Operation::rewrite_flags)
}

fn scalar_operation(name: &str) -> Option<Operation> {
    table::operation(name).or_else(|| name.parse().ok().map(Operation::Transcendental))
}

/// Looks up the intrinsic called `name`, which starts with `llvm.`, and fits it to `call`.
pub fn resolve(module: &Module, name: &str, call: &Call, environment: &Environment) -> Resolution {
    let site = || Site::new(&module.types, call, *environment);
    let pure = |form: fn(Site, Operation) -> Option<Form>, operation| Pure::new(site()?, |site| form(site, operation));
    let resolved = match table::find(name) {
        None => return Resolution::Unsupported("LangRef does not document it, and it has no rule here"),
        Some(Entry::Unsupported(reason)) => return Resolution::Unsupported(reason),
        Some(Entry::Effect(effect)) => return Resolution::Effect(effect),
        Some(Entry::Rearrange(order)) => site().and_then(|site| order.sources(&site)).map(Resolution::Rearrange),
        Some(Entry::Plain(operation)) => pure(Form::plain, operation).map(Resolution::Pure),
        Some(Entry::Predicated(operation)) => pure(Form::predicated, operation).map(Resolution::Pure),
        Some(Entry::Constrained(operation)) => pure(Form::constrained, operation).map(Resolution::Pure),
        Some(Entry::Vector(operation)) => site()
            .and_then(|site| Pure::new(site, |site| VectorRule::new(operation, &site).map(Form::Vector)))
            .map(Resolution::Pure),
        Some(Entry::Target(operation)) => site()
            .and_then(|site| Pure::new(site, |site| TargetRule::new(operation, &site).map(Form::Target)))
            .map(Resolution::Pure),
    };
    resolved.unwrap_or(Resolution::Unsupported("the types, sizes or constant arguments of this call do not fit it"))
}

/// The flattened lanes of one argument, or of a result.
pub type Lanes<D> = Vec<Scalar<<D as Domain>::Bits>>;

/// Of the numbers that stand for pointers in a pure rule.
pub const POINTER_NUMBER_WIDTH: u32 = 32;

/// A call whose result depends only on its arguments.
#[derive(Clone, Debug)]
pub struct Pure {
    form: Form,
    widest: u32,
    /// The arguments that are pointers. If there are any, each lane of the result is one of their lanes.
    pub pointers: Vec<usize>,
}

#[derive(Clone, Debug)]
enum Form {
    Lanewise(LaneRule),
    /// With a mask and a vector length as its last arguments.
    Predicated(LaneRule),
    Vector(VectorRule),
    Target(TargetRule),
}

impl Form {
    fn plain(site: Site, operation: Operation) -> Option<Self> {
        LaneRule::new(operation, &site).map(Self::Lanewise)
    }

    fn predicated(mut site: Site, operation: Operation) -> Option<Self> {
        site.take_predicate()?;
        LaneRule::new(operation, &site).map(Self::Predicated)
    }

    fn constrained(mut site: Site, operation: Operation) -> Option<Self> {
        site.take_constraints()?;
        Self::plain(site, operation)
    }
}

impl Pure {
    fn new(site: Site, form: impl FnOnce(Site) -> Option<Form>) -> Option<Self> {
        let widest = site.widest();
        let is_pointer = |index: &usize| matches!(site.arguments[*index].element, Element::Pointer(_));
        let pointers = (0..site.arguments.len()).filter(is_pointer).collect();
        let form = form(site)?;
        let working = match &form {
            Form::Lanewise(rule) => rule.working_width(),
            Form::Target(rule) => rule.working_width,
            Form::Predicated(_) | Form::Vector(_) => 0,
        };
        Some(Self { form, widest: widest.max(working), pointers })
    }

    /// A function on scalars of `format` and integers of `width` bits, for the C library.
    ///
    /// `name` is that of an intrinsic (`minnum`), an instruction (`frem`) or a transcendental (`erf`).
    pub fn scalar(name: &str, format: FloatFormat, width: u32, environment: &Environment) -> Option<Self> {
        let operation = scalar_operation(name)?;
        let site = Site::of_scalars(operation.signature(), format, width, *environment)?;
        Self::new(site, |site| Form::plain(site, operation))
    }

    /// The rule for each lane, if the call is just that. It runs without allocating.
    pub fn lane_rule(&self) -> Option<&LaneRule> {
        if let Form::Lanewise(rule) = &self.form { Some(rule) } else { None }
    }

    /// Whether it depends on the floating-point environment, or changes it.
    pub fn is_constrained(&self) -> bool {
        self.lane_rule().is_some_and(|rule| rule.constraint.is_some())
    }

    /// Whether no value on the way to the result is wider than a machine word, and it needs nothing but values.
    pub fn fits_word(&self) -> bool {
        self.widest <= u64::BITS && self.pointers.is_empty() && !self.is_constrained()
    }

    /// The lanes of the result, field after field. A metadata argument has no lanes.
    pub fn apply<D: Domain>(&self, d: &mut D, arguments: &[Lanes<D>]) -> Result<Lanes<D>, D::Stop> {
        match &self.form {
            Form::Lanewise(rule) => rule.lift(d, arguments),
            Form::Predicated(rule) => predicated::lanewise(d, rule, arguments),
            Form::Vector(rule) => rule.apply(d, arguments),
            Form::Target(rule) => Ok(rule.apply(arguments)),
        }
    }
}
