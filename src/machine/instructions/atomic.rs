//! Atomic operations and fences.

use smallvec::smallvec;

use crate::domain::{Bits, Term};
use crate::ir::{Access as Mode, Flags, IntPredicate, RmwOp};
use crate::lower::Access;
use crate::machine::Machine;
use crate::machine::memory::access::{Demand, Place};
use crate::machine::threads::Intent;
use crate::memory::{Lane, Value};
use crate::rules::atomic::Order;
use crate::rules::float::Context;
use crate::rules::{Choice, Domain, Ub, atomic};
use crate::stop::Step;

impl Machine<'_> {
    /// Runs the `instruction` for an atomic access. Among threads it is told whether it is to write.
    fn atomically<T>(
        &mut self,
        access: &Access,
        pointer: &Lane,
        intent: Intent,
        instruction: impl FnOnce(&mut Self, Option<bool>) -> Step<T>,
    ) -> Step<T> {
        if self.world.is_some() {
            let reads = !matches!(intent, Intent::Store);
            return self.beside_rivals(access, pointer, reads, |machine| instruction(machine, None));
        }
        if !self.state.has_threads() {
            return instruction(self, None);
        }
        let place = self.locate(pointer, Demand::of(access, Mode::empty()))?;
        self.among_threads(&place, &access.order, intent, |machine, writes| instruction(machine, Some(writes)))
    }

    /// LangRef, `load atomic`.
    pub(in crate::machine) fn atomic_load(&mut self, access: &Access, pointer: &Lane) -> Step<Value> {
        self.atomically(access, pointer, Intent::Load, |machine, _| machine.load(access, pointer))
    }

    /// LangRef, `store atomic`.
    pub(in crate::machine) fn atomic_store(&mut self, access: &Access, pointer: &Lane, value: &Value) -> Step {
        self.atomically(access, pointer, Intent::Store, |machine, _| machine.store(access, pointer, value))
    }

    /// LangRef, `fence`.
    pub(in crate::machine) fn fence(&mut self, order: &Order) -> Step {
        self.state.path.interact();
        if self.world.is_some() {
            self.fence_beside_rivals(order)
        } else if self.state.has_threads() {
            self.fence_among_threads(order)
        } else {
            Ok(())
        }
    }

    /// What is there. A device has no place.
    fn begin_update(&mut self, access: &Access, pointer: &Lane) -> Step<(Option<Place>, Value)> {
        self.state.path.interact();
        self.note_in_comparison(access.promises.caveat);
        if access.volatile && self.world.is_some() && self.is_device_on_this_run(pointer, access.align)? {
            return Ok((None, access.shape.lanes.iter().map(|lane| Lane::constant(lane.width, 0)).collect()));
        }
        let place = self.locate_access(pointer, access, Mode::all())?;
        let old = self.read_value(&place, &access.shape, &access.promises)?;
        Ok((Some(place), old))
    }

    /// A volatile one is an event, with what it leaves in memory.
    fn end_update(&mut self, access: &Access, pointer: &Lane, place: Option<&Place>, left: &Value) -> Step {
        if access.volatile && self.world.is_some() {
            self.volatile_write(access, pointer, place, left)?;
        }
        Ok(())
    }

    /// LangRef, `cmpxchg`. Whether it stores hangs on the comparison, as a branch would.
    pub(in crate::machine) fn compare_exchange(
        &mut self,
        access: &Access,
        weak: bool,
        operands: &[Value],
    ) -> Step<Value> {
        let (pointer, expected) = (&operands[0][0], &operands[1][0]);
        let intent = Intent::Exchange { shape: &access.shape, expected, weak, on_failure: &access.on_failure };
        self.atomically(access, pointer, intent, |machine, writes| {
            let (place, old) = machine.begin_update(access, pointer)?;
            let equal = machine.compare_pointers(IntPredicate::Eq, Flags::empty(), &old[0], expected)?;
            let equal = machine.require_defined(&equal, Ub::BranchOnUndefined)?.bits;
            let spurious =
                machine.choose(Choice::WeakExchange, 1, &equal.and(&Term::truth(weak && writes.is_none())))?;
            let succeeds = writes.map_or_else(|| machine.decide(&equal.and(&spurious.not())), Ok)?;
            if let Some(place) = place.as_ref().filter(|_| succeeds) {
                machine.check_initializing_store(place)?;
                machine.write_value(place, &access.shape, &operands[2])?;
            }
            machine.end_update(access, pointer, place.as_ref(), if succeeds { &operands[2] } else { &old })?;
            Ok(smallvec![old[0].clone(), Lane::defined(Term::truth(succeeds))])
        })
    }

    /// LangRef, `atomicrmw`.
    pub(in crate::machine) fn read_modify_write(
        &mut self,
        access: &Access,
        op: RmwOp,
        context: Option<Context>,
        operands: &[Value],
    ) -> Step<Value> {
        self.atomically(access, &operands[0][0], Intent::Update, |machine, _| {
            let (place, old) = machine.begin_update(access, &operands[0][0])?;
            let mut new = operands[1].clone();
            for (lane, old) in new.iter_mut().zip(&old).filter(|_| op != RmwOp::Xchg) {
                *lane = atomic::update(machine, op, context, &old.scalar(), &lane.scalar())?.into();
            }
            if let Some(place) = &place {
                machine.check_initializing_store(place)?;
                machine.write_value(place, &access.shape, &new)?;
            }
            machine.end_update(access, &operands[0][0], place.as_ref(), &new).map(|()| old)
        })
    }
}
