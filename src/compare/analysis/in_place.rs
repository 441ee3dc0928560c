//! Where a function has kept all its instructions, each has a counterpart, and their marks are held one against one.

use std::collections::BTreeSet;

use crate::host;
use crate::ir::{Function, Instruction, Module, Operand, Operation};
use crate::support::{self, Change, Marks, Safe};
use crate::syntax::print_constant;

pub fn first_change(modules: [&Module; 2], [old, new]: [&Function; 2]) -> Option<String> {
    let pairs = || old.instructions().zip(new.instructions());
    if old.instructions().count() != new.instructions().count()
        || !pairs().all(|(old, new)| are_alike(modules, [old, new]))
    {
        return None;
    }
    pairs().find_map(|(old, new)| {
        let place = format!("the `{}` at line {}", new.operation.opcode(), new.span.line);
        if clauses(modules[0], old) != clauses(modules[1], new) {
            return Some(format!("AFTER changes what {place} catches"));
        }
        let callee = new.operation.call().and_then(|call| call.callee.as_global()).map(|id| modules[1].global(id));
        // What a definition or a library function promises is judged with it.
        let is_callees = |change: &Change| {
            let mark = change.mark();
            callee.is_some_and(|callee| match callee.is_defined() {
                true => mark.is_analysed || mark.is_abi,
                false => mark.safe == Safe::Dropping && host::is_library_name(&callee.name),
            })
        };
        let (known, stated) = (marks(modules[0], old), marks(modules[1], new));
        known.changes_to(&stated).find(|change| !is_callees(change)).map(|change| change.describe(place))
    })
}

fn are_alike(modules: [&Module; 2], [old, new]: [&Instruction; 2]) -> bool {
    let is_same = |(old, new): (&&Operand, &&Operand)| match (old.as_global(), new.as_global()) {
        (Some(old), Some(new)) => modules[0].global(old).name == modules[1].global(new).name,
        _ => {
            old.as_local() == new.as_local()
                && old.as_integer() == new.as_integer()
                && old.as_global() == new.as_global()
        }
    };
    let (first, second) = (old.operation.operands(), new.operation.operands());
    let has_same_operands = first.len() == second.len() && first.iter().zip(&second).all(is_same);
    old.operation.opcode() == new.operation.opcode()
        && (has_same_operands || matches!(old.operation, Operation::LandingPad { .. }))
}

fn marks(module: &Module, instruction: &Instruction) -> Marks {
    let is_intrinsic = |callee| module.global(callee).is_intrinsic();
    match instruction.operation.call().filter(|call| !call.callee.as_global().is_some_and(is_intrinsic)) {
        Some(call) => support::marks_of_call(module, instruction, call),
        None => support::marks_of_instruction(module, instruction),
    }
}

/// The types that a landing pad catches, up to a clause that catches all.
fn clauses(module: &Module, instruction: &Instruction) -> BTreeSet<String> {
    let Operation::LandingPad { clauses, .. } = &instruction.operation else { return BTreeSet::new() };
    let mut caught = BTreeSet::new();
    for clause in clauses.iter().filter(|clause| !clause.filter) {
        caught.insert(print_constant(module, &clause.value));
        if clause.value.as_constant() == Some(&crate::ir::Constant::Null) {
            break;
        }
    }
    caught
}
