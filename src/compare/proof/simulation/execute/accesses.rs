//! Loads, stores and small block operations, on private and on shared memory.

use std::rc::Rc;

use crate::compare::pair::Side;
use crate::compare::proof::simulation::Simulation;
use crate::compare::proof::simulation::failure::{Obstacle, Proving, Remedy, unsupported};
use crate::compare::proof::simulation::memory::access::Access;
use crate::compare::proof::simulation::memory::cells::{self, BYTE, Cell};
use crate::compare::proof::simulation::memory::history::{Answers, Content, Query, Write};
use crate::compare::proof::simulation::memory::objects::{FIRST_LOCAL, id};
use crate::compare::proof::simulation::memory::pending::MAX_BLOCK;
use crate::compare::proof::simulation::memory::place::Place;
use crate::compare::proof::simulation::state::State;
use crate::compare::proof::simulation::values::{Data, Datum};
use crate::domain::{Bits, Term};
use crate::ir::Access as Mode;
use crate::lower::{self, Aliasing, Call, Callee, LaneKind, LaneType, OpKind, Shape};
use crate::machine::has_known_contents;
use crate::machine::piece::Action;
use crate::rules::Uninitialized;
use crate::rules::intrinsic::Effect;
use crate::rules::memory::is_overlapping_copy;

/// A constant that only AFTER has is read at any index, if it is no larger.
const MAX_TABLE: u64 = 1024;

/// Where an access goes.
pub enum Reached {
    /// The object, and the bytes in it.
    Private(usize, std::ops::Range<i64>),
    Shared(Access),
}

