//! The callees that may stand in for each other in an event.

use super::graph::{Graph, Position};
use crate::host;
use crate::ir::{Access, Attribute, Marker};
use crate::lower::Callee;
use crate::rules::intrinsic::Effect;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Substitution {
    /// `llvm.memcpy` for `llvm.memmove`, which takes two ranges that cannot overlap.
    CopyForMove,
    /// `bcmp` for `memcmp`, which keeps only whether the result is zero.
    EqualityForOrder,
}

impl Substitution {
    pub fn between(before: (&Graph, Position), after: (&Graph, Position)) -> Option<Self> {
        match [before, after].map(|(graph, position)| graph.call(position).map(|call| &call.callee)) {
            [Some(Callee::Effect(Effect::Memmove)), Some(Callee::Effect(Effect::Memcpy))] => Some(Self::CopyForMove),
            _ => {
                let is_pair = [before, after].map(library_function) == [Some("memcmp"), Some("bcmp")];
                (is_pair && is_declared_plainly(after)).then_some(Self::EqualityForOrder)
            }
        }
    }

    /// The signature of BEFORE's event, as that of AFTER's has to be.
    pub fn renamed(self, signature: &str) -> String {
        match self {
            Self::CopyForMove => signature.replacen("@llvm.memmove.", "@llvm.memcpy.", 1),
            Self::EqualityForOrder => signature.replacen("@memcmp ", "@bcmp ", 1),
        }
    }
}

/// Whether the declaration says only what holds of any function that reads through its arguments and returns.
fn is_declared_plainly((graph, position): (&Graph, Position)) -> bool {
    let Some(call) = graph.instruction(position).operation.call() else { return false };
    let Some(callee) = call.callee.as_global().and_then(|own| graph.program.main_module().function(own)) else {
        return false;
    };
    let of_function = |attribute: &Attribute| match attribute {
        Attribute::Is(Marker::NoCallback | Marker::NoFree | Marker::NoUnwind | Marker::WillReturn) => true,
        Attribute::Memory(memory) => memory.argument.contains(Access::READ),
        Attribute::Other(name) => &**name == "nonlazybind",
        _ => false,
    };
    let of_parameter = |attribute: &Attribute| matches!(attribute, Attribute::Captures { .. });
    callee.convention == call.convention
        && callee.attributes.iter().all(of_function)
        && callee.result_attributes.is_empty()
        && callee.parameters.iter().all(|parameter| parameter.attributes.iter().all(of_parameter))
}

/// The callee's name, if the call means what the C library does by that name.
pub fn library_function<'a>((graph, position): (&Graph<'a>, Position)) -> Option<&'a str> {
    let call = graph.call(position).filter(|call| !call.no_builtin && !call.null_is_valid)?;
    let Callee::Direct(symbol) = call.callee else { return None };
    let (global, declared) = (graph.program.global(symbol), graph.program.contract(symbol).ok()?);
    (!global.is_defined() && call.contract.fits(declared) && host::is_library(&global.name, declared))
        .then_some(&*global.name)
}

/// Whether all that the call does is to make a new object, or to fail.
pub fn is_allocation(call: (&Graph, Position)) -> bool {
    matches!(library_function(call), Some("malloc" | "calloc" | "aligned_alloc" | "_Znwm" | "_Znam"))
}
