//! Makes up an input piece by piece, as an execution asks for it.
//!
//! BEFORE asks first, and mostly gets what its promises need. What only AFTER asks for is hostile.
//! A model from the symbolic search, where there is one, has the first word.

mod likely;

use std::hash::{BuildHasher, Hash};

use rand::Rng;
use rand::seq::{IndexedRandom, IteratorRandom};
use rand_xoshiro::Xoshiro256PlusPlus;
use rustc_hash::FxBuildHasher;

use super::values::Values;
use super::{Given, Input, Region, Role, Spot};
use crate::compare::Settings;
use crate::compare::analysis::hints::Hints;
use crate::compare::analysis::variables::Held;
use crate::compare::input::NOTHING;
use crate::compare::input::guide::Guide;
use crate::compare::pair::globals::Shared;
use crate::compare::pair::{Pair, Side};
use crate::domain::{BitVec, Bits};
use crate::lower::{LaneType, Promises};
use crate::memory::{Behaviour, FIRST_ESCAPED, Part, Place, Question, Trait};
use crate::memory::{DENORMAL_MODES, ROUNDING_MODES};

const MAX_OBJECTS: usize = 120;
/// How much larger than it is declared a global may turn out to be.
const GLOBAL_ROOM: u64 = 1 << 20;
/// From this event on unknown code does not return if it need not, which ends a loop around a call.
const LATE_EVENT: u32 = 48;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Phase {
    /// BEFORE's first execution, which says what objects there are.
    Discovery,
    Before,
    After,
}

/// How hostile the parts are that are made up.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mood {
    Any,
    /// Nothing is poison or undef, and little is unusual.
    Mild,
    /// Each pointer has its own object, numbers are small, and unknown code returns and writes little.
    Calm,
}

pub struct Generator<'a> {
    pair: &'a Pair,
    hints: &'a Hints,
    settings: &'a Settings,
    guide: Option<Guide<'a>>,
    values: Values<'a>,
    pub phase: Phase,
    /// The chance that a lane is poison or undef.
    undefined: f64,
    pub gives_undef: bool,
    /// The chance that a pointer is null or shares an object, and that unknown code does something rare.
    unusual: f64,
    /// How far an object reaches each way at first. It is cut down once BEFORE has shown what it needs.
    room: u64,
    /// Whether unknown code leaves alone all that it is not passed, so that no promise about aliasing is in doubt.
    is_calm: bool,
    salt: u64,
    mood: Mood,
    /// The chance that a pointer beside another is the other end of a range.
    ranges: f64,
}

impl<'a> Generator<'a> {
    pub fn new(
        pair: &'a Pair,
        hints: &'a Hints,
        settings: &'a Settings,
        guide: Option<Guide<'a>>,
        mut random: Xoshiro256PlusPlus,
    ) -> Self {
        let undefined = [0.0, 0.0, 0.0, 0.0, 0.05, 0.2, 0.5][random.random_range(0..7)];
        let unusual = [0.0, 0.1, 0.25, 0.5][random.random_range(0..4)];
        // Narrow pointers have room for many small objects or for a few large ones.
        let bits = pair.space.narrowest_index.min(47);
        let spare_bits = if bits < 32 { random.random_range(3..=11) } else { 11 };
        let room = 1 << bits.saturating_sub(spare_bits).max(3);
        let (salt, phase, is_calm) = (random.random(), Phase::Discovery, random.random_bool(0.25));
        Self {
            pair,
            hints,
            settings,
            guide,
            values: Values::new(random, hints),
            phase,
            undefined,
            gives_undef: settings.undef_inputs,
            unusual,
            room,
            is_calm,
            salt,
            mood: Mood::Any,
            ranges: 0.0,
        }
    }

    pub fn in_mood(mut self, mood: Mood) -> Self {
        self.mood = mood;
        self.ranges = if self.hints.has_ranges && self.values.chance(0.5) {
            [0.4, 0.95][self.values.random.random_range(0..2)]
        } else {
            0.0
        };
        match mood {
            Mood::Any => {}
            Mood::Mild => (self.undefined, self.unusual) = (0.0, 0.1),
            Mood::Calm => {
                (self.undefined, self.unusual) = (0.0, 0.0);
                self.is_calm = self.values.chance(0.6);
                self.values.calm_down();
            }
        }
        self
    }

