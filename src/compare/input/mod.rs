//! One input, as plain data: the arguments, the caller's objects, and what unknown code does.
//!
//! Whatever it leaves out is zero, null or no.

pub mod generator;
pub mod guide;
pub mod values;
pub mod witness;

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::compare::analysis::call_sites::Passed;
use crate::compare::analysis::variables::{Held, KnownStores};
use crate::compare::pair::{Pair, Side, Space, Version};
use crate::domain::{BitVec, Bits, FloatFormat};
use crate::lower::{Promises, Source};
use crate::memory::{FIRST_ESCAPED, Place, Question};

/// What lies between two objects that we place, so that the end of one is not the start of another.
const GAP: u64 = 1;
const NEAR: u64 = 1 << 31;
/// The object of an argument that has none and may not be captured, so that a loan can follow it.
pub const NOTHING: u32 = FIRST_ESCAPED - 1;

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Input {
    pub regions: BTreeMap<u32, Region>,
    pub lanes: BTreeMap<Slot, Datum>,
    /// No two overlap.
    pub cells: BTreeMap<Spot, Datum>,
    /// The answers to all other questions.
    pub facts: BTreeMap<(Question, Vec<u64>), u64>,
}

/// An object. Offsets count from its origin, so that it can be moved and cut without renumbering.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Region {
    pub origin: u64,
    /// The offset of its first byte.
    pub start: i64,
    pub size: u64,
    pub role: Role,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Role {
    #[default]
    Ordinary,
    /// It is `dereferenceable`, which LLVM takes to last.
    Lasting,
    /// An internal global, which no pointer from outside leads to.
    Private,
    NoAliasArgument,
    NoAliasResult,
}

impl Role {
    /// What the promises of a pointer from `place` make of its object, if anything.
    pub fn of(place: Place, promises: &Promises) -> Option<Self> {
        match place {
            Place::Argument { .. } if promises.fresh => Some(Self::NoAliasArgument),
            _ if promises.fresh => Some(Self::NoAliasResult),
            _ => (promises.dereferenceable + promises.dereferenceable_or_null > 0).then_some(Self::Lasting),
        }
    }
}

/// One lane of an argument or of an answer.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Slot {
    pub place: Place,
    pub width: u32,
    pub is_pointer: bool,
    pub arguments: Vec<u64>,
}

