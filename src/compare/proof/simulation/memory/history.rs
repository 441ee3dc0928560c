//! Shared memory as the changes that led to it. A read walks back to the last change that may bear on it.
//!
//! What it finds there is a variable, unless that change is a store to the very place. So no question to the solver
//! mentions memory, and a load that a pass has moved gives the same term as the one that it stands for.

use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::cells::{self, BYTE, Cell};
use super::objects::Captured;
use super::place::Place;
use super::tags::Tags;
use crate::compare::proof::simulation::Simulation;
use crate::compare::proof::simulation::values::Datum;
use crate::domain::{Bits, Term};
use crate::lower::{LaneKind, LaneType};
use crate::memory::ID_WIDTH;

/// `errno` is an object of its own, so no wider access gets to it.
const ERRNO_SIZE: u64 = 4;

/// Memory at one moment. A later one has a higher number.
pub type Moment = u32;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Content {
    /// With offsets from the base of the place.
    Cells(Vec<Cell>),
    Blank {
        is_poison: bool,
    },
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Write {
    pub place: Place,
    pub content: Content,
    pub tags: Rc<Tags>,
    pub captured: Captured,
    /// Whether it starts the life of an object that holds only poison until then.
    pub revives: bool,
}

impl Write {
    /// What it stores, if that is one scalar.
    pub fn only_cell(&self) -> Option<&Cell> {
        match &self.content {
            Content::Cells(cells) if cells.len() == 1 => cells.first(),
            _ => None,
        }
    }

    /// Whether the two are the same store but for its value.
    pub fn is_like(&self, other: &Self) -> bool {
        let types = self.only_cell().zip(other.only_cell());
        (&self.place, &self.tags, &self.captured) == (&other.place, &other.tags, &other.captured)
            && types.is_some_and(|(own, other)| own.ty == other.ty)
    }
}

/// What an event may write.
pub struct Clobber {
    /// All that other code can get to.
    pub is_everywhere: bool,
    pub has_errno: bool,
    pub passed: Vec<Term>,
    /// Its only place, where that is known.
    pub within: Option<Place>,
    pub tags: Rc<Tags>,
    pub captured: Captured,
}

#[derive(Clone)]
pub enum Change {
    Start,
    Write(Moment, Rc<Write>),
    Event(Moment, Rc<Clobber>),
    Merge(Term, [Moment; 2]),
    /// Any number of rounds of a loop, which began at the time `since` and in which the changes are taken to happen.
    Rounds {
        before: Moment,
        since: u32,
        changes: Rc<[Moment]>,
    },
}

#[derive(Clone, PartialEq, Eq)]
pub struct Query {
    pub place: Place,
    /// If it has none, any cells will do.
    pub ty: Option<LaneType>,
    pub tags: Rc<Tags>,
    pub captured: Captured,
}

/// Bytes that nothing is known about.
struct Chunk {
    range: std::ops::Range<i64>,
    bits: Term,
    /// A bit for each byte.
    poison: Term,
    born: u32,
    objects: FxHashMap<i64, Term>,
}

#[derive(Default)]
pub struct History {
    changes: Vec<(Change, u32)>,
    /// The moment that a write leads to from another, so that it is the same for both sides.
    written: FxHashMap<(Moment, *const Write), Moment>,
    chunks: FxHashMap<(Moment, Term, Term), Vec<Chunk>>,
    /// What a relation says that a place holds at the start of a round.
    pub held: FxHashMap<Moment, Vec<(Place, Cell)>>,
    /// Whether a place lies in a stack object.
    insides: FxHashMap<(Term, Place), Term>,
    /// How often a read has found a write.
    forwards: u64,
    /// The reads that took a loop to leave their bytes alone.
    pub passed: FxHashMap<Moment, Vec<Query>>,
}

/// What is already known of one read, by moment.
pub type Answers = FxHashMap<Moment, Vec<Cell>>;

impl History {
    pub fn add(&mut self, change: Change, born: u32) -> Moment {
        self.changes.push((change, born));
        self.changes.len() as Moment - 1
    }

    pub fn after(&mut self, moment: Moment, write: &Rc<Write>, born: u32) -> Moment {
        let key = (moment, Rc::as_ptr(write));
        let known = self.written.get(&key).copied();
        let next = known.unwrap_or_else(|| self.add(Change::Write(moment, write.clone()), born));
        *self.written.entry(key).or_insert(next)
    }

    /// The writes and events on the ways from `start` to the `ends`.
    pub fn between(&self, start: Moment, ends: impl Iterator<Item = Moment>) -> Vec<Moment> {
        let (mut found, mut seen, mut pending) = (Vec::new(), FxHashSet::default(), Vec::from_iter(ends));
        while let Some(moment) = pending.pop() {
            if moment <= start || !seen.insert(moment) {
                continue;
            }
            match &self.changes[moment as usize].0 {
                Change::Start => {}
                Change::Write(before, _) | Change::Event(before, _) => {
                    found.push(moment);
                    pending.push(*before);
                }
                Change::Merge(_, both) => pending.extend(both),
                Change::Rounds { before, changes, .. } => {
                    found.extend(changes.iter());
                    pending.push(*before);
                }
            }
        }
        found
    }

    /// Says what the rounds of a loop really change.
    pub fn close(&mut self, rounds: Moment, all: Rc<[Moment]>) {
        if let Change::Rounds { changes, .. } = &mut self.changes[rounds as usize].0 {
            *changes = all;
        }
    }
}

impl Simulation<'_> {
    pub fn may_overlap(&mut self, write: &Write, query: &Query) -> bool {
        !write.place.is_apart(&query.place)
            && !write.tags.excludes(&query.tags)
            && self.objects.may_meet((&write.place.object, &write.captured), (&query.place.object, &query.captured))
            && !write.place.is_out_of_range(&query.place)
    }

    /// Whether the write or the event at this moment may change what is read.
    pub fn may_change(&mut self, moment: Moment, query: &Query) -> bool {
        match self.history.changes[moment as usize].0.clone() {
            Change::Write(_, write) => self.may_overlap(&write, query),
            Change::Event(_, event) => {
                let read = (&query.place.object, &query.captured);
                let origins = self.objects.origins(&query.place.object);
                let is_known = origins.iter().any(|own| !self.objects.is_guarded(own) || event.captured.contains(own));
                let may_be_errno = event.has_errno && query.place.size <= ERRNO_SIZE;
                !event.within.as_ref().is_some_and(|place| place.is_apart(&query.place))
                    && !event.tags.excludes(&query.tags)
                    && ((event.is_everywhere || may_be_errno) && is_known
                        || event.passed.iter().any(|passed| self.objects.may_meet((passed, &event.captured), read)))
            }
            Change::Start | Change::Merge(..) | Change::Rounds { .. } => true,
        }
    }

    /// Cells that cover just the place, with offsets from its base.
    pub fn read(&mut self, start: Moment, query: &Query, answers: &mut Answers) -> Vec<Cell> {
        let moment = if self.objects.is_immutable(&query.place.object) { 0 } else { start };
        let cells = self.walk(moment, query, answers);
        let cells = match query.ty {
            Some(ty) => {
                vec![Cell { offset: query.place.offset, ty, datum: cells::assemble(&mut self.names, &cells, ty) }]
            }
            None => cells,
        };
        answers.insert(start, cells.clone());
        cells
    }

    /// Whether a read may give what the function itself has written.
    pub fn finds_write(&mut self, start: Moment, query: &Query) -> bool {
        let earlier = self.history.forwards;
        self.read(start, query, &mut Answers::default());
        self.history.forwards > earlier
    }

    fn walk(&mut self, mut moment: Moment, query: &Query, answers: &mut Answers) -> Vec<Cell> {
        let (place, mut key) = (&query.place, (0, query.place.object.clone(), query.place.base.clone()));
        loop {
            if let Some(known) = answers.get(&moment) {
                return known.clone();
            }
            let mut held = self.history.held.get(&moment).into_iter().flatten();
            if let Some((_, cell)) = held.find(|(own, cell)| own == place && query.ty == Some(cell.ty)) {
                return vec![cell.clone()];
            }
            key.0 = moment;
            let holds_it = |chunk: &Chunk| chunk.range.start <= place.offset && place.end() <= chunk.range.end;
            if self.history.chunks.get(&key).is_some_and(|chunks| chunks.iter().any(holds_it)) {
                return self.unknown(moment, query);
            }
            moment = match self.history.changes[moment as usize].0.clone() {
                Change::Write(before, write) if write.place.overlaps(place) => {
                    self.history.forwards += 1;
                    return self.forward(before, &write, query);
                }
                Change::Write(before, _) | Change::Event(before, _) if !self.may_change(moment, query) => before,
                Change::Write(before, write) if matches!(write.content, Content::Blank { .. }) => {
                    return self.past_lifetime_marker(before, &write, query, answers);
                }
                Change::Write(before, write) if self.stores_it_back(before, &write, query, answers) => before,
                Change::Rounds { before, since, changes } if self.passes(moment, since, &changes, query) => before,
                Change::Merge(selector, both) => {
                    let [then, otherwise] = both.map(|own| self.read(own, query, answers));
                    return cells::select(&mut self.names, &selector, &then, &otherwise);
                }
                change => {
                    if let Some((condition, arms)) = place.arms() {
                        let [then, otherwise] = arms.map(|arm| {
                            let shift = place.offset - arm.offset;
                            let cells =
                                self.read(moment, &Query { place: arm, ..query.clone() }, &mut Answers::default());
                            cells.into_iter().map(|cell| cell.moved(shift)).collect::<Vec<_>>()
                        });
                        return cells::select(&mut self.names, &condition, &then, &otherwise);
                    }
                    let initial = matches!(change, Change::Start).then(|| self.initial_cells(query)).flatten();
                    return initial.unwrap_or_else(|| self.unknown(moment, query));
                }
            };
        }
    }

    /// A marker blanks all of one object, so it changes all that is read or nothing.
    fn past_lifetime_marker(
        &mut self,
        before: Moment,
        write: &Write,
        query: &Query,
        answers: &mut Answers,
    ) -> Vec<Cell> {
        let (place, is_poison) = (&query.place, write.content == Content::Blank { is_poison: true });
        let born = self.names.birth(&place.base).max(self.names.birth(&place.object));
        let is_inside = match write.place.object == place.object {
            true => Term::truth(true),
            false => {
                let known = self.history.insides.entry((write.place.object.clone(), place.clone()));
                known.or_insert_with(|| self.names.born_at(born, 1)).clone()
            }
        };
        let older = self.read(before, query, answers);
        let is_inside = match &older[..] {
            [only] if write.revives && !is_inside.is_true() => is_inside.and(&only.datum.poison),
            _ => is_inside,
        };
        let blank = cells::blank(&mut self.names, place.range(), query.ty, &Term::truth(is_poison));
        cells::select(&mut self.names, &is_inside, &blank, &older)
    }

    /// Whether the write is of the one byte that the place holds, so that it makes no difference where it goes.
    fn stores_it_back(&mut self, before: Moment, write: &Write, query: &Query, answers: &mut Answers) -> bool {
        let (Content::Cells(cells), Some(ty)) = (&write.content, query.ty) else { return false };
        let is_loaded_byte =
            |cell: &Cell| cell.ty == ty && ty == LaneType::int(8) && cell.datum.bits.as_variable().is_some();
        matches!(&cells[..], [only] if is_loaded_byte(only) && self.read(before, query, answers)[0].datum == only.datum)
    }

    /// Whether a loop leaves the place alone. Only what is the same in all rounds can be held against its changes.
    fn passes(&mut self, rounds: Moment, since: u32, changes: &[Moment], query: &Query) -> bool {
        let mut is_old = |term: &Term| self.names.birth(term) < since;
        if !is_old(&query.place.base) || !is_old(&query.place.object) {
            return false;
        }
        let mut tags = Tags::clone(&query.tags);
        tags.excluded.retain(&mut is_old);
        if !tags.scopes.iter().all(|(_, scope)| is_old(scope)) {
            tags.scopes.clear();
        }
        let query = Query { tags: Rc::new(tags), ..query.clone() };
        let is_left_alone = changes.iter().all(|change| !self.may_change(*change, &query));
        let passed = self.history.passed.entry(rounds).or_default();
        if is_left_alone && !passed.contains(&query) {
            passed.push(query);
        }
        is_left_alone
    }

    /// The part that the write covers, between the parts that are older.
    fn forward(&mut self, before: Moment, write: &Write, query: &Query) -> Vec<Cell> {
        let place = &query.place;
        let common = place.offset.max(write.place.offset)..place.end().min(write.place.end());
        let older = |this: &mut Self, range: std::ops::Range<i64>| match range.is_empty() {
            true => Vec::new(),
            false => this.read(
                before,
                &Query { place: place.part(range), ty: None, ..query.clone() },
                &mut Answers::default(),
            ),
        };
        let mut all = older(self, place.offset..common.start);
        all.extend(match &write.content {
            Content::Cells(cells) => cells::slice(&mut self.names, cells.iter(), common.clone()),
            Content::Blank { is_poison } => {
                let ty = query.ty.filter(|_| common == place.range());
                cells::blank(&mut self.names, common.clone(), ty, &Term::truth(*is_poison))
            }
        });
        all.extend(older(self, common.end..place.end()));
        all
    }

    /// The variables for what the place holds at this moment.
    fn unknown(&mut self, moment: Moment, query: &Query) -> Vec<Cell> {
        let place = &query.place;
        let born = self.history.changes[moment as usize]
            .1
            .max(self.names.birth(&place.base))
            .max(self.names.birth(&place.object));
        let chunks = self.history.chunks.entry((moment, place.object.clone(), place.base.clone())).or_default();
        let (mut cells, mut offset) = (Vec::new(), place.offset);
        while offset < place.end() {
            let index = chunks.iter().position(|chunk| chunk.range.contains(&offset)).unwrap_or_else(|| {
                let later = chunks.iter().map(|chunk| chunk.range.start).filter(|start| *start > offset);
                let end = later.chain([place.end()]).min().unwrap_or(offset);
                let size = (end - offset) as u32;
                let (bits, poison) = (self.names.set(born, 8 * size), self.names.born_at(born, size));
                chunks.push(Chunk { range: offset..end, bits, poison, born, objects: FxHashMap::default() });
                chunks.len() - 1
            });
            let chunk = &mut chunks[index];
            let ty =
                query.ty.filter(|ty| offset == place.offset && place.end() <= chunk.range.end && ty.width % 8 == 0);
            let (ty, low) = (ty.unwrap_or(BYTE), (offset - chunk.range.start) as u32);
            let poison = chunk.poison.extract(low, ty.width / 8).is_zero().not();
            let object = match ty.kind {
                LaneKind::Int | LaneKind::Float(_) => Term::zero(ID_WIDTH),
                _ => {
                    let origin =
                        chunk.objects.entry(offset).or_insert_with(|| self.names.born_at(chunk.born, ID_WIDTH));
                    let address = chunk.bits.extract(8 * low, (chunk.bits.width() - 8 * low).min(64));
                    self.names.object_of_member(origin.clone(), &address)
                }
            };
            cells.push(Cell {
                offset,
                ty,
                datum: Datum { bits: chunk.bits.extract(8 * low, ty.width), poison, object },
            });
            offset += i64::from(ty.width / 8);
        }
        cells
    }
}
