//! The promises that AFTER adds to a definition, where running it does not show them to hold.
//!
//! Each analysis takes the promises of the callees for granted. Those are BEFORE's, or are obligations of their own.

use std::cell::LazyCell;

use rustc_hash::FxHashSet;

use super::captures::{Captured, Flow};
use super::closure::{Closure, is_volatile};
use super::facts::Facts;
use super::sites::is_convergent;
use crate::ir::{
    Access, AtomicOrdering, Attribute, Attributes, BinaryOp, BlockId, Call, Captures, CastOp, Constant, Function,
    Global, GlobalId, Instruction, LocalId, Marker, MemoryEffects, Module, Operand, Operation, TypeId,
};
use crate::machine::BrokenPromise;
use crate::rules::Ub;

/// A definition of AFTER, with what it promised before.
struct Subject<'a> {
    facts: &'a Facts,
    module: &'a Module,
    id: GlobalId,
    function: &'a Function,
    earlier: Option<&'a Function>,
    flow: Flow<'a>,
}

/// The start of a sentence that the function's name ends.
pub fn first_unmet(facts: &Facts, id: GlobalId, earlier: Option<&Function>) -> Option<String> {
    let subject = Subject::new(facts, id, earlier)?;
    if let Some(convergent) = subject.lost_convergence() {
        return Some(convergent.into());
    }
    let of_parameter = |index| Some((subject.unmet_of_parameter(index)?, format!(" argument {} of", index + 1)));
    let (promise, part) = (subject.unmet_of_function().map(|promise| (promise, String::new())))
        .or_else(|| {
            (subject.adds_fresh_result() && !subject.returns_fresh()).then(|| ("noalias", " the result of".into()))
        })
        .or_else(|| (0..subject.function.parameters.len()).find_map(of_parameter))?;
    Some(format!("AFTER adds `{promise}`, which was not shown to hold, to{part}"))
}

/// The instructions at which a promise that was added is certainly broken, if their pointer is to an object.
pub fn broken_promises(facts: &Facts, id: GlobalId, earlier: Option<&Function>) -> Vec<BrokenPromise> {
    let Some(subject) = Subject::new(facts, id, earlier) else { return Vec::new() };
    let mut broken = Vec::new();
    for (block, own) in (0..).map(BlockId).zip(&subject.function.blocks) {
        let returned = own.instructions.last().and_then(|last| returned_value(last)?.as_local());
        for (index, instruction) in (0..).zip(&own.instructions) {
            let rule = match &instruction.operation {
                Operation::Ret(Some(value)) if subject.adds_fresh_result() => subject
                    .flow
                    .origin(value)
                    .as_local()
                    .is_some_and(|local| subject.is_parameter(local))
                    .then_some(Ub::Noalias),
                Operation::Load { pointer, access } | Operation::Store { pointer, access, .. } if access.volatile => {
                    subject.newly_hides_address(pointer).then_some(Ub::Captures)
                }
                Operation::Cast { op: CastOp::PtrToInt | CastOp::PtrToAddr, value }
                    if returned == instruction.result =>
                {
                    let is_last = index as usize + 2 == own.instructions.len();
                    (is_last && subject.newly_hides_address(value)).then_some(Ub::Captures)
                }
                _ => None,
            };
            broken.extend(rule.map(|rule| BrokenPromise { block, index, rule }));
        }
    }
    broken
}

impl<'a> Subject<'a> {
    fn new(facts: &'a Facts, id: GlobalId, earlier: Option<&'a Function>) -> Option<Self> {
        let module = &*facts.module;
        let function = module.function(id).filter(|function| function.is_defined())?;
        Some(Self { facts, module, id, function, earlier, flow: Flow::new(module, function) })
    }

    fn adds(&self, marker: Marker) -> bool {
        self.function.attributes.has(marker) && !self.earlier.is_some_and(|earlier| earlier.attributes.has(marker))
    }

