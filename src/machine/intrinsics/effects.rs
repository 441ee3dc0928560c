//! The intrinsics that need pointers, memory or control.

use smallvec::smallvec;

use crate::budget::Limit;
use crate::caveat::Caveat;
use crate::domain::{Bits, Term};
use crate::lower::{Call, LaneType, OpKind, Promises, Shape, Source};
use crate::machine::Machine;
use crate::machine::instructions::pointer::{advanced, local_tags};
use crate::machine::memory::access::Demand;
use crate::memory::{Lane, Life, Value};
use crate::rules::atomic::Order;
use crate::rules::intrinsic::Effect;
use crate::rules::{Choice, Domain, Trap, Ub};
use crate::stop::{Step, Stop};

impl Machine<'_> {
    /// An intrinsic keeps its own attributes, but has to be held to those of its call.
    pub(in crate::machine) fn perform(&mut self, effect: Effect, call: &Call, arguments: &[Value]) -> Step<Value> {
        let OpKind::Call(site) = &self.op().kind else { unreachable!("only a call has effects") };
        if !site.contract.restricts_memory {
            return self.take_effect(effect, call, arguments);
        }
        let (scopes, mut arguments) = (self.state.records.loans().scopes.len(), arguments.to_vec());
        self.open_scope(&site.contract, &mut arguments)?;
        let mut result = self.take_effect(effect, call, &arguments)?;
        self.close_scopes(scopes, Some(&mut result))?;
        Ok(result)
    }

    fn take_effect(&mut self, effect: Effect, call: &Call, arguments: &[Value]) -> Step<Value> {
        let lane = |index: usize| arguments.get(index).and_then(|value| value.first()).ok_or_else(misfit);
        let result = || call.contract.result_shape.lanes.first().copied().ok_or_else(misfit);
        match effect {
            Effect::Memcpy | Effect::Memmove | Effect::Memset => {
                let size = self.block_size(lane(2)?, lane(3)?)?;
                let is_event = self.world.is_some() && lane(3)?.width() == 1 && lane(3)?.bits.is_true() && size > 0;
                match (effect, is_event) {
                    (Effect::Memset, false) => self.fill(lane(0)?, lane(1)?, size)?,
                    (Effect::Memset, true) => self.volatile_fill(lane(0)?, lane(1)?, size)?,
                    (_, false) => self.copy(lane(0)?, lane(1)?, size, effect == Effect::Memmove)?,
                    (_, true) => self.volatile_copy(lane(0)?, lane(1)?, size, effect == Effect::Memmove)?,
                }
            }
            Effect::MemsetPattern => {
                let (count, pattern) = (self.block_size(lane(2)?, lane(3)?)?, &call.contract.parameters[1]);
                self.note_volatile_block(
                    lane(3)?,
                    lane(0)?,
                    count.saturating_mul(pattern.stride),
                    Some(&arguments[1]),
                )?;
                for index in 0..count {
                    self.check_clock()?;
                    let target = advanced(lane(0)?, index * pattern.stride);
                    let place = self.locate_for_call(&target, Demand::write(pattern.shape.size))?;
                    self.write_value(&place, &pattern.shape, &arguments[1])?;
                }
            }
            Effect::LifetimeStart => self.mark_lifetime(lane(0)?, Life::Alive)?,
            Effect::LifetimeEnd => self.mark_lifetime(lane(0)?, Life::Dormant)?,
            Effect::InvariantStart => {
                return Ok(smallvec![Lane::constant(result()?.width, self.start_invariant(lane(0)?, lane(1)?)?)]);
            }
            Effect::InvariantEnd => self.end_invariant(lane(0)?, lane(2)?),
            Effect::StackSave => {
                return Ok(smallvec![Lane::constant(result()?.width, self.state.thread.stack().len() as u64 + 1)]);
            }
            Effect::StackRestore => self.restore_stack(lane(0)?)?,
            Effect::Assume => self.assume_true(lane(0)?, call)?,
            Effect::Trap => {
                if self.options.semantics.trap == Trap::Stops || !self.chooses_alternative(Choice::TrapReturns)? {
                    return Err(Stop::Trap);
                }
            }
            Effect::DebugTrap => return Err(Stop::unsupported("@llvm.debugtrap (a debugger decides what happens)")),
            Effect::Exit => return Err(Stop::Exit(0)),
            Effect::VaStart => self.va_start(lane(0)?)?,
            Effect::VaCopy => self.copy(lane(0)?, lane(1)?, self.va_list_size(), true)?,
            Effect::PtrMask => {
                let masks = arguments.get(1).ok_or_else(misfit)?;
                return arguments[0]
                    .iter()
                    .zip(masks)
                    .map(|(pointer, mask)| self.mask_pointer(pointer, mask))
                    .collect();
            }
            Effect::ObjectSize => {
                let (wants_least, null_is_unknown) = (&lane(1)?.bits, call.null_is_valid || lane(2)?.bits.is_true());
                return Ok(smallvec![self.object_size(lane(0)?, wants_least, null_is_unknown, result()?.width)?]);
            }
            Effect::IsConstant => {
                let is_manifest = self.op().operands.first().is_some_and(is_manifest);
                let chosen = self.choose(Choice::Unspecified, 1, &Term::truth(!is_manifest && self.world.is_some()))?;
                return Ok(smallvec![Lane::defined(chosen.or(&Term::truth(is_manifest)))]);
            }
            Effect::Identity => {
                let fits = call.contract.parameters.first().is_some_and(|own| own.shape == call.contract.result_shape);
                return arguments.first().filter(|_| fits).cloned().ok_or_else(misfit);
            }
            Effect::GetRounding => {
                return Ok(smallvec![Lane::defined(self.get_rounding().resize(result()?.width, false))]);
            }
            Effect::SetRounding => self.set_rounding(lane(0)?)?,
            Effect::SideEffect => self.state.path.interact(),
            Effect::Fence => self.fence(&Order::SEQ_CST)?,
            Effect::VaEnd => self.fill(lane(0)?, &Lane::poison(8), self.va_list_size())?,
            Effect::Nothing | Effect::NoAliasScopeDecl => {}
            Effect::LoadRelative => return self.load_relative(lane(0)?, lane(1)?),
            Effect::TypeIdFor => return Ok(smallvec![Lane::constant(result()?.width, self.type_id(lane(0)?))]),
            Effect::Masked(access) => return self.access_masked(access, call, arguments),
            Effect::FirstFaultingLoad => return self.load_first_faulting(call, arguments),
            Effect::Histogram(tally) => self.update_histogram(tally, call, arguments)?,
            Effect::Matrix { stores } => return self.access_matrix(stores, call, arguments),
            Effect::PredicatedPointerCast => return self.cast_pointers(call, arguments),
            Effect::DependenceMask { store_is_first } => return self.dependence_mask(store_is_first, call, arguments),
        }
        if call.contract.result_shape.lanes.is_empty() { Ok(Value::new()) } else { Err(misfit()) }
    }

    /// `last` is the volatile flag, or the element size of an atomic form.
    fn block_size(&mut self, size: &Lane, last: &Lane) -> Step<u64> {
        let size = self.require_defined(size, Ub::UndefinedSize)?.bits;
        if last.width() == 1 {
            if last.bits.is_true() {
                self.state.path.interact();
            }
        } else {
            self.state.path.interact();
            let element = last.bits.resize(size.width(), false);
            self.ub_if(&size.and(&element.sub(&element.like(1))).is_zero().not(), Ub::Misaligned)?;
        }
        Ok(self.concretize(&size)?.to_u64().ok_or(Limit::Memory)?)
    }

    pub(in crate::machine) fn load_unaligned(&mut self, pointer: &Lane, shape: &Shape) -> Step<Value> {
        let place = self.locate_argument(pointer, Demand::read(shape.size))?;
        self.read_value(&place, shape, &Promises::default())
    }

    pub(in crate::machine) fn store_unaligned(&mut self, pointer: &Lane, shape: &Shape, value: &[Lane]) -> Step {
        self.store_aligned(pointer, 1, shape, value)
    }

    pub(in crate::machine) fn store_aligned(
        &mut self,
        pointer: &Lane,
        align: u64,
        shape: &Shape,
        value: &[Lane],
    ) -> Step {
        let place = self.locate_argument(pointer, Demand { align, ..Demand::write(shape.size) })?;
        self.write_value(&place, shape, value)
    }

    /// LangRef, `llvm.objectsize`. A program gets the answer for "unknown", and an optimizer may give any bound.
    fn object_size(&mut self, pointer: &Lane, wants_least: &Term, null_is_unknown: bool, width: u32) -> Step<Lane> {
        let is_empty = pointer.provenance.is_none() && pointer.bits.is_zero().is_true() && !null_is_unknown;
        let unknown = wants_least.or(&Term::truth(is_empty)).not().resize(width, true);
        if self.world.is_none() || is_empty {
            return Ok(Lane::defined(unknown));
        }
        let is_local = pointer.provenance.as_tag().is_some_and(|tag| tag.is_local());
        if !is_local && self.symbol_behind(&pointer.provenance).is_none() || pointer.has_loose() {
            // What the optimizer takes for the size of such an object may be less than all of it.
            self.note(Caveat::ObjectSize);
            self.state.open.forget_result();
            return Ok(Lane::defined(unknown));
        }
        let (start, size, _) = self.extent(&pointer.provenance, false);
        let offset = crate::rules::memory::offset_from(&pointer.bits, &start);
        let left = offset.ule(&size).select(&size.sub(&offset), &Term::zero(64));
        let bound = self.choose(Choice::Unspecified, width, &Term::truth(true))?;
        let wide = bound.resize(64, false);
        let is_bound = wants_least.select(&wide.ule(&left), &left.ule(&wide)).or(&pointer.poison);
        Ok(Lane::defined(is_bound.select(&bound, &unknown)))
    }

    fn restore_stack(&mut self, token: &Lane) -> Step {
        let token = self.require_defined(token, Ub::BadStackRestore)?;
        let count = token
            .bits
            .as_u64()
            .filter(|_| local_tags(&token.provenance).is_empty())
            .and_then(|token| token.checked_sub(1));
        let valid = u64::from(self.frame().stack_objects)..=self.state.thread.stack().len() as u64;
        self.state.pop_stack(count.filter(|count| valid.contains(count)).ok_or(Ub::BadStackRestore)? as usize);
        Ok(())
    }

    fn mask_pointer(&mut self, pointer: &Lane, mask: &Lane) -> Step<Lane> {
        self.observe(&pointer.provenance)?;
        let bits = pointer.bits.and(&mask.bits.not().resize(pointer.width(), false).not());
        Ok(Lane { bits, ..pointer.clone() }.poison_if(&mask.poison))
    }

    fn load_relative(&mut self, table: &Lane, offset: &Lane) -> Step<Value> {
        let moved = |by: &Lane| {
            Lane { bits: table.bits.add(&by.bits.resize(table.width(), true)), ..table.clone() }.poison_if(&by.poison)
        };
        let entry = self.load_unaligned(&moved(offset), &Shape::scalar(LaneType::int(32)))?;
        self.expose(&table.provenance)?;
        self.note_in_comparison(Some(Caveat::LoadRelative));
        Ok(smallvec![crate::machine::instructions::pointer::int_to_pointer(&moved(&entry[0]), table.width())])
    }
}

/// LangRef, `llvm.is.constant`: a constant that needs no linker.
pub fn is_manifest(operand: &Source) -> bool {
    match operand {
        Source::Bits(_) | Source::Undef(_) | Source::Poison(_) => true,
        Source::Aggregate(parts) => parts.iter().all(is_manifest),
        _ => false,
    }
}

pub fn misfit() -> Stop {
    Stop::unsupported("an intrinsic with a signature that LangRef does not give")
}
