//! Which values of `vscale` two functions are compared at.

use crate::compare::analysis::closure::{Closure, operands};
use crate::ir::Operation::{Alloca, GetElementPtr};
use crate::ir::{Attribute, Constant, Operation, TypeId};

/// The largest that is tried where there are scalable vectors, which grow with it.
const MAX_VECTOR_VSCALE: u32 = 16;

/// The values to try, and whether they are all that there can be.
pub fn vscales(closures: &[Closure; 2], given: Option<u32>) -> (Vec<u32>, bool) {
    let asks = closures.iter().flat_map(Closure::members).any(|global| global.name.starts_with("llvm.vscale"));
    let scales = closures.iter().any(|closure| {
        closure.members().any(|global| closure.module.is_scalable(global.value_type))
            || closure.module.types.iter().any(|(ty, _)| closure.module.is_scalable(ty) && mentions(closure, ty))
    });
    let ranges = closures[0].functions().take(1).flat_map(|function| function.attributes.iter());
    let range = ranges
        .into_iter()
        .find_map(|own| if let Attribute::VScaleRange { min, max } = own { Some((*min, *max)) } else { None });
    match (given, range) {
        (Some(vscale), _) => (vec![vscale], true),
        (None, _) if !scales && !asks => (vec![range.map_or(1, |(min, _)| min.max(1))], true),
        (None, range) => {
            // LangRef, `llvm.vscale`: it is a power of two, and `vscale_range` has 32 bits for it.
            let (least, most) = range.map_or((1, u32::MAX), |(min, max)| (min.max(1), max.unwrap_or(u32::MAX)));
            let all =
                (0..u32::BITS).map(|power| 1 << power).filter(|vscale| (least..=most.max(least)).contains(vscale));
            let (mut tried, left): (Vec<u32>, Vec<u32>) =
                all.partition(|own| !scales || *own <= MAX_VECTOR_VSCALE.max(least));
            // One is the least telling, so it does not go first.
            if tried.starts_with(&[1, 2]) {
                tried.swap(0, 1);
            }
            if tried.is_empty() { (vec![least], false) } else { (tried, left.is_empty()) }
        }
    }
}

/// Whether an instruction gives, takes or steps over a value of the type.
fn mentions(closure: &Closure, ty: TypeId) -> bool {
    let in_operation = |operation: &Operation| matches!(operation, Alloca { allocated: own, .. } | GetElementPtr { source: own, .. } if *own == ty);
    let mut found = closure.instructions().any(|own| own.ty == ty || in_operation(&own.operation));
    for operand in closure.members().flat_map(operands) {
        found |= operand.ty == ty;
        operand.for_each_constant(&mut |own, constant| {
            found |= own == ty
                || matches!(constant, Constant::Expression(expression) if in_operation(&expression.operation));
        });
    }
    found
}
