//! The marks of a function's accesses, by the argument or the global that each goes through.

use rustc_hash::FxHashMap;

use crate::ir::{Function, Instruction, LocalId, Module, Operand, Operation};
use crate::support::{self, Change, Marks};
use crate::syntax::print_name;

/// A mark that AFTER has on an access through some root, where BEFORE has it only on those through others.
pub fn first_moved(modules: [&Module; 2], functions @ [old, new]: [&Function; 2]) -> Option<String> {
    if old.parameters.len() != new.parameters.len() {
        return None;
    }
    let [known, stated] = [0, 1].map(|side| by_root(modules[side], functions[side]));
    let mut roots: Vec<_> = stated.iter().filter_map(|(root, marks)| Some((root.as_ref()?, marks))).collect();
    roots.sort_by_key(|(root, _)| *root);
    roots.into_iter().find_map(|(root, marks)| {
        let mut allowed = Marks::default();
        [Some(root.clone()), None].iter().filter_map(|root| known.get(root)).for_each(|own| allowed.absorb(own));
        let added = allowed.changes_to(marks).find(|change| matches!(change, Change::Added(_)))?;
        Some(added.describe(format!("an access through {root}")))
    })
}

/// What has no root may be an access through any.
fn by_root(module: &Module, function: &Function) -> FxHashMap<Option<String>, Marks> {
    let base = |instruction: &'_ Instruction| match &instruction.operation {
        Operation::GetElementPtr { base, .. } => Some((instruction.result?, base.clone())),
        _ => None,
    };
    let bases: FxHashMap<LocalId, Operand> = function.instructions().filter_map(base).collect();
    let root = |pointer: &Operand| {
        // Unreachable code may have a cycle.
        let chain = std::iter::successors(Some(pointer), |own| bases.get(&own.as_local()?)).take(bases.len() + 1);
        let first = chain.last()?;
        let argument = first.as_local().map(LocalId::index).filter(|index| *index < function.parameters.len());
        let global = first.as_global().map(|id| module.global(id)).filter(|global| !global.linkage.is_local());
        argument.map(|index| format!("argument {}", index + 1)).or(global.map(|global| print_name("@", &global.name)))
    };
    let mut marks = FxHashMap::<_, Marks>::default();
    for instruction in function.instructions().filter(|instruction| !instruction.metadata.is_empty()) {
        let own = support::marks_of_attachments(module, &instruction.metadata);
        let root = match &instruction.operation {
            Operation::Load { pointer, .. } | Operation::Store { pointer, .. } if !own.is_empty() => root(pointer),
            _ => None,
        };
        marks.entry(root).or_default().absorb(&own);
    }
    marks
}