    /// An argument or an answer. `escaped` local objects are known to unknown code.
    pub fn lane(&mut self, input: &mut Input, place: Place, ty: LaneType, promises: &Promises, escaped: u32) -> Given {
        let Some(guide) = self.guide.filter(|_| !matches!(place, Place::Pure { .. })) else {
            if let Some(likely) = self.likely_argument(input, place, ty, promises) {
                return likely;
            }
            return self.random_lane(input, place, ty, promises, escaped);
        };
        let bits = guide.ask(Question::Lane(place, Part::Bits), &[], ty.width);
        if guide.says(Question::Lane(place, Part::Poison), &[]) {
            Given::Poison
        } else if let Some(set) = guide.set(place, &[], ty.width) {
            if ty.is_pointer() { Given::Undef } else { set }
        } else if ty.is_pointer() {
            let object = guide.object(place, &[]);
            let object = if object.wrapping_sub(FIRST_ESCAPED) < escaped && !promises.fresh {
                object
            } else {
                self.adopt(input, place, object, promises)
            };
            Given::Pointer { object, offset: bits.resize(64, true).low_u64() as i64 }
        } else {
            Given::Bits(bits)
        }
    }

    /// Whether one value can fill all the bytes of a lane, or each byte needs its own.
    pub fn fills_whole(&self, input: &Input, spot: Spot, ty: LaneType) -> bool {
        let Some(guide) = self.guide else { return true };
        let poison = guide.bytes(input, spot, ty.width.div_ceil(8), Part::Poison);
        let has_undef = || guide.bytes(input, spot, ty.width.div_ceil(8), Part::Undef).iter().any(BitVec::is_true);
        poison.iter().all(|byte| *byte == poison[0]) && (ty.width == 8 || poison[0].is_true() || !has_undef())
    }

    pub fn cell(&mut self, input: &mut Input, spot: Spot, ty: LaneType, promises: &Promises) -> Given {
        let place = Place::Memory { epoch: spot.epoch };
        if let Some(stored) = self.stored_value(spot, ty) {
            return stored;
        }
        let Some(guide) = self.guide else {
            let likely = self.likely_cell(input, spot, ty, promises);
            return likely.unwrap_or_else(|| self.random_lane(input, place, ty, promises, 0));
        };
        let big_endian = self.pair.program(Side::Before).big_endian();
        let bytes = guide.bytes(input, spot, ty.width.div_ceil(8), Part::Bits).into_iter();
        let bits = bytes.reduce(|first, next| if big_endian { first.concat(&next) } else { next.concat(&first) });
        let set = guide.set(place, &Guide::byte(input, spot), 8);
        match bits {
            _ if guide.bytes(input, spot, 1, Part::Poison)[0].is_true() => Given::Poison,
            _ if set.is_some() => set.unwrap_or(Given::Undef),
            Some(address) if ty.is_pointer() => {
                let object = self.adopt(input, place, guide.object(place, &Guide::byte(input, spot)), promises);
                let origin = if object == 0 { 0 } else { guide.region(object).origin };
                Given::Pointer { object, offset: address.low_u64().wrapping_sub(origin) as i64 }
            }
            bits => bits.map_or(Given::Poison, Given::Bits),
        }
    }

    /// What the module stores in an internal variable, where a pass can know that it stores nothing else or by chance.
    fn stored_value(&mut self, spot: Spot, ty: LaneType) -> Option<Given> {
        let global = self.pair.globals.get(spot.object).filter(|own| own.size == u64::from(ty.width.div_ceil(8)))?;
        let known = global.known_stores.as_ref().filter(|_| (spot.epoch, spot.offset) == (0, 0))?;
        let is_bound = !known.has_others || self.guide.is_none() && self.values.chance(0.5);
        Some(match known.values.choose(&mut self.values.random).filter(|_| is_bound)? {
            Held::Bits(bits) => Given::Bits(bits.resize(ty.width, false)),
            Held::Null => Given::NULL,
            Held::Address(name) => {
                Given::Pointer { object: Some(self.pair.globals.id(name)).filter(|id| *id != 0)?, offset: 0 }
            }
        })
    }

    /// All values, or two that differ within one byte.
    fn undef(&mut self, ty: LaneType, promises: &Promises, is_argument: bool) -> Given {
        if ty.is_pointer() || ty.width == 1 || self.values.chance(0.6) {
            return Given::Undef;
        }
        let first = self.values.draw(ty, promises, is_argument);
        let highest = if self.values.chance(0.7) { ty.width.min(4) } else { ty.width };
        let bit = first.like(1).shl(&first.like(self.values.random.random_range(0..highest).into()));
        Given::Among(vec![first.and(&bit.not()), first.or(&bit)])
    }

