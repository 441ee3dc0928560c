//! Attributes.

use super::{Printer, commas, flag_names, joined, optional};
use crate::ir::{Access, Attribute, Captures, DenormalMode, MemoryEffects};

impl Printer<'_> {
    pub(super) fn attributes(self, attributes: &[Attribute]) -> String {
        joined(" ", attributes.iter().map(|attribute| self.attribute(attribute)))
    }

    pub(super) fn attribute(self, attribute: &Attribute) -> String {
        let inside = match attribute {
            Attribute::Is(_) | Attribute::DeadOnReturn(None) => return attribute.keyword().into(),
            Attribute::Other(text) => return text.to_string(),
            Attribute::Align(align) => return format!("align {align}"),
            Attribute::String { key, value } if value.is_empty() => return format!("\"{key}\""),
            Attribute::String { key, value } => return format!("\"{key}\"=\"{value}\""),
            Attribute::Denormal { default, float } => {
                let string = |suffix, DenormalMode { output, input }| {
                    format!("\"denormal-fp-math{suffix}\"=\"{output},{input}\"")
                };
                return joined(" ", [string("", *default), optional(float.map(|mode| string("-f32", mode)))]);
            }
            Attribute::Dereferenceable(bytes)
            | Attribute::DereferenceableOrNull(bytes)
            | Attribute::DeadOnReturn(Some(bytes)) => bytes.to_string(),
            Attribute::Range { low, high } => format!("i{} {low}, {high}", low.width()),
            Attribute::NoFpClass(classes) => joined(" ", flag_names(*classes)),
            Attribute::Typed(_, ty) => self.ty(*ty),
            Attribute::Memory(effects) => memory_effects(*effects),
            Attribute::Captures { returned, other } if returned == other => captures(*other),
            Attribute::Captures { returned, other } if other.is_empty() => format!("ret: {}", captures(*returned)),
            Attribute::Captures { returned, other } => format!("{}, ret: {}", captures(*other), captures(*returned)),
            Attribute::Initializes(ranges) => commas(ranges.iter().map(|(low, high)| format!("({low}, {high})"))),
            Attribute::VScaleRange { min, max } => format!("{min},{}", max.unwrap_or(0)),
            Attribute::AllocKind(kind) => format!("\"{}\"", joined(",", flag_names(*kind))),
            Attribute::AllocSize { size, count } => joined(",", [size.to_string(), optional(*count)]),
        };
        format!("{}({inside})", attribute.keyword())
    }
}

fn captures(captures: Captures) -> String {
    if captures.is_empty() { "none".into() } else { commas(flag_names(captures)) }
}

fn memory_effects(effects: MemoryEffects) -> String {
    let access = |access: Access| if access.is_empty() { "none".into() } else { joined("", flag_names(access)) };
    let places = [
        ("argmem", effects.argument),
        ("inaccessiblemem", effects.inaccessible),
        ("errnomem", effects.errno),
        ("target_mem0", effects.target[0]),
        ("target_mem1", effects.target[1]),
    ];
    let default = (!effects.other.is_empty() || effects == MemoryEffects::NONE).then(|| access(effects.other));
    let exceptions = places.into_iter().filter(|&(_, allowed)| allowed != effects.other);
    commas(default.into_iter().chain(exceptions.map(|(place, allowed)| format!("{place}: {}", access(allowed)))))
}
