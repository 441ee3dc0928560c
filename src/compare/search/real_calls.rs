//! The calls that a run of BEFORE's `main` makes to the function, each as an input.

use indexmap::IndexMap;

use crate::budget::Budget;
use crate::compare::analysis::closure::Closure;
use crate::compare::input::{Datum, Given, Input, Region, Role, Slot, Spot};
use crate::compare::pair::{Pair, Side};
use crate::compare::world::concrete::Concrete;
use crate::domain::{BitVec, Bits};
use crate::explore::Sampler;
use crate::host;
use crate::ir::BlockId;
use crate::lower::{Program, Site, SymbolId};
use crate::machine::{Executable, Machine, Options, Trace};
use crate::memory::{Byte, Lane, Life, Object, ObjectKind, Place, Tag};
use crate::solver::Solver;

/// The run goes at full speed for up to so many steps to find the first call, and is then watched for so many more.
const SOUGHT_STEPS: u64 = 1 << 26;
const WATCHED_STEPS: u64 = 1 << 19;
/// So many calls are all taken, and after them those whose number is a power of two.
const FIRST_CALLS: u64 = 16;
/// What lies beyond this much is made up like any other input.
const MAX_BYTES: u64 = 1 << 16;

pub fn real_calls(pair: &Pair, budget: Budget) -> Option<Vec<Input>> {
    let version = pair.version(Side::Before);
    let (module, id) = (&version.program.modules[0], version.program.symbol(version.function).global);
    let main = module.global_named("main").filter(|main| *main != id && module.global(*main).is_defined())?;
    Closure::of(module, [main]).globals.get(&id)?;
    let program = Executable::from(host::link(vec![module.clone()], version.program.target).ok()?);
    let (start, function) = (host::start(&program)?, program.symbol_of(0, id));
    let options = Options { budget, watches_closely: false, records_choices: false, ..pair.options(Side::Before) };

    let (mut solver, mut chooser, mut trace) = (Solver::new(budget), Sampler::new(0), Trace::default());
    let mut machine = program.machine(&options, &mut chooser, &mut solver, None);
    machine.trace_into(&mut trace);
    machine.start(start, Some(&[]));
    while machine.first_entry(function, BlockId::ENTRY).is_none()
        && machine.steps() < SOUGHT_STEPS
        && machine.run(1 << 16)
    {}
    let first = machine.first_entry(function, BlockId::ENTRY)?;

    let (mut solver, mut chooser) = (Solver::new(budget), Sampler::new(0));
    let mut machine = program.machine(&options, &mut chooser, &mut solver, None);
    machine.start(start, Some(&[]));
    machine.run(first.saturating_sub(2));
    let (mut inputs, mut calls) = (Vec::new(), 0_u64);
    while machine.steps() < first + WATCHED_STEPS && machine.step() {
        if machine.site() == (Site { symbol: function, op: 0 }) {
            calls += 1;
            if calls <= FIRST_CALLS || calls.is_power_of_two() {
                inputs.extend(Copier::new(pair, &program, &machine).call(function));
            }
        }
    }
    inputs.dedup();
    Some(inputs)
}

/// Copies what a function can reach out of a running program.
struct Copier<'a, 'm> {
    pair: &'a Pair,
    program: &'a Program,
    machine: &'a Machine<'m>,
    input: Input,
    /// The objects that were met, each with its name in the input.
    objects: IndexMap<Tag, u32>,
}

impl<'a, 'm> Copier<'a, 'm> {
    fn new(pair: &'a Pair, program: &'a Program, machine: &'a Machine<'m>) -> Self {
        let input = Concrete::fixed(pair, Input::default()).input;
        Self { pair, program, machine, input, objects: IndexMap::new() }
    }

