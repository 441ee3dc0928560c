//! An input in the terms of the functions that it is for. Offsets count from the start of an object here.

use std::collections::BTreeMap;

use super::{Local, Span, Visit, Watcher};
use crate::compare::input::NOTHING;
use crate::compare::input::{Datum, Given, Input, Slot, Spot};
use crate::compare::pair::{Pair, Side};
use crate::domain::{BitVec, Bits, Rounding, Term, Variable, VariableKind};
use crate::ir::{DenormalMode, Denormals};
use crate::lower::{LaneType, OpKind, Site};
use crate::machine::{Event, Execution, has_known_contents};
use crate::memory::{Behaviour, Byte, FIRST_ESCAPED, FIRST_STREAM_EVENT, ID_WIDTH, Place, Question, Trait, World};
use crate::memory::{DENORMAL_MODES, ROUNDING_MODES};

pub struct Setting<'a> {
    pub pair: &'a Pair,
    input: Input,
    /// For a variadic function, the last is a pointer to the unnamed ones.
    pub arguments: Vec<Vec<Given>>,
    /// Those whose contents are the input's to say.
    pub objects: Vec<Object>,
    /// By event.
    pub answers: BTreeMap<u32, Answer>,
    pub heap_is_short: bool,
    /// The number, from 1, of the byte of output that never comes back.
    pub output_stall: Option<u64>,
    /// By epoch, where it is not the default one.
    pub rounding_modes: Vec<(u32, Rounding)>,
    /// What the denormal mode `dynamic` stands for.
    pub denormals: DenormalMode,
}

pub struct Object {
    pub id: u32,
    pub size: u64,
    pub is_read_only: bool,
    pub is_on_heap: bool,
    /// What is not zero.
    pub cells: Vec<Cell>,
}

#[derive(Clone, Debug)]
pub struct Cell {
    pub span: Span,
    pub value: Given,
}

/// What the world does at an unknown call or a volatile access.
pub struct Answer {
    /// An instruction that is this event.
    pub side: Side,
    pub site: Site,
    pub locals: Vec<Local>,
    pub behaviour: Behaviour,
    /// By the position of a pointer among those that are passed.
    pub treatments: Vec<(u32, Behaviour)>,
    /// As far as either side goes on to see them.
    pub writes: Vec<Cell>,
    pub frees: Vec<u32>,
    pub result: Vec<Given>,
}

impl<'a> Setting<'a> {
    /// The world has seen these executions.
    pub fn new<'e>(
        world: &mut Watcher<'a>,
        executions: impl Iterator<Item = (Side, &'e Execution)>,
        visits: &[Option<Vec<Visit>>; 2],
    ) -> Self {
        let mut events = BTreeMap::new();
        for (side, execution) in executions {
            for (index, event) in (0..).zip(&execution.record.events) {
                let (site, escaped) = match event {
                    Event::Call(call) => (call.site, &call.memory.escaped),
                    Event::Volatile { site, escaped, .. } => (*site, escaped),
                    Event::Output(..) => continue,
                };
                events.entry(index).or_insert_with(|| (side, site, Local::escaped(escaped)));
            }
        }
        // A call that is UB is no event.
        for (side, visits) in Side::BOTH.into_iter().zip(visits) {
            for (event, site) in visits.iter().flatten().filter_map(|visit| Some((visit.event?, visit.site))) {
                events.entry(event).or_insert((side, site, Vec::new()));
            }
        }
        let answers =
            events.into_iter().map(|(event, (side, site, locals))| (event, world.answer(event, side, site, locals)));
        Self {
            answers: answers.collect(),
            arguments: world.arguments(),
            objects: world.objects(),
            heap_is_short: world.fact(Question::HeapIsShort) != 0,
            output_stall: Some(world.fact(Question::OutputStall)).filter(|byte| *byte != 0),
            rounding_modes: world.rounding_modes(),
            denormals: DenormalMode { output: world.denormals(true), input: world.denormals(false) },
            pair: world.pair,
            input: world.world.input.clone(),
        }
    }

