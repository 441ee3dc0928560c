//! LangRef, `dead_on_return` and `dead_on_unwind`, on a call of unknown code.

use super::passing::Passed;
use super::terms::Terms;
use crate::caveat::Caveat;
use crate::domain::Term;
use crate::machine::Machine;
use crate::machine::memory::access::Demand;
use crate::memory::{Behaviour, Byte, Value};
use crate::stop::Step;

/// The most bytes of one argument that are made poison.
const MAX_BYTES: u64 = 1 << 12;

impl Machine<'_> {
    /// `writable` counts as a write of its bytes.
    pub(super) fn poison_writable(&mut self, terms: &Terms, arguments: &[Value], unwinds: &Term) -> Step {
        for (index, value) in arguments.iter().enumerate().filter(|(_, value)| !value.is_empty()) {
            let size = terms.writable_bytes(index);
            if size == 0 || !self.decide(&terms.is_dead_after(index, unwinds))? {
                continue;
            }
            let dead =
                terms.parameters(index).filter_map(|own| own.loan.dead_bytes).fold(size.min(MAX_BYTES), u64::min);
            if dead < size {
                self.note(Caveat::DeadWrites);
            }
            let place = self.locate(&value[0], Demand::write(dead))?;
            self.poke(&place, &vec![Byte::Poison; dead as usize])?;
        }
        Ok(())
    }

    /// The world does not say through which pointer a callee has written a byte. For a proof, any may be poison.
    pub(super) fn doubt_dead_writes(&mut self, terms: &Terms, passed: &[Passed], unwinds: &Term) {
        let is_lost = |own: &Passed| {
            let is_dead = |index| terms.is_dead_after(index, unwinds).is_true();
            Behaviour::WRITES.within(&own.treatment).is_true() && own.argument.is_some_and(is_dead)
        };
        if passed.iter().any(is_lost) {
            self.note(Caveat::DeadWrites);
        }
    }
}
