//! Attributes as promises that the machine can check.

use std::sync::Arc;

use super::constant::bits;
use super::{Lowered, Program, Shape, SymbolId};
use crate::caveat::Caveat;
use crate::domain::{BitVec, Bits};
use crate::ir::{
    self, Access, Attribute, Attributes, CallingConvention, Captures, FloatClasses, Marker, MemoryEffects, Module,
    TypeId, TypeRole,
};

/// What is promised of one value.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Promises {
    pub noundef: bool,
    pub nopoison: bool,
    pub nonnull: bool,
    /// Zero for no promise, as with the sizes.
    pub align: u64,
    pub dereferenceable: u64,
    pub dereferenceable_or_null: u64,
    /// Wrapping, half-open ranges, of which the value is in one.
    pub ranges: Vec<(BitVec, BitVec)>,
    pub excluded_classes: Option<FloatClasses>,
    /// It points into an object that nothing else does.
    pub fresh: bool,
    /// What a comparison that comes past it cannot be sure of.
    pub caveat: Option<Caveat>,
}

impl Promises {
    fn of(attributes: &Attributes) -> Self {
        let mut promises = Self::default();
        for attribute in attributes.iter() {
            match attribute {
                Attribute::Is(Marker::NoUndef) => promises.noundef = true,
                Attribute::Is(Marker::NoPoison) => promises.nopoison = true,
                Attribute::Is(Marker::NonNull) => promises.nonnull = true,
                Attribute::Is(Marker::NoAlias) => promises.fresh = true,
                Attribute::Align(align) => promises.align = *align,
                Attribute::Dereferenceable(size) => promises.dereferenceable = *size,
                Attribute::DereferenceableOrNull(size) => promises.dereferenceable_or_null = *size,
                Attribute::Range { low, high } => promises.ranges.push((bits(low), bits(high))),
                Attribute::NoFpClass(classes) => promises.excluded_classes = Some(*classes),
                _ => {}
            }
        }
        promises
    }

    pub fn needs_defined(&self) -> bool {
        self.noundef || self.reaches_memory()
    }

    pub fn reaches_memory(&self) -> bool {
        self.dereferenceable > 0 || self.dereferenceable_or_null > 0
    }

    /// Whether any value that is well defined keeps them.
    pub fn ask_only_definedness(&self) -> bool {
        !self.nonnull
            && self.align <= 1
            && self.dereferenceable == 0
            && self.dereferenceable_or_null == 0
            && self.ranges.is_empty()
            && self.excluded_classes.is_none()
            && self.caveat.is_none()
    }

    /// Adds the promise that the value is in one of `ranges`.
    pub(super) fn narrow(&mut self, ranges: Vec<(BitVec, BitVec)>) {
        let (Some((known, _)), Some((new, _))) = (self.ranges.first(), ranges.first()) else {
            return self.ranges.extend(ranges);
        };
        if known.width() == new.width() {
            self.ranges = self.ranges.iter().flat_map(|a| ranges.iter().flat_map(|b| intersection(a, b))).collect();
        }
    }

    /// Promises that a value keeping both would keep, as a guide to making one up.
    pub fn merged(&self, other: &Self) -> Self {
        Self {
            noundef: self.noundef || other.noundef,
            nopoison: self.nopoison || other.nopoison,
            nonnull: self.nonnull || other.nonnull,
            align: self.align.max(other.align),
            dereferenceable: self.dereferenceable.max(other.dereferenceable),
            dereferenceable_or_null: self.dereferenceable_or_null.max(other.dereferenceable_or_null),
            ranges: if self.ranges.is_empty() { &other.ranges } else { &self.ranges }.clone(),
            excluded_classes: self.excluded_classes.or(other.excluded_classes),
            fresh: self.fresh || other.fresh,
            caveat: self.caveat.or(other.caveat),
        }
    }
}

/// What two wrapping ranges share, as two ranges that may be empty. Each starts where one of the given ones does.
fn intersection(a: &(BitVec, BitVec), b: &(BitVec, BitVec)) -> [(BitVec, BitVec); 2] {
    [(a, b), (b, a)].map(|((start, end), (low, high))| {
        let starts_inside = start.sub(low).ult(&high.sub(low));
        let first_end = end.sub(start).ult(&high.sub(start)).select(end, high);
        (start.clone(), starts_inside.select(&first_end, start))
    })
}

/// What is promised of the pointers that are based on one argument.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct LoanTerms {
    pub noalias: bool,
    pub access: Access,
    pub nofree: bool,
    pub captures: Captures,
    pub captures_by_return: Captures,
    pub initializes: Vec<(i64, i64)>,
    pub dead_on_return: bool,
    /// How many bytes that is said of, unless it is all.
    pub dead_bytes: Option<u64>,
    pub dead_on_unwind: bool,
    /// How many bytes `writable` stores back on entry, where another term makes that matter.
    pub writable_bytes: u64,
}