/// A place in memory, at first (epoch 0) or as event `epoch - 1` left it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Spot {
    pub epoch: u32,
    pub object: u32,
    pub offset: i64,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Datum {
    pub value: Given,
    pub width: u32,
    /// How to show it. An execution that reads it says.
    #[serde(skip)]
    pub float: Option<FloatFormat>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Given {
    Poison,
    Undef,
    Bits(#[serde(with = "crate::compare::input::witness::bits")] BitVec),
    /// Object 0 is none, and has its origin at address 0.
    Pointer {
        object: u32,
        offset: i64,
    },
    /// Undef in part: each use takes one of these, of which there are two or more. In memory each byte does so by itself.
    Among(#[serde(with = "witness::members")] Vec<BitVec>),
    /// The same for a pointer, whose offsets differ in the lowest byte of the address.
    AmongOffsets {
        object: u32,
        offsets: [i64; 2],
    },
}

impl Given {
    pub const NULL: Self = Self::Pointer { object: 0, offset: 0 };

    pub fn zero(width: u32, is_pointer: bool) -> Self {
        if is_pointer { Self::NULL } else { Self::Bits(BitVec::zero(width)) }
    }

    pub fn object(&self) -> u32 {
        if let Self::Pointer { object, .. } | Self::AmongOffsets { object, .. } = self { *object } else { 0 }
    }
}

impl Spot {
    /// Which byte this is of the cell that lies at `start`, if any.
    pub fn index_in(self, start: Self, cell: &Datum) -> Option<u32> {
        let index = u32::try_from(self.offset.checked_sub(start.offset)?).ok()?;
        ((start.epoch, start.object) == (self.epoch, self.object) && index < cell.width / 8).then_some(index)
    }
}

impl Region {
    pub fn base(&self) -> u64 {
        self.origin.wrapping_add_signed(self.start)
    }

    pub fn contains(&self, address: u64) -> bool {
        address.wrapping_sub(self.base()) < self.size
    }

    /// Whether unknown code reaches it only when it is passed.
    pub fn is_hidden(&self) -> bool {
        !matches!(self.role, Role::Ordinary | Role::Lasting)
    }

    fn end(&self) -> u64 {
        self.base().saturating_add(self.size)
    }
}

impl Input {
    /// The lanes of these constants that are numbers, null, poison or undef. Nothing, if there are no constants.
    pub fn with_arguments(pair: &Pair, arguments: &[Source]) -> Option<Self> {
        let Version { program, function, .. } = pair.version(Side::Before);
        let (parameters, mut input) = (&program.contract(*function).ok()?.parameters, Self::default());
        for ((index, parameter), argument) in (0..).zip(parameters).zip(arguments) {
            for ((lane, ty), value) in (0..).zip(&parameter.shape.lanes).zip(given_lanes(argument)) {
                let (width, is_pointer) = (ty.width, ty.is_pointer());
                let value = match value {
                    Some(Given::Bits(bits)) if is_pointer => Some(Given::NULL).filter(|_| !bits.is_true()),
                    other => other,
                };
                let slot = Slot { place: Place::Argument { index, lane }, width, is_pointer, arguments: Vec::new() };
                input.lanes.extend(value.map(|value| (slot, Datum { value, width, float: None })));
            }
        }
        (!arguments.is_empty()).then_some(input)
    }

    /// All zeros for no object, and for a local one.
    pub fn region(&self, object: u32) -> Region {
        self.regions.get(&object).copied().unwrap_or_default()
    }

    /// The cell that holds a byte, and which of its bytes that is.
    pub fn cell(&self, spot: Spot) -> Option<(&Datum, u32)> {
        let (start, datum) = self.cells.range(..=spot).next_back()?;
        Some((datum, spot.index_in(*start, datum)?))
    }

    pub fn data(&self) -> impl Iterator<Item = &Datum> {
        self.lanes.values().chain(self.cells.values())
    }

    pub fn has_undef(&self) -> bool {
        self.data().any(|datum| matches!(datum.value, Given::Undef | Given::Among(_) | Given::AmongOffsets { .. }))
    }

    /// The addresses of the arguments and answers that are neither null nor based on an object.
    pub fn bare_arguments(&self) -> impl Iterator<Item = u64> {
        self.lanes.values().filter_map(|datum| match datum.value {
            Given::Pointer { object: 0, offset } if offset != 0 => Some(offset as u64),
            _ => None,
        })
    }

    /// What is known of each internal global that starts with a value that the module is not known to store.
    pub fn unstored<'a>(&'a self, pair: &'a Pair) -> impl Iterator<Item = &'a KnownStores> {
        let is_held = |value: &Given, held: &Held| match (value, held) {
            (Given::Bits(bits), Held::Bits(own)) => *bits == own.resize(bits.width(), false),
            (Given::Pointer { object, offset: 0 }, Held::Address(name)) => *object == pair.globals.id(name),
            (value, Held::Null) => *value == Given::NULL,
            _ => false,
        };
        self.cells.iter().filter(|(spot, _)| spot.epoch == 0).filter_map(move |(spot, datum)| {
            let known = pair.globals.get(spot.object).and_then(|global| global.known_stores.as_ref());
            known.filter(|known| !known.values.iter().any(|held| is_held(&datum.value, held)))
        })
    }

    /// Whether two of its pointers lead to one object, or one to a global.
    pub fn has_aliases(&self, pair: &Pair) -> bool {
        let mut seen = std::collections::BTreeSet::new();
        let mut objects = self.data().map(|datum| datum.value.object()).filter(|id| *id != 0);
        objects.any(|id| !seen.insert(id) || pair.globals.get(id).is_some())
    }

    /// Whether the function is internal, and the optimizer may know that it is never called with these arguments.
    pub fn has_unpassed_argument(&self, pair: &Pair) -> bool {
        let Some(sites) = &pair.call_sites else { return false };
        let passed = |(slot, datum): (&Slot, &Datum)| {
            let Place::Argument { index, lane: 0 } = slot.place else { return None };
            let value = match &datum.value {
                Given::Bits(bits) => Passed::Bits(bits.clone()),
                null if *null == Given::NULL => Passed::Null,
                Given::Pointer { object: 1.., .. } => Passed::Object,
                _ => Passed::Odd,
            };
            Some((index as usize, value))
        };
        let arguments: Vec<_> = self.lanes.iter().filter_map(passed).collect();
        !sites.admit(Side::BOTH.map(|side| pair.program(side).main_module()), &arguments)
    }

    pub fn data_mut(&mut self) -> impl Iterator<Item = &mut Datum> {
        self.lanes.values_mut().chain(self.cells.values_mut())
    }

    /// LangRef, "Allocated Objects": whether `object` can lie there.
    pub fn has_room(&self, space: Space, object: u32, region: &Region) -> bool {
        let is_apart = |other: &Region| {
            other.size == 0 || region.size == 0 || other.end() <= region.base() || region.end() <= other.base()
        };
        // The pointers of a narrower address space would wrap within it.
        let wraps =
            |width: &u32| space.widths >> width & 1 == 1 && region.base() >> width == 0 && region.end() >> width != 0;
        (region.base() != 0 || space.null_is_valid)
            && (space.widths == 0 || !(0..64).any(|width| wraps(&width)))
            && region.size >> (space.narrowest_index - 1) == 0
            && region.base().checked_add(region.size).is_some_and(|end| end <= u64::MAX >> (64 - space.pointer_width))
            && self.regions.iter().all(|(id, other)| *id == object || is_apart(other))
    }

    /// Gives a region the lowest origin above the others that has just this alignment.
    pub fn place(&self, space: Space, mut region: Region, align: u64) -> Option<Region> {
        let low_end: u64 = 1 << (space.pointer_width.min(47) - 2);
        // Small objects stay within 32 bits of each other, as a linker would keep globals.
        let zone = if region.size < NEAR { (low_end / 16).min(0x1000)..low_end.min(NEAR) } else { NEAR..low_end };
        let ends = self.regions.values().map(Region::end);
        let top = ends.clone().filter(|end| zone.contains(end)).max().unwrap_or(zone.start);
        // The others matter only where addresses are scarce.
        [top].into_iter().chain(ends).find_map(|free| {
            let lowest = free.checked_add(GAP)?.checked_add_signed(-region.start.min(0))?;
            region.origin = lowest.checked_next_multiple_of(align)? | align;
            self.has_room(space, 0, &region).then_some(region)
        })
    }
}

fn given_lanes(source: &Source) -> Vec<Option<Given>> {
    match source {
        Source::Aggregate(parts) => parts.iter().flat_map(given_lanes).collect(),
        Source::Bits(bits) => vec![Some(Given::Bits(bits.clone()))],
        Source::Undef(_) => vec![Some(Given::Undef)],
        Source::Poison(_) => vec![Some(Given::Poison)],
        _ => vec![None],
    }
}
