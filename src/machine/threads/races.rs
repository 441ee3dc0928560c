//! Accesses that race, and what comes of them.

use std::ops::Range;

use super::shadow::{Deed, Touch};
use super::{Sharing, Threads};
use crate::host::is_embedded;
use crate::lower::Site;
use crate::machine::memory::access::{Holder, Place};
use crate::machine::{Machine, Span};
use crate::memory::{Byte, Life, ObjectKind, Tag};
use crate::rules::{DataRace, Ub};
use crate::stop::{Step, Stop};

/// How many loads of one race are remembered.
const MAX_LOADS: usize = 64;

/// The first race between accesses at two places in the code.
#[derive(Clone, Debug)]
pub struct Race {
    /// In the order in which they were executed.
    pub accesses: [Touch; 2],
    /// Where the object was allocated or defined.
    pub object: Site,
    /// The calls that led to the second access, outermost first.
    pub stack: Vec<Site>,
    /// The loads that raced there and gave a value, since they came first: the step, and the bytes that raced.
    pub early_loads: Vec<(u64, Span)>,
}

impl Race {
    pub fn has_load(&self) -> bool {
        self.accesses.iter().any(|access| access.deed == Deed::Load)
    }
}

impl Threads<'_> {
    fn touch(&self, span: Span, site: Site, deed: Deed) -> Touch {
        Touch { stamp: self.now(), site, span, deed, is_atomic: self.is_atomic, gave_undef: false }
    }
}