    /// An execution on undef takes ten times as long as another.
    fn is_worth_undef(&mut self, place: Place) -> bool {
        let Place::Argument { index, .. } = place else { return true };
        self.pair.used_once.get(index as usize) != Some(&true) || self.values.chance(0.1)
    }

    /// Two places in a new object, both as aligned as any access asks for.
    fn pointer_set(&mut self, input: &mut Input, promises: &Promises) -> Given {
        let (object, align) = (self.new_object(input, promises), self.hints.alignments.last().map_or(1, |own| *own));
        let (origin, step) = (input.region(object).origin, align.max(if self.values.chance(0.7) { 1 } else { 0x40 }));
        if object == 0 || step > 0x80 {
            return Given::Undef;
        }
        Given::AmongOffsets { object, offsets: [0, (origin ^ step).wrapping_sub(origin) as i64] }
    }

    /// The model's object, unless no real input could have it here.
    fn adopt(&mut self, input: &mut Input, place: Place, object: u32, promises: &Promises) -> u32 {
        let must_be_new = promises.fresh && !matches!(place, Place::Argument { .. });
        let is_available = match (self.pair.globals.get(object), input.regions.get(&object)) {
            _ if object == 0 => return 0,
            _ if object >= NOTHING => false,
            (Some(global), _) => global.is_public && !must_be_new,
            (None, Some(region)) => region.role != Role::NoAliasResult && !must_be_new,
            (None, None) => {
                let wished = self.guide.map(|guide| guide.region(object)).unwrap_or_default();
                let placed =
                    Some(wished).filter(|wished| input.has_room(self.pair.space, object, wished) && !must_be_new);
                let placed =
                    placed.or_else(|| input.place(self.pair.space, wished, 1 << wished.origin.trailing_zeros().min(8)));
                placed.is_some_and(|region| input.regions.insert(object, region).is_none())
            }
        };
        if is_available { object } else { self.new_object(input, promises) }
    }

    fn random_lane(
        &mut self,
        input: &mut Input,
        place: Place,
        ty: LaneType,
        promises: &Promises,
        escaped: u32,
    ) -> Given {
        let is_argument = matches!(place, Place::Argument { .. });
        let chance = match self.phase {
            Phase::After if self.undefined > 0.0 => 0.5,
            _ if promises.needs_defined() => 0.0,
            _ if ty.is_pointer() || !is_argument => self.undefined / 2.0,
            _ => self.undefined,
        };
        if self.values.chance(chance) {
            let is_undef = self.gives_undef && self.values.chance(0.5);
            if is_undef && self.is_worth_undef(place) {
                if ty.is_pointer() && self.values.chance(0.5) {
                    return self.pointer_set(input, promises);
                }
                return self.undef(ty, promises, is_argument);
            }
            if !is_undef && self.settings.poison_inputs {
                return Given::Poison;
            }
        }
        if ty.is_pointer() {
            self.random_pointer(input, place, promises, escaped)
        } else {
            Given::Bits(self.values.draw(ty, promises, is_argument))
        }
    }

    fn random_pointer(&mut self, input: &mut Input, place: Place, promises: &Promises, escaped: u32) -> Given {
        // Chains of pointers have to end.
        let is_chained = !matches!(place, Place::Argument { .. }) && self.unusual > 0.0;
        let null = if is_chained { input.regions.len() as f64 / 40.0 } else { 0.0 };
        if !promises.nonnull
            && promises.dereferenceable == 0
            && self.values.chance((null + self.unusual / 2.0).min(1.0))
        {
            let offset = if self.values.chance(0.85) { 0 } else { self.values.integer(64).low_u64() as i64 };
            return Given::Pointer { object: 0, offset };
        }
        if escaped > 0
            && self.mood != Mood::Calm
            && !promises.fresh
            && matches!(place, Place::Answer { .. })
            && self.values.chance(0.4)
        {
            return Given::Pointer { object: FIRST_ESCAPED + self.values.random.random_range(0..escaped), offset: 0 };
        }
        if !promises.fresh && self.values.chance(1.5 * self.unusual) {
            // A store to a constant is UB, so those are rarer.
            let takes_constants = self.values.chance(0.3);
            let globals = &self.pair.globals;
            let public = globals.public().filter(|(_, global)| takes_constants || !global.is_constant);
            let shared = input.regions.iter().filter(|(id, own)| globals.get(**id).is_none() && !own.is_hidden());
            let candidates = public.map(|(id, _)| id).chain(shared.map(|(id, _)| *id));
            if let Some(object) = candidates.choose(&mut self.values.random) {
                let stride = *self.hints.alignments.choose(&mut self.values.random).unwrap_or(&1) as i64;
                let steps = [0, 0, 0, 0, 1, 1, -1, 2, 3, 4, -2, 8][self.values.random.random_range(0..12)];
                return Given::Pointer { object, offset: stride.wrapping_mul(steps) };
            }
        }
        let object = self.new_object(input, promises);
        let may_stray = object != 0 && promises.dereferenceable == 0 && self.values.chance(self.unusual / 4.0);
        let twin = self.known_address(input).filter(|_| may_stray);
        Given::Pointer {
            object,
            offset: twin.map_or(0, |address| address.wrapping_sub(input.region(object).origin) as i64),
        }
    }

