//! Atomic operations, on one thread.

use smallvec::smallvec;

use crate::caveat::Caveat;
use crate::domain::{Bits, Term};
use crate::ir::{Access as Mode, Flags, IntPredicate, RmwOp};
use crate::lower::Access;
use crate::machine::Machine;
use crate::machine::memory::access::Place;
use crate::memory::{Lane, Value};
use crate::rules::float::Context;
use crate::rules::{Choice, Domain, Ub, atomic};
use crate::stop::Step;

impl Machine<'_> {
    fn begin_atomic(&mut self, access: &Access, pointer: &Lane) -> Step<(Place, Value)> {
        self.state.path.interact();
        self.note_in_comparison(access.volatile.then_some(Caveat::VolatileAtomic));
        self.note_in_comparison(access.promises.caveat);
        let place = self.locate_access(pointer, access, Mode::all())?;
        let old = self.read_value(&place, &access.shape, &access.promises)?;
        Ok((place, old))
    }

    /// LangRef, `cmpxchg`. Whether it stores hangs on the comparison, as a branch would.
    pub(in crate::machine) fn compare_exchange(
        &mut self,
        access: &Access,
        weak: bool,
        operands: &[Value],
    ) -> Step<Value> {
        let (place, old) = self.begin_atomic(access, &operands[0][0])?;
        let equal = self.compare_pointers(IntPredicate::Eq, Flags::empty(), &old[0], &operands[1][0])?;
        let equal = self.require_defined(&equal, Ub::BranchOnUndefined)?.bits;
        let spurious = self.choose(Choice::WeakExchange, 1, &equal.and(&Term::truth(weak)))?;
        let succeeds = self.decide(&equal.and(&spurious.not()))?;
        if succeeds {
            self.check_initializing_store(&place)?;
            self.write_value(&place, &access.shape, &operands[2])?;
        }
        Ok(smallvec![old[0].clone(), Lane::defined(Term::truth(succeeds))])
    }

    /// LangRef, `atomicrmw`.
    pub(in crate::machine) fn read_modify_write(
        &mut self,
        access: &Access,
        op: RmwOp,
        context: Option<Context>,
        operands: &[Value],
    ) -> Step<Value> {
        let (place, old) = self.begin_atomic(access, &operands[0][0])?;
        self.check_initializing_store(&place)?;
        let mut new = operands[1].clone();
        for (lane, old) in new.iter_mut().zip(&old).filter(|_| op != RmwOp::Xchg) {
            *lane = atomic::update(self, op, context, &old.scalar(), &lane.scalar())?.into();
        }
        self.write_value(&place, &access.shape, &new)?;
        Ok(old)
    }
}
