//! The birth and death of objects, and their addresses.

use std::collections::BTreeSet;

use super::access::{Demand, Holder};
use crate::budget::{Cap, Limit};
use crate::domain::{Bits, Term};
use crate::lower::Site;
use crate::machine::Machine;
use crate::memory::{Contents, Lane, Life, Object, ObjectKind, Preparation, Provenance, Question, Tag, Trait};
use crate::rules::{Choice, Domain, Ub, Uninitialized};
use crate::stop::Step;

/// Whether two objects, each given by its address and size, share no byte.
pub fn disjoint((a, a_size): (&Term, &Term), (b, b_size): (&Term, &Term)) -> Term {
    a.add(a_size).ule(b).or(&b.add(b_size).ule(a)).or(&a_size.is_zero()).or(&b_size.is_zero())
}

#[derive(Clone, Default)]
pub struct Addresses {
    /// Where the machine puts the next stack object, and the next of any other kind.
    pub stack_top: u64,
    heap_top: u64,
    /// Where it puts the next variable, past the start of their own region.
    variables: u64,
    stack_end: u64,
    heap_end: u64,
    /// The live stack objects, each with what `stack_top` was before it.
    pub stack: Vec<(Tag, u64)>,
    chosen: Vec<Tag>,
    /// The exposed objects by address. An open address counts as zero.
    pub exposed: BTreeSet<(u64, Tag)>,
}

impl Addresses {
    /// The lowest quarter of the addresses is left to the world.
    pub fn new(pointer_width: u32, seed: u64) -> Self {
        let quarter = 1u64 << (pointer_width.clamp(8, 47) - 2);
        let shift = |salt: u64| ((seed.wrapping_mul(salt) >> 16) % (quarter / 16)) & !0xf;
        let (heap_top, stack_top) =
            (quarter + shift(0x9e37_79b9_7f4a_7c15), 3 * quarter + shift(0xc2b2_ae3d_27d4_eb4f));
        Self { heap_top, heap_end: 3 * quarter, stack_top, stack_end: 4 * quarter - 1, ..Self::default() }
    }

    /// An address with no more alignment than is asked for, so that assuming more is seen to fail.
    #[inline(always)]
    pub fn pick(&mut self, kind: ObjectKind, size: u64, align: u64) -> Option<u64> {
        let (top, end) = if kind == ObjectKind::Stack {
            (&mut self.stack_top, self.stack_end)
        } else {
            (&mut self.heap_top, self.heap_end)
        };
        let address = (*top + align - 1) & !(align - 1) | align;
        *top = address.checked_add(size + 1).filter(|next| *next <= end)?;
        Some(address)
    }

    /// No program sees the address of a variable. They lie apart, so that having none moves no other object.
    fn pick_for_variable(&mut self, size: u64, align: u64) -> u64 {
        const REGION: u64 = 1 << 47;
        let offset = (self.variables % REGION).next_multiple_of(align) | align;
        self.variables = offset + size + 1;
        REGION + offset
    }

    pub fn expose(&mut self, object: &Object) {
        self.exposed.insert((object.base, object.tag));
    }

