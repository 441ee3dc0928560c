//! The world of one input, with a variable in place of each number and address, and the way back to an input.
//!
//! What is poison or undef, and which object a pointer is based on, stays as the input has it.

use indexmap::IndexMap;
use rand::Rng;
use rand::seq::IteratorRandom;
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::graph::{Value, Values, part_variable};
use super::nudge::Change;
use crate::compare::input::{Datum, Given, Input, Slot, Spot};
use crate::compare::pair::Pair;
use crate::compare::world::concrete::Concrete;
use crate::compare::world::{Extent, Stage};
use crate::domain::{BitVec, Bits, Term};
use crate::lower::Promises;
use crate::memory::{Behaviour, FIRST_ESCAPED, Part, Place, Preparation, Question, World};

#[derive(Clone, PartialEq, Eq, Hash)]
enum Key {
    Lane(Place, u32, Vec<u64>),
    Cell(u32, u32, i64),
    Ending(Question),
}

/// Where the input keeps a part.
enum Home {
    Lane(Slot),
    Cell(Spot),
    /// Whether an unknown call unwinds, with its behaviour if not and if so.
    Ending(Question, [Behaviour; 2]),
}

struct Variable {
    term: Term,
    home: Home,
    /// Whether nothing was promised of it that another pointer's object could break.
    may_share: bool,
}

pub struct Shadow<'a> {
    pair: &'a Pair,
    inner: Concrete<'a>,
    parts: IndexMap<Key, Variable, FxBuildHasher>,
    values: Values,
    /// The lane that the next questions are about.
    lane: Option<Slot>,
    may_share: bool,
    /// For an unknown call that may unwind, what it has to do otherwise.
    otherwise: Option<Behaviour>,
    /// By the offset of each access, its object and size.
    accesses: FxHashMap<Term, (u32, u64)>,
}

impl<'a> Shadow<'a> {
    pub fn new(pair: &'a Pair, inner: Concrete<'a>) -> Self {
        let (parts, values, accesses) = Default::default();
        Self { pair, inner, parts, values, lane: None, may_share: false, otherwise: None, accesses }
    }

    pub fn values(&self) -> Values {
        self.values.clone()
    }

    pub fn is_offset(&self, term: &Term) -> bool {
        self.accesses.contains_key(term)
    }

    fn value_of(&self, datum: &Datum) -> Option<Value> {
        match datum.value {
            Given::Bits(ref bits) => Some(Value { bits: bits.clone(), is_pointer: false }),
            Given::Pointer { object, offset }
                if object < FIRST_ESCAPED && datum.width == self.pair.space.pointer_width =>
            {
                let address = self.inner.input.region(object).origin.wrapping_add_signed(offset);
                Some(Value { bits: BitVec::constant(datum.width, address.into()), is_pointer: true })
            }
            _ => None,
        }
    }

    fn variable(&mut self, key: Key, new: impl FnOnce(&Self) -> Option<(Home, Value)>) -> Option<Term> {
        if let Some(known) = self.parts.get(&key) {
            return Some(known.term.clone());
        }
        let (home, value) = new(self)?;
        let term = part_variable(self.parts.len(), value.bits.width());
        self.values.borrow_mut().push(value);
        self.parts.insert(key, Variable { term: term.clone(), home, may_share: self.may_share });
        Some(term)
    }

    /// For a pointer, its offset in its object.
    fn lane_bits(&mut self) -> Option<Term> {
        let slot = self.lane.clone()?;
        let datum = self.inner.input.lanes.get(&slot)?.clone();
        let key = Key::Lane(slot.place, slot.width, slot.arguments.clone());
        let variable = self.variable(key, |world| Some((Home::Lane(slot), world.value_of(&datum)?)))?;
        Some(variable.sub(&variable.like(self.inner.input.region(datum.value.object()).base().into())))
    }

