//! What AFTER says of a function, a call or an instruction, held against what BEFORE says there.
//!
//! A promise about one value is checked like an instruction. Any other holds of AFTER if BEFORE makes it too, since
//! AFTER makes BEFORE's calls and no access that BEFORE does not.

use std::rc::Rc;

use super::Simulation;
use super::execute::aliasing_of;
use super::failure::{Obstacle, Proving, unsupported};
use super::graph::Position;
use super::memory::tags::Tags;
use super::state::State;
use crate::compare::pair::Side;
use crate::domain::Term;
use crate::ir::{
    Attribute, Attributes, Call, Function, Marker, MemoryEffects, MetadataKind, Module, Operation, TailCall, TypeRole,
};
use crate::lower::Callee;
use crate::syntax::print_attribute;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Role {
    /// The simulation holds AFTER's code to it.
    Checked,
    Hint,
    /// AFTER may drop it.
    Promise,
    /// Both sides need it, or neither.
    Fixed,
}

fn role(attribute: &Attribute) -> Role {
    use Marker::*;
    match attribute {
        Attribute::Is(NoUndef | NoPoison | NonNull | NoUnwind) => Role::Checked,
        Attribute::Align(_) | Attribute::Dereferenceable(_) | Attribute::Range { .. } | Attribute::NoFpClass(_) => {
            Role::Checked
        }
        Attribute::Is(NoInline | AlwaysInline | OptNone | ImmArg) => Role::Hint,
        Attribute::Other(name) if ["cold", "hot", "inlinehint", "optsize", "minsize"].contains(&&**name) => Role::Hint,
        Attribute::String { key, .. } if &**key == "min-legal-vector-width" => Role::Hint,
        Attribute::Is(
            Returned | ReadNone | ReadOnly | WriteOnly | Writable | DeadOnUnwind | NoAlias | NoFree | NoReturn,
        )
        | Attribute::Is(WillReturn | MustProgress | NoRecurse | NoSync | NoCallback | Speculatable)
        | Attribute::DereferenceableOrNull(_)
        | Attribute::Memory(_)
        | Attribute::Captures { .. }
        | Attribute::DeadOnReturn(_) => Role::Promise,
        // `initializes` is among these, as it turns poison that is not overwritten into undef.
        _ => Role::Fixed,
    }
}

/// The attributes of a function or a call: its own, its result's, and then those of each parameter.
pub struct Signature<'a> {
    module: &'a Module,
    positions: Vec<&'a Attributes>,
}

impl<'a> Signature<'a> {
    pub fn of_function(module: &'a Module, function: &'a Function) -> Self {
        let parameters = function.parameters.iter().map(|parameter| &parameter.attributes);
        Self {
            module,
            positions: [&function.attributes, &function.result_attributes].into_iter().chain(parameters).collect(),
        }
    }

    fn of_call(module: &'a Module, call: &'a Call) -> Self {
        let arguments = call.arguments.iter().map(|argument| &argument.attributes);
        Self { module, positions: [&call.attributes, &call.result_attributes].into_iter().chain(arguments).collect() }
    }

    fn at(&self, position: usize) -> &'a [Attribute] {
        self.positions.get(position).map_or(&[], |own| own)
    }

    /// Whether it says at least as much as `attribute`, which is from `module`.
    fn implies(&self, position: usize, module: &Module, attribute: &Attribute) -> bool {
        self.at(position).iter().any(|own| match (own, attribute) {
            (Attribute::Memory(own), Attribute::Memory(other)) => MemoryEffects::intersection(*own, *other) == *own,
            (Attribute::Captures { returned, other }, Attribute::Captures { returned: more_returned, other: more }) => {
                more.contains(*other) && (*more | *more_returned).contains(*returned)
            }
            (
                Attribute::Dereferenceable(own),
                Attribute::Dereferenceable(size) | Attribute::DereferenceableOrNull(size),
            )
            | (Attribute::DereferenceableOrNull(own), Attribute::DereferenceableOrNull(size)) => own >= size,
            (Attribute::Typed(..), Attribute::Typed(..)) => {
                print_attribute(self.module, own) == print_attribute(module, attribute)
            }
            _ => own == attribute,
        })
    }
}

