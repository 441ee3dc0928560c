//! Calls to unknown code that writes nothing.
//!
//! Such a call is no event. What it does is a function of its arguments and of the memory that it
//! can read, so the optimizer may merge, move or drop it.

use std::hash::{Hash, Hasher};

use rustc_hash::FxHasher;

use super::initializes::Promised;
use super::passing::is_ours;
use super::terms::Terms;
use super::unknown::Stranger;
use crate::caveat::Caveat;
use crate::domain::{Bits, Term};
use crate::ir::{Access as Mode, MemoryEffects};
use crate::lower::OpKind;
use crate::machine::Machine;
use crate::machine::choices::undef::one_object;
use crate::machine::instructions::pointer::local_tags;
use crate::machine::memory::access::{Demand, Holder, Place as Bytes};
use crate::memory::{Behaviour, Byte, ID_WIDTH, Lane, Life, Place, Question, Trait, Value};
use crate::rules::memory::offset_from;
use crate::rules::{Choice, Domain, Ub};
use crate::stop::Step;

/// How many globals a concrete callee looks at.
const WATCHED_GLOBALS: u32 = 8;
/// Exceptions from these calls are numbered apart from those of events.
pub const PURE_EVENT: u32 = u32::MAX - 1;

/// A bit for each thing that the attributes of a call let a concrete callee depend on, or do.
fn leave(terms: &Terms, arguments: usize) -> u64 {
    let MemoryEffects { other, inaccessible, .. } = terms.memory();
    let of_argument = |index: usize| {
        let allowed = terms.forbidden_for(index).complement();
        [
            allowed.contains(Behaviour::READS),
            terms.sees_old_bytes(index),
            allowed.contains(Behaviour::WRITES),
            terms.may_capture(index),
        ]
    };
    let all = [other, inaccessible]
        .map(|own| own.contains(Mode::READ))
        .into_iter()
        .chain((0..arguments).flat_map(of_argument));
    all.fold(0, |bits, is_allowed| bits.rotate_left(1) | u64::from(is_allowed))
}