    fn byte_bits(&mut self, epoch: u32, object: u32, offset: u64) -> Option<Term> {
        let spot = Spot { epoch, object, offset: self.inner.input.region(object).start.wrapping_add(offset as i64) };
        let index = self.inner.input.cell(spot).filter(|_| self.pair.globals.may_hold_anything(object))?.1;
        let start = Spot { offset: spot.offset - i64::from(index), ..spot };
        let new = |world: &Self| Some((Home::Cell(start), world.value_of(world.inner.input.cells.get(&start)?)?));
        let variable = self.variable(Key::Cell(epoch, object, start.offset), new)?;
        let is_big_endian = self.pair.program(crate::compare::Side::Before).big_endian();
        Some(variable.extract(8 * if is_big_endian { variable.width() / 8 - 1 - index } else { index }, 8))
    }

    fn ending(&mut self, question: Question, answer: &Term) -> Option<Term> {
        let given = Behaviour::from_bits_truncate(answer.as_u64()? as u16);
        let ways =
            [(given - Behaviour::UNWINDS) | self.otherwise?, (given - Behaviour::NEVER_RETURNS) | Behaviour::UNWINDS];
        let bits = BitVec::truth(given.contains(Behaviour::UNWINDS) && !given.contains(Behaviour::NEVER_RETURNS));
        let new = |_: &Self| Some((Home::Ending(question, ways), Value { bits, is_pointer: false }));
        let unwinds = self.variable(Key::Ending(question), new)?;
        let [returning, unwinding] = ways.map(|way| answer.like(way.bits().into()));
        let differing = returning.xor(&unwinding).and(&unwinds.sext(answer.width()));
        Some(returning.xor(&differing))
    }

    /// The input with these parts changed. Nothing, if a pointer would have to lead where none can.
    pub fn changed(&self, change: &Change) -> Option<Input> {
        let mut input = self.inner.input.clone();
        for (part, bits) in &change.parts {
            let variable = &self.parts[*part];
            if let Home::Ending(question, ways) = variable.home {
                input.facts.insert((question, Vec::new()), ways[usize::from(bits.is_true())].bits().into());
                continue;
            }
            let datum = datum_at(&mut input, &variable.home)?;
            match (&datum.value, self.object_at(bits.low_u64())) {
                (Given::Bits(_), _) => datum.value = Given::Bits(bits.clone()),
                _ if !bits.is_true() => datum.value = Given::NULL,
                (old, Some((object, offset))) => {
                    let is_shared = variable.may_share && self.is_public(object);
                    let stays =
                        object == old.object() && !matches!(variable.home, Home::Lane(_) if !variable.may_share);
                    (is_shared || stays).then(|| datum.value = Given::Pointer { object, offset })?;
                }
                (_, None) => forget(&mut input, &variable.home),
            }
        }
        change.numbers.iter().for_each(|(offset, old, new)| _ = self.carry(&mut input, offset, old, new));
        Some(input)
    }

    /// Copies what an access read to where it now goes, so that the execution keeps to its way.
    fn carry(&self, input: &mut Input, offset: &Term, old: &BitVec, new: &BitVec) -> Option<()> {
        let &(object, size) = self.accesses.get(offset)?;
        let region = input.region(object);
        let from = Spot { epoch: 0, object, offset: region.start.wrapping_add(old.low_u64() as i64) };
        let (object, offset) = self.object_at(region.base().wrapping_add(new.low_u64()))?;
        let (to, last) = (Spot { epoch: 0, object, offset }, offset.checked_add_unsigned(size - 1)?);
        let datum = input.cells.get(&from).filter(|datum| u64::from(datum.width) == 8 * size)?.clone();
        let is_vacant =
            input.cell(to).is_none() && input.cells.range(to..=Spot { offset: last, ..to }).next().is_none();
        let is_plain = self.pair.globals.get(object).is_none();
        (is_vacant && is_plain).then(|| _ = input.cells.insert(to, datum))
    }

