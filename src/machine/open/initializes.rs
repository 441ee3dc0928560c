//! LangRef, `initializes`, on a call of unknown code.
//!
//! What the bytes held cannot be read through that argument, and is gone once the call returns. Another pointer still
//! reads it, and it stays if the call unwinds.

use super::passing::Passed;
use super::terms::Terms;
use crate::caveat::Caveat;
use crate::domain::{Bits, Term};
use crate::lower::Contract;
use crate::machine::Machine;
use crate::machine::instructions::pointer::advanced;
use crate::machine::memory::access::{Demand, Holder, Place};
use crate::memory::{Behaviour, Byte, ID_WIDTH, Lane, Reach, Value};
use crate::rules::Ub;
use crate::stop::{Step, Stop};

/// The most bytes of one range that are followed.
const MAX_BYTES: u64 = 1 << 12;

#[derive(Default)]
pub struct Promised {
    ranges: Vec<Range>,
    /// What is wrong with a range that is not there.
    lacking: Option<Ub>,
}

impl Promised {
    /// For a call that returns. One that does not need not write.
    pub fn require_all(&self) -> Step {
        self.lacking.map_or(Ok(()), |rule| Err(rule.into()))
    }
}

/// One range, with what it held before the call.
struct Range {
    argument: usize,
    range: (i64, i64),
    place: Place,
    old: Vec<Byte>,
}

impl Machine<'_> {
    pub(super) fn promised_bytes(&mut self, terms: &Terms, arguments: &[Value]) -> Step<Promised> {
        let mut promised = Promised::default();
        for (argument, value) in arguments.iter().enumerate().filter(|(_, value)| !value.is_empty()) {
            for &range in terms.parameters(argument).flat_map(|parameter| &parameter.loan.initializes) {
                match self.locate_range(&value[0], range) {
                    Err(Stop::Ub(rule)) => promised.lacking = Some(rule),
                    Err(stop) => return Err(stop),
                    Ok(place) if place.size > MAX_BYTES => self.note(Caveat::LargeInitializes),
                    Ok(place) => {
                        promised.ranges.push(Range { argument, range, old: self.peek(&place)?.into_vec(), place })
                    }
                }
            }
        }
        Ok(promised)
    }

    /// It is UB to return without the bytes. A defined function is not held to that, so the caller may have broken its own word.
    fn locate_range(&mut self, pointer: &Lane, (low, high): (i64, i64)) -> Step<Place> {
        let place = self.locate(&advanced(pointer, low as u64), Demand::write(high.abs_diff(low)));
        let promises = |contract: &Contract| contract.parameters.iter().any(|own| !own.loan.initializes.is_empty());
        if matches!(place, Err(Stop::Ub(_))) && self.program.contract(self.frame().code.symbol).is_ok_and(promises) {
            self.note(Caveat::BrokenPromise);
        }
        place
    }

    pub(super) fn fill_promised(&mut self, promised: &Promised, byte: &Byte) -> Step {
        promised.ranges.iter().try_for_each(|own| self.poke(&own.place, &vec![byte.clone(); own.old.len()]))
    }

    /// Puts back what the callee can read through another pointer. It gives whether there may be any.
    pub(super) fn show_to_readers(
        &mut self,
        terms: &Terms,
        promised: &Promised,
        passed: &[Passed],
        reads: Reach,
    ) -> Step<bool> {
        let (by_memory, mut shows_any) = (Reach { passed: Vec::new(), ..reads }, false);
        for own in promised.ranges.iter().filter(|own| !terms.parameters(own.argument).any(|own| own.loan.noalias)) {
            let id = match &own.place.holder {
                Holder::Local(tag) => Term::constant(ID_WIDTH, self.escape(*tag)?.into()),
                Holder::Outside(id) => id.clone(),
            };
            let elsewhere = by_memory.includes(self.world(), &id);
            let is_read_through = |other: &Passed, byte: &Place| {
                let reads = Behaviour::READS.within(&other.treatment).and(&other.id.equals(&id));
                let hiding = promised.ranges.iter().filter(|range| Some(range.argument) == other.argument);
                hiding.fold(reads, |all, range| all.and(&range.place.overlaps(byte).not()))
            };
            let others = passed.iter().filter(|other| other.argument != Some(own.argument));
            let is_read = |byte: &Place| {
                others.clone().fold(elsewhere.clone(), |any, other| any.or(&is_read_through(other, byte)))
            };
            shows_any |= self.restore(own, &Byte::Poison, is_read)?;
        }
        Ok(shows_any)
    }

    pub(super) fn finish_promised(&mut self, terms: &Terms, promised: &Promised, unwinds: &Term) -> Step {
        self.fill_promised(promised, &Byte::Undef)?;
        for own in &promised.ranges {
            // LangRef, `dead_on_unwind`: only what was written is lost, as all is under `writable`.
            if terms.is_dead_after(own.argument, &Term::truth(true)).is_true() {
                let (low, high) = own.range;
                if low >= 0 && terms.writable_bytes(own.argument) >= high as u64 {
                    continue;
                }
                if self.decide(unwinds)? {
                    self.note(Caveat::UnwrittenOnUnwind);
                }
            }
            self.restore(own, &Byte::Undef, |_| unwinds.clone())?;
        }
        Ok(())
    }

    /// Each byte, which is now `filler`, becomes what it was where its condition holds.
    fn restore(&mut self, promised: &Range, filler: &Byte, condition: impl Fn(&Place) -> Term) -> Step<bool> {
        let conditions: Vec<Term> = (0..promised.place.size).map(|at| condition(&promised.place.byte(at))).collect();
        if conditions.iter().all(Term::is_false) {
            return Ok(false);
        }
        let fresh = &mut |width| self.state.names.loose(width);
        let bytes: Vec<Byte> =
            conditions.iter().zip(&promised.old).map(|(when, old)| Byte::select(when, old, filler, fresh)).collect();
        self.poke(&promised.place, &bytes).map(|()| true)
    }
}