    /// The rarer things that the input says, each as a clause.
    pub fn circumstances(&self) -> Vec<String> {
        let name = |id: u64| self.pair.globals.name(id as u32).map(|name| crate::syntax::print_name("@", name));
        let clause = |((question, arguments), answer): (&(Question, Vec<u64>), &u64)| match *question {
            _ if *answer == 0 => None,
            Question::Callback { event } => {
                let is_passed = |slot: &Slot| matches!(slot.place, Place::Callback { event: own, .. } if own == event);
                let passed =
                    self.input.lanes.iter().filter(|(slot, _)| is_passed(slot)).map(|(_, datum)| match &datum.value {
                        Given::Bits(bits) => bits.to_biguint().to_string(),
                        Given::Pointer { object: 0, .. } => "null".into(),
                        Given::Pointer { .. } => "a pointer".into(),
                        Given::Poison => "poison".into(),
                        Given::Undef | Given::Among(_) | Given::AmongOffsets { .. } => "undef".into(),
                    });
                Some(format!("event {} calls {}({})", event + 1, name(*answer)?, passed.collect::<Vec<_>>().join(", ")))
            }
            Question::JumpsBack { event } => {
                Some(format!("event {} jumps back to the call that returns twice", event + 1))
            }
            Question::IsAbsent => Some(format!("{} is not defined, and so is null", name(arguments[0])?)),
            Question::Has(Trait::Refuses(_)) => {
                Some("an object comes from another allocator than AFTER frees it with".into())
            }
            Question::IsQuiet { .. } => {
                Some("a callee only writes a digest of what it reads through its arguments".into())
            }
            Question::Overwrites { event: FIRST_STREAM_EVENT } => Some("writing to a stream changes its object".into()),
            _ => None,
        };
        self.input.facts.iter().filter_map(clause).collect::<indexmap::IndexSet<_>>().into_iter().collect()
    }

    /// For reading the memory of executions on this input.
    pub fn world(&self) -> Watcher<'a> {
        Watcher::new(self.pair, self.input.clone())
    }

    /// Whether the world has an object of that name, or the execution may have.
    pub fn is_object(&self, id: u32) -> bool {
        id >= FIRST_ESCAPED || self.input.regions.contains_key(&id)
    }

    pub fn address(&self, object: u32) -> u64 {
        self.input.region(object).base()
    }

    /// From 1, among the objects that are no globals.
    pub fn number(&self, object: u32) -> usize {
        self.input.regions.range(..=object).filter(|(id, _)| self.pair.globals.get(**id).is_none()).count()
    }
}

