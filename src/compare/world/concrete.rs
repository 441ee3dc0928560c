//! The world of one input. A generator, while there is one, makes up what is asked for the first time.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use crate::caveat::{Caveat, Caveats};
use crate::compare::input::NOTHING;
use crate::compare::input::generator::{Generator, Phase};
use crate::compare::input::{Datum, Given, Input, Region, Role, Slot, Spot};
use crate::compare::pair::globals::State;
use crate::compare::pair::{Pair, Side};
use crate::compare::world::{Extent, Stage};
use crate::domain::{BitVec, Bits, FloatFormat, Term};
use crate::lower::{Contract, LaneKind, LaneType, Promises, Shape};
use crate::memory::{FIRST_ESCAPED, Part, Place, Preparation, Question, Trait, World};

pub struct Concrete<'a> {
    pair: &'a Pair,
    pub input: Input,
    pub generator: Option<Generator<'a>>,
    /// The lane that the next questions are about.
    current: Given,
    /// The cell that the last byte came from, as the next is likely to.
    recent: Option<(Spot, Datum)>,
    /// For each object, the lowest and highest offset that had to be in bounds.
    needed: FxHashMap<u32, (i64, i64)>,
    pub caveats: Caveats,
}

impl<'a> Concrete<'a> {
    pub fn generated(pair: &'a Pair, input: Input, generator: Generator<'a>) -> Self {
        Self { generator: Some(generator), ..Self::bare(pair, input) }
    }

    /// Its answers do not depend on what was asked before.
    pub fn fixed(pair: &'a Pair, input: Input) -> Self {
        let mut world = Self::bare(pair, input);
        for (id, _) in pair.globals.iter().filter(|_| !pair.is_whole_program) {
            world.region(id);
        }
        world.caveats = Caveats::default();
        world
    }

    fn bare(pair: &'a Pair, input: Input) -> Self {
        Self {
            pair,
            input,
            generator: None,
            current: Given::NULL,
            recent: None,
            needed: FxHashMap::default(),
            caveats: Caveats::default(),
        }
    }

    pub fn enter(&mut self, phase: Phase) {
        self.generator.iter_mut().for_each(|generator| generator.phase = phase);
    }

    /// Makes up the arguments that are missing, as the start of an execution would. They are all numbers.
    pub fn draw_arguments(&mut self, contract: &Contract) {
        for (index, parameter) in (0..).zip(&contract.parameters) {
            for (lane, ty) in (0..).zip(&parameter.shape.lanes) {
                self.prepare_lane(Place::Argument { index, lane }, &[], *ty, &parameter.promises, 0);
            }
        }
    }

    /// Cuts each object down to what the executions so far have needed of it. It says whether any changed.
    pub fn tighten(&mut self) -> bool {
        let mut has_changed = false;
        for (id, region) in self.input.regions.iter_mut().filter(|(id, _)| self.pair.globals.get(**id).is_none()) {
            let (low, high) = self.needed.get(id).copied().unwrap_or_default();
            let tight = Region { start: low, size: high.abs_diff(low), ..*region };
            let skipped = tight.base().wrapping_sub(region.base());
            if skipped <= region.size && tight.size <= region.size - skipped && tight != *region {
                (*region, has_changed) = (tight, true);
            }
        }
        has_changed
    }

    fn region(&mut self, id: u32) -> Region {
        let Some(global) = self.pair.globals.get(id) else { return self.input.region(id) };
        if global.state == State::Incomparable && !(global.is_local && self.pair.keeps_constructors) {
            self.caveats.note(Caveat::IncomparableGlobal);
        }
        if !self.input.regions.contains_key(&id) {
            let role = if global.is_public || global.is_constant { Role::Ordinary } else { Role::Private };
            let least = Region { size: global.size, role, ..Region::default() };
            let wished = self.generator.as_mut().and_then(|generator| generator.global(&self.input, id, global, least));
            match wished.or_else(|| self.input.place(self.pair.space, least, global.align)) {
                Some(region) => _ = self.input.regions.insert(id, region),
                None => self.caveats.note(Caveat::CrowdedGlobals),
            }
        }
        self.input.region(id)
    }

    fn spot(&self, epoch: u32, object: u64, offset: u64) -> Spot {
        let object = object as u32;
        Spot { epoch, object, offset: self.input.region(object).start.wrapping_add(offset as i64) }
    }

