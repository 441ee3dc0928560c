//! The operations that pick, move and regroup lanes.

use super::builder::{Builder, Operand, Operands};
use super::cursor::{Cursor, Position};
use super::gist::Change;
use super::handler::{Handler, require};
use super::instruction::{Detail, Local};
use crate::domain::Word;
use crate::lower::{LaneKind, Op, Shape};
use crate::machine::Machine;
use crate::machine::state::registers::Slot;

impl Builder<'_> {
    pub fn select(&mut self, result: Local, operands: &[Operand]) {
        let [condition, then] = [0, 1].map(|index| self.slot(operands[index]));
        let (handler, otherwise, number) = match operands[2] {
            Operand::Number(number) => (quick!(|machine, at| select(at, Slot::number(at.immediate))), then, number),
            otherwise => (quick!(|machine, at| select(at, at.get(3))), self.slot(otherwise), 0),
        };
        let instruction = self.emit(handler, &[result, condition, then, otherwise]).does(Change::Select);
        (instruction.immediate, instruction.is_immediate) = (number, matches!(operands[2], Operand::Number(_)));
    }

    pub fn freeze(&mut self, result: Local, operand: Operand) {
        let operand = self.slot(operand);
        self.emit(quick!(|machine, at| copy_if(at, |slot| slot.is_defined())), &[result, operand])
            .does(Change::CopyDefined);
    }

    /// It declines undef, since two copies of one undef lane are equal, which two undef slots are not.
    pub fn duplicate(&mut self, result: Local, lane: Operand) {
        let slots = [result, self.slot(lane)];
        self.emit(quick!(|machine, at| copy_if(at, |slot| slot.is_defined() || slot.tag == Slot::POISON)), &slots)
            .does(Change::CopyDefined);
    }

    pub fn rearrange(&mut self, picks: &[Option<(usize, usize)>], operands: &[Operands], result: Local) -> Option<()> {
        for (index, pick) in picks.iter().enumerate() {
            let lane =
                pick.map_or(Some(Operand::Poison), |(operand, lane)| operands.get(operand)?.get(lane).copied())?;
            if pick.is_some() && picks[..index].contains(pick) {
                self.duplicate(result.plus(index), lane);
            } else {
                self.put(result.plus(index), lane);
            }
        }
        Some(())
    }

    pub fn extract_element(&mut self, op: &Op, operands: &[Operands], result: Local) -> Option<()> {
        let ([vector, index], 1) = (operands, op.shape.lanes.len()) else { return None };
        if let Operand::Number(index) = index[0] {
            self.put(result, *vector.get(usize::try_from(index).ok()?)?);
        } else {
            let slots = [result, self.slots(vector), self.slot(index[0])];
            self.emit(quick!(|machine, at| extract_element(at)), &slots).detail = Detail::Lanes(vector.len());
        }
        Some(())
    }

    pub fn insert_element(&mut self, operands: &[Operands], result: Local) -> Option<()> {
        let [vector, element, index] = operands else { return None };
        let (&[element], &[Operand::Number(index)]) = (&element[..], &index[..]) else { return None };
        require(index < vector.len() as u64)?;
        for (position, lane) in vector.iter().enumerate() {
            self.put(result.plus(position), if position as u64 == index { element } else { *lane });
        }
        Some(())
    }

    pub fn bitcast(&mut self, from: &Shape, to: &Shape, lanes: &[Operand], result: Local) -> Option<()> {
        let (source, target) = (*from.lanes.first()?, *to.lanes.first()?);
        require(source.kind != LaneKind::Byte && target.kind != LaneKind::Byte)?;
        require(source.is_pointer() == target.is_pointer())?;
        if from.lanes.len() == to.lanes.len() {
            lanes.iter().enumerate().for_each(|(index, lane)| self.put(result.plus(index), *lane));
            return Some(());
        }
        require(source.width <= 64 && target.width <= 64 && !source.is_pointer() && !self.program.big_endian())?;
        let first = self.slots(lanes);
        let instruction = match to.lanes.len() {
            1 => self.emit(pack, &[result, first]).with_body(pack::body),
            _ => self.emit(regroup, &[result, first]).with_body(regroup::body),
        };
        (instruction.width, instruction.result_width) = (source.width as u8, target.width as u8);
        instruction.detail = Detail::Lanes(lanes.len());
        Some(())
    }
}

#[inline(always)]
fn copy_if(at: Cursor, test: impl FnOnce(&Slot) -> bool) -> Option<()> {
    Some(at.get(1)).filter(test).map(|slot| at.set(0, slot))
}

#[inline(always)]
fn select(at: Cursor, otherwise: Slot) -> Option<()> {
    let (condition, then) = (at.get(1), at.get(2));
    let pick = |then, otherwise| std::hint::select_unpredictable(condition.bits != 0, then, otherwise);
    let chosen = Slot { bits: pick(then.bits, otherwise.bits), tag: pick(then.tag, otherwise.tag) };
    if condition.tag == 0 && chosen.tag != Slot::BOXED {
        at.set(0, chosen);
        return Some(());
    }
    (condition.tag == Slot::POISON).then(|| at.set(0, condition))
}

#[inline(always)]
fn extract_element(at: Cursor) -> Option<()> {
    let index = Some(at.get(2)).filter(|index| index.tag == 0 && index.bits < at.lanes() as u64)?;
    let lane = at.read(at.slots[1].plus(index.bits as usize));
    (lane.tag != Slot::BOXED).then(|| at.set(0, lane))
}

thorough! {
    /// The same bits in lanes of another width, the first lane lowest.
    fn regroup(_machine, at) {
        let (mut pending, mut bits, mut result) = (0u128, 0, at.slots[0]);
        for index in 0..at.lanes() {
            let lane = Some(at.read(at.slots[1].plus(index))).filter(|lane| lane.tag == 0)?;
            (pending, bits) = (pending | u128::from(lane.bits) << bits, bits + at.width);
            while bits >= at.result_width {
                at.write(result, Slot::number(Word::new(at.result_width.into(), pending as u64).value()));
                (pending, bits, result) = (pending >> at.result_width, bits - at.result_width, result.plus(1));
            }
        }
        Some(())
    }
}

thorough! {
    /// The same into one lane, as for the mask of a vector comparison.
    fn pack(_machine, at) {
        let mut packed = Slot::number(0);
        for lane in (0..at.lanes()).rev().map(|index| at.read(at.slots[1].plus(index))) {
            packed = Slot { bits: packed.bits << at.width | lane.bits, tag: packed.tag | lane.tag };
        }
        (packed.tag == 0).then(|| at.set(0, packed))
    }
}