    /// That of some pointer in the input. A pointer that has left its own object may have the same.
    fn known_address(&mut self, input: &Input) -> Option<u64> {
        let addresses = input.data().filter_map(|datum| match datum.value {
            Given::Pointer { object, offset } if object != 0 => {
                Some(input.regions.get(&object)?.origin.wrapping_add_signed(offset))
            }
            _ => None,
        });
        addresses.choose(&mut self.values.random)
    }

    /// Zero if there is no room for another.
    fn new_object(&mut self, input: &mut Input, promises: &Promises) -> u32 {
        let mut unused = (self.pair.globals.count() + 1..FIRST_ESCAPED).filter(|id| !input.regions.contains_key(id));
        let Some(id) = unused.next().filter(|_| input.regions.len() < MAX_OBJECTS) else { return 0 };
        let (alignments, room) = (&self.hints.alignments, self.room);
        let align = match self.values.random.random_range(0..8) {
            0 => alignments[self.values.random.random_range(0..alignments.len())],
            1..=4 => alignments[alignments.len() - 1],
            _ => alignments[alignments.len() - 1].max(room.min(64)),
        };
        let below = if self.mood != Mood::Calm && self.values.chance(0.4) { 0 } else { room };
        let size = room.max(promises.dereferenceable.max(promises.dereferenceable_or_null)).saturating_add(below);
        let region = Region { start: -(below as i64), size, ..Region::default() };
        let Some(region) = input.place(self.pair.space, region, align.max(promises.align)) else { return 0 };
        // Addresses in the upper half are negative to a signed comparison.
        let high = Region { origin: region.origin | 1 << (self.pair.space.pointer_width - 1), ..region };
        let is_high = self.values.chance(self.unusual / 4.0) && input.has_room(self.pair.space, id, &high);
        input.regions.insert(id, if is_high { high } else { region });
        id
    }

    /// A place for a global, if there is a reason to want one. `least` is all that it must be.
    pub fn global(&mut self, input: &Input, id: u32, global: &Shared, least: Region) -> Option<Region> {
        let Some(guide) = self.guide else {
            let grows = global.is_open_ended && (global.size == 0 || self.values.chance(0.4));
            return input
                .place(self.pair.space, Region { size: least.size + self.room.min(GLOBAL_ROOM), ..least }, global.align)
                .filter(|_| grows);
        };
        let wished = guide.region(id);
        let size = if global.is_open_ended { wished.size.max(least.size) } else { least.size };
        let region = Region { origin: wished.origin & !(global.align - 1), size, ..least };
        Some(region).filter(|region| region.origin != 0 && input.has_room(self.pair.space, id, region))
    }

    /// Makes an object for `inttoptr` to find.
    pub fn object_at(&mut self, input: &mut Input, address: u64) -> Option<u32> {
        if self.phase != Phase::Discovery || input.regions.len() >= MAX_OBJECTS {
            return None;
        }
        let id = (self.pair.globals.count() + 1..FIRST_ESCAPED).find(|id| !input.regions.contains_key(id))?;
        let id = match self.guide.map(|guide| guide.object_at(address)) {
            Some(own)
                if (self.pair.globals.count() + 1..NOTHING).contains(&own) && !input.regions.contains_key(&own) =>
            {
                own
            }
            _ => id,
        };
        let wished = self.guide.map(|guide| guide.region(id)).filter(|region| region.contains(address));
        let around = [(256, 4096), (0, 4096), (0, 64), (0, 8), (0, 1)];
        let around = around.map(|(below, size)| Region { origin: address, start: -below, size, ..Region::default() });
        let region = wished.into_iter().chain(around).find(|region| input.has_room(self.pair.space, id, region))?;
        input.regions.insert(id, region);
        Some(id)
    }