    fn call(mut self, function: SymbolId) -> Option<Input> {
        let (contract, code) = (self.program.contract(function).ok()?, self.program.code(function).ok()?);
        for ((index, parameter), register) in (0..).zip(&contract.parameters).zip(&code.registers) {
            let value = self.machine.register(self.machine.depth() - 1, *register);
            for ((lane, ty), own) in (0..).zip(&parameter.shape.lanes).zip(&value) {
                let Some(value) = self.lane(own, ty.is_pointer()) else { continue };
                if let Some(region) = self.input.regions.get_mut(&value.object()).filter(|region| !region.is_hidden()) {
                    region.role = Role::of(Place::Argument { index, lane }, &parameter.promises).unwrap_or(region.role);
                }
                let slot = Slot {
                    place: Place::Argument { index, lane },
                    width: ty.width,
                    is_pointer: ty.is_pointer(),
                    arguments: Vec::new(),
                };
                self.input.lanes.insert(slot, Datum { value, width: ty.width, float: None });
            }
        }
        for object in self.machine.objects().live() {
            if self.global(object).is_some() {
                self.name(object.tag);
            }
        }
        let (mut next, mut room) = (0, MAX_BYTES);
        while let Some((&tag, &id)) = self.objects.get_index(next) {
            let object = self.machine.objects().get(tag)?;
            if self.pair.globals.get(id).is_none_or(|global| !global.is_constant) {
                room -= self.contents(object, id, object.size.min(room));
            }
            next += 1;
        }
        Some(self.input)
    }

    fn lane(&mut self, lane: &Lane, is_pointer: bool) -> Option<Given> {
        let bits = lane.bits.as_constant().filter(|_| lane.poison.is_false())?;
        if is_pointer {
            self.pointer(bits.low_u64(), lane.provenance.as_tag()?)
        } else {
            Some(Given::Bits(bits.clone()))
        }
    }

    fn pointer(&mut self, address: u64, tag: Tag) -> Option<Given> {
        if !tag.is_local() {
            return (address == 0).then_some(Given::NULL);
        }
        let offset = address.wrapping_sub(self.machine.objects().get(tag.with_loan(0))?.base) as i64;
        Some(Given::Pointer { object: self.name(tag.with_loan(0))?, offset })
    }

    fn global(&self, object: &Object) -> Option<u32> {
        let ObjectKind::Global(symbol) = object.kind else { return None };
        Some(self.pair.globals.id(&self.program.global(symbol).name)).filter(|id| *id != 0)
    }

    fn name(&mut self, tag: Tag) -> Option<u32> {
        if let Some(id) = self.objects.get(&tag) {
            return Some(*id);
        }
        let object = self.machine.objects().get(tag).filter(|object| object.life == Life::Alive)?;
        let id = self.global(object).or_else(|| {
            let id = Some(self.input.regions.keys().last().map_or(1, |last| last + 1)).filter(|id| *id < 1 << 12)?;
            let region =
                self.input.place(self.pair.space, Region { size: object.size, ..Region::default() }, object.align)?;
            self.input.regions.insert(id, region);
            Some(id)
        })?;
        self.objects.insert(tag, id);
        Some(id)
    }

    /// Copies the first `size` bytes, and gives their number.
    fn contents(&mut self, object: &Object, id: u32, size: u64) -> u64 {
        let (width, mut offset) = (self.pair.space.pointer_width, 0);
        while offset < size {
            let known =
                |index: u64| match (offset + index < size).then(|| object.contents.get((offset + index) as usize))? {
                    Byte::Known(value, tag) => Some((value, tag)),
                    _ => None,
                };
            let datum = known(0).and_then(|(value, tag)| {
                if !tag.is_local() {
                    return Some(Datum {
                        value: Given::Bits(BitVec::constant(8, value.into())),
                        width: 8,
                        float: None,
                    });
                }
                let mut bytes = (0..u64::from(width / 8))
                    .map(|index| Some(known(index).filter(|own| own.1 == tag)?.0))
                    .collect::<Option<Vec<u8>>>()?;
                if self.program.big_endian() {
                    bytes.reverse();
                }
                Some(Datum {
                    value: self.pointer(BitVec::from_le_bytes(width, &bytes).low_u64(), tag)?,
                    width,
                    float: None,
                })
            });
            let spot = Spot { epoch: 0, object: id, offset: offset as i64 };
            offset += datum.as_ref().map_or(1, |datum| u64::from(datum.width / 8));
            self.input.cells.extend(datum.map(|datum| (spot, datum)));
        }
        size
    }
}
