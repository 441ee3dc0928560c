//! Which loads race with the stores of threads that are not known. A plain one then gives undef.
//!
//! The input has one race: some bytes, and a stretch of time from the start or a release up to an acquire or the end.

use crate::caveat::Caveat;
use crate::domain::{Bits, Term};
use crate::machine::memory::access::Place;
use crate::machine::{Grain, Machine, Ordered, Traffic};
use crate::memory::{Byte, Bytes, Question, Trait, World};
use crate::stop::Step;

/// The stores of the race are asked of the input as this event, and their values as the results of this callee.
pub(super) const RACING: u32 = 1 << 29;
/// The answer to [`Question::RaceStart`] for a race that no release leads to. Zero is for no race.
const FROM_THE_START: u32 = 1;

fn ask(world: &mut dyn World, question: Question) -> Term {
    world.ask(question, &[], question.fact_width())
}

impl Ordered {
    /// How the input names the start or the end of a race that lies here.
    fn in_race(&self) -> u128 {
        (FROM_THE_START + self.moment).into()
    }
}

impl Traffic {
    /// Whether the race is on after these operations.
    fn is_in_race(&self, world: &mut dyn World) -> Term {
        let start = ask(world, Question::RaceStart);
        let last = |is_wanted: fn(&Ordered) -> bool| self.operations.iter().rfind(|own| is_wanted(own));
        let released = last(Ordered::releases).map_or(FROM_THE_START.into(), Ordered::in_race);
        let has_started = start.is_zero().not().and(&start.ule(&start.like(released)));
        let Some(acquire) = last(Ordered::acquires).filter(|_| !has_started.is_false()) else { return has_started };
        let end = ask(world, Question::RaceEnd);
        has_started.and(&end.is_zero().or(&end.like(acquire.in_race()).ult(&end)))
    }

    /// Whether the input has a race that starts at none of these releases, nor with the function.
    pub fn lacks_start_of_race(&self, world: &mut dyn World) -> Term {
        let start = ask(world, Question::RaceStart);
        let releases = self.operations.iter().filter(|own| own.releases());
        let is_late = start.like(FROM_THE_START.into()).ult(&start);
        releases.fold(is_late, |all, own| all.and(&start.differs(&start.like(own.in_race()))))
    }
}

/// Whether the input has a race, and another thread stores to this byte in it.
pub fn is_raced_for(world: &mut dyn World, object: &Term, offset: &Term) -> Term {
    let has_race = ask(world, Question::RaceStart).is_zero().not();
    if has_race.is_false() {
        return has_race;
    }
    has_race.and(&world.ask(Question::Overwrites { event: RACING }, &[object.clone(), offset.clone()], 1))
}

/// How a load is caught in the race.
pub(super) struct Race {
    /// The object and the offset.
    pub at: [Term; 2],
    /// For each byte, whether it races.
    pub bytes: Vec<Term>,
    /// Whether the other threads may store poison.
    pub has_poison: Term,
}

impl Machine<'_> {
    pub(super) fn race(&mut self, place: &Place) -> Step<Option<Race>> {
        let Some((object, is_shared)) = self.sharing(place) else { return Ok(None) };
        let world = self.world.as_deref_mut().expect("only a world has shared objects");
        let is_on = self.state.path.record().traffic.is_in_race(world);
        if is_on.is_false() {
            return Ok(None);
        }
        let (object, start, world) = (self.askable(&object)?, self.askable(&place.offset)?, self.world());
        let is_open = is_on.and(&is_shared).and(&world.has(&object, Trait::ReadOnly).not());
        let offsets = (0..place.size).map(|index| start.add(&start.like(index.into())));
        let bytes = offsets.map(|offset| is_open.and(&is_raced_for(world, &object, &offset))).collect();
        Ok(Some(Race { at: [object, start], bytes, has_poison: ask(world, Question::Interferes { event: RACING }) }))
    }

    /// LangRef, "Memory Model for Concurrent Operations".
    pub(in crate::machine) fn blur_for_rivals(&mut self, place: &Place, bytes: &mut Bytes) -> Step {
        let race = match self.grain().0 {
            Grain::Plain => self.race(place)?,
            Grain::Atomic => None,
            Grain::Elements(_) => return self.or_racing_bytes(place, bytes),
        };
        let Some(race) = race else { return Ok(()) };
        for (byte, races) in bytes.iter_mut().zip(&race.bytes).filter(|(_, races)| !races.is_false()) {
            self.note(Caveat::RacingLoad);
            // Poison is kept, or no such load could become one that sees a single store.
            let own = byte.parts(|| self.state.names.loose(8));
            let poison = own.poison.or(&races.and(&race.has_poison).sext(8));
            *byte = Byte::new(races.select(&self.state.names.loose(8), &own.bits), poison, own.provenance);
        }
        Ok(())
    }
}