impl LoanTerms {
    pub const NONE: Self = Self {
        noalias: false,
        access: Access::all(),
        nofree: false,
        captures: Captures::all(),
        captures_by_return: Captures::all(),
        initializes: Vec::new(),
        dead_on_return: false,
        dead_bytes: None,
        dead_on_unwind: false,
        writable_bytes: 0,
    };

    /// Whether the start or the end of the call changes memory.
    #[inline(always)]
    pub fn changes_memory(&self) -> bool {
        self.writable_bytes > 0 || self.dead_on_return || self.dead_on_unwind || !self.initializes.is_empty()
    }

    /// Whether a loan on the `other` terms, just outside one on these, would add nothing.
    pub fn implies(&self, other: &Self) -> bool {
        let (captures, captures_by_return) = (other.captures, other.captures_by_return);
        // A returned pointer is freed of a loan whose two kinds of capture differ.
        let captures_less = self.captures == self.captures_by_return && captures.contains(self.captures);
        (captures_less || (self.captures, self.captures_by_return) == (captures, captures_by_return))
            && other.access.contains(self.access)
            && (self.noalias || !other.noalias)
            && (self.nofree || !other.nofree)
            && (other.initializes.is_empty() || self.initializes == other.initializes)
            && (!other.dead_on_return || self.dead_on_return && self.dead_bytes == other.dead_bytes)
            && (self.dead_on_unwind || !other.dead_on_unwind)
            && self.writable_bytes >= other.writable_bytes
    }

    fn of(attributes: &Attributes, dereferenceable: u64) -> Self {
        let mut terms = Self::NONE;
        for attribute in attributes.iter() {
            match attribute {
                Attribute::Is(Marker::NoAlias) => terms.noalias = true,
                Attribute::Is(Marker::ReadNone) => terms.access = Access::empty(),
                Attribute::Is(Marker::ReadOnly) => terms.access &= Access::READ,
                Attribute::Is(Marker::WriteOnly) => terms.access &= Access::WRITE,
                Attribute::Is(Marker::NoFree) => terms.nofree = true,
                Attribute::Is(Marker::DeadOnUnwind) => terms.dead_on_unwind = true,
                Attribute::DeadOnReturn(size) => (terms.dead_on_return, terms.dead_bytes) = (true, *size),
                Attribute::Captures { returned, other } => {
                    (terms.captures, terms.captures_by_return) = (*other, *returned | *other);
                }
                Attribute::Initializes(ranges) => terms.initializes.clone_from(ranges),
                _ => {}
            }
        }
        if attributes.has(Marker::Writable) && (terms.noalias || terms.dead_on_return || terms.dead_on_unwind) {
            terms.writable_bytes = dereferenceable;
        }
        terms
    }
}

#[derive(Clone, Debug)]
pub struct Parameter {
    pub shape: Arc<Shape>,
    /// The bytes from one such value to the next in an array.
    pub stride: u64,
    pub promises: Promises,
    /// The size and alignment of the copy.
    pub byval: Option<(u64, u64)>,
    pub returned: bool,
    /// Its dereferenceable bytes may be written.
    pub writable: bool,
    /// LangRef, `allocalign`.
    pub aligns_result: bool,
    pub loan: Arc<LoanTerms>,
}

impl Parameter {
    fn of(module: &Module, ty: TypeId, attributes: &Attributes, vscale: u32) -> Lowered<Self> {
        let mut promises = Promises::of(attributes);
        let size =
            |role| attributes.typed(role).and_then(|ty| Some((module.alloc_size(ty, vscale)?, module.abi_align(ty)?)));
        let byval = size(TypeRole::ByVal).map(|(size, align)| (size, attributes.align().unwrap_or(align)));
        for role in [TypeRole::ByRef, TypeRole::SRet, TypeRole::InAlloca, TypeRole::Preallocated] {
            let stored = attributes.typed(role).and_then(|ty| module.store_size(ty, vscale));
            promises.dereferenceable = promises.dereferenceable.max(stored.unwrap_or(0));
        }
        if let Some((_, align)) = size(TypeRole::SRet) {
            promises.align = attributes.align().unwrap_or(align);
        }
        let mut loan = LoanTerms::of(attributes, promises.dereferenceable);
        if attributes.iter().any(|attribute| attribute.keyword() == "swifterror") {
            promises.fresh = true;
            loan.noalias = true;
        }
        Ok(Self {
            shape: Arc::new(Shape::of(module, ty, vscale)?),
            stride: module.alloc_size(ty, vscale).unwrap_or(0),
            loan: Arc::new(loan),
            promises,
            byval,
            returned: attributes.has(Marker::Returned),
            writable: attributes.has(Marker::Writable),
            aligns_result: attributes.has(Marker::AllocAlign),
        })
    }

    pub fn is_pointer(&self) -> bool {
        self.shape.lanes.first().is_some_and(|lane| lane.is_pointer()) && self.shape.pieces.len() == 1
    }
}

