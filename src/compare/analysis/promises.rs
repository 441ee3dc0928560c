//! The promises that the machine does not check, or not against unknown code.
//!
//! One that BEFORE makes may excuse a difference. One that only AFTER makes stands in the way of a proof.

use std::collections::BTreeSet;

use super::closure::Closure;
use super::known_stores::KnownStores;
use super::target_only::TargetOnlyChanges;
use crate::caveat::Caveat;
use crate::ir::{Attribute, Attributes, Captures, Marker, MetadataKind, Name, Operation};
use crate::machine::{Event, Execution};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Promise {
    FreshResult,
    Speculatable,
    NoSync,
    NoRecurse,
    NoCallback,
    MustProgress,
    NoAliasParameter,
    AddressNotCaptured,
    DeadArgument,
    ScopedCall,
}

/// With the function that it is made of, which is nameless for the one under test, and the parameter.
type Made = (Promise, Option<Name>, usize);

#[derive(Clone, Debug, Default)]
pub struct Unchecked {
    added: BTreeSet<Promise>,
    synchronizes: bool,
    target_only: TargetOnlyChanges,
    pub known_stores: KnownStores,
    /// Whether BEFORE says, other than of its own arguments, what unknown code does not alias.
    pub limits_aliasing: bool,
}

impl Unchecked {
    pub fn new(closures @ [before, after]: &[Closure; 2]) -> Self {
        let made = promises(before);
        let is_deep = |(promise, function, _): &Made| {
            *promise == Promise::ScopedCall || *promise == Promise::NoAliasParameter && function.is_some()
        };
        let synchronizes = after.instructions().any(|instruction| match &instruction.operation {
            Operation::Load { access, .. } | Operation::Store { access, .. } => access.ordering.is_some(),
            other => matches!(other, Operation::Fence { .. } | Operation::CmpXchg { .. } | Operation::AtomicRmw { .. }),
        });
        Self {
            added: promises(after).difference(&made).map(|(promise, ..)| *promise).collect(),
            synchronizes,
            target_only: TargetOnlyChanges::new(before, after),
            known_stores: KnownStores::new(closures),
            limits_aliasing: made.iter().any(is_deep),
        }
    }

    /// Why this execution of AFTER may have UB that the machine did not see.
    pub fn obstacle(&self, after: &Execution) -> Option<Caveat> {
        let calls_out = calls_unknown_code(after);
        if let Some(reason) = self.target_only.obstacle(after) {
            return Some(reason);
        }
        self.added.iter().find_map(|promise| match promise {
            Promise::FreshResult => Some(Caveat::AddedFreshResult),
            Promise::Speculatable => Some(Caveat::AddedSpeculatable),
            Promise::NoSync => {
                (calls_out || self.synchronizes || !after.record.events.is_empty()).then_some(Caveat::AddedNoSync)
            }
            Promise::AddressNotCaptured => after.record.uncertain_capture.then_some(Caveat::AddedCaptures),
            _ => calls_out.then_some(Caveat::AddedPromise),
        })
    }
}

pub fn calls_unknown_code(execution: &Execution) -> bool {
    !execution.record.pure_calls.is_empty() || execution.record.events.iter().any(|own| matches!(own, Event::Call(_)))
}

fn promises(closure: &Closure) -> BTreeSet<Made> {
    let mut made = BTreeSet::new();
    for (index, global) in closure.members().enumerate() {
        let Some(function) = global.as_function().filter(|_| !global.is_intrinsic()) else { continue };
        let name = (index > 0).then(|| global.name.clone());
        let parameters = function.parameters.iter().map(|parameter| &parameter.attributes);
        collect(&mut made, &name, [&function.attributes, &function.result_attributes], parameters);
    }
    for instruction in closure.instructions() {
        let Some(call) = instruction.operation.call() else { continue };
        let callee = call.callee.as_global().map(|id| closure.module.global(id));
        if callee.is_some_and(|callee| callee.is_intrinsic()) {
            continue;
        }
        let name = Some(callee.map_or_else(|| "".into(), |callee| callee.name.clone()));
        let arguments = call.arguments.iter().map(|argument| &argument.attributes);
        collect(&mut made, &name, [&call.attributes, &call.result_attributes], arguments);
        let scopes = [MetadataKind::NoAlias, MetadataKind::AliasScope, MetadataKind::Tbaa];
        if instruction.metadata.iter().any(|attachment| scopes.contains(&attachment.kind)) {
            made.insert((Promise::ScopedCall, name, 0));
        }
    }
    made
}

fn collect<'a>(
    made: &mut BTreeSet<Made>,
    name: &Option<Name>,
    [own, result]: [&Attributes; 2],
    parameters: impl Iterator<Item = &'a Attributes>,
) {
    let mut note = |holds: bool, promise, index| made.extend(holds.then(|| (promise, name.clone(), index)));
    note(result.has(Marker::NoAlias), Promise::FreshResult, 0);
    note(own.has(Marker::Speculatable), Promise::Speculatable, 0);
    note(own.has(Marker::NoSync), Promise::NoSync, 0);
    note(own.has(Marker::NoRecurse), Promise::NoRecurse, 0);
    note(own.has(Marker::NoCallback), Promise::NoCallback, 0);
    note(own.has(Marker::MustProgress), Promise::MustProgress, 0);
    for (index, attributes) in parameters.enumerate() {
        let hides_address =
            |own: &Attribute| matches!(own, Attribute::Captures { other, .. } if !other.contains(Captures::ADDRESS));
        note(attributes.has(Marker::NoAlias), Promise::NoAliasParameter, index);
        let is_dead = |own: &Attribute| matches!(own, Attribute::DeadOnReturn(_) | Attribute::Is(Marker::DeadOnUnwind));
        note(attributes.iter().any(is_dead), Promise::DeadArgument, index);
        note(attributes.iter().any(hides_address), Promise::AddressNotCaptured, index);
    }
}
