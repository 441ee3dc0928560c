//! The marks in a function's body, gathered by what they are on, since a pass may move any instruction.

use std::collections::BTreeMap;

use super::captures::Flow;
use super::lent_arguments;
use crate::ir::{Call, Constant, Function, Global, Marker, MetadataKind, Module, Name, Operation};
use crate::support::{self, Mark, Marks, Safe};
use crate::syntax::print_constant;

#[derive(Clone, Debug, Default)]
pub struct Sites {
    /// By callee. Indirect calls have the empty name, and assembly has its text.
    pub calls: BTreeMap<Name, Calls>,
    /// Those of all other instructions.
    pub others: Marks,
    /// How many calls of unknown code say which alias scopes they are in or keep out of.
    pub scoped_calls: usize,
    /// Whether a pass may derive alias scopes from it, by inlining it.
    pub has_noalias: bool,
}

#[derive(Clone, Debug)]
pub struct Calls {
    /// What any of the calls has.
    pub some: Marks,
    /// What each of them has.
    pub every: Marks,
}

impl Sites {
    pub fn of(module: &Module, global: &Global) -> Self {
        let mut sites = Self::default();
        let Some(function) = global.as_function().filter(|function| function.is_defined()) else { return sites };
        sites.has_noalias = function.parameters.iter().any(|parameter| parameter.attributes.has(Marker::NoAlias));
        let (blocks, flow) = (function.blocks.iter().enumerate(), Flow::new(module, function));
        for (block, instruction) in
            blocks.flat_map(|(index, block)| block.instructions.iter().map(move |own| (index, own)))
        {
            if let Operation::LandingPad { clauses, .. } = &instruction.operation {
                for clause in clauses.iter().filter(|clause| !clause.filter && clause.value.as_global().is_some()) {
                    sites
                        .others
                        .state(Mark::whole(format!("catch {}", print_constant(module, &clause.value)), Safe::Dropping));
                }
            }
            let call = instruction.operation.call();
            let callee = call.and_then(|call| call.callee.as_global()).map(|callee| module.global(callee));
            if let Some(call) = call.filter(|call| is_convergent(module, call)) {
                sites.others.state(control_of_call(module, function, block, call));
            }
            let Some(call) = call.filter(|_| !callee.is_some_and(Global::is_intrinsic)) else {
                sites.others.absorb(&support::marks_of_instruction(module, instruction));
                continue;
            };
            let is_scoped =
                [MetadataKind::AliasScope, MetadataKind::NoAlias].map(|kind| instruction.attachment(kind).is_some());
            sites.scoped_calls += usize::from(is_scoped.contains(&true) && !callee.is_some_and(Global::is_defined));
            sites.has_noalias |= call.arguments.iter().any(|argument| argument.attributes.has(Marker::NoAlias))
                && callee.is_some_and(Global::is_defined);
            if let Some((name, callee)) = callee.and_then(|own| Some((&own.name, own.as_function()?)))
                && support::abi_of_call(module, call) != support::abi_of_function(module, callee)
                && callee.is_defined()
                && !callee.variadic
            {
                let text = format!("a call of @{name} with other ABI attributes than its definition");
                sites.others.state(Mark::whole(text, Safe::Dropping));
            }
            let mut marks = support::marks_of_call(module, instruction, call);
            lent_arguments::add_marks(module, function, &flow, call, &mut marks);
            sites.add_calls(callee_name(module, call), &Calls { every: marks.clone(), some: marks });
        }
        sites
    }

    pub fn absorb(&mut self, other: &Self) {
        other.calls.iter().for_each(|(name, calls)| self.add_calls(name.clone(), calls));
        self.others.absorb(&other.others);
        self.scoped_calls += other.scoped_calls;
    }

    fn add_calls(&mut self, callee: Name, calls: &Calls) {
        let known = self.calls.entry(callee).or_insert_with(|| calls.clone());
        known.some.absorb(&calls.some);
        known.every.retain(|mark| calls.every.holds(mark));
    }
}

fn callee_name(module: &Module, call: &Call) -> Name {
    match call.callee.as_constant() {
        Some(Constant::Global(callee)) => module.global(*callee).name.clone(),
        Some(Constant::InlineAsm(assembly)) => format!("asm \"{}\"", assembly.text).into(),
        _ => "".into(),
    }
}

pub fn is_convergent(module: &Module, call: &Call) -> bool {
    let callee = call.callee.as_global().and_then(|callee| module.function(callee));
    call.attributes.has(Marker::Convergent) || callee.is_some_and(|callee| callee.attributes.has(Marker::Convergent))
}

/// LangRef, `convergent`: which threads make the call together depends on the branches that lead to it.
fn control_of_call(module: &Module, function: &Function, block: usize, call: &Call) -> Mark {
    let mut leads_there = vec![false; function.blocks.len()];
    let mut pending = vec![block];
    while let Some(target) = pending.pop() {
        for (index, own) in function.blocks.iter().enumerate() {
            if !leads_there[index] && own.successors().any(|successor| successor.index() == target) {
                leads_there[index] = true;
                pending.push(index);
            }
        }
    }
    let earlier = function.blocks.iter().zip(leads_there).filter(|(_, leads)| *leads);
    let branches = earlier.filter(|(own, _)| own.successors().count() > 1).count();
    let callee = callee_name(module, call);
    Mark::whole(format!("a convergent call of @{callee} after {branches} branches"), Safe::Dropping)
}
