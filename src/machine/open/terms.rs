//! What the attributes allow a call of unknown code to do.

use super::unknown::Stranger;
use crate::domain::{Bits, Term};
use crate::ir::{Access as Mode, Captures, MemoryEffects};
use crate::lower::{Call, Contract, LoanTerms, Parameter, Promises};
use crate::memory::{Behaviour, Value};

/// LangRef, "Operand Bundles": what one lets its call do anywhere, whatever the callee says of memory.
fn access_of_bundle(tag: &str) -> Mode {
    match tag {
        "funclet" | "ptrauth" | "kcfi" | "convergencectrl" => Mode::empty(),
        "deopt" => Mode::READ,
        _ => Mode::all(),
    }
}

/// The attributes of a call together with those of its callee.
pub struct Terms<'c> {
    pub call: &'c Contract,
    pub declared: Option<&'c Contract>,
    pub is_known: bool,
    pub tail: bool,
    of_bundles: Mode,
}

impl<'c> Terms<'c> {
    pub fn new(call: &'c Call, callee: &Stranger<'c>) -> Self {
        let of_bundles = call.bundles.iter().map(|(tag, _)| access_of_bundle(tag)).collect();
        Self { call: &call.contract, declared: callee.declared, is_known: callee.is_known, tail: call.tail, of_bundles }
    }

    fn both(&self) -> impl Iterator<Item = &'c Contract> + use<'c> {
        std::iter::once(self.call).chain(self.declared)
    }

    pub fn any(&self, promise: fn(&Contract) -> bool) -> bool {
        self.both().any(promise)
    }

    pub fn memory(&self) -> MemoryEffects {
        let declared = self.declared.map_or(MemoryEffects::ANY, |own| own.memory);
        self.call.memory.intersection(declared.and_everywhere(self.of_bundles))
    }

    pub fn parameters(&self, index: usize) -> impl Iterator<Item = &'c Parameter> + use<'c> {
        self.both().filter_map(move |contract| contract.parameters.get(index))
    }

    fn result(&self) -> Promises {
        self.both().fold(Promises::default(), |promises, contract| promises.merged(&contract.result))
    }

    /// LangRef, `allocsize` and `allocalign`, where their arguments are constants.
    pub fn of_allocation(&self, arguments: &[Value]) -> Promises {
        let number = |index: usize| arguments.get(index)?.first().filter(|lane| lane.poison.is_false())?.bits.as_u64();
        let factors = self.both().map(|contract| &contract.size_parameters).find(|factors| !factors.is_empty());
        let size = factors
            .and_then(|factors| factors.iter().try_fold(1, |size: u64, index| size.checked_mul(number(*index)?)));
        let aligning = (0..arguments.len()).find(|index| self.parameters(*index).any(|own| own.aligns_result));
        let align = aligning.and_then(number).filter(|align| align.is_power_of_two());
        Promises { dereferenceable_or_null: size.unwrap_or(0), align: align.unwrap_or(0), ..Promises::default() }
    }

    /// For making up the result of a call with these arguments.
    pub fn result_for(&self, arguments: &[Value]) -> Promises {
        self.result().merged(&self.of_allocation(arguments))
    }

    /// What the callee may not do with one pointer argument.
    pub fn forbidden_for(&self, index: usize) -> Behaviour {
        let by_memory = Behaviour::ruled_out(self.memory().argument, self.any(|contract| contract.nofree));
        self.parameters(index)
            .map(|parameter| Behaviour::ruled_out_by(&parameter.loan))
            .fold(by_memory, Behaviour::union)
    }

    /// Whether it may read through an argument, with no `initializes` to hide what is there.
    pub fn sees_old_bytes(&self, index: usize) -> bool {
        !self.forbidden_for(index).contains(Behaviour::READS)
            && self.parameters(index).all(|own| own.loan.initializes.is_empty())
    }

    /// The same for the byte at one offset from the argument.
    pub fn sees_old_byte(&self, index: usize, offset: i64) -> bool {
        let mut hidden = self.parameters(index).flat_map(|own| &own.loan.initializes);
        !self.forbidden_for(index).contains(Behaviour::READS)
            && !hidden.any(|&(low, high)| (low..high).contains(&offset))
    }

    pub fn writable_bytes(&self, index: usize) -> u64 {
        self.parameters(index).map(|own| own.loan.writable_bytes).max().unwrap_or(0)
    }

    /// LangRef, `dead_on_return` and `dead_on_unwind`: whether what it has written through an argument is lost.
    pub fn is_dead_after(&self, index: usize, unwinds: &Term) -> Term {
        let says = |promise: fn(&LoanTerms) -> bool| Term::truth(self.parameters(index).any(|own| promise(&own.loan)));
        says(|loan| loan.dead_on_return).or(&says(|loan| loan.dead_on_unwind).and(unwinds))
    }

    /// Whether it may keep a pointer argument in some way, if only to read through it or to return it.
    pub fn may_capture(&self, index: usize) -> bool {
        self.parameters(index).all(|parameter| parameter.loan.captures_by_return.intersects(Captures::PROVENANCE))
    }

    /// The ways of ending that the callee must take one of, and those that it may not take.
    pub fn endings(&self) -> (Behaviour, Behaviour) {
        let mut forbidden = Behaviour::empty();
        forbidden.set(Behaviour::UNWINDS, self.any(|contract| contract.nounwind));
        forbidden.set(Behaviour::NEVER_RETURNS, self.any(|contract| contract.willreturn));
        let leaves = (Behaviour::UNWINDS | Behaviour::NEVER_RETURNS) - forbidden;
        (if self.any(|contract| contract.noreturn) { leaves } else { Behaviour::empty() }, forbidden)
    }
}