impl Watcher<'_> {
    pub(super) fn given(&self, slot: &Slot) -> Given {
        let datum = self.world.input.lanes.get(slot);
        datum.map_or(Given::zero(slot.width, slot.is_pointer), |datum| self.rebased(&datum.value))
    }

    fn rebased(&self, value: &Given) -> Given {
        let object = Some(value.object()).filter(|own| *own != NOTHING).unwrap_or(0);
        let moved = |offset: i64| offset.wrapping_sub(self.world.input.region(object).start);
        match *value {
            Given::Pointer { offset, .. } => Given::Pointer { object, offset: moved(offset) },
            Given::AmongOffsets { offsets, .. } => Given::AmongOffsets { object, offsets: offsets.map(moved) },
            _ => value.clone(),
        }
    }

    fn value(&self, place: impl Fn(u32) -> Place, types: &[LaneType]) -> Vec<Given> {
        let slot = |(lane, ty): (u32, &LaneType)| Slot {
            place: place(lane),
            width: ty.width,
            is_pointer: ty.is_pointer(),
            arguments: Vec::new(),
        };
        (0..).zip(types).map(|lane| self.given(&slot(lane))).collect()
    }

    fn fact(&self, question: Question) -> u64 {
        self.world.input.facts.get(&(question, Vec::new())).copied().unwrap_or(0)
    }

    fn rounding_modes(&self) -> Vec<(u32, Rounding)> {
        let mode = |((question, _), answer): (&(Question, _), &u64)| match *question {
            Question::RoundingMode { epoch } if *answer != 0 => {
                Some((epoch, ROUNDING_MODES[(*answer as usize).min(ROUNDING_MODES.len() - 1)]))
            }
            _ => None,
        };
        self.world.input.facts.iter().filter_map(mode).collect()
    }

    fn denormals(&self, of_results: bool) -> Denormals {
        DENORMAL_MODES[(self.fact(Question::DenormalMode { of_results }) as usize).min(DENORMAL_MODES.len() - 1)]
    }

    fn arguments(&self) -> Vec<Vec<Given>> {
        let (pair, version) = (self.pair, self.pair.version(Side::Before));
        let Some(contract) = version.program.contract(version.function).ok().filter(|_| !pair.is_whole_program) else {
            return Vec::new();
        };
        let rest = [LaneType::pointer(version.program.pointer_width())];
        let named = contract.parameters.iter().map(|parameter| &parameter.shape.lanes[..]);
        let types = named.chain(contract.variadic.then_some(&rest[..]));
        (0..).zip(types).map(|(index, types)| self.value(|lane| Place::Argument { index, lane }, types)).collect()
    }

    fn objects(&mut self) -> Vec<Object> {
        let (pair, mut objects) = (self.pair, Vec::new());
        let starts_program = pair.options(Side::Before).starts_program;
        let is_the_inputs = |name: &str| {
            let mut globals = Side::BOTH.into_iter().map(|side| pair.program(side));
            let global = globals.find_map(|program| Some(program.global(program.named(name)?)));
            global.is_some_and(|global| global.as_variable().is_some() && !has_known_contents(global, starts_program))
        };
        let pointed_to: Vec<u32> = self.world.input.data().map(|datum| datum.value.object()).collect();
        for (id, region) in self.world.input.regions.clone() {
            let is_used = self.mentioned.contains(&id) || pointed_to.contains(&id);
            if is_used && pair.globals.name(id).is_none_or(is_the_inputs) {
                let at = |offset| Spot { epoch: 0, object: id, offset };
                let cells = self.world.input.cells.range(at(i64::MIN)..=at(i64::MAX));
                let bytes = cells.flat_map(|(spot, datum)| {
                    let first = spot.offset.wrapping_sub(region.start) as u64;
                    (0..u64::from(datum.width / 8)).map(move |index| first.wrapping_add(index))
                });
                let bytes: Vec<u64> = bytes.filter(|offset| *offset < region.size).collect();
                let mut cells = self.cells(0, id, &bytes);
                cells.retain(|cell| cell.value != Given::zero(cell.span.ty.width, cell.span.ty.is_pointer()));
                let mut has =
                    |asked| (self as &mut dyn World).has(&Term::constant(ID_WIDTH, id.into()), asked).is_true();
                let (is_read_only, is_on_heap) = (has(Trait::ReadOnly), has(Trait::Heap));
                objects.push(Object { id, size: region.size, is_read_only, is_on_heap, cells });
            }
        }
        objects
    }

    /// The values that lie in these bytes, which are in rising order.
    fn cells(&mut self, epoch: u32, object: u32, mut bytes: &[u64]) -> Vec<Cell> {
        let (start, mut cells) = (self.world.input.region(object).start, Vec::new());
        while let Some(&offset) = bytes.first() {
            let run = bytes.iter().zip(offset..).take(1 << 10).take_while(|(own, next)| **own == *next).count() as u32;
            let spot =
                |index: u32| Spot { epoch, object, offset: start.wrapping_add(offset as i64 + i64::from(index)) };
            let zeros =
                (0..run.min(8)).take_while(|index| self.world.input.cell(spot(*index)).is_none()).count() as u32;
            let (ty, value) = match self.world.input.cell(spot(0)) {
                Some((datum, 0)) if datum.width / 8 <= run => (type_of(datum), self.rebased(&datum.value)),
                Some(_) => (LaneType::int(8), self.byte_alone(epoch, object, offset)),
                None => (LaneType::int(8 * zeros), Given::zero(8 * zeros, false)),
            };
            cells.push(Cell { span: Span { object, offset, ty }, value });
            bytes = &bytes[(ty.width as usize / 8).max(1)..];
        }
        cells
    }

    fn byte_alone(&mut self, epoch: u32, object: u32, offset: u64) -> Given {
        let (object, offset) = (Term::constant(ID_WIDTH, object.into()), Term::constant(64, offset.into()));
        let mut any = |width| Term::variable(Variable { kind: VariableKind::Loose, id: 0, width });
        match (&mut self.world as &mut dyn World).byte(epoch, &object, &offset, &mut any) {
            Byte::Known(value, _) => Given::Bits(BitVec::constant(8, value.into())),
            Byte::Poison => Given::Poison,
            Byte::Undef | Byte::Term(_) => Given::Undef,
        }
    }

    fn answer(&mut self, event: u32, side: Side, site: Site, locals: Vec<Local>) -> Answer {
        let behaviour = |bits: u64| Behaviour::from_bits_truncate(bits as u16);
        let treatments = self.world.input.facts.iter().filter_map(|((question, _), bits)| match *question {
            Question::Treatment { event: own, lane } if own == event && *bits != 0 => Some((lane, behaviour(*bits))),
            _ => None,
        });
        let treatments = treatments.collect();
        let written: Vec<_> = self.written.range((event, 0, 0)..(event + 1, 0, 0)).copied().collect();
        let writes = written.chunk_by(|first, next| first.1 == next.1).flat_map(|bytes| {
            self.cells(event + 1, bytes[0].1, &Vec::from_iter(bytes.iter().map(|(.., offset)| *offset)))
        });
        let writes = writes.collect();
        let op = self.pair.program(side).op(site).filter(|op| !matches!(op.kind, OpKind::Store(_)));
        Answer {
            side,
            site,
            locals,
            behaviour: behaviour(self.fact(Question::Behaviour { event })),
            treatments,
            writes,
            frees: self.freed.iter().filter(|(own, _)| *own == event).map(|(_, object)| *object).collect(),
            result: self.value(|lane| Place::Answer { event, lane }, op.map_or(&[], |op| &op.shape.lanes)),
        }
    }
}

fn type_of(datum: &Datum) -> LaneType {
    match (&datum.value, datum.float.filter(|format| format.width() == datum.width)) {
        (Given::Pointer { .. } | Given::AmongOffsets { .. }, _) => LaneType::pointer(datum.width),
        (_, Some(format)) => LaneType::float(format),
        (_, None) => LaneType::int(datum.width),
    }
}
