//! The birth and death of objects, and their addresses.

use super::Memory;
use super::access::{Demand, Holder};
use crate::budget::{Cap, Limit};
use crate::domain::{Bits, Term};
use crate::lower::Site;
use crate::machine::{Machine, State};
use crate::memory::{Contents, Lane, Life, Object, ObjectKind, Preparation, Provenance, Question, Tag, Trait};
use crate::rules::memory::disjoint;
use crate::rules::{Choice, Domain, Ub, Uninitialized};
use crate::stop::Step;

/// Whether there is room for smaller ones is asked only now and then.
const LARGE_OBJECT: u64 = 1 << 12;

impl Memory {
    /// Stack objects may overlap as long as they are not alive at once.
    fn is_apart(&self, tag: Tag, address: &Term) -> Term {
        let (objects, size) = (&self.objects, |object: &Object| Term::constant(64, object.size.into()));
        let own = &objects[tag];
        let may_overlap = |other: &Object| {
            other.life == Life::Freed
                || own.kind == ObjectKind::Stack
                    && other.kind == own.kind
                    && (own.life, other.life) != (Life::Alive, Life::Alive)
        };
        let others = self.chosen.iter().filter_map(|other| objects.get(*other));
        others.filter(|other| other.tag != own.tag && !may_overlap(other)).fold(Term::truth(true), |apart, other| {
            apart.and(&disjoint((address, &size(own)), (&other.address(), &size(other))))
        })
    }
}