    fn invent(&mut self, place: Place, spot: Option<Spot>, ty: LaneType, promises: &Promises, escaped: u32) -> Given {
        let Some(generator) = &mut self.generator else { return Given::zero(ty.width, ty.is_pointer()) };
        let value = match spot {
            Some(spot) => generator.cell(&mut self.input, spot, ty, promises),
            None => generator.lane(&mut self.input, place, ty, promises, escaped),
        };
        let object = value.object();
        self.region(object);
        if let Some(region) = self.input.regions.get_mut(&object).filter(|region| !region.is_hidden()) {
            region.role = Role::of(place, promises).unwrap_or(region.role);
        }
        value
    }

    fn prepare_lane(&mut self, place: Place, arguments: &[Term], ty: LaneType, promises: &Promises, escaped: u32) {
        let arguments = if arguments.is_empty() { Vec::new() } else { self.numbers(arguments).to_vec() };
        let slot = Slot { place, width: ty.width, is_pointer: ty.is_pointer(), arguments };
        let value = match self.input.lanes.get_mut(&slot) {
            Some(known) => {
                known.float = float_format(ty);
                known.value.clone()
            }
            None => {
                let value = self.invent(place, None, ty, promises, escaped);
                self.input.lanes.insert(slot, datum(value.clone(), ty));
                value
            }
        };
        if value == Given::Undef && self.pair.may_not_capture(place) {
            self.caveats.note(Caveat::UndefNotCaptured);
        }
        self.current = match value {
            Given::Pointer { object: 0, offset } if self.pair.may_not_capture(place) => {
                Given::Pointer { object: NOTHING, offset }
            }
            other => other,
        };
    }

    /// Bytes that are new get values of the type that they are read as.
    fn prepare_load(&mut self, first: Spot, shape: &Shape, promises: &Promises) {
        for piece in shape.pieces.iter().filter(|piece| piece.count == 1 || piece.lane.width % 8 == 0) {
            let size = piece.lane.width.div_ceil(8);
            for lane in 0..piece.count {
                let distance = piece.offset + u64::from(lane) * u64::from(size);
                let spot = Spot { offset: first.offset.wrapping_add(distance as i64), ..first };
                let last = Spot { offset: spot.offset.saturating_add((size - 1).into()), ..spot };
                if let Some(known) = self.input.cells.get_mut(&spot).filter(|known| known.width == piece.lane.width) {
                    known.float = known.float.or(float_format(piece.lane));
                } else if self.input.cell(spot).is_none() && self.input.cells.range(spot..=last).next().is_none() {
                    self.fill(spot, piece.lane, promises);
                }
            }
        }
    }

    fn fill(&mut self, spot: Spot, ty: LaneType, promises: &Promises) {
        if self.generator.as_ref().is_some_and(|generator| generator.fills_whole(&self.input, spot, ty)) {
            let width = ty.width.next_multiple_of(8);
            let value = match self.invent(Place::Memory { epoch: spot.epoch }, Some(spot), ty, promises, 0) {
                Given::Bits(bits) => Given::Bits(bits.resize(width, false)),
                Given::Among(members) => Given::Among(members.iter().map(|bits| bits.resize(width, false)).collect()),
                other => other,
            };
            self.input.cells.insert(spot, Datum { width, ..datum(value, ty) });
        }
    }

    /// The value of the cell that holds a byte, and the lowest bit of the byte in that.
    fn cell(&mut self, spot: Spot) -> Option<(&Given, u32)> {
        if self.recent.as_ref().is_none_or(|(start, datum)| spot.index_in(*start, datum).is_none()) {
            if self.input.cell(spot).is_none() {
                self.fill(spot, LaneType { kind: LaneKind::Byte, width: 8 }, &Promises::default());
            }
            let start = |index: u32| Spot { offset: spot.offset - i64::from(index), ..spot };
            self.recent = self.input.cell(spot).map(|(datum, index)| (start(index), datum.clone()));
        }
        let found = self.recent.as_ref().and_then(|(start, datum)| Some((datum, spot.index_in(*start, datum)?)));
        let (datum, index) = found?;
        let low = 8 * if self.pair.program(Side::Before).big_endian() { datum.width / 8 - 1 - index } else { index };
        Some((&datum.value, low))
    }

    fn byte(&mut self, spot: Spot, part: Part) -> u64 {
        let Some((value, low)) = self.cell(spot) else { return 0 };
        match (part, value) {
            (Part::Bits, Given::Bits(bits)) => bits.extract(low, 8).low_u64(),
            (Part::Bits, Given::Among(members)) => members[0].extract(low, 8).low_u64(),
            (Part::Undef, Given::Undef | Given::Among(_) | Given::AmongOffsets { .. }) => 1,
            (
                Part::Bits,
                &Given::Pointer { object, offset } | &Given::AmongOffsets { object, offsets: [offset, _] },
            ) => self.input.region(object).origin.wrapping_add_signed(offset).unbounded_shr(low) & 0xff,
            (Part::Poison, value) => (*value == Given::Poison).into(),
            (Part::Object, value) => value.object().into(),
            _ => 0,
        }
    }

