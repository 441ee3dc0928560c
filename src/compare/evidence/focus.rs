//! The part of two sides' outcomes that is worth showing: one event or the end, and the memory that differs there.

use std::collections::BTreeSet;

use super::{Watcher, output};
use crate::compare::pair::Side;
use crate::domain::{Bits, Term, Variable, VariableKind};
use crate::explore::Pointee;
use crate::lower::{LaneType, Shape};
use crate::machine::{Escaped, Event, Execution, View};
use crate::memory::{Byte, FIRST_ESCAPED, ID_WIDTH, Lane, Objects, Reach, Tag, decode};

const MAX_SPANS: usize = 6;
/// Of each side.
const MAX_VIEWS: usize = 16;
const MAX_CONSTANT: usize = 4096;

#[derive(Clone, Debug, Default)]
pub struct Focus {
    /// The first event that differs. Without one, the memory is that at the end.
    pub event: Option<usize>,
    /// If that event is output, the first byte that differs.
    pub byte: usize,
    /// Those that certainly differ come first.
    pub spans: Vec<Span>,
    pub has_more_spans: bool,
    /// The positions of the escaped objects whose size, life or address differs.
    pub locals: Vec<usize>,
}

/// A scalar in memory.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Span {
    pub object: u32,
    pub offset: u64,
    pub ty: LaneType,
}

/// An object that an execution allocated.
#[derive(Clone, Debug)]
pub struct Local {
    pub tag: Tag,
    pub pointee: Pointee,
    pub address: Term,
}

impl Local {
    /// In the order of their names in the world.
    pub fn escaped(escaped: &[Escaped]) -> Vec<Self> {
        let local = |&Escaped { tag, site, allocator, alive, ref address, .. }| Self {
            tag,
            pointee: Pointee::Local { site, on_heap: allocator.is_some(), alive },
            address: address.clone(),
        };
        escaped.iter().map(local).collect()
    }

    /// Those that the lanes point into.
    pub(super) fn behind<'l>(objects: &Objects, lanes: impl Iterator<Item = &'l Lane>) -> Vec<Self> {
        let mut tags = BTreeSet::new();
        lanes.for_each(|lane| lane.provenance.for_each_tag(&mut |tag| _ = tags.insert(tag.with_loan(0))));
        let local = |tag| {
            let (pointee, address) = Pointee::of(objects, tag);
            Self { tag, pointee, address }
        };
        tags.into_iter().filter(|tag| tag.is_local()).map(local).collect()
    }
}

impl Span {
    pub fn bytes(&self) -> std::ops::Range<u64> {
        self.offset..self.offset.saturating_add(self.ty.width.div_ceil(8).into())
    }

    fn holds(&self, (object, offset): (u32, u64)) -> bool {
        self.object == object && self.bytes().contains(&offset)
    }
}

/// The memory that can be seen at one moment, and what an unknown call can read of it.
type Sight<'e> = (&'e View, Option<&'e Reach>);

impl Focus {
    /// BEFORE's executions come first. `stored` are scalars that the bytes may belong to, the likeliest first.
    pub fn new(world: &mut Watcher, sides: [&[&Execution]; 2], event: Option<usize>, stored: &[Span]) -> Self {
        let mut focus = Self { event, ..Self::default() };
        if let (Some(index), [after]) = (event, sides[1]) {
            let own = output(after.record.events.get(index));
            let shared = |before: &&Execution| {
                output(before.record.events.get(index)).iter().zip(own).take_while(|(old, new)| old == new).count()
            };
            focus.byte = sides[0].iter().map(shared).max().unwrap_or(0);
        }
        let [before, after] =
            sides.map(|all| Vec::from_iter(all.iter().filter_map(|own| focus.sight(own)).take(MAX_VIEWS)));
        let pairs = || before.iter().flat_map(|(old, _)| after.iter().map(move |(new, _)| (*old, *new)));
        let locals = pairs().flat_map(|(old, new)| old.escaped.iter().zip(&new.escaped).enumerate());
        let locals = locals.filter(|(_, (old, new))| is_unlike(old, new)).map(|(index, _)| index);
        focus.locals = BTreeSet::from_iter(locals).into_iter().take(MAX_SPANS).collect();

        let globals = &world.pair.globals;
        let is_own_constant = |object| globals.get(object).is_some_and(|own| own.is_constant && own.is_local);
        let places = pairs().flat_map(|(old, new)| touched(old, new));
        let places =
            BTreeSet::from_iter(places.filter(|(object, _)| event.is_some() || !is_own_constant(*object))).into_iter();
        let mut places: Vec<_> =
            places.filter_map(|place| Some((place, world.differs_certainly(place, &before, &after)?))).collect();
        places.sort_by_key(|(_, is_certain)| !is_certain);
        for (place, _) in places {
            if focus.spans.iter().any(|span| span.holds(place)) {
                continue;
            }
            let span = world.span_around(place, stored, [before[0].0, after[0].0]);
            if pairs().all(|(old, new)| {
                world.local_target(old, span).is_some_and(|own| Some(own) == world.local_target(new, span))
            }) {
                continue;
            }
            if focus.spans.len() == MAX_SPANS {
                focus.has_more_spans = true;
                break;
            }
            focus.spans.push(span);
        }
        focus
    }

    /// The memory that an execution has there.
    pub fn view<'e>(&self, execution: &'e Execution) -> Option<&'e View> {
        Some(self.sight(execution)?.0)
    }

    fn sight<'e>(&self, execution: &'e Execution) -> Option<Sight<'e>> {
        match self.event.map(|index| execution.record.events.get(index)) {
            Some(Some(Event::Call(call))) => Some((&call.memory, Some(&call.reads))),
            Some(_) => None,
            None => Some((execution.memory.as_ref()?, None)),
        }
    }
}