/// The first of each list is the function's or the call's own, and a second is its callee's. `is_run` says whether the
/// simulation goes through the code that they are on.
pub fn compare(old: &[Signature], new: &[Signature], is_run: bool) -> Proving {
    for (from, to, verb) in [(new, old, "adds"), (old, new, "drops")] {
        let Some(own) = from.first() else { continue };
        for (position, attributes) in own.positions.iter().enumerate() {
            for attribute in attributes.iter() {
                // It says where a copy lies, on which both ends of the call have to agree.
                let is_layout = matches!(attribute, Attribute::Align(_)) && attributes.typed(TypeRole::ByVal).is_some();
                let is_free = match role(attribute) {
                    _ if is_layout => false,
                    // It then says how much may be written.
                    _ if matches!(attribute, Attribute::Dereferenceable(_)) && attributes.has(Marker::Writable) => {
                        verb == "drops"
                    }
                    Role::Hint => true,
                    Role::Checked => is_run || verb == "drops",
                    Role::Promise => verb == "drops",
                    Role::Fixed => false,
                };
                if !is_free && !to.iter().any(|other| other.implies(position, own.module, attribute)) {
                    return Obstacle::Attribute(format!("AFTER {verb} `{}`", print_attribute(own.module, attribute)))
                        .into();
                }
            }
        }
    }
    Ok(())
}

/// Refuses what AFTER promises on an instruction and the simulation does not check.
pub fn check_metadata(function: &Function) -> Proving {
    const HINTS: [&str; 5] = ["annotation", "nontemporal", "unpredictable", "srcloc", "nosanitize"];
    for instruction in function.instructions() {
        for attachment in &instruction.metadata {
            let is_unchecked = match &attachment.kind {
                MetadataKind::Other(name) => !HINTS.contains(&&**name),
                MetadataKind::Dereferenceable => !matches!(instruction.operation, Operation::Load { .. }),
                kind => matches!(kind, MetadataKind::DereferenceableOrNull | MetadataKind::InvariantGroup),
            };
            if is_unchecked {
                return Err(unsupported(format!("`!{}`", attachment.kind)));
            }
        }
        if matches!(instruction.operation, Operation::Alloca { marker: Some(_), .. }) {
            return Err(unsupported("`inalloca` or `swifterror`"));
        }
    }
    Ok(())
}

