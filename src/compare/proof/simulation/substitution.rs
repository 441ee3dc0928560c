//! The callees that may stand in for each other in an event.

use super::graph::{Graph, Position};
use crate::host;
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
            _ => ([before, after].map(library_function) == [Some("memcmp"), Some("bcmp")]).then_some(Self::EqualityForOrder),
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

/// The callee's name, if the call means what the C library does by that name.
pub fn library_function<'a>((graph, position): (&Graph<'a>, Position)) -> Option<&'a str> {
    let call = graph.call(position).filter(|call| !call.no_builtin)?;
    let Callee::Direct(symbol) = call.callee else { return None };
    let (global, declared) = (graph.program.global(symbol), graph.program.contract(symbol).ok()?);
    (!global.is_defined() && call.contract.fits(declared) && host::is_library(&global.name, declared))
        .then_some(&*global.name)
}
