//! Memory that is promised not to change: `!invariant.load` and `llvm.invariant.start`.

use super::byte_set::ByteSet;
use crate::caveat::Caveat;
use crate::domain::{Bits, Term};
use crate::machine::Machine;
use crate::machine::memory::access::{Demand, Holder, Place};
use crate::memory::{Byte, Lane, ObjectKind, Part, Place as Origin, Question};
use crate::rules::{Domain, Ub};
use crate::stop::Step;

#[derive(Clone, Default)]
pub struct Invariant {
    /// What an `!invariant.load` has read. It may be stored to, but only with the value that it has.
    loaded: ByteSet,
    /// What may not be stored to until `llvm.invariant.end`, each with the number that names it there.
    started: Vec<(u64, Place)>,
    /// The same for whole globals, which become constants and so cost nothing to watch.
    sealed: Vec<(u64, Place)>,
    starts: u64,
}

impl Invariant {
    #[inline(always)]
    pub fn is_empty(&self) -> bool {
        self.loaded.is_empty() && self.started.is_empty()
    }

    pub fn covers(&self, place: &Place) -> Term {
        if self.is_empty() { Term::truth(false) } else { self.loaded.overlaps(place).or(&self.forbids(place)) }
    }

    fn forbids(&self, place: &Place) -> Term {
        self.started.iter().fold(Term::truth(false), |any, (_, fixed)| any.or(&fixed.overlaps(place)))
    }
}

/// Whether a byte is other than it was. Undef may have been anything.
fn changes(old: &Byte, new: &Byte) -> Term {
    if old == new || *old == Byte::Undef {
        return Term::truth(false);
    }
    let old = old.parts(|| Term::zero(8));
    let new = new.parts(|| old.bits.not());
    let bits_differ = old.poison.is_zero().and(&old.bits.differs(&new.bits));
    let objects_differ = Term::truth(old.provenance.with_loan(0) != new.provenance.with_loan(0));
    let tags_are_known = Term::truth(old.provenance.as_tag().is_some() && new.provenance.as_tag().is_some());
    bits_differ
        .or(&objects_differ.and(&tags_are_known))
        .or(&old.poison.differs(&new.poison))
        .and(&Term::truth(!old.bits.has_loose()))
}

impl Machine<'_> {
    pub(in crate::machine) fn note_invariant_load(&mut self, place: &Place) {
        match &place.holder {
            Holder::Local(tag) if !self.state.memory[*tag].writable => return,
            // What it held before is no longer known.
            Holder::Local(_) => self.note_in_comparison(Some(Caveat::InvariantLocal)),
            Holder::Outside(_) => self.note_in_comparison(Some(Caveat::InvariantLoad)),
        }
        self.state.records.invariant.loaded.insert(place);
    }

    /// The caller's memory under `!invariant.load` has to be as the caller left it.
    pub(in crate::machine) fn check_invariant_read(&mut self, place: &Place, bytes: &[Byte]) {
        let Holder::Outside(id) = &place.holder else { return };
        let is_initialized =
            id.as_u64().is_some_and(|id| self.state.open.bytes().initialized.contains_key(&(id as u32)));
        if is_initialized || self.state.records.invariant.loaded.is_empty() {
            return;
        }
        for (byte, now) in (0..).map(|index| place.byte(index)).zip(bytes) {
            let is_invariant = self.state.records.invariant.loaded.overlaps(&byte);
            if !is_invariant.is_false() {
                let first = self.world().byte(0, id, &byte.offset, &mut Term::zero);
                // A byte that was undef has changed if anything has been stored over it.
                let place = [id.clone(), byte.offset.clone()];
                let was_undef = self.world().ask(Question::Lane(Origin::Memory { epoch: 0 }, Part::Undef), &place, 1);
                let is_defined = Term::truth(matches!(now, Byte::Known(..)));
                self.state.path.doubt(is_invariant.and(&changes(&first, now).or(&was_undef.and(&is_defined))));
            }
        }
    }

    pub(in crate::machine) fn check_invariant_write(&mut self, place: &Place, bytes: &[Byte]) -> Step {
        if self.state.records.invariant.covers(place).is_false() {
            return Ok(());
        }
        self.ub_if(&self.state.records.invariant.forbids(place), Ub::WriteToConstant)?;
        for ((index, old), new) in (0..).zip(self.peek(place)?).zip(bytes) {
            let is_invariant = self.state.records.invariant.loaded.overlaps(&place.byte(index));
            self.ub_if(&is_invariant.and(&changes(&old, new)), Ub::InvariantLoad)?;
        }
        Ok(())
    }

    /// LangRef, `llvm.invariant.start`. A size of -1 is all the rest of the object.
    pub(in crate::machine) fn start_invariant(&mut self, size: &Lane, pointer: &Lane) -> Step<u64> {
        self.note_in_comparison(Some(Caveat::InvariantStart));
        let size = size.bits.as_u64().unwrap_or(u64::MAX).min(i64::MAX as u64);
        let place = Place { size, ..self.locate(pointer, Demand::probe(0))? };
        let invariant = &mut self.state.records.invariant;
        invariant.starts += 1;
        if let Holder::Local(tag) = place.holder
            && let object = &mut self.state.memory[tag]
            && matches!(object.kind, ObjectKind::Global(_))
            && object.writable
            && object.size <= size
            && place.offset.is_zero().is_true()
        {
            object.writable = false;
            invariant.sealed.push((invariant.starts, place));
        } else {
            invariant.started.push((invariant.starts, place));
        }
        Ok(invariant.starts)
    }

    /// LangRef, `llvm.invariant.end`. With a name that no start gave, it ends all that is promised of the object.
    pub(in crate::machine) fn end_invariant(&mut self, name: &Lane, pointer: &Lane) {
        let invariant = &mut self.state.records.invariant;
        let name = name.bits.as_u64().filter(|name| (1..=invariant.starts).contains(name));
        let object = pointer.provenance.as_tag().map(|tag| tag.with_loan(0));
        let ends = |(own, place): &mut (u64, Place)| name.map_or(place.holder.key() == object, |name| name == *own);
        invariant.started.retain_mut(|promise| !ends(promise));
        for tag in invariant.sealed.extract_if(.., ends).filter_map(|(_, place)| place.holder.key()) {
            self.state.memory[tag].writable = true;
        }
    }
}
