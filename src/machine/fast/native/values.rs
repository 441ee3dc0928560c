//! Code for the instructions that compute, move or test a lane.

use smallvec::{SmallVec, smallvec};

use super::arithmetic::is_test;
use super::compiler::{Compiler, RAX, RCX};
use super::facts::{Facts, Known};
use super::formula::{Formula, Recorder};
use crate::domain::Bits;
use crate::lower::Computation;
use crate::machine::fast::gist::{Change, Gist};
use crate::machine::fast::handler::require;
use crate::machine::fast::instruction::{Detail, GlobalAddress, Instruction, Local};
use crate::machine::state::registers::Slot;
use crate::rules::attribute::is_out_of_range;
use crate::rules::{Scalar, float, integer};

/// The most lanes of a call that has code of its own.
const MAX_LANES: usize = 8;

/// What an instruction does to one lane.
struct Recorded {
    operands: Vec<Local>,
    /// Where any of these holds, it is left to the handler.
    exceptions: Vec<Formula>,
    fields: Vec<Formula>,
}

type Fields = SmallVec<[Scalar<Formula>; 2]>;

/// Applies the instruction's rule to its operands, whose slots it lists.
fn apply(
    at: &Instruction,
    lane: usize,
    facts: &Facts,
    recorder: &mut Recorder,
    slots: &mut Vec<Local>,
) -> Option<Fields> {
    let mut slot = |width: u32, slot: Local| {
        slots.push(slot);
        let constant = facts.of(slot).constant.map(|value| Formula::constant(width, value.into()));
        Scalar::defined(constant.unwrap_or_else(|| Formula::slot(width, slot)))
    };
    let mut operand = |place: usize| match at.is_immediate && place == 2 {
        true => Scalar::defined(Formula::constant(at.width.into(), at.immediate.into())),
        false => slot(at.width.min(64).into(), at.slots[place]),
    };
    let result = match &at.detail {
        &Detail::Binary(op) => integer::binary(recorder, op, at.flags, &operand(1), &operand(2)),
        &Detail::Compare(predicate) => Ok(integer::compare(predicate, at.flags, &operand(1), &operand(2))),
        &Detail::Resize(cast) => Ok(integer::cast(cast, at.flags, &operand(1), at.result_width.min(64).into())),
        Detail::Float { computation, .. } => match **computation {
            Computation::Float(op, context) => float::binary(recorder, op, context, &operand(1), &operand(2)),
            Computation::CompareFloats(predicate, context) => {
                float::compare(recorder, predicate, context, &operand(1), &operand(2))
            }
            Computation::Negate(context) => float::negate(recorder, context, &operand(1)),
            Computation::Convert(conversion) => float::cast(recorder, conversion, &operand(1)),
            _ => return None,
        },
        Detail::Pure(call) => {
            let arguments = call.arguments.iter().filter(|argument| argument.lanes > 0);
            let operands: Vec<_> = arguments.map(|own| slot(own.width, own.first.plus(lane % own.lanes))).collect();
            return call.rule.lane_rule()?.apply(recorder, &operands).ok();
        }
        &Detail::Range { length, .. } => {
            let value = operand(0).bits;
            let [low, length] = [at.immediate, length].map(|number| value.like(number.into()));
            recorder.exceptions.push(is_out_of_range(&value, &low, &length));
            return Some(smallvec![]);
        }
        _ => return None,
    };
    Some(smallvec![result.ok()?])
}