impl Machine<'_> {
    /// A new object, at an address that the machine picks, unless there is no memory for it.
    #[inline(always)]
    pub(in crate::machine) fn place(
        &mut self,
        kind: ObjectKind,
        size: u64,
        align: u64,
        site: Site,
        life: Life,
    ) -> Option<&mut Object> {
        if size > LARGE_OBJECT {
            self.require_room(Contents::cost(size)).ok()?;
        }
        let State { thread, memory, .. } = &mut self.state;
        if size.saturating_add(memory.objects.memory_used()) > self.options.budget.memory {
            return None;
        }
        let object = if kind == ObjectKind::Stack {
            let is_variable = !self.fast.keeps_variables
                && thread.frames().last().is_some_and(|frame| frame.code.variable(site.op).is_some());
            thread.stack_mut().push(
                size,
                align,
                is_variable,
                #[inline(always)]
                |base| memory.objects.allocate(kind, base, size, align, site),
            )?
        } else {
            memory.objects.allocate(kind, memory.heap.pick(size, align)?, size, align, site)?
        };
        object.life = life;
        // The start of its lifetime does this again, and a plain run shows no object before that.
        if life != Life::Dormant || !self.fast.keeps_variables {
            object.contents.reset(size as usize, self.options.semantics.uninitialized == Uninitialized::Poison);
        }
        Some(object)
    }

    pub(in crate::machine) fn allocate(
        &mut self,
        kind: ObjectKind,
        size: u64,
        align: u64,
        site: Site,
        life: Life,
    ) -> Step<Tag> {
        let missing = matches!(kind, ObjectKind::Global(symbol) if !self.program.global(symbol).is_defined());
        self.require_room(Contents::cost(size))?;
        let object = self.place(kind, size, align, site, life).ok_or(Limit::Memory)?;
        object.missing = missing;
        let tag = object.tag;
        if matches!(kind, ObjectKind::Heap(_)) {
            self.state.open.note_heap_object(tag);
        }
        let point =
            crate::machine::ChoicePoint { site, ..self.next_point(Choice::Address, self.program.pointer_width()) };
        if self.chooser.chooses_address(site) {
            self.choose_address(tag, point)?;
        } else if let ObjectKind::Global(symbol) = kind
            && (self.thread() == 0 || self.program.global(symbol).thread_local.is_none())
        {
            self.fast.note_global(symbol, &self.state.memory[tag]);
        }
        Ok(tag)
    }

    /// LangRef, "Allocated Objects": aligned, not null, not wrapping, and apart from the others.
    fn choose_address(&mut self, tag: Tag, point: crate::machine::ChoicePoint) -> Step {
        let objects = &self.state.memory.objects;
        self.state.memory.chosen.retain(|other| objects.get(*other).is_some_and(|other| other.life != Life::Freed));
        let (size, zeros) = (objects[tag].size, objects[tag].align.trailing_zeros().min(point.width - 1));
        let wish = self.chooser.choose(&point);
        let high = wish.clone().map_or_else(
            || self.state.names.fixed(point.width - zeros),
            |wish| wish.extract(zeros, point.width - zeros).into(),
        );
        let address = if zeros == 0 { high } else { high.concat(&Term::zero(zeros)) };
        let fits = address.is_zero().not().and(&address.ule(&address.like(size.into()).not()));
        let address = address.resize(64, false);
        let valid = fits.and(&self.state.memory.is_apart(tag, &address));
        let has_room = self.state.memory.chosen.len() < Cap::OpenAddresses.count();
        match address.as_u64() {
            Some(base) if valid.is_true() && has_room => self.state.memory[tag].base = base,
            Some(_) => self.state.path.assume(self.state.memory.is_apart(tag, &self.state.memory[tag].address()))?,
            None if has_room => {
                (self.state.memory[tag].base, self.state.memory[tag].open_base) = (0, Some(address.into()));
                self.state.path.assume(valid)?;
            }
            None => return Err(Cap::OpenAddresses.into()),
        }
        self.state.memory[tag].chosen = true;
        self.state.memory.chosen.extend(has_room.then_some(tag));
        self.record_choice(point, &self.state.memory[tag].address().trunc(point.width));
        Ok(())
    }

    pub(in crate::machine) fn pointer_to(&self, tag: Tag, width: u32) -> Step<Lane> {
        let object = &self.state.memory[tag];
        let is_reachable = if object.open_base.is_some() {
            width >= self.program.pointer_width()
        } else {
            width == 64 || (object.base + object.size) >> width == 0
        };
        if !is_reachable {
            return Err(crate::stop::Stop::unsupported("an object in an address space with narrower pointers"));
        }
        Ok(Lane::pointer(object.address().trunc(width), Provenance::Known(tag)))
    }

    /// A new object for the machine's or the host's own use.
    pub(in crate::machine) fn allocate_here(
        &mut self,
        kind: ObjectKind,
        size: u64,
        align: u64,
        zeroed: bool,
    ) -> Step<Lane> {
        let tag = self.allocate(kind, size, align.max(1), self.site(), Life::Alive)?;
        if zeroed {
            self.state.memory[tag].contents = Contents::zeroed(size as usize);
        }
        self.pointer_to(tag, self.program.pointer_width())
    }

    /// LangRef, `alloca`.
    pub(in crate::machine) fn alloca(
        &mut self,
        size: u64,
        count: Option<&Lane>,
        align: u64,
        starts_dormant: bool,
        width: u32,
    ) -> Step<Lane> {
        let count = count
            .map_or(Ok(Some(1)), |count| self.require_number(count, Ub::UndefinedSize).map(|count| count.to_u64()))?;
        let size = count.and_then(|count| count.checked_mul(size)).ok_or(Limit::Memory)?;
        let life = if starts_dormant { Life::Dormant } else { Life::Alive };
        let tag = self.allocate(ObjectKind::Stack, size, align, self.site(), life)?;
        self.pointer_to(tag, width)
    }

    /// LangRef, `llvm.lifetime.start` and `llvm.lifetime.end`.
    pub(in crate::machine) fn mark_lifetime(&mut self, pointer: &Lane, life: Life) -> Step {
        let tag = pointer.provenance.as_tag().filter(|tag| tag.is_local() && pointer.poison.is_false());
        if let Some(tag) = tag.filter(|_| self.state.has_threads()) {
            self.watch_lifetime(tag, life)?;
        }
        let object = tag.and_then(|tag| self.state.memory.objects.get_mut(tag));
        let Some(object) = object.filter(|object| object.kind == ObjectKind::Stack && object.life != Life::Freed)
        else {
            return Ok(());
        };
        object.life = life;
        self.state.memory.stores += 1;
        if life == Life::Alive {
            object.contents.reset(object.size as usize, self.options.semantics.uninitialized == Uninitialized::Poison);
            if let Some(id) = object.escaped {
                self.state.open.bytes_mut().reset(id, object.contents.blank());
            }
            let (tag, address, chosen) = (object.tag, object.address(), object.chosen);
            if chosen {
                self.state.path.assume(self.state.memory.is_apart(tag, &address))?;
            }
        }
        Ok(())
    }

    /// Where the input says that the heap is short any allocation may fail, and else none does.
    pub(in crate::machine) fn allocation_fails(&mut self, size: u128) -> Step<bool> {
        if size >> (self.program.pointer_width() - 1) != 0 {
            return Ok(true);
        }
        let Some(world) = &mut self.world else { return Ok(false) };
        let short = world.ask(Question::HeapIsShort, &[], 1);
        let fails = self.choose(Choice::AllocationFailure, 1, &short)?;
        self.decide(&short.and(&fails))
    }

    /// The object that `pointer` may free, with its size.
    pub(in crate::machine) fn freeable(
        &mut self,
        pointer: &Lane,
        kind: ObjectKind,
    ) -> Step<(super::access::Place, Term)> {
        if let (Some(world), Some(object)) = (&mut self.world, pointer.provenance.outside_id()) {
            world.prepare(Preparation::Free { object: &object });
        }
        let place =
            self.locate(pointer, Demand { blame: Some(Ub::InvalidFree), ..Demand::probe(0) }).map_err(|stop| {
                let was_heap = pointer.provenance.as_tag().filter(|tag| tag.is_local()).filter(|tag| {
                    self.state.memory.objects().kind(*tag) != ObjectKind::Stack
                        && self.state.memory.get(*tag).is_none_or(|object| object.life == Life::Freed)
                });
                if was_heap.is_some() && stop == Ub::InvalidFree.into() { Ub::DoubleFree.into() } else { stop }
            })?;
        let (is_freeable, size) = match &place.holder {
            Holder::Local(tag) => {
                let object = &self.state.memory[*tag];
                (Term::truth(object.kind == kind), Term::constant(64, object.size.into()))
            }
            Holder::Outside(id) => {
                let family = if let ObjectKind::Heap(family) = kind { family as u8 } else { u8::MAX };
                let world = self.world();
                (world.has(id, Trait::Heap).and(&world.has(id, Trait::Refuses(family)).not()), world.size(id))
            }
        };
        self.ub_if(&is_freeable.and(&place.offset.is_zero()).not(), Ub::InvalidFree)?;
        Ok((place, size))
    }

    pub(in crate::machine) fn free(&mut self, pointer: &Lane, kind: ObjectKind) -> Step {
        self.free_after(pointer, kind, Self::check_free)
    }

    /// `check` holds it to the promises of the calls in progress.
    pub(in crate::machine) fn free_after(
        &mut self,
        pointer: &Lane,
        kind: ObjectKind,
        check: fn(&mut Self, &super::access::Place) -> Step,
    ) -> Step {
        if self.is_null(pointer, Ub::UndefinedAddress)? {
            return Ok(());
        }
        let (place, _) = self.freeable(pointer, kind)?;
        check(self, &place)?;
        self.doubt_scopes_of_free(&place);
        self.state.memory.count_store();
        match place.holder {
            Holder::Local(tag) => {
                if self.state.has_threads() {
                    self.watch_free(tag)?;
                }
                self.state.memory.destroy(tag);
            }
            Holder::Outside(id) => self.state.open.free(id),
        }
        Ok(())
    }

    pub(in crate::machine) fn is_null(&mut self, pointer: &Lane, rule: Ub) -> Step<bool> {
        let pointer = self.require_defined(pointer, rule)?;
        let null = self.null_condition(&pointer)?;
        self.decide(&null)
    }

    pub(in crate::machine) fn null_condition(&mut self, pointer: &Lane) -> Step<Term> {
        if self.state.memory.placement(pointer).is_in_bounds() {
            return Ok(Term::truth(false));
        }
        self.observe(&pointer.provenance)?;
        Ok(pointer.bits.is_zero())
    }
}
