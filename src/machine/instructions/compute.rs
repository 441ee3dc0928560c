//! The operations that only give a value. Scalar rules are lifted to lanes here.

use rustc_hash::FxHashMap;

use crate::domain::{Bits, Term};
use crate::lower::{Computation, LaneKind, Op, Shape};
use crate::machine::Machine;
use crate::memory::{Lane, Renaming, Value, decode, encode};
use crate::rules::intrinsic::{POINTER_NUMBER_WIDTH, Pure};
use crate::rules::{Choice, IcmpUndef, float, integer};
use crate::stop::Step;

/// How many lanes are computed between looks at the clock.
const LANES_PER_LOOK: usize = 64;

pub fn rearrange(picks: &[Option<(usize, usize)>], operands: &[Value], shape: &Shape) -> Value {
    let lanes = picks.iter().zip(&shape.lanes);
    lanes
        .map(|(pick, ty)| {
            pick.map_or_else(|| Lane::poison(ty.width), |(operand, lane)| operands[operand][lane].clone())
        })
        .collect()
}

impl Machine<'_> {
    pub(in crate::machine) fn compute(
        &mut self,
        op: &Op,
        computation: &Computation,
        mut operands: Vec<Value>,
    ) -> Step<Value> {
        match computation {
            Computation::Freeze => self.settle(Choice::Freeze, operands.remove(0)),
            Computation::Bitcast(from) => self.bitcast(from, &op.shape, operands.remove(0)),
            Computation::Rearrange(picks) => Ok(self.use_each_copy(picks, rearrange(picks, &operands, &op.shape))),
            Computation::Offset { .. } if op.shape.lanes.len() > 1 => {
                let broadcast = vec![Some((0, 0)); op.shape.lanes.len()];
                for scalar in operands.iter_mut().filter(|operand| operand.len() == 1) {
                    *scalar = self.use_each_copy(&broadcast, broadcast.iter().map(|_| scalar[0].clone()).collect());
                }
                self.compute_lanes(op, computation, &operands)
            }
            Computation::ExtractElement => Ok(extract_element(&operands[0], &operands[1][0], op.shape.lanes.len())),
            Computation::InsertElement => Ok(insert_element(&operands[0], &operands[1], &operands[2][0])),
            _ => self.compute_lanes(op, computation, &operands),
        }
    }

    /// Each copy of a lane is a use of its own, as LLVM folds a splat of undef to a vector of undef.
    fn use_each_copy(&mut self, picks: &[Option<(usize, usize)>], mut value: Value) -> Value {
        let (mut copies, mut rounds) = (FxHashMap::default(), Vec::<Vec<usize>>::new());
        for (index, pick) in picks.iter().enumerate().filter(|(index, _)| value[*index].has_loose()) {
            let round = *copies.entry(pick).and_modify(|earlier| *earlier += 1).or_insert(0);
            rounds.resize_with(rounds.len().max(round + 1), Vec::new);
            rounds[round].push(index);
        }
        for round in rounds.into_iter().skip(1) {
            let mut renaming = Renaming::new(|width| self.state.names.loose(width));
            round.into_iter().for_each(|index| value[index] = renaming.lane(&value[index]));
        }
        value
    }

    fn compute_lanes(&mut self, op: &Op, computation: &Computation, operands: &[Value]) -> Step<Value> {
        let mut value = Value::with_capacity(op.shape.lanes.len());
        for index in 0..op.shape.lanes.len() {
            value.push(self.compute_lane(op, computation, operands, index)?);
        }
        Ok(value)
    }

    fn compute_lane(&mut self, op: &Op, computation: &Computation, operands: &[Value], index: usize) -> Step<Lane> {
        if index % LANES_PER_LOOK == LANES_PER_LOOK - 1 {
            self.check_clock()?;
        }
        // One condition stands for all the lanes that it selects.
        let lane = |operand: usize| &operands[operand][index * operands[operand].len() / op.shape.lanes.len()];
        let scalar = |operand: usize| lane(operand).scalar();
        let (flags, width) = (op.flags, op.shape.lanes[index].width);
        Ok(match *computation {
            Computation::Integer(binary) => integer::binary(self, binary, flags, &scalar(0), &scalar(1))?.into(),
            Computation::Resize(cast) => integer::cast(cast, flags, &scalar(0), width).into(),
            Computation::Compare(predicate) => {
                let result = integer::compare(predicate, flags, &scalar(0), &scalar(1));
                self.compare_undef(result.into(), [lane(0), lane(1)])?
            }
            Computation::ComparePointers(predicate) => {
                let result = self.compare_pointers(predicate, flags, lane(0), lane(1))?;
                self.compare_undef(result, [lane(0), lane(1)])?
            }
            Computation::CompareAddresses(predicate, address_width) => {
                let result = self.compare_addresses(predicate, flags, [lane(0), lane(1)], address_width)?;
                self.compare_undef(result, [lane(0), lane(1)])?
            }
            Computation::Float(binary, context) => float::binary(self, binary, context, &scalar(0), &scalar(1))?.into(),
            Computation::Negate(context) => float::negate(self, context, &scalar(0))?.into(),
            Computation::CompareFloats(predicate, context) => {
                float::compare(self, predicate, context, &scalar(0), &scalar(1))?.into()
            }
            Computation::Convert(conversion) => float::cast(self, conversion, &scalar(0))?.into(),
            Computation::FloatFlags(context) => float::apply_flags(self, context, scalar(0))?.into(),
            Computation::Select(context) => {
                // LangRef, `select`: poison in the arm that is not taken does not spread.
                let chosen = Lane::select(&lane(0).bits, lane(1), lane(2)).poison_if(&lane(0).poison);
                match context {
                    Some(context) => float::apply_flags(self, context, chosen.scalar())?.into(),
                    None => chosen,
                }
            }
            Computation::PointerToInt { exposes } => self.pointer_to_int(lane(0), exposes, width)?,
            Computation::IntToPointer => super::pointer::int_to_pointer(lane(0), width),
            Computation::PromisedPointer(ref promises, null_is_valid) => {
                let pointer = smallvec::smallvec![super::pointer::int_to_pointer(lane(0), width)];
                self.keep_promises(pointer, &op.shape, promises, null_is_valid)?.remove(0)
            }
            Computation::AddressSpaceCast => self.cast_address_space(lane(0), width)?,
            Computation::Offset { ref strides, index_width, null_is_valid, .. } => {
                let indices = strides.iter().enumerate().map(|(position, stride)| (lane(position + 1), *stride));
                self.offset_pointer(lane(0), indices, flags, index_width, null_is_valid)?
            }
            Computation::Freeze
            | Computation::Bitcast(_)
            | Computation::Rearrange(_)
            | Computation::ExtractElement
            | Computation::InsertElement => unreachable!("these do not work lane by lane"),
        })
    }

    /// The `icmp-undef` switch.
    fn compare_undef(&mut self, mut result: Lane, operands: [&Lane; 2]) -> Step<Lane> {
        if self.options.semantics.icmp_undef == IcmpUndef::Undef {
            for operand in operands {
                let (varies, _) = self.variation(&operand.bits)?;
                result.bits = varies.select(&self.state.names.loose(1), &result.bits);
            }
        }
        Ok(result)
    }

    /// LangRef, `bitcast`: as if stored as one type and loaded as the other.
    fn bitcast(&mut self, from: &Shape, to: &Shape, value: Value) -> Step<Value> {
        let kind = |shape: &Shape| shape.lanes.first().map(|lane| lane.kind);
        let keeps_provenance =
            |shape: &Shape| shape.lanes.iter().all(|lane| matches!(lane.kind, LaneKind::Pointer(_) | LaneKind::Byte));
        if !keeps_provenance(to) {
            value.iter().try_for_each(|lane| self.expose(&lane.provenance))?;
        }
        if from.lanes.len() == to.lanes.len()
            && (kind(from) == Some(LaneKind::Byte)) == (kind(to) == Some(LaneKind::Byte))
        {
            return Ok(value);
        }
        let (big_endian, fresh) = (self.program.big_endian(), &mut |width| self.state.names.loose(width));
        let bytes = encode(from, &value, big_endian, fresh);
        crate::machine::memory::access::check_byte_lanes(to, &bytes)?;
        Ok(decode(to, &bytes, big_endian, fresh))
    }

    pub(in crate::machine) fn apply_pure(&mut self, rule: &Pure, arguments: &[Value]) -> Step<Value> {
        let mut scalars: Vec<Vec<_>> =
            arguments.iter().map(|argument| argument.iter().map(Lane::scalar).collect()).collect();
        let mut pointers = Value::new();
        for &index in &rule.pointers {
            let numbers = (pointers.len() as u64..).map(|number| Lane::constant(POINTER_NUMBER_WIDTH, number).scalar());
            scalars[index] = numbers.take(arguments[index].len()).collect();
            pointers.extend(arguments[index].iter().cloned());
        }
        let result = rule.apply(self, &scalars)?.into_iter().map(Lane::from);
        if pointers.is_empty() {
            return Ok(result.collect());
        }
        Ok(result.flat_map(|number| extract_element(&pointers, &number, 1)).collect())
    }
}

fn is_position(index: &Lane, position: usize) -> Term {
    let wide = index.bits.resize(index.width().max(32), false);
    wide.equals(&wide.like(position as u128))
}

/// LangRef, `extractelement`: an index past the end gives poison. Each element has `group` lanes.
fn extract_element(vector: &Value, index: &Lane, group: usize) -> Value {
    let pick =
        |other: Lane, (position, lane): (usize, &Lane)| Lane::select(&is_position(index, position), lane, &other);
    let part = |part: usize| {
        let candidates = vector[part..].iter().step_by(group);
        candidates.enumerate().fold(Lane::poison(vector[0].width()), pick).poison_if(&index.poison)
    };
    (0..group).map(part).collect()
}

/// LangRef, `insertelement`: an index past the end makes every lane poison.
fn insert_element(vector: &Value, element: &Value, index: &Lane) -> Value {
    let (wide, group) = (index.bits.resize(index.width().max(32), false), element.len());
    let invalid = index.poison.or(&wide.ult(&wide.like((vector.len() / group) as u128)).not());
    let place = |(at, lane): (usize, &Lane)| {
        Lane::select(&is_position(index, at / group), &element[at % group], lane).poison_if(&invalid)
    };
    vector.iter().enumerate().map(place).collect()
}