    fn lane_part(&self, part: Part, width: u32) -> BitVec {
        let number = |value: u64| BitVec::constant(width, value.into());
        match (part, &self.current) {
            (Part::Bits, Given::Bits(bits)) => bits.clone(),
            (
                Part::Bits,
                &Given::Pointer { object, offset } | &Given::AmongOffsets { object, offsets: [offset, _] },
            ) => number(offset.wrapping_sub(self.input.region(object).start) as u64),
            (Part::Bits, Given::Among(members)) => members[0].clone(),
            (Part::Poison, Given::Poison)
            | (Part::Undef, Given::Undef | Given::Among(_) | Given::AmongOffsets { .. }) => number(1),
            (Part::Object, value) => number(value.object().into()),
            _ => number(0),
        }
    }

    fn has(&mut self, object: u32, asked: Trait) -> bool {
        let role = self.region(object).role;
        match (asked, self.pair.globals.get(object)) {
            _ if object == 0 || object == NOTHING => false,
            (Trait::Hidden, _) => self.input.region(object).is_hidden(),
            (Trait::ReadOnly, Some(global)) => global.is_constant,
            (Trait::Heap, Some(_)) => false,
            (Trait::ReadOnly, None) if role == Role::NoAliasResult => false,
            (Trait::Heap, None) if role == Role::Lasting => false,
            _ => self.fact(Question::Has(asked), &[object.into()]) != 0,
        }
    }

    fn fact(&mut self, question: Question, arguments: &[u64]) -> u64 {
        let key = (question, arguments.to_vec());
        if let Some(known) = self.input.facts.get(&key) {
            return *known;
        }
        let Some(generator) = &mut self.generator else { return 0 };
        let answer = generator.fact(&self.input, question, arguments);
        self.input.facts.insert(key, answer);
        answer
    }

    #[inline(never)]
    fn answer(&mut self, question: Question, arguments: &[Term], width: u32) -> Term {
        if let (Question::Lane(place, Part::Member), [arguments @ .., selector]) = (question, arguments) {
            let set = match (place, &self.numbers(arguments)[..]) {
                (Place::Memory { epoch }, &[object, offset]) => self.cell(self.spot(epoch, object, offset)),
                _ => Some((&self.current, 0)),
            };
            return match set.map(|(set, low)| (set.clone(), low)) {
                Some((Given::AmongOffsets { object, offsets }, low)) => {
                    // Memory holds the address, and a lane the distance from the start of the object.
                    let region = self.input.region(object);
                    let zero = if matches!(place, Place::Memory { .. }) {
                        region.origin
                    } else {
                        region.start.wrapping_neg() as u64
                    };
                    let bits = |offset| BitVec::constant(128, zero.wrapping_add_signed(offset).into());
                    member(&Given::Among(offsets.map(bits).into()), low, selector)
                }
                Some((set, low)) => member(&set, low, selector),
                None => Term::zero(width),
            };
        }
        let answer = match (question, &self.numbers(arguments)[..]) {
            (Question::Lane(Place::Memory { epoch }, part), &[object, offset]) => {
                self.byte(self.spot(epoch, object, offset), part)
            }
            (Question::Lane(_, part), _) => return self.lane_part(part, width).into(),
            (Question::Base, &[object]) => self.region(object as u32).base(),
            (Question::Size, &[object]) => self.region(object as u32).size,
            (Question::Has(asked), &[object]) => self.has(object as u32, asked).into(),
            (Question::ObjectAt, &[address]) => self.object_at(address).into(),
            (Question::Overwrites { .. }, &[object, offset]) => {
                self.fact(question, &[object, self.spot(0, object, offset).offset as u64])
            }
            // A callee that does the same for all arguments is monotone, whatever refines them.
            (Question::PureBehaviour { .. }, _) => self.fact(question, &[]),
            (_, arguments) => self.fact(question, arguments),
        };
        Term::constant(width, answer.into())
    }

    fn object_at(&mut self, address: u64) -> u32 {
        let found = self.input.regions.iter().find(|(_, region)| region.contains(address)).map(|(id, _)| *id);
        let id = found.or_else(|| self.generator.as_mut()?.object_at(&mut self.input, address)).unwrap_or(0);
        if self.region(id).is_hidden() {
            self.caveats.note(Caveat::UnexposedObject);
        }
        // Such a pointer loads as one from `inttoptr`, so it can do more once it has been stored.
        let is_near = |bare: u64| bare.abs_diff(address) <= self.input.region(id).size;
        if !self.pair.space.null_is_valid && self.input.bare_arguments().any(is_near) {
            self.caveats.note(Caveat::BarePointer);
        }
        id
    }