    fn adds_fresh_result(&self) -> bool {
        let is_fresh = |function: &Function| function.result_attributes.has(Marker::NoAlias);
        is_fresh(self.function) && !self.earlier.is_some_and(is_fresh)
    }

    /// By name where a pass has changed the list of parameters.
    fn earlier_parameter(&self, index: usize) -> Attributes {
        let Some(earlier) = self.earlier else { return Attributes::default() };
        let name = &self.function.locals[index].name;
        let position = match earlier.parameters.len() == self.function.parameters.len() {
            true => Some(index),
            false => earlier.locals[..earlier.parameters.len()].iter().position(|local| local.name == *name),
        };
        position.map(|index| earlier.parameters[index].attributes.clone()).unwrap_or_default()
    }

    fn is_parameter(&self, local: LocalId) -> bool {
        local.index() < self.function.parameters.len()
    }

    /// Those other than of intrinsics, each with its callee if that is known.
    fn calls(&self) -> impl Iterator<Item = (&'a Call, Option<&'a Global>)> {
        let calls = self.function.instructions().filter_map(|instruction| instruction.operation.call());
        let with_callee = calls.map(|call| (call, call.callee.as_global().map(|callee| self.module.global(callee))));
        with_callee.filter(|(_, callee)| !callee.is_some_and(Global::is_intrinsic))
    }

