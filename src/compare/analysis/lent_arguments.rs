//! What a call of a defined function promises of an argument that the callee lets out to unknown code.
//!
//! No loan follows a pointer there, so no execution shows whether such a promise is kept.

use std::cell::LazyCell;

use super::captures::Flow;
use super::closure::Closure;
use crate::ir::{Access, Attributes, Call, Captures, Function, LocalId, Marker, Module};
use crate::support::{Mark, Marks, Position, Safe};

/// Adds the marks of a call that `caller` makes, whose `flow` that is.
pub fn add_marks<'a>(module: &'a Module, caller: &Function, flow: &Flow<'a>, call: &'a Call, marks: &mut Marks) {
    let Some(id) = call.callee.as_global() else { return };
    let Some(callee) = module.function(id).filter(|callee| callee.is_defined()) else { return };
    let meets_unknown_code = LazyCell::new(|| Closure::of(module, [id]).unknown_calls().next().is_some());
    let inner = LazyCell::new(|| Flow::new(module, callee));
    for (index, (argument, parameter)) in call.arguments.iter().zip(&callee.parameters).enumerate() {
        if module.types.address_space(parameter.ty).is_none() {
            continue;
        }
        let origin = flow.origin(&argument.operand).as_local().and_then(|own| caller.parameters.get(own.index()));
        let is_let_out = || inner.captured(LocalId(index as u32)).other.intersects(Captures::PROVENANCE);
        for promise in [Marker::WriteOnly, Marker::ReadOnly, Marker::NoFree] {
            let mark = || Mark::new(Position::Parameter(index), <&str>::from(promise), Safe::Dropping);
            // The inliner hands the promises of a parameter on to the calls that it is passed to.
            let is_known = says(&callee.attributes, &parameter.attributes, promise)
                || origin.is_some_and(|own| says(&caller.attributes, &own.attributes, promise));
            let is_said = says(&call.attributes, &argument.attributes, promise);
            // `readonly` has a mark of its own.
            let is_implied = promise == Marker::NoFree && !argument.attributes.has(promise);
            if is_said && !is_known && !is_implied && is_let_out() && *meets_unknown_code {
                marks.state(mark());
            } else if is_said || is_known {
                marks.imply(mark());
            }
        }
    }
}

/// Whether the attributes of a function or a call, with those of one parameter, promise as much for that.
fn says(whole: &Attributes, own: &Attributes, promise: Marker) -> bool {
    let access = if promise == Marker::WriteOnly { Access::READ } else { Access::WRITE };
    own.has(promise)
        || own.has(Marker::ReadNone)
        || access == Access::WRITE && own.has(Marker::ReadOnly)
        || !whole.memory().argument.contains(access)
}
