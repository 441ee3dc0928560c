//! `unordered` accesses beside threads that are not known. They order nothing, and a race on one gives a value.

use super::racing::RACING;
use crate::budget::Cap;
use crate::caveat::Caveat;
use crate::domain::{Bits, Term};
use crate::lower::{Access, LaneType, Promises, Shape, Site};
use crate::machine::memory::access::Place;
use crate::machine::{Escaped, Machine, SharedAccess};
use crate::memory::{self, Byte, Bytes, Lane, Value, encode};
use crate::rules::{Choice, Domain};
use crate::stop::Step;

/// How many bits number the values that a load may choose from: for a proof, and on one input.
const CHOICE_WIDTHS: (u32, u32) = (8, 1);

/// A store whose value another thread may read, even where it is overwritten at once.
#[derive(Clone, Debug)]
pub struct UnorderedStore {
    pub site: Site,
    pub access: SharedAccess,
    pub bytes: Bytes,
    pub escaped: Vec<Escaped>,
}

impl crate::machine::Traffic {
    pub fn has_all_unordered_stores(&self) -> bool {
        self.unordered_stores.len() < Cap::UnorderedStores.count()
    }
}

impl Machine<'_> {
    /// Each load chooses afresh between `own`, which this thread sees in memory, and what others store there.
    pub(in crate::machine) fn or_racing_value(&mut self, place: &Place, access: &Access, own: Value) -> Step<Value> {
        let Some((is_theirs, theirs)) = self.racing_value(place, &access.shape, &access.promises)? else {
            return Ok(own);
        };
        Ok(theirs.iter().zip(&own).map(|(theirs, own)| Lane::select(&is_theirs, theirs, own)).collect())
    }

    /// The same for the source of a block that is copied element by element.
    pub(super) fn or_racing_bytes(&mut self, place: &Place, bytes: &mut Bytes) -> Step {
        let shape = Shape::scalar(LaneType::int(8 * place.size as u32));
        if let Some((is_theirs, theirs)) = self.racing_value(place, &shape, &Promises::default())? {
            self.replace_bytes_if(&is_theirs, bytes, &shape, &theirs);
        }
        Ok(())
    }

    pub(super) fn replace_bytes_if(&mut self, condition: &Term, bytes: &mut Bytes, shape: &Shape, value: &Value) {
        let fresh = &mut |width| self.state.names.loose(width);
        for (own, new) in bytes.iter_mut().zip(encode(shape, value, self.program.big_endian(), fresh)) {
            *own = Byte::select(condition, &new, own, fresh);
        }
    }

    /// Whether a load sees what another thread stores, and that value.
    fn racing_value(&mut self, place: &Place, shape: &Shape, promises: &Promises) -> Step<Option<(Term, Value)>> {
        let Some(has_rivals) = self.sharing(place).and_then(|_| self.rivals()) else { return Ok(None) };
        let Some(race) = self.race(place)? else { return Ok(None) };
        let is_racing = race.bytes.iter().fold(has_rivals, |all, one| all.and(one));
        if is_racing.is_false() {
            return Ok(None);
        }
        let width = if self.world().is_symbolic() { CHOICE_WIDTHS.0 } else { CHOICE_WIDTHS.1 };
        self.note(Caveat::OtherThreads);
        let choice = self.choose(Choice::AtomicRead, width, &Term::truth(true))?;
        let choice = self.askable(&choice)?;
        let is_theirs = is_racing.and(&choice.is_zero().not());
        let origin = |lane| memory::Place::Pure { callee: RACING.into(), lane };
        let theirs = self.value_from_world(origin, &[&race.at[..], &[choice]].concat(), shape, promises)?;
        let theirs = theirs.into_iter().map(|lane| Lane { poison: lane.poison.and(&race.has_poison), ..lane });
        Ok(Some((is_theirs, theirs.collect())))
    }

    /// After the store.
    pub(super) fn note_unordered_store(&mut self, place: &Place) -> Step {
        let Some(sharing) = self.sharing(place) else { return Ok(()) };
        if !self.state.path.record().traffic.has_all_unordered_stores() {
            self.note(Caveat::MuchTraffic);
            return Ok(());
        }
        let access = self.shared_access(place, sharing, true);
        let store =
            UnorderedStore { site: self.site(), access, bytes: self.peek(place)?, escaped: self.state.view().escaped };
        self.state.path.traffic_mut().unordered_stores.push(store);
        Ok(())
    }
}
