//! A function by itself, beside threads that it does not know.
//!
//! Its accesses to memory that others can see are recorded. Where the input has other threads, so are its ordered
//! atomic operations and fences: each atomic read may then give what another thread has stored, and memory may
//! have changed at an acquire. They are numbered apart from the other events, so that they move no answer.

use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;

use super::unordered::UnorderedStore;
use crate::budget::Cap;
use crate::caveat::Caveat;
use crate::domain::{Bits, Term};
use crate::ir::{Access as Mode, AtomicOrdering};
use crate::lower::{Access, Op, OpKind, Site, TypePath};
use crate::machine::choices::undef::without_undef;
use crate::machine::memory::access::{Demand, Holder, Place};
use crate::machine::{Machine, View, is_constant};
use crate::memory::{self, Bytes, FIRST_ESCAPED, ID_WIDTH, Lane, Provenance, Question, Reach, Trait, encode};
use crate::rules::atomic::Order;
use crate::stop::Step;

const FIRST_EVENT: u32 = 1 << 30;

/// What an execution has done that other threads could tell.
#[derive(Clone, Debug, Default)]
pub struct Traffic {
    /// Whether the input has other threads, once that has been asked.
    pub has_rivals: Option<Term>,
    pub operations: Vec<Ordered>,
    /// Each with where it was first made.
    pub accesses: SharedAccesses,
    /// Those with a `!tbaa` tag, which binds the accesses of the caller and of unknown code too.
    pub typed: IndexMap<TypePath, SharedAccesses, FxBuildHasher>,
    /// How many tagged accesses there were, to any object.
    pub typed_count: usize,
    pub unordered_stores: Vec<UnorderedStore>,
    /// The objects of the `noalias` arguments that may have got to another thread, whose accesses then break no promise.
    pub shared_arguments: Vec<Term>,
}

pub type SharedAccesses = IndexMap<SharedAccess, Site, FxBuildHasher>;

/// An ordered atomic access, or a fence.
#[derive(Clone, Debug)]
pub struct Ordered {
    pub site: Site,
    /// It rises with each event and each ordered access. The fences between two of those share one.
    pub moment: u32,
    /// How many other events came before it.
    pub events: u32,
    pub order: Order,
    pub access: Option<OrderedAccess>,
    /// Memory as it leaves it.
    pub memory: View,
    /// For an acquire, the event that stands for the other threads' stores, and where those go.
    pub changes: Option<(u32, Reach)>,
    /// The objects that other threads can get at.
    pub reach: Reach,
}