impl Compiler<'_> {
    fn record(&self, at: &Instruction, lane: usize) -> Option<Recorded> {
        let (mut recorder, mut operands) = (Recorder { semantics: self.semantics, exceptions: Vec::new() }, Vec::new());
        let results = apply(at, lane, &self.facts, &mut recorder, &mut operands)?;
        let (fields, poison): (Vec<_>, Vec<_>) = results.into_iter().map(|field| (field.bits, field.poison)).unzip();
        let mut exceptions = [recorder.exceptions, poison].concat();
        require(!exceptions.iter().chain(&fields).any(Formula::is_unknown))?;
        // Computing the result tells that anyway.
        exceptions.retain(|exception| fields.first().is_none_or(|first| *exception != first.gives_up()));
        Some(Recorded { operands, exceptions, fields })
    }

    pub fn rule(&mut self, at: &Instruction, in_rax: Option<Formula>) -> Option<()> {
        let count = if let Detail::Pure(call) = &at.detail { call.arguments.first()?.lanes } else { 1 };
        require((1..=MAX_LANES).contains(&count))?;
        let lanes = (0..count).map(|lane| self.record(at, lane)).collect::<Option<Vec<_>>>()?;
        self.facts.in_rax = in_rax;
        for (lane, Recorded { operands, exceptions, fields }) in lanes.into_iter().enumerate() {
            for operand in operands {
                if at.gist == Gist::ComparePointers {
                    self.require_defined(operand)
                } else {
                    self.require_number(operand)
                }
            }
            exceptions.iter().for_each(|exception| self.exit_if(exception));
            for (field, result) in fields.iter().enumerate() {
                self.give_result(at.slots[0].plus(field * count + lane), result);
            }
        }
        Some(())
    }

    fn give_result(&mut self, slot: Local, result: &Formula) {
        self.facts.in_flags = is_test(result).then(|| (slot, self.test(result, 0)));
        match self.facts.in_flags {
            Some((_, flag)) => self.set_if(flag, RAX),
            None => _ = self.value(result, 0),
        }
        self.give_number(slot);
    }

    pub fn lane(&mut self, at: &Instruction, change: Change) -> Option<()> {
        let [own, source, ..] = at.slots;
        match change {
            Change::Number => {
                self.constant(RAX, at.immediate);
                self.give(own, Known { constant: at.immediate.try_into().ok(), ..Known::NUMBER }, RAX);
            }
            Change::Global => self.put_global(own, at.global)?,
            Change::Copy => {
                self.require_in_place(source);
                self.copy(own, source);
            }
            Change::CopyDefined => {
                self.require_defined(source);
                self.copy(own, source);
            }
            Change::Select => self.select(at),
            Change::ToInteger => {
                emit!(self; mov r11, [rdx + source.tag()]);
                let exit = self.exit();
                self.require_exposed(exit);
                emit!(self; mov rax, [rdx + source.bits()]);
                self.truncate(RAX, at.result_width.into());
                self.give_number(own);
            }
            Change::FromInteger => {
                self.require_number(source);
                emit!(self; mov rax, [rdx + source.bits()]);
                self.truncate(RAX, at.result_width.into());
                emit!(self; xor ecx, ecx; test rax, rax; setnz cl);
                self.give(own, Known::DEFINED, RCX);
            }
            Change::StorePointer => {
                self.require_defined(source);
                emit!(self
                    ; mov rax, [rdx + source.bits()]; xor ecx, ecx; test rax, rax; setnz cl
                    ; mov rsi, [rdx + source.tag()]; test rsi, rsi; cmovnz rcx, rsi
                );
                self.give(own, Known { object: self.facts.of(source).object, ..Known::DEFINED }, RCX);
            }
            Change::RequireDefined => self.require_defined(own),
            Change::RequireTrue => {
                self.require_number(own);
                let exit = self.exit();
                emit!(self; cmp QWORD [rdx + own.bits()], 1; jne =>exit);
            }
            Change::RequireAligned => {
                let mask = i32::try_from(at.align_mask).ok()?;
                self.require_defined(own);
                let exit = self.exit();
                emit!(self; mov rax, [rdx + own.bits()]; test rax, rax; jz =>exit; test eax, mask; jnz =>exit);
            }
        }
        Some(())
    }

    fn select(&mut self, at: &Instruction) {
        let [result, condition, then, otherwise, ..] = at.slots;
        self.require_number(condition);
        let other = if at.is_immediate { Known::NUMBER } else { self.facts.of(otherwise) };
        let own = self.facts.of(then);
        let (is_defined, is_number) = (own.is_defined && other.is_defined, own.is_number && other.is_number);
        if at.is_immediate {
            self.constant(RAX, at.immediate);
            emit!(self; xor ecx, ecx);
        } else {
            emit!(self; mov rax, [rdx + otherwise.bits()]; mov rcx, [rdx + otherwise.tag()]);
        }
        emit!(self; cmp QWORD [rdx + condition.bits()], 0; cmovne rax, [rdx + then.bits()]);
        if !is_number {
            emit!(self; cmovne rcx, [rdx + then.tag()]);
        }
        if !is_defined {
            let exit = self.exit();
            emit!(self; cmp rcx, 2; jo =>exit);
        }
        self.give(result, Known { is_defined, is_number, ..Known::default() }, RCX);
    }

    /// Puts its address in `rax`, and its tag in `rcx`.
    pub fn fetch_global(&mut self, GlobalAddress { symbol, offset }: GlobalAddress) -> Option<()> {
        let (start, offset) = (symbol.0.checked_mul(size_of::<Slot>() as u32)?, i32::try_from(offset).ok()?);
        require(i32::try_from(start).is_ok())?;
        let (entry, globals, exit) = (Local::new(symbol.0), self.tables.globals, self.exit());
        emit!(self
            ; cmp QWORD [rdi + globals.length], symbol.0 as i32; jbe =>exit
            ; mov rax, [rdi + globals.start]
            ; mov rcx, [rax + entry.tag()]; test rcx, rcx; js =>exit
            ; mov rax, [rax + entry.bits()]
        );
        if offset != 0 {
            emit!(self; add rax, offset);
        }
        Some(())
    }

    pub fn put_global(&mut self, slot: Local, global: GlobalAddress) -> Option<()> {
        self.fetch_global(global)?;
        self.give(slot, self.facts.of_global(global.symbol), RCX);
        Some(())
    }
}
