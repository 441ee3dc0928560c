//! The intrinsics that need pointers, memory or control.

use smallvec::smallvec;

use super::Machine;
use super::access::{Demand, Place};
use super::pointer::advanced;
use crate::domain::{Bits, Term};
use crate::lower::{Call, LaneType, Promises, Shape};
use crate::memory::{Lane, Life, Value};
use crate::rules::intrinsic::Effect;
use crate::rules::{Choice, Domain, Trap, Ub};
use crate::stop::{Limit, Step, Stop};

impl Machine<'_> {
    pub(super) fn perform(&mut self, effect: Effect, call: &Call, arguments: &[Value]) -> Step<Value> {
        let lane = |index: usize| arguments.get(index).and_then(|value| value.first()).ok_or_else(misfit);
        let result = || call.contract.result_shape.lanes.first().copied().ok_or_else(misfit);
        match effect {
            Effect::Memcpy | Effect::Memmove | Effect::Memset => {
                let size = self.block_size(lane(2)?, lane(3)?)?;
                match effect {
                    Effect::Memset => self.fill(lane(0)?, lane(1)?, size)?,
                    _ => self.copy(lane(0)?, lane(1)?, size, effect == Effect::Memmove)?,
                }
            }
            Effect::MemsetPattern => {
                let (count, shape) = (self.block_size(lane(2)?, lane(3)?)?, &call.contract.parameters[1].shape);
                for index in 0..count {
                    self.check_clock()?;
                    self.store_unaligned(
                        &advanced(lane(0)?, index * shape.size.next_power_of_two()),
                        shape,
                        &arguments[1],
                    )?;
                }
            }
            Effect::LifetimeStart => self.mark_lifetime(lane(0)?, Life::Alive)?,
            Effect::LifetimeEnd => self.mark_lifetime(lane(0)?, Life::Dormant)?,
            Effect::InvariantStart => return self.start_invariant(lane(0)?, lane(1)?, result()?),
            Effect::InvariantEnd => {
                let token = lane(0)?.bits.as_u64().and_then(|token| (token as usize).checked_sub(1));
                match token.and_then(|index| self.state.loans.invariant.get_mut(index)) {
                    Some((place, _)) => place.size = 0,
                    None => self.state.loans.invariant.iter_mut().for_each(|(place, _)| place.size = 0),
                }
            }
            Effect::StackSave => {
                return Ok(smallvec![Lane::constant(result()?.width, self.state.addresses.stack.len() as u64 + 1)]);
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
                // The answer for "unknown" is always right, and the optimizer may know a better one.
                self.state.record.caveats.unmodelled = Some("the optimizer decides what `llvm.objectsize` gives");
                self.state.record.caveats.unchecked = self.state.record.caveats.unmodelled;
                return Ok(smallvec![Lane::defined(lane(1)?.bits.not().resize(result()?.width, true))]);
            }
            Effect::IsConstant => {
                let is_literal =
                    self.op().operands.first().is_some_and(|operand| matches!(operand, crate::lower::Source::Bits(_)));
                let chosen = self.choose(Choice::Unspecified, 1, &Term::truth(!is_literal && self.world.is_some()))?;
                return Ok(smallvec![Lane::defined(chosen.or(&Term::truth(is_literal)))]);
            }
            Effect::Identity => return arguments.first().cloned().ok_or_else(misfit),
            Effect::SideEffect => self.state.interactions += 1,
            Effect::Nothing | Effect::VaEnd | Effect::NoAliasScopeDecl => {}
            Effect::LoadRelative => return self.load_relative(lane(0)?, lane(1)?),
            Effect::TypeIdFor => return Ok(smallvec![Lane::constant(result()?.width, self.type_id(lane(0)?))]),
            _ => return self.access_masked(effect, call, arguments),
        }
        if call.contract.result_shape.lanes.is_empty() { Ok(Value::new()) } else { Err(misfit()) }
    }

    /// `last` is the volatile flag, or the element size of an atomic form.
    fn block_size(&mut self, size: &Lane, last: &Lane) -> Step<u64> {
        if last.width() == 1 && last.bits.is_true() {
            self.state.interactions += 1;
            if self.world.is_some() {
                self.state.record.caveats.unmodelled =
                    Some("LangRef leaves open which accesses a volatile block operation makes");
                self.state.record.caveats.unchecked = self.state.record.caveats.unmodelled;
            }
        }
        Ok(self.require_number(size, Ub::UndefinedSize)?.to_u64().ok_or(Limit::Memory)?)
    }

    pub(super) fn load_unaligned(&mut self, pointer: &Lane, shape: &Shape) -> Step<Value> {
        let place = self.locate(pointer, Demand::read(shape.size))?;
        self.read_value(&place, shape, &Promises::default())
    }

    pub(super) fn store_unaligned(&mut self, pointer: &Lane, shape: &Shape, value: &[Lane]) -> Step {
        let place = self.locate(pointer, Demand::write(shape.size))?;
        self.write_value(&place, shape, value)
    }

    /// LangRef, `llvm.invariant.start`. The result names the promise for `llvm.invariant.end`.
    fn start_invariant(&mut self, size: &Lane, pointer: &Lane, result: LaneType) -> Step<Value> {
        self.state.record.caveats.unchecked = Some("what unknown code does under `llvm.invariant.start`");
        if self.world.is_some() {
            self.state.record.caveats.unmodelled = self.state.record.caveats.unchecked;
        }
        let size = size.bits.as_u64().filter(|size| *size >> 63 == 0);
        let place = self.locate(pointer, Demand::probe(size.unwrap_or(0)))?;
        self.state.loans.invariant.push((Place { size: size.unwrap_or(1), ..place }, Ub::WriteToConstant));
        Ok(smallvec![Lane::constant(result.width, self.state.loans.invariant.len() as u64)])
    }

    fn restore_stack(&mut self, token: &Lane) -> Step {
        let token = self.require_defined(token, Ub::BadStackRestore)?;
        let count = token
            .bits
            .as_u64()
            .filter(|_| self.local_tags(&token.provenance).is_empty())
            .and_then(|token| token.checked_sub(1));
        let valid = u64::from(self.frame().stack_objects)..=self.state.addresses.stack.len() as u64;
        self.pop_stack(count.filter(|count| valid.contains(count)).ok_or(Ub::BadStackRestore)? as usize);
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
        Ok(smallvec![super::pointer::int_to_pointer(&moved(&entry[0]), table.width())])
    }

    /// LangRef, `llvm.assume` and "Assume Operand Bundles".
    fn assume_true(&mut self, condition: &Lane, call: &Call) -> Step {
        self.ub_if(&condition.poison.or(&condition.bits.not()), Ub::FalseAssumption)?;
        for (tag, sources) in call.bundles.iter().filter(|(tag, _)| !matches!(&**tag, "ignore" | "cold")) {
            let operands = self.read_all(sources)?;
            let lanes = operands
                .iter()
                .flatten()
                .map(|lane| self.require_defined(lane, Ub::FalseAssumption))
                .collect::<Step<Vec<_>>>()?;
            let broken = match (&**tag, lanes.as_slice()) {
                ("noundef", _) => continue,
                ("nonnull", [pointer]) => self.null_condition(pointer)?,
                ("align", [pointer, align, offset @ ..]) => {
                    let fit = |lane: &Lane, signed| lane.bits.resize(pointer.width(), signed);
                    self.is_misaligned(
                        pointer,
                        align.bits.as_u64().filter(|align| align.is_power_of_two()).unwrap_or(u64::MAX),
                    )?;
                    let (align, address) =
                        (fit(align, false), offset.iter().fold(pointer.bits.clone(), |at, by| at.sub(&fit(by, true))));
                    let is_power = align.count_ones().equals(&align.like(1));
                    is_power.select(&address.and(&align.sub(&align.like(1))), &address).is_zero().not()
                }
                ("dereferenceable" | "dereferenceable_or_null", [pointer, size]) => {
                    let size = self.concretize(&size.bits)?.to_u64().ok_or(Limit::Memory)?;
                    if &**tag == "dereferenceable" || !self.is_null(pointer, Ub::FalseAssumption)? {
                        self.require_dereferenceable(pointer, size, call.null_is_valid)?;
                    }
                    continue;
                }
                ("separate_storage", [a, b]) => {
                    let [a, b] = [a, b].map(|pointer| pointer.provenance.with_loan(0));
                    a.fold(&mut |a| {
                        b.fold(&mut |b| match (a.outside_id(), b.outside_id()) {
                            (Some(a), Some(b)) => a.equals(&b).and(&a.is_zero().not()),
                            _ => Term::truth(a == b && a.as_tag().is_some_and(|tag| tag.is_local())),
                        })
                    })
                }
                _ => return Err(Stop::unsupported(format!("the bundle \"{tag}\" of @llvm.assume"))),
            };
            self.ub_if(&broken, Ub::FalseAssumption)?;
        }
        Ok(())
    }
}

pub fn misfit() -> Stop {
    Stop::unsupported("an intrinsic with a signature that LangRef does not give")
}