#[derive(Clone, Debug)]
pub struct OrderedAccess {
    pub pointer: Lane,
    pub size: u64,
    pub reads: bool,
    pub stored: Option<Bytes>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct SharedAccess {
    pub object: Term,
    pub offset: Term,
    pub size: u64,
    pub writes: bool,
    pub grain: Grain,
    /// Whether other threads can get at the object.
    pub is_shared: Term,
    /// Whether a promise has kept them off these bytes so far.
    pub is_exclusive: bool,
    /// How many ordered operations and other events came before it.
    pub operations: usize,
    pub events: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Grain {
    Plain,
    Atomic,
    /// Each element of a block, of this size, is `unordered` by itself.
    Elements(u64),
}

impl SharedAccess {
    /// One of which only the bytes and the direction matter.
    pub(in crate::machine) fn timeless(object: Term, place: &Place, writes: bool) -> Self {
        let (offset, size, is_shared) = (place.offset.clone(), place.size, Term::truth(true));
        Self {
            object,
            offset,
            size,
            writes,
            grain: Grain::Plain,
            is_shared,
            is_exclusive: false,
            operations: 0,
            events: 0,
        }
    }
}

impl Traffic {
    pub fn has_all_operations(&self) -> bool {
        self.operations.len() < Cap::OrderedOperations.count()
    }

    pub fn has_all_accesses(&self) -> bool {
        self.accesses.len() < Cap::SharedAccesses.count()
    }

    pub fn has_all_types(&self) -> bool {
        self.typed_count < Cap::SharedAccesses.count()
    }

    fn next_moment(&self, events: u32, is_fence: bool) -> u32 {
        let accesses = self.operations.iter().filter(|operation| operation.access.is_some()).count() as u32;
        2 * (accesses + events) + if is_fence { 1 } else { 2 }
    }
}

impl Machine<'_> {
    /// The world's name for the object, and whether another thread may have a pointer to it.
    pub(super) fn sharing(&self, place: &Place) -> Option<(Term, Term)> {
        match &place.holder {
            Holder::Outside(id) => Some((id.clone(), Term::truth(true))),
            Holder::Local(tag) => {
                let id = self.state.memory[*tag].escaped?;
                let kept = &self.state.open.view.escaped[(id - FIRST_ESCAPED) as usize].kept;
                (!kept.is_false()).then(|| (Term::constant(ID_WIDTH, id.into()), kept.clone()))
            }
        }
    }

    pub(in crate::machine) fn note_shared_access(&mut self, place: &Place, writes: bool) {
        if let Some(sharing) = self.sharing(place) {
            self.enter_access(self.shared_access(place, sharing, writes));
        }
    }

    /// After a store to memory that the world keeps.
    pub(in crate::machine) fn note_shared_store(&mut self, place: &Place, bytes: &[memory::Byte]) -> Step {
        bytes.iter().for_each(|byte| self.note_shared_pointer(&byte.provenance()));
        if matches!(self.grain().0, Grain::Elements(_)) { self.note_unordered_store(place) } else { Ok(()) }
    }

    /// LangRef, `writable`: it is as if the bytes were stored on entry.
    pub(in crate::machine) fn note_writable(&mut self, place: &Place, is_noalias: bool) {
        if let Some(sharing) = self.sharing(place) {
            let is_exclusive = is_noalias && self.state.thread.depth() == 0;
            self.enter_access(SharedAccess { is_exclusive, ..self.plain_access(place, sharing, true) });
        }
    }

    /// That of the current instruction.
    pub(super) fn shared_access(&self, place: &Place, sharing: (Term, Term), writes: bool) -> SharedAccess {
        let (grain, is_invariant) = self.grain();
        let is_unshared = self.state.path.record().traffic.shared_arguments.is_empty();
        let is_exclusive = is_invariant || is_unshared && self.is_of_noalias_argument(place.loan.unwrap_or(0));
        SharedAccess { grain, is_exclusive, ..self.plain_access(place, sharing, writes) }
    }

    fn plain_access(&self, place: &Place, (object, is_shared): (Term, Term), writes: bool) -> SharedAccess {
        let (operations, events) = (self.state.path.record().traffic.operations.len(), self.state.path.next_event());
        SharedAccess { is_shared, operations, events, ..SharedAccess::timeless(object, place, writes) }
    }

    fn enter_access(&mut self, access: SharedAccess) {
        let (site, traffic) = (self.site(), self.state.path.traffic_mut());
        if !traffic.has_all_accesses() {
            return self.note(Caveat::MuchTraffic);
        }
        traffic.accesses.entry(access).or_insert(site);
    }

    /// That of the current instruction, and whether it promises that the memory never changes.
    pub(super) fn grain(&self) -> (Grain, bool) {
        let op = self.state.thread.frames().last().map(|frame| frame.op());
        match op.map(|op| &op.kind) {
            Some(
                OpKind::Load(access)
                | OpKind::Store(access)
                | OpKind::CmpXchg { access, .. }
                | OpKind::AtomicRmw { access, .. },
            ) => {
                let grain = if access.atomic { Grain::Atomic } else { Grain::Plain };
                (grain, access.aliasing.as_ref().is_some_and(|aliasing| aliasing.invariant))
            }
            _ => (op.and_then(Op::atomic_element_size).map_or(Grain::Plain, Grain::Elements), false),
        }
    }

    fn is_of_noalias_argument(&self, loan: u32) -> bool {
        self.state.records.loans().lenders(loan).any(|loan| loan.depth == 1 && loan.terms.noalias)
            && self.contract(self.state.thread.entry()).is_ok_and(|contract| contract.restricts_memory)
    }

    /// For a pointer that goes where another thread could get it.
    pub(in crate::machine) fn note_shared_pointer(&mut self, provenance: &Provenance) {
        for leaf in provenance.all_leaves().into_iter().filter(|leaf| leaf.loan() != 0) {
            let Some(id) = leaf.outside_id().filter(|_| self.is_of_noalias_argument(leaf.loan())) else { continue };
            let (known, id) = (&mut self.state.path.traffic_mut().shared_arguments, without_undef(&id));
            known.extend((!known.contains(&id)).then_some(id));
        }
    }

    /// The condition that there are other threads, unless there are none or enough has been recorded.
    pub(super) fn rivals(&mut self) -> Option<Term> {
        let has_rivals = self.world().ask(Question::OtherThreads, &[], 1);
        let traffic = self.state.path.traffic_mut();
        traffic.has_rivals = Some(has_rivals.clone());
        if !traffic.has_all_operations() {
            self.note(Caveat::MuchTraffic);
            return None;
        }
        (!has_rivals.is_false()).then_some(has_rivals)
    }

    fn publish_pointers(&mut self) -> Step {
        self.escape_reachable(&|machine, id| machine.state.view().is_usable(machine.world(), id)).map(drop)
    }

    /// What other threads can get at where `condition` holds. They run the module's code, and so reach all its globals,
    /// and whatever the function has stored a pointer to.
    fn reach_of_rivals(&mut self, condition: Term) -> Reach {
        let (program, world) = (self.program, self.world());
        let globals = (1..).map_while(|id| Some((id, program.named(world.global_name(id)?))));
        let is_private = |global: &crate::ir::Global| global.linkage.is_local() && !is_constant(global);
        let private = globals.filter(|(_, symbol)| symbol.is_some_and(|symbol| is_private(program.global(symbol))));
        let mut objects: Vec<Term> = private.map(|(id, _)| Term::constant(ID_WIDTH, id.into())).collect();
        // Only a concrete input hides objects, such as that of a `noalias` argument.
        if !self.world().is_symbolic() {
            objects.extend_from_slice(&self.state.path.record().traffic.shared_arguments);
            for (.., byte) in self.state.open.view.bytes.stores() {
                objects.extend(byte.provenance().outside_id().filter(|id| !objects.contains(id)));
            }
        }
        let passed = objects.into_iter().map(|id| (id, condition.clone())).collect();
        let kept = self.state.open.view.escaped.iter().map(|escaped| escaped.kept.clone()).collect();
        Reach { passed, others: condition, kept }
    }

    fn let_rivals_write(&mut self, moment: u32, has_rivals: &Term) -> (u32, Reach) {
        let event = FIRST_EVENT + 2 * moment;
        let writes = has_rivals.and(&self.world().ask(Question::Interferes { event }, &[], 1));
        let reach = self.reach_of_rivals(writes);
        self.state.open.view.bytes.let_call_write(event, reach.clone());
        (event, reach)
    }

    /// Lets another thread have made the store that an atomic operation reads.
    fn let_rival_store(&mut self, moment: u32, has_rivals: &Term, access: &Access, place: &Place) -> Step {
        let Some((object, is_shared)) = self.sharing(place) else { return Ok(()) };
        let event = FIRST_EVENT + 2 * moment + 1;
        let is_writable = self.world().has(&object, Trait::ReadOnly).not().and(&is_shared);
        let stores = has_rivals.and(&is_writable).and(&self.world().ask(Question::Interferes { event }, &[], 1));
        if stores.is_false() {
            return Ok(());
        }
        let value =
            self.value_from_world(|lane| memory::Place::Answer { event, lane }, &[], &access.shape, &access.promises)?;
        let mut bytes = self.peek(place)?;
        let fresh = &mut |width| self.state.names.loose(width);
        for (old, new) in bytes.iter_mut().zip(encode(&access.shape, &value, self.program.big_endian(), fresh)) {
            *old = memory::Byte::select(&stores, &new, old, fresh);
        }
        self.poke(place, &bytes)
    }

    fn enter_operation(&mut self, operation: Ordered) {
        self.note(Caveat::OtherThreads);
        self.state.path.traffic_mut().operations.push(operation);
    }

    /// Runs the `instruction` for an atomic access, which `reads` unless it is a store.
    pub(in crate::machine) fn beside_rivals<T>(
        &mut self,
        access: &Access,
        pointer: &Lane,
        reads: bool,
        instruction: impl FnOnce(&mut Self) -> Step<T>,
    ) -> Step<T> {
        if !access.order.is_ordered() {
            let result = instruction(self)?;
            if !reads && !access.volatile {
                let place = self.locate(pointer, Demand::of(access, Mode::empty()))?;
                self.note_unordered_store(&place)?;
            }
            return Ok(result);
        }
        let Some(has_rivals) = self.rivals() else { return instruction(self) };
        self.publish_pointers()?;
        let is_memory = !(access.volatile && self.is_device(pointer, access.align)?);
        let place = is_memory.then(|| self.locate(pointer, Demand::of(access, Mode::empty()))).transpose()?;
        let is_constant =
            self.symbol_behind(&pointer.provenance).is_some_and(|own| is_constant(self.program.global(own)));
        if is_constant || place.as_ref().is_some_and(|place| self.sharing(place).is_none()) {
            return instruction(self);
        }
        let (site, events) = (self.site(), self.state.path.next_event());
        let moment = self.state.path.record().traffic.next_moment(events, false);
        let acquires =
            reads && [&access.order, &access.on_failure].iter().any(|own| own.is_at_least(AtomicOrdering::Acquire));
        let changes = acquires.then(|| self.let_rivals_write(moment, &has_rivals));
        if let Some(place) = place.as_ref().filter(|_| reads) {
            self.let_rival_store(moment, &has_rivals, access, place)?;
        }
        let stores = self.state.memory.stores();
        let result = instruction(self)?;
        let has_stored = self.state.memory.stores() != stores;
        let stored = place.filter(|_| has_stored).map(|place| self.peek(&place)).transpose()?;
        self.publish_pointers()?;
        let has_failed = !has_stored && access.on_failure.is_ordered();
        let order = if has_failed { access.on_failure.clone() } else { access.order.clone() };
        let access = Some(OrderedAccess { pointer: pointer.clone(), size: access.shape.size, reads, stored });
        let (memory, reach) = (self.state.view(), self.reach_of_rivals(Term::truth(true)));
        self.enter_operation(Ordered { site, moment, events, order, access, memory, changes, reach });
        Ok(result)
    }

    pub(in crate::machine) fn fence_beside_rivals(&mut self, order: &Order) -> Step {
        let Some(has_rivals) = self.rivals() else { return Ok(()) };
        self.publish_pointers()?;
        let (site, events) = (self.site(), self.state.path.next_event());
        let traffic = &self.state.path.record().traffic;
        let moment = traffic.next_moment(events, true);
        // With no read since the last one, an acquire fence has nothing new to acquire.
        let is_repeated = traffic.operations.iter().any(|own| own.moment == moment && own.changes.is_some());
        let acquires = order.is_at_least(AtomicOrdering::Acquire) && !is_repeated;
        let changes = acquires.then(|| self.let_rivals_write(moment, &has_rivals));
        let (memory, reach) = (self.state.view(), self.reach_of_rivals(Term::truth(true)));
        self.enter_operation(Ordered {
            site,
            moment,
            events,
            order: order.clone(),
            access: None,
            memory,
            changes,
            reach,
        });
        Ok(())
    }
}

impl Ordered {
    /// This and the next are for the threads in its scope.
    pub fn acquires(&self) -> bool {
        self.order.is_at_least(AtomicOrdering::Acquire) && self.access.as_ref().is_none_or(|access| access.reads)
    }

    pub fn releases(&self) -> bool {
        self.order.is_at_least(AtomicOrdering::Release)
            && self.access.as_ref().is_none_or(|access| access.stored.is_some() || !access.reads)
    }
}