fn is_unlike(old: &Escaped, new: &Escaped) -> bool {
    (old.size, old.alive, old.allocator) != (new.size, new.alive, new.allocator)
        || old.address.equals(&new.address).is_false() && !old.address.is_constant()
}

/// The bytes that either side has stored, and those in which their constants differ.
fn touched(old: &View, new: &View) -> Vec<(u32, u64)> {
    let stores = old.bytes.stores().chain(new.bytes.stores());
    let mut places: Vec<_> =
        stores.filter_map(|(id, offset, _)| Some((id.as_u64()? as u32, offset.as_u64()?))).collect();
    for (id, own) in &old.bytes.initialized {
        if let Some(other) = new.bytes.initialized.get(id) {
            let offsets = (0..own.len().min(other.len()).min(MAX_CONSTANT)).filter(|&at| own.get(at) != other.get(at));
            places.extend(offsets.map(|offset| (*id, offset as u64)));
        }
    }
    places
}

/// Names for the undef in memory, above those of both sides.
fn undef() -> impl FnMut(u32) -> Term {
    let mut id = 2 * Side::VARIABLES;
    move |width| {
        id += 1;
        Term::variable(Variable { kind: VariableKind::Loose, id, width })
    }
}

impl Watcher<'_> {
    /// Nothing if the object has no such bytes there.
    pub fn read(&mut self, view: &View, span: Span) -> Option<Lane> {
        let bytes: Vec<Byte> = span.bytes().map(|at| self.byte_at(view, (span.object, at))).collect::<Option<_>>()?;
        let big_endian = self.pair.program(Side::Before).big_endian();
        decode(&Shape::scalar(span.ty), &bytes, big_endian, &mut undef()).pop()
    }

    /// The escaped object that a stored pointer leads to, and the offset. The two sides' addresses need not agree.
    pub fn local_target(&mut self, view: &View, span: Span) -> Option<(u32, u64)> {
        let lane = self.read(view, span).filter(|lane| lane.poison.is_false())?;
        let tag = lane.provenance.as_tag()?.with_loan(0);
        let (id, local) = (FIRST_ESCAPED..).zip(&view.escaped).find(|(_, local)| local.tag == tag)?;
        Some((id, lane.bits.sub(&local.address.trunc(lane.width())).as_u64()?))
    }

    fn byte_at(&mut self, view: &View, (object, offset): (u32, u64)) -> Option<Byte> {
        let is_there = object.checked_sub(FIRST_ESCAPED).is_none_or(|index| {
            view.escaped.get(index as usize).is_some_and(|local| local.alive && offset < local.size)
        });
        let (id, offset) = (Term::constant(ID_WIDTH, object.into()), Term::constant(64, offset.into()));
        is_there.then(|| view.bytes.read(self, &id, &offset, &mut undef()))
    }

    fn is_seen(&mut self, (view, reach): Sight, object: u32) -> bool {
        let id = Term::constant(ID_WIDTH, object.into());
        let seen = match reach {
            Some(reach) => reach.includes(self, &id),
            None => view.is_usable(self, &id),
        };
        !seen.is_false()
    }

    /// Nothing if BEFORE plainly allows what AFTER has there.
    fn differs_certainly(&mut self, place: (u32, u64), before: &[Sight], after: &[Sight]) -> Option<bool> {
        let seen: Vec<_> = before.iter().filter(|sight| self.is_seen(**sight, place.0)).collect();
        let old: Vec<_> = seen.iter().filter_map(|(view, _)| self.byte_at(view, place)).collect();
        let new: Vec<_> = after.iter().filter_map(|(view, _)| self.byte_at(view, place)).collect();
        let allows = |old: &Byte, new: &Byte| match (old, new) {
            (Byte::Poison, _) => true,
            (_, Byte::Poison) => false,
            (Byte::Undef, _) => true,
            (Byte::Known(old, tag), Byte::Known(new, other)) => old == new && tag.with_loan(0) == other.with_loan(0),
            _ => old == new,
        };
        let pairs = || old.iter().flat_map(|old| new.iter().map(move |new| (old, new)));
        let is_certain = pairs().all(|(old, new)| !allows(old, new) && !matches!(old, Byte::Term(_)));
        pairs().any(|(old, new)| !allows(old, new)).then_some(is_certain)
    }

    /// The scalar that a byte is best shown as part of.
    fn span_around(&mut self, place: (u32, u64), stored: &[Span], views: [&View; 2]) -> Span {
        let ((object, offset), width) = (place, self.pair.space.pointer_width);
        let is_address = |byte: Option<Byte>| byte.is_some_and(|byte| !byte.provenance().is_none());
        let pointer =
            Span { object, offset: offset - offset % u64::from(width.div_ceil(8)), ty: LaneType::pointer(width) };
        let pointer = views.iter().any(|view| is_address(self.byte_at(view, place))).then_some(pointer);
        let around = || stored.iter().copied().filter(|span| span.holds(place));
        let mut spans = around().find(|span| span.ty.is_pointer()).into_iter().chain(pointer).chain(around().take(4));
        // One poison byte would hide what the others hold.
        let is_even = |span: &Span| {
            let mut poison = span.bytes().map(|at| self.byte_at(views[0], (object, at)).map(|own| own == Byte::Poison));
            poison.all(|is_poison| is_poison == Some(false))
        };
        spans.find(is_even).unwrap_or(Span { object, offset, ty: LaneType::int(8) })
    }
}
