//! Attributes against their position, their value's type and each other.

use super::Checker;
use crate::ir::{Attribute, Attributes, Marker, Positions, Type, TypeId, TypeRole};

/// At most one of each of these may be in one place.
const EXCLUSIVE: [&[&str]; 7] = [
    &["byval", "byref", "inalloca", "preallocated", "nest", "sret"],
    &["readnone", "readonly", "writeonly"],
    &["readnone", "readonly", "writable"],
    &["zeroext", "signext", "noext"],
    &["sret", "returned"],
    &["noinline", "alwaysinline"],
    &["optnone", "optsize"],
];

/// At most one parameter may have each of these.
const UNIQUE: [&str; 6] = ["sret", "returned", "nest", "swiftself", "swiftasync", "swifterror"];

fn keywords(attributes: &Attributes) -> impl Iterator<Item = &str> {
    attributes.iter().filter(|attribute| !matches!(attribute, Attribute::String { .. })).map(Attribute::keyword)
}

impl Checker<'_> {
    /// All the attributes of a function or a call.
    pub(super) fn signature_attributes<'p>(
        &mut self,
        function: &Attributes,
        (result, result_attributes): (TypeId, &Attributes),
        parameters: impl Iterator<Item = (TypeId, &'p Attributes)> + Clone,
    ) {
        self.function_attributes(function, parameters.clone().map(|(ty, _)| ty));
        self.value_attributes(result_attributes, result, Positions::RESULT, "a result");
        let mut seen = Vec::new();
        for (position, (ty, attributes)) in parameters.enumerate().filter(|(_, (_, attributes))| !attributes.is_empty())
        {
            self.value_attributes(attributes, ty, Positions::PARAMETER, "a parameter");
            for keyword in keywords(attributes).filter(|keyword| UNIQUE.contains(keyword)) {
                if seen.contains(&keyword) {
                    self.findings.add(self.span, format!("only one parameter can be `{keyword}`"));
                } else {
                    seen.push(keyword);
                }
            }
            if attributes.has(Marker::Returned) && self.types.vector_length(ty).is_none() {
                self.require_type("a `returned` parameter", ty, result);
            }
            if attributes.typed(TypeRole::SRet).is_some() {
                self.require(position < 2, "only the first or second parameter can be `sret`");
                self.require_type("the result of a function with an `sret` parameter", result, TypeId::VOID);
            }
        }
    }

    fn placement(&mut self, attributes: &Attributes, position: Positions, place: &str) {
        if attributes.is_empty() || self.placed.contains(&(attributes.as_ptr(), position)) {
            return;
        }
        let misplaced = keywords(attributes).filter(|keyword| !Positions::of(keyword).contains(position));
        let mut problems: Vec<_> = misplaced.map(|keyword| format!("`{keyword}` does not apply to {place}")).collect();
        for group in EXCLUSIVE {
            let mut found = keywords(attributes).filter(|keyword| group.contains(keyword));
            if let (Some(first), Some(second)) = (found.next(), found.next()) {
                problems.push(format!("`{first}` and `{second}` exclude each other"));
            }
        }
        if problems.is_empty() {
            self.placed.insert((attributes.as_ptr(), position));
        }
        problems.into_iter().for_each(|problem| self.findings.add(self.span, problem));
    }

    fn function_attributes(&mut self, attributes: &Attributes, parameters: impl Iterator<Item = TypeId> + Clone) {
        self.placement(attributes, Positions::FUNCTION, "a function");
        for attribute in attributes.iter() {
            match *attribute {
                Attribute::Is(Marker::OptNone) => {
                    self.require(attributes.has(Marker::NoInline), "`optnone` needs `noinline`")
                }
                Attribute::AllocSize { size, count } => {
                    let is_integer = |position: u32| {
                        parameters
                            .clone()
                            .nth(position as usize)
                            .is_some_and(|ty| matches!(self.types[ty], Type::Int(_)))
                    };
                    let fits = is_integer(size) && count.is_none_or(|count| count != size && is_integer(count));
                    self.require(fits, "`allocsize` must name different integer parameters");
                }
                Attribute::VScaleRange { min, max } => {
                    let fits = min.is_power_of_two() && max.is_none_or(|max| max.is_power_of_two() && min <= max);
                    self.require(fits, "`vscale_range` must go up from one power of two to another");
                }
                _ => {}
            }
        }
    }

    fn value_attributes(&mut self, attributes: &Attributes, ty: TypeId, position: Positions, place: &str) {
        self.placement(attributes, position, place);
        let is_pointers = self.types.address_space(ty).is_some();
        for attribute in attributes.iter() {
            let (fits, wanted) = match attribute {
                Attribute::Is(Marker::NoUndef | Marker::NoPoison) => (ty != TypeId::VOID, "a value"),
                Attribute::Is(Marker::ZeroExt | Marker::SignExt | Marker::AllocAlign) => {
                    (matches!(self.types[self.types.scalar(ty)], Type::Int(_) | Type::Byte(_)), "an integer")
                }
                Attribute::Range { low, .. } => {
                    (self.types.int_width(ty) == Some(low.width()), "an integer of that width")
                }
                Attribute::NoFpClass(_) => (self.holds_floats(ty), "floating-point"),
                Attribute::Align(_) => (is_pointers, "a pointer"),
                Attribute::Is(
                    Marker::NonNull
                    | Marker::NoAlias
                    | Marker::ReadNone
                    | Marker::ReadOnly
                    | Marker::Writable
                    | Marker::DeadOnUnwind
                    | Marker::Nest
                    | Marker::AllocPtr,
                )
                | Attribute::Dereferenceable(_)
                | Attribute::DereferenceableOrNull(_)
                | Attribute::Typed(..)
                | Attribute::Captures { .. }
                | Attribute::Initializes(_)
                | Attribute::DeadOnReturn(_) => (self.is_pointer(ty), "a pointer"),
                _ => continue,
            };
            if !fits {
                self.require_kind(false, &format!("{place} with `{}`", attribute.keyword()), wanted, ty);
            }
            match attribute {
                Attribute::Typed(role, pointee) if *role != TypeRole::ElementType && *role != TypeRole::SRet => {
                    self.require_sized("what is passed in memory", *pointee);
                }
                Attribute::Initializes(ranges) => {
                    let ascends = ranges.iter().flat_map(|&(low, high)| [low, high]).is_sorted_by(|a, b| a < b);
                    self.require(
                        ascends && !ranges.is_empty(),
                        "`initializes` needs ascending ranges that do not touch",
                    );
                }
                _ => {}
            }
        }
    }
}
