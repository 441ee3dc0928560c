//! What attributes and metadata promise of a value.

use crate::caveat::Caveat;
use crate::domain::{Bits, Term};
use crate::lower::{LaneKind, Promises, Shape};
use crate::machine::Machine;
use crate::machine::instructions::pointer::local_tags;
use crate::machine::memory::access::Demand;
use crate::memory::{Lane, Value};
use crate::rules::attribute::is_out_of_range;
use crate::rules::memory::is_misaligned;
use crate::rules::{Domain, Nonnull, Ub, float};
use crate::stop::Step;

impl Machine<'_> {
    /// LangRef, "Parameter Attributes": first those that give poison, then those that give UB.
    pub(in crate::machine) fn keep_promises(
        &mut self,
        mut value: Value,
        shape: &Shape,
        promises: &Promises,
        null_is_valid: bool,
    ) -> Step<Value> {
        if !promises.ask_only_definedness() {
            self.note_in_comparison(promises.caveat);
            for (lane, ty) in value.iter_mut().zip(&shape.lanes) {
                let broken = match ty.kind {
                    LaneKind::Pointer(_) => self.breaks_pointer_promises(lane, promises)?,
                    LaneKind::Int => breaks_range(&lane.bits, promises),
                    LaneKind::Float(format) => promises
                        .excluded_classes
                        .map_or(Term::truth(false), |classes| float::is_class(format, &lane.bits, classes)),
                    LaneKind::Byte => continue,
                };
                lane.poison = lane.poison.or(&broken);
            }
            value = self.normalize(value)?;
        }
        for (lane, ty) in value.iter_mut().zip(&shape.lanes) {
            if promises.nopoison {
                self.ub_if(&lane.poison, Ub::Nopoison)?;
            }
            if promises.needs_defined() {
                *lane = self.require_defined(lane, if promises.noundef { Ub::Noundef } else { Ub::Dereferenceable })?;
            }
            if let LaneKind::Pointer(space) = ty.kind {
                let null_is_valid = null_is_valid || space != 0;
                self.require_dereferenceable(lane, promises.dereferenceable, null_is_valid)?;
                if promises.dereferenceable_or_null > 0 && !self.is_null(lane, Ub::Dereferenceable)? {
                    self.require_dereferenceable(lane, promises.dereferenceable_or_null, null_is_valid)?;
                }
            }
        }
        Ok(value)
    }

    /// LangRef, `noalias` on a result, which a caller may rely on. Only a new object is sure to keep that promise.
    pub(in crate::machine) fn note_fresh_result(&mut self, value: &Value) -> Step {
        if self.world.is_none() || self.depth() == 1 || !self.contract(self.frame().code.symbol)?.result.fresh {
            return Ok(());
        }
        let is_new = |tag| self.state.memory.get(tag).is_some_and(|own| own.escaped.is_none() && !own.exposed);
        let is_fresh = |lane: &Lane| lane.provenance.is_none() || lane.provenance.as_tag().is_some_and(is_new);
        if !value.iter().all(is_fresh) {
            self.note_in_comparison(Some(Caveat::FreshResult));
        }
        Ok(())
    }

    fn breaks_pointer_promises(&mut self, pointer: &Lane, promises: &Promises) -> Step<Term> {
        self.observe_low_bits(pointer, promises.align)?;
        let mut broken = is_misaligned(&pointer.bits, promises.align);
        if promises.nonnull {
            let null = self.null_condition(pointer)?;
            match self.options.semantics.nonnull {
                Nonnull::Poison => broken = broken.or(&null),
                Nonnull::Ub => self.ub_if(&null.and(&pointer.poison.not()), Ub::Nonnull)?,
            }
        }
        Ok(broken)
    }

    /// Looks at as much of an address as an alignment of `align` speaks of.
    pub(in crate::machine) fn observe_low_bits(&mut self, pointer: &Lane, align: u64) -> Step {
        for tag in local_tags(&pointer.provenance) {
            if self.state.memory.get(tag).is_some_and(|object| object.align < align) {
                self.observe_object(tag)?;
            }
        }
        Ok(())
    }

    pub(in crate::machine) fn require_dereferenceable(
        &mut self,
        pointer: &Lane,
        size: u64,
        null_is_valid: bool,
    ) -> Step {
        if size > 0 {
            self.locate(pointer, Demand { null_is_valid, blame: Some(Ub::Dereferenceable), ..Demand::probe(size) })?;
        }
        Ok(())
    }
}

fn breaks_range(bits: &Term, promises: &Promises) -> Term {
    let ranges = promises.ranges.iter().filter(|(low, _)| low.width() == bits.width());
    let outside = ranges.map(|(low, high)| is_out_of_range(bits, &low.clone().into(), &high.sub(low).into()));
    outside.reduce(|all, one| all.and(&one)).unwrap_or(Term::truth(false))
}