impl<'a> Simulation<'a> {
    /// The call's signature, and then its callee's.
    fn signatures(&self, side: Side, position: Position) -> Vec<Signature<'a>> {
        let graph = &self.graphs[side as usize];
        let (module, call) = (graph.program.main_module(), graph.instruction(position).operation.call());
        let callee = call.and_then(|call| module.function(call.callee.as_global()?));
        let own = call.map(|call| Signature::of_call(module, call));
        own.into_iter().chain(callee.map(|callee| Signature::of_function(module, callee))).collect()
    }

    /// With no call of BEFORE, AFTER's may say only what BEFORE's callee does.
    pub fn check_call(&self, old: Option<Position>, new: Position) -> Proving {
        let signatures = self.signatures(Side::After, new);
        if let Some(old) = old {
            return compare(&self.signatures(Side::Before, old), &signatures, true);
        }
        let ([before, after], call) = (self.graphs.each_ref().map(|graph| graph.program), self.graphs[1].call(new));
        let name = call.filter(|call| call.aliasing.is_none() && !call.tail).and_then(|call| match call.callee {
            Callee::Direct(symbol) => Some(&after.global(symbol).name),
            _ => None,
        });
        let callee =
            name.and_then(|name| before.function(before.named(name)?)).ok_or_else(|| Obstacle::Control.failure())?;
        compare(&[Signature::of_function(before.main_module(), callee)], &signatures, true)
    }

    /// An intrinsic that AFTER executes by itself has no call of BEFORE to be held against.
    pub fn check_builtin(&self, position: Position) -> Proving {
        let (graph, signatures) = (&self.graphs[1], self.signatures(Side::After, position));
        let call = graph.call(position).expect("it is a call");
        let is_pure = matches!(call.callee, Callee::Pure(_) | Callee::Rearrange(_));
        let is_harmless = |at: usize, attribute: &Attribute| match attribute {
            Attribute::Is(Marker::WillReturn | Marker::NoFree | Marker::NoCallback | Marker::StrictFp) => true,
            Attribute::Memory(_) | Attribute::Is(Marker::NoSync) => is_pure,
            Attribute::Captures { .. } => graph.op(position).shape.lanes.is_empty(),
            Attribute::Is(Marker::WriteOnly) => at == 2 && graph.op(position).shape.lanes.is_empty(),
            Attribute::Is(Marker::ReadOnly) => at == 3,
            _ => matches!(role(attribute), Role::Checked | Role::Hint),
        };
        let own = &signatures[0];
        let mut all =
            own.positions.iter().enumerate().flat_map(|(at, attributes)| attributes.iter().map(move |own| (at, own)));
        if let Some((_, attribute)) = all.find(|(at, attribute)| !is_harmless(*at, attribute)) {
            return Err(unsupported(format!("`{}` on an intrinsic", print_attribute(own.module, attribute))));
        }
        if graph.float_flags(position).is_some() {
            return Err(unsupported("fast-math flags on this intrinsic"));
        }
        let touches_memory = call.contract.parameters.iter().any(|parameter| parameter.is_pointer());
        match call.tail && touches_memory && self.objects.locals.iter().any(|local| local.allocas[1].is_some()) {
            true => Err(unsupported("`tail` on an intrinsic that may touch the stack")),
            false => Ok(()),
        }
    }

    /// Holds AFTER's event to BEFORE's, where it is passed these objects. It gives BEFORE's tags.
    ///
    /// `lent` are the objects of BEFORE's operands with their loans, and `stays_within` says that it accesses no others.
    pub fn check_event(
        &mut self,
        state: &State,
        passed: &[Term],
        lent: &[Term],
        stays_within: bool,
    ) -> Proving<Rc<Tags>> {
        let [old, new] = Side::BOTH.map(|side| state[side].at.position);
        self.check_call(Some(old), new)?;
        let [before, after] = Side::BOTH.map(|side| self.graphs[side as usize].instruction(state[side].at.position));
        let tails = [before, after].map(|own| own.operation.call().and_then(|call| call.tail));
        let is_tail = |tail: Option<TailCall>| matches!(tail, Some(TailCall::Tail | TailCall::MustTail));
        let is_own_tail = is_tail(tails[0]) && self.graphs[0].frames.len() == 1;
        let has_byval = self.graphs[1].frames[0].contract.parameters.iter().any(|parameter| parameter.byval.is_some());
        let sees_stack =
            has_byval || state.captured.iter().chain(passed).any(|object| self.objects.local(object).is_some());
        if is_tail(tails[1]) && !is_own_tail && sees_stack
            || (tails[0] == Some(TailCall::MustTail)) != (tails[1] == Some(TailCall::MustTail))
        {
            return Obstacle::Attribute("AFTER has another kind of tail call".into()).into();
        }
        let [old, new] = Side::BOTH.map(|side| {
            let aliasing = aliasing_of(self.graphs[side as usize].op(state[side].at.position));
            match stays_within {
                true => self.tags(state, side, aliasing, lent),
                false => self.tags_of_open_call(state, side, aliasing, lent),
            }
        });
        match new.types_follow_from(&old)
            && new.scopes_follow_from(&old, &mut |a, b| self.is_same_scope(state, a, b, true))
        {
            true => Ok(Rc::new(Tags { typed: Vec::new(), ..Tags::clone(&old) })),
            false => Obstacle::Attribute("AFTER says more about what a call does not alias".into()).into(),
        }
    }
}