impl Machine<'_> {
    pub(in crate::machine) fn call_pure(&mut self, terms: &Terms, callee: &Stranger, arguments: &[Value]) -> Step {
        let mut hasher = FxHasher::default();
        (&callee.name, &terms.call.result_shape).hash(&mut hasher);
        terms.call.parameters.iter().for_each(|parameter| parameter.shape.hash(&mut hasher));
        let name = hasher.finish();
        self.state.path.note_pure_call(&callee.name, leave(terms, arguments.len()));

        let (required, mut forbidden) = terms.endings();
        let effects = (Behaviour::IS_UB | Behaviour::NEVER_RETURNS | Behaviour::UNWINDS) - required;
        let ruled_out = if terms.any(|contract| contract.speculatable) { effects } else { Behaviour::empty() };
        forbidden |= ruled_out;
        let is_symbolic = self.world().is_symbolic();
        // A concrete callee looks at the first byte, which `initializes` may hide.
        let readable = |index: &usize| match is_symbolic {
            true => !terms.forbidden_for(*index).contains(Behaviour::READS),
            false => terms.sees_old_bytes(*index),
        };
        let read: Vec<&Lane> = (0..arguments.len()).filter(readable).flat_map(|index| &arguments[index]).collect();
        let lanes: Vec<&Lane> = callee.target.iter().chain(arguments).flatten().collect();
        let may_keep = |index: &usize| terms.may_capture(*index);
        let mut kept = (0..arguments.len()).filter(may_keep).flat_map(|index| &arguments[index]);
        kept.clone().for_each(|lane| self.note_shared_pointer(&lane.provenance));
        let may_throw_here = !forbidden.contains(Behaviour::UNWINDS) && self.has_landing_pad();
        let may_hand_back = may_throw_here || terms.call.result_shape.lanes.iter().any(|ty| ty.is_pointer());
        if may_hand_back && kept.any(|lane| is_ours(&lane.provenance)) {
            self.note(Caveat::PureHandsBack);
        }
        if (terms.tail || !self.state.records.loans().scopes.is_empty()) && self.may_read_against_promises(terms, &read)
        {
            forbidden |= Behaviour::READS;
        }
        let key = if is_symbolic {
            self.symbolic_key(terms, &lanes, &read)?
        } else {
            let freezes = self.world().ask(Question::Freezes { callee: name }, &[], 1).is_true();
            let lent: Vec<&Lane> =
                (0..arguments.len()).filter(|index| !may_keep(index)).flat_map(|index| &arguments[index]).collect();
            self.concrete_key(terms, &lanes, [&read, &lent], freezes)?
        };

        let behaviour = self.ask_behaviour(Question::PureBehaviour { callee: name }, &key, required, forbidden);
        // What the attributes of a pure function rule out is ruled out for calls that are not made, too.
        let behaviour = behaviour.and(&behaviour.like(ruled_out.complement().bits().into()));
        self.ub_if(&(forbidden | Behaviour::IS_UB).within(&behaviour), Ub::UnknownCallee)?;
        if forbidden.contains(Behaviour::READS) {
            self.note(Caveat::PureReadsForbidden);
        }
        let mut promised = Promised::default();
        if terms.memory().argument.contains(Mode::WRITE) && !terms.any(|contract| contract.speculatable) {
            let unwinds = Behaviour::UNWINDS.within(&behaviour);
            promised = self.promised_bytes(terms, arguments)?;
            self.finish_promised(terms, &promised, &unwinds)?;
            self.write_digest(terms, arguments, &key, &unwinds)?;
            self.poison_writable(terms, arguments, &unwinds)?;
        }
        let shape = &terms.call.result_shape;
        self.end_unknown(terms, &behaviour, PURE_EVENT, arguments, |machine| {
            promised.require_all()?;
            if !is_symbolic && key[0].is_true() {
                return Ok(shape.lanes.iter().map(|ty| Lane::poison(ty.width)).collect());
            }
            machine.value_from_world(
                |lane| Place::Pure { callee: name, lane },
                &key,
                shape,
                &terms.result_for(arguments),
            )
        })
    }

    fn has_landing_pad(&self) -> bool {
        self.state
            .thread
            .frames()
            .iter()
            .any(|own| matches!(&own.op().kind, OpKind::Call(call) if call.edges.is_some()))
    }

    /// Whether its own attributes let it read what the calls in progress may not.
    fn may_read_against_promises(&mut self, terms: &Terms, read: &[&Lane]) -> bool {
        let allowed = Behaviour::ruled_out_elsewhere(terms.memory(), false).complement();
        let mut forbidden = self.state.records.loans().forbidden_here() & allowed;
        for leaf in read.iter().flat_map(|pointer| pointer.provenance.all_leaves()) {
            let (holder, is_constant) = match (one_object(leaf).outside_id(), leaf.as_tag()) {
                // An object that has escaped was made during the call.
                (Some(id), _) if id.sign_bit().is_true() => continue,
                (Some(id), _) => (Holder::Outside(id.clone()), self.world().has(&id, Trait::ReadOnly).is_true()),
                (_, Some(tag)) if self.state.memory.get(tag).is_some() => (Holder::Local(tag.with_loan(0)), false),
                _ => continue,
            };
            self.doubt_reading_back(Some((&holder, leaf.loan())));
            if self.state.records.loans().may_await_bytes(leaf.loan()) {
                self.note(Caveat::ReadBack);
            }
            forbidden |= self.forbidden_for(&holder, leaf.loan(), is_constant);
            if matches!(holder, Holder::Local(tag) if self.is_barred(tag, terms.tail)) {
                forbidden |= Behaviour::READS;
            }
        }
        forbidden.intersects(Behaviour::READS | Behaviour::READS_OWN_STATE)
    }

    /// The lane with its undef frozen, and its poison kept.
    pub(super) fn picked(&mut self, lane: &Lane) -> Step<Lane> {
        let defined = Lane::pointer(lane.bits.clone(), lane.provenance.clone());
        Ok(self.settle(Choice::Undef, smallvec::smallvec![defined])?.remove(0).poison_if(&lane.poison))
    }

    /// What a quiet callee does through each pointer that it may write through: it leaves a digest of what it saw.
    /// That is one byte, as it cannot know the size of the object.
    fn write_digest(&mut self, terms: &Terms, arguments: &[Value], key: &[Term], unwinds: &Term) -> Step {
        let digest = if key[0].is_true() { Byte::Poison } else { Byte::plain(key[1].as_u64().unwrap_or(0) as u8 | 1) };
        let writable = (0..arguments.len()).filter(|index| !terms.forbidden_for(*index).contains(Behaviour::WRITES));
        let lanes = writable.flat_map(|index| arguments[index].iter().map(move |lane| (index, lane)));
        for (index, pointer) in lanes.filter(|(_, lane)| !lane.provenance.is_none()) {
            let pointer = self.picked(pointer)?;
            let digest = if terms.is_dead_after(index, unwinds).is_true() { &Byte::Poison } else { &digest };
            if pointer.poison.is_false()
                && let Ok(place) = self.locate(&pointer, Demand::write(1))
            {
                self.write_bytes(&place, std::slice::from_ref(digest))?;
            }
        }
        Ok(())
    }

    /// All that the result can depend on. Two memories count as one only if they came about alike.
    fn symbolic_key(&mut self, terms: &Terms, lanes: &[&Lane], read: &[&Lane]) -> Step<Vec<Term>> {
        let (mut key, mut hasher) = (Vec::new(), FxHasher::default());
        for lane in lanes {
            self.observe(&lane.provenance)?;
            // Each call may pick its own member of a set, or tell that it was given one.
            let varies = self.variation(&lane.bits)?.0.and(&lane.poison.not());
            let tells = varies.and(&self.choose(Choice::Unspecified, 1, &varies)?);
            let lane = &self.picked(lane)?;
            let id = lane.provenance.fold(&mut |leaf| leaf.outside_id().unwrap_or(Term::zero(ID_WIDTH)));
            key.extend([lane.poison.select(&lane.bits.like(0), &lane.bits), lane.poison.clone(), id, tells]);
        }
        if terms.memory().elsewhere().contains(Mode::READ) || read.iter().any(|lane| !lane.provenance.is_none()) {
            // A call that may read less is not known to be the same.
            let MemoryEffects { other, inaccessible, .. } = terms.memory();
            [other, inaccessible].map(|own| own.contains(Mode::READ)).hash(&mut hasher);
            let pointers = lanes.iter().filter(|lane| !lane.provenance.is_none());
            pointers.for_each(|lane| read.iter().any(|own| std::ptr::eq(*own, *lane)).hash(&mut hasher));
            self.state.open.view.bytes.hash_history(&mut hasher);
            (self.state.path.record().events.len(), self.state.open.output_bytes, &self.state.open.view.freed)
                .hash(&mut hasher);
            if read.iter().any(|lane| !local_tags(&lane.provenance).is_empty())
                || !self.state.open.view.escaped.is_empty()
                || self.state.memory.has_exposed()
                || self.state.open.view.bytes.stores().any(|(.., byte)| !local_tags(&byte.provenance()).is_empty())
            {
                self.note(Caveat::PureReadsLocal);
            }
        }
        key.push(Term::constant(64, hasher.finish().into()));
        Ok(key)
    }

    /// One callee among those allowed: it looks at a few bytes, and gives poison if it meets any.
    ///
    /// The key is whether it does meet poison or undef, and a digest of all else that it saw.
    /// One that `freezes` looks only at the lowest bit of a number, and picks that or a pointer where it is undef.
    fn concrete_key(
        &mut self,
        terms: &Terms,
        lanes: &[&Lane],
        [read, lent]: [&[&Lane]; 2],
        freezes: bool,
    ) -> Step<Vec<Term>> {
        let (mut hasher, mut undefined) = (FxHasher::default(), false);
        let mut watched = Vec::new();
        for lane in lanes {
            if freezes && lane.provenance.is_none() && lane.poison.is_false() {
                let lowest = self.picked(&Lane::defined(lane.bits.extract(0, 1)))?;
                self.decide(&lowest.bits)?.hash(&mut hasher);
                continue;
            }
            let taken = if freezes && lane.has_loose() { self.picked(lane)? } else { Lane::clone(lane) };
            let (varies, bits) = self.variation(&taken.bits)?;
            if self.decide(&taken.poison.or(&varies))? || taken.provenance.has_loose() {
                undefined = true;
                continue;
            }
            let leaf = self.resolve(&taken.provenance)?;
            let local = leaf.as_tag().and_then(|tag| self.state.memory.get(tag).filter(|_| tag.is_local()));
            let (holder, base) = match (local, leaf.outside_id()) {
                (Some(object), _) => (Some(Holder::Local(object.tag)), object.address()),
                (_, Some(id)) => (Some(self.outside_holder(id.clone())?), self.outside_extent(&id).0),
                _ => (None, Term::zero(64)),
            };
            let seen = if matches!(holder, Some(Holder::Local(_))) { offset_from(&bits, &base) } else { bits.clone() };
            // The address of a pointer that is not captured is a secret.
            if holder.is_none() || !lent.iter().any(|own| std::ptr::eq(*own, *lane)) {
                self.concretize(&seen)?.hash(&mut hasher);
            }
            if let Some(holder) = holder.filter(|_| read.iter().any(|own| std::ptr::eq(*own, *lane))) {
                watched.push((holder, self.concretize(&offset_from(&bits, &base))?.into()));
            }
        }
        if terms.memory().other.contains(Mode::READ) {
            let globals = (1..=WATCHED_GLOBALS)
                .filter(|id| self.world.as_ref().is_some_and(|world| world.global_name(*id).is_some()));
            let globals: Vec<_> = globals.map(|id| (Term::constant(ID_WIDTH, id.into()), Term::zero(64))).collect();
            for (id, offset) in self.state.open.arguments.clone().into_iter().chain(globals) {
                if id
                    .is_zero()
                    .or(&self.world().has(&id, Trait::Hidden))
                    .or(&self.world().has(&id, Trait::ReadOnly))
                    .is_false()
                {
                    watched.push((Holder::Outside(id), offset));
                }
            }
        }
        if terms.memory().inaccessible.contains(Mode::READ) {
            (self.state.open.own_state_writes, self.state.open.output_bytes).hash(&mut hasher);
        }
        for (holder, offset) in watched {
            let size = match &holder {
                Holder::Local(tag) if self.state.memory[*tag].life == Life::Freed => continue,
                Holder::Local(tag) => Term::constant(64, self.state.memory[*tag].size.into()),
                Holder::Outside(id) => self.world().size(id),
            };
            if offset.ult(&size).is_true() {
                match self.peek(&Bytes { holder, offset, size: 1, loan: None })?.remove(0) {
                    Byte::Known(_, tag) if tag.is_local() => {}
                    Byte::Known(value, _) => value.hash(&mut hasher),
                    Byte::Undef | Byte::Poison => undefined = true,
                    Byte::Term(parts) if parts.has_loose() => undefined = true,
                    Byte::Term(_) => self.note(Caveat::PureReadsOpenByte),
                }
            }
        }
        Ok(vec![Term::truth(undefined), Term::constant(64, if undefined { 0 } else { hasher.finish().into() })])
    }
}
