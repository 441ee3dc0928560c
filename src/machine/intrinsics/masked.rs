//! Vector loads and stores that go lane by lane.

use super::effects::misfit;
use crate::domain::{Bits, Term};
use crate::lower::{Call, LaneType, Promises, Shape};
use crate::machine::Machine;
use crate::machine::instructions::pointer::advanced;
use crate::machine::memory::access::Demand;
use crate::memory::{Lane, Value};
use crate::rules::integer::{Sign, bounded};
use crate::rules::intrinsic::{MaskedAccess, Spacing, Tally, active_lanes};
use crate::rules::memory::offset_from;
use crate::rules::{Choice, Domain, Scalar, Ub};
use crate::stop::{Step, Stop};

/// The one lane of a scalar argument.
pub fn scalar(argument: &Value) -> Step<&Lane> {
    if let [lane] = argument.as_slice() { Ok(lane) } else { Err(misfit()) }
}

/// The shape of one lane in memory.
fn element(lanes: &[LaneType]) -> Step<Shape> {
    match lanes.first().ok_or_else(misfit)? {
        lane if lane.width % 8 == 0 => Ok(Shape::scalar(*lane)),
        _ => Err(Stop::unsupported("a masked access to lanes that are not whole bytes")),
    }
}

/// `base`, moved by `count` times `stride`.
fn strided(base: &Lane, stride: &Lane, signed: bool, count: u64) -> Lane {
    let offset = stride.bits.resize(base.width(), signed).mul(&base.bits.like(count.into()));
    Lane { bits: base.bits.add(&offset), ..base.clone() }.poison_if(&stride.poison)
}

