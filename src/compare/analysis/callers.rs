//! Who calls each internal function, since an interprocedural pass may rely on knowing that.

use rustc_hash::{FxHashMap, FxHashSet};

use super::closure::for_each_global;
use crate::ir::{GlobalId, Module};

/// It leaves out those whose address is taken.
pub fn callers_of_internal_functions(module: &Module) -> FxHashMap<GlobalId, Vec<GlobalId>> {
    let (mut callers, mut address_taken) = (FxHashMap::<_, Vec<_>>::default(), FxHashSet::default());
    for (id, global) in module.globals_in_order() {
        global.operands().for_each(|operand| for_each_global(operand, &mut |used| _ = address_taken.insert(used)));
        for instruction in global.as_function().into_iter().flat_map(|function| function.instructions()) {
            let callee = instruction.operation.call().and_then(|call| call.callee.as_global());
            callee.into_iter().for_each(|callee| callers.entry(callee).or_default().push(id));
            for operand in instruction.operation.operands().into_iter().skip(callee.is_some().into()) {
                for_each_global(operand, &mut |used| _ = address_taken.insert(used));
            }
        }
    }
    callers.retain(|callee, _| module.global(*callee).linkage.is_local() && !address_taken.contains(callee));
    callers
}