impl Machine<'_> {
    pub(super) fn span_of(&mut self, place: &Place) -> Step<Span> {
        let Holder::Local(object) = place.holder else { unreachable!("there are no threads where there is a world") };
        let start = self.concretize(&place.offset)?.low_u64();
        Ok(Span { object, start, end: start + place.size })
    }

    /// Constants cannot race, and the library keeps its own data under locks.
    fn can_race(&self, object: Tag) -> bool {
        let object = &self.state.memory[object];
        match object.kind {
            ObjectKind::Static => false,
            ObjectKind::Global(symbol) => object.writable && !is_embedded(self.program, symbol),
            ObjectKind::Stack | ObjectKind::Heap(_) => true,
        }
    }

    /// Enters an access that is about to be made while there are threads.
    pub(in crate::machine) fn watch_access(&mut self, place: &Place, writes: bool) -> Step {
        let span = self.span_of(place)?;
        if place.size == 0 {
            return Ok(());
        }
        self.watch_rounds(span, writes);
        if writes && !self.threads().is_atomic {
            self.threads().history.close(span);
        }
        if writes {
            self.share(Sharing::Writes(span));
        }
        if !self.can_race(span.object) {
            return Ok(());
        }
        self.note_visit(span.object);
        let site = self.site();
        let threads = self.threads();
        if !writes && !threads.is_atomic {
            threads.last_source = threads.shadow.last_store(span);
        }
        let touch = threads.touch(span, site, if writes { Deed::Store } else { Deed::Load });
        self.enter_touch(touch, Ub::UseAfterFree)
    }

    /// `late_use` is the rule that a race with the end of the object breaks.
    fn enter_touch(&mut self, touch: Touch, late_use: Ub) -> Step {
        let threads = &*self.threads();
        for rival in threads.shadow.rivals(&touch, &threads.own().clock) {
            if rival.is_atomic && touch.is_atomic {
                return Err(Stop::unsupported("atomic stores of different sizes to the same bytes at once"));
            }
            self.note_race(rival, touch);
            match (rival.deed, touch.deed) {
                (Deed::End, _) | (_, Deed::End) => return Err(late_use.into()),
                _ if self.options.semantics.data_race == DataRace::Ub => return Err(Ub::DataRace.into()),
                (Deed::Load, _) if !rival.gave_undef => {
                    self.share(Sharing::Overtakes { read: rival.stamp, span: rival.span });
                }
                (_, Deed::Load) => self.share(Sharing::Races(rival.stamp)),
                _ => {}
            }
        }
        let threads = self.threads();
        threads.shadow.enter(touch, &threads.members[threads.current].clock);
        Ok(())
    }

    fn note_race(&mut self, first: Touch, second: Touch) {
        let places = |[first, second]: [Touch; 2]| {
            let mut places = [first, second].map(|access| (access.site, access.deed as u8));
            places.sort();
            places
        };
        let known = self.threads().races.iter().position(|race| places(race.accesses) == places([first, second]));
        let index = known.unwrap_or_else(|| {
            let (object, stack) = (self.state.memory[second.span.object].site, self.stack());
            let races = &mut self.threads().races;
            races.push(Race { accesses: [first, second], object, stack, early_loads: Vec::new() });
            races.len() - 1
        });
        let loads = &mut self.threads().races[index].early_loads;
        if first.deed == Deed::Load && !first.gave_undef && loads.len() < MAX_LOADS {
            let (start, end) = (first.span.start.max(second.span.start), first.span.end.min(second.span.end));
            loads.push((first.stamp.step, Span { start, end, ..first.span }));
        }
    }

    /// The bytes that a load of `place` would give undef for now, counted from the first.
    pub(in crate::machine) fn racing_bytes(&self, place: &Place) -> Vec<Range<usize>> {
        let (Some(threads), Some(span)) = (self.state.running_threads(), place.span()) else { return Vec::new() };
        let mut ranges = threads.shadow.undefined(&threads.touch(span, self.site(), Deed::Load), &threads.own().clock);
        let foreseen = self.chooser.foreseen_races().iter().filter(|(step, _)| *step == self.state.steps);
        let foreseen = foreseen.map(|(_, racing)| *racing).filter(|racing| overlap(*racing, span));
        ranges.extend(foreseen.map(|own| {
            (own.start.max(span.start) - span.start) as usize..(own.end.min(span.end) - span.start) as usize
        }));
        ranges
    }

    /// LangRef, "Memory Model for Concurrent Operations".
    pub(in crate::machine) fn blur_racing_bytes(&mut self, place: &Place, bytes: &mut [Byte]) -> Step {
        let place = Place { offset: self.concretize(&place.offset)?.into(), ..place.clone() };
        for range in self.racing_bytes(&place) {
            bytes[range].fill(Byte::Undef);
            self.threads().last_race = self.state.steps;
        }
        Ok(())
    }

    /// A thread that uses another's stack object may outlast it.
    fn note_visit(&mut self, object: Tag) {
        let own = &self.state.memory[object];
        if own.kind == ObjectKind::Stack && !self.state.thread.stack().holds(own, &self.state.memory) {
            let (end, visited) = (own.size, &mut self.threads().visited);
            if visited.iter().all(|known| known.object != object) {
                visited.push(Span { object, start: 0, end });
            }
        }
    }

    /// For the stack objects that the step at `site` has ended.
    pub(super) fn end_visited_objects(&mut self, site: Site) -> Step {
        let (threads, memory) = (self.state.threads.as_deref_mut().expect("there are threads"), &self.state.memory);
        let has_ended = |span: &mut Span| memory.get(span.object).is_none_or(|own| own.life == Life::Freed);
        for span in threads.visited.extract_if(.., has_ended).collect::<Vec<_>>() {
            let touch = self.threads().touch(span, site, Deed::End);
            self.enter_touch(touch, Ub::UseAfterReturn)?;
            self.threads().history.close(span);
        }
        Ok(())
    }

    /// For `free`, which is about to be done.
    pub(in crate::machine) fn watch_free(&mut self, object: Tag) -> Step {
        let (span, site) = (self.whole(object), self.site());
        let threads = self.threads();
        let touch = threads.touch(span, site, Deed::End);
        if !threads.shadow.rivals(&touch, &threads.own().clock).is_empty() {
            return self.enter_touch(touch, Ub::UseAfterFree);
        }
        threads.shadow.forget(object);
        threads.history.close(span);
        threads.own_mut().rounds.note_change();
        Ok(())
    }

    /// For the lifetime markers. The start is like a store of all the bytes.
    pub(in crate::machine) fn watch_lifetime(&mut self, object: Tag, life: Life) -> Step {
        if self.state.memory.get(object).is_none_or(|own| own.kind != ObjectKind::Stack || own.life == Life::Freed) {
            return Ok(());
        }
        let (span, site) = (self.whole(object), self.site());
        self.threads().history.close(span);
        let touch = self.threads().touch(span, site, if life == Life::Alive { Deed::Store } else { Deed::End });
        self.enter_touch(touch, Ub::UseAfterFree)
    }

    fn whole(&self, object: Tag) -> Span {
        let object = &self.state.memory[object];
        Span { object: object.tag, start: 0, end: object.size }
    }
}

pub fn overlap(first: Span, second: Span) -> bool {
    first.object == second.object && first.start < second.end && second.start < first.end
}