impl Machine<'_> {
    /// Which of `count` lanes a mask and a vector length enable.
    pub(in crate::machine) fn enabled(
        &mut self,
        mask: &Value,
        length: Option<&Value>,
        count: usize,
    ) -> Step<Vec<Scalar<Term>>> {
        let length = length.map(scalar).transpose()?;
        if mask.len() != count || mask.iter().any(|on| on.width() != 1) || length.is_some_and(|own| own.width() != 32) {
            return Err(misfit());
        }
        let mask: Vec<_> = mask.iter().map(Lane::scalar).collect();
        match length {
            Some(length) => active_lanes(self, &mask, &length.scalar()),
            None => Ok(mask),
        }
    }

    /// Whether a lane is accessed cannot be left open.
    fn is_accessed(&mut self, enabled: Scalar<Term>) -> Step<bool> {
        let enabled = self.require_defined(&enabled.into(), Ub::UndefinedSize)?;
        self.decide(&enabled.bits)
    }

    fn load_lane(&mut self, pointer: &Lane, element: &Shape) -> Step<Lane> {
        let place = self.locate_for_call(pointer, Demand::read(element.size))?;
        Ok(self.read_value(&place, element, &Promises::default())?.remove(0))
    }

    fn store_lane(&mut self, pointer: &Lane, element: &Shape, lane: &Lane) -> Step {
        let place = self.locate_for_call(pointer, Demand::write(element.size))?;
        self.write_value(&place, element, std::slice::from_ref(lane))
    }

    /// LangRef, "Masked Vector" intrinsics and the `llvm.vp` loads and stores.
    pub(in crate::machine) fn access_masked(
        &mut self,
        access: MaskedAccess,
        call: &Call,
        arguments: &[Value],
    ) -> Step<Value> {
        let MaskedAccess { stores, spacing, has_length } = access;
        let at_pointer = usize::from(stores);
        let at_mask = at_pointer + 1 + usize::from(spacing == Spacing::Strided);
        let (mask, last) = (arguments.get(at_mask).ok_or_else(misfit)?, arguments.get(at_mask + 1));
        let shape = if stores { &call.contract.parameters[0].shape } else { &call.contract.result_shape };
        let (pointers, element, count) = (&arguments[at_pointer], element(&shape.lanes)?, shape.lanes.len());
        let mut result: Value = match last {
            Some(passed) if !has_length => passed.clone(),
            _ => shape.lanes.iter().map(|ty| Lane::poison(ty.width)).collect(),
        };
        if pointers.len() != if spacing == Spacing::Scattered { count } else { 1 } || result.len() != count {
            return Err(misfit());
        }
        let mut done = 0;
        for (index, enabled) in self.enabled(mask, last.filter(|_| has_length), count)?.into_iter().enumerate() {
            if !self.is_accessed(enabled)? {
                continue;
            }
            let pointer = match spacing {
                Spacing::Vector => advanced(&pointers[0], index as u64 * element.size),
                Spacing::Packed => advanced(&pointers[0], done * element.size),
                Spacing::Scattered => pointers[index].clone(),
                Spacing::Strided => strided(&pointers[0], scalar(&arguments[at_pointer + 1])?, true, index as u64),
            };
            done += 1;
            if stores {
                self.store_lane(&pointer, &element, &arguments[0][index])?;
            } else {
                result[index] = self.load_lane(&pointer, &element)?;
            }
        }
        Ok(if stores { Value::new() } else { result })
    }

    /// LangRef, `llvm.vp.load.ff`: only the first lane has to be there, and it may stop after any.
    pub(in crate::machine) fn load_first_faulting(&mut self, call: &Call, arguments: &[Value]) -> Step<Value> {
        let ([base, mask, length], [lanes @ .., _]) = (arguments, call.contract.result_shape.lanes.as_slice()) else {
            return Err(misfit());
        };
        let (base, element) = (scalar(base)?, element(lanes)?);
        let enabled = self.enabled(mask, Some(length), lanes.len())?;
        let length = self.require_defined(scalar(length)?, Ub::VectorLength)?.bits;
        let early = self.choose(Choice::Unspecified, 32, &length.like(1).ult(&length))?;
        let count = early.is_zero().not().and(&early.ult(&length)).select(&early, &length);
        let (start, size, unbounded) = self.extent(&base.provenance, call.null_is_valid);
        let mut result = Value::new();
        for (index, enabled) in (0..).zip(enabled) {
            let pointer = advanced(base, index * element.size);
            let end = offset_from(&advanced(&pointer, element.size).bits, &start);
            let is_there = Scalar::defined(Term::truth(index == 0).or(&unbounded).or(&end.ule(&size)));
            let lane = if self.is_accessed(enabled)? && self.is_accessed(is_there)? {
                self.load_lane(&pointer, &element)?
            } else {
                Lane::poison(lanes[0].width)
            };
            result.push(lane.poison_if(&count.ule(&count.like(index.into()))));
        }
        result.push(Lane::defined(count));
        Ok(result)
    }

    /// LangRef, `llvm.experimental.vector.histogram.*`: a bucket is updated once for each lane that points to it.
    pub(in crate::machine) fn update_histogram(&mut self, tally: Tally, call: &Call, arguments: &[Value]) -> Step {
        let [buckets, amount, mask] = arguments else { return Err(misfit()) };
        let (amount, element) = (scalar(amount)?.scalar(), element(&call.contract.parameters[1].shape.lanes)?);
        for (bucket, enabled) in buckets.iter().zip(self.enabled(mask, None, buckets.len())?) {
            if self.is_accessed(enabled)? {
                let old = self.load_lane(bucket, &element)?.scalar();
                let new = match tally {
                    Tally::Add => Scalar::computed(old.bits.add(&amount.bits), [&old, &amount]),
                    Tally::SaturatingAdd => bounded::saturating_add(Sign::Unsigned, &old, &amount),
                    Tally::Max => bounded::max(Sign::Unsigned, &old, &amount),
                    Tally::Min => bounded::min(Sign::Unsigned, &old, &amount),
                };
                self.store_lane(bucket, &element, &new.into())?;
            }
        }
        Ok(())
    }

    /// LangRef, `llvm.matrix.column.major.load` and `store`. The stride counts elements.
    pub(in crate::machine) fn access_matrix(&mut self, stores: bool, call: &Call, arguments: &[Value]) -> Step<Value> {
        let Some([base, stride, is_volatile, rows, _]) = arguments.get(usize::from(stores)..) else {
            return Err(misfit());
        };
        let shape = if stores { &call.contract.parameters[0].shape } else { &call.contract.result_shape };
        let (base, stride, element) = (scalar(base)?, scalar(stride)?, element(&shape.lanes)?);
        let rows = scalar(rows)?.bits.as_u64().filter(|rows| *rows > 0 && element.size.is_power_of_two());
        let rows = rows.ok_or_else(misfit)?;
        let size = shape.lanes.len() as u64 * element.size;
        self.note_volatile_block(scalar(is_volatile)?, base, size, stores.then(|| &arguments[0]))?;
        let mut result = Value::new();
        for index in 0..shape.lanes.len() as u64 {
            let pointer =
                advanced(&strided(base, stride, false, index / rows * element.size), index % rows * element.size);
            if stores {
                self.store_lane(&pointer, &element, &arguments[0][index as usize])?;
            } else {
                result.push(self.load_lane(&pointer, &element)?);
            }
        }
        Ok(result)
    }
}