    #[inline]
    fn numbers(&mut self, arguments: &[Term]) -> SmallVec<[u64; 4]> {
        let mut numbers = SmallVec::new();
        for argument in arguments {
            let Some(number) = argument.as_u64() else {
                self.caveats.note(Caveat::ChoiceInQuestion);
                return SmallVec::from_elem(0, arguments.len());
            };
            numbers.push(number);
        }
        numbers
    }
}

fn datum(value: Given, ty: LaneType) -> Datum {
    Datum { value, width: ty.width, float: float_format(ty) }
}

fn float_format(ty: LaneType) -> Option<FloatFormat> {
    if let LaneKind::Float(format) = ty.kind { Some(format) } else { None }
}

/// How the member of a set that `selector` picks differs from the first, in as many bits as it has from `low` up.
fn member(set: &Given, low: u32, selector: &Term) -> Term {
    let Given::Among(members) = set else { return selector.clone() };
    let differences =
        (0..).zip(members).skip(1).map(|(index, own)| (index, own.xor(&members[0]).extract(low, selector.width())));
    let picker = selector.trunc(members.len().next_power_of_two().ilog2().min(selector.width()));
    differences
        .fold(selector.like(0), |others, (index, own)| picker.equals(&picker.like(index)).select(&own.into(), &others))
}

impl World for Concrete<'_> {
    fn ask(&mut self, question: Question, arguments: &[Term], width: u32) -> Term {
        match question {
            Question::Lane(Place::Argument { .. }, part) if part != Part::Member => self.lane_part(part, width).into(),
            _ => self.answer(question, arguments, width),
        }
    }

    fn prepare(&mut self, preparation: Preparation) {
        match preparation {
            Preparation::Lane { place, arguments, ty, promises, escaped } => {
                self.prepare_lane(place, arguments, ty, promises, escaped)
            }
            Preparation::Load { epoch, object, offset, shape, promises } => {
                if let (Some(object), Some(offset)) = (object.as_u64(), offset.as_u64())
                    && (epoch > 0 || self.is_the_inputs(object as u32))
                {
                    self.prepare_load(self.spot(epoch, object, offset), shape, promises);
                }
            }
            Preparation::Behaviour { question, required, forbidden, .. } => {
                if let Some(generator) = &mut self.generator {
                    let invent = || generator.behaviour(question, required, forbidden).bits().into();
                    self.input.facts.entry((question, Vec::new())).or_insert_with(invent);
                }
            }
            Preparation::Extent { object, offset, size } => {
                if let (Some(object), Some(offset)) = (object.as_u64(), offset.as_u64())
                    && offset <= self.input.region(object as u32).size
                {
                    let low = self.spot(0, object, offset).offset;
                    let high = low.saturating_add_unsigned(size);
                    let needed = self.needed.entry(object as u32).or_insert((low, high));
                    *needed = (needed.0.min(low), needed.1.max(high));
                }
            }
            Preparation::Loud { callee } => {
                if self.generator.is_some() {
                    self.input.facts.entry((Question::IsQuiet { callee }, Vec::new())).or_insert(0);
                }
            }
            Preparation::Free { object } => {
                if let Some(object) = object.as_u64().filter(|_| self.generator.is_some()) {
                    self.input.facts.entry((Question::Has(Trait::Heap), vec![object])).or_insert(1);
                }
            }
        }
    }

    fn is_symbolic(&self) -> bool {
        false
    }

    fn global(&self, name: &str) -> u32 {
        self.pair.globals.id(name)
    }

    fn global_name(&self, id: u32) -> Option<&str> {
        self.pair.globals.name(id)
    }

    fn starts_initialized(&self, id: u32) -> bool {
        self.pair.globals.starts_initialized(id)
    }

    fn twins(&self, id: u32) -> &[u32] {
        self.pair.globals.twins(id)
    }
}

impl Concrete<'_> {
    /// Whether the first contents of an object can be the input's to say.
    fn is_the_inputs(&self, object: u32) -> bool {
        object < FIRST_ESCAPED
            && self.pair.globals.get(object).is_none_or(|own| !own.is_constant || own.is_open_ended)
            && !self.starts_initialized(object)
    }
}

impl Stage for Concrete<'_> {
    fn extents(&self) -> Vec<Extent> {
        let number = |value: u64| Term::constant(64, value.into());
        self.input.regions.values().map(|region| (number(region.base()), number(region.size))).collect()
    }

    fn is_unreachable(&self, object: &Term) -> bool {
        object.as_u64().is_some_and(|id| self.input.region(id as u32).role == Role::NoAliasResult)
    }
}
