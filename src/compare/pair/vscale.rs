//! Which values of `vscale` two functions are compared at.

use crate::compare::analysis::closure::{Closure, operands};
use crate::ir::Operation::{Alloca, GetElementPtr};
use crate::ir::{Attribute, Constant, Operation, TypeId};

/// Where the functions leave `vscale` open, these stand for all its values.
const USUAL_VSCALES: [u32; 3] = [2, 1, 4];
const MAX_PROVED_VSCALE: u32 = 16;

/// The values to try, and whether they are all that there can be.
pub fn vscales(closures: &[Closure; 2], given: Option<u32>) -> (Vec<u32>, bool) {
    let scales = closures.iter().any(|closure| {
        closure
            .members()
            .any(|global| global.name.starts_with("llvm.vscale") || closure.module.is_scalable(global.value_type))
            || closure.module.types.iter().any(|(ty, _)| closure.module.is_scalable(ty) && mentions(closure, ty))
    });
    let ranges = closures[0].functions().take(1).flat_map(|function| function.attributes.iter());
    let range = ranges
        .into_iter()
        .find_map(|own| if let Attribute::VScaleRange { min, max } = own { Some((*min, *max)) } else { None });
    match (given, range) {
        (Some(vscale), _) => (vec![vscale], true),
        (None, _) if !scales => (vec![range.map_or(1, |(min, _)| min.max(1))], true),
        (None, Some((min, max))) => {
            let most = max.unwrap_or(min.saturating_mul(4)).min(MAX_PROVED_VSCALE.max(min));
            let powers = std::iter::successors(Some(min.max(1)), |vscale| vscale.checked_mul(2));
            (powers.take_while(|vscale| *vscale <= most.max(1)).collect(), max == Some(most))
        }
        (None, None) => (USUAL_VSCALES.into(), false),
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