    #[inline(never)]
    fn conceal(&mut self, object: &Object) {
        self.exposed.remove(&(object.base, object.tag));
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
        let (addresses, objects) = (&mut self.state.addresses, &mut self.state.objects);
        if size.saturating_add(objects.memory_used()) > self.options.budget.memory {
            return None;
        }
        let stack_top = addresses.stack_top;
        let is_variable = || self.state.frames.last().is_some_and(|frame| frame.code.variable(site.op).is_some());
        let base = if kind == ObjectKind::Stack && !self.fast.keeps_variables && is_variable() {
            addresses.pick_for_variable(size, align)
        } else {
            addresses.pick(kind, size, align)?
        };
        let object = objects.allocate(kind, size, align, site)?;
        (object.base, object.life) = (base, life);
        object.contents.reset(size as usize, self.options.semantics.uninitialized == Uninitialized::Poison);
        if kind == ObjectKind::Stack {
            addresses.stack.push((object.tag, stack_top));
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
        let object = self.place(kind, size, align, site, life).ok_or(Limit::Memory)?;
        object.missing = missing;
        let tag = object.tag;
        let point =
            crate::machine::ChoicePoint { site, ..self.next_point(Choice::Address, self.program.pointer_width()) };
        if self.chooser.chooses_address(site) {
            self.choose_address(tag, point)?;
        } else if let ObjectKind::Global(symbol) = kind {
            self.fast.note_global(symbol, &self.state.objects[tag]);
        }
        Ok(tag)
    }

    /// LangRef, "Allocated Objects": aligned, not null, not wrapping, and apart from the others.
    fn choose_address(&mut self, tag: Tag, point: crate::machine::ChoicePoint) -> Step {
        let objects = &self.state.objects;
        self.state.addresses.chosen.retain(|other| objects.get(*other).is_some_and(|other| other.life != Life::Freed));
        let (size, zeros) = (objects[tag].size, objects[tag].align.trailing_zeros().min(point.width - 1));
        let wish = self.chooser.choose(&point);
        let high = wish.clone().map_or_else(
            || self.state.names.fixed(point.width - zeros),
            |wish| wish.extract(zeros, point.width - zeros).into(),
        );
        let address = if zeros == 0 { high } else { high.concat(&Term::zero(zeros)) };
        let fits = address.is_zero().not().and(&address.ule(&address.like(size.into()).not()));
        let address = address.resize(64, false);
        let valid = fits.and(&self.is_apart(tag, &address));
        let has_room = self.state.addresses.chosen.len() < Cap::OpenAddresses.count();
        match address.as_u64() {
            Some(base) if valid.is_true() && has_room => self.state.objects[tag].base = base,
            Some(_) => self.assume(self.is_apart(tag, &self.state.objects[tag].address()))?,
            None if has_room => {
                (self.state.objects[tag].base, self.state.objects[tag].open_base) = (0, Some(address));
                self.assume(valid)?;
            }
            None => return Err(Cap::OpenAddresses.into()),
        }
        self.state.objects[tag].chosen = true;
        self.state.addresses.chosen.extend(has_room.then_some(tag));
        self.record_choice(point, &self.state.objects[tag].address().trunc(point.width));
        Ok(())
    }

    /// Stack objects may overlap as long as they are not alive at once.
    fn is_apart(&self, tag: Tag, address: &Term) -> Term {
        let (objects, size) = (&self.state.objects, |object: &Object| Term::constant(64, object.size.into()));
        let own = &objects[tag];
        let may_overlap = |other: &Object| {
            other.life == Life::Freed
                || own.kind == ObjectKind::Stack
                    && other.kind == own.kind
                    && (own.life, other.life) != (Life::Alive, Life::Alive)
        };
        let others = self.state.addresses.chosen.iter().filter_map(|other| objects.get(*other));
        others.filter(|other| other.tag != own.tag && !may_overlap(other)).fold(Term::truth(true), |apart, other| {
            apart.and(&disjoint((address, &size(own)), (&other.address(), &size(other))))
        })
    }

    pub(in crate::machine) fn pointer_to(&self, tag: Tag, width: u32) -> Step<Lane> {
        let object = &self.state.objects[tag];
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
            self.state.objects[tag].contents = Contents::zeroed(size as usize);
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

    /// Frees the stack objects past the first `count`.
    #[inline(never)]
    pub(in crate::machine) fn pop_stack(&mut self, count: usize) {
        while self.state.addresses.stack.len() > count
            && let Some((tag, top)) = self.state.addresses.stack.pop()
        {
            self.state.addresses.stack_top = top;
            self.destroy(tag);
        }
    }

    #[inline(always)]
    fn destroy(&mut self, tag: Tag) {
        let object = &self.state.objects[tag];
        if object.exposed {
            self.state.addresses.conceal(object);
        }
        self.state.objects.free(tag);
    }

    /// LangRef, `llvm.lifetime.start` and `llvm.lifetime.end`.
    pub(in crate::machine) fn mark_lifetime(&mut self, pointer: &Lane, life: Life) -> Step {
        let tag = pointer.provenance.as_tag().filter(|tag| tag.is_local() && pointer.poison.is_false());
        let object = tag.and_then(|tag| self.state.objects.get_mut(tag));
        let Some(object) = object.filter(|object| object.kind == ObjectKind::Stack && object.life != Life::Freed)
        else {
            return Ok(());
        };
        object.life = life;
        self.state.stores += 1;
        if life == Life::Alive {
            object.contents.reset(object.size as usize, self.options.semantics.uninitialized == Uninitialized::Poison);
            if let Some(id) = object.escaped {
                self.state.view.bytes.reset(id, object.contents.blank());
            }
            let (tag, address, chosen) = (object.tag, object.address(), object.chosen);
            if chosen {
                self.assume(self.is_apart(tag, &address))?;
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
                    self.state.objects.kind(*tag) != ObjectKind::Stack
                        && self.state.objects.get(*tag).is_none_or(|object| object.life == Life::Freed)
                });
                if was_heap.is_some() && stop == Ub::InvalidFree.into() { Ub::DoubleFree.into() } else { stop }
            })?;
        let (is_freeable, size) = match &place.holder {
            Holder::Local(tag) => {
                let object = &self.state.objects[*tag];
                (Term::truth(object.kind == kind), Term::constant(64, object.size.into()))
            }
            Holder::Outside(id) => (self.world().has(id, Trait::Heap), self.world().size(id)),
        };
        self.ub_if(&is_freeable.and(&place.offset.is_zero()).not(), Ub::InvalidFree)?;
        Ok((place, size))
    }

    pub(in crate::machine) fn free(&mut self, pointer: &Lane, kind: ObjectKind) -> Step {
        if self.is_null(pointer, Ub::UndefinedAddress)? {
            return Ok(());
        }
        let (place, _) = self.freeable(pointer, kind)?;
        self.check_free(&place)?;
        self.state.stores += 1;
        match place.holder {
            Holder::Local(tag) => self.destroy(tag),
            Holder::Outside(id) => self.state.view.freed.push(id),
        }
        Ok(())
    }

    pub(in crate::machine) fn is_null(&mut self, pointer: &Lane, rule: Ub) -> Step<bool> {
        let pointer = self.require_defined(pointer, rule)?;
        let null = self.null_condition(&pointer)?;
        self.decide(&null)
    }

    pub(in crate::machine) fn null_condition(&mut self, pointer: &Lane) -> Step<Term> {
        if self.is_within_local(pointer) {
            return Ok(Term::truth(false));
        }
        self.observe(&pointer.provenance)?;
        Ok(pointer.bits.is_zero())
    }
}