    fn lost_convergence(&self) -> Option<&'static str> {
        let was_convergent = self.earlier.is_some_and(|earlier| earlier.attributes.has(Marker::Convergent));
        let mut calls = self.function.instructions().filter_map(|instruction| instruction.operation.call());
        (was_convergent
            && !self.function.attributes.has(Marker::Convergent)
            && calls.any(|call| is_convergent(self.module, call)))
        .then_some("AFTER drops `convergent` from")
    }

    fn unmet_of_function(&self) -> Option<&'static str> {
        let all_calls =
            |markers: &[Marker]| self.calls().all(|call| markers.iter().any(|marker| promises(call, *marker)));
        let progresses = || {
            self.function.attributes.has(Marker::WillReturn) || all_calls(&[Marker::MustProgress, Marker::WillReturn])
        };
        if self.adds(Marker::NoSync) && self.may_synchronize() {
            Some("nosync")
        } else if self.adds(Marker::NoRecurse) && self.may_recurse() {
            Some("norecurse")
        } else if self.adds(Marker::MustProgress) && !progresses() {
            Some("mustprogress")
        } else if self.adds(Marker::Speculatable) && !self.is_speculatable() {
            Some("speculatable")
        } else if self.narrows_vscale() {
            Some("vscale_range")
        } else {
            self.has_unseen_effects().then_some("memory")
        }
    }

    fn may_synchronize(&self) -> bool {
        let orders = |instruction: &Instruction| match &instruction.operation {
            Operation::Fence { scope, .. } => scope.as_deref() != Some("singlethread"),
            Operation::CmpXchg { failure, .. } if *failure != AtomicOrdering::Monotonic => true,
            Operation::Load { access, .. }
            | Operation::Store { access, .. }
            | Operation::CmpXchg { access, .. }
            | Operation::AtomicRmw { access, .. } => {
                !matches!(access.ordering, None | Some(AtomicOrdering::Unordered | AtomicOrdering::Monotonic))
            }
            _ => false,
        };
        let is_quiet = |call| {
            promises(call, Marker::NoSync)
                || effects(call) == MemoryEffects::NONE && !is_convergent(self.module, call.0)
        };
        self.function.instructions().any(|own| orders(own) || is_volatile(self.module, own))
            || !self.calls().all(is_quiet)
    }

    /// Whether it has atomic operations, by which other threads may share its memory while it runs.
    fn meets_other_threads(&self) -> bool {
        Closure::of(self.module, [self.id]).has_atomics()
    }

    /// Whether it or a callee passes a pointer to code whose accesses no log sees.
    fn lends_to_unknown_code(&self) -> bool {
        Closure::of(self.module, [self.id]).unknown_calls().any(|(call, callee)| {
            !effects((call, callee)).argument.is_empty()
                && call.arguments.iter().any(|own| self.module.types.address_space(own.operand.ty).is_some())
        })
    }

    fn may_recurse(&self) -> bool {
        let is_safe = |call @ (_, callee): (&Call, Option<&Global>)| {
            let is_itself = callee.is_some_and(|callee| std::ptr::eq(callee, self.module.global(self.id)));
            let is_outside = !callee.is_some_and(Global::is_defined);
            !is_itself && (promises(call, Marker::NoRecurse) || is_outside && promises(call, Marker::NoCallback))
        };
        let never_reenters = |caller: &GlobalId| {
            *caller != self.id && self.module.function(*caller).is_some_and(|own| own.attributes.has(Marker::NoRecurse))
        };
        !self.calls().all(is_safe)
            && !self.facts.callers(self.id).is_some_and(|callers| callers.iter().all(never_reenters))
    }

    /// One block of operations that are never UB.
    fn is_speculatable(&self) -> bool {
        let is_total = |instruction: &Instruction| match &instruction.operation {
            Operation::Binary {
                op: BinaryOp::UDiv | BinaryOp::URem | BinaryOp::SDiv | BinaryOp::SRem, right, ..
            } => right.as_integer().is_some_and(|divisor| !matches!(divisor.to_i64(), Some(0 | -1))),
            Operation::Call(call) => {
                promises((call, call.callee.as_global().map(|callee| self.module.global(callee))), Marker::Speculatable)
            }
            operation => operation.only_computes() || matches!(operation, Operation::Ret(_)),
        };
        self.function.instructions().all(is_total)
    }

    fn narrows_vscale(&self) -> bool {
        let range = |function: &Function| {
            let mut ranges = function.attributes.iter().filter_map(|attribute| match *attribute {
                Attribute::VScaleRange { min, max } => Some((min, max.unwrap_or(u32::MAX))),
                _ => None,
            });
            ranges.next().unwrap_or((1, u32::MAX))
        };
        self.earlier.map(range).is_some_and(|(min, max)| range(self.function).0 > min || range(self.function).1 < max)
    }

    /// Whether it newly rules out an effect that it may have, and that the machine does not count as one.
    fn has_unseen_effects(&self) -> bool {
        let allowed = self.function.attributes.memory();
        let earlier = self.earlier.map_or(MemoryEffects::ANY, |earlier| earlier.attributes.memory());
        let unseen = |own: MemoryEffects| [own.errno, own.target[0], own.target[1]];
        let [earlier_places, places] = [earlier, allowed].map(unseen);
        let exceeds =
            |own: MemoryEffects| (0..3).any(|at| (unseen(own)[at] & earlier_places[at]).intersects(!places[at]));
        let hides_own_state = !allowed.inaccessible.contains(earlier.inaccessible);
        // A call that only reads may be dropped, and accesses to what it leaves alone may move across it.
        let hides_ordering = |instruction: &Instruction| match &instruction.operation {
            Operation::Fence { .. } => !allowed.other.contains(earlier.other),
            Operation::Load { access, .. } if access.ordering.is_some_and(|own| own != AtomicOrdering::Unordered) => {
                earlier.anywhere().contains(Access::WRITE) && !allowed.anywhere().contains(Access::WRITE)
            }
            _ => false,
        };
        // Any pointer may lead to `errno`, which has no promise of its own while it goes with other memory.
        let errno_alone = (earlier.errno - allowed.errno) - (earlier.other - allowed.other);
        let (mut seen, mut pending) = (FxHashSet::from_iter([self.id]), vec![self.function]);
        while let Some(function) = pending.pop().filter(|_| allowed != earlier) {
            for instruction in function.instructions() {
                if errno_alone.intersects(access_through_operands(instruction)) {
                    return true;
                }
                let Some(call) = instruction.operation.call().filter(|_| !is_volatile(self.module, instruction)) else {
                    if hides_own_state && is_volatile(self.module, instruction) || hides_ordering(instruction) {
                        return true;
                    }
                    continue;
                };
                let callee = call.callee.as_global().map(|id| (id, self.module.global(id)));
                let own = effects((call, callee.map(|(_, callee)| callee)));
                let is_unseen = match callee {
                    _ if own.intersection(allowed) == own => false,
                    Some((id, callee)) if callee.is_defined() => {
                        pending.extend(callee.as_function().filter(|_| seen.insert(id)));
                        false
                    }
                    Some((_, callee)) if callee.is_intrinsic() => hides_own_state && &*callee.name == "llvm.sideeffect",
                    Some((_, callee)) if crate::host::is_library_name(&callee.name) => {
                        hides_own_state && crate::host::is_allocator_name(&callee.name)
                    }
                    _ => exceeds(own),
                };
                if is_unseen {
                    return true;
                }
            }
        }
        false
    }

    fn unmet_of_parameter(&self, index: usize) -> Option<&'static str> {
        let (parameter, earlier) = (&self.function.parameters[index], self.earlier_parameter(index));
        let earlier_memory = self.earlier.map_or(MemoryEffects::ANY, |earlier| earlier.attributes.memory());
        let lost_access = earlier_memory.argument - self.function.attributes.memory().argument;
        if parameter.attributes == earlier && lost_access.is_empty()
            || self.module.types.address_space(parameter.ty).is_none()
        {
            return None;
        }
        let adds = |marker| parameter.attributes.has(marker) && !earlier.has(marker);
        let (known, used) = (Captured::allowed_by(&earlier), self.flow.captured(LocalId(index as u32)));
        let captured = Captured { returned: used.returned & known.returned, other: used.other & known.other };
        if !captured.is_within(Captured::allowed_by(&parameter.attributes)) {
            return Some("captures");
        }
        if adds(Marker::Returned)
            && !self.returned().iter().all(|value| value.as_local() == Some(LocalId(index as u32)))
        {
            return Some("returned");
        }
        // Unknown code and other threads can get at what has been let out, and no loan follows it there.
        let has_rivals = LazyCell::new(|| self.meets_other_threads());
        let reaches = |access: Access| self.calls().any(|call| effects(call).other.intersects(access)) || *has_rivals;
        let is_let_out = captured.other.intersects(Captures::PROVENANCE);
        let may_free =
            || self.calls().any(|call| effects(call).other.contains(Access::WRITE) && !promises(call, Marker::NoFree));
        if is_let_out && self.calls().any(|call| effects(call).other.intersects(lost_access)) {
            return Some("memory");
        }
        let unmet = [
            (Marker::NoAlias, adds(Marker::NoAlias) && (reaches(Access::all()) || self.lends_to_unknown_code())),
            (Marker::ReadNone, is_let_out && reaches(Access::all())),
            (Marker::ReadOnly, is_let_out && reaches(Access::WRITE)),
            (Marker::WriteOnly, is_let_out && reaches(Access::READ)),
            (Marker::NoFree, is_let_out && may_free()),
        ];
        unmet.into_iter().find(|(marker, is_unmet)| *is_unmet && adds(*marker)).map(|(marker, _)| marker.into())
    }

    /// The values that it may return, as far back as they are passed on unchanged. Undef and poison are left out.
    fn returned(&self) -> Vec<&'a Operand> {
        let mut pending: Vec<_> = self.function.instructions().filter_map(returned_value).collect();
        let (mut seen, mut sources) = (FxHashSet::default(), Vec::new());
        while let Some(value) = pending.pop() {
            match self.flow.definition(value).map(|definition| &definition.operation) {
                _ if !seen.insert(value) || matches!(value.as_constant(), Some(Constant::Undef | Constant::Poison)) => {
                }
                Some(Operation::Phi(incoming)) => pending.extend(incoming.iter().map(|(value, _)| value)),
                Some(Operation::Select { then, otherwise, .. }) => pending.extend([then, otherwise]),
                Some(Operation::Cast { op: CastOp::Bitcast, value }) => pending.push(value),
                Some(Operation::GetElementPtr { base, indices, .. })
                    if indices.iter().all(|own| own.uniform_u64() == Some(0)) =>
                {
                    pending.push(base);
                }
                operation => match operation.and_then(Operation::call).and_then(|call| self.returned_argument(call)) {
                    Some(argument) => pending.push(argument),
                    None => sources.push(value),
                },
            }
        }
        sources
    }

    fn returned_argument(&self, call: &'a Call) -> Option<&'a Operand> {
        let callee = call.callee.as_global().and_then(|callee| self.module.function(callee));
        let is_declared = |index: usize| {
            callee.and_then(|own| own.parameters.get(index)).is_some_and(|own| own.attributes.has(Marker::Returned))
        };
        let mut arguments = call.arguments.iter().enumerate();
        arguments
            .find(|(index, own)| own.attributes.has(Marker::Returned) || is_declared(*index))
            .map(|(_, own)| &own.operand)
    }

    /// LangRef, `noalias`: null, or a new object that nothing else has been told of.
    fn returns_fresh(&self) -> bool {
        self.returned().into_iter().map(|value| self.flow.origin(value)).all(|value| {
            let Some(definition) = self.flow.definition(value) else {
                return value.as_constant() == Some(&Constant::Null);
            };
            let is_new =
                definition.operation.call().map_or(matches!(definition.operation, Operation::Alloca { .. }), |call| {
                    let callee = call.callee.as_global().and_then(|callee| self.module.function(callee));
                    call.result_attributes.has(Marker::NoAlias)
                        || callee.is_some_and(|callee| callee.result_attributes.has(Marker::NoAlias))
                        || self.flow.callee_name(call).is_some_and(crate::host::is_allocator_name)
                });
            is_new
                && definition.result.is_some_and(|own| !self.flow.captured(own).other.intersects(Captures::PROVENANCE))
        })
    }

    fn newly_hides_address(&self, pointer: &'a Operand) -> bool {
        let hides = |attributes: &Attributes| !Captured::allowed_by(attributes).returned.contains(Captures::ADDRESS);
        let parameter = self.flow.origin(pointer).as_local().filter(|local| self.is_parameter(*local));
        parameter.is_some_and(|own| {
            hides(&self.function.parameters[own.index()].attributes) && !hides(&self.earlier_parameter(own.index()))
        })
    }
}

fn returned_value(instruction: &Instruction) -> Option<&Operand> {
    if let Operation::Ret(value) = &instruction.operation { value.as_ref() } else { None }
}

fn promises((call, callee): (&Call, Option<&Global>), marker: Marker) -> bool {
    call.attributes.has(marker)
        || callee.and_then(Global::as_function).is_some_and(|callee| callee.attributes.has(marker))
}

fn effects((call, callee): (&Call, Option<&Global>)) -> MemoryEffects {
    let declared = callee.and_then(Global::as_function).map_or(MemoryEffects::ANY, |callee| callee.attributes.memory());
    call.attributes.memory().intersection(declared)
}

/// Of a call, the most that it could be.
fn access_through_operands(instruction: &Instruction) -> Access {
    match &instruction.operation {
        Operation::Load { .. } => Access::READ,
        Operation::Store { .. } => Access::WRITE,
        Operation::CmpXchg { .. } | Operation::AtomicRmw { .. } | Operation::VaArg(_) => Access::all(),
        operation => match operation.call() {
            Some(call) if call.arguments.iter().any(|own| own.operand.ty == TypeId::PTR) => Access::all(),
            _ => Access::empty(),
        },
    }
}