impl Simulation<'_> {
    /// Other code can get to what these pointers are based on.
    pub fn publish(&mut self, state: &mut State, data: &[Datum]) -> Proving {
        for datum in data.iter().filter(|datum| !datum.object.is_false()) {
            self.require_shared(&datum.object)?;
            self.capture_loans(state, datum);
            for origin in self.objects.origins(&self.objects.plain(&datum.object)).iter() {
                if self.objects.is_guarded(origin) && !state.captured.contains(origin) {
                    Rc::make_mut(&mut state.captured).insert(origin.clone());
                }
            }
        }
        Ok(())
    }

    pub fn capture_loans(&self, state: &mut State, datum: &Datum) {
        for loan in self.objects.loans_in(&datum.object) {
            Rc::make_mut(&mut state.captured).insert(loan);
        }
    }

    pub fn require_shared(&mut self, object: &Term) -> Proving {
        let origins = self.objects.origins(&self.objects.plain(object));
        let Some(local) = origins.iter().filter_map(|origin| self.objects.local(origin)).find(|local| !local.is_shared)
        else {
            return Ok(());
        };
        let route =
            |side: Side| Some(Remedy::Share(side, self.graphs[side as usize].route(local.allocas[side as usize]?)));
        Err(Obstacle::Locals.unless(Side::BOTH.into_iter().find_map(route)))
    }

    /// Checks an access of this size and alignment. One that only needs its bytes to be there is done with that.
    pub fn reach(
        &mut self,
        state: &mut State,
        side: Side,
        pointer: &Datum,
        (size, align): (u64, u64),
        mode: Mode,
        aliasing: Option<&Aliasing>,
    ) -> Proving<Reached> {
        let lent = self.define(state, side, pointer);
        let pointer = self.objects.plain_datum(&lent);
        if size >> 48 != 0 || pointer.bits.width() != 64 {
            return Err(unsupported("an access of this size, or through a narrow pointer"));
        }
        if let Some(index) =
            self.objects.local_index(&pointer.object).filter(|index| !self.objects.locals[*index].is_shared)
        {
            let (place, start) = (Place::new(&pointer, size), self.address_of(&pointer.object));
            let local = &self.objects.locals[index];
            let is_inside = place.base == start && place.offset >= 0 && place.end() as u64 <= local.size;
            let is_aligned = align <= local.align && (place.offset as u64).is_multiple_of(align);
            if is_inside
                && is_aligned
                && (side == Side::Before || self.keeps_private_promises(index, &place, mode, aliasing))
            {
                if mode.contains(Mode::WRITE) {
                    let is_alive = state[side].private.is_alive(index);
                    self.require(state, side, &is_alive);
                }
                return Ok(Reached::Private(index, place.range()));
            }
        }
        self.require_shared(&pointer.object)?;
        if side == Side::Before {
            let (number, tamed) =
                (self.results.number(format!("{size} {align}")), self.objects.tamed(&mut self.names, &pointer));
            let outcome = self.apply(
                self.graphs[0].program,
                number,
                Action::Locate { size, align },
                vec![Data::from_iter([tamed])],
            )?;
            self.adopt(state, side, &outcome, &Shape::default())?;
        }
        let place = self.place(state, side, &pointer, size, mode);
        let tags = if mode.is_empty() { Rc::default() } else { self.tags(state, side, aliasing, &[lent.object]) };
        let access = Access::new(side, place, mode, align, tags);
        if mode.is_empty() {
            self.record(state, access.clone());
        }
        if side == Side::After && mode == Mode::READ && self.has_atomics && self.is_reload(state, &access) {
            return Err(unsupported("a plain load of what was stored, in a function with atomic operations"));
        }
        Ok(Reached::Shared(access))
    }

    /// Whether AFTER reads its own store from where other threads can store too.
    fn is_reload(&mut self, state: &State, access: &Access) -> bool {
        let (place, captured) = (access.place.clone(), state.captured.clone());
        let is_open = !self.objects.is_guarded(&place.object) || captured.contains(&place.object);
        let moment = self.present(state, Side::After);
        is_open && self.finds_write(moment, &Query { place, ty: None, tags: access.tags.clone(), captured })
    }

    /// No access of BEFORE stands for one to a private object, so AFTER's metadata may set none of those apart.
    fn keeps_private_promises(
        &mut self,
        object: usize,
        place: &Place,
        mode: Mode,
        aliasing: Option<&Aliasing>,
    ) -> bool {
        let Some(own) = aliasing.filter(|_| !mode.is_empty()) else { return true };
        let earlier = self.private_promises.entry(object).or_default();
        let entry = (place.range(), own.clone());
        if earlier.contains(&entry) {
            return true;
        }
        earlier.push(entry);
        let parts = |(range, all): &(std::ops::Range<i64>, Aliasing)| -> Vec<_> {
            let at = |offset: u64| range.start + offset.min(range.end.abs_diff(range.start)) as i64;
            all.typed
                .iter()
                .map(|part| (at(part.offset)..at(part.offset.saturating_add(part.size)), part.path.clone()))
                .collect()
        };
        let meet = |a: &std::ops::Range<i64>, b: &std::ops::Range<i64>| a.start < b.end && b.start < a.end;
        let shuts_out = |a: &Aliasing, b: &Aliasing| a.scopes.iter().any(|(_, scope)| b.excluded.contains(scope));
        let own_parts = parts(&earlier[earlier.len() - 1]);
        !own.invariant
            && earlier.iter().filter(|(range, _)| meet(range, &place.range())).all(|other| {
                let is_apart = |(range, path): &(_, lower::TypePath)| {
                    own_parts.iter().any(|(a, b)| meet(a, range) && !b.may_alias(path))
                };
                !shuts_out(own, &other.1) && !shuts_out(&other.1, own) && !parts(other).iter().any(is_apart)
            })
    }

    /// The cells of a part of what was reached, with offsets from the start of that part.
    fn fetch(
        &mut self,
        state: &State,
        side: Side,
        reached: &mut Reached,
        offset: i64,
        ty: Option<LaneType>,
    ) -> Vec<Cell> {
        let part = |whole: std::ops::Range<i64>| {
            whole.start + offset..ty.map_or(whole.end, |ty| whole.start + offset + cells::size_of(ty) as i64)
        };
        let (cells, start) = match reached {
            Reached::Private(object, range) => {
                (state[side].private.read(&mut self.names, *object, part(range.clone()), ty), range.start + offset)
            }
            Reached::Shared(access) => {
                let place = access.place.part(part(access.place.range()));
                // What BEFORE has read there holds for both sides, whatever it knew from its metadata.
                let is_known = |own: &&Rc<Access>| {
                    (own.side == Side::Before || side == own.side) && own.place == place && state.facts.has(&own.guard)
                };
                let seen = state.log.iter().filter(is_known).filter_map(|own| own.seen.clone());
                let mut answers: Answers =
                    seen.filter(|(_, cell)| Some(cell.ty) == ty).map(|(moment, cell)| (moment, vec![cell])).collect();
                let (start, is_whole) = (place.offset, place == access.place && ty.is_some());
                let query = Query { place, ty, tags: access.tags.clone(), captured: state.captured.clone() };
                let moment = self.present_for(state, side, &query);
                let cells = answers.remove(&moment).unwrap_or_else(|| self.read(moment, &query, &mut answers));
                access.seen = is_whole.then(|| (moment, cells[0].clone()));
                (cells, start)
            }
        };
        cells.into_iter().map(|cell| cell.moved(-start)).collect()
    }

    /// What a stack object or a constant holds at first.
    pub fn initial_cells(&mut self, query: &Query) -> Option<Vec<Cell>> {
        let place = &query.place;
        if let Some(local) = self.objects.local(&place.object) {
            let is_poison = local.starts_dormant || self.options.semantics.uninitialized == Uninitialized::Poison;
            return Some(cells::blank(&mut self.names, place.range(), query.ty, &Term::truth(is_poison)));
        }
        let (program, symbol) = self.objects.global(&place.object)?;
        let offset = place.pointer().bits.sub(&self.address_of(&place.object));
        if !has_known_contents(program.global(symbol), false)
            || !offset.is_constant() && !self.is_new_table(&place.object)
        {
            return None;
        }
        let ty = query.ty.unwrap_or(BYTE);
        let (shape, mut all) = (Shape::scalar(ty), Vec::new());
        let number = self.results.number(format!("{:?} {ty:?}", place.object));
        for at in place.range().step_by(cells::size_of(ty) as usize) {
            let offset = Datum::number(offset.add(&offset.like((at - place.offset) as u128)));
            let outcome = self
                .apply(program, number, Action::ReadConstant(symbol, &shape), vec![Data::from_iter([offset])])
                .ok()?;
            let mut datum = outcome.value.first()?.clone();
            if datum.bits.has_loose() && datum.bits.as_variable().is_some() {
                datum.bits = self.names.undef(ty.width);
            }
            all.push(Cell { offset: at, ty, datum });
        }
        all.iter().all(|cell| !cell.datum.terms().into_iter().any(Term::has_loose)).then_some(all)
    }

    /// Whether it is a small constant that only AFTER has, as one that is made of a `switch`.
    pub fn is_new_table(&self, object: &Term) -> bool {
        self.objects.global(object).is_some_and(|(program, symbol)| {
            let is_small = self.objects.layout(object).is_some_and(|(size, _)| size <= MAX_TABLE);
            !std::ptr::eq(program, self.graphs[0].program)
                && is_small
                && has_known_contents(program.global(symbol), false)
        })
    }

    pub fn load(&mut self, state: &mut State, side: Side, access: &lower::Access) -> Proving<Data> {
        let op = self.graphs[side as usize].op(state[side].at.position);
        let pointer = self.operand(state, side, &op.operands[0])?.remove(0);
        let lanes = cells::layout(&access.shape).filter(|lanes| !lanes.is_empty() && !access.null_is_valid);
        let lanes = lanes.filter(|_| side == Side::Before || access.promises.dereferenceable_or_null == 0);
        let lanes = lanes.ok_or_else(|| unsupported("this `load`"))?;
        let mut reached = self.reach(
            state,
            side,
            &pointer,
            (access.shape.size, access.align),
            Mode::READ,
            access.aliasing.as_deref(),
        )?;
        let mut uses = Vec::new();
        for (offset, ty) in lanes {
            let cells = self.fetch(state, side, &mut reached, offset, Some(ty));
            if ty.width % 8 != 0 && (matches!(reached, Reached::Shared(_)) || cells.iter().any(|cell| cell.ty != ty)) {
                return Err(unsupported("a load of a type that does not fill its bytes"));
            }
            // Reading a pointer's bytes as anything but that pointer is like `ptrtoint`.
            if ty.kind != LaneKind::Byte
                && (!ty.is_pointer() || cells.iter().any(|cell| cell.datum.object != cells[0].datum.object))
            {
                cells.iter().try_for_each(|cell| self.publish(state, std::slice::from_ref(&cell.datum)))?;
            }
            uses.push(Data::from_iter([cells::assemble(&mut self.names, &cells, ty)]));
        }
        self.names.separate(&mut uses);
        let value = self.promise(state, side, uses.into_iter().flatten().collect(), &access.shape, &access.promises)?;
        if let Reached::Shared(mut made) = reached {
            if let Some((_, cell)) = made.seen.as_mut().filter(|_| side == Side::Before && access.promises.noundef) {
                cell.datum = value[0].clone();
            }
            if self.is_new_table(&made.place.object) && made.tags.is_empty() {
                let action = Action::Locate { size: made.place.size, align: made.align };
                let number = self.results.number(format!("{} {}", made.place.size, made.align));
                let outcome =
                    self.apply(self.graphs[1].program, number, action, vec![Data::from_iter([made.place.pointer()])])?;
                self.adopt(state, side, &outcome, &Shape::default())?;
            } else {
                self.relate_loads(state, &made);
                self.record(state, made);
            }
        }
        Ok(value)
    }

    pub fn store(&mut self, state: &mut State, side: Side, access: &lower::Access) -> Proving {
        let op = self.graphs[side as usize].op(state[side].at.position);
        let operands = self.operands(state, side, &op.operands)?;
        self.caveats.extend(access.promises.caveat);
        let cells = cells::stored(&mut self.names, &access.shape, &operands[0])
            .filter(|cells| !cells.is_empty() && !access.null_is_valid);
        let cells = cells.ok_or_else(|| unsupported("this `store`"))?;
        let reached = self.reach(
            state,
            side,
            &operands[1][0],
            (access.shape.size, access.align),
            Mode::WRITE,
            access.aliasing.as_deref(),
        )?;
        self.put(state, side, reached, cells)
    }

    /// The cells have offsets from the start of what was reached.
    fn put(&mut self, state: &mut State, side: Side, reached: Reached, cells: Vec<Cell>) -> Proving {
        let moved = |by: i64| cells.iter().map(|cell| cell.clone().moved(by)).collect::<Vec<_>>();
        match reached {
            Reached::Private(object, range) => {
                state[side].private.write(&mut self.names, object, range.clone(), moved(range.start))
            }
            Reached::Shared(mut access) => {
                if cells.iter().any(|cell| cell.ty.width % 8 != 0) {
                    return Err(unsupported("a store of a type that does not fill its bytes"));
                }
                cells.iter().try_for_each(|cell| self.publish(state, std::slice::from_ref(&cell.datum)))?;
                if side == Side::After {
                    self.require_lives(state, Some(&access.place), &[]);
                }
                let (place, mut cells) = (access.place.clone(), moved(access.place.offset));
                cells.iter_mut().for_each(|cell| cell.datum = self.objects.plain_datum(&cell.datum));
                let only = cells.first().filter(|_| cells.len() == 1).cloned();
                let write = Write {
                    place,
                    content: Content::Cells(cells),
                    tags: access.tags.clone(),
                    captured: state.captured.clone(),
                    revives: false,
                };
                self.postpone(state, side, write)?;
                access.seen = only.map(|cell| (self.present(state, side), cell));
                self.record(state, access);
            }
        }
        Ok(())
    }

    /// A shared stack object that AFTER's store, or else an event, may get to has to be alive if BEFORE's is.
    pub fn require_lives(&mut self, state: &mut State, store: Option<&Place>, passed: &[Term]) {
        // BEFORE may be past the end of a lifetime in which it made the store.
        let is_in_step = store.is_none_or(|place| {
            state[Side::Before]
                .pending
                .last()
                .is_some_and(|last| last.place.overlaps(place) && matches!(last.content, Content::Cells(_)))
        });
        for index in
            (0..self.objects.locals.len()).filter(|index| self.objects.locals[*index].is_shared).collect::<Vec<_>>()
        {
            let [old, new] = Side::BOTH.map(|side| state[side].private.is_alive(index));
            let object = id(FIRST_LOCAL + index as u32);
            let is_reached = match store {
                Some(place) => self.objects.may_meet((&object, &state.captured), (&place.object, &state.captured)),
                None => state.captured.contains(&object) || passed.contains(&object),
            };
            if is_reached && self.objects.locals[index].allocas[1].is_some() {
                self.require(state, Side::After, &old.or(&Term::truth(!is_in_step)).implies(&new));
            }
        }
    }

    /// The size of the copy or the fill that the side is at, if that is small, known and not volatile.
    pub fn block_size(&mut self, state: &mut State, side: Side) -> Proving<Option<u64>> {
        let op = self.graphs[side as usize].op(state[side].at.position);
        let [_, _, size, volatile] = &op.operands[..] else { return Ok(None) };
        let (size, volatile) =
            (self.operand(state, side, size)?.remove(0), self.operand(state, side, volatile)?.remove(0));
        let is_plain = size.poison.is_false() && volatile.bits == Term::truth(false);
        Ok(size.bits.as_u64().filter(|size| is_plain && *size <= MAX_BLOCK))
    }

    /// The place that the store or the block operation at which the side waits is about to write.
    pub fn next_write(&mut self, state: &mut State, side: Side) -> Proving<Place> {
        let op = self.graphs[side as usize].op(state[side].at.position);
        let (target, size) = match &op.kind {
            OpKind::Store(access) => (&op.operands[1], access.shape.size),
            _ => (&op.operands[0], self.block_size(state, side)?.unwrap_or(0)),
        };
        let pointer = self.operand(state, side, target)?.remove(0);
        let pointer = self.objects.plain_datum(&self.names.witness(&pointer));
        Ok(self.place(state, side, &pointer, size, Mode::WRITE))
    }

    /// LangRef, `llvm.memcpy`, `llvm.memmove` and `llvm.memset`.
    pub fn block(&mut self, state: &mut State, side: Side, call: &Call, arguments: &[Data]) -> Proving {
        let Some(size) = self.block_size(state, side)?.filter(|size| *size > 0) else { return Ok(()) };
        self.block_of_size(state, side, call, arguments, size)
    }

    pub fn block_of_size(
        &mut self,
        state: &mut State,
        side: Side,
        call: &Call,
        arguments: &[Data],
        size: u64,
    ) -> Proving {
        let aliasing = call.aliasing.as_deref();
        let cells = if matches!(call.callee, Callee::Effect(Effect::Memset)) {
            (0..size as i64).map(|offset| Cell { offset, ty: BYTE, datum: arguments[1][0].clone() }).collect()
        } else {
            let mut source = self.reach(state, side, &arguments[1][0], (size, 1), Mode::READ, aliasing)?;
            let cells = self.fetch(state, side, &mut source, 0, None);
            if let Reached::Shared(access) = source {
                self.record(state, access);
            }
            cells
        };
        let target = self.reach(state, side, &arguments[0][0], (size, 1), Mode::WRITE, aliasing)?;
        if matches!(call.callee, Callee::Effect(Effect::Memcpy)) {
            let [to, from] = [0, 1].map(|index| self.objects.plain_datum(&self.names.witness(&arguments[index][0])));
            if self.objects.may_meet((&to.object, &state.captured), (&from.object, &state.captured)) {
                self.require(state, side, &is_overlapping_copy(&from.bits, &to.bits, size).not());
            }
        }
        self.put(state, side, target, cells)
    }
}