/// The type of a function or of a call, and all that its attributes promise.
#[derive(Clone, Debug)]
pub struct Contract {
    /// For a call, one for each argument.
    pub parameters: Vec<Parameter>,
    /// How many of those the function type names.
    pub fixed: usize,
    pub variadic: bool,
    pub result_shape: Arc<Shape>,
    pub result: Promises,
    pub convention: CallingConvention,
    pub memory: MemoryEffects,
    pub noreturn: bool,
    pub nounwind: bool,
    pub willreturn: bool,
    pub mustprogress: bool,
    pub norecurse: bool,
    pub nofree: bool,
    pub speculatable: bool,
    pub nocallback: bool,
    pub returns_twice: bool,
    /// LangRef, `allocsize`: the parameters whose product the result has as many bytes as.
    pub size_parameters: Vec<usize>,
    pub null_is_valid: bool,
    /// It has `allockind`, so the optimizer may remove it.
    pub allocator: bool,
    /// Whether a call has to watch the memory accesses that it makes.
    pub restricts_memory: bool,
}

impl Contract {
    pub(super) fn of_function(program: &Program, id: SymbolId) -> Lowered<Self> {
        let (module, vscale) = (program.module(id), program.target.vscale);
        let function = program.function(id).ok_or("a call to something that is not a function")?;
        let parameters = function.parameters.iter().map(|own| Parameter::of(module, own.ty, &own.attributes, vscale));
        let parameters: Vec<_> = parameters.collect::<Lowered<_>>()?;
        let result = (Shape::of(module, function.result, vscale)?, &function.result_attributes);
        let fixed = (parameters.len(), function.variadic);
        let mut contract = Self::new(parameters, fixed, result, function.convention, &function.attributes);
        if program.target.watches_types {
            contract.result.caveat = caveat(function);
        }
        Ok(contract)
    }

    pub(super) fn of_call(module: &Module, call: &ir::Call, vscale: u32) -> Lowered<Self> {
        let signature = module.types.signature(call.signature).ok_or("a call with no function type")?;
        let parameters =
            call.arguments.iter().map(|own| Parameter::of(module, own.operand.ty, &own.attributes, vscale));
        let result = (Shape::of(module, signature.result, vscale)?, &call.result_attributes);
        let fixed = (signature.parameters.len(), signature.variadic);
        Ok(Self::new(parameters.collect::<Lowered<_>>()?, fixed, result, call.convention, &call.attributes))
    }

    fn new(
        parameters: Vec<Parameter>,
        (fixed, variadic): (usize, bool),
        (result_shape, result): (Shape, &Attributes),
        convention: CallingConvention,
        attributes: &Attributes,
    ) -> Self {
        let (memory, nofree) = (attributes.memory(), attributes.has(Marker::NoFree));
        let lends = parameters.iter().any(|parameter| *parameter.loan != LoanTerms::NONE);
        Self {
            parameters,
            fixed,
            variadic,
            result_shape: Arc::new(result_shape),
            result: Promises::of(result),
            convention,
            memory,
            noreturn: attributes.has(Marker::NoReturn),
            nounwind: attributes.has(Marker::NoUnwind),
            willreturn: attributes.has(Marker::WillReturn),
            mustprogress: attributes.has(Marker::MustProgress),
            norecurse: attributes.has(Marker::NoRecurse),
            nofree,
            speculatable: attributes.has(Marker::Speculatable),
            nocallback: attributes.has(Marker::NoCallback),
            returns_twice: attributes.has(Marker::ReturnsTwice),
            size_parameters: attributes.iter().flat_map(size_parameters).collect(),
            null_is_valid: attributes.has(Marker::NullPointerIsValid),
            allocator: attributes.iter().any(|attribute| matches!(attribute, Attribute::AllocKind(_))),
            restricts_memory: lends || nofree || memory != MemoryEffects::ANY,
        }
    }

    /// Whether this call passes what `callee` takes and expects what it gives.
    ///
    /// C calls a function with no prototype through a variadic type, so that alone is no mismatch.
    pub fn fits(&self, callee: &Self) -> bool {
        let count_fits =
            if callee.variadic { self.parameters.len() >= callee.fixed } else { self.parameters.len() == callee.fixed };
        count_fits
            && self.result_shape.lanes == callee.result_shape.lanes
            && self
                .parameters
                .iter()
                .zip(&callee.parameters)
                .all(|(passed, taken)| passed.shape.lanes == taken.shape.lanes)
    }
}

fn size_parameters(attribute: &Attribute) -> Vec<usize> {
    let Attribute::AllocSize { size, count } = *attribute else { return Vec::new() };
    [size].into_iter().chain(count).map(|index| index as usize).collect()
}

/// What keeps a comparison from being exact once `function` has returned.
fn caveat(function: &ir::Function) -> Option<Caveat> {
    function.attributes.has(Marker::NoCreateUndefOrPoison).then_some(Caveat::NoCreateUndefOrPoison)
}