    pub fn behaviour(&mut self, question: Question, required: Behaviour, forbidden: Behaviour) -> Behaviour {
        let mut behaviour = match (question, self.guide) {
            // BEFORE has not made this call, so nothing says that it can be made.
            (Question::PureBehaviour { .. }, _) if self.phase == Phase::After => return Behaviour::IS_UB,
            (Question::PureBehaviour { .. }, _) | (_, None) => self.random_behaviour(question),
            (_, Some(guide)) => {
                Behaviour::from_bits_truncate(guide.ask(question, &[], Behaviour::WIDTH).low_u64() as u16)
            }
        };
        if !behaviour.intersects(required) {
            behaviour |= required.iter().choose(&mut self.values.random).unwrap_or_default();
        }
        behaviour - forbidden - Behaviour::IS_UB
    }

    fn random_behaviour(&mut self, question: Question) -> Behaviour {
        let is_late = matches!(question, Question::Behaviour { event } if event >= LATE_EVENT);
        let mut has = |part: &Behaviour| {
            self.values.chance(match *part {
                Behaviour::READS | Behaviour::WRITES
                    if self.is_calm && matches!(question, Question::Behaviour { .. }) =>
                {
                    0.0
                }
                Behaviour::WRITES | Behaviour::KEEPS_POINTER if self.is_calm && self.unusual == 0.0 => 0.0,
                Behaviour::READS => 0.85,
                Behaviour::NEVER_RETURNS if is_late => 0.2,
                Behaviour::UNWINDS | Behaviour::NEVER_RETURNS | Behaviour::FREES => self.unusual / 3.0,
                Behaviour::WRITES if self.mood != Mood::Any && matches!(question, Question::Behaviour { .. }) => 0.15,
                _ => 0.6,
            })
        };
        Behaviour::all().iter().filter(&mut has).collect()
    }

    pub fn fact(&mut self, input: &Input, question: Question, arguments: &[u64]) -> u64 {
        match question {
            // A model has nothing to say of these.
            Question::Callback { .. } if self.is_calm || self.values.chance(0.5) => 0,
            Question::Callback { .. } => {
                self.pair.globals.callbacks.choose(&mut self.values.random).map_or(0, |id| (*id).into())
            }
            Question::JumpsBack { event } => (event < LATE_EVENT && self.values.chance(0.8)).into(),
            Question::Freezes { .. } => (self.gives_undef && self.undefined > 0.0 && self.values.chance(0.5)).into(),
            _ => match self.guide {
                Some(guide) => guide.fact(input, question, arguments),
                None => self.random_fact(question, arguments),
            },
        }
    }

    fn random_fact(&mut self, question: Question, arguments: &[u64]) -> u64 {
        match question {
            Question::IsQuiet { .. } => (self.phase == Phase::Discovery && self.salt.is_multiple_of(3)).into(),
            Question::OtherThreads | Question::Interferes { .. } => self.values.chance(0.5).into(),
            Question::RaceStart if self.mood != Mood::Any || self.values.chance(0.6) => 0,
            Question::RaceStart if self.values.chance(0.5) => 1,
            Question::RaceEnd if self.values.chance(0.5) => 0,
            Question::RaceStart | Question::RaceEnd => self.values.random.random_range(2..8),
            Question::IsAbsent => self.values.chance(0.3).into(),
            Question::Has(Trait::Refuses(_)) => (self.phase == Phase::After && self.values.chance(0.7)).into(),
            Question::Has(Trait::ReadOnly) => (self.phase == Phase::After && self.values.chance(0.7)).into(),
            Question::Has(_) | Question::Frees { .. } => self.values.chance(0.6).into(),
            // All of an object or none of it, so that a value that is read from it keeps its type.
            Question::Overwrites { .. } => u64::from(!self.hashed((question, arguments.first())).is_multiple_of(4)),
            Question::HeapIsShort | Question::OutputFails => self.values.chance(self.unusual).into(),
            Question::RoundingMode { .. } => self.values.random.random_range(0..ROUNDING_MODES.len() as u64),
            Question::DenormalMode { .. } => self.values.random.random_range(0..DENORMAL_MODES.len() as u64),
            Question::OutputStall if self.values.chance(self.unusual) => self.values.random.random_range(1..8),
            _ => 0,
        }
    }

    fn hashed(&self, key: impl Hash) -> u64 {
        FxBuildHasher.hash_one((self.salt, key))
    }
}