    /// The input without one of these parts that is a pointer to no object, so that it gets one.
    pub fn with_new_object(&self, parts: &[usize], random: &mut impl Rng) -> Option<Input> {
        let values = self.values.borrow();
        let is_bare =
            |part: &&usize| values[**part].is_pointer && self.object_at(values[**part].bits.low_u64()).is_none();
        let part = parts.iter().filter(is_bare).choose(random)?;
        let mut input = self.inner.input.clone();
        forget(&mut input, &self.parts[*part].home);
        Some(input)
    }

    /// With the offset from its origin.
    fn object_at(&self, address: u64) -> Option<(u32, i64)> {
        let (object, region) =
            self.inner.input.regions.iter().find(|(_, own)| address.wrapping_sub(own.base()) <= own.size)?;
        Some((*object, address.wrapping_sub(region.origin) as i64))
    }

    fn is_public(&self, object: u32) -> bool {
        !self.inner.input.region(object).is_hidden() && self.pair.globals.get(object).is_none_or(|own| own.is_public)
    }

    fn note_promises(&mut self, promises: &Promises) {
        self.may_share = !promises.fresh && promises.dereferenceable + promises.dereferenceable_or_null == 0;
    }
}

fn datum_at<'i>(input: &'i mut Input, home: &Home) -> Option<&'i mut Datum> {
    match home {
        Home::Lane(slot) => input.lanes.get_mut(slot),
        Home::Cell(spot) => input.cells.get_mut(spot),
        Home::Ending(..) => None,
    }
}

/// It is made up again when it is asked for.
fn forget(input: &mut Input, home: &Home) {
    match home {
        Home::Lane(slot) => _ = input.lanes.remove(slot),
        Home::Cell(spot) => _ = input.cells.remove(spot),
        Home::Ending(..) => {}
    }
}

impl World for Shadow<'_> {
    fn ask(&mut self, question: Question, arguments: &[Term], width: u32) -> Term {
        let answer = self.inner.ask(question, arguments, width);
        let open = match (question, arguments) {
            (Question::Lane(Place::Memory { epoch }, Part::Bits), [object, offset]) => {
                let place = object.as_u64().zip(offset.as_u64());
                place.and_then(|(object, offset)| self.byte_bits(epoch, object as u32, offset))
            }
            (Question::Lane(_, Part::Bits), _) => self.lane_bits(),
            (Question::Behaviour { .. }, _) => self.ending(question, &answer),
            _ => None,
        };
        open.filter(|open| open.width() == width).unwrap_or(answer)
    }

    fn prepare(&mut self, preparation: Preparation) {
        match preparation {
            Preparation::Lane { place, arguments, ty, promises, .. } => {
                let arguments: Option<Vec<u64>> = arguments.iter().map(Term::as_u64).collect();
                self.lane =
                    arguments.map(|arguments| Slot { place, width: ty.width, is_pointer: ty.is_pointer(), arguments });
                self.note_promises(promises);
            }
            Preparation::Load { promises, .. } => self.note_promises(promises),
            Preparation::Behaviour { required, forbidden, .. } => {
                self.otherwise =
                    (!forbidden.contains(Behaviour::UNWINDS)).then_some(required & Behaviour::NEVER_RETURNS);
            }
            Preparation::Extent { object, offset, size } if size > 0 && !offset.is_constant() => {
                self.accesses.extend(object.as_u64().map(|object| (offset.clone(), (object as u32, size))));
            }
            _ => {}
        }
        self.inner.prepare(preparation);
    }

    fn is_symbolic(&self) -> bool {
        false
    }

    fn global(&self, name: &str) -> u32 {
        self.inner.global(name)
    }

    fn global_name(&self, id: u32) -> Option<&str> {
        self.inner.global_name(id)
    }

    fn starts_initialized(&self, id: u32) -> bool {
        self.inner.starts_initialized(id)
    }

    fn twins(&self, id: u32) -> &[u32] {
        self.inner.twins(id)
    }
}

impl Stage for Shadow<'_> {
    fn extents(&self) -> Vec<Extent> {
        self.inner.extents()
    }

    fn is_unreachable(&self, object: &Term) -> bool {
        self.inner.is_unreachable(object)
    }
}
